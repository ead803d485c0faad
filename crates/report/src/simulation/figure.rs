//! An execution of a litmus test as a picture.

use super::{Simulation, why};
use crate::picture::{self, Arrangement, Arrow, Column, Link, Mark, Picture, Place, Remark};
use graph::{EventId, Relation};
use simulate::{Node, PicturedEvent, Step, Why};
use std::collections::{BTreeMap, BTreeSet};

/// For the relations that have no colour of their own, in turn.
const PALETTE: [&str; 5] = ["#6639ba", "#00838f", "#827717", "#6d4c41", "#455a64"];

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

impl Simulation {
    /// The executions that were selected to be shown.
    pub fn figures(&self, style: &Style) -> Vec<Picture> {
        let figure = |(at, execution)| {
            let message = format!("{} under {}: execution {}", self.name, self.model, at + 1);
            Picture { message, ..figure(execution, &[], style, &self.file) }
        };
        self.outcome.pictures.iter().enumerate().map(figure).collect()
    }

    /// The candidate that breaks an axiom, with the cycle marked.
    pub fn why_figure(&self, style: &Style) -> Option<Picture> {
        let Some(Why::Axiom(broken)) = &self.outcome.why else { return None };
        let message = format!("{} breaks {}", self.name, why::axiom(broken));
        Some(Picture {
            message,
            ..figure(&broken.picture, &drawn_steps(&broken.steps), style, &self.file)
        })
    }
}

/// The same for the outcome of the test in a file, with the axiom in a note.
pub fn refutation(why: &Why, file: &str) -> Option<Picture> {
    let Why::Axiom(broken) = why else { return None };
    let mut picture = figure(&broken.picture, &drawn_steps(&broken.steps), &Style::default(), file);
    picture.notes.push(format!(
        "The outcome breaks {} at {}.",
        why::axiom(broken),
        broken.location
    ));
    picture.blamed.push(Remark::at(&broken.location, why::axiom(broken)));
    Some(picture)
}

/// A step from an event to itself shows nothing, so its parts stand for it.
fn drawn_steps(steps: &[Step]) -> Vec<&Step> {
    let open = |step| match step {
        &Step { from, to, ref parts, .. } if from == to && !parts.is_empty() => drawn_steps(parts),
        _ => vec![step],
    };
    steps.iter().flat_map(open).collect()
}

/// The initial writes come first, and then each thread's events in program order.
fn figure(execution: &simulate::Picture, steps: &[&Step], style: &Style, file: &str) -> Picture {
    let marked = BTreeSet::from_iter(steps.iter().flat_map(|step| [step.from, step.to]));
    let mut nodes = Vec::from_iter((0..execution.events.len()).map(Node));
    nodes.retain(|node| marked.contains(node) || style.draws(&execution.events[node.0]));
    nodes.sort_by_key(|node| execution.events[node.0].thread);
    let places = BTreeMap::from_iter(nodes.iter().enumerate().map(|(at, &node)| (node, at)));

    let step = |step: &&Step| {
        Arrow::new(
            places[&step.from],
            places[&step.to],
            step.names.last().map_or("", String::as_str),
        )
        .marked()
    };
    let mut arrows = Vec::from_iter(steps.iter().filter(|step| step.from != step.to).map(step));
    let cycle = BTreeSet::from_iter(arrows.iter().map(|it| (it.from, it.to)));
    let mut palette = PALETTE.into_iter().cycle();
    for (name, pairs) in &execution.relations {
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
        // A step of the cycle keeps just the name by which it is one.
        pairs.retain(|pair| !cycle.contains(pair));
        let mut arrow = Arrow::new(0, 0, name);
        let next =
            || (arrow.kind == Link::Other).then(|| palette.next()).flatten().map(String::from);
        arrow.colour = style.colours.get(name).cloned().or_else(next);
        arrows.extend(pairs.into_iter().map(|(from, to)| Arrow { from, to, ..arrow.clone() }));
    }

    let labels = labels(execution);
    let threads = Vec::from_iter(BTreeSet::from_iter(
        nodes.iter().flat_map(|it| execution.events[it.0].thread),
    ));
    let node = |node: &Node| {
        let event = &execution.events[node.0];
        picture::Node {
            column: event.thread.and_then(|it| threads.binary_search(&it).ok()),
            label: labels[node.0].clone(),
            text: event.text.clone(),
            place: Some(Place::new(file, event.thread.map_or(0, |_| event.line))),
            mark: if marked.contains(node) { Mark::Error } else { Mark::None },
            ..picture::Node::default()
        }
    };
    Picture {
        arrangement: Arrangement::Threads,
        columns: threads.iter().map(|&it| Column::new(thread_name(Some(it)))).collect(),
        nodes: nodes.iter().map(node).collect(),
        arrows,
        ..Picture::default()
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
pub(super) fn labels(picture: &simulate::Picture) -> Vec<String> {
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
