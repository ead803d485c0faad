//! Compiler mappings and optimisations: their text, and what they do to an execution.

mod compile;
mod machine;
mod parse;
mod steps;
mod translate;

pub(crate) use machine::run;
pub(crate) use steps::Step;
pub(crate) use translate::{Sequence, Table};

use crate::language::Language;
use source::{Diagnostic, Location};

/// The mappings that are part of the program.
macro_rules! built_in {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../mappings/", $name, ".map")))),*] };
}

/// How the instructions of one language are compiled to those of another, or of the same.
#[derive(Clone, Debug)]
pub struct Mapping {
    /// The language of the source.
    pub from: &'static Language,
    /// That of the target.
    pub to: &'static Language,
    /// Where the two are named.
    pub(crate) heads: [Location; 2],
    /// By instruction of the source: what it may become. With none, no test has it.
    pub(crate) rows: Vec<Vec<Sequence>>,
    /// An optimisation takes one of these first, or none.
    pub(crate) steps: Vec<Step>,
    pub(crate) is_for_one_device: bool,
}

impl Mapping {
    /// The name and the text of each built-in mapping.
    pub const BUILT_IN: &[(&str, &str)] = built_in! {
        "c11-x86" "c11-power-leading" "c11-power-trailing" "c11-armv7" "c11-armv8" "c11-riscv"
        "opencl-ptx" "opencl-amd" "c11-strengthen" "c11-sequence"
    };

    /// Reads a mapping. `file` is for messages.
    ///
    /// # Errors
    /// A line is wrong, or an instruction of the source has no row.
    pub fn parse(file: &str, text: &str) -> Result<Mapping, Diagnostic> {
        parse::mapping(file, text)
    }

    /// The same steps, and then each instruction stays as it is.
    pub(crate) fn without_rows(&self) -> Mapping {
        let rows = self.from.ids().zip(&self.rows);
        let rows =
            rows.map(|(it, row)| Vec::from_iter(row.first().map(|_| Sequence::of(self.from, it))));
        Mapping { to: self.from, rows: rows.collect(), ..self.clone() }
    }
}
