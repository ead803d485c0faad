//! Lists the sources of the stand-in for loom, so that the library can embed them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// A link to the sources of the crate `loom`, by which `cargo package` copies them into this one.
const LOOM: &str = "loom";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={LOOM}");
    let root = std::path::absolute(LOOM)?;
    let mut files = Vec::new();
    collect(&root, &mut files)?;
    files.sort();
    let row = |file: &PathBuf| {
        let name = file.strip_prefix(&root).expect("it was found there");
        format!("({name:?}, include_str!({file:?})),\n")
    };
    let table = format!("&[\n{}]", String::from_iter(files.iter().map(row)));
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("loom.rs"), table)
}

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            collect(&path, files)?;
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            files.push(path);
        }
    }
    Ok(())
}
