//! The scratch stack: the small locals that have begun in a stretch. Most end in it too, and leave
//! no trace.

use crate::memory::Contents;
use graph::Address;
use std::ops::Range;

/// The largest local that is kept here, in bytes.
const SMALL_LOCAL: u64 = 2048;

struct Local {
    base: Address,
    size: u64,
    words: Range<usize>,
}

#[derive(Default)]
pub struct Scratch {
    /// In rising order.
    locals: Vec<Local>,
    pub words: Vec<Contents>,
}

impl Scratch {
    /// Takes a new local, if it fits.
    pub fn begin(&mut self, base: Address, size: u64) -> bool {
        let fits = size <= SMALL_LOCAL && base.0.is_multiple_of(8);
        if fits {
            let words = self.words.len()..self.words.len() + size.div_ceil(8) as usize;
            self.words.resize(words.end, Contents { value: 0, undefined: u64::MAX });
            self.locals.push(Local { base, size, words });
        }
        fits
    }

    /// Ends a local, if it is here.
    pub fn end(&mut self, base: Address) -> bool {
        let found = self.locals.binary_search_by_key(&base, |local| local.base);
        if let Ok(index) = found {
            self.locals.remove(index);
            self.words.truncate(self.locals.last().map_or(0, |top| top.words.end));
        }
        found.is_ok()
    }

    /// The index of the word that holds `address`, if the access is here.
    #[inline]
    pub fn find(&self, address: Address, size: u8) -> Option<usize> {
        let above = self.locals.first().is_some_and(|lowest| lowest.base <= address);
        let below = above.then(|| self.locals.partition_point(|local| local.base <= address))?;
        let local = &self.locals[below - 1];
        let offset = address.0 - local.base.0;
        (offset.saturating_add(size.into()) <= local.size)
            .then(|| local.words.start + (offset / 8) as usize)
    }

    /// Each with its size and its words.
    pub fn locals(&self) -> impl Iterator<Item = (Address, u64, &[Contents])> {
        self.locals.iter().map(|it| (it.base, it.size, &self.words[it.words.clone()]))
    }
}
