//! `weakmem run`, as users run it. No test here needs a weak outcome to show, or any timing.

mod corpus;
mod cpu;
mod elsewhere;
mod gpu;
#[path = "../support/mod.rs"]
#[allow(dead_code, reason = "other test crates use the rest")]
mod support;

use serde_json::Value;
use std::path::PathBuf;
use std::process::Command;
use support::Run;
use tempfile::TempDir;

/// A model under which no read sees a write, so that any test with a read breaks it.
const NO_READS: (&str, &str) = ("no-reads.cat", "\"No reads\"\nempty rf as never\n");

/// A folder to run in.
struct Bench(TempDir);

impl Bench {
    fn with(files: &[(&str, &str)]) -> Bench {
        let bench = Bench(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| bench.write(name, text));
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = support::weakmem("run", self.0.path());
        command.args(words.split_whitespace());
        command
    }

    fn run(&self, words: &str) -> Run {
        Run::of(&mut self.command(words))
    }

    /// Compiles C, with all warnings as errors.
    fn clang(&self, words: &str) {
        let mut command = Command::new(&support::compilers()[0]);
        command.args(["-Wall", "-Wextra", "-Werror"]).args(words.split_whitespace());
        let run = Run::of(command.current_dir(self.0.path()));
        assert_eq!(run.status, Some(0), "{}", run.stderr);
    }
}

/// The entry of a test in a report.
fn entry<'a>(report: &'a Value, name: &str) -> &'a Value {
    let mut tests = report["tests"].as_array().unwrap().iter();
    tests.find(|it| it["name"] == name).unwrap_or_else(|| panic!("no test {name} in {report:#}"))
}

/// The states that came up, each with its standing.
fn seen(test: &Value) -> Vec<String> {
    let states = test["states"].as_array().unwrap().iter().filter(|it| it["count"] != 0);
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    states.map(|it| format!("{} {}", text(&it["standing"]), text(&it["state"]))).collect()
}

/// Every test has run so often, each run is counted once, and no state was forbidden.
fn assert_all_counted(run: &Run, runs: u64) {
    let report = run.json();
    assert_eq!((run.status, &report["verdict"]), (Some(3), &"inconclusive".into()), "{run:?}");
    for test in report["tests"].as_array().unwrap() {
        let counts = test["states"].as_array().unwrap().iter().map(|it| &it["count"]);
        let counts = counts.chain([&test["abandoned"], &test["filtered"]]);
        let sum: u64 = counts.map(|it| it.as_u64().unwrap()).sum();
        assert_eq!((sum, test["runs"].as_u64()), (runs, Some(runs)), "{test:#}");
    }
}

/// Each test is refused at its line, with the words.
fn assert_refused(options: &str, cases: &[(&str, u32, &str)]) {
    let bench = Bench::with(&[]);
    for (number, (text, ..)) in cases.iter().enumerate() {
        bench.write(&format!("tests/{number:02}.litmus"), text);
    }
    let run = bench.run(&format!("tests {options}"));
    assert_eq!(run.status, Some(2), "{run:?}");
    for (number, (_, line, words)) in cases.iter().enumerate() {
        let place = format!("{number:02}.litmus:{line}: ");
        let found = run.stderr.lines().any(|it| it.contains(&place) && it.contains(words));
        assert!(found, "no {place}{words} in\n{}", run.stderr);
    }
}
