//! Iterations that change nothing but to set hazard pointers that were null.
//!
//! The execution without such an iteration guards fewer blocks, so it has each later use after free
//! too, unless that is due to a retire which only the iteration makes known. An iteration is therefore
//! kept if its thread knows of another's retire, or if it could pass on its own. A later fence might
//! still acquire a retire through one of its relaxed reads; the engine is told, and searches again.

use super::history::{Checkpoint, Outcome};
use super::recur::{Place, Recurrence};
use crate::Action;
use crate::machine::Machine;
use crate::state::Private;
use std::rc::Rc;

impl Machine<'_> {
    /// The iteration that has led here from the same state with fewer blocks guarded.
    pub(super) fn recurrence_but_for_hazards(
        &mut self,
        at: &Checkpoint,
        place: Place,
    ) -> Option<Recurrence> {
        let guards = at.private.hazards.iter().flatten().any(|block| *block != 0);
        if !guards || !self.program.options().overlooks_hazards {
            return None;
        }
        let found = self.recurrence(place, |earlier| guards_less(earlier, at))?;
        let entries = self.watch.history.entries();
        let only_looks = entries[entries.len() - found.events..]
            .iter()
            .all(|it| it.outcome.is_load() || it.outcome == Outcome::Unpublished);
        if !only_looks || self.memory.knows_of_retire() {
            return None;
        }
        self.program.notes().has_overlooked_hazards = true;
        Some(found)
    }

    /// Notes a fence by which a thread that uses hazard pointers may learn of a retire.
    #[inline]
    pub fn note_fence_amid_hazards(&self, action: &Action) {
        if matches!(action, Action::Fence(order) if order.acquires())
            && !self.private.hazards.is_empty()
        {
            self.program.notes().has_fence_amid_hazards = true;
        }
    }
}

/// Whether the states are the same, but for hazard pointers that are null in the earlier.
fn guards_less(earlier: &Checkpoint, later: &Checkpoint) -> bool {
    let (own, others) = (&earlier.private.hazards, &later.private.hazards);
    let is_weaker = |(own, other): (&Option<u64>, &Option<u64>)| {
        own == other || *own == Some(0) && other.is_some()
    };
    earlier.frame.same(&later.frame)
        && own.len() == others.len()
        && own.iter().zip(others).all(is_weaker)
        && {
            let private =
                Rc::new(Private { hazards: others.clone(), ..(*earlier.private).clone() });
            Checkpoint { private, ..earlier.clone() }.same_but_for_frames(later)
        }
}
