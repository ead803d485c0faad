//! A program as the compiler has left it, which can be stored and linked on another machine.

use crate::ir::{Provenance, Text};
use crate::library::{self, Language, Library};
use crate::{Loaded, Request, driver};
use bytecode::Volatile;
use serde::{Deserialize, Serialize};
use source::Diagnostic;
use std::path::PathBuf;

/// The whole text of each module. The same sources, flags, compiler and folder give the same value.
#[derive(Serialize, Deserialize)]
pub struct Compiled {
    modules: Vec<Module>,
    files: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_atomic_volatile: bool,
    #[serde(skip)]
    warnings: String,
}

#[derive(Serialize, Deserialize)]
struct Module {
    path: String,
    provenance: Provenance,
    text: String,
}

impl Compiled {
    /// Compiles a program.
    pub fn program(request: &Request) -> Result<Self, Diagnostic> {
        let (texts, warnings) = driver::read(request)?;
        let whole = |Text { path, provenance, content: mut text, tail, .. }| {
            let read = tail.map_or(Ok(()), |tail| tail.append_to(&mut text));
            read.map_err(|error| Diagnostic::at(&path, 0, format!("cannot read its IR: {error}")))?;
            Ok(Module { path, provenance, text })
        };
        let modules = texts.into_iter().map(whole).collect::<Result<_, _>>()?;
        let files = request.files.iter().map(|file| file.display().to_string()).collect();
        let has_atomic_volatile = request.volatile == Volatile::Atomic;
        Ok(Self { modules, files, has_atomic_volatile, warnings })
    }

    /// That of its request.
    pub fn volatile(&self) -> Volatile {
        if self.has_atomic_volatile { Volatile::Atomic } else { Volatile::Plain }
    }

    /// Compiles a library.
    pub fn library(request: &Request) -> Result<Self, Diagnostic> {
        Self::program(&Language::of(&request.files).request(request))
    }

    fn texts(&self) -> Vec<Text> {
        let text = |it: &Module| Text::new(it.path.clone(), it.provenance, it.text.clone());
        self.modules.iter().map(|it| text(it).with_volatile(self.volatile())).collect()
    }

    /// What [`load`](crate::load) would have given.
    pub fn link(&self) -> Result<Loaded, Diagnostic> {
        crate::linked(self.texts(), self.warnings.clone())
    }

    /// What [`load_library`](crate::load_library) would have given.
    pub fn link_library(&self) -> Result<Library, Diagnostic> {
        let files = self.files.iter().map(PathBuf::from).collect();
        library::linked(self.texts(), files, self.warnings.clone())
    }
}
