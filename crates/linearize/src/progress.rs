//! How far the check of a library has come: all that one client's outcome means for those after it.

use graph::{Bound, Counts, Outcome, Reductions, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A checkpoint stores this, and only the searches of the next client.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// So many clients have passed, in the order in which they are made.
    pub clients: u64,
    pub counts: Counts,
    with_reuse: Option<Counts>,
    bounds: BTreeSet<Bound>,
    reduced: Reductions,
    /// The operations that have returned in some execution.
    pub returned: BTreeSet<usize>,
    /// In a client that has passed, a call could wait for good.
    pub may_wait: bool,
    /// The library or the specification has looked at a token, or has failed with one.
    pub needs_values: bool,
    /// The library keeps state for each thread.
    pub has_thread_state: bool,
}

impl Progress {
    /// Goes back to the first client, and keeps what is known of the library.
    pub fn start_over(&mut self) {
        let Self { may_wait, needs_values, has_thread_state, .. } = *self;
        *self = Self { may_wait, needs_values, has_thread_state, ..Self::default() };
    }

    pub fn add(&mut self, outcome: &Outcome) {
        self.counts += outcome.counts;
        if let Some(more) = outcome.with_reuse {
            *self.with_reuse.get_or_insert_default() += more;
        }
        self.bounds.extend(&outcome.bounds);
        self.reduced = self.reduced.union(outcome.reduced);
    }

    /// The outcome of a check that ends early.
    pub fn stopped(&self, verdict: Verdict) -> Outcome {
        Outcome { with_reuse: self.with_reuse, ..Outcome::new(verdict, self.counts) }
    }

    /// That of one in which every client was explored.
    pub fn ended(&self, verdict: Verdict) -> Outcome {
        let bounds = self.bounds.iter().copied().collect();
        Outcome { bounds, reduced: self.reduced, ..self.stopped(verdict) }
    }
}
