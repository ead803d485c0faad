//! Sharing a search among threads.
//!
//! A worker gives the later moves of its choice nearest the root to a helper, which replays the
//! path to it. Whether a read sleeps rests on all its subtrees, so the worker waits for the helper
//! when it comes back to that choice, and lends its core meanwhile. Results are merged in the order
//! of the moves, so they are those of one worker.

use super::rivals::Findings;
use super::{Bookmark, Move, Search};
use crate::job::{Failure, Flow, Halt, Job};
use explore::Stealing;
use source::Diagnostic;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};
use std::thread::{Builder, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

/// A helper starts with empty caches, so a worker goes on for this long between two gifts.
const PATIENCE: Duration = Duration::from_millis(20);

const STACK: usize = 64 << 20;

/// The moves from the root to a place in the search, and what was known at each choice.
#[derive(Clone, Default)]
pub struct Path(pub(super) Vec<(Option<Move>, Findings)>);

/// Where and why a search has halted.
pub struct Stop {
    pub halt: Box<Halt>,
    pub path: Path,
}

impl Stop {
    /// One that needs no explaining.
    pub fn of(halt: Box<Halt>) -> Self {
        Self { halt, path: Path::default() }
    }
}

/// What a part of a search has come to.
pub struct Tally {
    /// The search can go on from it only after a pause.
    pub bookmark: Bookmark,
    pub stop: Option<Stop>,
}

/// A worker's ties to the others.
#[derive(Clone)]
pub struct Crew<'s, 'a> {
    scope: &'s Scope<'s, 'a>,
    /// How many cores have no worker.
    idle: &'a AtomicIsize,
    /// One for each gift by which the work has come here.
    cancelled: Vec<Arc<AtomicBool>>,
    since: Instant,
    /// The choices above this depth are another worker's.
    depth: usize,
    /// Where a helper has halted, once that is where this worker has.
    inherited: Option<Path>,
}

pub enum Helper<'s> {
    Running {
        thread: ScopedJoinHandle<'s, Tally>,
        cancelled: Arc<AtomicBool>,
        start: Arc<Bookmark>,
    },
    /// It has finished or paused.
    Resting(Box<Bookmark>),
}

