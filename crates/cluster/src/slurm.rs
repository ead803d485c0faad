//! Slurm, through `sbatch`, `squeue` and `scancel`. Each batch of units is a job array.
//!
//! All jobs of a folder have one name, and each has its batch as its comment. So the queue itself says
//! which units are alive, also to a command that did not submit them.

use crate::folder::Tray;
use crate::{Digest, Folder, Listener, Notice, Scheduler, UnitName};
use source::Diagnostic;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// It is given the program, the folder of the units, the batch, the first index of the array, and the
/// log. Slurm would take a `%` anywhere in the log's path for a pattern.
const SCRIPT: &str = r#"#!/bin/sh
exec >>"$5" 2>&1
exec "$1" work --jobs "${SLURM_CPUS_ON_NODE:-1}" "$2/$3-$(($4 + SLURM_ARRAY_TASK_ID)).unit"
"#;
const LOG_FILE: &str = "weakmem.log";

/// Parts of Slurm's reasons for waiting that do not pass by themselves.
const STALLS: [&str; 7] =
    ["Partition", "Held", "held", "Invalid", "Bad", "PerJob", "NeverSatisfied"];

/// Slurm's default `MaxArraySize` allows so many.
const LARGEST_ARRAY: usize = 1000;

/// A job may take twice its slice, and this long to start and to hand in.
const SPARE_MINUTES: u64 = 5;

/// The folder is looked at so often in a slice, and the queue so often; each within these limits.
const FOLDER_LOOKS: (u32, Duration, Duration) =
    (20, Duration::from_millis(100), Duration::from_secs(1));
const QUEUE_LOOKS: (u32, Duration, Duration) =
    (1, Duration::from_millis(500), Duration::from_secs(60));

/// The Slurm that the commands on `PATH` reach.
pub struct Slurm {
    folder: Folder,
    /// The `weakmem` that jobs run.
    program: PathBuf,
    /// The user's own, for `sbatch`.
    options: Vec<OsString>,
    name: String,
    asked: Option<Instant>,
    listener: Listener,
    /// The reasons for waiting that it has heard of.
    told: BTreeSet<String>,
}

impl Slurm {
    /// # Errors
    /// Slurm does not answer.
    pub fn new(
        folder: Folder,
        program: PathBuf,
        options: Vec<OsString>,
        listener: Listener,
    ) -> Result<Self, Diagnostic> {
        let name = format!("weakmem-{}", Digest::of(&folder.path().as_os_str()).short());
        let (asked, told) = Default::default();
        let mut slurm = Self { folder, program, options, name, asked, listener, told };
        slurm.queue()?;
        Ok(slurm)
    }

    /// A command about this folder's jobs, which the user's defaults for it do not narrow.
    fn about_jobs(&self, program: &str) -> Command {
        let (mut command, prefix) = (Command::new(program), program.to_uppercase() + "_");
        for (variable, _) in std::env::vars_os() {
            if variable.as_encoded_bytes().starts_with(prefix.as_bytes()) {
                command.env_remove(variable);
            }
        }
        command.arg(format!("--name={}", self.name));
        command
    }

    fn queue(&mut self) -> Result<BTreeSet<UnitName>, Diagnostic> {
        let options = ["--all", "--noheader", "--array", "--format=%k %K %r"];
        let lines = run(self.about_jobs("squeue").args(options))?;
        let unit = |line: &str| {
            let (comment, rest) = line.trim().split_once(' ')?;
            let (task, reason) = rest.split_once(' ')?;
            if STALLS.iter().any(|it| reason.contains(it)) && self.told.insert(reason.to_owned()) {
                (self.listener)(Notice::Stalled(reason.to_owned()));
            }
            let first = UnitName::parse(comment)?;
            Some(UnitName { index: first.index + task.parse::<usize>().ok()?, ..first })
        };
        Ok(lines.lines().filter_map(unit).collect())
    }
}

impl Scheduler for Slurm {
    fn submit(&mut self, units: &[UnitName], slice: Duration) -> Result<(), Diagnostic> {
        // Slurm keeps a copy of it.
        let script = tempfile::NamedTempFile::new()
            .and_then(|file| std::fs::write(&file, SCRIPT).map(|()| file))
            .map_err(|it| Diagnostic::new(format!("cannot write to the temporary folder: {it}")))?;
        for array in units.chunks(LARGEST_ARRAY) {
            let first = array[0];
            let mut sbatch = Command::new("sbatch");
            sbatch
                .arg(format!("--time={}", slice.as_secs() / 30 + SPARE_MINUTES))
                .args(["--requeue", "--output=/dev/null"])
                .args(&self.options)
                .arg(format!("--job-name={}", self.name))
                .arg(format!("--comment={first}"))
                .arg(format!("--array=0-{}", array.len() - 1))
                .arg("--chdir")
                .args([self.folder.path(), script.path(), &self.program])
                .arg(self.folder.tray(Tray::Units))
                .args([first.batch.to_string(), first.index.to_string()])
                .arg(self.folder.path().join(LOG_FILE));
            run(&mut sbatch)?;
        }
        Ok(())
    }

    fn alive(&mut self, slice: Duration) -> Option<Result<BTreeSet<UnitName>, Diagnostic>> {
        self.asked.is_none_or(|asked| asked.elapsed() >= interval(slice, QUEUE_LOOKS)).then(|| {
            let alive = self.queue();
            self.asked = Some(Instant::now());
            alive
        })
    }

    fn wait(&mut self, slice: Duration) -> bool {
        std::thread::sleep(interval(slice, FOLDER_LOOKS));
        true
    }

    fn cancel(&mut self) {
        // A job that escapes ends with its slice.
        let _ = run(&mut self.about_jobs("scancel"));
        self.asked = None;
    }

    fn advice(&self) -> String {
        let log = self.folder.path().join(LOG_FILE);
        let last = std::fs::read_to_string(&log).unwrap_or_default();
        let last = last.lines().last().map(|line| format!(", which ends: {line}"));
        format!(
            ". Each node must see {} and the folder. See {}{}",
            self.program.display(),
            log.display(),
            last.unwrap_or_default()
        )
    }
}

fn interval(slice: Duration, (looks, least, most): (u32, Duration, Duration)) -> Duration {
    (slice / looks).clamp(least, most)
}

/// Gives what a command prints.
fn run(command: &mut Command) -> Result<String, Diagnostic> {
    let name = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().map_err(|error| {
        Diagnostic::new(format!("cannot run Slurm's `{name}`: {error}; is this a login node?"))
    })?;
    if !output.status.success() {
        let messages = String::from_utf8_lossy(&output.stderr);
        return Err(Diagnostic::new(format!("`{name}` has failed: {}", messages.trim_end())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
