//! The syntax of types.

use super::lexer::Token;
use super::{Parsed, Parser, lookup, malformed};
use crate::ir::{Kind, Malformed, Offset, Type};
use bytecode::Float;
use source::Recursive;

/// LLVM's own limit on the width of an integer.
const WIDEST: u32 = 1 << 23;

#[derive(Clone, Copy)]
enum Basic {
    Void,
    Pointer,
    Float(Float),
    Metadata,
    Opaque,
    Foreign(&'static str, u64),
}

const BASIC: &[(&str, Basic)] = &[
    ("ptr", Basic::Pointer),
    ("void", Basic::Void),
    ("double", Basic::Float(Float::Double)),
    ("float", Basic::Float(Float::Single)),
    ("half", Basic::Float(Float::Half)),
    ("x86_fp80", Basic::Float(Float::X87)),
    ("fp128", Basic::Float(Float::Quad)),
    ("metadata", Basic::Metadata),
    ("opaque", Basic::Opaque),
    ("label", Basic::Opaque),
    ("target", Basic::Foreign("a target extension type", 8)),
    ("token", Basic::Foreign("token", 8)),
    ("bfloat", Basic::Foreign("bfloat", 2)),
    ("ppc_fp128", Basic::Foreign("ppc_fp128", 16)),
    ("x86_mmx", Basic::Foreign("x86_mmx", 8)),
    ("x86_amx", Basic::Foreign("x86_amx", 1024)),
];

fn integer_digits(word: &str) -> Option<&str> {
    word.strip_prefix('i')
        .filter(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_digit()))
}

fn foreign(name: &'static str, size: u64) -> Type {
    Type::leaf(Kind::Foreign(name), size, size)
}

/// Places the complaint of a type's constructor.
pub(super) fn at(offset: Offset, made: Result<Type, String>) -> Parsed<Type> {
    made.map_err(|message| Malformed { offset, message })
}

impl Parser<'_> {
    pub(super) fn at_type(&self) -> bool {
        match self.lexer.token {
            Token::Word(word) => integer_digits(word).is_some() || lookup(BASIC, word).is_some(),
            Token::Local(_) | Token::Punctuation('[' | '{' | '<') => true,
            _ => false,
        }
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let (offset, pending) = (self.lexer.offset, self.pending.len());
        let mut ty = self.nested(Self::base_type)?;
        loop {
            if self.eat('*') {
                self.pending.truncate(pending);
                ty = self.module.layout.pointer.clone();
            } else if self.eat_word("addrspace") {
                self.expect('(')?;
                let space = self.number()?;
                self.expect(')')?;
                self.eat('*');
                self.pending.truncate(pending);
                ty = match space {
                    0 => self.module.layout.pointer.clone(),
                    _ => foreign("a pointer into another address space", 8),
                };
            } else if self.eat('(') {
                let fixed = self.list(')', |parser| match parser.eat_word("...") {
                    true => Ok(false),
                    false => parser.nested(Self::ty).map(|_| true),
                })?;
                let count = fixed.iter().filter(|fixed| **fixed).count();
                ty = at(offset, Type::function(ty, count, count < fixed.len()))?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// A type that memory can hold.
    pub(super) fn sized_type(&mut self) -> Parsed<Type> {
        let offset = self.lexer.offset;
        match self.ty()? {
            ty if ty.is_sized() => Ok(ty),
            ty => malformed(offset, format!("expected a type with a size, found {ty}")),
        }
    }

    fn base_type(&mut self) -> Parsed<Type> {
        if !self.at_type() {
            return self.expected("a type");
        }
        let offset = self.lexer.offset;
        match self.lexer.advance() {
            Token::Word(word) => self.word_type(word, offset),
            Token::Local(name) => match self.module.types.get(name) {
                Some(Some(ty)) => Ok(ty.clone()),
                Some(None) => {
                    self.pending.push(name);
                    Ok(Type::opaque())
                }
                None => malformed(offset, format!("the type `%{name}` is not defined")),
            },
            Token::Punctuation('{') => {
                at(offset, Type::structure(self.list('}', Self::ty)?, false))
            }
            Token::Punctuation('[') => {
                let (element, length) = self.sequence(']')?;
                at(offset, Type::array(element, length))
            }
            _ if self.eat('{') => {
                let members = self.list('}', Self::ty)?;
                self.expect('>')?;
                at(offset, Type::structure(members, true))
            }
            _ if self.eat_word("vscale") => {
                self.expect_word("x")?;
                self.sequence('>').map(|_| foreign("a scalable vector", 16))
            }
            _ => {
                let (lane, length) = self.sequence('>')?;
                at(offset, Type::vector(lane, length))
            }
        }
    }

    fn sequence(&mut self, close: char) -> Parsed<(Type, u64)> {
        let length = self.number()?;
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(close)?;
        Ok((element, length))
    }

    fn word_type(&mut self, word: &str, offset: Offset) -> Parsed<Type> {
        let layout = &self.module.layout;
        if let Some(digits) = integer_digits(word) {
            return match digits.parse() {
                Ok(bits @ 1..=WIDEST) => Ok(layout.int(bits)),
                _ => malformed(offset, format!("an integer has 1 to {WIDEST} bits")),
            };
        }
        if word == "target" {
            self.skip_parentheses()?;
        }
        Ok(match lookup(BASIC, word) {
            Some(Basic::Void) => layout.void.clone(),
            Some(Basic::Pointer) => layout.pointer.clone(),
            Some(Basic::Float(format)) => layout.float(format),
            Some(Basic::Metadata) => Type::leaf(Kind::Metadata, 0, 1),
            Some(Basic::Foreign(name, size)) => foreign(name, size),
            Some(Basic::Opaque) | None => Type::opaque(),
        })
    }
}
