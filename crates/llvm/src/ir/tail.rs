//! The numbered metadata of a module, left in its file.
//!
//! It is most of a Rust program's IR, and a run reads a few thousand of its lines. LLVM prints it
//! last, one node on each line and by rising number, so a binary search finds each.

use memchr::memmem;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

const START: &[u8] = b"\n!0 = ";
/// In bytes: how much is read at a time of what comes before the metadata, and of the metadata.
const CHUNK: u64 = 1 << 18;
const PAGE: u64 = 1 << 11;

#[derive(Debug)]
pub struct Tail {
    file: Mutex<BufReader<File>>,
    /// Where it starts in the file.
    start: u64,
    /// In bytes, which are more than its nodes.
    pub size: u64,
    /// The lines that start in each page, or else the next line.
    pages: Vec<OnceLock<Box<str>>>,
    has_failed: AtomicBool,
}

impl Tail {
    /// The text before the metadata, and the rest. The file may be removed, but must not change.
    pub fn split(mut file: File) -> io::Result<(String, Tail)> {
        let length = file.metadata()?.len();
        let mut head = Vec::with_capacity(length as usize);
        loop {
            let seen = head.len().saturating_sub(START.len());
            if file.by_ref().take(CHUNK).read_to_end(&mut head)? == 0 {
                break;
            } else if let Some(place) = memmem::find(&head[seen..], START) {
                head.truncate(seen + place + 1);
                break;
            }
        }
        let start = head.len() as u64;
        let size = length.saturating_sub(start);
        let tail = Tail {
            file: Mutex::new(BufReader::with_capacity(PAGE as usize * 3 / 2, file)),
            start,
            size,
            pages: (0..size.div_ceil(PAGE)).map(|_| OnceLock::new()).collect(),
            has_failed: AtomicBool::new(false),
        };
        Ok((String::from_utf8(head).map_err(io::Error::other)?, tail))
    }

    /// The text of a node.
    pub fn node(&self, number: u32) -> Option<&str> {
        let (mut low, mut high) = (0, self.pages.len());
        while high - low > 1 {
            let middle = low.midpoint(high);
            match numbered(self.page(middle)) {
                Some((first, _)) if first <= number => low = middle,
                _ => high = middle,
            }
        }
        let lines = (low < high).then(|| self.page(low))?.lines();
        lines.filter_map(numbered).find(|line| line.0 == number).map(|line| line.1)
    }

    /// Reads all of it.
    pub fn append_to(self, text: &mut String) -> io::Result<()> {
        let mut file = self.file.into_inner().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.start))?;
        file.read_to_string(text).map(drop)
    }

    /// Whether a read has failed, so that nodes may seem to be missing.
    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    fn page(&self, index: usize) -> &str {
        self.pages[index].get_or_init(|| {
            let lines =
                self.read(index as u64).inspect_err(|_| self.has_failed.store(true, Relaxed));
            lines.unwrap_or_default().into()
        })
    }

    fn read(&self, index: u64) -> io::Result<String> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.start + index * PAGE - 1))?;
        let skipped = file.skip_until(b'\n')?;
        let mut lines = String::with_capacity(file.capacity());
        while file.read_line(&mut lines)? > 0 && skipped + lines.len() <= PAGE as usize {}
        Ok(lines)
    }
}

/// The number that a text starts to define, and what follows the `=`.
fn numbered(text: &str) -> Option<(u32, &str)> {
    let text = text.strip_prefix('!')?;
    let (number, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((number.parse().ok()?, rest.strip_prefix(" = ")?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    fn split(text: &str) -> (String, Tail) {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        file.rewind().unwrap();
        Tail::split(file).unwrap()
    }

    #[test]
    fn every_node_is_found_wherever_pages_and_chunks_end() {
        let node = |number: u32| {
            let length = if number % 400 == 7 { 3000 } else { number % 23 };
            format!("!{{!\"{}\"}}", "é".repeat(length as usize))
        };
        let lines = String::from_iter((0..2000).map(|it| format!("!{it} = {}\n", node(it))));
        for shift in 0..8 {
            let code = format!(";{}\n", " ".repeat(CHUNK as usize - shift));
            let (head, tail) = split(&format!("{code}{lines}"));
            assert!(head == code);
            assert!((0..2000).all(|number| tail.node(number) == Some(&node(number))));
            assert_eq!((tail.node(2000), tail.has_failed()), (None, false));
        }
    }

    #[test]
    fn a_module_without_metadata_is_read_whole() {
        let (head, tail) = split("declare void @f()\n");
        assert_eq!((&*head, tail.node(0)), ("declare void @f()\n", None));
    }
}
