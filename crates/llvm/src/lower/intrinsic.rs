//! LLVM's intrinsic functions, but for arithmetic.

use super::assembly::Barrier;
use super::emit::{ONE, ZERO};
use super::value::{width, widths};
use super::{Lowered, Lowering, Operands, Stop, unsupported};
use crate::ir::{Call, Type, Typed};
use bytecode::{Binary, Loading, Op, Operand, Terminator, Width};
use graph::Order;

#[derive(Clone, Copy)]
enum Intrinsic {
    /// It tells the optimiser or the processor something, and does nothing.
    Hint,
    /// It gives its first argument.
    Identity,
    Constant(u128),
    Copy,
    Fill,
    SaveStack,
    RestoreStack,
    Assume,
    ObjectSize,
    LoadRelative,
    TypeSelector,
    Trap(&'static str),
    Fence(Order),
    /// AArch64's, whose argument says which.
    Barrier,
    VaStart,
    VaCopy,
}

const INTRINSICS: &[(&str, Intrinsic)] = &[
    ("memcpy", Intrinsic::Copy),
    ("memcpy.inline", Intrinsic::Copy),
    ("memmove", Intrinsic::Copy),
    ("memset", Intrinsic::Fill),
    ("memset.inline", Intrinsic::Fill),
    ("eh.typeid.for", Intrinsic::TypeSelector),
    ("stacksave", Intrinsic::SaveStack),
    ("stackrestore", Intrinsic::RestoreStack),
    ("va_start", Intrinsic::VaStart),
    ("va_copy", Intrinsic::VaCopy),
    ("va_end", Intrinsic::Hint),
    ("lifetime.start", Intrinsic::Hint),
    ("lifetime.end", Intrinsic::Hint),
    ("invariant.start", Intrinsic::Hint),
    ("invariant.end", Intrinsic::Hint),
    ("experimental.noalias.scope.decl", Intrinsic::Hint),
    ("prefetch", Intrinsic::Hint),
    ("donothing", Intrinsic::Hint),
    ("sideeffect", Intrinsic::Hint),
    ("fake.use", Intrinsic::Hint),
    ("var.annotation", Intrinsic::Hint),
    ("x86.sse2.pause", Intrinsic::Hint),
    ("x86.avx.vzeroupper", Intrinsic::Hint),
    ("aarch64.hint", Intrinsic::Hint),
    ("aarch64.isb", Intrinsic::Hint),
    ("expect", Intrinsic::Identity),
    ("expect.with.probability", Intrinsic::Identity),
    ("threadlocal.address", Intrinsic::Identity),
    ("annotation", Intrinsic::Identity),
    ("ptr.annotation", Intrinsic::Identity),
    ("launder.invariant.group", Intrinsic::Identity),
    ("strip.invariant.group", Intrinsic::Identity),
    ("arithmetic.fence", Intrinsic::Identity),
    ("ssa.copy", Intrinsic::Identity),
    ("is.constant", Intrinsic::Constant(0)),
    // To nearest.
    ("flt.rounds", Intrinsic::Constant(1)),
    ("get.rounding", Intrinsic::Constant(1)),
    ("objectsize", Intrinsic::ObjectSize),
    ("load.relative", Intrinsic::LoadRelative),
    ("assume", Intrinsic::Assume),
    ("trap", Intrinsic::Trap("__builtin_trap was reached")),
    ("debugtrap", Intrinsic::Trap("__builtin_debugtrap was reached")),
    ("ubsantrap", Intrinsic::Trap("a check for undefined behaviour failed")),
    ("x86.sse2.mfence", Intrinsic::Fence(Order::SeqCst)),
    ("x86.sse2.lfence", Intrinsic::Fence(Order::Acquire)),
    ("x86.sse.sfence", Intrinsic::Fence(Order::Release)),
    ("aarch64.dmb", Intrinsic::Barrier),
    ("aarch64.dsb", Intrinsic::Barrier),
];

/// Splits an intrinsic's name into what it does, without `llvm.`, and the types that it is for.
pub fn split(name: &str) -> Option<(&str, &str)> {
    let name = name.strip_prefix("llvm.")?;
    let is_type = |rest: &str| {
        let mut letters = rest.chars();
        let (first, second) = (letters.next(), letters.next());
        matches!((first, second), (Some('i' | 'f' | 'p' | 'v' | 'a'), Some('0'..='9')))
    };
    let end = name.match_indices('.').find(|(dot, _)| is_type(&name[dot + 1..]));
    Some(end.map_or((name, ""), |(dot, _)| (&name[..dot], &name[dot + 1..])))
}

pub fn find<T: Copy>(table: &[(&str, T)], stem: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == stem).map(|(_, value)| *value)
}

