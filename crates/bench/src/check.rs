//! `check` on the programs in `benchmarks`: beside GenMC, on more cores, and at several sizes.

use crate::peers::Peer;
use crate::program::Program;
use crate::run::{Bench, Usage, count, labelled};
use crate::sheet::{Ratio, Sheet, geometric_mean, row};
use anyhow::Result;
use clap::{Args, ValueEnum};
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::{Command, Stdio};

/// The memory table compares each program with one that has at most this share of its executions.
const SHRINK_FACTOR: u64 = 10;

#[derive(Args)]
pub struct Arguments {
    /// Only the programs whose names contain one of these
    filters: Vec<String>,
    #[arg(long, value_enum, default_value_t = Model::Rc11)]
    model: Model,
    /// Leave GenMC out
    #[arg(long)]
    no_genmc: bool,
    /// Measure weakmem without the compiler: its speed from 1 job to JOBS, and its memory at two sizes
    #[arg(long, value_name = "JOBS")]
    scaling: Option<NonZeroUsize>,
    /// Add this to each program's size, its macro N
    #[arg(long, default_value_t = 0, allow_negative_numbers = true, value_name = "STEPS")]
    grow: i32,
}

/// Those that both tools have.
#[derive(Clone, Copy, ValueEnum)]
enum Model {
    Rc11,
    Imm,
}

impl Model {
    fn name(self) -> &'static str {
        match self {
            Model::Rc11 => "rc11",
            Model::Imm => "imm",
        }
    }
}

impl Arguments {
    pub fn peer(&self) -> Option<Peer> {
        (!self.no_genmc && self.scaling.is_none()).then_some(Peer::Genmc)
    }
}

struct Checks<'a> {
    bench: &'a Bench,
    model: Model,
    programs: Vec<Program>,
}

pub fn run(arguments: &Arguments, bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let programs = Program::all(&bench.root.join("benchmarks"), &arguments.filters)?;
    let programs = programs.iter().map(|it| it.grown(arguments.grow)).collect();
    let checks = Checks { bench, model: arguments.model, programs };
    match (arguments.scaling, arguments.peer()) {
        (Some(jobs), _) => checks.speedup(jobs, sheet).and_then(|()| checks.memory(sheet)),
        (None, Some(peer)) => checks.beside_genmc(&bench.peers.need(peer)?, sheet),
        (None, None) => checks.alone(sheet),
    }
}

/// GenMC with its reductions, and without the estimate that it makes first.
pub fn genmc(program: &Path) -> Command {
    let mut command = Command::new(program);
    command.arg("-disable-estimation").stderr(Stdio::null());
    command
}

/// What comes before the count in GenMC's output.
pub const GENMC_COUNT: &str = "complete executions explored:";

impl Checks<'_> {
    fn weakmem(&self, program: &Program, jobs: usize) -> Result<(u64, Usage)> {
        let words = format!("check --strong-cas --model {} --jobs {jobs}", self.model.name());
        let mut command = self.bench.weakmem(&words);
        count(command.arg(&program.path).args(["--", &program.define()]), "executions")
    }

    fn beside_genmc(&self, peer: &Path, sheet: &mut Sheet) -> Result<()> {
        sheet.table(
            "Program | N | GenMC executions | weakmem executions | GenMC CPU s | weakmem CPU s | \
             GenMC MB | weakmem MB | Ratio",
        );
        let mut ratios = Vec::new();
        for program @ Program { name, size, path } in &self.programs {
            let mut command = genmc(peer);
            command.args([&format!("-{}", self.model.name()), "--", &program.define()]).arg(path);
            let (their_count, theirs) = labelled(&mut command, GENMC_COUNT)?;
            let (our_count, ours) = self.weakmem(program, 1)?;
            let ratio = theirs.cpu_seconds / ours.cpu_seconds;
            row!(
                sheet,
                "{name} | {size} | {their_count} | {our_count} | {:.2} | {:.3} | {:.0} | {:.0} | {}",
                theirs.cpu_seconds,
                ours.cpu_seconds,
                theirs.megabytes,
                ours.megabytes,
                Ratio(ratio),
            );
            ratios.push(ratio);
        }
        sheet.lead("GenMC", &ratios);
        Ok(())
    }

    fn alone(&self, sheet: &mut Sheet) -> Result<()> {
        sheet.table("Program | N | Executions | CPU s | Executions a second | MB");
        let mut times = Vec::new();
        for program @ Program { name, size, .. } in &self.programs {
            let (executions, Usage { cpu_seconds, megabytes, .. }) = self.weakmem(program, 1)?;
            let rate = executions as f64 / cpu_seconds;
            row!(
                sheet,
                "{name} | {size} | {executions} | {cpu_seconds:.3} | {rate:.0} | {megabytes:.0}"
            );
            times.push(cpu_seconds);
        }
        sheet.paragraph(format!("CPU time: geometric mean {:.3} s.", geometric_mean(&times)));
        Ok(())
    }

    fn speedup(&self, most_jobs: NonZeroUsize, sheet: &mut Sheet) -> Result<()> {
        sheet.table("Program | N | Jobs | Executions | Wall s | Speed-up | Speed-up a job | MB");
        let folder = tempfile::tempdir()?;
        for program in &self.programs {
            let program @ Program { name, size, .. } = &program.compiled(folder.path())?;
            let mut alone = None;
            for jobs in 1..=most_jobs.get() {
                let (executions, usage) = self.weakmem(program, jobs)?;
                let speedup = *alone.get_or_insert(usage.wall_seconds) / usage.wall_seconds;
                row!(
                    sheet,
                    "{name} | {size} | {jobs} | {executions} | {:.2} | {speedup:.2} | {:.2} | {:.0}",
                    usage.wall_seconds,
                    speedup / jobs as f64,
                    usage.megabytes,
                );
            }
        }
        Ok(())
    }

    fn memory(&self, sheet: &mut Sheet) -> Result<()> {
        sheet.table("Program | Small N | Executions | MB | Large N | Executions | MB");
        let folder = tempfile::tempdir()?;
        let run = |program: &Program| self.weakmem(&program.compiled(folder.path())?, 1);
        for program @ Program { name, size, .. } in &self.programs {
            let (many, large) = run(program)?;
            let mut smaller = program.clone();
            let (few, small) = loop {
                smaller = smaller.grown(-1);
                let (few, small) = run(&smaller)?;
                if few * SHRINK_FACTOR <= many || smaller.size == 1 {
                    break (few, small);
                }
            };
            row!(
                sheet,
                "{name} | {} | {few} | {:.0} | {size} | {many} | {:.0}",
                smaller.size,
                small.megabytes,
                large.megabytes,
            );
        }
        Ok(())
    }
}
