//! The files that a run depends on, each with a hash of its bytes.

use super::Invocation;
use crate::{FileKind, simulator};
use report::saved::Input;
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The languages that name other files in double quotes: cat, µspec, a design and its Verilog.
const INCLUDING: [&str; 9] = ["cat", "bell", "uarch", "toml", "v", "sv", "vh", "svh", "m"];

#[derive(Debug, Default)]
pub struct Inputs {
    files: Vec<PathBuf>,
    /// How many of those, from the first, the command line names.
    named: usize,
    /// By file.
    hashes: Vec<String>,
    /// Their canonical paths.
    known: HashSet<PathBuf>,
    /// Where else a name in quotes is looked for.
    folders: Vec<PathBuf>,
}

/// Of a regular file, or of the names of the tests in a folder. Reading a pipe would take its text
/// from the command.
pub fn hash(path: &Path) -> Option<String> {
    let mut hasher = Sha256::new();
    if path.is_dir() {
        let is_test = |it: &Path| {
            let ending = it.extension().unwrap_or_default();
            ["litmus", "test"].iter().any(|it| ending.eq_ignore_ascii_case(it))
        };
        for test in files_under(path, |_| true).iter().filter(|it| is_test(it)) {
            hasher.update(test.strip_prefix(path).ok()?.as_os_str().as_encoded_bytes());
            hasher.update([0]);
        }
    } else {
        std::io::copy(&mut path.is_file().then(|| std::fs::File::open(path))?.ok()?, &mut hasher)
            .ok()?;
    }
    Some(format!("{:x}", hasher.finalize()))
}

/// In a fixed order. Links to folders are not followed.
fn files_under(root: &Path, enters: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = folders.pop() {
        let mut entries = Vec::from_iter(folder.read_dir().into_iter().flatten().flatten());
        entries.sort_by_key(std::fs::DirEntry::file_name);
        for entry in entries {
            match entry.file_type().is_ok_and(|it| it.is_dir()) {
                true => folders.extend(Some(entry.path()).filter(|it| enters(it))),
                false => files.push(entry.path()),
            }
        }
    }
    files
}

impl Inputs {
    pub fn named_by(invocation: &Invocation) -> Inputs {
        let folders = invocation.values().filter(|it| it.is_dir()).map(Path::to_owned).collect();
        let mut inputs = Inputs { folders, ..Inputs::default() };
        invocation.values().for_each(|it| inputs.add(it));
        invocation.values().filter_map(Path::to_str).for_each(|it| inputs.add_word(it));
        if inputs.paths().any(|it| it.extension().is_some_and(|it| it == "cat")) {
            // Every model includes it without saying so.
            inputs.add_word("stdlib.cat");
        }
        inputs.named = inputs.files.len();
        inputs
    }

    /// The file that a word names in another way: as a model in a folder of `-I`, as in
    /// `--config=FILE`, or as `@FILE`, which holds more words.
    fn add_word(&mut self, word: &str) {
        if let Some(file) = word.strip_prefix('@').map(Path::new) {
            let before = self.files.len();
            self.add(file);
            if self.files.len() > before {
                for word in FileKind::List.read(file).unwrap_or_default().split_whitespace() {
                    self.add_word(word.trim_matches(['"', '\'']));
                }
            }
        } else if let Some((_, file)) = word.strip_prefix("--").and_then(|it| it.split_once('=')) {
            self.add(file.as_ref());
        } else if let Some(file) = simulator::find(&self.folders, word) {
            self.add(&file);
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    pub fn list(&self) -> Vec<Input> {
        let input = |(file, hash): (&Path, &String)| Input {
            file: file.to_string_lossy().into_owned(),
            sha256: hash.clone(),
        };
        let mut list = Vec::from_iter(self.paths().zip(&self.hashes).map(input));
        // Workers read in any order.
        list[self.named..].sort_by(|one, other| one.file.cmp(&other.file));
        list
    }

    /// Adds it if it is a file, and then those that it includes.
    pub fn add(&mut self, file: &Path) {
        let mut waiting = vec![file.to_owned()];
        while let Some(file) = waiting.pop() {
            let is_new =
                file.is_file() && file.canonicalize().is_ok_and(|it| self.known.insert(it));
            let Some(hash) = is_new.then(|| hash(&file)).flatten() else { continue };
            if file.extension().is_some_and(|own| INCLUDING.iter().any(|it| own == *it)) {
                let text = FileKind::Code.read(&file).unwrap_or_default();
                for name in text.lines().flat_map(|line| line.split('"').skip(1).step_by(2)) {
                    let folders = file
                        .parent()
                        .into_iter()
                        .chain([Path::new("")])
                        .chain(self.folders.iter().map(PathBuf::as_path));
                    waiting.extend(folders.map(|it| it.join(name)).filter(|it| it.is_file()));
                }
            }
            self.files.push(file);
            self.hashes.push(hash);
        }
    }

    /// The same for what the command reads, which may be a folder of tests.
    pub fn add_read(&mut self, path: &Path) {
        if !path.is_dir() {
            self.add(path);
        } else if path.canonicalize().is_ok_and(|it| self.known.insert(it))
            && let Some(hash) = hash(path)
        {
            self.files.push(path.to_owned());
            self.hashes.push(hash);
        }
    }

    /// The same for a file that a witness points into, unless it is the system's or a toolchain's.
    pub fn add_shown(&mut self, file: &Path) {
        let is_systems = ["/usr/include", "/usr/lib"].iter().any(|it| file.starts_with(it));
        if !is_systems && !file.components().any(|it| it.as_os_str() == "rustlib") {
            self.add(file);
        }
    }

    /// The sources, the manifests and the lock file of the workspace that a file is in.
    pub fn add_workspace(&mut self, source: &Path) {
        let source = std::path::absolute(source).unwrap_or_default();
        if let Some(root) = source.ancestors().find(|it| it.join("Cargo.lock").is_file()) {
            self.add_package(root);
        }
    }

    /// Those under an absolute path, and the manifests above it, from which it may inherit.
    pub fn add_package(&mut self, root: &Path) {
        if !self.known.insert(root.to_owned()) {
            return;
        }
        let name =
            |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let has_sources = |folder: &Path| {
            let name = name(folder);
            !name.starts_with('.') && name != "target" && !folder.join("CACHEDIR.TAG").exists()
        };
        let above = root.ancestors().skip(1).map(|it| it.join("Cargo.toml"));
        let here = std::env::current_dir().unwrap_or_default();
        for path in files_under(root, has_sources).into_iter().chain(above) {
            let name = name(&path);
            if name.ends_with(".rs") || name == "Cargo.toml" || name == "Cargo.lock" {
                self.add(path.strip_prefix(&here).unwrap_or(&path));
            }
        }
    }
}
