//! `malloc` and its kin. An allocation never fails, unless its size overflows.
//!
//! Addresses are not reused, except for the sizes in [`Options::reuse`](crate::Options). There
//! `free` adds the block to a log, and an allocation may claim any block in it. As in C11, the
//! `free` then synchronises with that allocation and with no other.

use super::Body::{Emitted, Rust};
use super::arguments::{EINVAL, ENOMEM, int, pointer};
use super::emit::{Emit, choose, keep_books, operands, parameters};
use super::{Table, runtime};
use crate::Ending;
use crate::dependency::Direction;
use crate::machine::{Flow, Machine};
use crate::state::Pool;
use crate::value::Value;
use bytecode::{Binary, Builder, Op, Operand, Reg, Rmw, Width};
use graph::{Address, Choice, Order};

pub(super) const TABLE: Table = &[
    ("malloc", Emitted(1, malloc)),
    ("calloc", Emitted(2, calloc)),
    ("realloc", Emitted(2, |b| resize(b, b.parameter(1)))),
    ("reallocarray", Emitted(3, reallocarray)),
    ("aligned_alloc", Emitted(2, aligned_alloc)),
    ("memalign", Emitted(2, aligned_alloc)),
    ("posix_memalign", Emitted(3, posix_memalign)),
    ("free", Emitted(1, |b| free(b, b.parameter(0)))),
    ("malloc_usable_size", Rust(size_of_block)),
    ("strdup", Emitted(1, |b| copy_string(b, u64::MAX))),
    ("strndup", Emitted(2, |b| copy_string(b, b.parameter(1)))),
    ("__VERIFIER_malloc", Emitted(1, malloc)),
    ("__VERIFIER_malloc_aligned", Emitted(2, aligned_alloc)),
    ("__VERIFIER_free", Emitted(1, |b| free(b, b.parameter(0)))),
];

/// The address of a new block.
pub(super) fn allocate(b: &mut Builder, size: Reg, align: impl Into<Operand>, zeroed: bool) -> Reg {
    let (block, align, done) = (b.register(), align.into(), b.block());
    let log = b.native(log_of, operands![size]);
    b.when(log, |b| {
        let count = b.atomic_load(log, 8, Order::Relaxed);
        let pick = |m: &mut Machine| m.unsigned(0).and_then(|n| choose(m, Choice::Reuse, n + 1));
        let place = b.native(pick, operands![count]);
        b.when(place, |b| {
            let slot = slot(b, log, place);
            let freed = b.rmw(Rmw::Exchange, slot, 0, 8, Order::Acquire);
            b.unless(freed, |b| b.discard(1));
            let misaligned = b.op(freed, Binary::URem, align);
            b.when(misaligned, |b| b.discard(0));
            b.native(reuse, operands![freed, size, zeroed]);
            b.set(block, freed);
            b.jump(done);
        });
    });
    let fresh = b.native(fresh, operands![size, align, zeroed]);
    b.set(block, fresh);
    b.enter(done);
    block
}

/// The slot of a log at a place counted from 1.
fn slot(b: &mut Builder, log: Reg, place: Reg) -> Reg {
    let offset = b.op(place, Binary::Mul, 8);
    b.offset(log, offset)
}

/// The log of freed blocks of a size, or null if that size is not reused.
fn log_of(m: &mut Machine) -> Flow<u128> {
    let size = m.word(0)?;
    let index = m.program.options().reuse.iter().position(|&reused| reused == size);
    index.map_or(Ok(0), |index| pointer(runtime::freed(index)))
}

fn fresh(m: &mut Machine) -> Flow<u128> {
    let (size, align) = (m.word(0)?, m.word(1)?);
    let pool = if m.word(2)? == 0 { Pool::Heap } else { Pool::ZeroedHeap };
    pointer(m.allocate(pool, size, align)?)
}

fn reuse(m: &mut Machine) -> Flow<u128> {
    let (block, size) = (m.pointer(0)?, m.word(1)?);
    let byte = if m.word(2)? == 0 { Value::UNDEFINED } else { Value::ZERO };
    let origin = m.origin();
    m.announce(Direction::Write, block);
    m.memory.allocate(block, size, origin).map_err(|it| m.denied(it))?;
    m.fill(block, byte, size).map(|()| 0)
}

fn malloc(b: &mut Builder) {
    let block = allocate(b, b.parameter(0), 16, false);
    b.ret(block);
}

