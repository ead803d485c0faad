//! The memory that a thread runs on when no cached stretch fits. It changes nothing, and notes the
//! stretch's footprint, with one entry for each word however often it is accessed.

mod calls;
mod scratch;

use super::blocks::Life;
use super::footprint::{Item, Role, Sharing};
use super::{BlockId, Bytes, Contents, Hazard, Observer, Refusal, Shadow, WordId};
use crate::clock::Clock;
use crate::settings::Monitor;
use crate::trail::Trail;
use graph::{Address, Area};
use rustc_hash::FxHashSet;
use scratch::Scratch;
use vm::{Denied, Ending, Serial, Touch};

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
    /// See [`vm::Memory::unpublished`].
    unpublished: Option<[Address; 3]>,
    /// `Used`, `Probe`, `Protect`, `Written`, `End` and `Retire` items.
    closing: Vec<Item>,
    ended: FxHashSet<(BlockId, bool)>,
    freed_sizes: FxHashSet<u64>,
    scratch: Scratch,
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
            scratch: Scratch::default(),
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
        for (base, size, words) in std::mem::take(&mut self.scratch).locals() {
            let block = self.begin(base, size);
            for (offset, contents) in (0..).step_by(8).zip(words) {
                if contents.undefined != u64::MAX {
                    let word = self.shadow.word(block, base.offset(offset));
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
