//! Relations between events as bit matrices, which are bearable up to a few thousand events.

use crate::rows::{Shape, ones};
use crate::{EventId, EventSet};
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A binary relation on the events of an execution. Operands must be over equally many events.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Relation {
    shape: Shape,
    /// Row `a` has bit `b` set if `a` is related to `b`.
    words: Vec<u64>,
}

impl Relation {
    /// The empty relation on so many events.
    #[inline]
    #[expect(
        clippy::slow_vector_initialization,
        reason = "calloc passes by the cache of small blocks"
    )]
    pub fn new(events: usize) -> Self {
        let shape = Shape::new(events);
        let mut words = Vec::with_capacity(shape.words());
        words.resize(shape.words(), 0);
        Self { shape, words }
    }

    /// These pairs, on so many events.
    pub fn of(events: usize, pairs: impl IntoIterator<Item = (EventId, EventId)>) -> Self {
        let mut relation = Self::new(events);
        pairs.into_iter().for_each(|(from, to)| relation.insert(from, to));
        relation
    }

    /// The relation with these bits.
    pub fn from_words(shape: Shape, words: &[u64]) -> Self {
        assert_eq!(words.len(), shape.words());
        Self { shape, words: words.to_vec() }
    }

    /// `[set]`
    pub fn identity(events: usize, set: &EventSet) -> Self {
        Self::new(events).or_identity(set)
    }

    /// `from * to`
    pub fn product(events: usize, from: &EventSet, to: &EventSet) -> Self {
        let mut product = Self::new(events);
        from.iter().for_each(|from| product.insert_all(from, to));
        product
    }

    /// How many events it is over.
    #[inline]
    pub fn events(&self) -> usize {
        self.shape.events()
    }

    /// The bits, row by row.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The bits, to be changed. Those beyond the last event must stay clear.
    #[inline]
    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    #[inline]
    fn row(&self, from: usize) -> &[u64] {
        &self.words[from * self.shape.stride()..][..self.shape.stride()]
    }

    #[inline]
    fn row_mut(&mut self, from: usize) -> &mut [u64] {
        &mut self.words[from * self.shape.stride()..][..self.shape.stride()]
    }

    /// Relates `from` to `to`.
    #[inline]
    pub fn insert(&mut self, from: EventId, to: EventId) {
        let (word, bit) = self.shape.place(from.index(), to.index());
        self.words[word] |= bit;
    }

    /// Takes a pair out.
    #[inline]
    pub fn remove(&mut self, from: EventId, to: EventId) {
        let (word, bit) = self.shape.place(from.index(), to.index());
        self.words[word] &= !bit;
    }

    /// Relates `from` to every member of `to`.
    #[inline]
    pub fn insert_all(&mut self, from: EventId, to: &EventSet) {
        let row = self.row_mut(from.index());
        row.iter_mut().zip(&to.words).for_each(|(word, more)| *word |= more);
    }

    /// Whether `from` is related to `to`.
    #[inline]
    pub fn contains(&self, from: EventId, to: EventId) -> bool {
        self.shape.holds(&self.words, from.index(), to.index())
    }

    /// Whether it has no pair.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.chunks(16).all(|words| words.iter().fold(0, |all, word| all | word) == 0)
    }

    /// Whether `other` has all its pairs.
    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).fold(0, |all, (a, b)| all | a & !b) == 0
    }

    /// Whether `other` has none of its pairs.
    #[inline]
    pub fn is_disjoint(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).fold(0, |all, (a, b)| all | a & b) == 0
    }

    /// What `from` is related to, in rising order.
    #[inline]
    pub fn successors(&self, from: EventId) -> impl Iterator<Item = EventId> + '_ {
        ones(self.row(from.index())).map(|place| EventId(place as u32))
    }

    /// What `from` is related to.
    pub fn image(&self, from: EventId) -> EventSet {
        EventSet { words: self.row(from.index()).into() }
    }

    /// The pairs, in rising order.
    pub fn pairs(&self) -> impl Iterator<Item = (EventId, EventId)> + '_ {
        let events = (0..self.events() as u32).map(EventId);
        events.flat_map(|from| self.successors(from).map(move |to| (from, to)))
    }

    /// The events that are related to something.
    pub fn domain(&self) -> EventSet {
        let events = (0..self.events()).filter(|&from| self.row(from).iter().any(|&w| w != 0));
        EventSet::of(self.events(), events.map(|from| EventId(from as u32)))
    }

    /// The events that something is related to.
    pub fn range(&self) -> EventSet {
        let mut range = EventSet::new(self.events());
        let words = &mut range.words[..];
        for row in self.words.chunks_exact(self.shape.stride()) {
            words.iter_mut().zip(row).for_each(|(word, more)| *word |= more);
        }
        range
    }

    /// `[set] ; self`
    #[must_use]
    pub fn starting_in(&self, set: &EventSet) -> Self {
        let mut result = Self::new(self.events());
        for from in ones(&set.words) {
            result
                .row_mut(from)
                .iter_mut()
                .zip(self.row(from))
                .for_each(|(word, own)| *word |= own);
        }
        result
    }

    /// `self ; [set]`
    #[must_use]
    pub fn ending_in(mut self, set: &EventSet) -> Self {
        match set.words[..] {
            [kept] => self.words.iter_mut().for_each(|word| *word &= kept),
            [low, high] => {
                let rows = self.words.as_chunks_mut::<2>().0;
                rows.iter_mut().for_each(|row| *row = [row[0] & low, row[1] & high]);
            }
            _ => self.words.iter_mut().zip(set.words.iter().cycle()).for_each(|(w, k)| *w &= k),
        }
        self
    }

    /// `self ∪ [set]`
    #[must_use]
    pub fn or_identity(mut self, set: &EventSet) -> Self {
        set.iter().for_each(|event| self.insert(event, event));
        self
    }

    /// `self ; next`
    #[must_use]
    pub fn then(&self, next: &Self) -> Self {
        let mut result = Self::new(self.events());
        self.shape.compose(&mut result.words, &self.words, &next.words);
        result
    }

    /// `self⁺`
    #[must_use]
    pub fn closure(mut self) -> Self {
        self.shape.close(&mut self.words);
        self
    }

    /// `self⁻¹`
    #[must_use]
    pub fn inverse(&self) -> Self {
        let mut result = Self::new(self.events());
        self.shape.invert(&mut result.words, &self.words);
        result
    }

    /// Whether no event is related to itself.
    pub fn is_irreflexive(&self) -> bool {
        self.shape.is_irreflexive(&self.words)
    }

    /// Whether `self ; next` is irreflexive. It costs one look for each pair of `self`.
    pub fn never_returns_by(&self, next: &Self) -> bool {
        self.pairs().all(|(from, to)| !next.contains(to, from))
    }

    /// Whether no event reaches itself.
    pub fn is_acyclic(&self) -> bool {
        self.shape.is_acyclic(&self.words)
    }

    #[inline]
    fn combine(&mut self, other: &Self, how: impl Fn(u64, u64) -> u64) {
        debug_assert_eq!(self.shape, other.shape);
        self.words
            .iter_mut()
            .zip(&other.words)
            .for_each(|(word, other)| *word = how(*word, *other));
    }
}