/// The product of two sizes. If it overflows, the function returns null.
fn product(b: &mut Builder, count: Reg, size: Reg) -> Reg {
    let overflows = b.op(count, Binary::UMulOverflows, size);
    b.when(overflows, |b| fail(b, ENOMEM));
    b.op(count, Binary::Mul, size)
}

fn fail(b: &mut Builder, error: i32) {
    b.native(|m| m.int(0).and_then(|error| m.fail(error)), operands![error]);
    b.ret(0);
}

fn calloc(b: &mut Builder) {
    let [count, size] = parameters();
    let size = product(b, count, size);
    let block = allocate(b, size, 16, true);
    b.ret(block);
}

fn aligned_alloc(b: &mut Builder) {
    let [align, size] = parameters();
    let valid = b.native(|m| Ok(m.word(0)?.is_power_of_two().into()), operands![align]);
    b.unless(valid, |b| fail(b, EINVAL));
    let block = allocate(b, size, align, false);
    b.ret(block);
}

fn posix_memalign(b: &mut Builder) {
    let [result, align, size] = parameters();
    let check = |m: &mut Machine| {
        let align = m.word(0)?;
        int(if align.is_power_of_two() && align >= 8 { 0 } else { EINVAL })
    };
    let error = b.native(check, operands![align]);
    b.when(error, |b| b.ret(error));
    let block = allocate(b, size, align, false);
    b.store(result, block, 8);
    b.ret(0);
}

fn reallocarray(b: &mut Builder) {
    let [_, count, size] = parameters();
    let size = product(b, count, size);
    resize(b, size);
}

/// `realloc`. The block always moves, so a stale pointer to it is always caught.
fn resize(b: &mut Builder, size: Reg) {
    let [old] = parameters();
    let old_size = b.native(size_of_block, operands![old]);
    b.when(old, |b| {
        b.unless(size, |b| {
            free(b, old);
            b.ret(0);
        });
    });
    let new = allocate(b, size, 16, false);
    let shrinks = b.op(size, Binary::ULt, old_size);
    let kept = b.select(shrinks, size, old_size);
    b.push(Op::Copy { to: new.into(), from: old.into(), size: kept.into() });
    free(b, old);
    b.ret(new);
}

fn size_of_block(m: &mut Machine) -> Flow<u128> {
    let (block, origin) = (m.pointer(0)?, m.origin());
    if block.0 == 0 {
        return Ok(0);
    }
    m.memory.size_of(block, origin).map(u128::from).map_err(|it| m.denied(it))
}

pub(super) fn free(b: &mut Builder, block: Reg) {
    let log = b.native(release, operands![block]);
    b.when(log, |b| {
        keep_books(b);
        let place = b.rmw(Rmw::Add, log, 1, 8, Order::Relaxed);
        b.update(place, Binary::Add, Width::POINTER, 1);
        let slot = slot(b, log, place);
        b.atomic_store(slot, block, 8, Order::Release);
    });
}

/// Ends a block, and gives the log that it belongs in, if any.
fn release(m: &mut Machine) -> Flow<u128> {
    let block = m.pointer(0)?;
    if block.0 == 0 {
        return Ok(0);
    }
    let mut log = 0;
    if !m.program.options().reuse.is_empty() {
        m.arguments[0] = Value::new(size_of_block(m)?);
        log = log_of(m)?;
    }
    end(m, block, Ending::Free).map(|()| log)
}

pub(super) fn end(m: &mut Machine, block: Address, ending: Ending) -> Flow {
    let origin = m.origin();
    m.watch.effect();
    m.announce_free(block);
    m.memory.end(block, ending, origin).map_err(|it| m.denied(it))
}

/// `strdup`, of at most `limit` characters.
fn copy_string(b: &mut Builder, limit: impl Into<Operand>) {
    let ([text], limit) = (parameters(), limit.into());
    let measure = |m: &mut Machine| {
        let (text, limit) = (m.pointer(0)?, m.word(1)?);
        Ok(m.string_at(text, limit)?.len() as u128)
    };
    let length = b.native(measure, operands![text, limit]);
    let size = b.op(length, Binary::Add, 1);
    let block = allocate(b, size, 16, false);
    b.push(Op::Copy { to: block.into(), from: text.into(), size: length.into() });
    let end = b.offset(block, length);
    b.store(end, 0, 1);
    b.ret(block);
}
