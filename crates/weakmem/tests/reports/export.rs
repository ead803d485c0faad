//! A witness as a litmus test, which `litmus` then runs.

use crate::{Bench, RACE};
use serde_json::Value;

/// The options of `check`, the model, and the models under which the execution cannot occur.
const WEAK: &[(&str, &str, &str)] = &[
    ("-- -DSHAPE=1", "rc11", "sc"),
    ("--model tso -- -DSHAPE=1", "tso", "sc"),
    ("--engine stateful -- -DSHAPE=1", "tso", "sc"),
    ("-- -DSHAPE=2", "rc11", "tso"),
    ("--model imm -- -DSHAPE=3", "imm", "rc11"),
    ("--model ra -- -DSHAPE=4", "ra", "tso"),
    ("--engine stateful -- -DSHAPE=5", "tso", "sc"),
];

impl Bench {
    #[track_caller]
    fn export(&self, line: &str) -> Value {
        self.run(1, &line.replacen(' ', " --json --report w.litmus ", 1)).json()
    }

    #[track_caller]
    fn simulate(&self, model: &str) -> Value {
        self.run(0, &format!("litmus w.litmus --json --model {model}")).json()["tests"][0].take()
    }
}

#[test]
fn the_condition_is_one_execution_which_a_stronger_model_forbids() {
    let bench = Bench::new();
    let programs = WEAK.iter().map(|it| (format!("check programs/shapes.c {}", it.0), it.1, it.2));
    for (line, model, stronger) in
        programs.chain([("prove examples/flags.rmm".to_owned(), "tso", "sc")])
    {
        bench.export(&line);
        assert_eq!(bench.simulate(model)["satisfying"], 1, "{line}: {}", bench.read("w.litmus"));
        assert_eq!(bench.simulate(stronger)["satisfying"], 0, "{line}: {}", bench.read("w.litmus"));
    }
}

#[test]
fn the_test_has_a_race_just_if_the_program_has() {
    let bench = Bench::new();
    let mut lines = Vec::from(
        [RACE, "check examples/deadlock.c", "check programs/long.c -- -DROUNDS=10"]
            .map(String::from),
    );
    lines.push(
        "linearize examples/libraries/michael_scott.c --spec queue --ops 4 -- -DBUG".to_owned(),
    );
    for file in bench.path("corpus/programs/c").read_dir().into_iter().flatten() {
        let file = format!("corpus/programs/c/{}", file.unwrap().file_name().display());
        lines
            .extend(bench.read(&file).contains("-DBUG ").then(|| format!("check {file} -- -DBUG")));
    }
    for line in lines {
        let is_race = bench.export(&line)["error"]["kind"] == "data-race";
        let test = bench.simulate("rc11");
        assert!(
            test["holds"] == true && (test["result"] == "Undef") == is_race,
            "{line}: {test:#}"
        );
    }
}

#[test]
fn a_test_that_another_command_has_made_is_exported_as_it_is() {
    let bench = Bench::new();
    for (line, model) in [
        ("compare --allowed-by tso --forbidden-by sc --events 4", "sc"),
        (
            "compare --allowed-by ra --forbidden-by rc11 --events 4 --only load.seq_cst,store.seq_cst",
            "rc11",
        ),
        ("monitor examples/traces/lost-invalidation.axe --model tso", "tso"),
    ] {
        bench.export(line);
        assert_eq!(bench.simulate(model)["observation"], "Never", "{line}");
    }
}

#[test]
fn a_run_that_passes_does_so_with_nothing_to_export() {
    let bench = Bench::new();
    let line = "uarch examples/uarch/store-buffer.uarch examples/rtl/tests/SB.litmus --model tso";
    let run = bench.run(0, &format!("{line} --report w.litmus"));
    assert!(run.stderr.contains("w.litmus is not written") && !bench.path("w.litmus").exists());
}

#[test]
fn what_no_test_can_state_is_refused_by_name_and_the_violation_stands() {
    let bench = Bench::new();
    bench.write(
        "kernel.c",
        "#include <assert.h>\n#include <lkmm.h>\nint x;\nint main(void) { assert(READ_ONCE(x)); }",
    );
    for (line, cause) in [
        ("programs/shapes.c -- -DSHAPE=6", "accesses of different sizes overlap in mixed"),
        ("programs/hostile.c", "no thread accesses memory that another writes"),
        ("kernel.c --model lkmm", "the kernel's `READ_ONCE`"),
    ] {
        let run = bench.run(1, &format!("check --report w.litmus {line}"));
        assert!(run.stderr.contains(cause) && run.stdout.starts_with("violation"), "{run:#?}");
        assert!(!bench.path("w.litmus").exists());
    }
}
