//! The oracle: tries every total order of a trace's operations against the axioms of Axe's manual,
//! byte by byte.

use std::collections::{BTreeMap, HashSet};
use weakmem_bench::machine::Order;
use weakmem_monitor::{Action, Operation, Trace};

type Bytes = BTreeMap<(u64, usize), u8>;

fn bytes(operation: &Operation, value: u64) -> impl Iterator<Item = ((u64, usize), u8)> {
    let places = (0..8).filter(|place| operation.mask.0 >> place & 1 == 1);
    places.map(move |place| ((operation.address, place), value.to_le_bytes()[place]))
}

struct Oracle<'t> {
    all: &'t [Operation],
    order: Order,
    seen: HashSet<(u32, Bytes)>,
}

impl Oracle<'_> {
    fn precedes(&self, one: usize, other: usize) -> bool {
        let (earlier, later) = (&self.all[one], &self.all[other]);
        if later.action == Action::Final || earlier.action == Action::Final {
            return earlier.action != Action::Final;
        }
        let overlap = earlier.address == later.address && earlier.mask.0 & later.mask.0 != 0;
        let is_kept = match self.order {
            _ if earlier.action == Action::Sync || later.action == Action::Sync => true,
            Order::Sc => true,
            Order::Tso => earlier.reads() || later.writes(),
            Order::Pso => earlier.reads() || later.writes() && overlap,
            Order::Wmo => {
                earlier.end < later.begin || overlap && (earlier.reads() || later.writes())
            }
        };
        one < other && earlier.thread == later.thread && is_kept
    }

    fn completes(&mut self, done: u32, memory: &Bytes) -> bool {
        let left = Vec::from_iter((0..self.all.len()).filter(|it| done >> it & 1 == 0));
        if left.is_empty() || !self.seen.insert((done, memory.clone())) {
            return left.is_empty();
        }
        left.iter().any(|&next| {
            let own = self.all[next];
            let mut view = memory.clone();
            for earlier in left.iter().take_while(|&&it| it < next).map(|&it| &self.all[it]) {
                if earlier.writes() && earlier.thread == own.thread {
                    view.extend(bytes(earlier, earlier.written));
                }
            }
            let gets_its_value =
                bytes(&own, own.read).all(|(at, byte)| *view.get(&at).unwrap_or(&0) == byte);
            let mut memory = memory.clone();
            memory.extend(bytes(&own, own.written).filter(|_| own.writes()));
            (gets_its_value || !own.reads())
                && !left.iter().any(|&it| self.precedes(it, next))
                && self.completes(done | 1 << next, &memory)
        })
    }
}

pub fn allows(trace: &Trace, order: Order) -> bool {
    Oracle { all: &trace.operations, order, seen: HashSet::new() }.completes(0, &Bytes::new())
}
