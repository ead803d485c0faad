//! A machine that runs random operations out of order, and writes what it did as a trace.

use fastrand::Rng;
use std::fmt::Write;

/// What may overtake what, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// Nothing.
    Sc,
    /// Loads overtake stores.
    Tso,
    /// So do stores.
    Pso,
    /// All overtake loads.
    Wmo,
}

impl Order {
    /// Each with the name of its model.
    pub const ALL: [(Order, &str); 4] =
        [(Order::Sc, "sc"), (Order::Tso, "tso"), (Order::Pso, "pso"), (Order::Wmo, "wmo")];
}

/// What a trace is made of.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// The model that allows it.
    pub order: Order,
    /// How many it has.
    pub operations: usize,
    /// Likewise.
    pub threads: usize,
    /// Likewise.
    pub addresses: usize,
    /// Stores choose from so many values. With none, each has its own.
    pub values: Option<u64>,
    /// The byte masks to choose from.
    pub masks: &'static [u8],
    /// Of a hundred operations.
    pub updates: u32,
    /// Of a hundred steps: how many let a waiting operation take effect.
    pub eagerness: u32,
    /// Whether it has times.
    pub has_times: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Load,
    Store,
    Update,
    Sync,
}

#[derive(Clone, Copy)]
struct Operation {
    thread: usize,
    kind: Kind,
    address: usize,
    mask: u8,
    read: u64,
    written: u64,
    times: [usize; 2],
}

impl Operation {
    fn bits(&self) -> u64 {
        (0..8).filter(|byte| self.mask >> byte & 1 == 1).map(|byte| 0xff << (8 * byte)).sum()
    }

    fn onto(&self, value: u64) -> u64 {
        value & !self.bits() | self.written & self.bits()
    }
}

impl Machine {
    /// Stores, loads and a few barriers, on store buffers and 16 addresses.
    pub fn plain(operations: usize, threads: usize) -> Machine {
        Machine {
            order: Order::Tso,
            operations,
            threads,
            addresses: 16,
            values: None,
            masks: &[0xff],
            updates: 0,
            eagerness: 35,
            has_times: false,
        }
    }

    fn overtakes(&self, later: &Operation, earlier: &Operation) -> bool {
        let is_apart = later.address != earlier.address || later.mask & earlier.mask == 0;
        match (later.kind, earlier.kind) {
            (Kind::Sync, _) | (_, Kind::Sync) => false,
            (Kind::Load, Kind::Store) => self.order >= Order::Tso,
            (_, Kind::Store) => self.order >= Order::Pso && is_apart,
            _ => self.order == Order::Wmo && is_apart,
        }
    }

    fn operation(&self, rng: &mut Rng, thread: usize, stored: &mut [u64], now: usize) -> Operation {
        let kind = match rng.u32(..100) {
            roll if roll < self.updates => Kind::Update,
            _ if rng.u32(..100) < 4 => Kind::Sync,
            _ if rng.u32(..96) < 45 => Kind::Store,
            _ => Kind::Load,
        };
        let (address, mask) =
            (rng.usize(..self.addresses), self.masks[rng.usize(..self.masks.len())]);
        stored[address] += u64::from(matches!(kind, Kind::Store | Kind::Update));
        let value = self.values.map_or(stored[address], |it| rng.u64(..it));
        let written =
            if self.masks == [0xff] { value } else { u64::from_le_bytes([value as u8; 8]) };
        Operation { thread, kind, address, mask, read: 0, written, times: [2 * now, 0] }
    }

