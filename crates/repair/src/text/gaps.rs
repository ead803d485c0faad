//! Where a fence could go: in a block, next to a statement that makes an atomic access, by itself
//! or through the user's functions; and at the start of a block whose condition makes one.

use super::edit::Edit;
use super::tokens::Tokens;
use super::{File, Form, Scanned};
use crate::code::Deed;
use llvm::Language;
use std::ops::Range;

const CONTROL: &[&str] =
    &["if", "while", "for", "switch", "do", "try", "loop", "match", "unsafe", "else"];
const LOOPS: &[&str] = &["while", "for", "do", "loop"];
const LEAVING: &[&str] = &["return", "break", "continue", "goto", "throw", "co_return"];
const CONTAINERS: &[&str] =
    &["struct", "class", "union", "enum", "namespace", "extern", "impl", "mod", "trait"];

/// A place between statements.
#[derive(Clone, Debug)]
pub struct Gap {
    /// It comes after the text that it is about, and not before.
    is_after: bool,
    /// The start of the statement whose indentation it takes.
    like: usize,
    /// How many loops of its function it is in.
    pub loops: u32,
}

/// Whether a `{` opens statements.
fn is_block(code: &Tokens, open: usize, language: Language) -> bool {
    let lead = Vec::from_iter(code.lead(open).map(|it| code.at(it)));
    let has = |words: &[&str]| lead.iter().any(|it| words.contains(it));
    let before = code.before(open);
    if language == Language::Rust {
        let head = lead.iter().find(|it| CONTROL.contains(it) || ["fn", "=>"].contains(it));
        return match head {
            _ if before == "!" || has(&["macro_rules"]) || has(CONTAINERS) && !has(&["fn"]) => {
                false
            }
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

/// The statements of a block. A label counts as one.
fn statements(code: &Tokens, open: usize, language: Language) -> Vec<Range<usize>> {
    let (mut statements, mut start) = (Vec::new(), open + 1);
    for at in code.level(open + 1) {
        let (first, next) = (code.at(start), code.skip(at));
        let is_compound = CONTROL.contains(&first) || ["{", "'", "fn"].contains(&first);
        let awaits_while = first == "do"
            && !code.level(start).take_while(|&it| it < at).any(|it| code.at(it) == "while");
        let ends = match code.at(at) {
            ";" => true,
            "{" => is_compound && !["=", ".", "?", ";"].contains(&code.at(next)),
            ":" => language != Language::Rust && (at == start + 1 || first == "case"),
            _ => false,
        };
        if ends && !awaits_while && !["else", "catch"].contains(&code.at(next)) {
            statements.push(start..next);
            start = next;
        }
    }
    let end = code.skip(open) - 1;
    statements.extend((start < end).then_some(start..end));
    statements
}

/// Whether another statement can come after this one, and be reached.
fn can_be_followed(
    code: &Tokens,
    statement: &Range<usize>,
    is_last: bool,
    language: Language,
) -> bool {
    let (first, last) = (code.at(statement.start), code.before(statement.end));
    let may_be_value = language == Language::Rust && is_last && !["while", "for"].contains(&first);
    !LEAVING.contains(&first) && (last == ";" || last == "}" && !may_be_value)
}

/// `seen` has the tokens of the file's code at which the program does something.
pub fn find(file: &Scanned, seen: &[(usize, Deed)]) -> Vec<(Range<usize>, Form)> {
    let (code, language) = (&file.code, file.file.language);
    let is_active = |tokens: &Range<usize>| seen.iter().any(|it| tokens.contains(&it.0));
    let mut found = Vec::new();
    for open in code.all().filter(|&it| code.at(it) == "{" && code.partner(it).is_some()) {
        let head = code.lead(open).last().unwrap_or(open)..open;
        let is_macro = |it: usize| code.lead(it).any(|it| code.at(it) == "macro_rules");
        if !is_active(&(head.start..code.skip(open)))
            || !is_block(code, open, language)
            || code.parents(open).any(is_macro)
        {
            continue;
        }
        let is_loop = |&it: &usize| code.lead(it).any(|it| LOOPS.contains(&code.at(it)));
        let loops = code.parents(open + 1).filter(is_loop).count() as u32;
        let statements = statements(code, open, language);
        let mut add = |about: &Range<usize>, is_after, like: usize| {
            let gap = Gap { is_after, like: code.span(like).start, loops };
            found.push((code.bytes(about), Form::Gap(gap)));
        };
        let mut has_gap_before =
            is_active(&head) && !code.has(head, &["switch"]) && !statements.is_empty();
        if has_gap_before {
            add(&(open..open + 1), true, open + 1);
        }
        for (nth, statement) in statements.iter().enumerate() {
            let is_active = is_active(statement);
            if is_active && !has_gap_before {
                add(statement, false, statement.start);
            }
            let is_last = nth + 1 == statements.len();
            has_gap_before = is_active && can_be_followed(code, statement, is_last, language);
            if has_gap_before {
                add(statement, true, statement.start);
            }
        }
    }
    found
}

impl Gap {
    pub fn offset(&self, about: &Range<usize>) -> usize {
        if self.is_after { about.end } else { about.start }
    }

    /// Adds a statement, and no line.
    pub fn within_line(&self, about: &Range<usize>, statement: &str) -> Edit {
        match self.is_after {
            true => Edit::after(about, format!(" {statement}")),
            false => Edit::outside(about.start, format!("{statement} ")),
        }
    }

    /// Adds a statement, on a line of its own if its neighbour has that.
    pub fn on_own_line(&self, file: &File, about: &Range<usize>, statement: &str) -> Edit {
        let at = self.offset(about);
        let indentation = &file.text[file.line_start(self.like)..self.like];
        let rest = file.text[at..file.line_end(at)].trim_ascii();
        let is_one_comment = rest.starts_with(b"/*")
            && rest.windows(2).position(|it| it == b"*/") == Some(rest.len() - 2);
        let ends_line = (rest.is_empty() || rest.starts_with(b"//") || is_one_comment)
            && !rest.ends_with(b"\\");
        if !indentation.trim_ascii().is_empty() || self.is_after && !ends_line {
            return self.within_line(about, statement);
        }
        let line =
            format!("{}{statement}{}", String::from_utf8_lossy(indentation), file.newline(at));
        Edit::outside(if self.is_after { file.line_end(at) } else { file.line_start(at) }, line)
    }
}
