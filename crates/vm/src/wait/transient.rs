//! What other threads see of [reversals](super::reversal), and which of their writes clash with one.

use super::reversal::{Change, Reversal};
use crate::machine::{Flow, Machine};
use crate::state::{Event, Role};
use crate::value::byte_mask;
use crate::{Action, Atomic, Input, Operation};
use bytecode::Op;
use graph::{Address, Choice, Order, ThreadId};

/// The most values that a read may be given in place of its own.
const MOST_CHANGES: usize = 32;

impl Machine<'_> {
    /// The known reversals that an access overlaps, of the threads that may still run. That includes
    /// this one, unless it is alone.
    fn reversals_at(&self, atomic: &Atomic) -> impl Iterator<Item = &Reversal> {
        let end = |address: Address, size: u8| address.0 + u64::from(size);
        let is_alone = self.id == ThreadId::MAIN && self.counters.spawns == 0;
        self.program.options().reversals.iter().flatten().filter(move |it| {
            it.change != Change::Private
                && !is_alone
                && !self.counters.joined.contains(&it.thread)
                && it.address.0 < end(atomic.address, atomic.size)
                && atomic.address.0 < end(it.address, it.size)
        })
    }

    /// How other threads may have changed what an access sees: by one replacement, or any of their
    /// additions together.
    fn changes_at(&self, atomic: &Atomic) -> Vec<Change> {
        let known = self.reversals_at(atomic).filter(|it| it.thread != self.id);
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
            let is_holder = self.follow_holding(atomic, input);
            if !self.changes_at(atomic).into_iter().all(|it| commutes(atomic, input, it, is_holder))
            {
                self.program.notes().has_clash = true;
            }
        }
        Ok(())
    }

    /// Says whether the thread *holds* a word: it has changed it from a value at which replacements
    /// start, so none can be under way. That lasts since only the holder may bring such a value
    /// back, even if the replacement is the other thread's own.
    fn follow_holding(&mut self, atomic: &Atomic, input: Input) -> bool {
        let is_start = |value: u128| {
            self.reversals_at(atomic)
                .any(|it| matches!(it.change, Change::Replace { from, .. } if value == from.into()))
        };
        let was_held = self.counters.changed_words.contains(&atomic.address);
        let takes = !matches!(atomic.operation, Operation::Store(_)) && is_start(input.value);
        let gives_back = atomic.stores(input.value).filter(|_| !input.spurious).map(is_start);
        let held = &mut self.counters.changed_words;
        match gives_back {
            Some(true) if was_held || takes => held.retain(|it| *it != atomic.address),
            Some(true) => self.program.notes().has_clash = true,
            Some(false) if takes && !was_held => held.push(atomic.address),
            _ => {}
        }
        was_held
    }
}

/// Whether an access amid a change leaves the word as it would before or after it.
fn commutes(atomic: &Atomic, input: Input, change: Change, is_holder: bool) -> bool {
    let (seen, is_store) = (input.value, matches!(atomic.operation, Operation::Store(_)));
    match change {
        Change::Private => true,
        Change::Add(_) => {
            let more = |value| change.applied_to(value, atomic.size);
            let stored = atomic.stores(seen).filter(|_| !input.spurious);
            atomic.expected().is_some()
                || !is_store && atomic.stores(more(seen)) == stored.map(more)
        }
        Change::Replace { .. } if is_store => is_holder,
        Change::Replace { from, to } => {
            let keeps = |value: u128| value == to.into() && atomic.expected().is_none();
            seen != from.into() || atomic.stores(to.into()).is_none_or(keeps)
        }
    }
}
