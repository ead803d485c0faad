//! What a search with symmetry notices about its *twins*: the threads that it takes to be alike.
//!
//! Twins are spawned one after another and joined one after another. A *window* is a stretch between
//! two of those spawns or joins. It is ordered with some twins and not with others, so it must not
//! conflict with anything that another thread does.

use crate::cache::EdgeId;
use graph::ThreadId;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Threads that have been twins in some execution, directly or through others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Families {
    /// The first of each thread's family.
    firsts: BTreeMap<ThreadId, ThreadId>,
    /// Members that were treated unlike the others.
    pub singled_out: BTreeSet<ThreadId>,
}

impl Families {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.firsts.is_empty()
    }

    pub fn has(&self, thread: ThreadId) -> bool {
        self.firsts.contains_key(&thread)
    }

    pub fn members(&self) -> impl Iterator<Item = ThreadId> {
        self.firsts.keys().copied()
    }

    /// The thread that stands for this one's family, or else itself.
    pub fn first(&self, thread: ThreadId) -> ThreadId {
        self.firsts.get(&thread).copied().unwrap_or(thread)
    }

    pub fn unite(&mut self, one: ThreadId, other: ThreadId) {
        let (first, second) = (self.first(one), self.first(other));
        self.firsts.extend([(one, first), (other, second)]);
        let merged = self.firsts.values_mut().filter(|it| [first, second].contains(it));
        merged.for_each(|it| *it = first.min(second));
    }

    pub fn absorb(&mut self, other: Families) {
        other.firsts.into_iter().for_each(|(thread, first)| self.unite(thread, first));
        self.singled_out.extend(other.singled_out);
    }

    /// The members of each family in which one is singled out, or is among `distinguished`.
    pub fn broken(&self, distinguished: &BTreeSet<ThreadId>) -> BTreeSet<ThreadId> {
        let odd = self.singled_out.union(distinguished).map(|it| self.first(*it));
        let odd: BTreeSet<_> = odd.collect();
        self.firsts.iter().filter(|(_, first)| odd.contains(first)).map(|(it, _)| *it).collect()
    }
}

/// What one world has seen of twins.
#[derive(Default)]
pub struct Twins {
    pub families: Families,
    /// Each window, with a twin that it lies beside.
    pub windows: FxHashSet<(EdgeId, ThreadId)>,
    /// The threads whose joins have had a window after them, and those whose joins have not.
    pub joined_amid: FxHashSet<ThreadId>,
    pub joined_last: FxHashSet<ThreadId>,
}
