//! What the programs were like, what each engine has compared, and what that took.

use super::batch::{Case, Language};
use super::routes::{Agreement, Engine};
use graph::{ErrorKind, Reduction};
use model::Model;
use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

/// What takes time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Reference,
    Compiler(Language),
    Engine(Engine),
}

/// What is counted. What is the same counts once for each model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Count {
    /// By place in [`Model::ALL`].
    Outcomes(usize),
    BeyondSc(usize),
    Trait(&'static str),
    Programs(Engine),
    SameOutcomes(Engine),
    SameError(Engine),
    Skipped(Engine, &'static str),
    Reduced(&'static str),
}

/// What a run has checked.
#[derive(Clone, Debug, Default)]
pub struct CrossStatistics {
    /// The programs that were checked.
    pub programs: u64,
    /// Those of them that failed.
    pub failures: u64,
    hashes: HashSet<u64>,
    /// The engine and the seed of the last comparison.
    last: Option<(Engine, u64)>,
    counts: BTreeMap<Count, u64>,
    times: BTreeMap<Stage, Duration>,
}

impl CrossStatistics {
    /// How many programs have an outcome under a model that they lack under `sc`.
    pub fn beyond_sc(&self, model: Model) -> u64 {
        self.get(Count::BeyondSc(model as usize))
    }

    /// How often an engine's outcomes were compared: once for each program and model.
    pub fn compared(&self, engine: Engine) -> u64 {
        self.get(Count::SameOutcomes(engine))
    }

    /// How often a reduction has applied to a program in C.
    pub fn reduced(&self, reduction: Reduction) -> u64 {
        self.get(Count::Reduced(reduction.name()))
    }

    fn get(&self, count: Count) -> u64 {
        self.counts.get(&count).copied().unwrap_or_default()
    }

    fn add(&mut self, count: Count, more: impl Into<u64>) {
        *self.counts.entry(count).or_default() += more.into();
    }

    pub(super) fn time<T>(&mut self, stage: Stage, work: impl FnOnce() -> T) -> T {
        let (start, result) = (Instant::now(), work());
        *self.times.entry(stage).or_default() += start.elapsed();
        result
    }

    pub(super) fn add_program(&mut self, Case { program, reference, .. }: &Case) {
        self.programs += 1;
        let mut hasher = DefaultHasher::new();
        program.hash(&mut hasher);
        self.hashes.insert(hasher.finish());
        let differ =
            |one: Model, other: Model| reference[one].outcomes != reference[other].outcomes;
        for model in Model::ALL {
            self.add(Count::Outcomes(model as usize), reference[model].outcomes.len() as u64);
            self.add(Count::BeyondSc(model as usize), differ(model, Model::Sc));
        }
        let (threads, errors) = (0..program.threads.len(), &reference[Model::Rc11].errors);
        let traits = [
            ("differ between rc11 and ra", differ(Model::Rc11, Model::Ra)),
            ("differ between rc11 and tso", differ(Model::Rc11, Model::Tso)),
            ("have a compare-and-swap", program.has_swap()),
            ("have equal threads", threads.clone().any(|it| program.eldest_twin(it) != it)),
            ("wait", threads.clone().any(|it| program.waits(it).next().is_some())),
            ("can wait for ever under rc11", errors.contains(&ErrorKind::Livelock)),
            ("have plain accesses", program.has_plain()),
            ("have a race under rc11", errors.contains(&ErrorKind::DataRace)),
            ("have a race under tso", reference[Model::Tso].errors.contains(&ErrorKind::DataRace)),
        ];
        traits.into_iter().for_each(|(name, has)| self.add(Count::Trait(name), has));
    }

    pub(super) fn add_route(&mut self, engine: Engine, seed: u64, agreement: &Agreement) {
        let count = match *agreement {
            Agreement::Outcomes(reduced) => {
                for reduction in Reduction::ALL
                    .into_iter()
                    .filter(|&it| engine == Engine::CheckC && reduced.has(it))
                {
                    self.add(Count::Reduced(reduction.name()), true);
                }
                Count::SameOutcomes(engine)
            }
            Agreement::Error => Count::SameError(engine),
            Agreement::Skipped(why) => Count::Skipped(engine, why),
        };
        self.add(count, true);
        let is_first = self.last.replace((engine, seed)) != Some((engine, seed));
        self.add(Count::Programs(engine), is_first && !matches!(count, Count::Skipped(..)));
    }

    pub(super) fn absorb(&mut self, other: CrossStatistics) {
        self.programs += other.programs;
        self.failures += other.failures;
        self.hashes.extend(other.hashes);
        other.counts.into_iter().for_each(|(count, more)| self.add(count, more));
        other
            .times
            .into_iter()
            .for_each(|(stage, more)| *self.times.entry(stage).or_default() += more);
    }
}

impl fmt::Display for CrossStatistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mean = |sum: u64| sum as f64 / self.programs.max(1) as f64;
        writeln!(f, "{} programs, {} of them distinct", self.programs, self.hashes.len())?;
        for (&count, &sum) in &self.counts {
            match count {
                Count::Outcomes(model) => {
                    let (name, weak) =
                        (Model::ALL[model].name(), 100.0 * mean(self.get(Count::BeyondSc(model))));
                    writeln!(
                        f,
                        "{name:>6}: {:.1} outcomes on average; {weak:.1}% have one beyond SC",
                        mean(sum)
                    )?;
                }
                Count::Trait(name) => writeln!(f, "{:5.1}% {name}", 100.0 * mean(sum))?,
                Count::Skipped(engine, why) => {
                    writeln!(f, "{} skipped {sum}: {why}", engine.name())?
                }
                Count::Reduced(name) => {
                    writeln!(f, "{sum} searches of check-c were reduced by {name}")?
                }
                Count::BeyondSc(_)
                | Count::Programs(_)
                | Count::SameOutcomes(_)
                | Count::SameError(_) => {}
            }
        }
        writeln!(f, "{:14} programs  same outcomes  same error  ms a program", "")?;
        for (&stage, time) in &self.times {
            let (name, counts) = match stage {
                Stage::Reference => ("litmus-c", String::new()),
                Stage::Compiler(Language::C) => ("clang", String::new()),
                Stage::Compiler(Language::Rust) => ("rustc", String::new()),
                Stage::Engine(engine) => {
                    let counts = [Count::Programs, Count::SameOutcomes, Count::SameError];
                    let [programs, outcomes, errors] = counts.map(|it| self.get(it(engine)));
                    (engine.name(), format!("{programs:8} {outcomes:14} {errors:11}"))
                }
            };
            writeln!(f, "{name:14} {counts:35} {:13.2}", mean(time.as_micros() as u64) / 1e3)?;
        }
        write!(f, "{} failed", self.failures)
    }
}
