//! The tokens of designs and of tests, and a cursor over them.

use source::Diagnostic;

/// Longer ones first.
const SIGNS: [&str; 17] =
    ["<=>", "=>", "->", "/\\", "\\/", "~", "(", ")", "[", "]", ",", ".", ":", ";", "+", "=", "!"];

pub(crate) type Parsed<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Word,
    Number,
    /// Its text is without the quotes.
    Quoted,
    Sign,
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub class: Class,
    pub text: Box<str>,
    pub line: u32,
}

fn word_length(text: &str) -> usize {
    let ends = |&(at, letter): &(usize, char)| {
        !(letter.is_ascii_alphanumeric() || "_'/-#?".contains(letter))
            || ["/\\", "->"].iter().any(|sign| text[at..].starts_with(sign))
    };
    text.char_indices().find(ends).map_or(text.len(), |it| it.0)
}

/// Adds those of one line.
pub(crate) fn add_tokens(
    file: &str,
    (line, mut rest): (u32, &str),
    tokens: &mut Vec<Token>,
) -> Parsed<()> {
    loop {
        rest = rest.trim_start();
        let (class, text, length) = match (rest.chars().next(), word_length(rest)) {
            (None | Some('%'), _) => return Ok(()),
            (Some('"'), _) => match rest[1..].split_once('"') {
                Some((text, _)) => (Class::Quoted, text, text.len() + 2),
                None => return Err(Diagnostic::at(file, line, "a closing `\"` is missing")),
            },
            (Some(odd), 0) => match SIGNS.iter().find(|it| rest.starts_with(*it)) {
                Some(sign) => (Class::Sign, *sign, sign.len()),
                None => {
                    let message = format!("unexpected character {odd:?}");
                    return Err(Diagnostic::at(file, line, message));
                }
            },
            (_, length) => {
                let is_number = rest[..length].bytes().all(|it| it.is_ascii_digit());
                (if is_number { Class::Number } else { Class::Word }, &rest[..length], length)
            }
        };
        tokens.push(Token { class, text: text.into(), line });
        source::check_tokens(tokens.len()).map_err(|it| Diagnostic::at(file, line, it))?;
        rest = &rest[length..];
    }
}

/// What is left of a statement of a design, or of a line of a test.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'t> {
    pub file: &'t str,
    pub rest: &'t [Token],
    /// That of the last token taken.
    pub line: u32,
}

impl<'t> Cursor<'t> {
    pub fn new(file: &'t str, rest: &'t [Token]) -> Self {
        Cursor { file, rest, line: rest.first().map_or(0, |it| it.line) }
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        Err(Diagnostic::at(self.file, self.line, message))
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        match self.rest.first() {
            None => self.error(format!("expected {wanted}, but nothing follows")),
            Some(Token { text, line, .. }) => {
                Err(Diagnostic::at(self.file, *line, format!("expected {wanted}, found `{text}`")))
            }
        }
    }

    /// Whether the token so many places ahead is this word or sign.
    pub fn sees(&self, ahead: usize, text: &str) -> bool {
        self.rest.get(ahead).is_some_and(|it| it.class != Class::Quoted && *it.text == *text)
    }

    pub fn has(&self, class: Class) -> bool {
        self.rest.first().is_some_and(|it| it.class == class)
    }

    fn advance(&mut self) -> &'t str {
        let token = &self.rest[0];
        (self.rest, self.line) = (&self.rest[1..], token.line);
        &token.text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.sees(0, text).then(|| self.advance()).is_some()
    }

    /// What the next word stands for, if it is in the table.
    pub fn eat_one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|it| self.eat(it.0)).map(|it| it.1)
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.unexpected(&format!("`{text}`")) }
    }

    pub fn take(&mut self, class: Class, wanted: &str) -> Parsed<&'t str> {
        if self.has(class) { Ok(self.advance()) } else { self.unexpected(wanted) }
    }

    pub fn number<T: std::str::FromStr>(&mut self, wanted: &str) -> Parsed<T> {
        let text = self.take(Class::Number, wanted)?;
        text.parse().or_else(|_| self.error(format!("{text} is too large for {wanted}")))
    }

    pub fn end(&self, wanted: &str) -> Parsed<()> {
        if self.rest.is_empty() { Ok(()) } else { self.unexpected(wanted) }
    }
}
