//! The examples, and their buggy twins.

use crate::{File, is_slow};

const CORRECT: [(&str, &str); 3] = [("lazy.m", "tso"), ("mesi.m", "tso"), ("msi.m", "sc")];

/// With the number of accesses in the shortest cycle.
const BUGS: [(&str, &str, &str, usize); 10] = [
    ("lazy.m", "tso", "KEEP_ON_MISS", 4),
    ("lazy.m", "tso", "WEAK_FENCE", 4),
    ("lazy.m", "tso", "STORE_UNDER_MISS", 4),
    ("mesi.m", "tso", "REORDER", 4),
    ("mesi.m", "tso", "FORWARD_OLDEST", 2),
    ("mesi.m", "tso", "WEAK_FENCE", 4),
    ("mesi.m", "tso", "STAY_EXCLUSIVE", 4),
    ("msi.m", "sc", "LOSE_INVALIDATION", 4),
    ("msi.m", "sc", "EARLY_ACK", 4),
    ("msi.m", "sc", "LOSE_WRITE_BACK", 2),
];

#[test]
fn a_protocol_with_stale_loads_provides_tso_by_its_patterns() {
    let report = File::example("lazy.m").report("--model tso", "ok");
    assert_eq!(report["bounds"], serde_json::json!(["2 cores", "2 addresses"]));
    assert!(report["states"]["patterns"].as_u64() > report["states"]["progress"].as_u64());
}

#[test]
fn the_correct_examples_provide_their_models_with_three_caches() {
    for (name, model) in CORRECT.into_iter().filter(|_| is_slow()) {
        let report = File::example(name).report(&format!("--model {model} -D CACHES=3"), "ok");
        assert_eq!(report["cores"], 3);
    }
}

#[test]
fn store_buffers_break_sc_and_the_report_reads_as_recorded() {
    let file = File::small();
    let run = file.run("--model sc --litmus t.litmus");
    assert_eq!(run.status, Some(1));
    file.assert_test_is_forbidden("sc");
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn the_examples_for_tso_do_not_provide_sc() {
    for name in ["lazy.m", "mesi.m"].into_iter().filter(|_| is_slow()) {
        let error = File::example(name).refutation("sc", "");
        let edges =
            error["cycle"].as_array().unwrap().iter().map(|it| it["edge"].as_str().unwrap());
        assert_eq!(Vec::from_iter(edges), ["po", "fr", "po", "fr"]);
    }
}

#[test]
fn each_planted_bug_shows_in_the_loads_of_a_run() {
    let count = if is_slow() { BUGS.len() } else { 1 };
    for (name, model, bug, length) in BUGS.into_iter().take(count) {
        let error = File::example(name).refutation(model, &format!("-D {bug}"));
        assert_eq!(error["cycle"].as_array().unwrap().len(), length, "{name} {bug}");
        assert_eq!(error["needs_co"], false, "{name} {bug}");
    }
}

#[test]
fn a_write_back_that_is_lost_shows_at_one_address() {
    let error = File::example("msi.m").refutation("sc", "-D LOSE_WRITE_BACK -D ADDRESSES=1");
    let rules = error["trace"].as_array().unwrap().iter().map(|it| &it["rule"]);
    assert!(rules.into_iter().any(|it| it == "take a write-back"));
}

#[test]
fn the_manual_shows_the_smallest_example_as_it_is() {
    let manual = std::fs::read_to_string(crate::support::root().join("docs/protocol.md")).unwrap();
    assert!(manual.contains(File::small().text.split_once("\n\n").unwrap().1));
}
