//! The events of x86's instructions.
//!
//! herd7 chains the events of an instruction in the order in which it makes them, so that some
//! flow through events whose values they do not use. That decides which of `addr` and `data` a
//! dependency is in, and so it is kept.

use super::att::RIP;
use super::{Action, Condition, Instruction, Memory, Operand, Part, Place};
use super::{CARRY_FLAG, SIGN_FLAG, ZERO_FLAG};
use crate::machine::assembly::Flow;
use crate::machine::{Data, Events, Link, Register, Tag, Thread};
use crate::{Binary, Size, Unary};

const LOCKED_READ: Tag = Tag::atomic("R*", &["X"]);
const LOCKED_WRITE: Tag = Tag::atomic("W*", &["X"]);
const EXCHANGE_WRITE: Tag = Tag::atomic("W*", &["X", "AMO"]);
const NON_TEMPORAL_WRITE: Tag = Tag::new("W[nt]", &["NT"]);

/// The dialects differ in which reads they count as data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// 32 bits: the operand that an instruction changes is data, and with `lock` the other too.
    Protected,
    /// 64 bits: each register operand is data, and a register is read before it is written.
    Long,
}

/// A place whose address has been computed.
#[derive(Clone, Copy)]
enum Located {
    Register(Register, Part),
    Memory(Data),
}

struct Run<'a, 'b> {
    thread: &'a mut Thread<'b>,
    mode: Mode,
    instruction: &'a Instruction,
}

pub(super) fn run(thread: &mut Thread, mode: Mode, instruction: &Instruction) -> Flow {
    let mut run = Run { thread, mode, instruction };
    match instruction.action {
        Action::Nothing => {}
        Action::Return { to_label } => {
            let address = run.thread.read_data(RIP);
            let out = run.thread.leave("ret");
            return if to_label { Flow::Indirect(address) } else { out };
        }
        Action::Jump(target) => return Flow::Jump(target),
        Action::Branch(condition, target) if run.holds(condition) => return Flow::Jump(target),
        Action::Branch(..) => {}
        Action::Move { ref to, ref from } => run.copy(to, from),
        Action::MoveNonTemporal { ref to, ref from } => {
            let ((to, address), (from, _)) = (run.locate(to), run.locate(from));
            let value = run.read_unmasked(from, &Tag::READ);
            run.after(address, value, |run, value| run.write(to, value, &NON_TEMPORAL_WRITE));
        }
        Action::MoveIfCarry { ref to, ref from } => {
            let carry = run.thread.read(CARRY_FLAG);
            if run.thread.branch(carry) {
                run.linked(Link::Control, carry.from, |run| run.copy(to, from));
            }
        }
        Action::SetIfNoCarry(ref place) => run.set_if_no_carry(place),
        Action::Compute(operation, ref to, ref from) => run.compute(operation, to, from, true),
        Action::Step(operation, ref to) => run.compute(operation, to, &Operand::Number(1), false),
        Action::Compare(ref left, ref right) => {
            let (left, right) = (run.fetch(left), run.evaluate(right));
            run.set_flags(left, right, true);
        }
        Action::Exchange { ref first, ref second, in_amo } => run.exchange(first, second, in_amo),
        Action::CompareExchange { ref place, ref accumulator, ref new } => {
            run.compare_exchange(place, accumulator, new);
        }
        Action::Fence(set) => _ = run.thread.fence(&Tag::new(set, &[set])),
    }
    Flow::Next
}

/// Operands.
impl Run<'_, '_> {
    fn linked<T>(&mut self, link: Link, earlier: Events, body: impl FnOnce(&mut Run) -> T) -> T {
        let Run { mode, instruction, .. } = *self;
        self.thread.after(link, earlier, |thread| body(&mut Run { thread, mode, instruction }))
    }

    /// Runs `body` on a value that also flows from `more`.
    fn after(&mut self, more: Events, value: Data, body: impl FnOnce(&mut Self, Data)) {
        let from = self.thread.union(more, value.from);
        body(self, value.flowing_from(from));
    }

