//! The events of each primitive, with the links between them that herd7 makes.

use super::code::{Gives, Mode, Operation, Primitive};
use super::parts::Pairing::{Alone, Attempt, Half};
use super::parts::{Part, Use};
use super::run::{Run, compute};
use super::syntax::Operator;
use crate::Binary;
use crate::machine::{Data, Link, Tag};

impl Run<'_, '_> {
    pub fn operation(&mut self, operation: &Operation, used: Use) -> Part {
        let succeeds = !operation.primitive.can_fail() || self.succeeds();
        let before = operation.before.as_ref().filter(|_| succeeds).map(|mode| self.fence(mode));
        let mark = self.thread.mark();
        let value = self.primitive(operation, succeeds, used);
        let mut part = self.since(mark, value);
        if let Some(mode) = operation.after.as_ref().filter(|_| succeeds) {
            let fence = self.fence(mode);
            part = Part { value: value.detached(), ..self.before(part, fence) };
        }
        before.map_or(part, |fence| self.before(fence, part))
    }

    fn primitive(&mut self, operation: &Operation, succeeds: bool, used: Use) -> Data {
        let mode = &operation.mode;
        match operation.primitive {
            Primitive::Load => {
                let address = self.formula(&operation.operands[0], used);
                self.read(address.value, mode, Alone, used).value
            }
            Primitive::Store => {
                let (address, value) = (self.address(operation), self.data(operation, 1));
                self.write(address.value, value.value, mode, Alone).value
            }
            Primitive::Fence => self.fence(mode).value,
            Primitive::Exchange { split: true } => self.split_exchange(operation, 1, used).value,
            Primitive::Exchange { split: false } => {
                let (value, address) = (self.data(operation, 1), self.address(operation));
                let update = self.update(address.value, mode, |_, _| value.value);
                self.used_as(update, used).value
            }
            Primitive::Fetch { operator, split } => self.fetch(operation, operator, split),
            Primitive::CompareExchange { strong, split } => {
                self.compare_exchange(operation, |run, object, place, expected| match succeeds {
                    true => run.replace(operation, object, expected, split, used),
                    false => run.report(operation, object, place, strong.then_some(expected)),
                })
            }
            Primitive::Cmpxchg => self.cmpxchg(operation, succeeds),
            Primitive::Update { operator, gives } => self.arithmetic(operation, operator, gives),
            Primitive::AddUnless => self.add_unless(operation, succeeds),
            Primitive::Srcu { numbered } => self.srcu(operation, numbered),
            Primitive::MutexLock => self.on_lock(operation, "Lock", &["LK", "LS"]),
            Primitive::Unlock => self.on_lock(operation, "Unlock", &["UL"]),
            Primitive::Lock | Primitive::TryLock | Primitive::IsLocked => {
                self.spin_lock(operation, succeeds, used)
            }
        }
    }

    fn address(&mut self, operation: &Operation) -> Part {
        self.formula(&operation.operands[0], Use::Address)
    }

    fn data(&mut self, operation: &Operation, operand: usize) -> Part {
        self.formula(&operation.operands[operand], Use::Data)
    }

    /// An exchange in two events, of the operand at `value`.
    fn split_exchange(&mut self, operation: &Operation, value: usize, used: Use) -> Part {
        let mark = self.thread.mark();
        let (address, value) = (self.address(operation), self.data(operation, value));
        let (address, value) = (self.once_finished(address), self.once_finished(value));
        let read = self.read(address, &operation.mode, Half, used);
        let write = self.write(address, value, &operation.write, Half);
        self.thread.link(Link::Control, read.events, write.events);
        self.since(mark, read.value)
    }

    fn assume_different(&mut self, left: Data, right: Data) {
        let equal = self.thread.binary(Binary::Equal, left, right);
        self.thread.assume(equal, false);
    }
}

/// C11.
impl Run<'_, '_> {
    fn fetch(&mut self, operation: &Operation, operator: Operator, split: bool) -> Data {
        let (operand, address) = (self.data(operation, 1).value, self.address(operation).value);
        if !split {
            let mode = &operation.mode;
            return self.update(address, mode, |it, old| compute(it, operator, old, operand)).value;
        }
        let inputs = address.flowing_from(self.thread.union(operand.from, address.from));
        let old = self.read(inputs, &operation.mode, Half, Use::Data).value;
        let new = compute(self.thread, operator, old, operand.detached());
        old.flowing_from(self.write(address.detached(), new, &operation.write, Half).events)
    }

    /// Reads the expected value. `rest` gets the object's address, the place of the expected
    /// value, and that value.
    fn compare_exchange(
        &mut self,
        operation: &Operation,
        rest: impl FnOnce(&mut Self, Data, Data, Data) -> Part,
    ) -> Data {
        let place = self.formula(&operation.operands[1], Use::Address);
        let object = self.address(operation);
        let expected = self.read(place.value.detached(), &Mode::Plain, Alone, Use::Data);
        let [a, b, c] = [object, place, expected].map(|part| part.value.detached());
        let rest = rest(self, a, b, c);
        let rest = self.before(expected, rest);
        let rest = self.feed(object, rest);
        self.feed(place, rest).value
    }

