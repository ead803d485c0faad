//! The tables of expected answers in `../shared/corpus/programs`, where that folder exists.
//!
//! `genmc-suite.tsv` is about GenMC's own tests, so it runs only if `GENMC_SOURCE` names a checkout.

use crate::expectation::Expectation;
use crate::support::{self, Run};
use libtest_mimic::Trial;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// By column name. Cells that hold `-` are left out.
type Row = HashMap<String, String>;

/// The tests on which we hold GenMC to be wrong: their folder, the model if only one, and our verdict
/// and count. `docs/testing.md` gives the reasons.
const DISAGREEMENTS: &[(&str, Option<&str>, &str, Option<u64>)] = &[
    ("W+JW", None, "violation", None),
    ("WWmerge1", Some("rc11"), "ok", Some(18)),
    ("Z6.U", Some("rc11"), "ok", Some(24)),
    ("WWmerge1", Some("imm"), "ok", Some(18)),
    ("Z6.U", Some("imm"), "ok", Some(24)),
    ("qspinlock", Some("rc11"), "data-race", None),
    ("hw-queue", None, "inconclusive", None),
    ("spin-2cas-join2", None, "ok", None),
    ("spin-2cas-se", None, "ok", None),
    ("spin-cas2", None, "ok", None),
    ("spin-cas4", None, "ok", None),
    ("spin-load", None, "ok", None),
    ("spin-no-bisim", None, "ok", None),
];

pub fn trials() -> Vec<Trial> {
    let corpus = support::root().join("../shared/corpus/programs");
    let mut trials = Vec::new();
    for row in rows(&corpus.join("expected.tsv")) {
        trials.push(trial("corpus", &corpus, &row, expectation(&row)));
        trials.push(reduced("corpus", &corpus, &row, expectation(&row)));
    }
    if let Some(checkout) = std::env::var_os("GENMC_SOURCE").map(PathBuf::from) {
        let wanted = |row: &Row| row["file"].ends_with(".c") || row["model"] == "imm";
        for mut row in rows(&corpus.join("genmc-suite.tsv")).into_iter().filter(wanted) {
            let expected = suite_expectation(&row);
            // GenMC's counts under `imm` are those with C++20's release sequences.
            if row["model"] == "imm" && expected.executions.is_some() {
                let verdict = Expectation { executions: None, ..expected.clone() };
                trials.push(trial("genmc", &checkout, &row, verdict));
                row.insert("variant".to_owned(), "cpp20".to_owned());
            }
            if row["model"] != "imm" {
                trials.push(reduced("genmc", &checkout, &row, expected.clone()));
            }
            trials.push(trial("genmc", &checkout, &row, expected));
        }
    }
    trials
}

fn rows(table: &Path) -> Vec<Row> {
    let text = std::fs::read_to_string(table).unwrap_or_default();
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let columns = Vec::from_iter(lines.next().into_iter().flatten());
    let row = |cells| columns.iter().cloned().zip(cells).filter(|(_, cell)| cell != "-").collect();
    lines.map(row).collect()
}

fn expectation(row: &Row) -> Expectation {
    let exact = row.get("check").is_some_and(|check| check == "exact");
    let executions = exact.then(|| row["executions"].parse().expect("a count"));
    Expectation { verdict: row["verdict"].clone(), executions }
}

fn suite_expectation(row: &Row) -> Expectation {
    for &(folder, model, verdict, executions) in DISAGREEMENTS {
        let is_there = row["file"].contains(&format!("/{folder}/"));
        if is_there && model.is_none_or(|model| model == row["model"]) {
            return Expectation { verdict: verdict.to_owned(), executions };
        }
    }
    let expected = expectation(row);
    let none_ended = row.get("executions").is_some_and(|count| count == "0");
    let ours = |theirs| match theirs {
        // A run in which nothing ran to its end has shown nothing, so we do not call it ok.
        "ok" if expected.executions == Some(0) => "inconclusive",
        "ok" if none_ended => "ok|inconclusive",
        "ok" => "ok",
        // The two tools' kinds of error do not map one to one.
        _ => "violation",
    };
    Expectation {
        verdict: Vec::from_iter(row["verdict"].split('|').map(ours)).join("|"),
        ..expected
    }
}

fn trial(table: &str, folder: &Path, row: &Row, expected: Expectation) -> Trial {
    trial_with(&["--no-reductions"], table, folder, row, expected)
}

/// With reductions, only the verdict is known.
fn reduced(table: &str, folder: &Path, row: &Row, expected: Expectation) -> Trial {
    trial_with(&[], table, folder, row, Expectation { executions: None, ..expected })
}

fn trial_with(
    options: &[&str],
    table: &str,
    folder: &Path,
    row: &Row,
    expected: Expectation,
) -> Trial {
    let mut arguments = [&[&*row["file"], "--model", &row["model"]], options].concat();
    arguments.extend(row.get("unroll").into_iter().flat_map(|most| ["--unroll", most]));
    arguments.extend(row.get("variant").into_iter().flat_map(|name| ["--variant", name]));
    arguments.push("--");
    arguments.extend(row.get("cflags").into_iter().flat_map(|flags| flags.split_whitespace()));
    let name = format!("{table}/{}", arguments.join(" "));

    let mut command = crate::kept::weakmem("check", folder);
    command.args(["--json", "--strong-cas", "--timeout", "300"]);
    command.args(arguments);
    Trial::test(name, move || expected.met_by(&Run::of(&mut command)))
}
