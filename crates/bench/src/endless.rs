//! The stateful engine on the programs in `benchmarks/endless`: its states, its speed, and SPIN.

use crate::peers::Peer;
use crate::program::Program;
use crate::run::{Bench, Usage, count, finish, number_after, report};
use crate::sheet::{Ratio, Sheet, cell, geometric_mean, row};
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use std::path::Path;
use std::process::{Command, Stdio};

/// The states are counted at the largest size at which lazy buffers have at most so many.
const COUNTED: u64 = 30_000;

/// A search with eager buffers is given up after so many seconds.
const PATIENCE: &str = "20";

/// A search is timed so many times, or as often as fits into so many seconds.
const RUNS: usize = 5;
const SPENT: f64 = 8.0;

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// The states under sc, with lazy buffers, and with eager ones
    States,
    /// States a second, bytes for each, and the gain from all cores
    Speed,
    /// The time beside SPIN, for the programs that are also in Promela
    Spin,
}

#[derive(Args)]
pub struct Arguments {
    table: Table,
    /// Only the programs whose names contain one of these
    filters: Vec<String>,
}

impl Arguments {
    pub fn peer(&self) -> Option<Peer> {
        matches!(self.table, Table::Spin).then_some(Peer::Spin)
    }
}

fn check(bench: &Bench, program: &Program, options: &str) -> Command {
    let mut command = bench.weakmem(&format!("check --engine stateful {options}"));
    command.arg(&program.path).args(["--", &program.define()]);
    command
}

/// The states of a search that ends in `ok`.
fn complete(bench: &Bench, program: &Program, options: &str) -> Result<(u64, Usage)> {
    count(&mut check(bench, program, options), "states")
}

/// The same, unless its time runs out.
fn in_time(bench: &Bench, program: &Program, options: &str) -> Result<Option<u64>> {
    let (report, _) =
        report(&mut check(bench, program, &format!("--timeout {PATIENCE} {options}")))?;
    let is_ok = report["verdict"] == "ok";
    ensure!(is_ok || report["reason"] == "timeout", "{}: {report}", program.name);
    Ok(report["states"].as_u64().filter(|_| is_ok))
}

/// The fastest of some runs, which is the one that other work has disturbed least.
fn fastest(bench: &Bench, program: &Program, options: &str) -> Result<(u64, Usage)> {
    let mut best = complete(bench, program, options)?;
    for _ in 1..RUNS.min((SPENT / best.1.wall_seconds) as usize) {
        let next = complete(bench, program, options)?;
        best = std::cmp::min_by(best, next, |a, b| a.1.wall_seconds.total_cmp(&b.1.wall_seconds));
    }
    Ok(best)
}

fn states(programs: &[Program], bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    sheet.table(
        "Program | N | `sc` | Lazy | Eager | Eager, no reduction | Lazy / `sc` | Eager / lazy | \
         No reduction / lazy",
    );
    let mut ratios = [Vec::new(), Vec::new(), Vec::new()];
    for program in programs {
        let mut program = Program { size: 2, ..program.clone() };
        let largest = Program::read(program.path.clone())?.size;
        while program.size < largest && complete(bench, &program.grown(1), "")?.0 <= COUNTED {
            program = program.grown(1);
        }
        let count = |options| in_time(bench, &program, options);
        let counts @ [sc, lazy, eager, plain] =
            [count("--model sc")?, count("")?, count("--eager")?, count("--no-reductions")?];
        let own =
            [(lazy, sc), (eager, lazy), (plain, lazy)].map(|(a, b)| Some(a? as f64 / b? as f64));
        let counts = counts.map(|it| cell(it, |it| it.to_string())).join(" | ");
        let shown = own.map(|it| cell(it, |it| format!("{it:.2}"))).join(" | ");
        row!(sheet, "{} | {} | {counts} | {shown}", program.name, program.size);
        ratios.iter_mut().zip(own).for_each(|(all, ratio)| all.extend(ratio));
    }
    let [sc, eager, plain] = ratios.map(|it| geometric_mean(&it));
    row!(sheet, "Geometric mean | | | | | | {sc:.2} | {eager:.1} | {plain:.0}");
    Ok(())
}

