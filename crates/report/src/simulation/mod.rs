//! What a model allows of a litmus test: herd7's block, JSON, an explanation, and pictures.

mod block;
mod figure;
mod json;
mod models;
mod why;

pub(crate) use figure::refutation;
pub use figure::{Events, Style};
pub use json::{Entry, JsonList};
pub use models::{model_text, models_json, models_table};

use litmus::{Condition, Quantifier};
use simulate::Outcome;

/// A litmus test that ran to its end.
#[derive(Clone, Debug)]
pub struct Simulation {
    /// The test's file.
    pub file: String,
    /// The test's name.
    pub name: String,
    /// What follows `Hash=`.
    pub hash: String,
    /// The model: a built-in name, or a file.
    pub model: String,
    /// What the test asks.
    pub condition: Condition,
    /// What the model allows.
    pub outcome: Outcome,
    /// Whether some execution is undefined, or has the flag that the user calls bad.
    pub bad: bool,
    /// What looks like a mistake in the test, or in the options for its model.
    pub warnings: Vec<String>,
}

impl Simulation {
    /// Whether the condition holds as it is quantified.
    pub fn holds(&self) -> bool {
        match self.condition.quantifier {
            Quantifier::Exists => self.outcome.satisfying > 0,
            Quantifier::NotExists => self.outcome.satisfying == 0,
            Quantifier::Forall => self.outcome.others == 0,
        }
    }

    /// The warning for a test in which a loop met its bound.
    pub fn warning(&self) -> Option<String> {
        let label = self.outcome.cut.as_ref()?;
        Some(format!(
            "{}: the loop at {label} was cut at its bound, so outcomes may be missing; \
             -unroll raises the bound",
            self.file
        ))
    }

    fn kind(&self) -> &'static str {
        match self.condition.quantifier {
            Quantifier::Exists => "Allowed",
            Quantifier::NotExists => "Forbidden",
            Quantifier::Forall => "Required",
        }
    }

    fn result(&self) -> &'static str {
        match (self.bad, self.holds()) {
            (true, _) => "Undef",
            (false, true) => "Ok",
            (false, false) => "No",
        }
    }

    /// The executions for and against the condition. Those for `~exists` break its proposition.
    fn witnesses(&self) -> (u64, u64) {
        let Outcome { satisfying, others, .. } = self.outcome;
        match self.condition.quantifier {
            Quantifier::NotExists => (others, satisfying),
            Quantifier::Exists | Quantifier::Forall => (satisfying, others),
        }
    }

    fn observation(&self) -> &'static str {
        match (self.outcome.satisfying, self.outcome.others) {
            (0, _) => "Never",
            (_, 0) => "Always",
            _ => "Sometimes",
        }
    }

    fn flags(&self) -> impl Iterator<Item = &str> {
        let undefined = self.outcome.undefined.then_some("*undef*");
        undefined.into_iter().chain(self.outcome.flags.iter().map(String::as_str))
    }
}
