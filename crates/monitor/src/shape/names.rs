//! What a model's names mean for the events of a trace, learnt from a trace of one event of each kind.

use super::pair::{Age, Event, Pair, Turn};
use super::universe::{Bounds, Universe};
use crate::table::Kind;
use ::litmus::{EventIndex, Program};
use model::formula::Meaning;
use rustc_hash::FxHashMap;

/// The trace, whose events are those of [`PROBED`].
pub(super) const PROBE: &str = "0: v0 == 0\n0: v1 := 1\n0: sync\n0: { v2 == 0; v2 := 1 }";

const PROBED: [Event; 5] = [
    Event::Access(Kind::Load),
    Event::Access(Kind::Store),
    Event::Fence,
    Event::Access(Kind::UpdateRead),
    Event::Access(Kind::UpdateWrite),
];

/// The relations between any events. All others hold within one instruction or update.
fn structure(name: &str) -> Option<fn(Pair) -> bool> {
    Some(match name {
        "po" => |it| it.turn == Turn::Before,
        "int" => |it| it.turn != Turn::Apart,
        "ext" => |it| it.turn == Turn::Apart,
        "loc" | "same-low-order-bits" => Pair::shares_location,
        "rf" => |it| it.age == Age::Source,
        "addr" => |it| it.turn == Turn::Before && it.bonds.is_dependent && it.from.reads(),
        _ => return None,
    })
}

#[derive(Default)]
pub(super) struct Names {
    sets: FxHashMap<String, Vec<Event>>,
    links: FxHashMap<String, Vec<(Event, Event)>>,
}

impl Names {
    /// Nothing, if the probe has other events under this model.
    pub fn of(program: &Program) -> Option<Names> {
        let sets_of = |event: &litmus::Event| {
            let (reads, writes) = (event.access.reads.is_some(), event.access.writes.is_some());
            let own = [("R", reads), ("W", writes), ("M", reads || writes)];
            let named = event.sets.iter().map(|it| program.sets[usize::from(it.0)].as_str());
            Vec::from_iter(named.chain(own.into_iter().filter(|it| it.1).map(|it| it.0)))
        };
        let is_traced = |it: &(EventIndex, &litmus::Event)| {
            sets_of(it.1).iter().any(|&it| it == "M" || it == "F")
        };
        // An exclusive store can also fail.
        let (path, mut events) = program.threads[0].iter().find_map(|path| {
            let events = Vec::from_iter((0..).map(EventIndex).zip(&path.events).filter(is_traced));
            (events.len() == PROBED.len()).then_some((path, events))
        })?;
        events[3..].sort_by_key(|it| it.1.access.reads.is_none());

        let mut names = Names::default();
        names.sets.extend(program.sets.iter().map(|it| (it.clone(), Vec::new())));
        let relations = program.relations.iter().chain(&program.classes);
        names.links.extend(relations.map(|it| (it.clone(), Vec::new())));
        let mut link =
            |name: &String, ends| names.links.entry(name.clone()).or_default().push(ends);
        for (&(from, event), kind) in events.iter().zip(PROBED) {
            for (&(to, other), other_kind) in events.iter().zip(PROBED) {
                let pairs = path.pairs.iter().filter(|it| (it.1, it.2) == (from, to));
                pairs.for_each(|it| {
                    link(&program.relations[usize::from(it.0.0)], (kind, other_kind))
                });
                let classes = event.classes.iter().filter(|it| other.classes.contains(it));
                classes
                    .for_each(|it| link(&program.classes[usize::from(it.0.0)], (kind, other_kind)));
            }
        }
        for (label, ..) in &program.initial.pairs {
            link(&program.relations[usize::from(label.0)], (Event::Initial, Event::Initial));
        }
        let initial = program.initial.events.first().map(|it| (it, Event::Initial));
        for (event, kind) in events.iter().map(|it| it.1).zip(PROBED).chain(initial) {
            sets_of(event)
                .into_iter()
                .for_each(|it| names.sets.entry(it.into()).or_default().push(kind));
        }
        names.sets.insert("IW".into(), vec![Event::Initial]);
        Some(names)
    }

    /// The sets that have the fence, other than `F`.
    pub fn fences(&self) -> impl Iterator<Item = &str> {
        self.sets.iter().filter(|it| it.0 != "F" && *it.1 == [Event::Fence]).map(|it| it.0.as_str())
    }

    pub fn meaning(&self, name: &str) -> Option<Meaning> {
        match (name, self.sets.get(name), self.links.get(name)) {
            ("FW", ..) => Some(Meaning::Set { is_empty: false }),
            ("pco", ..) => Some(Meaning::Relation { is_empty: false }),
            _ if structure(name).is_some() => Some(Meaning::Relation { is_empty: false }),
            (_, Some(events), _) => Some(Meaning::Set { is_empty: events.is_empty() }),
            (_, _, links) => links.map(|it| Meaning::Relation { is_empty: it.is_empty() }),
        }
    }

    pub fn bounds(&self, name: &str, universe: &Universe) -> Bounds {
        if name == "FW" {
            let may = universe.set(|it| it.turn == Turn::Same && it.from.writes());
            return Bounds { must: universe.set(|_| false), may };
        } else if name == "pco" {
            let may = universe.set(|it| it.age.is_older() && it.from.writes() && it.to.writes());
            return Bounds { must: &may & &universe.set(|it| it.from == Event::Initial), may };
        }
        Bounds::exact(match (structure(name), self.sets.get(name), self.links.get(name)) {
            (Some(has), ..) => universe.set(has),
            (_, Some(events), _) => {
                universe.set(|it| it.turn == Turn::Same && events.contains(&it.from))
            }
            (_, _, links) => universe.set(|it| {
                (it.turn == Turn::Same || it.bonds.is_update)
                    && links.is_some_and(|links| links.contains(&(it.from, it.to)))
            }),
        })
    }
}
