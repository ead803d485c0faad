//! What the command says, under each kind of model.

use crate::{Bench, example};
use serde_json::json;
use weakmem::mending::{Goal, Progress, mend_noting};
use weakmem::{Cut, Model, Monitor, Request, Settings};

#[test]
fn a_repair_reads_as_recorded() {
    let bench = Bench::example("message_passing.c");
    insta::assert_snapshot!(bench.repair("message_passing.c").stdout);
    let report = bench.repair("message_passing.c --json").json();
    let text = "atomic_store_explicit(&mailbox.ready, true, memory_order_release);";
    let change = json!({"file": "message_passing.c", "line": 22, "text": text, "from": "relaxed", "to": "release"});
    assert_eq!(
        [&report["verdict"], &report["bounds"], &report["repairs"]],
        [&json!("ok"), &json!([]), &json!([[change]])]
    );
    assert_eq!(bench.repair("message_passing.c --json -- -DFIXED").json()["repairs"], json!([[]]));
}

#[test]
fn a_logic_bug_is_shown_with_the_strongest_orders_and_nothing_is_written() {
    let wrong = "assert(!atomic_load_explicit(&mailbox.ready, memory_order_relaxed))";
    let source = example("message_passing.c").replace("assert(mailbox.payload == 42)", wrong);
    let bench = Bench::with("a.c", &source);
    let run = bench.repair("a.c --write");
    assert!(run.status == Some(1) && run.stdout.contains("beyond repair"), "{run:?}");
    assert!(
        run.stdout.contains(
            "a.c:31: assertion `!atomic_load_explicit(&mailbox.ready, memory_order_seq_cst)`"
        ),
        "{run:?}"
    );
    assert_eq!(bench.read("a.c"), source);
    let run = bench.repair("a.c --relax");
    assert!(run.status == Some(1) && run.stdout.contains("nothing to relax"), "{run:?}");
}

#[test]
fn an_order_that_cannot_be_edited_is_named_when_nothing_else_helps() {
    let bench = Bench::with(
        "a.c",
        "#include <pthread.h>\n#include <stdatomic.h>\natomic_int flag; int datum; memory_order order;\n\
         void *send(void *none) { return datum = 1, atomic_store_explicit(&flag, 1, order), none; }\n\
         int main(void) { pthread_t t; pthread_create(&t, 0, send, 0); return flag && datum; }\n",
    );
    let report = bench.repair("a.c --json").json();
    assert_eq!(
        [&report["verdict"], &report["left_alone"]],
        [&json!("violation"), &json!([{"file": "a.c", "line": 4}])]
    );
    let text = bench.repair("a.c").stdout;
    assert!(
        text.contains("cannot edit the orders at a.c:4.") && !text.contains("beyond"),
        "{text}"
    );
}

#[test]
fn a_cut_search_shows_no_repair() {
    // The race comes first, and behind it a loop that never ends.
    let endless =
        "assert(mailbox.payload == 42); for (unsigned long n = 0;; n++) mailbox.ready = n & 1;";
    let bench = Bench::with(
        "a.c",
        example("message_passing.c").replace("assert(mailbox.payload == 42);", endless),
    );
    assert!(!bench.passes("a.c"));
    for words in ["a.c --json", "a.c --json --timeout 0.001"] {
        let run = bench.repair(words);
        assert_eq!((run.status, &run.json()["repairs"]), (Some(3), &json!([])), "{run:?}");
    }
    let text = bench.repair("a.c").stdout;
    assert!(text.contains("fails as it is, and the search for a repair was cut"), "{text}");
    assert!(!text.contains("No error was found"), "{text}");
}

#[test]
fn a_search_that_is_given_up_knows_its_program_and_that_it_fails() {
    let (bench, progress) = (Bench::example("message_passing.c"), Progress::default());
    assert!(progress.cut(Cut::Timeout).program.is_none());
    let files = vec![bench.folder().join("message_passing.c")];
    let request = Request { files, ..Request::default() };
    let (model, settings) = (Model::Rc11.into(), Settings::new(Model::Rc11));
    mend_noting(&request, Goal::Repair, &model, &settings, &Monitor::default(), &progress).unwrap();
    let cut = progress.cut(Cut::Timeout);
    assert!(cut.fails && cut.program.is_some());
}

#[test]
fn each_model_gets_the_repair_that_it_needs() {
    let changes = |name: &str, model: &str| {
        let report = Bench::example(name).repair(&format!("{name} --json --model {model}")).json();
        let changes = report["repairs"][0].as_array();
        changes.map(|all| Vec::from_iter(all.iter().map(|it| it["to"].as_str().unwrap())).join(" "))
    };
    assert_eq!(changes("message_passing.c", "imm").unwrap(), "release");
    assert_eq!(changes("message_passing.c", "tso").unwrap(), "");
    assert_eq!(changes("store_buffering.c", "tso").unwrap(), "seq_cst seq_cst");
    assert_eq!(changes("store_buffering.c", "ra"), None);
}

#[test]
fn a_cat_file_is_not_trusted_to_be_monotone() {
    let bench = Bench::example("message_passing.c");
    let weak = example("message_passing.c").replace("int payload", "atomic_int payload");
    bench.write("a.c", weak);
    bench.write(
        "odd.cat",
        "\"Only a store that is release, and no stronger, publishes\"\ninclude \"cos.cat\"\n\
         let hb = (po | [REL \\ SC]; rf; [ACQ])+\n\
         irreflexive hb; (rf | co | fr)+\nacyclic po | rf\nempty rmw & (fre; coe)\n",
    );
    let report = bench.repair("a.c --json --model odd.cat").json();
    assert_eq!(report["repairs"][0][0]["to"], "release", "{report}");
}

#[test]
fn counterexamples_spare_most_checks() {
    let bench = Bench::programs(&["spellings.c"]);
    let report = bench.repair("spellings.c --json -- -Iinclude -DFROM_FLAG=0").json();
    assert_eq!(report["cost"], 13);
    assert!(
        report["checks"].as_u64() < Some(15) && report["skipped"].as_u64() > Some(0),
        "{report}"
    );
}

#[test]
fn what_cannot_be_repaired_is_refused_by_name() {
    let bench = Bench::example("message_passing.c");
    bench.write("a.ll", "define i32 @main() {\n  ret i32 0\n}\n");
    bench.write("a.rmm", example("flags.rmm"));
    bench.write("broken.c", "int main( {");
    for (words, cause) in [
        ("a.ll", "edits sources"),
        ("absent.c", "no such file"),
        ("broken.c", "compilation failed"),
        ("--write", "no file"),
        ("message_passing.c --sample 5", "--sample"),
        ("a.rmm --relax", "--relax is not supported with RMM"),
        ("a.rmm --model rc11", "use tso or sc"),
    ] {
        let run = bench.repair(words);
        assert!(run.status == Some(2) && run.stderr.contains(cause), "{run:?}");
    }
}
