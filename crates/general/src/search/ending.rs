//! When a failure counts, and what a graph amounts to once no thread moves.
//!
//! Nothing counts while a read is ahead, since it may rest on a value that no write will justify.

use super::Search;
use crate::events::{Cause, Id, Source};
use crate::job::{Failure, Flow};
use crate::memory::{Block, Life};
use crate::witness;
use crate::world::{State, World};
use graph::{Address, Area, ErrorKind, Problem, Stuck, ThreadId};
use rustc_hash::FxHashSet;
use vm::{Blocked, Exit, Reason};

/// The bits of a pointer that are its address.
const UNTAGGED: u64 = (1 << 47) - 1;

#[derive(PartialEq, Eq)]
enum Fate {
    Complete,
    /// The process has exited, and the user's bound stopped some of the threads that ran on.
    Bounded,
    Blocked,
    Stuck,
}

impl Search<'_, '_> {
    /// Halts at a failure that the model allows. Says whether the graph is worth going on with.
    #[inline]
    pub(super) fn settle(&mut self, is_over: bool) -> Flow<bool> {
        match self.world.failure(is_over) {
            None => Ok(true),
            Some(failure @ Failure::Cut(_)) if !self.judge.fits(&self.world) => Err(failure.into()),
            Some(failure) if self.is_allowed()? => {
                Err(self.judge.race(&self.world)?.unwrap_or(failure).into())
            }
            Some(_) => Ok(false),
        }
    }

    pub(super) fn end_execution(&mut self) -> Flow {
        let sleeps = self.world.runners().any(|it| matches!(it.1.state, State::Accessing(_)));
        if sleeps || self.world.status.open > 0 || !self.settle(true)? {
            return Ok(());
        }
        let (fate, job) = (self.world.fate(), self.world.job);
        let may_race = job.assumes().defines_races && job.layout.has_cells();
        if fate != Fate::Blocked || may_race && !self.world.is_overtaken(None) {
            if !self.is_allowed()? {
                return Ok(());
            }
            self.judge.race(&self.world)?.map_or(Ok(()), Err)?;
        }
        if fate == Fate::Blocked {
            self.counts.blocked += 1;
            self.untold.blocked += 1;
            return Ok(());
        }
        let world = &self.world;
        world.unreceived_panic().map_or(Ok(()), Err)?;
        if fate == Fate::Stuck {
            return Err(world.stuck().into());
        }
        if job.settings.leaks && fate == Fate::Complete {
            world.leak().map_or(Ok(()), Err)?;
        }
        self.counts.complete += 1;
        self.untold.complete += 1;
        if let Some(observer) = job.settings.observer {
            observer.returned(&mut world.runners().filter_map(|it| world.result(it.0)));
            if observer.wants_graphs() {
                observer.complete(&witness::execution(world, false));
            }
        }
        Ok(())
    }
}

