//! Assumptions that fail in the calls of a library.
//!
//! One may stand for a retry, which another execution covers, or for a wait, which the specification
//! has to allow. What the call has done so far is its *attempt*. If a new attempt would read the same,
//! the call is taken to wait. That is a guess, since nothing says what would be repeated, and since
//! plain writes are not looked at. So it only raises a doubt, and the rest is left out under a bound.

use super::Search;
use crate::cache::Next;
use crate::clock::{Clock, Pos};
use crate::trail::{Flags, Kind};
use graph::ThreadId;
use vm::{Blocked, Reason};

impl<C: Clock> Search<'_, C> {
    /// Looks at an execution in which nothing moves, and an assumption has failed.
    #[cold]
    pub(super) fn review_assumptions(&mut self) {
        let (world, mut attempts) = (&self.world, Vec::new());
        let court = self.court.as_ref().expect("only a client has such a fate");
        let mut site = source::Site::NONE;
        for thread in world.threads() {
            match world.next(thread) {
                Next::Blocked(Blocked { reason: Reason::Assumption, .. }) => {
                    attempts.extend(court.present_call(world, thread));
                    site = site.min(world.cache.state(world.node(thread)).origin().site);
                }
                Next::Blocked(Blocked { reason: Reason::Spinning | Reason::Parked, .. }) => {
                    let reads = |pos: &Pos| world.trail.steps[*pos].kind.reads();
                    if !self.iteration(thread).filter(reads).all(|read| self.is_final(read)) {
                        return;
                    }
                }
                Next::Exit(_) | Next::Join(_) => {}
                _ => return,
            }
        }
        let is_wait = attempts.iter().all(|event| self.would_recur(*event, &attempts));
        let court = self.court.as_mut().expect("it was there");
        if is_wait { court.review(&self.world, site) } else { court.pass_over() }
    }

    /// Whether an event of one of the attempts would go the same way in the next.
    fn would_recur(&self, event: Pos, attempts: &[Pos]) -> bool {
        let (world, trail) = (&self.world, &self.world.trail);
        let step = &trail.steps[event];
        if step.kind == Kind::Choose || step.flags.has(Flags::SPURIOUS) {
            return false;
        }
        if !step.kind.reads() {
            return true;
        }
        let repeats = |thread: ThreadId, write| self.iteration(thread).any(|it| it == write);
        let is_idle =
            |write: Pos| attempts.contains(&write) || repeats(trail.steps[write].thread, write);
        let last = trail.histories[step.location].last;
        // A lock of the library that is still held is no progress.
        let is_of_lock = || world.cache.state(step.node).origin().call.is_some();
        trail.writes_after(step.location, step.source).all(is_idle)
            && (last == step.source
                || trail.steps[last].value == world.value_read(event)
                || is_of_lock())
    }
}
