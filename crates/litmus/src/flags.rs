//! The condition flags that an operation sets, as four bits: from the top N, Z, C and V.

use crate::{Size, Value};

/// Negative and zero.
pub(crate) fn of_result(size: Size, result: i64) -> i64 {
    i64::from(size.sign_extend(result) < 0) << 3 | i64::from(size.mask(result) == 0) << 2
}

/// Those of `a + b + carry`.
fn of_addition(size: Size, a: i64, b: i64, carry: bool) -> i64 {
    let result = a.wrapping_add(b).wrapping_add(carry.into());
    let sign = |bits: i64| bits >> (size.bits() - 1) & 1;
    let (carried, overflowed) =
        (sign(a & b | (a | b) & !result), sign((a ^ result) & (b ^ result)));
    of_result(size, result) | carried << 1 | overflowed
}

pub(crate) fn of_sum(size: Size, a: i64, b: i64) -> i64 {
    of_addition(size, a, b, false)
}

pub(crate) fn of_difference(size: Size, a: i64, b: i64) -> i64 {
    of_addition(size, a, !b, true)
}

/// Pointers and instructions are compared by their order, and each is above 0.
pub(crate) fn of_pointers(left: Value, right: Value) -> Option<i64> {
    let comparable =
        |value| matches!(value, Value::Address(_) | Value::Instruction(_) | Value::Integer(0));
    let order = left.cmp(&right) as i64;
    (comparable(left) && comparable(right)).then(|| of_difference(Size::Quad, order, 0))
}
