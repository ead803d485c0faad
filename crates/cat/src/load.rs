//! Finding a model's files, and splicing them into one tree.

use crate::Syntax;
use source::Diagnostic;
use std::collections::BTreeSet;
use std::path::PathBuf;

/// The variants that are switched on, in lower case.
pub type Variants = BTreeSet<String>;

/// Where a part of a model comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A file, which is looked for as an `include` is.
    File(String),
    /// Text that is part of the program.
    Text {
        /// How messages name it.
        name: &'static str,
        /// The statements.
        text: &'static str,
    },
}

/// Where files are looked for: in the current folder, then in each of `folders`, then in the
/// standard library.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// The folders, in order.
    pub folders: Vec<PathBuf>,
}

impl Library {
    /// Reads `stdlib.cat`, then `before`, `main` and `after`. The title is that of `main`.
    pub fn load(
        &self,
        before: &[Origin],
        main: &Origin,
        after: &[Origin],
        variants: &Variants,
    ) -> Result<Syntax, Diagnostic> {
        unimplemented!("{before:?} {main:?} {after:?} {variants:?}")
    }
}
