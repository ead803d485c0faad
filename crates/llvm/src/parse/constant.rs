//! The syntax of values: names, literals, aggregates and constant expressions.

use super::lexer::{Token, unescape, unescape_text};
use super::operation::{Form, is_pure};
use super::{Parsed, Parser, malformed};
use crate::ir::{Kind, Offset, SymbolId, SymbolKind, Type, Typed, Value};
use bytecode::{Float, Width};
use source::Recursive;

const VALUE_WORDS: &[&str] = &[
    "true",
    "false",
    "null",
    "none",
    "undef",
    "poison",
    "zeroinitializer",
    "c",
    "splat",
    "blockaddress",
    "dso_local_equivalent",
    "no_cfi",
    "ptrauth",
];

/// Whether a word begins a value, and so is no attribute.
pub(super) fn starts_value(word: &str) -> bool {
    VALUE_WORDS.contains(&word) || is_pure(word)
}

impl Parser<'_> {
    /// A type, and a value of it.
    pub(super) fn typed(&mut self) -> Parsed<Typed> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// A type and a value, where the type is known already.
    pub(super) fn typed_as(&mut self, ty: &Type) -> Parsed<Typed> {
        let offset = self.lexer.offset;
        match self.typed()? {
            typed if typed.ty == *ty => Ok(typed),
            typed => malformed(offset, format!("expected a value of {ty}, found {}", typed.ty)),
        }
    }

    pub(super) fn value(&mut self, ty: Type) -> Parsed<Typed> {
        if !ty.is_sized() {
            return malformed(self.lexer.offset, format!("there is no value of {ty}"));
        }
        let (offset, token) = (self.lexer.offset, self.lexer.token);
        let value = match token {
            Token::Local(name) => {
                self.lexer.advance();
                let Some(scope) = &mut self.scope else {
                    return malformed(offset, format!("{token} is not a constant"));
                };
                Some(Value::Local(scope.use_local(name, &ty, offset)))
            }
            Token::Global(_) => {
                let symbol = self.symbol()?;
                matches!(ty.kind(), Kind::Pointer | Kind::Foreign(_))
                    .then_some(Value::Symbol(symbol))
            }
            Token::Number(text) => {
                self.lexer.advance();
                number(text, &ty)
            }
            Token::Word(word) if starts_value(word) => {
                self.lexer.advance();
                self.nested(|parser| parser.word_value(word, &ty, offset))?
            }
            Token::Punctuation('[' | '{' | '<') => self.nested(|parser| parser.aggregate(&ty))?,
            _ => return self.expected("a value"),
        };
        match value {
            Some(_) if matches!(ty.kind(), Kind::Foreign(_)) && self.scope.is_some() => {
                Ok(Typed { value: Value::Unsupported(format!("a value of {ty}")), ty })
            }
            Some(value) => Ok(Typed { ty, value }),
            None => malformed(offset, format!("the value at {token} is not of type {ty}")),
        }
    }

    fn symbol(&mut self) -> Parsed<SymbolId> {
        let Token::Global(name) = self.lexer.token else { return self.expected("a global") };
        let Some(symbol) = self.module.names.get(&*unescape_text(name)) else {
            return malformed(self.lexer.offset, format!("`@{name}` is not defined"));
        };
        self.lexer.advance();
        Ok(*symbol)
    }

    /// `None` if the value is not of the type.
    fn word_value(&mut self, word: &str, ty: &Type, offset: Offset) -> Parsed<Option<Value>> {
        let pointer = matches!(ty.kind(), Kind::Pointer | Kind::Foreign(_));
        Ok(match word {
            "true" | "false" => {
                matches!(ty.kind(), Kind::Int(1)).then_some(Value::Bits((word == "true").into()))
            }
            "null" | "none" => pointer.then_some(Value::Zero),
            "zeroinitializer" => Some(Value::Zero),
            "undef" | "poison" => Some(Value::Undefined),
            "c" => {
                let bytes = unescape(self.string()?);
                let array = Type::array(self.module.layout.int(8), bytes.len() as u64);
                (array.as_ref() == Ok(ty)).then_some(Value::Bytes(bytes))
            }
            "splat" => {
                self.expect('(')?;
                let lane = self.typed()?;
                self.expect(')')?;
                let fits = ty.lanes().is_some() && lane.ty == *ty.lane();
                (fits || matches!(ty.kind(), Kind::Foreign(_))).then(|| Value::Splat(lane.into()))
            }
            "blockaddress" => Some(self.block_address(offset)?).filter(|_| pointer),
            "dso_local_equivalent" | "no_cfi" => {
                Some(Value::Symbol(self.symbol()?)).filter(|_| pointer)
            }
            "ptrauth" => {
                self.skip_parentheses()?;
                Some(Value::Unsupported("a signed pointer".into()))
            }
            _ => {
                let (operation, result) = self.pure(word, Form::Constant)?;
                self.expect(')')?;
                (result == *ty).then(|| Value::Expression(operation.into()))
            }
        })
    }

    fn block_address(&mut self, offset: Offset) -> Parsed<Value> {
        self.expect('(')?;
        let function = self.symbol()?;
        self.expect(',')?;
        let label = self.local_name()?;
        self.expect(')')?;
        let symbol = self.module.symbol(function);
        if symbol.kind != SymbolKind::Function || !symbol.is_defined() {
            return malformed(offset, format!("`@{}` has no blocks", symbol.name));
        }
        self.block_addresses.push((function, label, offset));
        Ok(Value::BlockAddress(function, label.into()))
    }

    fn aggregate(&mut self, ty: &Type) -> Parsed<Option<Value>> {
        let open = self.lexer.advance();
        let packed = open == Token::Punctuation('<') && self.eat('{');
        let close = match (open, ty.kind()) {
            (Token::Punctuation('['), Kind::Array(..)) => ']',
            (Token::Punctuation('<'), Kind::Vector(..)) if !packed => '>',
            (_, Kind::Struct(_)) if packed || open == Token::Punctuation('{') => '}',
            _ => return Ok(None),
        };
        let mut index = 0;
        let members = self.list(close, |parser| {
            let Some((_, member)) = ty.member(index) else {
                return malformed(parser.lexer.offset, format!("too many members for {ty}"));
            };
            index += 1;
            parser.typed_as(member)
        })?;
        if packed {
            self.expect('>')?;
        }
        Ok((Some(index) == ty.length()).then_some(Value::Aggregate(members)))
    }
}

