//! An execution of the most parallel client, as one of a client that orders some calls. After the
//! first call of an edge its thread sets a flag, which the other's reads before the second.

use crate::client::Client;
use crate::harness::{FLAG_BYTES, Stage};
use crate::order::Edge;
use graph::{
    Access, Address, Area, CallId, Chain, Event, EventId, Execution, Kind, Mode, Order, Origin,
    Read, Source, ThreadId,
};
use std::collections::{BTreeMap, VecDeque};

/// What it takes to find the calls of a client in an execution.
pub(crate) struct Places {
    /// How many calls each thread makes.
    calls: Vec<usize>,
    has_main: bool,
    result: Address,
    flags: Address,
}

/// The events at the two ends of a call.
#[derive(Clone, Copy)]
pub(crate) struct Ends {
    /// The start of its thread, or the store of the result before.
    pub after: EventId,
    /// The store of its result, or the end of its thread.
    pub last: EventId,
}

impl Places {
    pub fn new(stage: &Stage, client: &Client) -> Self {
        let (result, flags) = (stage.harness.result, stage.harness.flags);
        let calls = client.threads.iter().map(Vec::len).collect();
        Self { calls, has_main: client.has_main, result, flags }
    }

    fn is_result(&self, event: &Event) -> bool {
        let offset = self.result.0 - Area::Global.base().0;
        let word = Area::ThreadLocal(event.thread).base().offset(offset);
        matches!(&event.kind, Kind::Access(it) if it.address == word && it.mode != Mode::Plain)
    }

    /// The threads that `main` starts before any calls of its own, and in those.
    pub fn spawns(&self, execution: &Execution) -> [Vec<ThreadId>; 2] {
        let (mut spawns, mut is_calling) = ([Vec::new(), Vec::new()], false);
        for event in execution.events.iter().filter(|it| it.thread == ThreadId::MAIN) {
            is_calling |= self.is_result(event);
            if let Kind::Spawn(child) = event.kind {
                spawns[usize::from(is_calling)].push(child);
            }
        }
        spawns
    }

    /// The threads of the client, if `main` has started them all.
    fn threads(&self, execution: &Execution) -> Option<Vec<ThreadId>> {
        let [mut all, _] = self.spawns(execution);
        all.extend(self.has_main.then_some(ThreadId::MAIN));
        Some(all.split_off(all.len().checked_sub(self.calls.len())?))
    }

    /// `None` for a call that has not returned.
    pub fn ends(&self, execution: &Execution) -> Vec<Option<Ends>> {
        let mut all = Vec::new();
        for (thread, count) in self.threads(execution).into_iter().flatten().zip(&self.calls) {
            let is_border = |event: &Event| {
                self.is_result(event)
                    || thread != ThreadId::MAIN && matches!(event.kind, Kind::Start | Kind::End)
            };
            let own = (0..).map(EventId).zip(&execution.events).filter(|it| it.1.thread == thread);
            let borders = Vec::from_iter(own.filter(|it| is_border(it.1)).map(|it| it.0));
            let ends =
                |call| Some(Ends { after: *borders.get(call)?, last: *borders.get(call + 1)? });
            all.extend((0..*count).map(ends));
        }
        all
    }

    fn flag(&self, call: CallId) -> Address {
        self.flags.offset(FLAG_BYTES * call as u64)
    }
}

