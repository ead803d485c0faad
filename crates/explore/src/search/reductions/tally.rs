//! Updates that commute, and whose results nobody uses, in no particular order. `margins` adds those
//! whose results are only tested.
//!
//! Such an update is added as a store of the new value at the end of its location. It depends on no
//! other update and synchronises with none, so there is nothing to revisit. Every other access to
//! the location has to be ordered by `hb` with all the rest, and so finds the same value in any order.

use crate::cache::Next;
use crate::clock::{Clock, Pos};
use crate::search::moves::Access;
use crate::search::{Move, Progress, Search};
use crate::trail::{Kind, LocationId, Step};
use crate::world::World;
use bytecode::{Rmw, Width};
use graph::{Order, Reduction};
use model::Model;
use vm::{Atomic, Blocked, Operation, Reason};

/// A loop that repeats an `or` is a wait, which a tally would not notice. So there may be no more
/// than so many such updates.
const MOST_IDEMPOTENT: usize = 256;

/// Updates of one family commute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Family(Rmw);

impl Family {
    const SUMS: Family = Family(Rmw::Add);

    fn of(atomic: &Atomic) -> Option<Family> {
        let family = match atomic.operation {
            Operation::Rmw(Rmw::Exchange | Rmw::Nand | Rmw::FloatAdd | Rmw::FloatSub, _) => None,
            Operation::Rmw(Rmw::Sub, _) => Some(Family::SUMS),
            Operation::Rmw(op, _) => Some(Family(op)),
            _ => None,
        };
        family.filter(|_| changed_value(atomic).is_some())
    }

    /// Whether an update may leave its word as it was, and so be part of a wait.
    fn is_idempotent(self) -> bool {
        !matches!(self.0, Rmw::Add | Rmw::Xor)
    }
}

/// A value that an update changes. The thread is told that it has read this, so that its state does
/// not depend on the order.
fn changed_value(atomic: &Atomic) -> Option<u128> {
    let ones = Width(atomic.size * 8).mask();
    [0, ones, ones / 2, ones - ones / 2].into_iter().find(|old| atomic.stores(*old) != Some(*old))
}

impl<C: Clock> World<'_, C> {
    fn atomic(&self, step: &Step) -> Option<&Atomic> {
        if let Next::Atomic(atomic) = &self.cache.nodes[step.node].next {
            Some(atomic)
        } else {
            None
        }
    }

    /// The family of a step, if it is an update that a tally can take.
    pub(super) fn update(&self, step: &Step) -> Option<Family> {
        let atomic = self.atomic(step)?;
        Family::of(atomic).filter(|_| atomic.blind || self.cache.state(step.node).borders.is_some())
    }

    /// What such an update adds, if that is what it does.
    pub(super) fn addend(&self, step: &Step) -> Option<u128> {
        self.atomic(step).filter(|_| self.update(step) == Some(Family::SUMS))?.stores(0)
    }

    /// The answer to a loose store.
    pub fn loose_input(&self, step: &Step) -> u128 {
        match (self.atomic(step), self.addend(step)) {
            (Some(update), Some(addend)) if !update.blind => {
                step.value.wrapping_sub(addend) & Width(update.size * 8).mask()
            }
            (Some(update), _) if update.blind => changed_value(update).unwrap_or(0),
            _ => 0,
        }
    }

    /// Puts a loose store after the writes that are in the trail now. Says whether it is a true store,
    /// or else has found its location initialised.
    pub fn append(&self, step: &mut Step) -> bool {
        step.source = self.trail.histories[step.location].last;
        let Some(update) = self.atomic(step).filter(|_| self.update(step).is_some()) else {
            return true;
        };
        let written =
            self.shadow.standing(step.location, true, &self.observer(step.thread)).written;
        let (old, _) = self.value_of(step.location, step.source, written);
        step.value = update.stores(old.value).expect("an update stores");
        old.undefined == 0
    }
}

impl<C: Clock> Search<'_, C> {
    /// Lists the one move of an update. Says whether the access is one.
    pub(super) fn tally_move(&mut self, access: &Access<C>) -> Progress<bool> {
        if self.world.update(&access.draft).is_none() {
            return Ok(false);
        }
        let drains = self.world.model == Model::Tso;
        let order = if drains { Order::SeqCst } else { access.atomic.order };
        let mut update = self.world.shape(access.draft, Kind::Store, order);
        if !self.world.append(&mut update) {
            return Err(self.withdraw([update.location]));
        }
        self.world.trail.histories[update.location].is_tested |= !access.atomic.blind;
        self.moves.push(Move::forward(update));
        self.world.reduced = self.world.reduced.with(Reduction::Writes);
        Ok(true)
    }

    /// A tally that may have hidden a wait, and so a livelock, in a thread that was stopped before
    /// [`MOST_IDEMPOTENT`]: by the user's bound, or at the end of a wait that the program declares.
    pub(super) fn tally_in_wait(&self) -> Option<LocationId> {
        let (world, trail) = (&self.world, &self.world.trail);
        let stopped = world.threads().filter(|thread| {
            matches!(
                world.next(*thread),
                Next::Blocked(Blocked { reason: Reason::Unrolled | Reason::Assumption, .. })
            )
        });
        let steps = stopped.flat_map(|it| trail.events_of(it)).map(|pos| &trail.steps[pos]);
        let mut updates = steps.filter(|it| it.is_loose_store());
        updates.find(|it| world.update(it).is_some_and(Family::is_idempotent)).map(|it| it.location)
    }

    /// Whether an access leaves its location fit for a tally.
    pub(super) fn fits_tally(&self, pos: Pos) -> bool {
        let (world, trail) = (&self.world, &self.world.trail);
        let (step, event) = (&trail.steps[pos], &trail.events[pos]);
        let family = world.update(step);
        let earlier = || {
            let all = std::iter::successors(Some(event.older), |it| Some(trail.events[*it].older));
            all.take_while(|it| it.is_some())
        };
        let is_load =
            |it: &Step| world.atomic(it).is_some_and(|it| it.operation == Operation::Load);
        let commutes = |other: &Step| match family {
            Some(_) => world.update(other) == family,
            None => is_load(step) && is_load(other),
        };
        // What an earlier access of this kind and thread is ordered with, this one is too.
        // So it is with all that comes before an access that commutes with nothing.
        let hb = &trail.events[event.previous].hb;
        let is_news = |it: &Pos| match &trail.steps[*it] {
            other if commutes(other) => other.thread != step.thread,
            other => is_load(other) || world.update(other).is_some() || !trail.includes(hb, *it),
        };
        let may_be_wait = family.is_some_and(Family::is_idempotent);
        // The `vm` is not shown the old value, so it cannot notice arithmetic on a twin's address.
        let hides_name = family.is_some()
            && vm::names::threads_in(step.value, world.program.options().tokens)
                .into_iter()
                .any(|it| world.twins.families.has(it));
        earlier().take_while(is_news).all(|it| commutes(&trail.steps[it]) || trail.includes(hb, it))
            && !(may_be_wait && earlier().nth(MOST_IDEMPOTENT).is_some())
            && !hides_name
    }
}
