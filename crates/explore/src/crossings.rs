//! Accesses that refute a reduction if they meet, in any executions at all.
//!
//! Both halves are collected by address, and matched when the search ends. So the answer does not
//! depend on which executions have shared a cache, a worker or a process.

use graph::ThreadId;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// What a stretch does plainly. A word goes by its address, and has a bit for each byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Touch {
    Word {
        word: u64,
        bytes: u8,
        writes: bool,
    },
    /// It begins or ends a block, which is like writing all of it.
    Block {
        first: u64,
        end: u64,
    },
}

impl Touch {
    /// The addresses of its words, its bytes in each, and whether it writes them.
    fn extent(self) -> (Range<u64>, u8, bool) {
        match self {
            Touch::Word { word, bytes, writes } => (word..word + 1, bytes, writes),
            Touch::Block { first, end } => (first..end, u8::MAX, true),
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Crossings {
    /// What the [windows](crate::twins) do: by which thread, and beside which twin.
    pub windows: BTreeSet<(Touch, ThreadId, ThreadId)>,
    /// Where there are twins, what all stretches do, and the words that are accessed atomically.
    pub plain: BTreeSet<(Touch, ThreadId)>,
    pub atomic: Words,
    /// The words whose stores are not ordered, and the plain reads near them.
    pub unordered: Words,
    pub read: Words,
}

/// Some bytes, by the address of their word.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Words(BTreeMap<u64, u8>);

impl Extend<(u64, u8)> for Words {
    fn extend<I: IntoIterator<Item = (u64, u8)>>(&mut self, more: I) {
        more.into_iter().for_each(|(word, bytes)| *self.0.entry(word).or_default() |= bytes);
    }
}

impl Words {
    fn meet(&self, words: Range<u64>, bytes: u8) -> bool {
        self.0.range(words).any(|(_, own)| own & bytes != 0)
    }
}

impl Crossings {
    pub fn absorb(&mut self, other: Crossings) {
        self.windows.extend(other.windows);
        self.plain.extend(other.plain);
        self.atomic.extend(other.atomic.0);
        self.unordered.extend(other.unordered.0);
        self.read.extend(other.read.0);
    }

    /// Whether a stretch has read plainly what the last of some unordered stores left.
    pub fn needs_last_store(&self) -> bool {
        self.read.0.iter().any(|(&word, &bytes)| self.unordered.meet(word..word + 1, bytes))
    }

    /// The twins beside a window that conflicts with an atomic access, or with another thread's stretch.
    pub fn contested(&self) -> impl Iterator<Item = ThreadId> {
        let from_word = |word| (Touch::Word { word, bytes: 0, writes: false }, ThreadId::MAIN);
        let blocks = (Touch::Block { first: 0, end: 0 }, ThreadId::MAIN)..;
        let is_contested = move |&&(touch, thread, _): &&(Touch, ThreadId, ThreadId)| {
            let (words, bytes, writes) = touch.extent();
            let near = self.plain.range(from_word(words.start)..from_word(words.end));
            self.atomic.meet(words.clone(), bytes)
                || near.chain(self.plain.range(blocks.clone())).any(|(other, by)| {
                    let (theirs, their_bytes, they_write) = other.extent();
                    let overlaps = theirs.start < words.end && words.start < theirs.end;
                    *by != thread && overlaps && bytes & their_bytes != 0 && (writes || they_write)
                })
        };
        self.windows.iter().filter(is_contested).map(|(.., twin)| *twin)
    }
}
