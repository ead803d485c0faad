//! The words of C. Keywords are left to the parser, since a tag may be spelled like one.

use source::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    Name(&'a str),
    Number(&'a str),
    /// An operator, a bracket, or any other character.
    Sign(&'a str),
    /// A comment that does not end.
    OpenComment,
    End,
}

/// The signs of two characters. Some are listed only so that a message can name them.
const PAIRS: [&str; 15] =
    ["==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "++", "--", "->", "+=", "-=", "|=", "&="];

/// A place in a text, with the token that starts there. A copy of it looks ahead.
#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    file: &'a str,
    text: &'a str,
    pub token: Token<'a>,
    /// The line of `token`.
    pub line: u32,
    /// Where `token` starts in the text.
    pub start: usize,
    /// Where it ends.
    end: usize,
    /// How many tokens have been read.
    count: usize,
}

impl<'a> Lexer<'a> {
    /// `text` starts in line `line` of `file`.
    pub fn new(file: &'a str, text: &'a str, line: u32) -> Self {
        let mut lexer = Lexer { file, text, token: Token::End, line, start: 0, end: 0, count: 0 };
        lexer.advance();
        lexer
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn advance(&mut self) {
        let rest = loop {
            let rest = &self.text[self.end..];
            let skipped = match rest.as_bytes() {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => 1,
                [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => match rest[2..].find("*/") {
                    Some(length) => length + 4,
                    None => break rest,
                },
                _ => break rest,
            };
            self.skip(skipped);
        };
        let word = || {
            let length = rest.bytes().position(|b| !b.is_ascii_alphanumeric() && b != b'_');
            &rest[..length.unwrap_or(rest.len())]
        };
        self.token = match rest.chars().next() {
            None => Token::End,
            Some('0'..='9') => Token::Number(word()),
            Some('a'..='z' | 'A'..='Z' | '_') => Token::Name(word()),
            Some('/') if rest.starts_with("/*") => Token::OpenComment,
            Some(sign) => match rest.get(..2) {
                Some(pair) if PAIRS.contains(&pair) => Token::Sign(pair),
                _ => Token::Sign(&rest[..sign.len_utf8()]),
            },
        };
        (self.start, self.count) = (self.end, self.count + 1);
        if let Token::Name(text) | Token::Number(text) | Token::Sign(text) = self.token {
            self.end += text.len();
        }
    }

    fn skip(&mut self, length: usize) {
        let skipped = &self.text.as_bytes()[self.end..self.end + length];
        self.line += skipped.iter().filter(|&&b| b == b'\n').count() as u32;
        self.end += length;
    }

    /// Passes comments in `(*` and `*)`, which are C only where an expression can stand.
    pub fn skip_outer_comments(&mut self) -> Result<(), Diagnostic> {
        while self.text[self.start..].starts_with("(*") {
            let length = self.text[self.end + 1..].find("*)");
            self.skip(length.ok_or_else(|| self.error("this comment does not end"))? + 3);
            self.advance();
        }
        Ok(())
    }

    /// The token after this one.
    pub fn next(&self) -> Token<'a> {
        let mut ahead = *self;
        ahead.advance();
        ahead.token
    }

    /// Whether the token is this sign or word.
    pub fn at(&self, text: &str) -> bool {
        matches!(self.token, Token::Sign(found) | Token::Name(found) if found == text)
    }

    /// Passes the token if it is this sign or word.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    /// Takes a name. `what` says what it is for.
    pub fn name(&mut self, what: &str) -> Result<&'a str, Diagnostic> {
        let Token::Name(name) = self.token else { return Err(self.unexpected(what)) };
        self.advance();
        Ok(name)
    }

    /// Refuses a text that has had too many tokens by now.
    pub fn check_length(&self) -> Result<(), Diagnostic> {
        source::check_tokens(self.count).map_err(|it| self.error(it))
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.error_at(self.line, message)
    }

    pub fn error_at(&self, line: u32, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.file, line, message)
    }

    pub fn unexpected(&self, expected: &str) -> Diagnostic {
        self.error(match self.token {
            Token::Sign(
                sign @ ("!" | "~" | "%" | "?" | "." | "[" | "&&" | "||" | "<<" | ">>" | "++" | "--"
                | "->" | "+=" | "-=" | "|=" | "&="),
            ) => format!("the operator `{sign}` is not supported in a litmus test"),
            Token::Name(text) | Token::Number(text) | Token::Sign(text) => {
                format!("expected {expected}, found `{text}`")
            }
            Token::OpenComment => "this comment does not end".to_owned(),
            Token::End => format!("expected {expected}, but the code ends here"),
        })
    }
}
