//! `linearize` on the libraries in `examples/libraries`, beside Relinche, which is a part of GenMC.
//!
//! GenMC takes one client in a run, so it gets each split of the calls among the two operations.
//! Its analysis of the specification can be saved, and so counts apart.

use crate::check::{GENMC_COUNT, genmc};
use crate::peers::Peer;
use crate::run::{Bench, count, labelled};
use crate::sheet::{Ratio, Sheet, row};
use anyhow::Result;
use clap::Args;

/// Each has its specification, and the functions that give and take an item.
const LIBRARIES: [(&str, &str, [&str; 2]); 3] = [
    ("michael_scott.c", "queue", ["enqueue", "dequeue"]),
    ("dglm.c", "queue", ["enqueue", "dequeue"]),
    ("treiber.c", "stack", ["push", "pop"]),
];

#[derive(Args)]
pub struct Arguments {
    /// The number of calls
    #[arg(long, value_name = "N", default_value_t = 6)]
    ops: u32,
}

pub fn run(&Arguments { ops }: &Arguments, bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let (peer, folder) = (bench.peers.need(Peer::Genmc)?, tempfile::tempdir()?);
    let saved = folder.path().join("specification");
    sheet.table(
        "Library | Calls | GenMC executions | weakmem executions | \
         GenMC CPU s for the specification | GenMC CPU s | weakmem CPU s | Ratio",
    );
    let mut ratios = Vec::new();
    for (name, spec, [give, take]) in LIBRARIES {
        let library = format!("examples/libraries/{name}");
        let (mut their_count, mut preparing, mut theirs) = (0, 0.0, 0.0);
        for givers in 1..ops {
            let run = |option: &str, library: &str| {
                let flags = format!(
                    "-- -DGIVERS={givers} -DTAKERS={} -DGIVE_TO={give} -DTAKE_FROM={take} \
                     -include {library} benchmarks/relinche/client.c",
                    ops - givers
                );
                let mut command = genmc(&peer);
                command.args(["-rc11", "-disable-mm-detector"]);
                command.arg(format!("{option}={}", saved.display())).args(flags.split(' '));
                labelled(command.current_dir(&bench.root), GENMC_COUNT)
            };
            preparing += run("-collect-lin-spec", "benchmarks/relinche/reference.c")?.1.cpu_seconds;
            let (executions, usage) = run("-check-lin-spec", &library)?;
            their_count += executions;
            theirs += usage.cpu_seconds;
        }
        let words = format!("linearize --jobs 1 {library} --spec {spec} --ops {ops}");
        let (our_count, ours) = count(&mut bench.weakmem(&words), "executions")?;
        let ratio = theirs / ours.cpu_seconds;
        row!(
            sheet,
            "{name} | {ops} | {their_count} | {our_count} | {preparing:.1} | {theirs:.1} | {:.2} | {}",
            ours.cpu_seconds,
            Ratio(ratio),
        );
        ratios.push(ratio);
    }
    sheet.lead("GenMC", &ratios);
    Ok(())
}
