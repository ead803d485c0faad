//! How often each second `run` sees the outcome of a test, beside litmus7. Both have their defaults.
//!
//! litmus7 is timed without its compiler. weakmem is timed twice: by its own count of the runs' time,
//! and as a whole command, with the model and the compiler.

use crate::peers::Peer;
use crate::run::{Bench, finish, number_after, report};
use crate::sheet::{Ratio, Sheet, row};
use anyhow::{Context, Result};
use clap::Args;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Args)]
pub struct Arguments {
    /// A test whose `exists` this machine can satisfy [default: store buffering on x86]
    test: Option<PathBuf>,
    /// How often the two take turns
    #[arg(long, value_name = "N", default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

/// Gives the program that litmus7 makes of a test.
fn build(bench: &Bench, test: &Path, folder: &Path) -> Result<PathBuf> {
    let copy = folder.join("test.litmus");
    std::fs::copy(test, &copy).with_context(|| format!("cannot read {}", test.display()))?;
    let mut litmus7 = Command::new(bench.peers.need(Peer::Litmus7)?);
    bench.peers.libdir.iter().for_each(|it| _ = litmus7.arg("-set-libdir").arg(it));
    finish(litmus7.arg("-o").arg(folder).arg(copy))?;
    finish(Command::new("make").current_dir(folder))?;
    Ok(folder.join("test.exe"))
}

/// How often each second the outcome is seen: by litmus7, by weakmem, and by its whole command.
fn round(bench: &Bench, peer: &Path, test: &Path) -> Result<[f64; 3]> {
    let (output, usage) = finish(&mut Command::new(peer))?;
    let theirs = number_after(&output.replace(',', " "), "Positive:").context(output)? as f64;
    let (report, whole) = report(bench.weakmem("run").arg(test))?;
    let field = |name| report["tests"][0][name].as_f64().with_context(|| report.to_string());
    let ours = field("witnesses")?;
    Ok([theirs / usage.wall_seconds, ours / field("seconds")?, ours / whole.wall_seconds])
}

pub fn run(arguments: &Arguments, bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let usual = || bench.root.join("examples/litmus/store_buffering.litmus");
    let test = std::path::absolute(arguments.test.clone().unwrap_or_else(usual))?;
    let folder = tempfile::tempdir()?;
    let peer = build(bench, &test, folder.path())?;
    let rounds = (0..arguments.rounds).map(|_| round(bench, &peer, &test));
    let rounds = rounds.collect::<Result<Vec<_>>>()?;
    sheet.table("Seen each second | Least | Median | Most");
    let names = [
        "litmus7, without its compiler",
        "weakmem, without its compiler",
        "weakmem, the whole command",
    ];
    for (column, name) in names.into_iter().enumerate() {
        let mut rates = Vec::from_iter(rounds.iter().map(|it| it[column]));
        rates.sort_by(f64::total_cmp);
        let [least, median, most] =
            [0, rates.len() / 2, rates.len() - 1].map(|at| Ratio(rates[at]));
        row!(sheet, "{name} | {least} | {median} | {most}");
    }
    Ok(())
}