/// The execution with the flags of the edges, and what each of its events was called. `None` if they
/// close a cycle with `po` and `rf`.
pub(crate) fn added(
    execution: &Execution,
    places: &Places,
    edges: &[Edge],
) -> Option<(Execution, Vec<EventId>)> {
    let ends = places.ends(execution);
    let mut grown = execution.clone();
    // An event goes by the one that it follows, and its rank among those that follow that.
    let mut keys = Vec::from_iter((0..execution.events.len() as u32).map(|id| (id, 0)));
    let mut add = |grown: &mut Execution, key, like: EventId, access| {
        let Event { thread, origin, .. } = execution.events[like.index()];
        let origin = Origin { call: None, ..origin };
        keys.push(key);
        grown.events.push(Event { thread, kind: Kind::Access(access), origin });
    };
    let mut stores = BTreeMap::new();
    for &(from, to) in edges {
        let (last, after) = (ends[from]?.last, ends[to]?.after);
        let (address, size) = (places.flag(from), FLAG_BYTES);
        let mode = Mode::Atomic(Order::Release);
        let store = Access { address, size, mode, read: None, written: Some(1), guarded: false };
        let source = *stores.entry(from).or_insert_with(|| {
            let (id, chain) = (EventId(grown.events.len() as u32), grown.coherence.len());
            let is_end = execution.events[last.index()].kind == Kind::End;
            add(
                &mut grown,
                (last.0 - u32::from(is_end), if is_end { 3 } else { 1 }),
                last,
                store.clone(),
            );
            grown.coherence.push(Chain { address, size, writes: vec![id] });
            Source { chain, write: Some(id), overwritten: false }
        });
        let read = Some(Read { value: 1, sources: [source].into(), ..Read::default() });
        let load = Access { mode: Mode::Atomic(Order::Acquire), read, written: None, ..store };
        add(&mut grown, (after.0, 2), after, load);
    }
    let mut order = Vec::from_iter((0..keys.len() as u32).map(EventId));
    order.sort_by_key(|id| keys[id.index()]);
    let order = scheduled(&grown, &order)?;
    Some((selected(&grown, &order), order))
}

/// An order that agrees with `rf`, spawns and joins, and with the given one within each thread.
fn scheduled(execution: &Execution, given: &[EventId]) -> Option<Vec<EventId>> {
    let mut threads = BTreeMap::<ThreadId, VecDeque<(usize, EventId)>>::new();
    for (rank, id) in given.iter().enumerate() {
        threads.entry(execution.events[id.index()].thread).or_default().push_back((rank, *id));
    }
    let (mut is_done, mut order) = (vec![false; given.len()], Vec::new());
    let mut spawned = vec![ThreadId::MAIN];
    while order.len() < given.len() {
        let is_ready = |id: EventId| match &execution.events[id.index()] {
            Event { thread, kind: Kind::Start, .. } => spawned.contains(thread),
            Event { kind: Kind::Join(other), .. } => threads[other].is_empty(),
            Event { kind: Kind::Access(Access { read: Some(read), .. }), .. } => {
                read.sources.iter().filter_map(|it| it.write).all(|write| is_done[write.index()])
            }
            _ => true,
        };
        let heads = threads.values().filter_map(|events| events.front().copied());
        let (_, id) = heads.filter(|(_, id)| is_ready(*id)).min()?;
        let event = &execution.events[id.index()];
        threads.get_mut(&event.thread)?.pop_front();
        if let Kind::Spawn(child) = event.kind {
            spawned.push(child);
        }
        is_done[id.index()] = true;
        order.push(id);
    }
    Some(order)
}

/// These events, in this order. They include all atomic writes.
pub(crate) fn selected(execution: &Execution, order: &[EventId]) -> Execution {
    let mut places = vec![EventId(0); execution.events.len()];
    (0..).zip(order).for_each(|(place, id)| places[id.index()] = EventId(place));
    let rename = |id: &mut EventId| *id = places[id.index()];
    let mut events = Vec::from_iter(order.iter().map(|id| execution.events[id.index()].clone()));
    for event in &mut events {
        if let Kind::Access(Access { read: Some(read), .. }) = &mut event.kind {
            read.sources.iter_mut().flat_map(|source| &mut source.write).for_each(rename);
        }
    }
    let mut coherence = execution.coherence.clone();
    coherence.iter_mut().flat_map(|chain| &mut chain.writes).for_each(rename);
    Execution { events, coherence }
}
