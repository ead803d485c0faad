//! The report for people.

use super::{Checked, edge_name};
use crate::text::{BAD, GOOD, PLAIN, Page, UNSURE};
use protocol::{Fault, Refutation, Verdict, Witness};
use source::Location;

impl Checked<'_> {
    /// The verdict, and its witness if it has one.
    pub fn text(&self, colour: bool) -> String {
        let mut page = Page::new(colour);
        match (&self.outcome.verdict, self.doubt()) {
            (Verdict::Violation(witness), _) => self.witness(&mut page, witness),
            (verdict, Some((_, words, help))) => {
                page.headline(UNSURE, "inconclusive", &words);
                let all = if let Verdict::Unreached(all) = verdict { &all[..] } else { &[] };
                for (words, line) in all.iter().map(|it| self.unreached(it)) {
                    let place = line.map(|line| format!("{}:{line}: ", self.file));
                    page.line(PLAIN, &format!("  {}{words}", place.unwrap_or_default()));
                }
                page.line(PLAIN, &format!("{help}."));
            }
            (_, None) => {
                let (model, [cores, addresses]) = (self.model.name(), self.sizes());
                let words = format!(
                    "the protocol provides {model} to every program of {cores} and {addresses}"
                );
                page.headline(GOOD, "ok", &words);
                self.searches().iter().for_each(|it| page.line(PLAIN, it));
                page.section("Only for", &self.bounds()[self.sizes().len()..]);
            }
        }
        page.into_text()
    }

    fn witness(&self, page: &mut Page, witness: &Witness) {
        let (_, words, line) = self.fault(witness);
        page.headline(BAD, "violation", &words);
        if let Some(line) = line {
            page.quote("at ", &Location { file: self.file.to_owned(), line, function: None });
        }
        let cycle = if let Fault::Forbidden(it) = &witness.fault { &it.cycle[..] } else { &[] };
        let rows = witness.steps.iter().enumerate().map(|(at, step)| {
            let unnamed = format!("line {}", step.line);
            let parameters = step.parameters.iter().map(|(name, value)| format!("{name}={value}"));
            let events = witness.events.iter().filter(|it| it.step == at).map(|it| self.event(it));
            let changes = step
                .changes
                .iter()
                .filter_map(|(name, value)| Some(format!("{name}={}", value.as_ref()?)));
            let mut effects = Vec::from_iter(events);
            if at == 0 {
                effects.push("the start state".to_owned());
            } else if effects.is_empty() {
                effects.push(Vec::from_iter(changes).join(" "));
            }
            let is_marked = cycle.iter().any(|it| witness.events[it.0].step == at);
            let name = step.rule.clone().unwrap_or(unnamed);
            (is_marked, [name, Vec::from_iter(parameters).join(" "), effects.join("; ")])
        });
        page.numbered("Run", &Vec::from_iter(rows));
        if let Fault::Forbidden(refutation) = &witness.fault {
            self.refutation(page, witness, refutation);
        }
    }

    fn refutation(&self, page: &mut Page, witness: &Witness, refutation: &Refutation) {
        let links = refutation.cycle.iter().map(|&(event, edge)| {
            let event = &witness.events[event];
            format!("step {:<3} {:<28} --{}-->", event.step + 1, self.event(event), edge_name(edge))
        });
        page.section("Cycle", &Vec::from_iter(links));
        page.section("Litmus test", &Vec::from_iter(refutation.litmus.lines().map(str::to_owned)));
        if refutation.needs_co {
            page.blank();
            page.line(
                PLAIN,
                "No load of this run shows the order of its stores. The test takes it from",
            );
            page.line(PLAIN, "mark_commit, so see first that those marks are in the right places.");
        }
    }
}
