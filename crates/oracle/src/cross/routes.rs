//! One engine on one program under one model, held to the reference.

use super::batch::{Case, Compiled, Language};
use super::outcome::{Outcome, Outcomes};
use super::reference::{self, Behaviour};
use super::text::rmm::Forbidden;
use super::text::{self, c, rust, x86};
use crate::reductions::Recorder;
use crate::{Failure, Fault};
use explore::Monitor;
use graph::{Cut, ErrorKind, Reductions, Verdict};
use model::Model;
use statespace::Buffering;
use std::collections::BTreeSet;
use unbounded::Direction;

/// `prove` searches only backwards for one seed in so many, since in a race the forward search wins.
/// It is odd, so that it meets each model of an engine that rotates.
const BACKWARD: u64 = 5;

/// What is held to `litmus` on the test in C: an engine, with the language that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Engine {
    LitmusX86,
    CheckC,
    /// With no reductions, so that it has to count the same executions.
    ExactC,
    CheckRust,
    /// The same, but with the summaries of `std`.
    ExactRust,
    StatefulC,
    StatefulRust,
    ProveRmm,
    ProveC,
}

/// What a comparison that did not fail has shown.
#[derive(Clone, Debug)]
pub enum Agreement {
    /// The same outcomes, with these reductions of the stateless engine.
    Outcomes(Reductions),
    /// The same kind of error, at which the search stops.
    Error,
    /// Nothing, for this reason.
    Skipped(&'static str),
}

impl Engine {
    /// Each of them.
    pub const ALL: [Engine; 9] = {
        use Engine::*;
        [LitmusX86, CheckC, ExactC, CheckRust, ExactRust, StatefulC, StatefulRust, ProveRmm, ProveC]
    };

    /// For people.
    pub fn name(self) -> &'static str {
        match self {
            Engine::LitmusX86 => "litmus-x86",
            Engine::CheckC => "check-c",
            Engine::ExactC => "exact-c",
            Engine::CheckRust => "check-rust",
            Engine::ExactRust => "exact-rust",
            Engine::StatefulC => "stateful-c",
            Engine::StatefulRust => "stateful-rust",
            Engine::ProveRmm => "prove-rmm",
            Engine::ProveC => "prove-c",
        }
    }

    pub(super) fn models(self) -> &'static [Model] {
        match self {
            Engine::LitmusX86 => &[Model::Tso],
            Engine::CheckC | Engine::ExactC | Engine::CheckRust | Engine::ExactRust => &Model::ALL,
            _ => &[Model::Sc, Model::Tso],
        }
    }

    /// That which has to be compiled for it.
    pub(super) fn language(self) -> Option<Language> {
        match self {
            Engine::LitmusX86 | Engine::ProveRmm => None,
            Engine::CheckC | Engine::ExactC | Engine::StatefulC | Engine::ProveC => {
                Some(Language::C)
            }
            Engine::CheckRust | Engine::ExactRust | Engine::StatefulRust => Some(Language::Rust),
        }
    }
}

/// A case, on its way through one engine under one model.
pub struct Route<'a> {
    pub engine: Engine,
    pub model: Model,
    pub case: &'a Case,
    /// Its batch in the engine's language, and its place there.
    pub compiled: Option<&'a Compiled>,
    pub index: usize,
}

