//! `mapping`.

use crate::{Bench, text};

const BUILT_IN: [(&str, &str, &str); 9] = [
    ("c11-x86", "rc11", "tso"),
    ("c11-power-leading", "rc11", "power"),
    ("c11-power-trailing", "rc11", "power"),
    ("c11-armv7", "rc11", "armv7"),
    ("c11-armv8", "rc11", "armv8"),
    ("c11-riscv", "rc11", "riscv"),
    ("c11-strengthen", "rc11", "rc11"),
    ("c11-sequence", "rc11", "rc11"),
    ("opencl-ptx", "opencl", "ptx"),
];

#[test]
fn the_built_in_mappings_are_sound_under_the_built_in_models() {
    for (mapping, from, to) in BUILT_IN {
        assert_eq!(
            Bench::with(&[])
                .sizes(&format!("mapping {mapping} --from {from} --to {to} --events 4")),
            [0; 0]
        );
    }
}

#[test]
fn a_mapping_with_one_row_weakened_is_caught() {
    let bench = Bench::with(&[]);
    for (place, right, wrong) in [
        (0, "xchg | store; mfence", "xchg | store"),
        (1, "lwsync; stw", "stw"),
        (2, "lwz; ctrl; isync", "lwz; isync; ctrl"),
        (3, "ldr; ctrl\n", "ldr\n"),
        (4, "=> ldar", "=> ldapr"),
        (5, "fence.rw.w; sw", "fence.w.w; sw"),
    ] {
        let (mapping, from, to) = BUILT_IN[place];
        let table = bench.run(&format!("mapping {mapping} --print")).stdout;
        assert!(table.contains(right));
        bench.write("mine.map", &table.replace(right, wrong));
        let tests = bench.tests(&format!("mapping mine.map --from {from} --to {to} --events 4"));
        assert!(
            !bench.allows(from, text(&tests[0], "litmus"))
                && bench.allows(to, text(&tests[0], "compiled"))
        );
    }
}

#[test]
fn reorderings_and_merges_are_sound_where_the_model_says_so() {
    let bench = Bench::with(&[]);
    for (language, model, step, size) in [
        ("C", "rc11", "reorder store.relaxed ; load.relaxed", None),
        ("C", "rc11", "reorder store.release ; store.relaxed", None),
        ("C", "rc11", "reorder store.relaxed ; store.release", Some(4)),
        ("C", "rc11", "reorder load.relaxed ; store.relaxed", Some(4)),
        ("C", "rc11", "merge load.relaxed ; load.relaxed", None),
        ("C", "rc11", "merge store.relaxed ; store.relaxed", None),
        ("C", "rc11", "merge store.seq_cst ; store.relaxed", Some(5)),
        ("X86", "tso", "reorder store ; load", None),
        ("X86", "tso", "reorder load ; load", Some(4)),
        ("X86", "tso", "merge store ; load", None),
        ("X86", "tso", "merge mfence ; mfence", None),
    ] {
        bench.write("step.map", &format!("from {language}\nto {language}\n{step}"));
        let sizes = bench.sizes(&format!(
            "mapping step.map --from {model} --to {model} --events {}",
            size.unwrap_or(4)
        ));
        assert_eq!(sizes.first().copied(), size, "{step}");
    }
}

