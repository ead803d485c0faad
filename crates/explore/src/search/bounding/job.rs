//! A bounded search from start to end. It has one worker, since each schedule is left out or not
//! by what those before it have shown.

use super::Scheduler;
use crate::clock::{Clock, Task};
use crate::halt::Halt;
use crate::layout::Layout;
use crate::pool::Tally;
use crate::sampling::Turns;
use crate::search::Progress;
use crate::settings::Stealing;
use crate::worker::{Job, stop_for};
use graph::{Bound, Counts, ScheduleBound};

/// The steps between two reports.
const SLICE: usize = 8192;
/// The same, in a search that tests its replays by making one after each.
const RESTLESS_SLICE: usize = 97;
/// A cache that has grown by this much is thrown away, and the current schedule is run again.
const CACHE_BYTES: usize = 32 << 20;

/// A search of the schedules within a bound.
pub struct BoundedJob<'a>(pub &'a Job<'a>, pub ScheduleBound);

impl Task for BoundedJob<'_> {
    type Output = Tally;

    fn run<C: Clock>(self, layout: Layout) -> Tally {
        let BoundedJob(job, bound) = self;
        let mut scheduler = Scheduler::<C>::new(job.search(layout), bound);
        scheduler.search.turns = Turns::new(None, job.budget);
        let mut tally = Tally::default();
        if let Err(halt) = scheduler.passes(job, &mut tally) {
            tally.stop = stop_for(&mut scheduler.search.world, *halt);
            tally.abandoned = tally.stop.is_none();
        }
        tally.facts.bounds.extend(scheduler.has_cut().then_some(Bound::Schedule(bound)));
        tally.facts.absorb(scheduler.search.world.into_facts());
        tally
    }
}

impl<'a, C: Clock> Scheduler<'a, C> {
    /// Goes over the schedules until it has done so with all that it knows.
    fn passes(&mut self, job: &'a Job<'a>, tally: &mut Tally) -> Progress {
        loop {
            self.pass(job, tally)?;
            if self.is_complete() {
                return Ok(());
            }
            tally.counts = Counts::default();
            job.monitor.reset();
            job.settings.observer.inspect(|observer| observer.restart());
        }
    }

    fn pass(&mut self, job: &'a Job<'a>, tally: &mut Tally) -> Result<(), Box<Halt>> {
        self.begin();
        let is_restless = job.settings.stealing == Stealing::EveryBranch;
        let mut needed = None;
        loop {
            let is_left = self.advance(if is_restless { RESTLESS_SLICE } else { SLICE });
            let more = std::mem::take(&mut self.search.counts);
            job.monitor.count(more);
            tally.counts += more;
            if !is_left? {
                return Ok(());
            }
            self.search.take_turn()?;
            let weight = self.search.world.weight();
            if is_restless || weight > *needed.get_or_insert(weight) + CACHE_BYTES {
                let fresh = job.search(self.search.world.layout.clone());
                let old = std::mem::replace(&mut self.search, fresh);
                self.search.turns = old.turns.after(old.world.work);
                tally.facts.absorb(old.world.into_facts());
                self.replay()?;
                needed = None;
            }
        }
    }
}
