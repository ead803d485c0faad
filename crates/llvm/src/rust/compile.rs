//! One run of rustc, which gives one module with the program and all of `std`.

use super::entry;
use crate::ir::{Offset, Provenance, Tail, Text};
use source::Diagnostic;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// These come after the user's flags, and so prevail.
const REQUIRED: &[&str] = &[
    "--cfg=weakmem",
    // The optimiser both hides and invents bugs.
    "-Copt-level=0",
    "-Cdebuginfo=2",
    "-Ccodegen-units=1",
    // `std` joins the module only on the way to a linked program. The linker itself need not run.
    "-Clto=fat",
    "--emit=llvm-ir,link",
    "-Clinker=true",
    // The object file holds bitcode only. Machine code would take as long as all the rest.
    "-Clinker-plugin-lto",
];

/// The IR of a crate, and the warnings about it.
pub fn compile(file: &Path, flags: &[OsString]) -> Result<(Text, String), Diagnostic> {
    let failure = |message: String| Diagnostic::at(file.display().to_string(), 0, message);
    let folder = tempfile::Builder::new().prefix("weakmem-").tempdir().map_err(|error| {
        Diagnostic::new(format!("cannot write to the temporary folder (TMPDIR): {error}"))
    })?;
    let mut rustc = rustc(file, flags);
    let name = rustc.get_program().display().to_string();
    let output = rustc
        .args(REQUIRED)
        .arg("--out-dir")
        .arg(folder.path())
        .arg("--")
        .arg(file)
        .stdin(Stdio::null())
        .output()
        .map_err(|error| {
            Diagnostic::new(format!(
                "cannot run the compiler `{name}`: {error}; install Rust, or name a compiler in RUSTC"
            ))
        })?;
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    if !output.status.success() {
        return Err(failure(match messages.trim_end() {
            "" => format!("compilation failed\n`{name}` ended with {}", output.status),
            messages => format!("compilation failed\n{messages}"),
        }));
    }
    let Some(module) = module_in(folder.path()) else {
        let message = format!("`{name}` wrote no LLVM IR with these flags\n{messages}");
        return Err(failure(message.trim_end().into()));
    };
    Ok((read_module(&module, file).map_err(failure)?, messages))
}

/// The rules for `make` that name the files of a crate.
pub fn rule(file: &Path, flags: &[OsString]) -> Option<String> {
    let last = ["--cfg=weakmem", "--emit=dep-info=-", "--"];
    let output = rustc(file, flags).args(last).arg(file).stdin(Stdio::null()).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The compiler, with the user's flags.
fn rustc(file: &Path, flags: &[OsString]) -> Command {
    let lacks = |name: &[u8]| !flags.iter().any(|flag| flag.as_encoded_bytes().starts_with(name));
    let mut command = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    command
        .args(lacks(b"--edition").then_some("--edition=2021"))
        .args(crate_name_flag(file).filter(|_| lacks(b"--crate-name")))
        .args(flags);
    command
}

/// rustc names a crate after its file, and refuses one such as `my test.v2.rs`.
fn crate_name_flag(file: &Path) -> Option<String> {
    let stem = file.file_stem()?.to_string_lossy();
    let is_odd = |it: char| !it.is_alphanumeric() && it != '_';
    let is_refused = stem.starts_with('-') || stem.contains(|it| is_odd(it) && it != '-');
    is_refused.then(|| format!("--crate-name={}", stem.replace(is_odd, "_")))
}

/// The IR that a run of rustc with such flags has written, of the crate whose source is `root`.
pub fn read_module(file: &Path, root: &Path) -> Result<Text, String> {
    let unreadable = |error| format!("cannot read the IR: {error}");
    let file = fs::File::open(file).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() >= (Offset::MAX / 2).into() {
        return Err("the program has more than 2 GiB of IR".into());
    }
    let (code, tail) = Tail::split(file).map_err(unreadable)?;
    let code = entry::guard_panics(code)?;
    Ok(Text::new(root.display().to_string(), Provenance::Compiled, code).with_tail(tail))
}

fn module_in(folder: &Path) -> Option<PathBuf> {
    let mut files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    files.find(|file| file.extension().is_some_and(|ending| ending == "ll"))
}
