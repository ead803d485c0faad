//! The cat text that runs before and after a model, to give it what GPU models take for granted.

use crate::Test;

/// Statements in the cat language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Script {
    /// How messages name it.
    pub name: &'static str,
    /// The statements.
    pub text: &'static str,
}

/// What runs with a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Surroundings {
    /// After the standard library, and before the model.
    pub before: &'static [Script],
    /// After the model.
    pub after: &'static [Script],
}

impl Test {
    /// What must run with a model for this test; nothing, unless it is for a GPU. `chooses_co`
    /// says whether the model, with its includes, has a statement `with co from …` of its own.
    pub fn surroundings(&self, _chooses_co: bool) -> Surroundings {
        Surroundings::default()
    }
}
