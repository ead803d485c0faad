//! From a world that keeps a trace to an [`Execution`] and a [`Witness`].

use crate::events::{Cause, Id, Source};
use crate::world::{State, World};
use graph::{Access, Address, Chain, ErrorKind, EventId, Execution, Kind, Mode, Problem};
use graph::{Order, Witness};
use std::collections::{BTreeMap, BTreeSet};
use vm::Stacks;

fn access(execution: &mut Execution, id: EventId) -> Option<&mut Access> {
    match &mut execution.events[id.index()].kind {
        Kind::Access(access) => Some(access),
        _ => None,
    }
}

/// The trace, with `rf` and `co` among its atomic accesses, and perhaps the plain ones in cells.
pub fn execution(world: &World, with_cells: bool) -> Execution {
    let graph = &world.graph;
    let is_ordered = |id: Id| match graph[id].cause {
        Cause::Plain(_) => with_cells,
        cause => matches!(cause, Cause::Atomic(_)),
    };
    let events = world.trace.iter().flatten().map(|traced| traced.event.clone()).collect();
    let mut execution = Execution { events, coherence: Vec::new() };
    let locations = graph.locations.iter();
    let locations = locations.filter(|it| it.accesses.iter().any(|&id| is_ordered(id)));
    // The locations that have some bytes one after another need not have the same ends.
    let cuts =
        BTreeSet::from_iter(locations.clone().flat_map(|it| [it.bytes().start, it.bytes().end]));
    let mut chains = BTreeMap::new();
    for location in locations {
        let ends = Vec::from_iter(cuts.range(location.bytes().start..=location.bytes().end));
        for piece in ends.windows(2) {
            let chain = *chains.entry(*piece[0]).or_insert_with(|| {
                let (address, size) = (Address(*piece[0]), piece[1] - piece[0]);
                execution.coherence.push(Chain { address, size, writes: Vec::new() });
                execution.coherence.len() - 1
            });
            let writes = &mut execution.coherence[chain].writes;
            let (write, overwritten) = (writes.last().copied(), location.is_overwritten);
            // By rank.
            let mut sources = vec![graph::Source { chain, write, overwritten }];
            for &id in &location.writes {
                writes.extend(is_ordered(id).then_some(graph[id].traced));
                let (write, overwritten) = (writes.last().copied(), !is_ordered(id));
                sources.push(graph::Source { chain, write, overwritten });
            }
            for event in
                location.accesses.iter().filter(|&&id| is_ordered(id)).map(|&id| &graph[id])
            {
                let rank = if let Some(Source::Write(write)) = event.source {
                    graph[write].rank
                } else {
                    0
                };
                let read = access(&mut execution, event.traced).and_then(|it| it.read.as_mut());
                read.into_iter().for_each(|read| read.sources.push(sources[rank as usize]));
            }
        }
    }
    for event in &graph.events {
        let mode = match event.cause {
            Cause::Plain(_) if with_cells => Mode::Atomic(Order::Relaxed),
            Cause::Plain(Some(serial)) if world.used.contains(&(event.thread(), serial)) => {
                Mode::Plain
            }
            _ => continue,
        };
        access(&mut execution, event.traced).into_iter().for_each(|it| it.mode = mode);
    }
    execution
}

pub fn witness(
    world: &World,
    kind: ErrorKind,
    problem: Problem,
    stacks: Option<&Stacks>,
) -> Witness {
    // A conflict is told by its two accesses. Any other error may rest on what a plain read saw.
    let with_cells = !matches!(problem, Problem::Conflict(..));
    let plain = world.graph.events.iter().filter(|it| matches!(it.cause, Cause::Plain(_)));
    let racy = plain.filter(|_| with_cells).map(|event| event.traced).collect();
    let (execution, stops) = (execution(world, with_cells), Vec::new());
    let mut witness = Witness {
        kind,
        problem,
        execution,
        stacks: Vec::new(),
        stops,
        thinned: 0,
        racy,
        run: None,
    };
    let Some(stacks) = stacks else { return witness };
    for (thread, runner) in world.runners() {
        let at_action = runner.stretch.end.as_ref().map(|point| point.step.origin);
        let origin =
            if let State::Accessing(it) = &runner.state { Some(it.origin) } else { at_action };
        witness.stops.extend(origin.map(|origin| (thread, origin)));
    }
    stacks.hand_to(&mut witness);
    witness
}
