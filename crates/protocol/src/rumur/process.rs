//! Running an outside program under the limits.

use super::output;
use crate::Watcher;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

const TICK: Duration = Duration::from_millis(10);

pub enum Ended {
    /// With its standard output and standard error.
    Exited(ExitStatus, String, String),
    /// It had more time than `patience`.
    Slow,
    Stopped,
    OutOfMemory,
}

#[derive(Clone, Copy)]
pub struct Limits<'a> {
    pub patience: Duration,
    /// In bytes.
    pub memory: u64,
    pub watcher: &'a dyn Watcher,
}

pub fn run(command: &mut Command, limits: Limits) -> io::Result<Ended> {
    let piped = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn()?;
    let (stdout, stderr, states) = (child.stdout.take(), child.stderr.take(), AtomicU64::new(0));
    std::thread::scope(|scope| {
        let stdout = scope.spawn(|| stdout.map(|it| read(it, &states)).unwrap_or_default());
        let stderr = scope.spawn(|| stderr.map(|it| read(it, &states)).unwrap_or_default());
        let cut = wait(&mut child, limits, &states);
        if !matches!(cut, Ok(None)) {
            // It fails only if the child has ended by now.
            let _ = child.kill();
        }
        let status = child.wait()?;
        let [stdout, stderr] = [stdout, stderr].map(|it| it.join().unwrap_or_default());
        Ok(cut?.unwrap_or(Ended::Exited(status, stdout, stderr)))
    })
}

/// All but the lines that tell of progress.
fn read(stream: impl Read, states: &AtomicU64) -> String {
    let mut text = String::new();
    for line in BufReader::new(stream).split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line);
        match output::progress(&line) {
            Some(count) => states.store(count, Relaxed),
            None => text.extend([&line, "\n"]),
        }
    }
    text
}

/// `None` if it ends by itself.
fn wait(child: &mut Child, limits: Limits, states: &AtomicU64) -> io::Result<Option<Ended>> {
    let (started, mut system, pid) = (Instant::now(), System::new(), Pid::from_u32(child.id()));
    while child.try_wait()?.is_none() {
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        if limits.watcher.is_stopped() {
            return Ok(Some(Ended::Stopped));
        } else if system.process(pid).is_some_and(|it| it.memory() > limits.memory) {
            return Ok(Some(Ended::OutOfMemory));
        } else if started.elapsed() > limits.patience {
            return Ok(Some(Ended::Slow));
        }
        limits.watcher.has_found(states.load(Relaxed));
        std::thread::sleep(TICK);
    }
    Ok(None)
}
