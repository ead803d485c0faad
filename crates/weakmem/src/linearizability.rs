//! Whether a library meets its specification, for every client of up to so many calls.
//!
//! ```
//! use weakmem::linearizability::{self, BuiltIn, Specification, Task};
//! use weakmem::{Model, Monitor, Request, Settings, Verdict};
//!
//! let files = vec!["../../examples/libraries/michael_scott.c".into()];
//! let library = linearizability::load(&Request { files, ..Request::default() })?;
//! let mut task = Task::new(&library, &Specification::BuiltIn(BuiltIn::Queue), 3)?;
//! let outcome = linearizability::check(&mut task, &Settings::new(Model::Rc11), &Monitor::default())?;
//! assert!(matches!(outcome.verdict, Verdict::Ok));
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```

pub use graph::MOST_CALLS;
pub use linearize::{Account, BuiltIn, Client, Dealing, Library, Refutation, Specification, Task};
pub use llvm::load_library as load;

use crate::{Diagnostic, Monitor, Outcome, Settings, internal_error};
use linearize::Error;

/// Checks every client of a task, or up to the first that fails. A [`Report`](crate::Report) of
/// the outcome needs [`Task::program`], and [`Task::account`] for the history.
///
/// # Errors
/// The library is not supported, the task or the settings ask for what clients cannot be checked
/// with, or a witness has failed its check.
pub fn check(
    task: &mut Task,
    settings: &Settings<'_>,
    monitor: &Monitor,
) -> Result<Outcome, Diagnostic> {
    check_and_tell(task, settings, monitor, &mut |_| {})
}

/// As [`check`], and calls `tell` before each client.
///
/// # Errors
/// As for [`check`].
pub fn check_and_tell(
    task: &mut Task,
    settings: &Settings<'_>,
    monitor: &Monitor,
    tell: &mut dyn FnMut(&Account),
) -> Result<Outcome, Diagnostic> {
    if !(1..=MOST_CALLS).contains(&task.account().size) {
        return Err(Diagnostic::new(format!("a client makes from 1 to {MOST_CALLS} calls")));
    }
    if settings.leaks || settings.bound.is_some() || settings.samples.is_some() {
        let message =
            "a library cannot be checked for leaks, by samples or under a bound on schedules";
        return Err(Diagnostic::new(message));
    }
    task.run(settings, monitor, tell).map_err(|error| match error {
        Error::Refused(diagnostic) => diagnostic,
        Error::Unconfirmed(why) => internal_error(&format!("a witness is wrong: {why}")),
    })
}
