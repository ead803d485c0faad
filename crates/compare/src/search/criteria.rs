//! What makes an execution an answer, as formulas; and the witnesses that it is none.

use crate::execution::{Execution, Orphans, Weakening};
use crate::judge::{Judge, Reading};
use crate::mapping::{self, Step};
use crate::picker::{Picker, Picks, witness};
use crate::question::{Difference, Question, Target};
use crate::test::{Listing, Naming};
use sat::{Bit, Logic, Stop};

/// Why a test may have its outcome, although the forbidding model seems to forbid an execution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Excuse {
    /// It allows that execution, with other values for its `with`s.
    Choice,
    /// It allows one with another `co`.
    Rival,
    /// Some execution has a race, under some model.
    Race,
    /// That very execution has a race under the forbidding model.
    OwnRace,
}

impl Target<'_> {
    pub(super) fn compile(&self, picker: &mut Picker, source: &Execution) -> Execution {
        if self.mapping.steps.is_empty() {
            return self.table.translate(picker, source);
        }
        let optimised = Step::take_one(&self.mapping.steps, picker, source);
        self.table.translate(picker, &optimised)
    }
}

impl Question<'_> {
    /// All that can keep an execution from being an answer. The first needs no other execution.
    pub(super) fn excuses(&self) -> &'static [Excuse] {
        match self.difference {
            Difference::Outcome => &[Excuse::Choice, Excuse::Rival, Excuse::Race],
            Difference::Race => &[Excuse::OwnRace, Excuse::Race],
        }
    }

    /// Whether the races that are asked about are those of the allowing models.
    pub(super) fn wants_allowed_race(&self) -> bool {
        self.difference == Difference::Race && self.target.is_none()
    }

    /// The judges under which an answer has no race.
    fn guards(&self) -> impl Iterator<Item = &Judge<'_>> {
        let count = if self.wants_allowed_race() { 1 } else { usize::MAX };
        self.judges().take(count).filter(|it| it.knows_races())
    }

    /// Whether the allowing models allow it, and the target's model its compiled form; with a race,
    /// if that is the question.
    pub(super) fn is_allowed(&self, picker: &mut Picker, execution: &Execution) -> Bit {
        let mut races = Vec::new();
        let is_consistent = self.meets(picker, execution, |it, picker| {
            races.extend((self.difference == Difference::Race).then(|| it.is_racy(picker)));
            it.is_consistent(picker)
        });
        let differs = match self.difference {
            Difference::Outcome => return is_consistent,
            Difference::Race if self.wants_allowed_race() => picker.logic.any(races),
            Difference::Race => races.pop().expect("the target is read last"),
        };
        picker.logic.and(is_consistent, differs)
    }

    /// The same, by the axioms that are cheap to encode.
    pub(super) fn may_be_allowed(&self, picker: &mut Picker, execution: &Execution) -> Bit {
        self.meets(picker, execution, |it, picker| it.may_be_consistent(picker))
    }

    fn meets(
        &self,
        picker: &mut Picker,
        execution: &Execution,
        mut axioms: impl FnMut(&mut Reading, &mut Picker) -> Bit,
    ) -> Bit {
        let mut bits = Vec::from_iter(
            self.allowing.iter().map(|it| axioms(&mut it.read(picker, execution), picker)),
        );
        if let Some(target @ Target { judge: Some(judge), .. }) = &self.target {
            let compiled = target.compile(picker, execution);
            bits.push(axioms(&mut judge.read(picker, &compiled), picker));
        }
        picker.logic.all(bits)
    }

    /// Leaves out of a search for the target's races what the search for outcomes has settled. If the
    /// source of a test with no race sees one in an execution, it forbids that. So the target forbids
    /// it too, unless a rival excuses it.
    pub(super) fn is_unsettled(&self, picker: &mut Picker, execution: &Execution) -> Bit {
        if self.difference == Difference::Outcome || self.target.is_none() {
            return Bit::TRUE;
        }
        let is_racy = self.forbidding.read(picker, execution).is_racy(picker);
        let has_rivals = execution.has_rivals(picker.logic);
        picker.logic.or(!is_racy, has_rivals)
    }

    pub(super) fn is_dead(&self, logic: &mut Logic, stop: Stop, execution: &Execution) -> Bit {
        if self.ignores_deadness || self.forbidding.formula.deadness.is_empty() {
            return Bit::TRUE;
        }
        let picks = Picks::default();
        let picker = &mut Picker::fixed(logic, stop, &picks);
        self.forbidding.read(picker, execution).is_dead(picker)
    }

    pub(super) fn has(&self, excuse: Excuse, picker: &mut Picker, execution: &Execution) -> Bit {
        match excuse {
            Excuse::Choice => self.forbidding.read(picker, execution).is_consistent(picker),
            Excuse::Rival => {
                let rival = execution.rival(picker);
                self.forbidding.read(picker, &rival).is_consistent(picker)
            }
            Excuse::OwnRace => self.forbidding.read(picker, execution).is_allowed_race(picker),
            Excuse::Race if self.guards().next().is_none() => Bit::FALSE,
            Excuse::Race => {
                let (sibling, is_run) = execution.sibling(picker);
                let races = self.guards().map(|judge| {
                    let is_racy = judge.read(picker, &sibling).is_allowed_race(picker);
                    picker.logic.and(is_run, is_racy)
                });
                let races = Vec::from_iter(races);
                picker.logic.any(races)
            }
        }
    }

    /// An excuse that a known execution has.
    pub(super) fn excuse(&self, stop: Stop, known: &Execution) -> Option<(Excuse, Picks)> {
        self.excuses()
            .iter()
            .find_map(|&it| Some((it, witness(stop, |picker| self.has(it, picker, known))?)))
    }

    /// The choices that allow a known execution, if it is an answer. The cache machine is not asked.
    pub(super) fn answer(&self, stop: Stop, known: &Execution) -> Option<Picks> {
        let has = |excuse| witness(stop, |picker| self.has(excuse, picker, known)).is_some();
        let (&own, others) = self.excuses().split_first()?;
        if has(own) || self.is_dead(&mut Logic::default(), stop, known) != Bit::TRUE {
            return None;
        }
        witness(stop, |picker| self.is_allowed(picker, known))
            .filter(|_| !others.iter().any(|&it| has(it)))
    }

    /// Whether a step takes away a write that the outcome needs: it is allowed if the reads of that
    /// write see the initial value. That they see the previous write may be forbidden for a new reason.
    pub(super) fn takes_source(
        &self,
        picker: &mut Picker,
        execution: &Execution,
        step: Weakening,
    ) -> Bit {
        let matters = execution.has_orphans(picker.logic, step);
        if matters == Bit::FALSE {
            return Bit::FALSE;
        }
        let (weaker, _) = self.space.weaken(picker.logic, execution, step, Orphans::SeeInitial);
        let is_allowed = self.has(Excuse::Choice, picker, &weaker);
        picker.logic.and(matters, is_allowed)
    }

    /// A known execution after a step, if that applies.
    pub(super) fn weakened(&self, known: &Execution, step: Weakening) -> Option<Execution> {
        let (weaker, applies) =
            self.space.weaken(&mut Logic::default(), known, step, Orphans::SeePrevious);
        (applies == Bit::TRUE && weaker.cells.iter().any(|it| it.is_present == Bit::TRUE))
            .then_some(weaker)
    }

    /// The compiled form of a known execution, under the choices that allow it.
    pub(super) fn compiled(
        &self,
        stop: Stop,
        known: &Execution,
        naming: &Naming,
        picks: &Picks,
    ) -> Option<Listing> {
        let logic = &mut Logic::default();
        Some(
            naming.listing(
                &self.target.as_ref()?.compile(&mut Picker::fixed(logic, stop, picks), known),
            ),
        )
    }

    pub(super) fn has_machine(&self) -> bool {
        self.target.as_ref().is_some_and(|it| it.judge.is_none())
    }

    /// A run of the cache machine with the outcome of a known execution.
    pub(super) fn run(&self, stop: Stop, known: &Execution) -> Option<Vec<String>> {
        let compiled = self.compiled(stop, known, &Naming::canonical(known), &Picks::default())?;
        mapping::run(self.target.as_ref()?.mapping.to, &compiled)
    }
}
