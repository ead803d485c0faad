//! The tokens of initial states, conditions and assembly code, and a cursor over them.

use super::Section;
use source::{Diagnostic, Nesting};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// Letters, digits, `_`, `.` and `%`, with no digit first.
    Word,
    /// The same with a digit first. A sign is a symbol of its own.
    Number,
    /// Text in double quotes, which are part of the token.
    Quoted,
    /// One of `PAIRS`, or any other single character.
    Symbol,
}

const PAIRS: [&str; 6] = ["/\\", "\\/", "==", "!=", "<>", "=>"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub line: u32,
}

/// The length of the `(* *)` comment that `text` starts with, if it is closed. They nest.
pub(super) fn nested_comment(text: &[u8]) -> Option<usize> {
    let (mut depth, mut at) = (0usize, 0);
    loop {
        match text.get(at..at + 2)? {
            b"(*" => (depth, at) = (depth + 1, at + 2),
            b"*)" if depth == 1 => return Some(at + 2),
            b"*)" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

/// The length of the comment that `text` starts with: 0 if there is none, `None` if it is not closed.
pub(super) fn comment(text: &[u8]) -> Option<usize> {
    match text {
        [b'(', b'*', ..] => nested_comment(text),
        [b'/', b'*', rest @ ..] => Some(rest.windows(2).position(|pair| pair == b"*/")? + 4),
        [b'/', b'/', ..] => Some(text.iter().take_while(|&&byte| byte != b'\n').count()),
        _ => Some(0),
    }
}

/// The length of the quoted text that `text` starts with, if it is closed in its line.
pub(super) fn quoted(text: &[u8]) -> Option<usize> {
    let end = text[1..].iter().position(|byte| matches!(byte, b'"' | b'\n'))? + 1;
    (text[end] == b'"').then_some(end + 1)
}

pub(super) fn lines_in(text: &[u8]) -> u32 {
    text.iter().filter(|&&byte| byte == b'\n').count() as u32
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'%')
}

impl<'a> Section<'a> {
    /// Its tokens, without comments in any of the forms `(* *)`, `/* */` and `//`.
    pub fn tokens(&self) -> Result<Vec<Token<'a>>, Diagnostic> {
        let mut tokens = Vec::with_capacity((self.text.len() / 3).min(1 << 16));
        let (mut rest, mut line) = (self.text, self.line);
        while let Some(first) = rest.chars().next() {
            let bytes = rest.as_bytes();
            let unclosed = |what| Diagnostic::at(self.file, line, format!("{what} is not closed"));
            let skipped = match first.is_whitespace() {
                true => first.len_utf8(),
                false => comment(bytes).ok_or_else(|| unclosed("this comment"))?,
            };
            if skipped > 0 {
                line += lines_in(&bytes[..skipped]);
                rest = &rest[skipped..];
                continue;
            }
            let word = bytes.iter().take_while(|&&byte| in_word(byte)).count();
            let (kind, length) = match first {
                '0'..='9' => (TokenKind::Number, word),
                _ if word > 0 => (TokenKind::Word, word),
                '"' => (TokenKind::Quoted, quoted(bytes).ok_or_else(|| unclosed("this quote"))?),
                _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (TokenKind::Symbol, 2),
                _ => (TokenKind::Symbol, first.len_utf8()),
            };
            source::check_tokens(tokens.len() + 1)
                .map_err(|it| Diagnostic::at(self.file, line, it))?;
            tokens.push(Token { kind, text: &rest[..length], line });
            rest = &rest[length..];
        }
        Ok(tokens)
    }

    /// A cursor over some of its tokens.
    pub fn cursor(&self, tokens: &'a [Token<'a>]) -> Cursor<'a> {
        Cursor::new(self.file, tokens, self.line)
    }
}

