//! Atomics that a loop sets and clears though no other thread looks, such as a guard against reentry.
//!
//! In a search with [reversals](super::reversal), the loads and stores of such a word are made
//! plainly, so it is part of the thread's state and the loop can be a wait. That loses no error: if
//! all accesses to a word are ordered, each read has one write to see, and only synchronisation is
//! lost; and if they are not, the search finds a race, and so shows nothing.

use super::history::Outcome;
use super::reversal::{Change, Reversal};
use crate::machine::{Flow, Machine};
use crate::state::Event;
use crate::value::Value;
use crate::{Action, Atomic, Operation};
use bytecode::Op;

/// How often a loop has gone round before a word is taken for private. A wrong guess costs the `ok`.
const TURNS: u32 = 16;

impl Machine<'_> {
    fn is_private(&self, atomic: &Atomic) -> bool {
        let mut known = self.program.options().reversals.iter().flatten();
        known.any(|it| {
            (it.change, it.address, it.size) == (Change::Private, atomic.address, atomic.size)
        })
    }

    /// Makes an access plainly if its word is private, and says whether it has.
    #[cold]
    pub fn access_if_private(&mut self, atomic: &Atomic) -> Flow<bool> {
        if self.role.is_some() || self.call.code.is_library() || !self.is_private(atomic) {
            return Ok(false);
        }
        match (self.call.instruction(), atomic.operation) {
            (&Op::Load { dst, .. }, Operation::Load) => {
                let value = self.read_value(atomic.address, atomic.size)?;
                self.set(dst, Value::new(value));
            }
            (Op::Store { .. }, Operation::Store(value)) => {
                self.write_value(atomic.address, atomic.size, value)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Notes a word to which a long loop has stored twice with no effect in between. The search will
    /// start again with that word private, so from then on no thread goes further.
    pub(super) fn look_for_private(&mut self, event: &Event) -> Flow {
        let stored = |event: &Event| match event.action {
            Action::Atomic(it @ Atomic { operation: Operation::Store(_), .. }) => Some(it),
            _ => None,
        };
        if let Some(atomic) =
            stored(event).filter(|it| event.role.is_none() && !self.is_private(it))
        {
            let Atomic { address, size, .. } = atomic;
            let entries = self.watch.history.entries().iter();
            let changes = entries.filter(|it| it.outcome == Outcome::Changed);
            if changes.filter_map(|it| stored(&it.event)).any(|it| it.address == address)
                && self.snapshot().chain().any(|it| it.turns.iter().any(|it| it.taken >= TURNS))
            {
                let private = Reversal { thread: self.id, address, size, change: Change::Private };
                self.program.notes().reversals.insert(private);
            }
        }
        let known = self.program.options().reversals.as_ref();
        let is_new = |it: &Reversal| {
            it.change == Change::Private && known.is_some_and(|known| !known.contains(it))
        };
        let starts_again = self.program.notes().reversals.iter().any(is_new);
        if starts_again { Err(self.redundant(0)) } else { Ok(()) }
    }
}
