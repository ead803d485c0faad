//! The instructions that read a place and write it again.
//!
//! With `lock` that is one step, and a full fence. Without, it is a load and a store.

use super::super::machine::Machine;
use super::super::registers::{CARRY, ZERO_FLAG};
use super::operand::{Argument, RAX, RBX, RCX, RDX};
use crate::lower::emit::{BIT, ONE, ZERO};
use bytecode::{Assist, Binary, Operand, Rmw, Terminator, Width};
use graph::Order::{Relaxed, SeqCst};

#[derive(Clone, Copy)]
pub struct Target {
    pub place: Argument,
    pub width: Width,
    pub is_locked: bool,
}

impl Target {
    /// Its address and width, if it is locked. `None` if it cannot be.
    fn locked(self) -> Option<Option<(Operand, Width)>> {
        match self.place {
            Argument::Memory(address) if self.is_locked => Some(Some((address, self.width))),
            _ => (!self.is_locked).then_some(None),
        }
    }
}

impl Machine<'_> {
    fn edge(&mut self) -> Option<()> {
        if self.orders { self.assist(Assist::Edge, Vec::new()).map(drop) } else { Some(()) }
    }

    /// Applies an operation, or with none exchanges. Gives the old value.
    pub(super) fn modify(
        &mut self,
        target: Target,
        op: Option<Binary>,
        operand: Operand,
    ) -> Option<Operand> {
        let Some(word) = target.locked()? else {
            let old = self.get(target.place, target.width)?;
            let new = op.map_or(operand, |op| self.out.binary(op, target.width, old, operand));
            return self.put(target.place, target.width, new).map(|()| old);
        };
        let op = match op {
            None => Rmw::Exchange,
            Some(Binary::Add) => Rmw::Add,
            Some(Binary::Sub) => Rmw::Sub,
            Some(Binary::And) => Rmw::And,
            Some(Binary::Or) => Rmw::Or,
            Some(Binary::Xor) => Rmw::Xor,
            Some(_) => return None,
        };
        self.edge()?;
        let old = self.update(op, word, operand, SeqCst);
        self.edge().map(|()| old)
    }

    /// The same, and sets the flags.
    pub(super) fn calculate(
        &mut self,
        target: Target,
        op: Binary,
        operand: Operand,
    ) -> Option<Operand> {
        let old = self.modify(target, Some(op), operand)?;
        self.compute(op, target.width, old, operand);
        Some(old)
    }

    /// No update of the bytecode negates, so with `lock` this is a loop.
    pub(super) fn negate(&mut self, target: Target) -> Option<()> {
        let width = target.width;
        let Some(word) = target.locked()? else {
            let old = self.get(target.place, width)?;
            let new = self.compute(Binary::Sub, width, ZERO, old);
            return self.put(target.place, width, new);
        };
        let (again, done, expected) = (self.out.block(), self.out.block(), self.out.register());
        self.edge()?;
        let first = self.load(word.0, width, Relaxed);
        self.out.assign(&[expected], &[first]);
        self.out.end(Terminator::Jump(again));
        self.out.enter(again);
        let new = self.compute(Binary::Sub, width, ZERO, expected.into());
        let (old, stored) =
            self.compare_exchange(word, [expected.into(), new], [SeqCst, Relaxed], false);
        self.out.assign(&[expected], &[old]);
        self.out.end(Terminator::Branch { condition: stored, then: done, otherwise: again });
        self.out.enter(done);
        self.edge()
    }

    /// Gives the old value, and whether it was the expected one.
    fn swap_if(
        &mut self,
        target: Target,
        expected: Operand,
        new: Operand,
    ) -> Option<(Operand, Operand)> {
        let Some(word) = target.locked()? else {
            // It writes memory in either case.
            let Argument::Memory(_) = target.place else { return None };
            let old = self.get(target.place, target.width)?;
            let is_equal = self.out.binary(Binary::Eq, target.width, old, expected);
            let kept = self.out.select(is_equal, new, old);
            return self.put(target.place, target.width, kept).map(|()| (old, is_equal));
        };
        self.fence_before_failure();
        let (old, stored) = self.compare_exchange(word, [expected, new], [SeqCst; 2], false);
        // Only a store needs a fence behind it. A failure that is the last event can be seen to be a retry.
        let (then, otherwise) = (self.out.block(), self.out.block());
        self.out.end(Terminator::Branch { condition: stored, then, otherwise });
        self.out.enter(then);
        self.edge()?;
        self.out.end(Terminator::Jump(otherwise));
        self.out.enter(otherwise);
        Some((old, stored))
    }

    /// To every model a compare-and-swap that fails is only a load. To the processor it is a fence too.
    fn fence_before_failure(&mut self) {
        if self.orders {
            self.out.fence(SeqCst);
        }
    }

    /// Gives a register what a comparison has read. If that was equal, the register is not written.
    fn take_old(&mut self, slot: super::Slot, width: Width, old: Operand, is_equal: Operand) {
        let before = self.read(slot, Width::POINTER);
        self.write(slot, width, old);
        if width == Width(32) {
            let upper = self.out.select(is_equal, before, ZERO);
            self.registers.write_low(slot, Width::POINTER, upper);
            self.registers.write_low(slot, width, old);
        }
    }

    pub(super) fn cmpxchg(&mut self, target: Target, new: Operand) -> Option<()> {
        let expected = self.read(RAX, target.width);
        let (old, is_equal) = self.swap_if(target, expected, new)?;
        self.compute(Binary::Sub, target.width, expected, old);
        self.set(ZERO_FLAG, is_equal);
        self.take_old(RAX, target.width, old, is_equal);
        Some(())
    }

    /// `cmpxchg8b` and `cmpxchg16b`, by the width of both halves.
    pub(super) fn cmpxchg_pair(&mut self, target: Target) -> Option<()> {
        let half = Width(target.width.0 / 2);
        let [expected, new] = [[RAX, RDX], [RBX, RCX]].map(|pair| {
            let halves = pair.map(|slot| (self.read(slot, half), half));
            self.out.repack(&halves, &[target.width])[0]
        });
        let only_loads = self.registers.are_same(RAX, RBX) && self.registers.are_same(RDX, RCX);
        let (old, is_equal) = match target.locked()? {
            // This is how 16 bytes are read. The registers need not be initialised for that.
            Some((address, width)) if only_loads && half == Width::POINTER => {
                self.fence_before_failure();
                let old = self.load(address, width, SeqCst);
                (old, self.out.binary(Binary::Eq, width, old, expected))
            }
            _ => self.swap_if(target, expected, new)?,
        };
        self.set(ZERO_FLAG, is_equal);
        for (slot, old) in
            [RAX, RDX].into_iter().zip(self.out.repack(&[(old, target.width)], &[half; 2]))
        {
            self.take_old(slot, half, old, is_equal);
        }
        Some(())
    }

    /// `bt`, and with an operation `bts`, `btr` and `btc`.
    pub(super) fn bit(
        &mut self,
        mut target: Target,
        op: Option<Binary>,
        number: Argument,
    ) -> Option<()> {
        let (width, wide) = (target.width, Width::POINTER);
        let offset = self.get(number, width)?;
        // A register's number may reach beyond the word, in both directions.
        if let (Argument::Memory(start), Argument::Register(..)) = (target.place, number) {
            let bits = self.out.resize_signed(offset, width, wide);
            let words = self.out.binary(Binary::AShr, wide, bits, width.0.ilog2().into());
            let bytes = self.out.binary(Binary::Mul, wide, words, u32::from(width.0 / 8).into());
            target.place = Argument::Memory(self.out.binary(Binary::Add, wide, start, bytes));
        }
        let offset = self.out.binary(Binary::And, width, offset, u32::from(width.0 - 1).into());
        let mask = self.out.binary(Binary::Shl, width, ONE, offset);
        let old = match op {
            None => self.get(target.place, width).filter(|_| !target.is_locked)?,
            Some(Binary::And) => {
                let others = self.out.binary(Binary::Xor, width, mask, width.mask().into());
                self.modify(target, op, others)?
            }
            Some(_) => self.modify(target, op, mask)?,
        };
        let (bit, zero) =
            (self.out.binary(Binary::And, width, old, mask), self.read(ZERO_FLAG, BIT));
        let was_set = self.out.binary(Binary::Ne, width, bit, ZERO);
        self.spoil_flags();
        self.set(ZERO_FLAG, zero);
        self.set(CARRY, was_set);
        Some(())
    }
}
