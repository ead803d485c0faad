//! Whether a read could see a write that follows it by `po` and `rf`.
//!
//! The model is asked about the *hull*: the events on such paths, with their `rf`, with the edge
//! that closes the cycle, and with no `co`. If it refutes that, it refutes every graph in which
//! the write comes about in this way.

use super::view::Part;
use super::{Judge, subject};
use crate::events::{Cause, Graph, Id, Mode, Role, Source};
use crate::job::Flow;
use crate::world::World;
use graph::Order;
use model::Dialect;
use smallvec::SmallVec;
use vm::{Dependencies, Tag};

/// How many answers are kept.
const MOST_CYCLES: usize = 1 << 14;

/// A larger hull is not asked about.
const LARGEST: usize = 512;

/// What closes a cycle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Closing {
    /// This very write.
    Write,
    /// The write that an update, or an attempt at one, would make from another source.
    Rival,
}

type Events = SmallVec<[Id; 16]>;

/// Appends a thread's events in the hull. Those in a branch that has ended before the last one are
/// left out: the read's new value may choose another branch.
fn add_thread(graph: &Graph, dependencies: &[Dependencies], events: &[Id], hull: &mut Events) {
    let control = |id: Id| &dependencies[graph[id].needs.0 as usize].control;
    let Some(&last) = events.last() else { return };
    let is_in_hull = |name| events.iter().any(|&id| graph[id].name == Some(name));
    let is_lasting = |name| control(last).iter().any(|other| other == name);
    let is_sure = |&id: &Id| control(id).iter().all(|name| is_lasting(name) || !is_in_hull(name));
    hull.extend(events.iter().copied().filter(is_sure));
}

/// Those of a thread's events whose addresses come from the others, and so may change with the read.
fn with_addresses_from(graph: &Graph, dependencies: &[Dependencies], events: &[Id]) -> Events {
    let is_among = |name| events.iter().any(|&id| graph[id].name == Some(name));
    let is_mobile =
        |&id: &Id| dependencies[graph[id].needs.0 as usize].address.iter().any(is_among);
    events.iter().copied().filter(is_mobile).collect()
}

/// The end of a thread's events that may go another way if the reads among them change, though no
/// dependency shows it. A branch that has ended, or a store to a computed address, may have left a
/// value behind that decides about a later fence, or that carries a dependency in this run alone.
fn doubtful<'e>(graph: &Graph, dependencies: &[Dependencies], events: &'e [Id]) -> &'e [Id] {
    let is_among = |name| events.iter().any(|&id| graph[id].name == Some(name));
    let starts_doubt = |&id: &Id| {
        let Dependencies { address, ended, .. } = &dependencies[graph[id].needs.0 as usize];
        graph[id].role.writes() && address.iter().any(is_among) || ended.iter().any(is_among)
    };
    &events[events.iter().position(starts_doubt).unwrap_or(events.len())..]
}

/// Those of a thread's events whose ordering is not to be relied on. A lock that is taken either way
/// is also let go either way.
fn weakened(graph: &Graph, dependencies: &[Dependencies], events: &[Id]) -> Events {
    let doubtful = doubtful(graph, dependencies, events);
    let is = |id: Id, tag| graph[id].mode == Mode::Tag(tag);
    let takes_lock = doubtful.iter().any(|&id| is(id, Tag::Lock));
    doubtful.iter().copied().filter(|&id| takes_lock || !is(id, Tag::Unlock)).collect()
}

/// Those of a thread's events whose dependencies are not to be relied on. The store that begins the
/// doubt has its own in every run.
fn loosened(graph: &Graph, dependencies: &[Dependencies], events: &[Id]) -> Events {
    let doubtful = doubtful(graph, dependencies, events);
    let is_firm = |&id: &Id| dependencies[graph[id].needs.0 as usize].ended.is_empty();
    Events::from_slice(&doubtful[usize::from(doubtful.first().is_some_and(is_firm))..])
}

fn weakest(mode: Mode) -> Mode {
    match mode {
        Mode::Plain => Mode::Plain,
        Mode::Order(_) => Mode::Order(Order::Relaxed),
        Mode::Tag(_) => Mode::Tag(Tag::Once),
    }
}

/// Whether `po` and `rf` lead from a read to a write through some events, which include both. If they
/// are of one location, coherence forbids the cycle, and no circuit is needed to tell.
fn leads(
    graph: &Graph,
    (read, write): (Id, Id),
    events: impl Iterator<Item = Id>,
    source: impl Fn(Id) -> Option<Id>,
) -> bool {
    let mut events = Events::from_iter(events);
    events.sort_unstable();
    let mut reached = Events::new();
    for id in events {
        let source = source(id);
        let follows = |&it: &Id| graph[it].thread() == graph[id].thread() || Some(it) == source;
        if id == read || reached.iter().any(follows) {
            reached.push(id);
        }
    }
    reached.contains(&write)
}

