//! Instructions that write a register from others.
//!
//! A W register is cut to 32 bits when it is read. As in herd7, not every instruction also cuts
//! its result.

use super::instruction::{Change, Computation, Condition, Operand, Operation, Shift};
use super::register::{FLAGS, Reg};
use super::run::Core;
use crate::machine::{Data, Link};
use crate::{Binary, Size, Unary};

impl Core<'_, '_> {
    pub fn compute(&mut self, result: Reg, computation: Computation) {
        let size = result.size;
        let value = match computation {
            Computation::Constant(number) => self.thread.integer(number),
            Computation::Label(target) => self.thread.code_address(target),
            Computation::Move(source) => self.read(source),
            Computation::Insert { bits, shift } => {
                let old = self.read_data(result.register, size);
                let kept = self.thread.with(Binary::AndNot, old, 0xffff << shift);
                self.thread.with(Binary::Or, kept, bits << shift)
            }
            Computation::Unary(operation, source) => {
                let mut value = self.read(source);
                if operation == Unary::Absolute {
                    value = self.thread.unary(Unary::SignExtend(size), value);
                }
                self.thread.unary(operation, value)
            }
            Computation::Arithmetic(operation, first, last) => {
                self.arithmetic(operation, first, last)
            }
            Computation::Multiply { factors, signed, combine, addend } => {
                let [a, b] = factors.map(|factor| {
                    let value = self.read(factor);
                    if signed {
                        self.thread.unary(Unary::SignExtend(Size::Word), value)
                    } else {
                        value
                    }
                });
                let (product, addend) =
                    (self.thread.binary(Binary::Multiply, a, b), self.read(addend));
                self.thread.binary(combine, addend, product)
            }
            Computation::Extract { high, low, shift } => {
                let (low, high) = (self.read(low), self.read(high));
                let amount = self.thread.integer(shift);
                self.funnel(high, low, amount, size)
            }
            Computation::Bitfield { source, rotation, top, signed } => {
                self.bitfield(source, rotation, top, signed)
            }
            Computation::Select { condition, then, otherwise, change } => {
                return self.select(result, condition, [then, otherwise], change);
            }
        };
        self.write(result.register, value);
    }

    /// `low` shifted to the right, with the bits of `high` coming in above it.
    fn funnel(&mut self, high: Data, low: Data, amount: Data, size: Size) -> Data {
        let bits = self.thread.integer(size.bits().into());
        let rest = self.thread.binary(Binary::Subtract, bits, amount);
        let low = self.thread.binary(Binary::ShiftRight, low, amount);
        let high = self.thread.binary(Binary::ShiftLeft, high, rest);
        self.thread.binary(Binary::Or, low, high)
    }

    fn shifted(&mut self, value: Data, shift: Shift, amount: i64, size: Size) -> Data {
        match shift {
            Shift::Left => self.shift_left(value, amount),
            Shift::Right => self.thread.with(Binary::ShiftRight, value, amount),
            Shift::RightSigned => {
                let value = self.thread.unary(Unary::SignExtend(size), value);
                self.thread.with(Binary::ShiftRightSigned, value, amount)
            }
            Shift::Rotate => {
                let amount = self.thread.integer(amount % i64::from(size.bits()));
                self.funnel(value, value, amount, size)
            }
        }
    }

    fn arithmetic(&mut self, operation: Operation, first: Reg, last: Operand) -> Data {
        let (size, left) = (first.size, self.read(first));
        let right = match last {
            Operand::Immediate(number) => self.thread.integer(number),
            Operand::Shifted(source, shift, amount) => {
                // A register that is both operands is read once, so `EOR` sees one value twice.
                let value = if source == first { left } else { self.read(source) };
                self.shifted(value, shift, amount, size)
            }
            Operand::Extended(source, extension, amount) => {
                let value = self.read(source);
                let value = self.shift_left(value, amount);
                self.thread.unary(extension, value)
            }
        };
        let result = match operation {
            Operation::Binary(operator, _) => {
                self.in_sight |= operator == Binary::Xor && left.term == right.term;
                self.thread.binary(operator, left, right)
            }
            Operation::OrNot => {
                let inverted = self.thread.unary(Unary::Invert, right);
                self.thread.binary(Binary::Or, left, inverted)
            }
            Operation::Rotate => self.funnel(left, left, right, size),
        };
        let result = self.cut(result, size);
        if let Operation::Binary(operator, true) = operation {
            let flags = match operator {
                Binary::Add => self.thread.binary(Binary::SumFlags(size), left, right),
                Binary::Subtract => self.thread.binary(Binary::DifferenceFlags(size), left, right),
                _ => self.thread.unary(Unary::Flags(size), result),
            };
            self.write(FLAGS, flags);
        }
        result
    }

    fn bitfield(&mut self, source: Reg, rotation: i64, top: i64, signed: bool) -> Data {
        let value = self.read_data(source.register, source.size);
        self.in_sight = false;
        // The field goes to the top of the register, and from there to its place.
        let value = self.thread.with(Binary::ShiftLeft, value, 63 - top);
        let shift = if signed { Binary::ShiftRightSigned } else { Binary::ShiftRight };
        if top >= rotation {
            return self.thread.with(shift, value, 63 - top + rotation);
        }
        let field = self.thread.with(shift, value, 63 - top);
        self.thread.with(Binary::ShiftLeft, field, i64::from(source.size.bits()) - rotation)
    }

    /// Only the chosen source is read, and it depends on the flags by control, not by data.
    fn select(&mut self, result: Reg, condition: Condition, sources: [Reg; 2], change: Change) {
        let holds = self.test(condition);
        let chosen = usize::from(!self.thread.branch(holds));
        let change = if chosen == 0 { Change::None } else { change };
        if ["notweakpredicated", "notweakpred"].iter().any(|name| self.thread.has_variant(name)) {
            let values = sources.map(|source| self.read_data(source.register, source.size));
            let both = self.thread.union(values[0].from, values[1].from);
            let all = self.thread.union(holds.from, both);
            let value = self.changed(values[chosen].flowing_from(all), change, result.size);
            self.write(result.register, value);
        } else {
            let choice = self.thread.predicate_event(holds.from);
            let source = self.read_data(sources[chosen].register, result.size);
            let value = self.changed(source, change, result.size);
            let write = self.write(result.register, value);
            let first = if sources[chosen].is_zero() { write } else { source.from };
            self.thread.link(Link::Control, choice, first);
        }
        self.set_in_sight(result.register, false);
    }

    fn changed(&mut self, value: Data, change: Change, size: Size) -> Data {
        let zero = self.thread.integer(0);
        let value = match change {
            Change::None => return value,
            Change::Increment => self.thread.with(Binary::Add, value, 1),
            Change::Invert => self.thread.unary(Unary::Invert, value),
            Change::Negate => self.thread.binary(Binary::Subtract, zero, value),
        };
        self.cut(value, size)
    }
}
