//! What all workers must agree on. A search that outgrows its layout starts again.

use graph::ThreadId;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The parent and the ordinal of each thread after the main one.
    spawns: Vec<(ThreadId, u32)>,
    /// The *cells*, by first and last address: ranges whose plain accesses are events. They do not
    /// overlap.
    cells: BTreeMap<u64, u64>,
}

/// What a layout lacks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Growth {
    /// A number for this child of this thread.
    Thread(ThreadId, u32),
    /// Cells that cover these bytes, and end where they do.
    Cells(Range<u64>),
}

impl Layout {
    pub fn child(&self, parent: ThreadId, ordinal: u32) -> Option<ThreadId> {
        let place = self.spawns.iter().position(|&spawn| spawn == (parent, ordinal))?;
        Some(ThreadId(place as u8 + 1))
    }

    pub fn threads(&self) -> usize {
        self.spawns.len() + 1
    }

    pub fn has_cells(&self) -> bool {
        !self.cells.is_empty()
    }

    /// The lowest cell that overlaps some bytes.
    #[inline]
    pub fn cell_in(&self, bytes: Range<u64>) -> Option<Range<u64>> {
        if self.cells.is_empty() || bytes.is_empty() {
            return None;
        }
        let around = self.cells.range(..=bytes.start).next_back().filter(|it| *it.1 > bytes.start);
        around.or_else(|| self.cells.range(bytes).next()).map(|(&start, &end)| start..end)
    }

    pub fn grow(&mut self, growth: Growth) {
        match growth {
            Growth::Thread(parent, ordinal) => self.spawns.push((parent, ordinal)),
            Growth::Cells(mut bytes) => {
                self.cut(bytes.start);
                self.cut(bytes.end);
                while !bytes.is_empty() {
                    let next = self.cell_in(bytes.clone()).unwrap_or(bytes.end..bytes.end);
                    if bytes.start < next.start {
                        self.cells.insert(bytes.start, next.start);
                    }
                    bytes.start = next.end;
                }
            }
        }
    }

    fn cut(&mut self, at: u64) {
        if let Some(cell) = self.cell_in(at..at + 1).filter(|cell| cell.start < at) {
            self.cells.extend([(cell.start, at), (at, cell.end)]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_cells_fill_the_gaps_and_split_the_old_ones() {
        let mut layout = Layout::default();
        [8..16, 20..24, 12..32].map(Growth::Cells).into_iter().for_each(|it| layout.grow(it));
        let cells = Vec::from_iter(layout.cells.clone());
        assert_eq!(cells, [(8, 12), (12, 16), (16, 20), (20, 24), (24, 32)]);
        assert_eq!(layout.cell_in(0..9), Some(8..12));
        assert_eq!(layout.cell_in(32..40), None);
    }
}
