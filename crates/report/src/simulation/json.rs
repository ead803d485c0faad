//! The results of many tests as one JSON object, written a test at a time.

use super::figure::labels;
use super::{Simulation, why};
use serde_json::{Value, json};
use simulate::{Step, Why};
use source::Diagnostic;

/// What became of one test, as JSON.
#[derive(Debug)]
pub struct Entry(String);

impl Entry {
    /// A test that ran to its end.
    pub fn answered(simulation: &Simulation) -> Self {
        let outcome = &simulation.outcome;
        let (positive, negative) = simulation.witnesses();
        let mut object = json!({
            "file": simulation.file,
            "verdict": "ok",
            "name": simulation.name,
            "model": simulation.model,
            "kind": simulation.kind(),
            "states": Vec::from_iter(outcome.states.iter().map(ToString::to_string)),
            "result": simulation.result(),
            "holds": simulation.holds(),
            "positive": positive,
            "negative": negative,
            "flags": Vec::from_iter(simulation.flags()),
            "condition": simulation.condition.to_string(),
            "observation": simulation.observation(),
            "satisfying": outcome.satisfying,
            "others": outcome.others,
            "loop": outcome.cut,
            "hash": simulation.hash,
        });
        if let Some(why) = &outcome.why {
            object["why"] = explanation(why);
            object["why"]["message"] =
                why::headline(why, simulation.condition.quantifier, outcome.cut.is_some()).into();
        }
        Self::of(&object)
    }

    /// A test that was refused. The cause may be in another file, such as the model.
    pub fn refused(file: &str, cause: &Diagnostic) -> Self {
        let mut error = json!({"message": cause.to_string()});
        crate::json::place(&mut error, cause.location.as_ref());
        Self::of(&json!({"file": file, "verdict": null, "error": error}))
    }

    /// A test that a limit cut.
    pub fn cut(file: &str, reason: &str) -> Self {
        Self::of(&json!({"file": file, "verdict": "inconclusive", "reason": reason}))
    }

    /// A line break inside a string is escaped, so each one here is between two tokens.
    fn of(object: &Value) -> Self {
        Self(format!("\n{object:#}").replace('\n', "\n    "))
    }
}

/// The object around the entries. Its verdict comes last, since it is known last.
#[derive(Debug, Default)]
pub struct JsonList {
    opened: bool,
}

impl JsonList {
    const OPENING: &str = "{\n  \"tests\": [";

    /// The text that adds an entry.
    pub fn add(&mut self, entry: &Entry) -> String {
        let before = if std::mem::replace(&mut self.opened, true) { "," } else { Self::OPENING };
        [before, &entry.0].concat()
    }

    /// The text that ends the object. A run in which a test was refused has no verdict.
    pub fn end(&self, verdict: Option<&str>, bounds: &[String]) -> String {
        let before = if self.opened { "\n  " } else { Self::OPENING };
        format!(
            "{before}],\n  \"verdict\": {},\n  \"bounds\": {}\n}}\n",
            json!(verdict),
            json!(bounds)
        )
    }
}

fn explanation(why: &Why) -> Value {
    match why {
        Why::NoCandidate => json!({"kind": "no-candidate"}),
        Why::NoChoice(at) => json!({"kind": "no-choice", "file": at.file, "line": at.line}),
        Why::Axiom(broken) => {
            let labels = labels(&broken.picture);
            let events = broken.picture.events.iter().zip(&labels).map(|(event, label)| {
                json!({"id": label, "thread": event.thread, "line": event.line, "text": event.text})
            });
            json!({
                "kind": "axiom",
                "axiom": broken.text,
                "name": broken.name,
                "file": broken.location.file,
                "line": broken.location.line,
                "events": Vec::from_iter(events),
                "steps": steps(&broken.steps, &labels),
            })
        }
    }
}

fn steps(path: &[Step], labels: &[String]) -> Value {
    let step = |step: &Step| {
        let (from, to) = (&labels[step.from.0], &labels[step.to.0]);
        json!({"from": from, "to": to, "names": step.names, "parts": steps(&step.parts, labels)})
    };
    path.iter().map(step).collect()
}
