//! The syntax of instructions on memory.

use super::lexer::Token;
use super::operation::Class;
use super::types::at;
use super::{Parsed, Parser, lookup, malformed};
use crate::ir::{CompareExchange, Operation, Type, Typed};
use bytecode::Rmw;
use graph::Order::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

const ORDERS: &[(&str, Order)] = &[
    ("unordered", Relaxed),
    ("monotonic", Relaxed),
    ("acquire", Acquire),
    ("release", Release),
    ("acq_rel", AcqRel),
    ("seq_cst", SeqCst),
];

const RMWS: &[(&str, Rmw)] = &[
    ("xchg", Rmw::Exchange),
    ("add", Rmw::Add),
    ("sub", Rmw::Sub),
    ("and", Rmw::And),
    ("nand", Rmw::Nand),
    ("or", Rmw::Or),
    ("xor", Rmw::Xor),
    ("max", Rmw::SMax),
    ("min", Rmw::SMin),
    ("umax", Rmw::UMax),
    ("umin", Rmw::UMin),
    ("fadd", Rmw::FloatAdd),
    ("fsub", Rmw::FloatSub),
];

/// An access that is atomic only for some threads has no meaning in the models here.
fn scoped(scope: Option<&str>, operation: Operation) -> Operation {
    match scope {
        Some(scope) => {
            Operation::Unsupported(format!("an atomic operation in the scope `{scope}`"))
        }
        None => operation,
    }
}

impl<'a> Parser<'a> {
    fn sync_scope(&mut self) -> Parsed<Option<&'a str>> {
        if !self.eat_word("syncscope") {
            return Ok(None);
        }
        self.expect('(')?;
        let scope = self.string()?;
        self.expect(')')?;
        Ok(Some(scope).filter(|scope| !scope.is_empty()))
    }

    fn order(&mut self, forbidden: &[Order]) -> Parsed<Order> {
        let (offset, token) = (self.lexer.offset, self.lexer.token);
        match self.keyword("a memory order", ORDERS)? {
            order if forbidden.contains(&order) => {
                malformed(offset, format!("this operation cannot be {token}"))
            }
            order => Ok(order),
        }
    }

    fn trailing_alignment(&mut self) -> Parsed<Option<u64>> {
        if !self.at(',') || self.lexer.peek() != Token::Word("align") {
            return Ok(None);
        }
        self.lexer.advance();
        self.lexer.advance();
        self.alignment().map(Some)
    }

    fn pointer(&mut self) -> Parsed<Typed> {
        self.single(Class::Pointer)
    }

    pub(super) fn alloca(&mut self) -> Parsed<(Operation, Type)> {
        while self.eat_word("inalloca") || self.eat_word("swifterror") {}
        let element = self.sized_type()?;
        let count = self.eat_operand_comma().then(|| self.single(Class::Integer)).transpose()?;
        let align = self.trailing_alignment()?.unwrap_or(element.align().min(1 << 31));
        Ok((Operation::Alloca { element, count, align }, self.module.layout.pointer.clone()))
    }

    pub(super) fn load(&mut self) -> Parsed<(Operation, Type)> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let ty = self.sized_type()?;
        self.expect(',')?;
        let (address, scope) = (self.pointer()?, self.sync_scope()?);
        let order = atomic.then(|| self.order(&[Release, AcqRel])).transpose()?;
        let align = self.trailing_alignment()?.unwrap_or(1);
        Ok((scoped(scope, Operation::Load { address, order, volatile, align }), ty))
    }

    pub(super) fn store(&mut self) -> Parsed<Operation> {
        let (atomic, volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let value = self.typed()?;
        self.expect(',')?;
        let (address, scope) = (self.pointer()?, self.sync_scope()?);
        let order = atomic.then(|| self.order(&[Acquire, AcqRel])).transpose()?;
        let align = self.trailing_alignment()?.unwrap_or(1);
        Ok(scoped(scope, Operation::Store { address, value, order, volatile, align }))
    }

    pub(super) fn fence(&mut self) -> Parsed<Operation> {
        let (scope, order) = (self.sync_scope()?, self.order(&[Relaxed])?);
        Ok(match scope {
            Some("singlethread") => Operation::Fence(None),
            _ => scoped(scope, Operation::Fence(Some(order))),
        })
    }

    pub(super) fn rmw(&mut self) -> Parsed<(Operation, Type)> {
        self.eat_word("volatile");
        let Token::Word(name) = self.lexer.token else { return self.expected("an operation") };
        self.lexer.advance();
        let address = self.pointer()?;
        self.expect(',')?;
        let operand = self.operand(Class::Scalar)?;
        let (scope, order) = (self.sync_scope()?, self.order(&[])?);
        self.trailing_alignment()?;
        let ty = operand.ty.clone();
        let operation = match lookup(RMWS, name) {
            Some(op) => Operation::Rmw { op, address, operand, order },
            None => Operation::Unsupported(format!("`atomicrmw {name}`")),
        };
        Ok((scoped(scope, operation), ty))
    }

    pub(super) fn compare_exchange(&mut self) -> Parsed<(Operation, Type)> {
        let weak = self.eat_word("weak");
        self.eat_word("volatile");
        let address = self.pointer()?;
        self.expect(',')?;
        let expected = self.single(Class::IntegerOrPointer)?;
        self.expect(',')?;
        let (new, scope) = (self.typed_as(&expected.ty)?, self.sync_scope()?);
        let (success, failure) = (self.order(&[])?, self.order(&[Release, AcqRel])?);
        self.trailing_alignment()?;
        let members = vec![new.ty.clone(), self.module.layout.int(1)];
        let ty = at(self.lexer.offset, Type::structure(members, false))?;
        let exchange = CompareExchange { address, expected, new, success, failure, weak };
        Ok((scoped(scope, Operation::CompareExchange(exchange.into())), ty))
    }

    pub(super) fn va_arg(&mut self) -> Parsed<(Operation, Type)> {
        let list = self.pointer()?;
        self.expect(',')?;
        Ok((Operation::VaArg(list), self.sized_type()?))
    }
}
