//! `weakmem protocol`. Each search compiles C, so most of them need `WEAKMEM_SLOW=1`.

#[allow(dead_code, reason = "other test crates use the rest")]
#[path = "../support/mod.rs"]
mod support;

mod class;
mod examples;
mod random;
mod runs;

use serde_json::Value;
use support::Run;

fn is_slow() -> bool {
    std::env::var_os("WEAKMEM_SLOW").is_some()
}

/// A model as `m.m`, in a folder of its own.
struct File {
    folder: tempfile::TempDir,
    text: String,
}

impl File {
    fn new(text: &str) -> File {
        let folder = tempfile::Builder::new().prefix("p é;\"[l] ").tempdir().unwrap();
        std::fs::write(folder.path().join("m.m"), text).unwrap();
        File { folder, text: text.to_owned() }
    }

    /// One of `examples/protocols`.
    fn example(name: &str) -> File {
        let path = support::root().join("examples/protocols").join(name);
        File::new(&std::fs::read_to_string(path).unwrap())
    }

    /// The smallest example: one memory, and a buffer of one store for each core.
    fn small() -> File {
        File::example("buffers.m")
    }

    /// Replaces the only occurrence.
    #[track_caller]
    fn edit(self, old: &str, new: &str) -> File {
        assert_eq!(self.text.matches(old).count(), 1, "`{old}`");
        File::new(&self.text.replace(old, new))
    }

    fn and(self, more: &str) -> File {
        File::new(&format!("{}{more}\n", self.text))
    }

    /// The number of the first line that has `part`.
    #[track_caller]
    fn line(&self, part: &str) -> usize {
        self.text.lines().position(|line| line.contains(part)).expect(part) + 1
    }

    fn run(&self, arguments: &str) -> Run {
        let mut command = support::weakmem("protocol", self.folder.path());
        // Without optimisation, clang takes half the time of gcc.
        command.args(["m.m", "--jobs", "1", "--cc", &support::compilers()[0]]);
        Run::of(command.args(arguments.split_whitespace()))
    }

    /// The report, after a look at the verdict and its exit status.
    #[track_caller]
    fn report(&self, arguments: &str, verdict: &str) -> Value {
        let run = self.run(&format!("{arguments} --json"));
        let status = ["ok", "violation", "", "inconclusive"].iter().position(|&it| it == verdict);
        assert_eq!(run.json()["verdict"], verdict, "{arguments}: {}{}", run.stdout, run.stderr);
        assert_eq!(run.status, status.map(|it| it as i32));
        run.json()
    }

    /// The error of a run that the model forbids, after `weakmem litmus` has forbidden its test.
    #[track_caller]
    fn refutation(&self, model: &str, arguments: &str) -> Value {
        let report =
            self.report(&format!("--model {model} --litmus t.litmus {arguments}"), "violation");
        assert_eq!(report["error"]["kind"], "forbidden", "{arguments}: {report:#}");
        self.assert_test_is_forbidden(model);
        report["error"].clone()
    }

    #[track_caller]
    fn assert_test_is_forbidden(&self, model: &str) {
        let mut litmus = support::weakmem("litmus", self.folder.path());
        let run = Run::of(litmus.args(["-model", model, "t.litmus"]));
        assert!(run.stdout.contains(" Never 0 "), "{run:?}");
    }

    /// It is refused at the first line that has `place`, with a message that has `words`.
    #[track_caller]
    fn assert_refused(&self, place: &str, words: &str) {
        let run = self.run("--model tso");
        assert_eq!(run.status, Some(2), "{words}: {run:?}");
        let start = format!("error: m.m:{}: ", self.line(place));
        assert!(
            run.stderr.contains(&start) && run.stderr.contains(words),
            "{start}{words}: {run:?}"
        );
    }
}
