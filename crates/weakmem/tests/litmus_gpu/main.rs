//! PTX and OpenCL tests, as users run them.

mod corpus;
mod opencl;
mod ptx;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;
mod waiting;

use std::process::Command;
use support::Run;

/// A PTX test. Each thread is its place, as in `0,0` for CTA and GPU, and then its instructions,
/// all with `;` between them. The first instruction is in line 4.
fn ptx(init: &str, threads: &[&str], condition: &str) -> String {
    let columns: Vec<Vec<_>> = threads.iter().map(|code| code.split(';').collect()).collect();
    let mut text = format!("PTX t\n{{ {init} }}\n");
    for row in 0..columns.iter().map(Vec::len).max().unwrap() {
        let cell = |(thread, column): (usize, &Vec<&str>)| match row {
            0 => format!("P{thread}@cta {}", column[0].replace(',', ", gpu ")),
            _ => column.get(row).unwrap_or(&"").to_string(),
        };
        text += &(Vec::from_iter(columns.iter().enumerate().map(cell)).join(" | ") + " ;\n");
    }
    text + condition
}

/// An OpenCL test. Each thread is its place, as in `0,0` for work-group and device, `;` and its
/// body, in which `$` and `#` stand for the starts of an order and of a scope. The first thread is
/// in line 3.
fn opencl(parameters: &str, threads: &[&str], condition: &str) -> String {
    let mut text = "OPENCL t\n{}\n".to_owned();
    for (thread, code) in threads.iter().enumerate() {
        let (place, body) = code.split_once(';').unwrap();
        let body = body.replace('$', "memory_order_").replace('#', "memory_scope_");
        text +=
            &format!("P{thread}@wg {} ({parameters}) {{ {body} }}\n", place.replace(',', ", dev "));
    }
    text + condition
}

/// Runs a test, in a folder that also holds `files`.
fn run_with(test: &str, files: &[(&str, &str)], options: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files.iter().chain([&("t.litmus", test)]) {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_weakmem"));
    command.current_dir(&folder).env_remove("HERDLIB").arg("litmus");
    Run::of(command.args(options.split_whitespace()).arg("t.litmus"))
}

fn run(test: &str) -> Run {
    run_with(test, &[], "")
}

fn under(model: &str, test: &str) -> Run {
    run_with(test, &[("m.cat", &format!("\"m\"\n{model}"))], "-model m.cat")
}

/// The line that says `Ok` or `No`, and the flags.
fn summary(run: &Run) -> String {
    assert_eq!(run.status, Some(0), "{run:?}");
    let is_verdict = |line: &str| line.ends_with("Ok") || line.ends_with("No");
    let lines = run.stdout.lines().filter_map(|line| match line.strip_prefix("Flag ") {
        None => is_verdict(line).then_some(line),
        flag => flag,
    });
    Vec::from_iter(lines).join(" ")
}

fn verdict(test: &str) -> String {
    summary(&run(test))
}

fn states(test: &str) -> Vec<String> {
    let run = run(test);
    assert_eq!(run.status, Some(0), "{run:?}");
    run.stdout.lines().filter(|line| line.ends_with(';')).map(str::to_owned).collect()
}

/// What follows a word at the start of a line.
fn line<'a>(run: &'a Run, start: &str) -> &'a str {
    let found = run.stdout.lines().find_map(|line| line.strip_prefix(start));
    found.unwrap_or_else(|| panic!("no `{start}` in {run:?}"))
}

#[track_caller]
fn assert_refused(test: &str, line: u32, cause: &str) {
    let run = run(test);
    assert_eq!(run.status, Some(2), "{test}\n{run:?}");
    let place = format!("t.litmus:{line}:");
    assert!(run.stderr.contains(&place) && run.stderr.contains(cause), "{test}\n{run:?}");
}
