//! One worker of a search: it takes units from the pool, and between slices of work it reports,
//! gives work away and keeps its cache small.

use crate::clock::{Clock, Task};
use crate::guesser::Guesser;
use crate::halt::Halt;
use crate::journal::Shift;
use crate::judge::Court;
use crate::layout::Layout;
use crate::pool::{Pool, Stop, Tally};
use crate::sampling::{Pace, Turns};
use crate::search::Search;
use crate::settings::{Monitor, Settings, Stealing};
use crate::unit::{Path, Unit};
use crate::witness::{refusal, witness};
use crate::world::World;
use graph::{Counts, Origin, Verdict};
use std::thread::Builder;
use std::time::{Duration, Instant};
use vm::Program;

/// The work between two looks at the pool: about a tenth of a millisecond.
const SLICE: u64 = 4096;
/// The first worker runs alone for this long. Most small programs end sooner, and most threads of
/// the program have been met by then, which costs a restart once the layout is shared.
const ALONE: Duration = Duration::from_millis(2);

/// A cache that has grown by this much is thrown away, and the current path is run again.
const CACHE_BYTES: usize = 2 << 20;
/// It may grow by this much, if it fills before each entry has been good for so much work.
pub const MOST_CACHE_BYTES: usize = 32 << 20;
const WORK_PER_STRETCH: u64 = 1024;
/// A turn is this part of a shift, divided by the number of pieces that it is to make.
const TURNS: f64 = 1.0;

/// One search, as all its workers see it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub program: &'a Program,
    pub settings: &'a Settings<'a>,
    pub monitor: &'a Monitor,
    /// The work after which each worker gives up.
    pub budget: u64,
    /// The samples that are taken on the side.
    pub pace: Option<&'a Pace<'a>>,
    /// When the workers pause.
    pub shift: Option<&'a dyn Shift>,
}

impl Task for &Job<'_> {
    type Output = Tally;

    fn run<C: Clock>(self, layout: Layout) -> Tally {
        let pool = Pool::default();
        pool.offer(Unit::default());
        let mut first = Worker::<C>::new(self, &pool, layout);
        first.lead();
        first.retire();
        pool.tally()
    }
}

impl Job<'_> {
    pub fn search<C: Clock>(&self, layout: Layout) -> Search<'_, C> {
        let world = World::new(self.program, self.monitor, self.settings, layout);
        let mut search = Search::new(world, self.settings.leaks, self.settings.observer);
        search.court = self.settings.judge.map(Court::new);
        search
    }
}

/// Starts the other workers.
type Recruit<'r> = &'r mut dyn FnMut(&Layout);

pub struct Worker<'a, C> {
    pub job: &'a Job<'a>,
    pub pool: &'a Pool,
    search: Search<'a, C>,
    /// The layout, once other workers have it too.
    shared: Option<Layout>,
    /// What the current unit has come to.
    counts: Counts,
    /// What the cache weighed when it held only the first path; `None` until then.
    needed: Option<usize>,
    born: Instant,
    guesser: Option<Guesser<'a, C>>,
}

/// Keeps the other workers from waiting for one that panics.
struct Watch<'a>(&'a Pool);

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.abandon();
        }
    }
}

impl<'a, C: Clock> Worker<'a, C> {
    pub fn new(job: &'a Job<'a>, pool: &'a Pool, layout: Layout) -> Self {
        let (mut search, counts) = (job.search(layout), Counts::default());
        search.turns = Turns::new(job.pace, job.budget);
        Self {
            job,
            pool,
            search,
            shared: None,
            counts,
            needed: None,
            born: Instant::now(),
            guesser: None,
        }
    }

    /// Works as the first worker, which scouts, guesses and recruits the others.
    pub fn lead(&mut self) {
        let (job, pool) = (self.job, self.pool);
        let is_scout = self.shared.is_none() && self.layout().needs_scout();
        self.search.scout = is_scout.then(Default::default);
        // What a search notices within a budget must not depend on the clock, as guesses do.
        if job.budget == u64::MAX {
            self.guesser.get_or_insert_with(|| Guesser::new(self.born));
        }
        let help = move |layout| {
            let mut helper = Worker::<C>::new(job, pool, layout);
            helper.share();
            helper.work(None);
            helper.retire();
        };
        std::thread::scope(|scope| {
            self.work(Some(&mut |layout: &Layout| {
                for _ in 1..job.settings.jobs.get() {
                    let layout = layout.clone();
                    // Fewer workers do the same work.
                    if Builder::new().spawn_scoped(scope, move || help(layout)).is_err() {
                        break;
                    }
                }
            }));
        });
    }

    fn retire(self) {
        self.pool.learn(self.search.world.into_facts());
    }

    /// Works until the pool is empty or pauses.
    fn work(&mut self, mut recruit: Option<Recruit>) {
        let _watch = Watch(self.pool);
        while let Some(unit) = self.pool.take() {
            let start = unit.start();
            self.search.begin(unit);
            if let Err(halt) = self.explore(&start, &mut recruit) {
                let halt = self.search.review(*halt);
                self.stop(halt);
                // Work from before the stop may yet come here, and the layout may have grown.
                self.renew();
            }
            self.pool.finish(start, std::mem::take(&mut self.counts));
            if self.job.shift.is_some_and(|shift| self.is_over(shift.gone())) {
                self.pool.pause();
            }
        }
    }

