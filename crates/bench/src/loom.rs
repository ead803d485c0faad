//! Times `weakmem check` beside loom, on the algorithms in `benchmarks/loom`, on one core.

use crate::peers::Peer;
use crate::run::{Bench, Usage, count, finish, labelled};
use crate::sheet::{Ratio, Sheet, row};
use anyhow::{Context, Result, ensure};
use clap::Args;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Takes the place of rustc. It compiles once, with weakmem's flags, and from then on hands over
/// the same IR, so that compiling is no part of a measured run.
const COMPILER: &str = r#"#!/bin/sh
for word; do
    if [ "$previous" = --out-dir ]; then folder=$word; fi
    previous=$word
done
if [ -e "$0.ll" ]; then exec ln -s "$0.ll" "$folder"; fi
rustc "$@" && cp "$folder"/*.ll "$0.ll"
"#;

#[derive(Args)]
pub struct Arguments {
    /// The same as --loom
    #[arg(value_name = "BINARY")]
    built: Option<PathBuf>,
    /// Only the algorithms whose names contain one of these
    filters: Vec<String>,
    /// Time weakmem alone
    #[arg(long)]
    no_loom: bool,
}

pub fn run(arguments: &Arguments, bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let peer = arguments.built.clone().map_or_else(|| bench.peers.need(Peer::Loom), Ok)?;
    let algorithms = algorithms(&peer, &arguments.filters)?;
    let load = check(bench, None)?.1.cpu_seconds;
    sheet.table(
        "Algorithm | N | loom executions | weakmem executions | loom CPU s | weakmem CPU s | Ratio",
    );
    let mut ratios = Vec::new();
    for (name, size) in algorithms {
        let (executions, Usage { cpu_seconds: ours, .. }) = check(bench, Some(&name))?;
        if arguments.no_loom {
            row!(sheet, "{name} | {size} | | {executions} | | {ours:.3} |");
            continue;
        }
        let (schedules, Usage { cpu_seconds: theirs, .. }) =
            labelled(Command::new(&peer).arg(&name), "executions:")?;
        let ratio = Ratio(theirs / ours);
        row!(
            sheet,
            "{name} | {size} | {schedules} | {executions} | {theirs:.2} | {ours:.3} | {ratio}"
        );
        ratios.push(ratio.0);
    }
    sheet.lead("loom", &ratios);
    sheet.line(format!(
        "Each of weakmem's times includes {load:.2} s to load the IR and start `std`."
    ));
    Ok(())
}

/// Their names and sizes, which the binary lists when it has no argument.
fn algorithms(peer: &Path, filters: &[String]) -> Result<Vec<(String, String)>> {
    let (list, _) = finish(&mut Command::new(peer))?;
    let mut algorithms = Vec::new();
    for line in list.lines() {
        let (name, size) = line
            .split_once(' ')
            .with_context(|| format!("{} lists `{line}` as an algorithm", peer.display()))?;
        if crate::is_wanted(name, filters) {
            algorithms.push((name.to_owned(), size.to_owned()));
        }
    }
    ensure!(!algorithms.is_empty(), "no algorithm's name contains {}", filters.join(" or "));
    Ok(algorithms)
}

/// Checks one algorithm, or with none only starts the program. Loom's compare-and-swaps are strong.
fn check(bench: &Bench, algorithm: Option<&str>) -> Result<(u64, Usage)> {
    let folder = tempfile::tempdir()?;
    let compiler = folder.path().join("rustc");
    fs::write(&compiler, COMPILER)?;
    fs::set_permissions(&compiler, Permissions::from_mode(0o700))?;
    let mut command = bench.weakmem("check --strong-cas --jobs 1 benchmarks/loom/main.rs");
    command.env("RUSTC", &compiler).env_remove("ALGORITHM");
    command.envs(algorithm.map(|name| ("ALGORITHM", name)));
    finish(&mut command)?;
    count(&mut command, "executions")
}
