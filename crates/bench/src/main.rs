//! Times `weakmem check` on the programs in `benchmarks/`, beside GenMC or loom, or `weakmem litmus`
//! beside herd7, or the stateful engine beside SPIN, or `prove` beside Memorax, or `compare` and `mapping`
//! beside Memalloy, or `uarch` beside COATCheck, and prints Markdown tables.
//!
//! It runs the checkers as a user would. The compiler's time counts on both sides, or beside loom on
//! neither. Only `spread`, which simulates a cluster, calls the crates of the workspace.

mod comparisons;
mod designs;
mod endless;
mod litmus;
mod loom;
mod outcomes;
mod proofs;
mod reading;
mod run;
mod spread;
mod tables;
mod traces;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use run::{Program, Weakmem};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Times weakmem on the programs in benchmarks/, beside the genmc on PATH
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    mode: Option<Mode>,
    /// Run only the programs whose names contain one of these
    filters: Vec<String>,
    /// Leave GenMC out
    #[arg(long)]
    no_genmc: bool,
    /// Measure weakmem without the compiler: its speed from 1 job to JOBS, and its memory at two sizes
    #[arg(long, value_name = "JOBS")]
    scaling: Option<NonZeroUsize>,
    /// Add this to each program's size, its macro N
    #[arg(long, default_value_t = 0, allow_negative_numbers = true, value_name = "STEPS")]
    grow: i32,
    /// The binary to time [default: a release build of this checkout]
    #[arg(long, global = true, value_name = "PATH")]
    weakmem: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Mode {
    /// Time `weakmem compare` and `mapping` beside Memalloy
    Comparisons(comparisons::Arguments),
    /// Time `weakmem uarch` beside COATCheck, and `stack`
    Designs(designs::Arguments),
    /// Measure the stateful engine, also beside SPIN
    Endless(endless::Arguments),
    /// Time `weakmem litmus` beside herd7
    Litmus(litmus::Arguments),
    /// Time `weakmem check` on Rust beside loom
    Loom(loom::Arguments),
    /// Count how often `weakmem run` sees a weak outcome, beside litmus7
    Outcomes(outcomes::Arguments),
    /// Time `weakmem prove` beside Memorax
    Proofs(proofs::Arguments),
    /// Measure how the cost of reading each format grows with its size
    Reading(reading::Arguments),
    /// Simulate `--cluster` with many workers, from the CPU time of each unit
    Spread(spread::Arguments),
    /// Time `weakmem monitor` beside Axe
    Traces(traces::Arguments),
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let binary = || arguments.weakmem.clone().map_or_else(|| build(&root), Ok);
    match &arguments.mode {
        Some(Mode::Comparisons(it)) => return comparisons::run(it, &root, &binary()?),
        Some(Mode::Designs(designs)) => return designs::run(designs, &root, &binary()?),
        Some(Mode::Endless(endless)) => return endless::run(endless, &root, &binary()?),
        Some(Mode::Litmus(litmus)) => return litmus::run(litmus, &root, &binary()?),
        Some(Mode::Loom(loom)) => return loom::run(loom, &root, &binary()?),
        Some(Mode::Outcomes(it)) => return outcomes::run(it, &root, &binary()?),
        Some(Mode::Proofs(proofs)) => return proofs::run(proofs, &root, &binary()?),
        Some(Mode::Reading(it)) => return reading::run(it, &binary()?),
        Some(Mode::Spread(spread)) => return spread::run(spread),
        Some(Mode::Traces(traces)) => return traces::run(traces, &binary()?),
        None => {}
    }
    let mut programs = programs(&root.join("benchmarks"), &arguments.filters)?;
    programs.iter_mut().for_each(|program| *program = program.grown(arguments.grow));
    let weakmem = Weakmem(binary()?);
    match arguments.scaling {
        Some(jobs) => {
            tables::speedup(&programs, &weakmem, jobs.get())?;
            println!();
            tables::memory(&programs, &weakmem)
        }
        None if arguments.no_genmc => tables::alone(&programs, &weakmem),
        None => tables::beside_genmc(&programs, &weakmem),
    }
}

fn programs(folder: &Path, filters: &[String]) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for entry in folder.read_dir().with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "c") {
            programs.push(Program::read(path)?);
        }
    }
    let wanted = |name: &str| filters.is_empty() || filters.iter().any(|part| name.contains(part));
    programs.retain(|program| wanted(&program.name));
    ensure!(!programs.is_empty(), "no program's name contains {}", filters.join(" or "));
    programs.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(programs)
}

/// Builds the binary, and asks cargo where it went.
fn build(root: &Path) -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--release", "--bin=weakmem", "--message-format=json-render-diagnostics"])
        .current_dir(root)
        .stderr(std::process::Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the build failed");
    let messages = serde_json::Deserializer::from_slice(&output.stdout);
    let mut messages = messages.into_iter::<serde_json::Value>().flatten();
    let binary = messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    binary.context("cargo built no binary")
}
