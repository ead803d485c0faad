//! Each command's witness is drawn, and can be shown again.

use crate::{BUGGY_DESIGN, Bench, list, sarif};
use serde_json::Value;

/// A command, its status, the kind of its error, and the labels of some arrows; `!` is a marked one.
const COMMANDS: &[(&str, i32, Option<&str>, &str)] = &[
    ("check examples/store_buffering.c --model imm", 1, Some("assertion"), "fr spawn join"),
    ("check examples/store_buffering.c --engine stateful", 1, Some("assertion"), "fr flush"),
    ("check examples/deadlock.c", 1, Some("deadlock"), "!blocked␣by"),
    (
        "linearize examples/libraries/herlihy_wing.c --spec queue --ops 3 -- -DBUG",
        1,
        Some("not-linearizable"),
        "rf co",
    ),
    ("prove examples/flags.rmm", 1, Some("assertion"), ""),
    ("litmus examples/litmus/store_buffering.litmus", 0, None, "po rf"),
    ("litmus examples/litmus/store_buffering.litmus --model sc", 0, None, "!po !fr rf"),
    ("compare --allowed-by tso --forbidden-by sc --events 4", 1, Some("models-differ"), "!po !fr"),
    (
        "mapping c11-x86 --from sc --to tso --events 4 --only *.relaxed",
        1,
        Some("wrong-mapping"),
        "!po !fr",
    ),
    (BUGGY_DESIGN, 1, Some("forbidden"), "rf fr"),
    (
        "uarch examples/uarch/store-buffer.uarch examples/rtl/tests/SB.litmus --model tso",
        0,
        None,
        "fr",
    ),
    (
        "stack mp.litmus --from rc11 --mapping c11-x86 --uarch examples/uarch/store-buffer-buggy.uarch",
        1,
        Some("forbidden"),
        "rf fr",
    ),
    (
        "rtl examples/rtl/quad/design.toml examples/rtl/tests/MP.litmus --model tso -D REORDER",
        1,
        Some("forbidden"),
        "",
    ),
    (
        "monitor examples/traces/lost-invalidation.axe --model tso --why",
        1,
        Some("forbidden"),
        "!rf !fr",
    ),
    (
        "protocol examples/protocols/buffers.m --model sc --no-reductions --cc clang",
        1,
        Some("forbidden"),
        "!po !fr",
    ),
    ("run sb.litmus --logs out --model sc", 1, Some("forbidden"), "!po !fr"),
];

const MP: &str = "C MP
{}
P0(atomic_int *x, atomic_int *y) {
  atomic_store_explicit(x, 1, memory_order_relaxed);
  atomic_store_explicit(y, 1, memory_order_release);
}
P1(atomic_int *x, atomic_int *y) {
  int r0 = atomic_load_explicit(y, memory_order_acquire);
  int r1 = atomic_load_explicit(x, memory_order_relaxed);
}
exists (1:r0=1 /\\ 1:r1=0)";

const SB: &str = "X86 SB
{}
 P0          | P1          ;
 MOV [x],$1  | MOV [y],$1  ;
 MOV EAX,[y] | MOV EAX,[x] ;
exists (0:EAX=0 /\\ 1:EAX=0)";

/// What a machine with store buffers would have printed.
fn write_log(bench: &Bench) {
    bench.write("sb.litmus", SB);
    bench.run(0, "run sb.litmus --emit out");
    let harness = bench.read("out/sb.c");
    let fingerprint = &harness.split_once(".fingerprint = \"").unwrap().1[..32];
    bench.write(
        "out/sb.log",
        &format!("weakmem-harness {fingerprint} cores 2\n3 near 0:EAX=0 1:EAX=0\nend\n"),
    );
}

