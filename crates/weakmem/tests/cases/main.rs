//! The tests that are data: one for each expectation of a program, each program held against its
//! native run, and each row of the corpus. A word on the command line filters them by name.

mod corpus;
mod expectation;
mod headers;
mod kept;
mod native;
#[allow(dead_code)]
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

const ENDINGS: [&str; 4] = [".c", ".cpp", ".rs", ".ll"];

fn main() -> ExitCode {
    let _kept = kept::open();
    let trials = [headers::trials(), native::trials(), corpus::trials()];
    let arguments = libtest_mimic::Arguments::from_args();
    libtest_mimic::run(&arguments, trials.into_iter().flatten().collect()).exit_code()
}

/// The programs in a folder and below it, in order. A `.inc.c` file is a part of another program.
fn programs(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in folder.read_dir().expect("a folder of programs") {
        let path = entry.expect("an entry").path();
        let name = path.to_string_lossy();
        if path.is_dir() {
            found.extend(programs(&path));
        } else if ENDINGS.iter().any(|ending| name.ends_with(ending)) && !name.contains(".inc.") {
            found.push(path);
        }
    }
    found.sort();
    found
}

/// `programs/errors/double_free.c`.
fn name(path: &Path) -> String {
    path.strip_prefix(support::tests()).unwrap_or(path).display().to_string()
}
