//! Dartagnan's answers in `../shared/corpus/litmus`, where that folder exists.

use crate::support::{Run, root};
use std::collections::BTreeMap;
use std::process::Command;

/// Holds a table against the blocks of Dartagnan's models, and against those of the built-in one.
fn table_agrees(folder: &str, table: &str, answer: fn(&str) -> &'static str) {
    let corpus = root().join("../shared/corpus");
    let Ok(table) = std::fs::read_to_string(corpus.join("litmus").join(folder).join(table)) else {
        return;
    };
    let mut by_model = BTreeMap::<_, Vec<_>>::new();
    for row in table.lines().skip(1) {
        let [file, model, expected] = Vec::from_iter(row.split('\t'))[..] else { panic!("{row}") };
        for options in [["-model", model], ["--model", folder]] {
            by_model.entry(options).or_default().push((file, expected));
        }
    }
    assert!(by_model.len() > 1);
    for (options, mut rows) in by_model {
        rows.dedup();
        let mut command = Command::new(env!("CARGO_BIN_EXE_weakmem"));
        command.current_dir(&corpus).env_remove("HERDLIB").arg("litmus").args(options);
        command.args(rows.iter().map(|(file, _)| format!("litmus/{folder}/tests/{file}")));
        let run = Run::of(&mut command);
        assert_eq!((run.status, &*run.stderr), (Some(0), ""), "{options:?}");
        let blocks = Vec::from_iter(run.stdout.split("\nTest "));
        assert_eq!(blocks.len(), rows.len(), "{options:?}");
        let wrong = rows.iter().zip(blocks).filter(|((_, wanted), block)| answer(block) != *wanted);
        assert_eq!(Vec::from_iter(wrong), [], "{options:?}");
    }
}

fn verdict(block: &str) -> &'static str {
    ["Ok", "No"].into_iter().find(|word| block.lines().any(|line| line == *word)).unwrap_or("none")
}

#[test]
fn ptx_conditions_agree() {
    table_agrees("ptx", "expected.tsv", verdict);
}

#[test]
fn ptx_liveness_agrees() {
    table_agrees("ptx", "liveness.tsv", |block| {
        if block.contains("\nFlag non-termination\n") { "may-hang" } else { "terminates" }
    });
}

#[test]
fn opencl_conditions_agree() {
    table_agrees("opencl", "expected.tsv", verdict);
}

#[test]
fn opencl_races_agree() {
    table_agrees("opencl", "races.tsv", |block| {
        if block.contains("\nFlag data") { "racy" } else { "race-free" }
    });
}
