//! The map of [`Area::Runtime`]. Each thread has a record there, at a place that its number fixes.

use graph::{Address, Area, ThreadId};

pub(crate) const RECORD: u64 = 1 << 24;
const RECORDS: Address = Area::Runtime.base().offset(RECORD);

/// What `stdin`, `stdout` and `stderr` point to, by file descriptor.
pub(super) const STREAMS: [Address; 3] = [
    Area::Runtime.base().offset(256),
    Area::Runtime.base().offset(512),
    Area::Runtime.base().offset(768),
];

/// What a thread ends with if its result is uninitialised.
pub(super) const NO_RESULT: Address = Area::Runtime.base().offset(1024);

/// A null pointer, which is the whole environment.
pub(super) const EMPTY_LIST: Address = Area::Runtime.base().offset(1536);

/// The word that `pause` waits on. Nothing writes it, since no signal is delivered.
pub(super) const SIGNALLED: Address = Area::Runtime.base().offset(1792);

/// The lock of the list of exit handlers, its length, and its pairs of function and argument.
pub(super) const EXIT_LOCK: Address = Area::Runtime.base().offset(2048);
pub(super) const EXIT_COUNT: Address = EXIT_LOCK.offset(16);
pub(super) const EXIT_HANDLERS: Address = EXIT_LOCK.offset(32);
pub(super) const MOST_EXIT_HANDLERS: u64 = (RECORD - 4096) / 16;

/// How many keys and barriers, and how many hazard pointers, one thread may make.
pub(super) const MOST_OBJECTS: u32 = (1 << 16) - 1;

/// A thread's `pthread_t`. The word there tells whether it was joined or detached.
pub(crate) fn handle(thread: ThreadId) -> Address {
    RECORDS.offset(u64::from(thread.0) * RECORD)
}

/// The thread whose `pthread_t` this is.
pub(super) fn thread_of(word: Address) -> Option<ThreadId> {
    let thread = ThreadId(u8::try_from(word.0.checked_sub(RECORDS.0)? / RECORD).ok()?);
    (handle(thread) == word).then_some(thread)
}

/// The thread in whose record an address lies.
#[inline]
pub fn owner(address: Address) -> Option<ThreadId> {
    let number = address.0.checked_sub(RECORDS.0)? / RECORD;
    (number < ThreadId::LIMIT as u64).then_some(ThreadId(number as u8))
}

/// Counts the times that a condition variable or a futex woke a thread.
pub(super) fn wakes(thread: ThreadId) -> Address {
    handle(thread).offset(64)
}

/// What the thread pointer points to: zeros, on both sides, which the program may fill.
pub(super) fn control_block(thread: ThreadId) -> Address {
    handle(thread).offset(1 << 19)
}

/// The handle of a hazard pointer. Nothing is stored there.
pub(super) fn hazard(thread: ThreadId, index: u64) -> Address {
    handle(thread).offset((1 << 20) + 8 * index)
}

/// The 16 bytes of a key or a barrier, whose number is its maker's and then 16 bits of its own.
pub(super) fn object(number: u32) -> Address {
    handle(ThreadId((number >> 16) as u8)).offset((1 << 21) + 16 * u64::from(number as u16))
}

/// Where a thread's lasting blocks start in its record, and the size of each.
const LASTING: u64 = 1 << 22;
pub(super) const LASTING_SIZE: u64 = 64;

/// A block that never ends, numbered like an object.
pub(super) fn lasting(number: u32) -> Address {
    handle(ThreadId((number >> 16) as u8)).offset(LASTING + LASTING_SIZE * u64::from(number as u16))
}

/// The number of the lasting block that starts at an address.
#[inline]
pub fn number_of_lasting(address: Address) -> Option<u32> {
    let offset = address.0.wrapping_sub(RECORDS.0 + LASTING);
    let thread = u8::try_from(offset / RECORD).ok()?;
    let index = u16::try_from(offset % RECORD / LASTING_SIZE).ok()?;
    offset.is_multiple_of(LASTING_SIZE).then_some(u32::from(thread) << 16 | u32::from(index))
}

/// The count of the freed blocks of one reusable size. Their addresses follow, 8 bytes each.
pub(super) fn freed(size_index: usize) -> Address {
    RECORDS.offset((256 + 2 * size_index as u64) * RECORD)
}

/// A word of a split lock.
pub(super) fn lock_word(number: u32) -> Address {
    Area::Runtime.base().offset(Area::SIZE / 4 + 8 * u64::from(number))
}

/// The 16 bytes of a futex's queue, in the upper half of the area. Two keys may get the same.
pub(super) fn futex_queue(key: u64) -> Address {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    Area::Runtime.base().offset(Area::SIZE / 2 + 16 * (key.wrapping_mul(GOLDEN_RATIO) >> 32))
}
