//! RC11's SC axiom as a graph with few edges.
//!
//! `psc` is a regular expression over relations, so its paths are those of the product of the
//! execution with an automaton: a node is an event, or a place in a chain, at some stage of the
//! expression. Each stage is acyclic, so every cycle passes through `Sc`, and is one of `psc`.

use super::{Clocks, Placed};
use crate::digraph::Digraph;
use crate::events::{Classify, numbered, thread_count};
use graph::{EventId, Execution};

#[derive(Clone, Copy)]
enum Node {
    /// An SC event, between two steps of `psc`.
    Sc(EventId),
    /// Within `[F_sc] ; hb?`.
    AfterFence(EventId),
    /// Within `hb? ; [F_sc]`.
    BeforeFence(EventId),
    /// The start of `scb`.
    From(EventId),
    /// The end of `scb`.
    To(EventId),
    /// Within `po`.
    Po(EventId),
    /// After the first step of `po|≠loc ; hb ; po|≠loc`.
    Elsewhere(EventId),
    /// Within its second step.
    Hb(EventId),
    /// Within `hb|loc`, in this chain.
    HbInChain(usize, EventId),
    /// Within `co ∪ fr`: the writes of a chain from this index on.
    Writes(usize, usize),
    /// Within `eco`: the accesses to a chain from this rank on.
    Ranks(usize, usize),
}

use Node::*;

/// How many nodes each event has outside its chains.
const STAGES: usize = 8;

/// The graph, with the numbers of its nodes.
struct Product<'p> {
    graph: Digraph,
    placed: &'p Placed<'p>,
    /// The first `HbInChain` of each event, and the first `Writes` of each chain.
    places: Vec<usize>,
    chains: Vec<usize>,
}

impl<'p> Product<'p> {
    fn new(placed: &'p Placed) -> Self {
        let execution = placed.execution;
        let mut end = STAGES * execution.events.len();
        let mut take = |count: usize| {
            end += count;
            end - count
        };
        let places = numbered(execution).map(|(id, _)| take(placed.places(id).len())).collect();
        // Each write has one of `Writes` and two of `Ranks`. So have the places before and after all.
        let chains = execution.coherence.iter().map(|it| take(3 * (it.writes.len() + 2))).collect();
        Self { graph: Digraph::new(end), placed, places, chains }
    }

    #[inline(always)]
    fn number(&self, node: Node) -> usize {
        let staged = |stage: usize, id: EventId| STAGES * id.index() + stage;
        match node {
            Sc(id) => staged(0, id),
            AfterFence(id) => staged(1, id),
            BeforeFence(id) => staged(2, id),
            From(id) => staged(3, id),
            To(id) => staged(4, id),
            Po(id) => staged(5, id),
            Elsewhere(id) => staged(6, id),
            Hb(id) => staged(7, id),
            HbInChain(chain, id) => {
                let before = self.placed.places(id).iter().take_while(|it| it.chain != chain);
                self.places[id.index()] + before.count()
            }
            Writes(chain, at) => self.chains[chain] + 3 * at,
            Ranks(chain, rank) => self.chains[chain] + 3 * (rank / 2) + 1 + rank % 2,
        }
    }

    #[inline(always)]
    fn edge(&mut self, from: Node, to: Node) {
        self.graph.link(self.number(from), self.number(to));
    }
}

pub(super) fn is_acyclic(placed: &Placed, clocks: &Clocks) -> bool {
    let execution = placed.execution;
    if !execution.events.iter().any(Classify::is_sc) {
        return true;
    }
    let mut graph = Product::new(placed);
    let mut threads = vec![Vec::new(); thread_count(execution)];
    for (id, event) in numbered(execution).filter(|(_, event)| event.counts_for_psc()) {
        threads[event.thread.index()].push(id);
        graph.edge(AfterFence(id), From(id));
        graph.edge(To(id), BeforeFence(id));
        if event.is_sc() && event.is_fence() {
            graph.edge(Sc(id), AfterFence(id));
            graph.edge(BeforeFence(id), Sc(id));
        } else if event.is_sc() {
            graph.edge(Sc(id), From(id));
            graph.edge(To(id), Sc(id));
        }
    }
    // `hb` between two fences needs no edges of its own: it starts with a step of `po`.
    clocks.edges(|from, to| {
        graph.edge(AfterFence(from), AfterFence(to));
        graph.edge(BeforeFence(from), BeforeFence(to));
        graph.edge(Elsewhere(from), Hb(to));
        graph.edge(Hb(from), Hb(to));
    });
    threads.iter().for_each(|thread| add_thread(&mut graph, execution, thread));
    add_chains(&mut graph, placed, clocks);
    graph.graph.has_no_cycle()
}

fn add_thread(graph: &mut Product, execution: &Execution, thread: &[EventId]) {
    for pair in thread.windows(2) {
        graph.edge(From(pair[0]), Po(pair[1]));
        graph.edge(Po(pair[0]), Po(pair[1]));
        graph.edge(Po(pair[1]), To(pair[1]));
    }
    // The nearest event at another location stands for all, since `hb` includes `po`.
    let backwards = || thread.iter().rev().copied();
    nearest_elsewhere(execution, backwards(), |id, later| graph.edge(From(id), Elsewhere(later)));
    nearest_elsewhere(execution, thread.iter().copied(), |id, earlier| {
        graph.edge(Hb(earlier), To(id))
    });
}

/// Pairs each event with the last one before it in the sequence that is at another location.
fn nearest_elsewhere(
    execution: &Execution,
    sequence: impl Iterator<Item = EventId>,
    mut pair: impl FnMut(EventId, EventId),
) {
    let event = |id: EventId| &execution.events[id.index()];
    let location =
        |id: EventId| event(id).atomic().map(|(access, _)| (access.address, access.size));
    // Of the events that a search passes over, only the last at each location is kept.
    let mut passed: Vec<EventId> = Vec::new();
    for id in sequence {
        let nearest = passed.iter().rposition(|&other| !event(other).same_location(event(id)));
        if let Some(nearest) = nearest {
            pair(id, passed[nearest]);
        }
        let looked_at = nearest.unwrap_or(0)..;
        passed.extract_if(looked_at, |other| location(*other) == location(id)).for_each(drop);
        passed.push(id);
    }
}

fn add_chains(graph: &mut Product, placed: &Placed, clocks: &Clocks) {
    placed.hb_edges_by_chain(clocks, |from, to, place| {
        graph.edge(From(from), HbInChain(place.chain, to));
        graph.edge(HbInChain(place.chain, from), HbInChain(place.chain, to));
    });
    for (id, _) in numbered(placed.execution) {
        for place in placed.places(id) {
            graph.edge(HbInChain(place.chain, id), To(id));
            graph.edge(From(id), Writes(place.chain, place.writes));
            graph.edge(AfterFence(id), Ranks(place.chain, place.rank() + 1));
            graph.edge(Ranks(place.chain, place.rank()), BeforeFence(id));
        }
    }
    for (chain, order) in placed.execution.coherence.iter().enumerate() {
        for (at, &write) in order.writes.iter().enumerate() {
            graph.edge(Writes(chain, at), To(write));
            graph.edge(Writes(chain, at), Writes(chain, at + 1));
        }
        for rank in 0..=2 * order.writes.len() {
            graph.edge(Ranks(chain, rank), Ranks(chain, rank + 1));
        }
    }
}
