//! `check --weaken`. Its oracle is the same weakening, made in the text and compiled. Each compilation
//! of C++ or Rust takes a second, so all of theirs are made only with `WEAKMEM_SLOW=1`.

use crate::Bench;
use crate::support::Run;
use serde_json::Value;

/// In C and C++, and in Rust.
const SPELLINGS: [[&str; 2]; 5] = [
    ["relaxed", "Relaxed"],
    ["acquire", "Acquire"],
    ["release", "Release"],
    ["acq_rel", "AcqRel"],
    ["seq_cst", "SeqCst"],
];

impl Bench {
    pub fn weaken(&self, words: &str) -> Run {
        Run::of(&mut self.command("check", &format!("--weaken {words}")))
    }
}

/// A source with one weakening made.
fn weakened(source: &str, is_rust: bool, weakening: &Value) -> String {
    let spell = |side| {
        SPELLINGS.iter().find(|it| weakening[side] == it[0]).map(|it| it[usize::from(is_rust)])
    };
    let mut lines = Vec::from_iter(source.lines().map(String::from));
    let line = &mut lines[weakening["line"].as_u64().unwrap() as usize - 1];
    *line = line.rsplit("// = ").next().unwrap().to_owned();
    let from = spell("from").unwrap();
    let at = if weakening["operation"] == "failure" { line.rfind(from) } else { line.find(from) };
    let at = at.unwrap_or_else(|| panic!("no {from} in {line}"));
    match spell("to") {
        Some(to) => line.replace_range(at..at + from.len(), to),
        None => line.clear(),
    }
    lines.join("\n")
}

/// Holds every so many weakenings against the text, and gives a line for each of all.
fn held(name: &str, flags: &str, stride: usize) -> String {
    let stride = if std::env::var_os("WEAKMEM_SLOW").is_some() { 1 } else { stride };
    let (file, copy) = (format!("weaken/{name}"), format!("weaken/weak_{name}"));
    let bench = Bench::programs(&[&file]);
    let (run, source) = (bench.weaken(&format!("{file} --json -- {flags}")), bench.read(&file));
    let report = run.json();
    assert_eq!((run.status, &report["verdict"]), (Some(0), &"ok".into()), "{run:?}");
    let all = report["weakenings"].as_array().unwrap();
    for weakening in all.iter().step_by(stride) {
        bench.write(&copy, weakened(&source, name.ends_with(".rs"), weakening));
        let oracle = Run::of(&mut bench.command("check", &format!("{copy} --json -- {flags}")));
        let result = match oracle.status {
            Some(0) => "passes",
            Some(1) => "caught",
            _ => panic!("{weakening}: {oracle:?}"),
        };
        assert_eq!(weakening["result"], result, "{weakening}");
        assert_eq!(weakening["cause"], oracle.json()["error"]["kind"], "{weakening}");
    }
    let line = |it: &Value| {
        assert_eq!(it["file"], file);
        let text = source.lines().nth(it["line"].as_u64().unwrap() as usize - 1).unwrap();
        let words = ["operation", "from", "to", "cause"].map(|key| it[key].as_str().unwrap_or("-"));
        format!("{:34}{}\n", words.join(" "), text.split("//").next().unwrap().trim())
    };
    all.iter().map(line).collect()
}

#[test]
fn each_order_in_c_counts_where_it_is_given_and_fares_as_in_the_text() {
    insta::assert_snapshot!(held("ways.c", "-DPART=1", 1) + &held("ways.c", "-DPART=2", 1));
}

#[test]
fn each_order_in_cpp_counts_where_it_is_given_and_fares_as_in_the_text() {
    insta::assert_snapshot!(held("ways.cpp", "", 16));
}

#[test]
fn each_order_in_rust_counts_where_it_is_given_and_fares_as_in_the_text() {
    insta::assert_snapshot!(held("ways.rs", "", 16));
}

#[test]
fn a_header_that_is_installed_with_the_system_s_is_weakened_too() {
    let head = "#line 7 \"/usr/include/flag.h\"\n\
        static void raise_flag(void) { atomic_store_explicit(&flag, 1, memory_order_release); }\n\
        #line 1 \"a.c\"";
    let run = Bench::publishing(head, "raise_flag();").weaken("a.c");
    let line = "/usr/include/flag.h:7  store, release to relaxed  caught (data-race)\n";
    assert!(run.stdout.contains(line) && run.stdout.contains("Caught: 2 of 2 weak"), "{run:?}");
}

