//! The axioms once more, in time and memory near linear in the number of events.
//!
//! A witness can have tens of thousands of events, which is too many for bit matrices. Here `hb`
//! is vector clocks, and every other relation is a graph with the same paths and few edges. The
//! matrices are the definition; the oracle's tests hold the two against each other.
//! Everything here assumes a well-formed execution.

mod clocks;
mod psc;

pub(crate) use clocks::Clocks;

use crate::Model;
use crate::digraph::Digraph;
use crate::events::{Classify, numbered, thread_count, thread_edges};
use graph::{EventId, Execution};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Where an access stands in one chain.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub chain: usize,
    /// How many of the chain's writes there are up to and with the one that it made, or else read.
    pub writes: usize,
    pub is_write: bool,
}

impl Place {
    /// Within a chain, `eco` is the order of this number, given atomicity.
    fn rank(self) -> usize {
        2 * self.writes + usize::from(!self.is_write)
    }
}

/// An execution, and the places of its atomic accesses.
pub(crate) struct Placed<'a> {
    pub execution: &'a Execution,
    places: Vec<SmallVec<[Place; 1]>>,
}

impl<'a> Placed<'a> {
    pub fn new(execution: &'a Execution) -> Self {
        let mut this = Self { execution, places: vec![SmallVec::new(); execution.events.len()] };
        for (chain, order) in execution.coherence.iter().enumerate() {
            for (at, write) in order.writes.iter().enumerate() {
                this.places[write.index()].push(Place { chain, writes: at + 1, is_write: true });
            }
        }
        for (id, event) in numbered(execution) {
            for source in event.sources() {
                if this.place(id, source.chain).is_none() {
                    let (chain, writes) =
                        (source.chain, this.writes_until(source.write, source.chain));
                    this.places[id.index()].push(Place { chain, writes, is_write: false });
                }
            }
        }
        this
    }

    pub fn places(&self, event: EventId) -> &[Place] {
        &self.places[event.index()]
    }

    pub fn place(&self, event: EventId, chain: usize) -> Option<Place> {
        self.places(event).iter().copied().find(|place| place.chain == chain)
    }

    fn writes_until(&self, write: Option<EventId>, chain: usize) -> usize {
        write.and_then(|write| self.place(write, chain)).map_or(0, |place| place.writes)
    }

