//! The ways to add an access to the graph.
//!
//! Those that break atomicity, or coherence with what is known to happen before, are not listed.
//! The model judges the rest.

use super::{Draft, Request, State, Wish, World};
use crate::events::{Cause, Id, Location, LocationId, Mode, Role, Source};
use crate::job::{Failure, Flow};
use crate::layout::Growth;
use crate::memory::Life;
use graph::{ErrorKind, EventId, Kind, Problem, Read, ThreadId};
use serde::{Deserialize, Serialize};
use vm::{Atomic, Bits, Operation, Tag};

/// One way to add an access.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Way {
    /// The rank of the write that it sees, and that its own write follows.
    pub after: u32,
    /// It reads this instead, from a write that is yet to come.
    pub ahead: Option<Bits>,
    /// A weak compare-and-swap fails although it sees what it expects.
    pub spurious: bool,
    /// It would write back what it reads and then wait, so the graph does without its write.
    pub idle: bool,
}

impl Way {
    pub fn after(after: u32) -> Self {
        Self { after, ahead: None, spurious: false, idle: false }
    }
}

fn is_garbage(atomic: &Atomic, bits: Bits) -> bool {
    bits.undefined != 0 && !atomic.takes_as_padding(bits.undefined.count_ones())
}

impl Request {
    #[inline]
    pub fn reads(&self) -> bool {
        self.name.is_some()
    }

    /// What it stores if it reads this.
    #[inline]
    fn stores(&self, old: Bits) -> Option<Bits> {
        match self.wish {
            Wish::Atomic(atomic, _) if self.reads() && is_garbage(&atomic, old) => None,
            Wish::Atomic(atomic, _) => {
                atomic.stores(old.value).map(|value| Bits { value, undefined: 0 })
            }
            Wish::Load(_) => None,
            Wish::Store(bits) => Some(bits),
            Wish::Free(_) => {
                Some(Bits { value: 0, undefined: u128::MAX >> (128 - 8 * u32::from(self.size)) })
            }
        }
    }

    pub fn may_update(&self) -> bool {
        let Wish::Atomic(atomic, _) = self.wish else { return false };
        !matches!(atomic.operation, Operation::Load | Operation::Store(_))
    }

    fn may_fail(&self) -> bool {
        let Wish::Atomic(atomic, _) = self.wish else { return false };
        matches!(atomic.operation, Operation::CompareExchange { may_fail: true, .. })
    }

    /// As a witness shows it if it could not be made.
    pub(super) fn shown_refused(&self) -> Kind {
        let Wish::Atomic(atomic, _) = self.wish else { return self.shown_plain(Bits::default()) };
        let read = self.reads().then(|| Read { expected: atomic.expected(), ..Read::default() });
        let written = atomic.stores(atomic.expected().unwrap_or(0));
        self.shown(graph::Mode::Atomic(atomic.order), read, written)
    }
}

