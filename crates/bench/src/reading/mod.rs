//! How the cost of reading grows with the size of a file, in each format.
//!
//! Each command reads its file whole and then has next to nothing to do, or misses a file called
//! `absent`. Starting the process counts too, so the third size is there to show a quadratic cost.

mod texts;

use crate::run::{Bench, attempt};
use crate::sheet::{Sheet, row};
use anyhow::{Result, ensure};
use clap::Args;
use std::fs::File;
use std::path::Path;
use std::process::Command;
use texts::{GROWTHS, Growth};

/// The most that ten times the size may cost.
const MOST_RATIO: f64 = 15.0;

#[derive(Args)]
pub struct Arguments {
    /// Run only the rows whose names contain one of these
    filters: Vec<String>,
    /// Take the best of so many runs
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Multiply each usual size by this
    #[arg(long, default_value_t = 1)]
    scale: usize,
}

/// CPU seconds and peak megabytes.
type Cost = [f64; 2];

fn cost(growth: &Growth, size: usize, runs: usize, weakmem: &Path) -> Result<Cost> {
    let folder = tempfile::tempdir()?;
    for (name, text) in texts::BESIDE {
        std::fs::write(folder.path().join(name), text)?;
    }
    std::fs::write(folder.path().join(growth.file), (growth.text)(size))?;
    let (errors, mut best) = (folder.path().join("errors"), [f64::INFINITY; 2]);
    for _ in 0..runs {
        let mut command = Command::new(weakmem);
        command.args(growth.words.split(' ')).args(["--jobs", "1"]).current_dir(&folder);
        let (status, _, usage) = attempt(command.stderr(File::create(&errors)?))?;
        let errors = std::fs::read_to_string(&errors)?;
        let has_read = matches!(status.code(), Some(0 | 1)) || errors.contains("absent");
        ensure!(has_read, "{} at {size}: {status}: {errors:.300}", growth.name);
        best = [best[0].min(usage.cpu_seconds), best[1].min(usage.megabytes)];
    }
    Ok(best)
}

pub fn run(arguments: &Arguments, bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let (Arguments { filters, runs, scale }, weakmem) = (arguments, &bench.weakmem);
    sheet.table(
        "What grows | Usual | CPU ms | MB | Time, 10× | Memory, 10× | Time, 10× again | Memory, 10× again",
    );
    let mut faults = Vec::new();
    for growth in GROWTHS.iter().filter(|it| crate::is_wanted(it.name, filters)) {
        let usual = growth.usual * scale;
        let costs = [1, 10, 100].iter().map(|it| cost(growth, it * usual, *runs, weakmem));
        let costs = match costs.collect::<Result<Vec<_>>>() {
            Ok(costs) => costs,
            Err(error) => {
                faults.push(error.to_string());
                continue;
            }
        };
        let ratios =
            Vec::from_iter(costs.windows(2).flat_map(|it| [0, 1].map(|at| it[1][at] / it[0][at])));
        let ([seconds, megabytes], name) = (costs[0], growth.name);
        let cells = String::from_iter(ratios.iter().map(|it| format!(" | {it:.1}")));
        row!(sheet, "{name} | {usual} | {:.1} | {megabytes:.0}{cells}", 1000.0 * seconds);
        faults.extend(
            ratios
                .iter()
                .any(|&it| it > MOST_RATIO)
                .then(|| format!("{name} is over {MOST_RATIO}")),
        );
    }
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}
