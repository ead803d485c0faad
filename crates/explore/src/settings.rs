//! What a caller asks of a search, and how it watches and stops one.

use crate::search::Guess;
use graph::{Census, Counts, Cut, Execution, Reductions, Samples, ScheduleBound};
use model::{Model, Refinement};
use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// When a worker gives part of its tree away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stealing {
    /// When another has nothing to do.
    OnDemand,
    /// At every branch. For testing that a subtree is a value.
    EveryBranch,
}

/// Sees what a search does. For tests.
pub trait Observer: Sync {
    /// The search starts again from nothing, having learnt something about the program.
    fn restart(&self);
    /// An execution ran to its end. It has its plain accesses in summary only.
    fn complete(&self, execution: &Execution);
    /// A search has ended, in which the program told these threads from others.
    fn distinguished(&self, _threads: &std::collections::BTreeSet<graph::ThreadId>) {}
    /// Whether to call [`complete`](Self::complete), which costs more than the execution did.
    fn wants_graphs(&self) -> bool {
        true
    }
    /// An execution ran to its end, and the threads that ended in it returned these values.
    fn returned(&self, _results: &mut dyn Iterator<Item = u64>) {}
}

/// What to search for, and how.
#[derive(Clone)]
pub struct Settings<'a> {
    /// The memory model.
    pub model: Model,
    /// How the model is stronger than that.
    pub refinement: Refinement,
    /// How many workers.
    pub jobs: NonZeroUsize,
    /// The meaning of the program. The search adds to `reuse` and `observed_locks` by itself.
    pub program: vm::Options,
    /// What the search may leave out.
    pub reductions: Reductions,
    /// The work that one worker spends on guessing where reductions apply, with all writes in order.
    /// With none, it guesses from the first execution.
    pub scouting: u64,
    /// Explore only the executions that have a schedule within this bound. It needs [`Model::Sc`].
    pub bound: Option<ScheduleBound>,
    /// A heap block that is never freed is an error.
    pub leaks: bool,
    /// Run only so many random executions, and no search.
    pub samples: Option<NonZeroU64>,
    /// Selects the random executions, also those that a long search runs on the side.
    pub seed: u64,
    /// When work is shared.
    pub stealing: Stealing,
    /// Sees each execution.
    pub observer: Option<&'a dyn Observer>,
    /// Rules on each execution, if the program is the client of a library.
    pub judge: Option<&'a dyn crate::judge::Judge>,
    /// Remembers where each search stands. It needs a full search, with no bound on schedules.
    pub keeper: Option<&'a dyn crate::journal::Keeper>,
}

impl Settings<'_> {
    /// One worker, and nothing special.
    pub fn new(model: Model) -> Self {
        Self {
            model,
            refinement: Refinement::default(),
            jobs: NonZeroUsize::MIN,
            program: vm::Options::default(),
            reductions: Reductions::ALL,
            scouting: 1 << 16,
            bound: None,
            leaks: false,
            samples: None,
            seed: 0,
            stealing: Stealing::OnDemand,
            observer: None,
            judge: None,
            keeper: None,
        }
    }
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// What has been explored.
    pub counts: Counts,
    /// A rough estimate of all complete executions, once there is one.
    pub estimate: Option<f64>,
    /// The random executions, once there are any.
    pub samples: Option<Samples>,
}

/// What the guesses say of the size of a search.
#[derive(Clone, Copy)]
pub(crate) enum Outlook {
    Unknown,
    /// The search has gone past the guess.
    Overtaken,
    /// It is so many times what has been explored.
    Times(f64),
}

/// Lets another thread watch a search and stop it.
#[derive(Debug, Default)]
pub struct Monitor {
    stopped: Flag,
    why: OnceLock<Cut>,
    complete: AtomicU64,
    blocked: AtomicU64,
    guess: Mutex<Guess>,
    samples: Mutex<Option<Samples>>,
    census: Mutex<Option<Census>>,
    deadline: OnceLock<Instant>,
    began: Mutex<Option<Instant>>,
    tests: OnceLock<usize>,
    has_keeper: AtomicBool,
}

/// Every worker reads it at every event, so it shares no cache line with the counters.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Flag(AtomicBool);

