//! The front end for C, C++, Rust and textual LLVM IR: it makes a [`bytecode::Frontend`].
//!
//! `driver` runs the user's clang, `parse` indexes each module into the data of `ir`, and `link`
//! joins the modules and lays out their globals. The rest is done on demand: `lower` turns a
//! function into bytecode, and `debug` reads lines and names from the debug information.
//! Depends on `bytecode`, `graph` and `source`. It does not link against LLVM.

mod compiled;
mod cpp;
mod debug;
mod driver;
mod headers;
mod includes;
mod ir;
mod library;
mod link;
mod lower;
mod mapped;
mod parse;
mod program;
mod rust;

use bytecode::{Frontend, Volatile};
use source::Diagnostic;
use std::path::{Path, PathBuf};
use std::{ffi::OsString, sync::Arc};

pub use compiled::Compiled;
pub use driver::default_clang;
pub use includes::includes;
pub use library::{Declaration, Language, Library, Plain, load_library};
pub use mapped::{Mapped, Position};
pub use rust::Test;

/// The program to load.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Sources in C, C++ or Rust, and textual LLVM IR (`.ll`), linked in this order.
    pub files: Vec<PathBuf>,
    /// Passed to the compiler for each source.
    pub flags: Vec<OsString>,
    /// The clang to run. Without it, `clang` on `PATH`, or else the newest `clang-NN` there.
    pub compiler: Option<OsString>,
    /// What its `volatile` accesses are taken for.
    pub volatile: Volatile,
}

/// A program that is ready to run.
pub struct Loaded {
    /// The linked program.
    pub program: Arc<dyn Frontend>,
    /// What the compiler wrote to standard error.
    pub warnings: String,
}

/// Compiles, parses and links a program.
pub fn load(request: &Request) -> Result<Loaded, Diagnostic> {
    let (texts, warnings) = driver::read(request)?;
    linked(texts, warnings)
}

fn linked(texts: Vec<ir::Text>, warnings: String) -> Result<Loaded, Diagnostic> {
    let modules = texts.into_iter().map(module).collect::<Result<_, _>>()?;
    Ok(Loaded { program: Arc::new(link::link(modules)?), warnings })
}

/// A test target of a Cargo package, ready to run.
pub struct TestTarget {
    /// The linked program.
    pub program: Arc<dyn Frontend>,
    /// In the order in which the program numbers them. `None` if it has a `main` of its own.
    pub tests: Option<Vec<Test>>,
}

/// Parses and links the IR of a test target, whose root source file is `root`.
pub fn load_tests(ir: &Path, root: &Path) -> Result<TestTarget, Diagnostic> {
    let about = |file: &Path, message| Diagnostic::at(file.display().to_string(), 0, message);
    let text = rust::read_module(ir, root).map_err(|message| about(ir, message))?;
    let program = link::link(vec![module(text)?])?;
    let tests = rust::tests(&program).map_err(|message| about(root, message))?;
    Ok(TestTarget { program: Arc::new(program), tests })
}

/// What the user wrote is checked whole, so that an error in it is never passed over.
fn module(text: ir::Text) -> Result<ir::Module, Diagnostic> {
    let module = parse::index(text)?;
    if module.text.provenance == ir::Provenance::Given {
        module.validate().map_err(|error| module.text.diagnose(&error))?;
    }
    Ok(module)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_compiled_function_is_parsed_only_when_it_is_lowered() {
        let content = "define i32 @main() {\n  ret i32 0\n}\n\
            define void @other() {\n  call void @main()\n  ret void\n}\n";
        let text = ir::Text::new("a.rs".into(), ir::Provenance::Compiled, content.into());
        let program = link::link(vec![module(text).unwrap()]).unwrap();
        let symbols = &program.units[0].module.symbols;
        let parsed = || Vec::from_iter(symbols.iter().map(|it| it.body.get().is_some()));
        assert_eq!(parsed(), [false, false]);
        program.lower(program.startup.main);
        assert_eq!(parsed(), [true, false]);
    }
}
