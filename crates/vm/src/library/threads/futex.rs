//! Futexes. Each has a queue in the library's own memory, so a wake never touches the futex word.
//!
//! A queue is one word: the set of sleeping threads, and above it a count of wakes. Every sleep and
//! every wake changes it by a compare-and-swap, which puts them in one order, as the kernel's lock
//! does. Between reading the queue and joining it a waiter compares the word, by an
//! [informed](crate::Atomic::informed) load: so it sees what earlier wakers stored. All accesses
//! are relaxed, and order nothing else.
//!
//! A wait that ends with no wake decides so beforehand, and never joins the queue.
//!
//! Stepwise threads count no wakes: for them the informed load and the joining are one step.

use super::Patience::{Timed, Wait};
use super::{condition, own_bit};
use crate::library::arguments::{EAGAIN, EINVAL, ETIMEDOUT, pointer};
use crate::library::emit::{Emit, choose, keep_books, operands, parameters};
use crate::library::libc::system;
use crate::library::runtime;
use crate::library::syscall::Failure;
use crate::machine::{Flow, Machine};
use crate::state::Role;
use bytecode::{Binary, Builder, Operand, Reg, Width};
use graph::{Address, Choice, Order};

const WAIT: u32 = 0;
const WAKE: u32 = 1;
const WAIT_BITSET: u32 = 9;
pub(super) const PRIVATE: u32 = 128;
const CLOCK_REALTIME: u32 = 256;

pub(super) const QUEUE_SIZE: u8 = 16;
const ONE_WAKE: u128 = 1 << 64;

/// The system call, with its arguments in the kernel's order. It does not fall through.
pub(in crate::library) fn call(b: &mut Builder, arguments: [Reg; 6], failure: Failure) {
    let [word, operation, value, timeout, _, bitset] = arguments;
    let is_valid = b.native(is_valid, operands![word, operation, timeout, bitset]);
    b.unless(is_valid, |b| failure.report(b, EINVAL));
    let queue = b.native(queue, operands![word, operation]);
    let wakes = b.native(|m| Ok((command(m, 0)? == WAKE).into()), operands![operation]);
    b.when(wakes, |b| wake(b, queue, value));

    let seen = b.atomic_load(word, 4, Order::Relaxed);
    let differs = b.binary(Binary::Ne, Width(32), seen, value);
    b.when(differs, |b| failure.report(b, EAGAIN));
    let is_spurious = b.native(condition::wakes_spuriously, &[]);
    b.when(is_spurious, |b| b.ret(0));
    b.when(timeout, |b| {
        let times_out = b.native(|m| choose(m, Choice::Timeout, 2), &[]);
        b.when(times_out, |b| {
            b.native(run_out, operands![operation, timeout]);
            failure.report(b, ETIMEDOUT);
        });
    });
    enqueue(b, queue, (word, 4), value);
    b.if_else(timeout, |b| condition::sleep(b, Timed), |b| condition::sleep(b, Wait));
    b.ret(0);
}

/// `(word, size, low, high)`: a wait on an atomic of any size, for a caller that has just read this
/// value from it, and that reads it again afterwards. So a spurious return would show nothing.
pub(in crate::library) fn sleep_on(b: &mut Builder) {
    let [word, asked, low, high] = parameters();
    let high = b.binary(Binary::Shl, Width(128), high, 64);
    let value = b.binary(Binary::Or, Width(128), high, low);
    let queue = b.native(queue, operands![word, WAIT]);
    for size in [1, 2, 4, 8, 16] {
        let is_asked = b.binary(Binary::Eq, Width(32), asked, u32::from(size));
        b.when(is_asked, |b| {
            enqueue(b, queue, (word, size), value);
            condition::sleep(b, Wait);
            b.ret(0);
        });
    }
    b.native(|m| Err(m.unsupported("a wait on an atomic of this size")), &[]);
    b.ret(0);
}

/// `(word, most)`: wakes those in [`sleep_on`].
pub(in crate::library) fn wake_at(b: &mut Builder) {
    let [word, most] = parameters();
    keep_books(b);
    let queue = b.native(queue, operands![word, WAIT]);
    wake(b, queue, most);
}

/// The operation in an argument, without its flags.
fn command(m: &mut Machine, argument: usize) -> Flow<u32> {
    let operation = m.unsigned(argument)? & !PRIVATE;
    match operation {
        WAIT | WAKE | WAIT_BITSET => Ok(operation),
        _ if operation == WAIT_BITSET | CLOCK_REALTIME => Ok(WAIT_BITSET),
        _ => Err(m.unsupported(format!("the `futex` operation {operation}"))),
    }
}

/// The seconds of a `timespec`, rounded up, if it is valid.
fn seconds(m: &mut Machine, time: Address) -> Flow<Option<u64>> {
    let (seconds, nanoseconds) = (m.read_value(time, 8)?, m.read_value(time.offset(8), 8)?);
    let is_valid = seconds as i64 >= 0 && nanoseconds < 1_000_000_000;
    Ok(is_valid.then(|| seconds as u64 + u64::from(nanoseconds > 0)))
}

/// `(word, operation, timeout, bitset)`.
fn is_valid(m: &mut Machine) -> Flow<u128> {
    let command = command(m, 1)?;
    let timeout = if command == WAKE { Address(0) } else { m.pointer(2)? };
    let is_valid = m.pointer(0)?.0.is_multiple_of(4)
        && (command != WAIT_BITSET || m.unsigned(3)? != 0)
        && (timeout == Address(0) || seconds(m, timeout)?.is_some());
    Ok(is_valid.into())
}