impl<'s, 'a> Crew<'s, 'a> {
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.iter().any(|flag| flag.load(Relaxed))
    }

    /// `None` if the system has no thread to spare.
    fn start(&self, job: Job<'a>, start: Bookmark) -> Option<Helper<'s>> {
        let (start, cancelled) = (Arc::new(start), Arc::new(AtomicBool::new(false)));
        let (idle, mut theirs, bookmark) = (self.idle, self.clone(), Arc::clone(&start));
        theirs.cancelled.push(Arc::clone(&cancelled));
        let help = move || {
            let tally = work(job, theirs, &bookmark);
            idle.fetch_add(1, Relaxed);
            tally
        };
        let thread = Builder::new().stack_size(STACK).spawn_scoped(self.scope, help).ok()?;
        idle.fetch_sub(1, Relaxed);
        Some(Helper::Running { thread, cancelled, start })
    }

    fn join(&self, helper: Helper) -> Tally {
        let thread = match helper {
            Helper::Running { thread, .. } => thread,
            Helper::Resting(bookmark) => {
                let stop = (!bookmark.is_finished).then(|| Stop::of(Box::new(Halt::Paused)));
                return Tally { bookmark: *bookmark, stop };
            }
        };
        self.idle.fetch_add(1, Relaxed);
        let tally = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.idle.fetch_sub(1, Relaxed);
        tally
    }

    /// Waits for a helper to pause. One that has halted goes back to its start, and so halts again.
    fn rest(&self, helper: Helper<'s>) -> Helper<'s> {
        let Helper::Running { start, .. } = &helper else { return helper };
        let start = Arc::clone(start);
        let Tally { bookmark, stop } = self.join(helper);
        let goes_on = stop.is_none_or(|stop| matches!(*stop.halt, Halt::Paused));
        Helper::Resting(Box::new(if goes_on { bookmark } else { Bookmark::clone(&start) }))
    }
}

/// Runs a search from a bookmark, to its end or to a pause.
pub fn search(job: Job, bookmark: &Bookmark) -> Tally {
    let idle = AtomicIsize::new(job.settings.jobs.get() as isize - 1);
    std::thread::scope(|scope| {
        let (cancelled, since) = (Vec::new(), Instant::now());
        let crew = Crew { scope, idle: &idle, cancelled, since, depth: 0, inherited: None };
        work(job, crew, bookmark)
    })
}

/// Does what a bookmark has left.
fn work<'s, 'a>(job: Job<'a>, crew: Crew<'s, 'a>, bookmark: &Bookmark) -> Tally {
    let is_traced = job.settings.observer.is_some_and(|it| it.wants_graphs());
    let mut search = match Search::new(job, is_traced, None) {
        Ok(search) => search,
        Err(halt) => return Tally { bookmark: Bookmark::default(), stop: Some(Stop::of(halt)) },
    };
    let (depth, mut gifts) = (bookmark.depth, bookmark.gifts.clone());
    let mut run = |search: &mut Search<'s, 'a>| {
        search.restore(bookmark)?;
        search.wake_helpers(Crew { since: Instant::now(), depth, ..crew.clone() })?;
        search.exhaust(depth)?;
        while let Some(next) = gifts.pop() {
            search.world.undo_to(&search.frames[depth - 1].mark);
            search.follow(next)?;
            search.exhaust(depth)?;
        }
        Ok(())
    };
    let stop = run(&mut search).err().map(|halt| search.wind_up(halt));
    job.monitor.count(search.untold);
    Tally { bookmark: search.bookmark(depth, gifts, stop.is_none()), stop }
}

impl<'s, 'a> Search<'s, 'a> {
    /// Goes down a path, and on to the next choice if its last one has a move.
    pub fn replay(&mut self, path: &Path) -> Flow {
        self.descend()?;
        for (next, findings) in &path.0 {
            let frame = self.frames.last_mut().expect("the path is one of this search");
            frame.findings = findings.clone();
            let Some(next) = *next else { break };
            self.make(next)?;
            self.descend()?;
        }
        Ok(())
    }

    fn path(&self, depth: usize) -> Path {
        Path(self.frames[..depth].iter().map(|it| (it.current, it.findings.clone())).collect())
    }

    /// Joins a crew, and starts the helpers that had paused.
    fn wake_helpers(&mut self, crew: Crew<'s, 'a>) -> Flow {
        let (job, crew) = (self.world.job, self.crew.insert(crew));
        for helper in self.frames.iter_mut().flat_map(|frame| &mut frame.helpers) {
            if let Helper::Resting(bookmark) = helper
                && !bookmark.is_finished
            {
                let running = crew.start(job, Bookmark::clone(bookmark));
                *helper = running.ok_or_else(|| Diagnostic::new("cannot start a thread"))?;
            }
        }
        Ok(())
    }

    /// Gives moves away, if a core is idle.
    pub(super) fn share(&mut self) {
        let job = self.world.job;
        let Some(crew) = &self.crew else { return };
        let is_due =
            || job.settings.stealing == Stealing::EveryBranch || crew.since.elapsed() >= PATIENCE;
        if crew.idle.load(Relaxed) <= 0 || !is_due() {
            return;
        }
        let open = (crew.depth..self.frames.len()).find(|&it| !self.frames[it].moves.is_empty());
        let Some(depth) = open else { return };
        let mut path = self.path(depth + 1);
        path.0[depth].0 = None;
        let frame = &mut self.frames[depth];
        let given = frame.moves.len().div_ceil(2);
        if let Some(helper) = crew.start(job, Bookmark::gift(path, frame.moves[..given].to_vec())) {
            frame.moves.drain(..given);
            frame.helpers.push(helper);
        }
        self.crew.iter_mut().for_each(|crew| crew.since = Instant::now());
    }

    /// Takes in what became of the moves that a choice has given away.
    #[inline]
    pub(super) fn await_helpers(&mut self, depth: usize) -> Flow {
        while let Some(helper) = self.frames[depth].helpers.pop() {
            let crew = self.crew.as_mut().expect("only a crew has helpers");
            let Tally { bookmark, stop } = crew.join(helper);
            if let Some(Stop { halt, path }) = stop {
                if matches!(*halt, Halt::Paused) {
                    self.frames[depth].helpers.push(Helper::Resting(Box::new(bookmark)));
                } else {
                    self.counts += bookmark.counts;
                    crew.inherited = Some(path);
                }
                return Err(halt);
            }
            let Bookmark { counts, facts, refusals, choices, .. } = bookmark;
            self.counts += counts;
            self.world.facts.absorb(facts);
            self.refusals.all += refusals.all;
            self.refusals.blind += refusals.blind;
            for (own, theirs) in self.frames.iter_mut().zip(&choices) {
                own.findings.absorb(&theirs.findings);
            }
        }
        Ok(())
    }

    /// Ends the helpers, whose moves come later. An error of theirs is better than a limit.
    fn wind_up(&mut self, halt: Box<Halt>) -> Stop {
        if let (Halt::Paused, Some(crew)) = (&*halt, &self.crew) {
            for frame in &mut self.frames {
                frame.helpers = frame.helpers.drain(..).map(|helper| crew.rest(helper)).collect();
            }
            return Stop::of(halt);
        }
        let inherited = self.crew.as_mut().and_then(|crew| crew.inherited.take());
        let mut stop =
            Stop { halt, path: inherited.unwrap_or_else(|| self.path(self.frames.len())) };
        let frames = self.frames.iter_mut().rev();
        let helpers = Vec::from_iter(frames.flat_map(|frame| frame.helpers.drain(..).rev()));
        for helper in &helpers {
            if let Helper::Running { cancelled, .. } = helper {
                cancelled.store(true, Relaxed);
            }
        }
        for helper in helpers {
            let theirs = self.crew.as_ref().and_then(|crew| crew.join(helper).stop);
            let is_error = |it: &Stop| matches!(*it.halt, Halt::Failure(Failure::Error(..)));
            if let Some(theirs) =
                theirs.filter(|it| matches!(*stop.halt, Halt::Stopped) && is_error(it))
            {
                stop = theirs;
            }
        }
        stop
    }
}
