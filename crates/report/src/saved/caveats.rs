//! What every format must say besides the witness: that it is old, or that the run had gaps.

use super::{Run, Verdict};
use serde_json::Value;

/// How many gaps a banner names.
const MOST_GAPS: usize = 5;

/// A part of the question that has no answer.
pub(crate) struct Gap {
    /// If not, a limit or a failure kept the run from it.
    pub is_refusal: bool,
    pub text: String,
}

impl Run {
    /// The verdict to give now. A witness shows an error, but no record shows that there is none.
    pub fn standing(&self) -> Verdict {
        match self.verdict {
            Verdict::Ok if self.is_replay => Verdict::Inconclusive,
            verdict => verdict,
        }
    }

    /// Why that is not the verdict of the record.
    pub(crate) fn retraction(&self) -> Option<&'static str> {
        (self.standing() != self.verdict).then_some(
            "a replay checks nothing, and this is the record of a run that passed earlier",
        )
    }

    /// The sentence that keeps an old witness from passing for one of today's program.
    pub fn staleness(&self) -> Option<String> {
        let changes = Some(self.changes.join("; ")).filter(|it| !it.is_empty())?;
        Some(format!("This witness was saved earlier, and may no longer hold: {changes}."))
    }

    /// A violation in one test does not hide that others have no answer.
    pub(crate) fn gaps(&self) -> Vec<Gap> {
        let list = |key| self.json[key].as_array().into_iter().flatten();
        let is_open =
            |it: &&Value| it.get("verdict").is_some_and(|it| it.is_null() || it == "inconclusive");
        let gap = |test: &Value| {
            let name = [&test["name"], &test["file"]].into_iter().find_map(Value::as_str);
            let causes = [&test["message"], &test["error"]["message"], &test["reason"]];
            let cause = causes.into_iter().find_map(Value::as_str);
            let name =
                name.filter(|name| !cause.is_some_and(|it| it.starts_with(&format!("{name}:"))));
            let text = Vec::from_iter(name.into_iter().chain(cause)).join(": ");
            Gap { is_refusal: test["verdict"].is_null(), text }
        };
        let unchecked = self.unchecked.iter().map(|it| Gap { is_refusal: false, text: it.clone() });
        list("tests").filter(is_open).chain(list("refused")).map(gap).chain(unchecked).collect()
    }

    /// The sentences that stand above the pictures.
    pub(crate) fn caveats(&self) -> Vec<String> {
        let retraction = self.retraction().map(|it| format!("Inconclusive: {it}."));
        self.staleness().into_iter().chain(retraction).chain(self.incompleteness()).collect()
    }

    fn incompleteness(&self) -> Option<String> {
        let gaps = self.gaps();
        let lead = match self.verdict {
            // The verdict is then shown in their place.
            _ if self.pictures.is_empty() => return None,
            Verdict::Refused => "A part of this run was refused",
            Verdict::Inconclusive => "This run is inconclusive",
            _ if gaps.is_empty() => return None,
            _ => "A part of this run has no answer",
        };
        let first_line = |it: &Gap| it.text.lines().next().unwrap_or_default().to_owned();
        let mut parts = Vec::from_iter(self.json["message"].as_str().map(String::from));
        parts.extend(gaps.iter().take(MOST_GAPS).map(first_line));
        parts.extend(
            (gaps.len() > MOST_GAPS).then(|| format!("and {} more", gaps.len() - MOST_GAPS)),
        );
        let colon = if parts.is_empty() { "" } else { ": " };
        Some(format!("{lead}{colon}{}.", parts.join("; ")))
    }
}
