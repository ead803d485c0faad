//! The quiet history: the events since a thread's last effect.

use super::footprint::Access;
use super::overlay::Overlay;
use crate::dependency::Flows;
use crate::frame::Frame;
use crate::state::{Backoff, Event, Private, Role};
use crate::{Action, Atomic, Input, Operation};
use graph::{Address, Choice};
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

/// The most events that are remembered, and so the longest iteration that can be a wait.
const WINDOW: usize = 128;

/// The state of a thread, as the rules compare it.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Checkpoint {
    pub frame: Rc<Frame>,
    pub overlay: Overlay,
    pub private: Rc<Private>,
    pub flows: Option<Rc<Flows>>,
    /// These two are not compared.
    pub backoff: Backoff,
    pub next_read: Option<crate::ReadId>,
}

impl Checkpoint {
    /// Whether this state can stand for the other.
    pub fn same(&self, other: &Checkpoint) -> bool {
        self.frame.same(&other.frame) && self.same_but_for_frames(other)
    }

    pub fn same_but_for_frames(&self, other: &Checkpoint) -> bool {
        self.overlay == other.overlay
            && self.private == other.private
            && self.flows.iter().zip(&other.flows).all(|(own, other)| own.is_within(other))
    }
}

/// The stretch that led to an event.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Approach {
    /// The checkpoints within it.
    pub headers: Vec<Checkpoint>,
    /// Some or all of its plain accesses.
    pub accesses: Box<[Access]>,
    /// The others, if they are known. Empty outside loops.
    pub earlier: Option<Box<[Access]>>,
    /// It can be taken away with the read before it.
    pub harmless: bool,
    /// It is harmless, or would be if it followed a read and not a spurious wake.
    pub only_repeats: bool,
    /// Another thread may have replaced what the overlay holds.
    pub is_exposed: bool,
    /// The event is a compare-and-swap of which only a failure leads anywhere new.
    pub success_is_covered: bool,
    /// The state at the event.
    pub at: Checkpoint,
}

/// What an answered event did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Effect,
    /// A load, or a compare-and-swap that really failed.
    Read,
    SpuriousFailure,
    /// A read-modify-write that stored what it read.
    WriteBack,
    /// A write that the iteration may yet take back.
    Changed,
    Acquired(Address),
    Released(Address),
    /// Another store in the protocol of a lock.
    Assisted,
    /// A store that no other thread can read yet.
    Unpublished,
    SpuriousWake,
    /// A fence, a timeout, a choice about optional code, or one against a spurious wake.
    Neutral,
}

impl Outcome {
    pub fn of(event: &Event, input: Input) -> Outcome {
        let atomic = match event.action {
            Action::Atomic(atomic) => atomic,
            Action::Choose { choice: Choice::SpuriousWake, .. } if input.value == 1 => {
                return Outcome::SpuriousWake;
            }
            _ if Outcome::is_always_effect(event) => return Outcome::Effect,
            _ => return Outcome::Neutral,
        };
        let is_store = matches!(atomic.operation, Operation::Store(_));
        match (atomic.stores(input.value), event.role) {
            _ if input.spurious => Outcome::SpuriousFailure,
            (None, _) => Outcome::Read,
            (Some(stored), _) if stored == input.value && !is_store => Outcome::WriteBack,
            (_, Some(Role::Acquire(lock))) => Outcome::Acquired(lock),
            (_, Some(Role::Release(lock))) => Outcome::Released(lock),
            (_, Some(Role::Assist(_))) => Outcome::Assisted,
            (_, Some(Role::Unpublished)) => Outcome::Unpublished,
            _ => Outcome::Effect,
        }
    }

    /// Even a store of the value last read is one, since another write may lie between the two.
    pub fn is_always_effect(event: &Event) -> bool {
        match event.action {
            Action::Atomic(atomic) => {
                matches!(atomic.operation, Operation::Store(_)) && event.role.is_none()
            }
            Action::Fence(_) => false,
            Action::Choose { choice, .. } => {
                use Choice::{GiveUp, SpuriousWake, Timeout, Transient};
                !matches!(choice, SpuriousWake | Timeout | GiveUp | Transient)
                    && event.role.is_none()
            }
            _ => true,
        }
    }

    /// Whether it read, and stored nothing new.
    pub fn is_read(self) -> bool {
        matches!(self, Outcome::Read | Outcome::SpuriousFailure | Outcome::WriteBack)
    }

    /// Whether it read, and stored nothing.
    pub fn is_load(self) -> bool {
        matches!(self, Outcome::Read | Outcome::SpuriousFailure)
    }

    /// Whether another thread can go on from it to what this thread wrote plainly.
    pub fn releases(self) -> bool {
        matches!(self, Outcome::WriteBack | Outcome::Released(_) | Outcome::Changed)
    }

    pub fn stores(self) -> bool {
        use Outcome::{Acquired, Assisted, Changed, Released, WriteBack};
        matches!(self, WriteBack | Acquired(_) | Released(_) | Assisted | Changed)
    }
}

