//! A graph, or a part of it, as the model sees it.
//!
//! The events are those that `litmus` makes of the same statements, thread by thread, and then the
//! initial writes. What only whole programs have is said in the same words: a spawn and a join are
//! pairs of updates, which are left out where there is nothing for them to order.

use crate::events::{Cause, Event, Graph, Id, LocationId, Mode, Role, Source};
use crate::script::Needs;
use graph::{Address, EventId, Order, ThreadId};
use model::Dialect;
use std::hash::{Hash, Hasher};
use vm::{Bits, Dependencies, ReadId, Tag};

/// What a node is to the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Initial,
    Read,
    /// One of C11's compare-and-swaps that fails.
    Attempt,
    Write,
    Update,
    /// The two events of one of the kernel's read-modify-writes. A failed one has only the first.
    ReadHalf,
    WriteHalf,
    Fence,
    LockRead,
    LockWrite,
    Unlock,
}

/// All that the model is told of an event but `rf`, `co` and values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub thread: ThreadId,
    pub part: Part,
    pub mode: Mode,
    /// Numbered in the order in which they are met.
    pub location: Option<u32>,
    pub needs: Needs,
    /// Of those, only `branches` count.
    pub is_loose: bool,
    pub name: Option<ReadId>,
}

impl Hash for Node {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let (thread, location) = (u64::from(self.thread.0), self.location.map_or(0, u64::from));
        hasher.write_u64(
            self.part as u64 | thread << 4 | location << 12 | u64::from(self.needs.0) << 32,
        );
    }
}

/// What a node has in one candidate.
#[derive(Clone, Copy, Default)]
pub struct Links {
    pub event: Option<Id>,
    pub source: Option<EventId>,
    /// Its place in `co`, if it writes.
    pub rank: u32,
    pub value: Bits,
}

#[derive(Default)]
pub struct View {
    pub nodes: Vec<Node>,
    pub links: Vec<Links>,
    /// By event: its first node, and its last.
    places: Vec<Option<(EventId, EventId)>>,
    /// By location: its number here.
    numbers: Vec<Option<u32>>,
    locations: Vec<LocationId>,
    /// Only buffers.
    wanted: Vec<bool>,
    flags: Vec<bool>,
}

/// What a view is of.
#[derive(Clone, Copy)]
pub struct Subject<'g> {
    pub graph: &'g Graph,
    pub dependencies: &'g [Dependencies],
    pub dialect: Dialect,
    /// Whether one of C11's updates is two nodes.
    pub splits_updates: bool,
    /// Whether spin locks have their own kinds of event. The model derives their `co` from whole
    /// critical sections, so elsewhere they are the accesses that they are made of.
    pub has_locks: bool,
}

fn is_meeting(event: &Event) -> bool {
    matches!(event.cause, Cause::Spawn | Cause::Start | Cause::End | Cause::Join)
}

impl View {
    /// The whole graph.
    pub fn of(&mut self, subject: Subject) {
        let graph = subject.graph;
        self.clear(graph);
        self.find_wanted(graph);
        for events in &graph.threads {
            for &id in events {
                if self.wanted[id.0 as usize] {
                    self.add(subject, id, graph[id].role, graph[id].mode);
                }
            }
            if subject.dialect == Dialect::Kernel {
                self.close_sections(subject, events);
            }
        }
        let first = self.nodes.len() as u32;
        for place in 0..self.locations.len() {
            let location = Some(place as u32);
            let (thread, part, mode) = (ThreadId::MAIN, Part::Initial, Mode::Plain);
            let (needs, is_loose, name) = (Needs::NONE, false, None);
            self.nodes.push(Node { thread, part, mode, location, needs, is_loose, name });
            self.links
                .push(Links { value: graph[self.locations[place]].initial, ..Links::default() });
        }
        self.connect(|this, id| match graph[id].source? {
            Source::Initial => Some(EventId(first + this.numbers[graph[id].location?.0 as usize]?)),
            Source::Write(write) => Some(this.places[write.0 as usize]?.1),
            Source::Ahead => None,
        });
    }

