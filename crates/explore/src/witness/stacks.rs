//! Gives a witness the call stacks that running its stretches again has shown.

use graph::{EventId, Origin, StackId, ThreadId, Witness};
use rustc_hash::FxHashMap;
use vm::Stacks;

/// Where the stretches that were run again ended.
#[derive(Default)]
pub struct Stops {
    /// By position in the trail: the end of the thread's stretch before it.
    before: Vec<(usize, ThreadId, Origin)>,
    last: FxHashMap<ThreadId, Origin>,
}

impl Stops {
    /// The thread makes the event at a position.
    pub fn reach(&mut self, thread: ThreadId, position: usize) {
        self.before.extend(self.last.get(&thread).map(|&origin| (position, thread, origin)));
    }

    pub fn stop(&mut self, thread: ThreadId, origin: Origin) {
        self.last.insert(thread, origin);
    }

    /// `ids` has the event at each position.
    pub fn attach(&self, witness: &mut Witness, ids: &[EventId], stacks: &Stacks) {
        let events = &mut witness.execution.events;
        for &(position, thread, origin) in &self.before {
            if let Some(event) = events.get_mut(ids[position].index())
                && event.thread == thread
            {
                complete(&mut event.origin, origin);
            }
        }
        let mut is_last = [true; ThreadId::LIMIT + 1];
        for event in events.iter_mut().rev() {
            // An access that could not be made is at no position.
            if std::mem::take(&mut is_last[event.thread.index()]) {
                self.complete_last(event.thread, &mut event.origin);
            }
        }
        for (thread, origin) in witness.problem.ends_mut() {
            self.complete_last(thread, origin);
        }
        witness.stops.extend(self.last.iter().map(|(&thread, &origin)| (thread, origin)));
        witness.stops.sort_unstable_by_key(|stop| stop.0);
        stacks.hand_to(witness);
    }

    /// The stack of the thread that stopped at an origin.
    pub fn stack_at(&self, origin: Origin) -> Option<StackId> {
        let is_there =
            |stop: &(&ThreadId, &Origin)| Origin { stack: StackId::NONE, ..*stop.1 } == origin;
        let (_, stop) = self.last.iter().filter(is_there).min_by_key(|stop| *stop.0)?;
        Some(stop.stack).filter(|&stack| stack != StackId::NONE)
    }

    fn complete_last(&self, thread: ThreadId, origin: &mut Origin) {
        self.last.get(&thread).into_iter().for_each(|&last| complete(origin, last));
    }
}

/// Takes the stack of the same place, as it was seen the second time.
fn complete(origin: &mut Origin, again: Origin) {
    if *origin == (Origin { stack: StackId::NONE, ..again }) {
        *origin = again;
    }
}
