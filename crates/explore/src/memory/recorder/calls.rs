//! How a recorder answers the calls of a running thread.

use super::Recorder;
use crate::clock::Clock;
use crate::memory::blocks::Life;
use crate::memory::footprint::{Item, Role};
use crate::memory::{BlockId, Bytes, Contents, Refusal};
use crate::omissions::Omission;
use graph::{Address, Area, Bound, Origin, ThreadId};
use vm::{Bits, Denied, Ending, Memory, Serial, Touch};

/// The words of an access: an address in each, its bytes there, and how far the word's bits lie to
/// the left of the access's.
#[inline]
fn pieces(address: Address, size: u8) -> impl Iterator<Item = (Address, Bytes, i32)> {
    let lead = (address.0 % 8) as u8;
    let all = ((1u32 << size) - 1) << lead;
    (0..(lead + size).div_ceil(8)).map(move |word| {
        let shift = i32::from(word) * 64 - i32::from(lead) * 8;
        (address.offset(u64::from(word) * 8), Bytes((all >> (word * 8)) as u8), shift)
    })
}

#[inline]
fn shifted(bits: u128, left: i32) -> u128 {
    if left >= 0 { bits << left } else { bits >> -left }
}

impl<C: Clock> Memory for Recorder<'_, '_, C> {
    fn read(
        &mut self,
        address: Address,
        size: u8,
        serial: Option<Serial>,
        touch: Touch,
    ) -> Result<Bits, Denied> {
        self.outcome.touches = true;
        self.first_serial = self.first_serial.or(serial);
        let local = self.scratch.find(address, size);
        let block = match local {
            Some(_) => BlockId::NONE,
            None => self.block_for(address, size, false, touch)?,
        };
        let mut bits = Bits::default();
        for (index, (at, bytes, shift)) in pieces(address, size).enumerate() {
            let contents = match local {
                Some(first) => {
                    let contents = self.scratch.words[first + index];
                    self.shadow.note_local_access(contents.value, address, bytes);
                    contents
                }
                None if self.shadow.blocks.all[block].constant => self.shadow.pristine(block, at),
                None => {
                    let word = self.shadow.word(block, at);
                    self.shadow.note_access(word, address, bytes);
                    self.read_word(word, bytes, serial, touch.guarded)
                }
            };
            if let Some(torn) = vm::torn_address(contents.value, address, bytes.0) {
                self.compared(torn, torn);
            }
            let contents = contents.only(bytes);
            bits.value |= shifted(contents.value.into(), shift);
            bits.undefined |= shifted(contents.undefined.into(), shift);
        }
        Ok(bits)
    }

    fn write(
        &mut self,
        address: Address,
        size: u8,
        bits: Bits,
        touch: Touch,
    ) -> Result<(), Denied> {
        self.outcome.touches = true;
        let local = self.scratch.find(address, size);
        let block = match local {
            Some(_) => BlockId::NONE,
            None => self.block_for(address, size, true, touch)?,
        };
        for (index, (at, bytes, shift)) in pieces(address, size).enumerate() {
            let new = Contents {
                value: shifted(bits.value, -shift) as u64,
                undefined: shifted(bits.undefined, -shift) as u64,
            };
            let now = match local {
                Some(first) => {
                    let now = &mut self.scratch.words[first + index];
                    self.shadow.note_local_access(now.value, address, bytes);
                    now
                }
                None => {
                    let word = self.shadow.word(block, at);
                    self.shadow.note_access(word, address, bytes);
                    self.shadow.note_value(word, new.value);
                    let draft = self.draft(word, touch.guarded);
                    draft.written.0 |= bytes.0;
                    &mut draft.now
                }
            };
            *now = now.merge(bytes, new);
        }
        Ok(())
    }

    fn used(&mut self, Serial(serial): Serial) {
        let from = self.speculative.partition_point(|item| item.serial < serial);
        let to = self.speculative.partition_point(|item| item.serial <= serial);
        for item in self.speculative.drain(from..to) {
            let draft = &mut self.drafts[self.shadow.words[item.word].draft as usize];
            draft.read.0 |= item.bytes.0;
            self.outcome.repeatable &= draft.found.only(item.bytes) == item.contents;
        }
        if self.first_serial.is_none_or(|first| serial < first.0) {
            self.closing.push(Item { serial, ..Item::of(Role::Used) });
        }
    }

