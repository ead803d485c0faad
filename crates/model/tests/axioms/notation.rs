//! Executions written as litmus tests.
//!
//! Threads are separated by `|`, and events by spaces. A letter from `w` to `z` is one byte, and an
//! access gives a digit for each of its bytes: `Wxy=11` stores, `Rx=1` loads, `Ux=1>2` does both,
//! `Cx=1` is a compare-and-swap that fails, and `F` is a fence. An order may follow, as in `Rx=1:acq`;
//! `:na` is plain and `:vol` speculative.
//! Each byte's `co` is the order of its values, and a read's source is the write of its value.
//! `Rx=1!` reads a source that a plain write replaced. `Ax`, `Dx` and `Hx` allocate, free and retire.

use graph::{
    Access, Address, Chain, Event, EventId, Execution, Kind, Mode, Order, Origin, Read, Source,
    ThreadId,
};

fn mode(name: &str) -> Mode {
    Mode::Atomic(match name {
        "na" => return Mode::Plain,
        "vol" => return Mode::Speculative,
        "rlx" => Order::Relaxed,
        "acq" => Order::Acquire,
        "rel" => Order::Release,
        "ar" => Order::AcqRel,
        "sc" => Order::SeqCst,
        _ => panic!("no order {name}"),
    })
}

fn kind(word: &str) -> Kind {
    let (word, order) = word.split_once(':').unwrap_or((word, "rlx"));
    let (word, overwritten) = (word.trim_end_matches('!'), word.ends_with('!'));
    let (letter, rest) = word.split_at(1);
    let mode = mode(order);
    if let ("F", Mode::Atomic(order)) = (letter, mode) {
        return Kind::Fence(order);
    }
    let (bytes, values) = rest.split_once('=').unwrap_or((rest, ""));
    let (address, size) = (Address(u64::from(bytes.as_bytes()[0] - b'w')), bytes.len() as u64);
    let number =
        |digits: &str| digits.bytes().rfold(0, |sum, digit| sum << 8 | u128::from(digit - b'0'));
    let (read, written) = match (letter, values.split_once('>')) {
        ("A", _) => return Kind::Allocate { address, size },
        ("D", _) => return Kind::Free { address, size },
        ("H", _) => return Kind::Retire { address, size },
        ("R" | "C", _) => (Some(number(values)), None),
        ("W", _) => (None, Some(number(values))),
        ("U", Some((old, new))) => (Some(number(old)), Some(number(new))),
        _ => panic!("no event {word}"),
    };
    let chains = (address.0..address.0 + size).filter(|_| matches!(mode, Mode::Atomic(_)));
    let sources = chains.map(|chain| Source { chain: chain as usize, write: None, overwritten });
    let expected = (letter == "C").then_some(9);
    let read =
        read.map(|value| Read { value, sources: sources.collect(), expected, ..Read::default() });
    Kind::Access(Access { address, size, mode, read, written, guarded: false })
}

fn byte(value: u128, first: Address, chain: usize) -> u8 {
    (value >> (8 * (chain as u64 - first.0))) as u8
}

/// The byte that the event stores atomically in a chain.
fn stored(event: &Event, chain: usize) -> Option<u8> {
    let Kind::Access(access @ Access { mode: Mode::Atomic(_), .. }) = &event.kind else {
        return None;
    };
    let covers = (access.address.0..access.address.0 + access.size).contains(&(chain as u64));
    access.written.filter(|_| covers).map(|value| byte(value, access.address, chain))
}

/// Whether all that the event reads has been written.
fn is_ready(kind: &Kind, events: &[Event]) -> bool {
    let Kind::Access(Access { read: Some(read), address, .. }) = kind else { return true };
    read.sources.iter().all(|source| {
        let value = byte(read.value, *address, source.chain);
        value == 0 || events.iter().any(|event| stored(event, source.chain) == Some(value))
    })
}

/// The threads run one after the other, as far as `rf` allows.
pub fn execution(text: &str) -> Execution {
    let event =
        |thread: usize, kind| Event { thread: ThreadId(thread as u8), kind, origin: Origin::NONE };
    let mut threads: Vec<Vec<Kind>> =
        text.split('|').map(|thread| thread.split_whitespace().rev().map(kind).collect()).collect();
    let mut events = vec![event(0, Kind::Start)];
    for thread in 1..=threads.len() {
        events.extend([event(0, Kind::Spawn(ThreadId(thread as u8))), event(thread, Kind::Start)]);
    }
    while let Some(waiting) = threads.iter().position(|rest| !rest.is_empty()) {
        let ready = |rest: &Vec<Kind>| rest.last().is_some_and(|kind| is_ready(kind, &events));
        let thread = threads.iter().position(ready).unwrap_or(waiting);
        events.push(event(thread + 1, threads[thread].pop().unwrap()));
    }

    let writes = [0, 1, 2, 3].map(|chain| {
        let all = events
            .iter()
            .zip(0..)
            .filter_map(|(event, id)| Some((stored(event, chain)?, EventId(id))));
        all.collect::<std::collections::BTreeMap<_, _>>()
    });
    for event in &mut events {
        if let Kind::Access(Access { read: Some(read), address, .. }) = &mut event.kind {
            for source in &mut read.sources {
                source.write =
                    writes[source.chain].get(&byte(read.value, *address, source.chain)).copied();
            }
        }
    }
    let chain = |at: usize| Chain {
        address: Address(at as u64),
        size: 1,
        writes: writes[at].values().copied().collect(),
    };
    Execution { events, coherence: (0..4).map(chain).collect() }
}

/// The event at a place in the text; both are counted from 0.
pub fn event(execution: &Execution, thread: u8, place: usize) -> EventId {
    let own = execution.events.iter().zip(0..).filter(|(event, _)| event.thread.0 == thread + 1);
    own.map(|(_, id)| EventId(id)).nth(place + 1).unwrap()
}
