//! Anonymous mappings. Each is a block of the heap that can be read and written, and ends whole.

use super::system::PAGE;
use crate::Ending;
use crate::library::Body::Rust;
use crate::library::arguments::{EINVAL, pointer};
use crate::library::{Table, heap};
use crate::machine::{Flow, Machine};
use crate::state::Pool;

pub(super) const TABLE: Table = &[
    ("mmap", Rust(map)),
    ("mmap64", Rust(map)),
    ("munmap", Rust(unmap)),
    ("mprotect", Rust(|m| check_protection(m).map(|()| 0))),
];

/// `PROT_READ | PROT_WRITE`.
const READ_WRITE: u32 = 3;

const ANONYMOUS: u32 = 0x20;

/// `MAP_SHARED`, `MAP_PRIVATE`, `MAP_NORESERVE`, `MAP_POPULATE` and `MAP_STACK`.
const IMMATERIAL: u32 = 0x1 | 0x2 | 0x4000 | 0x8000 | 0x20000;

fn check_protection(m: &mut Machine) -> Flow {
    match m.unsigned(2)? {
        READ_WRITE => Ok(()),
        _ => Err(m.unsupported("a protection other than `PROT_READ | PROT_WRITE`")),
    }
}

/// The second argument, in whole pages.
fn length(m: &mut Machine) -> Flow<u64> {
    Ok(m.word(1)?.checked_next_multiple_of(PAGE).unwrap_or(u64::MAX))
}

fn map(m: &mut Machine) -> Flow<u128> {
    if m.unsigned(3)? & !IMMATERIAL != ANONYMOUS {
        return Err(m.unsupported("`mmap` of anything but anonymous memory at any address"));
    }
    check_protection(m)?;
    match length(m)? {
        0 => m.set_errno(EINVAL).map(|()| u64::MAX.into()),
        size => pointer(m.allocate(Pool::ZeroedHeap, size, PAGE)?),
    }
}

fn unmap(m: &mut Machine) -> Flow<u128> {
    let (block, size, origin) = (m.pointer(0)?, length(m)?, m.origin());
    if m.memory.size_of(block, origin).map_err(|it| m.denied(it))? != size {
        return Err(m.unsupported("`munmap` of anything but one whole mapping"));
    }
    heap::end(m, block, Ending::Free).map(|()| 0)
}
