//! A short trace as an execution graph, of which `rf` and `co` are partly chosen.

use super::{Arc, Cause, Choice};
use crate::problem::{Cell, Datum, Memory};
use crate::table::{Kind, Kinds, Model, Scope};
use crate::{Action, Trace};
use itertools::{Itertools, iproduct};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// A place in [`Graph::events`].
type Id = usize;

struct Event {
    /// Its place in the trace.
    operation: usize,
    /// None for a final value.
    kind: Option<Kind>,
    reads: Vec<(Cell, Datum)>,
    writes: Vec<(Cell, Datum)>,
}

/// A step towards a whole execution.
#[derive(Clone, Copy)]
pub(super) enum Decision {
    /// A read, and the write that it sees, if not the initial one.
    Source(Cell, Id, Option<Id>),
    Order(Cell, Id, Id),
}

#[derive(Clone, Default)]
pub(super) struct Chosen {
    rf: BTreeMap<(Cell, Id), Option<Id>>,
    co: BTreeSet<(Cell, Id, Id)>,
}

impl Chosen {
    pub fn with(&self, decision: Decision) -> Chosen {
        let mut chosen = self.clone();
        match decision {
            Decision::Source(cell, read, write) => _ = chosen.rf.insert((cell, read), write),
            Decision::Order(cell, first, second) => _ = chosen.co.insert((cell, first, second)),
        }
        chosen
    }
}

type Edge = (Id, Id, Cause);

pub(super) struct Graph<'t> {
    trace: &'t Trace,
    model: &'t Model,
    memory: &'t Memory,
    events: Vec<Event>,
    /// What the model keeps of program order.
    kept: Vec<Edge>,
}

impl<'t> Graph<'t> {
    pub fn new(trace: &'t Trace, model: &'t Model, memory: &'t Memory) -> Self {
        let mut events = Vec::new();
        for (operation, own) in trace.operations.iter().enumerate() {
            let kinds: &[_] = match own.action {
                Action::Load => &[Some(Kind::Load)],
                Action::Store => &[Some(Kind::Store)],
                Action::Update => &[Some(Kind::UpdateRead), Some(Kind::UpdateWrite)],
                Action::Sync => &[],
                Action::Final => &[None],
            };
            for &kind in kinds {
                let writes = kind.is_some_and(|it| Kinds::WRITES.has(it));
                let data = memory.touches(operation).iter();
                let data = data
                    .filter_map(|it| Some((it.cell, if writes { it.written? } else { it.read? })));
                let (reads, writes) = if writes {
                    (Vec::new(), data.collect())
                } else {
                    (data.collect(), Vec::new())
                };
                events.push(Event { operation, kind, reads, writes });
            }
        }
        let mut graph = Graph { trace, model, memory, events, kept: Vec::new() };
        let pairs = (0..graph.events.len()).tuple_combinations();
        graph.kept =
            pairs.filter_map(|(from, to)| Some((from, to, graph.keeps(from, to)?))).collect();
        graph
    }

    fn is_one_thread(&self, one: Id, other: Id) -> bool {
        let thread = |it: Id| {
            self.events[it].kind.map(|_| self.trace.operations[self.events[it].operation].thread)
        };
        thread(one).is_some() && thread(one) == thread(other)
    }

    fn has_row(&self, scope: Scope, from: Id, to: Id) -> bool {
        let kinds = self.events[from].kind.zip(self.events[to].kind);
        kinds.is_some_and(|(from, to)| self.model.after(scope, Kinds::of(from)).has(to))
    }

    fn keeps(&self, from: Id, to: Id) -> Option<Cause> {
        let [start, end] = [from, to].map(|it| self.events[it].operation);
        let [first, second] = [start, end].map(|it| &self.trace.operations[it]);
        let since =
            || self.trace.operations[start + 1..=end].iter().filter(|it| it.thread == first.thread);
        let is_kept = |scope| self.is_one_thread(from, to) && self.has_row(scope, from, to);
        let overlap = first.address == second.address && first.mask.meets(second.mask);
        if is_kept(Scope::Always) || is_kept(Scope::Overlapping) && overlap {
            Some(Cause::Program)
        } else if is_kept(Scope::Fenced) && since().any(|it| it.action == Action::Sync) {
            Some(Cause::Barrier)
        } else {
            (is_kept(Scope::Dependent) && since().any(|it| it.begin > first.end))
                .then_some(Cause::Time)
        }
    }

    fn writers(&self, cell: Cell) -> impl Iterator<Item = Id> + Clone {
        self.events.iter().positions(move |it| it.writes.iter().any(|it| it.0 == cell))
    }

