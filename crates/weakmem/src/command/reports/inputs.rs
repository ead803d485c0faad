//! The files that a run depends on, each with a hash of its bytes.

use super::Invocation;
use report::saved::Input;
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The languages that name other files in double quotes: cat, µspec, a design and its Verilog.
const INCLUDING: [&str; 9] = ["cat", "bell", "uarch", "toml", "v", "sv", "vh", "svh", "m"];

#[derive(Debug, Default)]
pub struct Inputs {
    files: Vec<PathBuf>,
    /// By file.
    hashes: Vec<String>,
    /// Their canonical paths.
    known: HashSet<PathBuf>,
    /// Where else a name in quotes is looked for.
    folders: Vec<PathBuf>,
}

/// Only of a regular file: reading a pipe would take its text from the command.
pub fn hash(file: &Path) -> Option<String> {
    let mut hasher = Sha256::new();
    std::io::copy(&mut file.is_file().then(|| std::fs::File::open(file))?.ok()?, &mut hasher)
        .ok()?;
    Some(format!("{:x}", hasher.finalize()))
}

impl Inputs {
    pub fn named_by(invocation: &Invocation) -> Inputs {
        let folders = invocation.values().filter(|it| it.is_dir()).map(Path::to_owned).collect();
        let mut inputs = Inputs { folders, ..Inputs::default() };
        invocation.values().for_each(|it| inputs.add(it));
        inputs
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(PathBuf::as_path)
    }

    pub fn list(&self) -> Vec<Input> {
        let input = |(file, hash): (&Path, &String)| Input {
            file: file.to_string_lossy().into_owned(),
            sha256: hash.clone(),
        };
        self.paths().zip(&self.hashes).map(input).collect()
    }

    /// Adds it if it is a file, and then those that it includes.
    pub fn add(&mut self, file: &Path) {
        let mut waiting = vec![file.to_owned()];
        while let Some(file) = waiting.pop() {
            let is_new = file.canonicalize().is_ok_and(|it| self.known.insert(it));
            let Some(hash) = is_new.then(|| hash(&file)).flatten() else { continue };
            if file.extension().is_some_and(|own| INCLUDING.iter().any(|it| own == *it)) {
                let text = std::fs::read(&file).unwrap_or_default();
                let text = String::from_utf8_lossy(&text);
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
        let Some(root) = source.ancestors().find(|it| it.join("Cargo.lock").is_file()) else {
            return;
        };
        if !self.known.insert(root.to_owned()) {
            return;
        }
        let (here, mut folders) =
            (std::env::current_dir().unwrap_or_default(), vec![root.to_owned()]);
        while let Some(folder) = folders.pop() {
            let mut entries = Vec::from_iter(folder.read_dir().into_iter().flatten().flatten());
            entries.sort_by_key(std::fs::DirEntry::file_name);
            for entry in entries {
                let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
                let is_built = name == "target" || path.join("CACHEDIR.TAG").exists();
                if entry.file_type().is_ok_and(|it| it.is_dir())
                    && !name.starts_with('.')
                    && !is_built
                {
                    folders.push(path);
                } else if name.ends_with(".rs") || name == "Cargo.toml" || name == "Cargo.lock" {
                    self.add(path.strip_prefix(&here).unwrap_or(&path));
                }
            }
        }
    }
}