/// `(word, operation)`. As in the kernel, private and shared calls on one word do not meet.
pub(super) fn queue(m: &mut Machine) -> Flow<u128> {
    let word = m.pointer(0)?.0;
    m.key_on(word.into());
    let key = word | u64::from(m.unsigned(1)? & PRIVATE != 0);
    match words_of(m, key) {
        Some(queue) => pointer(queue),
        None => Err(m.unsupported("a futex whose address has the same hash as another's")),
    }
}

/// The 16 bytes of the library's memory that belong to a key, unless another key has them.
pub(super) fn words_of(m: &Machine, key: u64) -> Option<Address> {
    let words = runtime::futex_queue(key);
    (*m.program.futexes().entry(words).or_insert(key) == key).then_some(words)
}

/// `(operation, timeout)`: lets the time of a wait pass.
fn run_out(m: &mut Machine) -> Flow<u128> {
    let timeout = m.pointer(1)?;
    let seconds = seconds(m, timeout)?.unwrap_or(0);
    let start = if command(m, 0)? == WAIT { system::now(m) } else { 0 };
    system::sleep_until(m, start.saturating_add(seconds));
    Ok(0)
}

/// Changes a queue, or leaves the call to the execution that read its later state at once.
fn replace(b: &mut Builder, queue: Reg, old: Reg, new: impl Into<Operand>) {
    let orders = (Order::Relaxed, Order::Relaxed);
    let (_, replaced) = b.compare_exchange(queue, old, new, QUEUE_SIZE, orders, false);
    b.unless(replaced, |b| b.discard(1));
}

fn enqueue(b: &mut Builder, queue: Reg, (word, size): (Reg, u8), value: Reg) {
    let old = b.atomic_load(queue, QUEUE_SIZE, Order::Relaxed);
    let inform = |m: &mut Machine| {
        m.role = Some(Role::Informed);
        Ok(0)
    };
    b.native(inform, &[]);
    let seen = b.atomic_load(word, size, Order::Relaxed);
    // The call's first load could have read the same.
    let differs = b.binary(Binary::Ne, Width(8 * size), seen, value);
    b.when(differs, |b| b.discard(1));
    let join = |m: &mut Machine| Ok(m.bits(0, u128::MAX)? | own_bit(m, 64)?);
    let new = b.native(join, operands![old]);
    replace(b, queue, old, new);
}

fn wake(b: &mut Builder, queue: Reg, most: Reg) {
    let old = b.atomic_load(queue, QUEUE_SIZE, Order::Relaxed);
    wake_from(b, queue, old, most);
}

/// Wakes threads of a queue that has just been read, and returns their number.
pub(super) fn wake_from(b: &mut Builder, queue: Reg, old: Reg, most: Reg) {
    let count = b.native(how_many, operands![old, most]);
    let pick = |m: &mut Machine| {
        let ways = subsets(m.word(0)?.count_ones(), m.unsigned(1)?);
        match u32::try_from(ways) {
            Ok(ways) => choose(m, Choice::Waiter, ways),
            Err(_) => Err(m.unsupported(format!("a wake with {ways} choices of threads"))),
        }
    };
    let place = b.native(pick, operands![old, count]);
    let select = |m: &mut Machine| Ok(subset(m.word(0)?, m.unsigned(1)?, m.word(2)?.into()).into());
    let chosen = b.native(select, operands![old, count, place]);
    let rest = b.binary(Binary::Xor, Width(128), old, chosen);
    let is_stepwise = b.is_stepwise();
    let change = b.select(is_stepwise, 0, Operand::Const(ONE_WAKE));
    let new = b.binary(Binary::Add, Width(128), rest, change);
    replace(b, queue, old, new);
    b.when(chosen, |b| condition::rouse(b, chosen));
    b.ret(count);
}

/// `(sleepers, most)`. The kernel wakes one thread before it looks at the limit, which is an `int`.
fn how_many(m: &mut Machine) -> Flow<u128> {
    Ok(m.word(0)?.count_ones().min(m.int(1)?.max(1) as u32).into())
}

/// The number of ways to take `count` out of `total`.
fn subsets(total: u32, count: u32) -> u128 {
    (0..count).fold(1, |ways, taken| {
        ways * u128::from(total.saturating_sub(taken)) / u128::from(taken + 1)
    })
}

/// Of the subsets of `set` with `count` members, the one at `place`.
fn subset(mut set: u64, mut count: u32, mut place: u128) -> u64 {
    let mut chosen = 0;
    while count > 0 {
        let lowest = 1 << set.trailing_zeros();
        set ^= lowest;
        match place.checked_sub(subsets(set.count_ones(), count - 1)) {
            Some(later) => place = later,
            None => (chosen, count) = (chosen | lowest, count - 1),
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_subset_has_one_place() {
        let set = 0b1011_0110u64;
        for count in 0..=5 {
            let mut found = Vec::from_iter((0..subsets(5, count)).map(|it| subset(set, count, it)));
            found.sort_unstable();
            let all = (0..=set).filter(|it| it & !set == 0 && it.count_ones() == count);
            assert_eq!(found, Vec::from_iter(all));
        }
    }
}
