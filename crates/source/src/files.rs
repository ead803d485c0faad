//! The one way to read a user's file.
//!
//! The size of a regular file is checked before any of it is read. A pipe or a device has none, so
//! it is read up to a lower limit. docs/limits.md states these numbers.

use crate::Diagnostic;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// The most bytes that are taken from a pipe or a device, which may never end.
const MOST_PIPED: u64 = 256 * MIB;

/// What a file holds, which decides how large it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Textual LLVM IR.
    Ir,
    /// C, C++, Rust or Verilog, which another program has to compile.
    Code,
    /// A litmus test, or a template for some.
    Litmus,
    /// A cat or bell file.
    Cat,
    /// A `.def` file.
    Macros,
    /// A `.cfg` file.
    Configuration,
    /// Names of files, of tests or of arguments.
    List,
    /// A program in RMM.
    Rmm,
    /// A proof that `prove` has saved.
    Certificate,
    /// A microarchitecture in µspec.
    Uarch,
    /// A `.test` file.
    UarchTest,
    /// A `DESIGN.toml`.
    Description,
    /// A transition system.
    Btor2,
    /// A protocol.
    Murphi,
    /// The table of a mapping.
    Mapping,
    /// What a harness has printed.
    Log,
    /// What `--report` has written.
    Report,
    /// A checkpoint, or a plan, unit or result of a cluster.
    Stored,
}

impl FileKind {
    /// What messages call it, and its most bytes.
    const fn row(self) -> (&'static str, u64) {
        match self {
            Self::Ir => ("LLVM IR", 4 * GIB),
            Self::Code => ("a source file", 256 * MIB),
            Self::Litmus => ("a litmus test", 64 * MIB),
            Self::Cat => ("a cat model", 16 * MIB),
            Self::Macros => ("a macro file", 64 * MIB),
            Self::Configuration => ("a configuration", 64 * MIB),
            Self::List => ("a list", 256 * MIB),
            Self::Rmm => ("a program in RMM", 16 * MIB),
            Self::Certificate => ("a certificate", 4 * GIB),
            Self::Uarch => ("a design in µspec", 64 * MIB),
            Self::UarchTest => ("a .test file", 64 * MIB),
            Self::Description => ("the description of a design", MIB),
            Self::Btor2 => ("BTOR2", 256 * MIB),
            Self::Murphi => ("a protocol in Murphi", MIB),
            Self::Mapping => ("a mapping", MIB),
            Self::Log => ("a log", 256 * MIB),
            Self::Report => ("a report", 4 * GIB),
            Self::Stored => ("a file of a long run", 16 * GIB),
        }
    }

    /// The size of the largest file of this kind. Files that include each other share it.
    pub const fn most_bytes(self) -> u64 {
        self.row().1
    }

    /// The text of a file, as [`Self::text`] gives it.
    ///
    /// # Errors
    /// It cannot be read, is too large, or is in UTF-16.
    pub fn read(self, path: &Path) -> Result<String, Diagnostic> {
        self.text(&path.to_string_lossy(), self.read_bytes(path)?)
    }

    /// A file as it is, for a reader that writes it back or takes no text.
    ///
    /// # Errors
    /// It cannot be read, or is too large.
    pub fn read_bytes(self, path: &Path) -> Result<Vec<u8>, Diagnostic> {
        let (file, size) = self.open(path)?;
        self.drain(&path.to_string_lossy(), file, size)
    }

    /// The text of a pipe. `name` is for messages.
    ///
    /// # Errors
    /// As for [`Self::read`].
    pub fn read_piped(self, name: &str, pipe: impl Read) -> Result<String, Diagnostic> {
        self.text(name, self.drain(name, pipe, None)?)
    }

    /// A file for a reader that takes it in parts, and its size if it is a regular one.
    ///
    /// # Errors
    /// It cannot be opened, or is too large.
    pub fn open(self, path: &Path) -> Result<(File, Option<u64>), Diagnostic> {
        let name = &path.to_string_lossy();
        let file = File::open(path).map_err(|it| Diagnostic::unreadable(name, &it))?;
        let metadata = file.metadata().map_err(|it| Diagnostic::unreadable(name, &it))?;
        let size = metadata.is_file().then_some(metadata.len());
        self.check_size(name, size.unwrap_or(0)).map(|()| (file, size))
    }

