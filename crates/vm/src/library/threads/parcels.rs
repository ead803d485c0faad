//! Handing a C++ thread its function and arguments by value, so that equal ones make it a twin.
//!
//! `std::thread` puts them in a heap block, which only the new thread uses. With
//! [`Options::packs_arguments`](crate::Options) the parent ends that block and passes the number of
//! its contents, a *parcel*, and the thread copies them to a block of its own. A program can tell in
//! two ways. If it uses the first block, that is an error which it does not have. If it compares or
//! hashes the address of the copy, it is refused. Either way it has to be run without the option.

use crate::library::Body::Rust;
use crate::library::arguments::pointer;
use crate::library::{Table, heap};
use crate::machine::{Flow, Machine};
use crate::state::Pool;
use crate::value::Value;
use crate::{Bits, Ending};
use graph::{Address, Area};
use rustc_hash::FxHashMap;

pub(super) const TABLE: Table =
    &[("__weakmem_pack", Rust(pack)), ("__weakmem_unpack", Rust(unpack))];

const WORD: u64 = 8;
const LARGEST: u64 = 32 * WORD;

/// Where a copy lies in the heap of its thread, by which it is known.
const PLACE: u64 = 1 << 28;

/// The contents of the blocks that have been packed, each once.
#[derive(Default)]
pub(crate) struct Parcels {
    contents: Vec<Vec<Bits>>,
    numbers: FxHashMap<Vec<Bits>, usize>,
}

impl Parcels {
    fn number(&mut self, words: Vec<Bits>) -> usize {
        *self.numbers.entry(words).or_insert_with_key(|words| {
            self.contents.push(words.clone());
            self.contents.len() - 1
        })
    }
}

/// Whether a heap address may point into a copy, or just past one.
pub(crate) fn is_in_copy(address: Address) -> bool {
    (PLACE..=PLACE + LARGEST).contains(&(address.0 % Area::SIZE))
}

/// `(block)`: an odd number for its parcel, or else the block.
fn pack(m: &mut Machine) -> Flow<u128> {
    let (block, origin) = (m.pointer(0)?, m.origin());
    if !m.program.options().packs_arguments {
        return pointer(block);
    }
    m.program.notes().has_packed = true;
    let size = m.memory.size_of(block, origin).map_err(|it| m.denied(it))?;
    if size > LARGEST || size % WORD != 0 {
        return pointer(block);
    }
    let words = (0..size / WORD).map(|index| m.read(block.offset(index * WORD), WORD as u8, None));
    let words = words.collect::<Flow<Vec<_>>>()?;
    if words.iter().any(|it| (it.value as u64).wrapping_sub(block.0) <= size) {
        return pointer(block);
    }
    heap::end(m, block, Ending::Free)?;
    Ok(2 * m.program.parcels().number(words) as u128 + 1)
}

/// Takes what [`pack`] gave, and gives a block.
fn unpack(m: &mut Machine) -> Flow<u128> {
    let given = if m.is_stepwise { m.pointer(0)?.0 } else { m.word(0)? };
    if given % 2 == 0 {
        return Ok(given.into());
    }
    let words = m.program.parcels().contents[given as usize / 2].clone();
    let copy = m.allocate(Pool::Heap, words.len() as u64 * WORD, PLACE)?;
    for (place, bits) in (0..).map(|index| copy.offset(index * WORD)).zip(words) {
        m.write(place, WORD as u8, Value::loaded(bits, place, None))?;
    }
    pointer(copy)
}
