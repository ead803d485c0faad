//! Writing the pictures of tests, so that those of one never replace those of another.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use weakmem::Diagnostic;

/// The pictures of one test.
pub struct Pictures {
    /// The test's file.
    pub test: String,
    pub folder: PathBuf,
    /// What the names of the files start with, unless that is taken.
    pub name: String,
    /// The ending and the text of each file.
    pub files: Vec<(&'static str, String)>,
}

/// The pictures of the run so far.
#[derive(Default)]
pub struct Album {
    /// The names of the files.
    taken: HashSet<String>,
    /// The last number that was added to each name.
    numbers: HashMap<String, usize>,
}

impl Album {
    /// Gives a warning if the files got another name.
    pub fn write(&mut self, pictures: &Pictures) -> Result<Option<String>, Diagnostic> {
        let Pictures { test, folder, name: wanted, files } = pictures;
        let mut name = wanted.clone();
        while files.iter().any(|(ending, _)| self.taken.contains(&key(&name, ending))) {
            let number = self.numbers.entry(wanted.clone()).or_insert(1);
            *number += 1;
            name = format!("{wanted}-{number}");
        }
        for (ending, text) in files {
            self.taken.insert(key(&name, ending));
            let path = folder.join(format!("{name}.{ending}"));
            std::fs::write(&path, text).map_err(|error| {
                Diagnostic::at(path.to_string_lossy(), 0, format!("cannot write it: {error}"))
            })?;
        }
        let warning = || format!("{test}: its pictures are named {name}, since {wanted} is taken");
        Ok((name != *wanted).then(warning))
    }
}

/// The usual file systems of macOS and Windows do not tell upper case from lower.
fn key(name: &str, ending: &str) -> String {
    let file = format!("{name}.{ending}");
    if cfg!(any(target_os = "macos", windows)) { file.to_lowercase() } else { file }
}
