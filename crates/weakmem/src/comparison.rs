//! Litmus tests that tell memory models apart, or break a compiler mapping.
//!
//! ```
//! use weakmem::comparison::{self, Amount, Named, Question, Restrictions, Settings};
//! use weakmem::simulator::Setup;
//!
//! let [tso, sc] = ["tso", "sc"].map(|name| Named::new(name, Setup::default()));
//! let (tso, sc) = (tso?, sc?);
//! let question = Question::between(&[&tso], &sc, None, &Restrictions::default())?;
//! let settings = Settings { sizes: 1..=4, amount: Amount::First, jobs: std::num::NonZeroUsize::MIN };
//! let outcome = comparison::search(&question, &settings, &|| false, |_| {}, |_| {})?;
//! assert_eq!(outcome.tests[0].events, 4);
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```

pub use compare::{
    Amount, Difference, Found, Language, Mapping, Model, Outcome, Question, Restrictions, Settings,
    search,
};

use crate::simulator::{self, ModelName, Setup, Simulator, Test};
use crate::{Diagnostic, Location};
use cat::{Library, Origin, Syntax};
use std::path::Path;

/// A built-in model or a cat file, with its simulator.
pub struct Named {
    name: String,
    model: ModelName,
    /// As it reads with no test at hand.
    syntax: Syntax,
    simulator: Simulator,
}

impl Named {
    /// `setup` says where files are, and gives the variants and the bell file.
    ///
    /// # Errors
    /// There is no such model, or it cannot be read.
    pub fn new(name: &str, mut setup: Setup) -> Result<Named, Diagnostic> {
        let model = name
            .parse()
            .map_err(|cause| Diagnostic::new(format!("`{name}` is no model: {cause}")))?;
        let syntax = match &model {
            ModelName::BuiltIn(model) => {
                setup.bell = None;
                model.load(&setup.variants)?
            }
            ModelName::File(file) => {
                let library = Library { folders: setup.folders.clone() };
                library.load(&[], &Origin::File(file.clone()), &[], &setup.variants)?
            }
        };
        simulator::depend_on_model(&syntax);
        let simulator = Simulator::new(Setup { model: Some(model.clone()), ..setup })?;
        Ok(Named { name: name.into(), model, syntax, simulator })
    }

    /// Whether it may be run on the tests of an architecture.
    pub(crate) fn takes(
        &self,
        language: model::Language,
        architecture: litmus::Architecture,
    ) -> bool {
        match self.model {
            ModelName::BuiltIn(model) => [model::Language::Any, language].contains(&model.language),
            ModelName::File(_) => {
                simulator::architectures(&self.syntax).is_none_or(|own| own.contains(&architecture))
            }
        }
    }
}

impl Model for Named {
    fn name(&self) -> &str {
        &self.name
    }

    fn fits(&self, language: &Language) -> bool {
        match self.model {
            ModelName::BuiltIn(model) => {
                model.language == model::Language::Any || language.models == Some(model.language)
            }
            ModelName::File(_) => simulator::architectures(&self.syntax)
                .is_none_or(|own| language.architecture.is_some_and(|it| own.contains(&it))),
        }
    }

    fn head(&self) -> Location {
        let whole = || Location { file: self.name.clone(), line: 0, function: None };
        self.syntax.head.map_or_else(whole, |head| self.syntax.location(head))
    }

    fn pairs_updates(&self) -> bool {
        self.syntax.pairs_updates
    }

    fn names(&self) -> &[String] {
        match self.model {
            ModelName::BuiltIn(_) => &[],
            ModelName::File(_) => self.syntax.names.spellings(),
        }
    }

    fn statements(&self, test: &Test) -> Result<model::Cat, Diagnostic> {
        self.simulator.symbolic(test)
    }

    fn program(&self, test: &Test) -> Result<litmus::Program, Diagnostic> {
        self.simulator.program(test)
    }

    fn run(&self, test: &Test) -> Result<simulate::Outcome, Diagnostic> {
        Ok(self.simulator.simulate(test)?.outcome)
    }
}

/// The text of a built-in mapping.
pub fn built_in_mapping(name: &str) -> Option<&'static str> {
    Mapping::BUILT_IN.iter().find(|it| it.0 == name).map(|it| it.1)
}

/// Reads a built-in mapping, or else a file.
///
/// # Errors
/// There is neither, or the file is wrong.
pub fn mapping(name: &str) -> Result<Mapping, Diagnostic> {
    match built_in_mapping(name) {
        Some(text) => Mapping::parse(&format!("<built-in>/{name}.map"), text),
        None if Path::new(name).exists() => {
            Mapping::parse(name, &simulator::read(crate::FileKind::Mapping, name.as_ref())?)
        }
        None => {
            let known = Vec::from_iter(Mapping::BUILT_IN.iter().map(|it| it.0)).join(", ");
            Err(Diagnostic::new(format!("`{name}` is no file, and not one of {known}")))
        }
    }
}
