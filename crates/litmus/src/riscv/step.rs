//! The events of RISC-V's instructions.

use super::{Instruction, Memory, Operand, Order, RESERVATION, ZERO};
use crate::machine::assembly::Flow;
use crate::machine::{Data, Events, Link, Register, StoreConditional, Tag, Thread};
use crate::{Binary, Size, Unary};

/// A tag for each [`Order`].
macro_rules! by_order {
    ($make:path, $text:literal $(, $set:literal)*) => {
        [
            $make($text, &[$($set),*]),
            $make(concat!($text, "[aq]"), &[$($set,)* "Acq"]),
            $make(concat!($text, "[rl]"), &[$($set,)* "Rel"]),
            $make(concat!($text, "[aqrl]"), &[$($set,)* "AcqRel"]),
            $make(concat!($text, "[sc]"), &[$($set,)* "Sc"]),
        ]
    };
}

const READS: [Tag; 5] = by_order!(Tag::new, "R");
const WRITES: [Tag; 5] = by_order!(Tag::new, "W");
const ATOMIC_READS: [Tag; 5] = by_order!(Tag::atomic, "R*", "X");
const CONDITIONAL_WRITES: [Tag; 5] = by_order!(Tag::atomic, "W*", "X");
/// An operation in one event does not part an `lr` from its `sc` in `rmw`.
const UPDATES: [Tag; 5] = by_order!(Tag::new, "RMW", "X");
const WRITES_OF_UPDATES: [Tag; 5] = by_order!(Tag::atomic, "W*", "X", "AMO");
const WRITES_OF_BLIND_SWAPS: [Tag; 5] = by_order!(Tag::new, "W", "AMO");

pub(super) fn run(thread: &mut Thread, instruction: &Instruction) -> Flow {
    match *instruction {
        Instruction::Nothing => {}
        Instruction::Return => return thread.leave("ret"),
        Instruction::Jump(target) => return Flow::Jump(target),
        Instruction::Branch { comparison, taken_if, left, right, target } => {
            let (left, right) = (read(thread, left), read(thread, right));
            let condition = thread.binary(comparison, left, right);
            thread.jump_event(condition.from);
            if thread.branch(condition) == taken_if {
                return Flow::Jump(target);
            }
        }
        Instruction::Constant { to, value } => assign(thread, to, |thread| thread.integer(value)),
        Instruction::AddressOfCode { to, target } => {
            assign(thread, to, |thread| thread.code_address(target));
        }
        Instruction::Move { to, from } => assign(thread, to, |thread| read_data(thread, from)),
        Instruction::ExtendWord { to, from } => assign(thread, to, |thread| {
            let value = read_data(thread, from);
            thread.unary(Unary::SignExtend(Size::Word), value)
        }),
        Instruction::Compute { operation, to, left, right } => assign(thread, to, |thread| {
            let left = read(thread, left);
            let right = match right {
                Operand::Register(register) => read(thread, register),
                Operand::Number(number) => thread.integer(number),
            };
            thread.binary(operation, left, right)
        }),
        Instruction::Load { to, memory } => load(thread, to, memory),
        Instruction::Store { from, memory } => store(thread, from, memory),
        Instruction::LoadReserved { to, memory } => assign(thread, to, |thread| {
            let address = address(thread, memory);
            thread.write(RESERVATION, address);
            thread.load(address, memory.size, &ATOMIC_READS[memory.order as usize])
        }),
        Instruction::StoreConditional { status, from, memory } => {
            store_conditional(thread, status, from, memory);
        }
        Instruction::Atomic { operation, to, from, memory } => {
            atomic(thread, operation, to, from, memory);
        }
        Instruction::Fence(set) => _ = fence(thread, set),
    }
    Flow::Next
}

/// `x0` has no events, so no dependency goes through it.
fn read(thread: &mut Thread, register: Register) -> Data {
    if register == ZERO { thread.integer(0) } else { thread.read(register) }
}

fn read_data(thread: &mut Thread, register: Register) -> Data {
    let value = read(thread, register);
    thread.data_port(value.from);
    value
}

fn write(thread: &mut Thread, register: Register, value: Data) -> Events {
    if register == ZERO { Events::NONE } else { thread.write(register, value) }
}

fn assign(thread: &mut Thread, to: Register, value: impl FnOnce(&mut Thread) -> Data) {
    let value = value(thread);
    write(thread, to, value);
}