    fn explore(&mut self, start: &Path, recruit: &mut Option<Recruit>) -> Result<(), Box<Halt>> {
        let settings = self.job.settings;
        let eagerly = settings.stealing == Stealing::EveryBranch;
        // Whoever gets work has to replay its path. So a worker gives none away until it has gone on
        // for longer than its own start took.
        let (started, mut gives_from) = (Instant::now(), None);
        let shift = self.job.shift.map(|shift| (shift, shift.gone()));
        loop {
            let is_scouting = self.search.scout.is_some();
            let slice = match is_scouting {
                true => SLICE.min(settings.scouting),
                false if eagerly => 0,
                false => SLICE,
            };
            let more = self.search.advance(slice);
            let gives_from = *gives_from.get_or_insert_with(|| started + 3 * started.elapsed());
            self.report();
            let more = more?;
            if is_scouting && (!more || self.search.world.work >= settings.scouting) {
                self.search.make_plan(!more)?;
            }
            if !more || self.pool.cancels(|| self.search.path()) {
                return Ok(());
            }
            // A search that is not kept has no pause to wait for.
            if shift.is_none() && self.job.monitor.is_winding_up() {
                self.job.monitor.stop(self.job.monitor.cause());
            }
            self.search.take_turn()?;
            if self.search.scout.is_some() {
                continue;
            }
            let shares = eagerly || (settings.jobs.get() > 1 && self.born.elapsed() > ALONE);
            if let Some(recruit) = recruit.take_if(|_| shares) {
                self.share();
                recruit(&self.search.world.layout);
            }
            if let Some(guesser) = &mut self.guesser {
                guesser.probe(self.job, &self.search.world.layout, self.needed);
            }
            if shift.is_some_and(|(shift, taken_at)| self.hands_back(shift, start, taken_at)) {
                return Ok(());
            }
            let mut gave = false;
            while eagerly || (self.pool.is_hungry() && !gave && Instant::now() >= gives_from) {
                let Some(unit) = self.search.donate() else { break };
                self.pool.offer(unit);
                gave = true;
            }
            if !gave {
                self.keep_small();
            }
        }
    }

    fn is_over(&self, shift_gone: f64) -> bool {
        shift_gone >= 1.0 || self.job.monitor.is_winding_up()
    }

    fn report(&mut self) {
        let more = std::mem::take(&mut self.search.counts);
        self.job.monitor.count(more);
        self.counts += more;
    }

    /// Starts afresh from where the search is, if the cache has grown too large.
    fn keep_small(&mut self) {
        let weight = self.search.world.weight();
        let grown = weight - *self.needed.get_or_insert(weight);
        let World { work, cache, .. } = &self.search.world;
        let has_paid =
            *work > (cache.edges.len() + cache.items.len() / 16) as u64 * WORK_PER_STRETCH;
        if grown <= if has_paid { CACHE_BYTES } else { MOST_CACHE_BYTES } {
            return;
        }
        let remainder = self.search.remainder();
        self.renew();
        self.search.begin(remainder);
    }

    /// Replaces the search by one that has run nothing, with the layout that the others have.
    pub fn renew(&mut self) {
        let fresh = self.job.search(self.layout().clone());
        let old = std::mem::replace(&mut self.search, fresh);
        self.search.shared_threads = old.shared_threads;
        self.search.turns = old.turns.after(old.world.work);
        self.pool.learn(old.world.into_facts());
        self.needed = None;
    }

    /// The layout in which this worker's units have their meaning.
    pub fn layout(&self) -> &Layout {
        self.shared.as_ref().unwrap_or(&self.search.world.layout)
    }

    /// Fixes the layout as it is.
    pub fn share(&mut self) {
        let shared = self.shared.get_or_insert_with(|| self.search.world.layout.clone());
        self.search.shared_threads = Some(shared.threads());
    }

    /// Hands back the rest of the unit that started at `start`, if the shift is over or the unit has had
    /// its turn. Small units are done within one, so those that are handed back are worth sharing.
    fn hands_back(&mut self, shift: &dyn Shift, start: &Path, taken_at: f64) -> bool {
        let (gone, pieces) = (shift.gone(), shift.pieces());
        let has_had_turn = pieces > 0
            && (gone - taken_at) * pieces as f64 >= TURNS
            && self.pool.inspect(|work| work.queue.len() < pieces);
        if !self.is_over(gone) && !self.pool.is_paused() && !has_had_turn {
            return false;
        }
        self.share();
        match self.search.remainder() {
            rest if pieces > 0 => self.pool.offer_last(rest.split(start)),
            rest => self.pool.offer(rest),
        }
        true
    }

    fn stop(&mut self, halt: Halt) {
        let (execution, is_fatal) = (self.search.here(), matches!(halt, Halt::Astray));
        let stop = stop_for(&mut self.search.world, halt);
        if is_fatal || stop.is_none() {
            self.pool.abandon();
        }
        if let Some(stop) = stop {
            self.pool.stop_at(execution, stop);
        }
    }
}

/// What a halt in that world means for the search. `None` if it was only told to stop.
pub fn stop_for<C: Clock>(world: &mut World<C>, halt: Halt) -> Option<Stop> {
    Some(match halt {
        Halt::Stopped => return None,
        Halt::Astray => Stop::Verdict(astray()),
        Halt::Outgrown => Stop::Outgrown(world.layout.clone()),
        Halt::Cut(cut) => Stop::Verdict(Verdict::Inconclusive(cut)),
        Halt::Unsupported(origin, message) => Stop::Verdict(refusal(world, origin, message)),
        Halt::Failure(failure) => {
            Stop::Verdict(Verdict::Violation(Box::new(witness(world, &failure))))
        }
    })
}

/// The verdict on a unit that is not of this search.
pub fn astray() -> Verdict {
    let message = "a unit of work does not fit the search: if it comes from a checkpoint or a \
        cluster's folder, start again with a new one, and please report this";
    Verdict::Unsupported { origin: Origin::NONE, message: message.to_owned() }
}
