//! Follows what a step waits for, up to a step that can be taken or to a trap.
//!
//! A trap is a set of steps of which none can be the first to be taken. It is the first strongly
//! connected component of the waits that the search completes (Tarjan), so nothing leads out of it.

use super::machine::{Machine, Obstacle};
use super::nogoods::Fact;
use crate::problem::{Datum, Effect, Step};
use index_vec::{IndexVec, index_vec};

pub(super) enum Found {
    Taken(Step),
    /// Its facts are in [`Chase::facts`].
    Trap,
}

struct Visit {
    step: Step,
    /// Where its facts start.
    facts: usize,
}

struct Frame {
    visit: u32,
    /// The earliest visit that it leads to.
    low: u32,
    /// Its waits are those from here on.
    waits: usize,
}

pub(super) struct Chase {
    visits: Vec<Visit>,
    /// By step: its place in `visits`, if it is there.
    place: IndexVec<Step, u32>,
    frames: Vec<Frame>,
    /// A visited step cannot be taken until one of its waits is, if its facts hold.
    waits: Vec<Step>,
    pub facts: Vec<Fact>,
}

impl Chase {
    pub fn new(steps: usize) -> Self {
        let (visits, frames, waits, facts) = Default::default();
        Chase { visits, place: index_vec![0; steps], frames, waits, facts }
    }

    /// The steps from the goal to the last one that was looked at.
    pub fn path(&self) -> impl DoubleEndedIterator<Item = Step> {
        self.frames.iter().map(|it| self.visits[it.visit as usize].step)
    }

    fn visit_of(&self, step: Step) -> Option<u32> {
        let place = self.place[step];
        self.visits.get(place as usize).filter(|it| it.step == step).map(|_| place)
    }

    pub fn run(&mut self, machine: &mut Machine, mut step: Step, ready: &mut Vec<Step>) -> Found {
        self.visits.clear();
        self.frames.clear();
        self.waits.clear();
        self.facts.clear();
        loop {
            let visit = self.visits.len() as u32;
            self.place[step] = visit;
            self.visits.push(Visit { step, facts: self.facts.len() });
            let start = self.waits.len();
            if machine.is_early(step) {
                let place = |it| machine.timing.place[it];
                let is_behind = |&it: &Step| place(step).saturating_sub(place(it)) > machine.window;
                let behind = self.path().rev().take(4).find(is_behind);
                self.waits.extend(behind.or(machine.earliest()));
            } else if machine.open[step] > 0 {
                let before = machine.problem.before[step].iter().copied();
                self.wait_for_one(machine, before);
            } else if let Err(obstacle) = machine.take(step, |it| ready.push(it)) {
                self.explain(machine, step, obstacle);
                self.waits[start..].sort_unstable_by_key(|&it| !machine.timing.place[it]);
            } else {
                return Found::Taken(step);
            }
            self.frames.push(Frame { visit, low: visit, waits: start });
            match self.next() {
                Some(next) => step = next,
                None => return Found::Trap,
            }
        }
    }

    /// The next step to visit. If there is none, only the facts of the trap are left.
    fn next(&mut self) -> Option<Step> {
        loop {
            let &Frame { visit, low, waits } = self.frames.last().expect("the goal ends a trap");
            let reached = if self.waits.len() > waits {
                let step = self.waits.pop().expect("there is a wait");
                let Some(visit) = self.visit_of(step) else { return Some(step) };
                visit
            } else if low < visit {
                self.frames.pop();
                low
            } else {
                self.facts.drain(..self.visits[visit as usize].facts);
                self.facts.sort_unstable();
                self.facts.dedup();
                return None;
            };
            let frame = self.frames.last_mut().expect("the goal ends a trap");
            frame.low = frame.low.min(reached);
        }
    }

    /// The step must follow all of these, so any will do as the reason.
    fn wait_for_one(&mut self, machine: &Machine, steps: impl Iterator<Item = Step>) {
        let pending = steps.filter(|&it| !machine.is_taken(it));
        let best = pending.max_by_key(|&it| (self.visit_of(it), machine.timing.place[it]));
        self.waits.push(best.expect("one is not taken"));
    }

    fn explain(&mut self, machine: &Machine, step: Step, obstacle: Obstacle) {
        self.facts.push(Fact::Pending(step));
        match obstacle {
            Obstacle::Absent { datum, forward } => {
                self.facts.extend(forward.map(Fact::Taken));
                self.facts.push(Fact::Absent(datum));
                self.wait_for_stores(machine, datum);
            }
            Obstacle::Unread(datum) => {
                self.wait_for_stores(machine, datum);
                let readers = machine.problem.readers[datum].iter().rev().copied();
                let readers = readers.filter(|&it| it != step && !machine.is_taken(it));
                let count = machine.other_readers(step, datum).min(8);
                self.wait_for_one(machine, readers.take(count as usize));
            }
            Obstacle::Guard(guard) => {
                self.facts.extend(guard.forward.into_iter().chain([guard.start]).map(Fact::Taken));
                self.waits.push(guard.end);
            }
            Obstacle::Nogood(nogood) => {
                let overwrites = |datum: Datum| {
                    let own = machine.problem.memory.values[datum].cell;
                    let writes =
                        |it: &Effect| matches!(it, Effect::Write { cell, .. } if *cell == own);
                    machine.problem.effects[step].iter().any(writes)
                };
                for &fact in machine.nogoods.facts(nogood) {
                    match fact {
                        Fact::Taken(own) if own == step => {}
                        Fact::Taken(_) => self.facts.push(fact),
                        Fact::Pending(other) => self.waits.push(other),
                        Fact::Absent(datum) if overwrites(datum) => {}
                        Fact::Absent(datum) => {
                            self.facts.push(fact);
                            self.wait_for_stores(machine, datum);
                        }
                    }
                }
            }
        }
    }

    /// No store of a datum happens before one of the waits that this adds.
    fn wait_for_stores(&mut self, machine: &Machine, datum: Datum) {
        let Some(threads) = machine.problem.writers.get(&datum) else {
            let store = machine.problem.memory.values[datum].store;
            return self.facts.extend(store.map(|it| Fact::Taken(Step::from_raw(it))));
        };
        for stores in threads {
            let (taken, pending) =
                stores.split_at(stores.partition_point(|&it| machine.is_taken(it)));
            self.facts.extend(taken.last().copied().map(Fact::Taken));
            self.waits.extend(pending.first());
        }
    }
}
