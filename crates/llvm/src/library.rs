//! A library: a program that need have no `main`, with the functions that a client could call.

use crate::debug;
use crate::ir::{Linkage, Provenance, Text};
use crate::program::Program;
use crate::{Request, cpp, driver, link, module};
use bytecode::{Frontend, FunctionId};
use source::{Diagnostic, Site};
use std::path::PathBuf;
use std::sync::Arc;

/// With these, rustc needs no `main` and keeps the functions that nothing calls.
const RUST_FLAGS: [&str; 3] = ["--crate-type=staticlib", "-Clink-dead-code", "-Adead_code"];

/// A library that is ready to be called.
pub struct Library {
    /// The linked program. Its `main`, if it has one, is not meant to run.
    pub program: Arc<dyn Frontend>,
    /// The user's functions that are in no class, namespace or module.
    pub functions: Vec<Declaration>,
    /// Its sources.
    pub files: Vec<PathBuf>,
    /// What a client of it would be written in.
    pub language: Language,
    /// What the compiler wrote to standard error.
    pub warnings: String,
}

/// A source language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Language {
    C,
    Cpp,
    Rust,
}

/// A function of a library.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// As the source spells it.
    pub name: String,
    /// Its place in the program.
    pub id: FunctionId,
    /// Where it is defined.
    pub site: Site,
    /// It is `static` in C or C++.
    pub is_local: bool,
    /// The type of each.
    pub parameters: Vec<Plain>,
    /// The type of its result.
    pub result: Plain,
}

/// A type, as far as the client of a library cares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Plain {
    /// `void` or `()`.
    Void,
    /// `bool`.
    Bool,
    /// An integer of 32 bits.
    Int {
        /// It is not `unsigned`.
        is_signed: bool,
    },
    /// A pointer to such an integer.
    Pointer {
        /// The integer is not `unsigned`.
        is_signed: bool,
        /// It is a reference of C++.
        is_reference: bool,
    },
    /// Rust's `Option` of such an integer.
    Optional,
    /// Any other, with its name.
    Other(String),
}

impl Language {
    pub(crate) fn of(files: &[PathBuf]) -> Self {
        if files.iter().any(|file| file.extension().is_some_and(|ending| ending == "rs")) {
            Language::Rust
        } else if files.iter().any(|file| cpp::is_source(file)) {
            Language::Cpp
        } else {
            Language::C
        }
    }

    /// The request, with the flags that compile a library.
    pub(crate) fn request(self, request: &Request) -> Request {
        let mut request = request.clone();
        if self == Language::Rust {
            request.flags.extend(RUST_FLAGS.map(Into::into));
        }
        request
    }
}

/// Compiles, parses and links a library.
pub fn load_library(request: &Request) -> Result<Library, Diagnostic> {
    let (texts, warnings) = driver::read(&Language::of(&request.files).request(request))?;
    linked(texts, request.files.clone(), warnings)
}

pub(crate) fn linked(
    texts: Vec<Text>,
    files: Vec<PathBuf>,
    warnings: String,
) -> Result<Library, Diagnostic> {
    if let Some(text) = texts.iter().find(|text| text.provenance == Provenance::Given) {
        let message = "a library in LLVM IR is not supported: give its source in C, C++ or Rust";
        return Err(Diagnostic::at(&text.path, 0, message));
    }
    let program = link::link_library(texts.into_iter().map(module).collect::<Result<_, _>>()?)?;
    let ids = (0..program.symbols.len() as u32).map(FunctionId);
    let functions = ids.filter_map(|id| declaration(&program, id)).collect();
    Ok(Library {
        program: Arc::new(program),
        functions,
        language: Language::of(&files),
        files,
        warnings,
    })
}

fn declaration(program: &Program, id: FunctionId) -> Option<Declaration> {
    let origin = program.definitions[id.0 as usize]?;
    let unit = &program.units[origin.unit];
    let (module, symbol) = (&unit.module, unit.module.symbol(origin.symbol));
    // This spares reading the debug information of all of `std`.
    if program.symbols[id.0 as usize].name.matches("::").count() > 1 {
        return None;
    }
    let (name, parameters, result) = debug::signature(module, module.subprogram(origin.symbol)?)?;
    let is_local = symbol.linkage == Linkage::Internal && !module.text.is_rust();
    Some(Declaration { name, id, site: unit.site(symbol.offset), is_local, parameters, result })
}