    /// Some events, thread by thread and each with its role and mode, and the `rf` among them.
    /// There are no initial writes.
    pub fn of_part(
        &mut self,
        subject: Subject,
        events: impl Iterator<Item = (Id, Role, Mode)>,
        source: impl Fn(Id) -> Option<Id>,
    ) {
        self.clear(subject.graph);
        events.for_each(|(id, role, mode)| self.add(subject, id, role, mode));
        self.connect(|this, id| {
            let (_, write) = this.places[source(id)?.0 as usize]?;
            this.nodes[write.index()].part.writes().then_some(write)
        });
    }

    fn clear(&mut self, graph: &Graph) {
        self.nodes.clear();
        self.links.clear();
        self.locations.clear();
        self.places.clear();
        self.places.resize(graph.events.len(), None);
        self.numbers.clear();
        self.numbers.resize(graph.locations.len(), None);
    }

    /// A spawn or a join is wanted if an event leads to it, and it leads to another.
    fn find_wanted(&mut self, graph: &Graph) {
        let (wanted, flags) = (&mut self.wanted, &mut self.flags);
        let source = |event: &Event| match event.source {
            Some(Source::Write(write)) => Some(write.0 as usize),
            _ => None,
        };
        wanted.clear();
        flags.clear();
        flags.resize(graph.threads.len(), false);
        for event in &graph.events {
            let has_past = &mut flags[event.thread().index()];
            if !is_meeting(event) {
                wanted.push(event.role != Role::Silent);
                *has_past |= event.role != Role::Silent;
            } else {
                wanted.push(source(event).map_or(*has_past, |write| wanted[write]));
                *has_past |= wanted[wanted.len() - 1];
            }
        }
        flags.fill(false);
        for (id, event) in graph.numbered().rev() {
            let (has_future, own) = (&mut flags[event.thread().index()], id.0 as usize);
            match event.cause {
                Cause::Start | Cause::Join => wanted[own] &= *has_future,
                Cause::Spawn | Cause::End => {
                    let fellows = event.location.map_or(&[][..], |it| &graph[it].accesses[1..]);
                    wanted[own] = fellows.iter().any(|it| wanted[it.0 as usize]);
                }
                _ => {}
            }
            *has_future |= wanted[own];
        }
    }

    #[inline]
    fn number(&mut self, location: LocationId) -> u32 {
        *self.numbers[location.0 as usize].get_or_insert_with(|| {
            self.locations.push(location);
            self.locations.len() as u32 - 1
        })
    }

    #[inline]
    fn add(&mut self, subject: Subject, id: Id, role: Role, mode: Mode) {
        let (event, first) = (&subject.graph[id], EventId(self.nodes.len() as u32));
        let location = event.location.map(|location| self.number(location));
        let (thread, needs, name) = (event.thread(), event.needs, event.name);
        let part = match role {
            Role::Attempt if matches!(event.cause, Cause::Atomic(Some(_))) => Part::Attempt,
            Role::Read | Role::Attempt => Part::Read,
            Role::Write => Part::Write,
            Role::Update => Part::Update,
            Role::Fence => Part::Fence,
            Role::Silent => return,
        };
        let node = Node { thread, part, mode, location, needs, is_loose: false, name };
        match mode {
            Mode::Tag(tag) => self.add_tagged(subject, id, role, tag, node),
            Mode::Order(order) if part == Part::Update && subject.splits_updates => {
                let half = |holds, own| match order {
                    Order::SeqCst => Mode::Order(order),
                    _ => Mode::Order(if holds { own } else { Order::Relaxed }),
                };
                let (part, mode) = (Part::ReadHalf, half(order.acquires(), Order::Acquire));
                self.push(subject.graph, id, Node { part, mode, ..node });
                let (part, mode) = (Part::WriteHalf, half(order.releases(), Order::Release));
                self.push(subject.graph, id, Node { part, mode, name: None, ..node });
            }
            _ => self.push(subject.graph, id, node),
        }
        self.places[id.0 as usize] = Some((first, EventId(self.nodes.len() as u32 - 1)));
    }

    #[inline]
    fn push(&mut self, graph: &Graph, id: Id, node: Node) {
        let event = &graph[id];
        let value = if node.part.writes() { event.written } else { event.read };
        self.nodes.push(node);
        self.links.push(Links { event: Some(id), source: None, rank: event.rank, value });
    }