    /// Bytes as text: UTF-8 without a byte order mark, in which a CR alone has become LF. Bytes of
    /// another encoding become U+FFFD, so they do no harm in a comment.
    ///
    /// # Errors
    /// They are too many, or in UTF-16.
    pub fn text(self, name: &str, mut bytes: Vec<u8>) -> Result<String, Diagnostic> {
        self.check_size(name, bytes.len() as u64)?;
        let kept = unmarked(&bytes).map_err(|cause| Diagnostic::at(name, 1, cause))?.len();
        bytes.drain(..bytes.len() - kept);
        if bytes.contains(&b'\r') {
            for at in 0..bytes.len() {
                if bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n') {
                    bytes[at] = b'\n';
                }
            }
        }
        // The first saves a copy of text that is valid.
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned()))
    }

    /// For a parser that a program may call with text of its own: that without a byte order mark.
    ///
    /// # Errors
    /// It is too large.
    pub fn admit<'t>(self, name: &str, text: &'t str) -> Result<&'t str, Diagnostic> {
        self.check_size(name, text.len() as u64).map(|()| without_mark(text))
    }

    /// Refuses a size past the limit.
    ///
    /// # Errors
    /// It is past it.
    pub fn check_size(self, name: &str, size: u64) -> Result<(), Diagnostic> {
        if size > self.most_bytes() { Err(self.too_large(name, "it is")) } else { Ok(()) }
    }

    fn too_large(self, name: &str, subject: &str) -> Diagnostic {
        let (what, most) = self.row();
        let message = format!("{subject} larger than {}, the limit for {what}", spelled(most));
        Diagnostic::at(name, 0, message)
    }

    fn drain(
        self,
        name: &str,
        mut input: impl Read,
        size: Option<u64>,
    ) -> Result<Vec<u8>, Diagnostic> {
        let most = self.most_bytes().min(size.map_or(MOST_PIPED, |_| u64::MAX));
        let mut bytes = Vec::new();
        // Pages that are never written cost nothing, and growing could take twice the limit.
        let room = usize::try_from(size.unwrap_or(most) + 1).unwrap_or(usize::MAX);
        let reserved = bytes.try_reserve_exact(room).map_err(io::Error::from);
        reserved
            .and_then(|()| input.by_ref().take(most + 1).read_to_end(&mut bytes))
            .map_err(|it| Diagnostic::unreadable(name, &it))?;
        self.check_size(name, bytes.len() as u64)?;
        if bytes.len() as u64 > most {
            let message = format!("it is larger than {}, the limit for a pipe", spelled(most));
            return Err(Diagnostic::at(name, 0, message));
        }
        bytes.shrink_to_fit();
        Ok(bytes)
    }
}

fn spelled(size: u64) -> String {
    if size < GIB { format!("{} MiB", size / MIB) } else { format!("{} GiB", size / GIB) }
}

/// Counts files that include each other, each as often as it is read. Ten files that each name the
/// next ten times are ten billion.
#[derive(Clone, Debug)]
pub struct Includes {
    kind: FileKind,
    most_files: usize,
    files: usize,
    bytes: u64,
}

impl Includes {
    /// None is read yet.
    pub const fn new(kind: FileKind, most_files: usize) -> Self {
        Self { kind, most_files, files: 0, bytes: 0 }
    }

    /// Counts one more.
    ///
    /// # Errors
    /// They are now too many, or too large together.
    pub fn add(&mut self, name: &str, text: &str) -> Result<(), Diagnostic> {
        self.files += 1;
        self.bytes += text.len() as u64;
        if self.files > self.most_files {
            let (most, what) = (self.most_files, self.kind.row().0);
            let message = format!(
                "with this one, more than {most} files are read, counting repeats, which is the \
                 limit for {what}"
            );
            Err(Diagnostic::at(name, 0, message))
        } else if self.bytes > self.kind.most_bytes() {
            Err(self.kind.too_large(name, "with this one, the files are"))
        } else {
            Ok(())
        }
    }
}

/// The start of a text without UTF-8's byte order mark.
///
/// # Errors
/// It is in UTF-16, of which a parser could only name some odd character.
pub fn unmarked(bytes: &[u8]) -> Result<&[u8], &'static str> {
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => Ok(rest),
        [0xff, 0xfe, ..]
        | [0xfe, 0xff, ..]
        | [1..=127, 0, 1..=127, 0, ..]
        | [0, 1..=127, 0, 1..=127, ..] => Err("the file is in UTF-16: save it as UTF-8"),
        _ => Ok(bytes),
    }
}

/// The same of what is text already.
pub fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The lines of a source file, to quote some of them. `None` unless it is a regular file: a `#line`
/// directive can name anything, and a pipe or a device might never end.
pub fn quotable_lines(path: &Path) -> Option<impl Iterator<Item = String> + use<>> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
    Some(lines.flat_map(|line| {
        let line = String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(&line));
        Vec::from_iter(without_mark(&line).split('\r').map(|it| it.trim_end().to_owned()))
    }))
}
