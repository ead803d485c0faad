//! Anonymous mappings. Each is a block of the heap that can be read and written, and ends whole.

use super::system::PAGE;
use crate::library::Body::{Emitted, Rust};
use crate::library::arguments::EINVAL;
use crate::library::emit::{Emit, operands, parameters};
use crate::library::{Table, heap};
use crate::machine::{Flow, Machine};
use bytecode::Builder;

pub(super) const TABLE: Table = &[
    ("mmap", Emitted(4, map)),
    ("mmap64", Emitted(4, map)),
    ("munmap", Emitted(2, unmap)),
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

fn map(b: &mut Builder) {
    let [hint, length, protection, flags] = parameters();
    let size = b.native(size_to_map, operands![hint, length, protection, flags]);
    b.unless(size, |b| b.ret(u64::MAX));
    let block = heap::allocate(b, size, PAGE, true);
    b.ret(block);
}

/// Takes the first arguments of `mmap`, and gives 0 if it fails.
fn size_to_map(m: &mut Machine) -> Flow<u128> {
    if m.unsigned(3)? & !IMMATERIAL != ANONYMOUS {
        return Err(m.unsupported("`mmap` of anything but anonymous memory at any address"));
    }
    check_protection(m)?;
    match length(m)? {
        0 => m.set_errno(EINVAL).map(|()| 0),
        size => Ok(size.into()),
    }
}

fn unmap(b: &mut Builder) {
    let [block, length] = parameters();
    b.native(check_whole, operands![block, length]);
    heap::free(b, block);
    b.ret(0);
}

fn check_whole(m: &mut Machine) -> Flow<u128> {
    let (block, size, origin) = (m.pointer(0)?, length(m)?, m.origin());
    if m.memory.size_of(block, origin).map_err(|it| m.denied(it))? != size {
        return Err(m.unsupported("`munmap` of anything but one whole mapping"));
    }
    Ok(0)
}
