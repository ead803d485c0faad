//! The events of Power's instructions.

use super::{CR0, Compared, Flag, Instruction, Memory, Operand, RESERVED, RESERVED_ADDRESS};
use crate::machine::assembly::Flow;
use crate::machine::{Data, Register, Tag, Thread};
use crate::{Binary, Size, Unary};

pub(super) fn run(thread: &mut Thread, compared: &mut Compared, instruction: &Instruction) -> Flow {
    match *instruction {
        Instruction::Nothing => {}
        Instruction::Return => return thread.leave("blr"),
        Instruction::Jump(target) => return Flow::Jump(target),
        Instruction::Branch { flag, if_set, target } => {
            if is_set(thread, *compared, flag) == if_set {
                return Flow::Jump(target);
            }
        }
        Instruction::Move { to, from } => {
            let value = evaluate(thread, from);
            thread.write(to, value);
        }
        Instruction::ExtendWord { to, from } => {
            let word = thread.read(from);
            let value = thread.unary(Unary::SignExtend(Size::Word), word);
            thread.write(to, value);
        }
        Instruction::Compute { operation, records, to, left, right } => {
            let (left, right) = (evaluate(thread, left), evaluate(thread, right));
            let result = thread.binary(operation, left, right);
            thread.write(to, result);
            if records {
                let zero = thread.integer(0);
                compare(thread, compared, CR0, result, zero);
            }
        }
        Instruction::Rotate { to, from, bits, mask, inserts } => {
            rotate(thread, to, from, bits, mask, inserts);
        }
        Instruction::Compare { field, left, right, logical } => {
            let (mut left, mut right) = (thread.read(left), evaluate(thread, right));
            if logical {
                left = thread.unary(Unary::Mask(Size::Word), left);
                right = thread.unary(Unary::Mask(Size::Half), right);
            }
            compare(thread, compared, field, left, right);
        }
        Instruction::Load { to, memory, signed } => {
            let address = address(thread, memory);
            let mut value = thread.load(address, memory.size, &Tag::READ);
            if signed {
                value = thread.unary(Unary::SignExtend(memory.size), value);
            }
            thread.write(to, value);
        }
        Instruction::Store { from, memory } => {
            let (value, address) = (thread.read_data(from), address(thread, memory));
            thread.store(address, value, memory.size, &Tag::WRITE);
        }
        Instruction::LoadReserved { to, memory } => load_reserved(thread, to, memory),
        Instruction::StoreConditional { from, memory } => {
            store_conditional(thread, from, memory);
            *compared = None;
        }
        Instruction::Fence(set) => _ = thread.fence(&Tag::new(set, &[set])),
    }
    Flow::Next
}

fn evaluate(thread: &mut Thread, operand: Operand) -> Data {
    match operand {
        Operand::Register(register) => thread.read(register),
        Operand::Number(number) => thread.integer(number),
    }
}

fn address(thread: &mut Thread, memory: Memory) -> Data {
    let (base, offset) = (evaluate(thread, memory.base), evaluate(thread, memory.offset));
    let address = thread.binary(Binary::Add, base, offset);
    if let Some(register) = memory.update {
        thread.write(register, address);
    }
    address
}

fn compare(thread: &mut Thread, compared: &mut Compared, field: Register, left: Data, right: Data) {
    let mut flags = thread.integer(1 << Flag::Equal as u8);
    for (comparison, flag) in [(Binary::Greater, Flag::Greater), (Binary::Less, Flag::Less)] {
        let (holds, bit) =
            (thread.binary(comparison, left, right), thread.integer(1 << flag as u8));
        flags = thread.select(holds, bit, flags);
    }
    thread.write(field, flags);
    if field == CR0 {
        *compared = Some((left.detached(), right.detached()));
    }
}

/// Makes the events of a branch. It forks on the comparison itself and not on a bit of `cr0`, so
/// that `cmpw r1,r1; beq`, the usual way to write a control dependency, is one path and not two.
fn is_set(thread: &mut Thread, compared: Compared, flag: Flag) -> bool {
    let flags = thread.read(CR0);
    thread.jump_event(flags.from);
    let condition = match (compared, flag) {
        (None, _) => thread.unary(Unary::Bit(flag as u8), flags),
        (Some((left, right)), Flag::Equal) => thread.binary(Binary::Equal, left, right),
        (Some((left, right)), _) if left.term == right.term => return false,
        (Some((left, right)), Flag::Less) => thread.binary(Binary::Less, left, right),
        (Some((left, right)), Flag::Greater) => thread.binary(Binary::Greater, left, right),
    };
    thread.branch(condition)
}

fn rotate(thread: &mut Thread, to: Register, from: Register, bits: i64, mask: i64, inserts: bool) {
    let old = inserts.then(|| thread.read(to));
    let value = thread.read(from);
    let low = thread.unary(Unary::Mask(Size::Word), value);
    let high = thread.with(Binary::ShiftLeft, low, 32);
    let doubled = thread.binary(Binary::Or, low, high);
    let moved = thread.with(Binary::ShiftLeft, doubled, bits);
    // herd7 brings round one bit more than the processor does.
    let round = thread.with(Binary::ShiftRight, doubled, 63 - bits);
    let rotated = thread.binary(Binary::Or, moved, round);
    let mut result = thread.with(Binary::And, rotated, mask);
    if let Some(old) = old {
        let kept = thread.with(Binary::And, old, !mask);
        result = thread.binary(Binary::Or, result, kept);
    }
    thread.write(to, result);
}

fn load_reserved(thread: &mut Thread, to: Register, memory: Memory) {
    let address = address(thread, memory);
    let one = thread.integer(1);
    thread.write(RESERVED, one.flowing_from(address.from));
    thread.write(RESERVED_ADDRESS, address);
    let value = thread.load(address, memory.size, &Tag::atomic("R*", &["X"]));
    thread.write(to, value);
}

/// It can always fail. All that it writes depends on all that it reads.
fn store_conditional(thread: &mut Thread, from: Register, memory: Memory) {
    let mark = thread.mark();
    let [value, reserved, reserved_address] =
        [from, RESERVED, RESERVED_ADDRESS].map(|register| thread.read_data(register));
    let address = address(thread, memory);
    let reads = thread.since(mark);
    let succeeds = thread.choose(2) == 1;
    for (register, number) in [(RESERVED, 0), (CR0, i64::from(succeeds) << Flag::Equal as u8)] {
        let number = thread.integer(number);
        thread.write(register, number.flowing_from(reads));
    }
    if succeeds {
        thread.assume(reserved, true);
        thread.assume_equal(address, reserved_address);
        let (address, value) = (address.detached(), value.flowing_from(reads));
        thread.store(address, value, memory.size, &Tag::atomic("W*", &["X"]));
    }
}
