//! A thread's calls of its memory: plain accesses, and the lives of blocks.
//!
//! An access is made piece by piece. A piece in a cell is an event, so the thread stops there.

use super::{Draft, Request, State, Wish, World};
use crate::events::{Cause, Mode, Role};
use crate::facts::Use;
use crate::job::{Failure, Flow};
use crate::layout::Growth;
use crate::memory::{Accessor, Block, End, Life, Unordered};
use crate::script::{Call, Forecast, Line};
use bytecode::Storage;
use graph::{Access, Address, Area, ErrorKind, EventId, Kind, Origin, Problem, Read, ThreadId};
use std::ops::Range;
use std::rc::Rc;
use vm::{Bits, Ending, Serial};

/// Whether a line is done, and its answer.
type Answer = Option<Bits>;

const DONE: Answer = Some(Bits { value: 0, undefined: 0 });

fn number(value: u64) -> Answer {
    Some(Bits { value: value.into(), undefined: 0 })
}

/// So many bytes of some bits, from an offset on.
fn part(bits: Bits, offset: u64, size: u8) -> Bits {
    let cut = |all: u128| all >> (8 * offset) & u128::MAX >> (128 - 8 * u32::from(size));
    Bits { value: cut(bits.value), undefined: cut(bits.undefined) }
}

impl From<Unordered> for Box<crate::job::Halt> {
    fn from(Unordered(bytes): Unordered) -> Self {
        Growth::Cells(bytes).into()
    }
}

impl Request {
    pub(super) fn bytes(&self) -> Range<u64> {
        self.address.0..self.address.0.saturating_add(self.size.into())
    }

    /// As a witness shows it.
    pub(super) fn shown(
        &self,
        mode: graph::Mode,
        read: Option<Read>,
        written: Option<u128>,
    ) -> Kind {
        let Request { address, guarded, .. } = *self;
        Kind::Access(Access { address, size: self.size.into(), mode, read, written, guarded })
    }

    pub(super) fn shown_plain(&self, found: Bits) -> Kind {
        let read = Some(Read { value: found.value, ..Read::default() });
        match self.wish {
            Wish::Store(bits) => self.shown(graph::Mode::Plain, None, Some(bits.value)),
            Wish::Load(Some(_)) => self.shown(graph::Mode::Speculative, read, None),
            _ => self.shown(graph::Mode::Plain, read, None),
        }
    }
}

