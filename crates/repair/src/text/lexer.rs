//! Cuts C, C++ and Rust into tokens. It takes any bytes, and refuses nothing: the compiler has
//! accepted the file, but for the parts that `#if` leaves out.

use llvm::Language;
use std::ops::Range;

pub const BOM: &[u8] = b"\xef\xbb\xbf";

/// Longest first.
const OPERATORS: &[&str] = &[
    "<<=", ">>=", "::", "->", "=>", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=",
    "==", "!=", "<=", ">=", "&&", "||", "##",
];

/// The tokens of a file, as ranges of bytes.
#[derive(Default)]
pub struct Lexed {
    /// Those outside directives.
    pub code: Vec<Range<usize>>,
    /// Those of each directive of the preprocessor, from its `#` on.
    pub directives: Vec<Vec<Range<usize>>>,
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

pub fn lex(text: &[u8], language: Language) -> Lexed {
    let is_rust = language == Language::Rust;
    let mut lexed = Lexed::default();
    let mut at = if text.starts_with(BOM) { BOM.len() } else { 0 };
    let (mut starts_line, mut in_directive) = (true, false);
    while at < text.len() {
        let rest = &text[at..];
        if rest[0] == b'\n' {
            (starts_line, in_directive) = (true, false);
        }
        if let Some(length) = blank(rest, is_rust) {
            at += length;
            continue;
        }
        if std::mem::take(&mut starts_line) && rest[0] == b'#' && !is_rust {
            lexed.directives.push(Vec::new());
            in_directive = true;
        }
        let end = text.len().min(at + token(rest, is_rust));
        let directive = lexed.directives.last_mut().filter(|_| in_directive);
        directive.unwrap_or(&mut lexed.code).push(at..end);
        at = end;
    }
    lexed
}

/// The length of the white space, comment or spliced line end at the start.
fn blank(text: &[u8], is_rust: bool) -> Option<usize> {
    match text {
        [b'\\', b'\n', ..] => Some(2),
        [b'\\', b'\r', b'\n', ..] => Some(3),
        [b'/', b'/', ..] => {
            let is_spliced =
                |at: usize| text[..at].ends_with(b"\\") || text[..at].ends_with(b"\\\r");
            let ends = |&at: &usize| text[at] == b'\n' && (is_rust || !is_spliced(at));
            Some((0..text.len()).find(ends).unwrap_or(text.len()))
        }
        [b'/', b'*', ..] => Some(comment(text, is_rust)),
        [byte, ..] if byte.is_ascii_whitespace() || *byte == 0x0b => Some(1),
        _ => None,
    }
}

fn comment(text: &[u8], nests: bool) -> usize {
    let (mut at, mut depth) = (2, 1);
    while at < text.len() && depth > 0 {
        (at, depth) = match &text[at..] {
            [b'*', b'/', ..] => (at + 2, depth - 1),
            [b'/', b'*', ..] if nests => (at + 2, depth + 1),
            _ => (at + 1, depth),
        };
    }
    at
}

fn token(text: &[u8], is_rust: bool) -> usize {
    match text {
        // A lifetime or a label.
        [b'\'', first, next, ..]
            if is_rust && first.is_ascii() && *first != b'\\' && *next != b'\'' =>
        {
            1
        }
        [b'"' | b'\'', ..] => quoted(text, is_rust && text[0] == b'"'),
        [first, ..] if is_word_byte(*first) => {
            let separates = |byte: u8| byte == b'\'' && first.is_ascii_digit() && !is_rust;
            let length = text.iter().take_while(|&&it| is_word_byte(it) || separates(it)).count();
            length + raw_string(&text[..length], &text[length..], is_rust).unwrap_or(0)
        }
        _ => OPERATORS.iter().find(|it| text.starts_with(it.as_bytes())).map_or(1, |it| it.len()),
    }
}

fn quoted(text: &[u8], spans_lines: bool) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'\\' if text[at..].starts_with(b"\\\r\n") => at += 3,
            b'\\' => at += 2,
            b'\n' if !spans_lines => break,
            _ if byte == text[0] => return at + 1,
            _ => at += 1,
        }
    }
    at
}

/// The length of the raw string after a word, if that is the prefix of one.
fn raw_string(prefix: &[u8], text: &[u8], is_rust: bool) -> Option<usize> {
    let (start, end) = match prefix {
        b"r" | b"br" | b"cr" if is_rust => {
            let hashes = text.iter().take_while(|&&it| it == b'#').count();
            text.get(hashes).filter(|&&it| it == b'"')?;
            (hashes + 1, [b"\"", &text[..hashes]].concat())
        }
        b"R" | b"LR" | b"uR" | b"UR" | b"u8R" if !is_rust && text.starts_with(b"\"") => {
            let open = text.iter().position(|&it| it == b'(')?;
            (open + 1, [b")", &text[1..open], b"\""].concat())
        }
        _ => return None,
    };
    Some(start + text[start..].windows(end.len()).position(|it| it == end)? + end.len())
}
