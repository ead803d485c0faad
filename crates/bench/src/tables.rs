//! The tables. Each row is printed as soon as it is measured.

use crate::run::{self, Program, Weakmem};
use anyhow::Result;

/// The memory table compares each program with one that has at most this share of its executions.
const SHRINK_FACTOR: u64 = 10;

pub fn beside_genmc(programs: &[Program], weakmem: &Weakmem) -> Result<()> {
    header(
        "Program",
        &[
            "N",
            "GenMC executions",
            "weakmem executions",
            "GenMC CPU s",
            "weakmem CPU s",
            "GenMC MB",
            "weakmem MB",
            "Ratio",
        ],
    );
    let mut ratios = Vec::new();
    for program in programs {
        let (ours, theirs) = (weakmem.run(program, 1)?, run::genmc(program)?);
        let ratio = theirs.cpu_seconds / ours.cpu_seconds;
        println!(
            "| {} | {} | {} | {} | {:.2} | {:.3} | {:.0} | {:.0} | {ratio:.1} |",
            program.name,
            program.size,
            theirs.executions,
            ours.executions,
            theirs.cpu_seconds,
            ours.cpu_seconds,
            theirs.megabytes,
            ours.megabytes,
        );
        ratios.push(ratio);
    }
    let (mean, least) = (geometric_mean(&ratios), ratios.iter().copied().fold(f64::MAX, f64::min));
    println!("\nRatio of CPU times: geometric mean {mean:.1}, minimum {least:.1}.");
    Ok(())
}

pub fn alone(programs: &[Program], weakmem: &Weakmem) -> Result<()> {
    header("Program", &["N", "Executions", "CPU s", "Executions a second", "MB"]);
    let mut times = Vec::new();
    for program in programs {
        let run = weakmem.run(program, 1)?;
        let rate = run.executions as f64 / run.cpu_seconds;
        println!(
            "| {} | {} | {} | {:.3} | {rate:.0} | {:.0} |",
            program.name, program.size, run.executions, run.cpu_seconds, run.megabytes
        );
        times.push(run.cpu_seconds);
    }
    println!("\nCPU time: geometric mean {:.3} s.", geometric_mean(&times));
    Ok(())
}

pub fn speedup(programs: &[Program], weakmem: &Weakmem, most_jobs: usize) -> Result<()> {
    header("Program", &["N", "Jobs", "Executions", "Wall s", "Speed-up", "Speed-up a job", "MB"]);
    let folder = tempfile::tempdir()?;
    for program in programs {
        let program = &program.compiled(folder.path())?;
        let mut alone = None;
        for jobs in 1..=most_jobs {
            let run = weakmem.run(program, jobs)?;
            let speedup = *alone.get_or_insert(run.wall_seconds) / run.wall_seconds;
            println!(
                "| {} | {} | {jobs} | {} | {:.2} | {speedup:.2} | {:.2} | {:.0} |",
                program.name,
                program.size,
                run.executions,
                run.wall_seconds,
                speedup / jobs as f64,
                run.megabytes,
            );
        }
    }
    Ok(())
}

pub fn memory(programs: &[Program], weakmem: &Weakmem) -> Result<()> {
    header("Program", &["Small N", "Executions", "MB", "Large N", "Executions", "MB"]);
    let folder = tempfile::tempdir()?;
    for program in programs {
        let large = weakmem.run(&program.compiled(folder.path())?, 1)?;
        let mut smaller = program.clone();
        let small = loop {
            smaller = smaller.grown(-1);
            let run = weakmem.run(&smaller.compiled(folder.path())?, 1)?;
            if run.executions * SHRINK_FACTOR <= large.executions || smaller.size == 1 {
                break run;
            }
        };
        println!(
            "| {} | {} | {} | {:.0} | {} | {} | {:.0} |",
            program.name,
            smaller.size,
            small.executions,
            small.megabytes,
            program.size,
            large.executions,
            large.megabytes,
        );
    }
    Ok(())
}

pub fn header(first: &str, numeric_columns: &[&str]) {
    println!("| {first} | {} |", numeric_columns.join(" | "));
    println!("|---|{}", "--:|".repeat(numeric_columns.len()));
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_geometric_mean_of_2_and_50_is_10() {
        assert!((super::geometric_mean(&[2.0, 50.0]) - 10.0).abs() < 1e-9);
    }
}