#[test]
fn every_command_draws_its_witness_and_replays_it() {
    let bench = Bench::new();
    bench.write("mp.litmus", MP);
    write_log(&bench);
    for (number, &(line, status, kind, labels)) in COMMANDS.iter().enumerate() {
        let with = |options: &str| line.replacen(' ', &format!(" {options} "), 1);
        let first = bench.run(
            status,
            &with(&format!(
                "--report w.json --report w.html --report w.dot --report {number}.sarif"
            )),
        );
        let picture = &bench.json("w.json")["saved"]["pictures"][0];
        assert_eq!(picture["kind"].as_str(), kind, "{line}");
        assert!(
            list(&picture["nodes"]).len() >= 4 && list(&picture["columns"]).len() >= 2,
            "{line}"
        );
        assert!(!list(&bench.json("w.json")["saved"]["sources"]).is_empty(), "{line}");
        for label in labels.split_whitespace() {
            let (is_marked, label) =
                (label.starts_with('!'), label.trim_start_matches('!').replace('␣', " "));
            let is_it = |it: &Value| it["label"] == label && (it["marked"] == true) == is_marked;
            assert!(
                list(&picture["arrows"]).iter().any(is_it),
                "{line}: no {label} in {picture:#}"
            );
            assert!(bench.read("w.dot").contains(&label), "{line}");
        }
        let results = &bench.json(&format!("{number}.sarif"))["runs"][0]["results"];
        assert_eq!(results[0]["ruleId"].as_str(), kind, "{line}");

        let again = bench
            .run(if status == 0 { 3 } else { status }, &with("--replay w.html --report again.dot"));
        assert!(again.stderr.starts_with("note:"), "{line}: {again:#?}");
        if status == 0 {
            assert_eq!(again.stdout.split_once('\n').unwrap().1, first.stdout, "{line}");
            assert!(bench.read("again.dot").ends_with(&bench.read("w.dot")), "{line}");
        } else {
            assert_eq!(again.stdout, first.stdout, "{line}");
            assert_eq!(bench.read("again.dot"), bench.read("w.dot"), "{line}");
        }
        if kind == Some("not-linearizable") {
            let marked = list(&picture["nodes"]).iter().filter(|it| it["mark"].is_string());
            assert_eq!(Vec::from_iter(marked.map(|it| &it["column"])), [3, 3, 3]);
            assert!(bench.read("w.html").contains("<details open><summary>History"));
        }
    }
    sarif::assert_valid(
        &bench,
        &Vec::from_iter((0..COMMANDS.len()).map(|it| format!("{it}.sarif"))),
    );
}

#[test]
fn a_report_changes_nothing_that_is_printed() {
    let bench = Bench::new();
    for (status, line) in [
        (0, "litmus examples/litmus/store_buffering.litmus --model sc --json -o out"),
        (1, "monitor examples/traces/lost-invalidation.axe --model tso"),
        (1, "monitor examples/traces/lost-invalidation.axe --model tso --json"),
    ] {
        assert_eq!(bench.run(status, line), bench.run(status, &format!("{line} --report w.svg")));
        assert!(bench.read("w.svg").contains("node error"), "{line}");
    }
    assert_eq!(bench.path("out").read_dir().unwrap().count(), 1);
}

#[test]
fn a_command_with_no_witness_refuses_the_options() {
    let bench = Bench::new();
    bench.assert_refused(
        "models --report w.html",
        "`models` has no witness, so it takes no --report",
    );
    bench.assert_refused(
        "generate --model sc --events 2 --out o --replay w.json",
        "takes no --replay",
    );
    assert!(!bench.path("w.html").exists() && !bench.path("o").exists());
    for command in ["generate", "work", "models", "doctor", "completions", "man", "check"] {
        let help = bench.run(0, &format!("{command} --help")).stdout;
        assert_eq!([help.contains("--report"), help.contains("--replay")], [command == "check"; 2]);
    }
    bench.assert_refused("--report w.html models", "takes no --report");
    bench.run(0, "man --out man");
    assert!(!bench.read("man/weakmem-models.1").contains("replay"));
}
