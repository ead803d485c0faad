//! Thin wrappers: functions that are only another name for fences, or for one atomic access.

use crate::code::body::Body;
use bytecode::{Binary, Block, BlockId, Op, Operand, Terminator, UNWOUND};

/// A function of more blocks is not thin.
const MOST_BLOCKS: usize = 256;

/// What an instruction or a function does. The later prevails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// It only computes, on registers and locals.
    None,
    /// Besides, it makes fences.
    Fences,
    /// Besides, it makes one atomic access, whose address and operands are parameters as they came.
    Access,
    More,
}

impl Effect {
    fn then(self, next: Effect) -> Effect {
        if self.min(next) == Effect::Access { Effect::More } else { self.max(next) }
    }

    /// Of an atomic access with these operands.
    pub fn of_access(body: &Body, mut operands: impl Iterator<Item = Operand>) -> Effect {
        if operands.all(|it| body.is_parameter(it)) { Effect::Access } else { Effect::More }
    }

    /// Of an instruction that is no call.
    pub fn of(body: &Body, op: &Op) -> Effect {
        let access = |operands: &[Operand]| Effect::of_access(body, operands.iter().copied());
        let is_local = |address| body.cell(address).is_some();
        match *op {
            Op::Fence(_) => Effect::Fences,
            Op::Load { address, .. } | Op::Store { address, .. } if is_local(address) => {
                Effect::None
            }
            Op::Copy { to, from, .. } if is_local(to) && is_local(from) => Effect::None,
            Op::Load { address, how: bytecode::Loading::Atomic(_), .. } => access(&[address]),
            Op::Store { address, value, order: Some(_), .. }
            | Op::Rmw { address, operand: value, .. } => access(&[address, value]),
            Op::CompareExchange(ref it) => access(&[it.address, it.expected, it.new]),
            Op::Load { .. } | Op::Store { .. } | Op::Copy { .. } | Op::Fill { .. } => Effect::More,
            _ => Effect::None,
        }
    }
}

/// The most that a function does on a path by which it returns. Failed assertions and unwinding do
/// not count, and a loop is too much.
pub fn effect(body: &Body, of_op: &dyn Fn(&Op) -> Effect) -> Effect {
    let blocks = &body.function.blocks;
    if blocks.len() > MOST_BLOCKS {
        return Effect::More;
    }
    let mut walk = Walk { blocks, of_op, known: vec![None; blocks.len()] };
    walk.from(BlockId(0)).unwrap_or(Effect::More)
}

struct Walk<'a> {
    blocks: &'a [Block],
    of_op: &'a dyn Fn(&Op) -> Effect,
    known: Vec<Option<Option<Effect>>>,
}

impl Walk<'_> {
    /// `None` if no path from there returns.
    fn from(&mut self, BlockId(index): BlockId) -> Option<Effect> {
        let (index, blocks) = (index as usize, self.blocks);
        if let Some(known) = self.known[index] {
            return known;
        }
        // This is what a path finds that comes back.
        self.known[index] = Some(Some(Effect::More));
        let block = &blocks[index];
        let rest = match block.end {
            Terminator::Return(_) => Some(Effect::None),
            Terminator::Trap(_) | Terminator::Unsupported(_) => None,
            Terminator::Jump(next) => self.from(next),
            Terminator::Branch { otherwise, .. }
                if block.body.iter().any(|it| tests_unwinding(&it.op)) =>
            {
                self.from(otherwise)
            }
            Terminator::Branch { then, otherwise, .. } => self.from(then).max(self.from(otherwise)),
            Terminator::Switch { ref cases, default, .. } => {
                cases.iter().map(|it| it.1).chain([default]).filter_map(|it| self.from(it)).max()
            }
        };
        let whole =
            |rest| block.body.iter().map(|it| (self.of_op)(&it.op)).fold(rest, Effect::then);
        let whole = rest.map(whole);
        self.known[index] = Some(whole);
        whole
    }
}

pub fn tests_unwinding(op: &Op) -> bool {
    matches!(*op, Op::Binary { op: Binary::Eq, right: UNWOUND, .. })
}
