//! Loads and stores, of one register or a pair, exclusive or not.

use super::instruction::{Addressing, Transfer};
use super::register::{RESERVATION, ZERO};
use super::run::Core;
use crate::machine::{Data, Events, Link, Register, StoreConditional, Thread};
use crate::{Binary, Size, Unary};

/// The address of the access at this place in a pair.
pub(super) fn nth_address(thread: &mut Thread, first: Data, place: usize, size: Size) -> Data {
    thread.with(Binary::Add, first, place as i64 * i64::from(size.bytes()))
}

fn has_unpredictable_behaviour(thread: &Thread) -> bool {
    thread.has_variant("constrainedunpredictable") || thread.has_variant("cu")
}

impl Core<'_, '_> {
    /// The address of the first access. The base register is written back.
    fn address(&mut self, transfer: &Transfer) -> Data {
        // herd7 keeps sight of the base of a pair, but not that of a single access.
        self.in_sight = transfer.registers.1.is_some();
        let base = self.read_whole(transfer.base);
        match transfer.addressing {
            Addressing::Offset(offset) => self.thread.with(Binary::Add, base, offset),
            Addressing::PreIndex(offset) | Addressing::PostIndex(offset) => {
                let moved = self.thread.with(Binary::Add, base, offset);
                self.write(transfer.base, moved);
                if matches!(transfer.addressing, Addressing::PreIndex(_)) { moved } else { base }
            }
            Addressing::Indexed(index, extension, amount) => {
                let index = self.read_whole(index);
                let index =
                    extension.map_or(index, |extension| self.thread.unary(extension, index));
                let index = self.shift_left(index, amount);
                self.thread.binary(Binary::Add, base, index)
            }
        }
    }

    pub fn load(&mut self, transfer: &Transfer) {
        let Transfer { size, tag, .. } = *transfer;
        let first = self.address(transfer);
        self.in_sight = false;
        if tag.atomic {
            self.state.reserved = Some(size);
            self.write(RESERVATION, first);
        }
        let mut reads = [Events::NONE; 2];
        for (place, register) in transfer.registers.iter().enumerate() {
            let address = nth_address(self.thread, first, place, size);
            let value = self.thread.load(address, size, &tag);
            reads[place] = value.from;
            if register != ZERO {
                let value = self.extend(value, transfer);
                self.write(register, value);
            }
        }
        if transfer.ordered {
            self.thread.link(Link::Order, reads[0], reads[1]);
        } else if tag.atomic && transfer.registers.1.is_some() {
            self.thread.join_accesses();
        }
    }

    fn extend(&mut self, value: Data, transfer: &Transfer) -> Data {
        // Also all 64 bits are masked: in herd7 a load is no plain copy, so that no value comes
        // out of thin air.
        let Some(size) = transfer.signed else {
            return self.thread.unary(Unary::Mask(transfer.size), value);
        };
        let value = self.thread.unary(Unary::SignExtend(transfer.size), value);
        self.cut(value, size)
    }

    pub fn store(&mut self, transfer: &Transfer) {
        // The data is read before the base is written back, since they may be one register.
        let values = self.stored_values(transfer);
        let first = self.address(transfer);
        let [low, high] = write_values(self.thread, transfer, first, values);
        match transfer.addressing {
            _ if !transfer.ordered => {}
            Addressing::PreIndex(_) => self.thread.link(Link::Order, high, low),
            _ => self.thread.link(Link::Order, low, high),
        }
    }

    fn stored_values(&mut self, transfer: &Transfer) -> [Option<Data>; 2] {
        let registers = [Some(transfer.registers.0), transfer.registers.1];
        registers.map(|register| Some(self.read_data(register?, transfer.size)))
    }

    pub fn store_exclusive(&mut self, status: Register, transfer: &Transfer) {
        let unpredictable = has_unpredictable_behaviour(self.thread);
        let reserved = self.state.reserved.take();
        let possible = reserved.is_some_and(|size| unpredictable || size == transfer.size);
        let succeeds = possible && self.thread.choose(2) == 1;
        let is_pair = transfer.registers.1.is_some();
        // A pair reads its data only to write it.
        let values = if is_pair && !succeeds { [None; 2] } else { self.stored_values(transfer) };
        let operands = StoreConditional {
            reservation: RESERVATION,
            address: self.read_whole(transfer.base),
            data: values[0].filter(|_| !is_pair).map_or(Events::NONE, |value| value.from),
            status: Some(status).filter(|&status| status != ZERO),
            must_fail: !succeeds,
            same_address: !unpredictable,
            status_follows_write: false,
            status_follows_address: false,
        };
        self.thread.decided_store_conditional(succeeds, operands, |thread, address| {
            let [low, high] = write_values(thread, transfer, address, values);
            if is_pair {
                thread.join_accesses();
            }
            thread.union(low, high)
        });
        self.set_in_sight(status, false);
    }
}

fn write_values(
    thread: &mut Thread,
    transfer: &Transfer,
    first: Data,
    values: [Option<Data>; 2],
) -> [Events; 2] {
    [0, 1].map(|place| {
        let Some(value) = values[place] else { return Events::NONE };
        let address = nth_address(thread, first, place, transfer.size);
        thread.store(address, value, transfer.size, &transfer.tag)
    })
}
