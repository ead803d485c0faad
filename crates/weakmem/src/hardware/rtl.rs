//! Running tests on a processor's RTL.
//!
//! ```no_run
//! use weakmem::hardware::{Loader, rtl};
//!
//! let design = rtl::design("design.toml".as_ref(), &Default::default())?;
//! let case = Loader::new(Default::default())?.read("SB.litmus".as_ref(), &design.uarch, &|| false)?;
//! let settings = rtl::Settings { depth: 20, tries_induction: true };
//! let trial = rtl::try_on(case, &design, settings, &|| false)?;
//! let is_bug = trial.is_some_and(|it| it.finding.violation.is_some());
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```

pub use ::rtl::{Coverage, Design, Fault, Finding, Settings, Tools, Witness};
pub use report::hardware::rtl::Trial;

use super::{Case, Stop};
use crate::{Diagnostic, simulator};
use std::path::Path;

/// Reads a `DESIGN.toml`, and all that it names.
///
/// # Errors
/// A file is missing or wrong, Yosys is missing, or the design lacks a signal.
pub fn design(path: &Path, tools: &Tools) -> Result<Design, Diagnostic> {
    Design::read(path, tools, &simulator::read)
}

/// Checks the outcome of a test, and the axioms on all its runs. `None` if it was stopped.
///
/// # Errors
/// The test does not fit the design, or has something that is not supported.
pub fn try_on(
    case: Case,
    design: &Design,
    settings: Settings,
    stop: Stop,
) -> Result<Option<Trial>, Diagnostic> {
    let Case { test, is_allowed, forbidden, cut } = case;
    if let Some(label) = cut {
        return Err(Diagnostic::at(
            test.file,
            0,
            format!("the loop at {label} is not supported on RTL"),
        ));
    }
    if let Some(part) = forbidden {
        let finding = ::rtl::check(design, &part, false, settings, stop)?;
        if let Some(finding) = finding.filter(|it| it.is_observable) {
            return Ok(Some(Trial { file: test.file, is_allowed: false, finding }));
        }
    }
    let finding = ::rtl::check(design, &test, is_allowed, settings, stop)?;
    Ok(finding.map(|finding| Trial { file: test.file, is_allowed, finding }))
}
