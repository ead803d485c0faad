//! Plain memory, as an engine supplies it to a running thread.

use crate::{Dependencies, ReadId, Tag};
use graph::{Address, Bound, Origin, ThreadId};
use serde::{Deserialize, Serialize};
use source::Site;

/// Up to 16 bytes, little-endian, some of whose bits may be uninitialised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bits {
    /// 0 wherever `undefined` is set.
    pub value: u128,
    /// The bits that nothing has initialised.
    pub undefined: u128,
}

/// The circumstances of a plain access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Touch {
    /// Where it is made.
    pub origin: Origin,
    /// A hazard pointer of this thread guards the block.
    pub guarded: bool,
}

/// Names a volatile load among those of its thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Serial(pub u32);

/// How a block's life ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// A local or a thread-local goes out of scope.
    Scope,
    /// `free`. The address comes from the program, and may be anything but null.
    Free,
    /// Like `Free`, but guarded accesses may go on.
    Retire,
}

/// What a failed iteration does, which a rule for waits or retries leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Omitted {
    Access {
        address: Address,
        size: u64,
        writes: bool,
        atomic: bool,
    },
    /// More accesses than are remembered.
    Unknown,
}

/// The memory refused. The thread ends its stretch with [`Action::Denied`](crate::Action::Denied).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Denied;

/// What a stretch does besides computing. Checking addresses and races is the engine's job.
/// What a block holds at first follows from its [`Area`](graph::Area).
pub trait Memory {
    /// Reads 1 to 16 bytes at any alignment. With a `serial`, a race is an error only if
    /// [`Memory::used`] is called with it, in this stretch or a later one.
    fn read(
        &mut self,
        address: Address,
        size: u8,
        serial: Option<Serial>,
        touch: Touch,
    ) -> Result<Bits, Denied>;

    /// Writes 1 to 16 bytes at any alignment.
    fn write(&mut self, address: Address, size: u8, bits: Bits, touch: Touch)
    -> Result<(), Denied>;

    /// The value of that volatile load was used.
    fn used(&mut self, serial: Serial);

    /// A block begins. The thread picks the address: in one of its own areas and above all that it
    /// picked there before; or, when it reuses a freed block, the address and size of that.
    fn allocate(&mut self, address: Address, size: u64, origin: Origin) -> Result<(), Denied>;

    /// The size of the live heap block that starts here. Denied if `free` would be.
    fn size_of(&mut self, address: Address, origin: Origin) -> Result<u64, Denied>;

    /// A block ends.
    fn end(&mut self, address: Address, ending: Ending, origin: Origin) -> Result<(), Denied>;

    /// Whether the block around the address was retired, and that happens before this point.
    fn is_retired(&mut self, address: Address) -> bool;

    /// Whether a retire by another thread may happen before this point.
    fn knows_of_retire(&mut self) -> bool {
        true
    }

    /// Two heap addresses were compared or subtracted (a failed compare-and-swap too). Had one
    /// block reused the other's address, the result might have differed; they may also lie in one
    /// block. If `left == right`, the address was packed or hashed, which counts as a comparison
    /// of its block with any other. Either may be a number that only looks like an address.
    fn compared(&mut self, left: Address, right: Address);

    /// Something was done whose result could differ if this thread traded places with another.
    /// There may be no such thread. The memory itself has to notice an access to a part of a
    /// [name](crate::names).
    fn distinguished(&mut self, _thread: ThreadId) {}

    /// The atomic access that ends the stretch may store this value, which holds a name.
    fn stores_name(&mut self, _address: Address, _size: u8, _value: u128) {}

    /// No other thread can know of the blocks at or above these addresses in their areas, for the
    /// rest of the stretch.
    fn unpublished(&mut self, _from: [Address; 3]) {}

    /// A rule at this site leaves something out. See [`Options::kept_loops`](crate::Options).
    fn omitted(&mut self, _site: Site, _omitted: Omitted) {}

    /// With [`Options::tracks_dependencies`](crate::Options): comes just before each `read`,
    /// `write`, `allocate` and `end`, and at the end of each stretch for its action.
    fn depends(&mut self, _on: &Dependencies) {}

    /// With the same option: asked after each `read`, and at the start of a stretch that answers an
    /// atomic read. A plain read may be no event, and its value then depends on what its address
    /// does, and on what the value did that the thread last wrote there.
    fn last_read(&mut self) -> Option<ReadId> {
        None
    }

    /// The name that the next read will have, if it is an event and the engine names those.
    fn next_read(&self) -> Option<ReadId> {
        None
    }

    /// Whether some plain accesses may race with no error. Then [`Memory::is_raced`] tells which.
    fn allows_races(&self) -> bool {
        false
    }

    /// Whether another thread may see, or replace, a plain write to these bytes at any time.
    fn is_raced(&self, _address: Address, _size: u8) -> bool {
        false
    }

    /// With [`Vocabulary::Kernel`](crate::Vocabulary): comes at the end of each stretch whose
    /// action is an atomic access or a fence.
    fn tagged(&mut self, _tag: Tag) {}

    /// The stretch is about to end in [`Action::Denied`](crate::Action::Denied), for this reason.
    fn misfit(&mut self, _misfit: crate::split::Misfit) {}

    /// The thread printed this.
    fn output(&mut self, bytes: &[u8], origin: Origin);

    /// A bound that the report must list took effect.
    fn bounded(&mut self, bound: Bound);

    /// Where to keep the call stack of each origin, if those are wanted.
    fn stacks(&self) -> Option<&crate::Stacks> {
        None
    }

    /// With [`Options::stepwise`](crate::Options) there has to be one.
    fn stepwise(&mut self) -> Option<&mut dyn crate::Stepwise> {
        None
    }

    /// Called every few thousand instructions, so that a limit or an interrupt can end a stretch.
    fn poll(&mut self) -> Result<(), Denied>;
}
