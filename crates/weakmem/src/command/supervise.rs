//! Loads and searches on one thread, while the calling thread watches the limits.

use super::console;
use super::engine::Method;
use super::watch::{self, Watch};
use crate::{AnyModel, Cut, Diagnostic, Frontend, Loaded, Monitor, Outcome, Verdict};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Room for the recursion over nested types and constants, and in cat models. Only the pages in use
/// cost memory.
pub const STACK_BYTES: usize = 256 << 20;

/// How long a search may take to notice that it was stopped, before it is left behind.
const GRACE: Duration = Duration::from_secs(1);

/// The same at the memory limit, where a search that goes on may go on growing.
const GRACE_AT_MEMORY_LIMIT: Duration = Duration::from_millis(10);

/// How long a search with a checkpoint may take to come to a pause and be saved, before it is stopped.
const WINDING_UP: Duration = Duration::from_secs(10);
const WINDING_UP_AT_MEMORY_LIMIT: Duration = Duration::from_millis(500);

/// What the working thread tells the main one.
enum News {
    Loaded(Loaded),
    Done(Result<Outcome, Diagnostic>),
}

pub struct Searched {
    pub outcome: Outcome,
    /// `None` if a limit came before it was loaded.
    pub program: Option<Arc<dyn Frontend>>,
    /// The working thread did not stop in time, and runs on.
    pub left_behind: bool,
}

/// Starts a thread with [`STACK_BYTES`].
pub fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>, Diagnostic> {
    let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    thread.map_err(|error| Diagnostic::new(format!("cannot start a thread: {error}")))
}

pub fn search(
    watch: &mut Watch,
    model: &AnyModel,
    method: Method,
    load: impl FnOnce() -> Result<Loaded, Diagnostic> + Send + 'static,
) -> Result<Searched, Diagnostic> {
    let model = model.clone();
    job(
        watch,
        || {
            let loaded = load()?;
            let program = Arc::clone(&loaded.program);
            Ok((loaded, program))
        },
        move |program, monitor| method.check(&model, &program, monitor),
    )
}

/// The same for any work on a program, which gets what else `load` gives.
pub fn job<T>(
    watch: &mut Watch,
    load: impl FnOnce() -> Result<(Loaded, T), Diagnostic> + Send + 'static,
    work: impl FnOnce(T, &Monitor) -> Result<Outcome, Diagnostic> + Send + 'static,
) -> Result<Searched, Diagnostic> {
    let monitor = Arc::new(Monitor::default());
    let (sender, news) = mpsc::channel();
    let shared = Arc::clone(&monitor);
    spawn(move || {
        let result = load().and_then(|(loaded, task)| {
            let _ = sender.send(News::Loaded(loaded));
            work(task, &shared)
        });
        let _ = sender.send(News::Done(result));
    })?;

    let mut left_behind = false;
    let mut program: Option<Arc<dyn Frontend>> = None;
    let outcome = loop {
        match watch.wait(&news, &monitor) {
            Ok(News::Loaded(loaded)) => {
                console::note(&loaded.warnings);
                program = Some(loaded.program);
            }
            // Ctrl-C also ends the compiler, and that failure is not the news to tell.
            Ok(News::Done(Err(_))) if program.is_none() && watch.was_interrupted() => {
                break cut_short(Cut::Interrupt, &monitor);
            }
            Ok(News::Done(result)) => break result?,
            Err(cut) if program.is_none() => {
                watch::end_children();
                break cut_short(cut, &monitor);
            }
            Err(cut) => match stop(&cut, &monitor, &news) {
                Some(News::Done(result)) => break result?,
                _ => {
                    left_behind = true;
                    break cut_short(cut, &monitor);
                }
            },
        }
    };
    Ok(Searched { outcome, program, left_behind })
}

/// Stops the working thread, and gives its next news if that comes in time.
fn stop<T>(cut: &Cut, monitor: &Monitor, news: &mpsc::Receiver<T>) -> Option<T> {
    let (winding_up, grace) = match cut {
        Cut::Memory => (WINDING_UP_AT_MEMORY_LIMIT, GRACE_AT_MEMORY_LIMIT),
        _ => (WINDING_UP, GRACE),
    };
    let paused = monitor.wind_up(cut.clone()).then(|| news.recv_timeout(winding_up).ok()).flatten();
    paused.or_else(|| {
        monitor.stop(cut.clone());
        news.recv_timeout(grace).ok()
    })
}

/// Any work that loads its own input. If it does not stop in time, `instead` gives the result.
pub fn task<T: Send + 'static>(
    watch: &mut Watch,
    work: impl FnOnce(&Monitor) -> Result<T, Diagnostic> + Send + 'static,
    instead: impl FnOnce(Cut, &Monitor) -> T,
) -> Result<T, Diagnostic> {
    let (monitor, (sender, news)) = (Arc::new(Monitor::default()), mpsc::channel());
    let shared = Arc::clone(&monitor);
    spawn(move || sender.send(work(&shared)).is_ok())?;
    match watch.wait(&news, &monitor) {
        // Ctrl-C also ends a compiler, and that failure is not the news to tell.
        Ok(Err(_)) if watch.was_interrupted() => Ok(instead(Cut::Interrupt, &monitor)),
        Ok(result) => result,
        Err(cut) => {
            watch::end_children();
            Ok(stop(&cut, &monitor, &news)
                .and_then(Result::ok)
                .unwrap_or_else(|| instead(cut, &monitor)))
        }
    }
}

/// The outcome of a run that did not get as far as giving its own.
fn cut_short(cut: Cut, monitor: &Monitor) -> Outcome {
    let progress = monitor.progress();
    Outcome {
        estimate: progress.estimate,
        samples: progress.samples,
        census: monitor.census(),
        ..Outcome::new(Verdict::Inconclusive(cut), progress.counts)
    }
}
