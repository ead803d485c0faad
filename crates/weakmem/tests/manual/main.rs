//! The manual against the product: its examples run, its links lead somewhere, and each command has
//! a page. Also the commands that help with installing. A new page needs no entry here.

mod commands;
mod doctor;
mod examples;
mod links;
mod pages;
mod shells;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use support::Run;

const WEAKMEM: &str = env!("CARGO_BIN_EXE_weakmem");
const CARGO_WEAKMEM: &str = env!("CARGO_BIN_EXE_cargo-weakmem");

/// `PATH`, with the binaries under test first.
fn path() -> OsString {
    let own = Path::new(WEAKMEM).parent().map(Path::to_owned);
    let others = std::env::var_os("PATH").unwrap_or_default();
    // cargo looks for a subcommand in its own folder first, unless `PATH` has that.
    let cargo = std::env::var_os("CARGO_HOME").map(|home| Path::new(&home).join("bin"));
    std::env::join_paths(own.into_iter().chain(std::env::split_paths(&others)).chain(cargo))
        .unwrap()
}

fn run(program: &str, arguments: &[&str]) -> Run {
    Run::of(Command::new(program).args(arguments).env("PATH", path()))
}

/// Runs a script as a user would in a folder, with both streams as standard output.
fn bash(script: &str, folder: &Path) -> Run {
    let mut command = Command::new("bash");
    command.arg("-c").arg(format!("exec 2>&1\n{script}")).current_dir(folder);
    for variable in ["CARGO_TARGET_DIR", "CARGO_TERM_COLOR", "HERDLIB", "RUST_BACKTRACE"] {
        command.env_remove(variable);
    }
    Run::of(command.env("PATH", path()))
}

/// Fails with all complaints at once.
fn assert_none(complaints: impl IntoIterator<Item = String>) {
    let complaints = Vec::from_iter(complaints);
    assert!(complaints.is_empty(), "\n{}\n", complaints.join("\n"));
}
