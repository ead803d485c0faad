//! The memory that a thread runs on while its stretch is written down.
//!
//! It checks and changes nothing. It gives the answers that are known, then those that the world
//! would give, and denies the first call whose answer is a choice.

use super::{Call, Line, Needs, Scripts};
use crate::events::Graph;
use crate::memory::{Life, Memory, pieces};
use graph::{Address, Area, Bound, Origin, ThreadId};
use rustc_hash::FxHashMap;
use source::Site;
use vm::{Bits, Denied, Dependencies, Ending, Omitted, ReadId, Serial, Stacks, Tag, Touch};

/// How many lines a stretch may run on unchecked, at the least. It may double its length.
const LEAD: usize = 2048;

/// The world, as it is after the lines whose answers are known.
#[derive(Clone, Copy)]
pub struct Forecast<'w> {
    pub memory: &'w Memory<'w>,
    pub graph: &'w Graph,
    pub thread: ThreadId,
}

pub struct Recorder<'r, 'a> {
    scripts: &'r mut Scripts<'a>,
    world: Forecast<'r>,
    answers: Vec<Bits>,
    lines: Vec<Line>,
    /// What the further lines have written: by word, the bits that are set and their contents.
    written: FxHashMap<u64, (u64, Bits)>,
    needs: Needs,
    tag: Option<Tag>,
    last_read: Option<ReadId>,
    next_name: ReadId,
}

impl<'r, 'a> Recorder<'r, 'a> {
    pub fn new(
        scripts: &'r mut Scripts<'a>,
        world: Forecast<'r>,
        answers: Vec<Bits>,
        answered: ReadId,
    ) -> Self {
        let (lines, written, needs, tag) = Default::default();
        let (last_read, next_name) = (Some(answered), ReadId(answered.0 + 1));
        Self { scripts, world, answers, lines, written, needs, tag, last_read, next_name }
    }

    /// The lines, and the dependencies, the tag and the name of the action.
    pub fn finish(self) -> (Vec<Line>, Needs, Option<Tag>, ReadId) {
        (self.lines, self.needs, self.tag, self.next_name)
    }

    fn ask(
        &mut self,
        call: Call,
        guess: impl FnOnce(&Self) -> Option<Bits>,
    ) -> Result<Bits, Denied> {
        let is_far = self.lines.len() > LEAD + 2 * self.answers.len();
        let known = self.answers.get(self.lines.len()).copied();
        let answer = known.or_else(|| guess(self).filter(|_| !is_far));
        self.lines.push(Line { call, needs: std::mem::take(&mut self.needs), answer });
        answer.ok_or(Denied)
    }

    fn tell(&mut self, call: Call) {
        self.lines.push(Line { call, needs: Needs::NONE, answer: Some(Bits::default()) });
    }

    fn contents(&self, address: Address, size: u8) -> Bits {
        let mut bits = self.world.memory.peek(self.world.graph, address, size);
        for piece in pieces(address, size) {
            if let Some(&(set, own)) = self.written.get(&piece.word) {
                let set = piece.outward(set);
                bits.value = bits.value & !set | piece.outward(own.value as u64) & set;
                bits.undefined = bits.undefined & !set | piece.outward(own.undefined as u64) & set;
            }
        }
        bits
    }

    fn heap_size(&self, address: Address) -> Option<u64> {
        let own = self.lines.iter().rev().find_map(|line| match line.call {
            Call::Allocate { address: own, size, .. } if own == address => Some(size),
            _ => None,
        });
        own.or_else(|| Some(self.world.memory.block_at(address)?.size))
    }
}

fn is_memory(address: Address) -> bool {
    !matches!(address.area(), None | Some(Area::Code))
}

fn number(value: u64) -> Bits {
    Bits { value: value.into(), undefined: 0 }
}