/// An answered event that was no effect.
#[derive(PartialEq, Eq)]
pub(super) struct Entry {
    /// Of this entry and those before it.
    hash: u64,
    pub approach: Approach,
    pub event: Event,
    pub input: Input,
    pub outcome: Outcome,
}

impl Entry {
    /// The access, if it is a read that the program made itself and not a lock for it.
    pub fn read(&self) -> Option<&Atomic> {
        match &self.event.action {
            Action::Atomic(atomic) if self.outcome.is_read() && self.event.role.is_none() => {
                Some(atomic)
            }
            _ => None,
        }
    }

    /// Whether it is the choice of a back-off object to go on trying.
    pub fn persists(&self) -> bool {
        matches!(self.event.action, Action::Choose { choice: Choice::GiveUp, .. })
            && self.input.value == 0
    }

    /// The bytes that it read, if it stored nothing new.
    pub fn location(&self) -> Option<(Address, u8)> {
        match &self.event.action {
            Action::Atomic(atomic) if self.outcome.is_read() => Some((atomic.address, atomic.size)),
            _ => None,
        }
    }
}

/// The latest events since the last effect. Empty where no loop could make use of them.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct History {
    /// Oldest first, with none missing between them.
    entries: Vec<Rc<Entry>>,
    /// For a suspended thread: how it came to its pending event.
    pending: Option<Rc<Approach>>,
}

impl History {
    pub(super) fn entries(&self) -> &[Rc<Entry>] {
        &self.entries
    }

    pub(super) fn has(&self, outcome: Outcome) -> bool {
        self.entries.iter().any(|entry| entry.outcome == outcome)
    }

    /// Whether the last event that released did so with another overlay. A local that only one of
    /// the two has does not count: a pointer by which others could reach it would differ too.
    pub(super) fn released_other_than(&self, overlay: &Overlay, frame: &Frame) -> bool {
        let last = self.entries.iter().rfind(|entry| entry.outcome.releases());
        last.map(|entry| &entry.approach.at).is_some_and(|then| {
            let without_locals_new_to = |overlay: &Overlay, own: &Frame, other: &Frame| {
                let mut overlay = overlay.clone();
                for local in own.all_locals().filter(|it| !other.all_locals().any(|old| old == *it))
                {
                    overlay.remove(local.address, local.size);
                }
                overlay
            };
            then.overlay != *overlay
                && without_locals_new_to(&then.overlay, &then.frame, frame)
                    != without_locals_new_to(overlay, frame, &then.frame)
        })
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
    }

    pub(super) fn approach(&mut self, approach: Approach) {
        self.pending = Some(Rc::new(approach));
    }

    pub(super) fn take_approach(&mut self) -> Option<Approach> {
        self.pending.take().map(Rc::unwrap_or_clone)
    }

    /// Whether the pending event is a compare-and-swap after whose success the thread is blocked.
    pub fn success_is_covered(&self) -> bool {
        self.pending.as_ref().is_some_and(|approach| approach.success_is_covered)
    }

    pub(super) fn overlay(&self) -> Overlay {
        self.pending.as_ref().map(|approach| approach.at.overlay.clone()).unwrap_or_default()
    }

    pub(super) fn push(
        &mut self,
        approach: Approach,
        event: Event,
        input: Input,
        outcome: Outcome,
    ) {
        let mut hasher = FxHasher::default();
        let before = self.entries.last().map(|entry| entry.hash);
        (before, approach.at.frame.hash, &approach.at.overlay, input).hash(&mut hasher);
        if self.entries.len() == WINDOW {
            self.entries.remove(0);
        }
        self.entries.push(Rc::new(Entry {
            hash: hasher.finish(),
            approach,
            event,
            input,
            outcome,
        }));
    }

    /// The plain accesses before the last event that no other event has published. Whatever races
    /// with a repetition of one races with that one too.
    pub(super) fn recent_accesses(&self) -> impl Iterator<Item = &Access> {
        let entries = self.entries.iter().rev().enumerate();
        let unpublished = entries.take_while(|(age, entry)| *age == 0 || !entry.outcome.stores());
        unpublished.flat_map(|(_, entry)| &entry.approach.accesses)
    }

    /// Roughly the bytes that the history before the last stretch did not hold.
    pub fn weight(&self) -> usize {
        let approach = |it: &Approach| {
            size_of::<Entry>()
                + size_of_val(&*it.accesses)
                + it.earlier.as_deref().map_or(0, size_of_val)
                + size_of_val(&*it.headers)
                + it.at.overlay.weight()
        };
        size_of_val(&*self.entries)
            + self.entries.last().map_or(0, |entry| approach(&entry.approach))
            + self.pending.as_deref().map_or(0, approach)
    }
}

impl Hash for History {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.entries.last().map(|entry| entry.hash).hash(hasher);
        self.pending.as_ref().map(|approach| &approach.at.overlay).hash(hasher);
    }
}