impl Lowering<'_> {
    pub(super) fn intrinsic(&mut self, name: &str, call: &Call, ty: &Type) -> Lowered<Operands> {
        let arguments: Vec<&Typed> = call.arguments.iter().map(|(value, _)| value).collect();
        let stem = split(name).map_or("", |(stem, _)| stem);
        if let Some(intrinsic) = find(INTRINSICS, stem)
            && let Some(results) = self.general_intrinsic(intrinsic, &arguments, ty)?
        {
            return Ok(results);
        }
        let families = [
            Self::integer_intrinsic,
            Self::vector_intrinsic,
            Self::float_vector_intrinsic,
            Self::processor_intrinsic,
        ];
        for family in families {
            if let Some(results) = family(self, stem, &arguments, ty)? {
                return Ok(results);
            }
        }
        let results = self.float_intrinsic(name, &arguments, ty)?;
        results.map_or_else(|| unsupported(format!("the intrinsic `{name}`")), Ok)
    }

    /// `None` if the arguments are not the intrinsic's.
    fn general_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        arguments: &[&Typed],
        ty: &Type,
    ) -> Lowered<Option<Operands>> {
        let result = match (intrinsic, arguments) {
            (Intrinsic::Hint, _) => vec![ZERO; widths(ty)?.len()],
            (Intrinsic::Identity, [value, ..]) if value.ty == *ty => self.value(value)?,
            (Intrinsic::Constant(value), _) => vec![Operand::Const(value)],
            (Intrinsic::SaveStack, []) => vec![self.out.compute(|dst| Op::SaveStack { dst })],
            // The size is never known: that is 0 as a lower bound, and all ones as an upper one.
            (Intrinsic::ObjectSize, [_, lower, ..]) => {
                vec![if self.scalar(lower)? == ONE {
                    ZERO
                } else {
                    Operand::Const(width(ty)?.mask())
                }]
            }
            (Intrinsic::TypeSelector, [type_info]) => {
                let type_info = self.scalar(type_info)?;
                vec![self.selector(type_info)]
            }
            (Intrinsic::LoadRelative, [table, offset]) => vec![self.load_relative(table, offset)?],
            (Intrinsic::Trap(message), _) => return Err(Stop::Trap(message)),
            _ => return Ok(self.effect(intrinsic, arguments)?.then(Vec::new)),
        };
        Ok(Some(result))
    }

    /// False if the arguments are not the intrinsic's.
    fn effect(&mut self, intrinsic: Intrinsic, arguments: &[&Typed]) -> Lowered<bool> {
        let operands =
            arguments.iter().map(|value| self.scalar(value)).collect::<Lowered<Vec<_>>>()?;
        match (intrinsic, &operands[..]) {
            (Intrinsic::Copy, &[to, from, size, ..]) => self.out.emit(Op::Copy { to, from, size }),
            (Intrinsic::Fill, &[to, byte, size, ..]) => self.out.emit(Op::Fill { to, byte, size }),
            (Intrinsic::RestoreStack, &[mark]) => self.out.emit(Op::RestoreStack { mark }),
            (Intrinsic::VaStart, &[list]) => self.va_start(list),
            (Intrinsic::VaCopy, &[to, from]) => self.va_copy(to, from),
            (Intrinsic::Fence(order), []) => self.out.fence(order),
            // The low two bits say which accesses it orders. 4 to 7 do not reach other processors.
            (Intrinsic::Barrier, &[Operand::Const(option @ (1..4 | 8..16))]) => {
                let barrier = match option % 4 {
                    1 => Barrier::Loads,
                    2 => Barrier::Stores,
                    3 => Barrier::Fence(Order::SeqCst),
                    _ => return Ok(false),
                };
                return Ok(barrier.emit(&mut self.out, self.program).is_some());
            }
            (Intrinsic::Assume, &[condition]) => {
                let (then, otherwise) =
                    (self.out.block(), self.out.trap("the condition of __builtin_assume is false"));
                self.out.end(Terminator::Branch { condition, then, otherwise });
                self.out.enter(then);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// An entry of a table of 32-bit distances from the table's start.
    fn load_relative(&mut self, table: &Typed, offset: &Typed) -> Lowered<Operand> {
        let (table, bytes) = (self.scalar(table)?, self.scalar(offset)?);
        let bytes = self.out.resize_signed(bytes, width(&offset.ty)?, Width::POINTER);
        let entry = self.out.binary(Binary::Add, Width::POINTER, table, bytes);
        let distance = self.out.load(entry, 4, Loading::Value);
        let distance = self.out.resize_signed(distance, Width(32), Width::POINTER);
        Ok(self.out.binary(Binary::Add, Width::POINTER, table, distance))
    }
}
