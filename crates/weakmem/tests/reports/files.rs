//! Which files are written, and which are not.

use crate::{Bench, PROOF, RACE, SB};

#[test]
fn a_bad_path_is_refused_before_the_search() {
    let bench = Bench::new();
    let test = bench.read("examples/litmus/store_buffering.litmus");
    bench.write("mine.litmus", &test);
    bench.write("folder.html/file", "");
    bench.write("program.c", "this would not compile");
    std::os::unix::fs::symlink("program.c", bench.path("link.html")).unwrap();
    for (path, cause) in [
        ("w.png", "must be one of .html, .svg, .dot, .sarif"),
        ("w", "chooses the format by the ending"),
        ("missing/w.html", "its folder does not exist"),
        ("folder.html", "this is a folder"),
        ("link.html", "would overwrite this file"),
        ("mine.litmus", "would replace this test"),
        ("saved.json --replay saved.json", "would overwrite this file"),
    ] {
        bench.assert_refused(&format!("check program.c --report first.svg --report {path}"), cause);
    }
    bench.assert_refused("--report first.svg check program.c --report w.svg", "after the command");
    bench.assert_refused("litmus mine.litmus --report w.litmus", "exports none");
    assert!(bench.read("first.svg").contains("after the command"));
    assert_eq!(
        [bench.read("mine.litmus"), bench.read("program.c")],
        [&test, "this would not compile"]
    );
}

#[test]
fn only_a_report_or_an_empty_file_is_replaced() {
    let bench = Bench::new();
    for (file, text) in [
        ("package.json", r#"{"name": "mine", "verdict": "mine"}"#),
        ("a.witness", "<graphml/>"),
        ("index.html", "<!DOCTYPE html>\n<html><h1>weakmem</h1></html>\n"),
        ("logo.svg", "<svg xmlns=\"http://www.w3.org/2000/svg\"></svg>\n"),
        ("plan.dot", "digraph G {}\n"),
        ("lint.sarif", r#"{"runs": [{"tool": {"driver": {"name": "lint"}}}]}"#),
    ] {
        bench.write(file, text);
        bench.assert_refused(&format!("{PROOF} --report {file}"), "which it has not written");
        bench.assert_refused(&format!("{PROOF} --modle tso --report {file}"), "--modle");
        assert_eq!(bench.read(file), text);
        bench.write(file, "");
        for _ in 0..2 {
            bench.run(0, &format!("litmus {SB} --report {file}"));
        }
    }
    bench.write("plain.json", &bench.run(0, &format!("litmus {SB} --json")).stdout);
    bench.run(0, &format!("litmus {SB} --report plain.json"));
}

#[test]
fn an_export_that_was_edited_is_the_users() {
    let bench = Bench::new();
    bench.run(1, &format!("{PROOF} --report w.litmus"));
    let test = bench.read("w.litmus");
    for edited in [test.replace("exists", "~exists"), format!("{test}(* mine *)\n")] {
        bench.write("w.litmus", &edited);
        bench.assert_refused("check missing.c --report w.litmus", "was edited since");
        assert_eq!(bench.read("w.litmus"), edited);
    }
}

#[test]
fn a_replay_that_is_refused_changes_only_logs() {
    let bench = Bench::new();
    let reports = "--report w.html --report w.litmus --report w.sarif";
    bench.run(1, &format!("{PROOF} {reports}"));
    let kept = || ["w.html", "w.litmus"].map(|it| bench.read(it));
    let before = kept();
    for (line, cause) in [("typo.json", "cannot read it"), ("w.json --fast", "--fast")] {
        bench.assert_refused(&format!("prove --replay {line} {reports}"), cause);
        assert_eq!(kept(), before);
        assert!(bench.notifications("w.sarif").contains(cause));
    }
}

#[test]
fn a_command_line_that_is_refused_leaves_no_clean_log() {
    let bench = Bench::new();
    for (line, cause) in [
        ("check a.c --report missing/w.html", "its folder does not exist"),
        ("check a.c --modle tso", "--modle"),
        ("check a.c -DN=3", "is not an option"),
        ("check", "required arguments"),
        ("litmus -fast", "is not an option"),
    ] {
        bench.run(0, &format!("litmus {SB} --report w.sarif"));
        bench.run(0, "check --report w.sarif --help");
        assert_eq!(bench.notifications("w.sarif"), "");
        bench.assert_refused(&format!("{line} --report=w.sarif"), cause);
        assert!(bench.notifications("w.sarif").contains(cause), "{line}");
    }
    bench.run(0, &format!("litmus {SB} --report w.json"));
    bench.assert_refused("check --replya w.json --report w.json", "--replya");
    assert_eq!(bench.json("w.json")["verdict"], "ok");
}

#[test]
fn no_earlier_witness_is_left_in_a_report() {
    let bench = Bench::new();
    let reports = "--report w.html --report w.svg --report w.dot --report w.json --report w.litmus";
    for (status, line, words) in
        [(0, "--model tso", "ok: no execution"), (2, "missing.c", "no such file")]
    {
        bench.run(1, &format!("{RACE} {reports}"));
        assert!(bench.read("w.litmus").starts_with("C data-race"));
        bench.run(status, &format!("{RACE} {line} {reports}"));
        for file in ["w.html", "w.svg", "w.dot", "w.json"] {
            let text = bench.read(file);
            assert!(text.contains(words) && !text.contains("data-race"), "{file}: {text}");
        }
        assert!(!bench.path("w.litmus").exists());
    }
}

#[test]
fn a_run_that_is_killed_leaves_a_report_that_says_so() {
    let bench = Bench::new();
    bench.run(1, &format!("{RACE} --report w.sarif"));
    bench.write("compiler", "#!/bin/sh\nkill -KILL $PPID\n");
    std::fs::set_permissions(
        bench.path("compiler"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    let mut check = crate::support::check(bench.0.path());
    check
        .args(["examples/message_passing.c", "--clang", "./compiler", "--report", "w.sarif"])
        .env("TMPDIR", bench.0.path());
    assert_eq!(check.output().unwrap().status.code(), None);
    assert!(
        bench.read("w.sarif").contains("the run has not finished")
            && !bench.read("w.sarif").contains("data-race")
    );
}

#[test]
fn a_report_that_cannot_be_written_never_passes_and_hides_no_violation() {
    let bench = Bench::new();
    std::os::unix::fs::symlink("/dev/full", bench.path("full.html")).unwrap();
    for (status, model) in [(1, "rc11"), (2, "tso")] {
        let run = bench
            .run(status, &format!("{RACE} --model {model} --report full.html --report w.json"));
        assert!(run.stderr.contains("full.html: cannot write it"), "{run:#?}");
        assert_eq!(bench.json("w.json")["model"], model);
    }
}

#[test]
fn the_users_text_stays_text_for_graphviz() {
    let bench = Bench::new();
    bench.run(1, "check programs/hostile.c --report w.dot");
    let dot = bench.read("w.dot");
    assert!(dot.contains(r#"</script><!-- '\\\">"#) && dot.contains("&amp;amp;"), "{dot}");
    for line in dot.lines() {
        let quotes = line.replace("\\\\", "").replace("\\\"", "").matches('"').count();
        assert!(quotes % 2 == 0 && !line.contains('\x1b'), "{line}");
    }
}
