//! `--report` and `--replay`, as users run them.

mod browser;
mod commands;
mod export;
mod files;
mod gaps;
mod page;
mod replay;
mod sarif;
mod stale;
#[path = "../support/mod.rs"]
#[allow(dead_code, reason = "other test crates use the rest")]
mod support;

use serde_json::Value;
use std::path::PathBuf;
use support::Run;
use tempfile::TempDir;

const RACE: &str = "check examples/message_passing.c";
const BUGGY_DESIGN: &str =
    "uarch examples/uarch/store-buffer-buggy.uarch examples/rtl/tests/MP.litmus --model tso";

const SB: &str = "examples/litmus/store_buffering.litmus";
/// A violation that needs no compiler.
const PROOF: &str = "prove examples/flags.rmm";

/// A folder to run in, with links to `examples`, `programs` and `corpus`.
struct Bench(TempDir);

impl Bench {
    fn new() -> Bench {
        let bench = Bench(tempfile::tempdir().unwrap());
        let (root, programs) = (support::root(), support::tests().join("reports/programs"));
        for (link, to) in [
            ("examples", root.join("examples")),
            ("programs", programs),
            ("corpus", root.join("../shared/corpus")),
        ] {
            std::os::unix::fs::symlink(to, bench.path(link)).unwrap();
        }
        bench
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn write(&self, file: &str, text: &str) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), text).unwrap();
    }

    #[track_caller]
    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap()
    }

    #[track_caller]
    fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.read(file)).unwrap()
    }

    /// Words have spaces between them, and `␣` is a space within one.
    #[track_caller]
    fn run(&self, status: i32, line: &str) -> Run {
        let mut words = line.split_whitespace().map(|it| it.replace('␣', " "));
        let run = Run::of(support::weakmem(&words.next().unwrap(), self.0.path()).args(words));
        assert_eq!(run.status, Some(status), "{line}: {run:#?}");
        run
    }

    /// The notifications of a log, which must say that the run has failed just if it has some.
    #[track_caller]
    fn notifications(&self, file: &str) -> String {
        let invocation = &self.json(file)["runs"][0]["invocations"][0];
        let notes = list(&invocation["toolExecutionNotifications"]);
        assert_eq!(invocation["executionSuccessful"], notes.is_empty());
        notes.iter().map(|it| it["message"]["text"].to_string()).collect()
    }

    #[track_caller]
    fn assert_refused(&self, line: &str, cause: &str) {
        let run = self.run(2, line);
        assert!(run.stderr.contains(cause) && run.stdout.is_empty(), "{line}: {run:#?}");
    }
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}
