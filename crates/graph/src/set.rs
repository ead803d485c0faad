//! Sets of events as bit vectors.

use crate::EventId;
use crate::rows::{Shape, ones};
use smallvec::SmallVec;
use std::ops::{BitAnd, BitOr, Sub};

const BITS: usize = u64::BITS as usize;

/// Some of the events of an execution. It is as long as a row of a relation over them.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventSet {
    pub(crate) words: SmallVec<[u64; 2]>,
}

impl Clone for EventSet {
    #[inline]
    fn clone(&self) -> Self {
        Self { words: SmallVec::from_slice(&self.words) }
    }
}

impl EventSet {
    /// None of so many events.
    #[inline]
    pub fn new(events: usize) -> Self {
        let words = match Shape::new(events).stride() {
            stride @ ..=2 => SmallVec::from_buf_and_len([0; 2], stride),
            stride => SmallVec::from_vec(vec![0; stride]),
        };
        Self { words }
    }

    /// These, of so many events.
    pub fn of(events: usize, members: impl IntoIterator<Item = EventId>) -> Self {
        let mut set = Self::new(events);
        members.into_iter().for_each(|event| set.insert(event));
        set
    }

    /// All of so many events.
    pub fn all(events: usize) -> Self {
        Self::of(events, (0..events as u32).map(EventId))
    }

    /// The bits.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Adds an event.
    #[inline]
    pub fn insert(&mut self, event: EventId) {
        self.words[event.index() / BITS] |= 1 << (event.index() % BITS);
    }

    /// Takes an event out.
    #[inline]
    pub fn remove(&mut self, event: EventId) {
        self.words[event.index() / BITS] &= !(1 << (event.index() % BITS));
    }

    /// Whether the event is a member.
    #[inline]
    pub fn contains(&self, event: EventId) -> bool {
        self.words[event.index() / BITS] >> (event.index() % BITS) & 1 != 0
    }

    /// Whether it has no member.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// How many members it has.
    #[inline]
    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The members, in rising order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = EventId> + '_ {
        ones(&self.words).map(|place| EventId(place as u32))
    }

    #[inline]
    fn combine(mut self, other: &Self, how: impl Fn(u64, u64) -> u64) -> Self {
        self.words.iter_mut().zip(&other.words).for_each(|(a, b)| *a = how(*a, *b));
        self
    }
}

impl BitOr<&EventSet> for EventSet {
    type Output = EventSet;

    #[inline]
    fn bitor(self, other: &EventSet) -> EventSet {
        self.combine(other, |a, b| a | b)
    }
}

impl BitAnd<&EventSet> for EventSet {
    type Output = EventSet;

    #[inline]
    fn bitand(self, other: &EventSet) -> EventSet {
        self.combine(other, |a, b| a & b)
    }
}

impl Sub<&EventSet> for EventSet {
    type Output = EventSet;

    #[inline]
    fn sub(self, other: &EventSet) -> EventSet {
        self.combine(other, |a, b| a & !b)
    }
}
