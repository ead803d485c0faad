//! `--weaken`: a check, and then one for each order that is weakened.

use super::engine::Method;
use super::supervise::{self, Searched};
use super::watch::Watch;
use crate::{AnyModel, Diagnostic, Loaded, Monitor, Verdict};
use clap::Args;
use repair::weaken::Subject;
pub use repair::weaken::Weakenings;
use std::sync::{Arc, OnceLock};

/// Whether to ask which orders a test exercises.
#[derive(Debug, Args)]
pub struct Weaken {
    /// If the program passes, weaken each memory order that it reaches, one at a time, and list
    /// which of these changes it catches
    #[arg(long, conflicts_with = "sample")]
    pub weaken: bool,
}

impl Weaken {
    /// Refuses a model that gives the orders no meaning.
    pub fn allow(&self, model: &AnyModel) -> Result<(), Diagnostic> {
        if self.weaken { repair::allow_model("--weaken", model) } else { Ok(()) }
    }

    /// As [`supervise::search`]. There are weakenings if they were asked for and the program passes.
    pub fn search(
        &self,
        watch: &mut Watch,
        model: &AnyModel,
        mut method: Method,
        load: impl FnOnce() -> Result<Loaded, Diagnostic> + Send + 'static,
    ) -> Result<(Searched, Option<Weakenings>), Diagnostic> {
        if !self.weaken {
            return Ok((supervise::search(watch, model, method, load)?, None));
        }
        self.allow(model)?;
        // Each variant has code of its own.
        method.options_mut().shared_code = None;
        let subject = Arc::new(OnceLock::new());
        let shared = Arc::clone(&subject);
        let mut searched = supervise::search(watch, model, method.clone(), move || {
            let Loaded { program, warnings } = load()?;
            let subject = shared.get_or_init(|| Arc::new(Subject::new(program)));
            Ok(Loaded { program: subject.program(), warnings })
        })?;
        let (Some(subject), Verdict::Ok) = (subject.get(), &searched.outcome.verdict) else {
            return Ok((searched, None));
        };
        let (shared, model) = (Arc::clone(subject), model.clone());
        let work = move |monitor: &Monitor| shared.weaken(&|it| method.check(&model, it, monitor));
        let weakenings = supervise::task(watch, work, |cut, _| {
            searched.left_behind = true;
            subject.so_far(Some(cut))
        })?;
        Ok((searched, Some(weakenings)))
    }
}
