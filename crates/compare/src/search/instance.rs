//! The search among the executions whose threads have given lengths.
//!
//! The solver proposes an execution. If that has an excuse, or is not minimal, the witness of this
//! becomes a lemma about all executions, and the solver goes on. So the quantifiers "no other
//! execution" and "no weaker answer" are exact, and cost only as much as they turn out to matter.

use super::Amount;
use super::criteria::Excuse;
use super::examine::{Task, Yield};
use crate::execution::{Execution, Orphans, Weakening};
use crate::picker::{Picker, Picks};
use sat::{Answer, Bit, Logic, Solver};
use source::Diagnostic;

/// What a proposal counts for, in conflicts of the solver.
const PROPOSAL: u32 = 50;

/// The conflicts that a proof may take which only makes the formulas smaller.
const TRIAL: u32 = 2000;

/// The threads of some executions.
#[derive(Clone)]
pub(super) struct Layout {
    /// The longest come first.
    pub lengths: Vec<usize>,
    /// Whether the second thread does what the first does, the fourth what the third does, and so
    /// on, each with the roles of these twins exchanged.
    pub is_mirrored: bool,
}

/// For each cell, that at the same place in the twin of its thread.
fn twins(executions: &Execution) -> Vec<usize> {
    let mut twins = Vec::new();
    while twins.len() < executions.size() {
        let start = twins.len();
        let middle =
            start + 1 + executions.po.row(start).iter().filter(|&&it| it == Bit::TRUE).count();
        twins.extend((middle..2 * middle - start).chain(start..middle));
    }
    twins
}

pub(super) struct Instance<'t> {
    task: Task<'t>,
    logic: Logic,
    solver: Solver<'t>,
    executions: Execution,
}

impl<'t> Instance<'t> {
    /// Nothing, if there plainly is no answer.
    pub fn new(task: Task<'t>, Layout { lengths, is_mirrored }: &Layout) -> Option<Self> {
        let (Task { question, stop, .. }, mut logic) = (task, Logic::default());
        let mut executions = question.space.executions(&mut logic, lengths)?;
        task.keep_program_order(&mut logic, &mut executions, lengths);
        if *is_mirrored {
            let twins = twins(&executions);
            executions.mirror(&mut logic, |cell| twins[cell]);
        }
        let mut instance = Instance { task, logic, solver: Solver::new(stop), executions };
        if instance.rule_out(question.excuses()[0], &Picks::default()) == Bit::TRUE {
            return None;
        }
        let Instance { logic, solver, executions, .. } = &mut instance;
        for bit in [
            question.is_dead(logic, stop, executions),
            question.is_allowed(&mut Picker::free(logic, stop), executions),
            question.is_unsettled(&mut Picker::free(logic, stop), executions),
        ] {
            solver.require(logic, bit);
        }
        Some(instance)
    }

    /// Keeps those executions that have, or lack, the feature with this number. Says if there is one.
    pub fn narrow(&mut self, feature: usize, has_it: bool) -> bool {
        let Some(bit) = self.feature(feature) else { return false };
        self.solver.require(&self.logic, if has_it { bit } else { !bit });
        true
    }

    fn feature(&self, number: usize) -> Option<Bit> {
        let writes = self.executions.cells.iter().map(|it| it.writes);
        writes
            .chain(self.executions.loc.pairs().filter(|it| it.0 < it.1).map(|it| it.2))
            .filter(|it| it.known().is_none())
            .nth(number)
    }

    fn rule_out(&mut self, excuse: Excuse, picks: &Picks) -> Bit {
        let picker = &mut Picker::fixed(&mut self.logic, self.task.stop, picks);
        let has_it = self.task.question.has(excuse, picker, &self.executions);
        self.solver.require(&self.logic, !has_it);
        has_it
    }

