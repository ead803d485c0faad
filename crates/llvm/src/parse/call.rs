//! The syntax of calls and of attributes.

use super::constant::starts_value;
use super::instruction::is_opcode;
use super::lexer::{Token, unescape_text};
use super::metadata::Field;
use super::{Parsed, Parser, malformed};
use crate::ir::{Assembly, Call, Callee, Kind, Operation, Passing, Type, Typed, Value};

impl Parser<'_> {
    /// One attribute, which the caller has seen to start here.
    pub(super) fn attribute(&mut self, passing: &mut Passing) -> Parsed<()> {
        match self.lexer.advance() {
            Token::Word("noundef") => passing.noundef = true,
            Token::Word("align") if !self.at('(') => passing.align = Some(self.alignment()?),
            Token::Word("cc") => _ = self.number()?,
            Token::Word("byval") => {
                self.expect('(')?;
                passing.byval = Some(self.sized_type()?);
                self.expect(')')?;
            }
            Token::Word("elementtype") => {
                self.expect('(')?;
                passing.element = Some(self.ty()?);
                self.expect(')')?;
            }
            Token::Text(_) if self.eat('=') => _ = self.string()?,
            _ => self.skip_parentheses()?,
        }
        Ok(())
    }

    /// The attributes between a type and its value or name.
    pub(super) fn passing(&mut self) -> Parsed<Passing> {
        let mut passing = Passing::default();
        loop {
            match self.lexer.token {
                Token::Word(word) if !starts_value(word) && !self.at_type() => {}
                Token::Text(_) => {}
                _ => return Ok(passing),
            }
            self.attribute(&mut passing)?;
        }
    }

    /// The linkage, calling convention, flags and attributes before a result type.
    pub(super) fn skip_to_type(&mut self) -> Parsed<()> {
        while matches!(self.lexer.token, Token::Word(_) | Token::Text(_)) && !self.at_type() {
            self.attribute(&mut Passing::default())?;
        }
        Ok(())
    }

    /// What follows `call`, `invoke` or `callbr`. A call that only carries debug information is
    /// noted in the scope, and gives no operation.
    pub(super) fn call(&mut self, opcode: &str) -> Parsed<(Option<Operation>, Type)> {
        self.skip_to_type()?;
        let (offset, ty) = (self.lexer.offset, self.ty()?);
        if let Token::Global(name) = self.lexer.token
            && let Some(kind) = name.strip_prefix("llvm.dbg.")
        {
            self.lexer.advance();
            self.debug_record(kind)?;
            self.call_attributes()?;
            return Ok((None, self.module.layout.void.clone()));
        }
        let callee = self.callee()?;
        self.expect('(')?;
        let arguments = self.list(')', Self::argument)?;
        self.call_attributes()?;
        let (result, fixed) = match ty.kind() {
            Kind::Function { result, fixed, variadic } => {
                if arguments.len() < *fixed || (arguments.len() > *fixed && !variadic) {
                    return malformed(offset, "the arguments do not fit the type of this call");
                }
                (result.clone(), variadic.then_some(*fixed))
            }
            _ => (ty, None),
        };
        let (mut then, mut pad, mut exits) = (None, None, Vec::new());
        if opcode != "call" {
            self.expect_word("to")?;
            then = Some(self.successor()?);
            if opcode == "invoke" {
                self.expect_word("unwind")?;
                pad = Some(self.successor()?);
            } else {
                self.expect('[')?;
                exits = self.list(']', Self::successor)?;
            }
        }
        Ok((
            Some(Operation::Call(Call { callee, arguments, fixed, then, pad, exits }.into())),
            result,
        ))
    }

    fn callee(&mut self) -> Parsed<Callee> {
        if !self.eat_word("asm") {
            return self.value(self.module.layout.pointer.clone()).map(Callee::Pointer);
        }
        let mut is_intel = false;
        while let Token::Word(word) = self.lexer.token {
            is_intel |= word == "inteldialect";
            self.lexer.advance();
        }
        let text = unescape_text(self.string()?).into_owned();
        self.expect(',')?;
        Ok(Callee::Assembly(Assembly { text, constraints: self.string()?.into(), is_intel }))
    }

    fn argument(&mut self) -> Parsed<(Typed, Passing)> {
        let ty = self.ty()?;
        if matches!(ty.kind(), Kind::Metadata) {
            self.field()?;
            let value = Value::Unsupported("metadata as an argument".into());
            return Ok((Typed { ty, value }, Passing::default()));
        }
        let (offset, passing) = (self.lexer.offset, self.passing()?);
        if passing.byval.is_some() && !matches!(ty.kind(), Kind::Pointer) {
            return malformed(offset, "only a pointer can be `byval`");
        }
        Ok((self.value(ty)?, passing))
    }

    /// Function attributes and operand bundles.
    fn call_attributes(&mut self) -> Parsed<()> {
        while self.on_same_line() {
            match self.lexer.token {
                Token::Word(word) if word == "to" || is_opcode(word) => break,
                Token::Word(_) | Token::Text(_) | Token::Group(_) => {
                    self.attribute(&mut Passing::default())?;
                }
                Token::Punctuation('[') => {
                    self.lexer.advance();
                    self.list(']', |parser| {
                        parser.string()?;
                        parser.expect('(')?;
                        parser.list(')', Self::argument)
                    })?;
                }
                _ => break,
            }
        }
        Ok(())
    }

    /// The operands of `#dbg_KIND` or `@llvm.dbg.KIND`.
    pub(super) fn debug_record(&mut self, kind: &str) -> Parsed<()> {
        self.expect('(')?;
        let operands = self.list(')', |parser| {
            parser.eat_word("metadata");
            parser.field()
        })?;
        let declared = match (kind, &operands[..]) {
            ("declare" | "addr", [Field::Local(address), Field::Node(variable), ..])
            | ("assign", [_, Field::Node(variable), _, _, Field::Local(address), ..]) => {
                Some((*address, *variable))
            }
            _ => None,
        };
        if let (Some((address, variable)), Some(scope)) = (declared, &mut self.scope) {
            scope.declare(address, variable);
        }
        Ok(())
    }
}
