//! The reports of `prove` and `repair`.

mod picture;
mod repairs;
mod trace;

pub use repairs::Repairing;

use crate::summary;
use crate::text::{GOOD, PLAIN, Page, UNSURE};
use crate::words::{counted, reason};
use finite::Model;
use graph::Cut;
use serde_json::{Value, json};
use unbounded::{Direction, Outcome, Verdict};

/// The outcome of `prove`, ready to be shown.
pub struct Proving<'a> {
    /// What it has found.
    pub outcome: &'a Outcome,
    /// Under this model.
    pub model: Model,
    /// What has been done with a certificate.
    pub note: Option<String>,
}

fn cut_short(page: &mut Page, cut: &Cut, what: &str) {
    let (_, message, way_out) = reason(cut);
    page.headline(UNSURE, "inconclusive", message);
    page.blank();
    page.line(PLAIN, what);
    page.line(PLAIN, &format!("{way_out}, or give the program fewer values or fewer processes."));
}

/// The fields that every report has.
fn object(verdict: &str, model: Model, cut: Option<&Cut>) -> Value {
    let mut object = json!({"verdict": verdict, "bounds": [], "model": model.name()});
    if let Some((name, message, _)) = cut.map(reason) {
        (object["reason"], object["message"]) = (name.into(), message.into());
    }
    object
}

impl Proving<'_> {
    fn headline(&self) -> String {
        let scope = match (self.model, self.outcome.has_many) {
            (Model::Tso, true) => ", with buffers of any size and any number of threads",
            (Model::Tso, false) => ", with buffers of any size",
            (Model::Sc, true) => ", with any number of threads",
            (Model::Sc, false) => "",
        };
        let within = if self.outcome.bounds.is_empty() { "" } else { " within the bounds" };
        format!("no run{within} reaches a forbidden state{scope}")
    }

    /// The whole report, with ANSI colours if asked.
    pub fn text(&self, colour: bool) -> String {
        let (mut page, Outcome { verdict, by, configurations, bounds, doubts, .. }) =
            (Page::new(colour), self.outcome);
        match verdict {
            Verdict::Safe(_) => page.headline(GOOD, "ok", &self.headline()),
            Verdict::Unsafe(witness) => trace::text(&mut page, witness, ""),
            Verdict::Inconclusive(cut) => {
                cut_short(&mut page, cut, "No error was found, but there may be one.")
            }
        }
        page.blank();
        let explored = match by {
            Some(Direction::Forward) => counted(*configurations, "state") + ", forwards",
            Some(Direction::Backward) => counted(*configurations, "constraint") + ", backwards",
            None => counted(*configurations, "configuration"),
        };
        page.line(PLAIN, &format!("Explored: {explored}"));
        page.line(PLAIN, &format!("Model: {}", self.model.name()));
        bounds.iter().for_each(|&it| page.line(PLAIN, &format!("Bound: {}", summary::bound(it))));
        doubts.iter().for_each(|it| page.line(PLAIN, &format!("Note: {it}")));
        self.note.iter().for_each(|it| page.line(PLAIN, &format!("Certificate: {it}")));
        page.into_text()
    }

    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        let Outcome { verdict, by, configurations, bounds, doubts, .. } = self.outcome;
        let mut object = match verdict {
            Verdict::Safe(_) => object("ok", self.model, None),
            Verdict::Unsafe(_) => object("violation", self.model, None),
            Verdict::Inconclusive(cut) => object("inconclusive", self.model, Some(cut)),
        };
        object["bounds"] = bounds.iter().map(|&it| summary::bound(it)).collect();
        object["notes"] = doubts.clone().into();
        object["configurations"] = (*configurations).into();
        object["search"] =
            by.map(|it| if it == Direction::Forward { "forward" } else { "backward" }).into();
        if let Verdict::Unsafe(witness) = verdict {
            object["error"] = trace::json(witness);
        }
        format!("{object:#}\n")
    }
}
