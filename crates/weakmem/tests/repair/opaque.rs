//! Orders that are kept in memory, returned or branched on.

use crate::Bench;
use serde_json::json;

#[test]
fn wrappers_that_assert_on_their_orders_take_few_checks() {
    let bench = Bench::programs(&["asserting.c"]);
    let report = bench.repair("asserting.c --json -- -Iinclude").json();
    assert!(report["cost"] == 8 && report["doubt"].is_string(), "{report}");
    assert!(report["checks"].as_u64() < Some(150), "{report}");
}

#[test]
fn an_order_in_memory_stays_legal_for_all_that_read_it() {
    let left = "policy.order = memory_order_relaxed;\n\
        if (!atomic_load_explicit(&flag, policy.order)) atomic_store_explicit(&flag, 1, policy.order);";
    let bench = Bench::publishing("struct { memory_order order; } policy;", left);
    let changes = &bench.repair("a.c --json").json()["repairs"][0];
    assert_eq!(
        [&changes[0]["from"], &changes[0]["to"], &changes[1]],
        [&json!(null), &json!("release"), &json!(null)]
    );
}

#[test]
fn a_store_that_is_chosen_by_a_switch_is_not_given_acquire() {
    let head = "static void put(memory_order order) {\n    switch (order) {\n\
        case memory_order_relaxed: atomic_store_explicit(&flag, 1, memory_order_relaxed); break;\n\
        default: flag = 1;\n    }\n}";
    let bench = Bench::publishing(head, "put(memory_order_seq_cst);");
    bench.mend("--relax a.c");
    assert!(bench.read("a.c").contains("put(memory_order_seq_cst);"));
}

#[test]
fn a_signal_fence_is_not_weakened_and_hides_nothing_that_is_left_alone() {
    let head = "static void put(memory_order order) {\n\
        atomic_signal_fence(order); atomic_store_explicit(&flag, 1, order); }";
    let left = "__sync_fetch_and_add(&yes, 1);\n\
        atomic_signal_fence(memory_order_seq_cst); put(memory_order_seq_cst);";
    let report = Bench::publishing(head, left).repair("a.c --relax --json").json();
    assert_eq!(
        [&report["repairs"], &report["left_alone"], &report["doubt"]],
        [&json!([[]]), &json!([{"file": "a.c", "line": 8}]), &json!(null)]
    );
}

#[test]
fn an_order_that_a_constexpr_function_returns_is_edited_there() {
    let text = |order: &str| {
        format!(
            "#include \"include/pair.h\"\nint flag, datum;\n\
             constexpr int publishing() {{ return {order}; }}\n\
             static void left() {{ datum = 1, __atomic_store_n(&flag, 1, publishing()); }}\n\
             static void right() {{ assert(!__atomic_load_n(&flag, __ATOMIC_ACQUIRE) || datum); }}\n\
             int main() {{ run_both(); }}\n"
        )
    };
    let bench = Bench::programs(&[]);
    bench.write("a.cpp", text("__ATOMIC_RELAXED"));
    bench.mend("a.cpp");
    assert_eq!(bench.read("a.cpp"), text("__ATOMIC_RELEASE"));
}
