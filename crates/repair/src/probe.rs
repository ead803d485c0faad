//! The program with a marker at each place, compiled once; and the orders in it that can be varied.

use crate::code::flow::{self, Marked, Sink};
use crate::code::varied::{Marker, Markers, Variation, Varied};
use crate::code::{self, Deed, Role};
use crate::orders::{self, Orders};
use crate::sources::Sources;
use crate::text::{self, Form, Place, Written};
use bytecode::FunctionId;
use graph::Order;
use llvm::{Language, Mapped};
use rustc_hash::FxHashSet;
use source::{Diagnostic, Location, Site};
use std::collections::BTreeSet;

/// How often places that do not compile with a marker are left out, and the rest is tried again.
const ATTEMPTS: usize = 6;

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
fn number(place: usize) -> usize {
    2 * place
}

/// `None` if the marker has no one order, or that governs nothing.
fn slot(place: (usize, usize), form: &Form, language: Language, marked: Marked) -> Option<Slot> {
    let Marked { orders, sites, functions, flow } = marked;
    let (mut legal, successes) = (Orders::ANY, Vec::new());
    if let Form::Gap(gap) = form {
        let sink = |site| Sink { site, role: Role::Fence, via: None, is_derived: false };
        let (kind, sinks) = (Kind::Gap { loops: gap.loops }, sites.into_iter().map(sink).collect());
        return Some(Slot {
            place,
            initial: Order::Relaxed,
            legal,
            kind,
            sinks,
            is_opaque: false,
            successes,
            functions,
        });
    }
    let initial = (*orders.first()?).filter(|&first| orders.iter().all(|&it| it == Some(first)))?;
    let is_removable = matches!(form, Form::Written(Written { fence: Some(_), .. }));
    let mut kind = Kind::Access;
    for sink in flow.sinks.iter().filter(|it| !it.is_derived) {
        legal = legal
            & match sink.role {
                Role::Load | Role::Failure => Orders::READING,
                Role::Store => Orders::WRITING,
                Role::Fence if language == Language::Rust && !is_removable => {
                    !Orders::only(Order::Relaxed)
                }
                Role::Fence | Role::Update => Orders::ANY,
            };
        if sink.role == Role::Fence {
            kind = Kind::Fence { is_removable };
        }
    }
    let (legal, sinks, is_opaque) = (legal | Orders::only(initial), flow.sinks, flow.is_lost);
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

/// The places on the lines that a compiler's messages name.
fn blamed(message: &str, sources: &Sources, places: &[Place]) -> Vec<usize> {
    let is_blamed = |place: &Place| {
        let file = &sources.files[place.file];
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let mut lines = file.line(place.bytes.start)..=file.line(place.bytes.end);
        lines.any(|line| message.contains(&format!("{name}:{line}:")))
    };
    (0..places.len()).filter(|&it| is_blamed(&places[it])).collect()
}

fn compile(sources: &Sources, places: &[Place]) -> Result<Mapped, Diagnostic> {
    let (mut kept, mut attempts) = (BTreeSet::from_iter(0..places.len()), 1);
    loop {
        let texts = sources.files.iter().enumerate().map(|(index, file)| {
            let own = kept.iter().filter(|&&it| places[it].file == index);
            text::marked(
                file,
                index == 0,
                &Vec::from_iter(own.map(|&it| (number(it), &places[it]))),
            )
        });
        let error = match sources.compile(&Vec::from_iter(texts), Some(text::C_PRELUDE)) {
            Ok(mapped) => return Ok(mapped),
            Err(error) => error,
        };
        let mut blamed = blamed(&error.message, sources, places);
        blamed.retain(|it| kept.remove(it));
        attempts += 1;
        if blamed.is_empty() || attempts > ATTEMPTS {
            let message = format!(
                "cannot vary the orders of this program, in a copy with a marker at each: {}",
                error.message
            );
            return Err(Diagnostic { message, ..error });
        }
    }
}

pub struct Probe {
    mapped: Mapped,
    markers: Markers,
    /// In the order of their places.
    pub slots: Vec<Slot>,
}

impl Probe {
    pub fn new(sources: &Sources, places: &[Place]) -> Result<Probe, Diagnostic> {
        let mapped = compile(sources, places)?;
        let markers = Marker::all(&*mapped.program());
        let language = |place: usize| sources.files[places[place].file].language;
        let slots = flow::marked(&mapped, &markers).into_iter().filter_map(|(number, marked)| {
            let form = &places.get(number / 2)?.form;
            slot((number / 2, number % 2), form, language(number / 2), marked)
        });
        let mut slots = Vec::from_iter(slots);
        for failure in 0..slots.len() {
            if language(slots[failure].place.0) != Language::Rust {
                let paired = (0..slots.len()).filter(|&it| are_paired(&slots[it], &slots[failure]));
                slots[failure].successes = paired.collect();
            }
        }
        Ok(Probe { mapped, markers, slots })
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

    /// The lines of atomic operations whose order no slot governs. Where one is opaque, that is
    /// not known.
    pub fn fixed(&self, matters: impl Fn(FunctionId, Site) -> bool) -> Vec<Location> {
        let sinks = self.slots.iter().flat_map(|it| &it.sinks).map(|it| it.site);
        let (sinks, program) = (FxHashSet::<Site>::from_iter(sinks), self.mapped.program());
        if self.slots.iter().any(|it| it.is_opaque && it.sinks.is_empty()) {
            return Vec::new();
        }
        let fixed = code::deeds(&self.mapped).into_iter().filter(|&(function, site, deed)| {
            deed != Deed::Call && matters(function, site) && !sinks.contains(&site)
        });
        let lines = fixed.filter_map(|it| program.locate(it.1)).map(|it| (it.file, it.line));
        let lines = BTreeSet::from_iter(lines).into_iter();
        lines.map(|(file, line)| Location { file, line, function: None }).collect()
    }
}
