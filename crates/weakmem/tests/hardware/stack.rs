//! `weakmem stack`.

use crate::Bench;
use serde_json::Value;

fn blames(bugs: &[Value], layer: &str) -> bool {
    !bugs.is_empty() && bugs.iter().all(|it| it["blame"] == layer)
}

#[test]
fn fences_without_cumulativity_are_blamed_on_the_design() {
    let (bench, line) = (
        Bench::with(&[]),
        "stack --from rc11 --mapping c11-riscv uarch/templates/causality.litmus --uarch",
    );
    let tests = bench.tests(&format!("{line} uarch/riscv-non-atomic.uarch"));
    assert!(tests.len() == 243 && !tests.iter().any(crate::is_bug));
    let bugs = bench.bugs(&format!("{line} uarch/riscv-non-atomic-buggy.uarch"));
    assert!(blames(&bugs, "design") && bugs.len() == 108);
}

#[test]
fn a_trailing_sync_is_blamed_on_the_mapping() {
    let text = std::fs::read_to_string(
        crate::support::root().join("examples/uarch/templates/independent_reads.litmus"),
    );
    let bench = Bench::with(&[("t.litmus", &text.unwrap().replace("<ORDER_STORE>", "seq_cst"))]);
    let bugs = |from, mapping| {
        bench.bugs(&format!(
            "stack --from {from} --mapping {mapping} --uarch uarch/power-non-atomic.uarch t.litmus"
        ))
    };
    for mapping in ["c11-power-trailing", "c11-armv7"] {
        let found = bugs("uarch/c11-2011.cat", mapping);
        assert!(blames(&found, "mapping"), "{mapping}");
        assert_eq!(found[0]["variant"], Value::from(["acquire", "seq_cst", "acquire", "seq_cst"]));
        assert!(bugs("rc11", mapping).is_empty());
    }
    assert!(bugs("uarch/c11-2011.cat", "c11-power-leading").is_empty());
}

const UPDATES: &str = "C <TEST>
{ }
P0(int *x, atomic_int *y) { *x = 7; atomic_thread_fence(memory_order_<ORDER_FENCE>); atomic_store_explicit(y, 1, memory_order_relaxed); }
P1(atomic_int *y) { int r0 = atomic_fetch_add_explicit(y, 1, memory_order_relaxed); }
P2(int *x, atomic_int *y) { int r1 = 7; int r0 = atomic_exchange_explicit(y, 9, memory_order_<ORDER_RMW>); if (r0 == 2) r1 = *x; }
exists (2:r1=0)";

#[test]
fn updates_fences_and_branches_are_compiled_and_a_race_allows_all() {
    let bench = Bench::with(&[("t.litmus", UPDATES)]);
    for (mapping, design) in [
        ("riscv", "riscv-non-atomic"),
        ("power-leading", "power-non-atomic"),
        ("armv7", "power-non-atomic"),
    ] {
        let tests = bench.tests(&format!(
            "stack --from rc11 --mapping c11-{mapping} --uarch uarch/{design}.uarch t.litmus"
        ));
        let count = |field: &str| tests.iter().filter(|it| it[field] == true).count();
        assert!(
            count("allowed") == 11 && count("observable") >= 8 && !tests.iter().any(crate::is_bug),
            "{mapping}: {tests:?}"
        );
    }
}

#[test]
fn a_wrong_mapping_that_the_design_hides_is_warned_of() {
    let mapping =
        "from C\nto PPC\nload.* => lwz\nstore.* => stw\nrmw.* => lwarx/stwcx\nfence.* => nothing";
    let bench = Bench::with(&[("t.litmus", UPDATES), ("bare.map", mapping)]);
    let run =
        bench.run("stack --from rc11 --mapping bare.map --uarch uarch/five-stage.uarch t.litmus");
    assert!(run.status == Some(0) && run.stderr.contains("the mapping is wrong"), "{run:?}");
    assert!(blames(
        &bench.bugs(
            "stack --from rc11 --mapping bare.map --uarch uarch/power-non-atomic.uarch t.litmus"
        ),
        "mapping"
    ));
}

