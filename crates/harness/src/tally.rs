//! Counts of raw final states.

use litmus::Value;
use rustc_hash::FxHashMap;
use std::time::Duration;

/// How long a test runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// So many instances.
    Runs(u64),
    /// So much time, not counting the compiler's.
    Time(Duration),
}

/// How an instance of a test went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Course {
    /// It ended within the model's bound on loops.
    Near,
    /// It ended, beyond that bound.
    Far,
    /// A thread gave up, so there is no final state.
    Stuck,
    /// As `Near`, with the threads run one after another. It is a check, and not one of the runs.
    Alone,
}

/// What a machine did.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// For each course, and a value for each of the test's slots.
    pub counts: FxHashMap<(Course, Vec<Value>), u64>,
    /// The time of the runs, if they were made here.
    pub time: Duration,
    /// What ran them, such as `2 cores`.
    pub machine: String,
    /// Where the machine falls short of the test, so that some outcomes cannot show.
    pub shortfalls: Vec<String>,
}

impl Tally {
    pub(crate) fn add(&mut self, course: Course, values: Vec<Value>, count: u64) {
        let own = self.counts.entry((course, values)).or_default();
        *own = own.saturating_add(count);
    }

    /// How many instances ran.
    pub fn runs(&self) -> u64 {
        let runs = self.counts.iter().filter(|((course, _), _)| *course != Course::Alone);
        runs.fold(0, |sum, (_, &count)| sum.saturating_add(count))
    }

    /// The most runs and the most time that are left of an amount, unless it is used up.
    pub(crate) fn left_of(&self, amount: Amount) -> Option<(u64, Duration)> {
        let (runs, time) = match amount {
            Amount::Runs(runs) => (runs.saturating_sub(self.runs()), Duration::MAX),
            Amount::Time(time) => (u64::MAX, time.saturating_sub(self.time)),
        };
        (runs > 0 && !time.is_zero()).then_some((runs, time))
    }
}
