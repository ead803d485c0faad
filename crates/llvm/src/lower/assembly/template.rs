//! The text of a piece of assembly, as statements. LLVM writes an operand as `$0` or `${0:w}`, and
//! the sign of an immediate as `$$`.

/// Prefixes that may stand as statements of their own.
pub const PREFIXES: &[&str] = &["lock", "rep", "repz", "repe"];

/// Directives that add only padding.
const ALIGNMENTS: &[&str] = &[".align", ".balign", ".p2align", ".arch", ".arch_extension"];

#[derive(Debug, Default, PartialEq)]
pub struct Statement {
    pub labels: Vec<String>,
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

pub fn without_comments(text: &str, starts: &[&str]) -> String {
    let mut pieces = text.split("/*");
    let first = pieces.next().unwrap_or_default();
    let after_comments = pieces.map(|piece| piece.split_once("*/").map_or(piece, |(_, code)| code));
    let code: String = [first].into_iter().chain(after_comments).collect();
    let end = |line: &str| starts.iter().filter_map(|start| line.find(start)).min();
    code.lines().map(|line| &line[..end(line).unwrap_or(line.len())]).collect::<Vec<_>>().join("\n")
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
pub fn statements(text: &str, comments: &[&str]) -> Vec<Statement> {
    let code = without_comments(&first_alternatives(&text.replace("${:uid}", "")), comments);
    let (mut statements, mut next, mut depth) = (Vec::new(), Statement::default(), 0);
    for mut rest in code.split([';', '\n']).map(str::trim) {
        while !rest.is_empty() {
            if let Some((name, after)) = label(rest) {
                next.labels.extend((depth == 0).then(|| name.to_owned()));
                rest = after.trim();
                continue;
            }
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let word = word.to_ascii_lowercase();
            rest = after.trim();
            match word.as_str() {
                ".pushsection" => depth += 1,
                ".popsection" if depth > 0 => depth -= 1,
                _ if depth > 0 || ALIGNMENTS.contains(&word.as_str()) => {}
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
    statements.extend((next != Statement::default()).then_some(next));
    statements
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
        let [add, end] = &statements(text, &["#"])[..] else { panic!() };
        assert_eq!(
            (add.text(), &add.labels),
            ("lock addl $$1, 4($0,$1,2)".into(), &vec!["1".into()])
        );
        assert_eq!((end.text(), &end.labels), (String::new(), &vec![".Lend".into()]));
    }

    #[test]
    fn numbers_have_the_assemblers_radices() {
        let numbers = ["0", "010", "0x10", "-2", "0b11", "1+1", ""].map(number);
        assert_eq!(numbers, [Some(0), Some(8), Some(16), Some(!1), Some(3), None, None]);
    }
}
