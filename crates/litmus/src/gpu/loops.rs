//! What happens at a backward jump: the loop goes round, is cut, or repeats for ever.
//!
//! An endless execution is found as a lasso: the thread is back in a state that it was in, and
//! `cat/repetition.cat` asks that memory lets it do the same again.
//! Departure from Dartagnan: the repeated part is not run twice and compared, but must put back
//! the values that it found.

use super::code::Jump;
use super::meeting::Stake;
use super::run::{Goal, Run};
use crate::machine::{DEFAULT_UNROLL, Data};
use crate::{Binary, Value};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

/// What a run has done, as far as its loops care.
#[derive(Default)]
pub(super) struct Loops {
    /// How many stores and barriers.
    pub effects: usize,
    /// The old and the new value of each update.
    pub updates: Vec<[Data; 2]>,
    heads: BTreeMap<usize, Head>,
}

#[derive(Default)]
struct Head {
    visits: Vec<Visit>,
    /// How many of the visits followed a backward jump.
    rounds: u32,
}

/// The thread at the head of a loop. The numbers say how many of each thing it had done.
#[derive(Clone)]
struct Visit {
    registers: Vec<Data>,
    events: usize,
    effects: usize,
    updates: usize,
    arrivals: usize,
}

impl Run<'_, '_> {
    /// Notes the state, if a loop starts here.
    pub fn visit(&mut self, at: usize) {
        let Some(live) = self.plan.live.get(&at) else { return };
        let visit = Visit {
            registers: live.iter().map(|&register| self.thread.peek(register)).collect(),
            events: self.thread.mark(),
            effects: self.loops.effects,
            updates: self.loops.updates.len(),
            arrivals: self.thread.waits().arrivals.len(),
        };
        self.loops.heads.entry(at).or_default().visits.push(visit);
    }

    /// Decides whether the run goes on after a backward jump.
    pub fn go_round(&mut self, jump: &Jump) -> ControlFlow<()> {
        let head = self.loops.heads.entry(jump.target).or_default();
        head.rounds += 1;
        let at_bound = head.rounds > self.thread.settings().unroll.unwrap_or(DEFAULT_UNROLL);
        // A loop that was entered in its middle has no visit yet.
        let (visits, last) = (head.visits.len(), head.visits.last().cloned());
        let idle = last.as_ref().filter(|last| self.only_read_since(last, jump));
        match (self.plan.goal, idle) {
            (Goal::Outcomes, Some(_)) if !self.plan.keeps_idle_iterations => self.wait(),
            (Goal::Outcomes, _) if at_bound => {
                if last.is_some_and(|last| self.changed_nothing_since(&last, jump)) {
                    self.wait();
                } else {
                    self.thread.cut(jump.label.clone());
                }
            }
            (Goal::Outcomes, _) => return ControlFlow::Continue(()),
            (Goal::Hangs, Some(last)) => self.repeat_from(last, jump),
            (Goal::Hangs, None) => match self.thread.choose(visits + 1) {
                start if start < visits => {
                    self.repeat_from(&self.loops.heads[&jump.target].visits[start].clone(), jump);
                }
                _ if at_bound => self.thread.cut(jump.label.clone()),
                _ => return ControlFlow::Continue(()),
            },
        }
        ControlFlow::Break(())
    }

    /// Ends a run that has no outcome. It is kept because another thread may need its events to
    /// reach the bound on loops, which must then be reported.
    pub fn wait(&mut self) {
        self.thread.waits().stake = Stake::Bystander;
    }

    fn only_read_since(&mut self, visit: &Visit, jump: &Jump) -> bool {
        (visit.effects, visit.updates) == (self.loops.effects, self.loops.updates.len())
            && self
                .compare_registers(visit, jump)
                .into_iter()
                .all(|equal| self.thread.known(equal) == Some(Value::Integer(1)))
    }

    /// Whether all that it wrote is what it had just read. Forks at each value that can differ,
    /// since a constraint on one read prunes much sooner than one on all.
    fn changed_nothing_since(&mut self, visit: &Visit, jump: &Jump) -> bool {
        visit.effects == self.loops.effects
            && self.compare_registers(visit, jump).into_iter().all(|it| self.thread.branch(it))
            && self.loops.updates[visit.updates..].iter().all(|&[old, new]| {
                let equal = self.thread.binary(Binary::Equal, old, new);
                self.thread.branch(equal)
            })
    }

    /// For each register that matters, whether it is as it was.
    fn compare_registers(&mut self, visit: &Visit, jump: &Jump) -> Vec<Data> {
        let compare = |(&register, &then)| {
            let now = self.thread.peek(register);
            self.thread.binary(Binary::Equal, then, now)
        };
        self.plan.live[&jump.target].iter().zip(&visit.registers).map(compare).collect()
    }

    fn repeat_from(&mut self, visit: &Visit, jump: &Jump) {
        for equal in self.compare_registers(visit, jump) {
            self.thread.assume(equal, true);
        }
        let (events, repeated) = (self.thread.since(visit.events), self.thread.set("REPEATED"));
        self.thread.edit(events, |event| event.sets.extend(repeated));
        let waits = self.thread.waits();
        waits.arrivals[visit.arrivals..].iter_mut().for_each(|arrival| arrival.repeats = true);
        waits.stake = Stake::Cause;
    }
}
