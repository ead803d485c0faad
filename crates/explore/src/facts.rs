//! What a search notices along the way, whichever worker sees it.

use crate::crossings::Crossings;
use crate::omissions::Omissions;
use crate::twins::Families;
use graph::{Bound, Reduction, Reductions, ThreadId};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use vm::Program;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The bounds that cut something.
    pub bounds: BTreeSet<Bound>,
    /// The sizes of the heap blocks whose addresses were compared with those of others.
    pub compared: BTreeSet<u64>,
    /// The sizes of which a block was allocated, not before another was freed.
    pub contended: BTreeSet<u64>,
    pub omissions: Omissions,
    /// The threads that the program tells from others. Some may not exist.
    pub distinguished: BTreeSet<ThreadId>,
    /// The reductions that took effect.
    pub reduced: Reductions,
    pub families: Families,
    pub crossings: Crossings,
}

impl Facts {
    pub fn absorb(&mut self, other: Facts) {
        self.bounds.extend(other.bounds);
        self.compared.extend(other.compared);
        self.contended.extend(other.contended);
        self.distinguished.extend(other.distinguished);
        self.omissions.absorb(other.omissions);
        self.families.absorb(other.families);
        self.crossings.absorb(other.crossings);
        self.reduced = self.reduced.union(other.reduced);
    }

    /// A reduction on which a finished search should not have relied.
    pub fn refuted(&self, program: &Program) -> Option<Reduction> {
        // What is known of a lock goes by its address, which would move with its twin.
        let owners = program.polled_locks().into_iter().filter_map(|lock| lock.owner());
        let odd = self.distinguished.iter().copied().chain(owners);
        if !self.families.broken(&odd.chain(self.crossings.contested()).collect()).is_empty() {
            return Some(Reduction::Symmetry);
        }
        self.crossings.needs_last_store().then_some(Reduction::Writes)
    }

    /// The sizes at which the program could tell that an address was reused.
    pub fn reuse_matters(&self) -> impl Iterator<Item = u64> {
        self.compared.intersection(&self.contended).copied()
    }
}
