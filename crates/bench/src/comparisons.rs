//! `compare` and `mapping` on the questions of the corpus, beside Memalloy.

use crate::peers::Peer;
use crate::run::{Bench, CORPUS, Patience, Usage, attempt, report};
use crate::sheet::{Ratio, Sheet, cell, row};
use anyhow::{Result, ensure};
use std::path::Path;
use weakmem_bench::questions::{self, Question};

const PATIENCE: Patience = Patience(40);

fn memalloy(folder: &Path, arguments: &[String]) -> Result<Usage> {
    let mut command = PATIENCE.command("./comparator".as_ref());
    let (_, output, usage) = attempt(command.args(arguments).current_dir(folder))?;
    let has_ended = output.contains("Alloy found") || PATIENCE.is_spent(usage);
    ensure!(has_ended, "Memalloy has failed on {}", arguments.join(" "));
    Ok(usage)
}

pub fn run(bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let folder = bench.peers.find(Peer::Memalloy)?;
    sheet.table("Question | Memalloy in the corpus, s | Memalloy CPU s | weakmem CPU s | Ratio");
    let mut ratios = Vec::new();
    for Question { id, arguments, peer, seconds: recorded, .. } in
        questions::read(&bench.corpus_text("compare/questions.tsv")?)?
    {
        let is_slow = recorded.trim_start_matches('>').parse().is_ok_and(|it: f64| it >= 3.0);
        let Some(peer) = peer.filter(|_| is_slow) else { continue };
        let words = format!("{} --jobs 1 -I {CORPUS}/compare/models", arguments.join(" "));
        let ours = report(&mut bench.weakmem(&words))?.1.cpu_seconds;
        let theirs = folder.as_ref().map(|it| memalloy(it, &peer)).transpose()?;
        let more = if theirs.is_some_and(|it| PATIENCE.is_spent(it)) { ">" } else { "" };
        let ratio = theirs.map(|it| it.cpu_seconds / ours);
        row!(
            sheet,
            "{id} | {recorded} | {} | {ours:.2} | {}",
            cell(theirs, |it| format!("{more}{:.1}", it.cpu_seconds)),
            cell(ratio, |it| format!("{more}{}", Ratio(it))),
        );
        ratios.extend(ratio);
    }
    sheet.lead("Memalloy", &ratios);
    Ok(())
}
