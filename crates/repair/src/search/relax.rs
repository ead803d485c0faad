//! A candidate that passes, and in which no one order can be weaker.
//!
//! Follows the linear relaxation of VSync (Oberhauser et al., ASPLOS 2021): each slot in turn gets
//! the weakest order that passes. Departures: no candidate is accepted on speculation, and the
//! rounds go on until one changes nothing, so the result does not rest on monotonicity. Earlier
//! counterexamples skip candidates in every round but the last, which explores each of its own.

use super::{Doubt, Finding, Halt, Judge};
use crate::orders::Orders;
use crate::probe::{Kind, Slot};
use graph::Order;

fn obeys_pairs(slots: &[Slot], orders: &[Order]) -> bool {
    let obeys = |(slot, &failure): (&Slot, &Order)| {
        slot.successes.iter().all(|&it| failure as u8 <= orders[it] as u8)
    };
    slots.iter().zip(orders).all(obeys)
}

/// Leaves alone the slots that are not `is_used`.
pub fn relax(judge: &mut Judge, is_used: impl Fn(&Slot) -> bool) -> Result<Vec<Order>, Halt> {
    let (slots, mut orders) = (judge.slots(), judge.initial());
    let mut turns = Vec::from_iter((0..slots.len()).filter(|&it| is_used(&slots[it])));
    // A fence costs most, and a failure order holds its success order up.
    turns.sort_by_key(|&it| (slots[it].kind == Kind::Access, slots[it].successes.is_empty()));
    let mut is_last = false;
    loop {
        let before = orders.clone();
        judge.doubt = None;
        for &slot in &turns {
            let weaker =
                slots[slot].legal & Orders::at_most(orders[slot]) & !Orders::only(orders[slot]);
            for order in weaker.iter() {
                let mut candidate = orders.clone();
                candidate[slot] = order;
                if !obeys_pairs(slots, &candidate) {
                    continue;
                }
                match if is_last { judge.finding(&candidate)? } else { judge.judge(&candidate)?.0 }
                {
                    Finding::Passes => {
                        orders = candidate;
                        break;
                    }
                    Finding::Undecided => judge.doubt = Some(Doubt::Undecided),
                    Finding::Fails => {}
                }
            }
        }
        if is_last && orders == before {
            return Ok(orders);
        }
        is_last = orders == before;
    }
}