    /// The lines are in order of issue, and there is no `check`.
    pub fn trace(&self, rng: &mut Rng) -> String {
        let (mut memory, mut stored) = (vec![0; self.addresses], vec![0; self.addresses]);
        let (mut all, mut queues) = (Vec::new(), vec![Vec::<usize>::new(); self.threads]);
        for now in 1.. {
            let (thread, has_ended) = (rng.usize(..self.threads), all.len() == self.operations);
            let queue = &mut queues[thread];
            let is_stalled = queue.last().is_some_and(|&last| {
                let Operation { kind, .. } = all[last];
                kind == Kind::Sync || kind != Kind::Store && self.order != Order::Wmo
            });
            let wanted = if !has_ended && !is_stalled && rng.u32(..100) >= self.eagerness {
                queue.push(all.len());
                all.push(self.operation(rng, thread, &mut stored, now));
                let is_at_once = all[all.len() - 1].kind != Kind::Store
                    && (self.order != Order::Wmo || rng.bool());
                if !is_at_once {
                    continue;
                }
                queue.len() - 1
            } else if !queue.is_empty() {
                rng.usize(..queue.len())
            } else if has_ended && queues.iter().all(Vec::is_empty) {
                break;
            } else {
                continue;
            };
            let is_free = |&place: &usize| {
                queue[..place].iter().all(|&it| self.overtakes(&all[queue[place]], &all[it]))
            };
            let place = Some(wanted).filter(is_free).unwrap_or(0);
            let own = all[queue[place]];
            let buffered =
                queue[..place].iter().map(|&it| &all[it]).filter(|it| it.address == own.address);
            let read = buffered.fold(memory[own.address], |value, it| {
                if it.kind == Kind::Store { it.onto(value) } else { value }
            });
            if matches!(own.kind, Kind::Store | Kind::Update) {
                memory[own.address] = own.onto(memory[own.address]);
            }
            all[queue.remove(place)] =
                Operation { read: read & own.bits(), times: [own.times[0], 2 * now + 1], ..own };
        }
        all.iter().fold(String::new(), |text, it| self.line(text, it))
    }

    fn line(&self, mut text: String, operation: &Operation) -> String {
        let Operation { thread, kind, address, mask, read, times: [begin, end], .. } = *operation;
        let written = operation.onto(0);
        _ = match kind {
            Kind::Load => write!(text, "{thread}: M[{address}] == {read}"),
            Kind::Store => write!(text, "{thread}: M[{address}] := {written}"),
            Kind::Update => {
                write!(text, "{thread}: {{ M[{address}] == {read}; M[{address}] := {written} }}")
            }
            Kind::Sync => write!(text, "{thread}: sync"),
        };
        if mask != 0xff && kind != Kind::Sync {
            _ = write!(text, " mask {mask:#x}");
        }
        _ = match kind {
            Kind::Load | Kind::Update if self.has_times => write!(text, " @ {begin}:{end}"),
            Kind::Store if self.has_times => write!(text, " @ {begin}:"),
            _ => Ok(()),
        };
        text + "\n"
    }
}

/// A short trace that is allowed under `wmo`, or nearly so: a few of its reads may get other values
/// that are stored at their address, and it may ask for a final one.
pub fn short_trace(seed: u64, most: usize) -> String {
    let mut rng = Rng::with_seed(seed);
    let masks: [&[u8]; 5] =
        [&[0xff], &[0xff], &[0xff], &[0xff, 0x0f, 0xf0], &[0x03, 0x01, 0x02, 0x06]];
    let machine = Machine {
        order: [Order::Tso, Order::Pso, Order::Wmo, Order::Wmo][rng.usize(..4)],
        operations: rng.usize(most / 2..=most),
        threads: rng.usize(2..=3),
        addresses: rng.usize(1..=3),
        values: rng.bool().then(|| rng.u64(2..=3)),
        masks: masks[rng.usize(..masks.len())],
        updates: [0, 0, 15, 30][rng.usize(..4)],
        eagerness: rng.u32(5..40),
        has_times: rng.bool(),
    };
    let mut lines = Vec::from_iter(machine.trace(&mut rng).lines().map(String::from));
    let after = |line: &str, mark: &str| {
        line.split_once(mark).and_then(|it| it.1.split([' ', ';']).next().map(String::from))
    };
    for _ in 0..rng.usize(..4) {
        let (reader, writer) = (rng.usize(..lines.len()), lines[rng.usize(..lines.len())].clone());
        let Some(address) = after(&writer, "M[") else { continue };
        let value = after(&writer, ":= ").unwrap_or("0".into());
        match after(&lines[reader], "== ") {
            Some(old) => {
                lines[reader] = lines[reader]
                    .replace(&format!("{address} == {old}"), &format!("{address} == {value}"))
            }
            None => {
                let mask =
                    after(&writer, "mask ").map_or(String::new(), |it| format!(" mask {it}"));
                lines.extend(rng.bool().then(|| format!("final M[{address} == {value}{mask}")));
            }
        }
    }
    lines.join("\n")
}
