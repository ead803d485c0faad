//! Whether a read could see a write that follows it by `po` and `rf`.
//!
//! The model is asked about the *hull*: the events on such paths, with their `rf`, with the edge
//! that closes the cycle, and with no `co`. If it refutes that, it refutes every graph in which
//! the write comes about in this way.

use super::view::Part;
use super::{Judge, subject};
use crate::events::{Cause, Event, Graph, Id, Mode, Role, Source};
use crate::job::Flow;
use crate::world::World;
use graph::{Order, ThreadId};
use model::Dialect;
use smallvec::SmallVec;
use vm::{Dependencies, ReadId, Tag};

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

/// The events on the paths of `po` and `rf` from a read to a write.
#[derive(Clone, Copy)]
struct Paths<'g> {
    graph: &'g Graph,
    dependencies: &'g [Dependencies],
    read: Id,
    write: Id,
    closing: Closing,
    /// The write, or for a rival the event before it.
    last: Id,
}

impl Paths<'_> {
    fn has(self, id: Id) -> bool {
        let Paths { graph, read, write, last, .. } = self;
        id == write
            || graph[id].porf.has(graph[read].epoch) && graph[last].porf.has(graph[id].epoch)
    }

    fn of_thread(self, thread: ThreadId) -> impl DoubleEndedIterator<Item = Id> {
        self.graph.threads[thread.index()].iter().copied().filter(move |&id| self.has(id))
    }

    fn needs(&self, id: Id) -> &Dependencies {
        &self.dependencies[self.graph[id].needs.0 as usize]
    }

    /// Whether one of these reads of an event's thread is on the paths.
    fn meets(self, id: Id, mut names: impl Iterator<Item = ReadId>) -> bool {
        let own = || self.of_thread(self.graph[id].thread());
        names.any(|name| own().any(|it| self.graph[it].name == Some(name)))
    }

    /// Whether an event is in the hull. One in a branch that has ended before its thread's last is
    /// not: the read's new value may choose another branch.
    fn is_sure(self, id: Id) -> bool {
        let last = self.of_thread(self.graph[id].thread()).next_back().unwrap_or(id);
        let has_ended = |name: &ReadId| self.needs(last).control.iter().all(|it| it != *name);
        !self.meets(id, self.needs(id).control.iter().filter(has_ended))
    }

    /// Whether its address comes from the paths, and so may change with the read.
    fn is_mobile(self, id: Id) -> bool {
        self.meets(id, self.needs(id).address.iter())
    }

    /// Whether a thread's write is a compare-and-swap, or it makes one there before it reads that
    /// write. With other values each may go the other way.
    fn may_swap(self, write: Id, read: Id) -> bool {
        let graph = self.graph;
        let is_swap = |it: &Event| matches!(it.cause, Cause::Atomic(Some(_)));
        let between = self.of_thread(graph[read].thread()).filter(|id| (write..read).contains(id));
        between.map(|id| &graph[id]).any(|it| it.location == graph[read].location && is_swap(it))
    }

    /// What an event reads once the cycle is closed, where that is sure.
    fn source(self, id: Id) -> Option<Id> {
        let graph = self.graph;
        match graph[id].source {
            _ if id == self.read => Some(self.write),
            _ if id == self.write && self.closing == Closing::Rival => None,
            Some(Source::Write(source)) if source < id => Some(source).filter(|&source| {
                graph[source].thread() != graph[id].thread()
                    || !self.is_mobile(source) && !self.is_mobile(id) && !self.may_swap(source, id)
            }),
            _ => None,
        }
    }

    /// Whether one of them keeps to the read's location. Then coherence forbids the cycle, and no
    /// circuit is needed to tell.
    fn stays_in_place(self) -> bool {
        let Paths { graph, read, write, .. } = self;
        let Some(location) = graph[read].location else { return false };
        let mut reached = Events::new();
        for &id in graph[location].accesses.iter().filter(|&&id| id >= read && self.has(id)) {
            let follows = id == read
                || reached.iter().any(|&it| graph[it].thread() == graph[id].thread())
                || self.source(id).is_some_and(|it| reached.contains(&it));
            if follows && (id == write || !self.is_mobile(id)) && self.is_sure(id) {
                reached.push(id);
            }
        }
        reached.contains(&write)
    }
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

/// Those of a thread's doubtful events whose ordering is not to be relied on. A lock that is taken either way
/// is also let go either way.
fn weakened(graph: &Graph, doubtful: &[Id]) -> Events {
    let is = |id: Id, tag| graph[id].mode == Mode::Tag(tag);
    let takes_lock = doubtful.iter().any(|&id| is(id, Tag::Lock));
    doubtful.iter().copied().filter(|&id| takes_lock || !is(id, Tag::Unlock)).collect()
}

fn weakest(mode: Mode) -> Mode {
    match mode {
        Mode::Plain => Mode::Plain,
        Mode::Order(_) => Mode::Order(Order::Relaxed),
        Mode::Tag(_) => Mode::Tag(Tag::Once),
    }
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
            !weakened(graph, doubtful(graph, &self.scripts.dependencies, &between)).is_empty()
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
        let paths = Paths { graph, dependencies, read, write, closing, last };
        if paths.stays_in_place() {
            return Ok(true);
        }
        let (mut hull, mut weak, mut loose) = (Events::new(), Events::new(), Events::new());
        for thread in (0..graph.threads.len()).map(|it| ThreadId(it as u8)) {
            let between = Events::from_iter(paths.of_thread(thread));
            hull.extend(between.iter().copied().filter(|&id| paths.is_sure(id)));
            let doubtful = doubtful(graph, dependencies, &between);
            weak.extend(weakened(graph, doubtful));
            // The store that begins the doubt has its dependencies in every run.
            let is_firm = doubtful.first().is_some_and(|&id| paths.needs(id).ended.is_empty());
            loose.extend_from_slice(&doubtful[usize::from(is_firm)..]);
        }
        hull.retain(|id| graph[*id].role != Role::Fence || !weak.contains(id));
        if hull.len() > LARGEST {
            return Ok(false);
        }
        let source = |id| paths.source(id);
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
            if links.event.is_some_and(|id| paths.is_mobile(id) && !is_tied(id)) {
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
