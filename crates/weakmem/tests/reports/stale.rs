//! A replay never passes for today's answer, however the files of its run were found.

use crate::replay::changes;
use crate::support::{self, Run};
use crate::{Bench, SB};
use serde_json::json;

const MODEL: &str = "include \"cos.cat\"\nacyclic po | rf | co | fr as sc\n";
const FAILING: &str = "#include <assert.h>\nint main(void) { assert(0); }\n";

impl Bench {
    /// Each file is edited in turn, and a replay must name it.
    #[track_caller]
    fn assert_compared(&self, command: &str, files: &[&str]) {
        let stale = || {
            let mut replay = support::weakmem(command, self.0.path());
            Run::of(replay.args(["--replay", "w.json", "--json"])).json()["stale"].take()
        };
        assert_eq!(stale(), json!(null));
        for file in files {
            let text = self.read(file);
            self.write(file, &format!("{text}\n"));
            assert_eq!(stale(), json!([format!("{file} has changed")]));
            self.write(file, &text);
        }
    }
}

#[test]
fn the_record_of_a_run_that_passed_is_inconclusive() {
    let bench = Bench::new();
    bench.run(0, &format!("litmus {SB} --report w.json"));
    let run = bench.run(3, "litmus --replay w.json --report w.sarif --report w.html");
    assert!(run.stdout.starts_with("inconclusive: a replay checks nothing"));
    assert!(bench.notifications("w.sarif").contains("a replay checks nothing"));
    assert_eq!(bench.json("w.sarif")["runs"][0]["properties"]["verdict"], "inconclusive");
    assert!(bench.read("w.html").contains("role=\"alert\">Inconclusive"));
    assert_eq!(bench.run(3, "litmus --replay w.html --json").json()["verdict"], "inconclusive");
}

#[test]
fn models_lists_and_folders_are_compared_wherever_they_were_found() {
    let bench = Bench::new();
    bench.write("models/mine.cat", "include \"part.cat\"\n");
    bench.write("models/part.cat", MODEL);
    bench.write("models/mine.cfg", "model mine.cat\n");
    let tests = ["tests/a.litmus", "tests/deep/b.litmus"];
    tests.iter().for_each(|it| bench.write(it, &bench.read("examples/rtl/tests/SB.litmus")));
    // It has no picture.
    bench.write(tests[1], &bench.read("examples/rtl/tests/MP.litmus"));
    bench.write("list", "tests\n");
    let models = ["models/mine.cat", "models/part.cat"];

    bench.run(0, "litmus -I models -conf mine.cfg @list --report w.json");
    bench.assert_compared("litmus", &[models, tests, ["list", "models/mine.cfg"]].concat());
    let design = "examples/uarch/store-buffer.uarch";
    bench.run(1, &format!("uarch {design} tests -I models --model mine.cat --report w.json"));
    bench.assert_compared("uarch", &[models, tests].concat());
    bench.write("tests/deep/new.litmus", "");
    assert!(bench.run(1, "uarch --replay w.json").stderr.contains("tests has changed"));

    // What a command writes is none of its inputs.
    let compare = "compare --allowed-by tso --forbidden-by sc --events 4 --out o";
    bench.run(1, compare);
    bench.run(1, &format!("{compare} --report w.json"));
    std::fs::remove_dir_all(bench.path("o")).unwrap();
    bench.assert_compared("compare", &[]);

    bench.write("a.c", FAILING);
    bench.write("flags", "-DA @more");
    bench.write("more", "-DB");
    bench.run(1, "check a.c -I models --model mine.cat --report w.json -- @flags");
    bench.assert_compared("check", &[models, ["flags", "more"]].concat());
}

#[test]
fn a_header_is_looked_for_beside_each_file_that_has_moved() {
    let bench = Bench::new();
    bench.write("tests/first.c", "int unused;");
    for folder in ["old", "new"] {
        bench.write(&format!("{folder}/a.c"), &format!("#include \"a.h\"\n{FAILING}"));
        bench.write(&format!("{folder}/a.h"), "");
    }
    bench.run(1, "check tests/first.c ./old/a.c --report w.json");
    assert_eq!(changes(&bench, "tests/first.c new/a.c"), [""; 0]);
    bench.write("new/a.h", "#define NDEBUG\n");
    assert_eq!(changes(&bench, "tests/first.c new/a.c"), ["new/a.h has changed"]);
}

#[test]
fn an_option_that_is_given_its_default_is_compared() {
    let bench = Bench::new();
    bench.write("a.c", FAILING);
    bench.run(1, "check a.c --engine stateful --report w.json");
    assert_eq!(changes(&bench, "--seed 0"), [""; 0]);
    assert_eq!(
        changes(&bench, "--engine stateless"),
        ["--engine changed from `stateful` to `stateless`"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_a_doubt() {
    use std::os::unix::ffi::OsStrExt;
    let (bench, name) = (Bench::new(), std::ffi::OsStr::from_bytes(b"caf\xe9.c"));
    std::fs::write(bench.0.path().join(name), FAILING).unwrap();
    Run::of(support::check(bench.0.path()).arg(name).args(["--report", "w.json"]));
    assert_eq!(
        changes(&bench, ""),
        ["caf\u{fffd}.c cannot be compared, since its name is not UTF-8"]
    );
}
