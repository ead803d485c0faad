//! A report of a run that has left something out says so.

use crate::support::Run;
use crate::{Bench, SB};
use std::process::Command;

#[test]
fn a_test_that_is_refused_shows_above_the_pictures_of_the_others() {
    let bench = Bench::new();
    bench.write("bad.litmus", "no test");
    bench.run(2, &format!("litmus {SB} bad.litmus --report w.html --report w.svg"));
    let page = bench.read("w.html");
    assert!(page.contains("role=\"alert\">A part of this run was refused: bad.litmus:"), "{page}");
    assert!(bench.read("w.svg").contains("A part of this run was refused"));
    let text = bench.run(2, "litmus --replay w.html").stdout;
    assert!(text.contains("bad.litmus") && text.contains("1 of 2 tests refused"), "{text}");

    bench.run(0, &format!("litmus {SB} --report w.html"));
    assert!(!bench.read("w.html").contains("role=\"alert\""));
}

#[test]
fn a_package_whose_tests_are_not_run_gives_no_clean_log() {
    let bench = Bench::new();
    for (words, cause) in [
        ("--no-run", "--no-run checks no test"),
        ("-- --list", "--list checks no test"),
        ("--fast", "--fast"),
        ("-- --slow", "--slow"),
    ] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-weakmem"));
        command.args(["weakmem", "test", "--report", "w.sarif"]).args(words.split(' '));
        assert_eq!(Run::of(command.current_dir(bench.0.path())).status, Some(2));
        assert!(bench.notifications("w.sarif").contains(cause), "{words}");
    }
}

#[test]
fn a_repair_that_is_only_shown_gives_no_clean_log() {
    let bench = Bench::new();
    for (file, errors) in [("message_passing.c", 1), ("flags.rmm", 0)] {
        bench.write(file, &bench.read(&format!("examples/{file}")));
        for (write, is_clean) in [("", false), ("--write", true)] {
            bench.run(0, &format!("repair {file} --report log.sarif {write}"));
            let run = &bench.json("log.sarif")["runs"][0];
            assert_eq!(run["invocations"][0]["executionSuccessful"], is_clean, "{file} {write}");
            assert_eq!(run["results"].as_array().unwrap().len(), if is_clean { 0 } else { errors });
        }
    }
}
