//! `uarch` on the table of the corpus, beside COATCheck.

use crate::peers::Peer;
use crate::run::{Bench, CORPUS, Patience, attempt, report};
use crate::sheet::{Ratio, Sheet, row};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;

/// For one test.
const PATIENCE: Patience = Patience(5);

#[derive(Clone, Copy, Default)]
struct Totals {
    tests: usize,
    theirs: f64,
    given_up: usize,
    ours: f64,
}

impl Totals {
    fn show(self, name: &str, sheet: &mut Sheet) {
        let Totals { tests, theirs, given_up, ours } = self;
        let ratio = Ratio(theirs / ours);
        row!(sheet, "{name} | {tests} | {theirs:.2} | {given_up} | {ours:.3} | {ratio}");
    }
}

/// With no COATCheck, its times are those in the corpus.
pub fn run(bench: &Bench, sheet: &mut Sheet) -> Result<()> {
    let (peer, path) = (bench.peers.find(Peer::Coatcheck)?, |it| format!("{CORPUS}/uspec/{it}"));
    let rows = bench.corpus_rows("uspec/expected.tsv")?;
    let mut designs = BTreeMap::<_, Vec<_>>::new();
    rows.iter().for_each(|row| designs.entry(&row[0]).or_default().push(row));
    sheet.table("Design | Tests | COATCheck CPU s | Given up | weakmem CPU s | Ratio");
    let mut all = Totals::default();
    for (design, rows) in designs {
        let mut command = bench.weakmem("uarch --jobs 1");
        let (report, ours) =
            report(command.arg(path(design)).args(rows.iter().map(|it| path(&it[1]))))?;
        let tests = report["tests"].as_array().context("the report has no tests")?;
        let mut own = Totals { tests: rows.len(), ours: ours.cpu_seconds, ..Totals::default() };
        for (row, test) in rows.iter().zip(tests) {
            let agree = row[3] == "timeout" || test["observable"] == (row[3] == "observable");
            ensure!(agree, "the two disagree on {row:?}");
            let (seconds, is_given_up) = match &peer {
                Some(peer) => {
                    let mut command = PATIENCE.command(peer);
                    command.args(["-m", &path(design), "-i", &path(&row[1])]);
                    let usage = attempt(command.current_dir(&bench.root))?.2;
                    (usage.cpu_seconds, PATIENCE.is_spent(usage))
                }
                None => (row[4].parse()?, row[3] == "timeout"),
            };
            own.theirs += seconds;
            own.given_up += usize::from(is_given_up);
        }
        own.show(design, sheet);
        all = Totals {
            tests: all.tests + own.tests,
            theirs: all.theirs + own.theirs,
            given_up: all.given_up + own.given_up,
            ours: all.ours + own.ours,
        };
    }
    all.show("All", sheet);
    sheet.lead_in_all("COATCheck", all.theirs / all.ours);
    Ok(())
}
