//! Running litmus tests: which model each gets, and the steps from a test to its outcomes.
//!
//! ```
//! use weakmem::simulator::{Setup, Simulator, Test};
//!
//! let text = "X86 SB
//! { }
//!  P0          | P1          ;
//!  MOV [x],$1  | MOV [y],$1  ;
//!  MOV EAX,[y] | MOV EAX,[x] ;
//! exists (0:EAX=0 /\\ 1:EAX=0)";
//! let test = Test::parse("SB.litmus", text)?;
//! let simulator = Simulator::new(Setup::default())?;
//! assert!(simulator.simulate(&test)?.holds());
//! # Ok::<(), weakmem::Diagnostic>(())
//! ```

mod choice;
mod dialect;
mod files;
mod models;
mod setup;
mod unmatched;
mod variants;

pub use cat::Variants;
pub use choice::ModelName;
pub(crate) use choice::architectures;
pub(crate) use dialect::Dialect;
pub use files::{depend_on, find, read, read_test};
pub(crate) use files::{depend_on_model, observe};
pub use litmus::{Condition, Quantifier, State, Test};
pub use model::BuiltIn;
pub use report::simulation::{Events, Simulation, Style};
pub use setup::{Setup, Shown};
pub use simulate::{Effort, Outcome, Picture, Spare, Why};
pub use variants::add_variant;

use litmus::executable::Executable;
use litmus::{Macros, Program, Settings};
use models::{Loaded, Models};
use simulate::{Behaviours, Candidates, Options};
use source::{Diagnostic, FileKind};
use std::sync::atomic::AtomicBool;

/// Runs tests under one [`Setup`], from any number of threads, and reads each model once. Models
/// recurse deeply, so a thread that runs tests needs a [large stack](crate::with_large_stack).
pub struct Simulator {
    setup: Setup,
    macros: Option<Macros>,
    models: Models,
}

impl Simulator {
    /// How many pictures a test gets, unless [`Setup::most_pictures`] says otherwise.
    pub const MOST_PICTURES: usize = 1000;

    /// # Errors
    /// The macro file is missing or broken. A model is read when the first test needs it.
    pub fn new(setup: Setup) -> Result<Self, Diagnostic> {
        let read_macros = |name: &String| {
            let path = find(&setup.folders, name).ok_or_else(|| {
                Diagnostic::new(format!("cannot find {name}; name its folder with -I"))
            })?;
            Macros::parse(&path.to_string_lossy(), &read(FileKind::Macros, &path)?)
        };
        let macros = setup.macros.as_ref().map(read_macros).transpose()?;
        Ok(Self { setup, macros, models: Models::default() })
    }

    fn variants(&self, test: &Test) -> Result<cat::Variants, Diagnostic> {
        let mut variants = self.setup.variants.clone();
        for name in &test.variants {
            add_variant(&mut variants, name)
                .map_err(|cause| Diagnostic::at(&test.file, 0, cause))?;
        }
        Ok(variants)
    }

    fn settings<'a>(&'a self, model: &'a Loaded) -> Settings<'a> {
        Settings {
            unroll: self.setup.unroll,
            variants: &model.variants,
            registers: model.cat.needs_registers(),
            bell: model.bell.as_ref(),
            names: model.cat.names(),
            hexadecimal: self.setup.hexadecimal,
            macros: self.macros.as_ref().or(model.macros),
        }
    }

    /// The events that its model sees of a test.
    pub(crate) fn program(&self, test: &Test) -> Result<Program, Diagnostic> {
        let model = self.models.get(&self.setup, test, &self.variants(test)?)?;
        test.program(&self.settings(&model))
    }

    /// A test as a real machine needs it, with the slots that its model gives it.
    pub(crate) fn executable(&self, test: &Test) -> Result<Executable, Diagnostic> {
        let model = self.models.get(&self.setup, test, &self.variants(test)?)?;
        test.executable(&self.settings(&model))
    }

    /// The ways to a test's outcome, whatever its model allows.
    pub(crate) fn candidates(
        &self,
        test: &Test,
        expected: Option<&Behaviours>,
        stop: &dyn Fn() -> bool,
    ) -> Result<Candidates, Diagnostic> {
        let model = self.models.get(&self.setup, test, &self.variants(test)?)?;
        let names = &Candidates::RELATIONS.map(String::from).into();
        let settings = Settings { registers: false, names, ..self.settings(&model) };
        Candidates::of(&test.program(&settings)?, expected, stop)
    }

