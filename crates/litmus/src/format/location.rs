//! Registers, variables and values as initial states and conditions write them.

use super::tokens::parse_integer;
use super::{Cursor, TokenKind};
use source::Diagnostic;
use std::fmt;

/// Words that, before a parenthesis, stand for something that is not modelled.
const REFUSED: &[(&[&str], &str)] = &[
    (&["PTE", "TTD", "PA"], "virtual memory"),
    (&["tag", "TAG"], "memory tagging"),
    (&["fault", "Fault"], "faults"),
];

/// The order is the one in which they are hashed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Location {
    /// A register of a thread, as it is spelled.
    Register(usize, String),
    /// `%name`, without the sign: a register that is chosen for the thread that uses it.
    Symbolic(String),
    Variable(String),
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Location::Register(thread, name) => write!(f, "{thread}:{name}"),
            Location::Symbolic(name) | Location::Variable(name) => f.write_str(name),
        }
    }
}

/// The number in `0:` or `P0:`, if the cursor is at one.
pub(super) fn thread_prefix(cursor: &Cursor) -> Option<usize> {
    let word = cursor.peek();
    (cursor.peek_at(1) == ":").then(|| word.strip_prefix('P').unwrap_or(word).parse().ok())?
}

fn variable(cursor: &mut Cursor) -> Result<String, Diagnostic> {
    let word = cursor.peek();
    let refused = REFUSED.iter().find(|(words, _)| words.contains(&word));
    let feature = match (cursor.peek_at(1), refused) {
        ("(", Some((_, feature))) => feature,
        (":", _) if cursor.kind() == Some(TokenKind::Word) => "memory tagging",
        _ if word.starts_with("pte_") || word.starts_with("phy_") => "virtual memory",
        _ => return Ok(cursor.word("a variable")?.into()),
    };
    Err(cursor.error(format!("`{word}` is not supported here ({feature})")))
}

impl Location {
    /// `0:r1`, `P0:r1`, `%name`, `x` or `[x]`.
    pub fn parse(cursor: &mut Cursor) -> Result<Location, Diagnostic> {
        if let Some(thread) = thread_prefix(cursor) {
            cursor.take();
            cursor.take();
            let name = cursor.word("a register")?;
            return Ok(Location::Register(thread, name.trim_start_matches('%').into()));
        }
        if let Some(name) = cursor.peek().strip_prefix('%') {
            cursor.take();
            return Ok(Location::Symbolic(name.into()));
        }
        let bracket = cursor.eat("[");
        let name = variable(cursor)?;
        if bracket {
            cursor.expect("]")?;
        }
        Ok(Location::Variable(name))
    }
}

/// A location, or an element of an array.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub location: Location,
    pub index: Option<u32>,
    pub line: u32,
}

impl Place {
    pub fn parse(cursor: &mut Cursor) -> Result<Place, Diagnostic> {
        let line = cursor.line();
        let location = Location::parse(cursor)?;
        let indexed = matches!(location, Location::Variable(_));
        Ok(Place { location, index: if indexed { index(cursor)? } else { None }, line })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.location.fmt(f)?;
        self.index.map_or(Ok(()), |index| write!(f, "[{index}]"))
    }
}

/// The most elements of an array.
const LONGEST_ARRAY: i64 = 4096;

fn index(cursor: &mut Cursor) -> Result<Option<u32>, Diagnostic> {
    if !cursor.eat("[") {
        return Ok(None);
    }
    let index = cursor.integer()?;
    if !(0..=LONGEST_ARRAY).contains(&index) {
        return Err(cursor.error(format!("an array has at most {LONGEST_ARRAY} elements")));
    }
    cursor.expect("]")?;
    Ok(Some(index as u32))
}

/// A value in an initial state or a condition. It prints as it is hashed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Constant {
    /// With its spelling.
    Integer(i64, String),
    /// A variable's address, and a number of bytes after it.
    Pointer(String, u32),
    /// The address of an instruction of a thread.
    Label(usize, String),
    /// The text of an instruction.
    Instruction(String),
    /// The elements of an array, none of them an array.
    Array(Vec<Constant>),
}

