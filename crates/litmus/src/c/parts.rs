//! The events of pieces of a statement, and the order between them.
//!
//! C leaves the operands of an expression unordered. So two events of one statement are in `po`
//! only if a chain of `iico` leads from one to the other.

use super::code::{Mode, Order};
use super::run::Run;
use crate::machine::{Data, Events, Link, Role, Tag, Thread};
use crate::{Access, Size, TermId, Value};

/// The sets of a test in C, besides those of every dialect and those of the bell file.
#[rustfmt::skip]
pub(super) const SETS: &[&str] = &[
    "A", "NA", "RMW", "ATTEMPT", "annot",
    "RLX", "CON", "ACQ", "REL", "ACQ_REL", "SC",
    "LK", "LKR", "LKW", "LS", "LF", "UL", "RL", "RU",
];

const IICO: &[Link] = &[Link::Data, Link::Control];

/// What a value is for. A store's data and its address are told apart by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    Data,
    /// Also a condition.
    Address,
}

/// A piece of a statement that has run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub value: Data,
    pub events: Events,
}

impl Part {
    /// A piece whose events all give it its value.
    pub fn single(value: Data) -> Part {
        Part { value, events: value.from }
    }
}

impl Order {
    /// Its set, and how pictures name a read, a write, an update and a fence that have it.
    fn names(self) -> (&'static str, [&'static str; 4]) {
        match self {
            Order::Relaxed => ("RLX", ["R(Rlx)", "W(Rlx)", "RMW(Rlx)", "F(Rlx)"]),
            Order::Consume => ("CON", ["R(Con)", "W(Con)", "RMW(Con)", "F(Con)"]),
            Order::Acquire => ("ACQ", ["R(Acq)", "W(Acq)", "RMW(Acq)", "F(Acq)"]),
            Order::Release => ("REL", ["R(Rel)", "W(Rel)", "RMW(Rel)", "F(Rel)"]),
            Order::AcquireRelease => ("ACQ_REL", ["R(AR)", "W(AR)", "RMW(AR)", "F(AR)"]),
            Order::SequentiallyConsistent => ("SC", ["R(Sc)", "W(Sc)", "RMW(Sc)", "F(Sc)"]),
        }
    }
}

/// The events that have a mode, in the order of [`Order::names`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Read,
    Write,
    Update,
    Fence,
}

/// Whether an access is one half of a read-modify-write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pairing {
    Alone,
    Half,
    /// The read of a compare-and-swap that fails. The kernel's counts as a half.
    Attempt {
        is_half: bool,
    },
}

/// Making events.
impl Run<'_, '_> {
    /// Gives the events that `make` makes their sets and their text.
    fn with_mode(
        &mut self,
        (kind, mode, pairing): (Kind, &Mode, Pairing),
        make: impl FnOnce(&mut Self, &Tag) -> Data,
    ) -> Part {
        let mut sets = smallvec::SmallVec::<[&str; 4]>::new();
        let mut text = ["R", "W", "RMW", "F"][kind as usize];
        match mode {
            Mode::Order(order) => {
                let (set, texts) = order.names();
                text = texts[kind as usize];
                sets.push(set);
                sets.extend((kind != Kind::Fence).then_some("A"));
            }
            Mode::Tags(tags) if !tags.is_empty() => sets.push("annot"),
            _ => {}
        }
        let atomic = matches!(pairing, Pairing::Half | Pairing::Attempt { is_half: true });
        sets.extend(matches!(pairing, Pairing::Attempt { .. }).then_some("ATTEMPT"));
        sets.extend((atomic || kind == Kind::Update).then_some("RMW"));
        let value = make(self, &Tag { text, sets: &sets, atomic });
        self.add_tags(value.from, mode);
        Part::single(value)
    }

    fn add_tags(&mut self, events: Events, mode: &Mode) {
        if let Mode::Tags(tags) = mode {
            let tags = tags.iter().map(|tag| self.tags[tag.0 as usize]);
            self.thread.edit(events, |event| crate::bell::add_tags(event, tags.clone()));
        }
    }

