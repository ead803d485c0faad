//! Reading traces one after the other, each as soon as its last line is there.

use super::line::{self, Line};
use super::{Action, Operation, Trace};
use rustc_hash::FxHashMap;
use source::Diagnostic;
use std::io::{BufRead, Read};

/// The most bytes in a line.
const LONGEST_LINE: usize = 1 << 20;

/// The most operations in a trace. All that is made of them is counted in 32 bits.
const MOST_OPERATIONS: usize = 50_000_000;

/// The traces of a file or a pipe.
pub struct Reader<R> {
    file: String,
    input: R,
    line: u32,
    text: Vec<u8>,
}

impl<R: BufRead> Reader<R> {
    /// `file` is how messages name the input.
    pub fn new(file: &str, input: R) -> Self {
        Reader { file: file.into(), input, line: 0, text: Vec::new() }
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
        while let Some(line) = self.next_line()? {
            let (mut operation, begin) = match line {
                Line::Blank => continue,
                Line::Check => return Ok(Some(operations)),
                Line::Operation(operation, begin) => (operation, begin),
            };
            if operations.len() == MOST_OPERATIONS {
                return Err(format!("the trace has more than {MOST_OPERATIONS} operations"));
            }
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
