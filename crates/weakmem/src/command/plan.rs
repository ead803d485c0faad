//! A check as a value: all that a job on another machine needs, besides its unit.

use super::options::ModelChoice;
use crate::{AnyModel, Checker, Diagnostic, Loaded, Settings, Volatile};
use cluster::{Digest, Identity};
use linearize::{BuiltIn, Specification, Task};
use llvm::Compiled;
use model::{Model, Sequences, Tuned};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    /// Where the command was run, and so where a model's files are looked for.
    pub folder: OsString,
    pub model: ModelChoice,
    pub leaks: bool,
    pub question: Question,
}

#[derive(Serialize, Deserialize)]
pub enum Question {
    Check(Compiled),
    Linearize(LibraryQuestion),
}

/// Whether a library meets a specification, for every client of up to so many calls.
#[derive(Serialize, Deserialize)]
pub struct LibraryQuestion {
    pub library: Compiled,
    pub standard: Standard,
    pub calls: usize,
}

#[derive(Serialize, Deserialize)]
pub enum Standard {
    BuiltIn(BuiltIn),
    Reference(Compiled),
}

impl LibraryQuestion {
    pub fn link(&self) -> Result<(Loaded, Task), Diagnostic> {
        let library = self.library.link_library()?;
        let mut warnings = library.warnings.clone();
        let specification = match &self.standard {
            Standard::BuiltIn(kind) => Specification::BuiltIn(*kind),
            Standard::Reference(compiled) => {
                let reference = compiled.link_library()?;
                warnings += &reference.warnings;
                Specification::Reference(reference)
            }
        };
        let task = Task::new(&library, &specification, self.calls)?;
        Ok((Loaded { program: Arc::clone(task.program()), warnings }, task))
    }
}

impl Question {
    /// What tells this check from every other that explores something else.
    pub fn identity(&self, model: (&ModelChoice, &AnyModel), settings: &Settings<'_>) -> Identity {
        let command = match self {
            Question::Check(_) => "check".to_owned(),
            Question::Linearize(LibraryQuestion { standard, calls, .. }) => match standard {
                Standard::BuiltIn(kind) => {
                    format!("linearize --spec {} --ops {calls}", kind.name())
                }
                Standard::Reference(_) => format!("linearize --spec FILE --ops {calls}"),
            },
        };
        let (Question::Check(program)
        | Question::Linearize(LibraryQuestion { library: program, .. })) = self;
        let switches = [
            (program.volatile() == Volatile::Atomic, " --volatile atomic"),
            (settings.program.no_summaries, " --no-reductions"),
            (settings.program.strong_cas, " --strong-cas"),
            (settings.leaks, " --leaks"),
        ];
        let switches = String::from_iter(switches.iter().filter(|it| it.0).map(|it| it.1));
        let unroll = settings.program.unroll.map(|most| format!(" --unroll {most}"));
        let options = command + &switches + &unroll.unwrap_or_default();
        Identity { program: Digest::of(self), model: axioms(model), options }
    }
}

/// The same for two models only if they are explored alike.
pub fn axioms((choice, model): (&ModelChoice, &AnyModel)) -> String {
    let tuned = |Tuned { model, sequences }| match sequences {
        // Plain `tso` in a file stands for a model in which such a try is only a load.
        _ if model == Model::Tso => "tso, in which a failed compare-and-swap drains".to_owned(),
        Sequences::Cpp20 => model.name().to_owned(),
        Sequences::Cpp11 => format!("{} with C++11's release sequences", model.name()),
    };
    match &model.checker {
        Checker::Tuned(it) => tuned(*it),
        Checker::Filtered(it, filter) => {
            let further = Digest::of(&format!("{filter:?}"));
            format!("{} with further axioms ({})", tuned(*it), further.short())
        }
        Checker::General(analysed) => {
            let texts = Vec::from_iter(analysed.cat.syntax().files.iter().map(|it| &it.text));
            format!("{} ({})", model.name, Digest::of(&(texts, choice.variants())).short())
        }
    }
}
