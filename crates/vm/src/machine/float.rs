//! Floating-point operations: the host's for `float` and `double`, `rustc_apfloat` for the rest.

use super::Machine;
use super::arithmetic::derived;
use crate::value::Value;
use bytecode::{Float, FloatOp, Width};
use rustc_apfloat::ieee::{Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as Soft, FloatConvert, Round, Status};
use std::cmp::Ordering;

/// Evaluates an expression with `$soft` as the software type of a format.
macro_rules! with_soft {
    ($format:expr, $soft:ident => $body:expr) => {
        with_soft!(@ $format, $soft, $body,
            Half Half, Single Single, Double Double, X87 X87DoubleExtended, Quad Quad)
    };
    (@ $format:expr, $soft:ident, $body:expr, $($variant:ident $type:ident),*) => {
        match $format {
            $(Float::$variant => {
                type $soft = $type;
                $body
            })*
        }
    };
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn float(&mut self, op: FloatOp, format: Float, left: Value, right: Value) -> Value {
        let (operand, result, unary) = match op {
            FloatOp::Compare { .. } => (width(format), Width(1), false),
            FloatOp::Convert(to) => (width(format), width(to), true),
            FloatOp::ToInteger { width: to, .. } => (width(format), to, true),
            FloatOp::FromInteger { width: from, .. } => (from, width(format), true),
            _ => (width(format), width(format), false),
        };
        let right = if unary { Value::ZERO } else { right };
        self.distinguish_all_in(left.bits);
        self.distinguish_all_in(right.bits);
        if matches!(op, FloatOp::FromInteger { .. }) && !self.is_stepwise {
            self.notice_scrambled(left.bits);
        }
        let (serial, mask) = (self.carried(left, right), operand.mask());
        if (left.undefined | right.undefined) & mask != 0 {
            return Value { serial, ..derived(0, result.mask(), [left, right]) };
        }
        Value { serial, ..Value::new(evaluate(op, format, left.bits & mask, right.bits & mask)) }
    }
}

pub(crate) fn width(format: Float) -> Width {
    with_soft!(format, F => Width(F::BITS as u8))
}

/// The nearest float to a number in C's decimal or hexadecimal notation, and whether it lies
/// outside the format's range.
pub(crate) fn parse(format: Float, text: &str) -> Option<(u128, bool)> {
    with_soft!(format, F => {
        let parsed = F::from_str_r(text, Round::NearestTiesToEven).ok()?;
        let out_of_range = parsed.status.intersects(Status::OVERFLOW | Status::UNDERFLOW);
        Some((parsed.value.to_bits(), out_of_range))
    })
}

/// The whole number that a float rounds to.
pub(crate) fn whole(format: Float, bits: u128, round: Round) -> u128 {
    with_soft!(format, F => F::from_bits(bits).round_to_integral(round).value.to_bits())
}

pub(crate) fn evaluate(op: FloatOp, format: Float, left: u128, right: u128) -> u128 {
    macro_rules! natively {
        ($float:ty, $bits:ty) => {{
            let (a, b) = (<$float>::from_bits(left as $bits), <$float>::from_bits(right as $bits));
            match op {
                FloatOp::Add => return (a + b).to_bits().into(),
                FloatOp::Sub => return (a - b).to_bits().into(),
                FloatOp::Mul => return (a * b).to_bits().into(),
                FloatOp::Div => return (a / b).to_bits().into(),
                FloatOp::Rem => return (a % b).to_bits().into(),
                FloatOp::Compare { .. } => return compares(op, a.partial_cmp(&b)),
                _ => {}
            }
        }};
    }
    match format {
        Float::Single => natively!(f32, u32),
        Float::Double => natively!(f64, u64),
        _ => {}
    }
    with_soft!(format, F => in_software::<F>(op, left, right))
}

fn compares(op: FloatOp, ordering: Option<Ordering>) -> u128 {
    let FloatOp::Compare { less, equal, greater, unordered } = op else { return 0 };
    u128::from(match ordering {
        Some(Ordering::Less) => less,
        Some(Ordering::Equal) => equal,
        Some(Ordering::Greater) => greater,
        None => unordered,
    })
}

fn in_software<F: FloatConvert<Quad>>(op: FloatOp, left: u128, right: u128) -> u128 {
    let (a, b) = (F::from_bits(left), F::from_bits(right));
    match op {
        FloatOp::Add => (a + b).value.to_bits(),
        FloatOp::Sub => (a - b).value.to_bits(),
        FloatOp::Mul => (a * b).value.to_bits(),
        FloatOp::Div => (a / b).value.to_bits(),
        FloatOp::Rem => a.c_fmod(b).value.to_bits(),
        FloatOp::Compare { .. } => compares(op, a.partial_cmp(&b)),
        FloatOp::Convert(to) => {
            // `Quad` holds every value of the others, so this rounds only once.
            let wide: Quad = a.convert(&mut false).value;
            with_soft!(to, G => FloatConvert::<G>::convert(wide, &mut false).value.to_bits())
        }
        FloatOp::ToInteger { width, signed: true } => {
            a.to_i128(width.0.into()).value as u128 & width.mask()
        }
        FloatOp::ToInteger { width, signed: false } => a.to_u128(width.0.into()).value,
        FloatOp::FromInteger { width, signed: true } => {
            F::from_i128(width.signed(left)).value.to_bits()
        }
        FloatOp::FromInteger { signed: false, .. } => F::from_u128(left).value.to_bits(),
    }
}