    /// Leaves out the executions that a step turns into an answer, which these choices allow.
    /// To be small, it says nothing of those that have a rival, or orphans, if `known` has none.
    fn rule_out_step(&mut self, known: &Execution, step: Weakening, picks: &Picks) {
        let (Task { question, stop, .. }, logic, all) =
            (self.task, &mut self.logic, &self.executions);
        let (weaker, applies) = question.space.weaken(logic, all, step, Orphans::SeePrevious);
        let takes_source = match known.has_orphans(logic, step) {
            Bit::FALSE => all.has_orphans(logic, step),
            _ => question.takes_source(&mut Picker::free(logic, stop), all, step),
        };
        let has_rival = match known.has_rivals(logic) {
            Bit::FALSE => weaker.has_rivals(logic),
            _ => question.has(Excuse::Rival, &mut Picker::free(logic, stop), &weaker),
        };
        let conditions = [
            applies,
            self.task.keeps_runs(logic, all, step),
            logic.any(weaker.cells.iter().map(|it| it.is_present)),
            question.is_dead(logic, stop, &weaker),
            question.is_allowed(&mut Picker::fixed(logic, stop, picks), &weaker),
            !question.has(Excuse::Choice, &mut Picker::free(logic, stop), &weaker),
            !question.has(Excuse::Race, &mut Picker::free(logic, stop), &weaker),
            !has_rival,
            !takes_source,
        ];
        let is_answer = logic.all(conditions);
        self.solver.require(logic, !is_answer);
    }

    /// Searches for about so many conflicts.
    pub fn advance(
        &mut self,
        conflicts: u32,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Yield, Diagnostic> {
        let (mut found, task) = (Yield::default(), self.task);
        while found.proposals <= u64::from(conflicts / PROPOSAL) && is_wanted() && !(task.stop)() {
            let answer = self.solver.solve(&self.logic, Bit::TRUE, Some(conflicts));
            if answer != Answer::Satisfiable {
                found.is_exhausted = answer == Answer::Unsatisfiable;
                break;
            }
            found.proposals += 1;
            let known = self.executions.valued(self.solver.values(&self.logic));
            if let Some((excuse, picks)) = task.question.excuse(task.stop, &known) {
                self.rule_out(excuse, &picks);
            } else if let Some((step, picks)) = task.needless_part(&known) {
                self.rule_out_step(&known, step, &picks);
            } else {
                let is_same = self.executions.equals(&mut self.logic, &known);
                self.solver.require(&self.logic, !is_same);
                task.consider(&known, &mut found)?;
                if task.settings.amount == Amount::First && !found.solutions.is_empty() {
                    break;
                }
            }
        }
        Ok(found)
    }
}

impl Task<'_> {
    /// Whether the allowing side allows an execution with an access, of threads with these lengths.
    pub(super) fn allows_some(self, lengths: &[usize]) -> bool {
        let (mut logic, mut solver) = (Logic::default(), Solver::new(self.stop));
        let Some(all) = self.question.space.executions(&mut logic, lengths) else { return false };
        let is_allowed = self.question.is_allowed(&mut Picker::free(&mut logic, self.stop), &all);
        let accesses = logic.any(all.set(|it| it.accesses));
        solver.require(&logic, is_allowed);
        solver.solve(&logic, accesses, None) != Answer::Unsatisfiable
    }

    /// Takes away the pairs of `rf`, and those of `co`, that go against program order, if the
    /// allowing models are quickly seen to rule them out. Most recursions then have no cycle.
    fn keep_program_order(self, logic: &mut Logic, executions: &mut Execution, lengths: &[usize]) {
        let (mut trial, mut solver) = (Logic::default(), Solver::new(self.stop));
        let Some(mut all) = self.question.space.executions(&mut trial, lengths) else { return };
        let may_be_allowed =
            self.question.may_be_allowed(&mut Picker::free(&mut trial, self.stop), &all);
        solver.require(&trial, may_be_allowed);
        let against = all.po.inverse();
        for (tried, relation) in
            [&mut all.rf, &mut all.co].into_iter().zip([&mut executions.rf, &mut executions.co])
        {
            let goes_back = tried.intersection(&mut trial, &against).has_pair(&mut trial);
            if solver.solve(&trial, goes_back, Some(TRIAL)) == Answer::Unsatisfiable {
                against.pairs().for_each(|(from, to, _)| logic.grant([!relation[(from, to)]]));
                *relation = relation.difference(logic, &against);
            }
        }
    }
}