impl World<'_> {
    #[inline]
    pub fn request(&self, thread: ThreadId) -> &Request {
        match &self.runner(thread).state {
            State::Accessing(request) => request,
            _ => unreachable!("the thread is at an access"),
        }
    }

    /// The location of a thread's access. If there can be none, the thread has failed.
    pub fn locate(&mut self, thread: ThreadId) -> Flow<Option<LocationId>> {
        let request = *self.request(thread);
        let (Request { address, size, .. }, bytes) = (request, request.bytes());
        let writes = match request.wish {
            Wish::Atomic(..) if address.0 % u64::from(size).next_power_of_two() != 0 => {
                let id = self.note(thread, request.origin, || request.shown_refused());
                self.fail(thread, Failure::Error(ErrorKind::InvalidAccess, Problem::Invalid(id)));
                return Ok(None);
            }
            Wish::Atomic(atomic, _) => atomic.operation != Operation::Load,
            wish => !matches!(wish, Wish::Load(_)),
        };
        if !matches!(request.wish, Wish::Free(_)) && !self.is_lawful(thread, &request, writes)? {
            return Ok(None);
        }
        let cell = self.job.layout.cell_in(bytes.clone()).filter(|cell| *cell != bytes);
        if cell.as_ref().is_some_and(|cell| cell.start <= bytes.start && bytes.end <= cell.end) {
            return Err(Growth::Cells(bytes).into());
        }
        match self.memory.location_in(address, size) {
            Some(known) if cell.is_none() && self.graph[known].bytes() == bytes => Ok(Some(known)),
            None if cell.is_none() => {
                let initial = self.memory.peek(&self.graph, address, size);
                let is_overwritten = self.trace.is_some() && self.memory.is_written(address, size);
                let new =
                    self.graph.add_location(Location::new(address, size, initial, is_overwritten));
                self.memory.assign(&self.graph, address, size, Some(new));
                Ok(Some(new))
            }
            _ => {
                let message = "concurrent accesses of different sizes overlap here, which is \
                               supported only under rc11, ra, sc and tso; if they are those of \
                               `std::shared_ptr`, compile with `-- -D_GLIBCXX_TSAN`";
                self.fail(thread, Failure::Unsupported(request.origin, message.into()));
                Ok(None)
            }
        }
    }

    /// The lowest rank that the thread's access may see or follow.
    fn floor(&self, thread: ThreadId, location: LocationId) -> u32 {
        let (graph, hb) = (&self.graph, &self.runner(thread).hb);
        if !matches!(self.request(thread).wish, Wish::Atomic(Atomic { informed: true, .. }, _)) {
            return graph.floor(location, hb);
        }
        let mut own = graph.threads[thread.index()].iter().rev().map(|&id| &graph[id]);
        let mut known = hb.clone();
        if let Some(last) = own.find(|it| matches!(it.cause, Cause::Atomic(_)) && it.role.reads())
            && let (Some(queue), Some(Source::Write(write))) = (last.location, last.source)
        {
            let earlier = &graph[queue].writes[..graph[write].rank as usize];
            earlier.iter().for_each(|&write| known.join(&graph[write].hb));
        }
        graph.floor(location, &known)
    }

    /// The ways that need no write but those in the graph, the maximal one first. A read that
    /// sleeps has only those that it has not passed over.
    #[inline]
    pub fn ways(&self, thread: ThreadId, location: LocationId, mut way: impl FnMut(Way)) {
        let (request, sleep) = (self.request(thread), self.runner(thread).sleep);
        let floor = self.floor(thread, location);
        // The kernel's model puts an unlock right after its lock, whatever place it is given here.
        let unlocks = matches!(request.wish, Wish::Atomic(_, Some(Tag::Unlock)))
            && self.graph.is_locking(location, floor, thread)
            && !self.graph.is_taken(location, floor);
        let top = if unlocks { floor } else { self.graph[location].last_rank() };
        for after in (floor..=top).rev() {
            let source = self.graph[location].at(after);
            if sleep.is_some_and(|it| !matches!(source, Source::Write(id) if id >= it.since)) {
                continue;
            }
            let writes = request.stores(self.graph.value_at(location, after)).is_some();
            if !writes || !self.graph.is_taken(location, after) {
                way(Way::after(after));
            }
            if writes && request.may_fail() {
                way(Way { spurious: true, ..Way::after(after) });
            }
        }
    }

    /// The ways to read a value ahead of its write.
    pub fn ways_ahead(
        &self,
        thread: ThreadId,
        at: LocationId,
        value: Bits,
        mut way: impl FnMut(Way),
    ) {
        let (request, last) = (self.request(thread), self.graph[at].last_rank());
        let ahead = |after| Way { ahead: Some(value), ..Way::after(after) };
        if request.stores(value).is_none() {
            return way(ahead(last));
        }
        let ranks = (self.floor(thread, at)..=last).rev();
        ranks.filter(|&after| !self.graph.is_taken(at, after)).for_each(|after| way(ahead(after)));
        if request.may_fail() {
            way(Way { spurious: true, ..ahead(last) });
        }
    }

    /// Adds the thread's access, and answers it.
    pub fn take(
        &mut self,
        thread: ThreadId,
        location: LocationId,
        way: Way,
        depth: u32,
    ) -> Flow<Id> {
        let request = *self.request(thread);
        let read = way.ahead.unwrap_or_else(|| self.graph.value_at(location, way.after));
        let meant = request.stores(read).filter(|_| !way.spurious);
        let by = self.accessor(thread, request.guarded);
        if !self.memory.is_ordered(request.address, request.size, meant.is_some(), by) {
            return Err(Growth::Cells(request.bytes()).into());
        }
        self.note_access(thread, &request, meant.is_some());
        let written = meant.filter(|_| !way.idle);
        let source = way.ahead.map_or(self.graph[location].at(way.after), |_| Source::Ahead);
        self.status.is_doubtful |=
            way.ahead.is_some() || way.after < self.graph[location].last_rank();
        let draft = self.describe(thread, &request, (read, written), way.spurious);
        let draft = Draft {
            location: Some(location),
            source: request.reads().then_some(source),
            rank: if written.is_some() { way.after + 1 } else { 0 },
            depth,
            ..draft
        };
        let (traced, id) = (draft.traced, self.add(thread, draft));
        if way.ahead.is_some() {
            self.early.push(id);
            self.status.open += 1;
        }
        if written.is_some() && self.status.open > 0 {
            self.status.offer = Some((id, 0));
        }
        self.runner_mut(thread).sleep = None;
        match (self.use_after_free(location), request.wish) {
            (Some(failure), _) => self.fail(thread, failure),
            (_, Wish::Atomic(atomic, _)) if request.reads() && is_garbage(&atomic, read) => {
                let problem = Problem::Uninitialized(traced);
                self.fail(thread, Failure::Error(ErrorKind::UninitializedRead, problem));
            }
            (_, Wish::Atomic(..)) => {
                self.answer(thread, if request.reads() { read.value } else { 0 }, way.spurious)?;
            }
            (_, Wish::Load(_)) => self.finish_piece(thread, request.size, read),
            _ => self.finish_piece(thread, request.size, Bits::default()),
        }
        Ok(id)
    }

    #[inline]
    fn describe(
        &mut self,
        thread: ThreadId,
        request: &Request,
        (read, written): (Bits, Option<Bits>),
        spurious: bool,
    ) -> Draft {
        let Request { origin, guarded, needs, name, .. } = *request;
        let plain = |role, cause, traced: EventId| Draft::new(role, Mode::Plain, cause, traced);
        let draft = match request.wish {
            Wish::Atomic(atomic, tag) => {
                let mode = |order| tag.map_or(Mode::Order(order), Mode::Tag);
                // The kernel's attempts order nothing, but one of C11 may acquire.
                let acquires = tag.is_some() && atomic.order_without_store().acquires();
                let as_load = acquires && written.is_none() && atomic.expected().is_some();
                let order =
                    if written.is_some() { atomic.order } else { atomic.order_without_store() };
                let role = match (atomic.operation, written) {
                    (Operation::Load, _) => Role::Read,
                    _ if as_load => Role::Read,
                    (Operation::Store(_), _) => Role::Write,
                    (_, Some(_)) => Role::Update,
                    (_, None) if atomic.peeks && tag.is_none() => Role::Read,
                    (_, None) => Role::Attempt,
                };
                let traced = self.note(thread, origin, || {
                    let (value, expected) = (read.value, atomic.expected());
                    let read =
                        role.reads().then(|| Read { value, expected, spurious, ..Read::default() });
                    request.shown(graph::Mode::Atomic(order), read, written.map(|it| it.value))
                });
                let failed = atomic.expected().map(|_| mode(atomic.order_without_store()));
                let mode = if as_load { Mode::Tag(Tag::Acquire) } else { mode(order) };
                Draft::new(role, mode, Cause::Atomic(failed), traced)
            }
            Wish::Free(traced) => plain(Role::Write, Cause::Free, traced),
            wish => {
                let traced = self.note(thread, origin, || request.shown_plain(read));
                match wish {
                    Wish::Load(serial) => plain(Role::Read, Cause::Plain(serial), traced),
                    _ => plain(Role::Write, Cause::Plain(None), traced),
                }
            }
        };
        let (written, synchronises) = (written.unwrap_or_default(), self.synchronises(origin));
        Draft { guarded, needs, name, read, written, synchronises, ..draft }
    }

    /// An access that sees the end of the location's block, or is later than that in `co`.
    pub fn use_after_free(&self, location: LocationId) -> Option<Failure> {
        let (graph, own) = (&self.graph, &self.graph[location]);
        let &free = own.accesses.iter().rfind(|&&id| graph[id].cause == Cause::Free)?;
        let Life::Dead(end) = self.memory.block_at(own.address)?.life else { return None };
        let is_current =
            graph[free].thread() == end.epoch.thread && graph[free].epoch.index >= end.epoch.index;
        let is_later = |&&id: &&Id| id != free && graph.standing(id) >= graph[free].rank;
        let &late = own.accesses.iter().find(is_later).filter(|_| is_current)?;
        let problem = Problem::Conflict(graph[free].traced, graph[late].traced);
        Some(Failure::Error(ErrorKind::UseAfterFree, problem))
    }

    /// The next read that is ahead, and that the newest write could be the source of; and that write.
    pub fn next_offer(&mut self) -> Option<(Id, Id)> {
        let (id, offered) = self.status.offer.take()?;
        let (graph, write) = (&self.graph, &self.graph[id]);
        let place = (offered..self.early.len()).find(|&place| {
            let read = &graph[self.early[place]];
            (read.source, read.location) == (Some(Source::Ahead), write.location)
                && (read.read == write.written || write.cause == Cause::Free)
                && !write.hb.has(read.epoch)
                && match (read.rank, write.location) {
                    (0, Some(location)) => write.rank >= graph.floor(location, &read.hb),
                    (own, _) => own == write.rank + 1,
                }
        })?;
        self.status.offer = Some((id, place + 1));
        Some((self.early[place], id))
    }

    /// Gives a read that is ahead its write.
    pub fn link(&mut self, read: Id, write: Id) {
        self.graph[read].source = Some(Source::Write(write));
        self.linked.push(read);
        self.status.open -= 1;
        self.status.is_doubtful = true;
        if let Some(failure) = self.graph[read].location.and_then(|it| self.use_after_free(it)) {
            self.fail(self.graph[read].thread(), failure);
        }
    }
}
