//! The scoped GPU dialects, PTX and OpenCL, with the meaning that Dartagnan gives them.

#[allow(dead_code)]
mod meeting;
mod scripts;

pub use meeting::Waits;
pub use scripts::{Script, Surroundings};

use crate::{Program, Settings, Test};
use source::Diagnostic;

impl Test {
    /// The flag of a test whose [`liveness`](Test::liveness) program has a witness.
    pub const NON_TERMINATION: &str = "non-termination";

    /// For a GPU test in which a thread may have to wait: a program whose condition is satisfied
    /// by the executions that never end. It runs under the same model as the test's own program.
    pub fn liveness(&self, _: &Settings) -> Result<Option<Program>, Diagnostic> {
        Ok(None)
    }
}
