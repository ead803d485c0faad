//! From the files, folders and lists on the command line to the tests, in order.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use weakmem::Diagnostic;
use weakmem::simulator::{depend_on, read};

/// A test's file, or why a folder or a list gave none.
pub type Input = Result<PathBuf, Diagnostic>;

/// Lists that name each other many times could stand for more tests than memory holds.
const MOST_TESTS: usize = 10_000_000;

/// With no path, the names come from standard input, as in herd7.
pub fn of_command_line(paths: &[PathBuf]) -> Result<Vec<Input>, Diagnostic> {
    let mut finder = Finder::new(&["litmus"]);
    if paths.is_empty() && !io::stdin().is_terminal() {
        let names = io::read_to_string(io::stdin())
            .map_err(|error| Diagnostic::new(format!("cannot read standard input: {error}")))?;
        if names.lines().any(|line| line.trim_start().starts_with('{') && !Path::new(line).exists())
        {
            return Err(Diagnostic::new(
                "standard input is a list of files, and this looks like a test; \
                 name its file, or /dev/stdin",
            ));
        }
        finder.add_lines(&names, Path::new(""));
    }
    match finder.finish(paths)? {
        found if found.is_empty() => Err(Diagnostic::new(
            "no test is named; the usage is weakmem litmus [OPTIONS] FILE|FOLDER|@LIST...",
        )),
        found => Ok(found),
    }
}

/// Of a folder, these are the files with one of the endings.
pub fn with_endings(paths: &[PathBuf], endings: &'static [&str]) -> Result<Vec<Input>, Diagnostic> {
    Finder::new(endings).finish(paths)
}

struct Finder {
    endings: &'static [&'static str],
    found: Vec<Input>,
    /// The lists that are being read, by their canonical paths.
    open: Vec<PathBuf>,
}

impl Finder {
    fn new(endings: &'static [&str]) -> Finder {
        Finder { endings, found: Vec::new(), open: Vec::new() }
    }

    fn finish(mut self, paths: &[PathBuf]) -> Result<Vec<Input>, Diagnostic> {
        paths.iter().for_each(|path| self.add(path));
        if self.found.len() > MOST_TESTS {
            return Err(Diagnostic::new(format!("more than {MOST_TESTS} tests are named")));
        }
        Ok(self.found)
    }

    fn add(&mut self, path: &Path) {
        if self.found.len() > MOST_TESTS {
            return;
        }
        let before = self.found.len();
        let result = if let Some(list) = as_list(path) {
            self.add_list(list)
        } else if path.is_dir() {
            depend_on(path);
            self.add_folder(path)
        } else {
            return self.found.push(Ok(path.to_owned()));
        };
        match result {
            Err(error) => self.found.push(Err(error)),
            Ok(()) if self.found.len() == before => {
                let message = format!("there is no .{} file in it", self.endings.join(" or ."));
                self.found.push(Err(about(path, &message)));
            }
            Ok(()) => {}
        }
    }

    fn add_list(&mut self, list: &Path) -> Result<(), Diagnostic> {
        let text = read(list)?;
        let identity = list.canonicalize().unwrap_or_else(|_| list.to_owned());
        if self.open.contains(&identity) {
            return Err(about(list, "the list names itself"));
        }
        self.open.push(identity);
        self.add_lines(&text, list.parent().unwrap_or(Path::new("")));
        self.open.pop();
        Ok(())
    }

    fn add_lines(&mut self, text: &str, folder: &Path) {
        let names =
            text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        names.for_each(|name| self.add(&folder.join(name)));
    }

    /// Links to folders are not followed, since they can lead in a circle.
    fn add_folder(&mut self, folder: &Path) -> Result<(), Diagnostic> {
        let entry = |entry: io::Result<std::fs::DirEntry>| {
            entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?.is_dir())))
        };
        let entries = folder.read_dir().and_then(|entries| entries.map(entry).collect());
        let mut entries: Vec<_> =
            entries.map_err(|error| about(folder, &format!("cannot list it: {error}")))?;
        entries.sort_unstable();
        for (name, is_folder) in entries {
            let path = folder.join(name);
            if is_folder {
                self.add_folder(&path).unwrap_or_else(|error| self.found.push(Err(error)));
            } else if path
                .extension()
                .is_some_and(|own| self.endings.iter().any(|it| own.eq_ignore_ascii_case(it)))
            {
                self.found.push(Ok(path));
            }
        }
        Ok(())
    }
}

/// In herd7 a list is a file whose own name starts with `@`. If there is no such file, `@PATH` is
/// the list at `PATH`.
fn as_list(path: &Path) -> Option<&Path> {
    match path.to_str().and_then(|text| text.strip_prefix('@')).map(Path::new) {
        Some(rest) if !path.exists() && rest.exists() => Some(rest),
        _ => path.file_name()?.as_encoded_bytes().starts_with(b"@").then_some(path),
    }
}

fn about(path: &Path, message: &str) -> Diagnostic {
    Diagnostic::at(path.to_string_lossy(), 0, message)
}
