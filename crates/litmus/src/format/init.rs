//! The initial state: types and values of variables and registers.

use super::location::thread_prefix;
use super::{Constant, Cursor, Location, Place, TokenKind};
use crate::Size;
use rustc_hash::FxHashSet;
use source::Diagnostic;

/// The most values of an initial state. A dozen letters declare an array of thousands.
const MOST_VALUES: usize = 1 << 16;

/// The types of numbers: their size, or `None` for the machine's, and whether they have a sign.
const NUMBERS: &[(&[&str], Option<Size>, bool)] = &[
    (&["int", "long", "int32_t"], Some(Size::Word), true),
    (&["uint32_t", "atomic_t", "ins_t"], Some(Size::Word), false),
    (&["char", "int8_t"], Some(Size::Byte), true),
    (&["uint8_t"], Some(Size::Byte), false),
    (&["short", "int16_t"], Some(Size::Half), true),
    (&["uint16_t"], Some(Size::Half), false),
    (&["int64_t"], Some(Size::Quad), true),
    (&["uint64_t"], Some(Size::Quad), false),
    (&["intptr_t"], None, true),
    (&["uintptr_t"], None, false),
];

/// A type as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// None is given, which means `int`.
    Default,
    Named(String),
    /// After `_Atomic`.
    Atomic(String),
    /// With the type that it points to, if one is given.
    Pointer(Option<String>),
    Array(String, u32),
}

/// What a type means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    /// Of one element, in an array.
    pub size: Size,
    pub signed: bool,
    /// How many elements, if it is an array.
    pub length: Option<u32>,
}

impl Shape {
    pub const INT: Shape = Shape::scalar(Size::Word, true);

    pub const fn scalar(size: Size, signed: bool) -> Shape {
        Shape { size, signed, length: None }
    }
}

impl Type {
    /// Its meaning on a machine with registers of this size, or why it has none.
    pub fn shape(&self, word: Size) -> Result<Shape, String> {
        let (name, length) = match self {
            Type::Default => return Ok(Shape::INT),
            Type::Pointer(_) => return Ok(Shape::scalar(word, false)),
            Type::Named(name) | Type::Atomic(name) => (name.as_str(), None),
            Type::Array(name, length) => (name.as_str(), Some(*length)),
        };
        match NUMBERS.iter().find(|(names, ..)| names.contains(&name)) {
            Some(&(_, Some(size), _)) if size > word => {
                Err(format!("`{name}` is wider than the {} bits of this language", word.bits()))
            }
            Some(&(_, size, signed)) => Ok(Shape { size: size.unwrap_or(word), signed, length }),
            None if name.contains("128") => Err("128-bit integers are not supported".into()),
            None if name == "pteval_t" => {
                Err("`pteval_t` is not supported (virtual memory)".into())
            }
            None => Err(format!("the size of the type `{name}` is not known")),
        }
    }
}

/// One item of the initial state.
#[derive(Clone, Debug)]
pub(crate) struct Initial {
    pub location: Location,
    pub kind: Type,
    /// An array of the right length exactly if the type is an array.
    pub value: Constant,
    pub line: u32,
}

impl Initial {
    pub fn parse_all(cursor: &mut Cursor) -> Result<Vec<Initial>, Diagnostic> {
        let mut items = Vec::new();
        let (mut seen, mut values) = (FxHashSet::default(), 0);
        while !cursor.is_empty() {
            if cursor.eat(";") {
                continue;
            }
            let start = *cursor;
            let item = Initial::parse(cursor)?;
            item.count(&mut values).map_err(|it| start.error(it))?;
            if !seen.insert(item.location.clone()) {
                return Err(start.error(format!("`{}` is initialized twice", item.location)));
            }
            items.push(item);
            if !cursor.is_empty() {
                cursor.expect(";")?;
            }
        }
        Ok(items)
    }

    /// Adds its values to those of the items before it, unless they are then too many.
    pub fn count(&self, values: &mut usize) -> Result<(), String> {
        *values += self.value.scalars().len();
        if *values > MOST_VALUES {
            return Err(format!("an initial state has at most {MOST_VALUES} values"));
        }
        Ok(())
    }

    /// One item, without the `;` after it.
    pub fn parse(cursor: &mut Cursor) -> Result<Initial, Diagnostic> {
        let start = *cursor;
        let kind = parse_type(cursor);
        let Place { location, index, line } = Place::parse(cursor)?;
        let value = if cursor.eat("=") { Some(parse_value(cursor)?) } else { None };
        let (kind, value) = match (kind, index, value) {
            (_, None, Some(Constant::Array(_))) => {
                return Err(start.error(format!("`{location}` is not declared as an array")));
            }
            (_, None, Some(value @ Constant::Instruction(_))) => {
                (Type::Named("ins_t".into()), value)
            }
            (kind, None, value) => (kind, value.unwrap_or_else(Constant::zero)),
            (Type::Named(name), Some(length @ 1..), value) => {
                let zeros = || Constant::Array(vec![Constant::zero(); length as usize]);
                let value = value.unwrap_or_else(zeros);
                if !matches!(&value, Constant::Array(all) if all.len() == length as usize) {
                    return Err(
                        start.error(format!("`{location}` needs {length} values in braces"))
                    );
                }
                (Type::Array(name, length), value)
            }
            _ => return Err(start.error("an array is declared as in `int t[2]={1,2}`")),
        };
        Ok(Initial { location, kind, value, line })
    }
}

fn parse_type(cursor: &mut Cursor) -> Type {
    let atomic = cursor.eat("_Atomic");
    let mut after = *cursor;
    after.take();
    let before_location = after.kind() == Some(TokenKind::Word)
        || thread_prefix(&after).is_some()
        || after.peek() == "*"
        || after.peek() == "[" && !after.peek_at(1).starts_with(|c: char| c.is_ascii_digit());
    let named = cursor.kind() == Some(TokenKind::Word) && before_location;
    match (named.then(|| cursor.take().to_string()), cursor.eat("*")) {
        (name, true) => Type::Pointer(name),
        (Some(name), false) if atomic => Type::Atomic(name),
        (Some(name), false) => Type::Named(name),
        (None, false) => Type::Default,
    }
}

fn parse_value(cursor: &mut Cursor) -> Result<Constant, Diagnostic> {
    if !cursor.eat("ATOMIC_INIT") {
        cursor.eat("&");
        return Constant::parse(cursor);
    }
    cursor.expect("(")?;
    let value = Constant::parse(cursor)?;
    cursor.expect(")")?;
    Ok(value)
}
