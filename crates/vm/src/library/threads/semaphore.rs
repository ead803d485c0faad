//! Unnamed semaphores. The first word holds the value, and above it a count of posts that keeps
//! its values apart. Stepwise threads leave that at 0.

use super::Patience::{self, Timed, Try, Wait};
use super::time_out;
use crate::library::Body::{Emitted, Rust};
use crate::library::Table;
use crate::library::arguments::{EAGAIN, EINVAL, ETIMEDOUT};
use crate::library::emit::{Emit, operands, parameters};
use crate::machine::{Flow, Machine};
use bytecode::{Binary, Builder, Rmw};
use graph::Order;

pub(super) const TABLE: Table = &[
    ("sem_init", Rust(init)),
    ("sem_destroy", Rust(destroy)),
    ("sem_post", Emitted(1, post)),
    ("sem_wait", Emitted(1, |b| wait(b, Wait))),
    ("sem_trywait", Emitted(1, |b| wait(b, Try))),
    ("sem_timedwait", Emitted(1, |b| wait(b, Timed))),
    ("sem_clockwait", Emitted(1, |b| wait(b, Timed))),
    ("sem_getvalue", Emitted(2, value)),
];

/// Where the word is that is 1 between `init` and `destroy`.
const LIVE: u64 = 8;

const ONE_POST: u64 = 1 << 32 | 1;

fn init(m: &mut Machine) -> Flow<u128> {
    let (semaphore, value) = (m.pointer(0)?, m.int(2)?);
    let Ok(value) = u32::try_from(value) else { return m.fail(EINVAL) };
    m.write_value(semaphore, 8, value)?;
    m.write_value(semaphore.offset(LIVE), 4, 1u8).map(|()| 0)
}

fn check(m: &mut Machine) -> Flow<u128> {
    let semaphore = m.pointer(0)?;
    match m.read_value(semaphore.offset(LIVE), 4)? {
        1 => Ok(0),
        _ => Err(m.misuse("a semaphore is used that was destroyed or not initialised", semaphore)),
    }
}

fn destroy(m: &mut Machine) -> Flow<u128> {
    let semaphore = m.pointer(0)?;
    check(m)?;
    m.write_value(semaphore.offset(LIVE), 4, 0u8).map(|()| 0)
}

fn post(b: &mut Builder) {
    let [semaphore] = parameters();
    b.native(check, operands![semaphore]);
    let is_stepwise = b.is_stepwise();
    let change = b.select(is_stepwise, 1, ONE_POST);
    b.rmw(Rmw::Add, semaphore, change, 8, Order::Release);
    b.ret(0);
}

fn wait(b: &mut Builder, patience: Patience) {
    let [semaphore] = parameters();
    b.native(check, operands![semaphore]);
    let seen = b.atomic_load(semaphore, 8, Order::Relaxed);
    let value = b.op(seen, Binary::And, u32::MAX);
    b.unless(value, |b| {
        if patience == Wait {
            return b.park();
        }
        if patience == Timed {
            time_out(b);
        }
        let error = if patience == Try { EAGAIN } else { ETIMEDOUT };
        let status = b.native(|m| m.int(0).and_then(|error| m.fail(error)), operands![error]);
        b.ret(status);
    });
    let less = b.op(seen, Binary::Sub, 1);
    let orders = (Order::Acquire, Order::Relaxed);
    let (_, taken) = b.compare_exchange(semaphore, seen, less, 8, orders, false);
    b.unless(taken, |b| b.discard(2));
    b.ret(0);
}

fn value(b: &mut Builder) {
    let [semaphore, result] = parameters();
    b.native(check, operands![semaphore]);
    let seen = b.atomic_load(semaphore, 8, Order::Relaxed);
    b.store(result, seen, 4);
    b.ret(0);
}
