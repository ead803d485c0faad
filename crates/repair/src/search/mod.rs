//! The searches among candidates. A candidate is an order for each slot.

mod cheapest;
mod evidence;
mod relax;
mod strengthen;

pub use relax::relax;
pub use strengthen::{strengthen, sweep};

use crate::mend::Job;
use crate::probe::{Probe, Slot};
use bytecode::Frontend;
use evidence::Evidence;
use graph::{Counts, Order, Outcome, Verdict};
use model::{Model, Sequences};
use rustc_hash::FxHashMap;
use source::Diagnostic;
use std::sync::Arc;

/// What a search has cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// How many orders it could vary.
    pub orders: usize,
    /// At how many places it could add a fence.
    pub gaps: usize,
    /// How many candidates were explored.
    pub checks: usize,
    /// How many more an earlier counterexample has ruled out.
    pub skips: usize,
}

/// Why a result may not be the best. One that is shown passes all the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// The check of some candidate was inconclusive.
    Undecided,
    /// A candidate was taken to fail because a stronger one does, which a cat file need not obey.
    Monotonicity,
    /// Not all that some order governs is known. It was given only orders that are sure to be legal,
    /// and a stronger one was taken to add no error.
    Opaque,
    /// The program fails with its markers where it passes without, so the result is the strongest.
    Markers,
}

/// A program, and what its check gave.
pub struct Checked {
    pub program: Arc<dyn Frontend>,
    pub outcome: Outcome,
}

/// Why a search has ended early.
pub enum Halt {
    /// Not even this candidate passes, whose error that is.
    Hopeless(Vec<Order>, Box<Checked>),
    /// This is its result: a limit, a bound, or something unsupported.
    With(Box<Checked>),
    Error(Diagnostic),
}

impl From<Diagnostic> for Halt {
    fn from(error: Diagnostic) -> Halt {
        Halt::Error(error)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Finding {
    Passes,
    Fails,
    Undecided,
}

/// Tells whether candidates pass, and forgets nothing.
pub struct Judge<'a> {
    job: &'a Job<'a>,
    probe: &'a Probe,
    /// The model, if it is one under which a counterexample can be judged with other orders.
    tuned: Option<Model>,
    findings: FxHashMap<Vec<Order>, Finding>,
    evidence: Vec<Evidence>,
    pub effort: Effort,
    pub doubt: Option<Doubt>,
}

impl<'a> Judge<'a> {
    pub fn new(job: &'a Job<'a>, probe: &'a Probe) -> Self {
        let tuned = job.model.tuned().filter(|it| it.sequences == Sequences::Cpp20);
        let (findings, evidence, effort, doubt) = Default::default();
        Judge { job, probe, tuned: tuned.map(|it| it.model), findings, evidence, effort, doubt }
    }

    fn slots(&self) -> &'a [Slot] {
        &self.probe.slots
    }

    fn initial(&self) -> Vec<Order> {
        self.slots().iter().map(|it| it.initial).collect()
    }

    fn stopped(&self) -> Halt {
        let outcome =
            Outcome::new(Verdict::Inconclusive(self.job.monitor.cause()), Counts::default());
        Halt::With(Checked { program: Arc::new(self.probe.with(&self.initial())), outcome }.into())
    }

    fn run(&self, program: Arc<dyn Frontend>) -> Result<Checked, Halt> {
        let outcome = (self.job.check)(&program)?;
        if self.job.monitor.is_stopped() {
            return Err(self.stopped());
        }
        Ok(Checked { program, outcome })
    }

    /// Ends the search unless a program passes.
    pub fn insist(&mut self, program: Arc<dyn Frontend>) -> Result<(), Halt> {
        let checked = self.run(program)?;
        self.effort.checks += 1;
        if checked.outcome.verdict == Verdict::Ok {
            Ok(())
        } else {
            Err(Halt::With(checked.into()))
        }
    }

    /// Explores a candidate.
    fn check(&mut self, orders: &[Order]) -> Result<Checked, Halt> {
        let checked = self.run(Arc::new(self.probe.with(orders)))?;
        self.effort.checks += 1;
        let finding = match checked.outcome.verdict {
            Verdict::Ok => Finding::Passes,
            Verdict::Violation(_) => Finding::Fails,
            Verdict::Inconclusive(_) | Verdict::Unsupported { .. } => Finding::Undecided,
        };
        self.findings.insert(orders.to_vec(), finding);
        Ok(checked)
    }

    /// Explores a candidate, unless that has been done.
    fn finding(&mut self, orders: &[Order]) -> Result<Finding, Halt> {
        if !self.findings.contains_key(orders) {
            self.check(orders)?;
        }
        Ok(self.findings[orders])
    }

    /// As [`Judge::finding`], unless a counterexample tells; then with the index of that.
    fn judge(&mut self, orders: &[Order]) -> Result<(Finding, Option<usize>), Halt> {
        let (model, slots) = (self.tuned, self.slots());
        let shows = |it: &Evidence| model.is_some_and(|model| it.stands(model, slots, orders));
        if let Some(index) = self.evidence.iter().rposition(shows) {
            self.effort.skips += 1;
            return Ok((Finding::Fails, Some(index)));
        }
        if let Some(&finding) = self.findings.get(orders) {
            return Ok((finding, None));
        }
        let mut checked = self.check(orders)?;
        let finding = self.findings[orders];
        if finding != Finding::Fails || model.is_none() {
            return Ok((finding, None));
        }
        // More events may cost reductions, so only a candidate that is known to fail gets them.
        if self.probe.has_more_to_show() {
            checked = self.run(Arc::new(self.probe.showing_all(orders)))?;
        }
        let Verdict::Violation(witness) = checked.outcome.verdict else {
            return Ok((finding, None));
        };
        let evidence = Some(Evidence::new(*witness, slots, orders)).filter(shows);
        let index = evidence.as_ref().map(|_| self.evidence.len());
        self.evidence.extend(evidence);
        Ok((finding, index))
    }
}
