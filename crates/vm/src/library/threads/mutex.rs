//! Mutexes, spin locks and `once`. The first word is 0 or 1: a lock is one compare-and-swap, and
//! an unlock one store.

use super::Patience::{self, Timed, Try, Wait};
use super::{held, split};
use crate::Reason;
use crate::library::Body::{Emitted, Rust, Standard};
use crate::library::Table;
use crate::library::arguments::{EDEADLK, EPERM, int};
use crate::library::emit::{Emit, block, operands, parameters};
use crate::machine::{Flow, Machine};
use bytecode::{Binary, Builder, Reg};
use graph::{Address, Order};

pub(super) const TABLE: Table = &[
    ("pthread_mutex_init", Rust(init)),
    ("pthread_mutex_destroy", Rust(destroy)),
    ("pthread_mutex_lock", Emitted(1, |b| lock(b, Wait))),
    ("pthread_mutex_trylock", Emitted(1, |b| lock(b, Try))),
    ("pthread_mutex_timedlock", Emitted(1, |b| lock(b, Timed))),
    ("pthread_mutex_clocklock", Emitted(1, |b| lock(b, Timed))),
    ("pthread_mutex_unlock", Emitted(1, unlock)),
    ("mtx_init", Rust(|m| m.unsigned(1).and_then(|flags| set_up(m, flags & RECURSIVE)))),
    ("mtx_destroy", Rust(destroy)),
    ("mtx_lock", Standard(1, |b| lock(b, Wait))),
    ("mtx_trylock", Standard(1, |b| lock(b, Try))),
    ("mtx_timedlock", Standard(1, |b| lock(b, Timed))),
    ("mtx_unlock", Standard(1, unlock)),
    (
        "pthread_spin_init",
        Rust(|m| m.pointer(0).and_then(|it| m.write_value(it, 4, 0u8)).map(|()| 0)),
    ),
    ("pthread_spin_destroy", Rust(spin_destroy)),
    ("pthread_spin_lock", Emitted(1, |b| spin_lock(b, Wait))),
    ("pthread_spin_trylock", Emitted(1, |b| spin_lock(b, Try))),
    ("pthread_spin_unlock", Emitted(1, spin_unlock)),
    ("pthread_once", Emitted(2, once)),
    ("call_once", Emitted(2, once)),
];

/// Where glibc's static initialisers put the kind, and its values.
const KIND: u64 = 16;
const RECURSIVE: u32 = 1;
const ERROR_CHECKING: u32 = 2;
pub(super) const LAST_KIND: u32 = 3;
const DESTROYED: u32 = u32::MAX;

/// The note of a held mutex or spin lock.
const HELD: u32 = 1;

fn init(m: &mut Machine) -> Flow<u128> {
    let kind = match m.pointer(1)? {
        Address(0) => 0,
        attributes => m.read_value(attributes, 4)? as u32,
    };
    set_up(m, kind)
}

fn set_up(m: &mut Machine, kind: u32) -> Flow<u128> {
    let mutex = m.pointer(0)?;
    if held::holds(m, mutex) {
        return Err(m.misuse("a mutex is initialised while it is locked", mutex));
    }
    m.write_value(mutex, 4, 0u8)?;
    m.write_value(mutex.offset(KIND), 4, kind)?;
    Ok(0)
}

fn destroy(m: &mut Machine) -> Flow<u128> {
    let mutex = m.pointer(0)?;
    kind(m)?;
    if m.read_value(mutex, 4)? != 0 {
        return Err(m.misuse("a mutex is destroyed while it is locked", mutex));
    }
    m.write_value(mutex.offset(KIND), 4, DESTROYED).map(|()| 0)
}

/// `(mutex)`: its kind, if it can be used.
pub(super) fn kind(m: &mut Machine) -> Flow<u128> {
    let mutex = m.pointer(0)?;
    match m.read_value(mutex.offset(KIND), 4)? as u32 {
        kind @ ..=LAST_KIND => Ok(kind.into()),
        DESTROYED => Err(m.misuse("a mutex is used after it was destroyed", mutex)),
        _ => Err(m.misuse("a mutex is used that was not initialised", mutex)),
    }
}

fn lock(b: &mut Builder, patience: Patience) {
    let [mutex] = parameters();
    let kind = b.native(kind, operands![mutex]);
    let is_held = b.native(held::note, operands![mutex]);
    b.when(is_held, |b| {
        let is_recursive = b.op(kind, Binary::Eq, RECURSIVE);
        b.when(is_recursive, |b| {
            hold(b, mutex);
            b.ret(0);
        });
        if patience != Try {
            let checks = b.op(kind, Binary::Eq, ERROR_CHECKING);
            b.when(checks, |b| b.ret(EDEADLK));
        }
    });
    if patience == Wait {
        split::enter(b, mutex, 0);
    }
    take(b, mutex, patience);
    hold(b, mutex);
    b.ret(0);
}

