//! `qsort` and `bsearch`. They call back, so they are bytecode.

use crate::library::Body::Emitted;
use crate::library::Table;
use crate::library::emit::{Emit, operands, parameters};
use bytecode::{Binary, Builder, Op, Operand, Reg, Width};

pub(super) const TABLE: Table = &[
    ("qsort", Emitted(4, |b| sort(b, 0.into()))),
    ("qsort_r", Emitted(5, |b| sort(b, b.parameter(4).into()))),
    ("bsearch", Emitted(5, search)),
];

fn copy(b: &mut Builder, to: Reg, from: Reg, size: Reg) {
    b.push(Op::Copy { to: to.into(), from: from.into(), size: size.into() });
}

fn advance(b: &mut Builder, reg: Reg, by: Reg) {
    b.update(reg, Binary::Add, Width::POINTER, by);
}

/// `min(start + length, end)`
fn end_of_run(b: &mut Builder, start: Reg, length: Reg, end: Reg) -> Reg {
    let full = b.offset(start, length);
    let fits = b.op(full, Binary::ULt, end);
    b.select(fits, full, end)
}

/// A merge sort from the bottom up. It is stable, as glibc's is.
fn sort(b: &mut Builder, context: Operand) {
    let [base, count, size] = parameters();
    let total = b.op(count, Binary::Mul, size);
    let (end, spare, run) = (b.offset(base, total), b.alloca(total), b.variable(size));
    b.repeat(|b, passes| {
        let unsorted = b.op(run, Binary::ULt, total);
        b.jump_unless(unsorted, passes.exit);
        let (start, out) = (b.variable(base), b.variable(spare));
        b.repeat(|b, pairs| {
            let middle = end_of_run(b, start, run, end);
            let stop = end_of_run(b, middle, run, end);
            merge(b, [start, middle, stop], out, context);
            b.set(start, stop);
            let is_last = b.op(stop, Binary::Eq, end);
            b.jump_if(is_last, pairs.exit);
        });
        copy(b, base, spare, total);
        advance(b, run, run);
    });
}

/// Merges two neighbouring runs to `out`, which moves on.
fn merge(b: &mut Builder, [start, middle, stop]: [Reg; 3], out: Reg, context: Operand) {
    let [_, _, size, compare] = parameters();
    let (left, right) = (b.variable(start), b.variable(middle));
    b.repeat(|b, this| {
        for (next, end) in [(left, middle), (right, stop)] {
            let is_spent = b.op(next, Binary::Eq, end);
            b.jump_if(is_spent, this.exit);
        }
        let order = b.call_back(compare, operands![left, right, context]);
        let takes_left = b.binary(Binary::SLe, Width(32), order, 0);
        let take = |b: &mut Builder, from: Reg| {
            copy(b, out, from, size);
            advance(b, from, size);
        };
        b.if_else(takes_left, |b| take(b, left), |b| take(b, right));
        advance(b, out, size);
    });
    for (next, end) in [(left, middle), (right, stop)] {
        let rest = b.op(end, Binary::Sub, next);
        copy(b, out, next, rest);
        advance(b, out, rest);
    }
}

fn search(b: &mut Builder) {
    let [key, base, count, size, compare] = parameters();
    let (low, high) = (b.variable(0), b.variable(count));
    b.repeat(|b, this| {
        let has_more = b.op(low, Binary::ULt, high);
        b.jump_unless(has_more, this.exit);
        let sum = b.op(low, Binary::Add, high);
        let middle = b.op(sum, Binary::LShr, 1);
        let offset = b.op(middle, Binary::Mul, size);
        let element = b.offset(base, offset);
        let order = b.call_back(compare, operands![key, element]);
        b.unless(order, |b| b.ret(element));
        let is_before = b.binary(Binary::SLt, Width(32), order, 0);
        let next = b.op(middle, Binary::Add, 1);
        b.if_else(is_before, |b| b.set(high, middle), |b| b.set(low, next));
    });
    b.ret(0);
}
