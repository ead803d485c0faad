//! Candidates and cycles as plain data, for people.

use crate::candidate::Candidate;
use crate::skeleton::Placed;
use crate::{Node, Picture, PicturedEvent, Step};
use graph::{EventId, EventSet, Relation};
use litmus::Value;
use model::{Events, Given, Input, Reason};

fn node(event: EventId) -> Node {
    Node(event.index())
}

/// A complete candidate, with the relations that the model shows.
pub(crate) fn picture(candidate: &Candidate, shown: Vec<(String, Relation)>) -> Picture {
    let mut relations = Vec::new();
    if let Some(Given::Relation(po)) = candidate.given("po") {
        relations.push(("po".to_owned(), po));
    }
    relations.push(("rf".to_owned(), candidate.bounds(Input::ReadsFrom).0));
    for (name, relation) in shown {
        match relations.iter_mut().find(|(other, _)| *other == name) {
            Some(own) => own.1 = relation,
            None => relations.push((name, relation)),
        }
    }
    let sets = ["Rreg", "Wreg"].into_iter().filter_map(|name| match candidate.given(name) {
        Some(Given::Set(events)) => Some(events),
        _ => None,
    });
    let registers = sets.fold(EventSet::new(candidate.count()), |all, more| all | &more);
    let events = candidate.skeleton.numbered().map(|(id, event)| PicturedEvent {
        thread: candidate.skeleton.strands[event.strand].thread,
        line: event.event.line,
        text: describe(candidate, event),
        addressed: event.address.is_some(),
        register: registers.contains(id),
    });
    let pairs =
        |relation: Relation| relation.pairs().map(|(from, to)| (node(from), node(to))).collect();
    Picture {
        events: events.collect(),
        relations: relations.into_iter().map(|(name, relation)| (name, pairs(relation))).collect(),
    }
}

fn describe(candidate: &Candidate, event: &Placed) -> String {
    let (program, text) = (candidate.skeleton.program, &event.event.text);
    let Some(address) = event.address else { return text.to_string() };
    let address = program.show(Value::Address(address));
    let value =
        |term| candidate.values.get(term).map_or("?".to_owned(), |value| program.show(value));
    match (event.reads.map(value), event.writes.map(value)) {
        (Some(read), Some(written)) => format!("{text} {address}={read}->{written}"),
        (Some(value), None) | (None, Some(value)) => format!("{text} {address}={value}"),
        (None, None) => format!("{text} {address}"),
    }
}

pub(crate) fn steps(reasons: Vec<Reason>) -> Vec<Step> {
    let step = |Reason { from, to, names, parts }| Step {
        from: node(from),
        to: node(to),
        names,
        parts: steps(parts),
    };
    reasons.into_iter().map(step).collect()
}
