//! Counted spins: try a hundred times, then give up.
//!
//! Nothing can tell at which try such a loop succeeded, so two cases cover all: the first try
//! succeeds, or every try reads what the first did. In the second the later reads add nothing, and
//! are answered here. A count that never runs out meets the bound on a stretch's instructions.
//! That tries which read something else are no different is for `optimize` to show.

use super::history::{Checkpoint, Outcome};
use super::sandbox::Sandbox;
use super::{Watch, essence};
use crate::machine::{Flow, Machine};
use crate::{Action, Atomic};
use optimize::LoopId;

/// A loop with fewer tries left is explored as it stands.
const TRIES_LEFT: u32 = 4;

/// The instructions that a trial of so many tries may run.
const TRIAL_INSTRUCTIONS: u64 = 1 << 20;

/// A loop that is being run out.
#[derive(Clone, Copy)]
pub(super) struct RunOut {
    /// The depth of its call, and the loop.
    place: (u32, LoopId),
    read: Atomic,
    value: u128,
    /// In a trial: how many more reads are answered.
    left: Option<u32>,
}

impl Watch {
    /// The value that a read gets with no event.
    pub fn known_answer(&mut self, atomic: &Atomic) -> Option<u128> {
        let run = self.run_out.as_mut().filter(|run| run.read == essence(atomic))?;
        if let Some(left) = &mut run.left {
            *left -= 1;
        }
        (run.left != Some(0)).then_some(run.value)
    }
}

impl Machine<'_> {
    /// Starts to run the loop out, if the iteration of one event that just ended was a failed try.
    pub(super) fn run_out_if_counted(&mut self, at: &Checkpoint, id: LoopId) {
        let Some(run) = self.failed_try(at, id) else { return };
        // The trial reads only what the last iteration read, or what the next reads in any case.
        let memory = &mut *self.memory;
        let mut source = |address, (serial, touch): (Option<_>, _)| {
            let bits = serial.is_none().then(|| memory.read(address, 1, None, touch).ok())??;
            Some((bits.value as u8, bits.undefined as u8))
        };
        let mut sandbox = Sandbox::new(&mut source);
        let counters = self.counters.clone();
        let mut trial = sandbox.machine(self.program, self.id, at, counters, TRIAL_INSTRUCTIONS);
        trial.watch.run_out = Some(RunOut { left: Some(TRIES_LEFT), ..run });
        trial.run();
        let has_tries_left = trial.watch.run_out.is_some_and(|run| run.left == Some(0));
        drop(trial);
        let is_first_try = at.frame.turns.last().is_some_and(|turns| turns.taken < 2);
        if has_tries_left && !(is_first_try && self.is_kept_loop()) && !self.lingers() {
            self.omit(1);
            self.watch.run_out = Some(run);
        }
    }

    fn failed_try(&self, at: &Checkpoint, id: LoopId) -> Option<RunOut> {
        let analysis = &self.call.code.analysis;
        let counter = analysis.loops()[id.0 as usize].counter?;
        let position = analysis.live_in(self.call.block).iter().position(|reg| reg == counter)?;
        let last = self.watch.history.entries().last()?;
        let Action::Atomic(read) = &last.event.action else { return None };
        let mut earlier = last.approach.headers.iter();
        let repeats = matches!(last.outcome, Outcome::Read | Outcome::WriteBack)
            && earlier
                .any(|it| it.frame.same_but_for(&at.frame, position) && it.same_but_for_frames(at));
        let (place, value) = ((self.call.depth, id), last.input.value);
        repeats.then(|| RunOut { place, read: essence(read), value, left: None })
    }

    /// Notes that the running call has left a loop. That ends a trial of it.
    pub fn left_loop(&mut self, id: LoopId) -> Flow {
        match self.watch.run_out.take_if(|run| run.place == (self.call.depth, id)) {
            Some(RunOut { left: Some(_), .. }) => Err(self.stop(Action::Denied)),
            _ => Ok(()),
        }
    }
}
