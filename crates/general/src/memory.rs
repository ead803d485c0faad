//! Blocks, and the bytes whose plain accesses are no events.
//!
//! Such bytes have one value, which is right for as long as happens-before orders all that
//! conflicts on them. Each operation here checks that, and else names the bytes that must become
//! [cells](crate::layout).

use crate::clock::{Clock, Epoch};
use crate::events::{Graph, LocationId};
use bytecode::Global;
use graph::{Address, Area, EventId};
use rustc_hash::FxHashMap;
use std::ops::Range;
use vm::{Bits, Program};

/// The part of an access that falls in one aligned word.
#[derive(Clone, Copy)]
pub struct Piece {
    /// The word's address, divided by 8.
    pub word: u64,
    /// Its first byte in the word, and in the access.
    first: u8,
    offset: u8,
    size: u8,
}

impl Piece {
    fn lanes(self) -> Range<usize> {
        self.first.into()..(self.first + self.size).into()
    }

    /// Its bits in the word.
    pub fn bits(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size) << (8 * self.first)
    }

    /// From a value of the access to one of the word.
    pub fn inward(self, value: u128) -> u64 {
        ((value >> (8 * self.offset)) as u64) << (8 * self.first) & self.bits()
    }

    /// From a value of the word to one of the access.
    pub fn outward(self, value: u64) -> u128 {
        u128::from((value & self.bits()) >> (8 * self.first)) << (8 * self.offset)
    }
}

pub fn pieces(address: Address, size: u8) -> impl Iterator<Item = Piece> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let at = address.offset(offset.into()).0;
        let first = (at % 8) as u8;
        let piece = Piece { word: at / 8, first, offset, size: (8 - first).min(size - offset) };
        offset += piece.size;
        (piece.size > 0).then_some(piece)
    })
}

#[derive(Clone, Copy, Default)]
struct Word {
    value: u64,
    undefined: u64,
    /// How many records there were up to and with its newest.
    newest: u32,
    /// For each byte, the location that has it. Its last write has replaced the byte's value.
    locations: [Option<LocationId>; 8],
}

/// A plain access to a word.
#[derive(Clone, Copy)]
struct Record {
    epoch: Epoch,
    bits: u64,
    writes: bool,
    guarded: bool,
    older: u32,
}

/// When a block ended.
#[derive(Clone, Copy, Debug)]
pub struct End {
    pub epoch: Epoch,
    pub traced: EventId,
}

#[derive(Clone, Copy, Debug)]
pub enum Life {
    Alive,
    Retired(End),
    Dead(End),
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub address: Address,
    pub size: u64,
    pub born: Epoch,
    pub traced: EventId,
    pub life: Life,
}

impl Block {
    pub fn bytes(&self) -> Range<u64> {
        self.address.0..self.address.0 + self.size
    }
}

/// Who makes a plain access.
#[derive(Clone, Copy)]
pub struct Accessor<'c> {
    pub epoch: Epoch,
    pub hb: &'c Clock,
    pub guarded: bool,
}

impl Accessor<'_> {
    #[inline]
    pub fn follows(&self, other: Epoch) -> bool {
        other.thread == self.epoch.thread || self.hb.has(other)
    }
}

/// These bytes have two accesses that conflict, and that are not known to be ordered.
pub struct Unordered(pub Range<u64>);

enum Undo {
    Word(u64, Word),
    Record,
    /// The block at this address was like this, or was not there.
    Block(Address, Option<Block>),
}

pub struct Memory<'a> {
    program: &'a Program,
    words: FxHashMap<u64, Word>,
    records: Vec<Record>,
    /// By area, in rising order of address.
    blocks: Vec<Vec<Block>>,
    log: Vec<Undo>,
}

fn area_of(address: Address) -> usize {
    (address.0 / Area::SIZE) as usize
}

impl<'a> Memory<'a> {
    pub fn new(program: &'a Program) -> Self {
        let (words, records, blocks, log) = Default::default();
        Self { program, words, records, blocks, log }
    }

    #[inline]
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    #[inline]
    pub fn undo_to(&mut self, mark: usize) {
        while self.log.len() > mark {
            match self.log.pop().expect("the log is longer than the mark") {
                Undo::Word(word, old) => _ = self.words.insert(word, old),
                Undo::Record => _ = self.records.pop(),
                Undo::Block(address, None) => _ = self.blocks[area_of(address)].pop(),
                Undo::Block(_, Some(old)) => _ = self.replace_block(old),
            }
        }
    }

