//! What a thread does at a barrier. Whether that fits the other threads is decided in `meeting`.

use super::code::{Listing, Operand, Operation, Rendezvous};
use super::meeting::{Arrival, Barrier, Opens, Passage, Stake};
use super::run::{Goal, Run};
use crate::{Binary, Label, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::ControlFlow;

/// How many barriers a CTA has. A number that is read from memory is tried against each.
const RESOURCES: i64 = 16;

/// The barriers of a test.
pub(super) struct Barriers {
    /// The class that relates the events of one meeting.
    class: Label,
    /// The key of each meeting: a barrier, and how often it was passed before.
    keys: FxHashMap<(Barrier, u32), u32>,
    /// The threads whose code names each barrier.
    members: FxHashMap<Barrier, FxHashSet<usize>>,
    threads: usize,
}

impl Barriers {
    /// `groups` has the number of each thread's group.
    pub fn new(listings: &[Listing], groups: &[u32], class: Label) -> Barriers {
        let mut members = FxHashMap::<_, FxHashSet<_>>::default();
        for (thread, (listing, &group)) in listings.iter().zip(groups).enumerate() {
            for instruction in &listing.instructions {
                let Operation::Barrier(rendezvous) = &instruction.operation else { continue };
                let resource = match rendezvous.resource {
                    None => None,
                    Some(Operand::Number(number)) => Some(number),
                    Some(_) => continue,
                };
                let barrier = Barrier { group, instance: rendezvous.instance, resource };
                members.entry(barrier).or_default().insert(thread);
            }
        }
        Barriers { class, keys: FxHashMap::default(), members, threads: listings.len() }
    }
}

impl Run<'_, '_> {
    pub fn barrier(&mut self, rendezvous: &Rendezvous) -> ControlFlow<()> {
        let Some(mut arrival) = self.arrival(rendezvous) else {
            self.thread.refuse(format!("a barrier's number is not from 0 to {}", RESOURCES - 1));
            return ControlFlow::Break(());
        };
        if rendezvous.waits && self.thread.choose(2) == 1 {
            self.thread.waits().arrivals.push(Arrival { passage: Passage::Blocked, ..arrival });
            match self.plan.goal {
                Goal::Outcomes => self.wait(),
                Goal::Hangs => self.thread.waits().stake = Stake::Cause,
            }
            return ControlFlow::Break(());
        }
        arrival.late = matches!(arrival.opens, Opens::Quorum(_)) && self.thread.choose(2) == 1;
        self.thread.waits().arrivals.push(arrival);
        self.loops.effects += 1;

        let mut sets = rendezvous.sets.clone();
        sets.extend(arrival.late.then_some("LATE"));
        let event = self.fence(&sets);
        let Barriers { class, keys, .. } = self.barriers;
        let fresh = keys.len() as u32;
        let key = *keys.entry((arrival.barrier, arrival.round)).or_insert(fresh);
        self.thread.edit(event, |event| event.classes.push((*class, key)));
        ControlFlow::Continue(())
    }

    /// `None` if the operands name no barrier.
    fn arrival(&mut self, rendezvous: &Rendezvous) -> Option<Arrival> {
        let resource = match &rendezvous.resource {
            Some(operand) => Some(self.guess(operand, RESOURCES)?),
            None => None,
        };
        let group = self.plan.home[0].1;
        let barrier = Barrier { group, instance: rendezvous.instance, resource };
        let quorum = rendezvous.quorum.as_ref().map(|operand| {
            let quorum = self.guess(operand, self.barriers.threads as i64 + 1);
            quorum.and_then(|quorum| quorum.try_into().ok()).unwrap_or(usize::MAX)
        });
        let members = self.barriers.members.get(&barrier);
        let earlier = self.thread.waits().arrivals.iter().filter(|it| it.barrier == barrier);
        Some(Arrival {
            barrier,
            round: earlier.count() as u32,
            opens: quorum.map_or(Opens::All(members.map_or(0, |all| all.len())), Opens::Quorum),
            passage: if rendezvous.waits { Passage::Opened } else { Passage::Free },
            expected: members.is_some_and(|all| all.contains(&self.thread.number())),
            late: false,
            repeats: false,
        })
    }

    /// The operand's value. If reads decide it, forks for each in `0..limit`, and for the rest.
    fn guess(&mut self, operand: &Operand, limit: i64) -> Option<i64> {
        let value = self.operand(operand);
        match self.thread.known(value) {
            Some(Value::Integer(number)) => Some(number),
            _ => (0..limit).find(|&number| {
                let equal = self.thread.with(Binary::Equal, value, number);
                self.thread.branch(equal)
            }),
        }
    }
}