impl vm::Memory for Recorder<'_, '_> {
    fn read(
        &mut self,
        address: Address,
        size: u8,
        serial: Option<Serial>,
        touch: Touch,
    ) -> Result<Bits, Denied> {
        let bytes = address.0..address.offset(size.into()).0;
        let (is_event, name) = (self.scripts.job.layout.cell_in(bytes).is_some(), self.next_name);
        self.last_read = is_event.then_some(name);
        self.next_name.0 += u32::from(is_event);
        self.ask(Call::Read { address, size, serial, touch, name }, |this| {
            (!is_event && is_memory(address)).then(|| this.contents(address, size))
        })
    }

    fn write(
        &mut self,
        address: Address,
        size: u8,
        bits: Bits,
        touch: Touch,
    ) -> Result<(), Denied> {
        let call = Call::Write { address, size, bits, touch };
        self.ask(call, |_| is_memory(address).then(Bits::default))?;
        for piece in pieces(address, size) {
            let (set, own) = self.written.entry(piece.word).or_default();
            let keep = u128::from(!piece.bits());
            *set |= piece.bits();
            own.value = own.value & keep | u128::from(piece.inward(bits.value));
            own.undefined = own.undefined & keep | u128::from(piece.inward(bits.undefined));
        }
        Ok(())
    }

    fn used(&mut self, serial: Serial) {
        self.tell(Call::Used(serial));
    }

    fn allocate(&mut self, address: Address, size: u64, origin: Origin) -> Result<(), Denied> {
        self.ask(Call::Allocate { address, size, origin }, |_| Some(Bits::default())).map(drop)
    }

    fn size_of(&mut self, address: Address, origin: Origin) -> Result<u64, Denied> {
        let size =
            self.ask(Call::SizeOf { address, origin }, |it| it.heap_size(address).map(number));
        size.map(|size| size.value as u64)
    }

    fn end(&mut self, address: Address, ending: Ending, origin: Origin) -> Result<(), Denied> {
        self.ask(Call::End { address, ending, origin }, |_| Some(Bits::default())).map(drop)
    }

    fn is_retired(&mut self, address: Address) -> bool {
        let Forecast { memory, thread, .. } = self.world;
        let is_own = |life| matches!(life, Life::Retired(end) if end.epoch.thread == thread);
        let guess = number(memory.block_at(address).is_some_and(|it| is_own(it.life)).into());
        let answer = self.answers.get(self.lines.len()).copied().unwrap_or(guess);
        let call = Call::IsRetired(address);
        self.lines.push(Line { call, needs: Needs::NONE, answer: Some(answer) });
        answer.value != 0
    }

    fn compared(&mut self, left: Address, right: Address) {
        self.tell(Call::Compared(left, right));
    }

    fn omitted(&mut self, site: Site, omitted: Omitted) {
        self.tell(Call::Omitted(site, omitted));
    }

    fn depends(&mut self, on: &Dependencies) {
        self.needs = self.scripts.number(on);
    }

    fn last_read(&mut self) -> Option<ReadId> {
        self.last_read
    }

    fn next_read(&self) -> Option<ReadId> {
        Some(self.next_name)
    }

    fn allows_races(&self) -> bool {
        !self.scripts.job.assumes().defines_races
    }

    fn is_raced(&self, address: Address, size: u8) -> bool {
        self.scripts.job.layout.cell_in(address.0..address.offset(size.into()).0).is_some()
    }

    fn tagged(&mut self, tag: Tag) {
        self.tag = Some(tag);
    }

    fn output(&mut self, bytes: &[u8], origin: Origin) {
        self.tell(Call::Output(bytes.to_vec(), origin));
    }

    fn bounded(&mut self, bound: Bound) {
        self.tell(Call::Bounded(bound));
    }

    fn stacks(&self) -> Option<&Stacks> {
        self.scripts.stacks
    }

    fn poll(&mut self) -> Result<(), Denied> {
        if self.scripts.job.monitor.is_stopped() { Err(Denied) } else { Ok(()) }
    }
}
