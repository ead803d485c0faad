//! A subtree of the search as a value.
//!
//! The moves at each branch are a function of the program, the model and the layout, so their
//! numbers name a place in the tree. Whoever gets a unit replays its path, which costs as much as
//! one execution. Users store units, so a change to the order of moves needs a new format.

use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// The move taken at each branch. Paths compare as the sequential search reaches them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Path(pub Vec<u32>);

/// The moves of one branch that belong to a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "[u32; 3]", into = "[u32; 3]")]
pub struct Share {
    pub start: u32,
    pub end: u32,
    /// How many moves the branch has. A replay that finds another number is in another tree.
    pub of: u32,
}

impl Share {
    pub fn whole(moves: u32) -> Self {
        Self { start: 0, end: moves, of: moves }
    }

    pub fn only(self, taken: u32) -> Self {
        Self { start: taken, end: taken + 1, ..self }
    }

    pub fn first(self) -> Self {
        self.only(self.start)
    }

    pub fn fits(self, moves: u32) -> bool {
        self.of == moves && self.start < self.end && self.end <= moves
    }
}

impl From<[u32; 3]> for Share {
    fn from([start, end, of]: [u32; 3]) -> Self {
        Self { start, end, of }
    }
}

impl From<Share> for [u32; 3] {
    fn from(Share { start, end, of }: Share) -> Self {
        [start, end, of]
    }
}

/// A stretch of the sequential order: for each branch on the way to its first execution, the moves
/// that belong to it. The default is the whole tree. Units compare by where they start.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unit(Vec<Share>);

impl Unit {
    pub(crate) fn new(shares: Vec<Share>) -> Self {
        Self(shares)
    }

    pub(crate) fn into_shares(self) -> Vec<Share> {
        self.0
    }

    fn moves(&self) -> impl Iterator<Item = u32> {
        self.0.iter().map(|share| share.start)
    }

    /// Where the work starts.
    pub(crate) fn start(&self) -> Path {
        Path(self.moves().collect())
    }

    pub(crate) fn starts_after(&self, path: &Path) -> bool {
        self.moves().gt(path.0.iter().copied())
    }

    /// Cuts up what is left of a unit that started at `origin`. The moves above the highest branch at
    /// which the search has moved on are likely to be more work than it has done, so each becomes a
    /// unit. Those below it stay together.
    pub(crate) fn split(mut self, origin: &Path) -> Vec<Unit> {
        let started = origin.0.iter().copied().chain(std::iter::repeat(0));
        let unmoved = self.moves().zip(started).take_while(|(now, then)| now == then).count();
        let mut pieces = Vec::new();
        for depth in 0..self.0.len().min(unmoved + 1) {
            let share = self.0[depth];
            for later in share.start + 1..share.end {
                pieces.push(Unit([&self.0[..depth], &[share.only(later)]].concat()));
            }
            self.0[depth] = share.first();
        }
        pieces.push(self);
        pieces
    }
}

impl Ord for Unit {
    fn cmp(&self, other: &Self) -> Ordering {
        self.moves().cmp(other.moves()).then_with(|| self.0.cmp(&other.0))
    }
}

impl PartialOrd for Unit {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
