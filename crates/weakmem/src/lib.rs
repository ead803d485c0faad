//! Is this concurrent code right on weakly ordered memory?
//!
//! [`load`] a program, [`check`] it, and show the [`Outcome`] with a [`Report`]:
//!
//! ```
//! use weakmem::{Model, Monitor, Report, Request, Settings};
//!
//! let request = Request { files: vec!["../../examples/spin_lock.c".into()], ..Request::default() };
//! let program = weakmem::load(&request)?.program;
//! let outcome = weakmem::check(&program, &Settings::new(Model::Rc11), &Monitor::default())?;
//! let report = Report::new(&outcome, Model::Rc11, Some(&*program))?;
//! assert!(report.text(false).starts_with("ok"));
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```
//!
//! Each other question has a module: [`stateful`] and [`proof`] for programs that never end,
//! [`mending`] for repairs, [`linearizability`] for libraries,
//! [`simulator`] and [`comparison`] for litmus tests and models, and
//! [`hardware`], [`coherence`], [`traces`] and [`runner`] for processors.
//!
//! Nothing here prints, exits or handles signals. Bad input is a [`Diagnostic`], and a bug in the
//! checked program is an outcome. A [`Monitor`] stops a search from another thread. Deeply nested
//! input needs [`with_large_stack`].
//!
//! The binaries add arguments, limits and an exit status. This crate may depend on every other.

pub mod coherence;
#[doc(hidden)]
pub mod command;
pub mod comparison;
pub mod execution;
pub mod hardware;
pub mod linearizability;
pub mod mending;
pub mod proof;
pub mod runner;
pub mod simulator;
pub mod stateful;
pub mod traces;

pub use bytecode::{Frontend, Volatile};
pub use explore::{Monitor, Observer, Progress, Settings, Stealing};
pub use graph::{
    Bound, Census, Counts, Cut, ErrorKind, Growth, Outcome, Problem, Reduction, Reductions,
    Samples, ScheduleBound, Verdict, Witness,
};
pub use llvm::{Loaded, Request, Test, TestTarget, load, load_tests};
pub use model::{AnyModel, Checker, Model, ModelFiles};
pub use report::{Report, Telling};
pub use source::{Diagnostic, FileKind, Location};
pub use vm::{Options, PanicRule};

use std::sync::Arc;

/// The manual's page, so that its examples are run.
#[cfg(doctest)]
#[doc = include_str!("../library.md")]
struct Manual;

/// Runs `work` on a thread with a stack of 256 MB, as the command line does. Models, and the types
/// and constants of programs, are read by recursion. Only the pages in use cost memory.
///
/// # Errors
/// Those of `work`; or no thread can be started.
pub fn with_large_stack<T: Send>(
    work: impl FnOnce() -> Result<T, Diagnostic> + Send,
) -> Result<T, Diagnostic> {
    std::thread::scope(|scope| {
        let builder = std::thread::Builder::new().stack_size(command::supervise::STACK_BYTES);
        let thread = builder
            .spawn_scoped(scope, work)
            .map_err(|error| Diagnostic::new(format!("cannot start a thread: {error}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Explores every execution of a program, or up to the first error.
///
/// # Errors
/// A witness is held against the model's axioms by code that did not find it. One that fails is a
/// fault in weakmem, and is never passed off as a violation.
pub fn check(
    program: &Arc<dyn Frontend>,
    settings: &Settings<'_>,
    monitor: &Monitor,
) -> Result<Outcome, Diagnostic> {
    let outcome = in_step(explore::check(program, settings, monitor), monitor.progress());
    if let Verdict::Violation(witness) = &outcome.verdict {
        settings.model.confirms(witness).map_err(|why| {
            let (kind, model) = (witness.kind.name(), settings.model.name());
            internal_error(&format!("the search reported a {kind} that {model} rejects: {why}"))
        })?;
        if settings.refinement.filter.as_ref().is_some_and(|it| !it.confirms(witness)) {
            return Err(internal_error("the search reported an error that the filter rejects"));
        }
    }
    Ok(outcome)
}

/// As [`check`], under a model of any kind, which takes the place of `settings.model` and its
/// refinement.
///
/// # Errors
/// As for [`check`].
pub fn check_under(
    model: &AnyModel,
    program: &Arc<dyn Frontend>,
    settings: &Settings<'_>,
    monitor: &Monitor,
) -> Result<Outcome, Diagnostic> {
    allow_bound(model, settings.bound)?;
    let settings =
        Settings { model: model.nearest(), refinement: model.refinement(), ..settings.clone() };
    match &model.checker {
        Checker::Tuned(_) | Checker::Filtered(..) => check(program, &settings, monitor),
        Checker::General(analysed) => general::check(analysed, program, &settings, monitor)
            .map_err(|error| match error {
                general::Error::Refused(diagnostic) => diagnostic,
                general::Error::Unconfirmed(why) => internal_error(&format!(
                    "the search reported an error that {} rejects: {why}",
                    model.name
                )),
            }),
    }
}

/// Refuses a bound on schedules under a model whose executions are not those of schedules.
fn allow_bound(model: &AnyModel, bound: Option<ScheduleBound>) -> Result<(), Diagnostic> {
    let is_sc = matches!(model.checker, Checker::Tuned(_)) && model.nearest() == Model::Sc;
    match bound {
        Some(bound) if !is_sc => Err(Diagnostic::new(format!(
            "--{} bounds the interleavings of threads, and `{}` has executions that are no \
             interleaving: pass --model sc, or leave the bound out",
            bound.name(),
            model.name
        ))),
        _ => Ok(()),
    }
}

/// An estimate is of the search that was cut, which need not be the first. So are the counts by it.
fn in_step(mut outcome: Outcome, last: Progress) -> Outcome {
    if outcome.estimate.is_some() {
        *outcome.with_reuse.as_mut().unwrap_or(&mut outcome.counts) = last.counts;
    }
    outcome
}

/// A fault in weakmem itself, worded so that nobody takes it for one in their program.
pub fn internal_error(cause: &str) -> Diagnostic {
    Diagnostic::new(format!(
        "internal error: {cause}\nThis is a bug in weakmem, and says nothing about your program. \
         Please report it, with the command and its input."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counts_beside_an_estimate_are_those_of_the_same_search() {
        let [first, last] = [900, 7].map(|complete| Counts { complete, blocked: 0 });
        let after = |estimate, with_reuse| {
            let verdict = Verdict::Inconclusive(Cut::Timeout);
            let outcome = Outcome { estimate, with_reuse, ..Outcome::new(verdict, first) };
            let outcome = in_step(outcome, Progress { counts: last, estimate, samples: None });
            (outcome.counts, outcome.with_reuse)
        };
        assert_eq!(after(Some(100.0), None), (last, None));
        assert_eq!(after(Some(100.0), Some(first)), (first, Some(last)));
        assert_eq!(after(None, None), (first, None));
    }
}
