//! Detours: reads of one word that end where fewer reads of its last value would have.
//!
//! A lock over a futex looks at its word, spins on it, looks again, and wakes spuriously, before it
//! sees the word change. If an earlier of those reads had seen the change, and each after it too, the
//! thread would be in the same state by fewer events, with no more synchronisation. The stretches
//! that this leaves out must only repeat plain accesses that it keeps.
//!
//! The rule looks only at reads among which is a try of a counted spin, or a spurious wake. So
//! straight-line code keeps all its executions.

use super::history::{Checkpoint, Entry, Outcome};
use super::retry::strength;
use super::same_event;
use super::sandbox::Sandbox;
use crate::frame::Frame;
use crate::machine::{Flow, Machine};
use crate::state::Event;
use crate::{Action, Operation};
use graph::Address;

/// The most events of a detour.
const LONGEST: usize = 8;

/// The instructions that a trial may run.
const TRIAL_INSTRUCTIONS: u64 = 1 << 12;

impl Machine<'_> {
    /// Blocks the thread, if it has come to an event by a detour.
    pub(super) fn block_if_detour(&self, at: &Checkpoint, event: &Event) -> Flow {
        let entries = self.watch.history.entries();
        let Some(last) = entries.last().filter(|it| it.outcome == Outcome::Read) else {
            return Ok(());
        };
        let mut is_roundabout = false;
        for (first, events) in entries.iter().rev().zip(1..=LONGEST) {
            // A read of another word may be the only access that races there.
            let reads_word = first.outcome == Outcome::Read && first.location() == last.location();
            if !reads_word && first.outcome != Outcome::SpuriousWake {
                break;
            }
            if is_roundabout
                && self.stretch_is_harmless(&[])
                && !entries.iter().any(|it| is_release_fence(it))
                && self.leads_here(first, last, events - 1, (at, event))
            {
                return Err(self.redundant(1));
            }
            if !first.approach.only_repeats {
                break;
            }
            is_roundabout |= first.outcome == Outcome::SpuriousWake
                || self.is_in_counted_spin(&first.approach.at.frame);
        }
        Ok(())
    }

    fn is_in_counted_spin(&self, frame: &Frame) -> bool {
        frame.turns.last().is_some_and(|turns| {
            let loops = self.program.code(frame.point.code).analysis.loops();
            loops[turns.id.0 as usize].counter.is_some()
        })
    }

    /// Whether at most `reads` loads from `first` on, which see what `last` saw, lead to the goal.
    fn leads_here(
        &self,
        first: &Entry,
        last: &Entry,
        reads: usize,
        (goal, pending): (&Checkpoint, &Event),
    ) -> bool {
        let Some(order) = last.read().map(|it| it.order_without_store()) else { return false };
        let could_see = |event: &Event| {
            matches!((&event.action, event.role), (Action::Atomic(it), None)
                if it.operation == Operation::Load
                    && Some((it.address, it.size)) == last.location()
                    && strength(it.order) <= strength(order))
        };
        // The trial may read nothing plainly but what it has written.
        let mut source = |_: Address, _| None;
        let mut sandbox = Sandbox::new(&mut source);
        let (start, counters) = (&first.approach.at, self.counters.clone());
        let mut trial = sandbox.machine(self.program, self.id, start, counters, TRIAL_INSTRUCTIONS);
        let mut event = first.event.clone();
        for _ in 0..reads {
            if !could_see(&event) {
                return false;
            }
            trial.answer(&event, last.input);
            let step = trial.run();
            let Some(next) = trial.event(&step).filter(|_| !trial.watch.has_effect) else {
                return false;
            };
            let frame = trial.snapshot();
            if same_event(&next, pending) && trial.checkpoint(frame).same(goal) {
                return true;
            }
            event = next;
        }
        false
    }
}

/// An access after such a fence may race, though one before it that it repeats does not.
fn is_release_fence(entry: &Entry) -> bool {
    matches!(entry.event.action, Action::Fence(order) if order.releases())
}
