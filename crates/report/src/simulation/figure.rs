//! What a picture of an execution shows, whichever format draws it.

use super::{Simulation, why};
use crate::words::harmless;
use graph::{EventId, Relation};
use simulate::{Node, Picture, PicturedEvent, Step, Why};
use std::collections::{BTreeMap, BTreeSet};

const COLOURS: [(&str, &str); 8] = [
    ("po", "#000000"),
    ("rf", "#c62828"),
    ("co", "#1565c0"),
    ("fr", "#b45f06"),
    ("addr", "#4527a0"),
    ("data", "#4527a0"),
    ("ctrl", "#4527a0"),
    ("rmw", "#6d4c41"),
];

/// For the other relations, in turn.
const PALETTE: [&str; 5] = ["#2e7d32", "#00838f", "#6a1b9a", "#827717", "#455a64"];

const MARKED: &str = "#d81b60";

/// Which events are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Events {
    /// All.
    All,
    /// All but those that read or write registers.
    #[default]
    NoRegisters,
    /// Those that have an address.
    Memory,
}

/// The user's choices about pictures.
#[derive(Clone, Debug, Default)]
pub struct Style {
    /// Which events are drawn.
    pub events: Events,
    /// Whether initial writes are left out.
    pub no_initial_writes: bool,
    /// Relations that are left out.
    pub hidden: BTreeSet<String>,
    /// Relations whose transitive edges stay.
    pub raw: BTreeSet<String>,
    /// Colours, by relation.
    pub colours: BTreeMap<String, String>,
}

/// One execution, with only what is drawn.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(super) title: String,
    /// The initial writes, then each thread's events in program order.
    pub(super) vertices: Vec<Vertex>,
    /// At most one for each ordered pair of vertices.
    pub(super) edges: Vec<Edge>,
}

#[derive(Clone, Debug)]
pub(super) struct Vertex {
    pub thread: Option<usize>,
    pub text: String,
    pub marked: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    /// The relations that hold the pair. The line has the colour of the first.
    pub names: Vec<Name>,
    /// Whether it is a step of what breaks an axiom.
    pub marked: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Name {
    pub text: String,
    pub colour: String,
}

impl Edge {
    pub fn label(&self) -> String {
        Vec::from_iter(self.names.iter().map(|name| &*name.text)).join(", ")
    }
}

impl Simulation {
    /// The executions that were selected to be shown.
    pub fn figures(&self, style: &Style) -> Vec<Figure> {
        let figure = |(at, picture)| {
            let title = format!("{} under {}: execution {}", self.name, self.model, at + 1);
            Figure::new(&title, picture, &[], style)
        };
        self.outcome.pictures.iter().enumerate().map(figure).collect()
    }

