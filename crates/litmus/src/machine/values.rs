//! Computing in a thread: terms at the machine's size, together with what they flow from.

use super::{Data, Events, Thread};
use crate::{Binary, Size, Term, TermId, Unary, Undefined, Value};

impl Thread<'_> {
    pub fn constant(&mut self, value: Value) -> Data {
        Data { term: self.terms.push(Term::Constant(value)), from: Events::NONE }
    }

    /// A number, cut to the size of the machine's registers.
    pub fn integer(&mut self, number: i64) -> Data {
        self.constant(Value::Integer(self.context.machine.word.sign_extend(number)))
    }

    /// The address of a variable that was named to the [`Builder`](super::Builder).
    pub fn variable(&mut self, name: &str) -> Data {
        match self.context.layout.address(name) {
            Some(address) => self.constant(Value::Address(address)),
            None => {
                self.refuse(format!("`{name}` is not a variable of the test"));
                self.integer(0)
            }
        }
    }

    /// The value, if it does not depend on any read.
    pub fn known(&self, data: Data) -> Option<Value> {
        self.terms.value(data.term)
    }

    fn defined(&mut self, result: Result<TermId, Undefined>) -> TermId {
        result.unwrap_or_else(|Undefined(cause)| {
            self.refuse(cause);
            self.terms.integer(0)
        })
    }

    /// The operation at the machine's size.
    pub fn unary(&mut self, operation: Unary, operand: Data) -> Data {
        use Unary::{Absolute, Mask, ReverseBits, ReverseBytes, SignExtend, Wrap};
        let narrow = self.context.machine.word == Size::Word;
        let whole = narrow && matches!(operation, Mask(Size::Word) | SignExtend(Size::Word));
        let mut result = self.terms.unary(if whole { Wrap } else { operation }, operand.term);
        if narrow && matches!(operation, Absolute | ReverseBits(_) | ReverseBytes(_)) {
            result = result.and_then(|term| self.terms.unary(Wrap, term));
        }
        Data { term: self.defined(result), ..operand }
    }

    /// The operation at the machine's size. The result flows from what both operands flow from.
    pub fn binary(&mut self, operation: Binary, left: Data, right: Data) -> Data {
        use Binary::{Add, Divide, Multiply, ShiftLeft, ShiftRight, Subtract};
        let narrow = self.context.machine.word == Size::Word;
        let mut result = Ok(left.term);
        if narrow && operation == ShiftRight {
            result = self.terms.unary(Unary::Mask(Size::Word), left.term);
        }
        result = result.and_then(|left| self.terms.binary(operation, left, right.term));
        let overflows =
            matches!(operation, Add | Subtract | Multiply | Divide | ShiftLeft | ShiftRight);
        if narrow && overflows && result != Ok(left.term) && result != Ok(right.term) {
            result = result.and_then(|term| self.terms.unary(Unary::Wrap, term));
        }
        Data { term: self.defined(result), from: self.union(left.from, right.from) }
    }

    /// The operation with a number on the right.
    pub fn with(&mut self, operation: Binary, left: Data, right: i64) -> Data {
        let right = self.integer(right);
        self.binary(operation, left, right)
    }

    /// `then` if the condition is not 0, else `otherwise`, without a fork.
    pub fn select(&mut self, condition: Data, then: Data, otherwise: Data) -> Data {
        let values = self.union(then.from, otherwise.from);
        let term = self.terms.select(condition.term, then.term, otherwise.term);
        Data { term, from: self.union(condition.from, values) }
    }
}
