//! The report for people.

use super::{Standing, Trial, Trials, Verdict, grid};
use crate::text::{BAD, GOOD, PLAIN, Page, UNSURE};
use crate::words::{counted, grouped, reason};
use uarch::Finding;

/// How many bugs show their graphs. The others are only listed.
const MOST_GRAPHS: usize = 3;

/// With more tests, only the bugs are listed, and only so many of them.
const MOST_LISTED: usize = 100;

impl Trials<'_> {
    /// Why the verdict is inconclusive: the spelling in JSON, and the words.
    pub(super) fn doubt(&self) -> Option<(&'static str, String)> {
        if let Some((name, message, advice)) = self.cut.map(reason) {
            return Some((
                name,
                format!("{message} after {}. {advice}", counted(self.trials.len() as u64, "test")),
            ));
        }
        let Some(trial) = self.looping().filter(|_| self.unroll.is_none()) else {
            let is_void =
                self.refusals.is_empty() && self.count(Standing::Void) == self.trials.len() as u64;
            let message = "nothing was run, since no test has an execution with its outcome. Check the conditions";
            return is_void.then(|| ("nothing-run", message.to_owned()));
        };
        let label = trial.cut.as_deref()?;
        Some((
            "unroll",
            format!(
                "the loop at {label} in {} was cut. Choose a bound with --unroll",
                trial.name()
            ),
        ))
    }

    fn count(&self, standing: Standing) -> u64 {
        self.trials.iter().filter(|it| it.standing() == standing).count() as u64
    }

    fn headline(&self, page: &mut Page) {
        let (tests, bugs) = (counted(self.trials.len() as u64, "test"), self.count(Standing::Bug));
        match self.verdict() {
            Verdict::Ok => {
                page.headline(GOOD, "ok", &format!("no forbidden outcome is observable in {tests}"))
            }
            Verdict::Violation => {
                let message =
                    format!("a forbidden outcome is observable in {} of {tests}", grouped(bugs));
                page.headline(BAD, "violation", &message);
            }
            Verdict::Refused => {
                let refused = counted(self.refusals.len() as u64, "test");
                page.headline(BAD, "error", &format!("{refused} could not run"));
            }
            Verdict::Inconclusive => {
                page.headline(UNSURE, "inconclusive", &self.doubt().unwrap_or_default().1)
            }
        }
    }

    fn show_bug(&self, page: &mut Page, trial: &Trial) {
        let (Finding::Observable(graph), Some(design)) = (&trial.finding, self.design) else {
            return;
        };
        let blame = trial.compiled.as_ref().map(|it| match it.is_allowed {
            true => ". The mapping is to blame: the instruction set allows the outcome",
            false => ". The design is to blame: the instruction set forbids the outcome",
        });
        page.blank();
        page.line(BAD, &format!("{}{}", trial.name(), blame.unwrap_or_default()));
        if trial.is_partial {
            page.line(PLAIN, "The model allows the test's outcome, but not with the values below.");
        }
        let lines = |text: &str| Vec::from_iter(text.trim().lines().map(String::from));
        trial.litmus.iter().for_each(|it| page.section("The test", &lines(it)));
        trial.compiled.iter().for_each(|it| page.section("Compiled", &lines(&it.litmus)));
        page.section("The order of the stages", &grid::table(design, graph));
        page.section("The edges between micro-ops", &grid::edges(design, graph));
    }

    fn list(&self, page: &mut Page) {
        let is_short = self.trials.len() <= MOST_LISTED;
        let is_explained = |it: &Trial| it.why.is_some() && !matches!(it.finding, Finding::Stuck);
        let mut lines = Vec::new();
        let mut bugs = 0;
        for trial in self.trials {
            let is_bug = trial.standing() == Standing::Bug;
            bugs += usize::from(is_bug);
            if is_short || is_explained(trial) || is_bug && bugs <= MOST_LISTED {
                let blame = trial.blame().map(|it| format!(" in the {it}")).unwrap_or_default();
                lines.push(format!(
                    "{:26}  {}",
                    trial.standing().words().to_owned() + &blame,
                    trial.name()
                ));
                lines.extend(
                    trial
                        .why
                        .iter()
                        .flatten()
                        .map(|(name, place)| format!("    {name}, at {place}")),
                );
            }
        }
        lines.extend(
            (bugs > MOST_LISTED)
                .then(|| format!("and {} more bugs, which --json lists", bugs - MOST_LISTED)),
        );
        page.section("Tests", &lines);
    }

    /// The whole report, with ANSI colours if asked.
    pub fn text(&self, colour: bool) -> String {
        let mut page = Page::new(colour);
        self.headline(&mut page);
        let mut bugs =
            Vec::from_iter(self.trials.iter().filter(|it| it.standing() == Standing::Bug));
        bugs.dedup_by_key(|it| (&it.file, it.blame()));
        bugs.iter().take(MOST_GRAPHS).for_each(|it| self.show_bug(&mut page, it));
        self.list(&mut page);
        page.blank();
        for (standing, title) in Standing::TITLES {
            page.line(PLAIN, &format!("{title}: {}", grouped(self.count(standing))));
        }
        if let count @ 1.. = self.count(Standing::Void) {
            page.line(PLAIN, &format!("Nothing to run: {}", grouped(count)));
        }
        for layer in ["mapping", "design"] {
            let count = self.trials.iter().filter(|it| it.blame() == Some(layer)).count();
            if count > 0 {
                page.line(PLAIN, &format!("Bugs in the {layer}: {}", grouped(count as u64)));
            }
        }
        self.bounds().iter().for_each(|it| page.line(PLAIN, &format!("Bound: {it}")));
        if let Some((_, doubt)) = self.doubt().filter(|_| self.verdict() != Verdict::Inconclusive) {
            page.line(PLAIN, &format!("Note: {doubt}"));
        }
        page.into_text()
    }
}
