//! The memory, its blocks, and the buffers in front of it. All of it goes byte by byte.

mod reach;

pub use reach::UNTAGGED;

use bytecode::{Global, Storage};
use graph::{Address, Area, ErrorKind, ThreadId};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use vm::{Bits, Ending, Program, Request};

/// The unused addresses around a block.
const GAP: u64 = 4096;

/// The areas of the threads from this one on are for blocks that a script places.
pub const FIRST_PINNED: usize = 128;

/// A block of a size that is reused has at least this alignment, so that a later one may ask for more.
pub const REUSED_ALIGNMENT: u64 = 4096;

/// What becomes of a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffering {
    /// It goes to memory: sequential consistency.
    None,
    /// It waits in a queue.
    Queued,
}

/// What a machine runs, and how.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// It is linked to run stepwise.
    pub program: &'a Program,
    /// The memory model.
    pub buffering: Buffering,
    /// A heap block of one of these sizes may get the address of a freed one.
    pub reused: &'a BTreeSet<u64>,
}

/// Why an operation cannot be done.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Failure {
    /// It is an error of the program.
    Error(ErrorKind),
    /// It accesses this global, which is declared but not defined.
    External(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Life {
    Alive,
    Retired,
    Dead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Block {
    size: u64,
    life: Life,
    is_zeroed: bool,
    owner: ThreadId,
    /// A thread-local that the program has no way to clear.
    is_never_cleared: bool,
    /// A script has chosen its address, to which a pointer may be hidden.
    is_pinned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Store {
    pub address: Address,
    pub size: u8,
    pub bits: Bits,
}

impl Store {
    pub fn range(&self) -> Range<u64> {
        range(self.address, self.size)
    }

    fn byte(&self, at: u64) -> Byte {
        let of = |bits: u128| (bits >> (8 * (at - self.address.0))) as u8;
        Byte { value: of(self.bits.value), undefined: of(self.bits.undefined) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Byte {
    value: u8,
    undefined: u8,
}

/// An oracle hashes a memory at each step.
impl Hash for Byte {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u8(self.value);
    }

    fn hash_slice<H: Hasher>(bytes: &[Byte], hasher: &mut H) {
        hasher.write_u64(bytes.iter().fold(0, |word, it| word << 8 | u64::from(it.value)));
    }
}

pub(crate) fn range(address: Address, size: u8) -> Range<u64> {
    address.0..address.0.saturating_add(size.into())
}

pub(crate) fn overlap(left: &Range<u64>, right: &Range<u64>) -> bool {
    left.start < right.end && right.start < left.end
}

/// The byte that a `free` sets, and that has to be set for the block to be reused. So an allocation
/// comes after all that the freeing thread had stored.
pub(crate) fn release_mark(block: Address) -> Store {
    Store { address: Address(block.0 - 1), size: 1, bits: Bits { value: 1, undefined: 0 } }
}

fn global_at(program: &Program, address: u64) -> Option<&Global> {
    let globals = program.globals();
    globals[..globals.partition_point(|global| global.address.0 <= address)].last()
}

/// The memory and the store buffers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    /// The aligned words that differ from what they held at first, in rising order.
    words: Vec<(u64, [Byte; 8])>,
    blocks: BTreeMap<u64, Block>,
    /// Oldest first.
    stores: VecDeque<(ThreadId, Store)>,
    /// For each area, where the search for room starts.
    cursors: BTreeMap<u64, u64>,
}

impl Memory {
    fn block_at(&self, address: u64) -> Option<(u64, &Block)> {
        let (&start, block) = self.blocks.range(..=address).next_back()?;
        (address - start <= block.size).then_some((start, block))
    }

    fn initial(&self, program: &Program, word: u64) -> [Byte; 8] {
        let defined = |value| Byte { value, undefined: 0 };
        match Address(word).area() {
            Some(Area::Global) => std::array::from_fn(|index| {
                let at = word + index as u64;
                let byte = |it: &Global| it.initial.get((at - it.address.0) as usize).copied();
                defined(global_at(program, at).and_then(byte).unwrap_or(0))
            }),
            Some(Area::Runtime) => [defined(0); 8],
            _ if self
                .block_at(word + 7)
                .or(self.block_at(word))
                .is_some_and(|it| it.1.is_zeroed) =>
            {
                [defined(0); 8]
            }
            _ => [Byte { value: 0, undefined: 0xff }; 8],
        }
    }

    fn word(&self, program: &Program, word: u64) -> [Byte; 8] {
        let found = self.words.binary_search_by_key(&word, |it| it.0);
        found.map_or_else(|_| self.initial(program, word), |place| self.words[place].1)
    }

    /// What a thread sees: for each byte its own latest store, or else the memory.
    pub fn read(&self, program: &Program, thread: ThreadId, address: Address, size: u8) -> Bits {
        let (mut bits, mut word) = (Bits::default(), None);
        for at in range(address, size).rev() {
            let bytes = match word {
                Some((start, bytes)) if start == at & !7 => bytes,
                _ => word.insert((at & !7, self.word(program, at & !7))).1,
            };
            let own = self.buffer(thread).filter(|it| it.range().contains(&at)).last();
            let byte = own.map_or(bytes[at as usize % 8], |it| it.byte(at));
            bits.value = bits.value << 8 | u128::from(byte.value);
            bits.undefined = bits.undefined << 8 | u128::from(byte.undefined);
        }
        bits
    }

    pub(crate) fn write(&mut self, program: &Program, store: Store) {
        let range = store.range();
        for word in (range.start & !7..range.end).step_by(8) {
            let mut bytes = self.word(program, word);
            for at in (word..word + 8).filter(|at| range.contains(at)) {
                bytes[at as usize % 8] = store.byte(at);
            }
            let found = self.words.binary_search_by_key(&word, |it| it.0);
            match (found, bytes == self.initial(program, word)) {
                (Ok(place), true) => _ = self.words.remove(place),
                (Ok(place), false) => self.words[place].1 = bytes,
                (Err(place), false) => self.words.insert(place, (word, bytes)),
                (Err(_), true) => {}
            }
        }
    }

    pub(crate) fn buffer(&self, thread: ThreadId) -> impl Iterator<Item = &Store> {
        self.stores.iter().filter(move |it| it.0 == thread).map(|it| &it.1)
    }

    /// How many stores are in a thread's buffer.
    pub fn buffered(&self, thread: ThreadId) -> usize {
        self.buffer(thread).count()
    }

    pub(crate) fn push(&mut self, thread: ThreadId, store: Store) {
        self.stores.insert(self.stores.partition_point(|it| it.0 <= thread), (thread, store));
    }

    /// Lets a thread's oldest store reach memory, if it has one.
    pub fn flush(&mut self, program: &Program, thread: ThreadId) {
        let oldest = self.stores.iter().position(|it| it.0 == thread);
        if let Some((_, store)) = oldest.and_then(|place| self.stores.remove(place)) {
            self.write(program, store);
        }
    }

    /// Whether an access is allowed.
    pub(crate) fn check(
        &self,
        program: &Program,
        bytes: Range<u64>,
        writes: bool,
        guarded: bool,
    ) -> Result<(), Failure> {
        let error = match (Address(bytes.start).area(), global_at(program, bytes.start)) {
            (Some(Area::Runtime), _) => return Ok(()),
            (Some(Area::Global), Some(global)) if global.storage == Storage::External => {
                return Err(Failure::External(global.name.clone()));
            }
            (Some(Area::Global), Some(global)) => {
                let is_inside = bytes.end <= global.address.0 + global.size;
                if is_inside && !(writes && global.storage == Storage::Constant) {
                    return Ok(());
                }
                ErrorKind::InvalidAccess
            }
            _ => match self.block_at(bytes.start).filter(|it| bytes.end <= it.0 + it.1.size) {
                Some((_, Block { life: Life::Alive, .. })) => return Ok(()),
                Some((_, Block { life: Life::Retired, .. })) if guarded => return Ok(()),
                Some(_) => ErrorKind::UseAfterFree,
                None => ErrorKind::InvalidAccess,
            },
        };
        Err(Failure::Error(error))
    }

    pub(crate) fn is_own_local(&self, thread: ThreadId, address: Address) -> bool {
        matches!(address.area(), Some(Area::Stack(_)))
            && self.block_at(address.0).is_some_and(|it| it.1.owner == thread)
    }

    pub(crate) fn is_retired(&self, address: Address) -> bool {
        self.block_at(address.0).is_some_and(|it| it.1.life == Life::Retired)
    }

    /// The start and the size of the block around an address, alive or not.
    pub(crate) fn extent(&self, address: Address) -> Option<(Address, u64)> {
        self.block_at(address.0).map(|(start, block)| (Address(start), block.size))
    }

    /// The first free place for a block.
    pub(crate) fn room(&mut self, Request { home, size, align, .. }: Request) -> Address {
        if matches!(home.area(), Some(Area::ThreadLocal(_))) {
            return home;
        }
        let cursor = self.cursors.entry(home.0).or_insert(home.0);
        let mut start = (*cursor + 2 * GAP).next_multiple_of(align);
        for (other, block) in self.blocks.range(*cursor..home.0 + Area::SIZE) {
            if start + size + 2 * GAP <= *other {
                break;
            }
            start = (other + block.size + 2 * GAP).next_multiple_of(align);
        }
        *cursor = start + size;
        Address(start)
    }

    /// The freed blocks that a thread's allocation may reuse.
    pub(crate) fn reusable(&self, rules: Rules, thread: ThreadId, new: Request) -> Vec<Address> {
        let is_released = |start: &Address| {
            let mark = release_mark(*start);
            self.read(rules.program, thread, mark.address, 1) == mark.bits
        };
        let is_wanted =
            new.home.area().is_some_and(Area::is_heap) && rules.reused.contains(&new.size);
        let fitting = self.blocks.iter().filter(|it| is_wanted && it.1.size == new.size);
        fitting
            .map(|it| Address(*it.0))
            .filter(|it| it.0 % new.align == 0 && is_released(it))
            .collect()
    }

    /// Begins a block. `false` if one is alive there.
    pub(crate) fn begin(
        &mut self,
        rules: Rules,
        owner: ThreadId,
        at: Address,
        new: Request,
    ) -> bool {
        let area = new.home.area();
        let image = Area::Global.base().offset(new.home.0 % Area::SIZE);
        let is_local = matches!(area, Some(Area::ThreadLocal(_)));
        let block = Block {
            size: new.size,
            life: Life::Alive,
            is_zeroed: is_local || matches!(area, Some(Area::ZeroedHeap(_))),
            owner,
            is_pinned: at.owner().is_some_and(|it| it.index() >= FIRST_PINNED),
            is_never_cleared: is_local && rules.program.is_never_cleared(image),
        };
        self.wipe(at.0, new.size, !is_local);
        self.blocks.insert(at.0, block).is_none_or(|old| old.life != Life::Alive)
    }

    /// Forgets what a block holds, and the stores to it.
    fn wipe(&mut self, start: u64, size: u64, with_mark: bool) {
        let bytes = start - if with_mark { 8 } else { 0 }..start + size;
        let [from, to] =
            [bytes.start, bytes.end].map(|at| self.words.partition_point(|it| it.0 < at));
        self.words.drain(from..to);
        self.stores.retain(|it| !overlap(&it.1.range(), &bytes));
    }

    /// The size of the live block that starts here.
    pub(crate) fn size_of(&self, address: Address, on_heap: bool) -> Result<u64, Failure> {
        let fits = !on_heap || address.area().is_some_and(Area::is_heap);
        match self.blocks.get(&address.0).filter(|_| fits) {
            Some(Block { life: Life::Alive, size, .. }) => Ok(*size),
            Some(_) => Err(Failure::Error(ErrorKind::DoubleFree)),
            None => Err(Failure::Error(ErrorKind::InvalidAccess)),
        }
    }

    /// Ends a block, and gives its size.
    pub(crate) fn end(&mut self, address: Address, ending: Ending) -> Result<u64, Failure> {
        let size = self.size_of(address, ending != Ending::Scope)?;
        let life = if ending == Ending::Retire { Life::Retired } else { Life::Dead };
        self.blocks.entry(address.0).and_modify(|block| block.life = life);
        if life == Life::Dead {
            self.wipe(address.0, size, false);
        }
        Ok(size)
    }

    /// Forgets what the library keeps for a thread whose number is used again.
    pub(crate) fn clear_record(&mut self, thread: ThreadId) {
        self.words.retain(|it| vm::owner_of_record(Address(it.0)) != Some(thread));
    }
}
