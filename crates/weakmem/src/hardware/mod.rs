//! Running tests on a microarchitecture that is described in µspec.
//!
//! ```
//! use weakmem::hardware::{self, Finding, Loader};
//!
//! let design = hardware::design("../../examples/uarch/store-buffer.uarch".as_ref())?;
//! let test = "../../examples/litmus/store_buffering.litmus";
//! let case = Loader::new(Default::default())?.read(test.as_ref(), &design, &|| false)?;
//! let finding = hardware::examine(&design, &case.test, &|| false)?;
//! assert!(case.is_allowed && matches!(finding, Some(Finding::Observable(_))));
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```

mod outcome;
pub mod rtl;
mod stack;
mod template;

pub use report::hardware::{Compiled, Trial};
pub use stack::Stack;
pub use template::{Template, Variant};
pub use uarch::{Finding, Graph, examine, forbidding};
pub use uspec::Design;

use crate::simulator::{self, Effort, Setup, Simulator};
use crate::{Diagnostic, FileKind};
use outcome::Outcome;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// Says whether to give up. Once it has said so, no result means anything.
pub type Stop<'s> = &'s (dyn Fn() -> bool + Sync);

/// Reads a design, and the files that it includes.
///
/// # Errors
/// One cannot be read, or is wrong.
pub fn design(path: &Path) -> Result<Design, Diagnostic> {
    Design::read(path, &simulator::read)
}

/// A test as micro-ops, and what the architecture says of its outcome.
#[derive(Clone, Debug)]
pub struct Case {
    /// The executions that have the outcome.
    pub test: uspec::Test,
    /// By the label of a `.test` file, or else by the model.
    pub is_allowed: bool,
    /// If the outcome is allowed: those of its executions that the model forbids all the same.
    pub forbidden: Option<uspec::Test>,
    /// The label of a loop that was cut at its bound, so that executions may be missing.
    pub cut: Option<String>,
}

impl Case {
    /// Runs it on a design, and if `explains` finds the axioms that forbid the outcome.
    ///
    /// # Errors
    /// An axiom names a stage that the design does not have.
    pub fn try_on(
        self,
        design: &Design,
        explains: bool,
        stop: Stop,
    ) -> Result<Option<Trial>, Diagnostic> {
        let part = self.forbidden.as_ref().map(|it| examine(design, it, stop)).transpose()?;
        let bug = part.flatten().filter(|it| matches!(it, Finding::Observable(_)));
        let is_partial = bug.is_some();
        let finding = if is_partial { bug } else { examine(design, &self.test, stop)? };
        let Some(finding) = finding else { return Ok(None) };
        let axioms = match finding {
            Finding::Unobservable if !explains => None,
            Finding::Observable(_) | Finding::Impossible => None,
            _ => Some(forbidding(design, &self.test, &finding, stop)?),
        };
        let why =
            axioms.map(|all| all.iter().map(|it| (it.name.clone(), it.location.clone())).collect());
        let (file, Case { is_allowed, cut, .. }) = (self.test.file.clone(), self);
        let trial = Trial {
            file,
            variant: None,
            is_allowed: is_allowed && !is_partial,
            is_partial,
            finding,
            why,
            cut,
            litmus: None,
            compiled: None,
        };
        Ok(Some(trial).filter(|_| !stop()))
    }
}

/// Makes cases of tests, from any number of threads. Each needs the stack that a [`Simulator`] does.
pub struct Loader {
    /// One execution settles a test for a processor, but any may have a race in a language.
    processors: Simulator,
    languages: Simulator,
    unroll: Option<u32>,
    /// By their text.
    doubts: Mutex<BTreeMap<String, Diagnostic>>,
}

impl Loader {
    /// # Errors
    /// As for [`Simulator::new`].
    pub fn new(setup: Setup) -> Result<Loader, Diagnostic> {
        let setup = Setup { keeps_stray_reads: true, ..setup };
        let processors = Simulator::new(Setup { effort: Effort::FirstWitness, ..setup.clone() })?;
        Ok(Loader {
            processors,
            unroll: setup.unroll,
            doubts: Mutex::default(),
            languages: Simulator::new(setup)?,
        })
    }

    /// What looks like a mistake in the tests so far.
    pub fn doubts(&self) -> Vec<Diagnostic> {
        self.doubts.lock().unwrap_or_else(PoisonError::into_inner).values().cloned().collect()
    }

    fn doubt(&self, more: impl IntoIterator<Item = Diagnostic>) {
        let more = more.into_iter().map(|it| (it.to_string(), it));
        self.doubts.lock().unwrap_or_else(PoisonError::into_inner).extend(more);
    }

    /// Reads a `.test` file, or else a litmus test. That gets the relations that a design asks about.
    ///
    /// # Errors
    /// The test or the model is wrong, or needs something that is not supported.
    pub fn read(&self, path: &Path, design: &Design, stop: Stop) -> Result<Case, Diagnostic> {
        if path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("test")) {
            let (file, text) = (path.to_string_lossy(), simulator::read(FileKind::Litmus, path)?);
            if text.contains("<ORDER_") {
                return Err(Diagnostic::at(
                    file,
                    0,
                    "this is a template, which only `weakmem stack` takes",
                ));
            }
            return self.lower(&litmus::Test::parse(&file, &text)?, design, stop);
        }
        let (test, label) = uspec::Test::parse(
            &path.to_string_lossy(),
            &simulator::read(FileKind::UarchTest, path)?,
        )?;
        self.doubt(design.doubts(&test));
        Ok(Case { test, is_allowed: label != uspec::Label::Forbidden, forbidden: None, cut: None })
    }

    /// The outcome of a litmus test is what satisfies its `exists`, or breaks its `forall`. That of
    /// one with no condition is any execution that the model forbids.
    ///
    /// # Errors
    /// As for [`Self::read`].
    pub fn lower(
        &self,
        test: &litmus::Test,
        design: &Design,
        stop: Stop,
    ) -> Result<Case, Diagnostic> {
        let outcome = self.judge(test, &self.languages, stop)?;
        let part = self.forbidden_part(test, (&self.languages, &outcome), stop)?;
        let forbidden = part.map(|it| uarch::lower(&test.file, &it, design)).transpose()?;
        Ok(Case { forbidden, ..self.case(&test.file, outcome, design)? })
    }

    /// With the outcome as one.
    fn case(&self, file: &str, outcome: Outcome, design: &Design) -> Result<Case, Diagnostic> {
        let Outcome { candidates, is_allowed, .. } = outcome;
        let test = uarch::lower(file, &candidates, design)?;
        self.doubt(design.doubts(&test));
        Ok(Case { test, is_allowed, forbidden: None, cut: candidates.cut })
    }
}
