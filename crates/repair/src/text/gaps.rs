//! Where a fence could go: in a block, next to a statement that makes an atomic access, by itself
//! or through the user's functions; and at the start of a block whose condition makes one.

use super::edit::Edit;
use super::statements::{Approach, head, is_block, statements};
use super::tokens::Tokens;
use super::{File, Form, Scanned, deeds_at};
use crate::code::Deed;
use llvm::Language;
use std::ops::Range;

const LOOPS: &[&str] = &["while", "for", "do", "loop"];
const LEAVING: &[&str] = &["return", "break", "continue", "goto", "throw", "co_return"];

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
    let is_active = |tokens: &Range<usize>| deeds_at(seen, tokens.clone()).next().is_some();
    let mut found = Vec::new();
    for open in code.all().filter(|&it| code.at(it) == "{" && code.partner(it).is_some()) {
        let is_loop = |&it: &usize| head(code, it).iter().any(|&it| LOOPS.contains(&code.at(it)));
        let head = *head(code, open).last().unwrap_or(&open)..open;
        let is_macro = |it: usize| code.lead(it).any(|it| code.at(it) == "macro_rules");
        if !is_active(&(head.start..code.skip(open)))
            || !is_block(code, open, language)
            || code.parents(open).any(is_macro)
        {
            continue;
        }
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
        // The statement that this one may be a part of, in another branch of an `#if`.
        let mut whole = 0;
        for (nth, statement) in statements.iter().enumerate() {
            if !file.is_bound(statement.start) {
                whole = nth;
            }
            let (first, is_active) = (&statements[whole], is_active(statement));
            if is_active && !has_gap_before {
                match (file.approaches[first.start], statements[..whole].last()) {
                    (Approach::Free, _) => add(first, false, first.start),
                    (Approach::Pragma, None) => add(&(open..open + 1), true, first.start),
                    (Approach::Pragma, Some(last))
                        if can_be_followed(code, last, false, language) =>
                    {
                        add(last, true, first.start);
                    }
                    _ => {}
                }
            }
            let is_last = nth + 1 == statements.len();
            let goes_on = !is_last && file.is_bound(statement.end);
            let is_followed = is_active && can_be_followed(code, statement, is_last, language);
            if is_followed {
                add(statement, true, first.start);
            }
            has_gap_before = is_followed || goes_on && (has_gap_before || is_active);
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
