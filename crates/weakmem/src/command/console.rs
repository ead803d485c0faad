//! Standard output, standard error and the exit status. Nothing here panics on a closed pipe.

use super::reports::Reports;
use crate::Diagnostic;
use std::cell::Cell;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::panic::AssertUnwindSafe;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    /// Read ahead of the parser, so that a usage error and a panic answer in JSON too.
    pub fn asked_for() -> Self {
        let mut own_words = std::env::args_os().take_while(|word| word != "--");
        if own_words.any(|word| word == "--json") { Format::Json } else { Format::Text }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok = 0,
    Violation = 1,
    Refused = 2,
    Inconclusive = 3,
}

/// The cursor is at the end of a progress line, which has to go before anything else is written.
static PROGRESS_SHOWN: AtomicBool = AtomicBool::new(false);

/// Whether the stream is a terminal that understands escape sequences.
pub fn is_screen(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

pub fn wants_colour() -> bool {
    is_screen(&io::stdout()) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn note(text: &str) {
    let erase = if PROGRESS_SHOWN.swap(false, Relaxed) { "\r\x1b[K" } else { "" };
    let _ = io::stderr().write_all([erase, text].concat().as_bytes());
}

/// Shows a line on a terminal, until the next thing is written.
pub fn show_progress(line: &str) {
    // With wrapping off, a line that is wider than the terminal can still be erased.
    note(&format!("\x1b[?7l{line}\x1b[?7h"));
    PROGRESS_SHOWN.store(true, Relaxed);
}

/// Prints a part of the answer. If nobody reads it, the rest is not worth computing.
pub fn print(text: &str) {
    print_or(text, Status::Ok);
}

/// The same, with the status to end with if the pipe is closed.
pub fn print_or(text: &str, status: Status) {
    print_bytes(text.as_bytes(), status);
}

/// The same for what need not be UTF-8.
pub fn print_bytes(text: &[u8], status: Status) {
    if let Err(error) = write(text) {
        std::process::exit(after_failed_write(&error, status) as i32);
    }
}

fn write(text: &[u8]) -> io::Result<()> {
    note("");
    let mut out = io::stdout().lock();
    out.write_all(text).and_then(|()| out.flush())
}

fn after_failed_write(error: &io::Error, status: Status) -> Status {
    if error.kind() == ErrorKind::BrokenPipe {
        return status;
    }
    note(&format!("error: cannot write the result: {error}\n"));
    Status::Refused
}

/// Prints the answer and exits, without waiting for other threads or freeing anything.
pub fn finish(text: &str, mut status: Status) -> ! {
    // Never released: of several threads that panic at once, only one answers.
    static ANSWERING: Mutex<()> = Mutex::new(());
    let _only_one = ANSWERING.lock();
    if let Err(error) = write(text.as_bytes()) {
        status = after_failed_write(&error, status);
    }
    std::process::exit(status as i32)
}

pub fn refuse(diagnostic: &Diagnostic, format: Format) -> ! {
    note(&report::refusal_text(diagnostic));
    finish_refused(diagnostic, format)
}

fn finish_refused(diagnostic: &Diagnostic, format: Format) -> ! {
    match format {
        Format::Text => finish("", Status::Refused),
        Format::Json => finish(&report::refusal_json(diagnostic), Status::Refused),
    }
}

/// Ends a run whose arguments were wrong, or asked for help or the version.
pub fn usage_error(error: &clap::Error, format: Format) -> ! {
    let _ = error.print();
    if !error.use_stderr() {
        finish("", Status::Ok);
    }
    let text = error.to_string();
    let cause = text.split("\n\n").next().unwrap_or_default();
    let refusal = Diagnostic::new(cause.trim_start_matches("error: "));
    Reports::refuse_command_line(&refusal);
    finish_refused(&refusal, format)
}

thread_local! {
    /// Inside [`contain_panic`]: what stops the threads that this one has started.
    static CONTAINING: Cell<Option<Arc<AtomicBool>>> = const { Cell::new(None) };
    static CONTAINED: Cell<Option<Diagnostic>> = const { Cell::new(None) };
}

/// Makes a panic on this thread end only `work`, so that a bug which one input meets costs no other
/// its answer. `stop` is set before unwinding begins, since that may wait for other threads.
pub fn contain_panic<T>(stop: &Arc<AtomicBool>, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    CONTAINING.set(Some(Arc::clone(stop)));
    let result = std::panic::catch_unwind(AssertUnwindSafe(work));
    CONTAINING.set(None);
    result.map_err(|_| CONTAINED.take().unwrap_or_else(|| crate::internal_error("a panic")))
}

/// Makes any other panic end the process, so that no thread waits for the dead one for ever.
pub fn report_panics(format: Format) {
    std::panic::set_hook(Box::new(move |panic| {
        let backtrace = std::backtrace::Backtrace::capture();
        if backtrace.status() == std::backtrace::BacktraceStatus::Captured {
            note(&backtrace.to_string());
        }
        let cause = panic.to_string().replace("panicked at", "at").replacen('\n', " ", 1);
        let error = crate::internal_error(&cause);
        let Some(stop) = CONTAINING.take() else { refuse(&error, format) };
        stop.store(true, Relaxed);
        CONTAINED.set(Some(error));
    }));
}
