//! The vocabulary of the Linux kernel's memory model.

use crate::{Action, Operation};
use graph::{Address, Order};
use serde::{Deserialize, Serialize};

/// Which primitives a model gives a meaning to. Each has more of the kernel's than the one before.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub enum Vocabulary {
    /// C11's. A primitive of the kernel is its counterpart there, and is refused if it has none.
    #[default]
    C11,
    /// The same for a model that keeps loads in order and stores in order, as `sc` and `tso` do.
    /// There the kernel's partial barriers have counterparts too.
    Strong,
    /// The kernel's. Each atomic access and each fence has a [`Tag`], those of C11 too.
    Kernel,
}

/// What the kernel's model is told of an atomic access or a fence.
///
/// A compare-and-swap that fails orders nothing, unless its failure order acquires, as only those
/// of C11 can. It is then a load with the tag `Acquire`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Tag {
    Once,
    Acquire,
    Release,
    /// A read-modify-write of C11 whose read acquires, and whose write releases.
    AcquireRelease,
    /// `smp_mb`, or a fully ordered read-modify-write.
    Full,
    /// A read-modify-write that returns nothing.
    NoReturn,
    ReadBarrier,
    WriteBarrier,
    CompilerBarrier,
    BeforeAtomic,
    AfterAtomic,
    AfterSpinlock,
    AfterUnlockLock,
    AfterSrcuReadUnlock,
    RcuLock,
    RcuUnlock,
    SyncRcu,
    /// A load.
    SrcuLock,
    /// A store.
    SrcuUnlock,
    /// A fence that concerns the `srcu_struct` at this address.
    SyncSrcu(Address),
    /// A compare-and-swap from 0 to 1: `LKR` and `LKW`, or `LF` if it fails.
    Lock,
    /// A store of 0: `UL`.
    Unlock,
    /// A load: `RU` if it reads 0, and else `RL`.
    IsLocked,
}

/// The primitive that a thread is about to run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Primitive {
    pub tag: Tag,
    /// What its origin calls it.
    pub call: Option<&'static str>,
}

impl Tag {
    /// The tag of an atomic access or a fence of C11. Only a `seq_cst` fence has one.
    pub(crate) fn of_c11(action: &Action) -> Option<Tag> {
        let Action::Atomic(atomic) = action else {
            return (*action == Action::Fence(Order::SeqCst)).then_some(Tag::Full);
        };
        Some(match (atomic.order, atomic.operation) {
            (Order::Relaxed, _) => Tag::Once,
            (Order::Acquire, _) | (_, Operation::Load) => Tag::Acquire,
            (Order::Release, _) | (_, Operation::Store(_)) => Tag::Release,
            (Order::AcqRel, _) => Tag::AcquireRelease,
            (Order::SeqCst, _) => Tag::Full,
        })
    }

    /// Its names in a bell file. Operations on locks have none.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Tag::Once => &["ONCE"],
            Tag::Acquire => &["ACQUIRE"],
            Tag::Release => &["RELEASE"],
            Tag::AcquireRelease => &["ACQUIRE", "RELEASE"],
            Tag::Full => &["MB"],
            Tag::NoReturn => &["NORETURN"],
            Tag::ReadBarrier => &["rmb"],
            Tag::WriteBarrier => &["wmb"],
            Tag::CompilerBarrier => &["barrier"],
            Tag::BeforeAtomic => &["before-atomic"],
            Tag::AfterAtomic => &["after-atomic"],
            Tag::AfterSpinlock => &["after-spinlock"],
            Tag::AfterUnlockLock => &["after-unlock-lock"],
            Tag::AfterSrcuReadUnlock => &["after-srcu-read-unlock"],
            Tag::RcuLock => &["rcu-lock"],
            Tag::RcuUnlock => &["rcu-unlock"],
            Tag::SyncRcu => &["sync-rcu"],
            Tag::SrcuLock => &["srcu-lock"],
            Tag::SrcuUnlock => &["srcu-unlock"],
            Tag::SyncSrcu(_) => &["sync-srcu"],
            Tag::Lock | Tag::Unlock | Tag::IsLocked => &[],
        }
    }
}
