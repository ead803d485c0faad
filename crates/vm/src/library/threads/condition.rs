//! Condition variables. The first word is the set of sleeping threads.
//!
//! A waiter adds itself to the set, unlocks, and parks on a word of its own, so the variable may be
//! destroyed as soon as the set is empty. All accesses are relaxed: only the mutex orders anything.
//! A wait that ends with no signal decides so beforehand, and never joins the set.

use super::Patience::{self, Timed, Wait};
use super::{mutex, own_bit, time_out};
use crate::library::Body::{Emitted, Rust, Standard};
use crate::library::arguments::{ETIMEDOUT, pointer};
use crate::library::emit::{Emit, choose, operands, parameters};
use crate::library::{Table, runtime};
use crate::machine::{Flow, Machine};
use bytecode::{Binary, Builder, Reg, Rmw, Width};
use graph::{Bound, Choice, Order, ThreadId};

pub(super) const TABLE: Table = &[
    ("pthread_cond_init", Rust(init)),
    ("pthread_cond_destroy", Rust(destroy)),
    ("pthread_cond_wait", Emitted(2, |b| wait(b, Wait))),
    ("pthread_cond_timedwait", Emitted(2, |b| wait(b, Timed))),
    ("pthread_cond_clockwait", Emitted(2, |b| wait(b, Timed))),
    ("pthread_cond_signal", Emitted(1, signal)),
    ("pthread_cond_broadcast", Emitted(1, broadcast)),
    ("cnd_init", Rust(init)),
    ("cnd_destroy", Rust(destroy)),
    ("cnd_wait", Standard(2, |b| wait(b, Wait))),
    ("cnd_timedwait", Standard(2, |b| wait(b, Timed))),
    ("cnd_signal", Standard(1, signal)),
    ("cnd_broadcast", Standard(1, broadcast)),
];

/// Where the word is that `destroy` sets.
const DESTROYED: u64 = 8;

fn init(m: &mut Machine) -> Flow<u128> {
    let variable = m.pointer(0)?;
    m.write_value(variable, 8, 0u8)?;
    m.write_value(variable.offset(DESTROYED), 4, 0u8).map(|()| 0)
}

fn check(m: &mut Machine) -> Flow<u128> {
    let variable = m.pointer(0)?;
    match m.read_value(variable.offset(DESTROYED), 4)? {
        0 => Ok(0),
        _ => Err(m.misuse("a condition variable is used after it was destroyed", variable)),
    }
}

fn destroy(m: &mut Machine) -> Flow<u128> {
    let variable = m.pointer(0)?;
    check(m)?;
    if m.read_value(variable, 8)? != 0 {
        return Err(
            m.misuse("a condition variable is destroyed while a thread waits on it", variable)
        );
    }
    m.write_value(variable.offset(DESTROYED), 4, 1u8).map(|()| 0)
}

fn wait(b: &mut Builder, patience: Patience) {
    let [variable, lock] = parameters();
    b.native(check, operands![variable]);
    let check_held = |m: &mut Machine| {
        mutex::check_held(m, "a thread waits on a condition variable without holding the mutex")
    };
    let error = b.native(check_held, operands![lock]);
    b.when(error, |b| b.ret(error));
    b.native(|m| m.before_sleep().map(|()| 0), &[]);

    let status = b.variable(0);
    let unsignalled = b.native(wakes_spuriously, &[]);
    if patience == Timed {
        b.unless(unsignalled, |b| {
            let times_out = b.native(|m| choose(m, Choice::Timeout, 2), &[]);
            b.when(times_out, |b| {
                time_out(b);
                b.set(status, ETIMEDOUT);
            });
            b.set(unsignalled, times_out);
        });
    }
    b.unless(unsignalled, |b| {
        let bit = b.native(|m| own_bit(m, 64), &[]);
        b.rmw(Rmw::Or, variable, bit, 8, Order::Relaxed);
    });
    let released = mutex::let_go(b, lock);
    b.unless(unsignalled, |b| sleep(b, patience));
    b.when(released, |b| {
        b.native(mutex::kind, operands![lock]);
        mutex::take(b, lock, Wait);
    });
    mutex::hold(b, lock);
    b.ret(status);
}

