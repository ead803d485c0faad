//! Blocks, and the statements in them.

use super::tokens::Tokens;
use llvm::Language;
use std::ops::Range;

const CONTROL: &[&str] =
    &["if", "while", "for", "switch", "do", "try", "loop", "match", "unsafe", "else"];
const CONTAINERS: &[&str] =
    &["struct", "class", "union", "enum", "namespace", "extern", "impl", "mod", "trait"];

/// In Rust, each of these is owed one block.
const TAKES_BLOCK: &[&str] = &["if", "while", "for", "loop", "match", "unsafe", "const", "async"];
/// In Rust, a block after one of these is an operand.
const BEFORE_OPERAND: &[&str] = &[
    "if", "while", "match", "in", "=", "==", "!=", "<", "<=", ">=", "&&", "||", "!", "+", "-", "*",
    "/", "%", "&", "|", "^",
];

/// What comes before a token once the preprocessor has run. The later prevails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Approach {
    /// The end of a statement or of a label, or a `{`, whichever way each `#if` goes.
    Free,
    /// A `#pragma`, which may be about what follows.
    Pragma,
    /// In some branch, an unfinished statement: a new one here could become the body of an `if`.
    Bound,
}

/// An `#if` whose `#endif` is yet to come.
struct Conditional {
    entry: Approach,
    /// The worst at the end of a branch so far.
    exit: Approach,
    has_else: bool,
}

/// For each token of a file's code.
pub fn approaches(code: &Tokens, directives: &[Tokens]) -> Vec<Approach> {
    let mut directives = directives.iter().peekable();
    let (mut now, mut open, mut all) = (Approach::Free, Vec::new(), Vec::new());
    for at in code.all() {
        while let Some(line) = directives.next_if(|it| it.span(0).start < code.span(at).start) {
            match line.at(1) {
                "if" | "ifdef" | "ifndef" => {
                    open.push(Conditional { entry: now, exit: Approach::Free, has_else: false });
                }
                word @ ("else" | "elif" | "elifdef" | "elifndef") => {
                    if let Some(it) = open.last_mut() {
                        (it.exit, it.has_else, now) = (it.exit.max(now), word == "else", it.entry);
                    }
                }
                "endif" => {
                    if let Some(it) = open.pop() {
                        now = now.max(if it.has_else { it.exit } else { it.exit.max(it.entry) });
                    }
                }
                "pragma" => now = now.max(Approach::Pragma),
                _ => {}
            }
        }
        all.push(now);
        let is_label = || code.first(at) + 1 == at || code.at(code.first(at)) == "case";
        let is_end = [";", "{", "}"].contains(&code.at(at)) || code.at(at) == ":" && is_label();
        now = if is_end { Approach::Free } else { Approach::Bound };
    }
    all
}

/// As [`Tokens::lead`] for a `{`, but it goes on past the `unsafe` blocks in a condition.
pub fn head(code: &Tokens, mut open: usize) -> Vec<usize> {
    let mut head = Vec::new();
    loop {
        let length = head.len();
        head.extend(code.lead(open));
        let last = head[length..].last().unwrap_or(&open).wrapping_sub(1);
        let block = code.partner(last).filter(|&it| it < last && code.before(it) == "unsafe");
        match block.filter(|it| !["", ";", "{", "}", "=>"].contains(&code.before(it - 1))) {
            Some(block) => open = block - 1,
            None => return head,
        }
    }
}

/// Whether a `{` opens statements.
pub fn is_block(code: &Tokens, open: usize, language: Language) -> bool {
    let lead = Vec::from_iter(head(code, open).into_iter().map(|it| code.at(it)));
    let has = |words: &[&str]| lead.iter().any(|it| words.contains(it));
    let before = code.before(open);
    if language == Language::Rust {
        let head = lead.iter().find(|it| CONTROL.contains(it) || ["fn", "=>"].contains(it));
        return match head {
            _ if before == "!" || has(&["macro_rules"]) || has(CONTAINERS) && !has(&["fn"]) => {
                false
            }
            _ if is_pattern(code, open) => false,
            Some(&"match") => false,
            Some(&"=>") | None => {
                !code.is_name(open.wrapping_sub(1)) || has(&["->"]) || before == "move"
            }
            Some(_) => true,
        };
    }
    let is_function = [")", "const", "noexcept", "override", "mutable"].contains(&before);
    let has_statement =
        code.level(open + 1).any(|it| code.at(it) == ";" || CONTROL.contains(&code.at(it)));
    // The value of a statement expression is its last statement's.
    before != "(" && has_statement && (is_function || !has(CONTAINERS))
}

/// Whether a `{` in Rust has the fields of a struct that is taken apart.
fn is_pattern(code: &Tokens, open: usize) -> bool {
    code.before(open) != "unsafe" && ["=", "in"].contains(&code.at(code.skip(open)))
}

/// The statements of a block, with all branches of each `#if` in a row. A label counts as one.
pub fn statements(code: &Tokens, open: usize, language: Language) -> Vec<Range<usize>> {
    let (mut statements, mut start) = (Vec::new(), open + 1);
    // The blocks that a statement in Rust still lacks, or the `while` of each `do` in C.
    let (is_rust, mut owed) = (language == Language::Rust, 0_usize);
    for at in code.level(open + 1) {
        let (first, before, next) = (code.at(start), code.before(at), code.skip(at));
        let is_operand = || at > start && BEFORE_OPERAND.contains(&before) || is_pattern(code, at);
        owed = match (is_rust, code.at(at)) {
            (true, ";") => 0,
            (true, "{") if is_operand() => continue,
            (true, "{") => owed.saturating_sub(1),
            (true, word) => {
                let is_type = word == "const" && code.at(next) != "{";
                owed + usize::from(TAKES_BLOCK.contains(&word) && !is_type)
            }
            (false, "do") => owed + 1,
            (false, "while") if [";", "}"].contains(&before) => owed.saturating_sub(1),
            (false, _) => owed,
        };
        let is_compound = CONTROL.contains(&first) || ["{", "'", "fn"].contains(&first);
        let ends = match code.at(at) {
            ";" => true,
            "{" => is_compound && !["=", ".", "?", ";"].contains(&code.at(next)),
            ":" => !is_rust && (at == start + 1 || first == "case"),
            _ => false,
        };
        if ends && owed == 0 && !["else", "catch"].contains(&code.at(next)) {
            statements.push(start..next);
            start = next;
        }
    }
    let end = code.skip(open) - 1;
    statements.extend((start < end).then_some(start..end));
    statements
}
