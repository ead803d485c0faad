//! Where the search meets split locks, and the moves of a barrier whose arrivals are not ordered.
//!
//! An arrival has one move, after those that came before it. It revisits nothing: the load with which
//! a thread departs is added only once the round is full, or once nothing else can happen.

use super::moves::Access;
use super::{Move, Progress, Search};
use crate::agenda::{Agenda, Rank};
use crate::cache::Next;
use crate::clock::Clock;
use crate::halt::Halt;
use crate::locks::Cue;
use crate::trail::{Kind, Precedents, Step};
use graph::Reduction;

/// The further work that a pilot spends on reaching a complete execution.
const PILOTING: u64 = 1 << 15;

impl<C: Clock> Search<'_, C> {
    /// Comes after the first descent of a unit. The first of all goes on to a complete execution,
    /// before any work is shared, and starts the search again if that shows a lock to split.
    pub(super) fn pilot(&mut self) -> Progress {
        if !self.world.takes_pilot() || self.court.is_some() {
            return Ok(());
        }
        let until = self.world.work + PILOTING;
        while self.counts.complete == 0 && self.world.work < until && self.has_moves_left() {
            while self.frames.pop_if(|frame| frame.taken + 1 == frame.end).is_some() {}
            let next = self.backtrack()?;
            self.descend::<false>(Some(next))?;
        }
        if self.has_moves_left() && self.world.plan_locks(self.counts.complete > 0) {
            return Err(Box::new(Halt::Outgrown));
        }
        Ok(())
    }

    fn has_moves_left(&self) -> bool {
        self.frames.iter().any(|frame| frame.taken + 1 < frame.end)
    }

    /// Turns a stop that may be due to a reduction into a restart.
    pub fn review(&mut self, halt: Halt) -> Halt {
        match halt {
            Halt::Stopped | Halt::Astray => return halt,
            Halt::Outgrown => {
                self.world.learn_from_misfit();
                return halt;
            }
            Halt::Cut(_) if self.world.layout.locks.are_rehearsed() => {
                self.world.layout.locks.end_rehearsal();
                return Halt::Outgrown;
            }
            _ if self.world.layout.locks.are_split() && self.world.learn_from_stop() => {
                return Halt::Outgrown;
            }
            _ => {}
        }
        let halt = self.doubt(halt);
        if matches!(halt, Halt::Outgrown) || !self.world.layout.locks.are_split() {
            return halt;
        }
        match halt {
            Halt::Failure(_) => self.world.rehearse(),
            _ => self.world.layout.locks.give_up(),
        }
        Halt::Outgrown
    }

    /// Lists the moves of an access in a rehearsal, or gives its thread a lower rank.
    #[cold]
    pub(super) fn rehearsed_moves(
        &mut self,
        access: Access<C>,
        rank: Rank,
    ) -> Progress<Option<Rank>> {
        let (first, Step { thread, location, .. }) = (self.moves.len(), access.draft);
        match self.world.cue(thread) {
            Cue::Free => return self.reduced_moves(access, rank),
            Cue::OutOfTurn => return Ok(Some(Rank::Stuck)),
            Cue::Soon if rank < Rank::Postponed => return Ok(Some(Rank::Postponed)),
            Cue::Now | Cue::Soon => {}
        }
        let lower = self.reduced_moves(access, rank)?;
        let last = self.world.trail.histories[location].last;
        let is_next = |it: &Move| !it.revisit.is_some() && it.step.source == last;
        let only = self.moves.drain(first..).find(is_next);
        self.moves.extend(only);
        Ok(lower)
    }

    /// Whether a step is an arrival at a barrier, or the load after one.
    pub(super) fn is_meeting(&self, step: &Step) -> bool {
        matches!(&self.world.cache.nodes[step.node].next, Next::Atomic(atomic) if atomic.meeting)
    }

    /// Lists the one move of such a step, or gives its thread a lower rank.
    #[inline(never)]
    pub(super) fn meeting_move(
        &mut self,
        mut access: Access<C>,
        rank: Rank,
        agenda: &Agenda<C>,
    ) -> Option<Rank> {
        let Step { thread, location, .. } = access.draft;
        access.draft.tie = self.tie(thread);
        let world = &mut self.world;
        let source = world.trail.histories[location].last;
        if let Some(value) = access.atomic.stores(world.trail.steps[source].value) {
            let arrival = Step { source, value, ..access.draft };
            self.moves.push(Move::forward(world.shape(arrival, Kind::Rmw, access.atomic.order)));
            if source.is_some() {
                world.reduced = world.reduced.with(Reduction::Barriers);
            }
            return None;
        }
        if !self.source_moves(&access, (source, false), &mut Precedents::default()) {
            return None;
        }
        let is_busy = |other| {
            agenda.rank(other) <= Rank::Postponed
                && !matches!(self.world.next(other), Next::Atomic(atomic) if atomic.meeting)
        };
        let lower = match rank {
            Rank::Postponed => self.world.threads().any(is_busy).then_some(Rank::Stuck)?,
            _ => Rank::Postponed,
        };
        self.moves.pop();
        Some(lower)
    }
}
