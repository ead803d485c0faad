//! Tokens. Only a comment may hold anything but ASCII, so a file's encoding does not matter.

use crate::{Error, Result};

/// Longer ones first.
const SIGNS: [&str; 21] = [
    ":=", "!=", "<=", ">=", "&&", "||", ":", ";", ",", "(", ")", "[", "]", "{", "}", "*", "+", "-",
    "=", "<", ">",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    Register,
    Number,
    Sign,
    /// After the last.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub line: u32,
    /// In bytes, from the start of the file.
    pub offset: usize,
}

impl Token<'_> {
    pub fn error<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Error(self.line, message.into()))
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        match self.class {
            Class::End => self.error(format!("expected {wanted}, but the file ends")),
            _ => self.error(format!("expected {wanted}, found `{}`", self.text)),
        }
    }
}

fn line_breaks(text: &[u8]) -> u32 {
    let is_break =
        |at: usize| text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n');
    (0..text.len()).filter(|&at| is_break(at)).count() as u32
}

/// They end in one of [`Class::End`].
pub fn tokens(source: &[u8]) -> Result<Vec<Token<'_>>> {
    let mut rest = source::unmarked(source).map_err(|cause| Error(1, cause.into()))?;
    let (mut tokens, mut line) = (Vec::<Token>::new(), 1);
    while let Some(&first) = rest.first() {
        let run =
            |is_part: fn(&u8) -> bool| 1 + rest[1..].iter().take_while(|it| is_part(it)).count();
        let word = || run(|it| it.is_ascii_alphanumeric() || *it == b'_');
        let (class, length) = match first {
            b'/' if rest.starts_with(b"/*") => {
                match rest[2..].windows(2).position(|it| it == b"*/") {
                    Some(length) => (None, length + 4),
                    None => return Err(Error(line, "this comment does not end".into())),
                }
            }
            b'/' if rest.starts_with(b"//") => {
                return Err(Error(line, "a comment is written /* so */, and not with //".into()));
            }
            b'$' if word() > 1 => (Some(Class::Register), word()),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => (Some(Class::Name), word()),
            b'0'..=b'9' => (Some(Class::Number), run(u8::is_ascii_digit)),
            _ if first.is_ascii_whitespace() => (None, run(u8::is_ascii_whitespace)),
            _ => match SIGNS.iter().find(|it| rest.starts_with(it.as_bytes())) {
                Some(sign) => (Some(Class::Sign), sign.len()),
                None => {
                    let odd = String::from_utf8_lossy(&rest[..rest.len().min(4)]).chars().next();
                    let odd = odd.unwrap_or_default();
                    return Err(Error(line, format!("unexpected character {odd:?}")));
                }
            },
        };
        let (offset, text) = (source.len() - rest.len(), &rest[..length]);
        match class {
            Some(class) => {
                let text = std::str::from_utf8(text).expect("a token is ASCII");
                source::check_tokens(tokens.len() + 1).map_err(|it| Error(line, it))?;
                tokens.push(Token { class, text, line, offset });
            }
            None => line += line_breaks(text),
        }
        rest = &rest[length..];
    }
    let line = tokens.last().map_or(1, |it| it.line);
    tokens.push(Token { class: Class::End, text: "", line, offset: source.len() });
    Ok(tokens)
}
