//! Choosing tests by name, and changing their names and kinds.

use super::options::SelectionFiles;
use crate::inputs;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use weakmem::simulator::{Quantifier, Test, read, read_test};
use weakmem::{Diagnostic, FileKind};

pub struct Selection {
    /// If there are none, every test is wanted. Each says whether a test had that name.
    wanted: Option<HashMap<String, AtomicBool>>,
    excluded: HashSet<String>,
    new_names: HashMap<String, String>,
    kinds: HashMap<String, Option<Quantifier>>,
}

impl Selection {
    pub fn read(files: &SelectionFiles) -> Result<Self, Diagnostic> {
        let new_names = table(&files.rename, |name| match name {
            "" => Err("a new name is missing".to_owned()),
            name => Ok(name.to_owned()),
        })?;
        let names = |files| Ok(HashSet::from_iter(table(files, |_| Ok(()))?.into_keys()));
        let mut wanted = names(&files.names)?;
        if !files.select.is_empty() {
            for path in inputs::of_command_line(&files.select)? {
                let name = read_test(&path?)?.name;
                wanted.insert(new_names.get(&name).cloned().unwrap_or(name));
            }
        }
        let chooses = !(files.names.is_empty() && files.select.is_empty());
        Ok(Self {
            wanted: chooses.then(|| wanted.into_iter().map(|name| (name, false.into())).collect()),
            excluded: names(&files.excluded)?,
            new_names,
            kinds: table(&files.kinds, kind)?,
        })
    }

    /// Renames the test, and says whether it is to run.
    pub fn admit(&self, test: &mut Test) -> bool {
        if let Some(name) = self.new_names.get(&test.name) {
            test.name.clone_from(name);
        }
        if let Some(wanted) = &self.wanted {
            let Some(met) = wanted.get(&test.name) else { return false };
            met.store(true, Relaxed);
        }
        !self.excluded.contains(&test.name)
    }

    /// The wanted names that no test has had so far, in order.
    pub fn unmet(&self) -> Vec<String> {
        let unmet = self.wanted.iter().flatten().filter(|(_, met)| !met.load(Relaxed));
        let mut names = Vec::from_iter(unmet.map(|(name, _)| name.clone()));
        names.sort_unstable();
        names
    }

    /// The quantifier that replaces the test's own.
    pub fn quantifier(&self, test: &Test) -> Option<Quantifier> {
        *self.kinds.get(&test.name)?
    }
}

fn kind(word: &str) -> Result<Option<Quantifier>, String> {
    match word {
        "Allow" | "Allowed" => Ok(Some(Quantifier::Exists)),
        "Forbid" | "Forbidden" => Ok(Some(Quantifier::NotExists)),
        "Require" | "Required" => Ok(Some(Quantifier::Forall)),
        "" | "Unknown" | "???" | "---" => Ok(None),
        _ => Err(format!("`{word}` is no kind; the kinds are Allowed, Forbidden and Required")),
    }
}

/// Reads lines that hold a test's name, and then perhaps a word.
fn table<T>(
    files: &[PathBuf],
    parse: impl Fn(&str) -> Result<T, String>,
) -> Result<HashMap<String, T>, Diagnostic> {
    let mut table = HashMap::new();
    for path in files {
        for (line, text) in (1..).zip(read(FileKind::List, path)?.lines()) {
            let mut words =
                text.split_whitespace().take_while(|word| !word.starts_with(['#', '%']));
            let Some(name) = words.next() else { continue };
            let value = parse(words.next().unwrap_or_default().trim_matches('"'));
            let value =
                value.map_err(|cause| Diagnostic::at(path.to_string_lossy(), line, cause))?;
            table.insert(name.to_owned(), value);
        }
    }
    Ok(table)
}
