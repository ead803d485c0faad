//! The report of `rtl`.

mod json;
mod picture;
mod text;

use super::{Standing, Verdict};
use crate::words::{counted, listed, reason};
use graph::Cut;
use rtl::{Coverage, Design, Failure, Fault, Finding, Witness};
use source::Diagnostic;
use uspec::Stage;

/// One test on a processor's RTL.
#[derive(Clone, Debug)]
pub struct Trial {
    /// Its file.
    pub file: String,
    /// Whether the model allows the outcome.
    pub is_allowed: bool,
    /// What the runs show.
    pub finding: Finding,
}

/// The trials of a design, ready to be shown.
pub struct Trials<'a> {
    /// It is missing if a limit came before it was read.
    pub design: Option<&'a Design>,
    /// Those that have ended, in the order of the input.
    pub trials: &'a [Trial],
    /// Why other tests could not run.
    pub refusals: &'a [Diagnostic],
    /// What stopped the run.
    pub cut: Option<&'a Cut>,
    /// Whether the user chose the depth of bounded searches.
    pub is_depth_chosen: bool,
    /// Where the waveform of [`Self::shown`] was saved.
    pub waveform: Option<String>,
}

impl Trial {
    fn standing(&self) -> Standing {
        match self.finding.violation {
            Some(_) => Standing::Bug,
            None => Standing::of(self.is_allowed, self.finding.is_observable),
        }
    }

    /// The depth, if that is why no fault is known.
    fn depth(&self) -> Option<u32> {
        match self.finding.coverage {
            Coverage::Bounded(depth) if self.finding.violation.is_none() => Some(depth),
            _ => None,
        }
    }

    /// What is wrong with it, if none of its runs finishes.
    fn unfinished(&self) -> Option<String> {
        let Coverage::Unfinished(depth) = self.finding.coverage else { return None };
        let mut steps = self.finding.unfinished.iter().flat_map(|it| &it.steps);
        let cause = match (depth, steps.find(|it| it.retired.is_none())) {
            (Some(depth), _) => format!(" within {depth} cycles. Give it a larger --depth"),
            (None, Some(it)) => format!(
                ": `{}` on core {} does not retire. Are `[reset]` and `[retire]` right?",
                it.text, it.core
            ),
            (None, None) if self.finding.unfinished.is_some() => ": memory never settles".into(),
            (None, None) => ": the assumptions leave none".into(),
        };
        Some(format!("no run of {} finishes{cause}", self.file))
    }
}

fn describe(fault: &Fault) -> String {
    match fault {
        Fault::Outcome => "the forbidden outcome is observable".to_owned(),
        Fault::Axiom(name, place) => format!("the axiom {name} is broken, at {place}"),
        Fault::Stray(load) => format!("the load `{load}` returns what was never stored there"),
        Fault::Lost(last) => format!("memory ends with {last}, which no last store leaves"),
        Fault::Stuck => "the test can no longer finish, whatever the inputs do".to_owned(),
    }
}

fn describe_failure(failure: Failure) -> &'static str {
    match failure {
        Failure::Unknown => {
            "a probe or an assumption depends on an undefined value, a wide input or a counter"
        }
        Failure::TooLarge => "there are too many states",
        Failure::Stopped => "it was stopped",
    }
}

impl Trials<'_> {
    /// The runs with a fault: first those with a forbidden outcome.
    fn violations(&self) -> Vec<(&Trial, &Witness)> {
        let all = self.trials.iter().filter_map(|it| Some((it, it.finding.violation.as_ref()?)));
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|it| !it.1.faults.contains(&Fault::Outcome));
        all
    }

    /// The run to show in full: one with a fault, or else one that does not finish.
    pub fn shown(&self) -> Option<(&Trial, &Witness)> {
        let unfinished =
            || self.trials.iter().find_map(|it| Some((it, it.finding.unfinished.as_ref()?)));
        self.violations().first().copied().or_else(unfinished)
    }

    /// `place` is the core whose stage it is, and `core` that of the micro-op.
    fn stage(&self, (stage, place): (Stage, u32), core: u32) -> String {
        let name = self.design.map_or("", |it| &it.uarch.stages[&stage]);
        if place == core { name.to_owned() } else { format!("{name}@{place}") }
    }

    /// The stages that axioms ask about and that happen in no run: their probes may be wrong.
    fn silent_stages(&self) -> Vec<String> {
        let is_silent = |stage: &Stage| {
            let mut answers =
                self.trials.iter().filter_map(|it| it.finding.stages.get(stage)).peekable();
            answers.peek().is_some() && answers.all(|happens| !happens)
        };
        let stages = self.design.iter().flat_map(|it| it.expected_stages()).filter(is_silent);
        stages.map(|it| format!("`{}`", self.stage((it, 0), 0))).collect()
    }

    /// Why the verdict is not ok even without a fault: the spelling in JSON, and the words.
    fn doubt(&self) -> Option<(&'static str, String)> {
        if let Some((name, message, advice)) = self.cut.map(reason) {
            let tests = counted(self.trials.len() as u64, "test");
            return Some((
                name,
                format!(
                    "{message} after {tests}. {advice}, or see with --depth 1 why a test has no proof"
                ),
            ));
        } else if let Some(message) = self.trials.iter().find_map(Trial::unfinished) {
            return Some(("unfinished", message));
        }
        let bounded = self.trials.iter().find_map(|it| Some((it, it.depth()?)));
        if let Some((trial, depth)) = bounded.filter(|_| !self.is_depth_chosen) {
            let message = format!(
                "{} has no fault within {depth} cycles, and no proof. Choose a bound with --depth",
                trial.file
            );
            return Some(("depth", message));
        }
        let silent = self.silent_stages();
        (!silent.is_empty() && self.violations().is_empty()).then(|| {
            let advice = "Correct `[stages]`, add a test that gets there, or say \"0\" for never";
            ("silent-stage", format!("no instruction ever reaches {}. {advice}", listed(&silent)))
        })
    }

    /// What the run comes to.
    pub fn verdict(&self) -> Verdict {
        if !self.violations().is_empty() {
            Verdict::Violation
        } else if !self.refusals.is_empty() {
            Verdict::Refused
        } else if self.doubt().is_some() {
            Verdict::Inconclusive
        } else {
            Verdict::Ok
        }
    }

    fn bounds(&self) -> Vec<String> {
        let depth = self.trials.iter().find_map(Trial::depth).filter(|_| self.is_depth_chosen);
        let assumptions = self.design.map(Design::assumptions).filter(|&it| it > 0);
        let assumptions = assumptions
            .map(|it| format!("only runs that meet {}", counted(it as u64, "assumption")));
        depth.map(|it| format!("--depth {it}")).into_iter().chain(assumptions).collect()
    }
}
