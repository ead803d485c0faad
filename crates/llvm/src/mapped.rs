//! A program with the way back from its code to the text that the user wrote.

use crate::program::Program;
use crate::{Request, debug, driver, link, module};
use bytecode::{Author, Frontend, FunctionId};
use source::{Diagnostic, Site};
use std::sync::Arc;

/// A place within a line. The code of a C macro is where the outermost macro is used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// A path that opens the file from the current folder.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1: bytes in C and C++, characters in Rust.
    pub column: u32,
}

/// A program that is ready to run, and whose sites have columns.
pub struct Mapped {
    program: Arc<Program>,
    /// What the compiler wrote to standard error.
    pub warnings: String,
}

impl Mapped {
    /// Compiles, parses and links a program.
    pub fn load(request: &Request) -> Result<Mapped, Diagnostic> {
        let (texts, warnings) = driver::read(request)?;
        let modules = texts.into_iter().map(module).collect::<Result<_, _>>()?;
        Ok(Mapped { program: Arc::new(link::link(modules)?), warnings })
    }

    /// The linked program.
    pub fn program(&self) -> Arc<dyn Frontend> {
        self.program.clone()
    }

    /// Who wrote a function, if it has a body and a source. This does not parse the body.
    pub fn author(&self, function: FunctionId) -> Option<Author> {
        let origin = (*self.program.definitions.get(function.0 as usize)?)?;
        let module = &self.program.units[origin.unit].module;
        debug::author_of(module, module.subprogram(origin.symbol)?)
    }

    /// Where an instruction is in the user's own code.
    pub fn position(&self, site: Site) -> Option<Position> {
        debug::position(self.program.place(site)?)
    }
}
