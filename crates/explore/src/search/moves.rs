//! The moves of an atomic access: the writes that it may read, and its places in `co`.
//!
//! Both are found by walking `co` back from its end to the first write that the thread has seen.

use super::{Move, Progress, Reader, Search};
use crate::agenda::Rank;
use crate::cache::Arrival;
use crate::clock::{Clock, Pos};
use crate::memory::Observer;
use crate::plan::Manner;
use crate::trail::{Flags, Kind, Precedents, Step, Trail};

use model::Model;
use vm::{Atomic, Input, Operation};

/// An access that is about to be added.
pub(super) struct Access<'x, C> {
    /// What all its moves have in common.
    pub draft: Step,
    pub atomic: &'x Atomic,
    /// What happens before it, whatever it reads.
    pub hb: C,
    /// The newest plain write to its bytes.
    pub written: Pos,
}

impl<C: Clock> Search<'_, C> {
    #[inline(always)]
    pub(super) fn access<'x>(
        &mut self,
        mut draft: Step,
        atomic: &'x Atomic,
    ) -> Progress<Access<'x, C>> {
        draft.location = self.world.location(draft.thread, atomic)?;
        Ok(self.access_at(draft, atomic))
    }

    /// Like [`Self::access`], where the draft has its location.
    #[inline(always)]
    pub(super) fn access_at<'x>(&self, mut draft: Step, atomic: &'x Atomic) -> Access<'x, C> {
        let by = self.world.observer(draft.thread);
        let may_write = !matches!(atomic.operation, Operation::Load);
        let standing = self.world.shadow.standing(draft.location, may_write, &by);
        let drains = atomic.insists() && self.world.model == Model::Tso;
        draft.flags |= Flags::SUSPECT.when(standing.hazard.is_some())
            | Flags::GUARDED.when(atomic.guarded)
            | Flags::DRAINS.when(drains);
        Access { draft, atomic, hb: by.hb, written: standing.written }
    }

    #[inline(always)]
    pub(super) fn store_moves(&mut self, access: &Access<C>, value: u128) -> Progress {
        let store =
            self.world.shape(Step { value, ..access.draft }, Kind::Store, access.atomic.order);
        self.placements(store, &access.hb)?;
        self.revisit_moves(&Move::forward(store));
        Ok(())
    }

    /// Lists the places in `co` for a store, after all that `view` has seen.
    #[inline(always)]
    pub(super) fn placements(&mut self, mut store: Step, view: &C) -> Progress {
        let mut known = Precedents::default();
        store.source = self.world.trail.histories[store.location].last;
        loop {
            let trail = &self.world.trail;
            if trail.claimant(store.location, store.source).is_none()
                && trail.admits(&store, &mut known)
            {
                self.moves.push(Move::forward(store));
            }
            if trail.has_seen(view, store.source) {
                return Ok(());
            }
            store.source = trail.events[store.source].co_before;
            self.breathe()?;
        }
    }

    /// Lists the moves of a read. If it can still be put off and the latest write would only make it
    /// wait, lists none and says so by `false`.
    #[inline(always)]
    pub(super) fn read_moves(&mut self, access: &Access<C>, rank: Rank) -> Progress<bool> {
        let mut known = Precedents::default();
        let latest = self.world.trail.histories[access.draft.location].last;
        let (mut source, mut sealed) = (latest, false);
        loop {
            let is_futile =
                source != latest && self.is_too_late(&self.world.trail.events[source].porf);
            if !is_futile {
                let waits = self.source_moves(access, (source, sealed), &mut known);
                if waits && source == latest && rank != Rank::Postponed && self.spares_waits() {
                    self.moves.pop();
                    return Ok(false);
                }
            }
            if self.world.trail.has_seen(&access.hb, source) {
                return Ok(true);
            }
            let write = &self.world.trail.steps[source];
            sealed = write.kind == Kind::Rmw && (sealed || write.flags.has(Flags::PINNED));
            source = self.world.trail.events[source].co_before;
            self.breathe()?;
        }
    }

    /// Lists the moves of a revisited read, whose source is at the top of the trail.
    #[inline(never)]
    pub(super) fn reread_moves(&mut self, reader: Reader) -> Progress {
        let crate::cache::Next::Atomic(atomic) = *self.world.next(reader.thread) else {
            unreachable!("only a read that is not split is revisited");
        };
        let draft = self.draft(reader.thread, Kind::Load);
        let mut access =
            self.access(Step { stamp: reader.stamp, flags: Flags::MOVED, ..draft }, &atomic)?;
        let source = self.world.trail.histories[access.draft.location].newest;
        self.stale = None;
        if self.world.is_reducing {
            self.prepare(&mut access);
            match self.world.trail.histories[access.draft.location].manner {
                Manner::Stores => return self.unordered_load(&access, (source, Flags::PINNED)),
                Manner::Helped => _ = self.must_wait_for_helped(&mut access),
                Manner::Ordered | Manner::Tally => {}
            }
        }
        self.source_moves(&access, (source, false), &mut Precedents::default());
        Ok(())
    }

    /// Lists the moves in which a read has that source. Says whether there is only one, to wait.
    /// The source is `sealed` if a chain of read-modify-writes leads from it to a pinned one, so
    /// that no revisit can make room for another.
    #[inline(always)]
    pub(super) fn source_moves(
        &mut self,
        access: &Access<C>,
        (source, sealed): (Pos, bool),
        known: &mut Precedents<C>,
    ) -> bool {
        let (trail, Step { thread, location, .. }) = (&self.world.trail, access.draft);
        if access.atomic.informed && !trail.in_reach(&trail.information(thread), location, source) {
            return false;
        }
        let (bits, flags) = self.world.value_of(access.draft.location, source, access.written);
        let (atomic, old) = (access.atomic, bits.value);
        let draft = Step { source, flags: access.draft.flags | flags, ..access.draft };
        let load = self.world.shape(draft, Kind::Load, atomic.order_without_store());
        let Some(new) = atomic.stores(old) else {
            return self.load_move(load, old, known);
        };
        if new == old {
            let load = Step { flags: load.flags | Flags::WRITE_BACK, ..load };
            let edge = self.look_ahead(&load, old);
            if self.world.cache.edges[edge].arrival.is_droppable() {
                let waits = self.load_move(load, old, known);
                return !self.spurious_move(access, load, old, known) && waits;
            }
        }
        if !sealed && !draft.flags.has(Flags::HELPS) {
            let rmw = self.world.shape(Step { value: new, ..draft }, Kind::Rmw, atomic.order);
            let trail = &self.world.trail;
            if trail.claimant(rmw.location, source).is_none() && trail.admits(&rmw, known) {
                self.moves.push(Move::forward(rmw));
            }
            self.revisit_moves(&Move::forward(rmw));
        }
        self.spurious_move(access, load, old, known);
        false
    }

    /// Lists the move in which a compare-and-swap that would store fails. Says whether it did.
    #[inline(always)]
    fn spurious_move(
        &mut self,
        access: &Access<C>,
        mut load: Step,
        old: u128,
        known: &mut Precedents<C>,
    ) -> bool {
        let before = self.moves.len();
        if let Operation::CompareExchange { may_fail: true, .. } = access.atomic.operation {
            load.flags = load.flags.without(Flags::WRITE_BACK) | Flags::SPURIOUS | Flags::PINNED;
            self.load_move(load, old, known);
        }
        self.moves.len() > before
    }

    /// Lists a load that reads `value`, unless that is in vain. Says whether it waits.
    #[inline(always)]
    fn load_move(&mut self, mut load: Step, value: u128, known: &mut Precedents<C>) -> bool {
        if !self.world.trail.admits(&load, known) {
            return false;
        }
        load.edge = self.look_ahead(&load, value);
        let arrival = self.world.cache.edges[load.edge].arrival;
        if arrival.is_droppable() && self.blocks_for_good(&load) && self.spares_waits() {
            return false;
        }
        self.moves.push(Move::forward(load));
        arrival == Arrival::Wait
    }

    /// The stretch that would follow a load. A load changes no memory, so it need not be added.
    #[inline(always)]
    pub(super) fn look_ahead(&mut self, load: &Step, value: u128) -> crate::cache::EdgeId {
        let input = Input { value, spurious: load.flags.has(Flags::SPURIOUS) };
        let by = |trail: &Trail<C>| Observer { thread: load.thread, hb: trail.hb_of(load) };
        self.world.resolve(load.node, input, by)
    }
}