    fn tags(&self) -> (&'static Tag<'static>, &'static Tag<'static>) {
        if self.instruction.locked {
            (&LOCKED_READ, &LOCKED_WRITE)
        } else {
            (&Tag::READ, &Tag::WRITE)
        }
    }

    /// Also gives the reads of the registers in the address, which is not linked to them.
    fn locate(&mut self, place: &Place) -> (Located, Events) {
        let thread = &mut *self.thread;
        let address = match *place {
            Place::Register(register, part) => {
                return (Located::Register(register, part), Events::NONE);
            }
            Place::Memory(Memory::Variable(ref name)) => thread.variable(name),
            Place::Memory(Memory::Computed { base, offset, index }) => {
                let base = thread.read(base);
                let start = thread.with(Binary::Add, base, offset);
                index.map_or(start, |(index, scale)| {
                    let index = thread.read(index);
                    let bytes = thread.with(Binary::Multiply, index, scale);
                    thread.binary(Binary::Add, start, bytes)
                })
            }
        };
        (Located::Memory(address.detached()), address.from)
    }

    fn cut(&mut self, value: Data, size: Size) -> Data {
        if size == Size::Quad { value } else { self.thread.unary(Unary::Mask(size), value) }
    }

    fn read_unmasked(&mut self, place: Located, tag: &Tag) -> Data {
        let (register, part) = match place {
            Located::Register(register, part) => (register, part),
            Located::Memory(address) => {
                return self.thread.load(address, self.instruction.access_size(), tag);
            }
        };
        let value = self.thread.read(register);
        if self.mode == Mode::Long {
            self.thread.data_port(value.from);
        }
        match part {
            Part::Whole => value,
            Part::Low(size) => self.cut(value, size),
            Part::HighByte => {
                let shifted = self.thread.with(Binary::ShiftRight, value, 8);
                self.cut(shifted, Size::Byte)
            }
        }
    }

    /// With 64 bits, the value is cut to the size in the mnemonic. `is_data` counts only with 32.
    fn read(&mut self, place: Located, tag: &Tag, is_data: bool) -> Data {
        let value = self.read_unmasked(place, tag);
        match (self.mode, self.instruction.size) {
            (Mode::Long, Some(size)) => return self.cut(value, size),
            (Mode::Protected, _) if is_data => self.thread.data_port(value.from),
            _ => {}
        }
        value
    }

    /// Reads a place that the instruction does not change.
    fn fetch(&mut self, place: &Place) -> Data {
        let (place, address) = self.locate(place);
        let tag = if self.mode == Mode::Long { self.tags().0 } else { &Tag::READ };
        let locked = self.instruction.locked;
        self.linked(Link::Data, address, |run| run.read(place, tag, locked))
    }

    fn evaluate(&mut self, operand: &Operand) -> Data {
        match operand {
            Operand::Number(number) => self.thread.integer(*number),
            Operand::Place(place) => self.fetch(place),
        }
    }

    /// Writing 8 or 16 bits of a register keeps the others.
    fn write(&mut self, place: Located, value: Data, tag: &Tag) {
        let thread = &mut *self.thread;
        match place {
            Located::Memory(address) => {
                thread.store(address, value, self.instruction.access_size(), tag);
            }
            Located::Register(register, _) if self.mode == Mode::Protected => {
                thread.write(register, value);
            }
            Located::Register(register, part) => {
                let (old, mut new) = (thread.read(register), value.detached());
                thread.link(Link::Data, value.from, old.from);
                let replaced = match part {
                    Part::Whole | Part::Low(Size::Word | Size::Quad) => None,
                    Part::Low(size) => Some(size.mask(-1)),
                    Part::HighByte => {
                        new = thread.with(Binary::ShiftLeft, new, 8);
                        Some(0xff00)
                    }
                };
                if let Some(replaced) = replaced {
                    let kept = thread.with(Binary::And, old, !replaced);
                    new = thread.binary(Binary::Or, kept, new);
                }
                thread.write(register, new.flowing_from(old.from));
            }
        }
    }
}

