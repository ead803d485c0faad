//! The execution of a run, and its shortest cycle in an axiom.

use crate::axioms::{Axiom, Kind, Model, Pair};
use crate::{Edge, Event, Mark};
use std::collections::VecDeque;

pub struct Execution<'a> {
    pub events: &'a [Event],
    /// All stores: those that have committed, in that order, and then those that wait.
    pub co: Vec<Event>,
}

fn kind(event: &Event) -> Option<Kind> {
    match event.mark {
        Mark::Load => Some(Kind::Load),
        Mark::Store => Some(Kind::Store),
        Mark::Fence | Mark::Commit => None,
    }
}

impl<'a> Execution<'a> {
    pub fn new(events: &'a [Event], waiting: &[Event]) -> Self {
        let commits = events.iter().filter(|it| it.mark == Mark::Commit);
        Execution { events, co: commits.chain(waiting).copied().collect() }
    }

    /// The place in `co` of an access's value. `None`, the least, is the initial one.
    fn rank(&self, event: &Event) -> Option<usize> {
        self.co.iter().position(|it| it.value == event.value)
    }

    fn edge(&self, axiom: &Axiom, from: usize, to: usize) -> Option<Edge> {
        let (one, other) = (&self.events[from], &self.events[to]);
        let (first, second) = (kind(one)?, kind(other)?);
        let (is_same_address, is_same_core) =
            (one.address == other.address, one.core == other.core);
        if is_same_core && from < to {
            let orders =
                |is_fenced| axiom.orders(Pair { first, second, is_same_address, is_fenced });
            let is_fence = |it: &Event| it.mark == Mark::Fence && it.core == one.core;
            if orders(false) {
                return Some(Edge::Po);
            } else if orders(self.events[from..to].iter().any(is_fence)) {
                return Some(Edge::Fence);
            }
        }
        let is_later = self.rank(one) < self.rank(other);
        match (first, second) {
            _ if !is_same_address => None,
            (Kind::Store, Kind::Load) if axiom.has_internal_rf || !is_same_core => {
                (one.value == other.value).then_some(Edge::Rf)
            }
            (Kind::Store, Kind::Store) => is_later.then_some(Edge::Co),
            (Kind::Load, Kind::Store) => is_later.then_some(Edge::Fr),
            (_, Kind::Load) => None,
        }
    }

    /// With the name of its axiom.
    pub fn shortest_cycle(&self, model: Model) -> Option<(&'static str, Vec<(usize, Edge)>)> {
        let cycles = model.axioms().iter().flat_map(|axiom| {
            (0..self.events.len()).filter_map(|start| Some((axiom.name, self.cycle(axiom, start)?)))
        });
        cycles.min_by_key(|it| it.1.len())
    }

    fn cycle(&self, axiom: &Axiom, start: usize) -> Option<Vec<(usize, Edge)>> {
        let mut is_seen = vec![false; self.events.len()];
        let mut paths = VecDeque::from([(start, Vec::new())]);
        while let Some((from, path)) = paths.pop_front() {
            for (to, is_seen) in is_seen.iter_mut().enumerate().filter(|it| !*it.1) {
                let Some(edge) = self.edge(axiom, from, to) else { continue };
                let path = [&path[..], &[(from, edge)]].concat();
                if to == start {
                    return Some(path);
                }
                *is_seen = true;
                paths.push_back((to, path));
            }
        }
        None
    }
}
