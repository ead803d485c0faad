//! The program with a marker at each place, compiled once; and the orders in it that can be varied.

use crate::blame;
use crate::code::flow::{Follower, Marked, Sink};
use crate::code::varied::{Marker, Markers, Variation, Varied};
use crate::code::{self, Deed, Role};
use crate::orders::{self, Orders};
use crate::sources::Sources;
use crate::text::{Form, Place, Written};
use bytecode::FunctionId;
use graph::Order;
use llvm::{Language, Mapped};
use rustc_hash::FxHashSet;
use source::{Diagnostic, Location, Site};
use std::collections::BTreeSet;
use std::ops::BitAnd;

/// One order of the source that can be varied, however often it is compiled or run.
#[derive(Clone, Debug)]
pub struct Slot {
    /// The index of its place, and which of that one's orders it is.
    pub place: (usize, usize),
    /// As it is written. A gap is a relaxed fence.
    pub initial: Order,
    /// Those that the language allows there.
    pub legal: Orders,
    pub kind: Kind,
    /// What it is known to govern.
    pub sinks: Vec<Sink>,
    /// It may govern more than that, or in another way, so no execution tells of another order here.
    pub is_opaque: bool,
    /// The slots whose order must be no lower than this failure order, in C's numbering.
    pub successes: Vec<usize>,
    /// Those that it is in.
    pub functions: Vec<FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Access,
    /// If it is a statement of its own, relaxing it removes it.
    Fence {
        is_removable: bool,
    },
    /// Within so many loops.
    Gap {
        loops: u32,
    },
}

impl Slot {
    pub fn weight(&self, order: Order) -> u32 {
        orders::weight(order, self.kind != Kind::Access)
    }

    fn number(&self) -> usize {
        number(self.place.0) + self.place.1
    }
}

/// That of a place's first marker.
pub fn number(place: usize) -> usize {
    2 * place
}

/// The orders that all of some sinks take.
fn legal_at(sinks: &[Sink], takes_relaxed_fence: bool) -> Orders {
    let own = sinks.iter().filter(|it| !it.is_derived).map(|sink| match sink.role {
        Role::Load | Role::Failure => Orders::READING,
        Role::Store => Orders::WRITING,
        Role::Fence if !takes_relaxed_fence => !Orders::only(Order::Relaxed),
        Role::Fence | Role::Update => Orders::ANY,
    });
    own.fold(Orders::ANY, BitAnd::bitand)
}

/// `None` if the marker has no one order, or that governs nothing.
fn slot(
    place: (usize, usize),
    form: &Form,
    language: Language,
    marked: Marked,
    strays: &[Sink],
) -> Option<Slot> {
    let Marked { orders, sites, functions, flow } = marked;
    let successes = Vec::new();
    if let Form::Gap(gap) = form {
        let sink = |site| Sink { site, role: Role::Fence, via: None, is_derived: false };
        let (kind, sinks) = (Kind::Gap { loops: gap.loops }, sites.into_iter().map(sink).collect());
        return Some(Slot {
            place,
            initial: Order::Relaxed,
            legal: Orders::ANY,
            kind,
            sinks,
            is_opaque: false,
            successes,
            functions,
        });
    }
    let initial = (*orders.first()?).filter(|&first| orders.iter().all(|&it| it == Some(first)))?;
    let is_removable = matches!(form, Form::Written(Written { fence: Some(_), .. }));
    let is_fence = flow.sinks.iter().any(|it| !it.is_derived && it.role == Role::Fence);
    let kind = if is_fence { Kind::Fence { is_removable } } else { Kind::Access };
    let reached = [&flow.sinks[..], if flow.escapes { strays } else { &[] }].concat();
    let is_opaque = flow.escapes || flow.is_examined || flow.is_returned && !reached.is_empty();
    let mut legal = match reached.is_empty() {
        // Every operation takes these.
        true => Orders::of(&[Order::Relaxed, Order::SeqCst]),
        false => legal_at(&reached, language != Language::Rust || is_removable),
    };
    if flow.is_for_signals {
        legal = legal & Orders::at_least(initial);
    }
    let (legal, sinks) = (legal | Orders::only(initial), flow.sinks);
    (is_opaque || !sinks.is_empty()).then_some(Slot {
        place,
        initial,
        legal,
        kind,
        sinks,
        is_opaque,
        successes,
        functions,
    })
}

