//! What a machine did, beside what a model allows.
//!
//! A state is forbidden only if the model's list is whole for the run that gave it: the test has no
//! undefined behaviour, and either no loop was cut or the run stayed within the bound.

use crate::{Course, Tally};
use litmus::{Condition, Quantifier, Value};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

/// What a model says of a test.
#[derive(Clone, Debug)]
pub struct Expectation {
    /// The test's file.
    pub file: String,
    /// The test's name.
    pub name: String,
    /// The model's name.
    pub model: String,
    /// What the test asks. Its outcome is what satisfies an `exists`, or breaks a `forall`.
    pub condition: Condition,
    /// The final states, as they are printed.
    pub states: BTreeSet<String>,
    /// Whether one of them is the outcome.
    pub has_outcome: bool,
    /// Whether a race, or anything else that is undefined, allows every state.
    pub is_undefined: bool,
    /// The label of a loop that was cut at its bound.
    pub cut: Option<String>,
}

/// What the model says of one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// It is among the model's.
    Allowed,
    /// It is not, but the test's behaviour is undefined.
    Undefined,
    /// It is not, but only runs beyond the bound on loops gave it.
    BeyondBound,
    /// It is not.
    Forbidden,
}

/// A state that was seen, or is allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// As it is printed.
    pub state: String,
    /// How many runs ended in it.
    pub count: u64,
    /// What the model says.
    pub standing: Standing,
    /// Whether it was seen, and is the outcome that the test asks about.
    pub is_outcome: bool,
}

/// One test on one machine.
#[derive(Clone, Debug)]
pub struct Trial {
    /// What the model says.
    pub expectation: Expectation,
    /// In the order of their text.
    pub rows: Vec<Row>,
    /// How many instances ran: those of the rows, and the next two.
    pub runs: u64,
    /// Those in which a thread gave up.
    pub abandoned: u64,
    /// Those that the test's `filter` drops.
    pub filtered: u64,
    /// See [`Tally::time`].
    pub time: Duration,
    /// See [`Tally::machine`].
    pub machine: String,
    /// See [`Tally::shortfalls`].
    pub shortfalls: Vec<String>,
}

impl Expectation {
    /// The text of a state and whether it is the outcome, unless the filter drops it.
    fn read(&self, values: &[Value]) -> Option<(String, bool)> {
        let (condition, known) =
            (&self.condition, Vec::from_iter(values.iter().copied().map(Some)));
        let is_outcome = condition.holds(&known)? != (condition.quantifier == Quantifier::Forall);
        condition.keeps(&known)?.then(|| (condition.state(values).to_string(), is_outcome))
    }

    fn standing(&self, state: &str, course: Course) -> Standing {
        if self.states.contains(state) {
            Standing::Allowed
        } else if self.is_undefined {
            Standing::Undefined
        } else if course == Course::Far && self.cut.is_some() {
            Standing::BeyondBound
        } else {
            Standing::Forbidden
        }
    }

    /// A state that it forbids, and that came up when the threads ran one after another.
    pub fn forbidden_alone(&self, tally: &Tally) -> Option<String> {
        let alone = tally.counts.keys().filter(|(course, _)| *course == Course::Alone);
        let states = alone.filter_map(|(_, values)| Some(self.read(values)?.0));
        states.filter(|it| self.standing(it, Course::Alone) == Standing::Forbidden).min()
    }

    /// Holds a tally against it.
    pub fn judge(self, tally: Tally) -> Trial {
        let unseen = |state: &String| Row {
            state: state.clone(),
            count: 0,
            standing: Standing::Allowed,
            is_outcome: false,
        };
        let mut rows = BTreeMap::from_iter(self.states.iter().map(|it| (it.clone(), unseen(it))));
        let (mut abandoned, mut filtered) = (0u64, 0u64);
        for ((course, values), &count) in &tally.counts {
            let sum = match (course, self.read(values)) {
                (Course::Alone, _) => continue,
                (Course::Stuck, _) => &mut abandoned,
                (_, None) => &mut filtered,
                (_, Some((state, is_outcome))) => {
                    let row = rows.entry(state).or_insert_with_key(unseen);
                    row.standing = row.standing.max(self.standing(&row.state, *course));
                    row.is_outcome |= is_outcome;
                    &mut row.count
                }
            };
            *sum = sum.saturating_add(count);
        }
        let (runs, Tally { time, machine, shortfalls, .. }) = (tally.runs(), tally);
        let rows = rows.into_values().collect();
        Trial { expectation: self, rows, runs, abandoned, filtered, time, machine, shortfalls }
    }
}

impl Trial {
    /// Whether the model allows the outcome.
    pub fn is_allowed(&self) -> bool {
        self.expectation.has_outcome || self.expectation.is_undefined
    }

    /// How many runs had the outcome. That of a test with no condition is any forbidden state.
    pub fn witnesses(&self) -> u64 {
        let is_void = self.expectation.condition.is_void();
        let counts = |it: &&Row| it.is_outcome || is_void && it.standing == Standing::Forbidden;
        self.rows.iter().filter(counts).fold(0, |sum, it| sum.saturating_add(it.count))
    }

    /// Whether a state was seen that the model forbids, whatever the condition asks.
    pub fn is_violation(&self) -> bool {
        self.rows.iter().any(|it| it.standing == Standing::Forbidden)
    }
}
