//! What only one thread can reach: its locals whose addresses are taken, and its thread-locals.

use graph::{Address, Area};
use std::collections::BTreeMap;
use std::rc::Rc;
use storebuffer::UNTAGGED;
use vm::{Bits, Request};

/// The addresses left free after a block, so that an overrun is seen.
const GAP: u64 = 1 << 16;

/// A value, and its bits that are undefined.
type Byte = (u8, u8);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Private {
    blocks: BTreeMap<u64, Rc<[Byte]>>,
    /// How many threads it has started.
    pub children: u8,
}

impl Private {
    /// A local gets no address that a word of a block or one of the `registers` still has, so that
    /// the use of an earlier local is seen.
    pub fn begin(
        &mut self,
        Request { home, size, align, .. }: Request,
        registers: &[u64],
    ) -> Address {
        let (start, byte) = match home.area() {
            Some(Area::Stack(_)) => {
                let last = self.blocks.range(home.0..home.0 + Area::SIZE).next_back();
                let end = last.map_or(home.0, |(start, bytes)| start + bytes.len() as u64);
                let words = || registers.iter().copied().chain(self.words());
                let mut start = (end + GAP).next_multiple_of(align);
                while words().any(|word| (start..=start + size).contains(&(word & UNTAGGED))) {
                    start = (start + GAP).next_multiple_of(align);
                }
                (start, (0, u8::MAX))
            }
            _ => (home.0, (0, 0)),
        };
        self.blocks.insert(start, vec![byte; size as usize].into());
        Address(start)
    }

    fn words(&self) -> impl Iterator<Item = u64> {
        let words = self.blocks.values().flat_map(|bytes| bytes.as_chunks::<8>().0);
        words.map(|bytes| u64::from_le_bytes(bytes.map(|it| it.0)))
    }

    pub fn end(&mut self, start: Address) {
        self.blocks.remove(&start.0);
    }

    /// The start of the block that has so many bytes at an address.
    pub fn block(&self, Address(address): Address, size: u8) -> Option<u64> {
        let (&start, bytes) = self.blocks.range(..=address).next_back()?;
        ((address - start).saturating_add(size.into()) <= bytes.len() as u64).then_some(start)
    }

    /// The bytes are in a block.
    pub fn read(&self, block: u64, address: Address, size: u8) -> Bits {
        let bytes = &self.blocks[&block][(address.0 - block) as usize..][..size.into()];
        bytes.iter().rfold(Bits::default(), |high, &(value, undefined)| Bits {
            value: high.value << 8 | u128::from(value),
            undefined: high.undefined << 8 | u128::from(undefined),
        })
    }

    pub fn write(&mut self, block: u64, address: Address, size: u8, bits: Bits) {
        let bytes = Rc::make_mut(self.blocks.entry(block).or_default());
        let new = bits.value.to_le_bytes().into_iter().zip(bits.undefined.to_le_bytes());
        let old = &mut bytes[(address.0 - block) as usize..][..size.into()];
        old.iter_mut().zip(new).for_each(|(old, new)| *old = new);
    }
}