    pub fn read(&mut self, address: Data, mode: &Mode, pairing: Pairing, used: Use) -> Part {
        let read = self.with_mode((Kind::Read, mode, pairing), |run, tag| {
            run.thread.load(address, Size::Word, tag)
        });
        self.used_as(read, used)
    }

    /// Its value is the one that it writes.
    pub fn write(&mut self, address: Data, value: Data, mode: &Mode, pairing: Pairing) -> Part {
        self.with_mode((Kind::Write, mode, pairing), |run, tag| {
            value.flowing_from(run.thread.store(address, value, Size::Word, tag))
        })
    }

    /// One event that reads and writes. Its value is the old one.
    pub fn update(
        &mut self,
        address: Data,
        mode: &Mode,
        change: impl FnOnce(&mut Thread, Data) -> Data,
    ) -> Part {
        self.with_mode((Kind::Update, mode, Pairing::Alone), |run, tag| {
            run.thread.update(address, Size::Word, tag, change)
        })
    }

    /// No value flows from a fence.
    pub fn fence(&mut self, mode: &Mode) -> Part {
        let fence = self.with_mode((Kind::Fence, mode, Pairing::Alone), |run, tag| {
            let event = run.thread.fence(tag);
            run.thread.integer(0).flowing_from(event)
        });
        Part { value: fence.value.detached(), ..fence }
    }

    /// An operation on a lock, with the value 0. Dependencies start at it if it `loads`.
    pub fn lock_event(&mut self, address: Data, loads: bool, tag: &Tag) -> Part {
        let access = Access { address: self.lock_address(address), ..Access::default() };
        let event = self.thread.event(Role::Addressed { loads }, tag, access);
        self.thread.link(Link::Data, address.from, event);
        Part::single(self.thread.integer(0).flowing_from(event))
    }

    /// Its value is `value`, or else 0.
    pub fn srcu_event(&mut self, address: Data, value: Option<Data>, mode: &Mode) -> Part {
        let (address, compared) = (self.lock_address(address), value.map(|value| value.term));
        let access = Access { address, value: compared, ..Access::default() };
        let event = self.thread.event(Role::Marker, &Tag::new("SRCU", &[]), access);
        self.add_tags(event, mode);
        Part::single(value.unwrap_or_else(|| self.thread.integer(0)).flowing_from(event))
    }

    /// herd7 would take all locks whose parameters were forgotten for one lock, at address 0.
    fn lock_address(&mut self, address: Data) -> Option<TermId> {
        if let Some(Value::Integer(_)) = self.thread.known(address) {
            self.thread.refuse_non_pointer("this lock is not a pointer", address);
            return None;
        }
        Some(address.term)
    }

    pub fn used_as(&mut self, part: Part, used: Use) -> Part {
        if used == Use::Data {
            self.thread.data_port(part.events);
        }
        part
    }
}

/// Putting parts together.
impl Run<'_, '_> {
    /// The value of a part, flowing from its events that are last in `iico`.
    pub fn once_finished(&mut self, part: Part) -> Data {
        part.value.flowing_from(self.thread.last_of(part.events, IICO))
    }

    /// `user` comes after `source` in `iico_data`, and has the value.
    pub fn feed(&mut self, source: Part, user: Part) -> Part {
        let first = self.thread.first_of(user.events, &[Link::Data]);
        self.thread.link(Link::Data, source.value.from, first);
        Part { events: self.thread.union(source.events, user.events), ..user }
    }

    /// `later` comes after `earlier` in `iico_ctrl`, and has the value.
    pub fn before(&mut self, earlier: Part, later: Part) -> Part {
        let (last, first) = (self.once_finished(earlier), self.thread.first_of(later.events, IICO));
        self.thread.link(Link::Control, last.from, first);
        Part { events: self.thread.union(earlier.events, later.events), ..later }
    }

    /// The part with a constant for its value, which flows from the same events.
    pub fn giving(&mut self, part: Part, number: i64) -> Part {
        Part { value: self.thread.integer(number).flowing_from(part.value.from), ..part }
    }

    /// All events since a mark, with a value.
    pub fn since(&mut self, mark: usize, value: Data) -> Part {
        Part { value, events: self.thread.since(mark) }
    }
}