#[test]
fn the_cache_machine_shows_its_run_and_is_sound_once_loads_invalidate_last() {
    let bench = Bench::with(&[]);
    let options =
        "--from opencl --events 4 --only *.plain,load.acquire.device,store.release.device";
    let run = bench.run(&format!("mapping opencl-amd {options}"));
    insta::assert_snapshot!(run.stdout, @r"
    violation: a test of 4 events has an outcome that opencl forbids and the machine allows after opencl-amd

    OPENCL forbidden-4-001
    { x=0; y=0; }
    P0@wg 0, dev 0 (global int* x, global atomic_int* y) {
      *x = 1;
      atomic_store_explicit(y, 1, memory_order_release, memory_scope_device);
    }
    P1@wg 1, dev 0 (global int* x, global atomic_int* y) {
      int r1 = -1;
      int r0 = atomic_load_explicit(y, memory_order_acquire, memory_scope_device);
      if (r0 == 1) {
        r1 = *x;
      }
    }
    exists (1:r0=1 /\ 1:r1=0)

    AMD forbidden-4-001-compiled
    { x=0; y=0; }
     P0@wg 0, dev 0 | P1@wg 1, dev 0 ;
     Store x, 1     | Inval          ;
     Flush          | Load r0, y     ;
     Store y, 1     | Load r1, x     ;
    exists (1:r0=1 /\ 1:r1=0)

    A run of the machine
      P0: Store x=1
      P1: Inval
      the cache of wg 1 fetches x=0
      the cache of wg 0 writes back x=1
      P0: Flush
      P0: Store y=1
      the cache of wg 0 writes back y=1
      the cache of wg 1 fetches y=1
      P1: Load y, which is 1
      P1: Load x, which is 0

    Language: OpenCL
    Bound: tests of up to 4 events
    Bound: only load.plain, store.plain, load.acquire.device, store.release.device
    Bound: no test has a data race
    Bound: one device
    ");
    let table = bench.run("mapping opencl-amd --print").stdout;
    bench.write("mended.map", &table.replace("Inval; Load", "Load; Inval"));
    assert_eq!(bench.sizes(&format!("mapping mended.map {options}")), [0; 0]);
}

#[test]
fn a_load_that_is_made_plain_breaks_its_test() {
    let bench = Bench::with(&[("mine.map", "from C\nto C\nload.acquire => load.plain\n* => same")]);
    assert_eq!(bench.sizes("mapping mine.map --from rc11 --to rc11 --events 4").len(), 1);
}

#[test]
fn a_table_may_be_saved_in_any_way() {
    let bench = Bench::with(&[]);
    let table = bench.run("mapping c11-x86 --print").stdout.replace("xchg | ", "store | ");
    bench.write("plain.map", &table);
    bench.write(
        "é.map",
        &format!("\u{feff}# déjà\n{}", table.trim())
            .replacen('\n', "\r", 3)
            .replace('\n', "\r\n")
            .replace("  ", "\t"),
    );
    let tests = |file| bench.tests(&format!("mapping {file} --from rc11 --to tso --events 4"));
    assert!(!tests("plain.map").is_empty() && tests("plain.map") == tests("é.map"));
}

#[test]
fn a_wrong_table_is_refused_with_its_line() {
    let bench = Bench::with(&[]);
    for (table, line, cause) in [
        (
            "#\nfrom C\nto X86\nload.* => load\nstore.* => store\nfence.* => mfence",
            2,
            "leaves out C's `rmw.relaxed`",
        ),
        ("from C\nto X86\nload.* => mfence", 3, "leaves out the access of `load.plain`"),
        ("from C\nto X86\nstore.* => nothing", 3, "leaves out the access of `store.plain`"),
        ("from C\nto X86\nload.* => store", 3, "keeps its kind"),
        ("from C\nto X86\nload.* => load; load", 3, "only one access"),
        ("from C\nto X86\nload.* => lwz", 3, "X86 has no `lwz`"),
        ("from C\nto X86\nload.* => load\nload.acquire => load", 4, "has a row already"),
        ("from C\nto X86\nload.* => load; ctrl", 3, "cannot add a branch"),
        ("from C\nto X86\nload.* => same", 3, "to itself"),
        ("from C\nto X86\nload.* =>", 3, "expected an instruction"),
        ("from C\nto X86\nload.* load", 3, "expected a row"),
        ("from C\nto C\nmerge load.* ; store.*", 3, "only these merge"),
        ("from C\nto Z80", 2, "no language `Z80`"),
        ("from OpenCL\nto AMD\nstore.* => Lock; Store", 3, "must unlock"),
        ("to X86", 1, "expected `from`"),
    ] {
        bench.write("mine.map", table);
        bench.assert_refused(
            "mapping mine.map --from rc11 --to tso --events 2",
            &format!("mine.map:{line}: "),
            cause,
        );
    }
}

#[test]
fn models_must_be_for_their_side() {
    let bench = Bench::with(&[]);
    for (line, place, cause) in [
        ("c11-x86 --from rc11 --to power", "<built-in>/power.cat:1: ", "the mapping is to X86"),
        ("c11-x86 --from power --to tso", "<built-in>/power.cat:1: ", "the mapping is from C"),
        ("c11-x86 --from rc11", "<built-in>/c11-x86.map:3: ", "--to"),
        ("opencl-amd --from opencl --to ptx", "<built-in>/opencl-amd.map:4: ", "leave out --to"),
        ("c11-z80 --from rc11 --to tso", "", "is no file"),
    ] {
        bench.assert_refused(&format!("mapping {line} --events 2"), place, cause);
    }
}

#[test]
fn a_race_that_only_the_compiled_test_has_is_a_violation() {
    let bench =
        Bench::with(&[("mine.map", "from C\nto C\nstore.relaxed => store.plain\n* => same")]);
    // The second run finds its own files in the folder.
    for all in ["", "--all"] {
        let run = bench.run(&format!(
            "mapping mine.map --from rc11 --to rc11 --events 2 --out found --json {all}"
        ));
        assert_eq!((run.status, &run.json()["race"]), (Some(1), &true.into()), "{run:?}");
    }
    let is_racy =
        |file| bench.run(&format!("litmus -model rc11 found/{file}")).stdout.contains("Undef");
    assert!(!is_racy("racy-2-001.litmus") && is_racy("racy-2-001-compiled.litmus"));
}

#[test]
fn steps_across_two_models_are_ok_only_if_they_are_sound_in_the_first() {
    let bench = Bench::with(&[]);
    let rows = "from X86\nto X86\nstore => store; mfence\n* => same\n";
    bench.write("mine.map", &format!("{rows}reorder mfence ; store"));
    let line = "mapping mine.map --from sc --to tso --events 4 --only load,store,mfence";
    assert_eq!(bench.sizes(line), [0; 0]);
    // The step is unsound by itself, and only the rows make up for it.
    bench.write("mine.map", &format!("{rows}reorder mfence ; load"));
    let run = bench
        .run("mapping mine.map --from tso --to tso --events 5 --only load,store,mfence --json");
    assert_eq!((run.status, &run.json()["reason"]), (Some(3), &"series".into()), "{run:?}");
}

#[test]
fn a_table_that_leaves_no_test_is_refused() {
    let bench = Bench::with(&[("mine.map", "from C\nto X86\nload.* => load\n* => never")]);
    let line = "mapping mine.map --from rc11 --to tso --events 2 --only store.*";
    bench.assert_refused(line, "mine.map:1: ", "there is no test");
}
