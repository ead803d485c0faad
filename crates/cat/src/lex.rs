//! From text to tokens.

use crate::token::{Kind, Token};
use crate::{Dialect, FileId, Names, Span};

/// Text that is no token, and why.
pub(crate) type Mistake = (Span, String);

/// Which `(*` inside a comment opens another one.
#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    /// All do, as in herd7.
    Always,
    /// All but `(*(`. Dartagnan's comments do not nest, and its models quote C in them. To nest
    /// none would let a forgotten `*)` hide an axiom.
    NotInC,
}

/// All tokens of a file. The last is [`Kind::EndOfFile`].
pub(crate) fn tokens(
    file: FileId,
    text: &str,
    names: &mut Names,
    dialect: Dialect,
) -> Result<Vec<Token>, Mistake> {
    let first = split(file, text, names, dialect, Nesting::Always);
    if first.is_ok() || !text.contains("(*(") {
        return first;
    }
    split(file, text, names, dialect, Nesting::NotInC).or(first)
}

fn split(
    file: FileId,
    text: &str,
    names: &mut Names,
    dialect: Dialect,
    nesting: Nesting,
) -> Result<Vec<Token>, Mistake> {
    let span = |start: usize, length: usize| Span {
        file,
        start: start as u32,
        end: (start + length) as u32,
    };
    let mut tokens = Vec::with_capacity(text.len() / 8);
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let (kind, length) = piece(&text[at..], names, dialect, nesting)
            .map_err(|message| (span(at, first.len_utf8()), message))?;
        tokens.extend(kind.map(|kind| Token { kind, span: span(at, length) }));
        source::check_tokens(tokens.len()).map_err(|message| (span(at, length), message))?;
        at += length;
    }
    // An error at the end is best shown on the last line that says something.
    let end = tokens.last().map_or(0, |last| last.span.end as usize);
    tokens.push(Token { kind: Kind::EndOfFile, span: span(end, 0) });
    Ok(tokens)
}

/// The token at the head of `text`, or `None` for space or a comment; and its length.
fn piece(
    text: &str,
    names: &mut Names,
    dialect: Dialect,
    nesting: Nesting,
) -> Result<(Option<Kind>, usize), String> {
    let unclosed = |what: &str| format!("this {what} is never closed");
    Ok(match text.as_bytes() {
        [b' ' | b'\t' | b'\r' | b'\n' | b'\x0c', ..] => {
            (None, text.len() - text.trim_ascii_start().len())
        }
        [b'#', ..] | [b'/', b'/', ..] => (None, text.find(['\n', '\r']).unwrap_or(text.len())),
        [b'(', b'*', ..] => {
            (None, comment_length(text, nesting).ok_or_else(|| unclosed("comment"))?)
        }
        [b'/', b'*', ..] => (None, text[2..].find("*/").ok_or_else(|| unclosed("comment"))? + 4),
        [b'"', ..] => {
            (Some(Kind::String), text[1..].find('"').ok_or_else(|| unclosed("string"))? + 2)
        }
        [b'\'', ..] => {
            let tag = name(&text[1..]).ok_or("expected the name of a tag after this quote")?;
            (Some(Kind::Tag(names.intern(tag))), tag.len() + 1)
        }
        [b'!', ..] if dialect == Dialect::Memalloy => (Some(Kind::Bang), 1),
        _ => match name(text) {
            Some(word) => (Some(word_kind(word, names, dialect)), word.len()),
            None => {
                let (kind, length) = Kind::sign(text).ok_or_else(|| {
                    format!("unexpected character {:?}", text.chars().next().unwrap_or_default())
                })?;
                (Some(kind), length)
            }
        },
    })
}

fn word_kind(word: &str, names: &mut Names, dialect: Dialect) -> Kind {
    Kind::keyword(word).unwrap_or_else(|| match (dialect, word) {
        (Dialect::Herd, _) => Kind::Name(names.intern(word)),
        (_, "withsc") => Kind::WithSc,
        (_, "deadness_requires") => Kind::DeadnessRequires,
        _ => Kind::Name(names.intern(&word.replace(['-', '.'], ""))),
    })
}

/// The name at the head of `text`: `_?[A-Za-z][A-Za-z0-9_.-]*'?`, less the `-` of a `->`.
fn name(text: &str) -> Option<&str> {
    let bytes = text.as_bytes();
    let mut end = usize::from(text.starts_with('_'));
    if !bytes.get(end)?.is_ascii_alphabetic() {
        return None;
    }
    loop {
        match bytes[end..] {
            [b'-', b'>', ..] => break,
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'-', ..] => end += 1,
            [b'\'', ..] => return Some(&text[..=end]),
            _ => break,
        }
    }
    Some(&text[..end])
}

/// The length of the `(* … *)` at the head of `text`.
fn comment_length(text: &str, nesting: Nesting) -> Option<usize> {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        match text.as_bytes()[at..] {
            [b'(', b'*', b'(', ..] if nesting == Nesting::NotInC => at += 2,
            [b'(', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b')', ..] => (at, depth) = (at + 2, depth - 1),
            [] => return None,
            _ => at += 1,
        }
    }
    Some(at)
}
