//! Symmetry inside operations: a step that two threads race to take is left to the one whose it is.
//!
//! Spore (PLDI 2024) has programs mark such a *main* and *helping* compare-and-swap. Here they are
//! found: a thread has synchronised with a write, the writer's very next step is a compare-and-swap,
//! the thread is about to make the same one, and neither looks at the result. Where the helper
//! succeeds, the writer could have done so at that moment, with no more synchronisation. So the
//! helper waits until the writer has tried, and never reads the expected value.
//!
//! The helper's failure races with plain reads as its success would, and such a race ends the helping.
//!
//! That takes a location at which no value comes back, which [`Search::fits_helped`] checks.

use crate::cache::Next;
use crate::clock::{Clock, Pos};
use crate::search::Search;
use crate::search::moves::Access;
use crate::trail::{Flags, Kind, Step};
use graph::{Order, Reduction};
use model::Model;
use vm::{Atomic, Operation};

/// How many of a thread's last events are looked at.
const MEMORY: usize = 8;

/// The most writes that a location may have.
const MOST_WRITES: usize = 256;

impl<C: Clock> Search<'_, C> {
    /// Marks an access that only helps. Says whether the helped thread has yet to try.
    pub(in crate::search) fn must_wait_for_helped(&mut self, access: &mut Access<C>) -> bool {
        let trail = &self.world.trail;
        let Some(write) = self.helped_write(trail.last(access.draft.thread), access.atomic) else {
            return false;
        };
        access.draft.flags |= Flags::HELPS;
        self.world.reduced = self.world.reduced.with(Reduction::Helping);
        trail.last(trail.steps[write].thread) == write
    }

    /// The write of another thread whose next step `help` would take, as the event after `last`.
    pub(super) fn helped_write(&self, last: Pos, help: &Atomic) -> Option<Pos> {
        let is_strong = matches!(self.world.model, Model::Sc | Model::Tso);
        let is_candidate = help.blind && help.expected().is_some();
        if !is_candidate || !(is_strong || help.order.releases()) {
            return None;
        }
        let trail = &self.world.trail;
        let reads = self.recent(last).map(|pos| &trail.steps[pos]).filter(|it| it.kind.reads());
        let mut known = reads.filter(|read| {
            read.source.is_some()
                && trail.steps[read.source].thread != read.thread
                && trail.includes(&trail.events[last].hb, read.source)
        });
        known.find(|read| self.is_main_step_after(read, help)).map(|read| read.source)
    }

    /// The events of a thread, from `last` back.
    fn recent(&self, last: Pos) -> impl Iterator<Item = Pos> {
        let trail = &self.world.trail;
        std::iter::successors(Some(last), |pos| Some(trail.events[*pos].previous))
            .take(MEMORY)
            .take_while(|pos| trail.steps[*pos].kind != Kind::Start)
    }

    /// Whether the write that `read` saw is followed by a step that can stand in for `help`.
    fn is_main_step_after(&self, read: &Step, help: &Atomic) -> bool {
        let (write, cache) = (&self.world.trail.steps[read.source], &self.world.cache);
        let edge = &cache.edges[write.edge];
        let Next::Atomic(main) = &cache.nodes[edge.target].next else { return false };
        let Operation::CompareExchange { expected, new, failure, may_fail: false } = main.operation
        else {
            return false;
        };
        // Else its success would give the SC axiom edges that the helper's does not.
        let keeps_sc_order = main.order != Order::SeqCst
            || [failure, help.order, write.order, read.order] == [Order::SeqCst; 4];
        main.blind
            && (main.address, main.size) == (help.address, help.size)
            && (help.expected(), help.stores(expected)) == (Some(expected), Some(new))
            && !edge.has_footprint()
            && keeps_sc_order
            && self.has_acquired(read.source, main)
    }

    /// Whether by `last` a thread has read what `main` expects, and has all that comes with it.
    fn has_acquired(&self, last: Pos, main: &Atomic) -> bool {
        let (world, trail) = (&self.world, &self.world.trail);
        let is_here = |it: &&Step| world.shadow.locations[it.location].address == main.address;
        let latest = self.recent(last).map(|pos| &trail.steps[pos]).find(is_here);
        latest.is_some_and(|read| {
            read.kind == Kind::Load
                && Some(world.cache.edges[read.edge].value) == main.expected()
                && !trail.events[read.source].message.exceeds(&trail.events[last].hb)
        })
    }

    /// Whether an access leaves its location fit for helping. Stores only initialise it, no value
    /// comes back, and of the rest all are SC or none is.
    pub(super) fn fits_helped(&self, pos: Pos) -> bool {
        let (trail, cache) = (&self.world.trail, &self.world.cache);
        let (step, older) = (&trail.steps[pos], trail.events[pos].older);
        let is_first = !older.is_some() || trail.steps[older].kind == Kind::Store;
        let is_sc = |step: &Step| step.order == Order::SeqCst;
        let has_read_it =
            |it: &Step| it.kind == Kind::Rmw && cache.edges[it.edge].value == step.value;
        let writes = || trail.writes_after(step.location, Pos::NONE);
        match step.kind {
            kind if kind.writes() && writes().nth(MOST_WRITES).is_some() => false,
            Kind::Store => {
                is_first && (!older.is_some() || trail.includes(&trail.events[pos].hb, older))
            }
            Kind::Rmw if writes().any(|it| it <= pos && has_read_it(&trail.steps[it])) => false,
            _ => {
                self.follows_stores(pos) && (is_first || is_sc(step) == is_sc(&trail.steps[older]))
            }
        }
    }

    /// Whether the last store to the location of an access happens before it.
    fn follows_stores(&self, pos: Pos) -> bool {
        let trail = &self.world.trail;
        let writes = trail.writes_after(trail.steps[pos].location, Pos::NONE);
        let last = writes.take_while(|it| trail.steps[*it].kind == Kind::Store).last();
        last.is_none_or(|store| trail.includes(&trail.events[pos].hb, store))
    }
}
