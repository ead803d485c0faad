//! The format of every file of a long run.
//!
//! A first line names the kind and the version, as in `weakmem checkpoint 1`. A second has the SHA-256
//! of the rest, which is CBOR. A file is written beside its place and then moved there, so a reader
//! sees the old one or the new one.

use crate::about;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};
use source::{Diagnostic, FileKind};
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// It covers the shapes of the stored types, and the order of moves that gives units their meaning.
const VERSION: u32 = 1;

/// Neither of the first two lines is longer.
const LINE_BYTES: u64 = 80;

/// Under the general checker, each helper of a helper is four levels deeper.
const MOST_NESTING: usize = 1 << 13;

/// How a file that is being written ends, and how many random letters come before that.
const DRAFT: &str = ".part";
const RANDOM_BYTES: usize = 6;

#[derive(Clone, Copy)]
pub enum Kind {
    Checkpoint,
    Plan,
    Unit,
    Result,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Checkpoint => "checkpoint",
            Kind::Plan => "plan",
            Kind::Unit => "unit",
            Kind::Result => "result",
        }
    }
}

/// A SHA-256, in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest(String);

impl Digest {
    /// That of a value, as it would be stored.
    pub fn of(value: &impl Serialize) -> Self {
        let mut hasher = Sha256::new();
        ciborium::into_writer(value, &mut hasher).expect("it is plain data");
        Self(format!("{:x}", hasher.finalize()))
    }

    fn of_bytes(bytes: &[u8]) -> Self {
        Self(format!("{:x}", Sha256::digest(bytes)))
    }

    /// Enough of it for a name.
    pub fn short(&self) -> &str {
        &self.0[..12]
    }
}

/// Writes a file whole and durably, or leaves it as it was.
pub fn write(path: &Path, kind: Kind, value: &impl Serialize) -> Result<(), Diagnostic> {
    let mut body = Vec::new();
    ciborium::into_writer(value, &mut body).expect("it is plain data");
    let head = format!("weakmem {} {VERSION}\n{}\n", kind.name(), Digest::of_bytes(&body).0);
    replace(path, &[head.as_bytes(), &body]).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => about(path, "cannot write it: its folder does not exist"),
        cause => about(path, format!("cannot write it: {cause}")),
    })
}

fn replace(path: &Path, parts: &[&[u8]]) -> io::Result<()> {
    // A link is followed, and stays.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut draft = tempfile::Builder::new()
        .prefix(&draft_prefix(&path))
        .rand_bytes(RANDOM_BYTES)
        .suffix(DRAFT)
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
    parts.iter().try_for_each(|part| draft.write_all(part))?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    // Some network file systems cannot sync a folder, and need not.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

fn draft_prefix(path: &Path) -> OsString {
    OsString::from_iter([".".as_ref(), path.file_name().unwrap_or_default(), ".".as_ref()])
}

/// Removes what a killed process had begun to write in place of this file.
pub fn remove_drafts(path: &Path) {
    let Ok(path) = path.canonicalize().or_else(|_| std::path::absolute(path)) else { return };
    let (prefix, entries) = (draft_prefix(&path), path.parent().map(fs::read_dir));
    for entry in entries.into_iter().flatten().flatten().flatten() {
        let name = entry.file_name();
        let rest = name.as_encoded_bytes().strip_prefix(prefix.as_encoded_bytes());
        let random = rest.and_then(|rest| rest.strip_suffix(DRAFT.as_bytes()));
        if random.is_some_and(|random| random.len() == RANDOM_BYTES) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// `None` if there is no such file.
pub fn read<T: DeserializeOwned>(path: &Path, kind: Kind) -> Result<Option<T>, Diagnostic> {
    let (name, unreadable) =
        (kind.name(), |it: io::Error| Diagnostic::unreadable(&path.to_string_lossy(), &it));
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Ok(it) if !it.is_file() => {
            return Err(about(path, format!("a {name} must be a plain file")));
        }
        _ => {}
    }
    let mut file = BufReader::new(FileKind::Stored.open(path)?.0);
    let mut line = || {
        let mut line = Vec::new();
        file.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).map_err(unreadable)?;
        Ok(String::from_utf8_lossy(&line).into_owned())
    };
    let (first, digest, start) = (line()?, line()?, format!("weakmem {name} "));
    let damaged = || about(path, format!("this {name} is truncated or damaged"));
    if first.is_empty() {
        return Err(about(path, format!("this file is empty, and so no {name}")));
    }
    let Some(version) = first.strip_prefix(&start) else {
        let foreign = || about(path, format!("this file is no {name} of weakmem"));
        return Err(if start.starts_with(&first) { damaged() } else { foreign() });
    };
    match version.strip_suffix('\n').and_then(|it| it.parse::<u32>().ok()) {
        Some(VERSION) => {}
        Some(later) if later > VERSION => {
            let message = format!("this {name} has format {later}, which needs a later weakmem");
            return Err(about(path, message));
        }
        _ => return Err(damaged()),
    }
    let mut body = Vec::new();
    file.read_to_end(&mut body).map_err(unreadable)?;
    if digest.trim_end() != Digest::of_bytes(&body).0 {
        return Err(damaged());
    }
    let value = ciborium::de::from_reader_with_recursion_limit(&body[..], MOST_NESTING);
    value.map(Some).map_err(|error| match error {
        ciborium::de::Error::RecursionLimitExceeded => {
            about(path, source::TooDeep(MOST_NESTING as u32).to_string())
        }
        _ => damaged(),
    })
}
