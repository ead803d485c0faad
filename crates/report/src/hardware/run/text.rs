//! The report for people.

use super::{Trials, spelling};
use crate::hardware::Verdict;
use crate::text::{BAD, GOOD, PLAIN, Page, UNSURE};
use crate::words::{counted, grouped};
use harness::{Standing, Trial};

/// With more tests, only so many violations show their states.
const MOST_TABLES: usize = 10;

/// Of the test as a whole, in the order of the counts at the end.
const RESULTS: [&str; 5] =
    ["allowed and seen", "allowed, not seen", "forbidden, not seen", "not judged", "violation"];

fn result(trial: &Trial) -> &'static str {
    let place = match (trial.is_allowed(), trial.witnesses() > 0) {
        _ if trial.is_violation() => 4,
        _ if trial.expectation.is_undefined || trial.abandoned == trial.runs => 3,
        (true, true) => 0,
        (true, false) => 1,
        (false, false) => 2,
        (false, true) => 3,
    };
    RESULTS[place]
}

fn table(page: &mut Page, trial: &Trial) {
    let (test, runs) = (&trial.expectation, counted(trial.runs, "run"));
    let line =
        |count: u64, word: &str, text: &str| format!("{:>13}  {word:12}  {text}", grouped(count));
    page.blank();
    page.line(PLAIN, &format!("{}: {runs} on {}, under {}", test.file, trial.machine, test.model));
    for row in &trial.rows {
        let style = if row.standing == Standing::Forbidden { BAD } else { PLAIN };
        let text = row.state.clone() + if row.is_outcome { "  <- the outcome" } else { "" };
        page.line(style, &line(row.count, spelling(row.standing), &text));
    }
    for (count, word, text) in [
        (trial.filtered, "filtered", "the test's filter drops them"),
        (trial.abandoned, "abandoned", "a thread did not come to its end"),
    ] {
        if count > 0 {
            page.line(PLAIN, &line(count, word, text));
        }
    }
    let standing = match (trial.is_allowed(), &test.cut) {
        (true, _) => "allowed",
        (false, None) => "forbidden",
        (false, Some(_)) => "forbidden within the bound on loops",
    };
    let times = counted(trial.witnesses(), "time");
    page.line(
        PLAIN,
        &format!("  {}: the outcome is {standing}, and was seen {times}", test.condition),
    );
}

impl Trials<'_> {
    fn headline(&self, page: &mut Page) {
        match self.verdict() {
            Verdict::Ok => {
                page.headline(GOOD, "ok", &format!("wrote the harness of {}", self.tests()))
            }
            Verdict::Violation => {
                let count =
                    grouped(self.trials.iter().filter(|it| it.is_violation()).count() as u64);
                let message =
                    format!("a forbidden outcome was seen in {count} of {}", self.tests());
                page.headline(BAD, "violation", &message);
            }
            Verdict::Refused if self.trials.is_empty() => {
                page.headline(BAD, "error", "no test could run")
            }
            Verdict::Refused => page.headline(BAD, "error", "some tests could not run"),
            Verdict::Inconclusive => {
                page.headline(UNSURE, "inconclusive", &self.doubt().unwrap_or_default().1);
            }
        }
    }

    fn results(&self, page: &mut Page) {
        let ran = Vec::from_iter(self.trials.iter().filter(|it| !it.machine.is_empty()));
        let shown = ran.iter().filter(|it| ran.len() <= MOST_TABLES || it.is_violation());
        shown.take(MOST_TABLES).for_each(|it| table(page, it));
        if ran.len() > 1 {
            let line = |it: &&Trial| {
                format!(
                    "{:19}  {:>13}  {}",
                    result(it),
                    grouped(it.witnesses()),
                    it.expectation.file
                )
            };
            page.section(
                "Tests, and how often each outcome was seen",
                &Vec::from_iter(ran.iter().map(line)),
            );
            page.blank();
            for title in RESULTS {
                let count = grouped(ran.iter().filter(|it| result(it) == title).count() as u64);
                page.line(PLAIN, &format!("{}{}: {count}", title[..1].to_uppercase(), &title[1..]));
            }
        } else {
            page.blank();
        }
    }

    /// The whole report, with ANSI colours if asked.
    pub fn text(&self, colour: bool) -> String {
        let mut page = Page::new(colour);
        self.headline(&mut page);
        match self.emitted {
            Some(files) => page.section("Files", files),
            None if self.trials.is_empty() => {}
            None => {
                self.results(&mut page);
                self.bounds().iter().for_each(|it| page.line(PLAIN, &format!("Bound: {it}")));
            }
        }
        if let Some((_, doubt)) = self.doubt().filter(|_| self.verdict() != Verdict::Inconclusive) {
            page.line(PLAIN, &format!("Note: {doubt}"));
        }
        page.into_text()
    }
}
