//! `--checkpoint`, `--cluster` and `weakmem work`, as users run them.

mod by_hand;
mod checkpoints;
mod slurm;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use support::Run;

/// Those of `swaps.ll`.
const EXECUTIONS: u64 = 756_756;

/// A folder with a copy of the programs.
struct Place(tempfile::TempDir);

impl Place {
    fn new() -> Self {
        // Slurm's file names give a meaning to `%`.
        let place = Self(tempfile::Builder::new().prefix("é %j 'x").tempdir().unwrap());
        let library = support::root().join("examples/libraries/michael_scott.c");
        for file in [own("swaps.ll"), own("late.c"), library] {
            std::fs::copy(&file, place.file(file.file_name().unwrap())).unwrap();
        }
        place
    }

    fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Runs there, and answers in JSON.
    fn command(&self, words: &str) -> Command {
        let (subcommand, rest) = words.split_once(' ').unwrap();
        let mut command = support::weakmem(subcommand, self.0.path());
        command.arg("--json").args(rest.split(' '));
        command
    }

    fn run(&self, words: &str) -> Run {
        Run::of(&mut self.command(words))
    }

    /// The names in a folder.
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = self.file(folder).read_dir().into_iter().flatten().flatten();
        let mut names = Vec::from_iter(entries.map(|it| it.file_name().into_string().unwrap()));
        names.sort();
        names
    }
}

fn own(name: &str) -> PathBuf {
    support::tests().join("long_runs").join(name)
}

fn start(command: &mut Command) -> Child {
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Waits for something to hold, and says whether that was before the child ended.
fn wait_for(child: &mut Child, mut holds: impl FnMut() -> bool) -> bool {
    while child.try_wait().unwrap().is_none() {
        if holds() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    false
}

#[track_caller]
fn assert_complete(run: &Run) {
    assert_eq!(run.status, Some(0), "{run:?}");
    assert_eq!(run.json()["executions"], EXECUTIONS, "{run:?}");
}

#[track_caller]
fn assert_refused(run: &Run, cause: &str) {
    assert!(run.status == Some(2) && run.stderr.contains(cause), "{cause}: {run:?}");
}
