//! The programs in `programs/` state what they expect, in lines such as
//!
//! ```text
//! // check --model tso -- -DBUG => data-race "a phrase of the text report"
//! // check => ok 3
//! // linearize --spec queue --ops 4 => not-linearizable
//! ```
//!
//! A number is the count of complete executions. A C program's first line is tried with every
//! installed clang. The client that `linearize` prints must fail under `check`.

use crate::expectation::Expectation;
use crate::support::{self, Run};
use libtest_mimic::{Failed, Trial};
use std::path::{Path, PathBuf};

#[derive(Clone)]
struct Case {
    command: &'static str,
    path: PathBuf,
    arguments: Vec<String>,
    expectation: Expectation,
    phrases: Vec<String>,
}

pub fn trials() -> Vec<Trial> {
    let compilers = support::compilers();
    let mut trials = Vec::new();
    for path in crate::programs(&support::tests().join("programs")) {
        let text = std::fs::read_to_string(&path).expect("a readable program");
        let mut cases = Vec::from_iter(text.lines().filter_map(|line| Case::of(&path, line)));
        let first = cases.first().unwrap_or_else(|| panic!("{} expects nothing", path.display()));
        if compilers.len() > 1
            && first.command == "check"
            && path.extension().is_some_and(|ending| ending == "c" || ending == "ll")
        {
            let with = |clang: &String| first.with(&["--clang", clang]);
            cases.extend(Vec::from_iter(compilers.iter().map(with)));
        }
        trials.extend(cases.into_iter().map(Case::trial));
    }
    trials.extend(benchmarks());
    trials
}

/// Each benchmark in C is correct at a small size, and one that never ends needs its fences. Those in
/// Rust are in `programs/loom`.
fn benchmarks() -> Vec<Trial> {
    const FENCED: [&str; 2] = [
        "--engine stateful -- -DN=2 -DUNFENCED => violation \"Weak step\"",
        "--engine stateful --model sc -- -DN=2 -DUNFENCED => ok",
    ];
    let (mut trials, root) = (Vec::new(), support::root());
    let programs = crate::programs(&root.join("benchmarks")).into_iter();
    for path in programs.filter(|path| path.extension().is_some_and(|it| it == "c")) {
        let text = std::fs::read_to_string(&path).expect("a readable program");
        if text.starts_with("// For GenMC") {
            continue;
        }
        let mut lines = match text.contains("endless.h") {
            true => vec!["--engine stateful -- -DN=2 => ok"],
            false => vec!["--strong-cas -- -DN=3 => ok"],
        };
        lines.extend(FENCED.into_iter().filter(|_| text.contains("DRAIN()")));
        for case in lines.into_iter().map(|line| Case::parse(&path, line)) {
            let file = path.strip_prefix(&root).unwrap_or(&path).display();
            trials.push(Trial::test(format!("{file} {}", case.arguments.join(" ")), move || {
                case.run()
            }));
        }
    }
    trials
}

impl Case {
    fn of(path: &Path, line: &str) -> Option<Self> {
        let line = line.strip_prefix("// ").or(line.strip_prefix("; "))?;
        let (command, rest) =
            ["check", "linearize"].into_iter().find_map(|it| Some((it, line.strip_prefix(it)?)))?;
        Some(Self { command, ..Self::parse(path, rest) })
    }

    fn parse(path: &Path, line: &str) -> Self {
        let (arguments, expected) = line.split_once("=>").expect("arguments => expectation");
        let mut parts = expected.split('"');
        let mut words = parts.next().unwrap_or_default().split_whitespace();
        Self {
            command: "check",
            path: path.to_owned(),
            arguments: arguments.split_whitespace().map(str::to_owned).collect(),
            expectation: Expectation {
                verdict: words.next().expect("a verdict").to_owned(),
                executions: words.next().map(|count| count.parse().expect("a count")),
            },
            phrases: parts.step_by(2).map(str::to_owned).collect(),
        }
    }

    fn with(&self, options: &[&str]) -> Self {
        let mut case = self.clone();
        case.arguments.splice(0..0, options.iter().map(|&option| option.to_owned()));
        case
    }

    fn trial(self) -> Trial {
        let name = format!("{} {}", crate::name(&self.path), self.arguments.join(" "));
        Trial::test(name.trim_end(), move || self.run())
    }

    fn run(&self) -> Result<(), Failed> {
        let kept = (!self.phrases.is_empty()).then(tempfile::tempdir).transpose()?;
        let kept = kept.as_ref().map(|it| it.path());
        let run = self.with(&["--json"]).execute(kept);
        self.expectation.met_by(&run)?;
        if let Some(source) = run.json()["error"]["client"].as_str() {
            self.run_client(source)?;
        }
        if self.phrases.is_empty() {
            return Ok(());
        }
        let run = self.execute(kept);
        let text = if run.status == Some(2) { run.stderr } else { run.stdout };
        match self.phrases.iter().find(|phrase| !text.contains(*phrase)) {
            Some(phrase) => Err(format!("`{phrase}` is not in:\n{text}").into()),
            None => Ok(()),
        }
    }

    /// Its first four arguments are `--spec` and `--ops`.
    fn run_client(&self, source: &str) -> Result<(), Failed> {
        let folder = tempfile::tempdir()?;
        let path =
            folder.path().join("client").with_extension(self.path.extension().unwrap_or_default());
        std::fs::write(&path, source)?;
        let verdict = self.expectation.verdict.replace("not-linearizable", "assertion");
        let (arguments, expectation) =
            (self.arguments[4..].to_vec(), Expectation { verdict, executions: None });
        Self { command: "check", path, arguments, expectation, phrases: Vec::new() }.run()
    }

    /// `kept` is a folder by which two runs share one compilation of Rust, which is slow.
    fn execute(&self, kept: Option<&Path>) -> Run {
        let mut command = crate::kept::weakmem(self.command, self.path.parent().expect("a folder"));
        if let Some(folder) = kept.filter(|_| std::env::var_os("RUSTC").is_none()) {
            command.env("RUSTC", support::tests().join("cases/rustc-once")).env("KEPT", folder);
        }
        // The limit turns a search that would not end into a failure. A case's own comes later, and wins.
        command.args(["--timeout", "300"]).args(self.path.file_name());
        Run::of(command.args(&self.arguments))
    }
}
