//! What each event is, in the terms that the axioms use.

use graph::{Access, Event, EventId, Execution, Kind, Mode, Order, Source};
use std::ops::Range;

/// The events with their places.
pub(crate) fn numbered(
    execution: &Execution,
) -> impl DoubleEndedIterator<Item = (EventId, &Event)> {
    execution.events.iter().enumerate().map(|(place, event)| (EventId(place as u32), event))
}

/// How many rows a table indexed by thread needs.
pub(crate) fn thread_count(execution: &Execution) -> usize {
    let highest = execution.events.iter().map(|event| match event.kind {
        Kind::Spawn(other) | Kind::Join(other) => other.max(event.thread),
        _ => event.thread,
    });
    highest.max().map_or(0, |thread| thread.index() + 1)
}

/// Whether two ranges of bytes share one.
pub(crate) fn overlap(left: &Range<u64>, right: &Range<u64>) -> bool {
    left.start < right.end && right.start < left.end
}

/// The classes of events.
pub(crate) trait Classify {
    /// The access and its order, if it is an atomic one.
    fn atomic(&self) -> Option<(&Access, Order)>;
    /// The memory that it accesses, allocates or frees.
    fn bytes(&self) -> Option<Range<u64>>;
    /// Where it read from, if it is an atomic read.
    fn sources(&self) -> &[Source];
    fn is_fence(&self) -> bool;
    /// An atomic access that only reads. A failed compare-and-swap is one.
    fn is_load(&self) -> bool;
    /// A compare-and-swap that stores nothing.
    fn is_attempt(&self) -> bool;
    fn is_sc(&self) -> bool;
    fn acquires(&self) -> bool;
    fn releases(&self) -> bool;
    /// Whether RC11's SC axiom sees it.
    fn counts_for_psc(&self) -> bool;
    /// Whether both are atomic accesses, and they overlap.
    fn same_location(&self, other: &Self) -> bool;
    /// Under TSO: a store that may wait in the buffer while later loads go ahead.
    fn is_buffered(&self) -> bool;
    /// Under TSO: whether it empties the buffer.
    fn drains(&self) -> bool;
}

impl Classify for Event {
    #[inline]
    fn atomic(&self) -> Option<(&Access, Order)> {
        match &self.kind {
            Kind::Access(access @ Access { mode: Mode::Atomic(order), .. }) => {
                Some((access, *order))
            }
            _ => None,
        }
    }

    #[inline]
    fn bytes(&self) -> Option<Range<u64>> {
        match self.kind {
            Kind::Access(Access { address, size, .. })
            | Kind::Allocate { address, size }
            | Kind::Free { address, size }
            // A block of no bytes can still be freed twice.
            | Kind::Retire { address, size } => Some(address.0..address.0.saturating_add(size.max(1))),
            _ => None,
        }
    }

    #[inline]
    fn sources(&self) -> &[Source] {
        self.atomic().and_then(|(access, _)| access.read.as_ref()).map_or(&[], |read| &read.sources)
    }

    #[inline]
    fn is_fence(&self) -> bool {
        matches!(self.kind, Kind::Fence(_))
    }

    #[inline]
    fn is_load(&self) -> bool {
        self.atomic().is_some_and(|(access, _)| access.written.is_none())
    }

    #[inline]
    fn is_attempt(&self) -> bool {
        let read = self.atomic().and_then(|(access, _)| access.read.as_ref());
        self.is_load() && read.is_some_and(|read| read.expected.is_some())
    }

    #[inline]
    fn is_sc(&self) -> bool {
        matches!(self.kind, Kind::Fence(Order::SeqCst))
            || matches!(self.atomic(), Some((_, Order::SeqCst)))
    }

    #[inline]
    fn acquires(&self) -> bool {
        matches!(self.kind, Kind::Fence(order) if order.acquires())
            || self
                .atomic()
                .is_some_and(|(access, order)| access.read.is_some() && order.acquires())
    }

    #[inline]
    fn releases(&self) -> bool {
        matches!(self.kind, Kind::Fence(order) if order.releases())
            || self
                .atomic()
                .is_some_and(|(access, order)| access.written.is_some() && order.releases())
    }

    #[inline]
    fn counts_for_psc(&self) -> bool {
        !matches!(
            self.kind,
            Kind::Allocate { .. } | Kind::Free { .. } | Kind::Retire { .. } | Kind::Output(_)
        )
    }

    #[inline]
    fn same_location(&self, other: &Self) -> bool {
        self.atomic().is_some()
            && other.atomic().is_some()
            && self.bytes().zip(other.bytes()).is_some_and(|(own, other)| overlap(&own, &other))
    }

    #[inline]
    fn is_buffered(&self) -> bool {
        self.atomic().is_some_and(|(access, order)| access.read.is_none() && order != Order::SeqCst)
    }

    #[inline]
    fn drains(&self) -> bool {
        match self.kind {
            Kind::Start | Kind::End | Kind::Spawn(_) | Kind::Join(_) => true,
            Kind::Fence(order) => order == Order::SeqCst,
            _ if self.is_load() => self.is_attempt(),
            _ => self.atomic().is_some() && !self.is_buffered(),
        }
    }
}

/// Each `Spawn` with its thread's `Start`, and each `End` with a `Join` of its thread.
pub(crate) fn thread_edges(execution: &Execution, mut edge: impl FnMut(EventId, EventId)) {
    let mut latest: smallvec::SmallVec<[Option<EventId>; 8]> =
        smallvec::smallvec![None; thread_count(execution)];
    for (id, event) in numbered(execution) {
        let from = match event.kind {
            Kind::Spawn(child) => {
                latest[child.index()] = Some(id);
                None
            }
            Kind::End => {
                latest[event.thread.index()] = Some(id);
                None
            }
            Kind::Start => latest[event.thread.index()],
            Kind::Join(child) => latest[child.index()],
            _ => None,
        };
        if let Some(from) = from {
            edge(from, id);
        }
    }
}
