//! Operations with no effect, on scalars and lane by lane on vectors.

use super::emit::ZERO;
use super::value::{format, scalars, width, widths};
use super::wide::is_wide;
use super::{Lowered, Lowering, Operands, unsupported};
use crate::ir::{Cast, Operation, Type, Typed};
use bytecode::{Binary, FloatOp, Operand, Unary, Width};

impl Lowering<'_> {
    pub(super) fn pure(&mut self, operation: &Operation, ty: &Type) -> Lowered<Operands> {
        Ok(match operation {
            Operation::Binary(op, left, right) => {
                let width = width(&left.ty)?;
                let pairs = self.value(left)?.into_iter().zip(self.value(right)?);
                pairs.map(|(left, right)| self.out.binary(*op, width, left, right)).collect()
            }
            Operation::Float(op, left, right) => {
                let format = format(&left.ty)?;
                let pairs = self.value(left)?.into_iter().zip(self.value(right)?);
                pairs.map(|(left, right)| self.out.float(*op, format, left, right)).collect()
            }
            Operation::Negate(value) => {
                let width = width(ty)?;
                let sign = Operand::Const(1 << (width.0 - 1));
                let lanes = self.value(value)?.into_iter();
                lanes.map(|lane| self.out.binary(Binary::Xor, width, lane, sign)).collect()
            }
            Operation::Cast(Cast::Resize, value) if is_wide(&value.ty) => {
                vec![self.truncate_wide(value, ty)?]
            }
            Operation::Cast(cast, value) => self.cast(*cast, value, ty)?,
            Operation::Select { condition, then, otherwise } => {
                let (then, otherwise) = (self.value(then)?, self.value(otherwise)?);
                let conditions = self.spread(condition, then.len())?;
                (0..then.len())
                    .map(|i| self.out.select(conditions[i], then[i], otherwise[i]))
                    .collect()
            }
            Operation::Freeze(value) if self.precompiled => {
                let parts = self.parts(value)?.into_iter();
                parts.map(|(part, width)| self.out.unary(Unary::Freeze, width, part)).collect()
            }
            Operation::Freeze(value) => {
                let frozen = |part| if matches!(part, Operand::Undefined(_)) { ZERO } else { part };
                self.value(value)?.into_iter().map(frozen).collect()
            }
            Operation::Address { base, constant, scaled } => {
                self.address(base, *constant, scaled, ty)?
            }
            Operation::ExtractValue { aggregate, first } => {
                let rest = self.value(aggregate)?.into_iter().skip(*first as usize);
                rest.take(ty.scalars() as usize).collect()
            }
            Operation::InsertValue { aggregate, member, first } => {
                let (mut all, member) = (self.value(aggregate)?, self.value(member)?);
                all.iter_mut().skip(*first as usize).zip(member).for_each(|(old, new)| *old = new);
                all
            }
            Operation::ExtractElement { vector, index } => {
                let lanes = self.value(vector)?;
                vec![self.lane(&lanes, self::width(ty)?, index)?]
            }
            Operation::InsertElement { vector, element, index } => {
                let (lanes, element) = (self.value(vector)?, self.scalar(element)?);
                let (index, width) = (self.scalar(index)?, width(&index.ty)?);
                let choose = |(lane, place)| self.choose(index, width, place, element, lane);
                lanes.into_iter().zip(0..).map(choose).collect()
            }
            Operation::Shuffle { left, right, mask } => {
                let (lanes, width) = ([self.value(left)?, self.value(right)?].concat(), width(ty)?);
                let pick = |index| match index {
                    Operand::Const(index) if index < lanes.len() as u128 => {
                        Ok(lanes[index as usize])
                    }
                    Operand::Reg(_) => unsupported("a shuffle whose mask is not constant"),
                    _ => Ok(Operand::Undefined(width)),
                };
                self.value(mask)?.into_iter().map(pick).collect::<Lowered<_>>()?
            }
            Operation::Unsupported(what) => return unsupported(what),
            _ => return unsupported("this operation in this place"),
        })
    }

    /// `then` if the index is `place`.
    fn choose(
        &mut self,
        index: Operand,
        width: Width,
        place: u128,
        then: Operand,
        otherwise: Operand,
    ) -> Operand {
        match index {
            Operand::Const(index) if index == place => then,
            Operand::Const(_) => otherwise,
            _ if place > width.mask() => otherwise,
            _ => {
                let here = self.out.binary(Binary::Eq, width, index, Operand::Const(place));
                self.out.select(here, then, otherwise)
            }
        }
    }

    fn lane(&mut self, lanes: &[Operand], lane_width: Width, index: &Typed) -> Lowered<Operand> {
        let (index, width) = (self.scalar(index)?, width(&index.ty)?);
        let choose =
            |chosen, (lane, place): (&Operand, _)| self.choose(index, width, place, *lane, chosen);
        Ok(lanes.iter().zip(0..).fold(Operand::Undefined(lane_width), choose))
    }

    fn cast(&mut self, cast: Cast, value: &Typed, ty: &Type) -> Lowered<Operands> {
        let (from, to) = (width(&value.ty)?, width(ty)?);
        let lanes = self.value(value)?.into_iter();
        let (op, format) = match cast {
            Cast::Resize => return Ok(lanes.map(|lane| self.out.resize(lane, from, to)).collect()),
            Cast::SignExtend => {
                return Ok(lanes.map(|lane| self.out.resize_signed(lane, from, to)).collect());
            }
            Cast::Reinterpret => {
                let parts: Vec<_> = lanes.map(|lane| (lane, from)).collect();
                return Ok(self.out.repack(&parts, &widths(ty)?));
            }
            Cast::FloatToFloat => (FloatOp::Convert(format(ty)?), format(&value.ty)?),
            Cast::FloatToInteger { signed } => {
                (FloatOp::ToInteger { width: to, signed }, format(&value.ty)?)
            }
            Cast::IntegerToFloat { signed } => {
                (FloatOp::FromInteger { width: from, signed }, format(ty)?)
            }
        };
        Ok(lanes.map(|lane| self.out.float(op, format, lane, ZERO)).collect())
    }

    fn address(
        &mut self,
        base: &Typed,
        constant: u64,
        scaled: &[(Typed, u64)],
        ty: &Type,
    ) -> Lowered<Operands> {
        let count = scalars(ty)?.len();
        let mut addresses = self.spread(base, count)?;
        for (index, stride) in scaled {
            let width = width(&index.ty)?;
            for (address, index) in addresses.iter_mut().zip(self.spread(index, count)?) {
                let mut bytes = self.out.resize_signed(index, width, Width::POINTER);
                if *stride != 1 {
                    let stride = Operand::Const((*stride).into());
                    bytes = self.out.binary(Binary::Mul, Width::POINTER, bytes, stride);
                }
                *address = self.out.binary(Binary::Add, Width::POINTER, *address, bytes);
            }
        }
        Ok(addresses.into_iter().map(|address| self.out.offset(address, constant)).collect())
    }
}