#[test]
fn what_cannot_be_compiled_is_refused_with_its_line() {
    let never = "from C\nto X86\nload.* => load\nstore.* => store\n* => never";
    let bench = Bench::with(&[
        ("t.litmus", UPDATES),
        ("never.map", never),
        ("blank.litmus", &UPDATES.replace("_RMW", "_CAS")),
    ]);
    let line = |rest| format!("stack --from rc11 --uarch uarch/five-stage.uarch {rest}");
    bench.assert_refused(
        &line("--mapping never.map t.litmus"),
        "t.litmus:3:",
        "`never` for `fence.acquire`",
    );
    bench.assert_refused(
        &line("--mapping c11-x86 blank.litmus"),
        "blank.litmus:5:",
        "the only blanks are",
    );
    bench.assert_refused(
        &line("--mapping opencl-ptx t.litmus"),
        "<built-in>/opencl-ptx.map:",
        "only a mapping from C",
    );
}

#[test]
fn a_test_for_the_kernel_is_refused() {
    let bench = Bench::with(&[(
        "t.litmus",
        "C t\n{ }\nP0(int *x) { smp_store_release(x, 1); }\nexists (x=1)",
    )]);
    let line = "stack --from lkmm --mapping c11-x86 --uarch uarch/five-stage.uarch t.litmus";
    bench.assert_refused(line, "t.litmus:1:", "only C11");
}

#[test]
fn every_compiled_form_counts_for_the_blame_and_for_why() {
    let threads = [(0, "x", "y"), (1, "y", "x")].map(|(number, own, other)| {
        format!("P{number}(atomic_int *x, atomic_int *y) {{ atomic_store({own}, 1); int r0 = atomic_load({other}); }}\n")
    });
    let drains = |name, what| {
        format!(
            "Axiom \"{name}\": forall microop \"w\", forall microop \"i\", forall microop \"r\",
        IsWrite w /\\ {what} /\\ ProgramOrder i r => AddEdge ((w, (0, Cache)), (r, Memory))."
        )
    };
    let (fence, locked) = (
        drains("Fence", "IsFence i /\\ ProgramOrder w i"),
        drains("Locked", "AccessType RMW w /\\ SameMicroop w i"),
    );
    let bare = "Include \"uarch/store-buffer.uarch\". Axiom \"Waiting-for-stores\": Debug none.";
    let bench = Bench::with(&[
        ("t.litmus", &format!("C t\n{{ }}\n{}exists (0:r0=0 /\\ 1:r0=0)", threads.concat())),
        ("two.map", "from C\nto X86\nload.* => load\nstore.* => store; mfence | store\n* => never"),
        ("bare.uarch", bare),
        ("split.uarch", &format!("{bare} {fence} {locked}")),
    ]);
    let run = bench.run("stack --from rc11 --mapping two.map --uarch bare.uarch t.litmus");
    assert!(
        run.stdout.contains("The mapping is to blame") && run.stderr.contains("the design breaks"),
        "{run:?}"
    );
    let why = bench.tests("stack --from rc11 --mapping c11-x86 --uarch split.uarch t.litmus --why")
        [0]["why"]
        .to_string();
    assert!(why.contains("Fence") && why.contains("Locked"), "{why}");
}

#[test]
fn a_condition_that_leaves_a_read_open_hides_no_bug() {
    let test = "C t\n{ }
        P0(atomic_int *x, atomic_int *y) { atomic_store_explicit(x, 1, memory_order_relaxed); atomic_store_explicit(y, 1, memory_order_release); }
        P1(atomic_int *x, atomic_int *y) { int r0 = atomic_fetch_add(y, 2); int r1 = atomic_load(x); }
        exists (1:r1=0)";
    let bench = Bench::with(&[("t.litmus", test)]);
    let bugs = |design| {
        bench.bugs(&format!(
            "stack --from rc11 --mapping c11-x86 --uarch uarch/{design}.uarch t.litmus"
        ))
    };
    assert!(bugs("store-buffer").is_empty() && blames(&bugs("store-buffer-buggy"), "design"));
}
