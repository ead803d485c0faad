//! Where blocks lie.
//!
//! A block is *movable*: its address holds a number, which changes whenever a state is put in its
//! canonical form. A word is taken for a pointer by its looks: it has the number of a block that
//! exists, and lies in or near that block, under any tag in its top 17 bits. A random number passes
//! for one about once in 2^34 for each block.
//!
//! A program may do something with an address that would not survive a renaming. The search then
//! starts again with the blocks of that [`Kind`] *pinned*: each keeps one address for life.

use crate::memo::Memo;
use bytecode::Global;
use graph::{Address, Area, ThreadId};
use source::Site;
use std::collections::BTreeSet;
use storebuffer::FIRST_PINNED;
use vm::{Atomic, Operation, Request};

/// The bits of a word that are an address, and no tag.
pub const UNTAGGED: u64 = (1 << 47) - 1;

pub const TAG_SHIFT: u32 = 16;

const NUMBER_SHIFT: u32 = 22;
pub const MOST_BLOCKS: usize = 1 << 20;
const NUMBER: u64 = (MOST_BLOCKS as u64 - 1) << NUMBER_SHIFT;
const WITHIN: u64 = (1 << NUMBER_SHIFT) - 1;

/// Above the areas of the threads, and below those of pinned blocks.
const MOVABLE: u64 = 0x2c00_0000_0000;

/// Where a movable block starts among the addresses that have its number.
const START: u64 = 0x1b_0000;
const LARGEST_MOVABLE: u64 = 1 << 20;
pub const MOST_ALIGNED: u64 = 1 << 16;

/// How far outside its block a pointer may point.
const MARGIN: u64 = 4096;

/// The pinned blocks of each kind fill an area of a thread that does not exist.
pub const MOST_PINNED: usize = ThreadId::LIMIT - FIRST_PINNED;

/// The number of a movable block: in a state, in a thread, or among the shared blocks that a thread knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(pub u32);

impl Name {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The number that a word has, if it is a pointer to a movable block at all.
    #[inline]
    pub fn seen_in(word: u64) -> Option<Name> {
        (word & UNTAGGED & !(NUMBER | WITHIN) == MOVABLE)
            .then_some(Name(((word & NUMBER) >> NUMBER_SHIFT) as u32))
    }

    /// The block that a word points to, given the size of each.
    #[inline]
    pub fn of(word: u64, size: impl FnOnce(Name) -> Option<u64>) -> Option<Name> {
        let name = Name::seen_in(word)?;
        (offset(word).wrapping_add(MARGIN) < size(name)? + 2 * MARGIN).then_some(name)
    }

    /// A pointer, with this number in the place of its own.
    #[inline]
    pub fn put_in(self, word: u64) -> u64 {
        word & !NUMBER | u64::from(self.0) << NUMBER_SHIFT
    }

    #[inline]
    pub fn start(self) -> u64 {
        self.put_in(MOVABLE | START)
    }
}

/// How far a pointer is from the start of its movable block. It wraps below that.
#[inline]
pub fn offset(word: u64) -> u64 {
    (word & WITHIN).wrapping_sub(START)
}

/// A value with each half changed.
#[inline]
pub fn map_halves(value: u128, mut change: impl FnMut(u64) -> u64) -> u128 {
    u128::from(change(value as u64)) | u128::from(change((value >> 64) as u64)) << 64
}

/// The addresses that a word may stand for. One is often shifted up, to make room for a tag or drop it.
#[inline]
pub fn addresses_in(word: u64) -> [u64; 2] {
    [word & UNTAGGED, word >> TAG_SHIFT & UNTAGGED]
}

/// The global that starts at an address or last before it.
pub fn global_at(globals: &[Global], address: u64) -> Option<&Global> {
    globals[..globals.partition_point(|it| it.address.0 <= address)].last()
}

/// An atomic access with its address and each operand changed.
#[inline]
pub fn map_atomic(mut atomic: Atomic, mut change: impl FnMut(u128) -> u128) -> Atomic {
    atomic.address.0 = change(atomic.address.0.into()) as u64;
    match &mut atomic.operation {
        Operation::Load => {}
        Operation::Store(value) | Operation::Rmw(_, value) => *value = change(*value),
        Operation::CompareExchange { expected, new, .. } => {
            (*expected, *new) = (change(*expected), change(*new))
        }
    }
    atomic
}

