//! Opcodes, and the syntax of control flow.

use super::lexer::Token;
use super::operation::{Class, Form, is_pure};
use super::{Parsed, Parser, malformed};
use crate::ir::{Label, Operation, Type};
use rustc_hash::FxHashSet;

/// Whether an instruction ends its block.
#[derive(Clone, Copy)]
pub(super) enum Flow {
    Continues,
    Ends,
    Unknown,
}

/// An instruction without its name and attachments.
pub(super) struct Statement {
    /// Debug intrinsics have none.
    pub operation: Option<Operation>,
    /// Not known if the instruction is not.
    pub ty: Option<Type>,
    pub flow: Flow,
}

const OPCODES: &[&str] = &[
    "alloca",
    "load",
    "store",
    "fence",
    "atomicrmw",
    "cmpxchg",
    "va_arg",
    "phi",
    "call",
    "tail",
    "musttail",
    "notail",
    "invoke",
    "callbr",
    "ret",
    "br",
    "switch",
    "indirectbr",
    "unreachable",
    "resume",
    "landingpad",
];

/// The instructions of Windows exception handling, whose operands begin with no type.
const FUNCLETS: &[&str] = &["catchswitch", "catchpad", "catchret", "cleanuppad", "cleanupret"];

pub(super) fn is_opcode(word: &str) -> bool {
    OPCODES.contains(&word) || is_pure(word)
}

impl Parser<'_> {
    /// `result` is the type that the function returns.
    pub(super) fn statement(&mut self, result: &Type) -> Parsed<Statement> {
        let Token::Word(mut opcode) = self.lexer.token else {
            return self.expected("an instruction");
        };
        if !is_opcode(opcode) {
            return self.unknown(opcode);
        }
        self.lexer.advance();
        if matches!(opcode, "tail" | "musttail" | "notail") {
            self.expect_word("call")?;
            opcode = "call";
        }
        let void = self.module.layout.void.clone();
        let (operation, ty) = match opcode {
            "load" => self.load()?,
            "store" => (self.store()?, void),
            "alloca" => self.alloca()?,
            "fence" => (self.fence()?, void),
            "atomicrmw" => self.rmw()?,
            "cmpxchg" => self.compare_exchange()?,
            "va_arg" => self.va_arg()?,
            "phi" => self.phi()?,
            "landingpad" => self.landing_pad()?,
            "call" | "invoke" | "callbr" => {
                let (operation, ty) = self.call(opcode)?;
                let ends = opcode != "call" && operation.is_some();
                let flow = if ends { Flow::Ends } else { Flow::Continues };
                return Ok(Statement { operation, ty: Some(ty), flow });
            }
            "ret" | "br" | "switch" | "indirectbr" | "unreachable" | "resume" => {
                let operation = Some(self.terminator(opcode, result)?);
                return Ok(Statement { operation, ty: Some(void), flow: Flow::Ends });
            }
            _ => self.pure(opcode, Form::Instruction)?,
        };
        Ok(Statement { operation: Some(operation), ty: Some(ty), flow: Flow::Continues })
    }

    fn terminator(&mut self, opcode: &str, result: &Type) -> Parsed<Operation> {
        Ok(match opcode {
            "ret" if result.is_void() => {
                self.expect_word("void").map(|()| Operation::Return(None))?
            }
            "ret" => Operation::Return(Some(self.typed_as(result)?)),
            "br" if self.lexer.token == Token::Word("label") => Operation::Jump(self.successor()?),
            "br" => {
                let condition = self.typed_as(&self.module.layout.int(1))?;
                let (then, otherwise) = (self.next_successor()?, self.next_successor()?);
                Operation::Branch { condition, then, otherwise }
            }
            "switch" => self.switch()?,
            "indirectbr" => {
                let address = self.single(Class::Pointer)?;
                self.expect(',')?;
                self.expect('[')?;
                Operation::IndirectBranch { address, targets: self.list(']', Self::successor)? }
            }
            "resume" => Operation::Resume(self.typed()?),
            _ => Operation::Unreachable,
        })
    }

    pub(super) fn successor(&mut self) -> Parsed<Label> {
        self.expect_word("label")?;
        let (offset, name) = (self.lexer.offset, self.local_name()?);
        Ok(self.scope().successor(name, offset))
    }

    fn next_successor(&mut self) -> Parsed<Label> {
        self.expect(',')?;
        self.successor()
    }

    fn switch(&mut self) -> Parsed<Operation> {
        let (value, default) = (self.single(Class::Integer)?, self.next_successor()?);
        self.expect('[')?;
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        while !self.eat(']') {
            let (offset, case) = (self.lexer.offset, self.typed_as(&value.ty)?);
            let narrow = value.ty.bits().is_some_and(|bits| bits <= 128);
            if narrow && !case.literal().is_some_and(|literal| seen.insert(literal)) {
                return malformed(offset, "each case must be a different number");
            }
            cases.push((case, self.next_successor()?));
        }
        Ok(Operation::Switch { value, cases, default })
    }

    fn phi(&mut self) -> Parsed<(Operation, Type)> {
        self.skip_flags();
        let ty = self.sized_type()?;
        let mut incoming = Vec::new();
        while self.eat('[') {
            let first_use = self.scope().uses.len();
            let value = self.value(ty.clone())?;
            self.expect(',')?;
            let (offset, name) = (self.lexer.offset, self.local_name()?);
            self.expect(']')?;
            let scope = self.scope();
            let label = scope.label(name, offset);
            for used in &mut scope.uses[first_use..] {
                (used.block, used.instruction) = (label, usize::MAX);
            }
            incoming.push((value, label));
            if !self.eat_operand_comma() {
                break;
            } else if !self.at('[') {
                return self.expected("`[`");
            }
        }
        Ok((Operation::Phi(incoming), ty))
    }

    fn landing_pad(&mut self) -> Parsed<(Operation, Type)> {
        let ty = self.ty()?;
        self.eat_word("cleanup");
        let mut catches = Vec::new();
        while let is_catch = self.eat_word("catch")
            && (is_catch || self.eat_word("filter"))
        {
            let clause = self.typed()?;
            catches.extend(is_catch.then_some(clause));
        }
        Ok((Operation::LandingPad(catches), ty))
    }

    /// An opcode of a later LLVM. It counts as well formed if a typed value follows it, as one
    /// follows nearly every opcode so far.
    fn unknown(&mut self, opcode: &str) -> Parsed<Statement> {
        let offset = self.lexer.offset;
        self.lexer.advance();
        self.skip_flags();
        if !FUNCLETS.contains(&opcode)
            && (!self.on_same_line() || !self.at_type() || self.typed().is_err())
        {
            return malformed(offset, format!("`{opcode}` is not an instruction"));
        }
        while self.on_same_line() && !self.at('}') {
            match self.lexer.token {
                Token::Punctuation(',') if matches!(self.lexer.peek(), Token::Metadata(_)) => break,
                Token::Punctuation('(' | '[' | '{') => _ = self.lexer.skip_brackets(),
                Token::Invalid(_) => return self.expected("an operand"),
                _ => _ = self.lexer.advance(),
            }
        }
        let operation = Some(Operation::Unsupported(format!("the instruction `{opcode}`")));
        Ok(Statement { operation, ty: None, flow: Flow::Unknown })
    }
}
