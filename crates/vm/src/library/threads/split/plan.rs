//! What an engine tells threads about split locks, and what they tell it.

use graph::{Address, ThreadId};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// The kinds of lock, as far as splitting tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Protocol {
    /// Any mutex or spin lock.
    Mutex,
    /// Readers do not synchronise with each other, and wait only for a writer that is inside.
    PosixReadWrite,
    /// Readers synchronise with each other, and also wait for a writer that waits.
    RustReadWrite,
}

impl Protocol {
    /// The bytes that the lock accesses atomically. They are zero until it is first taken.
    pub(super) fn size(self) -> u8 {
        if self == Protocol::PosixReadWrite { 16 } else { 4 }
    }
}

/// How a section holds its lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Mode {
    Exclusive,
    Shared,
}

/// A hash of the calls through which a thread came to a lock. A collision only joins two classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Context(pub u64);

/// The sections of one lock that a plan treats alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Class {
    pub thread: ThreadId,
    pub mode: Mode,
    pub context: Context,
    /// How often the thread has come to a barrier, or 0 where [that is ignored](Plan::has_phases).
    pub phase: u32,
}

/// A word of the library's own memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Word(pub u32);

/// What the sections of a class do in place of taking the lock.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Route {
    /// The words to take as mutexes, in rising order.
    pub words: Vec<Word>,
    /// It shares a word with each class that it excludes, so a thread may wait inside.
    pub may_wait: bool,
}

/// A lock that is split.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Split {
    /// Its first byte.
    pub lock: Address,
    /// What it has to be used as.
    pub protocol: Protocol,
    /// A section that may not wait takes only split locks of a higher rank.
    pub rank: usize,
    /// Counts the plain accesses of the program to the lock's bytes.
    pub touches: Word,
    /// Those of the known classes.
    pub routes: BTreeMap<Class, Route>,
    /// Any other class takes no word. Else it is a misfit.
    pub admits_strangers: bool,
}

/// The locks that are split.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// In rising order of address.
    pub splits: Vec<Split>,
    /// A read-modify-write drains a store buffer, so a section with no word needs a full fence.
    pub drains: bool,
    /// Sections with a barrier between them are of different classes.
    pub has_phases: bool,
}

impl Plan {
    pub(super) fn split(&self, lock: Address) -> Option<&Split> {
        self.splits.binary_search_by_key(&lock, |it| it.lock).ok().map(|at| &self.splits[at])
    }

    /// The locks that have some of these bytes.
    pub(super) fn splits_on(&self, address: Address, size: u8) -> impl Iterator<Item = &Split> {
        let end = address.0.saturating_add(size.into());
        let below = &self.splits[..self.splits.partition_point(|it| it.lock.0 < end)];
        let near = below.iter().rev().take_while(move |it| it.lock.0 + 16 > address.0);
        near.filter(move |it| it.lock.0 + u64::from(it.protocol.size()) > address.0)
    }
}

/// A plan as a part of a thread's state.
#[derive(Clone, Debug)]
pub(crate) struct SharedPlan(pub Arc<Plan>);

impl PartialEq for SharedPlan {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for SharedPlan {}

impl Hash for SharedPlan {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A thread has done what the plan does not allow for. It goes no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Misfit {
    /// The lock is used in a way that only the whole lock gets right.
    Whole(Address),
    /// The thread waits while it holds the lock.
    Waits(Address),
    /// It takes one lock inside another, against their ranks.
    Nests { outer: Address, inner: Address },
    /// The lock does not admit this class.
    Stranger(Address, Class),
    /// The threads at a barrier are not the same in each round, or are too many.
    Barrier,
}

/// What an event has to do with a lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Mark {
    pub lock: Address,
    pub passage: Passage,
    pub is_split: bool,
}

/// The part that an event plays. On a split lock, several in a row may enter or leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    /// It takes the lock, unless it is a mere load.
    Enter(Protocol, Class),
    /// It releases the lock.
    Leave,
    /// It belongs to one of those.
    Assist,
    /// It belongs to an operation that a split lock lacks, such as a try.
    Other,
}