pub(super) fn wakes_spuriously(m: &mut Machine) -> Flow<u128> {
    if m.was_spurious() {
        m.set_spurious(false);
        m.memory.bounded(Bound::SpuriousWake);
        return Ok(0);
    }
    choose(m, Choice::SpuriousWake, 2)
}

/// Parks the thread until it is roused.
pub(super) fn sleep(b: &mut Builder, patience: Patience) {
    let word = b.native(|m| pointer(runtime::wakes(m.id)), &[]);
    let is_new = |m: &mut Machine| {
        let wakes = m.unsigned(0)?;
        Ok((std::mem::replace(&mut m.private_mut().wakes, wakes) != wakes).into())
    };
    let note_wake = |m: &mut Machine| {
        m.private_mut().wakes ^= u32::from(m.counters.last_reading.is_some());
        Ok(0)
    };
    let (woken, is_stepwise) = (b.register(), b.is_stepwise());
    b.if_else(
        is_stepwise,
        |b| {
            let orders = (Order::Relaxed, Order::Relaxed);
            let (_, taken) = b.compare_exchange(word, 1, 0, 4, orders, false);
            b.native(note_wake, &[]);
            b.set(woken, taken);
        },
        |b| {
            let wakes = b.atomic_load(word, 4, Order::Relaxed);
            let is_new = b.native(is_new, operands![wakes]);
            b.set(woken, is_new);
        },
    );
    // A timed wait that nobody ends runs out, and another execution has that.
    b.unless(woken, |b| if patience == Timed { b.discard(1) } else { b.park() });
}

/// The sleeping threads. If there are none, the function returns.
fn sleepers(b: &mut Builder, variable: Reg) -> Reg {
    b.native(check, operands![variable]);
    let sleepers = b.atomic_load(variable, 8, Order::Relaxed);
    b.unless(sleepers, |b| b.ret(0));
    sleepers
}

/// Removes `chosen` from the set, and wakes them.
fn wake(b: &mut Builder, variable: Reg, sleepers: Reg, chosen: Reg) {
    let rest = b.op(sleepers, Binary::Xor, chosen);
    let orders = (Order::Relaxed, Order::Relaxed);
    let (_, removed) = b.compare_exchange(variable, sleepers, rest, 8, orders, false);
    b.unless(removed, |b| b.discard(1));
    rouse(b, chosen);
    b.ret(0);
}

/// Ends the sleep of a set of threads, which is not empty.
pub(super) fn rouse(b: &mut Builder, chosen: Reg) {
    b.repeat(|b, this| {
        let lowest =
            |m: &mut Machine| pointer(runtime::wakes(ThreadId(m.word(0)?.trailing_zeros() as u8)));
        let word = b.native(lowest, operands![chosen]);
        b.rmw(Rmw::Add, word, 1, 4, Order::Relaxed);
        let below = b.op(chosen, Binary::Sub, 1);
        b.update(chosen, Binary::And, Width::POINTER, below);
        b.jump_unless(chosen, this.exit);
    });
}

fn signal(b: &mut Builder) {
    let [variable] = parameters();
    let sleepers = sleepers(b, variable);
    let pick =
        |m: &mut Machine| m.word(0).and_then(|set| choose(m, Choice::Waiter, set.count_ones()));
    let place = b.native(pick, operands![sleepers]);
    let member = |m: &mut Machine| {
        let (set, place) = (m.word(0)?, m.word(1)? as usize);
        Ok((0..64).map(|bit| set & 1 << bit).filter(|&bit| bit != 0).nth(place).unwrap_or(0).into())
    };
    let chosen = b.native(member, operands![sleepers, place]);
    wake(b, variable, sleepers, chosen);
}

fn broadcast(b: &mut Builder) {
    let [variable] = parameters();
    let sleepers = sleepers(b, variable);
    wake(b, variable, sleepers, sleepers);
}
