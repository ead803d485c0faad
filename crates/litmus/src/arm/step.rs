//! The events of Arm's instructions.

use super::{Action, Condition, Instruction, Memory, Operand, RESERVATION, ZERO_FLAG};
use crate::machine::assembly::Flow;
use crate::machine::{Data, Events, Link, Register, Tag, Thread};
use crate::{Binary, Size};
use smallvec::SmallVec;

pub(super) fn run(thread: &mut Thread, Instruction { condition, action }: &Instruction) -> Flow {
    if *condition == Condition::Always {
        return perform(thread, action);
    }
    let flag = thread.read(ZERO_FLAG);
    if thread.branch(flag) != (*condition == Condition::Equal) {
        return Flow::Next;
    }
    thread.after(Link::Control, flag.from, |thread| perform(thread, action))
}

fn perform(thread: &mut Thread, action: &Action) -> Flow {
    match *action {
        Action::Nothing => {}
        Action::Move { to, from } => {
            let value = evaluate(thread, from);
            thread.write(to, value);
        }
        Action::Compute { operation, sets_flag, to, left, right } => {
            let (left, right) = (thread.read(left), evaluate(thread, right));
            let result = thread.binary(operation, left, right);
            thread.write(to, result);
            if sets_flag {
                let is_zero = thread.with(Binary::Equal, result, 0);
                thread.write(ZERO_FLAG, is_zero);
            }
        }
        Action::Compare(left, right) => {
            let (left, right) = (thread.read(left), evaluate(thread, right));
            let equal = thread.binary(Binary::Equal, left, right);
            thread.write(ZERO_FLAG, equal);
        }
        Action::Jump(target) => return Flow::Jump(target),
        Action::Branch { register, if_zero, target } => {
            let value = thread.read(register);
            thread.jump_event(value.from);
            if thread.branch(value) != if_zero {
                return Flow::Jump(target);
            }
        }
        Action::JumpTo(register) => return Flow::Indirect(thread.read(register)),
        Action::Return(register) => {
            thread.read(register);
            return thread.leave("BX");
        }
        Action::Load { ref to, memory, ref tag } => load(thread, to, memory, tag),
        Action::LoadExclusive { to, base, ref tag } => {
            let address = thread.read(base);
            thread.write(RESERVATION, address);
            let value = thread.load(address, Size::Word, tag);
            thread.write(to, value);
        }
        Action::Store { from, memory, ref tag } => {
            let (address, value) = (address(thread, memory), thread.read_data(from));
            thread.store(address, value, Size::Word, tag);
        }
        Action::StoreExclusive { status, from, base, ref tag } => {
            store_exclusive(thread, status, from, base, tag);
        }
        Action::Fence(ref tag) => _ = thread.fence(tag),
    }
    Flow::Next
}

fn evaluate(thread: &mut Thread, operand: Operand) -> Data {
    match operand {
        Operand::Number(number) => thread.integer(number),
        Operand::Register(register) | Operand::ShiftedLeft(register, 0) => thread.read(register),
        Operand::ShiftedLeft(register, bits) => {
            let value = thread.read(register);
            thread.with(Binary::ShiftLeft, value, bits)
        }
    }
}

fn address(thread: &mut Thread, Memory { base, offset }: Memory) -> Data {
    let base = thread.read(base);
    let Some(offset) = offset else { return base };
    let offset = evaluate(thread, offset);
    thread.binary(Binary::Add, base, offset)
}

/// Each register depends on all the words that are loaded.
fn load(thread: &mut Thread, registers: &[Register], memory: Memory, tag: &Tag) {
    let start = address(thread, memory);
    let mut values = SmallVec::<[Data; 3]>::new();
    let mut loads = Events::NONE;
    for place in 0..registers.len() as i64 {
        let address = thread.with(Binary::Add, start, place * i64::from(Size::Word.bytes()));
        let value = thread.load(address, Size::Word, tag);
        loads = thread.union(loads, value.from);
        values.push(value);
    }
    for (&register, value) in registers.iter().zip(values) {
        thread.write(register, value.flowing_from(loads));
    }
}

/// It can always fail. All that it writes depends on all that it reads.
fn store_exclusive(
    thread: &mut Thread,
    status: Register,
    from: Register,
    base: Register,
    tag: &Tag,
) {
    let mark = thread.mark();
    let reserved = thread.read(RESERVATION);
    let (value, address) = (thread.read_data(from), thread.read(base));
    let reads = thread.since(mark);
    let fails = thread.choose(2) == 0;
    for (register, number) in [(RESERVATION, 0), (status, fails.into())] {
        let number = thread.integer(number);
        thread.write(register, number.flowing_from(reads));
    }
    if !fails {
        thread.assume_equal(address, reserved);
        thread.store(address.detached(), value.flowing_from(reads), Size::Word, tag);
    }
}
