//! `weakmem check`: compiles and searches on one thread, while the main thread watches the limits.

use crate::Answer;
use crate::arguments::{Check, Common};
use crate::console::{self, Format, Status};
use crate::watch::{self, Watch};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;
use weakmem::{
    Cut, Diagnostic, Frontend, Loaded, Monitor, Outcome, Progress, Report, Request, Settings,
    Verdict,
};

/// Room for the recursion over nested types and constants, and in cat models. Only the pages in use
/// cost memory.
pub const STACK_BYTES: usize = 256 << 20;

/// How long a search may take to notice that it was stopped, before it is left behind.
const GRACE: Duration = Duration::from_secs(1);

/// The same at the memory limit, where a search that goes on may go on growing.
const GRACE_AT_MEMORY_LIMIT: Duration = Duration::from_millis(10);

/// What the working thread tells the main one.
enum News {
    Loaded(Loaded),
    Done(Result<Outcome, Diagnostic>),
}

pub fn run(check: Check, common: &Common, format: Format) -> Answer {
    let mut watch = Watch::start(common)?;
    let settings = settings(&check, common);
    let model = settings.model;
    let request = Request { files: check.files, flags: check.flags, compiler: check.clang };
    let monitor = Arc::new(Monitor::default());
    let (sender, news) = mpsc::channel();
    let shared = Arc::clone(&monitor);
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            let result = work(&request, &settings, &shared, &sender);
            let _ = sender.send(News::Done(result));
        })
        .map_err(|error| Diagnostic::new(format!("cannot start a thread: {error}")))?;

    let mut program: Option<Arc<dyn Frontend>> = None;
    let outcome = loop {
        match watch.wait(&news, &monitor) {
            Ok(News::Loaded(loaded)) => {
                console::note(&loaded.warnings);
                program = Some(loaded.program);
            }
            // Ctrl-C also ends the compiler, and that failure is not the news to tell.
            Ok(News::Done(Err(_))) if program.is_none() && watch.was_interrupted() => {
                break cut_short(Cut::Interrupt, monitor.progress());
            }
            Ok(News::Done(result)) => break result?,
            Err(cut) if program.is_none() => {
                watch::end_children();
                break cut_short(cut, monitor.progress());
            }
            Err(cut) => {
                monitor.stop(cut.clone());
                let grace = if cut == Cut::Memory { GRACE_AT_MEMORY_LIMIT } else { GRACE };
                match news.recv_timeout(grace) {
                    Ok(News::Done(result)) => break result?,
                    _ => break cut_short(cut, monitor.progress()),
                }
            }
        }
    };

    let report = Report::new(&outcome, model, program.as_deref())?;
    let text = match format {
        Format::Text => report.text(console::wants_colour()),
        Format::Json => report.json(),
    };
    Ok((text, status(&outcome.verdict)))
}

fn settings(check: &Check, common: &Common) -> Settings<'static> {
    let mut settings = Settings::new(check.model);
    settings.jobs = common.jobs();
    settings.leaks = check.leaks;
    settings.program.strong_cas = check.strong_cas;
    settings.program.unroll = check.unroll;
    settings
}

fn work(
    request: &Request,
    settings: &Settings<'_>,
    monitor: &Monitor,
    sender: &Sender<News>,
) -> Result<Outcome, Diagnostic> {
    let loaded = weakmem::load(request)?;
    let program = Arc::clone(&loaded.program);
    let _ = sender.send(News::Loaded(loaded));
    weakmem::check(&program, settings, monitor)
}

/// The outcome of a run that did not get as far as giving its own.
fn cut_short(cut: Cut, progress: Progress) -> Outcome {
    Outcome {
        verdict: Verdict::Inconclusive(cut),
        counts: progress.counts,
        bounds: Vec::new(),
        estimate: progress.estimate,
        with_reuse: None,
    }
}

fn status(verdict: &Verdict) -> Status {
    match verdict {
        Verdict::Ok => Status::Ok,
        Verdict::Violation(_) => Status::Violation,
        Verdict::Unsupported { .. } => Status::Refused,
        Verdict::Inconclusive(_) => Status::Inconclusive,
    }
}