    /// The rest of a compare-exchange that succeeds.
    fn replace(
        &mut self,
        operation: &Operation,
        object: Data,
        expected: Data,
        split: bool,
        used: Use,
    ) -> Part {
        let desired = self.data(operation, 2);
        let exchange = match split {
            true => self.split_exchange(operation, 2, used),
            false => self.update(object, &operation.mode, |_, _| desired.value.detached()),
        };
        self.thread.assume_equal(exchange.value, expected);
        let whole = self.feed(desired, exchange);
        self.giving(whole, 1)
    }

    /// The rest of one that fails: it writes what it found to `place`. A weak one has no
    /// `expected`, since it may fail whatever it finds.
    fn report(
        &mut self,
        operation: &Operation,
        object: Data,
        place: Data,
        expected: Option<Data>,
    ) -> Part {
        let found = self.read(object, &operation.failure, Attempt { is_half: false }, Use::Data);
        self.thread.link(Link::Condition, found.events, found.events);
        if let Some(expected) = expected {
            self.assume_different(found.value, expected);
        }
        let write = self.write(place, found.value.detached(), &Mode::Plain, Alone);
        let whole = self.before(found, write);
        self.giving(whole, 0)
    }
}

/// The Linux kernel.
impl Run<'_, '_> {
    fn cmpxchg(&mut self, operation: &Operation, succeeds: bool) -> Data {
        let (address, expected) = (self.address(operation), self.data(operation, 1));
        let (address, expected) = (self.once_finished(address), self.once_finished(expected));
        if !succeeds {
            let old =
                self.read(address, &operation.failure, Attempt { is_half: true }, Use::Data).value;
            self.assume_different(expected, old);
            return old;
        }
        let new = self.data(operation, 2);
        let new = self.once_finished(new);
        let old = self.read(address, &operation.mode, Half, Use::Data).value;
        let write = self.write(address, new, &operation.write, Half);
        self.thread.link(Link::Control, expected.from, write.events);
        self.thread.link(Link::Control, old.from, write.events);
        self.thread.assume_equal(expected, old);
        old
    }

    /// The value flows from the read and the operand, also where it is the one that is written.
    fn arithmetic(&mut self, operation: &Operation, operator: Operator, gives: Gives) -> Data {
        let (operand, address) = (self.data(operation, 1).value, self.address(operation).value);
        let old = self.read(address, &operation.mode, Half, Use::Data).value;
        let new = compute(self.thread, operator, old, operand);
        self.write(address.detached(), new, &operation.write, Half);
        if gives == Gives::Old { old.flowing_from(new.from) } else { new }
    }

    fn add_unless(&mut self, operation: &Operation, succeeds: bool) -> Data {
        let address = self.address(operation);
        let address = self.once_finished(address);
        let addend = succeeds.then(|| self.data(operation, 1));
        let limit = self.data(operation, 2);
        let old = self.read(address, &operation.mode, Half, Use::Data).value;
        if let Some(addend) = addend {
            let (addend, limit) = (self.once_finished(addend), self.once_finished(limit));
            let new = compute(self.thread, Operator::Add, old, addend);
            let write = self.write(address, new, &operation.write, Half);
            self.thread.link(Link::Control, limit.from, write.events);
            self.assume_different(old, limit);
        } else {
            self.thread.assume_equal(old, limit.value);
        }
        let compared = self.thread.union(old.from, limit.value.from);
        self.thread.integer(succeeds.into()).flowing_from(compared)
    }

    fn srcu(&mut self, operation: &Operation, numbered: bool) -> Data {
        let address = self.address(operation).value;
        let given = (operation.operands.len() > 1).then(|| self.data(operation, 1).value);
        // herd7's choice, which shows in a state that has the register.
        let number = (self.thread.number() as i64 + 1) * 307 + self.place * 599;
        let value = given.or_else(|| numbered.then(|| self.thread.integer(number)));
        let event = self.srcu_event(address, value, &operation.mode);
        let inputs = self.thread.union(address.from, value.unwrap_or(address).from);
        self.thread.link(Link::Data, inputs, event.events);
        event.value
    }

    fn on_lock(&mut self, operation: &Operation, text: &'static str, sets: &[&str]) -> Data {
        let address = self.address(operation).value;
        self.lock_event(address, false, &Tag::new(text, sets)).value
    }

    /// Takes a spin lock, or looks at it. The model says which of these events go together.
    fn spin_lock(&mut self, operation: &Operation, succeeds: bool, used: Use) -> Data {
        let used = if operation.primitive == Primitive::Lock { Use::Address } else { used };
        let address = self.formula(&operation.operands[0], used).value;
        let mut event = |loads, text, sets| self.lock_event(address, loads, &Tag::new(text, sets));
        let last = match (operation.primitive, succeeds) {
            (Primitive::IsLocked, true) => event(true, "SeeLocked", &["RL"]),
            (Primitive::IsLocked, false) => event(true, "SeeUnlocked", &["RU"]),
            (_, false) => event(true, "LockFail", &["LF"]),
            (_, true) => {
                let read = event(false, "LockRead", &["LK", "LKR"]);
                let write = event(false, "LockWrite", &["LK", "LKW"]);
                self.before(read, write)
            }
        };
        self.giving(last, succeeds.into()).value
    }
}
