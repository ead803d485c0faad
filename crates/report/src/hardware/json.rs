//! The report for scripts.

use super::{Standing, Trial, Trials, Verdict};
use crate::json::place;
use serde_json::{Value, json};
use uarch::{Finding, Graph};
use uspec::Design;

impl Trials<'_> {
    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        let tests = self.trials.iter().map(|it| self.trial(it)).collect();
        let mut object = summary(self.verdict(), self.bounds(), self.doubt(), tests, self.refusals);
        object["warnings"] = self.warnings().into();
        format!("{object:#}\n")
    }

    fn trial(&self, trial: &Trial) -> Value {
        let mut object = json!({"file": trial.file, "allowed": trial.is_allowed, "observable": trial.is_observable()});
        if trial.is_partial {
            object["partial"] = true.into();
        }
        trial.variant.iter().for_each(|it| object["variant"] = it.split(',').collect());
        trial.compiled.iter().for_each(|it| object["isa_allowed"] = it.is_allowed.into());
        trial.blame().iter().for_each(|&it| object["blame"] = it.into());
        if let Some(axioms) = &trial.why {
            object["why"] = axioms.iter().map(|it| located("axiom", &it.0, Some(&it.1))).collect();
        }
        if let (Standing::Bug, Finding::Observable(found), Some(design)) =
            (trial.standing(), &trial.finding, self.design)
        {
            trial.litmus.iter().for_each(|it| object["litmus"] = it.as_str().into());
            trial.compiled.iter().for_each(|it| object["compiled"] = it.litmus.as_str().into());
            object["graph"] = graph(design, found);
        }
        object
    }
}

/// The fields that all commands for hardware have.
pub(super) fn summary(
    verdict: Verdict,
    bounds: Vec<String>,
    doubt: Option<(&str, String)>,
    tests: Value,
    refusals: &[source::Diagnostic],
) -> Value {
    let verdict = match verdict {
        Verdict::Ok => Some("ok"),
        Verdict::Violation => Some("violation"),
        Verdict::Refused => None,
        Verdict::Inconclusive => Some("inconclusive"),
    };
    let mut object = json!({"verdict": verdict, "bounds": bounds});
    if let Some((reason, message)) = doubt {
        (object["reason"], object["message"]) = (reason.into(), message.into());
    }
    object["tests"] = tests;
    object["refused"] =
        refusals.iter().map(|it| located("message", &it.message, it.location.as_ref())).collect();
    object
}

pub(super) fn located(key: &str, text: &str, location: Option<&source::Location>) -> Value {
    let mut object = json!({key: text});
    place(&mut object, location);
    object
}

fn graph(design: &Design, graph: &Graph) -> Value {
    let microops = graph.microops.iter().map(|(_, core, text)| json!({"core": core, "text": text}));
    let nodes = graph.nodes.iter().map(|it| json!({"microop": graph.column(it), "core": it.core, "stage": design.stages[&it.stage]}));
    let edges = graph.essential_edges().into_iter().map(|it| {
        json!({"from": it.ends[0], "to": it.ends[1], "label": *it.label, "axiom": design.axioms[it.axiom].name})
    });
    json!({"microops": Value::from_iter(microops), "nodes": Value::from_iter(nodes), "edges": Value::from_iter(edges)})
}
