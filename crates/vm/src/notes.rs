//! What the stretches of a program have shown, in whichever execution they ran. It only grows.

use crate::residues::Sightings;
use crate::wait::reversal::Reversal;
use graph::{Address, ThreadId};
use serde::{Deserialize, Serialize};
use source::Site;
use std::collections::BTreeSet;

/// What a search has to know at its end, besides its own findings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Notes {
    /// The locks that were taken and released within an iteration that was not repeated.
    pub(crate) polled: BTreeSet<Address>,
    /// Where such iterations were left out.
    pub(crate) polls: BTreeSet<(Address, Site)>,
    /// The locks asked for by an attempt that does not wait.
    pub(crate) attempted: BTreeSet<Address>,
    /// Those that such an attempt found busy.
    pub(crate) tried: BTreeSet<Address>,
    /// Whether a back-off object gives up has been left to a choice.
    pub(crate) has_guessed: bool,
    /// Those of iterations that were not repeated.
    pub(crate) reversals: BTreeSet<Reversal>,
    /// An access did not commute with one of [`Options::reversals`](crate::Options::reversals).
    pub(crate) has_clash: bool,
    /// [`Options::overlooks_hazards`](crate::Options::overlooks_hazards) has made a wait.
    pub(crate) has_overlooked_hazards: bool,
    /// A thread that has had a hazard pointer has passed a fence that acquires.
    pub(crate) has_fence_amid_hazards: bool,
    /// The clock was read where [`Options::meets_deadlines`](crate::Options::meets_deadlines) matters.
    pub(crate) has_deadline: bool,
    #[serde(default)]
    pub(crate) residues: Sightings,
    /// The arguments of a C++ thread have been looked at, packed or not.
    pub(crate) has_packed: bool,
    /// The threads that have ended with a result other than 0.
    pub(crate) given_results: BTreeSet<ThreadId>,
    /// A join has kept a result.
    pub(crate) has_taken_result: bool,
    /// As the [`Script`](crate::Script) says. They are up to date only in a copy that a program gives out.
    #[serde(default)]
    pub(crate) habits: u8,
    /// One of those. Some stored files have only this.
    pub(crate) has_thread_state: bool,
}

impl Notes {
    /// Adds those of other executions.
    pub fn absorb(&mut self, other: Notes) {
        let Notes {
            polled,
            polls,
            attempted,
            tried,
            has_guessed,
            reversals,
            has_clash,
            has_overlooked_hazards,
            has_fence_amid_hazards,
            has_deadline,
            residues,
            has_packed,
            given_results,
            has_taken_result,
            habits,
            has_thread_state,
        } = other;
        self.polled.extend(polled);
        self.polls.extend(polls);
        self.attempted.extend(attempted);
        self.tried.extend(tried);
        self.has_guessed |= has_guessed;
        self.reversals.extend(reversals);
        self.has_clash |= has_clash;
        self.has_overlooked_hazards |= has_overlooked_hazards;
        self.has_fence_amid_hazards |= has_fence_amid_hazards;
        self.has_deadline |= has_deadline;
        self.residues.absorb(residues);
        self.has_packed |= has_packed;
        self.given_results.extend(given_results);
        self.has_taken_result |= has_taken_result;
        self.habits |= habits;
        self.has_thread_state |= has_thread_state;
    }

    /// The threads that their results tell from others. One process may have seen a result given, and
    /// another one taken.
    pub fn told_by_results(&self) -> impl Iterator<Item = ThreadId> {
        self.given_results.iter().copied().filter(|_| self.has_taken_result)
    }
}
