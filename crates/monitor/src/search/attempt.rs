//! One search from the first step.

use super::chase::{Chase, Found};
use super::machine::Machine;
use crate::problem::{Cell, Effect, Problem, Step, Timing};
use index_vec::{IndexVec, index_vec};

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// A step follows all that the timing has more than so many places before it.
    pub window: u32,
    /// So many traps may come without any progress.
    pub patience: u64,
}

pub(super) enum Ending {
    Ordered,
    /// There is no order within the window.
    Refuted,
    Stalled,
    Stopped,
}

pub(super) struct Attempt<'p> {
    machine: Machine<'p>,
    patience: u64,
    /// Before this place in the timing, only stores may be left.
    first_read: usize,
    /// Steps that may be harmless now.
    ready: Vec<Step>,
    /// By cell: the steps to look at again when it changes.
    parked: IndexVec<Cell, Vec<Step>>,
    is_parked: IndexVec<Step, bool>,
}

impl<'p> Attempt<'p> {
    pub fn new(problem: &'p Problem, timing: &'p Timing, limits: Limits) -> Self {
        let machine = Machine::new(problem, timing, limits.window);
        Attempt {
            ready: machine.open.iter_enumerated().filter(|it| *it.1 == 0).map(|it| it.0).collect(),
            machine,
            patience: limits.patience,
            first_read: 0,
            parked: index_vec![Vec::new(); problem.memory.initial.len()],
            is_parked: index_vec![false; problem.steps],
        }
    }

    pub fn run(mut self, stop: &dyn Fn() -> bool) -> Ending {
        let (mut chase, mut goals) = (Chase::new(self.machine.problem.steps), Vec::new());
        let (mut furthest, mut traps) = (0, 0);
        loop {
            self.take_harmless();
            while goals.pop_if(|it| self.machine.is_taken(*it)).is_some() {}
            let Some(goal) = goals.pop().or_else(|| self.goal()) else {
                return Ending::Ordered;
            };
            if let Found::Taken(step) = chase.run(&mut self.machine, goal, &mut self.ready) {
                goals.extend(chase.path());
                self.unpark(step);
                continue;
            }
            if self.machine.trail.len() > furthest {
                (furthest, traps) = (self.machine.trail.len(), 0);
            }
            traps += 1;
            if traps > self.patience {
                return Ending::Stalled;
            } else if stop() {
                return Ending::Stopped;
            }
            goals.clear();
            self.machine.nogoods.add(&chase.facts);
            while self.machine.nogoods.violated(&self.machine.state).is_some() {
                let Some(step) = self.machine.undo() else { return Ending::Refuted };
                self.ready.push(step);
                self.first_read = self.first_read.min(self.machine.timing.place[step] as usize);
            }
        }
    }

    /// The earliest step. Where reads have a choice, it is best to let them call for stores.
    fn goal(&mut self) -> Option<Step> {
        let machine = &self.machine;
        while machine.problem.has_choices
            && let Some(&step) = machine.timing.order.get(self.first_read)
        {
            let is_store = matches!(machine.problem.effects[step], [Effect::Write { .. }, ..]);
            if !is_store && !machine.is_taken(step) {
                return Some(step);
            }
            self.first_read += 1;
        }
        machine.earliest()
    }

    /// Whether taking a step can turn out wrong even if it overwrites nothing of use.
    fn is_a_choice(&self, step: Step) -> bool {
        let machine = &self.machine;
        let is_read = |it: &Effect| matches!(*it, Effect::Write { datum, .. } if machine.left[datum].readers > 0);
        let mut guards = machine.problem.guards.get(&step).into_iter().flatten();
        machine.problem.effects[step].iter().any(is_read)
            || guards.any(|it| it.start == step && !machine.is_taken(it.end))
    }

    /// A cell for whose sake a step had better wait.
    fn hindrance(&self, step: Step) -> Option<Cell> {
        let machine = &self.machine;
        machine.problem.effects[step].iter().find_map(|&effect| match effect {
            Effect::Read(_) => None,
            Effect::Await { cell, datum, forward } => {
                (!machine.offers(datum, forward)).then_some(cell)
            }
            Effect::Write { cell, .. } => {
                (machine.other_readers(step, machine.cells[cell]) > 0).then_some(cell)
            }
        })
    }

    fn take_harmless(&mut self) {
        while let Some(step) = self.ready.pop() {
            if self.machine.open[step] > 0
                || self.machine.is_taken(step)
                || self.is_a_choice(step)
                || self.machine.is_early(step)
            {
                continue;
            }
            if let Some(cell) = self.hindrance(step) {
                if !std::mem::replace(&mut self.is_parked[step], true) {
                    self.parked[cell].push(step);
                }
            } else if self.machine.take(step, |it| self.ready.push(it)).is_ok() {
                self.unpark(step);
            }
        }
    }

    fn unpark(&mut self, taken: Step) {
        for &effect in &self.machine.problem.effects[taken] {
            let cell = match effect {
                Effect::Write { cell, .. } => cell,
                Effect::Read(datum) | Effect::Await { datum, .. } => {
                    // The last reader may be an update.
                    if self.machine.left[datum].readers > 1 {
                        continue;
                    }
                    self.machine.problem.memory.values[datum].cell
                }
            };
            for step in self.parked[cell].drain(..) {
                self.is_parked[step] = false;
                self.ready.push(step);
            }
        }
    }
}
