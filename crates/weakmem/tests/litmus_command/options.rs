//! herd7's options, and its configuration files.

use super::{Folder, SB, after, timeless};

const SC: &str = "include \"cos.cat\"\nacyclic po | rf | co | fr as order\n";
const FORBIDDEN: &str = "SB Never 0 3";
const ALLOWED: &str = "SB Sometimes 1 3";

#[test]
fn options_take_effect_in_order_also_from_nested_configuration_files() {
    let folder = Folder::new()
        .with("lib/outer.cfg", "# styles\r\ngraph columns\r\nxscale 2.0\r\n\r\nconf inner.cfg \r\n")
        .with("lib/inner.cfg", "include models\nmodel = strong.cat")
        .with("models/strong.cat", SC);
    assert_eq!(folder.observation(&format!("--model=tso -I lib -conf outer.cfg {SB}")), FORBIDDEN);
    assert_eq!(folder.observation(&format!("--I lib {SB} --conf outer.cfg -cat tso")), ALLOWED);
    assert_eq!(folder.litmus(&format!("-conf outer.cfg -I lib {SB}")).status, Some(2));
}

#[test]
fn herd7s_default_file_is_used_if_a_library_folder_has_it() {
    let folder =
        Folder::new().with("lib/x86tso.cat", SC).with("lib/sub/x86tso.cat", "include \"cos.cat\"");
    assert_eq!(folder.observation(SB), ALLOWED);
    assert_eq!(folder.observation(&format!("-set-libdir lib {SB}")), FORBIDDEN);
    assert_eq!(folder.observation(&format!("-I +sub -set-libdir lib {SB}")), ALLOWED);
    let run = timeless(folder.command(&format!("litmus {SB}")).env("HERDLIB", "lib"));
    assert_eq!(after("Observation", &run), [FORBIDDEN]);
    assert_eq!(folder.litmus("-set-libdir lib -libdir").stdout, "lib\n");
}

#[test]
fn a_built_in_model_stands_in_for_herd7s_file_with_a_warning() {
    let run = Folder::new().litmus(&format!("-model sc.cat {SB}"));
    assert_eq!(after("Observation", &run), [FORBIDDEN]);
    assert_eq!(run.stderr, "warning: there is no sc.cat, so the built-in sc stands in for it\n");
}

#[test]
fn tests_in_c_get_the_model_of_what_they_call() {
    let json = Folder::new().litmus("--json grace_period.litmus racy_publication.litmus").json();
    assert_eq!([&json["tests"][0]["model"], &json["tests"][1]["model"]], ["lkmm", "rc11"]);
    assert_eq!(
        Folder::new().observation("--model sc grace_period.litmus"),
        "grace-period Sometimes 1 3"
    );
}

#[test]
fn each_test_gets_the_model_of_its_own_variants() {
    let folder = Folder::new();
    let strong = folder.read(SB).replace("{ }", "Variant=T01\n{ }");
    let model = "include \"cos.cat\"\nif \"t01\" acyclic po | rf | co | fr end\n";
    let folder = folder.with("strong.litmus", &strong).with("m.cat", model);
    let observations =
        folder.lines("Observation", &format!("-model m.cat {SB} strong.litmus {SB}"));
    assert_eq!(observations, [ALLOWED, FORBIDDEN, ALLOWED]);
    assert_eq!(folder.observation(&format!("-model m.cat -variant t02,t01 {SB}")), FORBIDDEN);
}

#[test]
fn axioms_can_be_left_out_by_name_or_all_at_once() {
    let nested = "include \"cos.cat\"\nprocedure p(r) = acyclic r end\ncall p(po | rf | co | fr)\n";
    let folder = Folder::new().with("m.cat", SC).with("nested.cat", nested);
    assert_eq!(folder.observation(&format!("-model m.cat -skipcheck other {SB}")), FORBIDDEN);
    assert_eq!(folder.observation(&format!("-model m.cat -skipchecks other,order {SB}")), ALLOWED);
    assert_eq!(folder.observation(&format!("-model nested.cat {SB}")), FORBIDDEN);
    assert_eq!(folder.observation(&format!("-model nested.cat -through all {SB}")), ALLOWED);
}

#[test]
fn a_model_for_another_architecture_runs_only_on_request() {
    let folder = Folder::new().with("m.cat", &format!("PPC mine\n{SC}"));
    assert!(folder.litmus(&format!("-model m.cat {SB}")).stderr.contains("the model is for PPC"));
    assert_eq!(folder.observation(&format!("-model m.cat -archcheck false {SB}")), FORBIDDEN);
}

