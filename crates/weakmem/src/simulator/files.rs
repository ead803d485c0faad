//! Finding and reading the files of a run.

use litmus::Test;
use source::{Diagnostic, FileKind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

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

/// The text of a file on which the answer depends.
///
/// # Errors
/// As for [`FileKind::read`].
pub fn read(kind: FileKind, path: &Path) -> Result<String, Diagnostic> {
    depend_on(path);
    kind.read(path)
}

/// Reads and parses a test.
///
/// # Errors
/// The file cannot be read, or is no litmus test.
pub fn read_test(path: &Path) -> Result<Test, Diagnostic> {
    Test::parse(&path.to_string_lossy(), &read(FileKind::Litmus, path)?)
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