#[inline]
pub fn halves(value: u128) -> [u64; 2] {
    [value as u64, (value >> 64) as u64]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    Stack,
    Heap,
    /// With the address of its image.
    ThreadLocal(Address),
}

/// The blocks of one size that one line makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    pub site: Site,
    pub size: u64,
    pub align: u64,
    pub home: Home,
}

impl Kind {
    pub fn is_movable(&self) -> bool {
        self.size <= LARGEST_MOVABLE && self.align <= MOST_ALIGNED
    }

    /// From one pinned block to the next.
    fn stride(&self) -> u64 {
        (self.size + 2 * MARGIN).next_multiple_of(self.align)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KindId(pub u32);

/// Why the blocks of a kind are pinned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pin {
    /// Their order or their identity matters. An address is used again once nothing points there.
    Fixed,
    /// The same, and a pointer may be [shifted](addresses_in), where comparisons are not noticed.
    Shifted,
    /// A pointer may be hidden in some other value, so no address is used again.
    Exposed,
}

/// What searches so far have shown about blocks.
#[derive(Default)]
pub struct Layout {
    kinds: Memo<Kind, ()>,
    /// In the order of their areas.
    pinned: Vec<(KindId, Pin)>,
    /// A heap block of one of these sizes may get the address of a freed one.
    pub reused: BTreeSet<u64>,
}

impl Layout {
    pub fn kind_of(&self, Request { home, size, align, origin }: Request) -> KindId {
        let home = match home.area() {
            Some(Area::Stack(_)) => Home::Stack,
            Some(Area::ThreadLocal(_)) => {
                Home::ThreadLocal(Area::Global.base().offset(home.0 % Area::SIZE))
            }
            _ => Home::Heap,
        };
        let mut kind = Kind { site: origin.site, size, align, home };
        if self.is_reused(&kind) || matches!(home, Home::ThreadLocal(_)) {
            kind.site = Site::NONE;
        }
        KindId(self.kinds.number(kind, |_| ()))
    }

    #[inline]
    pub fn kind(&self, id: KindId) -> &Kind {
        &self.kinds.get(id.0).0
    }

    pub fn is_reused(&self, kind: &Kind) -> bool {
        kind.home == Home::Heap && self.reused.contains(&kind.size)
    }

    pub fn pin_of(&self, id: KindId) -> Option<Pin> {
        self.pinned.iter().find(|it| it.0 == id).map(|it| it.1)
    }

    /// `false` if there is no room for another kind.
    pub fn pin(&mut self, id: KindId, pin: Pin) -> bool {
        match self.pinned.iter_mut().find(|it| it.0 == id) {
            Some(known) => known.1 = known.1.max(pin),
            None => self.pinned.push((id, pin)),
        }
        self.pinned.len() <= MOST_PINNED
    }

    /// The addresses that the blocks of a pinned kind can have, in rising order.
    pub fn places(&self, id: KindId) -> impl Iterator<Item = u64> + use<> {
        let rank = self.pinned.iter().position(|it| it.0 == id).expect("the kind is pinned");
        let (owner, kind) = (ThreadId((FIRST_PINNED + rank) as u8), *self.kind(id));
        let area = match kind.home {
            Home::Stack => Area::Stack(owner),
            Home::Heap => Area::Heap(owner),
            Home::ThreadLocal(_) => Area::ThreadLocal(owner),
        };
        (1..Area::SIZE / kind.stride() - 1).map(move |index| area.base().0 + index * kind.stride())
    }

    /// The kind and the start of the pinned block that a word would point to.
    #[inline]
    pub fn pinned_at(&self, word: u64) -> Option<(KindId, u64)> {
        let address = word & UNTAGGED;
        let rank = ((address / Area::SIZE / 4) as usize).checked_sub(FIRST_PINNED + 1)?;
        let id = self.pinned.get(rank)?.0;
        let (base, stride) = (address - address % Area::SIZE, self.kind(id).stride());
        Some((id, base + (address - base + MARGIN) / stride * stride))
    }
}
