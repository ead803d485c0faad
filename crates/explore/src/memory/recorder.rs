//! The memory that a thread runs on when no cached stretch fits. It changes nothing, and notes the
//! stretch's footprint, with one entry for each word however often it is accessed.
//!
//! Small locals that begin in the stretch stay in a scratch stack. Most end in it too, and leave
//! no trace.

use super::blocks::Life;
use super::footprint::{Item, Role, Sharing};
use super::{BlockId, Bytes, Contents, Hazard, Observer, Refusal, Shadow, WordId};
use crate::clock::Clock;
use crate::omissions::Omission;
use crate::settings::Monitor;
use crate::trail::Trail;
use graph::{Address, Area, Bound, Origin, ThreadId};
use rustc_hash::FxHashSet;
use vm::{Bits, Denied, Ending, Memory, Serial, Touch};

/// The largest local that is kept in the scratch stack, in bytes.
const SMALL_LOCAL: u64 = 2048;

/// What the stretch has done to one word.
#[derive(Clone, Copy)]
struct Draft {
    found: Contents,
    now: Contents,
    word: WordId,
    /// Read before the stretch wrote them.
    read: Bytes,
    written: Bytes,
    guarded: bool,
}

struct Local {
    base: Address,
    size: u64,
    /// Where its words start in the scratch stack.
    start: usize,
}

/// What there is to know about a stretch besides its footprint.
pub struct Recorded {
    /// It made a plain access, if only to a constant or a local.
    pub touches: bool,
    /// Its footprint says all that it depends on.
    pub repeatable: bool,
    pub refusal: Option<Refusal>,
}

pub struct Recorder<'r, 'a, C> {
    shadow: &'r mut Shadow<'a>,
    trail: &'r Trail<C>,
    by: Observer<C>,
    monitor: &'r Monitor,
    drafts: Vec<Draft>,
    speculative: Vec<Item>,
    /// Serials rise, so those below this one are of earlier stretches.
    first_serial: Option<Serial>,
    /// `Allocate` and `Revive` items.
    begun: Vec<Item>,
    /// The blocks of `begun` by area, each list rising.
    fresh: [Vec<BlockId>; 4],
    own: FxHashSet<BlockId>,
    /// See [`Memory::unpublished`].
    unpublished: Option<[Address; 3]>,
    /// `Used`, `Probe`, `Protect`, `Written`, `End` and `Retire` items.
    closing: Vec<Item>,
    ended: FxHashSet<(BlockId, bool)>,
    freed_sizes: FxHashSet<u64>,
    locals: Vec<Local>,
    scratch: Vec<Contents>,
    /// The block of the last access, which was found to be alive.
    recent: BlockId,
    outcome: Recorded,
}

impl<'r, 'a, C: Clock> Recorder<'r, 'a, C> {
    pub fn new(
        shadow: &'r mut Shadow<'a>,
        trail: &'r Trail<C>,
        by: Observer<C>,
        monitor: &'r Monitor,
    ) -> Self {
        Self {
            shadow,
            trail,
            by,
            monitor,
            drafts: Vec::new(),
            speculative: Vec::new(),
            first_serial: None,
            begun: Vec::new(),
            fresh: Default::default(),
            own: FxHashSet::default(),
            unpublished: None,
            closing: Vec::new(),
            ended: FxHashSet::default(),
            freed_sizes: FxHashSet::default(),
            locals: Vec::new(),
            scratch: Vec::new(),
            recent: BlockId::NONE,
            outcome: Recorded { touches: false, repeatable: true, refusal: None },
        }
    }

    /// Appends the footprint to `items`.
    pub fn finish(mut self, items: &mut Vec<Item>) -> Recorded {
        self.spill_locals();
        items.append(&mut self.begun);
        let item = |draft: &Draft, role, bytes, contents: Contents| Item {
            contents: contents.only(bytes),
            bytes,
            guarded: draft.guarded,
            ..self.item_on(draft.word, role)
        };
        for draft in self.drafts.iter().filter(|draft| !draft.read.is_empty()) {
            let covered = draft.read.without(draft.written).is_empty();
            let role = if covered { Role::Expect } else { Role::Read };
            items.push(item(draft, role, draft.read, draft.found));
        }
        items.extend(&self.speculative);
        let written = self.drafts.iter().filter(|draft| !draft.written.is_empty());
        items.extend(written.map(|draft| item(draft, Role::Write, draft.written, draft.now)));
        items.append(&mut self.closing);
        self.outcome
    }

