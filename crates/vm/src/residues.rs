//! What a wait leaves behind in its thread, though waits compare states without it.
//!
//! Time passes in failed iterations, `rand` moves on in them, and a channel that waits takes and
//! leaves the token of `park`. Few programs can tell. So the first search only notes which threads
//! leave such a residue and which look at it, and a further search follows those that both hold of.

use crate::machine::Machine;
use graph::ThreadId;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The seconds that a long wait takes: 12 days.
const LONG_WAIT: u64 = 1 << 20;

/// How many long waits a thread may have, so that its states stay finite.
const LONG_WAITS: u64 = 16;

/// How many draws that nothing depends on count as changes.
const IDLE_DRAWS: u8 = 3;

/// Something that a wait leaves behind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Residue {
    /// One failed iteration takes long, and so does a timed wait whose deadline is not read.
    Time,
    /// The first draws of `rand` count as changes, though nothing depends on them.
    Draws,
    /// A buffered channel parks as it is written.
    Token,
}

/// The threads that leave each residue, and those that could tell.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sightings {
    left: BTreeSet<(Residue, ThreadId)>,
    sought: BTreeSet<(Residue, ThreadId)>,
}

impl Sightings {
    pub fn absorb(&mut self, other: Sightings) {
        self.left.extend(other.left);
        self.sought.extend(other.sought);
    }

    pub fn that_matter(&self) -> BTreeSet<Residue> {
        self.left.intersection(&self.sought).map(|it| it.0).collect()
    }
}

impl Machine<'_> {
    /// Notes that the thread leaves a residue. Says whether this search follows it.
    pub fn leaves(&self, residue: Residue) -> bool {
        self.program.notes().residues.left.insert((residue, self.id));
        self.program.options().residues.contains(&residue)
    }

    /// Notes that what the thread does next depends on a residue.
    pub fn seeks(&self, residue: Residue) {
        self.program.notes().residues.sought.insert((residue, self.id));
    }

    /// Whether the thread has a reading of the clock, its own or its parent's, to compare one with.
    pub fn knows_time(&self) -> bool {
        self.private.clock > 0
    }

    /// Lets a long time pass, if this search follows time. Says whether it does.
    pub fn wait_long(&mut self) -> bool {
        let follows = self.knows_time() && self.leaves(Residue::Time);
        if follows && self.counters.slept < LONG_WAITS * LONG_WAIT {
            self.counters.slept += LONG_WAIT;
        }
        follows
    }

    /// Lets a draw that nothing depends on count as a change, if this search follows draws.
    pub fn note_idle_draw(&mut self) {
        if self.may_repeat() && self.leaves(Residue::Draws) && self.counters.idle_draws < IDLE_DRAWS
        {
            self.counters.idle_draws += 1;
            self.private_mut().draws += 1;
        }
    }
}
