//! The report of `run`.

mod json;
mod picture;
mod text;

use super::Verdict;
use crate::words::{counted, reason};
use graph::Cut;
use harness::{Standing, Trial};
use source::Diagnostic;
use std::collections::BTreeMap;

/// The trials of a machine, ready to be shown.
pub struct Trials<'a> {
    /// In the order of the input.
    pub trials: &'a [Trial],
    /// Why other tests could not run.
    pub refusals: &'a [Diagnostic],
    /// What stopped the run.
    pub cut: Option<&'a Cut>,
    /// If nothing was to run: the file that has each trial's harness.
    pub emitted: Option<&'a [String]>,
    /// By file: why the model forbids the outcome of a test, if pictures are wanted.
    pub reasons: &'a BTreeMap<String, simulate::Why>,
}

/// The same in text and in JSON.
fn spelling(standing: Standing) -> &'static str {
    match standing {
        Standing::Allowed => "allowed",
        Standing::Undefined => "undefined",
        Standing::BeyondBound => "beyond-bound",
        Standing::Forbidden => "forbidden",
    }
}

/// Why some of a trial's states cannot be judged, or cannot show.
fn caveats(trial: &Trial) -> Vec<String> {
    let is_beyond = trial.rows.iter().any(|it| it.standing == Standing::BeyondBound);
    let own = [
        (trial.expectation.is_undefined, "a race or other undefined behaviour allows every state"),
        (is_beyond, "runs beyond the bound on loops gave more states; --unroll raises it"),
        (trial.runs > 0 && trial.abandoned == trial.runs, "no run came to its end"),
    ];
    let own = own.into_iter().filter(|it| it.0).map(|it| it.1.to_owned());
    own.chain(trial.shortfalls.iter().cloned()).collect()
}

impl Trials<'_> {
    /// What the run comes to. No number of runs makes it `Ok`.
    pub fn verdict(&self) -> Verdict {
        if self.trials.iter().any(Trial::is_violation) {
            Verdict::Violation
        } else if !self.refusals.is_empty() {
            Verdict::Refused
        } else if self.emitted.is_some() {
            Verdict::Ok
        } else {
            Verdict::Inconclusive
        }
    }

    fn tests(&self) -> String {
        counted(self.trials.len() as u64, "test")
    }

    /// Why the verdict is inconclusive, or the run not whole: the spelling in JSON, and the words.
    fn doubt(&self) -> Option<(&'static str, String)> {
        let tests = self.tests();
        if let Some((name, message, advice)) = self.cut.map(reason) {
            return Some((name, format!("{message} after {tests}. {advice}")));
        }
        let message = format!("no forbidden outcome was seen in {tests}, which proves nothing");
        (self.verdict() == Verdict::Inconclusive).then_some(("sampled", message))
    }

    fn bounds(&self) -> Vec<String> {
        let runs = self.trials.iter().fold(0, |sum: u64, it| sum.saturating_add(it.runs));
        let mut tests = BTreeMap::<String, u64>::new();
        for caveat in self.trials.iter().flat_map(caveats) {
            *tests.entry(caveat).or_default() += 1;
        }
        let caveats =
            tests.iter().map(|(it, &count)| format!("in {}, {it}", counted(count, "test")));
        let runs = self.emitted.is_none().then(|| format!("{} in all", counted(runs, "run")));
        runs.into_iter().chain(caveats).collect()
    }
}