fn number(text: &str, ty: &Type) -> Option<Value> {
    match *ty.kind() {
        Kind::Int(bits) => {
            let digits = text.strip_prefix('-').unwrap_or(text);
            if bits > 128
                && text.parse::<u128>().is_err()
                && digits.bytes().all(|byte| byte.is_ascii_digit())
            {
                return Some(Value::Unsupported(format!("a value of {ty}")));
            }
            let magnitude: u128 = digits.parse().ok()?;
            let value = if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude };
            Some(Value::Bits(value & Width(bits.min(128) as u8).mask()))
        }
        Kind::Float(format) => float(text, format),
        Kind::Foreign(name) => Some(Value::Unsupported(format!("a value of {name}"))),
        _ => None,
    }
}

fn float(text: &str, format: Float) -> Option<Value> {
    let hex = |prefix, digits| {
        let rest = text.strip_prefix(prefix).filter(|rest| rest.len() <= digits)?;
        u128::from_str_radix(rest, 16).ok()
    };
    let own = match format {
        Float::Half => hex("0xH", 4),
        Float::X87 => hex("0xK", 20),
        // The low half is written first.
        Float::Quad => hex("0xL", 32).map(|bits| bits.rotate_left(64)),
        Float::Single | Float::Double => None,
    };
    if let Some(bits) = own {
        return Some(Value::Bits(bits));
    }
    // Any other literal is written as a double, whatever its type.
    let double = match hex("0x", 16) {
        Some(bits) => f64::from_bits(bits as u64),
        None => text.parse().ok()?,
    };
    let bits = double.to_bits();
    Some(match format {
        Float::Double => Value::Bits(bits.into()),
        Float::Single if double.is_nan() => {
            Value::Bits(((bits >> 63 << 31) | 0x7f80_0000 | (bits >> 29 & 0x7f_ffff)).into())
        }
        Float::Single => Value::Bits((double as f32).to_bits().into()),
        _ if bits == 0 => Value::Zero,
        _ => Value::Unsupported(format!("the literal `{text}` at this precision")),
    })
}
