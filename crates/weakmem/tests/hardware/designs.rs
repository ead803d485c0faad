//! The example designs, and what `uarch` says about them.

use crate::Bench;

const PASSING: &str = "X86 MP
{ }
 P0         | P1          ;
 MOV [x],$1 | MOV EAX,[y] ;
 MOV [y],$1 | MOV EBX,[x] ;
exists (1:EAX=1 /\\ 1:EBX=0)";

#[test]
fn each_design_shows_just_what_its_model_allows_and_its_twin_more() {
    let bench = Bench::with(&[]);
    for (design, model) in [
        ("five-stage", "sc"),
        ("store-buffer", "tso"),
        ("out-of-order", "tso"),
        ("private-caches", "tso"),
    ] {
        let tests = bench.tests(&format!("uarch uarch/{design}.uarch --model {model} --events 5"));
        assert!(
            tests.len() > 40 && tests.iter().all(|it| it["allowed"] == it["observable"]),
            "{design}"
        );
        let bugs =
            bench.bugs(&format!("uarch uarch/{design}-buggy.uarch --model {model} --events 4"));
        assert!(bugs[0]["litmus"].as_str().unwrap().contains("exists"), "{design}");
    }
}

#[test]
fn the_machine_that_is_not_multi_copy_atomic_keeps_power_unless_its_sync_is_light() {
    let (bench, suite) =
        (Bench::with(&[]), "--model power --events 4 --fence-relations --only lwz,stw,sync,lwsync");
    assert!(bench.bugs(&format!("uarch uarch/power-non-atomic.uarch {suite}")).is_empty());
    assert!(!bench.bugs(&format!("uarch uarch/power-non-atomic-buggy.uarch {suite}")).is_empty());
}

#[test]
fn the_peekaboo_window_is_in_the_graph_of_its_bug() {
    let bugs = Bench::with(&[("mp.litmus", PASSING)])
        .bugs("uarch uarch/private-caches-buggy.uarch mp.litmus");
    assert!(
        bugs[0]["graph"]["edges"].as_array().unwrap().iter().any(|it| it["label"] == "peekaboo")
    );
}

#[test]
fn a_translation_is_stale_after_a_remap_only_if_the_invalidation_does_not_drain() {
    let bench = Bench::with(&[]);
    assert!(
        bench
            .tests("uarch uarch/tlb.uarch uarch/tests")
            .iter()
            .all(|it| it["allowed"] == it["observable"])
    );
    let bugs = bench.bugs("uarch uarch/tlb-buggy.uarch uarch/tests");
    assert_eq!(Vec::from_iter(bugs.iter().map(|it| &it["file"])), ["uarch/tests/remap.test"]);
}

#[test]
fn a_bug_reads_as_recorded() {
    let bench = Bench::with(&[("mp.litmus", PASSING)]);
    insta::assert_snapshot!(
        bench.run("uarch uarch/store-buffer-buggy.uarch mp.litmus --graph mp.dot").stdout
    );
    assert!(
        std::fs::read_to_string(bench.0.path().join("mp.dot")).unwrap().contains("label=\"fr\"")
    );
    bench.assert_refused(
        "uarch uarch/store-buffer-buggy.uarch mp.litmus --graph mp.litmus",
        "mp.litmus",
        "would replace",
    );
}

#[test]
fn why_names_the_axioms_that_forbid_an_outcome() {
    let tests = Bench::with(&[("mp.litmus", PASSING)])
        .tests("uarch uarch/store-buffer.uarch mp.litmus --why");
    let axioms = Vec::from_iter(tests[0]["why"].as_array().unwrap().iter().map(|it| &it["axiom"]));
    assert_eq!(axioms, ["Stages-keep-order", "Stores", "Loads"]);
}

#[test]
fn a_design_that_can_run_nothing_is_warned_of() {
    let design = "Include \"uarch/tlb.uarch\".\nAxiom \"Back\": forall microop \"i\", IsRead i => AddEdge ((i, Memory), (i, Fetch)).";
    let bench = Bench::with(&[("mp.litmus", PASSING), ("stuck.uarch", design)]);
    for test in ["mp.litmus", "uarch/tests/remap.test"] {
        let run = bench.run(&format!("uarch stuck.uarch {test}"));
        assert!(
            run.stderr.contains("warning: nothing at all")
                && run.stderr.contains("`Back` at stuck.uarch:2"),
            "{run:?}"
        );
        assert_eq!(bench.run(&format!("uarch uarch/tlb.uarch {test}")).stderr, "");
    }
}

#[test]
fn the_outcome_of_a_forall_is_what_breaks_it() {
    let test = PASSING.replace("exists (1:EAX=1 /\\ 1:EBX=0)", "forall (1:EAX=0 \\/ 1:EBX=1)");
    let bench = Bench::with(&[("mp.litmus", &test)]);
    assert_eq!(
        ["", "-buggy"]
            .map(|it| bench.bugs(&format!("uarch uarch/store-buffer{it}.uarch mp.litmus")).len()),
        [0, 1]
    );
}

