//! An execution of a program, as the cat files of the built-in models see it.
//!
//! An atomic access is one event for each chain that it covers, and each chain has an initial
//! write. Starts, ends, spawns and joins are fences with no order. Plain accesses and choices have
//! no `rf` or `co`, and matter only by standing between other events: a run of them is one relaxed
//! fence.

use crate::events::{Classify, numbered, overlap, thread_count, thread_edges};
use crate::{BuiltIn, Cat, Chosen, Events, Given, Input, Model, Part, Position};
use cat::{Library, Origin, Variants};
use graph::{Event, EventId, EventSet, Execution, Kind, Order, Relation};
use std::sync::OnceLock;

/// The most events for which a witness is run through the cat file.
const MOST_EVENTS: usize = 4096;

/// Under `sc` and `tso`, no axiom needs happens-before; only races do.
const HAPPENS_BEFORE: Origin = Origin::Text {
    name: "<built-in>/races.cat",
    text: "let hb = (po | asw | sm; rf \\ overwritten; sm)+",
};

pub(crate) fn fits(execution: &Execution) -> bool {
    pieces(execution, false).len() <= MOST_EVENTS
}

pub(crate) fn allows(model: Model, execution: &Execution) -> bool {
    let view = View::of(execution, false);
    let part = Part { from: Some(Position::START), chosen: &view.choices(model), ..Part::WHOLE };
    !definition(model).compile(&view, part).expect("a built-in model runs").forbidden
}

pub(crate) fn happens_before(model: Model, execution: &Execution) -> Relation {
    let view = View::of(execution, true);
    let part = Part { from: Some(Position::END), chosen: &view.choices(model), ..Part::WHOLE };
    let inspection = definition(model).inspect(&view, part, &["hb".to_owned()]);
    let (_, hb) = inspection.expect("a built-in model runs").shown.pop().expect("it defines hb");
    let whole = |piece: EventId| view.pieces[piece.index()].event;
    let pairs = hb.pairs().filter_map(|(from, to)| whole(from).zip(whole(to)));
    Relation::of(execution.events.len(), pairs)
}

