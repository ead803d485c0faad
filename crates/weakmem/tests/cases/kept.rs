//! Lets the cases of one run share their compilations of C and C++, through `clang-once`.

use crate::support;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use tempfile::TempDir;

static FOLDER: OnceLock<PathBuf> = OnceLock::new();

/// The folder lasts as long as the result.
pub fn open() -> TempDir {
    let folder = tempfile::tempdir().expect("a temporary folder");
    FOLDER.get_or_init(|| folder.path().into());
    folder
}

/// `weakmem` with a subcommand. A later `--clang` prevails.
pub fn weakmem(subcommand: &str, folder: &Path) -> Command {
    let mut command = support::weakmem(subcommand, folder);
    command.arg("--clang").arg(support::tests().join("cases/clang-once"));
    command.env("CLANG", llvm::default_clang().expect("a clang on PATH"));
    command.env("KEPT_IR", FOLDER.get().expect("it is open"));
    command
}
