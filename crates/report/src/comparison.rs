//! The reports of `compare`, `generate` and `mapping`.

use crate::picture::{Litmus, Picture};
use crate::simulation::refutation;
use crate::text::{BAD, GOOD, PLAIN, Page, UNSURE};
use crate::words::{counted, listed, reason};
use compare::{Amount, Difference, Found, Outcome, Settings};
use graph::Cut;
use serde_json::{Value, json};

/// What was asked, in the user's words.
pub struct Purpose {
    /// The models that must allow the outcome.
    pub allowed_by: Vec<String>,
    /// The model that must forbid it.
    pub forbidden_by: String,
    /// The mapping that compiles the test.
    pub mapping: Option<String>,
    /// The model that must allow the outcome of the compiled test.
    pub to: Option<String>,
}

/// What became of the folder for the tests.
pub struct Saving {
    /// Its path.
    pub folder: String,
    /// If the tests were saved, how many files of an earlier run were removed.
    pub removed: Option<usize>,
}

/// The outcome of a search for tests, ready to be shown.
pub struct Comparing<'a> {
    /// What was asked.
    pub purpose: &'a Purpose,
    /// Within these bounds.
    pub settings: &'a Settings,
    /// What was found.
    pub outcome: &'a Outcome,
    /// What stopped the search.
    pub cut: Option<&'a Cut>,
    /// Where the tests were to be saved.
    pub saved: Option<Saving>,
    /// By test, if pictures are wanted: why its outcome is forbidden.
    pub reasons: &'a [Option<simulate::Why>],
}

