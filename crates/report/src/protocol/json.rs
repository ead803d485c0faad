//! The report for scripts.

use super::{Checked, edge_name, mark_name, pass_name};
use protocol::{Event, Fault, Mark, Verdict, Witness};
use serde_json::{Value, json};

impl Checked<'_> {
    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        let verdict = match self.outcome.verdict {
            Verdict::Ok => "ok",
            Verdict::Violation(_) => "violation",
            Verdict::Unreached(_) | Verdict::Cut(_) => "inconclusive",
        };
        let states = self.outcome.searches.iter().map(|&(pass, states)| (pass_name(pass), states));
        let mut object = json!({
            "verdict": verdict,
            "bounds": self.bounds(),
            "model": self.model.name(),
            "cores": self.scope.cores.len(),
            "addresses": self.scope.addresses.len(),
            "states": Value::from_iter(states),
        });
        if let Some((reason, message, _)) = self.doubt() {
            (object["reason"], object["message"]) = (reason.into(), message.into());
        }
        match &self.outcome.verdict {
            Verdict::Violation(witness) => object["error"] = self.error(witness),
            Verdict::Unreached(all) => {
                let all = all.iter().map(|it| self.unreached(it));
                object["unreached"] =
                    all.map(|(words, line)| self.at(json!({"message": words}), line)).collect();
            }
            Verdict::Ok | Verdict::Cut(_) => {}
        }
        format!("{object:#}\n")
    }

    fn at(&self, mut object: Value, line: Option<u32>) -> Value {
        if let Some(line) = line {
            (object["file"], object["line"]) = (self.file.into(), line.into());
        }
        object
    }

    fn error(&self, witness: &Witness) -> Value {
        let (kind, message, line) = self.fault(witness);
        let mut object = self.at(json!({"kind": kind, "message": message}), line);
        let steps = witness.steps.iter().enumerate().map(|(at, step)| {
            let marks = witness.events.iter().filter(|it| it.step == at).map(|it| self.mark(it));
            let fields = json!({
                "rule": step.rule,
                "parameters": Value::from_iter(step.parameters.iter().cloned()),
                "marks": Value::from_iter(marks),
                "changes": Value::from_iter(step.changes.iter().cloned()),
            });
            self.at(fields, Some(step.line))
        });
        object["trace"] = steps.collect();
        if let Fault::Forbidden(refutation) = &witness.fault {
            let links = refutation.cycle.iter().map(|&(event, edge)| {
                let mut link = self.mark(&witness.events[event]);
                (link["step"], link["edge"]) =
                    (witness.events[event].step.into(), edge_name(edge).into());
                link
            });
            object["axiom"] = refutation.axiom.into();
            object["cycle"] = links.collect();
            object["litmus"] = refutation.litmus.as_str().into();
            object["needs_co"] = refutation.needs_co.into();
        }
        object
    }

    fn mark(&self, event: &Event) -> Value {
        let mut object =
            json!({"mark": mark_name(event.mark), "core": self.scope.cores[event.core]});
        if event.mark != Mark::Fence {
            object["address"] = self.scope.addresses[event.address].as_str().into();
            object["value"] = event.value.into();
        }
        object["line"] = event.line.into();
        object
    }
}
