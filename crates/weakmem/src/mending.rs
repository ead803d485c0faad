//! The cheapest orders and fences for a program in C, C++ or Rust.
//!
//! ```no_run
//! use weakmem::mending::{Goal, mend};
//! use weakmem::{Model, Monitor, Request, Settings};
//!
//! let request = Request { files: vec!["lock.c".into()], ..Request::default() };
//! let (model, settings) = (Model::Rc11.into(), Settings::new(Model::Rc11));
//! let mending = mend(&request, Goal::Repair, &model, &settings, &Monitor::default())?;
//! print!("{}", String::from_utf8_lossy(&mending.patch.diff()));
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```

pub use repair::{Change, Doubt, Effort, Goal, Mending, Patch, Progress, Revision};

use crate::{AnyModel, Diagnostic, Monitor, Request, Settings};

/// Finds a patch with which the program passes [`check_under`](crate::check_under). It writes none
/// of the program's files.
///
/// # Errors
/// As for [`load`](crate::load) and `check_under`, or the program's orders cannot be varied.
pub fn mend(
    request: &Request,
    goal: Goal,
    model: &AnyModel,
    settings: &Settings<'_>,
    monitor: &Monitor,
) -> Result<Mending, Diagnostic> {
    mend_noting(request, goal, model, settings, monitor, &Progress::default())
}

/// As [`mend`], and notes what it knows so far where another thread can read it.
///
/// # Errors
/// As for `mend`.
pub fn mend_noting(
    request: &Request,
    goal: Goal,
    model: &AnyModel,
    settings: &Settings<'_>,
    monitor: &Monitor,
    progress: &Progress,
) -> Result<Mending, Diagnostic> {
    let check = &|program: &_| crate::check_under(model, program, settings, monitor);
    repair::mend(&repair::Job { request, goal, model, check, monitor, progress })
}
