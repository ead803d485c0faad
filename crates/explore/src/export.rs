//! The trail as an [`Execution`], which models judge and reports show.

use crate::cache::Next;
use crate::clock::{Clock, Pos};
use crate::trail::{Flags, Kind, LocationId};
use crate::world::World;
use graph::{Access, Address, Chain, Event, EventId, Execution, Mode, Origin, Read, Source};
use rustc_hash::FxHashMap;
use vm::Action;

/// The trail with one empty access for each stretch that has plain ones.
pub fn skeleton<C: Clock>(world: &World<C>) -> Execution {
    let summary = |pos: Pos, events: &mut Vec<Event>| {
        let step = &world.trail.steps[pos];
        if step.flags.has(Flags::TOUCHES) {
            let (address, mode) = (Address(0), Mode::Plain);
            let access =
                Access { address, size: 0, mode, read: None, written: Some(0), guarded: false };
            let kind = graph::Kind::Access(access);
            events.push(Event { thread: step.thread, kind, origin: Origin::NONE });
        }
    };
    export(world, summary).0
}

/// The trail, with what `stretch` appends after each event; and the event at each position.
pub fn export<C: Clock>(
    world: &World<C>,
    mut stretch: impl FnMut(Pos, &mut Vec<Event>),
) -> (Execution, Vec<EventId>) {
    let mut builder = Builder { world, ids: vec![EventId(0)], chains: FxHashMap::default() };
    let mut events = Vec::new();
    for pos in (1..world.trail.end().0).map(Pos) {
        builder.ids.push(EventId(events.len() as u32));
        let step = &world.trail.steps[pos];
        let Some(kind) = builder.kind(pos) else { continue };
        let (thread, origin) = (step.thread, world.cache.state(step.node).origin());
        events.push(Event { thread, kind, origin });
        stretch(pos, &mut events);
        let target = world.cache.edges[step.edge].target;
        if let Next::Exit(_) = world.cache.nodes[target].next {
            let origin = world.cache.state(target).origin();
            events.push(Event { thread, kind: graph::Kind::End, origin });
        }
    }
    (Execution { events, coherence: builder.coherence() }, builder.ids)
}

struct Builder<'w, 'a, C> {
    world: &'w World<'a, C>,
    ids: Vec<EventId>,
    chains: FxHashMap<LocationId, usize>,
}

impl<C: Clock> Builder<'_, '_, C> {
    /// The event that ends at `pos`, if one does.
    fn kind(&mut self, pos: Pos) -> Option<graph::Kind> {
        let step = &self.world.trail.steps[pos];
        let action = self.world.cache.state(step.node).step.as_ref().map(|step| &step.action);
        if step.kind == Kind::Sleep || step.flags.has(Flags::CONTINUES) {
            return None;
        }
        Some(match action {
            None => graph::Kind::Start,
            Some(Action::Spawn { .. }) => graph::Kind::Spawn(step.other_thread()),
            Some(Action::Join(thread)) => graph::Kind::Join(*thread),
            Some(Action::Fence(order)) => graph::Kind::Fence(*order),
            Some(&Action::Choose { choice, .. }) => {
                graph::Kind::Choose { choice, taken: step.value as u32 }
            }
            Some(Action::Atomic(atomic)) => graph::Kind::Access(self.access(pos, atomic)),
            Some(other) => unreachable!("{other:?} is never answered"),
        })
    }

    fn access(&mut self, last: Pos, atomic: &vm::Atomic) -> Access {
        let (world, step) = (self.world, &self.world.trail.steps[last]);
        let sources = (world.trail.first_part(last).0..=last.0).map(|part| {
            let part = &world.trail.steps[Pos(part)];
            let count = self.chains.len();
            Source {
                chain: *self.chains.entry(part.location).or_insert(count),
                write: part.source.is_some().then(|| self.ids[part.source.0 as usize]),
                overwritten: part.flags.has(Flags::OVERWRITTEN),
            }
        });
        let sources = sources.collect();
        let input = if step.edge.is_some() {
            world.cache.edges[step.edge].input()
        } else {
            world.input_at(last)
        };
        // To `tso` a read that expects a value drains the buffer.
        let is_load = atomic.peeks && world.model == model::Model::Tso;
        let read = Read {
            value: input.value,
            sources,
            expected: atomic.expected().filter(|_| !is_load),
            spurious: input.spurious,
        };
        Access {
            address: atomic.address,
            size: atomic.size.into(),
            mode: Mode::Atomic(step.order),
            read: step.kind.reads().then_some(read),
            written: atomic.stores(input.value).filter(|_| step.kind.writes()),
            guarded: atomic.guarded,
        }
    }

    fn coherence(&self) -> Vec<Chain> {
        let mut chains: Vec<_> =
            self.chains.iter().map(|(location, chain)| (*chain, *location)).collect();
        chains.sort_unstable();
        let chain = |(_, id): (usize, LocationId)| {
            let location = &self.world.shadow.locations[id];
            let writes = self.world.trail.writes_after(id, Pos::NONE);
            let writes = writes.map(|write| self.ids[write.0 as usize]).collect();
            Chain { address: location.address, size: location.size.into(), writes }
        };
        chains.into_iter().map(chain).collect()
    }
}
