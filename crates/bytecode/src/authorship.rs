//! Whose code gives a memory order: the program's, or that of its language.

use crate::{Function, FunctionId};
use source::{Location, Site};

/// Whom a function belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The user, or a library that the language does not come with, wherever that is installed.
    Program,
    /// The language's own wrappers of atomic instructions, which act for their callers.
    Atomics,
    /// The rest of the language's library, and its runtime.
    Language,
}

/// One of the functions that an instruction is in. It is in several if the compiler has inlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    /// Of that function.
    pub owner: Owner,
    /// The instruction, or the inlined call that holds it.
    pub location: Location,
    /// Counted from 1, or 0 if it is not known.
    pub column: u32,
    /// Tells this from the other inlined calls in the same body. `None` for that body itself.
    pub call: Option<u32>,
    /// One of the function's parameters has the language's type for memory orders.
    pub takes_order: bool,
}

/// Who wrote a program's code, and where.
pub trait Authorship {
    /// `None` for a function without a body.
    fn owner(&self, function: FunctionId) -> Option<Owner>;

    /// What [`Frontend::lower`](crate::Frontend::lower) gives, but with a site for each instruction.
    fn lower_with_all_sites(&self, function: FunctionId) -> Function;

    /// Innermost first.
    fn levels(&self, site: Site) -> Vec<Level>;
}
