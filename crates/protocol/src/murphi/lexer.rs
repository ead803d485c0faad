//! The words of Murphi, as Rumur spells them.

use super::{Refusal, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    /// A keyword in lower case, or an operator in its ASCII spelling.
    Fixed(&'static str),
    Name(String),
    Number(i64),
    Text(String),
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub word: Word,
    pub span: Span,
    pub line: u32,
}

/// The names that the product declares begin with this.
pub const RESERVED: &str = "weakmem_";

const KEYWORDS: &str = "alias array assert assume begin boolean by case clear const cover do else \
    elsif end endalias endexists endfor endforall endfunction endif endprocedure endrecord endrule \
    endruleset endstartstate endswitch endwhile enum error exists false for forall function if \
    invariant isundefined liveness of procedure put real record return rule ruleset scalarset \
    startstate switch then to true type undefine union var while";

const OPERATORS: &str =
    "==> := .. >= >> -> <= << != && || ^ ~ & ! | : = > < - % + ; { } , [ ] . ( ) / * ?";

const SYNONYMS: [(&str, &str); 12] = [
    ("==", "="),
    ("≔", ":="),
    ("≥", ">="),
    ("→", "->"),
    ("≤", "<="),
    ("≠", "!="),
    ("⇒", "==>"),
    ("¬", "!"),
    ("∧", "&&"),
    ("∨", "||"),
    ("∀", "forall"),
    ("∃", "exists"),
];

/// The last token is [`Word::End`].
pub fn tokens(text: &str) -> Result<Vec<Token>, Refusal> {
    let (mut tokens, mut at, mut line) = (Vec::new(), 0, 1);
    while at < text.len() {
        let (word, length) = next(&text[at..]).map_err(|message| Refusal { line, message })?;
        tokens.extend(word.map(|word| Token { word, span: at..at + length, line }));
        line += text[at..at + length].matches('\n').count() as u32;
        at += length;
    }
    let line = tokens.last().map_or(1, |last| last.line);
    tokens.push(Token { word: Word::End, span: at..at, line });
    Ok(tokens)
}

/// The word at the start of `rest`, unless that is a space or a comment, and its length.
fn next(rest: &str) -> Result<(Option<Word>, usize), String> {
    let first = rest.chars().next().unwrap_or(' ');
    if first.is_whitespace() {
        return Ok((None, first.len_utf8()));
    }
    if rest.starts_with("--") {
        return Ok((None, rest.find('\n').unwrap_or(rest.len())));
    }
    if let Some(comment) = rest.strip_prefix("/*") {
        return Ok((None, comment.find("*/").ok_or("this comment has no end")? + 4));
    }
    if first.is_ascii_alphanumeric() {
        let end = rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let text = &rest[..end.unwrap_or(rest.len())];
        let word = if first.is_ascii_digit() { number(text)? } else { name(text)? };
        return Ok((Some(word), text.len()));
    }
    if first == '"' || first == '“' {
        return string(rest, first.len_utf8());
    }
    let plain = OPERATORS.split(' ').map(|it| (it, it));
    let fitting = plain.chain(SYNONYMS).filter(|(spelling, _)| rest.starts_with(spelling));
    let longest = fitting.max_by_key(|(spelling, _)| spelling.len());
    let (spelling, meaning) = longest.ok_or_else(|| format!("unexpected character {first:?}"))?;
    Ok((Some(Word::Fixed(meaning)), spelling.len()))
}

fn number(text: &str) -> Result<Word, String> {
    let value = match (text.strip_prefix("0x"), text.starts_with('0')) {
        (Some(digits), _) => i64::from_str_radix(digits, 16),
        (None, true) => i64::from_str_radix(text, 8),
        (None, false) => text.parse(),
    };
    value.map(Word::Number).map_err(|_| format!("`{text}` is not a number of at most 63 bits"))
}

fn name(text: &str) -> Result<Word, String> {
    if text.starts_with(RESERVED) {
        return Err(format!("`{text}`: names that begin with `{RESERVED}` are reserved"));
    }
    let keyword = KEYWORDS.split(' ').find(|it| it.eq_ignore_ascii_case(text));
    Ok(keyword.map_or_else(|| Word::Name(text.to_owned()), Word::Fixed))
}

fn string(rest: &str, start: usize) -> Result<(Option<Word>, usize), String> {
    let mut characters = rest.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '"' | '”' => {
                let text = Word::Text(rest[start..at].to_owned());
                return Ok((Some(text), at + character.len_utf8()));
            }
            _ => {}
        }
    }
    Err("this string has no end".to_owned())
}