/// Whether two slots are the orders of one compare-and-swap, and are written as C asks.
fn are_paired(success: &Slot, failure: &Slot) -> bool {
    let meet = |one: &Sink, other: &Sink| {
        let is_same_call = one.via.zip(other.via).is_none_or(|(one, other)| one == other);
        (one.role, other.role) == (Role::Update, Role::Failure)
            && one.site == other.site
            && is_same_call
            && !other.is_derived
    };
    success.place != failure.place
        && failure.initial as u8 <= success.initial as u8
        && success.sinks.iter().any(|one| failure.sinks.iter().any(|other| meet(one, other)))
}

pub struct Probe {
    mapped: Mapped,
    markers: Markers,
    /// What the slots whose orders escape may govern.
    strays: Vec<Sink>,
    /// In the order of their places.
    pub slots: Vec<Slot>,
}

impl Probe {
    pub fn new(sources: &Sources, places: &[Place]) -> Result<Probe, Diagnostic> {
        let mapped = blame::compile(sources, places)?;
        let markers = Marker::all(&*mapped.program());
        let language = |place: usize| sources.files[places[place].file].language;
        let mut follower = Follower::new(&mapped, &markers);
        let marked = follower.marked();
        let escapes =
            marked.values().any(|it| it.flow.escapes && it.orders.iter().all(Option::is_some));
        let strays = if escapes { follower.strays() } else { Vec::new() };
        let slots = marked.into_iter().filter_map(|(number, marked)| {
            let form = &places.get(number / 2)?.form;
            slot((number / 2, number % 2), form, language(number / 2), marked, &strays)
        });
        let mut slots = Vec::from_iter(slots);
        for failure in 0..slots.len() {
            if language(slots[failure].place.0) != Language::Rust {
                let paired = (0..slots.len()).filter(|&it| are_paired(&slots[it], &slots[failure]));
                slots[failure].successes = paired.collect();
            }
        }
        Ok(Probe { mapped, markers, strays, slots })
    }

    fn variation(&self, orders: &[Order]) -> Variation {
        let mut variation = Variation::default();
        for (slot, &order) in self.slots.iter().zip(orders).filter(|it| it.0.initial != *it.1) {
            variation.orders.insert(slot.number(), order);
            if slot.kind == (Kind::Fence { is_removable: true }) && order == Order::Relaxed {
                variation.dropped.extend(slot.sinks.iter().map(|it| it.site));
            }
        }
        variation
    }

    /// The program with an order for each slot.
    pub fn with(&self, orders: &[Order]) -> Varied {
        Varied::new(self.mapped.program(), self.markers.clone(), self.variation(orders))
    }

    /// Whether [`Probe::showing_all`] gives another program.
    pub fn has_more_to_show(&self) -> bool {
        let hides = |it: &Slot| {
            matches!(it.kind, Kind::Gap { .. }) || it.sinks.iter().any(|it| it.via.is_some())
        };
        self.slots.iter().any(hides)
    }

    /// The same, whose executions show each gap, and each call that takes an order.
    pub fn showing_all(&self, orders: &[Order]) -> Varied {
        let mut variation = self.variation(orders);
        for (slot, &order) in self.slots.iter().zip(orders) {
            variation.orders.insert(slot.number(), order);
            variation.shown.extend(slot.sinks.iter().filter_map(|it| it.via));
        }
        Varied::new(self.mapped.program(), self.markers.clone(), variation)
    }

    /// The sites whose order a slot governs, or may.
    pub fn governed(&self) -> FxHashSet<Site> {
        self.slots.iter().flat_map(|it| &it.sinks).chain(&self.strays).map(|it| it.site).collect()
    }

    /// The lines of some of the user's atomic operations.
    pub fn lines(&self, matters: impl Fn(FunctionId, Site) -> bool) -> Vec<Location> {
        let (deeds, program) = (code::deeds(&self.mapped).into_iter(), self.mapped.program());
        let fixed =
            deeds.filter(|&(function, site, deed)| deed != Deed::Call && matters(function, site));
        let lines = fixed.filter_map(|it| program.locate(it.1)).map(|it| (it.file, it.line));
        let lines = BTreeSet::from_iter(lines).into_iter();
        lines.map(|(file, line)| Location { file, line, function: None }).collect()
    }
}