impl Constant {
    pub fn zero() -> Constant {
        Constant::Integer(0, "0".into())
    }

    pub fn parse(cursor: &mut Cursor) -> Result<Constant, Diagnostic> {
        if !cursor.eat("{") {
            return Constant::scalar(cursor);
        }
        let mut elements = vec![Constant::scalar(cursor)?];
        while cursor.eat(",") {
            elements.push(Constant::scalar(cursor)?);
        }
        cursor.expect("}")?;
        Ok(Constant::Array(elements))
    }

    fn scalar(cursor: &mut Cursor) -> Result<Constant, Diagnostic> {
        let unsupported = |what| Err(cursor.error(format!("{what} are not supported")));
        match (cursor.peek(), cursor.peek_at(1)) {
            ("(", _) => return unsupported("page table entries (virtual memory)"),
            (":", _) => return unsupported("tags (memory tagging)"),
            ("NOP" | "nop", _) => return Ok(Constant::Instruction(cursor.take().to_uppercase())),
            ("instr", ":") => {
                return Ok(Constant::Instruction(quoted_after_keyword(cursor)?.into()));
            }
            ("label", ":") => return Constant::quoted_label(cursor),
            _ => {}
        }
        if let Some(thread) = thread_prefix(cursor) {
            cursor.take();
            cursor.take();
            return Ok(Constant::Label(thread, cursor.word("a label")?.into()));
        }
        if cursor.at_integer() {
            let digits = if cursor.peek() == "-" { cursor.peek_at(1) } else { "" };
            let spelling = [cursor.peek(), digits].concat();
            return Ok(Constant::Integer(cursor.integer()?, spelling));
        }
        if cursor.kind() != Some(TokenKind::Word) {
            return Err(cursor.expected("a value"));
        }
        Ok(Constant::Pointer(variable(cursor)?, index(cursor)?.unwrap_or(0)))
    }

    /// `label:"P0:L1"`
    fn quoted_label(cursor: &mut Cursor) -> Result<Constant, Diagnostic> {
        let parts = quoted_after_keyword(cursor)?.trim_start_matches('P').split_once(':');
        let label = parts.and_then(|(thread, name)| Some((parse_integer(thread)?, name)));
        let (thread, name) =
            label.ok_or_else(|| cursor.error("a label is written as \"P0:L1\""))?;
        Ok(Constant::Label(thread as usize, name.into()))
    }

    pub fn scalars_mut(&mut self) -> &mut [Constant] {
        match self {
            Constant::Array(elements) => elements,
            scalar => std::slice::from_mut(scalar),
        }
    }

    /// Itself, or its elements.
    pub fn scalars(&self) -> &[Constant] {
        match self {
            Constant::Array(elements) => elements,
            scalar => std::slice::from_ref(scalar),
        }
    }
}

/// The text in `keyword:"text"`.
fn quoted_after_keyword<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str, Diagnostic> {
    cursor.take();
    cursor.take();
    if cursor.kind() != Some(TokenKind::Quoted) {
        return Err(cursor.expected("text in quotes"));
    }
    Ok(cursor.take().trim_matches('"'))
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Constant::Integer(_, text) | Constant::Pointer(text, 0) => f.write_str(text),
            Constant::Pointer(name, offset) => write!(f, "{name}+{offset}"),
            Constant::Label(thread, name) => write!(f, "{thread}:{name}"),
            Constant::Instruction(text) if text == "NOP" => f.write_str(text),
            Constant::Instruction(text) => write!(f, "instr:\"{text}\""),
            Constant::Array(elements) => {
                let elements: Vec<_> = elements.iter().map(Constant::to_string).collect();
                write!(f, "{{{}}}", elements.join(","))
            }
        }
    }
}
