//! Measures each engine beside its peer, as Markdown tables, and writes them into docs/performance.md.
//!
//! It runs the checkers as a user would. Only `spread`, which simulates a cluster, calls the crates of
//! the workspace.

mod alone;
mod check;
mod comparisons;
mod designs;
mod endless;
mod libraries;
mod litmus;
mod loom;
mod outcomes;
mod page;
mod peers;
mod program;
mod proofs;
mod reading;
mod run;
mod sheet;
mod spread;
mod traces;
mod versions;

use anyhow::{Context, Result, ensure};
use clap::{Parser, Subcommand};
use peers::{Peer, Peers};
use run::Bench;
use sheet::Sheet;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Measures weakmem beside its peers. With no command, it is `check`
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Line {
    #[command(subcommand)]
    mode: Option<Mode>,
    #[command(flatten)]
    check: check::Arguments,
    /// The binary to time [default: a release build of this checkout]
    #[arg(long, global = true, value_name = "PATH")]
    weakmem: Option<PathBuf>,
    #[command(flatten)]
    peers: Peers,
}

#[derive(Subcommand)]
enum Mode {
    /// Measure all of docs/performance.md again
    Page(page::Arguments),
    /// Time commands that have no peer
    Alone(alone::Arguments),
    /// Time `weakmem check` beside GenMC
    Check(check::Arguments),
    /// Time `weakmem compare` and `mapping` beside Memalloy
    Comparisons,
    /// Time `weakmem uarch` beside COATCheck
    Designs,
    /// Measure the stateful engine, also beside SPIN
    Endless(endless::Arguments),
    /// Time `weakmem linearize` beside GenMC's Relinche
    Libraries(libraries::Arguments),
    /// Time `weakmem litmus` beside herd7
    Litmus(litmus::Arguments),
    /// Time `weakmem check` on Rust beside loom
    Loom(loom::Arguments),
    /// Count how often `weakmem run` sees a weak outcome, beside litmus7
    Outcomes(outcomes::Arguments),
    /// Time `weakmem prove` beside Memorax
    Proofs,
    /// Measure how the cost of reading each format grows with its size
    Reading(reading::Arguments),
    /// Simulate `--cluster` with many workers, from the CPU time of each unit
    Spread(spread::Arguments),
    /// Time `weakmem monitor` beside Axe
    Traces,
    /// Name the machine and the versions of the tools
    Versions,
}

impl Line {
    fn mode(self) -> Mode {
        self.mode.unwrap_or(Mode::Check(self.check))
    }
}

impl Mode {
    /// The peer without which its figures are not whole.
    fn peer(&self) -> Option<Peer> {
        match self {
            Mode::Page(_)
            | Mode::Alone(_)
            | Mode::Reading(_)
            | Mode::Spread(_)
            | Mode::Versions => None,
            Mode::Check(it) => it.peer(),
            Mode::Comparisons => Some(Peer::Memalloy),
            Mode::Designs => Some(Peer::Coatcheck),
            Mode::Endless(it) => it.peer(),
            Mode::Libraries(_) => Some(Peer::Genmc),
            Mode::Litmus(it) => it.peer(),
            Mode::Loom(_) => Some(Peer::Loom),
            Mode::Outcomes(_) => Some(Peer::Litmus7),
            Mode::Proofs => Some(Peer::Memorax),
            Mode::Traces => Some(Peer::Axe),
        }
    }

    fn run(&self, bench: &Bench, sheet: &mut Sheet) -> Result<()> {
        match self {
            Mode::Page(it) => page::run(it, bench),
            Mode::Alone(it) => alone::run(it, bench, sheet),
            Mode::Check(it) => check::run(it, bench, sheet),
            Mode::Comparisons => comparisons::run(bench, sheet),
            Mode::Designs => designs::run(bench, sheet),
            Mode::Endless(it) => endless::run(it, bench, sheet),
            Mode::Libraries(it) => libraries::run(it, bench, sheet),
            Mode::Litmus(it) => litmus::run(it, bench, sheet),
            Mode::Loom(it) => loom::run(it, bench, sheet),
            Mode::Outcomes(it) => outcomes::run(it, bench, sheet),
            Mode::Proofs => proofs::run(bench, sheet),
            Mode::Reading(it) => reading::run(it, bench, sheet),
            Mode::Spread(it) => spread::run(it, sheet),
            Mode::Traces => traces::run(bench, sheet),
            Mode::Versions => versions::run(bench, sheet),
        }
    }
}

fn main() -> Result<()> {
    let mut arguments = Line::parse();
    let weakmem = arguments.weakmem.take().map_or_else(build, Ok)?;
    let weakmem = weakmem.canonicalize().with_context(|| format!("no {}", weakmem.display()))?;
    let bench = Bench { root: root(), weakmem, peers: std::mem::take(&mut arguments.peers) };
    arguments.mode().run(&bench, &mut Sheet::default())
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Whether a name contains one of the filters, or there is none.
fn is_wanted(name: &str, filters: &[String]) -> bool {
    filters.is_empty() || filters.iter().any(|part| name.contains(part))
}

/// Builds the binary, and asks cargo where it went.
fn build() -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--release", "--bin=weakmem", "--message-format=json-render-diagnostics"])
        .current_dir(root())
        .stderr(std::process::Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the build failed");
    let messages = serde_json::Deserializer::from_slice(&output.stdout);
    let mut messages = messages.into_iter::<serde_json::Value>().flatten();
    let binary = messages.find_map(|message| message["executable"].as_str().map(PathBuf::from));
    binary.context("cargo built no binary")
}
