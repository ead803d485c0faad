//! `compare`.

use crate::{Bench, text};
use serde_json::json;

#[test]
fn a_load_that_passes_a_store_tells_tso_from_sc() {
    let run = Bench::with(&[]).run("compare --allowed-by tso --forbidden-by sc --events 6");
    assert_eq!(run.status, Some(1));
    insta::assert_snapshot!(run.stdout, @r"
    violation: a test of 4 events has an outcome that tso allows and sc forbids

    X86 forbidden-4-001
    { x=0; y=0; }
     P0         | P1          ;
     MOV [x],$1 | MOV [y],$2  ;
     MOV [y],$1 | MOV EAX,[x] ;
    exists (1:EAX=0 /\ y=2)

    Language: X86
    Bound: tests of up to 6 events
    Bound: only that language; the models name none, and --language can
    ");
}

#[test]
fn nothing_that_sc_allows_is_forbidden_by_a_weaker_model() {
    for model in ["tso", "armv7", "armv8", "power", "riscv", "rc11", "lkmm"] {
        assert_eq!(
            Bench::with(&[])
                .sizes(&format!("compare --allowed-by sc --forbidden-by {model} --events 4")),
            [0; 0]
        );
    }
}

#[test]
fn each_language_prints_tests_that_litmus_runs() {
    let bench = Bench::with(&[]);
    for (model, more, head) in [
        ("tso", "--language x86_64", "X86_64"),
        ("armv7", "", "ARM"),
        ("armv8", "", "AArch64"),
        ("power", "", "PPC"),
        ("riscv", "", "RISCV"),
        ("rc11", "", "C"),
        ("lkmm", "", "C"),
        ("ptx", "", "PTX"),
        ("opencl", "", "OPENCL"),
    ] {
        let tests = bench
            .tests(&format!("compare --allowed-by {model} --forbidden-by sc --events 4 {more}"));
        let test = text(&tests[0], "litmus");
        assert!(test.starts_with(&format!("{head} ")), "{test}");
        assert!(bench.allows(model, test) && !bench.allows("sc", test), "{test}");
    }
}

#[test]
fn rc11_keeps_the_drf_guarantee_and_ra_breaks_it() {
    let sizes = |model| {
        Bench::with(&[])
            .sizes(&format!("compare --allowed-by {model} --forbidden-by sc --drf --events 4"))
    };
    assert_eq!((sizes("rc11"), sizes("ra")), (vec![], vec![4]));
}

#[test]
fn a_plain_access_is_guarded_so_that_it_does_not_race() {
    let bench =
        Bench::with(&[("any.cat", "C any\ninclude \"cos.cat\"\nacyclic po-loc | rf | co | fr")]);
    let only = "--only *.plain,load.acquire,store.release";
    let tests = bench.tests(&format!(
        "compare --allowed-by any.cat --forbidden-by rc11 --events 4 --all {only}"
    ));
    let plain = Vec::from_iter(
        tests
            .iter()
            .map(|it| text(it, "litmus"))
            .filter(|it| it.contains("*x") || it.contains("*y")),
    );
    assert!(!plain.is_empty() && plain.iter().all(|it| it.contains("if (r0 == 1)")), "{plain:?}");
}

#[test]
fn an_order_of_writes_that_no_outcome_shows_gives_no_test() {
    // Of three threads that each write, the first two to do so may as well come the other way round.
    let chain = "include \"cos.cat\"\nempty [W & X]; co; [W \\ X]; co; [W \\ X]";
    let bench = Bench::with(&[("chain.cat", chain)]);
    assert_eq!(bench.sizes("compare --forbidden-by chain.cat --events 4 --language x86"), [0; 0]);
}

#[test]
fn a_recursion_is_solved_to_its_end() {
    let deep = "include \"cos.cat\"\nlet step = po \\ (po; po) | rf | co | fr\nlet rec far = step | far; step\nirreflexive far";
    let bench = Bench::with(&[("deep.cat", deep)]);
    assert_eq!(bench.sizes("compare --allowed-by deep.cat --forbidden-by sc --events 6 --only load,store --language x86"), [0; 0]);
}

#[test]
fn a_large_test_with_two_equal_halves_is_found() {
    let long = "include \"cos.cat\"\nlet pass = ([W]; po; [R]); fre\nirreflexive pass; pass; pass; pass; pass; pass";
    let bench = Bench::with(&[("long.cat", long)]);
    let line = "compare --allowed-by tso --forbidden-by long.cat --min-events 12 --events 12";
    assert_eq!(bench.sizes(line), [12]);
}

#[test]
fn fences_count_unless_they_are_relations() {
    let bench = Bench::with(&[(
        "unfenced.cat",
        "include \"cos.cat\"\nacyclic po-loc | rf | co | fr\nacyclic [R]; po; [M] | [W]; po; [W] | rfe | co | fr",
    )]);
    let line =
        "compare --allowed-by unfenced.cat --forbidden-by tso --events 6 --only load,store,mfence";
    assert_eq!(
        (bench.sizes(line), bench.sizes(&format!("{line} --fence-relations"))),
        (vec![5], vec![4])
    );
}

#[test]
fn a_gap_has_two_fences_in_any_order_and_all_agrees_with_first() {
    let bench = Bench::with(&[]);
    for (axiom, size) in [("[DMB.SY]; po; [ISB]", 2), ("[DMB.SY]; po; [R]", 2)] {
        bench.write("odd.cat", &format!("AArch64 odd\nempty {axiom}"));
        let line = "compare --forbidden-by odd.cat --events 2 --fence-relations";
        assert_eq!(bench.sizes(line), [size]);
        assert!(bench.sizes(&format!("{line} --all")).contains(&size));
    }
}

#[test]
fn an_exclusive_store_can_depend_on_its_own_load() {
    let bench = Bench::with(&[]);
    for (head, kind) in [("AArch64", "data"), ("PPC", "ctrl"), ("RISCV", "data"), ("ARM", "ctrl")] {
        bench.write("odd.cat", &format!("{head} odd\nempty rmw & {kind}"));
        assert_eq!(bench.sizes("compare --forbidden-by odd.cat --events 2"), [2]);
    }
}

#[test]
fn an_update_can_go_where_no_load_and_no_store_can_take_its_place() {
    let bench = Bench::with(&[("odd.cat", "X86 odd\nempty rmw")]);
    assert_eq!(bench.sizes("compare --forbidden-by odd.cat --events 4 --all --only xchg"), [2]);
}

#[test]
fn a_flag_is_a_race_only_by_a_whole_word() {
    let bench = Bench::with(&[]);
    for (flag, count) in [("trace", 1), ("DataRace", 0), ("dr", 0), ("is-racy", 0)] {
        bench
            .write("odd.cat", &format!("X86 odd\nflag ~empty [W] as {flag}\nempty [W \\ IW]; rfe"));
        assert_eq!(bench.sizes("compare --forbidden-by odd.cat --events 2").len(), count, "{flag}");
    }
}

#[test]
fn the_language_follows_from_titles_sets_and_options() {
    let bench = Bench::with(&[]);
    bench.write("tso.cat", "empty [MFENCE | (try ACQ | REL with {})]");
    bench.write("gpu.cat", "PTX mine\nempty [R]");
    bench.write("arm.cat", "empty [DMB.SY]");
    for (options, language) in
        [("tso.cat", "X86"), ("gpu.cat", "PTX"), ("arm.cat", "AArch64"), ("sc --drf", "C")]
    {
        let run = bench.run(&format!("compare --events 1 --json --forbidden-by {options}"));
        assert_eq!(run.json()["language"], language, "{run:?}");
    }
}

#[test]
fn the_output_is_the_same_on_any_number_of_cores() {
    for more in ["--all", "--min-events 5"] {
        let run = |jobs| {
            Bench::with(&[]).run(&format!(
                "compare --allowed-by pso --forbidden-by tso --events 5 {more} --jobs {jobs}"
            ))
        };
        assert_eq!(run(1), run(5));
    }
}

#[test]
fn a_timeout_names_the_largest_size_that_was_completed() {
    let run = Bench::with(&[])
        .run("compare --allowed-by rc11 --forbidden-by ra --events 20 --timeout 2 --json");
    let report = run.json();
    assert_eq!(
        (run.status, &report["verdict"], &report["reason"]),
        (Some(3), &json!("inconclusive"), &json!("timeout"))
    );
    assert!(report["completed"].as_u64().is_some_and(|it| it < 20), "{report}");
}

#[test]
fn what_cannot_be_encoded_is_refused_with_its_line() {
    let bench = Bench::with(&[]);
    for construct in [
        "empty different-values(rf)",
        "let first = match W with {} -> {} || one ++ rest -> {one} end\nempty first",
        "acyclic (if rf = co then po else fr)",
        "forall class in partition(W) do empty [class]; po end",
        "with order from linearisations(R, po) | linearisations(W, po)",
        "acyclic rf-reg | po",
        "let rec odd = po \\ odd\nempty odd",
    ] {
        bench.write("odd.cat", &format!("X86 odd\ninclude \"cos.cat\"\n{construct}"));
        bench.assert_refused(
            "compare --forbidden-by odd.cat --events 3",
            "odd.cat:3: ",
            "cannot be encoded",
        );
    }
}

#[test]
fn models_for_different_architectures_are_refused_with_the_line() {
    let bench = Bench::with(&[("mine.cat", "(* A comment. *)\nPPC mine\ninclude \"cos.cat\"")]);
    let cause = "mine.cat is for PPC, but armv8 is for AArch64";
    bench.assert_refused(
        "compare --allowed-by armv8 --forbidden-by mine.cat --events 3",
        "mine.cat:2: ",
        cause,
    );
    bench.assert_refused(
        "compare --forbidden-by mine.cat --language c --events 3",
        "mine.cat:2: ",
        "asked for is C",
    );
}

#[test]
fn wrong_options_are_refused() {
    let bench = Bench::with(&[]);
    for (options, cause) in [
        ("--forbidden-by tsoo --events 3", "`tsoo` is no model"),
        ("--forbidden-by none.cat --events 3", "cannot find none.cat"),
        ("--forbidden-by tso --events 21", "from 1 to 20"),
        ("--forbidden-by tso --events 3 --min-events 4", "more than --events"),
        ("--forbidden-by tso --events 3 --only lwx", "X86 has no `lwx`"),
        ("--forbidden-by tso --events 3 --language amd", "no language `amd` for tests"),
        ("--forbidden-by tso --forbidden-by sc --events 3", "takes one model"),
    ] {
        bench.assert_refused(&format!("compare {options}"), "", cause);
    }
}

#[test]
fn a_model_whose_coherence_order_has_a_loose_end_chooses_it_freely() {
    let bench = Bench::with(&[]);
    for base in ["loc & IW * (W \\ IW)", "loc & (W \\ FW) * FW", "0"] {
        let head = format!("include \"cross.cat\"\nwith co from generate_orders(W, {base})");
        bench.write("loose.cat", &format!("{head}\nacyclic po | rf | co | (rf^-1; co)"));
        let sizes = |models| bench.sizes(&format!("compare {models} --events 3 --only load,store"));
        assert_eq!(sizes("--allowed-by loose.cat --forbidden-by sc"), [2], "{base}");
        assert_eq!(sizes("--allowed-by sc --forbidden-by loose.cat"), [0; 0], "{base}");
    }
}

#[test]
fn a_race_that_only_the_allowing_model_sees_is_a_difference() {
    let model = |race| {
        format!(
            "C m\ninclude \"cos.cat\"\nacyclic po | rf | co | fr\nundefined_unless empty {race}"
        )
    };
    let bench = Bench::with(&[
        ("few.cat", &model("[W \\ IW]; coe")),
        ("more.cat", &model("[W \\ IW]; (coe | rfe)")),
    ]);
    let line = |allowing, forbidding| {
        format!(
            "compare --allowed-by {allowing} --forbidden-by {forbidding} --events 3 --only load.relaxed,store.relaxed"
        )
    };
    let tests = bench.tests(&line("more.cat", "few.cat"));
    assert_eq!(text(&tests[0], "name"), "racy-2-001");
    assert!(bench.tests(&line("few.cat", "more.cat")).is_empty());
    assert!(bench.tests(&line("more.cat", "sc")).is_empty());
}

#[test]
fn a_search_with_nothing_to_find_has_a_note() {
    let bench = Bench::with(&[("none.cat", "empty M")]);
    let notes = |line: &str| bench.run(&format!("{line} --json")).json()["notes"].to_string();
    assert!(
        notes("compare --allowed-by none.cat --forbidden-by sc --events 2")
            .contains("allows no test")
    );
    assert!(notes("generate --model tso --events 1 --out suite").contains("the suite is empty"));
    assert_eq!(notes("compare --allowed-by tso --forbidden-by sc --events 2"), "null");
}