    /// The candidate that breaks an axiom, with the cycle marked.
    pub fn why_figure(&self, style: &Style) -> Option<Figure> {
        let Some(Why::Axiom(broken)) = &self.outcome.why else { return None };
        let title = format!("{} breaks {}", self.name, why::axiom(broken));
        Some(Figure::new(&title, &broken.picture, &drawn_steps(&broken.steps), style))
    }
}

/// A step from an event to itself shows nothing, so its parts stand for it.
fn drawn_steps(steps: &[Step]) -> Vec<&Step> {
    let open = |step| match step {
        &Step { from, to, ref parts, .. } if from == to && !parts.is_empty() => drawn_steps(parts),
        _ => vec![step],
    };
    steps.iter().flat_map(open).collect()
}

impl Figure {
    fn new(title: &str, picture: &Picture, steps: &[&Step], style: &Style) -> Self {
        let marked = BTreeSet::from_iter(steps.iter().flat_map(|step| [step.from, step.to]));
        let mut nodes = Vec::from_iter((0..picture.events.len()).map(Node));
        nodes.retain(|node| marked.contains(node) || style.draws(&picture.events[node.0]));
        nodes.sort_by_key(|node| picture.events[node.0].thread);
        let places = BTreeMap::from_iter(nodes.iter().enumerate().map(|(at, &node)| (node, at)));

        let mut edges = BTreeMap::new();
        let mut add = |(from, to), text: &str, colour: &str, marked| {
            let new = || Edge { from, to, names: Vec::new(), marked };
            let edge = edges.entry((from, to)).or_insert_with(new);
            let name = Name { text: harmless(text), colour: harmless(colour) };
            // A step of the cycle keeps just the name by which it is one.
            if edge.marked == marked && edge.names.iter().all(|other| other.text != name.text) {
                edge.names.push(name);
            }
        };
        for step in steps.iter().filter(|step| step.from != step.to) {
            let name = step.names.last().map_or("", String::as_str);
            add((places[&step.from], places[&step.to]), name, MARKED, true);
        }
        let mut palette = PALETTE.into_iter().cycle();
        for (name, pairs) in &picture.relations {
            // Beside a cycle, only what tells which candidate this is.
            let wanted = steps.is_empty() || ["po", "rf", "co"].contains(&&**name);
            if !wanted || style.hidden.contains(name) {
                continue;
            }
            let place = |(from, to): &(Node, Node)| Some((*places.get(from)?, *places.get(to)?));
            let mut pairs = Vec::from_iter(pairs.iter().filter_map(place));
            pairs.retain(|(from, to)| from != to);
            if !style.raw.contains(name) {
                drop_transitive(&mut pairs, nodes.len());
            }
            let colour = style.colour(name).or_else(|| palette.next()).unwrap_or_default();
            pairs.into_iter().for_each(|pair| add(pair, name, colour, false));
        }

        let labels = labels(picture);
        let vertex = |node: &Node| Vertex {
            thread: picture.events[node.0].thread,
            text: harmless(&format!("{}: {}", labels[node.0], picture.events[node.0].text)),
            marked: marked.contains(node),
        };
        let vertices = nodes.iter().map(vertex).collect();
        Self { title: harmless(title), vertices, edges: edges.into_values().collect() }
    }
}

impl Style {
    fn draws(&self, event: &PicturedEvent) -> bool {
        let kind = match self.events {
            Events::All => true,
            Events::NoRegisters => !event.register,
            Events::Memory => event.addressed && !event.register,
        };
        kind && (event.thread.is_some() || !self.no_initial_writes)
    }

    fn colour(&self, relation: &str) -> Option<&str> {
        let usual = || COLOURS.iter().find(|(name, _)| *name == relation).map(|row| row.1);
        self.colours.get(relation).map(String::as_str).or_else(usual)
    }
}

/// Drops the pairs that a longer path implies. In a cycle each pair may seem implied by the others,
/// so a relation that has one stays whole.
fn drop_transitive(pairs: &mut Vec<(usize, usize)>, vertices: usize) {
    let id = |vertex: usize| EventId(vertex as u32);
    let mut relation = Relation::new(vertices);
    pairs.iter().for_each(|&(from, to)| relation.insert(id(from), id(to)));
    let paths = relation.clone().closure();
    if paths.is_irreflexive() {
        let longer = relation.then(&paths);
        pairs.retain(|&(from, to)| !longer.contains(id(from), id(to)));
    }
}

/// `a`, `b`, …, `z`, `aa`, …, by event. The threads' own accesses and fences get the first ones.
pub(super) fn labels(picture: &Picture) -> Vec<String> {
    let mut order = Vec::from_iter(0..picture.events.len());
    order.sort_by_key(|&at| {
        let event = &picture.events[at];
        (event.register, event.thread.is_none(), event.thread)
    });
    let mut labels = vec![String::new(); order.len()];
    order.into_iter().enumerate().for_each(|(rank, at)| labels[at] = letters(rank));
    labels
}

fn letters(number: usize) -> String {
    let mut text = if number < 26 { String::new() } else { letters(number / 26 - 1) };
    text.push(char::from(b'a' + (number % 26) as u8));
    text
}

pub(super) fn thread_name(thread: Option<usize>) -> String {
    thread.map_or_else(|| "initial".to_owned(), |thread| format!("P{thread}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_total_order_is_drawn_as_a_chain_and_a_cycle_in_full() {
        let mut order = vec![(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];
        drop_transitive(&mut order, 4);
        assert_eq!(order, [(0, 1), (1, 2), (2, 3)]);

        let mut cycle = vec![(0, 1), (1, 0), (0, 2), (1, 2)];
        drop_transitive(&mut cycle, 3);
        assert_eq!(cycle.len(), 4);
    }

    #[test]
    fn labels_go_on_after_z() {
        assert_eq!([0, 25, 26, 27, 702].map(letters), ["a", "z", "aa", "ab", "aaa"]);
    }
}
