//! Locals, loads, stores and atomic operations.

use super::value::{Scalar, format, scalars, width, widths};
use super::{Lowered, Lowering, Operands, unsupported};
use crate::ir::{self, Parameter, Type, Typed};
use bytecode::{Binary, CompareExchange, Float, Loading, Op, Operand, Rmw, Width};
use graph::Order;

/// The size of an atomic access to so many bytes, if there is such an access.
pub fn atomic_size(bytes: u128) -> Lowered<u8> {
    match bytes {
        1 | 2 | 4 | 8 | 16 => Ok(bytes as u8),
        _ => unsupported(format!("an atomic operation on {bytes} bytes")),
    }
}

fn atomic_size_of(ty: &Type) -> Lowered<u8> {
    match widths(ty)?[..] {
        [width] if width.0 % 8 == 0 => atomic_size((width.0 / 8).into()),
        _ => unsupported(format!("an atomic operation on {ty}")),
    }
}

/// The offsets and widths of the accesses that move a value to or from memory.
fn pieces(ty: &Type) -> Lowered<Vec<(u64, Width)>> {
    let scalars = scalars(ty)?;
    if ty.is_bit_packed() {
        let bits = scalars.len() as u64 * u64::from(width(ty)?.0);
        let piece = |start: u64| (start / 8, Width((bits - start).min(128) as u8));
        return Ok((0..bits).step_by(128).map(piece).collect());
    }
    let placed = |Scalar { offset, width }| Some((offset?, width));
    match scalars.into_iter().map(placed).collect() {
        Some(pieces) => Ok(pieces),
        None => unsupported("an access to an aggregate that holds a vector of bits"),
    }
}

impl Lowering<'_> {
    pub(super) fn alloca(
        &mut self,
        element: &Type,
        count: Option<&Typed>,
        align: u64,
    ) -> Lowered<Operand> {
        let stride = u128::from(element.size());
        let largest = Width::POINTER.mask();
        let size = match count.map(|count| self.parts(count)).transpose()?.as_deref() {
            Some(&[(Operand::Const(count), _)]) => {
                Operand::Const(count.saturating_mul(stride).min(largest))
            }
            Some(&[(count, width)]) => {
                // A size that wraps must not pass for a small one.
                let (count, stride) =
                    (self.out.resize(count, width, Width::POINTER), Operand::Const(stride));
                let wraps = self.out.binary(Binary::UMulOverflows, Width::POINTER, count, stride);
                let size = self.out.binary(Binary::Mul, Width::POINTER, count, stride);
                self.out.select(wraps, Operand::Const(largest), size)
            }
            _ => Operand::Const(stride),
        };
        Ok(self.out.compute(|dst| Op::Alloca { dst, size, align: align as u32 }))
    }

    /// Makes the callee's own copy of a parameter that is passed by value in memory.
    pub(super) fn copy_byval(&mut self, parameter: &Parameter) {
        let (Some(ty), Some(&[from])) =
            (&parameter.passing.byval, self.values[parameter.local.0].as_deref())
        else {
            return;
        };
        self.set_site(self.unit.site(self.body.locals[parameter.local.0].offset));
        let size = Operand::Const(ty.size().into());
        let align = parameter.passing.align.unwrap_or(ty.align().min(1 << 31)) as u32;
        let to = self.out.compute(|dst| Op::Alloca { dst, size, align });
        self.out.emit(Op::Copy { to, from, size });
        self.values[parameter.local.0] = Some(vec![to]);
    }

    pub(super) fn load(&mut self, address: Operand, ty: &Type, how: Loading) -> Lowered<Operands> {
        if matches!(how, Loading::Atomic(_)) {
            return Ok(vec![self.out.load(address, atomic_size_of(ty)?, how)]);
        }
        let mut parts = Vec::new();
        for (offset, width) in pieces(ty)? {
            let (address, size) = (self.out.offset(address, offset), width.0.div_ceil(8));
            let bytes = self.out.load(address, size, how);
            parts.push((self.out.resize(bytes, Width(size * 8), width), width));
        }
        Ok(self.out.repack(&parts, &widths(ty)?))
    }

    pub(super) fn store(
        &mut self,
        address: Operand,
        value: &Typed,
        order: Option<Order>,
    ) -> Lowered<()> {
        if order.is_some() {
            atomic_size_of(&value.ty)?;
        }
        let (offsets, widths): (Vec<u64>, Vec<Width>) = pieces(&value.ty)?.into_iter().unzip();
        let parts = self.parts(value)?;
        for (index, piece) in self.out.repack(&parts, &widths).into_iter().enumerate() {
            let address = self.out.offset(address, offsets[index]);
            self.out.store(address, piece, widths[index].0.div_ceil(8), order);
        }
        Ok(())
    }

    pub(super) fn rmw(
        &mut self,
        op: Rmw,
        address: &Typed,
        operand: &Typed,
        order: Order,
    ) -> Lowered<Operand> {
        let size = atomic_size_of(&operand.ty)?;
        let floating = matches!(op, Rmw::FloatAdd | Rmw::FloatSub);
        if floating && !matches!(format(&operand.ty)?, Float::Single | Float::Double) {
            return unsupported(format!("atomic arithmetic on {}", operand.ty));
        }
        let (address, operand) = (self.scalar(address)?, self.scalar(operand)?);
        Ok(self.out.compute(|dst| Op::Rmw { dst, op, address, operand, size, order }))
    }

    pub(super) fn compare_exchange(&mut self, exchange: &ir::CompareExchange) -> Lowered<Operands> {
        let (old, stored) = (self.out.register(), self.out.register());
        let exchange = CompareExchange {
            old,
            stored,
            address: self.scalar(&exchange.address)?,
            expected: self.scalar(&exchange.expected)?,
            new: self.scalar(&exchange.new)?,
            size: atomic_size_of(&exchange.new.ty)?,
            success: exchange.success,
            failure: exchange.failure,
            // `std` only tries again, so its spurious failures would multiply executions for nothing.
            weak: exchange.weak && !self.precompiled,
        };
        self.out.emit(Op::CompareExchange(exchange.into()));
        Ok(vec![Operand::Reg(old), Operand::Reg(stored)])
    }
}
