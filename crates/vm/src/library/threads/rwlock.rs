//! Read-write locks. Readers are preferred, as in glibc.
//!
//! The first word holds the set of readers, the number of the last write lock, and a count of read
//! locks that keeps its values apart. A writer fills the set, so a reader's attempt on it changes
//! nothing. Readers must not synchronise with each other, so they take the lock relaxed, and then
//! acquire the second word, which only writers store to. Stepwise threads leave both counts at 0.

use super::Patience::{self, Timed, Try, Wait};
use super::{held, own_bit, split};
use crate::library::Body::{Emitted, Rust};
use crate::library::Table;
use crate::library::arguments::EDEADLK;
use crate::library::emit::{Emit, operands, parameters};
use crate::machine::{Flow, Machine};
use bytecode::{Binary, Builder, Reg, Rmw};
use graph::Order;

pub(super) const TABLE: Table = &[
    ("pthread_rwlock_init", Rust(init)),
    ("pthread_rwlock_destroy", Rust(destroy)),
    ("pthread_rwlock_rdlock", Emitted(1, |b| read_lock(b, Wait))),
    ("pthread_rwlock_tryrdlock", Emitted(1, |b| read_lock(b, Try))),
    ("pthread_rwlock_timedrdlock", Emitted(1, |b| read_lock(b, Timed))),
    ("pthread_rwlock_clockrdlock", Emitted(1, |b| read_lock(b, Timed))),
    ("pthread_rwlock_wrlock", Emitted(1, |b| write_lock(b, Wait))),
    ("pthread_rwlock_trywrlock", Emitted(1, |b| write_lock(b, Try))),
    ("pthread_rwlock_timedwrlock", Emitted(1, |b| write_lock(b, Timed))),
    ("pthread_rwlock_clockwrlock", Emitted(1, |b| write_lock(b, Timed))),
    ("pthread_rwlock_unlock", Emitted(1, unlock)),
];

/// Where the second word is, and the one that `destroy` sets.
const WRITTEN: u64 = 8;
const DESTROYED: u64 = 16;

/// The parts of the first word. The top bit of the set belongs to no thread.
const READERS: u8 = 35;
const WRITER: u64 = 1 << READERS;
const SET: u64 = 2 * WRITER - 1;
const ONE_WRITE: u64 = SET + 1;
const ONE_READ: u64 = 1 << 57;
const WRITES: u64 = ONE_READ - ONE_WRITE;

fn init(m: &mut Machine) -> Flow<u128> {
    let lock = m.pointer(0)?;
    m.write_value(lock, 8, 0u8)?;
    m.write_value(lock.offset(WRITTEN), 8, 0u8)?;
    m.write_value(lock.offset(DESTROYED), 4, 0u8).map(|()| 0)
}

fn check(m: &mut Machine) -> Flow<u128> {
    let lock = m.pointer(0)?;
    match m.read_value(lock.offset(DESTROYED), 4)? {
        0 => Ok(0),
        _ => Err(m.misuse("a read-write lock is used after it was destroyed", lock)),
    }
}

fn destroy(m: &mut Machine) -> Flow<u128> {
    let lock = m.pointer(0)?;
    check(m)?;
    if m.read_value(lock, 8)? as u64 & SET != 0 {
        return Err(m.misuse("a read-write lock is destroyed while it is locked", lock));
    }
    m.write_value(lock.offset(DESTROYED), 4, 1u8).map(|()| 0)
}

/// The note that the thread holds the lock with: a reader's bit, or the word as a writer set it.
/// If that is a writer's and the call would wait, the function returns; so it does with a split lock.
fn begin(b: &mut Builder, lock: Reg, patience: Patience) -> Reg {
    held::note_attempt(b, lock, patience);
    b.native(check, operands![lock]);
    let note = b.native(held::note, operands![lock]);
    if patience != Try {
        let writes = b.op(note, Binary::And, WRITER);
        b.when(writes, |b| b.ret(EDEADLK));
    }
    if patience == Wait {
        split::enter(b, lock, 0);
    }
    note
}

fn read_lock(b: &mut Builder, patience: Patience) {
    let [lock] = parameters();
    let note = begin(b, lock, patience);
    let bit = b.native(|m| own_bit(m, READERS), &[]);
    let reads_already = b.op(note, Binary::Eq, bit);
    b.unless(reads_already, |b| {
        // As in glibc, a try that sees a writer only loads, and so drains no store buffer.
        if patience == Try {
            held::assisting(b, lock);
            let seen = b.atomic_load(lock, 8, Order::Relaxed);
            let has_writer = b.op(seen, Binary::And, WRITER);
            b.when(has_writer, |b| held::busy(b, lock, patience));
        }
        held::acquiring(b, lock);
        let seen = b.rmw(Rmw::Or, lock, bit, 8, Order::Relaxed);
        let has_writer = b.op(seen, Binary::And, WRITER);
        b.when(has_writer, |b| held::busy(b, lock, patience));
        let writes = b.op(seen, Binary::And, WRITES);
        b.when(writes, |b| {
            let word = b.offset(lock, WRITTEN);
            held::assisting(b, lock);
            let written = b.atomic_load(word, 8, Order::Acquire);
            let is_stale = b.op(written, Binary::Ne, writes);
            b.when(is_stale, |b| b.discard(1));
        });
    });
    b.native(held::add, operands![lock, bit]);
    b.ret(0);
}

fn write_lock(b: &mut Builder, patience: Patience) {
    let [lock] = parameters();
    begin(b, lock, patience);
    held::assisting(b, lock);
    let seen = b.atomic_load(lock, 8, Order::Relaxed);
    let is_taken = b.op(seen, Binary::And, SET);
    b.when(is_taken, |b| held::busy(b, lock, patience));
    let is_stepwise = b.is_stepwise();
    let change = b.select(is_stepwise, 0, ONE_WRITE);
    let next = b.op(seen, Binary::Add, change);
    let writes = b.op(next, Binary::And, WRITES);
    let locked = b.op(writes, Binary::Or, SET);
    held::acquiring(b, lock);
    let orders = (Order::Acquire, Order::Relaxed);
    let (_, taken) = b.compare_exchange(lock, seen, locked, 8, orders, false);
    b.unless(taken, |b| b.discard(2));
    b.native(held::add, operands![lock, locked]);
    b.ret(0);
}

fn unlock(b: &mut Builder) {
    let [lock] = parameters();
    split::leave(b, lock);
    let note = b.native(held::note, operands![lock]);
    let complain = |m: &mut Machine| {
        let lock = m.pointer(0)?;
        Err(m.misuse("a read-write lock is unlocked by a thread that does not hold it", lock))
    };
    b.unless(note, |b| _ = b.native(complain, operands![lock]));
    let released = b.native(held::remove, operands![lock]);
    b.unless(released, |b| b.ret(0));
    let wrote = b.op(note, Binary::And, WRITER);
    b.if_else(
        wrote,
        |b| {
            let (word, writes) = (b.offset(lock, WRITTEN), b.op(note, Binary::And, WRITES));
            held::assisting(b, lock);
            b.atomic_store(word, writes, 8, Order::Release);
            held::releasing(b, lock);
            b.atomic_store(lock, writes, 8, Order::Release);
        },
        |b| {
            let is_stepwise = b.is_stepwise();
            let count = b.select(is_stepwise, 0, ONE_READ);
            let change = b.op(count, Binary::Sub, note);
            held::releasing(b, lock);
            b.rmw(Rmw::Add, lock, change, 8, Order::Release);
        },
    );
    b.ret(0);
}
