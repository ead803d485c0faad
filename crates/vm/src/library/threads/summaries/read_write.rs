//! `std`'s read-write lock. The word counts readers, or is full for a writer.
//!
//! A writer that waits for readers keeps new ones out, which can be a deadlock. So it marks the word.
//! Once those readers have left it could as well have come later, unless a try has seen the mark.

use crate::library::emit::{Emit, operands, parameters};
use crate::library::threads::{Patience, held, mutex, split};
use crate::machine::{Flow, Machine};
use bytecode::{Binary, Builder, Operand, Reg, Rmw};
use graph::Order;

const WRITTEN: u32 = (1 << 30) - 1;
const WRITER_WAITS: u32 = 1 << 31;

/// Returns from the routine if it can replace the word, and else gives what it saw. A lock that
/// precompiled code will release is not `known` to the rules for waits.
fn take(
    b: &mut Builder,
    (lock, known): (Reg, bool),
    old: impl Into<Operand>,
    new: impl Into<Operand>,
) -> Reg {
    if known {
        held::acquiring(b, lock);
    }
    let (seen, taken) =
        b.compare_exchange(lock, old, new, 4, (Order::Acquire, Order::Relaxed), false);
    b.when(taken, |b| {
        if known {
            mutex::hold(b, lock);
        }
        b.ret(1);
    });
    seen
}

/// `(word)`: whether a writer holds the lock or waits for it.
fn has_writer(m: &mut Machine) -> Flow<u128> {
    Ok((m.unsigned(0)? >= WRITTEN).into())
}

/// Fails a try that finds the lock busy. Its compare-and-swaps [peek](crate::Atomic::peeks), but a
/// machine with store buffers would drain for them.
fn look_first(b: &mut Builder, lock: Reg, is_busy: impl FnOnce(&mut Builder, Reg) -> Reg) {
    let is_stepwise = b.is_stepwise();
    b.when(is_stepwise, |b| {
        let seen = b.atomic_load(lock, 4, Order::Relaxed);
        let is_busy = is_busy(b, seen);
        b.when(is_busy, |b| b.ret(0));
    });
}

pub(super) fn read(b: &mut Builder, patience: Patience, known: bool) {
    let [lock] = parameters();
    if known && patience == Patience::Wait {
        split::enter(b, lock, 1);
    }
    held::note_attempt(b, lock, patience);
    if patience == Patience::Try {
        look_first(b, lock, |b, seen| b.native(has_writer, operands![seen]));
    }
    let seen = take(b, (lock, known), 0, 1);
    let has_writer = b.native(has_writer, operands![seen]);
    b.when(has_writer, |b| {
        if patience == Patience::Wait {
            return b.park();
        }
        held::note_tried(b, lock);
        b.ret(0);
    });
    let more = b.op(seen, Binary::Add, 1);
    take(b, (lock, known), seen, more);
    b.discard(2);
    b.ret(0);
}

/// `(lock)`: whether a try may see a writer's mark.
fn is_observed(m: &mut Machine) -> Flow<u128> {
    let lock = m.pointer(0)?;
    m.program.notes().polled.insert(lock);
    Ok((m.is_stepwise || m.program.options().observed_locks.contains(&lock)).into())
}

pub(super) fn write(b: &mut Builder, known: bool) {
    const RELAXED: (Order, Order) = (Order::Relaxed, Order::Relaxed);
    let [lock] = parameters();
    if known {
        split::enter(b, lock, 1);
    }
    b.repeat(|b, _| {
        let seen = take(b, (lock, known), 0, WRITTEN);
        let has_writer = b.native(has_writer, operands![seen]);
        b.when(has_writer, Builder::park);
        let is_observed = b.native(is_observed, operands![lock]);
        b.unless(is_observed, |b| held::assisting(b, lock));
        let marked = b.op(seen, Binary::Or, WRITER_WAITS);
        let (_, is_marked) = b.compare_exchange(lock, seen, marked, 4, RELAXED, false);
        b.unless(is_marked, |b| b.discard(2));
        b.unless(is_observed, |b| {
            let word = b.atomic_load(lock, 4, Order::Relaxed);
            let is_free = b.op(word, Binary::Eq, WRITER_WAITS);
            b.if_else(is_free, |b| b.discard(1), Builder::park);
        });
        // The mark goes before the writer wakes, so another thread may be quicker.
        let (_, is_free) = b.compare_exchange(lock, WRITER_WAITS, 0, 4, RELAXED, false);
        b.unless(is_free, Builder::park);
    });
}

/// It may go ahead of a writer that waits.
pub(super) fn try_write(b: &mut Builder) {
    let [lock] = parameters();
    held::note_attempt(b, lock, Patience::Try);
    look_first(b, lock, |b, seen| b.op(seen, Binary::And, WRITTEN));
    let seen = take(b, (lock, true), 0, WRITTEN);
    let is_free = b.op(seen, Binary::Eq, WRITER_WAITS);
    b.when(is_free, |b| {
        take(b, (lock, true), WRITER_WAITS, WRITER_WAITS | WRITTEN);
        b.discard(2);
    });
    held::note_tried(b, lock);
    b.ret(0);
}

fn end(b: &mut Builder, share: u32) {
    let [lock] = parameters();
    split::leave(b, lock);
    b.native(held::remove, operands![lock]);
    held::releasing(b, lock);
    b.rmw(Rmw::Sub, lock, share, 4, Order::Release);
    b.ret(0);
}

pub(super) fn end_read(b: &mut Builder) {
    end(b, 1);
}

pub(super) fn end_write(b: &mut Builder) {
    end(b, WRITTEN);
}
