//! The files that a command writes.

use crate::Diagnostic;
use std::fs::Permissions;
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub fn are_same(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// A new text, beside the file that it is to replace. A device or a pipe has none.
struct Draft(Option<(NamedTempFile, PathBuf)>);

impl Draft {
    fn new(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Draft> {
        let old = path.metadata().ok();
        if old.as_ref().is_some_and(|it| !it.is_file()) {
            return write(&mut BufWriter::new(std::fs::File::create(path)?)).map(|()| Draft(None));
        }
        // A link is followed, and stays.
        let path = if old.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        let permissions = old.as_ref().map_or(Permissions::from_mode(0o666), |it| it.permissions());
        let new = tempfile::Builder::new()
            .permissions(permissions)
            .tempfile_in(path.parent().unwrap_or(&path))?;
        if let Some(old) = old {
            // Only root can give a file away, and some file systems have no owners or modes.
            let _ = fchown(&new, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(&new, None, Some(old.gid())));
            // The umask has cut those that it was made with.
            let _ = new.as_file().set_permissions(old.permissions());
        }
        let mut new = BufWriter::new(new);
        write(&mut new)?;
        Ok(Draft(Some((new.into_inner()?, path))))
    }

    fn commit(self) -> io::Result<()> {
        let Some((new, path)) = self.0 else { return Ok(()) };
        new.persist(path)?;
        Ok(())
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
        kind => kind.to_string(),
    };
    Diagnostic::at(path.display().to_string(), 0, format!("cannot write it: {cause}"))
}

/// Writes a file whole, or leaves it as it was.
pub fn save(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    Draft::new(path, write).and_then(Draft::commit).map_err(|it| cannot_write(path, &it))
}

/// Saves the user's sources, unless one is read-only. None is replaced before all are written, and
/// an error says which have been.
pub fn save_sources(texts: &[(&Path, &[u8])]) -> Result<(), Diagnostic> {
    let failure = |path: &Path, error: io::Error, saved: &[(&Path, &[u8])]| {
        let saved = Vec::from_iter(saved.iter().map(|it| it.0.display().to_string()));
        let mut failure = cannot_write(path, &error);
        if !saved.is_empty() {
            failure.message += &format!(". Already changed: {}", saved.join(", "));
        } else if texts.len() > 1 {
            failure.message += ", so nothing was written";
        }
        failure
    };
    let mut drafts = Vec::new();
    for &(path, text) in texts {
        if path.metadata().is_ok_and(|it| it.is_file() && it.permissions().readonly()) {
            let message = "it is read-only, so nothing was written";
            return Err(Diagnostic::at(path.display().to_string(), 0, message));
        }
        drafts.push(
            Draft::new(path, |file| file.write_all(text)).map_err(|it| failure(path, it, &[]))?,
        );
    }
    for (index, draft) in drafts.into_iter().enumerate() {
        draft.commit().map_err(|it| failure(texts[index].0, it, &texts[..index]))?;
    }
    Ok(())
}

/// Refuses an output that would replace a file of another kind: one that does not begin with `start`.
pub fn guard(path: &Path, option: &str, start: &str) -> Result<(), Diagnostic> {
    let mut head = Vec::new();
    if path.is_file() {
        // A file that cannot be read cannot be judged, and saving it tells the cause.
        let _ = std::fs::File::open(path)
            .and_then(|it| it.take(start.len() as u64).read_to_end(&mut head));
    }
    if start.as_bytes().starts_with(&head) {
        return Ok(());
    }
    Err(Diagnostic::at(
        path.to_string_lossy(),
        0,
        format!("{option} would replace this file, which is of another kind"),
    ))
}
