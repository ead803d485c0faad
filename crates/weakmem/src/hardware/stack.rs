//! A C11 test under its language's model, compiled, and run on a design.
//!
//! After Trippel, Manerkar, Lustig, Pellauer and Martonosi, "TriCheck" (ASPLOS 2017). Departure: the
//! compiled test also runs under the model of the instruction set, which says what layer is to blame.

use super::{Compiled, Design, Finding, Loader, Stop, Template, Trial};
use crate::comparison::Mapping;
use crate::simulator::{Dialect, Setup, Simulator};
use crate::{Diagnostic, Location};
use litmus::{Architecture, Test};
use simulate::Candidates;
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

/// The layers from C11 down to a microarchitecture.
pub struct Stack<'d> {
    language: Loader,
    /// Its model has each read-modify-write as one event, which that of the language may not.
    compiler: Simulator,
    mapping: Mapping,
    instruction_set: Loader,
    design: &'d Design,
    explains: bool,
    /// By compiled test, since many variants have the same.
    known: Mutex<HashMap<String, Trial>>,
}

type Axioms = Vec<(String, Location)>;

/// What the compiled forms of a test come to.
#[derive(Default)]
struct Forms {
    /// The one that tells most, with its text.
    best: Option<(Trial, String)>,
    some_is_allowed: bool,
    some_is_bug: bool,
    /// The axioms that forbid them.
    why: Axioms,
}

impl Forms {
    fn add(&mut self, trial: Trial, text: String) {
        self.some_is_allowed |= trial.is_allowed;
        self.some_is_bug |= trial.is_observable() && !trial.is_allowed;
        let new = trial.why.iter().flatten().filter(|it| !self.why.contains(it));
        self.why.extend(Vec::from_iter(new.cloned()));
        let weight =
            |it: &Trial| (it.is_observable(), matches!(it.finding, Finding::Stuck), it.is_allowed);
        if self.best.as_ref().is_none_or(|it| weight(&it.0) < weight(&trial)) {
            self.best = Some((trial, text));
        }
    }

    fn finish(self) -> (Finding, Option<Axioms>, Option<Compiled>) {
        let Forms { best, some_is_allowed, some_is_bug, why: all } = self;
        let Some((Trial { finding, why, is_allowed, .. }, litmus)) = best else {
            return (Finding::Impossible, None, None);
        };
        let why = why.map(|own| if matches!(finding, Finding::Stuck) { own } else { all });
        (finding, why, Some(Compiled { litmus, is_allowed, some_is_allowed, some_is_bug }))
    }
}

impl<'d> Stack<'d> {
    /// `explains` is as for [`Case::try_on`](super::Case::try_on).
    ///
    /// # Errors
    /// The mapping is not from C11 to a processor.
    pub fn new(
        [language, instruction_set]: [Loader; 2],
        mapping: Mapping,
        design: &'d Design,
        explains: bool,
    ) -> Result<Self, Diagnostic> {
        mapping.fits_processors()?;
        let compiler = Simulator::new(Setup { unroll: language.unroll, ..Setup::default() })?;
        Ok(Stack {
            language,
            compiler,
            mapping,
            instruction_set,
            design,
            explains,
            known: Mutex::default(),
        })
    }

    /// Runs one variant of a template. Of its compiled forms, the trial has the one that tells most.
    ///
    /// # Errors
    /// The test or a model is wrong, or the mapping cannot compile it.
    pub fn run(
        &self,
        template: &Template,
        number: usize,
        stop: Stop,
    ) -> Result<Option<Trial>, Diagnostic> {
        let (file, variant) = (&template.file, template.variant(number));
        let test = Test::parse(file, &variant.text)?;
        if test.architecture != Architecture::C {
            return Err(Diagnostic::at(
                file,
                1,
                "a mapping compiles only tests in C; `weakmem uarch` runs this one",
            ));
        } else if Dialect::of(&test).is_kernel() || test.variants.iter().any(|it| it == "normw") {
            let message =
                "a mapping compiles only C11, without the kernel's primitives or the variant normw";
            return Err(Diagnostic::at(file, 1, message));
        }
        let outcome = self.language.judge(&test, &self.compiler, stop)?;
        let part = self.language.forbidden_part(&test, (&self.compiler, &outcome), stop)?;
        let part = part.map(|it| self.forms(file, &it, stop)).transpose()?;
        let bug = part.filter(|it| it.best.as_ref().is_some_and(|best| best.0.is_observable()));
        let is_partial = bug.is_some();
        let forms = bug.map_or_else(|| self.forms(file, &outcome.candidates, stop), Ok)?;
        let (finding, why, compiled) = forms.finish();
        let (litmus, variant) =
            (Some(variant.text), Some(variant.orders.join(",")).filter(|it| !it.is_empty()));
        let trial = Trial {
            file: file.clone(),
            variant,
            is_allowed: outcome.is_allowed && !is_partial,
            is_partial,
            finding,
            why,
            cut: outcome.candidates.cut,
            litmus,
            compiled,
        };
        Ok(Some(trial).filter(|_| !stop()))
    }

    /// What looks like a mistake in the tests so far.
    pub fn doubts(&self) -> Vec<Diagnostic> {
        [self.language.doubts(), self.instruction_set.doubts()].concat()
    }

    /// Some are missing if `stop` holds.
    fn forms(&self, file: &str, candidates: &Candidates, stop: Stop) -> Result<Forms, Diagnostic> {
        let mut forms = Forms::default();
        for outline in &candidates.outlines {
            for choice in &outline.choices {
                for text in self.mapping.compile(file, outline, choice)? {
                    let Some(trial) = self.run_compiled(file, &text, stop)? else {
                        return Ok(forms);
                    };
                    forms.add(trial, text);
                }
            }
        }
        Ok(forms)
    }

    fn run_compiled(
        &self,
        file: &str,
        text: &str,
        stop: Stop,
    ) -> Result<Option<Trial>, Diagnostic> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(trial) = known().get(text) {
            return Ok(Some(trial.clone()));
        }
        let test = Test::parse(&format!("{file}, compiled"), text)?;
        // It names all that the source can tell, so the blame rests on its outcome as one.
        let loader = &self.instruction_set;
        let outcome = loader.judge(&test, &loader.languages, stop)?;
        let trial = loader.case(&test.file, outcome, self.design)?.try_on(
            self.design,
            self.explains,
            stop,
        )?;
        known().extend(trial.clone().map(|it| (text.into(), it)));
        Ok(trial)
    }
}