impl World<'_> {
    /// Makes the thread's next call, or a piece of it.
    pub(super) fn call(&mut self, thread: ThreadId) -> Flow {
        let runner = self.runner(thread);
        let stretch = Rc::clone(&runner.stretch);
        let line = &stretch.lines[runner.line];
        let Some(answer) = self.answer_to(thread, line)? else { return Ok(()) };
        if line.answer != Some(answer) {
            self.switch(thread, Some(answer))?;
        }
        let runner = self.runner_mut(thread);
        (runner.line, runner.done, runner.found) = (runner.line + 1, 0, Bits::default());
        Ok(())
    }

    /// Goes over to the stretch that has this answer to the present line.
    pub(super) fn switch(&mut self, thread: ThreadId, answer: Option<Bits>) -> Flow {
        let (old, line) = (Rc::clone(&self.runner(thread).stretch), self.runner(thread).line);
        let world = Forecast { memory: &self.memory, graph: &self.graph, thread };
        self.runner_mut(thread).stretch = self.scripts.instead(&old, line, answer, world)?;
        Ok(())
    }

    fn answer_to(&mut self, thread: ThreadId, line: &Line) -> Flow<Answer> {
        let request = |wish, address, size, touch: vm::Touch, name| {
            let (guarded, origin, needs) = (touch.guarded, touch.origin, line.needs);
            Request { wish, address, size, guarded, origin, needs, name }
        };
        match line.call {
            Call::Read { address, size, serial, touch, name } => {
                return self
                    .piece(thread, request(Wish::Load(serial), address, size, touch, Some(name)));
            }
            Call::Write { address, size, bits, touch } => {
                return self.piece(thread, request(Wish::Store(bits), address, size, touch, None));
            }
            Call::End { address, ending, origin } => {
                let touch = vm::Touch { origin, guarded: false };
                return self.end_block(
                    thread,
                    request(Wish::Load(None), address, 0, touch, None),
                    ending,
                );
            }
            Call::SizeOf { address, origin } => {
                let block = self.block_to_end(thread, address, Ending::Free, origin);
                return Ok(block.and_then(|block| number(block.size)));
            }
            Call::IsRetired(address) => {
                let life = self.memory.block_at(address).map(|block| block.life);
                let by = self.accessor(thread, false);
                return Ok(number(
                    matches!(life, Some(Life::Retired(it)) if by.follows(it.epoch)).into(),
                ));
            }
            Call::Used(serial) => self.use_volatile(thread, serial),
            Call::Allocate { address, size, origin } => {
                self.allocate(thread, address, size, origin)
            }
            Call::Compared(left, right) => self.compare(left, right),
            Call::Omitted(site, omitted) => _ = self.facts.omitted.insert((site, omitted)),
            Call::Output(ref text, origin) => {
                _ = self.note(thread, origin, || Kind::Output(text.clone()))
            }
            Call::Bounded(bound) => _ = self.facts.bounds.insert(bound),
        }
        Ok(DONE)
    }

    pub(super) fn accessor(&self, thread: ThreadId, guarded: bool) -> Accessor<'_> {
        Accessor { epoch: self.epoch(thread), hb: &self.runner(thread).hb, guarded }
    }

    fn piece(&mut self, thread: ThreadId, whole: Request) -> Flow<Answer> {
        let (done, bytes) = (self.runner(thread).done, whole.bytes());
        if done == u64::from(whole.size) {
            return Ok(Some(self.runner(thread).found));
        }
        if done == 0 && whole.reads() {
            self.notice_torn(whole.address, whole.size);
        }
        let rest = bytes.start + done..bytes.end;
        let cell = self.job.layout.cell_in(rest.clone());
        let (end, is_event) = match cell {
            Some(cell) if cell.start > rest.start => (cell.start, false),
            Some(cell) if cell.start == rest.start && cell.end <= rest.end => (cell.end, true),
            Some(cell) => return Err(Growth::Cells(rest.start..cell.end.min(rest.end)).into()),
            None => (rest.end, false),
        };
        let (address, size) = (Address(rest.start), (end - rest.start).max(1) as u8);
        let stored =
            if let Wish::Store(bits) = whole.wish { Some(part(bits, done, size)) } else { None };
        let request =
            Request { wish: stored.map_or(whole.wish, Wish::Store), address, size, ..whole };
        if is_event {
            self.runner_mut(thread).state = State::Accessing(request);
        } else if self.is_lawful(thread, &request, stored.is_some())? {
            self.hold_place(thread, &request);
            self.note_access(thread, &request, stored.is_some());
            let (epoch, guarded) = (self.epoch(thread), request.guarded);
            let hb = &self.runners[thread.index()].as_ref().expect("the thread has started").hb;
            let by = Accessor { epoch, hb, guarded };
            let found = self.memory.access(&self.graph, (address, size), stored, by)?;
            self.note(thread, request.origin, || request.shown_plain(found));
            self.finish_piece(thread, size, if stored.is_some() { Bits::default() } else { found });
        }
        Ok(None)
    }

    pub(super) fn finish_piece(&mut self, thread: ThreadId, size: u8, found: Bits) {
        let runner = self.runner_mut(thread);
        let shift = 8 * runner.done.min(15);
        runner.found.value |= found.value << shift;
        runner.found.undefined |= found.undefined << shift;
        (runner.done, runner.state) = (runner.done + u64::from(size), State::Running);
    }

    /// An access that is no event may still order what follows it after the reads that its address
    /// comes from. So the first with each such read leaves an event at a location of its own.
    fn hold_place(&mut self, thread: ThreadId, request: &Request) {
        let known = &self.runner(thread).addressed;
        let reads = self.scripts.dependencies[request.needs.0 as usize].address.iter();
        let new = Vec::from_iter(reads.filter(|read| !known.contains(read)));
        if !new.is_empty() {
            Rc::make_mut(&mut self.runner_mut(thread).addressed).extend(new);
            let role = if let Wish::Store(_) = request.wish { Role::Write } else { Role::Read };
            let draft = Draft::new(role, Mode::Plain, Cause::Placeholder, EventId(0));
            self.add(thread, Draft { needs: request.needs, ..draft });
        }
    }

    /// Where a race is no error, only the writes of a failed iteration can matter.
    #[inline]
    pub(super) fn note_access(&mut self, thread: ThreadId, request: &Request, writes: bool) {
        let atomic = matches!(request.wish, Wish::Atomic(..));
        let writes = writes && self.job.assumes().defines_races;
        self.note_lag(thread, Use { bytes: request.bytes(), writes, atomic });
    }

    fn note_lag(&mut self, thread: ThreadId, access: Use) {
        let runner = self.runner(thread);
        if !runner.porf.is_within(&runner.hb) {
            self.facts.lagging.insert(access);
        }
    }

    /// Whether an access may go on, by the bounds and the life of its block. If not, the thread has
    /// failed. In a cell, the graph says whether it comes after a `free`.
    pub(super) fn is_lawful(
        &mut self,
        thread: ThreadId,
        request: &Request,
        writes: bool,
    ) -> Flow<bool> {
        let (address, bytes) = (request.address, request.bytes());
        let is_cell = || self.job.layout.cell_in(bytes.clone()).is_some();
        let mut retirement = None;
        match address.area() {
            None | Some(Area::Code) => {}
            Some(Area::Runtime) => return Ok(true),
            Some(Area::Global) => match self.memory.global_at(address) {
                Some(global) if global.storage == Storage::External => {
                    let message =
                        format!("the variable `{}` is declared but not defined", global.name);
                    self.fail(thread, Failure::Unsupported(request.origin, message));
                    return Ok(false);
                }
                Some(it) if writes && it.storage == Storage::Constant => {}
                Some(it) if bytes.end <= it.address.0 + it.size => return Ok(true),
                _ => {}
            },
            Some(_) => match self.memory.block_at(address) {
                Some(block) if bytes.end <= block.bytes().end => match block.life {
                    Life::Retired(end) if !request.guarded => retirement = Some(end.traced),
                    Life::Dead(_) if !is_cell() => return Err(Growth::Cells(bytes).into()),
                    _ => return Ok(true),
                },
                None if self.status.open > 0 && !is_cell() => {
                    return Err(Growth::Cells(bytes).into());
                }
                None if self.status.open > 0 => {
                    let next = EventId(self.trace.as_ref().map_or(0, Vec::len) as u32);
                    self.unborn.push((address, request.size, next));
                    return Ok(true);
                }
                _ => {}
            },
        }
        let id = self.note(thread, request.origin, || request.shown_refused());
        let failure = match retirement {
            Some(end) => Failure::Error(ErrorKind::UseAfterFree, Problem::Conflict(end, id)),
            None => Failure::Error(ErrorKind::InvalidAccess, Problem::Invalid(id)),
        };
        self.fail(thread, failure);
        Ok(false)
    }

    /// An access that ran ahead of its block's allocation, if that has not come with the pointer.
    pub fn stillborn(&self) -> Option<Failure> {
        let is_valid = |address: Address, size: u8| {
            let block = self.memory.block_at(address);
            block.is_some_and(|block| address.0 + u64::from(size) <= block.bytes().end)
        };
        let &(.., id) = self.unborn.iter().find(|it| !is_valid(it.0, it.1))?;
        Some(Failure::Error(ErrorKind::InvalidAccess, Problem::Invalid(id)))
    }

    fn use_volatile(&mut self, thread: ThreadId, serial: Serial) {
        if self.job.layout.has_cells() {
            self.used.push((thread, serial));
        }
    }

    fn allocate(&mut self, thread: ThreadId, address: Address, size: u64, origin: Origin) {
        let traced = self.note(thread, origin, || Kind::Allocate { address, size });
        let is_freed = |it: &Block| it.size == size && matches!(it.life, Life::Dead(_));
        if address.area().is_some_and(Area::is_heap) && self.memory.heap_blocks().any(is_freed) {
            self.facts.contended.insert(size);
        }
        let born = self.epoch(thread);
        self.memory.set_block(Block { address, size, born, traced, life: Life::Alive });
    }

    /// See [`vm::torn_address`].
    #[inline]
    fn notice_torn(&mut self, start: Address, size: u8) {
        if size.is_multiple_of(8) && start.0.is_multiple_of(8) {
            return;
        }
        let lead = (start.0 % 8) as u8;
        for word in 0..(lead + size).div_ceil(8) {
            let at = Address((start.0 & !7).wrapping_add(8 * u64::from(word)));
            let bytes = (((1u32 << size) - 1) << lead >> (8 * word)) as u8;
            let value = self.memory.peek(&self.graph, at, 8).value as u64;
            vm::torn_address(value, start, bytes).inspect(|&torn| self.compare(torn, torn));
        }
    }

    fn compare(&mut self, left: Address, right: Address) {
        let blocks =
            [left, right].map(|it| self.memory.block_at(it).map(|it| (it.address, it.size)));
        if blocks[0] != blocks[1] || left == right {
            self.facts.compared.extend(blocks.into_iter().flatten().map(|(_, size)| size));
        }
    }

    /// The live block that starts at an address. If there is none, the thread has failed.
    fn block_to_end(
        &mut self,
        thread: ThreadId,
        address: Address,
        ending: Ending,
        origin: Origin,
    ) -> Option<Block> {
        let fits = ending == Ending::Scope || address.area().is_some_and(Area::is_heap);
        let block =
            self.memory.block_at(address).copied().filter(|it| fits && it.address == address);
        let earlier = match block.map(|block| block.life) {
            Some(Life::Alive) => return block,
            Some(Life::Dead(end) | Life::Retired(end)) => Some(end.traced),
            None => None,
        };
        let size = block.map_or(0, |block| block.size);
        let id = self.note(thread, origin, || Kind::Free { address, size });
        let failure = match earlier {
            Some(end) => Failure::Error(ErrorKind::DoubleFree, Problem::Conflict(end, id)),
            None => Failure::Error(ErrorKind::InvalidAccess, Problem::Invalid(id)),
        };
        self.fail(thread, failure);
        None
    }

    /// The end of a block is a plain write of all its bytes.
    fn end_block(&mut self, thread: ThreadId, request: Request, ending: Ending) -> Flow<Answer> {
        let (Request { address, origin, .. }, done) = (request, self.runner(thread).done);
        if done == 0 {
            let Some(block) = self.block_to_end(thread, address, ending, origin) else {
                return Ok(None);
            };
            if ending == Ending::Retire {
                return Ok(self.retire(thread, block, origin));
            }
            self.free(thread, block, origin)?;
        }
        let Some(&block @ Block { life: Life::Dead(end), .. }) = self.memory.block_at(address)
        else {
            return Ok(DONE);
        };
        let Some(cell) = self.job.layout.cell_in(address.0 + done..block.bytes().end) else {
            return Ok(DONE);
        };
        let (runner, size) = (self.runner_mut(thread), (cell.end - cell.start) as u8);
        runner.done = cell.start.saturating_sub(address.0);
        let (wish, address) = (Wish::Free(end.traced), Address(cell.start));
        runner.state = State::Accessing(Request { wish, address, size, ..request });
        Ok(None)
    }

    fn free(&mut self, thread: ThreadId, block: Block, origin: Origin) -> Flow {
        let (Block { address, size, .. }, mut rest) = (block, block.bytes());
        let by = self.accessor(thread, false);
        while !rest.is_empty() {
            let cell = self.job.layout.cell_in(rest.clone()).unwrap_or(rest.end..rest.end);
            self.memory.check_end(&self.graph, rest.start..cell.start.max(rest.start), by)?;
            rest.start = cell.end;
        }
        let is_rival = |it: &Block| it.size == size && !by.follows(it.born);
        if address.area().is_some_and(Area::is_heap) && self.memory.heap_blocks().any(is_rival) {
            self.facts.contended.insert(size);
        }
        self.note_lag(thread, Use { bytes: block.bytes(), writes: true, atomic: false });
        let traced = self.note(thread, origin, || Kind::Free { address, size });
        let life = Life::Dead(End { epoch: self.epoch(thread), traced });
        self.memory.set_block(Block { life, ..block });
        Ok(())
    }

    /// No model knows hazard pointers, so happens-before alone judges the accesses that none guards.
    fn retire(&mut self, thread: ThreadId, block: Block, origin: Origin) -> Answer {
        let (Block { address, size, .. }, bytes) = (block, block.bytes());
        let traced = self.note(thread, origin, || Kind::Retire { address, size });
        let by = self.accessor(thread, false);
        let within = self.graph.locations.iter().filter(|it| bytes.contains(&it.address.0));
        let mut events = within.flat_map(|it| &it.accesses).map(|&id| &self.graph[id]);
        if self.memory.is_guarded(bytes.clone(), by)
            && events.all(|it| it.guarded || by.follows(it.epoch))
        {
            let life = Life::Retired(End { epoch: by.epoch, traced });
            self.memory.set_block(Block { life, ..block });
            return DONE;
        }
        let rival = self.trace.iter().flatten().position(|it| match &it.event.kind {
            Kind::Access(access) => {
                bytes.contains(&access.address.0) && !access.guarded && !by.follows(it.epoch)
            }
            _ => false,
        });
        let problem = Problem::Conflict(EventId(rival.unwrap_or(0) as u32), traced);
        let failure = match self.job.assumes().synchronises && self.early.is_empty() {
            true => Failure::Error(ErrorKind::UseAfterFree, problem),
            false => Failure::Unsupported(
                origin,
                "under this model, it cannot be told whether an access that no hazard pointer \
                 guards comes before the block is retired"
                    .into(),
            ),
        };
        self.fail(thread, failure);
        None
    }
}
