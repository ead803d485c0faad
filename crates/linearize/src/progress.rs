//! How far the check of a library has come: all that one client's outcome means for those after it.

use crate::{Client, Dealing};
use graph::{Bound, Counts, Outcome, Reductions, Verdict};
use model::Model;
use serde::{Deserialize, Serialize};
use source::Site;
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
    /// `init` or a constructor leaves some in the main thread.
    #[serde(default)]
    pub has_main_state: bool,
    /// The library sets hazard pointers.
    #[serde(default)]
    pub has_hazards: bool,
    /// As `needs_values`, for marks: it may matter how values compare.
    #[serde(default)]
    pub needs_rankings: bool,
    /// The first client in which an assumption has stopped a call that may not wait.
    #[serde(default)]
    pub doubt: Option<(Client, Site)>,
}

impl Progress {
    /// Goes back to the first client, and keeps what is known of the library.
    pub fn start_over(&mut self) {
        let Self { may_wait, needs_values, needs_rankings, .. } = *self;
        let Self { has_thread_state, has_main_state, has_hazards, .. } = *self;
        *self = Self {
            may_wait,
            needs_values,
            needs_rankings,
            has_thread_state,
            has_main_state,
            has_hazards,
            ..Self::default()
        };
    }

    /// The clients that it takes, by what is known of the library.
    pub fn dealing(&self, model: Model) -> Dealing {
        if self.has_thread_state && self.has_main_state {
            Dealing::WithMain
        } else if self.has_thread_state || model == Model::Tso {
            Dealing::Every
        } else if self.has_hazards {
            Dealing::OnePair
        } else {
            Dealing::Parallel
        }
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