    /// Those with a test's outcome that its model allows.
    pub(crate) fn behaviours(&self, test: &Test) -> Result<Behaviours, Diagnostic> {
        let model = self.models.get(&self.setup, test, &self.variants(test)?)?;
        simulate::behaviours(&test.program(&self.settings(&model))?, &model.cat)
    }

    /// A test's model, in the form that is compiled for a search over all tests.
    pub(crate) fn symbolic(&self, test: &Test) -> Result<model::Cat, Diagnostic> {
        let mut variants = self.variants(test)?;
        variants.insert("symbolic".into());
        Ok(models::load(&self.setup, test, &variants)?.cat)
    }

    /// Finds the outcomes of a test on this thread.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn simulate(&self, test: &Test) -> Result<Simulation, Diagnostic> {
        let simulation = self.run(test, None, &Spare::new(0), &AtomicBool::new(false))?;
        Ok(simulation.expect("nothing stops it"))
    }

    /// Finds the outcomes of a test with the help of spare cores, or `None` if `stop` is set first.
    /// A `quantifier` replaces the test's own.
    ///
    /// # Errors
    /// The test or the model is wrong, or needs something that is not supported.
    pub fn run(
        &self,
        test: &Test,
        quantifier: Option<Quantifier>,
        spare: &Spare,
        stop: &AtomicBool,
    ) -> Result<Option<Simulation>, Diagnostic> {
        let model = self.models.get(&self.setup, test, &self.variants(test)?)?;
        let settings = self.settings(&model);
        let mut program = test.program(&settings)?;
        let condition = &mut program.condition;
        condition.quantifier = quantifier.unwrap_or(condition.quantifier);
        if self.setup.no_filter {
            condition.drop_filter();
        }
        let options = self.setup.options(condition.quantifier, spare);
        let Some(outcome) = simulate::run(&program, &model.cat, &options, stop)? else {
            return Ok(None);
        };
        let Some(outcome) = with_liveness(outcome, test, &settings, &model, stop)? else {
            return Ok(None);
        };
        let mut warnings = model.warnings.clone();
        warnings.extend(program.warnings.iter().map(Diagnostic::to_string));
        if self.setup.effort == Effort::All {
            warnings.extend(no_execution(&program, &outcome));
        }
        let is_flagged = |flag| outcome.flags.contains(flag);
        Ok(Some(Simulation {
            file: program.file,
            name: test.name.clone(),
            hash: program.hash,
            model: model.name.clone(),
            condition: program.condition,
            bad: outcome.undefined || self.setup.bad_flag.as_ref().is_some_and(is_flagged),
            outcome,
            warnings,
        }))
    }
}

/// The warning for a test whose condition says nothing, since it has no execution to hold in.
fn no_execution(program: &Program, outcome: &Outcome) -> Option<String> {
    let is_explained = outcome.cut.is_some() || outcome.flags.contains(Test::NON_TERMINATION);
    if is_explained || outcome.satisfying > 0 || outcome.others > 0 {
        return None;
    }
    let cause = match program.condition.has_filter() {
        true => "does its filter leave out every state?",
        false => "is there a deadlock, or an access through a value that is not a pointer?",
    };
    Some(format!("{}: the test has no execution at all; {cause}", program.file))
}

/// Adds whether a thread can wait for ever, for the tests that ask.
fn with_liveness(
    mut outcome: Outcome,
    test: &Test,
    settings: &Settings,
    model: &Loaded,
    stop: &AtomicBool,
) -> Result<Option<Outcome>, Diagnostic> {
    let Some(program) = test.liveness(settings)? else { return Ok(Some(outcome)) };
    let options = Options { effort: Effort::FirstWitness, ..Options::default() };
    let Some(stuck) = simulate::run(&program, &model.cat, &options, stop)? else { return Ok(None) };
    if stuck.satisfying > 0 {
        outcome.flags.insert(Test::NON_TERMINATION.to_owned());
    } else {
        outcome.cut = outcome.cut.or(stuck.cut);
    }
    Ok(Some(outcome))
}
