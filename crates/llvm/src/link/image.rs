//! The first bytes of a global, from its initialiser.

use crate::ir::{Cast, Operation, Typed, Value};
use crate::program::{Binding, Unit};
use bytecode::{Binary, Width};

/// How far into a global its last byte other than zero may lie.
const LIMIT: u64 = 1 << 28;

/// The bytes of an initialiser, up to the last that is not zero. Undefined ones are padding, which
/// is zero in a global.
pub fn image(unit: &Unit, value: &Typed) -> Result<Vec<u8>, String> {
    let mut image = Vec::new();
    write(unit, value, 0, &mut image).map(|()| image)
}

fn write(unit: &Unit, typed: &Typed, offset: u64, image: &mut Vec<u8>) -> Result<(), String> {
    let member = |index| offset + typed.ty.member(index).map_or(0, |(start, _)| start);
    match &typed.value {
        Value::Zero | Value::Undefined => Ok(()),
        _ if typed.ty.is_bit_packed() => Err(format!("a value of {} is not supported", typed.ty)),
        Value::Bytes(bytes) => put(bytes, offset, image),
        Value::Aggregate(members) => members
            .iter()
            .zip(0..)
            .try_for_each(|(value, index)| write(unit, value, member(index), image)),
        Value::Splat(_) if typed.ty.size() > LIMIT => Err(too_far()),
        Value::Splat(lane) => {
            let mut bytes = self::image(unit, lane)?;
            if bytes.is_empty() {
                return Ok(());
            }
            bytes.resize(lane.ty.size() as usize, 0);
            put(&bytes.repeat(typed.ty.lanes().unwrap_or(0) as usize), offset, image)
        }
        _ => put(&evaluate(unit, typed)?.to_le_bytes(), offset, image),
    }
}

fn too_far() -> String {
    format!("it has bytes other than zero after its first {} MiB", LIMIT >> 20)
}

/// Members come in rising order, so this appends.
fn put(bytes: &[u8], offset: u64, image: &mut Vec<u8>) -> Result<(), String> {
    let Some(last) = bytes.iter().rposition(|byte| *byte != 0) else { return Ok(()) };
    if offset + last as u64 >= LIMIT {
        return Err(too_far());
    }
    // In one step, or the last bytes after a long gap would double its room.
    image.reserve((offset as usize + last + 1).saturating_sub(image.len()));
    image.resize(offset as usize, 0);
    image.extend(&bytes[..=last]);
    Ok(())
}

fn width(typed: &Typed) -> Result<Width, String> {
    match typed.ty.bits() {
        Some(bits @ ..=128) => Ok(Width(bits as u8)),
        _ => Err(format!("a value of {} is not supported", typed.ty)),
    }
}

/// The value of a scalar constant. Of expressions, it takes those that a linker can relocate.
pub fn evaluate(unit: &Unit, typed: &Typed) -> Result<u128, String> {
    let refuse = |what: &str| Err(format!("{what} is not supported here"));
    let bits = match &typed.value {
        Value::Bits(bits) => *bits,
        Value::Zero | Value::Undefined => return Ok(0),
        Value::Symbol(symbol) => match unit.bindings[symbol.0] {
            Binding::Function(function) => function.address().0.into(),
            Binding::Data(address) => address.0.into(),
            Binding::ThreadLocal(_) => return refuse("the address of a thread-local"),
            Binding::Reserved => return refuse("the address of an intrinsic"),
        },
        Value::BlockAddress(function, label) => {
            let body = unit.module.body(*function).map_err(|error| error.message.clone())?;
            let block = body.labels.get(label);
            body.block_address(*block.ok_or(format!("the label `%{label}` is not defined"))?).into()
        }
        Value::Expression(operation) => match &**operation {
            Operation::Cast(Cast::Resize | Cast::Reinterpret, value) => evaluate(unit, value)?,
            Operation::Cast(Cast::SignExtend, value) => signed(unit, value)?,
            Operation::Address { base, constant, scaled } => {
                let start = evaluate(unit, base)?.wrapping_add((*constant).into());
                scaled.iter().try_fold(start, |sum, (index, stride)| {
                    signed(unit, index)
                        .map(|index| sum.wrapping_add(index.wrapping_mul((*stride).into())))
                })?
            }
            Operation::Binary(op, left, right) => {
                let (left, right) = (evaluate(unit, left)?, evaluate(unit, right)?);
                match op {
                    Binary::Add => left.wrapping_add(right),
                    Binary::Sub => left.wrapping_sub(right),
                    Binary::Mul => left.wrapping_mul(right),
                    Binary::And => left & right,
                    Binary::Or => left | right,
                    Binary::Xor => left ^ right,
                    Binary::Eq => (left == right).into(),
                    Binary::Ne => (left != right).into(),
                    _ => return refuse("this constant expression"),
                }
            }
            _ => return refuse("this constant expression"),
        },
        Value::Unsupported(what) => return refuse(what),
        _ => return refuse("an aggregate"),
    };
    Ok(bits & width(typed)?.mask())
}

fn signed(unit: &Unit, typed: &Typed) -> Result<u128, String> {
    Ok(width(typed)?.signed(evaluate(unit, typed)?) as u128)
}
