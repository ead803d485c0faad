//! Which job has which pieces of a search, and how to deal the others.
//!
//! The standing alone says what is done: a piece stays pending there until a result for it is taken in.
//! So a mistake of the ledger, or its loss, can only have a piece run twice.

use crate::UnitName;
use explore::journal::{Standing, Unit};
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::time::Duration;

/// A slice is this part of the time that the search has taken so far, if all jobs had shared it. At the
/// end most jobs wait for a few, for some slices, so this is about the share of time that is lost.
const GROWTH: u32 = 20;

/// How much of a cluster to use.
#[derive(Clone, Copy, Debug)]
pub struct Terms {
    /// The most units that are out at once.
    pub units: NonZeroUsize,
    /// How long a search runs in the submitting command.
    pub head_start: Duration,
    /// The first slices.
    pub shortest: Duration,
    /// No slice is longer.
    pub longest: Duration,
}

struct Out {
    part: Standing,
    /// In how many looks in a row the scheduler has not had it.
    missed: u32,
}

pub struct Ledger {
    pub standing: Standing,
    out: BTreeMap<UnitName, Out>,
    /// Each pending piece that is not out, and perhaps some that are no longer pending.
    spare: BTreeSet<Unit>,
}

impl Ledger {
    pub fn new(standing: Standing) -> Self {
        Self { spare: standing.pending().clone(), out: BTreeMap::new(), standing }
    }

    /// How many units are out.
    pub fn count(&self) -> usize {
        self.out.len()
    }

    pub fn slice(&self, terms: Terms) -> Duration {
        let shared = self.standing.spent / terms.units.get() as u32;
        (shared / GROWTH).max(terms.shortest).min(terms.longest)
    }

    /// Notes a unit that an earlier command has handed out, if it is still of use.
    pub fn adopt(&mut self, name: UnitName, part: Standing) -> bool {
        let is_wanted = self.standing.awaits(&part) && part.pending().is_subset(&self.spare);
        if is_wanted {
            part.pending().iter().for_each(|piece| _ = self.spare.remove(piece));
            self.out.insert(name, Out { part, missed: 0 });
        }
        is_wanted
    }

    /// Makes a unit's pieces spare again.
    pub fn release(&mut self, name: UnitName) {
        if let Some(Out { part, .. }) = self.out.remove(&name) {
            self.spare.extend(part.pending().iter().cloned());
        }
    }

    /// Says whether the result counts.
    pub fn absorb(&mut self, name: UnitName, part: &Standing, result: Standing) -> bool {
        self.release(name);
        let pieces = result.pending().clone();
        let counts = self.standing.absorb(part, result);
        if counts {
            self.spare.extend(pieces);
        }
        counts
    }

    /// Releases the units that the scheduler has not had twice in a row. A shared folder may show a
    /// result some time after its job has ended.
    pub fn find_lost(&mut self, alive: &BTreeSet<UnitName>) -> Vec<UnitName> {
        for (name, out) in &mut self.out {
            out.missed = if alive.contains(name) { 0 } else { out.missed + 1 };
        }
        let lost = Vec::from_iter(self.out.iter().filter(|it| it.1.missed > 1).map(|it| *it.0));
        lost.iter().for_each(|name| self.release(*name));
        lost
    }

    /// Deals all spare pieces to as many new units as there is room for. Neighbours are most alike in
    /// size, so they go round like cards.
    pub fn deal(&mut self, batch: u64, terms: Terms) -> Vec<(UnitName, Standing)> {
        let room = terms.units.get().saturating_sub(self.out.len());
        if room == 0 {
            return Vec::new();
        }
        let mut pieces = std::mem::take(&mut self.spare);
        pieces.retain(|piece| self.standing.pending().contains(piece));
        let mut hands = vec![BTreeSet::new(); room.min(pieces.len())];
        for (hand, piece) in (0..hands.len()).cycle().zip(pieces) {
            hands[hand].insert(piece);
        }
        let unit = |(index, hand)| (UnitName { batch, index }, self.standing.part(hand));
        let units = Vec::from_iter(hands.into_iter().enumerate().map(unit));
        let out =
            |(name, part): &(UnitName, Standing)| (*name, Out { part: part.clone(), missed: 0 });
        self.out.extend(units.iter().map(out));
        units
    }
}
