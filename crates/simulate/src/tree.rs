//! The tree of choices, and sharing it between threads.
//!
//! A place in the tree is the list of the options taken. The tree is the same for every worker, so
//! a place is all that one needs to take over a part of it. A busy worker gives away the options
//! nearest the root whenever another is idle. Results that depend on the order carry their place.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How many options are taken between two looks at the other workers.
const POLL: u32 = 128;

/// Most tests are done before this, and so never start a thread.
const SOLO: Duration = Duration::from_millis(2);

/// The options taken from the root. Places compare as the search meets them.
pub(crate) type Place = Vec<usize>;

/// Some of the options at one place.
pub(crate) struct Task {
    place: Place,
    options: Range<usize>,
}

impl Task {
    pub fn whole() -> Self {
        Self { place: Place::new(), options: 0..usize::MAX }
    }
}

/// The search is to end.
pub(crate) struct Halt;

#[derive(Default)]
struct Queue {
    tasks: Vec<Task>,
    busy: usize,
    idle: usize,
    /// Nothing after this place is needed.
    end: Option<Place>,
}

/// What the workers share.
pub(crate) struct Pool<'a> {
    queue: Mutex<Queue>,
    changed: Condvar,
    /// Whether a busy worker has reason to take the lock.
    news: AtomicBool,
    stop: &'a AtomicBool,
    /// See [`Options::eager`](crate::Options::eager).
    eager: bool,
}

impl<'a> Pool<'a> {
    pub fn new(stop: &'a AtomicBool, eager: bool) -> Self {
        let queue = Mutex::new(Queue { tasks: vec![Task::whole()], ..Queue::default() });
        Self { queue, changed: Condvar::new(), news: AtomicBool::new(false), stop, eager }
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs tasks until there is none, and nobody who could make one.
    pub fn work(&self, mut run: impl FnMut(Task)) {
        while let Some(task) = self.take() {
            let _busy = Busy(self);
            run(task);
        }
    }

    fn take(&self) -> Option<Task> {
        let mut queue = self.lock();
        loop {
            if let Some(task) = queue.tasks.pop() {
                queue.busy += 1;
                return Some(task);
            }
            if queue.busy == 0 {
                return None;
            }
            queue.idle += 1;
            self.news.store(true, Relaxed);
            queue = self.changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.idle -= 1;
        }
    }
}

/// Ends a task also in a panic, so that no worker waits for good.
struct Busy<'p, 'a>(&'p Pool<'a>);

impl Drop for Busy<'_, '_> {
    fn drop(&mut self) {
        let mut queue = self.0.lock();
        queue.busy -= 1;
        if queue.busy == 0 && queue.idle > 0 {
            self.0.changed.notify_all();
        }
    }
}

struct Level {
    taken: usize,
    left: Range<usize>,
}

/// One worker's way through the tree.
pub(crate) struct Tree<'a> {
    pool: &'a Pool<'a>,
    task: Task,
    levels: Vec<Level>,
    until_poll: u32,
    /// What starts more workers if there are cores for them, and when the search began.
    hire: Option<(&'a dyn Fn(), Instant)>,
}

impl<'a> Tree<'a> {
    pub fn new(pool: &'a Pool<'a>, hire: Option<&'a dyn Fn()>) -> Self {
        let hire = hire.map(|hire| (hire, Instant::now()));
        Self { pool, task: Task::whole(), levels: Vec::new(), until_poll: POLL, hire }
    }

    pub fn start(&mut self, task: Task) {
        self.task = task;
        self.levels.clear();
    }

    pub fn stop(&self) -> &'a AtomicBool {
        self.pool.stop
    }

    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    fn taken(&self) -> impl Iterator<Item = usize> + '_ {
        self.levels.iter().map(|level| level.taken)
    }

    pub fn place(&self) -> Place {
        self.taken().collect()
    }

    pub fn is_after(&self, place: &Place) -> bool {
        self.taken().gt(place.iter().copied())
    }

    /// Opens a choice. Its options then come from [`Self::next`].
    #[inline]
    pub fn enter(&mut self, count: usize) {
        let Task { place, options } = &self.task;
        let left = match place.get(self.levels.len()) {
            Some(&forced) => forced..forced + 1,
            None if self.levels.len() == place.len() => options.start..options.end.min(count),
            None => 0..count,
        };
        self.levels.push(Level { taken: 0, left });
    }

    /// The next option of the innermost choice, which is closed if it has none left.
    #[inline]
    pub fn next(&mut self) -> Result<Option<usize>, Halt> {
        let level = self.levels.last_mut().expect("a choice is open");
        let Some(option) = level.left.next() else {
            self.levels.pop();
            return Ok(None);
        };
        level.taken = option;
        self.until_poll -= 1;
        if self.until_poll == 0 {
            self.poll()?;
        }
        Ok(Some(option))
    }

    /// Looks at the other workers, and at the request to stop.
    pub fn poll(&mut self) -> Result<(), Halt> {
        let eager = self.pool.eager;
        self.until_poll = if eager { 5 } else { POLL };
        if self.pool.stop.load(Relaxed) {
            return Err(Halt);
        }
        if let Some((hire, _)) = self.hire.filter(|(_, began)| eager || began.elapsed() > SOLO) {
            hire();
        }
        if !eager && !self.pool.news.load(Relaxed) {
            return Ok(());
        }
        let mut queue = self.pool.lock();
        if queue.end.as_ref().is_some_and(|end| self.is_after(end)) {
            return Err(Halt);
        }
        if eager || queue.idle > queue.tasks.len() {
            queue.tasks.extend(self.split());
            self.pool.changed.notify_one();
        }
        self.pool.news.store(queue.idle > queue.tasks.len() || queue.end.is_some(), Relaxed);
        Ok(())
    }

    fn split(&mut self) -> Option<Task> {
        let depth = self.levels.iter().position(|level| !level.left.is_empty())?;
        let place = self.taken().take(depth).collect();
        let left = &mut self.levels[depth].left;
        let options = left.start + left.len() / 2..left.end;
        left.end = options.start;
        Some(Task { place, options })
    }

    /// Tells all workers that nothing after this place is needed.
    pub fn end_here(&self) -> Halt {
        let mut queue = self.pool.lock();
        queue.end = queue.end.take().into_iter().chain([self.place()]).min();
        self.pool.news.store(true, Relaxed);
        Halt
    }
}
