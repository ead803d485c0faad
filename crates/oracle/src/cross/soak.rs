//! Many seeds, batch by batch, and a shrunk program for each that fails.

use super::ast::Program;
use super::batch::{Case, Compiled, Language};
use super::outcome::Outcomes;
use super::reference::Reference;
use super::routes::{Engine, Route};
use super::statistics::{CrossStatistics, Stage};
use super::text::rmm::Forbidden;
use super::text::{c, litmus, rmm, rust, x86};
use crate::soak::guarded;
use crate::{Failure, Fault};
use model::Model;
use std::fmt;
use std::num::{NonZeroU16, NonZeroUsize};
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

/// Cat files and the types of Rust are read by recursion.
const STACK: usize = 256 << 20;

/// A run of the engines against each other.
#[derive(Clone, Debug)]
pub struct CrossSoak {
    /// Those that are held to `litmus`.
    pub engines: Vec<Engine>,
    /// Those of them that get each program under only one of their models.
    pub rotating: Vec<Engine>,
    /// How many programs are compiled together.
    pub batch: NonZeroU16,
    /// How many batches run at once.
    pub jobs: NonZeroUsize,
    /// It stops after so many programs have failed.
    pub failures: u64,
}

/// A program on which an engine and `litmus` differ.
#[derive(Clone, Debug)]
pub struct Disagreement {
    seed: u64,
    /// `None` if `litmus` has no answer.
    route: Option<(Engine, Model)>,
    fault: Fault,
    detail: String,
    program: Program,
}

impl CrossSoak {
    /// The program of a seed, in each language.
    pub fn sample(seed: u64) -> String {
        texts(&Program::generate(seed), Model::Tso)
    }

    /// Checks the seeds, and tells `progress` of each range that is done.
    ///
    /// # Panics
    /// clang or rustc cannot be run.
    pub fn run(
        &self,
        seeds: Range<u64>,
        progress: &(dyn Fn(Range<u64>, &[Disagreement]) + Sync),
    ) -> CrossStatistics {
        let shared = Mutex::new((seeds, CrossStatistics::default()));
        let lock = || -> MutexGuard<'_, _> { shared.lock().expect("no worker panics here") };
        let take = || {
            let (seeds, total) = &mut *lock();
            let batch =
                seeds.start..seeds.end.min(seeds.start.saturating_add(self.batch.get().into()));
            seeds.start = batch.end;
            let patience = self.failures.saturating_sub(total.failures);
            (!batch.is_empty() && patience > 0).then_some((batch, patience))
        };
        let work = || {
            while let Some((batch, patience)) = take() {
                let (statistics, found) = self.check(batch.clone(), patience);
                let found = Vec::from_iter(found.into_iter().map(Disagreement::shrunk));
                let total = &mut lock().1;
                progress(batch.start..batch.start + statistics.programs, &found);
                total.absorb(statistics);
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..self.jobs.get() {
                std::thread::Builder::new()
                    .stack_size(STACK)
                    .spawn_scoped(scope, work)
                    .expect("a thread");
            }
        });
        std::mem::take(&mut lock().1)
    }

    fn routes(&self, seed: u64) -> impl Iterator<Item = (Engine, Model)> {
        self.engines.iter().flat_map(move |&engine| {
            let mut models = engine.models();
            if self.rotating.contains(&engine) {
                models = std::slice::from_ref(&models[seed as usize % models.len()]);
            }
            models.iter().map(move |&model| (engine, model))
        })
    }

    /// Checks one batch, up to so many failures.
    fn check(&self, seeds: Range<u64>, patience: u64) -> (CrossStatistics, Vec<Disagreement>) {
        let (mut statistics, mut cases, mut found) =
            (CrossStatistics::default(), Vec::new(), Vec::new());
        for seed in seeds {
            let program = Program::generate(seed);
            match statistics.time(Stage::Reference, || guarded(|| Reference::of(&program))) {
                Ok(reference) => cases.push(Case { seed, program, reference }),
                Err(failure) => found.push(Disagreement::new(seed, None, failure, program)),
            }
        }
        statistics.programs = found.len() as u64;
        let compiled = [Language::C, Language::Rust].map(|language| {
            let has_claims = self.engines.contains(&Engine::ProveC);
            let is_needed = self.engines.iter().any(|it| it.language() == Some(language));
            is_needed.then(|| {
                statistics
                    .time(Stage::Compiler(language), || Compiled::new(language, &cases, has_claims))
            })
        });
        for (index, case) in cases.iter().enumerate() {
            if found.len() as u64 >= patience {
                break;
            }
            statistics.add_program(case);
            found.extend(self.routes(case.seed).find_map(|(engine, model)| {
                let compiled = engine.language().and_then(|it| compiled[it as usize].as_ref());
                let route = Route { engine, model, case, compiled, index };
                let result = statistics.time(Stage::Engine(engine), || guarded(|| route.compare()));
                let failure =
                    result.map(|it| statistics.add_route(engine, case.seed, &it)).err()?;
                Some(Disagreement::new(
                    case.seed,
                    Some((engine, model)),
                    failure,
                    case.program.clone(),
                ))
            }));
        }
        statistics.failures = found.len() as u64;
        (statistics, found)
    }
}

impl Disagreement {
    fn new(seed: u64, route: Option<(Engine, Model)>, failure: Failure, program: Program) -> Self {
        let Failure::Wrong(fault, detail) = failure else { unreachable!("no search has a limit") };
        Disagreement { seed, route, fault, detail, program }
    }

    /// Simplifies the program for as long as its route has the same fault. Each round is one batch.
    fn shrunk(mut self) -> Self {
        let Some((engine, model)) = self.route else { return self };
        loop {
            let case = |program| {
                let reference = guarded(|| Reference::of(&program)).ok()?;
                Some(Case { seed: self.seed, program, reference })
            };
            let cases = Vec::from_iter(self.program.simpler().into_iter().filter_map(case));
            let compiled = engine.language().map(|it| Compiled::new(it, &cases, true));
            let smaller = cases.iter().enumerate().find_map(|(index, case)| {
                let route = Route { engine, model, case, compiled: compiled.as_ref(), index };
                match guarded(|| route.compare()) {
                    Err(Failure::Wrong(fault, detail)) if fault == self.fault => {
                        Some((case.program.clone(), detail))
                    }
                    _ => None,
                }
            });
            let Some(smaller) = smaller else { return self };
            (self.program, self.detail) = smaller;
        }
    }
}

/// RMM forbids all outcomes but those of a model.
fn texts(program: &Program, model: Model) -> String {
    let reference = guarded(|| Reference::of(program));
    let outcomes = reference.map_or(Outcomes::new(), |it| it[model].outcomes.clone());
    let texts = [
        ("C", Some(c::threads(0, program))),
        ("Rust", Some(rust::threads(0, program))),
        ("litmus", Some(litmus::test(program))),
        ("litmus for x86", x86::test(program)),
        ("RMM", Some(rmm::text(program, Forbidden::AllBut(&outcomes)))),
    ];
    texts.into_iter().filter_map(|(name, text)| Some(format!("--- {name}\n{}", text?))).collect()
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Disagreement { seed, route, fault, detail, program } = self;
        let name = route.map_or("litmus".into(), |(engine, model)| {
            format!("{} under {}", engine.name(), model.name())
        });
        writeln!(f, "seed {seed}: {name}: {fault:?}: {detail}")?;
        f.write_str(&texts(program, route.map_or(Model::Tso, |it| it.1)))
    }
}
