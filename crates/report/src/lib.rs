//! A verdict and its witness, as text for a programmer, as JSON for a script, and as a [`picture`]
//! that can be [`saved`]; and progress.
//!
//! Everything here returns a string, and the command line prints it. Output holds no timings but
//! herd7's `Time` line, so it can be diffed. Depends on `graph`, `model`, `bytecode` (for names and
//! lines), `compare`, `finite`, `linearize`, `litmus`, `monitor`, `repair`, `uarch`, `unbounded`, `uspec`, `simulate`
//! and `source`.

mod census;
mod checker;
pub mod comparison;
pub mod hardware;
mod history;
mod json;
pub mod mending;
pub mod picture;
mod progress;
pub mod proof;
pub mod protocol;
pub mod saved;
mod share;
pub mod simulation;
pub mod suite;
mod summary;
mod text;
pub mod traces;
mod weakenings;
mod witness;
mod words;

pub use json::refusal_json;
pub use progress::{Meter, tests_meter};
pub use text::{note_text, refusal_text, warning_text};
pub use witness::Telling;

use bytecode::Frontend;
use graph::{Outcome, Verdict};
use model::{AnyModel, Model};
use source::Diagnostic;

/// An outcome, ready to be shown.
pub struct Report<'a> {
    outcome: &'a Outcome,
    model: Model,
    /// The model that the user named, if `model` only stands in for it.
    named: Option<&'a AnyModel>,
    program: Option<&'a dyn Frontend>,
    telling: Telling,
    /// What `linearize` has checked.
    library: Option<&'a linearize::Account>,
    weakenings: Option<&'a repair::weaken::Weakenings>,
}

impl<'a> Report<'a> {
    /// There is no `program` if a limit cut the run before one was compiled.
    ///
    /// # Errors
    /// The search reached something unsupported: that is a refusal, and has no report.
    pub fn new(
        outcome: &'a Outcome,
        model: Model,
        program: Option<&'a dyn Frontend>,
    ) -> Result<Self, Diagnostic> {
        if let Verdict::Unsupported { origin, message } = &outcome.verdict {
            let location = words::locate(program, *origin);
            return Err(Diagnostic { location, message: words::demangled(program, message) });
        }
        Ok(Self {
            outcome,
            model,
            named: None,
            program,
            telling: Telling::default(),
            library: None,
            weakenings: None,
        })
    }

    /// The same report, with so much of a trace.
    #[must_use]
    pub fn with(self, telling: Telling) -> Self {
        Self { telling, ..self }
    }
}
