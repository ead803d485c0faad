//! What the workers of one search share: units of work, and the first reason to stop.
//!
//! A unit is a range of the sequential order, and a worker only gives away the end of its range. So
//! a stop cancels exactly the work after it, and the stop that stands in the end, with the counts
//! before it, is the one that a single worker would have reached.

use crate::facts::Facts;
use crate::layout::Layout;
use crate::unit::{Path, Unit};
use graph::{Counts, Verdict};
use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Why a search ends early.
pub enum Stop {
    Verdict(Verdict),
    /// Another process has come to a verdict there. Running that one execution gives it.
    Hearsay {
        is_error: bool,
    },
    /// It has to start again with this layout.
    Outgrown(Layout),
}

/// What a search came to.
#[derive(Default)]
pub struct Tally {
    pub stop: Option<Stop>,
    pub counts: Counts,
    pub facts: Facts,
    /// Some work was dropped for a reason other than `stop`.
    pub abandoned: bool,
    /// No branch comes before the stop.
    pub is_straight: bool,
}

/// While no worker is busy, each execution before the stop is in `queue` or counted in `finished`.
#[derive(Default)]
pub struct Work {
    /// None starts after the stop.
    pub queue: BTreeSet<Unit>,
    /// With the unit of the one execution that stops.
    pub stop: Option<(Unit, Stop)>,
    /// The counts of finished units, by where they started.
    pub finished: Vec<(Path, Counts)>,
    /// Those of the worlds that have been given up.
    pub facts: Facts,
}

#[derive(Default)]
struct Shared {
    work: Work,
    busy: usize,
    idle: usize,
    abandoned: bool,
    /// Units are taken in turn from behind this one, and not earliest first.
    cursor: Option<Unit>,
}

#[derive(Default)]
pub struct Pool {
    shared: Mutex<Shared>,
    changed: Condvar,
    /// Hints that a busy worker can read without the lock.
    hungry: AtomicBool,
    stopping: AtomicBool,
    /// Workers are to hand back what is left of their units, and to take no more.
    paused: AtomicBool,
}

impl Pool {
    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn offer(&self, unit: Unit) {
        let mut shared = self.lock();
        if shared.work.stop.as_ref().is_none_or(|(stop, _)| !unit.starts_after(&stop.start())) {
            shared.work.queue.insert(unit);
        }
        self.hungry.store(shared.idle > shared.work.queue.len(), Relaxed);
        self.changed.notify_one();
    }

    /// Offers units that are taken only after all others have had a turn.
    pub fn offer_last(&self, units: Vec<Unit>) {
        self.lock().cursor = units.iter().max().cloned();
        units.into_iter().for_each(|unit| self.offer(unit));
    }

    /// The next unit, as soon as there is one; `None` when all is done, or at a pause.
    pub fn take(&self) -> Option<Unit> {
        let mut shared = self.lock();
        loop {
            let goes_on = !shared.abandoned && !self.is_paused();
            if let Some(unit) = goes_on.then(|| shared.next()).flatten() {
                shared.busy += 1;
                return Some(unit);
            }
            if shared.busy == 0 || !goes_on {
                self.changed.notify_all();
                return None;
            }
            shared.idle += 1;
            self.hungry.store(true, Relaxed);
            shared = self.changed.wait(shared).unwrap_or_else(PoisonError::into_inner);
            shared.idle -= 1;
        }
    }

    /// Hands back the unit that started at `start`.
    pub fn finish(&self, start: Path, counts: Counts) {
        let mut shared = self.lock();
        shared.busy -= 1;
        shared.work.finished.push((start, counts));
    }

    pub fn stop_at(&self, execution: Unit, stop: Stop) {
        let (work, path) = (&mut self.lock().work, execution.start());
        if work.stop.as_ref().is_none_or(|(first, _)| first.starts_after(&path)) {
            work.queue.retain(|unit| !unit.starts_after(&path));
            work.stop = Some((execution, stop));
        }
        self.stopping.store(true, Relaxed);
    }

    /// Drops all the work that is left.
    pub fn abandon(&self) {
        self.lock().abandoned = true;
        self.stopping.store(true, Relaxed);
        self.changed.notify_all();
    }

    pub fn is_abandoned(&self) -> bool {
        self.lock().abandoned
    }

    pub fn pause(&self) {
        self.paused.store(true, Relaxed);
    }

    pub fn is_paused(&self) -> bool {
        self.paused.load(Relaxed)
    }

    /// Ends a pause, with this in place of all that the pool had.
    pub fn resume(&self, work: Work) {
        self.stopping.store(work.stop.is_some(), Relaxed);
        self.paused.store(false, Relaxed);
        *self.lock() = Shared { work, ..Shared::default() };
    }

    pub fn inspect<T>(&self, look: impl FnOnce(&Work) -> T) -> T {
        look(&self.lock().work)
    }

    pub fn learn(&self, facts: Facts) {
        self.lock().work.facts.absorb(facts);
    }

    pub fn is_hungry(&self) -> bool {
        self.hungry.load(Relaxed)
    }

    /// Whether work from there on no longer matters.
    pub fn cancels(&self, path: impl FnOnce() -> Path) -> bool {
        self.stopping.load(Relaxed) && self.lock().cancels(&path())
    }

    pub fn tally(self) -> Tally {
        let shared = self.shared.into_inner().unwrap_or_else(PoisonError::into_inner);
        let Shared { work: Work { stop, finished, facts, .. }, abandoned, .. } = shared;
        let (end, stop) = stop.map(|(execution, stop)| (execution.start(), stop)).unzip();
        let mut counts = Counts::default();
        for (start, more) in finished {
            if end.as_ref().is_none_or(|end| start <= *end) {
                counts += more;
            }
        }
        let is_straight = end.is_some_and(|path| path.0.is_empty());
        Tally { stop, counts, facts, abandoned, is_straight }
    }
}

impl Shared {
    fn cancels(&self, path: &Path) -> bool {
        self.abandoned || self.work.stop.as_ref().is_some_and(|(stop, _)| stop.start() < *path)
    }

    fn next(&mut self) -> Option<Unit> {
        let queue = &mut self.work.queue;
        let behind = |cursor| queue.range((Excluded(cursor), Unbounded)).next().cloned();
        match self.cursor.take().and_then(behind) {
            Some(unit) => queue.take(self.cursor.insert(unit)),
            None => queue.pop_first(),
        }
    }
}
