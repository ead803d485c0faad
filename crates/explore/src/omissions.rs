//! Races that the rules for waits and retries may hide.
//!
//! The rules leave out failed iterations. An access in one is still checked against all that does not
//! depend on the end of its loop, in the execution that the iteration blocks. What does depend on
//! it either happens after it, and so after the iteration, or *lags*: its `porf` clock is ahead of
//! its `hb` clock in the looping thread. So only a lagging access to the same bytes can be in a
//! hidden race. Both kinds are collected over all executions, and a match is only a suspicion.
//!
//! The commonest match is harmless, and is passed over: a word that is only ever written once, and
//! that the iteration always finds written.

use crate::twins::Families;
use graph::{Address, Area, ThreadId};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use source::Site;
use std::collections::{BTreeMap, BTreeSet};
use vm::Omitted;

/// Some threads, and perhaps others whose numbers have the same low bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Threads(pub u32);

impl Threads {
    fn bit(thread: ThreadId) -> u32 {
        1 << (u32::from(thread.0) % u32::BITS)
    }

    fn has(self, thread: ThreadId) -> bool {
        self.0 & Threads::bit(thread) != 0
    }
}

/// How some bytes of a word were used, one bit for each.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Use {
    pub read: u8,
    pub written: u8,
    /// The threads behind which those plain accesses lagged.
    pub behind: Threads,
    /// Accessed atomically. Whether that lagged is not known.
    pub atomic: u8,
}

/// An access that a rule has left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Omission {
    pub site: Site,
    pub thread: ThreadId,
    pub omitted: Omitted,
    /// Its word had had a plain write.
    pub follows_write: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Omissions {
    omitted: BTreeSet<Omission>,
    /// The blocks with a word that was written plainly twice, by their first and last addresses.
    rewritten: BTreeSet<(u64, u64)>,
    /// By the address of the word, divided by 8.
    words: FxHashMap<u64, Use>,
    /// The blocks whose ends lagged, by their first and last addresses.
    ends: BTreeMap<(u64, u64), Threads>,
}

impl Omissions {
    pub fn omit(&mut self, omission: Omission) {
        self.omitted.insert(omission);
    }

    pub fn rewritten(&mut self, base: Address, size: u64) {
        self.rewritten.insert((base.0, base.0 + size));
    }

    pub fn used(&mut self, word: Address, more: Use) {
        let known = self.words.entry(word.0 / 8).or_default();
        known.read |= more.read;
        known.written |= more.written;
        known.atomic |= more.atomic;
        known.behind.0 |= more.behind.0;
    }

    pub fn ended(&mut self, base: Address, size: u64, behind: Threads) {
        self.ends.entry((base.0, base.0 + size)).or_default().0 |= behind.0;
    }

    pub fn absorb(&mut self, other: Omissions) {
        self.omitted.extend(other.omitted);
        self.rewritten.extend(other.rewritten);
        other.words.into_iter().for_each(|(word, more)| self.used(Address(word * 8), more));
        for ((first, end), behind) in other.ends {
            self.ended(Address(first), end - first, behind);
        }
    }

    /// Takes twins for one thread. The two halves of a match may come from executions in which they
    /// have swapped parts.
    pub fn merge(&mut self, families: &Families) {
        if families.is_empty() {
            return;
        }
        let base = |thread| Area::Stack(thread).base().0;
        let moved = |address: u64| match Address(address).owner() {
            Some(owner) => address - base(owner) + base(families.first(owner)),
            None => address,
        };
        let merged = |threads: Threads| {
            let twins = families.members().filter(|it| threads.has(*it));
            Threads(twins.fold(threads.0, |all, it| all | Threads::bit(families.first(it))))
        };
        let Omissions { omitted, rewritten, words, ends } = std::mem::take(self);
        for mut omission in omitted {
            if let Omitted::Access { address, .. } = &mut omission.omitted {
                address.0 = moved(address.0);
            }
            self.omit(Omission { thread: families.first(omission.thread), ..omission });
        }
        rewritten
            .into_iter()
            .for_each(|(first, end)| self.rewritten(Address(moved(first)), end - first));
        for (word, uses) in words {
            self.used(Address(moved(word * 8)), Use { behind: merged(uses.behind), ..uses });
        }
        for ((first, end), behind) in ends {
            self.ended(Address(moved(first)), end - first, merged(behind));
        }
    }

    /// The places at which a failed iteration was left out that may be in a race.
    pub fn suspects(&self) -> BTreeSet<Site> {
        let blocks = self.ends.keys().chain(&self.rewritten);
        let longest = blocks.map(|(first, end)| end - first).max().unwrap_or(0);
        let may_race = |&&Omission { thread, omitted, follows_write, .. }: &&Omission| {
            let Omitted::Access { address, size, writes, atomic } = omitted else {
                return true;
            };
            let near = (address.0.saturating_sub(longest), 0)..(address.0 + 1, 0);
            let may_be_written = !follows_write
                || self.rewritten.range(near.clone()).any(|(_, end)| address.0 < *end);
            self.ends.range(near).any(|((_, end), behind)| address.0 < *end && behind.has(thread))
                || (address.0..address.0 + size).any(|byte| {
                    self.words.get(&(byte / 8)).is_some_and(|it| {
                        let written = if may_be_written { it.written } else { 0 };
                        let plain = written | if writes { it.read } else { 0 };
                        let lagging = if it.behind.has(thread) { plain } else { 0 };
                        (lagging | if atomic { 0 } else { it.atomic }) >> (byte % 8) & 1 != 0
                    })
                })
        };
        self.omitted.iter().filter(may_race).map(|it| it.site).collect()
    }
}
