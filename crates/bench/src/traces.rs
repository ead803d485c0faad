//! `monitor` on long random traces, beside Axe.

use crate::run::finish;
use crate::tables::header;
use anyhow::{Result, ensure};
use clap::Args;
use std::path::{Path, PathBuf};
use std::process::Command;
use weakmem_bench::machine::{Machine, Order};

#[derive(Args)]
pub struct Arguments {
    /// The program `axe` [default: leave it out]
    #[arg(long, value_name = "PATH")]
    axe: Option<PathBuf>,
}

/// The least CPU seconds of some runs.
fn best(runs: usize, program: &Path, words: &[&str], file: &Path) -> Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..runs {
        let mut command = Command::new(program);
        command.args(words).arg(file);
        let (output, usage) = finish(command)?;
        ensure!(output == "OK\n", "{} says {output}", program.display());
        best = best.min(usage.cpu_seconds);
    }
    Ok(best)
}

pub fn run(arguments: &Arguments, weakmem: &Path) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    let ours = |machine: Machine, model| {
        std::fs::write(&file, machine.trace(&mut fastrand::Rng::with_seed(1)) + "check\n")?;
        best(5, weakmem, &["monitor", "--model", model], file.path())
    };
    let columns =
        ["Threads", "Operations", "Axe CPU s", "weakmem CPU s", "Ratio", "Ten times the length"];
    header("Model", &columns);
    for (order, model) in [Order::ALL[1], Order::ALL[3]] {
        for (threads, operations) in [(4, 32_768), (4, 262_144), (16, 32_768), (32, 32_768)] {
            let machine = Machine {
                order,
                has_times: order == Order::Wmo,
                ..Machine::plain(operations, threads)
            };
            let longer = ours(Machine { operations: 10 * operations, ..machine }, model)?;
            let seconds = ours(machine, model)?;
            let axe = arguments.axe.as_ref().map(|it| best(2, it, &["check", model], file.path()));
            let theirs = axe.transpose()?.unwrap_or(f64::NAN);
            println!(
                "| `{model}` | {threads} | {operations} | {theirs:.2} | {seconds:.4} | {:.0} | {:.1} |",
                theirs / seconds,
                longer / seconds,
            );
        }
    }
    Ok(())
}
