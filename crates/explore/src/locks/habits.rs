//! What has been seen of each lock. It only grows.

use graph::{Address, ThreadId};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use vm::split::{Class, Mode, Protocol};

/// Some of the parties of a lock, one bit for each.
pub type Parties = u128;

/// The numbers of those in a set.
pub fn members(mut set: Parties) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

/// A class of sections, with the same class of its thread's twins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Party {
    /// That of the first twin.
    pub class: Class,
    /// Those with a section that only a lock orders with one of its own. With twins it may be among them.
    pub rivals: Parties,
    /// The rivals that touch what it touches, where one of the two writes.
    pub conflicts: Parties,
    /// It may wait for something other than a lock.
    pub waits: bool,
    /// The locks that it takes.
    pub inner: BTreeSet<Address>,
}

impl Party {
    pub fn is_reader(&self) -> bool {
        self.class.mode == Mode::Shared
    }

    pub fn excludes(&self, other: &Party) -> bool {
        !(self.is_reader() && other.is_reader())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Habits {
    pub protocol: Option<Protocol>,
    pub parties: Vec<Party>,
    /// It is not to be split.
    pub is_whole: bool,
    /// How often it has made the search start again.
    pub lessons: u32,
}

impl Habits {
    /// The number of a party, which is added if it is new. With too many, the lock stays whole.
    pub fn party(&mut self, class: Class) -> Option<usize> {
        let known = self.parties.iter().position(|it| it.class == class);
        if known.is_none() && self.parties.len() < Parties::BITS as usize {
            let inner = BTreeSet::new();
            self.parties.push(Party { class, rivals: 0, conflicts: 0, waits: false, inner });
            return Some(self.parties.len() - 1);
        }
        self.is_whole |= known.is_none();
        known
    }

    /// Adds a class of which nothing else is known.
    pub fn admit_stranger(&mut self, class: Class) {
        if let Some(stranger) = self.party(class) {
            (0..self.parties.len()).for_each(|other| self.rival(stranger, other));
        }
    }

    pub fn rival(&mut self, one: usize, other: usize) {
        self.parties[one].rivals |= 1 << other;
        self.parties[other].rivals |= 1 << one;
    }

    /// Notes a conflict, unless the lock does not order the two anyway.
    pub fn conflict(&mut self, one: usize, other: usize) {
        if self.parties[one].excludes(&self.parties[other]) {
            self.rival(one, other);
            self.parties[one].conflicts |= 1 << other;
            self.parties[other].conflicts |= 1 << one;
        }
    }

    /// A measure of how many conflicts are known.
    pub fn conflicts(&self) -> u32 {
        self.parties.iter().map(|it| it.conflicts.count_ones()).sum()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Knowledge {
    pub locks: BTreeMap<Address, Habits>,
    /// For each thread, the first of its twins, as they were in the pilot. The plan treats
    /// them alike, so that symmetry still applies.
    pub twins: BTreeMap<ThreadId, ThreadId>,
    /// With phases, some lock would have too many parties. The pilot decides.
    pub ignores_phases: bool,
}

impl Knowledge {
    pub fn first_twin(&self, thread: ThreadId) -> ThreadId {
        self.twins.get(&thread).copied().unwrap_or(thread)
    }

    /// The class of the party to which a class belongs.
    pub fn representative(&self, class: Class) -> Class {
        let phase = if self.ignores_phases { 0 } else { class.phase };
        Class { thread: self.first_twin(class.thread), phase, ..class }
    }

    /// The threads that a party stands for.
    pub fn threads(&self, party: &Party) -> Vec<ThreadId> {
        let twins = self.twins.iter().filter(|(_, first)| **first == party.class.thread);
        twins.map(|(thread, _)| *thread).collect()
    }
}
