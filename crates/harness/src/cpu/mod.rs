//! A test as a C program for a processor.
//!
//! The program is the runtime in `runtime/`, which is the same for all tests, and the test's own
//! part: a function for each thread (`routine` for C, `assembly` for the rest), and `tables` that
//! describe its memory. It prints a `log`. A [`Host`] compiles and runs it.

mod assembly;
mod frame;
mod host;
mod isa;
mod log;
mod routine;
mod tables;

pub use host::{Built, Host};

use crate::{MARK, harmless};
use litmus::Architecture;
use litmus::executable::{Executable, Threads};
use source::Diagnostic;

const HEADER: &str = include_str!("../../runtime/harness.h");
const RUNTIME: &str = concat!(
    include_str!("../../runtime/state.c"),
    "\n",
    include_str!("../../runtime/placement.c"),
    "\n",
    include_str!("../../runtime/instance.c"),
    "\n",
    include_str!("../../runtime/main.c"),
);

/// The processor that a test in assembly needs, by the name that Rust has for it.
pub fn processor(architecture: Architecture) -> Option<&'static str> {
    match architecture {
        Architecture::X86 | Architecture::X86_64 => Some("x86_64"),
        Architecture::AArch64 => Some("aarch64"),
        Architecture::RiscV => Some("riscv64"),
        _ => None,
    }
}

/// The C program of one test.
#[derive(Clone, Debug)]
pub struct Harness {
    test: Executable,
    /// All but the header and the runtime.
    code: String,
    /// Of the code. It ties a log to the test that made it.
    fingerprint: String,
}

impl Harness {
    /// # Errors
    /// The test is too large, or is in a language for which there is no harness.
    pub fn new(test: Executable) -> Result<Harness, Diagnostic> {
        let (mut code, frames) = match (&test.threads, test.architecture) {
            (Threads::Routines(threads), Architecture::C) => routine::functions(&test, threads)?,
            (Threads::Assembly(threads), Architecture::X86 | Architecture::X86_64) => {
                assembly::functions::<isa::X86>(&test, threads)?
            }
            (Threads::Assembly(threads), Architecture::AArch64) => {
                assembly::functions::<isa::AArch64>(&test, threads)?
            }
            (Threads::Assembly(threads), Architecture::RiscV) => {
                assembly::functions::<isa::RiscV>(&test, threads)?
            }
            _ => return Err(refusal(&test, "there is no harness for this language on a CPU")),
        };
        code += &tables::tables(&test, &frames)?;
        let fingerprint = format!("{:x}", md5::compute(&code));
        code += &tables::summary(&test, &fingerprint);
        Ok(Harness { test, code, fingerprint })
    }

    /// The whole program, in one file.
    pub fn standalone(&self) -> String {
        format!(
            "{MARK}: the harness of the test {}\n\
             // Build: cc -O2 -pthread FILE.c\n\
             // Run:   ./a.out [RUNS [MILLISECONDS [SEED]]] > FILE.log\n\
             // Judge: weakmem run TEST --logs FOLDER\n\n{HEADER}\n{}\n{RUNTIME}",
            harmless(&self.test.name),
            self.code
        )
    }
}

/// Of the test as a whole.
fn refusal(test: &Executable, message: impl Into<String>) -> Diagnostic {
    Diagnostic::at(&test.file, test.line, message)
}
