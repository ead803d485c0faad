//! A place changes no control flow, and one that does not compile takes no other with it.

use crate::Bench;
use serde_json::json;

const STORE: &str = "atomic_store_explicit(&flag, 1, memory_order_relaxed)";

/// One order for both, so that a release fence is the cheapest repair.
const SWAP: &str = "int zero;
#define SWAP(order) atomic_compare_exchange_strong_explicit(&flag, &zero, 1, order, order)";

/// The text of `a.c` once it is repaired.
fn repaired(head: &str, left: &str) -> String {
    let bench = Bench::publishing(head, left);
    bench.mend("a.c");
    bench.read("a.c")
}

#[test]
fn a_fence_never_becomes_the_body_of_an_if_across_directives() {
    for branches in [
        "#ifdef A\n        flag = 1;\n#else\n        SWAP(memory_order_relaxed);\n#endif",
        "#ifdef A\n        flag = 1;\n#endif\n        SWAP(memory_order_relaxed);",
        "#if A\n;\n#elif 1\n#if B\n;\n#else\nSWAP(memory_order_relaxed);\n#endif\n#endif",
    ] {
        let text = repaired(SWAP, &format!("    if (yes)\n{branches}"));
        let fenced =
            format!("    atomic_thread_fence(memory_order_release);\n    if (yes)\n{branches}");
        assert!(text.contains(&fenced), "{text}");
    }
}

#[test]
fn a_fence_that_is_the_body_of_an_if_across_directives_is_not_removed() {
    let left = "if (yes)\n#ifdef A\n;\n#else\natomic_thread_fence(memory_order_seq_cst);\n#endif\nflag = 1;";
    let bench = Bench::publishing("", left);
    bench.mend("--relax a.c");
    assert!(bench.read("a.c").contains("#else\natomic_thread_fence(memory_order_relaxed);"));
}

#[test]
fn a_fence_goes_before_a_pragma_and_outside_a_do_loop() {
    let looping = "#pragma clang loop unroll(disable)\n    \
        for (int i = 0; i < 1; i++) do { datum = 1; } while (0);";
    let swapping = "#pragma clang loop unroll(disable)\n    \
        for (int i = 0; i < 1; i++) do { i = 0; } while (!SWAP(memory_order_relaxed));";
    let text = repaired(SWAP, &format!("{looping}\n{swapping}"));
    let fenced = format!("    atomic_thread_fence(memory_order_release);\n{swapping}");
    assert!(text.contains(&fenced), "{text}");
}

#[test]
fn a_gap_that_does_not_compile_leaves_the_order_on_its_line() {
    for left in
        [format!("if (yes) {STORE}; OR datum = 2;"), format!("if (yes) {STORE};\nOR datum = 2;")]
    {
        let text = repaired("#define OR else", &left);
        assert!(text.contains(&left.replace("relaxed", "release")), "{text}");
    }
}

#[test]
fn an_error_in_one_file_is_not_held_against_another_with_a_like_name() {
    let bench = Bench::publishing("#include \"spinlock.h\"\n#include \"lock.h\"", "publish();");
    bench.write("spinlock.h", "int orders[] = {memory_order_relaxed};\n");
    bench.write("lock.h", format!("static void publish(void) {{ {STORE}; }}\n"));
    let change = &bench.repair("a.c --json").json()["repairs"][0][0];
    assert_eq!([&change["file"], &change["to"]], ["lock.h", "release"]);
}

#[test]
fn a_program_that_tells_its_markers_apart_gets_the_strongest_orders() {
    let head = "#define PUT(order) \\\n\
        (assert(__builtin_constant_p(order)), atomic_store_explicit(&flag, 1, order))";
    let report = Bench::publishing(head, "PUT(memory_order_relaxed);").repair("a.c --json").json();
    assert!(report["verdict"] == "ok" && report["doubt"].is_string(), "{report}");
}

#[test]
fn operators_keep_their_meaning_in_chains_products_and_macros() {
    let bench = Bench::programs(&["chains.c"]);
    insta::assert_snapshot!(bench.mend("--relax chains.c"));
    assert_eq!(bench.repair("--relax --json chains.c").json()["left_alone"], json!([]));
}

#[test]
fn the_last_statement_of_a_statement_expression_keeps_its_value() {
    let text = "#include <assert.h>\n#include <stdatomic.h>\natomic_int x;\nint main(void) {
    int first = ({ ++x; });
    int sum = ({ x = 5; ++x; }) + 1;
    (void)({ x += 1; });
    int last = ({
#if 1
        --x;
#else
        0;
#endif
    });
    assert(first == 1 && sum == 7 && last == 6);\n}\n";
    let bench = Bench::with("a.c", text);
    bench.mend("--relax a.c");
    let text = bench.read("a.c");
    assert!(text.contains("memory_order_relaxed) + 1); })"), "{text}");
    assert!(text.contains("({ atomic_store_explicit(&x, 5, "), "{text}");
    assert!(text.contains("({ x += 1; })"), "{text}");
    assert!(bench.passes("a.c"), "{text}");
}