#[test]
fn the_stateful_engine_and_the_general_checker_catch_what_their_models_can() {
    let bench = Bench::programs(&["weaken/ways.c"]);
    let caught = |words: &str| {
        bench.weaken(&format!("weaken/ways.c --json {words}")).json()["totals"]["caught"].clone()
    };
    // Under x86's model only the two full fences matter, with two weakenings each.
    assert_eq!(caught("--engine stateful -- -DPART=2"), 4);
    assert_eq!(caught("--model imm -- -DPART=1"), caught("-- -DPART=1"));
}

#[test]
fn a_program_that_fails_has_its_usual_report() {
    let bench = Bench::example("message_passing.c");
    let usual = Run::of(&mut bench.command("check", "message_passing.c"));
    assert_eq!((usual.status, &bench.weaken("message_passing.c")), (Some(1), &usual));
}

/// With a weakening after which `main` runs `then`, since both threads have read 0.
fn buffering(then: &str) -> Bench {
    let bench = Bench::programs(&[]);
    let text = format!(
        "#include <stdatomic.h>\n#include \"include/pair.h\"\natomic_int x, y, n; int a, b;\n\
         static void left(void) {{ x = 1; a = y; }}\nstatic void right(void) {{ y = 1; b = x; }}\n\
         void *malloc(unsigned long);\nint socket(int, int, int), __VERIFIER_nondet_bool(void);\n\
         int main(void) {{ run_both(); if (!a && !b) {then} }}\n"
    );
    bench.write("a.c", text);
    bench
}

#[test]
fn a_weakening_whose_search_is_cut_neither_passes_nor_changes_the_verdict() {
    for (then, cause) in
        [("return !malloc(1L << 32);", "allocation"), ("socket(0, 0, 0);", "unsupported")]
    {
        let run = buffering(then).weaken("a.c --json");
        let (report, totals) = (run.json(), r#"{"caught":0,"passes":0,"cut":4,"untried":0}"#);
        assert_eq!((run.status, report["totals"].to_string()), (Some(0), totals.into()), "{run:?}");
        assert_eq!(report["weakenings"][0]["cause"], cause);
    }
}

#[test]
fn a_limit_amid_the_weakenings_makes_the_run_inconclusive() {
    let bench = buffering("for (int i = 0; i < 60; i++) n += __VERIFIER_nondet_bool();");
    let run = bench.weaken("a.c --json --timeout 1.5");
    let report = run.json();
    assert_eq!((run.status, &report["verdict"]), (Some(3), &"inconclusive".into()), "{run:?}");
    assert_eq!(report["reason"], "timeout");
    // On a slow machine the limit may come before any is known.
    if let Some(first) = report["weakenings"].get(0) {
        assert!(report["message"].as_str().unwrap().starts_with("the program passes, but"));
        assert_eq!((&first["result"], &report["totals"]["untried"]), (&"cut".into(), &3.into()));
    }
}

#[test]
fn what_cannot_be_weakened_is_refused_by_name() {
    let bench = Bench::example("message_passing.c");
    for (words, name) in
        [("--model lkmm", "lkmm"), ("--sample 9", "--sample"), ("--checkpoint c", "--checkpoint")]
    {
        let run = bench.weaken(&format!("message_passing.c {words}"));
        let names_both = run.stderr.contains(name) && run.stderr.contains("--weaken");
        assert!(run.status == Some(2) && names_both, "{run:?}");
    }
}

#[test]
fn orders_on_one_line_have_columns_and_those_that_the_model_ignores_are_marked() {
    let bench = buffering("*(volatile int *)0 = 0;");
    let text = |model: &str| bench.weaken(&format!("a.c --model {model}")).stdout;
    let marks = |model: &str| text(model).matches("passes (ignored by the model)").count();
    assert_eq!(["rc11", "tso", "sc"].map(marks), [0, 2, 4]);
    let text = text("tso");
    assert!(text.contains("a.c:4:28  store, seq_cst to release  caught"), "{text}");
    assert!(text.contains("a.c:4:37  load, seq_cst to acquire   passes (ignored"), "{text}");
}
