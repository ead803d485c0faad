//! A counterexample, and whether it is still one under other orders.
//!
//! A thread does not see its orders, so the same execution is one of each candidate. Each event is
//! given the strongest order that it could have, and the model then rules on it. Under the tuned
//! models, what is still an error with those orders is one with any weaker.

use crate::code::Role;
use crate::code::varied::end_of;
use crate::orders::{for_reading, join};
use crate::probe::{self, Slot};
use graph::{Access, Kind, Mode, Order, Problem, ThreadId, Witness};
use model::Model;
use rustc_hash::FxHashMap;
use source::Site;

pub struct Evidence {
    witness: Witness,
    /// The candidate that it was found for.
    orders: Vec<Order>,
    /// Each event with a slot that may govern it.
    governed: Vec<(usize, usize)>,
}

fn may_be(kind: &Kind, role: Role) -> bool {
    let Kind::Access(Access { mode: Mode::Atomic(_), read, written, .. }) = kind else {
        return matches!(kind, Kind::Fence(_)) && role == Role::Fence;
    };
    let Some(read) = read else { return role == Role::Store };
    match (role, read.expected) {
        (Role::Load, None) | (Role::Failure, Some(_)) => written.is_none(),
        // An update that writes back what it read may show as a load.
        (Role::Update, expected) => expected.is_none_or(|it| it == read.value && !read.spurious),
        _ => false,
    }
}

impl Evidence {
    pub fn new(witness: Witness, slots: &[Slot], orders: &[Order]) -> Evidence {
        let sinks = slots
            .iter()
            .enumerate()
            .flat_map(|(index, slot)| slot.sinks.iter().map(move |it| (index, it)));
        let sinks = Vec::from_iter(sinks);
        let mut calls: FxHashMap<ThreadId, Vec<Site>> = FxHashMap::default();
        let mut governed = Vec::new();
        for (index, event) in witness.execution.events.iter().enumerate() {
            let (calls, site) = (calls.entry(event.thread).or_default(), event.origin.site);
            if event.kind == Kind::Fence(Order::Relaxed) {
                if sinks.iter().any(|it| it.1.via == Some(site)) {
                    calls.push(site);
                }
                calls.pop_if(|call| end_of(*call) == site);
            }
            let own = sinks.iter().filter(|(_, sink)| {
                sink.site == site
                    && may_be(&event.kind, sink.role)
                    && sink.via.is_none_or(|it| calls.contains(&it))
            });
            governed.extend(own.map(|&(slot, _)| (index, slot)));
        }
        governed.dedup();
        Evidence { witness, orders: orders.to_vec(), governed }
    }

    /// Whether a candidate has this error too.
    pub fn stands(&self, model: Model, slots: &[Slot], orders: &[Order]) -> bool {
        for ((slot, &old), &new) in slots.iter().zip(&self.orders).zip(orders) {
            let had_no_event =
                matches!(slot.kind, probe::Kind::Fence { .. }) && old == Order::Relaxed;
            if old != new && (slot.is_opaque || had_no_event) {
                return false;
            }
        }
        let mut witness = self.witness.clone();
        for &(event, slot) in &self.governed {
            match &mut witness.execution.events[event].kind {
                Kind::Fence(order) => *order = join(*order, orders[slot]),
                Kind::Access(Access { mode: Mode::Atomic(order), written, .. }) => {
                    let own =
                        if written.is_some() { orders[slot] } else { for_reading(orders[slot]) };
                    *order = join(*order, own);
                }
                _ => {}
            }
        }
        match witness.problem {
            // Only this kind of error rests on what does not happen before what.
            Problem::Conflict(..) => model.confirms(&witness).is_ok(),
            _ => model.admits(&witness.execution).is_ok(),
        }
    }
}
