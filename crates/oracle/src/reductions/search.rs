//! One search, and the final states that it reaches.

use crate::random::Compiled;
use crate::{Failure, Fault};
use explore::{Monitor, Observer, Settings, Stealing};
use graph::{Cut, Execution, Outcome, Reductions, Verdict};
use model::Model;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard};

/// What the threads of an execution return, in rising order.
type State = SmallVec<[u64; 8]>;

/// A program under a model.
pub struct Question<'a> {
    pub program: &'a Compiled,
    pub model: Model,
    pub options: vm::Options,
    /// A search with more complete executions is given up.
    pub limit: u64,
    /// See [`Settings::scouting`].
    pub scouting: u64,
}

#[derive(Clone)]
pub struct Searched {
    pub outcome: Outcome,
    states: FxHashSet<State>,
}

/// Notes what the threads return. It stops the search after so many executions.
pub struct Recorder<'a> {
    /// The states, and the number of executions.
    seen: Mutex<(FxHashSet<State>, u64)>,
    limit: u64,
    monitor: &'a Monitor,
}

impl<'a> Recorder<'a> {
    pub fn new(limit: u64, monitor: &'a Monitor) -> Self {
        Recorder { seen: Mutex::default(), limit, monitor }
    }

    /// What the threads return, for each final state.
    pub fn results(&self) -> Vec<Vec<u64>> {
        self.seen().0.iter().map(|it| it.to_vec()).collect()
    }

    fn seen(&self) -> MutexGuard<'_, (FxHashSet<State>, u64)> {
        self.seen.lock().expect("no worker panics here")
    }
}

impl Observer for Recorder<'_> {
    fn restart(&self) {
        *self.seen() = Default::default();
    }

    fn complete(&self, _: &Execution) {}

    fn wants_graphs(&self) -> bool {
        false
    }

    fn returned(&self, results: &mut dyn Iterator<Item = u64>) {
        let mut state: State = results.collect();
        state.sort_unstable();
        let (states, executions) = &mut *self.seen();
        states.insert(state);
        *executions += 1;
        if *executions > self.limit {
            self.monitor.stop(Cut::Interrupt);
        }
    }
}

impl<'a> Question<'a> {
    pub fn new(program: &'a Compiled, model: Model, limit: u64, scouting: u64) -> Self {
        // All searches of the program then share its optimised code.
        let options =
            vm::Options { shared_code: Some(Default::default()), ..program.options.clone() };
        Self { program, model, options, limit, scouting }
    }

    pub fn search(&self, reductions: Reductions, stealing: Stealing) -> Result<Searched, Failure> {
        let monitor = &Monitor::default();
        let recorder = Recorder::new(self.limit, monitor);
        let workers = if stealing == Stealing::EveryBranch { 2 } else { 1 };
        let settings = Settings {
            jobs: NonZeroUsize::new(workers).expect("there is a worker"),
            program: self.options.clone(),
            leaks: self.program.leaks,
            reductions,
            scouting: self.scouting,
            stealing,
            observer: Some(&recorder),
            ..Settings::new(self.model)
        };
        let outcome = explore::check(&self.program.frontend, &settings, monitor);
        let (states, executions) = std::mem::take(&mut *recorder.seen());
        if executions > self.limit || outcome.verdict == Verdict::Inconclusive(Cut::Interrupt) {
            return Err(Failure::TooLarge);
        }
        Ok(Searched { outcome, states })
    }
}

impl Searched {
    pub fn has_error(&self) -> bool {
        matches!(self.outcome.verdict, Verdict::Violation(_))
    }

    /// What the threads return, for each final state.
    pub fn results(&self) -> std::collections::BTreeSet<Vec<u64>> {
        self.states.iter().map(|it| it.to_vec()).collect()
    }

    /// Whether the search found an error or ran to its end.
    pub fn is_decided(&self) -> bool {
        self.has_error()
            || matches!(self.outcome.verdict, Verdict::Ok | Verdict::Inconclusive(Cut::AllBlocked))
    }

    /// Drops the states in which a thread has not ended: the bound may stop one after `main` returns.
    pub fn forget_unfinished(&mut self, unbounded: &Searched) {
        let all = self.states.iter().chain(&unbounded.states).map(|state| state.len()).max();
        self.states.retain(|state| Some(state.len()) == all);
    }

    /// Checks that this reaches each final state of another search, which is called `whose`.
    pub fn covers(&self, other: &Searched, fault: Fault, whose: &str) -> Result<(), Failure> {
        match other.states.difference(&self.states).min() {
            Some(state) => {
                let counts = [other, self].map(|it| it.states.len());
                let detail = format!(
                    "with {whose}, threads return {state:?}; the numbers of states are {counts:?}"
                );
                Err(Failure::wrong(fault, detail))
            }
            None => Ok(()),
        }
    }
}