#[test]
fn a_bad_flag_makes_the_result_undefined_or_hides_the_block() {
    let folder = Folder::new().with("m.cat", &format!("{SC}flag ~empty rfe as talks\n"));
    let run = |options| folder.litmus(&format!("-model m.cat {options} {SB}")).stdout;
    assert!(run("").contains("\nNo\n") && run("").contains("\nFlag talks\n"));
    assert!(run("-badflag talks").contains("\nUndef\n"));
    assert_eq!(run("-badflag talks -badexecs false"), "");
    assert_eq!(run("-badflag other -badexecs false"), run(""));
}

#[test]
fn speedcheck_hexa_and_checkfilter_change_the_block() {
    let folder = Folder::new();
    let filtered = folder.read(SB).replace("exists", "filter (0:EAX=0)\nexists");
    let folder = folder.with("filtered.litmus", &filtered);
    assert_eq!(folder.observation(&format!("-speedcheck true {SB}")), "SB Always 1 0");
    assert_eq!(folder.observation("filtered.litmus"), "SB Sometimes 1 1");
    assert_eq!(folder.observation("-checkfilter false filtered.litmus"), ALLOWED);
    assert!(folder.litmus("-hexa true message_passing.litmus").stdout.contains("1:X0=0x2a;"));
}

#[test]
fn tests_are_chosen_renamed_and_requantified_by_name() {
    let folder = Folder::new()
        .with("two", "SB\ngrace-period Allowed\n")
        .with("one", "grace-period\n")
        .with("rename", "SB Dekker # the older name\n")
        .with("kinds", "Dekker Forbidden\n");
    assert_eq!(folder.lines("Test", "-names two ."), ["grace-period Allowed", "SB Allowed"]);
    assert_eq!(folder.lines("Test", "-names two -excl one ."), ["SB Allowed"]);
    assert_eq!(folder.lines("Test", &format!("-select {SB} .")), ["SB Allowed"]);
    let run = folder.litmus(&format!("-rename rename -kinds kinds {SB}"));
    assert_eq!(after("Test", &run), ["Dekker Forbidden"]);
    assert_eq!(after("Positive:", &run), ["3 Negative: 1"]);
    assert_eq!(after("Condition", &run), ["~exists (0:EAX=0 /\\ 1:EAX=0)"]);
}

#[test]
fn exit_stops_at_the_first_refusal() {
    let run = Folder::new().litmus(&format!("-exit true {SB} absent.litmus {SB}"));
    assert_eq!((run.status, after("Test", &run).len()), (Some(2), 1));
}

#[test]
fn wrong_and_lacking_options_are_refused_by_name() {
    let folder = Folder::new()
        .with("typo.cfg", "graph columns\nmodle sc.cat\n")
        .with("value.cfg", "\n\nunroll many\n")
        .with("loop.cfg", "conf loop.cfg\n")
        .with("empty/notes.txt", "");
    let refusal = |words: &str| {
        let run = folder.litmus(words);
        assert_eq!((run.status, &*run.stdout), (Some(2), ""), "{words}");
        format!("$ weakmem litmus {words}\n{}", run.stderr)
    };
    let refusals = [
        "-modle sc",
        "-model",
        "-model cav12",
        "--why=yes",
        "-variant mixed,mixd",
        "-variant vmsa",
        "-unroll -1",
        "-show some",
        "-squished store_buffering.litmus",
        "-candidates true",
        "-conds conds.txt",
        "-conf absent.cfg",
        "-conf typo.cfg",
        "-conf value.cfg",
        "-conf loop.cfg",
        "-macros absent.def store_buffering.litmus",
        "--",
        "empty",
    ];
    insta::assert_snapshot!("refusals", String::from_iter(refusals.map(refusal)));
}

#[test]
fn optace_leaves_out_what_breaks_coherence_under_any_model() {
    let test = "X86 CoWR\n{ }\n P0 ;\n MOV [x],$1 ;\n MOV EAX,[x] ;\nexists (0:EAX=0)\n";
    let folder = Folder::new().with("m.cat", "include \"cos.cat\"\n").with("t.litmus", test);
    assert!(folder.litmus("-model m.cat t.litmus").stdout.contains("Sometimes 1 1"));
    assert!(folder.litmus("-model m.cat -optace true t.litmus").stdout.contains("Never 0 1"));
}