impl Comparing<'_> {
    /// From the least size to this one.
    fn sizes(&self, most: usize) -> String {
        let events = counted(most as u64, "event");
        match *self.settings.sizes.start() {
            least if least == most => events,
            1 => format!("up to {events}"),
            least => format!("{least} to {events}"),
        }
    }

    /// Follows the words "an outcome that".
    fn claim(&self) -> String {
        let Purpose { allowed_by, forbidden_by, mapping, to } = self.purpose;
        match (mapping, allowed_by.len()) {
            (Some(mapping), _) => {
                format!(
                    "{forbidden_by} forbids and {} allows after {mapping}",
                    to.as_deref().unwrap_or("the machine")
                )
            }
            (None, 0) => format!("{forbidden_by} forbids"),
            (None, count) => {
                format!(
                    "{} {} and {forbidden_by} forbids",
                    listed(allowed_by),
                    if count == 1 { "allows" } else { "allow" }
                )
            }
        }
    }

    /// What a test that was found shows.
    fn finding(&self, test: &Found) -> String {
        let Purpose { allowed_by, forbidden_by, mapping, to } = self.purpose;
        let step = format!("after one step of {}", mapping.as_deref().unwrap_or_default());
        let has = match (
            self.outcome.difference,
            self.outcome.is_about_steps,
            mapping.as_ref().zip(to.as_ref()),
        ) {
            (Difference::Outcome, false, _) => format!("an outcome that {}", self.claim()),
            (Difference::Outcome, true, _) => {
                format!("an outcome that {forbidden_by} forbids, and allows {step}")
            }
            (Difference::Race, true, _) => {
                format!("no data race under {forbidden_by}, and one {step}")
            }
            (Difference::Race, false, Some((mapping, to))) => {
                format!("no data race under {forbidden_by}, and one under {to} after {mapping}")
            }
            (Difference::Race, false, None) => {
                format!(
                    "no data race under {forbidden_by}, and one under {}",
                    allowed_by.join(" or ")
                )
            }
        };
        format!("a test of {} has {has}", counted(test.events as u64, "event"))
    }

    /// Signs that the verdict says less than it seems to.
    fn notes(&self) -> Vec<&'static str> {
        let is_empty = self.outcome.is_whole && self.outcome.tests.is_empty();
        let notes = [
            (self.outcome.is_vacuous, "the allowing side allows no test with an access at all"),
            (
                is_empty && self.settings.amount == Amount::Suite,
                "the suite is empty; a larger --events may fill it",
            ),
            (
                self.outcome.is_about_steps,
                "no test breaks one step and then the rows, but a series of steps may; remove the step that this test shows",
            ),
        ];
        notes.into_iter().filter(|it| it.0).map(|it| it.1).collect()
    }

    fn bounds(&self) -> Vec<String> {
        let sizes = format!("tests of {}", self.sizes(*self.settings.sizes.end()));
        [sizes].into_iter().chain(self.outcome.bounds.iter().cloned()).collect()
    }

    fn verdict(&self) -> &'static str {
        match self.cut {
            Some(_) => "inconclusive",
            None if self.outcome.is_about_steps => "inconclusive",
            None if self.outcome.tests.is_empty() || self.settings.amount == Amount::Suite => "ok",
            None => "violation",
        }
    }

    fn headline(&self, page: &mut Page) {
        let (Outcome { tests, allowed, .. }, claim) = (self.outcome, self.claim());
        let (count, sizes) = (tests.len() as u64, self.sizes(*self.settings.sizes.end()));
        let (style, message) = match (self.cut, self.settings.amount, tests.first()) {
            (Some(cut), ..) => (UNSURE, reason(cut).1.to_owned()),
            (_, Amount::Suite, _) => (
                GOOD,
                format!(
                    "{} that {claim}, and {} next to them that it allows",
                    counted(count, "minimal test"),
                    allowed.len()
                ),
            ),
            (.., None) => (GOOD, format!("no test of {sizes} has an outcome that {claim}")),
            (.., Some(test)) if self.outcome.is_about_steps => (UNSURE, self.finding(test)),
            (_, amount, Some(test))
                if amount == Amount::First || self.outcome.difference == Difference::Race =>
            {
                (BAD, self.finding(test))
            }
            _ => (
                BAD,
                format!(
                    "{} of {sizes}, with an outcome that {claim}",
                    counted(count, "minimal test")
                ),
            ),
        };
        page.headline(style, self.verdict(), &message);
    }

    /// The whole report, with ANSI colours if asked.
    pub fn text(&self, colour: bool) -> String {
        let (mut page, outcome) = (Page::new(colour), self.outcome);
        self.headline(&mut page);
        for Found { litmus, compiled, run, .. } in
            outcome.tests.iter().filter(|_| self.settings.amount != Amount::Suite)
        {
            for text in [litmus].into_iter().chain(compiled) {
                page.blank();
                text.lines().for_each(|line| page.line(PLAIN, line));
            }
            page.section("A run of the machine", run);
        }
        page.blank();
        if let Some(cut) = self.cut {
            let done = outcome.completed.map_or("No size was completed".into(), |it| {
                format!("The largest size that was completed is {}", counted(it as u64, "event"))
            });
            let found = match outcome.tests.len() {
                0 => "no test so far".into(),
                count => counted(count as u64, "test") + ", and there may be more",
            };
            page.line(PLAIN, &format!("{done}. The search has found {found}. {}.", reason(cut).2));
            page.blank();
        }
        outcome.language.iter().for_each(|it| page.line(PLAIN, &format!("Language: {it}")));
        self.bounds().iter().for_each(|it| page.line(PLAIN, &format!("Bound: {it}")));
        self.notes().iter().for_each(|it| page.line(PLAIN, &format!("Note: {it}")));
        if outcome.unconfirmed > 0 {
            page.line(
                PLAIN,
                &format!(
                    "Note: {} did not hold in the simulator",
                    counted(outcome.unconfirmed, "other test")
                ),
            );
        }
        if let Some(Saving { folder, removed }) = &self.saved {
            let line = match *removed {
                None => format!("Not saved: {folder} is as it was"),
                Some(0) => format!("Saved in: {folder}"),
                Some(count) => {
                    let files = counted(count as u64, "earlier test");
                    format!("Saved in: {folder}, from which {files} had to go")
                }
            };
            page.line(PLAIN, &line);
        }
        page.into_text()
    }

    /// For each test, the cycle by which its outcome is forbidden.
    pub fn pictures(&self) -> Vec<Picture> {
        let kind = if self.purpose.mapping.is_some() { "wrong-mapping" } else { "models-differ" };
        let picture = |(at, test): (usize, &Found)| {
            let file = format!("{}.litmus", test.name);
            let mut picture = self
                .reasons
                .get(at)
                .and_then(|it| refutation(it.as_ref()?, &file))
                .unwrap_or_default();
            picture.list(&file, &test.litmus);
            test.compiled.iter().for_each(|it| picture.list("Compiled", it));
            picture.list("A run of the machine", &test.run.join("\n"));
            let message = self.finding(test);
            let litmus = Litmus::Test(test.litmus.clone());
            Picture {
                kind: Some(kind.to_owned()),
                name: test.name.clone(),
                message,
                litmus,
                ..picture
            }
        };
        self.outcome.tests.iter().enumerate().map(picture).collect()
    }

    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        let tests = |all: &[Found]| {
            Value::from_iter(all.iter().map(|Found { name, events, litmus, compiled, run }| {
                let mut test = json!({"name": name, "events": events, "litmus": litmus});
                compiled.iter().for_each(|it| test["compiled"] = it.as_str().into());
                if !run.is_empty() {
                    test["run"] = run.clone().into();
                }
                test
            }))
        };
        let Outcome { language, completed, unconfirmed, .. } = self.outcome;
        let mut object =
            json!({"verdict": self.verdict(), "bounds": self.bounds(), "language": language});
        if let Some((name, message, _)) = self.cut.map(reason) {
            (object["reason"], object["message"]) = (name.into(), message.into());
        } else if let Some(test) =
            self.outcome.tests.first().filter(|_| self.outcome.is_about_steps)
        {
            (object["reason"], object["message"]) = ("series".into(), self.finding(test).into());
        }
        if self.outcome.difference == Difference::Race {
            object["race"] = true.into();
        }
        if let notes @ [_, ..] = &self.notes()[..] {
            object["notes"] = notes.into();
        }
        (object["completed"], object["unconfirmed"]) = ((*completed).into(), (*unconfirmed).into());
        object["tests"] = tests(&self.outcome.tests);
        if self.settings.amount == Amount::Suite {
            object["allowed"] = tests(&self.outcome.allowed);
        }
        format!("{object:#}\n")
    }
}