#[test]
fn the_outcome_of_a_test_with_no_condition_is_any_state_that_the_model_forbids() {
    let test = PASSING.replace("exists (1:EAX=1 /\\ 1:EBX=0)", "locations [1:EAX; 1:EBX;]");
    let bench = Bench::with(&[("mp.litmus", &test)]);
    assert_eq!(
        ["", "-buggy"]
            .map(|it| bench.bugs(&format!("uarch uarch/store-buffer{it}.uarch mp.litmus")).len()),
        [0, 1]
    );
}

#[test]
fn an_execution_that_goes_wrong_can_be_a_bug() {
    for (value, used) in [("x", "*r1"), ("1", "10 / r1")] {
        let test = format!(
            "C null\n{{ }}
            P0(int *x, atomic_int *p, atomic_int *f) {{ atomic_store(p, {value}); atomic_store_explicit(f, 1, memory_order_release); }}
            P1(atomic_int *p, atomic_int *f) {{ int r1 = 0; int r0 = atomic_load(f); if (r0) {{ r1 = atomic_load(p); int r2 = {used}; }} }}
            exists (1:r0=1 /\\ 1:r1=0)"
        );
        let bench = Bench::with(&[
            ("t.litmus", &test),
            ("bare.map", "from C\nto X86\nload.* => load\nstore.* => store\n* => never"),
        ]);
        for command in ["uarch", "stack --from rc11 --mapping bare.map --uarch"] {
            let bugs = ["", "-buggy"].map(|it| {
                bench.bugs(&format!("{command} uarch/store-buffer{it}.uarch t.litmus")).len()
            });
            assert_eq!(bugs, [0, 1], "{command}, {used}");
        }
        std::fs::write(bench.0.path().join("t.litmus"), test.replace("release", "relaxed"))
            .unwrap();
        assert_eq!(bench.run("uarch uarch/store-buffer-buggy.uarch t.litmus").status, Some(2));
    }
}

#[test]
fn a_run_that_has_looked_at_nothing_says_so() {
    let bench = Bench::with(&[("mp.litmus", &PASSING.replace("EAX=1", "EAX=7"))]);
    assert!(
        bench
            .run("uarch uarch/tlb.uarch mp.litmus")
            .stderr
            .contains("warning: nothing was run for mp.litmus")
    );
    bench.assert_refused("uarch uarch/tlb.uarch --model tso --events 1", "", "nothing to run");
}

#[test]
fn a_dependency_can_start_at_a_store_that_is_conditional() {
    let design = "Axiom \"a\": exists microop \"w\", exists microop \"v\", IsWrite w /\\ HasDependency data w v.";
    let test = "RISCV t\n{ 0:x5=x; 0:x6=y; }\n P0 ;\n lr.w x7,0(x5) ;\n sc.w x8,x0,0(x5) ;\n sw x8,0(x6) ;\nexists (0:x8=0)";
    assert_eq!(
        Bench::with(&[("d.uarch", design), ("t.litmus", test)]).tests("uarch d.uarch t.litmus")[0]
            ["observable"],
        true
    );
}

#[test]
fn what_has_no_micro_ops_or_too_many_orders_is_refused() {
    let barrier = "PTX t\n{ x=0; }\n P0@cta 0,gpu 0 | P1@cta 0,gpu 0 ;\n bar.cta.sync 0 | bar.cta.sync 0 ;\nexists (x==0)";
    let writes = format!("X86 t\n{{ }}\n P0 ;\n{}exists (true)", "MOV [x],$1 ;\n".repeat(30));
    let design = "Axiom \"a\": forall microop \"w\", ~HasDependency co w w.";
    let bench = Bench::with(&[("b.litmus", barrier), ("w.litmus", &writes), ("d.uarch", design)]);
    bench.assert_refused("uarch d.uarch b.litmus", "b.litmus:4:", "has no micro-op");
    bench.assert_refused("uarch d.uarch w.litmus", "w.litmus", "more than 200000 orders");
}

#[test]
fn two_writes_of_one_value_are_told_apart() {
    let design = "Include \"uarch/five-stage.uarch\".
        Axiom \"Final-values\": forall microop \"w\", forall microop \"l\",
          IsWrite l /\\ ExpandMacro IsRival w l /\\ DataFromFinalStateAtPA l => AddEdge ((w, (0, Cache)), (l, (0, Cache))).";
    let test = "X86 twice\n{ }\n P0 | P1 ;\n MOV [x],$1 | MOV [x],$1 ;\nexists (x=1)";
    let tests =
        Bench::with(&[("d.uarch", design), ("t.litmus", test)]).tests("uarch d.uarch t.litmus");
    assert_eq!(tests[0]["observable"], true);
}

