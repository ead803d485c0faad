//! `weakmem doctor`, on this machine and on a `PATH` of stand-ins.

use crate::support::Run;
use crate::{WEAKMEM, run};
use serde_json::Value;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

/// Runs it where `PATH` has only these programs, each of which is a line of shell.
fn among(programs: &[(&str, &str)], arguments: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    // A file that is written here and then run could still be open in another test's child.
    let stand_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/manual/stand-in");
    for (name, script) in programs {
        symlink(&stand_in, folder.path().join(name)).unwrap();
        std::fs::write(folder.path().join(format!("{name}.sh")), script).unwrap();
    }
    let mut command = Command::new(WEAKMEM);
    command.env_clear().env("PATH", folder.path()).env("CUDA_VISIBLE_DEVICES", "");
    Run::of(command.arg("doctor").args(arguments))
}

fn part<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["parts"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

#[test]
fn all_that_the_tests_need_is_found() {
    let answer = run(WEAKMEM, &["doctor", "--json"]);
    let report = answer.json();
    assert_eq!((answer.status, &report["verdict"]), (Some(0), &"ok".into()), "{answer:?}");
    for name in ["clang", "c", "c++", "rust", "cargo", "cargo-weakmem", "cc", "yosys", "rumur"] {
        assert_eq!(part(&report, name)["state"], "found", "{answer:?}");
    }
    assert_eq!(part(&report, "gpu")["required"], false);
}

#[test]
fn on_a_bare_machine_each_part_is_missing_and_has_a_remedy() {
    let answer = among(&[], &[]);
    assert_eq!(answer.status, Some(1));
    let count = |start| answer.stdout.lines().filter(|it| it.trim().starts_with(start)).count();
    assert_eq!((count("missing  "), count("To get it: "), count("found")), (11, 11, 0));
    assert!(answer.stdout.ends_with("\nmissing: clang, c, c++, rust, cargo, cargo-weakmem\n"));
}

#[test]
fn a_program_that_is_there_and_does_not_serve_is_missing() {
    for (name, program, script, detail) in [
        ("clang", "clang", "echo Ubuntu clang version 10.0.0-4", "is too old"),
        ("clang", "clang-19", "echo gcc 12.2", "is not clang"),
        ("c++", "clang", "echo \"'thread' file not found\" >&2; exit 1", "'thread' file not found"),
        ("cargo-weakmem", "cargo", "echo cargo-weakmem 0.0.1", "cargo runs cargo-weakmem 0.0.1"),
        ("cc", "cc", "[ \"$1\" = --version ]", "cannot compile the harness"),
        ("yosys", "yosys", "echo no library >&2; exit 127", "no library"),
        ("slurm", "sbatch", "", "there is no `squeue`"),
    ] {
        let answer = among(&[(program, script)], &[name, "--json"]);
        let report = answer.json();
        assert_eq!((answer.status, &report["verdict"]), (Some(1), &"missing".into()), "{answer:?}");
        assert!(part(&report, name)["detail"].as_str().unwrap().contains(detail), "{answer:?}");
    }
}

#[test]
fn only_the_named_parts_count() {
    let answer = among(&["sbatch", "squeue", "scancel"].map(|name| (name, "")), &["slurm"]);
    assert_eq!(answer.status, Some(0));
    assert!(answer.stdout.ends_with("\nok: found slurm\n"), "{answer:?}");
    assert_eq!(among(&[], &["nurse"]).status, Some(2));
}

#[test]
fn a_program_that_never_answers_meets_the_time_limit() {
    let script = "while kill -0 $PPID; do /bin/sleep 0.1; done";
    let answer = among(&[("yosys", script)], &["yosys", "--timeout", "0.1", "--json"]);
    assert_eq!(answer.status, Some(3));
    assert_eq!(part(&answer.json(), "yosys")["state"], "unknown");
}
