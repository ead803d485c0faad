//! The ways in which each language writes an order, and the edit that each gets.

use crate::Bench;
use insta::assert_snapshot;

#[test]
fn orders_in_c_are_edited_where_they_are_chosen() {
    let (bench, words) = (
        Bench::programs(&["spellings.c"]),
        "spellings.c -- -Iinclude -DFROM_FLAG=memory_order_relaxed",
    );
    assert_snapshot!(bench.mend(words));
    assert!(bench.passes(words));
}

#[test]
fn operators_in_c_become_calls() {
    let (bench, words) = (Bench::programs(&["operators.c"]), "operators.c -- -Iinclude");
    assert_snapshot!(bench.mend(&format!("--relax {words}")));
    let again = bench.repair(&format!("--relax --json {words}")).json();
    assert_eq!(again["repairs"], serde_json::json!([[]]));
    let line = again["left_alone"]
        .as_array()
        .and_then(|it| it.first().filter(|_| it.len() == 1)?["line"].as_u64());
    assert!(
        bench.read("operators.c").lines().nth(line.unwrap() as usize - 1).unwrap().contains("*= 3")
    );
}

#[test]
fn a_fence_is_strengthened_weakened_or_removed() {
    let bench = Bench::programs(&["fences.c"]);
    assert_snapshot!("strengthened_fence", bench.mend("fences.c -- -Iinclude"));
    assert_snapshot!("weakened_fences", bench.mend("--relax fences.c -- -Iinclude -DSTRONG"));
}

#[test]
fn orders_that_pass_through_memory_or_a_condition_are_found() {
    let (bench, words) =
        (Bench::programs(&["indirect.c", "second.c"]), "indirect.c second.c -- -Iinclude");
    assert_snapshot!(bench.mend(words));
    assert!(bench.passes(words));
}

#[test]
fn a_template_in_cpp_is_mended_once_for_all_its_instances() {
    assert_snapshot!(Bench::programs(&["members.cpp"]).mend("members.cpp -- -DWEAK"));
}

#[test]
fn default_arguments_and_operators_in_cpp_get_orders() {
    assert_snapshot!(Bench::programs(&["members.cpp"]).mend("--relax members.cpp"));
}

#[test]
fn rust_is_mended_across_its_modules() {
    assert_snapshot!(Bench::programs(&["weak.rs", "slots.rs"]).mend("weak.rs"));
}

#[test]
fn relaxed_rust_imports_what_it_uses_and_no_more() {
    assert_snapshot!(Bench::programs(&["strong.rs"]).mend("--relax strong.rs"));
}
