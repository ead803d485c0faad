//! The folder of `--emit` and `--logs`.

use super::Emitted;
use crate::inputs::Input;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use weakmem::Diagnostic;
use weakmem::command::files;
use weakmem::runner::{MARK, harmless};

/// Names each test's files after its own. They differ in more than case, and none is an option.
pub fn with_stems(tests: Vec<Input>) -> Vec<(Input, String)> {
    let (mut taken, mut counts) = (HashSet::new(), HashMap::<_, usize>::new());
    let name = |test: Input| {
        let stem = test.as_ref().ok().and_then(|it| it.file_stem()).unwrap_or_default();
        let mut stem = harmless(&stem.to_string_lossy()).replace(':', "_");
        if stem.is_empty() || stem.starts_with(['-', '.']) {
            stem.insert(0, '_');
        }
        let (mut name, count) = (stem.clone(), counts.entry(stem.clone()).or_insert(1));
        while !taken.insert(name.to_lowercase()) {
            *count += 1;
            name = format!("{stem}-{count}");
        }
        (test, name)
    };
    tests.into_iter().map(name).collect()
}

/// Replaces only earlier harnesses, and writes nothing if something else is in the way.
pub fn save(folder: &Path, all: &[Emitted]) -> Result<Vec<String>, Diagnostic> {
    let refusal = |path: &Path, message: String| Diagnostic::at(path.to_string_lossy(), 0, message);
    for (path, _) in all {
        if path.symlink_metadata().is_ok() && !(path.is_file() && std::fs::File::open(path).is_ok())
        {
            return Err(refusal(path, "--emit would replace this, which is no harness".into()));
        }
        files::guard(path, "--emit", MARK)?;
    }
    if !all.is_empty() {
        std::fs::create_dir_all(folder).map_err(|error| {
            refusal(folder, format!("cannot make this folder: {}", error.kind()))
        })?;
    }
    let save = |(path, source): &Emitted| {
        files::save(path, |out| out.write_all(source.text.as_bytes()))?;
        Ok(path.to_string_lossy().into_owned())
    };
    all.iter().map(save).collect()
}