    fn allocate(&mut self, address: Address, size: u64, _: Origin) -> Result<(), Denied> {
        if !matches!(address.area(), Some(Area::Stack(_))) {
            self.begin(address, size);
            // The footprint will not say which of the two came first.
            if self.freed_sizes.contains(&size) {
                self.shadow.facts.contended.insert(size);
            }
        } else if !self.scratch.begin(address, size) {
            // Blocks have to begin in the order of their addresses.
            self.spill_locals();
            self.begin(address, size);
        }
        Ok(())
    }

    fn size_of(&mut self, address: Address, _: Origin) -> Result<u64, Denied> {
        let item = self.block_to_end(address, Ending::Free)?;
        self.closing.push(item);
        Ok(self.shadow.blocks.all[item.block].size)
    }

    fn end(&mut self, address: Address, ending: Ending, _: Origin) -> Result<(), Denied> {
        if ending == Ending::Scope && self.scratch.end(address) {
            return Ok(());
        }
        let retired = ending == Ending::Retire;
        let item = self.block_to_end(address, ending)?;
        self.closing.push(Item { role: if retired { Role::Retire } else { Role::End }, ..item });
        self.ended.insert((item.block, retired));
        if ending == Ending::Free {
            self.freed_sizes.insert(self.shadow.blocks.all[item.block].size);
        }
        self.recent = BlockId::NONE;
        Ok(())
    }

    fn is_retired(&mut self, address: Address) -> bool {
        let block = self.block_around(address);
        if block.is_some_and(|block| self.own.contains(&block)) {
            return block.is_some_and(|block| self.life(block) == Life::Retired);
        }
        let contents = self.shadow.retirement(address.0, &self.by);
        self.closing.push(Item { contents, bytes: Bytes::ALL, ..Item::of(Role::Protect) });
        contents.undefined != 0 || block.is_some_and(|block| self.ended.contains(&(block, true)))
    }

    fn knows_of_retire(&mut self) -> bool {
        let contents = self.shadow.foreign_retirement(&self.by);
        self.closing.push(Item { contents, bytes: Bytes::ALL, ..Item::of(Role::Overlook) });
        contents.value != 0
    }

    fn compared(&mut self, left: Address, right: Address) {
        let blocks = [left, right].map(|address| self.block_around(address));
        if blocks[0] != blocks[1] || left == right {
            let bases =
                blocks.into_iter().flatten().map(|block| self.shadow.blocks.all[block].base);
            self.shadow.compared.extend(bases);
        }
    }

    fn distinguished(&mut self, thread: ThreadId) {
        self.shadow.facts.distinguished.insert(thread);
    }

    fn stores_name(&mut self, address: Address, size: u8, value: u128) {
        if self.scratch.find(address, size).is_some() {
            self.spill_locals();
        }
        let known = self.block_around(address);
        let block =
            known.or_else(|| self.shadow.accessible_block(address, size.into(), true, true).ok());
        if let Some(block) = block.filter(|it| self.shadow.blocks.holds(*it, address, size.into()))
        {
            for (at, _, shift) in pieces(address, size) {
                let word = self.shadow.word(block, at);
                self.shadow.note_value(word, shifted(value, -shift) as u64);
            }
        }
    }

    fn unpublished(&mut self, from: [Address; 3]) {
        self.unpublished = Some(from);
    }

    fn omitted(&mut self, site: source::Site, omitted: vm::Omitted) {
        let follows_write = match omitted {
            vm::Omitted::Access { address, size, .. } if address.0 % 8 + size <= 8 => {
                self.relies_on_write(address)
            }
            _ => false,
        };
        self.shadow.facts.omissions.omit(Omission {
            site,
            thread: self.by.thread,
            omitted,
            follows_write,
        });
    }

    fn misfit(&mut self, misfit: vm::split::Misfit) {
        self.refuse(Refusal::Misfit(misfit));
    }

    fn output(&mut self, _: &[u8], _: Origin) {}

    fn bounded(&mut self, bound: Bound) {
        self.shadow.facts.bounds.insert(bound);
    }

    fn poll(&mut self) -> Result<(), Denied> {
        self.shadow.polls += 1;
        if self.monitor.is_stopped() { Err(self.refuse(Refusal::Stopped)) } else { Ok(()) }
    }
}
