//! What the reductions take as given about a program.
//!
//! A plan is a guess, which the search checks as it goes. The first executions are *scouted* with
//! every write in order, and show where a reduction might apply. A guess that turns out false is
//! withdrawn for good, and the search starts again.

use graph::{Address, ThreadId};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// After so many false guesses about locations, the others are dropped too. Each costs a search.
const PATIENCE: u32 = 4;

/// How the search treats the accesses to a location.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Manner {
    /// It tries every order of the writes.
    #[default]
    Ordered,
    /// Likewise, but a compare-and-swap that only helps another thread does not succeed.
    Helped,
    /// There are only loads and stores, and no order of the stores is chosen.
    Stores,
    /// Whatever is concurrent here is an update that commutes, and whose result is not used.
    Tally,
}

impl Manner {
    /// Whether the order of the writes in the trail is not their `co`.
    #[inline(always)]
    pub fn is_loose(self) -> bool {
        matches!(self, Manner::Stores | Manner::Tally)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The locations that are not [`Manner::Ordered`].
    manners: BTreeMap<Address, Manner>,
    /// The threads that looked like others, and turned out to differ.
    pub unlike: BTreeSet<ThreadId>,
    pub is_scouted: bool,
    /// The scout has seen twins.
    pub has_twins: bool,
    withdrawals: u32,
}

impl Plan {
    pub fn manner(&self, address: Address) -> Manner {
        self.manners.get(&address).copied().unwrap_or_default()
    }

    pub fn has_manners(&self) -> bool {
        !self.manners.is_empty()
    }

    /// Whether a location with unordered stores may reach into the word at an address.
    pub fn has_stores_near(&self, word: u64) -> bool {
        let near = Address(word.saturating_sub(8))..Address(word + 8);
        self.manners.range(near).any(|(_, manner)| *manner == Manner::Stores)
    }

    pub fn adopt(&mut self, address: Address, manner: Manner) {
        self.manners.insert(address, manner);
    }

    /// Orders the writes to those locations from now on.
    pub fn withdraw(&mut self, addresses: impl IntoIterator<Item = Address>) {
        addresses.into_iter().for_each(|address| _ = self.manners.remove(&address));
        self.withdrawals += 1;
        if self.withdrawals >= PATIENCE {
            self.manners.clear();
        }
    }
}
