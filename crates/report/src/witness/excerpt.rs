//! The part of a witness that a litmus test can state.
//!
//! What `main` does before it starts a thread gives the initial values, and what it does after it
//! has joined them all is left out. Any other spawn or join is a release and an acquire of a flag.
//! Memory is cut into variables wherever an access begins or ends.

use super::buffers::Arrivals;
use super::memory::Label;
use super::{Scene, access, numbered};
use crate::picture::Litmus;
use crate::picture::export::{self, Event, Excerpt, Seen, Variable};
use graph::{Access, Address, EventId, Kind, Mode, Order, ThreadId};

use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// How many pieces of accesses are looked at, shared or not.
const MOST_PIECES: usize = 50_000;

/// The accesses of one variable.
#[derive(Default)]
struct Uses {
    end: u64,
    events: Vec<EventId>,
}

/// `rf` and `co` of one variable.
struct Relations {
    /// Each with its write, unless that is the initial one.
    reads: Vec<(EventId, Option<EventId>)>,
    writes: Vec<EventId>,
}

impl Scene<'_> {
    pub(super) fn litmus(&self) -> Litmus {
        self.excerpt().map_or_else(Litmus::Refused, |it| it.litmus(self.witness.kind.name()))
    }

    /// The events while there are several threads.
    fn concurrent(&self) -> Range<EventId> {
        let (mut span, mut running) = (self.end()..self.end(), 0);
        for (id, event) in numbered(self.execution) {
            match event.kind {
                Kind::Spawn(_) => {
                    (span.start, span.end, running) = (span.start.min(id), self.end(), running + 1)
                }
                Kind::Join(_) if running == 1 => (span.end, running) = (id, 0),
                Kind::Join(_) => running -= 1,
                _ => {}
            }
        }
        span
    }

    /// By first byte: those that several threads use, and one writes.
    fn variables(&self, span: &Range<EventId>) -> Result<BTreeMap<u64, Uses>, String> {
        let accesses = || {
            let all = numbered(self.execution).filter_map(|(id, event)| Some((id, access(event)?)));
            all.filter(|(id, it)| span.contains(id) && it.mode != Mode::Speculative)
        };
        let bytes = |it: &Access| it.address.0..it.address.0.saturating_add(it.size);
        let borders =
            BTreeSet::from_iter(accesses().flat_map(|(_, it)| [bytes(it).start, bytes(it).end]));
        let (mut variables, mut pieces) = (BTreeMap::<u64, Uses>::new(), 0);
        for (id, access) in accesses() {
            let own = borders.range(bytes(access).start..=bytes(access).end);
            for (&start, &end) in own.clone().zip(own.skip(1)) {
                let uses = variables.entry(start).or_insert(Uses { end, events: Vec::new() });
                uses.events.push(id);
                pieces += 1;
            }
            if pieces > MOST_PIECES {
                return Err(format!("it has more than {MOST_PIECES} accesses"));
            }
        }
        variables.retain(|_, Uses { events, .. }| {
            events.iter().any(|&id| self.event(id).thread != self.event(events[0]).thread)
                && events.iter().any(|&id| self.access(id).is_some_and(|it| it.written.is_some()))
        });
        if variables.values().map(|it| it.events.len()).sum::<usize>() > export::MOST_EVENTS {
            return Err(export::too_large());
        }
        for (start, uses) in &variables {
            let mut all = uses.events.iter().filter_map(|&id| Some((id, self.access(id)?)));
            if let Some((id, it)) =
                all.find(|(_, it)| order(it).is_some() && it.size != uses.end - start)
            {
                let name = self.target(id, it, Label::Short);
                return Err(format!(
                    "accesses of different sizes overlap in {name}, and a test in C has one size"
                ));
            }
        }
        Ok(variables)
    }

    fn excerpt(&self) -> Result<Excerpt, String> {
        if let Some(name) = self.execution.events.iter().find_map(|it| it.origin.primitive()) {
            return Err(format!(
                "it uses the kernel's `{name}`, and only C11's atomics are exported"
            ));
        }
        let span = self.concurrent();
        let variables = self.variables(&span)?;
        let mut touched = FxHashMap::<EventId, Vec<usize>>::default();
        let mut excerpt = Excerpt::default();
        for (variable, (&start, uses)) in variables.iter().enumerate() {
            uses.events.iter().for_each(|&id| touched.entry(id).or_default().push(variable));
            let name = self.name(Address(start), uses.end - start, uses.events[0], Label::Short);
            excerpt.variables.push(Variable::named(name));
        }
        // By event and variable: its place in the excerpt.
        let mut places = FxHashMap::default();
        let mut flags = Flags::default();
        for (id, event) in numbered(self.execution).filter(|it| span.contains(&it.0)) {
            let (thread, line) = (self.who(id).0, self.locate(event.origin).map(|it| it.line));
            let fence =
                Event { thread, variable: None, order: None, read: None, written: None, line };
            match &event.kind {
                Kind::Fence(order) if *order != Order::Relaxed => {
                    flags.catch_up(&mut excerpt, thread);
                    excerpt.events.push(Event { order: Some(*order), ..fence });
                }
                Kind::Spawn(child) => {
                    flags.hand_over(&mut excerpt, thread, self.threads.number(*child).0, "spawn")
                }
                Kind::Join(child) => {
                    flags.hand_over(&mut excerpt, self.threads.number(*child).0, thread, "join")
                }
                Kind::Access(access) => {
                    for &variable in touched.get(&id).into_iter().flatten() {
                        flags.catch_up(&mut excerpt, thread);
                        let is_whole = touched[&id].len() == 1 && access.size <= 16;
                        places.insert((id, variable), excerpt.events.len());
                        excerpt.events.push(Event {
                            variable: Some(variable),
                            order: order(access).filter(|_| !self.witness.racy.contains(&id)),
                            written: access.written.map(|it| is_whole.then_some(it)),
                            ..fence
                        });
                    }
                }
                _ => {}
            }
        }
        let arrivals = self.arrivals();
        for (variable, (&start, uses)) in variables.iter().enumerate() {
            let relations = arrivals
                .as_ref()
                .map_or_else(|| self.relations(start, uses), |it| self.relations_in_run(it, uses));
            let place = |id| places[&(id, variable)];
            for (id, write) in relations.reads {
                let (access, is_free) = (self.access(id), self.is_at_fault(id));
                excerpt.events[place(id)].read = Some(if is_free {
                    Seen::Anything
                } else {
                    write.map_or(Seen::Initial, |it| Seen::Write(place(it)))
                });
                let whole =
                    access.filter(|it| write.is_none() && !is_free && it.size == uses.end - start);
                whole
                    .and_then(|it| it.read.as_ref())
                    .inspect(|it| excerpt.variables[variable].initial = Some(it.value));
            }
            excerpt.variables[variable].ends_open =
                relations.writes.iter().any(|&id| self.is_at_fault(id));
            excerpt.variables[variable].writes = relations.writes.into_iter().map(place).collect();
        }
        let title = |thread: ThreadId| {
            let runs = self
                .function_of(thread)
                .filter(|_| thread.index() > 0)
                .map(|it| format!(", which runs {it}"));
            (
                self.threads.number(thread),
                format!("{}{}", self.threads.number(thread), runs.unwrap_or_default()),
            )
        };
        let threads = BTreeSet::from_iter(self.execution.events.iter().map(|it| it.thread));
        for (number, title) in threads.into_iter().map(title) {
            excerpt.threads.resize(excerpt.threads.len().max(number.0 + 1), String::new());
            excerpt.threads[number.0] = title;
        }
        Ok(excerpt)
    }

    /// A plain write outside the chains is ordered by `hb` with all other accesses, and so stands
    /// where the trace has it.
    fn relations(&self, start: u64, uses: &Uses) -> Relations {
        let holds = |it: &graph::Chain| (it.address.0..it.address.0 + it.size).contains(&start);
        let chain = self.execution.coherence.iter().position(holds);
        let chained = chain.iter().flat_map(|&it| &self.execution.coherence[it].writes);
        let ranks = FxHashMap::from_iter(chained.enumerate().map(|(rank, &id)| (id, rank)));
        // By the last unchained write up to it, and then by its rank.
        let (mut writes, mut unchained, mut reads) = (BTreeMap::new(), None, Vec::new());
        for (id, access) in uses.events.iter().filter_map(|&id| Some((id, self.access(id)?))) {
            if let Some(read) = &access.read {
                let is_concurrent = |write: &EventId| uses.events.binary_search(write).is_ok();
                reads.push(match read.sources.iter().find(|it| Some(it.chain) == chain) {
                    Some(it) => (
                        id,
                        it.write
                            .filter(|write| !it.overwritten && is_concurrent(write))
                            .or(unchained),
                    ),
                    None => (id, writes.values().next_back().copied()),
                });
            }
            if access.written.is_some() {
                unchained = if ranks.contains_key(&id) { unchained } else { Some(id) };
                writes.insert((unchained, ranks.get(&id)), id);
            }
        }
        Relations { reads, writes: writes.into_values().collect() }
    }

    /// A read sees the last store in its own buffer, or else the last that has reached memory.
    fn relations_in_run(&self, arrivals: &Arrivals, uses: &Uses) -> Relations {
        let with = |has: fn(&Access) -> bool| {
            uses.events.iter().copied().filter(move |&id| self.access(id).is_some_and(has))
        };
        let mut writes = Vec::from_iter(with(|it| it.written.is_some()));
        writes.sort_by_key(|&id| arrivals.of(id));
        let source = |read: EventId| {
            let is_own = |write: EventId| {
                write < read && self.event(write).thread == self.event(read).thread
            };
            (
                read,
                writes
                    .iter()
                    .copied()
                    .rfind(|&it| is_own(it) || arrivals.of(it) < (read, usize::MAX)),
            )
        };
        Relations { reads: with(|it| it.read.is_some()).map(source).collect(), writes }
    }
}

