//! The folder that tests are saved in. A list there names them, so that no other file is touched.

use std::path::{Path, PathBuf};
use weakmem::command::files;
use weakmem::comparison::Outcome;
use weakmem::{Diagnostic, FileKind};

/// `weakmem litmus` and herd7 take it as `FOLDER/@all`.
const LIST: &str = "@all";
const MARK: &str = "# Written by weakmem, which replaces these files when it writes here again.";

pub struct Folder {
    path: PathBuf,
    /// The files that were saved there last.
    old: Vec<String>,
}

impl Folder {
    /// Makes the folder, so that a wrong path is known before the search.
    pub fn open(path: &Path) -> Result<Folder, Diagnostic> {
        let refuse = |path: &Path, message| Diagnostic::at(path.display().to_string(), 0, message);
        if path.is_file() {
            return Err(refuse(path, "cannot make this folder: a file has its name".into()));
        }
        std::fs::create_dir_all(path)
            .map_err(|it| refuse(path, format!("cannot make this folder: {}", it.kind())))?;
        let list = path.join(LIST);
        let text = if list.exists() { FileKind::List.read(&list)? } else { MARK.into() };
        let old = Vec::from_iter(text.lines().skip(1).map(String::from));
        let entries = path.read_dir().into_iter().flatten().flatten();
        let mut names = entries.map(|it| it.file_name().to_string_lossy().into_owned());
        let foreign =
            names.find(|it| is_like_ours(it) && !old.contains(it)).map(|it| path.join(it));
        match foreign.or((text.lines().next() != Some(MARK)).then_some(list)) {
            Some(file) => Err(refuse(
                &file,
                "weakmem did not write this, and would replace it; name another folder".into(),
            )),
            None => Ok(Folder {
                path: path.into(),
                old: old.into_iter().filter(|it| is_like_ours(it)).collect(),
            }),
        }
    }

    pub fn has_tests(&self) -> bool {
        !self.old.is_empty()
    }

    /// Gives how many of the old files are gone.
    pub fn save(&self, outcome: &Outcome) -> Result<usize, Diagnostic> {
        let mut tests = Vec::new();
        for test in outcome.tests.iter().chain(&outcome.allowed) {
            tests.push((format!("{}.litmus", test.name), &test.litmus));
            let compiled = test.compiled.as_ref().filter(|_| test.run.is_empty());
            tests.extend(compiled.map(|it| (format!("{}-compiled.litmus", test.name), it)));
        }
        let new = Vec::from_iter(tests.iter().map(|it| it.0.clone()));
        let stale = Vec::from_iter(self.old.iter().filter(|it| !new.contains(it)).cloned());
        // If the run is killed, the list still covers all that is there.
        self.list(&[&new[..], &stale].concat())?;
        tests.iter().try_for_each(|(name, text)| {
            files::save(&self.path.join(name), |it| it.write_all(text.as_bytes()))
        })?;
        let (kept, gone): (Vec<_>, _) = stale.into_iter().partition(|it| {
            std::fs::remove_file(self.path.join(it)).is_err() && self.path.join(it).exists()
        });
        self.list(&[new, kept].concat())?;
        Ok(gone.len())
    }

    fn list(&self, names: &[String]) -> Result<(), Diagnostic> {
        let mut lines = [MARK].into_iter().chain(names.iter().map(String::as_str));
        files::save(&self.path.join(LIST), |file| lines.try_for_each(|it| writeln!(file, "{it}")))
    }
}

fn is_like_ours(name: &str) -> bool {
    let rest = name
        .strip_prefix("forbidden-")
        .or(name.strip_prefix("allowed-"))
        .or(name.strip_prefix("racy-"))
        .and_then(|it| it.strip_suffix(".litmus"));
    rest.is_some_and(|it| {
        it.trim_end_matches("-compiled").split('-').all(|part| part.parse::<u32>().is_ok())
    })
}
