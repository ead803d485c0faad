//! Litmus tests on real processors and GPUs. Depends on `litmus` and `source`.
//!
//! [`cpu`] writes a test as a C program, which it compiles and runs. [`gpu`] writes one as PTX, and
//! launches that through NVIDIA's driver. Both give a [`Tally`] of raw final states, which an
//! [`Expectation`] holds against what a model allows. docs/run.md has the design.

pub mod cpu;
pub mod gpu;
mod judge;
mod tally;

pub use judge::{Expectation, Row, Standing, Trial};
pub use tally::{Amount, Course, Tally};

/// Says whether to give up. What was counted until then is kept.
pub type Stop<'s> = &'s (dyn Fn() -> bool + Sync);

/// The first line of every file that is generated, after the sign for a comment.
pub const MARK: &str = "// Written by weakmem run";

/// A user's text, as one word that can stand in a comment, a string or the name of a file.
pub fn harmless(text: &str) -> String {
    let keep = |c: char| if c.is_ascii_alphanumeric() || "+-._:".contains(c) { c } else { '_' };
    text.chars().map(keep).take(200).collect()
}
