//! What a graph amounts to when no thread moves: complete, blocked, a deadlock or a livelock.

use super::{Progress, Search};
use crate::agenda::Rank;
use crate::cache::Next;
use crate::clock::{Clock, Pos};
use crate::export::skeleton;
use crate::halt::{Failure, Halt};
use crate::trail::{Flags, Kind};
use graph::ThreadId;
use vm::{Blocked, Exit, Reason};

/// What became of an execution that shows no error.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Complete,
    /// The process has exited, and the user's bound stopped some of the threads that ran on.
    Bounded,
    /// In the client of a library, an assumption has failed.
    Assumed,
    Blocked,
}

impl<C: Clock> Search<'_, C> {
    #[inline(always)]
    pub(super) fn end_execution(&mut self) -> Progress {
        if self.scout.is_some() {
            self.scout_execution();
        }
        if self.world.layout.plan.has_manners() {
            self.audit_waits()?;
        }
        let fate = if self.world.agenda().first().1 >= Rank::Exited {
            Ok(Fate::Complete)
        } else if self.stale.is_some() {
            Ok(Fate::Blocked)
        } else {
            self.fate_of_unended()
        };
        let fate = if self.court.is_some() { self.hear(fate)? } else { fate? };
        if fate == Fate::Blocked {
            self.counts.blocked += 1;
            return Ok(());
        }
        if self.world.layout.plan.has_manners() {
            self.audit_execution()?;
        }
        if self.world.layout.locks.are_split() && !self.world.audit_sections() {
            return Err(Box::new(Halt::Outgrown));
        }
        if self.world.program.has_panicked() {
            self.check_panics()?;
        }
        if self.leaks
            && fate == Fate::Complete
            && !self.world.shadow.leaked(&self.world.trail).is_empty()
        {
            return Err(Box::new(Halt::Failure(Failure::Leak)));
        }
        self.counts.complete += 1;
        if let Some(observer) = self.observer {
            let result = |thread| match self.world.next(thread) {
                Next::Exit(Exit::Thread(result)) => Some(*result),
                _ => None,
            };
            observer.returned(&mut self.world.threads().filter_map(result));
            if observer.wants_graphs() {
                observer.complete(&skeleton(&self.world));
            }
        }
        Ok(())
    }

    /// In the client of a library, the judge says which threads may wait for good.
    #[inline(never)]
    fn hear(&mut self, fate: Progress<Fate>) -> Progress<Fate> {
        let stuck = match fate {
            Ok(Fate::Complete) => None,
            Ok(Fate::Assumed) => {
                self.review_assumptions();
                return Ok(Fate::Blocked);
            }
            Err(halt) if matches!(*halt, Halt::Failure(Failure::Stuck(_))) => Some(halt),
            other => return other,
        };
        let court = self.court.as_mut().expect("the caller has looked");
        Ok(if court.hear(&self.world, stuck)? { Fate::Complete } else { Fate::Blocked })
    }

    /// A panic that has ended a thread is an error if no thread has joined it, and none will.
    #[cold]
    fn check_panics(&self) -> Progress {
        let world = &self.world;
        let has_panicked = |thread: &ThreadId| {
            let step = &world.cache.state(world.node(*thread)).step;
            matches!(step, Some(vm::Step { action: vm::Action::Panicked(_), .. }))
        };
        let is_joined = |thread| {
            let mut steps = (1..world.trail.end().0).map(|pos| &world.trail.steps[Pos(pos)]);
            steps.any(|step| step.kind == Kind::Join && step.other_thread() == thread)
        };
        match world.threads().filter(has_panicked).find(|thread| !is_joined(*thread)) {
            Some(thread) => Err(Box::new(Halt::Failure(Failure::Fault(thread)))),
            None => Ok(()),
        }
    }

    /// Judges the threads that have not ended. They may sleep for good once the process has exited.
    #[inline(never)]
    fn fate_of_unended(&self) -> Progress<Fate> {
        let (mut exited, mut spins, mut bounded) = (false, false, false);
        for thread in self.world.threads() {
            match self.world.next(thread) {
                Next::Exit(exit) => exited |= *exit == Exit::Process,
                Next::Blocked(Blocked { reason: Reason::Spinning, .. }) => spins = true,
                Next::Blocked(Blocked { reason: Reason::Unrolled, .. }) => bounded = true,
                Next::Blocked(Blocked { reason: Reason::Parked, .. }) | Next::Join(_) => {}
                Next::Blocked(Blocked { reason: Reason::Assumption, .. })
                    if self.court.is_some() =>
                {
                    return Ok(Fate::Assumed);
                }
                _ => return Ok(Fate::Blocked),
            }
        }
        let reads =
            |thread| self.iteration(thread).filter(|pos| self.world.trail.steps[*pos].kind.reads());
        if !self.world.threads().flat_map(reads).all(|read| self.is_final(read)) {
            return Ok(Fate::Blocked);
        }
        match (exited && !spins, bounded) {
            (true, true) => return Ok(Fate::Bounded),
            (true, false) => return Ok(Fate::Complete),
            (false, true) => return Ok(Fate::Blocked),
            (false, false) => {}
        }
        self.check_panics()?;
        let unended = |thread: &ThreadId| !matches!(self.world.next(*thread), Next::Exit(_));
        let stuck = self.world.threads().filter(unended).map(|it| (it, reads(it).collect()));
        Err(Box::new(Halt::Failure(Failure::Stuck(stuck.collect()))))
    }

    /// The events that a blocked thread would repeat, last first.
    pub(super) fn iteration(&self, thread: ThreadId) -> impl Iterator<Item = Pos> {
        let trail = &self.world.trail;
        let mut left = match self.world.next(thread) {
            Next::Blocked(blocked) => blocked.iteration,
            _ => 0,
        };
        let events = trail.events_of(thread).filter(|pos| trail.steps[*pos].kind != Kind::Sleep);
        events.take_while(move |pos| {
            let is_part = trail.steps[*pos].flags.has(Flags::CONTINUES);
            let inside = is_part || left > 0;
            left -= u32::from(inside && !is_part);
            inside
        })
    }

    /// Whether a waiting read has seen the last of its location: any later writes are those of
    /// spinning iterations, which leave the value as it was. A lock may count its uses, so it is also
    /// enough that the read falls within no such iteration of another thread.
    pub(super) fn is_final(&self, read: Pos) -> bool {
        let trail = &self.world.trail;
        let step = &trail.steps[read];
        let spins = |write: Pos| {
            let writer = trail.steps[write].thread;
            matches!(
                self.world.next(writer),
                Next::Blocked(Blocked { reason: Reason::Spinning, .. })
            ) && self.iteration(writer).any(|pos| pos == write)
        };
        let last = trail.histories[step.location].last;
        let later = || trail.writes_after(step.location, step.source);
        let is_wholly_later = |writer: ThreadId| {
            let writes_here = |pos: &Pos| {
                trail.steps[*pos].kind.writes() && trail.steps[*pos].location == step.location
            };
            self.iteration(writer).filter(writes_here).all(|pos| later().any(|it| it == pos))
        };
        let mut others = later().map(|it| trail.steps[it].thread).filter(|it| *it != step.thread);
        last == step.source
            || (later().all(spins)
                && (trail.steps[last].value == self.world.value_read(read)
                    || others.all(is_wholly_later)))
    }
}
