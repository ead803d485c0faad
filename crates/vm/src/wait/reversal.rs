//! Iterations whose changes cancel out: an increment that is taken back, or a look under a spin lock.
//!
//! With [`Options::reversals`](crate::Options::reversals) such an iteration is a wait. Other threads
//! could have seen the word while a repetition had it changed, at any time until they have
//! joined its thread. So each of their reads of it may, by a choice, get the value as a known reversal would have changed it. That keeps every
//! execution and adds others, so only an `ok` means anything. A write that would not commute with the
//! change cannot be imitated in this way, and is noted. [`transient`](super::transient) does both.

use super::history::{Entry, Outcome};
use crate::machine::Machine;
use crate::value::byte_mask;
use crate::{Action, Atomic, Operation};
use bytecode::Rmw;
use graph::{Address, Order, ThreadId};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// A change that a thread makes to a word and takes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Reversal {
    pub(super) thread: ThreadId,
    pub(super) address: Address,
    pub(super) size: u8,
    pub(super) change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Change {
    Add(u64),
    Replace {
        from: u64,
        to: u64,
    },
    /// Any stores, to a word that is taken for [private](super::private). No other thread sees them.
    Private,
}

fn addend(atomic: &Atomic) -> Option<u64> {
    let addend = match atomic.operation {
        Operation::Rmw(Rmw::Add, it) => it,
        Operation::Rmw(Rmw::Sub, it) => it.wrapping_neg(),
        _ => return None,
    };
    Some((addend & byte_mask(atomic.size)) as u64)
}

/// The change that `first` makes and `second` takes back. Each comes with the value that it read.
fn change((first, from): (&Atomic, u128), (second, seen): (&Atomic, u128)) -> Option<Change> {
    // To release and take again lets others in.
    let is_store = |it: &Atomic| matches!(it.operation, Operation::Store(_));
    if first.size != second.size
        || first.size > 8
        || first.order == Order::Release
        || is_store(first)
    {
        return None;
    }
    if let (Some(added), Some(back)) = (addend(first), addend(second)) {
        let sum = u128::from(added.wrapping_add(back)) & byte_mask(first.size);
        return (sum == 0).then_some(Change::Add(added));
    }
    // A store ends the release sequences of earlier writes, so it has to pass on what they released.
    let passes_on = first.order.acquires() && second.order.releases();
    let to = first.stores(from)?;
    (if is_store(second) { passes_on } else { seen == to } && second.stores(seen) == Some(from))
        .then_some(Change::Replace { from: from as u64, to: to as u64 })
}

/// A lock that an iteration has taken, or a change that it has yet to take back.
struct Open<'a> {
    address: Address,
    /// For a change: the access, and the value that it read.
    access: Option<(&'a Atomic, u128)>,
    /// One that was open before it has been closed.
    has_lost_guard: bool,
}

/// The changes of an iteration, if each is taken back.
///
/// None may be made in one critical section and taken back in another, where any change may be a
/// lock. A section between the two could access the word plainly with no race, and a plain access is
/// never shown a change.
pub(super) fn of(iteration: &[Rc<Entry>], thread: ThreadId) -> Option<Vec<Reversal>> {
    let (mut open, mut reversals) = (Vec::<Open>::new(), Vec::new());
    for entry in iteration {
        let (address, access) = match (entry.outcome, &entry.event.action) {
            (Outcome::Changed, Action::Atomic(it)) => (it.address, Some((it, entry.input.value))),
            (Outcome::Acquired(lock) | Outcome::Released(lock), _) => (lock, None),
            _ => continue,
        };
        let is_match = |it: &Open| it.address == address && it.access.is_some() == access.is_some();
        let may_close = entry.outcome != Outcome::Acquired(address);
        let Some(place) = open.iter().position(is_match).filter(|_| may_close) else {
            if entry.outcome != Outcome::Released(address) {
                open.push(Open { address, access, has_lost_guard: false });
            }
            continue;
        };
        let closed = open.remove(place);
        open[place..].iter_mut().for_each(|it| it.has_lost_guard = true);
        if let Some((first, second)) = closed.access.zip(access) {
            if closed.has_lost_guard && place < open.len() {
                return None;
            }
            let (size, change) = (first.0.size, change(first, second)?);
            reversals.push(Reversal { thread, address, size, change });
        }
    }
    open.iter().all(|it| it.access.is_none()).then_some(reversals)
}

impl Machine<'_> {
    /// Notes the reversals of the last `events` events, which are not repeated.
    pub(super) fn note_reversals(&self, events: usize) {
        let entries = self.watch.history.entries();
        let (before, iteration) = entries.split_at(entries.len() - events);
        for reversal in of(iteration, self.id).into_iter().flatten() {
            let is_nested = self.may_be_amid_reversal(reversal.address, before);
            let mut notes = self.program.notes();
            // Others are shown each change by itself, or added once to those that differ from it.
            notes.has_clash |= is_nested;
            notes.reversals.insert(reversal);
        }
    }

    /// Whether the last change to a word among some entries is how one of this thread's known
    /// reversals starts.
    fn may_be_amid_reversal(&self, address: Address, entries: &[Rc<Entry>]) -> bool {
        let last =
            entries.iter().rev().find_map(|entry| match (entry.outcome, &entry.event.action) {
                (Outcome::Changed, Action::Atomic(it)) if it.address == address => {
                    Some((it, entry.input.value))
                }
                _ => None,
            });
        let Some((atomic, seen)) = last else { return false };
        let known = self.program.options().reversals.iter().flatten();
        known.filter(|it| (it.thread, it.address) == (self.id, address)).any(|it| match it.change {
            Change::Add(by) => addend(atomic) == Some(by),
            Change::Replace { from, to } => {
                seen == from.into() && atomic.stores(seen) == Some(to.into())
            }
            Change::Private => false,
        })
    }
}

impl Change {
    /// What a thread sees in place of a value.
    pub fn applied_to(self, value: u128, size: u8) -> u128 {
        match self {
            Change::Add(by) => value.wrapping_add(by.into()) & byte_mask(size),
            Change::Replace { to, .. } => to.into(),
            Change::Private => value,
        }
    }
}
