//! What a search notices along the way, and that may call for another.

use graph::Bound;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use source::Site;
use std::collections::BTreeSet;
use std::ops::Range;
use vm::Omitted;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    /// The bounds that cut something.
    pub bounds: BTreeSet<Bound>,
    /// The sizes of the heap blocks whose addresses were compared with those of others.
    pub compared: BTreeSet<u64>,
    /// The sizes of which a block was allocated, not before another was freed.
    pub contended: BTreeSet<u64>,
    /// What the failed iterations do that the rules for waits and retries left out.
    pub omitted: BTreeSet<(Site, Omitted)>,
    /// The accesses and frees by a thread that had read from more than happened before it. Only
    /// those can be unordered with an iteration that was left out.
    pub lagging: FxHashSet<Use>,
    /// There is a grace period, and there is a critical section in which a thread may stop for good.
    pub has_grace: bool,
    pub stops_in_section: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Use {
    pub bytes: Range<u64>,
    pub writes: bool,
    pub atomic: bool,
}

impl Facts {
    pub fn absorb(&mut self, other: Facts) {
        self.bounds.extend(other.bounds);
        self.compared.extend(other.compared);
        self.contended.extend(other.contended);
        self.omitted.extend(other.omitted);
        self.lagging.extend(other.lagging);
        self.has_grace |= other.has_grace;
        self.stops_in_section |= other.stops_in_section;
    }

    /// The sizes at which the program could tell that an address was reused.
    pub fn reuse_matters(&self) -> impl Iterator<Item = u64> {
        self.compared.intersection(&self.contended).copied()
    }

    /// The places at which a failed iteration was left out that may be in a race.
    pub fn suspect_loops(&self) -> impl Iterator<Item = Site> {
        let may_race = |omitted: &Omitted| {
            self.lagging.iter().any(|other| match *omitted {
                Omitted::Access { address, size, writes, atomic } => {
                    (writes || other.writes)
                        && !(atomic && other.atomic)
                        && other.bytes.start < address.0 + size
                        && address.0 < other.bytes.end
                }
                Omitted::Unknown => true,
            })
        };
        self.omitted.iter().filter(move |it| may_race(&it.1)).map(|it| it.0)
    }
}
