//! Splitting a branch on `a || b` or `a && b` that LLVM has made a `select` of.
//!
//! In optimised code a counted spin leaves by one branch, on "it succeeded, or the count ran out".
//! The analysis of such loops needs the two apart. A branch on an undefined value is an error where
//! a `select` may be none, so the first half must come from an atomic read.

use crate::visit::{Assigns, Reads};
use bytecode::{Binary, Block, BlockId, Function, Instruction, Loading, Op, Operand, Terminator};

pub(crate) fn run(function: &mut Function) {
    for index in 0..function.blocks.len() {
        let (block, second) = (&function.blocks[index], BlockId(function.blocks.len() as u32));
        if let Some([first, end]) = halves(block, second) {
            let site = block.site;
            function.blocks[index].end = first;
            function.blocks.push(Block { body: Vec::new(), end, site });
        }
    }
}

/// The new end of a block, and that of the block `second` which it may lead to.
fn halves(block: &Block, second: BlockId) -> Option<[Terminator; 2]> {
    let Terminator::Branch { condition, then, otherwise } = block.end else { return None };
    let assigns = |op: &Op, operand: Operand| {
        let mut found = false;
        op.assigns(|reg| found |= Operand::Reg(reg) == operand);
        found
    };
    let place = block.body.iter().rposition(|it| assigns(&it.op, condition))?;
    let Op::Select { condition: left, then: if_set, otherwise: if_clear, .. } =
        block.body[place].op
    else {
        return None;
    };
    let (right, arms) = match (if_set, if_clear) {
        (Operand::Const(1), right) => (right, (then, second)),
        (right, Operand::Const(0)) => (right, (second, otherwise)),
        _ => return None,
    };
    let is_kept = |it| !block.body[place..].iter().any(|later| assigns(&later.op, it));
    (was_read(&block.body[..place], left) && is_kept(left) && is_kept(right)).then_some([
        Terminator::Branch { condition: left, then: arms.0, otherwise: arms.1 },
        Terminator::Branch { condition: right, then, otherwise },
    ])
}

/// Whether instructions compute an operand from their atomic reads and constants alone.
fn was_read(body: &[Instruction], operand: Operand) -> bool {
    let mut known = Vec::new();
    for op in body.iter().map(|it| &it.op) {
        let mut is_known = true;
        match op {
            Op::Load { how: Loading::Atomic(_), .. } | Op::Rmw { .. } | Op::CompareExchange(_) => {}
            // A shift by too much is undefined.
            Op::Binary { op: Binary::Shl | Binary::LShr | Binary::AShr, .. } => is_known = false,
            Op::Move { .. } | Op::Unary { .. } | Op::Binary { .. } => {
                op.operands(|it| is_known &= matches!(it, Operand::Const(_)) || known.contains(it));
            }
            _ => is_known = false,
        }
        op.assigns(|reg| {
            known.retain(|it| *it != Operand::Reg(reg));
            known.extend(is_known.then_some(Operand::Reg(reg)));
        });
    }
    known.contains(&operand)
}