fn definition(model: Model) -> &'static Cat {
    static LOADED: [OnceLock<Cat>; Model::ALL.len()] =
        [const { OnceLock::new() }; Model::ALL.len()];
    LOADED[model as usize].get_or_init(|| {
        let file = BuiltIn::named(model.name()).expect("each model has a file").cat.origin();
        let after = matches!(model, Model::Sc | Model::Tso).then_some(HAPPENS_BEFORE);
        let syntax = Library::default().load(&[], &file, after.as_slice(), &Variants::new());
        // Races are judged byte by byte, on the plain accesses that the view leaves out.
        Cat::new(syntax.expect("a built-in model parses")).skipping(&["data-race".to_owned()])
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Piece {
    /// An initial write has none.
    event: Option<EventId>,
    /// Only a part of an atomic access, or an initial write, has one.
    chain: Option<usize>,
}

/// With `complete`, every event has a piece.
fn pieces(execution: &Execution, complete: bool) -> Vec<Piece> {
    let chains =
        execution.coherence.iter().map(|chain| chain.address.0..chain.address.0 + chain.size);
    let mut chains: Vec<_> = chains.enumerate().collect();
    chains.sort_unstable_by_key(|(_, bytes)| bytes.start);
    let initial = (0..chains.len()).map(|chain| Piece { event: None, chain: Some(chain) });
    let mut pieces: Vec<Piece> = initial.collect();
    let mut in_run = vec![false; thread_count(execution)];
    for (id, event) in numbered(execution).filter(|(_, event)| complete || event.counts_for_psc()) {
        let was_in_run = std::mem::replace(&mut in_run[event.thread.index()], is_filler(event));
        if let (Some(_), Some(bytes)) = (event.atomic(), event.bytes()) {
            let first = chains.partition_point(|(_, chain)| chain.end <= bytes.start);
            let covered = chains[first..].iter().take_while(|(_, chain)| overlap(chain, &bytes));
            pieces.extend(covered.map(|&(chain, _)| Piece { event: Some(id), chain: Some(chain) }));
        } else if complete || !(was_in_run && is_filler(event)) {
            pieces.push(Piece { event: Some(id), chain: None });
        }
    }
    pieces
}

fn is_filler(event: &Event) -> bool {
    event.atomic().is_none() && !event.is_fence() && !event.drains()
}

struct View<'a> {
    execution: &'a Execution,
    /// The initial writes by chain, then the others by event.
    pieces: Vec<Piece>,
}

impl<'a> View<'a> {
    fn of(execution: &'a Execution, complete: bool) -> Self {
        Self { execution, pieces: pieces(execution, complete) }
    }

    fn numbered(&self) -> impl DoubleEndedIterator<Item = (EventId, Piece)> {
        self.pieces.iter().enumerate().map(|(place, &piece)| (EventId(place as u32), piece))
    }

    fn event(&self, piece: Piece) -> Option<&'a Event> {
        piece.event.map(|event| &self.execution.events[event.index()])
    }

    fn find(&self, event: Option<EventId>, chain: Option<usize>) -> EventId {
        let first = self.pieces.partition_point(|piece| piece.event < event);
        let offset = self.pieces[first..].iter().position(|piece| *piece == Piece { event, chain });
        EventId((first + offset.expect("the execution is well formed")) as u32)
    }

    fn select(&self, member: impl Fn(Piece) -> bool) -> EventSet {
        let members = self.numbered().filter(|&(_, piece)| member(piece));
        EventSet::of(self.count(), members.map(|(id, _)| id))
    }

    /// Relates the pieces that have the same key, which is less than `keys`.
    fn alike(&self, keys: usize, key: impl Fn(Piece) -> Option<usize>) -> Relation {
        let mut classes = vec![EventSet::new(self.count()); keys];
        let keyed = || self.numbered().filter_map(|(id, piece)| Some((id, key(piece)?)));
        keyed().for_each(|(id, key)| classes[key].insert(id));
        let mut relation = Relation::new(self.count());
        keyed().for_each(|(id, key)| relation.insert_all(id, &classes[key]));
        relation
    }

    fn same_access(&self) -> Relation {
        let access = |piece: Piece| piece.event.map(EventId::index);
        self.alike(self.execution.events.len(), access).or_identity(&EventSet::all(self.count()))
    }

    fn internal(&self) -> Relation {
        self.alike(thread_count(self.execution), |piece| Some(self.event(piece)?.thread.index()))
    }

    fn program_order(&self) -> Relation {
        let (mut forwards, mut later) = (Relation::new(self.count()), EventSet::new(self.count()));
        for (id, _) in self.numbered().rev() {
            forwards.insert_all(id, &later);
            later.insert(id);
        }
        (forwards & &self.internal()) - &self.same_access()
    }

    fn reads_from(&self, wanted: impl Fn(&graph::Source) -> bool) -> Relation {
        let mut rf = Relation::new(self.count());
        for (id, event) in numbered(self.execution) {
            for source in event.sources().iter().filter(|source| wanted(source)) {
                let chain = Some(source.chain);
                rf.insert(self.find(source.write, chain), self.find(Some(id), chain));
            }
        }
        rf
    }

    /// What each `with` of the model chooses. A lock is its atomic accesses, so no mutex is ordered.
    fn choices(&self, model: Model) -> Vec<Chosen> {
        let has_mutexes = !matches!(model, Model::Sc | Model::Tso);
        let lock_order = has_mutexes.then(|| Chosen::Relation(Relation::new(self.count())));
        [self.coherence()].into_iter().chain(lock_order).collect()
    }

    fn coherence(&self) -> Chosen {
        let mut co = Relation::new(self.count());
        for (place, chain) in self.execution.coherence.iter().enumerate() {
            let mut later = EventSet::new(self.count());
            for write in chain.writes.iter().rev().map(|&write| Some(write)).chain([None]) {
                let write = self.find(write, Some(place));
                co.insert_all(write, &later);
                later.insert(write);
            }
        }
        Chosen::Relation(co)
    }

    fn with_order(&self, wanted: Order) -> EventSet {
        let order = |event: &Event| match event.kind {
            Kind::Fence(order) => Some(order),
            _ if is_filler(event) => Some(Order::Relaxed),
            _ => event.atomic().map(|(_, order)| order),
        };
        self.select(|piece| self.event(piece).and_then(order) == Some(wanted))
    }

    fn set(&self, name: &str) -> Option<EventSet> {
        Some(match name {
            "R" => self.select(|piece| self.event(piece).is_some_and(|e| !e.sources().is_empty())),
            "W" => self.select(|piece| {
                piece.chain.is_some() && !self.event(piece).is_some_and(Event::is_load)
            }),
            "M" => self.select(|piece| piece.chain.is_some()),
            "F" => self.select(|piece| piece.chain.is_none()),
            "IW" => self.select(|piece| piece.event.is_none()),
            "ATTEMPT" => self.select(|piece| self.event(piece).is_some_and(Event::is_attempt)),
            "RLX" => self.with_order(Order::Relaxed),
            "ACQ" => self.with_order(Order::Acquire),
            "REL" => self.with_order(Order::Release),
            "ACQ_REL" => self.with_order(Order::AcqRel),
            "SC" => self.with_order(Order::SeqCst),
            // Consume has become acquire, and a lock is its atomic accesses.
            "CON" | "LK" | "LKR" | "UL" => EventSet::new(self.count()),
            _ => return None,
        })
    }

    fn relation(&self, name: &str) -> Option<Relation> {
        let (count, all) = (self.count(), EventSet::all(self.count()));
        Some(match name {
            "po" => self.program_order(),
            "int" => self.internal(),
            "ext" => Relation::product(count, &all, &all) - &self.internal().or_identity(&all),
            "loc" => self.alike(self.execution.coherence.len(), |piece| piece.chain),
            "sm" => self.same_access(),
            "overwritten" => self.reads_from(|source| source.overwritten),
            // A read-modify-write is one event.
            "rmw" => Relation::new(count),
            "asw" => {
                let mut asw = Relation::new(count);
                let find = |event| self.find(Some(event), None);
                thread_edges(self.execution, |from, to| asw.insert(find(from), find(to)));
                asw
            }
            _ => return None,
        })
    }
}

impl Events for View<'_> {
    fn count(&self) -> usize {
        self.pieces.len()
    }

    fn given(&self, name: &str) -> Option<Given> {
        self.set(name).map(Given::Set).or_else(|| self.relation(name).map(Given::Relation))
    }

    /// No final value is observed, and the built-in models compare no values.
    fn bounds(&self, input: Input) -> (Relation, Relation) {
        let pairs = self.reads_from(|_| input == Input::ReadsFrom);
        (pairs.clone(), pairs)
    }

    fn at_variable(&self, _: &str) -> EventSet {
        EventSet::new(self.count())
    }
}