impl BitOrAssign<&Relation> for Relation {
    #[inline]
    fn bitor_assign(&mut self, other: &Relation) {
        self.combine(other, |left, right| left | right);
    }
}

impl BitOr<&Relation> for Relation {
    type Output = Relation;

    #[inline]
    fn bitor(mut self, other: &Relation) -> Relation {
        self |= other;
        self
    }
}

impl BitAnd<&Relation> for Relation {
    type Output = Relation;

    #[inline]
    fn bitand(mut self, other: &Relation) -> Relation {
        self.combine(other, |left, right| left & right);
        self
    }
}

impl Sub<&Relation> for Relation {
    type Output = Relation;

    #[inline]
    fn sub(mut self, other: &Relation) -> Relation {
        self.combine(other, |left, right| left & !right);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On both sides of each change of representation.
    const SIZES: [u32; 5] = [3, 63, 64, 65, 200];

    fn path(events: u32) -> Relation {
        let mut path = Relation::new(events as usize);
        (1..events).for_each(|to| path.insert(EventId(to - 1), EventId(to)));
        path
    }

    fn holds_exactly(relation: &Relation, expected: impl Fn(u32, u32) -> bool) {
        let events = relation.events() as u32;
        for from in 0..events {
            let wanted = (0..events).filter(|&to| expected(from, to)).map(EventId);
            assert!(relation.successors(EventId(from)).eq(wanted), "row {from} of {events}");
        }
    }

    #[test]
    fn composition_and_closure_follow_a_path() {
        for events in SIZES {
            let path = path(events);
            holds_exactly(&path.then(&path), |from, to| to == from + 2);
            holds_exactly(&path.clone().closure(), |from, to| from < to);
            holds_exactly(&(path.clone().closure() - &path), |from, to| from + 1 < to);
            assert_eq!(path.clone().closure() & &path, path);
        }
    }

    #[test]
    fn one_pair_backwards_makes_a_cycle() {
        for events in SIZES {
            let mut back = Relation::new(events as usize);
            back.insert(EventId(events - 1), EventId(0));
            assert!(path(events).is_acyclic() && back.is_acyclic());
            assert!(back.never_returns_by(&path(events)));
            assert!(!back.never_returns_by(&path(events).closure()));
            let ring = path(events) | &back;
            assert!(ring.is_irreflexive() && !ring.is_acyclic());
            assert!(!ring.closure().is_irreflexive());
        }
    }

    #[test]
    fn sets_restrict_either_side() {
        for events in SIZES {
            let mut even = EventSet::new(events as usize);
            (0..events).step_by(2).for_each(|event| even.insert(EventId(event)));
            let order = path(events).closure();
            holds_exactly(&order.starting_in(&even), |from, to| from < to && from % 2 == 0);
            holds_exactly(&order.ending_in(&even), |from, to| from < to && to % 2 == 0);
        }
    }

    #[test]
    fn no_events_make_no_cycle() {
        let none = Relation::new(0);
        assert!(none.then(&none).ending_in(&EventSet::new(0)).closure().is_acyclic());
    }
}
