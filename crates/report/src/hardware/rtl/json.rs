//! The report for scripts.

use super::{Trial, Trials, describe, describe_failure};
use crate::hardware::json::{located, summary};
use rtl::{Coverage, Fault, Witness};
use serde_json::{Value, json};

pub fn kind(fault: &Fault) -> &'static str {
    match fault {
        Fault::Outcome => "outcome",
        Fault::Axiom(..) => "axiom",
        Fault::Stray(_) => "stray-value",
        Fault::Lost(_) => "lost-store",
        Fault::Stuck => "stuck",
    }
}

fn fault(fault: &Fault) -> Value {
    let mut object = match fault {
        Fault::Axiom(name, place) => located("axiom", name, Some(place)),
        _ => json!({}),
    };
    (object["kind"], object["message"]) = (kind(fault).into(), describe(fault).into());
    object
}

impl Trials<'_> {
    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        let tests = self.trials.iter().map(|it| self.trial(it)).collect();
        let mut object = summary(self.verdict(), self.bounds(), self.doubt(), tests, self.refusals);
        if let Some((path, (trial, _))) = self.waveform.as_ref().zip(self.shown()) {
            object["waveform"] = json!({"file": path, "test": trial.file});
        }
        format!("{object:#}\n")
    }

    fn trial(&self, trial: &Trial) -> Value {
        let finding = &trial.finding;
        let mut object = json!({"file": trial.file, "allowed": trial.is_allowed, "observable": finding.is_observable});
        match finding.coverage {
            Coverage::Proved(states) => object["states"] = states.into(),
            Coverage::Bounded(depth) => object["depth"] = depth.into(),
            Coverage::Unfinished(_) => object["unfinished"] = trial.unfinished().into(),
        }
        finding.failure.iter().for_each(|&it| object["no_proof"] = describe_failure(it).into());
        if let Some(witness) = &finding.violation {
            object["faults"] = witness.faults.iter().map(fault).collect();
            object["run"] = self.run(witness);
        }
        object
    }

    fn run(&self, witness: &Witness) -> Value {
        let steps = witness.steps.iter().map(|it| {
            let stages = Value::from_iter(it.stages.iter().map(|(&at, &cycle)| (self.stage(at, it.core), cycle)));
            json!({"core": it.core, "pc": it.pc, "text": it.text, "stages": stages, "retired": it.retired})
        });
        json!({"cycles": witness.cycles(), "microops": Value::from_iter(steps), "memory": witness.finals})
    }
}
