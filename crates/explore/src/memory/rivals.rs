//! Which stretches touch the same memory, in any executions at all.

use super::footprint::{Item, Role};
use super::{Bytes, Shadow, WordId};
use crate::crossings::Touch;
use crate::trail::LocationId;
use graph::Address;
use rustc_hash::FxHashSet;

impl Shadow<'_> {
    /// The words that an item touches, with the bytes and whether it changes them.
    fn touched<'s>(&'s self, item: &'s Item) -> impl Iterator<Item = (WordId, Bytes, bool)> {
        let (words, bytes) = match item.role {
            Role::Allocate | Role::Revive | Role::End | Role::Retire => {
                (self.blocks.all[item.block].words.as_slice(), Bytes::ALL)
            }
            _ => (std::slice::from_ref(&item.word), item.bytes),
        };
        let reads =
            matches!(item.role, Role::Read | Role::Expect | Role::Speculative | Role::Written);
        words.iter().filter(|word| word.is_some()).map(move |word| (*word, bytes, !reads))
    }

    /// The same for a stretch, with a number for each word and a bit for each byte.
    pub fn words_touched<'s>(&'s self, items: &'s [Item]) -> impl Iterator<Item = (u32, u8, bool)> {
        let touched = items.iter().flat_map(|item| self.touched(item));
        touched.map(|(word, bytes, writes)| (word.0, bytes.0, writes))
    }

    /// The words of a location, in the same form.
    pub fn words_of(&self, location: LocationId) -> impl Iterator<Item = (u32, u8)> {
        self.locations[location].halves().map(|(word, bytes)| (word.0, bytes.0))
    }

    fn address_of(&self, word: WordId) -> u64 {
        self.hazard(word, Bytes::ALL).address.0
    }

    /// What a stretch does, by address.
    pub fn touches<'s>(&'s self, items: &'s [Item]) -> impl Iterator<Item = Touch> {
        items.iter().filter_map(|item| match item.role {
            Role::Allocate | Role::Revive | Role::End | Role::Retire => {
                let block = &self.blocks.all[item.block];
                Some(Touch::Block { first: block.base, end: block.base + block.size })
            }
            _ => self.touched(item).next().map(|(word, bytes, writes)| Touch::Word {
                word: self.address_of(word),
                bytes: bytes.0,
                writes,
            }),
        })
    }

    /// The words of the locations whose addresses pass a test, each with its bytes there.
    pub fn atomic_words(&self, test: impl Fn(Address) -> bool) -> impl Iterator<Item = (u64, u8)> {
        let locations = self.locations.iter().filter(move |it| it.size > 0 && test(it.address));
        locations.flat_map(|it| it.halves()).map(|(word, bytes)| (self.address_of(word), bytes.0))
    }

    /// Those that the items [read](Self::reads), in the same form.
    pub fn words_read<'s>(&'s self, items: &'s [Item]) -> impl Iterator<Item = (u64, u8)> {
        self.reads(items).map(|it| (self.address_of(it.word), it.bytes.0))
    }

    /// The locations that one of the items reads.
    pub fn locations_read(&self, items: &[Item]) -> FxHashSet<LocationId> {
        let locations = self.reads(items).flat_map(|it| self.locations_on(it.word, it.bytes));
        locations.map(|(id, _)| id).collect()
    }

    /// The items that need the last value of what they touch. A write to a part of a location does,
    /// since it keeps the rest.
    fn reads<'s>(&'s self, items: &'s [Item]) -> impl Iterator<Item = &'s Item> {
        items.iter().filter(|item| match item.role {
            Role::Read | Role::Expect | Role::Speculative => true,
            Role::Write => (self.locations_on(item.word, item.bytes))
                .any(|(_, theirs)| !theirs.without(item.bytes).is_empty()),
            _ => false,
        })
    }
}
