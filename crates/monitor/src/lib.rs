//! Whether a memory model allows a long trace. Depends on `litmus`, `model` and `source`.
//!
//! A `trace` and a model's `table` make a `problem`: steps, some of which must come before others.
//! The `search` looks for an order of them in which each read gets its value. `shape` turns a cat
//! model into a table, `why` explains a trace that has no order, and `litmus` writes it as a test.
//! docs/monitor.md has the design.
//!
//! ```
//! use weakmem_monitor::{Model, Trace, allows};
//!
//! let trace = Trace::parse("sb.axe", "0: v0 := 1\n0: v1 == 0\n1: v1 := 1\n1: v0 == 0")?;
//! assert!(allows(&trace, &Model::tso())? && !allows(&trace, &Model::sc())?);
//! # Ok::<(), source::Diagnostic>(())
//! ```

mod litmus;
mod problem;
mod search;
mod shape;
mod table;
mod trace;
pub mod why;

pub use litmus::{Dialect, Unwritable, litmus};
pub use shape::{Misfit, Shape};
pub use table::Model;
pub use trace::{Action, Mask, Operation, Reader, Trace};

use problem::{Memory, Problem, Timing};
use source::Diagnostic;

/// Whether the model allows the trace, or nothing if `stop` says so first.
///
/// # Errors
/// The trace reads a value that nobody stores.
pub fn decide(
    trace: &Trace,
    model: &Model,
    stop: &dyn Fn() -> bool,
) -> Result<Option<bool>, Diagnostic> {
    let memory = Memory::of(trace)?;
    let problem = Problem::new(trace, &memory, model);
    Ok(Timing::of(&problem, trace)
        .map_or(Some(false), |timing| search::has_order(&problem, &timing, stop)))
}

/// The same as [`decide`], however long it takes.
pub fn allows(trace: &Trace, model: &Model) -> Result<bool, Diagnostic> {
    decide(trace, model, &|| false).map(|it| it.expect("nothing stops it"))
}

/// Refuses a trace that reads a value that nobody stores.
pub fn check_sources(trace: &Trace) -> Result<(), Diagnostic> {
    Memory::of(trace).map(drop)
}
