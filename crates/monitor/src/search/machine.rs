//! The steps that have been taken, and the memory that they leave.

use super::nogoods::{Fact, NogoodId, Nogoods};
use crate::problem::{Cell, Datum, Effect, Guard, Problem, Step, Timing};
use index_vec::{IndexVec, index_vec};

/// What facts are about.
pub(super) struct State {
    pub is_taken: IndexVec<Step, bool>,
    /// By datum: whether its cell has it.
    pub is_held: IndexVec<Datum, bool>,
}

impl State {
    pub fn holds(&self, fact: Fact) -> bool {
        match fact {
            Fact::Taken(step) => self.is_taken[step],
            Fact::Pending(step) => !self.is_taken[step],
            Fact::Absent(datum) => !self.is_held[datum],
        }
    }
}

/// The steps that have yet to read a datum, and to write it.
#[derive(Clone, Copy)]
pub(super) struct Left {
    pub readers: u32,
    pub writers: u32,
}

/// Why a step cannot be taken, although those before it are.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    /// It reads what the cell does not have.
    Absent {
        datum: Datum,
        forward: Option<Step>,
    },
    /// It would overwrite for good what has yet to be read.
    Unread(Datum),
    Guard(Guard),
    Nogood(NogoodId),
}

pub(super) struct Machine<'p> {
    pub problem: &'p Problem<'p>,
    pub timing: &'p Timing,
    pub window: u32,
    /// The place in the timing of the first step that is not taken.
    cursor: u32,
    pub state: State,
    pub nogoods: Nogoods,
    /// By step: how many of those before it are not taken.
    pub open: IndexVec<Step, u32>,
    pub cells: IndexVec<Cell, Datum>,
    pub left: IndexVec<Datum, Left>,
    pub trail: Vec<Step>,
    /// What the writes of the trail have replaced.
    overwritten: Vec<Datum>,
    /// By cell: those that have started and not ended.
    guards: IndexVec<Cell, Vec<Guard>>,
}

impl<'p> Machine<'p> {
    pub fn new(problem: &'p Problem<'p>, timing: &'p Timing, window: u32) -> Self {
        let memory = problem.memory;
        let mut is_held = index_vec![false; memory.values.len()];
        memory.initial.iter().for_each(|&it| is_held[it] = true);
        let left = memory.values.iter_enumerated().map(|(datum, value)| Left {
            readers: problem.readers[datum].len() as u32,
            writers: value.sources - u32::from(is_held[datum]),
        });
        let guarded = if problem.guards.is_empty() { 0 } else { memory.initial.len() };
        Machine {
            problem,
            timing,
            window,
            cursor: 0,
            left: left.collect(),
            state: State { is_taken: index_vec![false; problem.steps], is_held },
            nogoods: Nogoods::new(problem.steps, memory.values.len()),
            open: (0..problem.steps).map(|it| problem.before[Step::new(it)].len() as u32).collect(),
            cells: memory.initial.clone(),
            trail: Vec::with_capacity(problem.steps),
            overwritten: Vec::new(),
            guards: index_vec![Vec::new(); guarded],
        }
    }

    pub fn is_taken(&self, step: Step) -> bool {
        self.state.is_taken[step]
    }

    /// The first step of the timing that is not taken.
    pub fn earliest(&self) -> Option<Step> {
        self.timing.order.get(self.cursor as usize).copied()
    }

    /// Whether the window keeps a step after the earliest one.
    pub fn is_early(&self, step: Step) -> bool {
        self.timing.place[step] - self.cursor > self.window
    }

    /// Whether a read would get this datum now.
    pub fn offers(&self, datum: Datum, forward: Option<Step>) -> bool {
        self.state.is_held[datum] || forward.is_some_and(|it| !self.is_taken(it))
    }

    /// How many other steps have yet to read a datum.
    pub fn other_readers(&self, step: Step, datum: Datum) -> u32 {
        let reads = |it: &Effect| matches!(*it, Effect::Read(own) | Effect::Await { datum: own, .. } if own == datum);
        match self.left[datum].readers {
            0 => 0,
            all => all - u32::from(self.problem.effects[step].iter().any(reads)),
        }
    }