/// A number in decimal, or after `0x` or `0b`, with a sign or none. It may fill all 64 bits.
pub(super) fn parse_integer(text: &str) -> Option<i64> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let magnitude = match digits.get(..2) {
        Some("0x" | "0X") => u64::from_str_radix(&digits[2..], 16),
        Some("0b" | "0B") => u64::from_str_radix(&digits[2..], 2),
        _ => digits.parse(),
    };
    let magnitude = magnitude.ok()? as i64;
    Some(if digits.len() < text.len() { magnitude.wrapping_neg() } else { magnitude })
}

/// A place in a list of tokens. To go back, keep a copy.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cursor<'a> {
    file: &'a str,
    rest: &'a [Token<'a>],
    /// The line of the last token that was taken.
    last_line: u32,
}

impl<'a> Cursor<'a> {
    /// `line` is where messages point if there is no token.
    pub fn new(file: &'a str, tokens: &'a [Token<'a>], line: u32) -> Self {
        Cursor { file, rest: tokens, last_line: line }
    }

    pub fn file(&self) -> &'a str {
        self.file
    }

    /// The tokens that are left.
    pub fn rest(&self) -> &'a [Token<'a>] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// The text of the next token, or nothing at the end.
    pub fn peek(&self) -> &'a str {
        self.peek_at(0)
    }

    pub fn peek_at(&self, ahead: usize) -> &'a str {
        self.rest.get(ahead).map_or("", |token| token.text)
    }

    pub fn kind(&self) -> Option<TokenKind> {
        self.rest.first().map(|token| token.kind)
    }

    /// The line of the next token.
    pub fn line(&self) -> u32 {
        self.rest.first().map_or(self.last_line, |token| token.line)
    }

    /// Takes the next token, whatever it is.
    pub fn take(&mut self) -> &'a str {
        let Some((first, rest)) = self.rest.split_first() else { return "" };
        (self.rest, self.last_line) = (rest, first.line);
        first.text
    }

    /// Takes the next token if it is this one.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        if found {
            self.take();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Takes a word. `what` says in a message what it should have been: "a register".
    pub fn word(&mut self, what: &str) -> Result<&'a str, Diagnostic> {
        if self.kind() == Some(TokenKind::Word) {
            Ok(self.take())
        } else {
            Err(self.expected(what))
        }
    }

    /// Takes a comma and what `operand` reads after it.
    pub fn next_operand<T>(
        &mut self,
        operand: impl FnOnce(&mut Self) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        self.expect(",")?;
        operand(self)
    }

    /// Takes a token that `meaning` knows. `what` is for the message: "a register".
    pub fn known<T>(
        &mut self,
        what: &str,
        meaning: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, Diagnostic> {
        let found = meaning(self.peek()).ok_or_else(|| self.expected(what))?;
        self.take();
        Ok(found)
    }

    /// Whether a number, with a sign or none, is next.
    pub fn at_integer(&self) -> bool {
        let digits = self.rest.get(usize::from(self.peek() == "-"));
        digits.is_some_and(|token| token.kind == TokenKind::Number)
    }

    pub fn integer(&mut self) -> Result<i64, Diagnostic> {
        if !self.at_integer() {
            return Err(self.expected("a number"));
        }
        let negative = self.eat("-");
        let number = parse_integer(self.peek());
        let number = number.ok_or_else(|| self.expected("a number of at most 64 bits"))?;
        self.take();
        Ok(if negative { number.wrapping_neg() } else { number })
    }

    /// Fails unless all tokens are taken.
    pub fn end(&self) -> Result<(), Diagnostic> {
        if self.is_empty() {
            Ok(())
        } else {
            Err(self.error(format!("unexpected `{}`", self.peek())))
        }
    }

    /// One level further down, unless that is too deep.
    pub fn inside(&self, nesting: Nesting) -> Result<Nesting, Diagnostic> {
        nesting.inside().map_err(|it| self.error(it.to_string()))
    }

    /// A message about the line of the next token.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.file, self.line(), message)
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        match self.peek() {
            "" => self.error(format!("expected {what}, found nothing more")),
            found => self.error(format!("expected {what}, found `{found}`")),
        }
    }
}
