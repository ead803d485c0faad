//! The limits on time and memory, interrupts, and progress.

use super::console;
use super::options::Common;
use crate::{Cut, Diagnostic, Monitor};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, Signal, System};

/// How often the limits are looked at. News ends a wait at once, so this delays nothing.
pub const TICK: Duration = Duration::from_millis(8);

/// When progress is first shown, and how often after that.
#[derive(Clone, Copy)]
struct Pace {
    first: Duration,
    every: Duration,
}

const ON_SCREEN: Pace =
    Pace { first: Duration::from_millis(500), every: Duration::from_millis(200) };
const IN_LOGS: Pace = Pace { first: Duration::from_secs(30), every: Duration::from_secs(60) };

pub struct Watch {
    started: Instant,
    timeout: Duration,
    memory: Option<u64>,
    interrupted: Arc<AtomicBool>,
    /// Made at the first tick, as the default of `memory` is, so a short run reads no system file.
    system: Option<System>,
    on_screen: bool,
    next_progress: Duration,
    /// When the first search began whose progress was shown.
    first_shown: Option<Instant>,
}

impl Watch {
    pub fn start(limits: &Common) -> Result<Self, Diagnostic> {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, Arc::clone(&interrupted))
                .map_err(|error| Diagnostic::new(format!("cannot handle signals: {error}")))?;
        }
        let on_screen = console::is_screen(&std::io::stderr());
        Ok(Self {
            started: Instant::now(),
            timeout: limits.timeout.unwrap_or(Duration::MAX),
            memory: limits.memory,
            interrupted,
            system: None,
            on_screen,
            next_progress: pace(on_screen).first,
            first_shown: None,
        })
    }

    /// Shows no progress, for work that prints its results as they come.
    #[must_use]
    pub fn quiet(self) -> Self {
        Self { next_progress: Duration::MAX, ..self }
    }

    /// Gives the next piece of work the whole time limit.
    pub fn restart(&mut self) {
        self.started = Instant::now();
        self.first_shown = None;
        self.next_progress = pace(self.on_screen).first;
    }

    /// The next news from the working thread, or the limit that came first.
    pub fn wait<T>(&mut self, news: &Receiver<T>, monitor: &Monitor) -> Result<T, Cut> {
        if let Some(deadline) = self.started.checked_add(self.timeout) {
            monitor.set_deadline(deadline);
        }
        loop {
            if let Ok(news) = news.recv_timeout(TICK) {
                return Ok(news);
            }
            if let Some(cut) = self.limit() {
                return Err(cut);
            }
            let elapsed = self.started.elapsed();
            if elapsed >= self.next_progress {
                self.show_progress(monitor, elapsed);
            }
        }
    }

    /// The limit that has been reached, if any.
    pub fn limit(&mut self) -> Option<Cut> {
        if self.was_interrupted() {
            return Some(Cut::Interrupt);
        }
        if self.started.elapsed() >= self.timeout {
            return Some(Cut::Timeout);
        }
        let memory = self.memory_limit();
        (resident_bytes(self.system.get_or_insert_with(System::new)) > memory)
            .then_some(Cut::Memory)
    }

    /// In bytes.
    pub fn memory_limit(&mut self) -> u64 {
        let system = self.system.get_or_insert_with(System::new);
        *self.memory.get_or_insert_with(|| default_memory(system))
    }

    /// Only on a terminal, since scripts put standard error into the logs that they parse.
    pub fn show_tests(&mut self, done: usize, all: usize) {
        let elapsed = self.started.elapsed();
        if self.on_screen && elapsed >= self.next_progress {
            self.next_progress = elapsed + ON_SCREEN.every;
            console::show_progress(&report::tests_meter(done, all, elapsed));
        }
    }

    pub fn was_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    fn show_progress(&mut self, monitor: &Monitor, elapsed: Duration) {
        let progress = monitor.progress();
        if let Some(all) = monitor.tests() {
            return self.show_tests(progress.counts.complete as usize, all);
        }
        self.next_progress = elapsed + pace(self.on_screen).every;
        let (counts, estimate) = (progress.counts, progress.estimate);
        let samples = progress.samples.map_or(0, |samples| samples.count);
        let began = monitor.began();
        self.first_shown = self.first_shown.or(began);
        let is_further = began != self.first_shown;
        let searched = began.map_or(elapsed, |began| began.elapsed());
        let states = monitor.census().map(|it| it.states);
        let meter =
            report::Meter { counts, estimate, samples, states, elapsed, searched, is_further };
        if self.on_screen {
            console::show_progress(&meter.with_bar());
        } else {
            console::note(&format!("{}\n", meter.plain()));
        }
    }
}

fn resident_bytes(system: &mut System) -> u64 {
    let me = Pid::from_u32(std::process::id());
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[me]), false, memory);
    system.process(me).map_or(0, sysinfo::Process::memory)
}

fn pace(on_screen: bool) -> Pace {
    if on_screen { ON_SCREEN } else { IN_LOGS }
}

/// Low enough that a runaway search stops itself before the kernel kills it.
fn default_memory(system: &mut System) -> u64 {
    system.refresh_memory();
    match system.total_memory() {
        0 => u64::MAX,
        machine => {
            let container = system.cgroup_limits().map_or(machine, |limits| limits.total_memory);
            machine.min(container) / 4 * 3
        }
    }
}

/// Ends the compilers that this process started, and theirs, so that none outlives it.
pub fn end_children() {
    let mut system = System::new();
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, false, nothing);
    let mut parents = vec![Pid::from_u32(std::process::id())];
    while let Some(parent) = parents.pop() {
        for child in system.processes().values().filter(|child| child.parent() == Some(parent)) {
            child.kill();
            parents.push(child.pid());
        }
    }
}

/// Does to a child what Ctrl-C does.
pub fn interrupt(child: &std::process::Child) {
    let (mut system, child) = (System::new(), Pid::from_u32(child.id()));
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[child]), false, nothing);
    system.process(child).map(|child| child.kill_with(Signal::Interrupt));
}