impl Monitor {
    /// Ends the search soon, as inconclusive unless it has found an error. The first cause stands.
    pub fn stop(&self, why: Cut) {
        self.why.get_or_init(|| why);
        self.stopped.0.store(true, Relaxed);
    }

    /// Asks a search that has a keeper to pause, and to stop once it is kept. Says whether it has one.
    pub fn wind_up(&self, why: Cut) -> bool {
        self.why.get_or_init(|| why);
        self.has_keeper.load(Relaxed)
    }

    /// Whether it has been asked to wind up, or to stop.
    pub fn is_winding_up(&self) -> bool {
        self.why.get().is_some()
    }

    /// For an engine: says that its search has a keeper.
    pub fn note_keeper(&self) {
        self.has_keeper.store(true, Relaxed);
    }

    /// Says when the search will be stopped, so that one which cannot end by then mostly samples.
    pub fn set_deadline(&self, deadline: Instant) {
        self.deadline.get_or_init(|| deadline);
    }

    /// A search that is kept goes on in a later run, and so has all the time that it needs.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.deadline.get().copied().filter(|_| !self.has_keeper.load(Relaxed))
    }

    /// For an engine: whether it is to stop.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped.0.load(Relaxed)
    }

    /// For an engine: why it was stopped.
    pub fn cause(&self) -> Cut {
        self.why.get().cloned().unwrap_or(Cut::Interrupt)
    }

    /// Says that the work is so many tests, each of which is counted as one execution.
    pub fn set_tests(&self, count: usize) {
        self.tests.get_or_init(|| count);
    }

    /// How many tests the work is, if it is that.
    pub fn tests(&self) -> Option<usize> {
        self.tests.get().copied()
    }

    /// For an engine: adds to what has been explored.
    pub fn count(&self, more: Counts) {
        self.complete.fetch_add(more.complete, Relaxed);
        self.blocked.fetch_add(more.blocked, Relaxed);
    }

    pub(crate) fn set_counts(&self, counts: Counts) {
        self.complete.store(counts.complete, Relaxed);
        self.blocked.store(counts.blocked, Relaxed);
    }

    /// The search had run for so long before it was taken up.
    pub(crate) fn backdate(&self, by: Duration) {
        *lock(&self.began) = Instant::now().checked_sub(by);
    }

    pub(crate) fn count_sample(&self, ended: bool, seed: u64) {
        let mut samples = lock(&self.samples);
        let samples = samples.get_or_insert(Samples { count: 0, blocked: 0, seed });
        samples.count += 1;
        samples.blocked += u64::from(!ended);
    }

    pub(crate) fn set_guess(&self, guess: Guess) {
        *lock(&self.guess) = guess;
    }

    /// For an engine that stores states: what it would say of them, if it were stopped now.
    pub fn set_census(&self, census: Census) {
        *lock(&self.census) = Some(census);
    }

    /// What was last said of the states.
    pub fn census(&self) -> Option<Census> {
        lock(&self.census).clone()
    }

    /// Forgets a search that starts again.
    pub fn reset(&self) {
        self.set_counts(Counts::default());
        self.set_guess(Guess::default());
        *lock(&self.samples) = None;
        *lock(&self.began) = Some(Instant::now());
    }

    /// When the search began that [`Self::progress`] speaks of. One check may take several.
    pub fn began(&self) -> Option<Instant> {
        *lock(&self.began)
    }

    fn counts(&self) -> Counts {
        Counts { complete: self.complete.load(Relaxed), blocked: self.blocked.load(Relaxed) }
    }

    pub(crate) fn outlook(&self) -> Outlook {
        let (Guess { complete, blocked }, counts) = (*lock(&self.guess), self.counts());
        match (complete + blocked) / (counts.complete + counts.blocked).max(1) as f64 {
            0.0 => Outlook::Unknown,
            times if times > 1.0 => Outlook::Times(times),
            _ => Outlook::Overtaken,
        }
    }

    /// How far the search has come.
    pub fn progress(&self) -> Progress {
        let counts = self.counts();
        // A guess that the search has overtaken says nothing.
        let estimate = Some(lock(&self.guess).complete).filter(|all| *all > counts.complete as f64);
        Progress { counts, estimate, samples: *lock(&self.samples) }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
