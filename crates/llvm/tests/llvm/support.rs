//! Loads programs from text.

use bytecode::{Frontend, Function, FunctionId, Global, Instruction, Terminator};
use source::Diagnostic;
use std::ffi::OsString;
use std::process::Command;
use std::sync::{Arc, LazyLock};
use weakmem_llvm::{Loaded, Request, load};

pub type Program = Arc<dyn Frontend>;

/// The oldest and the newest clang that are installed, or else the default one.
/// With `WEAKMEM_EVERY_CLANG` set, those in between too.
pub static COMPILERS: LazyLock<Vec<OsString>> = LazyLock::new(|| {
    let works = |name: &String| Command::new(name).arg("--version").output().is_ok();
    let mut names: Vec<String> = (14..30).map(|n| format!("clang-{n}")).filter(works).collect();
    if names.len() > 2 && std::env::var_os("WEAKMEM_EVERY_CLANG").is_none() {
        names.drain(1..names.len() - 1);
    }
    if names.is_empty() {
        names.push("clang".into());
    }
    names.into_iter().map(Into::into).collect()
});

/// Loads the files but for headers, which are only written.
pub fn load_files(
    files: &[(&str, &str)],
    flags: &[&str],
    compiler: Option<&OsString>,
) -> Result<Loaded, Diagnostic> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let sources = files.iter().filter(|(name, _)| !name.ends_with(".h"));
    load(&Request {
        files: sources.map(|(name, _)| folder.path().join(name)).collect(),
        flags: flags.iter().map(Into::into).collect(),
        compiler: compiler.cloned(),
        ..Request::default()
    })
}

pub fn modules(files: &[(&str, &str)]) -> Result<Program, Diagnostic> {
    load_files(files, &[], None).map(|loaded| loaded.program)
}

pub fn ir(text: &str) -> Program {
    modules(&[("test.ll", text)]).unwrap_or_else(|error| panic!("{error}"))
}

/// A C program, as each compiler compiles it.
pub fn c(text: &str, flags: &[&str]) -> Vec<Program> {
    let load = |compiler| load_files(&[("test.c", text)], flags, Some(compiler));
    COMPILERS.iter().map(|it| load(it).unwrap_or_else(|error| panic!("{error}")).program).collect()
}

/// The IR that a user gets from each compiler.
pub fn emitted(text: &str, flags: &[&str]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.c");
    std::fs::write(&file, text).unwrap();
    let emit = |compiler| {
        let mut command = Command::new(compiler);
        let output =
            command.args(["-S", "-emit-llvm", "-o", "-"]).args(flags).arg(&file).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    COMPILERS.iter().map(emit).collect()
}

pub fn id(program: &Program, name: &str) -> FunctionId {
    let index = program.symbols().iter().position(|symbol| symbol.name == name);
    FunctionId(index.unwrap_or_else(|| panic!("no function {name}")) as u32)
}

pub fn global<'a>(program: &'a Program, name: &str) -> &'a Global {
    program
        .globals()
        .iter()
        .find(|global| global.name == name)
        .unwrap_or_else(|| panic!("no global {name}"))
}

pub fn instructions(program: &Program, name: &str) -> Vec<Instruction> {
    program.lower(id(program, name)).blocks.into_iter().flat_map(|block| block.body).collect()
}

pub fn functions(program: &Program) -> Vec<Function> {
    let defined = program.symbols().iter().zip(0..).filter(|(symbol, _)| symbol.defined);
    defined.map(|(_, index)| program.lower(FunctionId(index))).collect()
}

/// The line and the message of everything that is refused when it is reached.
pub fn refusals(program: &Program) -> Vec<(u32, String)> {
    let blocks = functions(program).into_iter().flat_map(|function| function.blocks);
    let refusal = |block: bytecode::Block| match block.end {
        Terminator::Unsupported(message) => {
            Some((program.locate(block.site).map_or(0, |it| it.line), message))
        }
        _ => None,
    };
    blocks.filter_map(refusal).collect()
}