/// The attempt on a lock's word: what it read, and whether it succeeded.
pub(super) fn attempt(b: &mut Builder, lock: Reg) -> (Reg, Reg) {
    held::acquiring(b, lock);
    b.compare_exchange(lock, 0, 1, 4, (Order::Acquire, Order::Relaxed), false)
}

pub(super) fn take(b: &mut Builder, mutex: Reg, patience: Patience) {
    held::note_attempt(b, mutex, patience);
    let (_, taken) = attempt(b, mutex);
    b.unless(taken, |b| held::busy(b, mutex, patience));
}

pub(super) fn hold(b: &mut Builder, lock: Reg) {
    b.native(held::add, operands![lock, HELD]);
}

/// Holds a lock once less, and tells whether that released it.
pub(super) fn let_go(b: &mut Builder, lock: Reg) -> Reg {
    let released = b.native(held::remove, operands![lock]);
    b.when(released, |b| {
        held::releasing(b, lock);
        b.atomic_store(lock, 0, 4, Order::Release);
    });
    released
}

fn unlock(b: &mut Builder) {
    let [mutex] = parameters();
    split::leave(b, mutex);
    let check =
        |m: &mut Machine| check_held(m, "a mutex is unlocked by a thread that does not hold it");
    let error = b.native(check, operands![mutex]);
    b.when(error, |b| b.ret(error));
    let_go(b, mutex);
    b.ret(0);
}

/// `(mutex)`: 0 if the thread holds it; else an error, where the mutex's kind promises one.
pub(super) fn check_held(m: &mut Machine, complaint: &str) -> Flow<u128> {
    let mutex = m.pointer(0)?;
    if held::holds(m, mutex) {
        return Ok(0);
    }
    match kind(m)? as u32 {
        RECURSIVE | ERROR_CHECKING => int(EPERM),
        _ => Err(m.misuse(complaint, mutex)),
    }
}

fn spin_lock(b: &mut Builder, patience: Patience) {
    let [lock] = parameters();
    if patience == Wait {
        split::enter(b, lock, 0);
    }
    held::note_attempt(b, lock, patience);
    let (seen, taken) = attempt(b, lock);
    b.unless(taken, |b| {
        b.native(check_spin_word, operands![lock, seen]);
        if patience == Wait {
            b.native(|m| block(m, Reason::Spinning, 1), &[]);
        } else {
            held::busy(b, lock, patience);
        }
    });
    hold(b, lock);
    b.ret(0);
}

fn check_spin_word(m: &mut Machine) -> Flow<u128> {
    let lock = m.pointer(0)?;
    match m.unsigned(1)? {
        1 => Ok(0),
        _ => Err(m.misuse("a spin lock is used that was destroyed or not initialised", lock)),
    }
}

fn spin_unlock(b: &mut Builder) {
    let [lock] = parameters();
    split::leave(b, lock);
    let released = let_go(b, lock);
    let complain = |m: &mut Machine| {
        let lock = m.pointer(0)?;
        Err(m.misuse("a spin lock is unlocked by a thread that does not hold it", lock))
    };
    b.unless(released, |b| _ = b.native(complain, operands![lock]));
    b.ret(0);
}

fn spin_destroy(m: &mut Machine) -> Flow<u128> {
    let lock = m.pointer(0)?;
    if m.read_value(lock, 4)? != 0 {
        return Err(m.misuse("a spin lock is destroyed that is locked, or was destroyed", lock));
    }
    m.write_value(lock, 4, DESTROYED).map(|()| 0)
}

fn once(b: &mut Builder) {
    const RUNNING: u32 = 1;
    const DONE: u32 = 2;
    let [control, function] = parameters();
    // A machine with store buffers drains for each compare-and-swap, also for one that peeks.
    let is_stepwise = b.is_stepwise();
    b.when(is_stepwise, |b| {
        let seen = b.atomic_load(control, 4, Order::Acquire);
        let is_done = b.op(seen, Binary::Eq, DONE);
        b.when(is_done, |b| b.ret(0));
    });
    let orders = (Order::Acquire, Order::Acquire);
    let (seen, is_first) = b.compare_exchange(control, 0, RUNNING, 4, orders, false);
    b.when(is_first, |b| {
        b.call_back(function, &[]);
        b.atomic_store(control, DONE, 4, Order::Release);
        b.ret(0);
    });
    let is_done = b.op(seen, Binary::Eq, DONE);
    b.unless(is_done, Builder::park);
    b.ret(0);
}