    pub fn global_at(&self, address: Address) -> Option<&'a Global> {
        let globals = self.program.globals();
        globals[..globals.partition_point(|global| global.address <= address)].last()
    }

    /// The block, live or not, that starts at an address or holds it.
    pub fn block_at(&self, address: Address) -> Option<&Block> {
        let blocks = self.blocks.get(area_of(address))?;
        let block = blocks[..blocks.partition_point(|block| block.address <= address)].last()?;
        (address.0 - block.address.0 < block.size.max(1)).then_some(block)
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.blocks.iter().flatten()
    }

    pub fn heap_blocks(&self) -> impl Iterator<Item = &Block> {
        let is_heap = |block: &Block| block.address.area().is_some_and(Area::is_heap);
        self.blocks.iter().filter(move |area| area.first().is_some_and(is_heap)).flatten()
    }

    /// Adds a block, or changes the one at its address.
    pub fn set_block(&mut self, block: Block) {
        let area = area_of(block.address);
        self.blocks.resize_with(self.blocks.len().max(area + 1), Vec::new);
        let old = self.replace_block(block);
        self.blocks[area].extend(old.is_none().then_some(block));
        self.log.push(Undo::Block(block.address, old));
    }

    fn replace_block(&mut self, block: Block) -> Option<Block> {
        let blocks = &mut self.blocks[area_of(block.address)];
        let place = blocks.binary_search_by_key(&block.address, |it| it.address).ok()?;
        Some(std::mem::replace(&mut blocks[place], block))
    }

    #[inline]
    fn word(&self, word: u64) -> Word {
        self.words.get(&word).copied().unwrap_or_else(|| self.untouched(word))
    }

    fn untouched(&self, word: u64) -> Word {
        let byte = |address: u64| {
            let global = self.global_at(Address(address))?;
            global.initial.get((address - global.address.0) as usize).copied()
        };
        match Address(8 * word).area() {
            Some(Area::Stack(_) | Area::Heap(_)) => Word { undefined: u64::MAX, ..Word::default() },
            Some(Area::Global) => {
                let bytes = std::array::from_fn(|lane| byte(8 * word + lane as u64).unwrap_or(0));
                Word { value: u64::from_le_bytes(bytes), ..Word::default() }
            }
            _ => Word::default(),
        }
    }

    #[inline]
    fn change(&mut self, word: u64, old: Word, new: Word) {
        self.log.push(Undo::Word(word, old));
        self.words.insert(word, new);
    }

    /// The word with the last values of its locations.
    fn current(graph: &Graph, number: u64, mut word: Word) -> Word {
        for (lane, location) in word.locations.into_iter().enumerate() {
            let Some(location) = location else { continue };
            let last = graph.last_value(location);
            let offset = (8 * number + lane as u64 - graph[location].address.0) as u8;
            let piece = Piece { word: number, first: lane as u8, offset, size: 1 };
            word.value = word.value & !piece.bits() | piece.inward(last.value);
            word.undefined = word.undefined & !piece.bits() | piece.inward(last.undefined);
        }
        word
    }

    /// What the last writes have left in some bytes.
    pub fn peek(&self, graph: &Graph, address: Address, size: u8) -> Bits {
        pieces(address, size).fold(Bits::default(), |bits, piece| {
            let word = Self::current(graph, piece.word, self.word(piece.word));
            let value = bits.value | piece.outward(word.value);
            Bits { value, undefined: bits.undefined | piece.outward(word.undefined) }
        })
    }

    /// The location that has some byte of an access.
    #[inline]
    pub fn location_in(&self, address: Address, size: u8) -> Option<LocationId> {
        pieces(address, size).find_map(|piece| {
            self.words.get(&piece.word)?.locations[piece.lanes()].iter().find_map(|&it| it)
        })
    }

    pub fn is_written(&self, address: Address, size: u8) -> bool {
        pieces(address, size).any(|piece| {
            let mut records = self.records_of(self.word(piece.word).newest);
            records.any(|record| record.writes && record.bits & piece.bits() != 0)
        })
    }

    /// Gives some bytes to a location, or takes them from one and leaves them its last value.
    pub fn assign(&mut self, graph: &Graph, address: Address, size: u8, to: Option<LocationId>) {
        for piece in pieces(address, size) {
            let old = self.word(piece.word);
            let mut new = if to.is_none() { Self::current(graph, piece.word, old) } else { old };
            new.locations[piece.lanes()].fill(to);
            self.change(piece.word, old, new);
        }
    }

    fn records_of(&self, newest: u32) -> impl Iterator<Item = &Record> {
        let at = |count: u32| count.checked_sub(1).map(|at| &self.records[at as usize]);
        std::iter::successors(at(newest), move |record| at(record.older))
    }

    /// Checks an atomic access against the plain ones.
    #[inline]
    pub fn is_ordered(&self, address: Address, size: u8, writes: bool, by: Accessor) -> bool {
        pieces(address, size).all(|piece| {
            let newest = self.words.get(&piece.word).map_or(0, |word| word.newest);
            self.check_records(piece, newest, writes, by).is_ok()
        })
    }

    #[inline]
    fn check_records(
        &self,
        piece: Piece,
        newest: u32,
        writes: bool,
        by: Accessor,
    ) -> Result<(), Unordered> {
        let mut open = piece.bits();
        for record in self.records_of(newest) {
            let shared = record.bits & open;
            if shared != 0 && (writes || record.writes) && !by.follows(record.epoch) {
                let (start, shared) = (8 * piece.word, record.bits & piece.bits());
                let (low, high) = (shared.trailing_zeros() / 8, 8 - shared.leading_zeros() / 8);
                return Err(Unordered(start + u64::from(low)..start + u64::from(high)));
            }
            // All older accesses to what a write covers happen before it.
            open &= if record.writes { !record.bits } else { u64::MAX };
            if open == 0 {
                break;
            }
        }
        Ok(())
    }

    fn check(
        &self,
        graph: &Graph,
        piece: Piece,
        writes: bool,
        by: Accessor,
    ) -> Result<(), Unordered> {
        let Some(word) = self.words.get(&piece.word) else { return Ok(()) };
        for lanes in word.locations[piece.lanes()].chunk_by(PartialEq::eq) {
            let Some(location) = lanes[0].map(|it| &graph[it]) else { continue };
            let others = if writes { &location.accesses } else { &location.writes };
            if !others.iter().all(|&id| by.follows(graph[id].epoch)) {
                return Err(Unordered(location.bytes()));
            }
        }
        self.check_records(piece, word.newest, writes, by)
    }

    /// Reads some bytes, or writes them and so ends their locations.
    pub fn access(
        &mut self,
        graph: &Graph,
        (address, size): (Address, u8),
        stored: Option<Bits>,
        by: Accessor,
    ) -> Result<Bits, Unordered> {
        let (writes, mut found) = (stored.is_some(), Bits::default());
        pieces(address, size).try_for_each(|piece| self.check(graph, piece, writes, by))?;
        while let Some(ended) = self.location_in(address, size).filter(|_| writes) {
            let whole = (graph[ended].address, graph[ended].size);
            self.assign(graph, whole.0, whole.1, None);
            // Its other bytes are written again, so that what is unordered with its events still shows.
            if whole != (address, size) {
                self.access(graph, whole, Some(self.peek(graph, whole.0, whole.1)), by)?;
            }
        }
        for piece in pieces(address, size) {
            let (old, bits) = (self.word(piece.word), piece.bits());
            let mut new = Self::current(graph, piece.word, old);
            found.value |= piece.outward(new.value);
            found.undefined |= piece.outward(new.undefined);
            if let Some(stored) = stored {
                new.value = new.value & !bits | piece.inward(stored.value);
                new.undefined = new.undefined & !bits | piece.inward(stored.undefined);
            }
            let is_implied = self.records_of(old.newest).next().is_some_and(|last| {
                (last.epoch, last.guarded) == (by.epoch, by.guarded)
                    && bits & !last.bits == 0
                    && last.writes >= writes
            });
            if !is_implied {
                let Accessor { epoch, guarded, .. } = by;
                self.records.push(Record { epoch, bits, writes, guarded, older: old.newest });
                self.log.push(Undo::Record);
                new.newest = self.records.len() as u32;
            }
            if writes || !is_implied {
                self.change(piece.word, old, new);
            }
        }
        Ok(found)
    }

    /// The pieces of some bytes that have ever been touched, in rising order.
    fn touched(&self, bytes: Range<u64>) -> Vec<Piece> {
        let all = bytes.start / 8..bytes.end.div_ceil(8);
        let mut words = match all.end - all.start <= self.words.len() as u64 {
            true => Vec::from_iter(all.filter(|word| self.words.contains_key(word))),
            false => Vec::from_iter(self.words.keys().copied().filter(|word| all.contains(word))),
        };
        words.sort_unstable();
        let piece = |word: u64| {
            let (start, end) = (bytes.start.max(8 * word), bytes.end.min(8 * word + 8));
            pieces(Address(start), end.saturating_sub(start) as u8).next()
        };
        words.into_iter().filter_map(piece).collect()
    }

    /// Checks that all accesses to some bytes happen before their end.
    pub fn check_end(
        &self,
        graph: &Graph,
        bytes: Range<u64>,
        by: Accessor,
    ) -> Result<(), Unordered> {
        self.touched(bytes).into_iter().try_for_each(|piece| self.check(graph, piece, true, by))
    }

    /// Whether all plain accesses to some bytes that no hazard pointer guards happen before this.
    pub fn is_guarded(&self, bytes: Range<u64>, by: Accessor) -> bool {
        self.touched(bytes).into_iter().all(|piece| {
            let mut records = self.records_of(self.word(piece.word).newest);
            records.all(|it| it.bits & piece.bits() == 0 || it.guarded || by.follows(it.epoch))
        })
    }

    /// The aligned words that some bytes hold, unless they were never touched.
    pub fn words_in(&self, graph: &Graph, bytes: Range<u64>) -> Vec<u64> {
        let value = |piece: Piece| Self::current(graph, piece.word, self.word(piece.word)).value;
        self.touched(bytes).into_iter().map(value).collect()
    }
}
