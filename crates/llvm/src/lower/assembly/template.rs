//! The text of a piece of assembly, as statements. LLVM writes an operand as `$0` or `${0:w}`, and
//! the sign of an immediate as `$$`.

use bytecode::Target;

/// Prefixes that may stand as statements of their own.
pub const PREFIXES: &[&str] = &["lock", "rep", "repz", "repe"];

/// Directives that add only padding, or allow more instructions.
const HARMLESS: &[&str] = &[".align", ".balign", ".p2align", ".arch", ".arch_extension"];

/// Directives that may lead back to the section of code.
const SECTIONS: &[&str] = &[".pushsection", ".section", ".previous", ".text"];

#[derive(Debug, PartialEq)]
pub struct Label {
    pub name: String,
    /// A jump to it runs its statement. It does not if it is in another section, or after a prefix.
    pub is_entry: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Statement {
    pub labels: Vec<Label>,
    /// In lower case, as is the mnemonic.
    pub prefix: Option<String>,
    /// Empty for the labels at the very end.
    pub mnemonic: String,
    pub operands: Vec<String>,
}

impl Statement {
    pub fn text(&self) -> String {
        let prefix = self.prefix.as_deref().unwrap_or_default();
        format!("{prefix} {} {}", self.mnemonic, self.operands.join(", ")).trim().into()
    }
}

/// On AArch64, `#` starts a comment only where a statement could start.
pub fn without_comments(mut text: &str, target: Target) -> String {
    let (mut code, mut is_at_start) = (String::new(), true);
    while let Some(letter) = text.chars().next() {
        if text.starts_with("//") || (letter == '#' && (is_at_start || target == Target::X86_64)) {
            text = text.trim_start_matches(|it| it != '\n');
        } else if let Some((_, rest)) = text.strip_prefix("/*").and_then(|it| it.split_once("*/")) {
            code.push(' ');
            text = rest;
        } else {
            is_at_start = ";\n".contains(letter) || (is_at_start && letter.is_whitespace());
            code.push(letter);
            text = &text[letter.len_utf8()..];
        }
    }
    code
}

/// Of `$(att$|intel$)`, the first.
fn first_alternatives(text: &str) -> String {
    let (mut kept, mut is_skipping, mut letters) = (String::new(), false, text.chars());
    while let Some(letter) = letters.next() {
        match (letter, (letter == '$').then(|| letters.next()).flatten()) {
            (_, Some('(' | ')')) => is_skipping = false,
            (_, Some('|')) => is_skipping = true,
            _ if is_skipping => {}
            (_, second) => kept.extend([letter].into_iter().chain(second)),
        }
    }
    kept
}

fn label(text: &str) -> Option<(&str, &str)> {
    let is_name = |it: char| it.is_ascii_alphanumeric() || "_.".contains(it);
    text.split_once(':').filter(|(name, _)| !name.is_empty() && name.chars().all(is_name))
}

/// Splits at the commas outside brackets.
fn operands(text: &str) -> Vec<String> {
    let mut depth = 0;
    let parts = text.split(|letter| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        letter == ',' && depth == 0
    });
    parts.map(|it| it.trim().to_owned()).filter(|_| !text.is_empty()).collect()
}

/// Those of the section of code. What goes to other sections is data, or code that this cannot reach.
/// A change of section that is not understood stays among them, and so is refused.
pub fn statements(text: &str, target: Target) -> Vec<Statement> {
    let code = without_comments(&first_alternatives(&text.replace("${:uid}", "")), target);
    let (mut statements, mut next, mut depth) = (Vec::new(), Statement::default(), 0);
    for mut rest in code.split([';', '\n']).map(str::trim) {
        while !rest.is_empty() {
            if let Some((name, after)) = label(rest) {
                let is_entry = depth == 0 && next.prefix.is_none();
                next.labels.push(Label { name: name.to_owned(), is_entry });
                rest = after.trim();
                continue;
            }
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let word = word.to_ascii_lowercase();
            rest = after.trim();
            match word.as_str() {
                ".pushsection" if !names_text(rest) => depth += 1,
                ".popsection" if depth > 0 => depth -= 1,
                _ if depth > 0 && !SECTIONS.contains(&word.as_str()) => {}
                _ if HARMLESS.contains(&word.as_str()) => {}
                _ if PREFIXES.contains(&word.as_str()) && next.prefix.is_none() => {
                    next.prefix = Some(word);
                    continue;
                }
                _ => {
                    (next.mnemonic, next.operands) = (word, operands(rest));
                    statements.push(std::mem::take(&mut next));
                }
            }
            break;
        }
    }
    if depth > 0 {
        next.mnemonic = ".pushsection".into();
    }
    statements.extend((next != Statement::default()).then_some(next));
    statements
}

/// Whether the operands of `.pushsection` name the section that the code is in anyway.
fn names_text(operands: &str) -> bool {
    operands.split(',').next().is_some_and(|name| name.trim().trim_matches('"') == ".text")
}

/// The number and the modifier of `$0` or `${0:w}`.
pub fn reference(text: &str) -> Option<(usize, Option<char>)> {
    let inner = text.strip_prefix('$')?;
    let inner = inner.strip_prefix('{').map_or(Some(inner), |it| it.strip_suffix('}'))?;
    match inner.split_once(':') {
        Some((number, modifier)) => Some((number.parse().ok()?, Some(modifier.parse().ok()?))),
        None => Some((inner.parse().ok()?, None)),
    }
}

/// A literal, in two's complement.
pub fn number(text: &str) -> Option<u64> {
    let text = text.trim().to_ascii_lowercase();
    if let Some(rest) = text.strip_prefix('-') {
        return number(rest).map(u64::wrapping_neg);
    }
    let radices = [("0x", 16), ("0b", 2), ("0", 8)].into_iter().filter(|_| text != "0");
    let mut prefixed =
        radices.filter_map(|(start, radix)| Some((text.strip_prefix(start)?, radix)));
    let (digits, radix) = prefixed.next().unwrap_or((&text, 10));
    u64::from_str_radix(digits, radix).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_and_prefixes_join_the_next_instruction_past_other_sections() {
        let text = ".pushsection .locks,\"a\"\n2: .long 1f - .\n.popsection\n1:\n\tLOCK; \
            add$(l $$1, 4($0,$1,2)$| x$) # why\n.Lend${:uid}:";
        let [add, end] = &statements(text, Target::X86_64)[..] else { panic!() };
        let label = |name: &str, is_entry| Label { name: name.into(), is_entry };
        assert_eq!(add.text(), "lock addl $$1, 4($0,$1,2)");
        assert_eq!(add.labels, [label("2", false), label("1", true)]);
        assert_eq!((end.text(), &end.labels), (String::new(), &vec![label(".Lend", true)]));
    }

    #[test]
    fn a_comment_hides_only_itself() {
        let text = "a # /*\nb /* // */ c; # */";
        assert_eq!(without_comments(text, Target::X86_64), "a \nb   c; ");
        assert_eq!(without_comments("# a\nb #1; c // d", Target::AArch64), "\nb #1; c ");
    }

    #[test]
    fn numbers_have_the_assemblers_radices() {
        let numbers = ["0", "010", "0x10", "-2", "0b11", "1+1", ""].map(number);
        assert_eq!(numbers, [Some(0), Some(8), Some(16), Some(!1), Some(3), None, None]);
    }
}
