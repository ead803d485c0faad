//! Finding and reading the files of a run.

use litmus::Test;
use source::Diagnostic;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// The largest test, list, macro file or configuration file.
const SIZE_LIMIT: usize = 64 << 20;

type Observer = Box<dyn Fn(&Path) + Send + Sync>;

/// Files are found deep inside the workers, by rules that only the readers know.
static OBSERVER: OnceLock<Observer> = OnceLock::new();

/// Has `observer` told of each test, list and model that this process reads from now on.
pub(crate) fn observe(observer: Observer) {
    OBSERVER.get_or_init(|| observer);
}

/// Says that the answer depends on this file, or on which tests this folder has.
pub fn depend_on(path: &Path) {
    if let Some(observer) = OBSERVER.get() {
        observer(path);
    }
}

/// The same for all the files of a model. Built-in ones have names in angle brackets.
pub(crate) fn depend_on_model(syntax: &cat::Syntax) {
    let files = syntax.files.iter().filter(|it| !it.path.starts_with('<'));
    files.for_each(|it| depend_on(it.path.as_ref()));
}

/// The text of a file, without a byte order mark.
///
/// # Errors
/// The file cannot be read, or is too large.
pub fn read(path: &Path) -> Result<String, Diagnostic> {
    depend_on(path);
    read_output(path)
}

/// The same for a file that the command is about to replace, on which its answer does not depend.
///
/// # Errors
/// As for [`read`].
pub fn read_output(path: &Path) -> Result<String, Diagnostic> {
    let refuse = |message| Diagnostic::at(path.to_string_lossy(), 0, message);
    let mut bytes = Vec::with_capacity(4 << 10);
    std::fs::File::open(path)
        .and_then(|file| file.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| refuse(format!("cannot read it: {error}")))?;
    if bytes.len() > SIZE_LIMIT {
        return Err(refuse(format!("the file is larger than {} MiB", SIZE_LIMIT >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

/// Reads and parses a test.
///
/// # Errors
/// The file cannot be read, or is no litmus test.
pub fn read_test(path: &Path) -> Result<Test, Diagnostic> {
    Test::parse(&path.to_string_lossy(), &read(path)?)
}

/// Looks for a file in the current folder, and then in `folders`. As in herd7, a name that starts
/// with `./` or `../` is only looked for in the current one.
pub fn find(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    let name = Path::new(name);
    let folders = if name.starts_with(".") || name.starts_with("..") { &[] } else { folders };
    let places =
        [name.to_owned()].into_iter().chain(folders.iter().map(|folder| folder.join(name)));
    places.into_iter().find(|path| path.metadata().is_ok_and(|file| !file.is_dir()))
}