/// The runs start from IR, so that they cost only what the search does.
fn speed(programs: &[Program], bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let (folder, jobs) = (tempfile::tempdir()?, std::thread::available_parallelism()?.get());
    sheet.table(&format!(
        "Program | N | States | s | Million states a second | Bytes a state | Speed-up on {jobs} cores"
    ));
    let mut all = [Vec::new(), Vec::new(), Vec::new()];
    for program in programs {
        let program = program.compiled(folder.path())?;
        let ((states, one), (_, many)) =
            (fastest(bench, &program, "--jobs 1")?, fastest(bench, &program, "")?);
        let own @ [rate, bytes, gain] = [
            states as f64 / one.wall_seconds / 1e6,
            one.megabytes * f64::from(1 << 20) / states as f64,
            one.wall_seconds / many.wall_seconds,
        ];
        let Program { name, size, .. } = program;
        row!(
            sheet,
            "{name} | {size} | {states} | {:.2} | {rate:.2} | {bytes:.0} | {gain:.2}",
            one.wall_seconds
        );
        all.iter_mut().zip(own).for_each(|(all, figure)| all.push(figure));
    }
    let [rate, bytes, gain] = all.map(|it| geometric_mean(&it));
    row!(sheet, "Geometric mean | | | | {rate:.2} | {bytes:.0} | {gain:.2}");
    Ok(())
}

/// SPIN's states, what it takes to make its verifier, and what that takes.
fn spin(peer: &Path, model: &Path, folder: &Path) -> Result<(u64, f64, Usage)> {
    let run = |command: &mut Command| finish(command.current_dir(folder).stderr(Stdio::null()));
    let flags = "-O2 -DSAFETY -DNOFAIR -DMEMLIM=16000 -o pan pan.c".split(' ');
    let making = run(Command::new(peer).arg("-a").arg(model))?.1.cpu_seconds
        + run(Command::new("cc").args(flags))?.1.cpu_seconds;
    let (output, usage) = run(Command::new("./pan").args(["-m30000000", "-w26", "-n"]))?;
    let is_whole = !output.contains("too small") && !output.contains("not completed");
    ensure!(
        is_whole && number_after(&output, "errors:") == Some(0),
        "SPIN did not say ok:\n{output}"
    );
    let line =
        output.lines().find(|it| it.contains("states, stored")).context("SPIN gave no count")?;
    let states: f64 = line.split_whitespace().next().unwrap_or_default().parse()?;
    Ok((states as u64, making, usage))
}

fn beside_spin(programs: &[Program], bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let (peer, folder) = (bench.peers.need(Peer::Spin)?, tempfile::tempdir()?);
    sheet.table(
        "Program | N | SPIN states | weakmem states | SPIN compile s | SPIN search s | weakmem s | \
         SPIN MB | Ratio",
    );
    let mut ratios = Vec::new();
    for program in programs {
        let Ok(model) = program.path.with_extension("pml").canonicalize() else { continue };
        let program = Program { size: Program::read(model.clone())?.size, ..program.clone() };
        let (theirs, making, search) = spin(&peer, &model, folder.path())?;
        let (ours, usage) = complete(bench, &program, "--jobs 1")?;
        let (Program { name, size, .. }, ratio) = (program, search.cpu_seconds / usage.cpu_seconds);
        row!(
            sheet,
            "{name} | {size} | {theirs} | {ours} | {making:.1} | {:.1} | {:.2} | {:.0} | {}",
            search.cpu_seconds,
            usage.cpu_seconds,
            search.megabytes,
            Ratio(ratio),
        );
        ratios.push(ratio);
    }
    sheet.lead("SPIN's search", &ratios);
    Ok(())
}

pub fn run(arguments: &Arguments, bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let programs = Program::all(&bench.root.join("benchmarks/endless"), &arguments.filters)?;
    match arguments.table {
        Table::States => states(&programs, bench, sheet),
        Table::Speed => speed(&programs, bench, sheet),
        Table::Spin => beside_spin(&programs, bench, sheet),
    }
}
