//! `monitor` on long random traces, beside Axe.

use crate::peers::Peer;
use crate::run::{Bench, finish};
use crate::sheet::{Ratio, Sheet, cell, row};
use anyhow::{Result, ensure};
use std::path::Path;
use std::process::Command;
use weakmem_bench::machine::{Machine, Order};

/// The least CPU seconds of some runs.
fn best(runs: usize, program: &Path, words: &[&str], file: &Path) -> Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..runs {
        let (output, usage) = finish(Command::new(program).args(words).arg(file))?;
        ensure!(output == "OK\n", "{} says {output}", program.display());
        best = best.min(usage.cpu_seconds);
    }
    Ok(best)
}

pub fn run(bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let (axe, file) = (bench.peers.find(Peer::Axe)?, tempfile::NamedTempFile::new()?);
    let ours = |machine: Machine, model| {
        std::fs::write(&file, machine.trace(&mut fastrand::Rng::with_seed(1)) + "check\n")?;
        best(5, &bench.weakmem, &["monitor", "--model", model], file.path())
    };
    sheet.table(
        "Model | Threads | Operations | Axe CPU s | weakmem CPU s | Ratio | Ten times the length",
    );
    let mut ratios = Vec::new();
    for (order, model) in [Order::ALL[1], Order::ALL[3]] {
        for (threads, operations) in [(4, 32_768), (4, 262_144), (16, 32_768), (32, 32_768)] {
            let has_times = order == Order::Wmo;
            let machine = Machine { order, has_times, ..Machine::plain(operations, threads) };
            let longer = ours(Machine { operations: 10 * operations, ..machine }, model)?;
            let seconds = ours(machine, model)?;
            let theirs = axe.as_ref().map(|it| best(2, it, &["check", model], file.path()));
            let theirs = theirs.transpose()?;
            let ratio = theirs.map(|it| it / seconds);
            row!(
                sheet,
                "`{model}` | {threads} | {operations} | {} | {seconds:.4} | {} | {:.1}",
                cell(theirs, |it| format!("{it:.2}")),
                cell(ratio, |it| Ratio(it).to_string()),
                longer / seconds,
            );
            ratios.extend(ratio);
        }
    }
    sheet.lead("Axe", &ratios);
    Ok(())
}