    fn add_tagged(&mut self, subject: Subject, id: Id, role: Role, tag: Tag, node: Node) {
        let graph = subject.graph;
        let parts: &[(Part, Tag)] = match (graph[id].cause, role, tag) {
            (Cause::Spawn | Cause::End, ..) => {
                let fence =
                    Node { part: Part::Fence, mode: Mode::Tag(Tag::Full), location: None, ..node };
                self.push(graph, id, fence);
                &[(Part::Write, Tag::Once)]
            }
            (Cause::Start | Cause::Join, ..) => &[(Part::Read, Tag::Acquire)],
            (_, Role::Update, Tag::Lock) if subject.has_locks => {
                &[(Part::LockRead, tag), (Part::LockWrite, tag)]
            }
            // Not as an atomic operation, which a fence after it would order fully.
            (_, Role::Update, Tag::Lock) => &[(Part::Read, Tag::Acquire), (Part::Write, Tag::Once)],
            (_, _, Tag::Unlock) if subject.has_locks => &[(Part::Unlock, tag)],
            (_, _, Tag::Unlock) => &[(Part::Write, Tag::Release)],
            (_, _, Tag::Lock | Tag::IsLocked) => &[(Part::Read, Tag::Once)],
            (_, Role::Update, _) => &[(Part::ReadHalf, tag), (Part::WriteHalf, tag)],
            (_, Role::Attempt, _) => &[(Part::ReadHalf, tag)],
            (_, _, Tag::SyncSrcu(address)) => {
                let known = graph.locations.iter().rposition(|it| it.address == address);
                let location = known.map(|place| self.number(LocationId(place as u32)));
                let mode = Mode::Tag(Tag::SyncSrcu(Address(0)));
                return self.push(graph, id, Node { mode, location, ..node });
            }
            _ => &[(node.part, tag)],
        };
        for &(part, tag) in parts {
            let name = node.name.filter(|_| part.reads());
            self.push(graph, id, Node { part, mode: Mode::Tag(tag), name, ..node });
        }
    }

    /// A critical section of RCU that is still open lasts at least until now.
    fn close_sections(&mut self, subject: Subject, events: &[Id]) {
        let graph = subject.graph;
        let mut open = Vec::new();
        for &id in events {
            let given = &subject.dependencies[graph[id].needs.0 as usize].data;
            let opens = |&other: &Id| match (graph[other].mode, graph[id].mode) {
                (Mode::Tag(Tag::RcuLock), Mode::Tag(Tag::RcuUnlock)) => true,
                (Mode::Tag(Tag::SrcuLock), Mode::Tag(Tag::SrcuUnlock)) => {
                    given.iter().any(|read| Some(read) == graph[other].name)
                }
                _ => false,
            };
            match graph[id].mode {
                Mode::Tag(Tag::RcuLock | Tag::SrcuLock) => open.push(id),
                _ => _ = open.iter().rposition(opens).map(|place| open.remove(place)),
            }
        }
        let has_ended = events.last().is_some_and(|&id| graph[id].cause == Cause::End);
        for id in open.into_iter().rev() {
            let Some((lock, _)) = self.places[id.0 as usize] else { continue };
            let (lock, value) = (self.nodes[lock.index()], graph[id].read);
            let (part, tag) = match lock.part {
                Part::Fence => (Part::Fence, Tag::RcuUnlock),
                // Another thread may be given the index.
                _ if has_ended => continue,
                _ => (Part::Write, Tag::SrcuUnlock),
            };
            // A write with a name has the value of that read.
            self.nodes.push(Node { part, mode: Mode::Tag(tag), needs: Needs::NONE, ..lock });
            self.links.push(Links { rank: u32::MAX, value, ..Links::default() });
        }
    }

    #[inline]
    fn connect(&mut self, source: impl Fn(&Self, Id) -> Option<EventId>) {
        for place in 0..self.nodes.len() {
            if let Some(id) = self.links[place].event.filter(|_| self.nodes[place].part.reads()) {
                self.links[place].source = source(self, id);
            }
        }
    }
}

impl Part {
    #[inline]
    pub fn reads(self) -> bool {
        matches!(self, Part::Read | Part::Attempt | Part::Update | Part::ReadHalf | Part::LockRead)
    }

    #[inline]
    pub fn writes(self) -> bool {
        use Part::{Initial, LockWrite, Unlock, Update, Write, WriteHalf};
        matches!(self, Initial | Write | Update | WriteHalf | LockWrite | Unlock)
    }
}
