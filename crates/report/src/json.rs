//! The report for scripts: one object.

use crate::witness::{Printed, Step, Story};
use crate::{Report, summary};
use graph::{Samples, Verdict, Witness};
use serde_json::{Value, json};
use source::{Diagnostic, Location};

impl Report<'_> {
    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        let outcome = self.outcome;
        let mut object = json!({
            "verdict": match outcome.verdict {
                Verdict::Ok => Some("ok"),
                Verdict::Violation(_) => Some("violation"),
                Verdict::Inconclusive(_) => Some("inconclusive"),
                Verdict::Unsupported { .. } => None,
            },
            "bounds": Vec::from_iter(outcome.bounds.iter().copied().map(summary::bound)),
            "model": self.model_name(),
            "checker": self.checker_name(),
            "executions": outcome.counts.complete,
            "blocked": outcome.counts.blocked,
            "reductions": self.reductions(),
        });
        if self.has_atomic_volatile() {
            object["volatile"] = "atomic".into();
        }
        self.library_json(&mut object);
        if let Some(census) = &outcome.census {
            (object["states"], object["checker"]) = (census.states.into(), "stateful".into());
        }
        if let Some(counts) = outcome.with_reuse {
            object["with_reuse"] =
                json!({"executions": counts.complete, "blocked": counts.blocked});
        }
        if let Some(Samples { count, blocked, seed }) = outcome.samples {
            object["samples"] = count.into();
            object["seed"] = seed.into();
            if matches!(outcome.verdict, Verdict::Inconclusive(_)) {
                object["blocked_samples"] = blocked.into();
            }
        }
        if let Verdict::Inconclusive(cut) = &outcome.verdict {
            let reason = self.reason(cut);
            object["reason"] = reason.name.into();
            object["message"] = reason.message.into();
            place(&mut object, reason.location.as_ref());
            if let Some((name, _, _)) = self.growth() {
                object["growing"] = name.into();
            }
            object["estimate"] = outcome.estimate.map(f64::round).into();
            object["share"] = crate::share::covered(outcome).into();
        }
        if let Verdict::Violation(witness) = &outcome.verdict {
            object["error"] = self.error(witness);
        }
        self.weakenings_json(&mut object);
        format!("{object:#}\n")
    }

    fn error(&self, witness: &Witness) -> Value {
        let mut error = json!({"kind": witness.kind.name()});
        if let Some(program) = self.program {
            let mut story = Story::of(witness, self.model, program, self.telling);
            let history = self.history(witness, &mut story);
            error["message"] = story.message.into();
            place(&mut error, story.quotes.last().map(|quote| &quote.location));
            error["notes"] = story.notes.into();
            self.history_json(&history, &mut error);
            error["trace"] = story.steps.into_iter().map(step).collect();
            if let Some(cycle) = story.cycle {
                error["loop"] = json!({"start": cycle.start, "end": cycle.end});
            }
            if story.thinned > 0 {
                error["left_out"] = story.thinned.into();
            }
            if !story.output.is_empty() {
                let printed = |it: Printed| json!({"thread": it.thread.0, "text": it.text});
                error["output"] = story.output.into_iter().map(printed).collect();
            }
        }
        error
    }
}

fn step(step: Step) -> Value {
    let (file, line) = step.location.map(|at| (at.file, at.line)).unwrap_or_default();
    json!({"thread": step.thread.0, "file": file, "line": line, "text": step.text, "marked": step.marked})
}

/// The object for a run that was refused, and so has no verdict.
pub fn refusal_json(diagnostic: &Diagnostic) -> String {
    format!("{:#}\n", refusal(diagnostic))
}

pub(crate) fn refusal(diagnostic: &Diagnostic) -> Value {
    let mut object = json!({"verdict": null, "bounds": [], "message": diagnostic.to_string()});
    place(&mut object, diagnostic.location.as_ref());
    object
}

pub(crate) fn place(object: &mut Value, location: Option<&Location>) {
    if let Some(location) = location {
        object["file"] = location.file.as_str().into();
        object["line"] = location.line.into();
    }
}
