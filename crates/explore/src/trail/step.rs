//! What the search decided about one event: enough to apply it again without running anything.

use super::LocationId;
use crate::cache::{EdgeId, NodeId};
use crate::clock::Pos;
use graph::{Order, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Start,
    Spawn,
    Join,
    Fence,
    Choose,
    /// A split read declines the writes so far, and waits for another. Not part of the execution.
    Sleep,
    Load,
    Rmw,
    Store,
}

impl Kind {
    #[inline(always)]
    pub fn is_access(self) -> bool {
        matches!(self, Kind::Load | Kind::Rmw | Kind::Store)
    }

    #[inline(always)]
    pub fn reads(self) -> bool {
        matches!(self, Kind::Load | Kind::Rmw)
    }

    #[inline(always)]
    pub fn writes(self) -> bool {
        matches!(self, Kind::Rmw | Kind::Store)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u16);

impl Flags {
    pub const NONE: Flags = Flags(0);
    /// A read that synchronises, under the model.
    pub const ACQUIRES: Flags = Flags(1);
    /// A write that synchronises, under the model.
    pub const RELEASES: Flags = Flags(1 << 1);
    /// It read bytes that a plain write put there after its source.
    pub const OVERWRITTEN: Flags = Flags(1 << 2);
    /// No revisit may delete or redirect it: it is a write that revisited a read, or it took an
    /// option other than the maximal one.
    pub const PINNED: Flags = Flags(1 << 3);
    /// A revisited read, whose stamp is older than those below it in the trail.
    pub const MOVED: Flags = Flags(1 << 4);
    /// A part of a split access, but not the last.
    pub const CONTINUES: Flags = Flags(1 << 5);
    /// A load that stands for a read-modify-write which changed nothing, and races as a write.
    pub const WRITE_BACK: Flags = Flags(1 << 6);
    /// Under a hazard pointer.
    pub const GUARDED: Flags = Flags(1 << 7);
    /// The stretch after it has a plain access.
    pub const TOUCHES: Flags = Flags(1 << 8);
    /// A compare-and-swap that fails spuriously.
    pub const SPURIOUS: Flags = Flags(1 << 9);
    /// It may race, or read what is not initialised: that has to be checked when it is taken.
    pub const SUSPECT: Flags = Flags(1 << 10);

    /// Its location has no `co`: the writes there are linked in the order of the trail.
    pub const LOOSE: Flags = Flags(1 << 11);
    /// A loose load that reads whichever is the last of several equal stores.
    pub const VAGUE: Flags = Flags(1 << 12);
    /// A loose load that reads one of several stores, each of which may be the last that it has seen.
    pub const UNDECIDED: Flags = Flags(1 << 13);
    /// A compare-and-swap that only helps another thread, and so does not succeed.
    pub const HELPS: Flags = Flags(1 << 14);
    /// A compare-and-swap under `tso`, which drains the buffer even if it is only a load.
    pub const DRAINS: Flags = Flags(1 << 15);

    /// Whether any of these is set.
    #[inline(always)]
    pub fn has(self, flags: Flags) -> bool {
        self.0 & flags.0 != 0
    }

    /// These flags if the condition holds, else none.
    #[inline(always)]
    pub fn when(self, condition: bool) -> Flags {
        Flags(self.0 * u16::from(condition))
    }

    #[inline(always)]
    pub fn without(self, flags: Flags) -> Flags {
        Flags(self.0 & !flags.0)
    }
}

impl std::ops::BitOr for Flags {
    type Output = Flags;

    #[inline(always)]
    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl std::ops::BitOrAssign for Flags {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Flags) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// What a write stores; the option of a choice; the other thread of a spawn or a join.
    pub value: u128,
    /// The state of its thread before it.
    pub node: NodeId,
    /// The stretch after it, once that is known.
    pub edge: EdgeId,
    /// What a read reads. For a store: the write that it follows in `co`, of those below it.
    /// For a spawn: that of its thread's elder twin.
    pub source: Pos,
    /// The event of its thread's elder twin that it is made to depend on.
    pub tie: Pos,
    /// When the search added it. Stamps rise along the trail, but for `MOVED` events.
    pub stamp: u32,
    pub location: LocationId,
    pub flags: Flags,
    pub thread: ThreadId,
    pub kind: Kind,
    pub order: Order,
}

impl Step {
    #[inline(always)]
    pub fn new(thread: ThreadId, kind: Kind) -> Self {
        Self {
            value: 0,
            node: NodeId::NONE,
            edge: EdgeId::NONE,
            source: Pos::NONE,
            tie: Pos::NONE,
            stamp: 0,
            location: LocationId::NONE,
            flags: Flags::NONE,
            thread,
            kind,
            order: Order::Relaxed,
        }
    }

    /// The thread that is spawned or joined.
    #[inline(always)]
    pub fn other_thread(&self) -> ThreadId {
        ThreadId(self.value as u8)
    }

    #[inline(always)]
    pub fn is_loose_store(&self) -> bool {
        self.flags.has(Flags::LOOSE) && self.kind == Kind::Store
    }

    /// Whether it conflicts with plain reads. One that helps stands for its success too.
    pub fn races_as_write(&self) -> bool {
        self.kind.writes() || self.flags.has(Flags::WRITE_BACK) || self.flags.has(Flags::HELPS)
    }
}