fn address(thread: &mut Thread, memory: Memory) -> Data {
    let base = read(thread, memory.base);
    thread.with(Binary::Add, base, memory.offset)
}

fn fence(thread: &mut Thread, set: &'static str) -> Events {
    thread.fence(&Tag::new(set, &[set]))
}

/// Whether an operation from or to `x0` is a plain load or store.
fn x0_is_special(thread: &Thread) -> bool {
    ["specialx0", "amox0", "x0"].iter().any(|name| thread.has_variant(name))
}

/// The order of an access, split into what its event keeps and what fences give instead.
fn kept_and_fenced(thread: &Thread, order: Order) -> (Order, Order) {
    match thread.has_variant("acqrelasfence") && !x0_is_special(thread) {
        true => (Order::Relaxed, order),
        false => (order, Order::Relaxed),
    }
}

fn load(thread: &mut Thread, to: Register, memory: Memory) {
    let (kept, fenced) = kept_and_fenced(thread, memory.order);
    let before = match fenced {
        Order::AcquireRelease => fence(thread, "Fence.rw.rw"),
        _ => Events::NONE,
    };
    let last = thread.after(Link::Control, before, |thread| {
        let address = address(thread, memory);
        let value = thread.load(address, memory.size, &READS[kept as usize]);
        if to == ZERO { value.from } else { thread.write(to, value) }
    });
    if fenced != Order::Relaxed {
        let after = fence(thread, "Fence.r.rw");
        thread.link(Link::Control, last, after);
    }
}

fn store(thread: &mut Thread, from: Register, memory: Memory) {
    let (kept, fenced) = kept_and_fenced(thread, memory.order);
    let before = match fenced {
        Order::AcquireRelease => fence(thread, "Fence.rw.rw"),
        Order::Release => fence(thread, "Fence.rw.w"),
        _ => Events::NONE,
    };
    thread.after(Link::Control, before, |thread| {
        let (value, address) = (read_data(thread, from), address(thread, memory));
        thread.store(address, value, memory.size, &WRITES[kept as usize])
    });
}

fn store_conditional(thread: &mut Thread, status: Register, from: Register, memory: Memory) {
    let reserved = thread.peek(RESERVATION);
    let (value, address) = (read_data(thread, from), address(thread, memory));
    let same_address = !thread.has_variant("lrscdiffok");
    let operands = StoreConditional {
        reservation: RESERVATION,
        address,
        data: value.from,
        status: (status != ZERO).then_some(status),
        must_fail: false,
        same_address,
        status_follows_write: true,
        status_follows_address: true,
    };
    thread.store_conditional(operands, |thread, address| {
        if !same_address {
            thread.assume(reserved, true);
        }
        thread.store(address, value, memory.size, &CONDITIONAL_WRITES[memory.order as usize])
    });
}

fn atomic(
    thread: &mut Thread,
    operation: Option<Binary>,
    to: Register,
    from: Register,
    memory: Memory,
) {
    let (address, operand) = (address(thread, memory), read_data(thread, from));
    let change = |thread: &mut Thread, old| match operation {
        Some(operation) => thread.binary(operation, old, operand),
        None => operand,
    };
    let Memory { size, order, .. } = memory;
    if !thread.has_variant("splittedrmw") {
        let old = thread.update(address, size, &UPDATES[order as usize], change);
        write(thread, to, old);
        return;
    }
    let special = x0_is_special(thread);
    let [read_order, write_order] = match order {
        Order::Acquire => [order, Order::Relaxed],
        Order::Release => [Order::Relaxed, order],
        Order::AcquireRelease if !special => [Order::Sequential; 2],
        _ => [order; 2],
    }
    .map(|order| order as usize);
    let old = match operation {
        None if special && to == ZERO => {
            thread.store(address, operand, size, &WRITES_OF_BLIND_SWAPS[write_order]);
            return;
        }
        Some(Binary::Or | Binary::Add) if special && from == ZERO => {
            thread.load(address, size, &READS[read_order])
        }
        _ => {
            let old = thread.load(address, size, &ATOMIC_READS[read_order]);
            let new = change(thread, old);
            let written = thread.store(address, new, size, &WRITES_OF_UPDATES[write_order]);
            if operation.is_none() {
                thread.link(Link::Control, old.from, written);
            }
            old
        }
    };
    write(thread, to, old);
}