/// Instructions.
impl Run<'_, '_> {
    fn holds(&mut self, condition: Condition) -> bool {
        let thread = &mut *self.thread;
        match condition {
            Condition::Flag(flag, wanted) => {
                let flag = thread.read(flag);
                thread.branch(flag) == wanted
            }
            Condition::ZeroOrSign(wanted) => {
                let (zero, sign) = (thread.read(ZERO_FLAG), thread.read(SIGN_FLAG));
                let sign = if wanted { sign } else { thread.unary(Unary::Not, sign) };
                let either = thread.binary(Binary::Or, zero, sign);
                thread.branch(either)
            }
        }
    }

    fn set_flags(&mut self, left: Data, right: Data, clears_carry: bool) {
        let equal = self.thread.binary(Binary::Equal, left, right);
        self.thread.write(ZERO_FLAG, equal);
        let greater = self.thread.binary(Binary::Greater, left, right);
        self.thread.write(SIGN_FLAG, greater);
        if clears_carry {
            let clear = self.thread.integer(0);
            self.thread.write(CARRY_FLAG, clear.flowing_from(equal.from));
        }
    }

    fn copy(&mut self, to: &Place, from: &Operand) {
        let ((to, address), value) = (self.locate(to), self.evaluate(from));
        self.after(address, value, |run, value| run.write(to, value, &Tag::WRITE));
    }

    /// It replaces all of a register.
    fn set_if_no_carry(&mut self, place: &Place) {
        let ((place, address), carry) = (self.locate(place), self.thread.read(CARRY_FLAG));
        let value = self.thread.with(Binary::Xor, carry, 1);
        self.after(address, value, |run, value| match place {
            Located::Register(register, _) => _ = run.thread.write(register, value),
            Located::Memory(_) => run.write(place, value, &Tag::WRITE),
        });
    }

    fn compute(&mut self, operation: Binary, to: &Place, from: &Operand, clears_carry: bool) {
        let ((place, address), (read, write)) = (self.locate(to), self.tags());
        let (left, right) = self
            .linked(Link::Data, address, |run| (run.read(place, read, true), run.evaluate(from)));
        let result = self.thread.binary(operation, left, right);
        self.write(place, result, write);
        let zero = self.thread.integer(0);
        self.set_flags(result, zero, clears_carry);
    }

    fn exchange(&mut self, first: &Place, second: &Place, in_amo: bool) {
        let (first, second) = (self.locate(first), self.locate(second));
        let addresses = self.thread.union(first.1, second.1);
        let places = [first.0, second.0];
        let values = self
            .linked(Link::Data, addresses, |run| places.map(|it| run.read(it, &LOCKED_READ, true)));
        let tag = if in_amo { &EXCHANGE_WRITE } else { &LOCKED_WRITE };
        for (place, old, new) in
            [(places[0], values[0], values[1]), (places[1], values[1], values[0])]
        {
            self.linked(Link::Control, old.from, |run| run.write(place, new, tag));
        }
    }

    /// If the values differ, it writes nothing to memory.
    fn compare_exchange(&mut self, place: &Place, accumulator: &Place, new: &Place) {
        let ((place, address), (read, write)) = (self.locate(place), self.tags());
        let (accumulator, _) = self.locate(accumulator);
        let old = self.linked(Link::Data, address, |run| run.read(place, read, true));
        let expected = self.linked(Link::Data, old.from, |run| run.read(accumulator, read, true));
        let equal = self.thread.binary(Binary::Equal, old.detached(), expected);
        let flag = self.thread.write(ZERO_FLAG, equal);
        let new = self.linked(Link::Data, flag, |run| run.fetch(new));
        match self.thread.branch(equal) {
            true => self.write(place, new, write),
            false => self.write(accumulator, old.flowing_from(new.from), write),
        }
    }
}
