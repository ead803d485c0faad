//! Reading a user's files, places in them, and messages about them.
//!
//! `files` turns a path into text, within a limit for each kind of file. `bounds` has the guards that
//! parsers share. Depends on no other crate of the workspace.

mod bounds;
mod files;

pub use bounds::{MOST_TOKENS, Nesting, Recursive, TooDeep, check_tokens};
pub use files::{FileKind, Includes, quotable_lines, unmarked, without_mark};

use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::{fmt, io};

/// A longer line of a message keeps only so many bytes at each end. No path is longer.
const LONGEST_LINE: usize = 4096;
const KEPT: usize = 160;

/// A handle for a place in the checked program. The front end that made it turns it into a
/// [`Location`] on demand, so debug information is read only for what gets shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site(pub u32);

impl Site {
    /// Code with no source of its own, such as the modelled C library.
    pub const NONE: Site = Site(u32::MAX);
}

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The path, as the user or the compiler spelled it.
    pub file: String,
    /// Counted from 1; 0 stands for the file as a whole.
    pub line: u32,
    /// The enclosing function, where it is known.
    pub function: Option<String>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.file),
            line => write!(f, "{}:{line}", self.file),
        }
    }
}

/// Why an input was refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// Where the cause is, if it is in a file.
    pub location: Option<Location>,
    /// The cause, and the way out where there is one.
    pub message: String,
}

impl Diagnostic {
    /// A message about no file in particular.
    pub fn new(message: impl Into<String>) -> Self {
        Self { location: None, message: abridged(message.into()) }
    }

    /// A message about a line of a file, or about the whole file if `line` is 0.
    pub fn at(file: impl Into<String>, line: u32, message: impl Into<String>) -> Self {
        let location = Location { file: abridged(file.into()), line, function: None };
        Self { location: Some(location), ..Self::new(message) }
    }

    /// The message for a file that the system does not give.
    pub fn unreadable(file: &str, error: &io::Error) -> Self {
        Self::at(file, 0, format!("cannot read it: {error}"))
    }
}

/// A message may quote a word of the input, which can be as long as its file.
fn abridged(text: String) -> String {
    if text.len() <= LONGEST_LINE {
        return text;
    }
    let lines = text.split_inclusive('\n').map(|line| {
        if line.len() <= LONGEST_LINE {
            return Cow::from(line);
        }
        let boundary = |from: usize| (from..).find(|&at| line.is_char_boundary(at)).unwrap_or(from);
        Cow::from(format!("{}...{}", &line[..boundary(KEPT)], &line[boundary(line.len() - KEPT)..]))
    });
    lines.collect()
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{location}: {}", self.message),
            None => write!(f, "{}", self.message),
        }
    }
}

impl std::error::Error for Diagnostic {}
