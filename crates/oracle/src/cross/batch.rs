//! Programs that are compiled together, with the questions that `prove` is asked about each.

use super::ast::Program;
use super::outcome::Outcome;
use super::reference::Reference;
use super::text::c::{self, Claim};
use super::text::rust;
use bytecode::Frontend;
use model::Model;
use std::sync::Arc;
use vm::{Options, SharedCode};

/// How many outcomes `prove` has to reach, under `sc` and under `tso`.
const SAMPLES: [usize; 2] = [1, 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    C,
    Rust,
}

/// A program, and what it is to do.
pub struct Case {
    /// It picks among the ways to ask.
    pub seed: u64,
    pub program: Program,
    pub reference: Reference,
}

impl Case {
    /// The outcomes under `sc` or `tso`, from a random one on. Those beyond SC come first.
    fn outcomes(&self, model: Model) -> Vec<Outcome> {
        let mut all = Vec::from_iter(self.reference[model].outcomes.iter().copied());
        fastrand::Rng::with_seed(self.seed).shuffle(&mut all);
        all.sort_by_key(|it| self.reference[Model::Sc].outcomes.contains(it));
        all
    }

    /// The first of those, which `prove` has to reach.
    pub fn samples(&self, model: Model) -> Vec<Outcome> {
        let mut outcomes = self.outcomes(model);
        outcomes.truncate(SAMPLES[usize::from(model == Model::Tso)]);
        outcomes
    }
}

/// All cases in one language.
pub struct Compiled {
    pub frontend: Arc<dyn Frontend>,
    /// For each case, where its outcomes under `sc` and under `tso` start in the file.
    starts: Vec<[usize; 2]>,
    /// For the stateless engine under C11's models and under the others, and for the other engines.
    code: [SharedCode; 3],
}

impl Compiled {
    /// # Panics
    /// The compiler is missing, or refuses the file.
    pub fn new(language: Language, cases: &[Case], has_claims: bool) -> Compiled {
        let programs = Vec::from_iter(cases.iter().map(|it| it.program.clone()));
        let (mut outcomes, mut starts) = (Vec::new(), Vec::new());
        for case in cases.iter().filter(|_| has_claims) {
            starts.push([Model::Sc, Model::Tso].map(|model| {
                let start = outcomes.len();
                outcomes.extend(case.outcomes(model));
                start
            }));
        }
        let (name, text) = match language {
            Language::C => ("cross.c", c::file(&programs, &outcomes)),
            Language::Rust => ("cross.rs", rust::file(&programs)),
        };
        let folder = tempfile::tempdir().expect("room for a folder");
        let file = folder.path().join(name);
        std::fs::write(&file, text).expect("room for a file");
        let loaded = llvm::load(&llvm::Request { files: vec![file], ..Default::default() });
        let frontend = loaded.unwrap_or_else(|error| panic!("{error}")).program;
        Compiled { frontend, starts, code: Default::default() }
    }

    /// Those that run a case in the stateless engine.
    pub fn stateless(&self, case: usize, model: Model) -> Options {
        self.options(case, usize::from(matches!(model, Model::Sc | Model::Tso)))
    }

    /// Those that run it in the stateful one.
    pub fn stateful(&self, case: usize) -> Options {
        self.options(case, 2)
    }

    /// Those under which it asserts that it has an outcome of the reference, or not one of the samples.
    pub fn claiming(
        &self,
        (index, case): (usize, &Case),
        model: Model,
        sample: Option<usize>,
    ) -> Options {
        let start = self.starts[index][usize::from(model == Model::Tso)];
        let claim = match sample {
            None => Claim::Among(start..start + case.reference[model].outcomes.len()),
            Some(sample) => Claim::NotAmong(start + sample..start + sample + 1),
        };
        self.options(c::choice(index, claim), 2)
    }

    fn options(&self, choice: usize, code: usize) -> Options {
        Options {
            test: Some(choice),
            shared_code: Some(self.code[code].clone()),
            ..Options::default()
        }
    }
}
