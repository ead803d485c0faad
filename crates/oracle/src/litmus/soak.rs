//! One seed from generation to a shrunk counterexample, and statistics over many.

use super::compare::{Comparison, Mismatch};
use super::value::NoAnswer;
use super::{Feature, RandomModel, RandomTest, Truth};
use cat::{Library, Origin};
use litmus::Program;
use model::Cat;
use simulate::{Outcome, Why};
use source::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How many operators the oracle may apply for one case.
const WORK: usize = 150_000;

/// How many candidates a test has. With fewer there is little to prune.
const CANDIDATES: std::ops::Range<usize> = 4..200;

/// A model and a test.
#[derive(Clone, Debug)]
pub struct Case {
    /// The model.
    pub model: RandomModel,
    /// The test.
    pub test: RandomTest,
    /// What the two were made with.
    pub features: BTreeSet<Feature>,
}

/// A case that shows a bug.
#[derive(Clone, Debug)]
pub struct Counterexample {
    seed: u64,
    mismatch: Mismatch,
    case: Case,
}

/// What the cases that passed were like.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// The cases that were checked in full.
    pub cases: u64,
    /// Those that the oracle could not afford.
    pub too_large: u64,
    /// Those to which it gives no meaning.
    pub meaningless: u64,
    /// How many cases have an exact answer from the oracle, and not a bound.
    pub exact: u64,
    /// How many have both allowed and forbidden executions.
    pub divided: u64,
    /// How many have an outcome that is explained by a cycle.
    pub explained: u64,
    /// How many of the divided ones have each feature.
    pub features: BTreeMap<Feature, u64>,
    empty: u64,
    executions: u64,
}

impl Case {
    /// The case of a seed, unless it is too large for the oracle.
    pub fn generate(seed: u64) -> Option<Case> {
        Self::draft(seed).ok()
    }

    fn draft(seed: u64) -> Result<Case, NoAnswer> {
        let (rng, mut features) = (&mut fastrand::Rng::with_seed(seed), BTreeSet::new());
        let test = loop {
            features.clear();
            let test = RandomTest::generate(rng, &mut features);
            let program = test.program(&BTreeSet::new());
            let program = program.unwrap_or_else(|error| panic!("{error}\n{test}"));
            let candidates = Truth::of(&program, &cat::Syntax::default(), WORK)?.executions.len();
            if CANDIDATES.contains(&candidates) {
                break test;
            }
        };
        let model = RandomModel::generate(rng, &mut features);
        let mut case = Case { model, test, features };
        let (program, cat) = case.load().unwrap_or_else(|error| panic!("{error}\n{case}"));
        let truth = Truth::of(&program, cat.syntax(), WORK)?;
        let left = case.model.sharpen(truth.allowed().collect(), rng, &mut case.features);
        let mut states = truth.executions.iter().map(|execution| &execution.state);
        let forbidden = states.find(|&state| left.iter().all(|left| left.state != *state));
        forbidden.filter(|_| rng.bool()).inspect(|state| case.test.ask_for(state));
        Ok(case)
    }

    fn load(&self) -> Result<(Program, Cat), Diagnostic> {
        let mut file = tempfile::NamedTempFile::new().expect("a temporary file can be made");
        file.write_all(self.model.to_string().as_bytes()).expect("the model can be written");

        let origin = Origin::File(file.path().to_string_lossy().into_owned());
        let cat = Cat::new(Library::default().load(&[], &origin, &[], &self.test.variants())?);
        Ok((self.test.program(cat.names())?, cat))
    }

    /// The outcome, the oracle's answer and whether that is exact; or what is wrong.
    fn run(&self) -> Result<Result<(Outcome, Truth, bool), Mismatch>, NoAnswer> {
        let (program, cat) = &self.load().map_err(|error| NoAnswer::Meaningless(error.message))?;
        let truth = Truth::of(program, cat.syntax(), WORK)?;
        let is_determined = !self.features.contains(&Feature::Ordered);
        let comparison = Comparison { program, cat, truth: &truth, is_determined };
        let checked =
            catch_unwind(AssertUnwindSafe(|| comparison.check())).unwrap_or_else(|panic| {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
                Err(Mismatch { property: "nothing panics", detail: text.to_owned() })
            });
        let is_exact = comparison.is_exact();
        Ok(checked.map(|outcome| (outcome, truth, is_exact)))
    }

    fn simpler(&self) -> Vec<Case> {
        let models = self.model.simpler().into_iter().map(|model| Case { model, ..self.clone() });
        let tests = self.test.simpler().into_iter().map(|test| Case { test, ..self.clone() });
        tests.chain(models).collect()
    }
}

impl Counterexample {
    /// Simplifies the case for as long as the same property fails. A pass goes on where the last
    /// one succeeded, since what failed to help then seldom helps now.
    fn shrink(&mut self) {
        let (mut place, mut tried) = (0, 0);
        let mut simpler = self.case.simpler();
        while tried < simpler.len() {
            place %= simpler.len();
            match simpler[place].run() {
                Ok(Err(mismatch)) if mismatch.property == self.mismatch.property => {
                    (self.case, self.mismatch) = (simpler.swap_remove(place), mismatch);
                    (simpler, tried) = (self.case.simpler(), 0);
                }
                _ => (place, tried) = (place + 1, tried + 1),
            }
        }
    }
}

impl Statistics {
    /// Checks the case of a seed, and counts it.
    pub fn check(&mut self, seed: u64) -> Result<(), Box<Counterexample>> {
        match Case::draft(seed).and_then(|case| Ok((case.run()?, case))) {
            Err(NoAnswer::TooLarge) => self.too_large += 1,
            Err(NoAnswer::Meaningless(_)) => self.meaningless += 1,
            Ok((Err(mismatch), case)) => {
                let mut counterexample = Box::new(Counterexample { seed, mismatch, case });
                counterexample.shrink();
                return Err(counterexample);
            }
            Ok((Ok((outcome, truth, is_exact)), case)) => {
                let allowed = truth.allowed().count();
                let is_divided = allowed > 0 && allowed < truth.executions.len();
                self.cases += 1;
                self.exact += u64::from(is_exact);
                self.divided += u64::from(is_divided);
                self.empty += u64::from(outcome.states.is_empty());
                self.executions += outcome.satisfying + outcome.others;
                self.explained +=
                    u64::from(matches!(outcome.why, Some(Why::Axiom(it)) if !it.steps.is_empty()));
                for &feature in Feature::ALL {
                    *self.features.entry(feature).or_default() +=
                        u64::from(is_divided && case.features.contains(&feature));
                }
            }
        }
        Ok(())
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cases, too_large, meaningless, .. } = *self;
        writeln!(
            f,
            "{cases} cases passed; {too_large} more were too large for the oracle, \
             and {meaningless} had no meaning"
        )?;
        let mean = |count: u64| count as f64 / cases.max(1) as f64;
        let mut share = |count, what: &str| writeln!(f, "{:6.1}% {what}", 100.0 * mean(count));
        share(self.exact, "have an exact answer from the oracle")?;
        share(self.empty, "have no execution")?;
        share(self.explained, "have an outcome that a cycle forbids")?;
        share(self.divided, "have allowed and forbidden executions")?;
        for (feature, &count) in &self.features {
            share(count, &format!("have those, and {}", feature.name()))?;
        }
        writeln!(f, "a case has {:.1} executions on average", mean(self.executions))
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.model, self.test)
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, mismatch: Mismatch { property, detail }, case } = self;
        write!(f, "seed {seed} breaks \"{property}\"\n{detail}\n{case}")
    }
}
