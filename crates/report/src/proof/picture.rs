//! A run of a finite-state program, as a picture and as a litmus test.

use super::trace::{self, Line};
use super::{Proving, Repairing};
use crate::picture::export::{Event, Excerpt, Seen, Variable};
use crate::picture::{Arrow, Column, Litmus, Mark, Node, Picture, Place, Remark};
use finite::{Access, Deed, Kind, Witness};
use graph::Order;
use repair::End;
use std::collections::BTreeMap;
use unbounded::Verdict;

impl Proving<'_> {
    /// The picture of the run, if there is one.
    pub fn pictures(&self) -> Vec<Picture> {
        if let Verdict::Unsafe(witness) = &self.outcome.verdict {
            vec![picture(witness)]
        } else {
            Vec::new()
        }
    }
}

impl Repairing<'_> {
    /// The picture of the run that no repair prevents, if there is one.
    pub fn pictures(&self) -> Vec<Picture> {
        if let End::Hopeless(witness) = &self.repairs.end {
            vec![picture(witness)]
        } else {
            Vec::new()
        }
    }
}

fn accesses(witness: &Witness) -> impl Iterator<Item = (usize, &Access)> {
    witness.events.iter().enumerate().filter_map(|(at, event)| match &event.deed {
        Deed::Access(access) => Some((at, access)),
        Deed::Flush(_) => None,
    })
}

/// By variable: its writes as they reach memory, each with when that is.
fn coherence(witness: &Witness) -> BTreeMap<&str, Vec<(usize, usize)>> {
    let mut chains = BTreeMap::<&str, Vec<_>>::new();
    for (at, access) in accesses(witness) {
        let lands =
            if access.kind == Kind::Write { access.lands.unwrap_or(usize::MAX) } else { at };
        access
            .writes
            .iter()
            .for_each(|it| chains.entry(&it.variable).or_default().push((lands, at)));
    }
    chains.values_mut().for_each(|it| it.sort_unstable());
    chains
}

fn picture(witness: &Witness) -> Picture {
    let node = |(at, Line { thread, location, text }): (usize, Line)| Node {
        column: Some(thread.index()),
        label: (at + 1).to_string(),
        text,
        place: location.map(Place::from),
        mark: match trace::is_marked(witness, at) {
            true if at >= witness.events.len() => Mark::Error,
            true => Mark::Cause,
            false => Mark::None,
        },
        ..Node::default()
    };
    let mut arrows = Vec::new();
    for (at, access) in accesses(witness) {
        arrows.extend(access.reads.iter().filter_map(|it| Some(Arrow::new(it.1?, at, "rf"))));
        arrows.extend(access.lands.filter(|&it| it != at).map(|it| Arrow::new(at, it, "flush")));
    }
    for chain in coherence(witness).values() {
        arrows.extend(
            chain
                .windows(2)
                .filter(|it| it[1].0 != usize::MAX)
                .map(|it| Arrow::new(it[0].1, it[1].1, "co")),
        );
    }
    let blamed = witness.places.iter().filter_map(|it| {
        Some(Remark::at(it.location.as_ref()?, &witness.threads[it.thread.index()]))
    });
    Picture {
        kind: Some(trace::kind(witness).name().to_owned()),
        message: trace::message(witness),
        blamed: blamed.collect(),
        notes: trace::notes(witness),
        columns: witness.threads.iter().map(Column::new).collect(),
        nodes: trace::lines(witness).into_iter().enumerate().map(node).collect(),
        arrows,
        litmus: excerpt(witness)
            .map_or_else(Litmus::Refused, |it| it.litmus(trace::kind(witness).name())),
        ..Picture::default()
    }
}

/// A locked step is `seq_cst`, and any other is relaxed, which is what they mean under `tso`.
fn excerpt(witness: &Witness) -> Result<Excerpt, String> {
    let chains = coherence(witness);
    let mut excerpt = Excerpt { threads: witness.threads.clone(), ..Excerpt::default() };
    excerpt.variables = chains.keys().map(|&it| Variable::named(it.to_owned())).collect();
    let mut places = BTreeMap::new();
    for (at, access) in accesses(witness) {
        let (thread, line) = (
            witness.events[at].thread.index(),
            witness.events[at].location.as_ref().map(|it| it.line),
        );
        let order = Some(if access.kind == Kind::Locked { Order::SeqCst } else { Order::Relaxed });
        let (first, fence) = (
            excerpt.events.len(),
            Event { thread, variable: None, order, read: None, written: None, line },
        );
        for (variable, name) in chains.keys().enumerate() {
            let read = access.reads.iter().find(|it| it.0.variable == *name);
            let written = access
                .writes
                .iter()
                .find(|it| it.variable == *name)
                .map(|it| it.value.parse().ok());
            if let Some((shown, None)) = read {
                excerpt.variables[variable].initial = shown.value.parse().ok();
            }
            let read = read.map(|it| {
                it.1.and_then(|write| places.get(&(write, variable)))
                    .map_or(Seen::Initial, |&it| Seen::Write(it))
            });
            if read.is_some() || written.is_some() {
                places.insert((at, variable), excerpt.events.len());
                excerpt.events.push(Event { variable: Some(variable), read, written, ..fence });
            }
        }
        match excerpt.events.len() - first {
            0 if access.kind == Kind::Locked => excerpt.events.push(fence),
            2.. if !access.writes.is_empty() => {
                return Err(format!("step {} is atomic on several variables", at + 1));
            }
            _ => {}
        }
    }
    for (variable, chain) in chains.values().enumerate() {
        excerpt.variables[variable].writes =
            chain.iter().map(|it| places[&(it.1, variable)]).collect();
    }
    Ok(excerpt)
}
