//! Stopping at an event, and going on with the answer.

use super::{Flow, Machine};
use crate::state::{Event, Role};
use crate::thread::State;
use crate::value::{Value, byte_mask};
use crate::{Action, Atomic, Input, Operation, Step, Tag, limits};
use bytecode::{CompareExchange, Op, Operand, Rmw};
use graph::{Address, Bound, Choice, Order};

impl Machine<'_> {
    pub(super) fn modify(
        &mut self,
        op: Rmw,
        address: &Operand,
        operand: &Operand,
        size: u8,
        order: Order,
    ) -> Flow {
        let address = self.address(address)?;
        if crate::number_of_lasting(address).is_some() {
            // The count of an `Arc` that never ends: there is always another reference.
            self.take_answer(2, true);
            return Ok(());
        }
        let operand = match op {
            Rmw::Exchange => self.padded(operand, size)?,
            _ => self.demand(self.get(operand), byte_mask(size), "an atomic operation")?,
        };
        self.atomic(address, size, order, Operation::Rmw(op, operand))
    }

    pub(super) fn compare_exchange(&mut self, exchange: &CompareExchange) -> Flow {
        let CompareExchange { size, success, failure, .. } = *exchange;
        let address = self.address(&exchange.address)?;
        let expected = self.padded(&exchange.expected, size)?;
        let new = self.padded(&exchange.new, size)?;
        let may_fail = self.is_weak(exchange) && !self.was_spurious();
        let operation = Operation::CompareExchange { expected, new, failure, may_fail };
        self.atomic(address, size, success, operation)
    }

    fn is_weak(&self, exchange: &CompareExchange) -> bool {
        exchange.weak && !self.program.options().strong_cas
    }

    /// Whether the last outcome at this site was spurious.
    pub fn was_spurious(&self) -> bool {
        self.counters.spurious.contains(&self.call.site)
    }

    /// Notes the outcome at this site.
    pub fn set_spurious(&mut self, spurious: bool) {
        match (self.counters.spurious.binary_search(&self.call.site), spurious) {
            (Err(place), true) => self.counters.spurious.insert(place, self.call.site),
            (Ok(place), false) => drop(self.counters.spurious.remove(place)),
            _ => {}
        }
    }

    /// An operand of an atomic access. Some undefined bits among others are a struct's padding.
    pub(super) fn padded(&mut self, operand: &Operand, size: u8) -> Flow<u128> {
        let (value, mask) = (self.get(operand), byte_mask(size));
        let defined = mask & !value.undefined;
        self.demand(value, if defined == 0 { mask } else { defined }, "an atomic operation")
    }

    #[inline(never)]
    pub(super) fn atomic(
        &mut self,
        address: Address,
        size: u8,
        order: Order,
        operation: Operation,
    ) -> Flow {
        self.program.frontend.note_atomic(self.call.site);
        let (guarded, informed) = (self.is_guarded(address), self.role == Some(Role::Informed));
        let meeting = self.role == Some(Role::Meeting);
        let call = || self.primitive.and_then(|it| it.call).or(self.call.code.name);
        let peeks = matches!(operation, Operation::CompareExchange { .. })
            && call().is_some_and(crate::library::peeks);
        let blind = false;
        let mut atomic =
            Atomic { address, size, order, operation, guarded, informed, blind, meeting, peeks };
        self.names_in_atomic(atomic);
        if self.program.options().reversals.is_some() {
            if self.access_if_private(&atomic)? {
                return Ok(());
            }
            atomic = self.amid_reversals(atomic)?;
        }
        // The frames are compared while the answer is pending, so its registers must not vary.
        self.take_answer(0, false);
        let Some(value) = self.watch.known_answer(&atomic) else {
            let mut stop = self.stop(Action::Atomic(atomic));
            stop.origin.call = stop.origin.call.or(self.primitive.and_then(|it| it.call));
            return Err(stop);
        };
        (self.role, self.primitive) = (None, None);
        self.names_in_answer(&atomic, value);
        self.take_answer(value, atomic.stores(value).is_some());
        Ok(())
    }

    #[inline(never)]
    pub(super) fn fence(&mut self, order: Order) -> Flow {
        self.program.frontend.note_atomic(self.call.site);
        Err(self.stop(Action::Fence(order)))
    }

    fn take_answer(&mut self, value: u128, stored: bool) {
        match self.call.instruction() {
            Op::Load { dst, .. } | Op::Rmw { dst, .. } => self.set(*dst, Value::new(value)),
            Op::CompareExchange(exchange) => {
                self.set(exchange.old, Value::new(value));
                self.set(exchange.stored, Value::new(stored.into()));
            }
            _ => self.set_result(0, value),
        }
    }

    /// Hands the answer to the instruction that waits for it.
    pub fn answer(&mut self, event: &Event, input: Input) {
        self.counters.events += 1;
        let stored = match &event.action {
            Action::Atomic(atomic) => !input.spurious && atomic.stores(input.value).is_some(),
            Action::Spawn { .. } => {
                self.counters.spawns += 1;
                true
            }
            Action::Join(thread) if self.program.options().reversals.is_some() => {
                self.counters.joined.push(*thread);
                false
            }
            Action::Choose { choice: Choice::Transient, .. } => {
                self.role = Some(Role::Chosen(input.value as u32));
                return;
            }
            Action::Choose { choice: Choice::SpuriousWake, .. } => {
                self.set_spurious(input.value == 1);
                false
            }
            _ => false,
        };
        self.note_fence_amid_hazards(&event.action);
        let is_release_fence = matches!(event.action, Action::Fence(order) if order.releases());
        if is_release_fence || (stored && event.role != Some(Role::Unpublished)) {
            self.counters.publish();
        }
        if let (Op::CompareExchange(exchange), Action::Atomic(atomic)) =
            (self.call.instruction(), &event.action)
            && let Operation::CompareExchange { expected, may_fail, .. } = atomic.operation
        {
            if self.is_weak(exchange) {
                if stored && !may_fail {
                    self.memory.bounded(Bound::SpuriousFailure);
                }
                self.set_spurious(input.spurious);
            }
            self.notice_equality(expected, input.value);
        }
        let value = match (&event.action, event.role) {
            (Action::Atomic(it), Some(Role::Amid(change))) => {
                change.applied_to(input.value, it.size)
            }
            _ => input.value,
        };
        self.take_answer(value, stored);
        self.track_answer(event);
    }

    /// Tells the kernel's model what an atomic access or a fence is, or else refuses it.
    pub(super) fn tag(&mut self, step: &mut Step) {
        if !matches!(step.action, Action::Atomic(_) | Action::Fence(_)) {
            return;
        }
        match self.primitive.map(|it| it.tag).or_else(|| Tag::of_c11(&step.action)) {
            Some(tag) => self.memory.tagged(tag),
            None => {
                let message = "a C11 fence weaker than `seq_cst` has no meaning under the kernel's \
                    model: use `smp_rmb`, `smp_wmb` or `smp_mb`";
                step.action = Action::Unsupported(message.into());
            }
        }
    }

    /// The state between two instructions.
    pub(super) fn pause(&mut self) -> State {
        let (frame, private) = (self.snapshot(), self.private.clone());
        let (counters, history) = (std::mem::take(&mut self.counters), Default::default());
        State { id: self.id, frame, pending: None, private, counters, history, flows: None }
    }

    /// The state at an event, unless the thread had better go no further.
    pub(super) fn suspend(&mut self, event: Event) -> Flow<State> {
        if self.counters.events >= limits::EVENTS && !self.is_stepwise {
            return Err(self.endless());
        }
        let frame = self.snapshot();
        let history = self.before_event(&frame, &event)?;
        let (private, counters) = (self.private.clone(), std::mem::take(&mut self.counters));
        let flows = self.flows();
        Ok(State { id: self.id, frame, pending: Some(event), private, counters, history, flows })
    }
}