    /// In each chain, the first write that `co` or `fr` puts after the access.
    pub fn next_writes(&self, event: EventId) -> impl Iterator<Item = EventId> + '_ {
        let chains = &self.execution.coherence;
        self.places(event).iter().filter_map(|at| chains[at.chain].writes.get(at.writes).copied())
    }

    /// Edges whose paths are those of `po ∪ rf`, with spawns and joins.
    pub fn causal_edges(&self, mut edge: impl FnMut(EventId, EventId)) {
        let mut latest = vec![None; thread_count(self.execution)];
        for (id, event) in numbered(self.execution) {
            let before = latest[event.thread.index()].replace(id);
            let sources = event.sources().iter().filter_map(|source| source.write);
            before.into_iter().chain(sources).for_each(|from| edge(from, id));
        }
        thread_edges(self.execution, edge);
    }

    /// Calls `edge` with each access, preceded by the last access of each thread to the same chain
    /// that happens before it. The paths within a chain are those of `hb` there.
    fn hb_edges_by_chain(&self, clocks: &Clocks, mut edge: impl FnMut(EventId, EventId, Place)) {
        let mut earlier =
            vec![FxHashMap::<_, Vec<EventId>>::default(); self.execution.coherence.len()];
        for (id, event) in numbered(self.execution) {
            for &place in self.places(id) {
                for accesses in earlier[place.chain].values() {
                    let before =
                        accesses.partition_point(|&other| clocks.happens_before(other, id));
                    accesses[..before].last().into_iter().for_each(|&from| edge(from, id, place));
                }
                earlier[place.chain].entry(event.thread).or_default().push(id);
            }
        }
    }

    pub fn atomicity(&self) -> bool {
        numbered(self.execution).all(|(id, event)| {
            event.sources().iter().all(|source| {
                let written = self.place(id, source.chain).filter(|place| place.is_write);
                written
                    .is_none_or(|at| at.writes == self.writes_until(source.write, source.chain) + 1)
            })
        })
    }

    fn co_is_acyclic(&self) -> bool {
        let mut co = Digraph::new(self.execution.events.len());
        for chain in &self.execution.coherence {
            chain.writes.windows(2).for_each(|pair| co.edge(pair[0], pair[1]));
        }
        co.has_no_cycle()
    }

    /// Whether the read saw `seen` in one chain, yet missed it, or a write before it, in another.
    fn tears(&self, read: EventId, seen: EventId) -> bool {
        let events = &self.execution.events;
        let external = events[seen.index()].thread != events[read.index()].thread;
        let precedes_seen = |write: EventId| {
            let mut places = self.places(write).iter();
            places.any(|at| at.writes < self.writes_until(Some(seen), at.chain))
        };
        events[read.index()].sources().iter().any(|source| {
            let known = self.writes_until(source.write, source.chain);
            let missed = &self.execution.coherence[source.chain].writes[known..];
            match self.place(seen, source.chain) {
                // If it is no later than the source, `co` has no way back to it from what follows.
                Some(place) => place.writes > known,
                None => {
                    external && missed.iter().any(|&write| write != read && precedes_seen(write))
                }
            }
        })
    }

    fn no_tearing(&self) -> bool {
        self.co_is_acyclic()
            && numbered(self.execution).all(|(id, event)| {
                event
                    .sources()
                    .iter()
                    .filter_map(|source| source.write)
                    .all(|seen| !self.tears(id, seen))
            })
    }

    /// `irreflexive(hb ; eco)`, which the axioms of SC and of TSO imply too.
    fn coherence(&self, clocks: &Clocks) -> bool {
        let mut holds = true;
        self.hb_edges_by_chain(clocks, |from, _, place| {
            holds &= self.place(from, place.chain).is_none_or(|from| from.rank() <= place.rank());
        });
        holds
    }

    fn co_and_fr(&self) -> Digraph {
        let mut graph = Digraph::new(self.execution.events.len());
        for (id, _) in numbered(self.execution) {
            self.next_writes(id).for_each(|write| graph.edge(id, write));
        }
        graph
    }

    pub fn is_sequentially_consistent(&self) -> bool {
        let mut graph = self.co_and_fr();
        self.causal_edges(|from, to| graph.edge(from, to));
        graph.has_no_cycle()
    }

    fn is_total_store_order(&self) -> bool {
        let mut graph = self.co_and_fr();
        thread_edges(self.execution, |from, to| graph.edge(from, to));
        // For each thread: its last load or drain, and its last store or drain.
        let mut latest = vec![[None; 2]; thread_count(self.execution)];
        for (id, event) in numbered(self.execution) {
            if event.atomic().is_none() && !event.drains() {
                continue;
            }
            let [load, store] = &mut latest[event.thread.index()];
            let mut before = vec![*load];
            if !event.is_load() || event.drains() {
                before.push(store.replace(id));
            }
            if !event.is_buffered() {
                *load = Some(id);
            }
            let external =
                |write: &EventId| self.execution.events[write.index()].thread != event.thread;
            before.extend(event.sources().iter().map(|source| source.write.filter(external)));
            before.into_iter().flatten().for_each(|from| graph.edge(from, id));
        }
        graph.has_no_cycle()
    }

    /// The name of an axiom that the execution breaks, if it breaks one.
    pub fn broken_axiom(&self, model: Model, clocks: &Clocks) -> Option<&'static str> {
        if !self.atomicity() {
            return Some("atomicity");
        }
        if !self.no_tearing() {
            return Some("single-copy atomicity");
        }
        if !self.coherence(clocks) {
            return Some("coherence");
        }
        match model {
            Model::Ra => None,
            Model::Rc11 => (!psc::is_acyclic(self, clocks)).then_some("the order of SC events"),
            Model::Sc => (!self.is_sequentially_consistent()).then_some("sequential consistency"),
            Model::Tso => (!self.is_total_store_order()).then_some("the total order of stores"),
        }
    }
}
