//! Branches of optimised code.
//!
//! LLVM merges the two tests of `a || b` into one branch. A counted spin, such as that of Rust's
//! `Mutex`, is recognised only if its read and its count each have their own, so they are parted.

use super::{Lowered, Lowering};
use crate::ir::{Operation, Typed};
use bytecode::{BlockId, Terminator};

impl Lowering<'_> {
    pub(super) fn short_circuit(
        &mut self,
        condition: &Typed,
        then: BlockId,
        otherwise: BlockId,
    ) -> Lowered<Terminator> {
        let Some(Operation::Select { condition: first, then: if_true, otherwise: if_false }) =
            self.body.operation(condition)
        else {
            return Ok(Terminator::Branch { condition: self.scalar(condition)?, then, otherwise });
        };
        let mut target = |second: &Typed| -> Lowered<BlockId> {
            Ok(match second.literal() {
                Some(0) => otherwise,
                Some(_) => then,
                None => {
                    let condition = self.scalar(second)?;
                    self.out.empty_block(Terminator::Branch { condition, then, otherwise })
                }
            })
        };
        let (then, otherwise) = (target(if_true)?, target(if_false)?);
        Ok(Terminator::Branch { condition: self.scalar(first)?, then, otherwise })
    }
}
