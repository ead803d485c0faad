//! The actions of a thread in a sandbox: atomic accesses, fences, choices, spawns and joins.

use super::sandbox::{Sandbox, Target};
use super::{Answer, Op};
use crate::cell::Span;
use crate::layout::{self, Pin};
use graph::{Address, Choice, ErrorKind, Order, Origin};
use vm::{Action, Atomic, Bits, Denied, Input, Operation, Touch};

impl Sandbox<'_> {
    fn atomic(&mut self, atomic: Atomic, origin: Origin) -> Result<Input, Denied> {
        let Atomic { address, size, order, operation, guarded, informed, .. } = atomic;
        let (span, touch) = (Span { address: address.0, size }, Touch { origin, guarded });
        if !address.0.is_multiple_of(size.min(8).into()) {
            return self.fail(ErrorKind::InvalidAccess);
        }
        let target = self.target(span, operation != Operation::Load, touch)?;
        let is_store = matches!(operation, Operation::Store(_));
        let is_locked = informed
            || if is_store { order == Order::SeqCst } else { operation != Operation::Load };
        let is_done = is_locked && matches!(target, Target::Shared);
        let mut answer = match is_done {
            true => {
                self.ask(|it| Op::Locked(layout::map_atomic(atomic, |value| it.publish(value))))?
            }
            false if is_store => Answer::default(),
            false => Answer { bits: self.load(&target, span, guarded)?, ..Answer::default() },
        };
        let Bits { value: old, undefined } = answer.bits;
        if is_locked && !is_done {
            let may_fail = matches!(operation, Operation::CompareExchange { may_fail: true, expected, .. } if expected == old);
            answer.is_spurious = self.ask(|_| Op::Drain { may_fail })?.is_spurious;
        }
        if undefined != 0 && !atomic.takes_as_padding(undefined.count_ones()) {
            return self.fail(ErrorKind::UninitializedRead);
        }
        if let Operation::Rmw(op, operand) = operation {
            let stores = |old, operand| {
                Atomic { operation: Operation::Rmw(op, operand), ..atomic }.stores(old)
            };
            self.judge((old, operand), Pin::Exposed, stores);
        }
        if let Some(value) = atomic.stores(old).filter(|_| !answer.is_spurious) {
            if !is_done {
                self.store(&target, span, Bits { value, undefined: 0 }, touch)?;
            }
            self.note_effect(is_store || value != old);
        }
        Ok(Input { value: old, spurious: answer.is_spurious })
    }

    /// Answers the action at which the thread has stopped.
    pub fn act(&mut self, action: &Action, origin: Origin) -> Result<Input, Denied> {
        (self.borders, self.needs_breath) = (self.borders + 1, false);
        if self.last_border == Some(self.borders) {
            return Err(Denied);
        }
        let answer = match *action {
            Action::Atomic(atomic) => {
                let unused = self.answers.len();
                let input = self.atomic(atomic, origin)?;
                self.private_access_at = (self.answers.len() == unused).then_some(self.borders);
                self.ticks += 1;
                return Ok(input);
            }
            Action::Fence(Order::SeqCst) => self.ask(|_| Op::Drain { may_fail: false })?,
            Action::Choose { choice, options } => self.ask(|_| Op::Choose { choice, options })?,
            Action::Spawn { entry, .. } => self.ask(|it| {
                Op::Spawn(
                    vm::Entry { argument: it.publish_address(Address(entry.argument)), ..entry },
                    origin,
                )
            })?,
            Action::Join(thread) => self.ask(|_| Op::Join(thread))?,
            _ => Answer::default(),
        };
        self.note_effect(matches!(
            action,
            Action::Spawn { .. } | Action::Join(_) | Action::Choose { choice: Choice::Value, .. }
        ));
        self.ticks += 1;
        Ok(Input { value: answer.bits.value, spurious: false })
    }
}
