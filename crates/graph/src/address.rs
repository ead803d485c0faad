//! Threads and addresses. Neither depends on the schedule.
//!
//! An address has 47 bits, so programs can keep tags in the top of a pointer:
//! the owner (8 bits: 0 for the program's image, else the thread plus one), the [`Area`] (2 bits)
//! and an offset (37 bits), which the owner hands out in rising order.

use serde::{Deserialize, Serialize};

/// A thread. Within one search, one number always stands for one spawn path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ThreadId(pub u8);

impl ThreadId {
    /// The thread that runs `main`.
    pub const MAIN: ThreadId = ThreadId(0);
    /// How many threads a program may have, `main` included.
    pub const LIMIT: usize = 255;

    /// The number, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// What a range of addresses is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Area {
    /// Global variables and constants, and the images of thread-local variables.
    Global,
    /// Functions. Nothing here can be read or written.
    Code,
    /// The modelled library's own words. They start as zero, and need no allocation.
    Runtime,
    /// A thread's locals whose address is taken. They start uninitialised.
    Stack(ThreadId),
    /// What a thread got from `malloc`. It starts uninitialised.
    Heap(ThreadId),
    /// What a thread got from `calloc`. It starts as zero.
    ZeroedHeap(ThreadId),
    /// A thread's thread-local variables. They start as zero.
    ThreadLocal(ThreadId),
}

/// An address of the checked program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Address(pub u64);

impl Area {
    /// The number of addresses in each area.
    pub const SIZE: u64 = 1 << 37;

    /// The lowest address of the area. The lowest area of all is left empty, for null pointers
    /// and small integers.
    pub const fn base(self) -> Address {
        let (owner, part) = match self {
            Area::Global => (0, 1),
            Area::Code => (0, 2),
            Area::Runtime => (0, 3),
            Area::Stack(thread) => (thread.0 as u64 + 1, 0),
            Area::Heap(thread) => (thread.0 as u64 + 1, 1),
            Area::ZeroedHeap(thread) => (thread.0 as u64 + 1, 2),
            Area::ThreadLocal(thread) => (thread.0 as u64 + 1, 3),
        };
        Address((owner * 4 + part) * Area::SIZE)
    }

    /// Whether `free` applies here.
    pub fn is_heap(self) -> bool {
        matches!(self, Area::Heap(_) | Area::ZeroedHeap(_))
    }
}

impl Address {
    /// The area that holds the address, if any does.
    #[inline]
    pub fn area(self) -> Option<Area> {
        let number = self.0 / Area::SIZE;
        let Some(owner) = (number / 4).checked_sub(1) else {
            return [None, Some(Area::Global), Some(Area::Code), Some(Area::Runtime)]
                [number as usize];
        };
        if owner >= ThreadId::LIMIT as u64 {
            return None;
        }
        let thread = ThreadId(owner as u8);
        Some(match number % 4 {
            0 => Area::Stack(thread),
            1 => Area::Heap(thread),
            2 => Area::ZeroedHeap(thread),
            _ => Area::ThreadLocal(thread),
        })
    }

    /// The thread in one of whose areas the address is.
    #[inline]
    pub fn owner(self) -> Option<ThreadId> {
        match self.area()? {
            Area::Stack(it) | Area::Heap(it) | Area::ZeroedHeap(it) | Area::ThreadLocal(it) => {
                Some(it)
            }
            Area::Global | Area::Code | Area::Runtime => None,
        }
    }

    /// The address `bytes` further on.
    #[inline]
    #[must_use]
    pub const fn offset(self, bytes: u64) -> Address {
        Address(self.0.wrapping_add(bytes))
    }
}
