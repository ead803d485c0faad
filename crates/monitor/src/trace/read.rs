//! Reading traces one after the other, each as soon as its last line is there.

use super::line::{self, Line};
use super::{Action, Operation, Trace};
use rustc_hash::FxHashMap;
use source::Diagnostic;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

/// The most bytes in a line.
const LONGEST_LINE: usize = 1 << 20;

/// The most lines of a trace. All that is made of its operations is counted in 32 bits.
const MOST_LINES: usize = 50_000_000;

/// After so many lines of a trace, the rest is measured before it is parsed.
const LONG_TRACE: usize = 1 << 18;

/// The traces of a file or a pipe.
pub struct Reader<R> {
    file: String,
    input: R,
    line: u32,
    text: Vec<u8>,
    /// How many bytes have been read, and the input again if it can be read at any place.
    offset: u64,
    ahead: Option<File>,
}

/// At least how many lines there are from an offset to the next `check`, up to a little over `most`.
fn lines_ahead(file: &File, mut offset: u64, most: usize) -> usize {
    const END: &[u8] = b"check";
    let (mut lines, mut chunk) = (0, vec![0; 1 << 18]);
    while lines <= most
        && let Ok(length @ 1..) = file.read_at(&mut chunk, offset)
    {
        // Chunks overlap, so that none cuts the word.
        let end = memchr::memmem::find(&chunk[..length], END);
        let taken = end.unwrap_or(length.min(chunk.len() - END.len()));
        lines += memchr::memchr_iter(b'\n', &chunk[..taken]).count();
        offset += taken as u64;
        if end.is_some() {
            break;
        }
    }
    lines
}

impl Reader<Box<dyn BufRead>> {
    /// Reads a file, in which a trace that is too long is refused without being parsed.
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let name = path.to_string_lossy();
        let file = File::open(path).map_err(|error| Diagnostic::unreadable(&name, &error))?;
        let ahead = file.try_clone().ok();
        let input: Box<dyn BufRead> = Box::new(BufReader::with_capacity(64 << 10, file));
        Ok(Reader { ahead, ..Reader::new(&name, input) })
    }
}

impl<R: BufRead> Reader<R> {
    /// `file` is how messages name the input.
    pub fn new(file: &str, input: R) -> Self {
        Reader { file: file.into(), input, line: 0, text: Vec::new(), offset: 0, ahead: None }
    }

    /// Nothing at the end of the input.
    fn next_line(&mut self) -> Result<Option<Line>, String> {
        self.line = self.line.saturating_add(1);
        self.text.clear();
        let mut bounded = self.input.by_ref().take(LONGEST_LINE as u64 + 1);
        match bounded.read_until(b'\n', &mut self.text) {
            Err(error) => Err(format!("cannot read: {error}")),
            Ok(0) => Ok(None),
            Ok(length) => {
                self.offset += length as u64;
                let text = source::unmarked(&self.text)?;
                // With such line ends, a comment would hide all that follows it.
                if text.trim_ascii_end().contains(&b'\r') {
                    return Err("a line ends in a bare carriage return; use LF or CRLF".into());
                }
                if length > LONGEST_LINE {
                    return Err(format!("the line has more than {LONGEST_LINE} bytes"));
                }
                line::parse(text, self.line).map(Some)
            }
        }
    }

    fn operations(&mut self) -> Result<Option<Vec<Operation>>, String> {
        let (mut operations, mut clocks) = (Vec::new(), FxHashMap::<u32, u64>::default());
        let mut lines = 0;
        while let Some(line) = self.next_line()? {
            lines += usize::from(!matches!(line, Line::Check));
            let ahead =
                self.ahead.as_ref().filter(|_| lines == LONG_TRACE && !matches!(line, Line::Check));
            if lines + ahead.map_or(0, |it| lines_ahead(it, self.offset, MOST_LINES)) > MOST_LINES {
                return Err(format!("the trace has more than {MOST_LINES} lines"));
            }
            let (mut operation, begin) = match line {
                Line::Blank => continue,
                Line::Check => return Ok(Some(operations)),
                Line::Operation(operation, begin) => (operation, begin),
            };
            if matches!(operation.action, Action::Sync | Action::Final) {
                operation.end = Operation::NEVER;
            } else if let Some(begin) = begin {
                operation.begin = begin;
                clocks.insert(operation.thread, begin);
            } else if let Some(&begin) = clocks.get(&operation.thread) {
                operation.begin = begin.min(operation.end);
            }
            operations.try_reserve(1).map_err(|_| "the trace does not fit in memory")?;
            operations.push(operation);
        }
        Ok(Some(operations).filter(|it| !it.is_empty()))
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Trace, Diagnostic>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match self.operations().transpose()? {
            Ok(operations) => Ok(Trace { file: self.file.clone(), operations }),
            Err(message) => Err(Diagnostic::at(&self.file, self.line, message)),
        })
    }
}
