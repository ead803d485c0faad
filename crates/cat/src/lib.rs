//! The cat language, in which memory models are written: from files to one syntax tree.
//! Giving the tree a meaning is the job of `model`. Depends only on `source`.

mod load;
mod syntax;

pub use load::{Library, Origin, Variants};
pub use syntax::*;
