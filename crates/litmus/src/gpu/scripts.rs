//! The cat text that runs before and after a model, to give it what GPU models take for granted.

use crate::{Architecture, Test};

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
    /// Before the model and its `stdlib.cat`, since Dartagnan's uses `co`.
    pub before: &'static [Script],
    /// After the model.
    pub after: &'static [Script],
}

macro_rules! script {
    ($file:literal) => {
        Script { name: concat!("<gpu>/", $file), text: include_str!(concat!("cat/", $file)) }
    };
}

const COMMON: Script = script!("common.cat");
const PTX: Script = script!("ptx.cat");
const PARTIAL_CO: Script = script!("partial-co.cat");
const TOTAL_CO: Script = script!("total-co.cat");
const FROM_READ: Script = script!("from-read.cat");
const REPETITION: Script = script!("repetition.cat");

impl Test {
    /// What must run with a model for this test; nothing, unless it is for a GPU. `chooses_co`
    /// says whether the model, with its includes, has a statement `with co from …` of its own.
    pub fn surroundings(&self, chooses_co: bool) -> Surroundings {
        let (before, after): (&[Script], &[Script]) = match (self.architecture, chooses_co) {
            (Architecture::Ptx, false) => (&[COMMON, PTX, PARTIAL_CO, FROM_READ, REPETITION], &[]),
            (Architecture::Ptx, true) => (&[COMMON, PTX], &[REPETITION]),
            (Architecture::OpenCl, false) => (&[COMMON, TOTAL_CO, FROM_READ, REPETITION], &[]),
            (Architecture::OpenCl, true) => (&[COMMON], &[REPETITION]),
            _ => (&[], &[]),
        };
        Surroundings { before, after }
    }
}
