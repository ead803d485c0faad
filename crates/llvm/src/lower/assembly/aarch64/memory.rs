//! AArch64's accesses to memory.
//!
//! `ldar` and `stlr` are `seq_cst`, which compiles to them. An exclusive store is a weak
//! compare-and-swap with what the exclusive load has read. So it can also succeed after another
//! thread has stored an equal value, where the processor would fail.

use super::super::constraints::Place;
use super::super::machine::Machine;
use super::super::registers::{RESERVED, Slot};
use super::Argument;
use crate::lower::emit::{BIT, ZERO};
use bytecode::{Assist, Binary, Operand, Rmw, Width};
use graph::Order::{self, Acquire, Relaxed, Release, SeqCst};

#[derive(Clone, Copy)]
enum Access {
    Load,
    LoadExclusive,
    Store,
    StoreExclusive,
    LoadPair,
    StorePair,
}

/// With a final `b` or `h` each is narrower, as are the updates.
const ACCESSES: &[(&str, Access, Order)] = &[
    ("ldr", Access::Load, Relaxed),
    ("ldapr", Access::Load, Acquire),
    ("ldar", Access::Load, SeqCst),
    ("ldxr", Access::LoadExclusive, Relaxed),
    ("ldaxr", Access::LoadExclusive, SeqCst),
    ("str", Access::Store, Relaxed),
    ("stlr", Access::Store, SeqCst),
    ("stxr", Access::StoreExclusive, Relaxed),
    ("stlxr", Access::StoreExclusive, Release),
    ("ldxp", Access::LoadPair, Relaxed),
    ("ldaxp", Access::LoadPair, Acquire),
    ("stxp", Access::StorePair, Relaxed),
    ("stlxp", Access::StorePair, Release),
];

/// `None` is the compare-and-swap. `ldclr` inverts its operand.
const UPDATES: &[(&str, Option<Rmw>)] = &[
    ("cas", None),
    ("swp", Some(Rmw::Exchange)),
    ("ldadd", Some(Rmw::Add)),
    ("ldclr", Some(Rmw::And)),
    ("ldeor", Some(Rmw::Xor)),
    ("ldset", Some(Rmw::Or)),
    ("ldumax", Some(Rmw::UMax)),
    ("ldumin", Some(Rmw::UMin)),
    ("ldsmax", Some(Rmw::SMax)),
    ("ldsmin", Some(Rmw::SMin)),
];

/// What follows the name of an update: its order, and that of its load alone.
const ORDERS: &[(&str, [Order; 2])] =
    &[("", [Relaxed; 2]), ("a", [Acquire; 2]), ("l", [Release, Relaxed]), ("al", [SeqCst; 2])];

