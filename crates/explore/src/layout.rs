//! What a search takes as given about a program, and learns as it goes.
//!
//! All workers of one search share one layout, so that a subtree means the same to each. A search
//! that meets something which the layout lacks starts again with a larger one. That happens for
//! the first such thing in sequential order, so the result does not depend on timing.

use crate::locks::Locks;
use crate::plan::{Manner, Plan};
use graph::{Address, Reduction, Reductions, ThreadId};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The name of a thread: the `ordinal`th that `parent` spawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpawnPath {
    pub parent: ThreadId,
    pub ordinal: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The spawned threads, from number 1 on.
    spawned: Vec<SpawnPath>,
    /// Where atomic accesses are split, since accesses of different extent overlap there.
    borders: BTreeSet<Address>,
    /// Executions are too long for 16-bit clocks.
    pub long: bool,
    /// The reductions that the search may use.
    pub reductions: Reductions,
    pub plan: Plan,
    pub locks: Locks,
}

impl Default for Layout {
    fn default() -> Self {
        Self::new(Reductions::EXACT)
    }
}

impl Layout {
    /// Knows nothing yet.
    pub fn new(reductions: Reductions) -> Self {
        let (spawned, borders, plan, locks) = Default::default();
        Self { spawned, borders, long: false, reductions, plan, locks }
    }

    /// Whether a reduction that chooses among moves may be used. None knows of split accesses.
    pub fn allows(&self, reduction: Reduction) -> bool {
        self.reductions.has(reduction) && !self.is_mixed()
    }

    /// Whether the search starts by making a plan.
    pub fn needs_scout(&self) -> bool {
        let planned = [Reduction::Symmetry, Reduction::Helping, Reduction::Writes];
        !self.plan.is_scouted && planned.into_iter().any(|it| self.allows(it))
    }

    /// How the accesses at an address are treated.
    pub fn manner(&self, address: Address) -> Manner {
        match self.plan.manner(address) {
            Manner::Helped if self.allows(Reduction::Helping) => Manner::Helped,
            loose if loose.is_loose() && self.allows(Reduction::Writes) => loose,
            _ => Manner::Ordered,
        }
    }

    /// How many threads are known, `main` included.
    pub fn threads(&self) -> usize {
        self.spawned.len() + 1
    }

    /// The number of a thread, which is added if it is new. `None` if there are too many.
    pub fn thread(&mut self, path: SpawnPath) -> Option<ThreadId> {
        let index = self.spawned.iter().position(|known| *known == path).or_else(|| {
            (self.threads() < ThreadId::LIMIT).then(|| {
                self.spawned.push(path);
                self.spawned.len() - 1
            })
        })?;
        Some(ThreadId(index as u8 + 1))
    }

    /// The way to a thread from `main`: at each step, which of the parent's spawns it is.
    pub fn ordinals(&self, thread: ThreadId) -> Vec<u32> {
        let Some(index) = thread.index().checked_sub(1) else { return Vec::new() };
        let SpawnPath { parent, ordinal } = self.spawned[index];
        [self.ordinals(parent), vec![ordinal]].concat()
    }

    /// Whether any access is split.
    pub fn is_mixed(&self) -> bool {
        !self.borders.is_empty()
    }

    /// From now on, splits the accesses that reach across either end of this one.
    pub fn separate(&mut self, address: Address, size: u8) {
        self.borders.extend([address, address.offset(size.into())]);
    }

    /// The parts of an access, each with its size.
    pub fn parts(&self, address: Address, size: u8) -> impl Iterator<Item = (Address, u8)> {
        let end = Address(address.0.saturating_add(size.into()));
        let inner = self.borders.range(address..end).copied().filter(move |at| *at > address);
        inner.chain([end]).scan(address, |start, end| {
            let start = std::mem::replace(start, end);
            Some((start, (end.0 - start.0) as u8))
        })
    }
}