    /// Whether a word has had a plain write. If so, the stretch stands only where it has.
    fn relies_on_write(&mut self, address: Address) -> bool {
        let Ok(block) = self.shadow.accessible_block(address, 1, false, false) else {
            return false;
        };
        let word = self.shadow.word(block, address);
        let is_written = self.shadow.words[word].newest_write.is_some();
        if is_written && !self.closing.iter().any(|it| (it.role, it.word) == (Role::Written, word))
        {
            self.closing.push(Item { word, ..Item::of(Role::Written) });
        }
        is_written
    }

    fn sharing(&self, block: BlockId) -> Sharing {
        let base = Address(self.shadow.blocks.all[block].base);
        let covers = |from: &Address| *from <= base && from.0 / Area::SIZE == base.0 / Area::SIZE;
        match self.unpublished {
            _ if self.own.contains(&block) => Sharing::New,
            Some(from) if from.iter().any(covers) => Sharing::Unpublished,
            _ => Sharing::Any,
        }
    }

    fn item_on(&self, word: WordId, role: Role) -> Item {
        let block = self.shadow.blocks.unless_static(self.shadow.words[word].block);
        Item { word, block, sharing: self.sharing(block), ..Item::of(role) }
    }

    /// Makes blocks of the locals in the scratch stack.
    fn spill_locals(&mut self) {
        let scratch = std::mem::take(&mut self.scratch);
        for local in std::mem::take(&mut self.locals) {
            let block = self.begin(local.base, local.size);
            let words = &scratch[local.start..][..local.size.div_ceil(8) as usize];
            for (offset, contents) in (0..).step_by(8).zip(words) {
                if contents.undefined != u64::MAX {
                    let word = self.shadow.word(block, local.base.offset(offset));
                    self.shadow.note_value(word, contents.value);
                    let draft = self.draft(word, false);
                    (draft.now, draft.written) = (*contents, Bytes::ALL);
                }
            }
        }
    }

    fn begin(&mut self, base: Address, size: u64) -> BlockId {
        let block = self.shadow.blocks.named(base, size);
        let revived = self.shadow.blocks.allocated_near(base) == Some(block);
        let role = if revived { Role::Revive } else { Role::Allocate };
        self.begun.push(Item { block, sharing: Sharing::New, ..Item::of(role) });
        self.own.insert(block);
        if !revived {
            self.fresh[(base.0 / Area::SIZE % 4) as usize].push(block);
        }
        block
    }

    fn refuse(&mut self, refusal: Refusal) -> Denied {
        self.outcome.repeatable = false;
        self.outcome.refusal = Some(refusal);
        Denied
    }

    /// The block around `address`, dead or alive, of those allocated in the trail or the stretch.
    fn block_around(&self, address: Address) -> Option<BlockId> {
        let blocks = &self.shadow.blocks;
        let fresh = blocks.search(&self.fresh[(address.0 / Area::SIZE % 4) as usize], address);
        let inside = |block: &BlockId| blocks.holds(*block, address, 0);
        fresh.filter(inside).or_else(|| blocks.allocated_near(address).filter(inside))
    }

    fn life(&self, block: BlockId) -> Life {
        match [false, true].map(|retired| self.ended.contains(&(block, retired))) {
            [true, _] => Life::Dead,
            [_, true] => Life::Retired,
            _ if self.own.contains(&block) => Life::Alive,
            _ => self.shadow.blocks.all[block].life,
        }
    }

    fn block_for(
        &mut self,
        address: Address,
        size: u8,
        writes: bool,
        touch: Touch,
    ) -> Result<BlockId, Denied> {
        let (blocks, size) = (&self.shadow.blocks, u64::from(size));
        if blocks.holds(self.recent, address, size) && !(writes && blocks.all[self.recent].constant)
        {
            return Ok(self.recent);
        }
        let found = match self.block_around(address) {
            Some(block) => {
                let life = self.life(block);
                let allowed = life == Life::Alive || (life == Life::Retired && touch.guarded);
                (allowed && blocks.holds(block, address, size))
                    .then_some(block)
                    .ok_or(Refusal::Hazard(Hazard { address, size }))
            }
            None => self.shadow.accessible_block(address, size, writes, touch.guarded),
        };
        let block = found.map_err(|refusal| self.refuse(refusal))?;
        if !touch.guarded {
            self.recent = block;
        }
        Ok(block)
    }

