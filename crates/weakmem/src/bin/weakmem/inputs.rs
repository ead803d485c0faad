//! From the files, folders and lists on the command line to the tests, in order.

use source::{Includes, Nesting};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use weakmem::simulator::{depend_on, read};
use weakmem::{Diagnostic, FileKind};

/// A test's file, or why a folder or a list gave none.
pub type Input = Result<PathBuf, Diagnostic>;

/// Lists that name each other many times could stand for more tests than memory holds.
const MOST_TESTS: usize = 10_000_000;

/// How deep lists nest, and how many are read.
const DEEPEST: u32 = 64;
const MOST_LISTS: usize = 20_000;

/// No system has a longer path.
const LONGEST_NAME: usize = 4096;

const STANDARD_INPUT: &str = "<standard input>";

/// With no path, the names come from standard input, as in herd7.
pub fn of_command_line(paths: &[PathBuf]) -> Result<Vec<Input>, Diagnostic> {
    let mut lists = Lists::new();
    if paths.is_empty() && !io::stdin().is_terminal() {
        let names = FileKind::List.read_piped(STANDARD_INPUT, io::stdin())?;
        if names.lines().any(|line| line.trim_start().starts_with('{') && !Path::new(line).exists())
        {
            return Err(Diagnostic::new(
                "standard input is a list of files, and this looks like a test; \
                 name its file, or /dev/stdin",
            ));
        }
        lists.add_lines(STANDARD_INPUT.as_ref(), &names, Nesting::new(DEEPEST))?;
    }
    match lists.finish(paths, &["litmus"])? {
        found if found.is_empty() => Err(Diagnostic::new(
            "no test is named; the usage is weakmem litmus [OPTIONS] FILE|FOLDER|@LIST...",
        )),
        found => Ok(found),
    }
}

/// Of a folder, these are the files with one of the endings.
pub fn with_endings(paths: &[PathBuf], endings: &'static [&str]) -> Result<Vec<Input>, Diagnostic> {
    Lists::new().finish(paths, endings)
}

/// What the command line and its lists name, in order.
enum Entry {
    Given(Input),
    /// Lines of a list, and the folder that they start from.
    Names(PathBuf, String),
}

/// Reads all lists before it looks at any test, so that it soon knows if they are too many.
struct Lists {
    entries: Vec<Entry>,
    names: usize,
    includes: Includes,
    /// The lists that are being read, by their canonical paths.
    open: Vec<PathBuf>,
}

fn check_count(tests: usize) -> Result<(), Diagnostic> {
    if tests > MOST_TESTS {
        return Err(Diagnostic::new(format!("more than {MOST_TESTS} tests are named")));
    }
    Ok(())
}

impl Lists {
    fn new() -> Lists {
        let includes = Includes::new(FileKind::List, MOST_LISTS);
        Lists { entries: Vec::new(), names: 0, includes, open: Vec::new() }
    }

    fn finish(
        mut self,
        paths: &[PathBuf],
        endings: &'static [&str],
    ) -> Result<Vec<Input>, Diagnostic> {
        for path in paths {
            match as_list(path) {
                Some(list) => self.add_list(list, Nesting::new(DEEPEST))?,
                None => self.entries.push(Entry::Given(Ok(path.clone()))),
            }
        }
        let mut finder = Finder { endings, found: Vec::new() };
        for entry in self.entries {
            match entry {
                Entry::Given(Ok(path)) => finder.add(path)?,
                Entry::Given(refusal) => finder.found.push(refusal),
                Entry::Names(folder, names) => {
                    names.lines().try_for_each(|it| finder.add(folder.join(it)))?
                }
            }
        }
        Ok(finder.found)
    }

    /// One that cannot be read costs no other test its answer. One past a limit ends the run.
    fn add_list(&mut self, list: &Path, nesting: Nesting) -> Result<(), Diagnostic> {
        let inside = nesting.inside().map_err(|it| about(list, &it.to_string()))?;
        let identity = list.canonicalize().unwrap_or_else(|_| list.to_owned());
        let text = match self.open.contains(&identity) {
            true => Err(about(list, "the list names itself")),
            false => read(FileKind::List, list),
        };
        self.includes.add(&list.to_string_lossy(), text.as_deref().unwrap_or_default())?;
        let before = self.names;
        if let Ok(text) = &text {
            self.open.push(identity);
            self.add_lines(list, text, inside)?;
            self.open.pop();
        }
        let refusal = text
            .err()
            .or_else(|| (self.names == before).then(|| about(list, "the list names no test")));
        self.entries.extend(refusal.map(|it| Entry::Given(Err(it))));
        Ok(())
    }

    fn add_lines(&mut self, list: &Path, text: &str, nesting: Nesting) -> Result<(), Diagnostic> {
        let (folder, mut names) = (list.parent().unwrap_or(Path::new("")), String::new());
        let lines = (1..).zip(text.lines().map(str::trim));
        for (line, name) in lines.filter(|it| !it.1.is_empty() && !it.1.starts_with('#')) {
            self.names += 1;
            check_count(self.names)?;
            if name.len() > LONGEST_NAME {
                let message = format!("a name has at most {LONGEST_NAME} bytes");
                return Err(Diagnostic::at(list.to_string_lossy(), line, message));
            }
            let path = name.contains('@').then(|| folder.join(name));
            if let Some(inner) = path.as_deref().and_then(as_list) {
                self.entries.push(Entry::Names(folder.into(), std::mem::take(&mut names)));
                self.add_list(inner, nesting)?;
            } else {
                names.extend([name, "\n"]);
            }
        }
        self.entries.push(Entry::Names(folder.into(), names));
        Ok(())
    }
}

struct Finder {
    endings: &'static [&'static str],
    found: Vec<Input>,
}

impl Finder {
    /// A test, or a folder of some.
    fn add(&mut self, path: PathBuf) -> Result<(), Diagnostic> {
        let before = self.found.len();
        if path.is_dir() {
            depend_on(&path);
            self.add_folder(&path).unwrap_or_else(|error| self.found.push(Err(error)));
            if self.found.len() == before {
                let message = format!("there is no .{} file in it", self.endings.join(" or ."));
                self.found.push(Err(about(&path, &message)));
            }
        } else {
            self.found.push(Ok(path));
        }
        check_count(self.found.len())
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
