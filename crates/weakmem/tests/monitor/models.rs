//! The tables, built in or made from cat files, held to the cat evaluator.

use crate::support;
use weakmem::command::supervise;
use weakmem::simulator::{BuiltIn, Setup};
use weakmem::traces::{Judge, Trace};
use weakmem_bench::machine::{Machine, Order, short_trace};

fn judge(name: &str) -> Judge {
    Judge::new(name, Setup::default()).unwrap()
}

fn own(name: &str) -> String {
    support::tests().join(format!("monitor/models/{name}.cat")).to_string_lossy().into_owned()
}

fn with_a_deep_stack(work: impl FnOnce() + Send + 'static) {
    supervise::spawn(work).unwrap().join().unwrap();
}

/// Too long to be run as a litmus test.
fn long_trace() -> Trace {
    let machine = Machine { order: Order::Sc, ..Machine::plain(500, 4) };
    Trace::parse("long.axe", &machine.trace(&mut fastrand::Rng::with_seed(1))).unwrap()
}

/// Shapes that random traces seldom have: they need a dependency, forwarding or both.
const DELICATE: [&str; 6] = [
    "0: { v0 == 0; v0 := 1 } @ 1:2\n0: v1 := 1 @ 3:\n1: v1 == 1\n1: sync\n1: v0 == 0",
    "0: { v0 == 0; v0 := 1 }\n0: v0 == 1 @ 1:2\n0: v1 := 1 @ 3:\n1: v1 == 1\n1: sync\n1: v0 == 0",
    "0: v0 := 1\n0: { v0 == 1; v0 := 2 } @ 1:2\n0: v1 := 1 @ 3:\n1: v1 == 1\n1: sync\n1: v0 == 0",
    "0: v0 := 1\n0: sync\n0: v1 := 1\n1: v1 == 1 @ 1:2\n1: v2 == 0 @ 3:9\n1: v0 == 0",
    "0: v0 == 1\n0: v0 == 1 @ 1:2\n0: v1 := 1 @ 3:\n1: v1 == 1\n1: sync\n1: v0 := 1\n2: v0 := 1",
    "0: v0 := 1\n0: v0 == 1\n0: v1 == 0\n1: v1 := 1\n1: v1 == 1\n1: v0 == 0",
];

/// Also on mixed sizes, if `is_mixed`.
fn assert_agrees_with_its_cat_file(name: &str, is_mixed: bool) {
    let (judge, mut answers) = (judge(name), [0, 0]);
    assert_eq!(judge.allows(&long_trace(), &|| false), Ok(Some(true)), "{name}");
    let seeds = if std::env::var_os("WEAKMEM_SLOW").is_some() { 10_000 } else { 120 };
    for text in (0..seeds).map(|seed| short_trace(seed, 10)).chain(DELICATE.map(String::from)) {
        let trace = Trace::parse("t.axe", &text).unwrap();
        let (Ok(found), Ok(test)) = (judge.allows(&trace, &|| false), judge.litmus(&trace)) else {
            continue;
        };
        if is_mixed || !text.contains("mask") {
            assert_eq!(
                found,
                Some(judge.simulate(&test).unwrap()),
                "under {name}:\n{text}\n{test}"
            );
            answers[usize::from(found == Some(true))] += 1;
        }
    }
    assert!(answers.iter().all(|&it| it > 5), "{name}: {answers:?}");
}

#[test]
fn the_built_in_tables_agree_with_the_cat_files() {
    with_a_deep_stack(|| {
        for name in ["sc", "tso", "wmo", "riscv", "armv8"] {
            assert_agrees_with_its_cat_file(name, name != "riscv");
        }
    });
}

#[test]
fn a_cat_file_of_the_usual_shape_gets_a_table_that_agrees_with_it() {
    with_a_deep_stack(|| {
        let folder = tempfile::tempdir().unwrap();
        let saved = ["sc", "tso", "pso", "wmo", "riscv", "armv8"].map(|name| {
            let path = folder.path().join(format!("my-{name}.cat"));
            std::fs::write(&path, BuiltIn::named(name).unwrap().cat.text).unwrap();
            path.to_string_lossy().into_owned()
        });
        for name in ["ibm", "closed", "loose", "coherent"].map(own).into_iter().chain(saved) {
            assert_agrees_with_its_cat_file(&name, false);
        }
    });
}

#[test]
fn a_cat_file_of_another_shape_judges_short_traces_and_refuses_long_ones() {
    with_a_deep_stack(|| {
        let passing = "0: v0 := 1\n0: v1 := 1\n1: v1 == 1\n1: v0 == 0";
        for (name, is_allowed, cause) in
            [("causal", false, "`po-loc | rf | co | fr`"), ("far", true, "one acyclic union")]
        {
            let judge = judge(&own(name));
            assert_eq!(
                judge.allows(&Trace::parse("t", passing).unwrap(), &|| false),
                Ok(Some(is_allowed))
            );
            let refusal = judge.allows(&long_trace(), &|| false).unwrap_err().to_string();
            assert!(refusal.starts_with("long.axe:65: ") && refusal.contains(cause), "{refusal}");
        }
    });
}

#[test]
fn a_cat_file_gets_a_table_only_if_its_coherence_order_has_both_ends() {
    with_a_deep_stack(|| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("m.cat");
        let stale = Trace::parse("t", "0: v0 := 1\n0: v0 == 0").unwrap();
        for (base, is_loose) in [("loc & (W \\ FW) * FW", true), ("co0", false), ("pco", false)] {
            let head = format!("include \"cross.cat\"\nwith co from generate_orders(W, {base})");
            std::fs::write(&path, head + "\nacyclic po | rf | co | (rf^-1; co)").unwrap();
            let judge = judge(path.to_str().unwrap());
            assert_eq!(judge.allows(&stale, &|| false), Ok(Some(is_loose)), "{base}");
            assert_eq!(judge.allows(&long_trace(), &|| false).is_err(), is_loose, "{base}");
        }
    });
}
