//! Types. They give no meaning to the code, in which every number has 32 bits, but the types of
//! parameters are part of the hash, in one fixed spelling.

use super::lex::{Lexer, Token};
use source::Diagnostic;

#[rustfmt::skip]
const SIMPLE: [&str; 21] = [
    "int", "long", "char", "void", "intptr_t", "uintptr_t",
    "int8_t", "int16_t", "int32_t", "int64_t", "__int128_t", "__int128",
    "uint8_t", "uint16_t", "uint32_t", "uint64_t", "__uint128_t", "__uint128",
    "mtx_t", "spinlock_t", "atomic_t",
];

const QUALIFIERS: [&str; 3] = ["volatile", "const", "_Atomic"];

/// The types that only the Linux kernel has.
pub(super) const KERNEL: [&str; 3] = ["spinlock_t", "atomic_t", "srcu_struct"];

/// The most qualifiers and stars in one type.
const LONGEST: usize = 16;

/// Whether a type starts with this token.
pub(super) fn starts(token: Token) -> bool {
    matches!(token, Token::Name(word) if SIMPLE.contains(&word)
        || QUALIFIERS.contains(&word)
        || matches!(word, "struct" | "atomic" | "atomic_int"))
}

struct Type {
    spelling: String,
    /// Whether it has neither a qualifier nor a star.
    simple: bool,
}

impl Type {
    /// Adds a qualifier or a star.
    fn wrap(&mut self, word: &str) {
        let text = &mut self.spelling;
        match (word, self.simple) {
            ("*", _) => text.push('*'),
            ("volatile" | "_Atomic", true) => *text = [word, " ", text].concat(),
            ("_Atomic", false) => *text = format!("_Atomic ({text})"),
            _ => text.extend([" ", word]),
        }
        self.simple = false;
    }
}

/// Reads a type, and gives its spelling.
pub(crate) fn parse(lexer: &mut Lexer) -> Result<String, Diagnostic> {
    Ok(qualified(lexer, &mut 0)?.spelling)
}

/// `length` counts the words so far.
fn qualified(lexer: &mut Lexer, length: &mut usize) -> Result<Type, Diagnostic> {
    let mut result = prefixed(lexer, length)?;
    while let Token::Sign(word @ "*") | Token::Name(word @ ("volatile" | "const")) = lexer.token {
        count(lexer, length)?;
        lexer.advance();
        result.wrap(word);
    }
    Ok(result)
}

fn count(lexer: &Lexer, length: &mut usize) -> Result<(), Diagnostic> {
    *length += 1;
    match *length > LONGEST {
        true => Err(lexer.error(format!("a type has at most {LONGEST} parts"))),
        false => Ok(()),
    }
}

fn prefixed(lexer: &mut Lexer, length: &mut usize) -> Result<Type, Diagnostic> {
    count(lexer, length)?;
    if lexer.eat("(") {
        let inner = qualified(lexer, length)?;
        lexer.expect(")")?;
        return Ok(inner);
    }
    let line = lexer.line;
    let simple = |spelling| Type { spelling, simple: true };
    let (mut inner, qualifier) = match lexer.name("a type")? {
        word if SIMPLE.contains(&word) => return Ok(simple(word.to_owned())),
        "struct" => return Ok(simple(format!("struct {}", lexer.name("the name of a struct")?))),
        word if QUALIFIERS.contains(&word) => (prefixed(lexer, length)?, word),
        "atomic_int" => (simple("int".to_owned()), "_Atomic"),
        "atomic" => {
            lexer.expect("<")?;
            let inner = qualified(lexer, length)?;
            lexer.expect(">")?;
            (inner, "_Atomic")
        }
        word => return Err(lexer.error_at(line, format!("unknown type `{word}`"))),
    };
    inner.wrap(qualifier);
    Ok(inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn qualifiers_have_one_spelling_wherever_they_stand() {
        for (written, spelled) in [
            ("int  *", "int*"),
            ("int volatile *", "volatile int*"),
            ("const int *", "int const*"),
            ("volatile atomic_int**", "_Atomic int volatile**"),
            ("_Atomic (int *) *", "_Atomic (int*)*"),
            ("atomic<int8_t> *", "_Atomic int8_t*"),
            ("struct srcu_struct *", "struct srcu_struct*"),
        ] {
            assert_eq!(parse(&mut Lexer::new("t", written, 1)).unwrap(), spelled);
        }
    }
}