    /// What is left to decide, each with its options.
    pub fn questions(&self, chosen: &Chosen) -> Vec<Vec<Decision>> {
        let mut questions = Vec::new();
        for (read, event) in self.events.iter().enumerate() {
            for &(cell, datum) in
                event.reads.iter().filter(|it| !chosen.rf.contains_key(&(it.0, read)))
            {
                let stores = self
                    .writers(cell)
                    .filter(|&it| self.events[it].writes.contains(&(cell, datum)));
                let sources =
                    stores.map(Some).chain((self.memory.initial[cell] == datum).then_some(None));
                questions.push(sources.map(|it| Decision::Source(cell, read, it)).collect());
            }
        }
        for cell in self.memory.initial.indices() {
            for (one, other) in self.writers(cell).tuple_combinations() {
                if !chosen.co.contains(&(cell, one, other))
                    && !chosen.co.contains(&(cell, other, one))
                {
                    questions.push(vec![
                        Decision::Order(cell, one, other),
                        Decision::Order(cell, other, one),
                    ]);
                }
            }
        }
        questions
    }

    pub fn choice(&self, decision: Decision) -> Choice {
        let line = |it: Id| self.trace.operations[self.events[it].operation].line;
        match decision {
            Decision::Source(_, read, write) => {
                Choice::Reads { load: line(read), store: write.map(line) }
            }
            Decision::Order(_, first, second) => {
                Choice::Precedes { first: line(first), second: line(second) }
            }
        }
    }

    /// `rf`, `co` and `fr`.
    fn communication(&self, chosen: &Chosen, cell: Cell) -> Vec<Edge> {
        let co = chosen.co.iter().filter(|it| it.0 == cell);
        let mut edges = Vec::from_iter(co.map(|it| (it.1, it.2, Cause::Coherence)));
        for (&(_, read), &source) in chosen.rf.iter().filter(|it| it.0.0 == cell) {
            edges.extend(source.map(|it| (it, read, Cause::ReadsFrom)));
            let later = self
                .writers(cell)
                .filter(|&it| source.is_none_or(|own| chosen.co.contains(&(cell, own, it))));
            edges.extend(later.map(|it| (read, it, Cause::Overwritten)));
        }
        edges
    }

    /// A cycle at one cell, which no model allows, or a store within an update.
    pub fn incoherence(&self, chosen: &Chosen, cell: Cell) -> Option<Vec<Arc>> {
        let mut edges = self.communication(chosen, cell);
        for &(read, other, _) in
            edges.iter().filter(|it| self.model.is_atomic && it.2 == Cause::Overwritten)
        {
            if self.events[read].kind == Some(Kind::UpdateRead)
                && chosen.co.contains(&(cell, other, read + 1))
            {
                let [read, other] = [read, other].map(|it| self.events[it].operation);
                return Some(vec![
                    Arc { operation: read, cause: Cause::Overwritten },
                    Arc { operation: other, cause: Cause::Coherence },
                ]);
            }
        }
        let is_here = |it: &Event| it.reads.iter().chain(&it.writes).any(|it| it.0 == cell);
        let here = self.events.iter().positions(is_here);
        for (from, to) in iproduct!(here.clone(), here) {
            if from < to && self.is_one_thread(from, to) {
                edges.push((from, to, Cause::Program));
            } else if self.events[to].kind.is_none() && !self.events[from].writes.is_empty() {
                edges.push((from, to, Cause::End));
            }
        }
        self.shortest_cycle(&edges)
    }

    pub fn cycle(&self, chosen: &Chosen) -> Option<Vec<Arc>> {
        let cells = || self.memory.initial.indices();
        cells().find_map(|cell| self.incoherence(chosen, cell)).or_else(|| {
            let is_forwarded = |&(from, to, cause): &Edge| {
                cause == Cause::ReadsFrom
                    && self.is_one_thread(from, to)
                    && !self.has_row(Scope::ReadsFrom, from, to)
            };
            let others = cells()
                .flat_map(|it| self.communication(chosen, it))
                .filter(|it| !is_forwarded(it));
            self.shortest_cycle(&Vec::from_iter(self.kept.iter().copied().chain(others)))
        })
    }

    fn shortest_cycle(&self, edges: &[Edge]) -> Option<Vec<Arc>> {
        let leaving = edges.iter().into_group_map_by(|it| it.0);
        let through = |start: Id| {
            let (mut parents, mut queue) =
                (vec![None::<&Edge>; self.events.len()], VecDeque::from([start]));
            while parents[start].is_none() {
                for &edge in leaving.get(&queue.pop_front()?).into_iter().flatten() {
                    if parents[edge.1].is_none() {
                        parents[edge.1] = Some(edge);
                        queue.push_back(edge.1);
                    }
                }
            }
            let back =
                std::iter::successors(parents[start], |it| parents[it.0].filter(|_| it.0 != start));
            Some(Vec::from_iter(back))
        };
        let cycle = leaving.keys().sorted().filter_map(|&it| through(it)).min_by_key(Vec::len)?;
        let operation = |it: Id| self.events[it].operation;
        // The step from the read of an update to its write says nothing.
        let is_inner = |it: &Edge| it.1 == it.0 + 1 && operation(it.0) == operation(it.1);
        let arcs = cycle.into_iter().rev().filter(|it| !is_inner(it));
        Some(arcs.map(|it| Arc { operation: operation(it.0), cause: it.2 }).collect())
    }
}
