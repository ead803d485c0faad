//! Iterations whose changes cancel out: an increment that is taken back, or a look under a spin lock.
//!
//! With [`Options::reversals`](crate::Options::reversals) such an iteration is a wait. Other threads
//! could have seen the word while a repetition had it changed, at any time until they have
//! joined its thread. So each of their reads of it may, by a choice, get the value as a known reversal would have changed it. That keeps every
//! execution and adds others, so only an `ok` means anything. A write that would not commute with the
//! change cannot be imitated in this way, and is noted.

use super::history::{Entry, Outcome};
use crate::machine::{Flow, Machine};
use crate::state::{Event, Role};
use crate::value::byte_mask;
use crate::{Action, Atomic, Input, Operation};
use bytecode::{Op, Rmw};
use graph::{Address, Choice, Order, ThreadId};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// The most values that a read may be given in place of its own.
const MOST_CHANGES: usize = 32;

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

/// The changes of an iteration, if each is taken back.
pub(super) fn of(iteration: &[Rc<Entry>], thread: ThreadId) -> Option<Vec<Reversal>> {
    let (mut open, mut reversals) = (Vec::<(&Atomic, u128)>::new(), Vec::new());
    for entry in iteration.iter().filter(|it| it.outcome == Outcome::Changed) {
        let Action::Atomic(atomic) = &entry.event.action else { return None };
        let (Atomic { address, size, .. }, access) = (*atomic, (atomic, entry.input.value));
        match open.iter().position(|it| it.0.address == address) {
            Some(place) => {
                let change = change(open.remove(place), access)?;
                reversals.push(Reversal { thread, address, size, change });
            }
            None => open.push(access),
        }
    }
    open.is_empty().then_some(reversals)
}

impl Machine<'_> {
    /// How other threads may have changed what an access sees: by one replacement, or any of their
    /// additions together.
    fn changes_at(&self, atomic: &Atomic) -> Vec<Change> {
        let end = |address: Address, size: u8| address.0 + u64::from(size);
        let is_alone = self.id == ThreadId::MAIN && self.counters.spawns == 0;
        let known = self.program.options().reversals.iter().flatten().filter(|it| {
            it.thread != self.id
                && it.change != Change::Private
                && !is_alone
                && !self.counters.joined.contains(&it.thread)
                && it.address.0 < end(atomic.address, atomic.size)
                && atomic.address.0 < end(it.address, it.size)
        });
        let mut changes = Vec::new();
        for reversal in known {
            let sums = changes.iter().filter_map(|earlier| match (earlier, reversal.change) {
                (Change::Add(left), Change::Add(right)) => {
                    Some(Change::Add(left.wrapping_add(right)))
                }
                _ => None,
            });
            changes.extend(Vec::from_iter(sums.chain([reversal.change])));
            changes.sort_unstable();
            changes.dedup();
            let adds = |change: &Change| matches!(change, Change::Add(_));
            if (reversal.address, reversal.size) != (atomic.address, atomic.size)
                || changes.len() > MOST_CHANGES
                || changes.iter().any(|it| adds(it) != adds(&reversal.change))
            {
                self.program.notes().has_clash = true;
                return Vec::new();
            }
        }
        changes
    }

    /// Those of them that a read can be shown with no other consequence.
    fn visible_changes(&self, atomic: &Atomic) -> Vec<Change> {
        let (code, block, index) = (self.call.code, self.call.block, self.call.index as usize);
        let is_store = matches!(atomic.operation, Operation::Store(_));
        let is_idle = match *self.call.instruction() {
            Op::Rmw { dst, .. } => code.analysis.is_idle(&code.function, block, index, dst),
            _ => is_store,
        };
        let mut changes = self.changes_at(atomic);
        changes.retain(|change| match *change {
            Change::Add(_) => !is_idle,
            Change::Private => false,
            // Even if its result is idle, what it would have stored is then lost.
            Change::Replace { to, .. } => {
                !is_store && atomic.stores(to.into()).is_none_or(|stored| stored == to.into())
            }
        });
        changes
    }

    /// The access to make, given the choice of what it sees. Until that is made, this stops before
    /// the instruction.
    #[cold]
    pub fn amid_reversals(&mut self, atomic: Atomic) -> Flow<Atomic> {
        let changes = self.visible_changes(&atomic);
        let change = match self.role {
            None if !changes.is_empty() => {
                self.call.index -= 1;
                let options = changes.len() as u32 + 1;
                return Err(self.stop(Action::Choose { choice: Choice::Transient, options }));
            }
            Some(Role::Chosen(0)) => {
                self.role = None;
                return Ok(atomic);
            }
            Some(Role::Chosen(option)) => changes[option as usize - 1],
            None | Some(Role::Unpublished) => return Ok(atomic),
            // An access of the library.
            Some(_) => {
                self.program.notes().has_clash |= !changes.is_empty();
                return Ok(atomic);
            }
        };
        self.role = Some(Role::Amid(change));
        let less = |value: u128, by: u64| value.wrapping_sub(by.into()) & byte_mask(atomic.size);
        Ok(match (change, atomic.operation) {
            (Change::Add(by), Operation::CompareExchange { expected, new, failure, may_fail }) => {
                let (expected, new) = (less(expected, by), less(new, by));
                let operation = Operation::CompareExchange { expected, new, failure, may_fail };
                Atomic { operation, ..atomic }
            }
            (Change::Add(_), _) => atomic,
            (_, Operation::Rmw(..)) => {
                Atomic { operation: Operation::Load, order: Order::Relaxed, ..atomic }
            }
            _ => {
                Atomic { operation: Operation::Load, order: atomic.order_without_store(), ..atomic }
            }
        })
    }

    /// Looks at the answer to an access before the thread gets it.
    #[cold]
    pub fn review_amid_reversals(&mut self, event: &Event, input: Input) -> Flow {
        self.look_for_private(event)?;
        let Action::Atomic(atomic) = &event.action else { return Ok(()) };
        if let Some(Role::Amid(Change::Replace { from, .. })) = event.role {
            return if input.value == from.into() { Ok(()) } else { Err(self.redundant(1)) };
        }
        if event.role != Some(Role::Unpublished) {
            for change in self.changes_at(atomic) {
                if !self.commutes(atomic, input, change) {
                    self.program.notes().has_clash = true;
                }
            }
        }
        Ok(())
    }

    fn commutes(&mut self, atomic: &Atomic, input: Input, change: Change) -> bool {
        let (seen, is_store) = (input.value, matches!(atomic.operation, Operation::Store(_)));
        let stored = atomic.stores(seen).filter(|_| !input.spurious);
        let (from, to) = match change {
            Change::Private => return true,
            Change::Replace { from, to } => (u128::from(from), u128::from(to)),
            Change::Add(by) => {
                let more = |value: u128| value.wrapping_add(by.into()) & byte_mask(atomic.size);
                return atomic.expected().is_some()
                    || !is_store && atomic.stores(more(seen)) == stored.map(more);
            }
        };
        // Only the thread that has changed the word from `from` may store to it or change it back.
        // No reversal can then be under way.
        let holds = &mut self.counters.changed_words;
        let was_held = holds.contains(&atomic.address);
        let takes = !is_store && seen == from;
        match stored {
            Some(value) if value == from => holds.retain(|it| *it != atomic.address),
            Some(_) if takes && !was_held => holds.push(atomic.address),
            _ => {}
        }
        match takes {
            true => {
                atomic.stores(to).is_none_or(|value| value == to && atomic.expected().is_none())
            }
            false => was_held || !(is_store || stored == Some(from)),
        }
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
