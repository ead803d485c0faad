//! One measured run of one tool.

use crate::peers::Peers;
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Instant;
use wait4::Wait4;

/// What all benchmarks have.
pub struct Bench {
    /// The repository.
    pub root: PathBuf,
    /// The binary under test.
    pub weakmem: PathBuf,
    pub peers: Peers,
}

impl Bench {
    /// A command of weakmem that answers in JSON, in the repository. Its words are parted by spaces.
    pub fn weakmem(&self, words: &str) -> Command {
        let (mut command, mut words) = (Command::new(&self.weakmem), words.split_whitespace());
        command.args(words.next()).arg("--json").args(words).current_dir(&self.root);
        command
    }

    /// The rows of a table of the corpus, without its heading.
    pub fn corpus_rows(&self, table: &str) -> Result<Vec<Vec<String>>> {
        let text = self.corpus_text(table)?;
        Ok(text.lines().skip(1).map(|row| row.split('\t').map(String::from).collect()).collect())
    }

    pub fn corpus_text(&self, file: &str) -> Result<String> {
        let path = format!("{CORPUS}/{file}");
        std::fs::read_to_string(self.root.join(&path))
            .with_context(|| format!("cannot read {path}"))
    }
}

/// From the repository.
pub const CORPUS: &str = "../shared/corpus";

/// What a process cost, with those that it started.
#[derive(Clone, Copy)]
pub struct Usage {
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    /// The peak of the largest process, which for a small search is the compiler.
    pub megabytes: f64,
}

/// Runs a command for its standard output, however it ends.
pub fn attempt(command: &mut Command) -> Result<(ExitStatus, String, Usage)> {
    let started = Instant::now();
    let spawned = command.stdout(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot run {:?}", command.get_program()))?;
    let mut output = String::new();
    child.stdout.take().context("no pipe")?.read_to_string(&mut output)?;
    let usage = child.wait4()?;
    let wall_seconds = started.elapsed().as_secs_f64();
    let cpu_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
    let megabytes = usage.rusage.maxrss as f64 / f64::from(1 << 20);
    Ok((usage.status, output, Usage { cpu_seconds, wall_seconds, megabytes }))
}

/// The same for one that must exit with 0, as all the tools do only if nothing is wrong.
pub fn finish(command: &mut Command) -> Result<(String, Usage)> {
    let (status, output, usage) = attempt(command)?;
    ensure!(status.success(), "{command:?} did not say ok ({status}):\n{output}");
    Ok((output, usage))
}

/// weakmem's report, with any verdict.
pub fn report(command: &mut Command) -> Result<(Value, Usage)> {
    let (_, output, usage) = attempt(command)?;
    let report = serde_json::from_str(&output).ok().filter(|it: &Value| it["verdict"].is_string());
    Ok((report.with_context(|| format!("{command:?} gave no verdict:\n{output}"))?, usage))
}

/// A count in a report of weakmem that says `ok`.
pub fn count(command: &mut Command, field: &str) -> Result<(u64, Usage)> {
    let (report, usage) = report(command)?;
    let count = report[field].as_u64().filter(|_| report["verdict"] == "ok");
    Ok((count.with_context(|| format!("{command:?} did not say ok:\n{report}"))?, usage))
}

/// The number that follows a label in the output of a peer that has found nothing wrong.
pub fn labelled(command: &mut Command, label: &str) -> Result<(u64, Usage)> {
    let (output, usage) = finish(command)?;
    let count = number_after(&output, label);
    Ok((count.with_context(|| format!("no `{label}` in:\n{output}"))?, usage))
}

pub fn number_after(text: &str, label: &str) -> Option<u64> {
    text.split_once(label)?.1.split_whitespace().next()?.parse().ok()
}

/// The CPU seconds after which a tool is given up.
#[derive(Clone, Copy)]
pub struct Patience(pub u32);

impl Patience {
    /// A command that is killed then, and whose complaints are dropped.
    pub fn command(self, program: &Path) -> Command {
        let mut command = Command::new("prlimit");
        command.arg(format!("--cpu={}", self.0)).arg(program).stderr(Stdio::null());
        command
    }

    /// The kernel counts by ticks for the limit, so the time that it reports can be a little less.
    pub fn is_spent(self, usage: Usage) -> bool {
        usage.cpu_seconds >= 0.9 * f64::from(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]);
        command
    }

    #[test]
    fn a_peer_counts_only_if_it_succeeds_and_gives_a_count() {
        let run = |script| labelled(&mut shell(script), "count:").map(|it| it.0).ok();
        assert_eq!(run("echo count: 42"), Some(42));
        assert_eq!(run("echo count: 42; exit 1"), None);
        assert_eq!(run("echo nothing"), None);
    }

    #[test]
    fn weakmem_counts_only_if_it_says_ok() {
        let run = |verdict| {
            let script = format!(r#"echo '{{"verdict": "{verdict}", "states": 7}}'"#);
            count(&mut shell(&script), "states").map(|it| it.0).ok()
        };
        assert_eq!((run("ok"), run("inconclusive")), (Some(7), None));
    }
}