impl Machine<'_> {
    /// An operand in memory, `[base]` or `[base, offset]`.
    fn location(&mut self, text: &str) -> Option<Operand> {
        let Some(inside) = text.strip_prefix('[') else {
            let (Place::Memory(address), None) = self.operand(text)? else { return None };
            return Some(address);
        };
        let inside = inside.strip_suffix(']')?;
        let (base, offset) = inside.split_once(',').unwrap_or((inside, "0"));
        let base = self.second(base.trim(), Width::POINTER)?;
        let offset = self.second(offset.trim(), Width::POINTER)?;
        Some(self.out.binary(Binary::Add, Width::POINTER, base, offset))
    }

    pub(super) fn access(&mut self, name: &str, registers: &[&str], place: &str) -> Option<()> {
        let address = self.location(place)?;
        let registers = registers.iter().map(|it| self.term(it)).collect::<Option<Vec<_>>>()?;
        let &last @ Argument::Register(slot, whole) = registers.last()? else { return None };
        let narrow = [('b', 8), ('h', 16)]
            .into_iter()
            .find_map(|(end, bits)| Some((name.strip_suffix(end)?, Width(bits))));
        let (name, width) = narrow.unwrap_or((name, whole));
        let Some(&(_, access, order)) = ACCESSES.iter().find(|it| it.0 == name) else {
            return match name.strip_prefix("casp") {
                Some(ending) => self.swap_pair(ending, &registers, (address, width)),
                None => self.atomic(name, &registers, (address, width)),
            };
        };
        match (access, &registers[..]) {
            (Access::Load | Access::LoadExclusive, [_]) => {
                self.one_way(order)?;
                let value = self.load(address, width, order);
                if let Access::LoadExclusive = access {
                    self.reservation = Some((place.into(), width, order));
                    self.write(RESERVED[0], width, value);
                }
                self.write_extended(slot, width, value);
            }
            (Access::Store, [_]) => {
                let value = self.bits(last, width);
                self.one_way(order)?;
                self.store(address, width, value, order);
            }
            (Access::StoreExclusive, &[status, _]) => {
                let values = [self.read(RESERVED[0], width), self.bits(last, width)];
                self.store_exclusive(status, place, (address, width), values, order)?;
            }
            // The halves are read in no order, and only a store that succeeds shows that they fit.
            (Access::LoadPair, &[Argument::Register(first, _), _]) => {
                let above = self.out.offset(address, (width.0 / 8).into());
                let high = self.load(above, width, Relaxed);
                let low = self.load(address, width, order);
                self.reservation = Some((place.into(), Width(2 * width.0), order));
                for (slots, value) in
                    [([first, Some(RESERVED[0])], low), ([slot, Some(RESERVED[1])], high)]
                {
                    slots.into_iter().for_each(|it| self.write_extended(it, width, value));
                }
            }
            (Access::StorePair, &[status, first, _]) => {
                let reserved = RESERVED.map(|it| Argument::Register(Some(it), width));
                let values = [reserved, [first, last]].map(|it| self.joined(it, width));
                self.store_exclusive(status, place, (address, Width(2 * width.0)), values, order)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Stands right before an access of that order.
    fn one_way(&mut self, order: Order) -> Option<()> {
        if self.orders && order == SeqCst {
            self.assist(Assist::OneWay, Vec::new())?;
        }
        Some(())
    }

    fn store_exclusive(
        &mut self,
        status: Argument,
        place: &str,
        word: (Operand, Width),
        values: [Operand; 2],
        order: Order,
    ) -> Option<()> {
        let Argument::Register(status, _) = status else { return None };
        let load = self.reservation.as_ref().filter(|it| it.0 == place && it.1 == word.1)?.2;
        // It may read a later store than the load did, and then stands for that load too.
        let order = match (load.acquires(), order) {
            (true, Release) => SeqCst,
            (true, _) => Acquire,
            _ => order,
        };
        self.one_way(order)?;
        let (_, stored) = self.compare_exchange(word, values, [order, Relaxed], true);
        let has_failed = self.out.binary(Binary::Eq, BIT, stored, ZERO);
        self.write_extended(status, BIT, has_failed);
        Some(())
    }

    /// Two registers as one value, the first lowest.
    fn joined(&mut self, pair: [Argument; 2], half: Width) -> Operand {
        let halves = pair.map(|it| (self.bits(it, half), half));
        self.out.repack(&halves, &[Width(2 * half.0)])[0]
    }

    /// `casp`, with what follows in its name.
    fn swap_pair(
        &mut self,
        ending: &str,
        registers: &[Argument],
        (address, half): (Operand, Width),
    ) -> Option<()> {
        let &[a @ Argument::Register(low, _), b @ Argument::Register(high, _), c, d] = registers
        else {
            return None;
        };
        let &(_, orders) = ORDERS.iter().find(|it| it.0 == ending)?;
        let (values, whole) = ([[a, b], [c, d]].map(|it| self.joined(it, half)), Width(2 * half.0));
        self.one_way(orders[1])?;
        let (old, _) = self.compare_exchange((address, whole), values, orders, false);
        for (slot, value) in
            [low, high].into_iter().zip(self.out.repack(&[(old, whole)], &[half; 2]))
        {
            self.write_extended(slot, half, value);
        }
        Some(())
    }

    fn write_extended(&mut self, slot: Option<Slot>, width: Width, value: Operand) {
        slot.into_iter().for_each(|slot| self.write(slot, width.max(Width(32)), value));
    }

    /// An update of LSE. `stadd` and its like are `ldadd` into the zero register.
    fn atomic(&mut self, name: &str, registers: &[Argument], word: (Operand, Width)) -> Option<()> {
        let (name, first, second) = match (name.strip_prefix("st"), registers) {
            (Some(rest), &[first]) => {
                (format!("ld{rest}"), first, Argument::Register(None, word.1))
            }
            (None, &[first, second]) => (name.into(), first, second),
            _ => return None,
        };
        let (op, ending) = UPDATES.iter().find_map(|it| Some((it.1, name.strip_prefix(it.0)?)))?;
        let Argument::Register(result, _) = (if op.is_some() { second } else { first }) else {
            return None;
        };
        // A load into the zero register does not acquire.
        let ending = if result.is_none() { ending.trim_start_matches('a') } else { ending };
        let &(_, orders) = ORDERS.iter().find(|it| it.0 == ending)?;
        let mut operand = self.bits(first, word.1);
        if op == Some(Rmw::And) {
            operand = self.out.binary(Binary::Xor, word.1, operand, word.1.mask().into());
        }
        if result.is_none() {
            self.assist(Assist::NoReturn, Vec::new())?;
        }
        let old = match op {
            Some(op) => self.update(op, word, operand, orders[0]),
            None => {
                let new = self.bits(second, word.1);
                self.one_way(orders[1])?;
                self.compare_exchange(word, [operand, new], orders, false).0
            }
        };
        self.write_extended(result, word.1, old);
        Some(())
    }
}