impl World<'_> {
    #[inline]
    fn failure(&self, is_over: bool) -> Option<Failure> {
        if self.status.open > 0 {
            return None;
        }
        let failed = self.runners().find_map(|(thread, runner)| match &runner.state {
            State::Failed(failure) => {
                let counts = !self.is_overtaken(Some(thread)) || is_over && runner.sections > 0;
                counts.then(|| Failure::clone(failure))
            }
            _ => None,
        });
        failed.or_else(|| self.stillborn())
    }

    /// Threads may sleep for good once the process has exited.
    fn fate(&self) -> Fate {
        let (mut exited, mut spins, mut bounded, mut sleeps) = (false, false, false, false);
        for (thread, runner) in self.runners() {
            match runner.state {
                State::Stalled if self.has_reader_for(thread) => sleeps = true,
                State::Ended(exit) => exited |= exit == Exit::Process,
                State::Blocked(Blocked { reason: Reason::Spinning, .. }) => spins = true,
                State::Blocked(Blocked { reason: Reason::Unrolled, .. }) => bounded = true,
                State::Blocked(Blocked { reason: Reason::Parked, .. }) | State::Joining(_) => {
                    sleeps = true
                }
                _ => return Fate::Blocked,
            }
        }
        let reads = |(thread, _)| self.iteration(thread).filter(|&id| self.graph[id].role.reads());
        if (spins || sleeps) && !self.runners().flat_map(reads).all(|read| self.is_final(read)) {
            return Fate::Blocked;
        }
        match (!spins && (exited || !sleeps && !bounded), bounded) {
            (true, true) => Fate::Bounded,
            (true, false) => Fate::Complete,
            (false, true) => Fate::Blocked,
            (false, false) => Fate::Stuck,
        }
    }

    fn is_action(&self, id: Id) -> bool {
        matches!(
            self.graph[id].cause,
            Cause::Atomic(_) | Cause::Action | Cause::Spawn | Cause::Join
        )
    }

    pub fn last_action(&self, thread: ThreadId) -> Option<Id> {
        self.graph.threads[thread.index()].iter().copied().rfind(|&id| self.is_action(id))
    }

    /// The events that a blocked thread would repeat, last first.
    fn iteration(&self, thread: ThreadId) -> impl Iterator<Item = Id> {
        let events = &self.graph.threads[thread.index()][..];
        let first = match self.runner(thread).state {
            State::Blocked(Blocked {
                reason: Reason::Spinning | Reason::Parked,
                iteration,
                first_read,
                ..
            }) => {
                let actions = (0..events.len()).rev().filter(|&at| self.is_action(events[at]));
                let action = actions.take(iteration as usize).last().unwrap_or(events.len());
                let is_read = |&id: &Id| first_read.is_some() && self.graph[id].name >= first_read;
                events[..action].iter().position(is_read).unwrap_or(action)
            }
            _ => events.len(),
        };
        events[first..].iter().rev().copied()
    }

    /// Whether a waiting read has seen the last of its location: any later writes are those of
    /// waiting iterations, which leave the value as it was. A lock may count its uses, so it is also
    /// enough that the read falls within no such iteration of another thread.
    fn is_final(&self, id: Id) -> bool {
        let (graph, read) = (&self.graph, &self.graph[id]);
        let Some(location) = read.location.filter(|&it| graph[it].size > 0) else { return true };
        let seen = if let Some(Source::Write(write)) = read.source { graph[write].rank } else { 0 };
        let later = &graph[location].writes[seen as usize..];
        let repeats = |&write: &Id| self.iteration(graph[write].thread()).any(|id| id == write);
        let is_wholly_later = |writer: ThreadId| {
            let writes_here = |&id: &Id| graph[id].rank > 0 && graph[id].location == read.location;
            writer == read.thread()
                || self.iteration(writer).filter(writes_here).all(|id| later.contains(&id))
        };
        later.iter().all(repeats)
            && (graph.last_value(location) == read.read
                || later.iter().all(|&write| is_wholly_later(graph[write].thread())))
    }

    fn stuck(&self) -> Failure {
        let unended = self.runners().filter(|it| !matches!(it.1.state, State::Ended(_)));
        let threads = Vec::from_iter(unended.map(|(thread, runner)| {
            let events = self.iteration(thread).map(|id| &self.graph[id]);
            let reads = events.filter(|it| it.role.reads() && matches!(it.cause, Cause::Atomic(_)));
            let mut reads = Vec::from_iter(reads.map(|read| read.traced));
            reads.reverse();
            Stuck {
                thread,
                origin: runner.point().step.origin,
                spinning: matches!(
                    runner.state,
                    State::Blocked(Blocked { reason: Reason::Spinning, .. })
                ),
                joining: if let State::Joining(other) = runner.state { Some(other) } else { None },
                reads,
            }
        }));
        let spins = threads.iter().any(|thread| thread.spinning);
        Failure::Error(
            if spins { ErrorKind::Livelock } else { ErrorKind::Deadlock },
            Problem::Stuck(threads),
        )
    }

    fn unreceived_panic(&self) -> Option<Failure> {
        self.runners().find_map(|(thread, runner)| {
            runner.panic(thread).filter(|_| self.graph[self.grave(thread)].accesses.len() == 1)
        })
    }

    /// Whether a block is a live thread-local that nothing could clear.
    fn is_lasting_copy(&self, block: &Block) -> bool {
        let image = Area::Global.base().offset(block.address.0 % Area::SIZE);
        matches!((block.address.area(), block.life), (Some(Area::ThreadLocal(_)), Life::Alive))
            && self.job.program.is_never_cleared(image)
    }

    /// A heap block that is alive is lost, unless pointers lead to it from a static that nothing
    /// could clear.
    fn leak(&self) -> Option<Failure> {
        let (program, memory) = (self.job.program, &self.memory);
        let mut lost =
            Vec::from_iter(memory.heap_blocks().filter(|it| matches!(it.life, Life::Alive)));
        let roots = program
            .globals()
            .iter()
            .filter(|it| !lost.is_empty() && program.is_never_cleared(it.address));
        let mut pending = Vec::from_iter(roots.map(|it| it.address.0..it.address.0 + it.size));
        pending.extend(memory.blocks().filter(|it| self.is_lasting_copy(it)).map(Block::bytes));
        let mut reached = FxHashSet::default();
        while let Some(bytes) = pending.pop() {
            let words = memory.words_in(&self.graph, bytes).into_iter();
            let blocks = words.filter_map(|word| memory.block_at(Address(word & UNTAGGED)));
            pending.extend(blocks.filter(|it| reached.insert(it.address)).map(|it| it.bytes()));
        }
        lost.retain(|block| !reached.contains(&block.address));
        let mut blocks = Vec::from_iter(lost.iter().map(|block| block.traced));
        blocks.sort_unstable();
        (!blocks.is_empty()).then_some(Failure::Error(ErrorKind::Leak, Problem::Leak(blocks)))
    }
}
