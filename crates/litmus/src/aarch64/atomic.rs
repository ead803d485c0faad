//! Instructions that read and write memory at once: `SWP`, `LD<op>`, `ST<op>`, `CAS` and `CASP`.

use super::instruction::{Atomic, Registers};
use super::memory::nth_address;
use super::register::{LINK, X0, ZERO};
use super::run::Core;
use super::sets::{ACQUIRE, ATOMIC_ACQUIRE, ATOMIC_READ, ATOMIC_RELEASE, ATOMIC_WRITE, NO_RETURN};
use crate::machine::{Data, Events, Link, Register, Tag};
use crate::{Binary, Unary};
use smallvec::SmallVec;

/// What a compare-and-swap writes to memory.
#[derive(Clone, Copy, PartialEq)]
enum Writes {
    New,
    /// It fails, and writes back what it read.
    Old,
    Nothing,
}

/// How the result of a compare-and-swap depends on what it read.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Memory,
    /// On memory by data, and on the comparison by control.
    MemoryAndComparison,
    /// On the expected value by data, and on the comparison by control.
    Expected,
}

/// The architecture allows each of these, and each counts as an execution of its own.
const WAYS: [(Writes, Origin); 5] = [
    (Writes::New, Origin::Expected),
    (Writes::New, Origin::Memory),
    (Writes::Old, Origin::Memory),
    (Writes::Nothing, Origin::MemoryAndComparison),
    (Writes::Nothing, Origin::Memory),
];

/// One for each register of a pair.
type Values = SmallVec<[Data; 2]>;

impl Atomic {
    fn read_tag(self, result_is_discarded: bool) -> Tag<'static> {
        match (result_is_discarded, self.acquire) {
            (true, _) => NO_RETURN,
            (false, true) => ATOMIC_ACQUIRE,
            (false, false) => ATOMIC_READ,
        }
    }

    fn write_tag(self) -> Tag<'static> {
        if self.release { ATOMIC_RELEASE } else { ATOMIC_WRITE }
    }
}

impl Core<'_, '_> {
    pub fn update(
        &mut self,
        operation: Option<Binary>,
        operand: Register,
        result: Register,
        access: Atomic,
    ) {
        let size = access.size;
        let address = self.read_whole(access.base);
        let mut operand = self.read_data(operand, size);
        let mut old = self.thread.load(address, size, &access.read_tag(result == ZERO));
        if matches!(operation, Some(Binary::Maximum | Binary::Minimum)) {
            [old, operand] =
                [old, operand].map(|it| self.thread.unary(Unary::SignExtend(size), it));
        }
        let new =
            operation.map_or(operand, |operation| self.thread.binary(operation, old, operand));
        let write = self.thread.store(address, new, size, &access.write_tag());
        if operation.is_none() {
            self.thread.link(Link::Order, old.from, write);
        }
        self.in_sight = false;
        if result != ZERO {
            let old = self.cut(old, size);
            self.write(result, old);
        }
    }

    pub fn compare_and_swap(&mut self, expected: Registers, new: Registers, access: Atomic) {
        let (size, is_pair) = (access.size, expected.1.is_some());
        let (writes, origin) = WAYS[self.thread.choose(WAYS.len())];
        let first = self.read_whole(access.base);
        let places = 0..expected.iter().count();
        let addresses: Values =
            places.map(|place| nth_address(self.thread, first, place, size)).collect();
        let wanted: Values =
            expected.iter().map(|register| self.read_data(register, size)).collect();
        let discarded = !is_pair && expected.0 == ZERO;
        let tag = match writes {
            Writes::Nothing | Writes::Old if is_pair || writes == Writes::Nothing && !discarded => {
                if access.acquire {
                    ACQUIRE
                } else {
                    Tag::READ
                }
            }
            _ => access.read_tag(discarded),
        };
        let old: Values =
            addresses.iter().map(|&address| self.thread.load(address, size, &tag)).collect();
        self.compare(&old, &wanted, writes == Writes::New);
        let (from_memory, from_wanted) = (self.sources(&old), self.sources(&wanted));
        let compared = self.thread.union(from_memory, from_wanted);
        let comparison = self.thread.predicate_event(compared);

        let stored: Values = match writes {
            Writes::New => new.iter().map(|register| self.read_data(register, size)).collect(),
            Writes::Old => old.iter().map(|value| value.detached()).collect(),
            Writes::Nothing => Values::new(),
        };
        let from_stored = self.sources(&stored);
        for (&address, value) in addresses.iter().zip(stored) {
            let write = self.thread.store(
                address,
                value.flowing_from(from_stored),
                size,
                &access.write_tag(),
            );
            self.thread.link(Link::Control, comparison, write);
        }

        self.in_sight = false;
        let from = if origin == Origin::Expected { from_wanted } else { from_memory };
        for (register, value) in expected.iter().zip(old).filter(|it| it.0 != ZERO) {
            let value = self.cut(value, size);
            let write = self.write(register, value.flowing_from(from));
            if origin != Origin::Memory {
                self.thread.link(Link::Control, comparison, write);
            }
        }
        if is_pair {
            (X0.0..=LINK.0).for_each(|number| self.set_in_sight(Register(number), false));
        }
    }

    fn sources(&mut self, values: &[Data]) -> Events {
        values.iter().fold(Events::NONE, |all, value| self.thread.union(all, value.from))
    }

    /// Keeps the path only where all values are as wanted, or only where not all are.
    fn compare(&mut self, old: &[Data], wanted: &[Data], equal: bool) {
        let pairs = old.iter().zip(wanted);
        if equal {
            return pairs.for_each(|(&old, &wanted)| self.thread.assume_equal(old, wanted));
        }
        let each: Values =
            pairs.map(|(&old, &wanted)| self.thread.binary(Binary::Equal, old, wanted)).collect();
        if let Some(all) = each.into_iter().reduce(|a, b| self.thread.binary(Binary::And, a, b)) {
            self.thread.assume(all, false);
        }
    }
}
