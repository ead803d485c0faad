//! `prove` on the corpus's programs in RMM, beside Memorax; and `repair` on them.

use crate::peers::Peer;
use crate::run::{Bench, CORPUS, Patience, attempt, report};
use crate::sheet::{Ratio, Sheet, row};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::fs::File;
use std::path::Path;

const PATIENCE: Patience = Patience(20);

/// Memorax is also given up at so many bytes.
const ROOM: u64 = 3 << 30;

/// weakmem's time is the mean of so many runs, since each is short.
const RUNS: u32 = 10;

/// The report, and the CPU seconds of the whole process.
fn weakmem(bench: &Bench, subcommand: &str, file: &str) -> Result<(Value, f64)> {
    let mut command = bench.weakmem(&format!("{subcommand} --jobs 1 {CORPUS}/rmm/{file}"));
    let (mut last, mut seconds) = (Value::Null, 0.0);
    for _ in 0..RUNS {
        let (report, usage) = report(&mut command)?;
        ensure!(report["verdict"] != "inconclusive", "{file}: {report}");
        (last, seconds) = (report, seconds + usage.cpu_seconds);
    }
    Ok((last, seconds / f64::from(RUNS)))
}

/// Whether a forbidden state is reachable, unless it was given up; and the CPU seconds.
fn memorax(peer: &Path, file: &Path) -> Result<(Option<bool>, f64)> {
    let mut command = PATIENCE.command("prlimit".as_ref());
    command.arg(format!("--as={ROOM}")).arg(peer).args(["-a", "dual", "reach"]);
    let (_, output, usage) = attempt(command.stdin(File::open(file)?))?;
    let answer = output.split_once("Reachable:").and_then(|it| it.1.split_whitespace().next());
    Ok((answer.map(|it| it == "Yes"), usage.cpu_seconds))
}

fn beside_memorax(bench: &Bench, peer: &Path, sheet: &mut Sheet) -> Result<()> {
    sheet.table("File | Verdict | Configurations | Memorax CPU s | weakmem CPU s | Ratio");
    let mut finished = Vec::new();
    for row in bench.corpus_rows("rmm/expected.tsv")? {
        let (file, recorded) = (&row[0], &row[4]);
        let is_quick = !recorded.starts_with('>') && recorded.parse().unwrap_or(0.0) < 0.6;
        if is_quick || file.starts_with("param") {
            continue;
        }
        let (report, ours) = weakmem(bench, "prove", file)?;
        let (answer, theirs) = memorax(peer, &bench.root.join(CORPUS).join("rmm").join(file))?;
        let verdict = report["verdict"].as_str().unwrap_or_default();
        let agree = answer.is_none_or(|it| it == (verdict == "violation"));
        ensure!(agree, "the two disagree on {file}");
        if theirs >= 1.0 {
            let more = if answer.is_some() { "" } else { ">" };
            let (count, ratio) = (&report["configurations"], Ratio(theirs / ours));
            row!(
                sheet,
                "{file} | {verdict} | {count} | {more}{theirs:.1} | {ours:.4} | {more}{ratio}"
            );
            finished.extend(answer.map(|_| ratio.0));
        }
    }
    sheet.lead("Where it finishes, Memorax", &finished);
    Ok(())
}

fn slowest(bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    sheet.table("Files | Count | Slowest | CPU s");
    for (name, subcommand, table, column, prefix) in [
        ("The published tables", "prove", "rmm/paper.tsv", 2, ""),
        ("`repaired/`", "prove", "rmm/expected.tsv", 0, "repaired/"),
        ("All", "prove", "rmm/expected.tsv", 0, ""),
        ("`repair` of all that are unsafe", "repair", "rmm/fences.tsv", 0, ""),
    ] {
        let files = bench.corpus_rows(table)?.into_iter().map(|mut it| it.swap_remove(column));
        let times = files
            .filter(|it| it.starts_with(prefix))
            .map(|it| Ok((weakmem(bench, subcommand, &it)?.1, it)));
        let times = times.collect::<Result<Vec<_>>>()?;
        let (seconds, file) =
            times.iter().max_by(|a, b| a.0.total_cmp(&b.0)).context("there is no file")?;
        row!(sheet, "{name} | {} | {file} | {seconds:.3}", times.len());
    }
    Ok(())
}

pub fn run(bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    beside_memorax(bench, &bench.peers.need(Peer::Memorax)?, sheet)?;
    slowest(bench, sheet)
}