impl Route<'_> {
    pub fn compare(&self) -> Result<Agreement, Failure> {
        match self.engine {
            Engine::LitmusX86 => self.assembly(),
            Engine::CheckC | Engine::CheckRust => self.stateless(Reductions::ALL),
            Engine::ExactC | Engine::ExactRust => self.stateless(Reductions::EXACT),
            Engine::StatefulC | Engine::StatefulRust => self.stateful(),
            Engine::ProveRmm | Engine::ProveC => self.proofs(),
        }
    }

    fn expected(&self) -> &Behaviour {
        &self.case.reference[self.model]
    }

    fn compiled(&self) -> &Compiled {
        self.compiled.expect("its language has been compiled")
    }

    fn outcome(&self, results: Vec<u64>) -> Outcome {
        if self.engine.language() == Some(Language::C) {
            c::outcome(results)
        } else {
            rust::outcome(results)
        }
    }

    fn same_outcomes(&self, found: &Outcomes) -> Result<(), Failure> {
        let (program, sorts) = (&self.case.program, self.engine.language() == Some(Language::C));
        let expected = self.expected().outcomes.iter();
        let expected =
            &expected.map(|&it| if sorts { it.with_sorted_twins(program) } else { it }).collect();
        for (fault, has, lacks) in
            [(Fault::LostState, expected, found), (Fault::ExtraState, found, expected)]
        {
            if let Some(odd) = has.difference(lacks).next() {
                return Err(Failure::wrong(fault, odd.show(program)));
            }
        }
        Ok(())
    }

    /// To a machine a race is no error.
    fn same_on_a_machine(
        &self,
        outcomes: &Outcomes,
        errors: &BTreeSet<ErrorKind>,
    ) -> Result<Agreement, Failure> {
        let mut expected = self.expected().errors.clone();
        expected.remove(&ErrorKind::DataRace);
        if *errors != expected {
            let fault =
                if expected.is_subset(errors) { Fault::FalseError } else { Fault::MissedError };
            return Err(Failure::wrong(fault, format!("{errors:?}, and not {expected:?}")));
        }
        self.same_outcomes(outcomes).map(|()| Agreement::Outcomes(Reductions::NONE))
    }

    fn assembly(&self) -> Result<Agreement, Failure> {
        let Some(text) = x86::test(&self.case.program) else {
            return Ok(Agreement::Skipped("the dialect has no XADD"));
        };
        let found = reference::under_tso(&self.case.program, &text, &x86::NAMES)?;
        self.same_on_a_machine(&found.outcomes, &found.errors)
    }

    fn stateless(&self, reductions: Reductions) -> Result<Agreement, Failure> {
        let (monitor, expected) = (&Monitor::default(), self.expected());
        let recorder = Recorder::new(u64::MAX, monitor);
        let program = self.compiled().stateless(self.index, self.model);
        let settings = explore::Settings {
            program,
            reductions,
            observer: Some(&recorder),
            ..explore::Settings::new(self.model)
        };
        let found = explore::check(&self.compiled().frontend, &settings, monitor);
        match &found.verdict {
            Verdict::Violation(witness) if expected.errors.contains(&witness.kind) => {
                self.model
                    .confirms(witness)
                    .map_err(|why| Failure::wrong(Fault::BadWitness, why))?;
                return Ok(Agreement::Error);
            }
            Verdict::Violation(witness) => {
                return Err(Failure::wrong(Fault::FalseError, witness.kind.name()));
            }
            Verdict::Ok if expected.errors.is_empty() => {}
            Verdict::Ok => {
                return Err(Failure::wrong(Fault::MissedError, format!("{:?}", expected.errors)));
            }
            verdict => return Err(Failure::wrong(Fault::WrongVerdict, format!("{verdict:?}"))),
        }
        self.same_outcomes(&recorder.results().into_iter().map(|it| self.outcome(it)).collect())?;
        let counts = (found.counts.complete, expected.executions);
        let fault = match counts.0.cmp(&counts.1) {
            std::cmp::Ordering::Less if reductions == Reductions::EXACT => Fault::LostExecution,
            std::cmp::Ordering::Greater if reductions == Reductions::EXACT => Fault::ExtraExecution,
            _ => return Ok(Agreement::Outcomes(found.reduced)),
        };
        Err(Failure::wrong(fault, format!("{} executions, and not {}", counts.0, counts.1)))
    }

    fn stateful(&self) -> Result<Agreement, Failure> {
        let buffering = if self.model == Model::Tso { Buffering::Queued } else { Buffering::None };
        let program = self.compiled().stateful(self.index);
        let settings = statespace::Settings { program, ..statespace::Settings::new(buffering) };
        let (found, survey) =
            statespace::survey(&self.compiled().frontend, &settings, &Monitor::default(), &[]);
        if !matches!(found.verdict, Verdict::Ok | Verdict::Inconclusive(Cut::AllBlocked)) {
            return Err(Failure::wrong(Fault::WrongVerdict, format!("{:?}", found.verdict)));
        }
        let outcomes = survey.final_states.into_iter().map(|it| self.outcome(it.results));
        self.same_on_a_machine(&outcomes.collect(), &survey.errors)
    }

    fn proofs(&self) -> Result<Agreement, Failure> {
        let program = &self.case.program;
        if self.reaches(None)? {
            return Err(Failure::wrong(
                Fault::ExtraState,
                "it reaches an outcome that litmus lacks",
            ));
        }
        for sample in self.case.samples(self.model).into_iter().enumerate() {
            if !self.reaches(Some(sample))? {
                return Err(Failure::wrong(Fault::LostState, sample.1.show(program)));
            }
        }
        Ok(Agreement::Outcomes(Reductions::NONE))
    }

    /// Whether `prove` reaches one of the samples, or else any outcome that the reference lacks.
    fn reaches(&self, sample: Option<(usize, Outcome)>) -> Result<bool, Failure> {
        let mut program: Box<dyn finite::Program> = match self.compiled {
            Some(compiled) => {
                let options =
                    compiled.claiming((self.index, self.case), self.model, sample.map(|it| it.0));
                Box::new(fragment::Program::with_options(compiled.frontend.clone(), options))
            }
            None => {
                let all = Forbidden::AllBut(&self.expected().outcomes);
                let text = text::rmm::text(
                    &self.case.program,
                    sample.map_or(all, |it| Forbidden::Only(it.1)),
                );
                let parsed = rmm::Program::parse("cross.rmm", text.into_bytes());
                Box::new(parsed.map_err(|it| Failure::wrong(Fault::Refused, it))?)
            }
        };
        let model = if self.model == Model::Tso { finite::Model::Tso } else { finite::Model::Sc };
        let only = self.case.seed.is_multiple_of(BACKWARD).then_some(Direction::Backward);
        let settings = unbounded::Settings { only, ..unbounded::Settings::new(model) };
        match unbounded::prove(&mut *program, &settings, &Monitor::default()).map(|it| it.verdict) {
            Ok(unbounded::Verdict::Safe(_)) => Ok(false),
            Ok(unbounded::Verdict::Unsafe(_)) => Ok(true),
            Ok(verdict) => Err(Failure::wrong(Fault::WrongVerdict, format!("{verdict:?}"))),
            Err(unbounded::Error::Refused(why)) => Err(Failure::wrong(Fault::Refused, why)),
            Err(unbounded::Error::Unconfirmed(why)) => Err(Failure::wrong(Fault::BadWitness, why)),
        }
    }
}
