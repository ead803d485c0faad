//! The ways in which a search may leave out executions that others cover.

use serde::{Deserialize, Serialize};

/// One of them. None changes whether an error is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reduction {
    /// Threads that run the same code take their parts in one order.
    Symmetry,
    /// A compare-and-swap that only helps another thread with its next step is left to that thread.
    Helping,
    /// Writes whose order nobody can tell are not ordered.
    Writes,
    /// The readers of a read-write lock are not ordered among themselves.
    Readers,
    /// Critical sections that do not conflict are not ordered.
    Sections,
    /// The arrivals at a barrier are not ordered.
    Barriers,
    /// A waiting read is not tried on stale values, but takes the write that it waits for.
    Waits,
    /// A loop whose changes cancel out is a wait.
    Reversals,
}

impl Reduction {
    /// Each of them.
    pub const ALL: [Reduction; 8] = [
        Reduction::Symmetry,
        Reduction::Helping,
        Reduction::Writes,
        Reduction::Readers,
        Reduction::Sections,
        Reduction::Barriers,
        Reduction::Waits,
        Reduction::Reversals,
    ];

    /// The spelling in reports.
    pub fn name(self) -> &'static str {
        match self {
            Reduction::Symmetry => "symmetry",
            Reduction::Helping => "helping",
            Reduction::Writes => "writes",
            Reduction::Readers => "readers",
            Reduction::Sections => "sections",
            Reduction::Barriers => "barriers",
            Reduction::Waits => "waits",
            Reduction::Reversals => "reversals",
        }
    }
}

/// A set of reductions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reductions(u8);

impl Reductions {
    /// The empty set.
    pub const NONE: Reductions = Reductions(0);
    /// Every reduction.
    pub const ALL: Reductions = Reductions(u8::MAX);
    /// Those that leave out only blocked executions, so that each complete one is still reached.
    pub const EXACT: Reductions = Reductions::NONE.with(Reduction::Waits);

    /// These, and one more.
    #[must_use]
    pub const fn with(self, reduction: Reduction) -> Self {
        Self(self.0 | 1 << reduction as u8)
    }

    /// These, less one.
    #[must_use]
    pub const fn without(self, reduction: Reduction) -> Self {
        Self(self.0 & !(1 << reduction as u8))
    }

    /// Those of either set.
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it is one of these.
    #[inline]
    pub const fn has(self, reduction: Reduction) -> bool {
        self.0 & 1 << reduction as u8 != 0
    }

    /// The members.
    pub fn iter(self) -> impl Iterator<Item = Reduction> {
        Reduction::ALL.into_iter().filter(move |it| self.has(*it))
    }
}
