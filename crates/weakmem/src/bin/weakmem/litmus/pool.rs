//! The workers, and how they share the cores.
//!
//! Each worker takes the next test in turn, and searches it with an equal share of the cores. A
//! search cannot grow once it has begun. So when no test is left to take, a long one starts again
//! as soon as its share has at least doubled, which at worst doubles its time, and mostly divides it.

use super::job::{Fate, Job};
use crate::check::STACK_BYTES;
use crate::console;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};
use weakmem::simulator::Effort;
use weakmem::{Cut, Diagnostic};

/// A test that has run for less is likely to end before more cores would pay.
const WORTH_RESTARTING: Duration = Duration::from_millis(500);

pub struct Pool {
    shared: Arc<Shared>,
    results: Receiver<(usize, Fate)>,
}

struct Shared {
    job: Arc<Job>,
    cores: usize,
    /// The first test that no worker has taken.
    next: AtomicUsize,
    /// How many workers have not ended.
    working: AtomicUsize,
    desks: Vec<Desk>,
}

/// What the main thread sees of a worker.
#[derive(Default)]
struct Desk {
    /// Changed only while `task` is locked, so that it never hits the next test.
    stop: Arc<AtomicBool>,
    task: Mutex<Option<Task>>,
}

#[derive(Clone, Copy)]
struct Task {
    started: Instant,
    jobs: usize,
    /// Once set, a stop ends the test. Otherwise it starts again with `jobs`.
    timed_out: bool,
}

impl Pool {
    /// The calling thread is unparked when all tests are done.
    pub fn start(job: &Arc<Job>) -> Result<Self, Diagnostic> {
        let cores = job.options.common.jobs().get();
        let workers = cores.min(job.inputs.len());
        let shared = Arc::new(Shared {
            job: Arc::clone(job),
            cores,
            next: AtomicUsize::new(0),
            working: AtomicUsize::new(workers),
            desks: (0..workers).map(|_| Desk::default()).collect(),
        });
        let (sender, results) = mpsc::channel();
        for worker in 0..workers {
            let (shared, sender, main) = (Arc::clone(&shared), sender.clone(), thread::current());
            let work = move || {
                shared.work(&shared.desks[worker], &sender);
                if shared.working.fetch_sub(1, Relaxed) == 1 {
                    main.unpark();
                }
            };
            let spawned = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
            spawned.map_err(|error| Diagnostic::new(format!("cannot start a thread: {error}")))?;
        }
        Ok(Self { shared, results })
    }

    /// The tests that have ended since the last call, each with its place in the input.
    pub fn results(&self) -> impl Iterator<Item = (usize, Fate)> {
        self.results.try_iter()
    }

    /// Stops the tests that are out of time, and gives idle cores to long ones.
    pub fn supervise(&self) {
        let shared = &self.shared;
        let limit = shared.job.options.test_timeout.unwrap_or(Duration::MAX);
        // The search for a first witness has one thread, so that it always finds the same one.
        let is_serial = shared.job.options.setup.effort == Effort::FirstWitness;
        let share = if is_serial { 1 } else { shared.share() };
        for desk in &shared.desks {
            let Some(task) = &mut *desk.task() else { continue };
            let elapsed = task.started.elapsed();
            if elapsed >= limit {
                task.timed_out = true;
                desk.stop.store(true, Relaxed);
            } else if share >= 2 * task.jobs && (WORTH_RESTARTING..limit / 2).contains(&elapsed) {
                task.jobs = share;
                desk.stop.store(true, Relaxed);
            }
        }
    }
}

impl Shared {
    fn share(&self) -> usize {
        self.cores / self.working.load(Relaxed).max(1)
    }

    fn work(&self, desk: &Desk, results: &Sender<(usize, Fate)>) {
        loop {
            let test = self.next.fetch_add(1, Relaxed);
            if test >= self.job.inputs.len() {
                *desk.task() = None;
                return;
            }
            // The main thread has gone only if the process is ending.
            let _ = results.send((test, self.settle(test, desk)));
        }
    }

    fn settle(&self, test: usize, desk: &Desk) -> Fate {
        *desk.task() = Some(Task { started: Instant::now(), jobs: self.share(), timed_out: false });
        loop {
            let jobs = match *desk.task() {
                Some(Task { jobs, timed_out: false, .. }) => {
                    desk.stop.store(false, Relaxed);
                    jobs
                }
                _ => return Fate::Cut(Cut::Timeout),
            };
            let run = || self.job.run(test, jobs, &desk.stop);
            match console::contain_panic(&desk.stop, run) {
                Ok(Ok(Some(fate))) => return fate,
                Ok(Ok(None)) => {}
                Ok(Err(error)) => return Fate::Refused(error),
                Err(bug) => {
                    return Fate::Refused(Diagnostic::at(self.job.file(test), 0, bug.message));
                }
            }
        }
    }
}

impl Desk {
    fn task(&self) -> MutexGuard<'_, Option<Task>> {
        self.task.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
