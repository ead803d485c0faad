//! What a model says of a litmus test's outcome, which may be many executions.
//!
//! The model allows the outcome if it allows one of them. The others must still not be observable,
//! so those whose values no allowed execution has are listed by themselves.

use super::{Loader, Stop};
use crate::simulator::{Quantifier, Simulator};
use crate::{Diagnostic, internal_error};
use litmus::{Architecture, Test};
use simulate::Candidates;

pub(super) struct Outcome {
    pub candidates: Candidates,
    /// As every one is by a race.
    pub is_allowed: bool,
    /// Whether it is allowed, and yet some of the candidates may not be.
    may_be_mixed: bool,
}

impl Loader {
    /// `lister` decides which events the candidates have.
    pub(super) fn judge(
        &self,
        test: &Test,
        lister: &Simulator,
        stop: Stop,
    ) -> Result<Outcome, Diagnostic> {
        let is_language =
            matches!(test.architecture, Architecture::C | Architecture::OpenCl | Architecture::Ptx);
        let simulation =
            if is_language { &self.languages } else { &self.processors }.simulate(test)?;
        let (condition, outcome) = (&simulation.condition, &simulation.outcome);
        let expected = condition.is_void().then(|| self.languages.behaviours(test)).transpose()?;
        let candidates = lister.candidates(test, expected.as_ref(), stop)?;
        self.doubt(candidates.warnings.iter().cloned());
        let is_universal = condition.quantifier == Quantifier::Forall;
        let has_witness = if is_universal { outcome.others } else { outcome.satisfying } > 0;
        let may_be_mixed = has_witness && !simulation.bad && candidates.count() > 1;
        Ok(Outcome { candidates, is_allowed: simulation.bad || has_witness, may_be_mixed })
    }

    /// The candidates of an allowed outcome that the model forbids, if there are any.
    pub(super) fn forbidden_part(
        &self,
        test: &Test,
        (lister, outcome): (&Simulator, &Outcome),
        stop: Stop,
    ) -> Result<Option<Candidates>, Diagnostic> {
        if !outcome.may_be_mixed {
            return Ok(None);
        }
        let part = lister.candidates(test, Some(&self.languages.behaviours(test)?), stop)?;
        if part.count() == outcome.candidates.count() && !stop() {
            let file = &test.file;
            return Err(internal_error(&format!("an allowed execution of {file} is no candidate")));
        }
        Ok(Some(part).filter(|it| it.count() > 0))
    }
}