#[test]
fn a_design_that_asks_gets_rf_co_and_fr() {
    let relations =
        ["po", "rf", "co", "fr"].map(|it| format!("HasDependency {it} a b")).join(" \\/ ");
    let design = format!(
        "StageName 0 \"S\". Axiom \"sc\": forall microop \"a\", forall microop \"b\", {relations} => AddEdge ((a, S), (b, S))."
    );
    let tests = Bench::with(&[("d.uarch", &design)])
        .tests("uarch d.uarch --model sc --events 5 --only load,store");
    assert!(tests.len() > 20 && tests.iter().all(|it| it["allowed"] == it["observable"]));
}

#[test]
fn a_loop_that_is_cut_is_inconclusive_unless_the_user_has_bounded_it() {
    let test = "RISCV spin\n{ 0:x5=x; 0:x6=y; 1:x5=x; 1:x6=y; 0:x7=1; }
         P0 | P1 ;\n sw x7,0(x5) | L: ;\n sw x7,0(x6) | lw x7,0(x6) ;\n | beq x7,x0,L ;\n | lw x8,0(x5) ;\nexists (1:x8=0)";
    let bench = Bench::with(&[("spin.litmus", test)]);
    assert_eq!(bench.run("uarch uarch/five-stage.uarch spin.litmus").status, Some(3));
    let report = bench.run("uarch uarch/five-stage.uarch spin.litmus --unroll 3 --json").json();
    assert_eq!((&report["verdict"], &report["bounds"][0]), (&"ok".into(), &"--unroll 3".into()));
}

#[test]
fn a_search_that_is_cut_is_inconclusive() {
    let nested = String::from_iter((0..24).map(|it| format!("forall microop \"v{it}\", ")));
    let design =
        format!("Include \"uarch/five-stage.uarch\". Axiom \"Long\": {nested} SameData v0 v0.");
    let run = Bench::with(&[("mp.litmus", PASSING), ("d.uarch", &design)])
        .run("uarch d.uarch mp.litmus --timeout 0.2 --json");
    assert_eq!((run.status, &run.json()["reason"]), (Some(3), &"timeout".into()));
}

#[test]
fn a_bad_test_does_not_keep_the_others_from_running() {
    let run = Bench::with(&[("mp.litmus", PASSING), ("bad.test", "Forbidden")])
        .run("uarch uarch/tlb.uarch bad.test mp.litmus --json");
    let report = run.json();
    assert!(
        run.status == Some(2) && report["verdict"].is_null() && run.stderr.contains("bad.test:1"),
        "{run:?}"
    );
    assert_eq!(
        (&report["tests"][0]["file"], &report["refused"][0]["line"]),
        (&"mp.litmus".into(), &1.into())
    );
}

#[test]
fn an_allowed_execution_does_not_hide_a_forbidden_one_with_the_same_outcome() {
    for condition in ["exists (1:EBX=0)", "forall (1:EAX=1 /\\ 1:EBX=1)", "exists (x=1)", ""] {
        let test = PASSING.replace("exists (1:EAX=1 /\\ 1:EBX=0)", condition);
        let bench = Bench::with(&[("mp.litmus", &test)]);
        let good = &bench.tests("uarch uarch/store-buffer.uarch mp.litmus")[0];
        assert!(good["allowed"] == !condition.is_empty() && good["allowed"] == good["observable"]);
        let bugs = bench.bugs("uarch uarch/store-buffer-buggy.uarch mp.litmus");
        assert_eq!(bugs[0]["partial"] == true, !condition.is_empty(), "{condition}");
    }
}

#[test]
fn which_of_two_equal_writes_a_read_sees_is_no_bug() {
    let test = "X86 t\n{ }\n P0 ;\n MOV [x],$1 ;\n MOV EAX,[x] ;\n MOV [x],$1 ;\nexists (0:EAX=1)";
    let future = "Axiom \"a\": exists microop \"r\", exists microop \"w\", ProgramOrder r w /\\ IsRead r /\\ SameData r w.";
    let bench = Bench::with(&[("t.litmus", test), ("d.uarch", future)]);
    let test = &bench.tests("uarch d.uarch t.litmus")[0];
    assert!(test["allowed"] == true && test["observable"] == true);
}

#[test]
fn a_test_with_nothing_to_run_is_counted_apart_and_alone_is_inconclusive() {
    let bench =
        Bench::with(&[("mp.litmus", PASSING), ("no.litmus", &PASSING.replace("EAX=1", "EAX=7"))]);
    let run = bench.run("uarch uarch/store-buffer.uarch no.litmus --json");
    assert_eq!((run.status, &run.json()["reason"]), (Some(3), &"nothing-run".into()));
    let run = bench.run("uarch uarch/store-buffer.uarch no.litmus mp.litmus");
    let counts = ["Forbidden and unobservable: 1\n", "Nothing to run: 1\n"];
    assert!(run.status == Some(0) && counts.iter().all(|it| run.stdout.contains(it)), "{run:?}");
}