impl World<'_> {
    /// Whether a read happens before a later event whichever value it gets. For the kernel a control
    /// dependency ends with its branch, so a fence may go with the value and leave no order behind.
    #[inline]
    pub fn is_surely_before(&self, read: Id, later: Id) -> bool {
        let (graph, assumes) = (&self.graph, self.job.assumes());
        let is_in_doubt = || {
            let is_between = |&id: &Id| id >= read && graph[later].porf.has(graph[id].epoch);
            let own = graph.threads[graph[read].thread().index()].iter().copied();
            let between = Events::from_iter(own.filter(is_between));
            !weakened(graph, &self.scripts.dependencies, &between).is_empty()
        };
        let acquires = graph[read].role != Role::Attempt
            && matches!(graph[read].mode, Mode::Tag(Tag::Acquire | Tag::Lock));
        graph[later].hb.has(graph[read].epoch)
            && (assumes.dialect != Dialect::Kernel || acquires || !is_in_doubt())
    }
}

impl Judge<'_> {
    /// Whether the model forbids `read` to see `write`, which follows it.
    pub fn forbids_cycle(
        &mut self,
        world: &World,
        read: Id,
        write: Id,
        closing: Closing,
    ) -> Flow<bool> {
        let (graph, dependencies) = (&world.graph, &world.scripts.dependencies);
        self.effort += graph.events.len() as u64;
        let last = match closing {
            Closing::Write => write,
            Closing::Rival => graph.previous(write).unwrap_or(write),
        };
        let is_between = |id: Id| {
            id == write
                || graph[id].porf.has(graph[read].epoch) && graph[last].porf.has(graph[id].epoch)
        };
        let (mut hull, mut mobile, mut weak) = (Events::new(), Events::new(), Events::new());
        let mut loose = Events::new();
        for events in &graph.threads {
            let between = Events::from_iter(events.iter().copied().filter(|&id| is_between(id)));
            add_thread(graph, dependencies, &between, &mut hull);
            mobile.extend(with_addresses_from(graph, dependencies, &between));
            weak.extend(weakened(graph, dependencies, &between));
            loose.extend(loosened(graph, dependencies, &between));
        }
        hull.retain(|id| graph[*id].role != Role::Fence || !weak.contains(id));
        if hull.len() > LARGEST {
            return Ok(false);
        }
        let source = |id: Id| match graph[id].source {
            _ if id == read => Some(write),
            _ if id == write && closing == Closing::Rival => None,
            Some(Source::Write(source)) if source < id => Some(source).filter(|source| {
                graph[*source].thread() != graph[id].thread()
                    || !mobile.contains(source) && !mobile.contains(&id)
            }),
            _ => None,
        };
        let is_local = |&id: &Id| {
            graph[id].location == graph[read].location && (id == write || !mobile.contains(&id))
        };
        if leads(graph, (read, write), hull.iter().copied().filter(is_local), source) {
            return Ok(true);
        }
        let sources = Events::from_iter(hull.iter().filter_map(|&id| source(id)));
        // With another value a compare-and-swap may fail, and then orders less.
        let shown = hull.iter().map(|&id| match graph[id].cause {
            _ if id == write && closing == Closing::Rival => (id, Role::Update, graph[id].mode),
            Cause::Atomic(Some(failed)) if !sources.contains(&id) => (id, Role::Attempt, failed),
            _ => (id, graph[id].role, graph[id].mode),
        });
        let shown = shown.map(|(id, role, mode)| {
            (id, role, if weak.contains(&id) { weakest(mode) } else { mode })
        });
        self.view.of_part(super::Subject { has_locks: false, ..subject(world) }, shown, source);
        let is_tied = |id| sources.contains(&id) || source(id).is_some_and(|it| hull.contains(&it));
        for (node, links) in self.view.nodes.iter_mut().zip(&self.view.links) {
            if links.event.is_some_and(|id| mobile.contains(&id) && !is_tied(id)) {
                node.location = None;
            }
            node.is_loose = links.event.is_some_and(|id| loose.contains(&id));
            // It may as well succeed.
            if node.part == Part::Attempt {
                node.part = Part::Read;
            }
        }
        let key = (self.view.nodes.clone(), self.view.links.iter().map(|it| it.source).collect());
        if let Some(&known) = self.cycles.get(&key) {
            return Ok(known);
        }
        if self.cycles.len() == MOST_CYCLES {
            self.cycles.clear();
        }
        let refutes = self.circuits.of(&self.view, dependencies, false)?.refutes();
        self.cycles.insert(key, refutes);
        Ok(refutes)
    }
}
