//! What one model makes of an execution.

mod reading;
mod view;
mod vocabulary;

pub(crate) use reading::Reading;

use crate::execution::Execution;
use crate::language::{InstructionId, Language};
use crate::mapping::Table;
use crate::picker::Picker;
use crate::test::{Listing, Style};
use litmus::{Program, Test};
use model::Cat;
use model::formula::Formula;
use source::{Diagnostic, Location};
use vocabulary::Vocabulary;

/// A memory model, with the simulator that runs tests under it.
pub trait Model: Sync {
    /// How results name it.
    fn name(&self) -> &str;
    /// Whether its head lets it be for a language.
    fn fits(&self, language: &Language) -> bool;
    /// Where that head is.
    fn head(&self) -> Location;
    /// Whether it needs C's read-modify-writes as two events.
    fn pairs_updates(&self) -> bool;
    /// The names in its text, which hint at its language. None, if it is known to be for all.
    fn names(&self) -> &[String];
    /// Its statements for a test's language, with the variant `symbolic` on.
    fn statements(&self, test: &Test) -> Result<Cat, Diagnostic>;
    /// The events that it sees of a test.
    fn program(&self, test: &Test) -> Result<Program, Diagnostic>;
    /// All that it allows of a test.
    fn run(&self, test: &Test) -> Result<simulate::Outcome, Diagnostic>;
}

/// Tells the judges of one question apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct JudgeId(pub usize);

/// What the simulator says of a test.
pub(crate) struct Ruling {
    pub allows: bool,
    pub is_racy: bool,
}

/// A model, compiled for one language.
#[derive(Clone)]
pub(crate) struct Judge<'m> {
    id: JudgeId,
    pub model: &'m dyn Model,
    pub style: Style,
    pub formula: Formula,
    vocabulary: Vocabulary,
    /// Makes two events of an update, if executions have as one what the model sees as two.
    pub splitter: Option<Table>,
}

impl<'m> Judge<'m> {
    pub fn new(id: JudgeId, model: &'m dyn Model, style: Style) -> Result<Self, Diagnostic> {
        let (vocabulary, cat) = Vocabulary::of(model, style)?;
        let formula = cat.formula(&|name| vocabulary.meaning(name))?;
        Ok(Judge { id, model, style, formula, vocabulary, splitter: None })
    }

    /// The same model as that of a target, whose choices are its own.
    pub fn as_target(&self, id: JudgeId) -> Self {
        Judge { id, splitter: None, ..self.clone() }
    }

    pub fn knows_races(&self) -> bool {
        !self.formula.races.is_empty()
    }

    pub fn sees_halves(&self, instruction: InstructionId) -> bool {
        self.vocabulary.sees_halves(instruction)
    }

    /// The sets that the model names and uses, and that not every language has.
    pub fn special_sets(&self) -> impl Iterator<Item = &str> {
        let is_special = |name: &&str| {
            name.starts_with(char::is_uppercase)
                && !["R", "W", "M", "F", "IW", "FW", "B"].contains(name)
                && self.formula.uses(name)
        };
        self.model.names().iter().map(String::as_str).filter(is_special)
    }

    pub fn names_a_fence(&self) -> bool {
        self.special_sets().any(|it| self.vocabulary.is_of_fences(it))
    }

    pub fn read(&self, picker: &mut Picker, execution: &Execution) -> Reading<'_> {
        let execution = match &self.splitter {
            Some(table) => table.translate(picker, execution),
            None => execution.clone(),
        };
        Reading::new(picker.logic, self, execution)
    }

    pub fn rule(&self, listing: &Listing) -> Result<Ruling, Diagnostic> {
        let outcome = self.model.run(&listing.parsed(self.style)?)?;
        let is_racy = outcome.undefined || outcome.flags.iter().any(|it| model::names_a_race(it));
        Ok(Ruling { allows: outcome.satisfying > 0, is_racy })
    }
}
