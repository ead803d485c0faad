//! Sets of facts that no order makes true together.
//!
//! Each nogood watches one fact of its own that is false, and is looked at only when that changes.

use super::machine::State;
use crate::problem::{Datum, Step};
use index_vec::{IndexVec, define_index_type};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fact {
    Taken(Step),
    Pending(Step),
    /// Its cell has another value.
    Absent(Datum),
}

define_index_type! {
    pub(super) struct NogoodId = u32;
}

struct Nogood {
    facts: Range<usize>,
    /// The next that watches the same fact.
    next: Link,
}

/// One more than an id, or 0. The pages of a table of zeros cost nothing until they are written.
type Link = u32;

pub(super) struct Nogoods {
    facts: Vec<Fact>,
    nogoods: IndexVec<NogoodId, Nogood>,
    steps: usize,
    /// By fact: the first that watches it.
    watchers: Vec<Link>,
    /// Those that watch nothing.
    awake: Vec<NogoodId>,
}

impl Nogoods {
    pub fn new(steps: usize, data: usize) -> Self {
        let watchers = vec![0; 2 * steps + data];
        Nogoods { facts: Vec::new(), nogoods: IndexVec::new(), steps, watchers, awake: Vec::new() }
    }

    pub fn facts(&self, id: NogoodId) -> &[Fact] {
        &self.facts[self.nogoods[id].facts.clone()]
    }

    pub fn add(&mut self, facts: &[Fact]) {
        let start = self.facts.len();
        self.facts.extend(facts);
        self.awake.push(self.nogoods.push(Nogood { facts: start..self.facts.len(), next: 0 }));
    }

    fn slot(&self, fact: Fact) -> usize {
        match fact {
            Fact::Taken(step) => 2 * step.index(),
            Fact::Pending(step) => 2 * step.index() + 1,
            Fact::Absent(datum) => 2 * self.steps + datum.index(),
        }
    }

    /// A fact may have become true.
    #[inline]
    pub fn wake(&mut self, fact: Fact) {
        let slot = self.slot(fact);
        while let Some(id) = self.watchers[slot].checked_sub(1).map(NogoodId::from_raw) {
            self.watchers[slot] = self.nogoods[id].next;
            self.awake.push(id);
        }
    }

    /// One whose facts all hold. It stays awake.
    #[inline]
    pub fn violated(&mut self, state: &State) -> Option<NogoodId> {
        while let Some(&id) = self.awake.last() {
            // Facts about steps change less often than those about cells, and sort before them.
            let Some(&fact) = self.facts(id).iter().find(|&&it| !state.holds(it)) else {
                return Some(id);
            };
            let slot = self.slot(fact);
            self.nogoods[id].next = std::mem::replace(&mut self.watchers[slot], id.raw() + 1);
            self.awake.pop();
        }
        None
    }
}
