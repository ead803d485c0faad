//! `weakmem monitor`, as a user runs it.

mod models;
#[allow(dead_code, reason = "it is shared with other tests")]
#[path = "../support/mod.rs"]
mod support;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use support::Run;

const EXAMPLE: &str = "examples/traces/lost-invalidation.axe";
const BUFFERING: &str = "0: v0 := 1\n0: v1 == 0\n1: v1 := 1\n1: v0 == 0\ncheck\n";

fn start(words: &[&str]) -> Child {
    let mut command = support::weakmem("monitor", &support::root());
    command
        .args(words)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn run(words: &[&str], input: &str) -> Run {
    let mut child = start(words);
    // It may refuse its arguments before it reads.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap().into()
}

#[test]
fn each_trace_of_a_pipe_is_answered_before_the_next_is_sent() {
    let mut child = start(&["-", "--model", "SC"]);
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut answers = BufReader::new(output).lines();
    for (trace, answer) in
        [("0: v0 == 0\ncheck\n# next\n", "OK"), (BUFFERING, "NO"), ("check\n", "OK")]
    {
        input.write_all(trace.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_pipe_that_stays_open_ends_inconclusive_at_the_time_limit() {
    let mut child = start(&["-", "--model", "tso", "--timeout", "0.2", "--json"]);
    let _input = child.stdin.take();
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!((run.status, &run.json()["verdict"]), (Some(3), &"inconclusive".into()));
}

#[test]
fn why_shows_a_part_its_cycles_and_a_test() {
    let writes = "0: v0 := 1\n0: v1 := 1\n1: v0 := 2\n1: v2 := 1\n2: v2 == 1\n2: v0 == 1\n\
                  3: v1 == 1\n3: v0 == 2\ncheck\n0: { v0 == 0; v0 := 1 }\n1: { v0 == 0; v0 := 2 }\ncheck\n\
                  0: v0 := 1\n0: v1 := 1\n0: v0 := 1\n1: v1 == 1\n1: v0 == 0\ncheck\n\
                  0: v0 := 0x0101 mask 3\n1: v0 == 0x0100 mask 3\n1: v0 == 0 mask 1\ncheck";
    let runs = [
        run(&[EXAMPLE, "--model", "riscv", "--why"], ""),
        run(&["-", "--model", "sc", "--why"], writes),
    ];
    assert!(runs.iter().all(|it| it.status == Some(1) && it.stderr.is_empty()), "{runs:?}");
    insta::assert_snapshot!(runs.map(|it| it.stdout).concat());
}

#[test]
fn the_test_of_an_explanation_is_forbidden_under_the_same_model() {
    let folder = tempfile::tempdir().unwrap();
    for model in ["sc", "tso", "pso", "wmo", "riscv", "armv8"] {
        let report = run(&[EXAMPLE, "--model", model, "--why", "--json"], "").json();
        assert_eq!(
            (&report["verdict"], &report["traces"][0]["allowed"]),
            (&"violation".into(), &false.into())
        );
        let why = &report["traces"][0]["why"];
        assert_eq!(run(&["-", "--model", model], why["trace"].as_str().unwrap()).stdout, "NO\n");
        std::fs::write(folder.path().join("t.litmus"), why["litmus"].as_str().unwrap()).unwrap();
        let litmus =
            Run::of(support::weakmem("litmus", folder.path()).args(["--model", model, "t.litmus"]));
        assert!(litmus.stdout.contains(" Never 0 "), "{model}: {litmus:?}");
    }
}

#[test]
fn times_can_be_ignored() {
    let run = run(&[EXAMPLE, "--model", "wmo", "-i"], "");
    assert_eq!((run.status, run.stdout.as_str()), (Some(0), "OK\n"));
}

#[test]
fn bad_input_is_refused_after_the_answers_so_far() {
    for (words, input, answers, cause) in [
        (
            ["-", "--model", "tso"],
            format!("{BUFFERING}0: v0 == 3\n"),
            "OK\n",
            "<standard input>:6: nobody stores 3",
        ),
        (
            ["-", "--model", "sc"],
            format!("{BUFFERING}0: M[0] :"),
            "NO\n",
            "<standard input>:6: expected `==` or `:=`",
        ),
        (["-", "--model", "sc"], "# nothing\n".into(), "", "there is no trace"),
        (["-", "--model", "pow"], BUFFERING.into(), "", "`pow` is no model for traces"),
        (["none.axe", "--model", "sc"], String::new(), "", "none.axe: cannot read it"),
    ] {
        let run = run(&words, &input);
        assert!(
            run.status == Some(2) && run.stdout == answers && run.stderr.contains(cause),
            "{run:?}"
        );
    }
}

#[test]
fn a_litmus_test_stands_for_a_trace_only_if_it_says_all_that_the_trace_does() {
    let folder = tempfile::tempdir().unwrap();
    let model = |name: &str, axioms: &str| {
        let path = folder.path().join(name);
        let text = format!("include \"cos.cat\"\nacyclic po-loc | rf | co | fr\n{axioms}");
        std::fs::write(&path, text).unwrap();
        path.to_string_lossy().into_owned()
    };
    let order = "acyclic addr | po; [MFENCE]; po | rfe | co | fr";
    let (usual, unusual) = (model("a.cat", order), model("b.cat", &format!("{order}\n~empty po")));
    let timed = "0: v0 := 1\n0: sync\n0: v1 := 1\n1: v1 == 1 @ 1:2\n1: v0 == 0 @ 3:4";
    let torn = "0: v0 := 0x200 mask 2\n0: v0 := 0x303 mask 3\n1: v0 == 0x203 mask 3";
    for (model, trace, status, words) in [
        (&usual[..], timed, 1, "no litmus test: tests for x86 cannot state"),
        (&unusual, timed, 2, "tests for x86 cannot state"),
        ("riscv", torn, 1, "no litmus test: the model lets the bytes"),
        (&unusual, torn, 2, ":2: this access overlaps another in part"),
        (
            &model("c.cat", "acyclic po; [DMB.ISH]; po | rfe | co | fr"),
            timed,
            0,
            "`sync` orders nothing",
        ),
    ] {
        let run = run(&["-", "--model", model, "--why"], trace);
        assert!(
            run.status == Some(status) && (run.stdout.clone() + &run.stderr).contains(words),
            "{run:?}"
        );
    }
}
