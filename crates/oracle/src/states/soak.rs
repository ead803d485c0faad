//! Many seeds for the stateful engine, and what their programs were like.

use super::{Compared, compare};
use crate::soak::{guarded, shrunk};
use crate::{Counterexample, Failure, Sample};
use graph::{ErrorKind, Reduction};
use model::Model;
use std::collections::BTreeMap;
use std::fmt;

/// How many states the oracle may have.
const LIMIT: usize = 12_000;

/// A run of the stateful engine over many seeds.
#[derive(Clone, Debug)]
pub struct StateSoak {
    model: Model,
    /// What has been checked so far.
    pub statistics: StateStatistics,
}

/// What the programs that passed were like.
#[derive(Clone, Debug, Default)]
pub struct StateStatistics {
    /// The programs that were checked.
    pub programs: u64,
    /// Those that the oracle could not afford. They are not among them.
    pub too_large: u64,
    /// Those that fill the oracle's buffers, or in which a store stands for many copies. The engine was
    /// held only to finding all that the oracle does, and to replaying its witness.
    pub one_sided: u64,
    /// Those that were also held against the stateless engine.
    pub ended: u64,
    /// Those with a loop that runs for ever, and no error.
    pub endless: u64,
    /// How many can have an error of each kind.
    pub errors: BTreeMap<ErrorKind, u64>,
    states: u64,
}

impl StateSoak {
    /// Under `sc`, or else under `tso`.
    pub fn new(model: Model) -> Self {
        Self { model, statistics: StateStatistics::default() }
    }

    /// The program of a seed.
    pub fn sample(seed: u64) -> Sample {
        let sample = match seed % 8 {
            0..=2 => Sample::generate(seed, 3 + seed as usize % 3).with_final_notes(),
            3 => Sample::for_reduction(Reduction::Symmetry, seed),
            4 | 5 => Sample::for_buffers(seed, false).with_final_notes(),
            _ => Sample::for_buffers(seed, true),
        };
        if sample.may_show_addresses() { Sample::for_buffers(seed, false) } else { sample }
    }

    /// Checks the program of a seed.
    pub fn check(&mut self, seed: u64) -> Result<(), Box<Counterexample>> {
        let (sample, statistics) = (Self::sample(seed), &mut self.statistics);
        let run = |sample: &Sample| guarded(|| compare(sample, self.model, seed, LIMIT));
        match run(&sample) {
            Ok(Compared { reach, is_widened, has_ended }) => {
                statistics.programs += 1;
                statistics.states += reach.states as u64;
                statistics.one_sided += u64::from(reach.is_partial || is_widened);
                statistics.ended += u64::from(has_ended);
                statistics.endless += u64::from(reach.has_loop && reach.survey.errors.is_empty());
                reach
                    .survey
                    .errors
                    .iter()
                    .for_each(|&it| *statistics.errors.entry(it).or_default() += 1);
            }
            Err(Failure::TooLarge) => statistics.too_large += 1,
            Err(Failure::Wrong(fault, detail)) => {
                return Err(shrunk(seed, &sample, fault, detail, run));
            }
        }
        Ok(())
    }
}

impl fmt::Display for StateStatistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, too_large, .. } = self;
        writeln!(f, "{programs} programs passed; {too_large} more were too large for the oracle")?;
        writeln!(f, "{:8} were held only to finding all that the oracle does", self.one_sided)?;
        writeln!(f, "{:8} were also held against the stateless engine", self.ended)?;
        writeln!(f, "{:8} run for ever with no error", self.endless)?;
        for (kind, count) in &self.errors {
            writeln!(f, "{count:8} can fail with {}", kind.name())?;
        }
        writeln!(f, "the oracle has {} states on average", self.states / self.programs.max(1))
    }
}
