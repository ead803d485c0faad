//! One execution that the solver has proposed: whether it is minimal, and whether its test holds.

use super::{Amount, Settings};
use crate::execution::{Execution, Weakening};
use crate::picker::{Picks, witness};
use crate::question::{Difference, Question};
use crate::test::{Listing, Naming};
use sat::{Bit, Logic, Stop};
use source::Diagnostic;

/// An answer that the simulator has confirmed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Solution {
    pub test: Listing,
    pub compiled: Option<Listing>,
    pub run: Vec<String>,
    /// The allowed tests that are one step weaker, each with its number of events.
    pub neighbours: Vec<(usize, Listing)>,
}

/// What all instances share.
#[derive(Clone, Copy)]
pub(super) struct Task<'t> {
    pub question: &'t Question<'t>,
    pub settings: &'t Settings,
    pub stop: Stop<'t>,
}

/// What a slice of the search has given.
#[derive(Default)]
pub(super) struct Yield {
    pub solutions: Vec<Solution>,
    pub proposals: u64,
    pub unconfirmed: u64,
    pub is_exhausted: bool,
}

impl Task<'_> {
    /// Whether the cache machine, if there is one, is sure to keep an outcome after a step. It
    /// knows no dependencies, and does without a write that nothing sees.
    pub fn keeps_runs(self, logic: &mut Logic, execution: &Execution, step: Weakening) -> Bit {
        match step {
            _ if !self.question.has_machine() => Bit::TRUE,
            Weakening::Release(..) => Bit::TRUE,
            Weakening::Remove(cell) => {
                let is_final = execution.finals(logic)[cell];
                !logic.any(execution.rf.row(cell).iter().copied().chain([is_final]))
            }
            _ => Bit::FALSE,
        }
    }

    /// A step that leaves an answer, if only those without one are wanted. The cache machine tries
    /// each proposal, so it gets only those.
    pub fn needless_part(self, known: &Execution) -> Option<(Weakening, Picks)> {
        let Task { question, settings, stop } = self;
        let mut steps = question.space.weakenings(known);
        steps.retain(|&it| {
            (settings.amount != Amount::First || question.has_machine())
                && self.keeps_runs(&mut Logic::default(), known, it) == Bit::TRUE
                && witness(stop, |picker| question.takes_source(picker, known, it)).is_none()
        });
        steps
            .into_iter()
            .find_map(|it| Some((it, question.answer(stop, &question.weakened(known, it)?)?)))
    }

    /// An answer that is one step weaker, and has no fewer events unless `may_shrink`.
    fn weaker_answer(self, known: &Execution, may_shrink: bool) -> Option<Execution> {
        let Task { question, stop, .. } = self;
        let steps = question.space.weakenings(known).into_iter();
        steps.filter_map(|it| question.weakened(known, it)).find(|it| {
            (may_shrink || self.events(it) == self.events(known))
                && question.answer(stop, it).is_some()
                && (!question.has_machine() || question.run(stop, it).is_some())
        })
    }

    fn events(self, known: &Execution) -> usize {
        known
            .set(|it| if self.question.space.has_free_fences { it.accesses } else { it.is_present })
            .into_iter()
            .filter(|&it| it == Bit::TRUE)
            .count()
    }

    pub fn consider(self, known: &Execution, found: &mut Yield) -> Result<(), Diagnostic> {
        let Task { question, settings, stop } = self;
        let wants_minimal = settings.amount != Amount::First;
        if question.has_machine()
            && (question.run(stop, known).is_none()
                || wants_minimal && self.weaker_answer(known, true).is_some())
        {
            return Ok(());
        }
        let weaker =
            |it: &Execution| if wants_minimal { None } else { self.weaker_answer(it, false) };
        for known in Vec::from_iter(std::iter::successors(Some(known.clone()), weaker)).iter().rev()
        {
            match self.confirm(known)? {
                Some(solution) => {
                    found.solutions.push(solution);
                    break;
                }
                None => found.unconfirmed += 1,
            }
        }
        Ok(())
    }

    /// Runs the test of an answer in the simulator, under every model.
    fn confirm(self, known: &Execution) -> Result<Option<Solution>, Diagnostic> {
        let Task { question, settings, stop } = self;
        let (naming, Some(picks)) = (Naming::canonical(known), question.answer(stop, known)) else {
            return Ok(None);
        };
        let (test, compiled) =
            (naming.listing(known), question.compiled(stop, known, &naming, &picks));
        if !self.holds(&test, compiled.as_ref())? {
            return Ok(None);
        }
        let run = if question.has_machine() { question.run(stop, known) } else { None };
        let neighbours =
            if settings.amount == Amount::Suite { self.neighbours(known)? } else { Vec::new() };
        Ok(Some(Solution { test, compiled, run: run.unwrap_or_default(), neighbours }))
    }

    /// Whether the simulator sees the difference.
    fn holds(self, test: &Listing, compiled: Option<&Listing>) -> Result<bool, Diagnostic> {
        let question = self.question;
        let own = question.forbidding.rule(test)?;
        let others = question.allowing.iter().map(|it| it.rule(test));
        let others = others.collect::<Result<Vec<_>, _>>()?;
        let target = question.target.as_ref().and_then(|it| it.judge.as_ref()).zip(compiled);
        let target = target.map(|(judge, it)| judge.rule(it)).transpose()?;
        let differs = match question.difference {
            Difference::Outcome => !own.allows,
            Difference::Race => target.as_ref().is_none_or(|it| it.is_racy),
        };
        Ok(differs
            && !own.is_racy
            && others.iter().any(|it| it.is_racy) == question.wants_allowed_race()
            && others.iter().chain(&target).all(|it| it.allows))
    }

    fn neighbours(self, known: &Execution) -> Result<Vec<(usize, Listing)>, Diagnostic> {
        let (question, mut neighbours) = (self.question, Vec::new());
        for weaker in question
            .space
            .weakenings(known)
            .into_iter()
            .filter_map(|it| question.weakened(known, it))
        {
            let test = Naming::canonical(&weaker).listing(&weaker);
            let has_outcome = !test.finals.is_empty() || test.steps().any(|it| it.seen.is_some());
            if has_outcome
                && matches!(
                    question.forbidding.rule(&test)?,
                    crate::judge::Ruling { allows: true, is_racy: false }
                )
            {
                neighbours.push((self.events(&weaker), test));
            }
        }
        Ok(neighbours)
    }
}