fn order(access: &Access) -> Option<Order> {
    if let Mode::Atomic(order) = access.mode { Some(order) } else { None }
}

/// The flags that stand for spawns and joins.
#[derive(Default)]
struct Flags {
    /// By thread: the writes that it must read before its next event.
    awaited: BTreeMap<usize, Vec<usize>>,
    /// The threads that have had an event.
    active: BTreeSet<usize>,
}

impl Flags {
    /// A thread that has done nothing passes on only what it was handed.
    fn hand_over(&mut self, excerpt: &mut Excerpt, from: usize, to: usize, deed: &str) {
        let mut writes = self.awaited.get(&from).cloned().unwrap_or_default();
        if self.active.contains(&from) {
            let child = if deed == "spawn" { to } else { from };
            let (variable, write) = (Some(excerpt.variables.len()), excerpt.events.len());
            excerpt.variables.push(Variable {
                writes: vec![write],
                ..Variable::named(format!("{deed}_{child}"))
            });
            let (order, written) = (Some(Order::Release), Some(Some(1)));
            excerpt.events.push(Event {
                thread: from,
                variable,
                order,
                read: None,
                written,
                line: None,
            });
            writes.push(write);
        }
        self.awaited.entry(to).or_default().extend(writes);
    }

    fn catch_up(&mut self, excerpt: &mut Excerpt, thread: usize) {
        self.active.insert(thread);
        for write in BTreeSet::from_iter(self.awaited.remove(&thread).into_iter().flatten()) {
            let (order, read) = (Some(Order::Acquire), Some(Seen::Write(write)));
            if excerpt.events[write].thread != thread {
                excerpt.events.push(Event {
                    thread,
                    order,
                    read,
                    written: None,
                    ..excerpt.events[write]
                });
            }
        }
    }
}
