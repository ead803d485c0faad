//! What assembly dialects share when a test is exported for a machine.

use super::Register;
use super::assembly::Target;
use crate::Program;
use crate::executable::RegisterId;

/// What a dialect may need to spell one instruction.
pub(crate) struct Export<'a> {
    pub program: &'a Program,
    /// The instruction as it is hashed.
    pub text: &'a str,
    /// How many instructions its thread has.
    pub end: usize,
    /// The machine's number for a general register.
    pub general: fn(Register) -> Option<RegisterId>,
}

impl Export<'_> {
    pub fn target(&self, target: Target) -> Result<usize, String> {
        let index = usize::try_from(target.index).ok().filter(|&it| it <= self.end);
        index.ok_or_else(|| "it jumps out of its thread".into())
    }
}
