//! The first rule: a state that comes back with no effect in between ends a wait's iteration.
//!
//! A lock that the iteration takes and then releases is no effect: without the two, those that
//! waited for the lock go ahead all the same. One that it releases and then takes is an effect,
//! since that lets others in.

use super::history::{Checkpoint, Entry, Outcome};
use super::{reversal, same_event};
use crate::machine::{Flow, Machine, Stop};
use crate::state::{Backoff, Event, Role};
use crate::{Action, Blocked, ReadId, Reason, Step};
use graph::{Address, Origin};
use smallvec::SmallVec;
use std::rc::Rc;

/// Where a checkpoint is taken.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Header,
    Event(&'a Event),
    /// Before a wait on a condition variable, which releases its mutex however it goes on. So a
    /// spurious wake that leads back here let in nobody whom the wait itself would not let in.
    Sleep,
}

/// When the thread was last in a state.
pub(super) struct Recurrence {
    /// How many events ago.
    pub events: usize,
    backoff: Backoff,
    next_read: Option<ReadId>,
}

impl Recurrence {
    fn of(earlier: &Checkpoint, events: usize) -> Self {
        Self { events, backoff: earlier.backoff, next_read: earlier.next_read }
    }
}

impl Machine<'_> {
    pub(super) fn block_if_recurring(
        &mut self,
        at: &Checkpoint,
        place: Place,
        origin: Origin,
    ) -> Flow {
        let exact = self.recurrence(place, |earlier| earlier.same(at));
        let found = exact.or_else(|| self.recurrence_but_for_hazards(at, place));
        let Some(Recurrence { events, backoff, next_read }) = found else { return Ok(()) };
        let has_aged = at.backoff.has_aged_since(backoff);
        if events > 0 && self.lingers() || !self.may_omit(events) {
            return Ok(());
        }
        let blocked = Blocked { first_read: next_read, ..self.wait_of(events, has_aged) };
        Err(Box::new(Step { action: Action::Blocked(blocked), origin }))
    }

    /// The latest checkpoint that `stands_for` the present state, with no effect since.
    pub(super) fn recurrence(
        &self,
        place: Place,
        stands_for: impl Fn(&Checkpoint) -> bool,
    ) -> Option<Recurrence> {
        if !matches!(place, Place::Event(_))
            && let Some(earlier) = self.watch.headers.iter().find(|earlier| stands_for(earlier))
        {
            return Some(Recurrence::of(earlier, 0));
        }
        // The locks that were held at the entry in hand, and released since.
        let mut lapsed = SmallVec::<[Address; 4]>::new();
        let mut follower = Outcome::Neutral;
        let entries = self.watch.history.entries();
        for (entry, events) in entries.iter().rev().zip(1..) {
            match (entry.outcome, follower, place) {
                (Outcome::Released(lock), ..) => lapsed.push(lock),
                (Outcome::Acquired(lock), ..)
                | (Outcome::SpuriousWake, Outcome::Released(lock), Place::Sleep) => {
                    lapsed.retain(|other| *other != lock);
                }
                _ => {}
            }
            follower = entry.outcome;
            let earlier = match place {
                Place::Event(event) => Some(&entry.approach.at)
                    .filter(|it| stands_for(it) && same_event(&entry.event, event)),
                _ => entry.approach.headers.iter().find(|earlier| stands_for(earlier)),
            };
            let is_undone = || reversal::of(&entries[entries.len() - events..], self.id).is_some();
            if let Some(earlier) = earlier.filter(|_| lapsed.is_empty() && is_undone()) {
                return Some(Recurrence::of(earlier, events));
            }
        }
        None
    }

    /// Ends the thread in a wait whose iteration is its last `events` events. If a back-off object
    /// `has_aged` in it, the choice not to give up cannot be made for ever.
    fn wait_of(&self, events: usize, has_aged: bool) -> Blocked {
        let entries = self.watch.history.entries();
        let iteration = &entries[entries.len() - events..];
        for entry in iteration {
            if let Outcome::Acquired(lock) = entry.outcome {
                self.program.notes().polled.insert(lock);
            }
        }
        self.note_reversals(events);
        let runs_out = has_aged && iteration.iter().any(|it| it.persists());
        let reason =
            if can_repeat(iteration) && !runs_out { Reason::Spinning } else { Reason::Redundant };
        let droppable = if self.stretch_is_harmless(&[]) { droppable(iteration) } else { 0 };
        Blocked::new(reason, events as u32, droppable)
    }

    /// Puts the thread to sleep on what this iteration of the innermost loop has read. If it has done
    /// more than read, the thread goes on to another.
    pub fn sleep_on_iteration(&mut self) -> Flow {
        let frame = self.snapshot();
        let Some(turns) = frame.turns.last() else { return Ok(()) };
        let events = (self.counters.events - turns.events) as usize;
        let entries = self.watch.history.entries();
        let only_reads = entries.len().checked_sub(events).is_some_and(|start| {
            entries[start..].iter().all(|it| it.outcome.is_load() || it.outcome == Outcome::Neutral)
        });
        if !only_reads || !self.may_omit(events) {
            return Ok(());
        }
        let mut blocked = self.wait_of(events, false);
        if blocked.reason == Reason::Spinning {
            blocked.reason = Reason::Parked;
        }
        Err(self.stop(Action::Blocked(blocked)))
    }

    /// Blocks the thread, for an assumption that failed.
    pub fn assumption_failed(&self) -> Stop {
        let droppable = self.stretch_is_harmless(&[]).into();
        self.stop(Action::Blocked(Blocked::new(Reason::Assumption, 0, droppable)))
    }

    /// Blocks the thread, whose program says that the last `events` events were a wait.
    pub fn declared_wait(&self, events: usize, first_read: Option<ReadId>) -> Stop {
        let entries = self.watch.history.entries();
        let quiet = entries.len().checked_sub(events).map(|start| &entries[start..]);
        if quiet.is_some_and(|it| {
            it.iter().all(|entry| {
                !matches!(
                    entry.outcome,
                    Outcome::Acquired(_) | Outcome::Released(_) | Outcome::Changed
                )
            })
        }) {
            self.stop(Action::Blocked(Blocked { first_read, ..self.wait_of(events, false) }))
        } else {
            self.assumption_failed()
        }
    }
}

/// Whether the iteration could go on for ever once the other threads have stopped.
fn can_repeat(iteration: &[Rc<Entry>]) -> bool {
    iteration.iter().enumerate().all(|(index, entry)| {
        let disagrees = |earlier: &Rc<Entry>| {
            earlier.read().and(earlier.location()) == entry.location()
                && earlier.input.value != entry.input.value
        };
        // The iteration's own change may lie between the two.
        let changes_it = |other: &Rc<Entry>| {
            matches!(&other.event.action, Action::Atomic(it) if other.outcome == Outcome::Changed
                && Some((it.address, it.size)) == entry.location())
        };
        !matches!(entry.outcome, Outcome::SpuriousFailure | Outcome::SpuriousWake)
            && !matches!(entry.event.role, Some(Role::Amid(_)))
            && (entry.read().is_none()
                || iteration.iter().any(changes_it)
                || !iteration[..index].iter().any(disagrees))
    })
}

/// How many of the last events can be taken away, given that the stretch after the last can.
pub(super) fn droppable(iteration: &[Rc<Entry>]) -> u32 {
    let whole = iteration.windows(2).all(|pair| {
        pair[0].location() == pair[1].location()
            && !pair[0].outcome.stores()
            && pair[1].approach.harmless
    });
    if whole { iteration.len() as u32 } else { 1 }
}
