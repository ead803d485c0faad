//! A run of tokens with its brackets paired, and the extents of simple expressions in it.

use super::lexer::is_word_byte;
use std::ops::Range;

/// Words that may stand before a bracket without being called or indexed.
const KEYWORDS: &[&str] =
    &["if", "while", "for", "switch", "return", "else", "do", "case", "co_return", "throw"];

/// The code of a file, or the body of one macro.
pub struct Tokens<'a> {
    text: &'a [u8],
    spans: Vec<Range<usize>>,
    /// For a bracket, the other of its pair.
    partners: Vec<Option<usize>>,
    /// The innermost opening bracket that holds each token, and is not its partner.
    parents: Vec<Option<usize>>,
    /// For each token, the last of its [lead](Self::lead), or else itself.
    firsts: Vec<usize>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8], spans: Vec<Range<usize>>) -> Self {
        let (mut partners, mut parents) = (vec![None; spans.len()], Vec::new());
        let mut open: Vec<usize> = Vec::new();
        for (index, span) in spans.iter().enumerate() {
            let pair = open.last().map(|&it| [text[spans[it].start], text[span.start]]);
            if matches!(pair.as_ref(), Some(b"()" | b"[]" | b"{}"))
                && let Some(partner) = open.pop()
            {
                (partners[index], partners[partner]) = (Some(partner), Some(index));
            }
            parents.push(open.last().copied());
            if b"([{".contains(&text[span.start]) {
                open.push(index);
            }
        }
        let mut tokens = Tokens { text, spans, partners, parents, firsts: Vec::new() };
        for index in tokens.all() {
            let first = tokens.lead(index).next().map_or(index, |it| tokens.firsts[it]);
            tokens.firsts.push(first);
        }
        tokens
    }

    pub fn all(&self) -> Range<usize> {
        0..self.spans.len()
    }

    /// Empty beyond the ends.
    pub fn at(&self, index: usize) -> &'a str {
        let span = self.spans.get(index).cloned().unwrap_or_default();
        str::from_utf8(&self.text[span]).unwrap_or("\"\"")
    }

    pub fn before(&self, index: usize) -> &'a str {
        self.at(index.wrapping_sub(1))
    }

    pub fn has(&self, tokens: Range<usize>, words: &[&str]) -> bool {
        tokens.into_iter().any(|index| words.contains(&self.at(index)))
    }

    pub fn span(&self, index: usize) -> Range<usize> {
        self.spans[index].clone()
    }

    /// The bytes of one token or more.
    pub fn bytes(&self, tokens: &Range<usize>) -> Range<usize> {
        self.spans[tokens.start].start..self.spans[tokens.end - 1].end
    }

    pub fn starting_at(&self, offset: usize) -> Option<usize> {
        self.spans.binary_search_by_key(&offset, |span| span.start).ok()
    }

    pub fn partner(&self, index: usize) -> Option<usize> {
        *self.partners.get(index)?
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        *self.parents.get(index)?
    }

    /// The opening brackets around a token, innermost first.
    pub fn parents(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parent(index), |&it| self.parent(it))
    }

    pub fn is_name(&self, index: usize) -> bool {
        let word = self.at(index);
        word.bytes().next().is_some_and(|it| is_word_byte(it) && !it.is_ascii_digit())
            && !KEYWORDS.contains(&word)
    }

    /// The token after this one, or after the group that it opens.
    pub fn skip(&self, index: usize) -> usize {
        self.partner(index).unwrap_or(index).max(index) + 1
    }

    /// The tokens from one on that are in no further brackets, up to the end of its own group.
    pub fn level(&self, start: usize) -> impl Iterator<Item = usize> {
        let indices = std::iter::successors(Some(start), |&it| Some(self.skip(it)));
        indices.take_while(|&it| !["", ")", "]", "}"].contains(&self.at(it)))
    }

    /// Where one of some tokens comes next outside brackets, or else the group ends.
    pub fn until(&self, start: usize, ends: &[&str]) -> usize {
        let taken = self.level(start).take_while(|&it| !ends.contains(&self.at(it)));
        taken.last().map_or(start, |last| self.skip(last))
    }

    /// The tokens of a statement or a declaration that come before this one, at its level.
    pub fn lead(&self, index: usize) -> impl Iterator<Item = usize> {
        let back = |&it: &usize| {
            let last = it.checked_sub(1)?;
            let is_start = [";", "{", "}", "(", "["].contains(&self.at(last));
            (!is_start).then(|| self.partner(last).unwrap_or(last))
        };
        std::iter::successors(Some(index), back).skip(1)
    }

    /// Where the statement or the declaration that has a token starts.
    pub fn first(&self, index: usize) -> usize {
        self.firsts[index]
    }

    /// The arguments in the parentheses that open at a token.
    pub fn arguments(&self, open: usize) -> Option<Vec<Range<usize>>> {
        let close = self.partner(open).filter(|_| self.at(open) == "(")?;
        let (mut start, mut arguments) = (open + 1, Vec::new());
        while start < close {
            let end = self.until(start, &[","]);
            arguments.push(Some(start..end).filter(|it| !it.is_empty())?);
            start = end + 1;
        }
        Some(arguments)
    }

    /// The start of the path `a::b::c` that ends with a token.
    pub fn path_start(&self, mut index: usize) -> usize {
        while self.before(index) == "::" {
            if !self.is_name(index.wrapping_sub(2)) {
                return index - 1;
            }
            index -= 2;
        }
        index
    }

    /// The start of the chain of members, subscripts and calls that ends with a token.
    pub fn chain_start(&self, mut last: usize) -> Option<usize> {
        loop {
            if matches!(self.at(last), ")" | "]") {
                let open = self.partner(last)?;
                let before = open.wrapping_sub(1);
                // After `)` comes a statement, as in `if (c) (x)++`, or the operand of a cast.
                let goes_on =
                    self.at(before) == "]" || self.at(before) == ")" && self.at(open) == "[";
                if !self.is_name(before) && !goes_on {
                    return Some(open);
                }
                last = before;
            } else if self.is_name(last) {
                let start = self.path_start(last);
                if !matches!(self.before(start), "." | "->") {
                    return Some(start);
                }
                last = start.checked_sub(2)?;
            } else {
                return None;
            }
        }
    }

    /// The end of the chain that starts with a token, after any `*`.
    pub fn chain_end(&self, mut at: usize) -> Option<usize> {
        while matches!(self.at(at), "*" | "::") {
            at += 1;
        }
        if !self.is_name(at) && self.at(at) != "(" {
            return None;
        }
        at = self.skip(at);
        loop {
            at = match self.at(at) {
                "." | "->" | "::" if self.is_name(at + 1) => at + 2,
                "(" | "[" => self.skip(at),
                _ => return Some(at),
            };
        }
    }
}
