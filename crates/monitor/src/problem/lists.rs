//! A list for each index, all in one array.

use index_vec::Idx;
use std::marker::PhantomData;

pub(crate) struct Lists<I, T> {
    starts: Vec<u32>,
    items: Vec<T>,
    index: PhantomData<I>,
}

impl<I: Idx, T: Copy> Lists<I, T> {
    /// Each list keeps the order of its pairs.
    pub fn new(count: usize, pairs: impl DoubleEndedIterator<Item = (I, T)> + Clone) -> Self {
        let mut starts = vec![0u32; count + 1];
        pairs.clone().for_each(|(index, _)| starts[index.index()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = pairs.clone().next().map_or_else(Vec::new, |it| vec![it.1; total as usize]);
        pairs.rev().for_each(|(index, item)| {
            starts[index.index()] -= 1;
            items[starts[index.index()] as usize] = item;
        });
        Lists { starts, items, index: PhantomData }
    }
}

impl<I: Idx, T> std::ops::Index<I> for Lists<I, T> {
    type Output = [T];

    #[inline]
    fn index(&self, index: I) -> &[T] {
        &self.items[self.starts[index.index()] as usize..self.starts[index.index() + 1] as usize]
    }
}