    fn obstacle(&self, step: Step) -> Option<Obstacle> {
        self.problem.effects[step].iter().find_map(|&effect| match effect {
            Effect::Read(_) => None,
            Effect::Await { datum, forward, .. } => {
                (!self.offers(datum, forward)).then_some(Obstacle::Absent { datum, forward })
            }
            Effect::Write { cell, .. } => {
                let old = self.cells[cell];
                if self.left[old].writers == 0 && self.other_readers(step, old) > 0 {
                    return Some(Obstacle::Unread(old));
                }
                let blocks =
                    |it: &&Guard| it.end != step && it.forward.is_none_or(|it| self.is_taken(it));
                self.guards.get(cell)?.iter().find(blocks).map(|&it| Obstacle::Guard(it))
            }
        })
    }

    /// Takes a step whose edges allow it, and tells `on_ready` of the steps that this frees.
    pub fn take(&mut self, step: Step, mut on_ready: impl FnMut(Step)) -> Result<(), Obstacle> {
        if let Some(obstacle) = self.obstacle(step) {
            return Err(obstacle);
        }
        self.apply(step);
        if let Some(nogood) = self.nogoods.violated(&self.state) {
            self.revert(step);
            // They were all false before this step.
            let violated = self.nogoods.violated(&self.state);
            debug_assert!(violated.is_none());
            return Err(Obstacle::Nogood(nogood));
        }
        self.trail.push(step);
        while self.earliest().is_some_and(|it| self.is_taken(it)) {
            self.cursor += 1;
        }
        for &later in &self.problem.after[step] {
            self.open[later] -= 1;
            if self.open[later] == 0 {
                on_ready(later);
            }
        }
        Ok(())
    }

    /// Takes back the last step. Some nogood may then hold, which the caller has to ask.
    pub fn undo(&mut self) -> Option<Step> {
        let step = self.trail.pop()?;
        self.revert(step);
        self.cursor = self.cursor.min(self.timing.place[step]);
        self.problem.after[step].iter().for_each(|&it| self.open[it] += 1);
        Some(step)
    }

    fn apply(&mut self, step: Step) {
        self.state.is_taken[step] = true;
        self.nogoods.wake(Fact::Taken(step));
        for &effect in &self.problem.effects[step] {
            match effect {
                Effect::Read(datum) | Effect::Await { datum, .. } => self.left[datum].readers -= 1,
                Effect::Write { cell, datum } => {
                    self.left[datum].writers -= 1;
                    let old = self.replace(cell, datum);
                    self.overwritten.push(old);
                }
            }
        }
        self.update_guards(step);
    }

    fn revert(&mut self, step: Step) {
        self.state.is_taken[step] = false;
        self.nogoods.wake(Fact::Pending(step));
        for &effect in self.problem.effects[step].iter().rev() {
            match effect {
                Effect::Read(datum) | Effect::Await { datum, .. } => self.left[datum].readers += 1,
                Effect::Write { cell, datum } => {
                    self.left[datum].writers += 1;
                    let old = self.overwritten.pop().expect("the write was applied");
                    self.replace(cell, old);
                }
            }
        }
        self.update_guards(step);
    }

    fn replace(&mut self, cell: Cell, datum: Datum) -> Datum {
        let old = std::mem::replace(&mut self.cells[cell], datum);
        self.state.is_held[old] = false;
        self.state.is_held[datum] = true;
        self.nogoods.wake(Fact::Absent(old));
        old
    }

    fn update_guards(&mut self, step: Step) {
        for &guard in self.problem.guards.get(&step).into_iter().flatten() {
            let is_up = self.is_taken(guard.start) && !self.is_taken(guard.end);
            let up = &mut self.guards[guard.cell];
            up.retain(|it| (it.start, it.end) != (guard.start, guard.end));
            up.extend(is_up.then_some(guard));
        }
    }
}