    /// The index in the scratch stack of the word that holds `address`, if the access is there.
    #[inline]
    fn in_scratch(&self, address: Address, size: u8) -> Option<usize> {
        let above = self.locals.first().is_some_and(|lowest| lowest.base <= address);
        let below = above.then(|| self.locals.partition_point(|local| local.base <= address))?;
        let local = &self.locals[below - 1];
        let offset = address.0 - local.base.0;
        (offset.saturating_add(size.into()) <= local.size)
            .then(|| local.start + (offset / 8) as usize)
    }

    #[inline]
    fn draft(&mut self, word: WordId, guarded: bool) -> &mut Draft {
        let mut index = self.shadow.words[word].draft as usize;
        if self.drafts.get(index).is_none_or(|draft| draft.word != word) {
            let found = self.shadow.contents(self.trail, word, Bytes::ALL);
            index = self.drafts.len();
            self.shadow.words[word].draft = index as u32;
            let none = Bytes(0);
            self.drafts.push(Draft { found, now: found, word, read: none, written: none, guarded });
        }
        let draft = &mut self.drafts[index];
        draft.guarded &= guarded;
        draft
    }

    fn read_word(
        &mut self,
        word: WordId,
        bytes: Bytes,
        serial: Option<Serial>,
        guarded: bool,
    ) -> Contents {
        let draft = self.draft(word, guarded);
        let (now, unknown) = (draft.now, bytes.without(draft.written).without(draft.read));
        let Some(Serial(serial)) = serial.filter(|_| !unknown.is_empty()) else {
            draft.read.0 |= unknown.0;
            return now;
        };
        let contents = self.shadow.ordered_contents(self.trail, word, &self.by).only(unknown);
        let item = self.item_on(word, Role::Speculative);
        self.speculative.push(Item { contents, serial, bytes: unknown, guarded, ..item });
        now.merge(unknown, contents)
    }

    /// The live block that starts at `address`, which is on the heap unless a scope ends.
    fn block_to_end(&mut self, address: Address, ending: Ending) -> Result<Item, Denied> {
        let fits = |block: &BlockId| {
            let found = &self.shadow.blocks.all[*block];
            found.base == address.0
                && found.class.is_some() == (ending != Ending::Scope)
                && self.life(*block) == Life::Alive
        };
        match self.block_around(address).filter(fits) {
            Some(block) => {
                Ok(Item { block, sharing: self.sharing(block), ..Item::of(Role::Probe) })
            }
            None => Err(self.refuse(Refusal::Hazard(Hazard { address, size: 1 }))),
        }
    }
}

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
        let local = self.in_scratch(address, size);
        let block = match local {
            Some(_) => BlockId::NONE,
            None => self.block_for(address, size, false, touch)?,
        };
        let mut bits = Bits::default();
        for (index, (at, bytes, shift)) in pieces(address, size).enumerate() {
            let contents = match local {
                Some(first) => {
                    let contents = self.scratch[first + index];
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
        let local = self.in_scratch(address, size);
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
                    let now = &mut self.scratch[first + index];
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
        } else if size <= SMALL_LOCAL && address.0.is_multiple_of(8) {
            let start = self.scratch.len();
            self.locals.push(Local { base: address, size, start });
            let unset = Contents { value: 0, undefined: u64::MAX };
            self.scratch.resize(start + size.div_ceil(8) as usize, unset);
        } else {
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
        let local = self.locals.binary_search_by_key(&address, |local| local.base);
        if let (Ending::Scope, Ok(index)) = (ending, local) {
            self.locals.remove(index);
            let top = self.locals.last();
            self.scratch.truncate(top.map_or(0, |top| top.start + top.size.div_ceil(8) as usize));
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
        if self.in_scratch(address, size).is_some() {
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
