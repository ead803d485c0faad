//! How often each second `run` sees the outcome of a test, beside litmus7. Both have their defaults.
//!
//! litmus7 is timed without its compiler. weakmem is timed twice: by its own count of the runs' time,
//! and as a whole command, with the model and the compiler.

use crate::run::{finish, number_after};
use crate::tables::header;
use anyhow::{Context, Result};
use clap::Args;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

#[derive(Args)]
pub struct Arguments {
    /// A test whose `exists` this machine can satisfy [default: store buffering on x86]
    test: Option<PathBuf>,
    /// The peer
    #[arg(long, value_name = "PATH", default_value = "litmus7")]
    litmus7: PathBuf,
    /// Its library folder, if it is not installed
    #[arg(long, value_name = "FOLDER")]
    libdir: Option<PathBuf>,
    /// How often the two take turns
    #[arg(long, value_name = "N", default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

/// Gives the program that litmus7 makes of a test.
fn build(arguments: &Arguments, test: &Path, folder: &Path) -> Result<PathBuf> {
    let copy = folder.join("test.litmus");
    std::fs::copy(test, &copy).with_context(|| format!("cannot read {}", test.display()))?;
    let mut litmus7 = Command::new(&arguments.litmus7);
    arguments.libdir.iter().for_each(|it| _ = litmus7.arg("-set-libdir").arg(it));
    litmus7.arg("-o").arg(folder).arg(copy);
    finish(litmus7)?;
    let mut make = Command::new("make");
    make.current_dir(folder);
    finish(make).map(|_| folder.join("test.exe"))
}

/// For each tool, how often it saw the outcome, and that by the second.
fn round(peer: &Path, weakmem: &Path, test: &Path) -> Result<[f64; 5]> {
    let (output, usage) = finish(Command::new(peer))?;
    let theirs = number_after(&output.replace(',', " "), "Positive:").context(output)? as f64;
    let start = Instant::now();
    let output = Command::new(weakmem).args(["run", "--json"]).arg(test).output()?;
    let whole = start.elapsed().as_secs_f64();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let field = |name| report["tests"][0][name].as_f64().with_context(|| report.to_string());
    let ours = field("witnesses")?;
    Ok([theirs, theirs / usage.wall_seconds, ours, ours / field("seconds")?, ours / whole])
}

pub fn run(arguments: &Arguments, root: &Path, weakmem: &Path) -> Result<()> {
    let usual = || root.join("examples/litmus/store_buffering.litmus");
    let (test, folder) = (arguments.test.clone().unwrap_or_else(usual), tempfile::tempdir()?);
    let peer = build(arguments, &test, folder.path())?;
    header("Round", &["litmus7 seen", "each s", "weakmem seen", "each s", "each s, whole command"]);
    let print = |name: &str, row: [f64; 5]| {
        println!("| {name} | {} |", row.map(|it| format!("{it:.0}")).join(" | "));
    };
    let mut rows = Vec::new();
    for number in 1..=arguments.rounds {
        let row = round(&peer, weakmem, &test)?;
        print(&number.to_string(), row);
        rows.push(row);
    }
    let median = |column: usize| {
        rows.sort_by(|one, other| one[column].total_cmp(&other[column]));
        rows[rows.len() / 2][column]
    };
    print("Median", std::array::from_fn(median));
    Ok(())
}
