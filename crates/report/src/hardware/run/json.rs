//! The report for scripts.

use super::{Trials, caveats, spelling};
use crate::hardware::json::summary;
use harness::Trial;
use serde_json::{Value, json};

impl Trials<'_> {
    /// One JSON object, and a newline.
    pub fn json(&self) -> String {
        let mut tests = Vec::from_iter(self.trials.iter().map(trial));
        for (test, file) in tests.iter_mut().zip(self.emitted.unwrap_or_default()) {
            test["harness"] = file.as_str().into();
        }
        let object =
            summary(self.verdict(), self.bounds(), self.doubt(), tests.into(), self.refusals);
        format!("{object:#}\n")
    }
}

fn trial(trial: &Trial) -> Value {
    let states = trial
        .rows
        .iter()
        .map(|it| json!({"state": it.state, "count": it.count, "standing": spelling(it.standing)}));
    json!({
        "file": trial.expectation.file,
        "allowed": trial.is_allowed(),
        "observable": trial.witnesses() > 0,
        "violation": trial.is_violation(),
        "name": trial.expectation.name,
        "model": trial.expectation.model,
        "condition": trial.expectation.condition.to_string(),
        "undefined": trial.expectation.is_undefined,
        "machine": Some(&trial.machine).filter(|it| !it.is_empty()),
        "runs": trial.runs,
        "witnesses": trial.witnesses(),
        "abandoned": trial.abandoned,
        "filtered": trial.filtered,
        "seconds": trial.time.as_secs_f64(),
        "states": Value::from_iter(states),
        "bounds": caveats(trial),
    })
}
