//! The processor's registers, as values of the bytecode.
//!
//! A register is a stack of layers, each narrower than the one beneath. So a value that is read at
//! the width at which it was written is that very value, and the optimiser sees through it.

use crate::lower::emit::{BIT, Emitter, ZERO};
use bytecode::{Op, Operand, Reg, Width};

/// A register: those that have names, then the flags and the monitor, then those of the operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot(pub usize);

pub const ZERO_FLAG: Slot = Slot(32);
pub const SIGN: Slot = Slot(33);
/// As on x86: a subtraction sets it if it borrows.
pub const CARRY: Slot = Slot(34);
pub const OVERFLOW: Slot = Slot(35);
/// What the last exclusive load has read, in one register or two.
pub const RESERVED: [Slot; 2] = [Slot(36), Slot(37)];

const WHOLE: Width = Width::POINTER;

pub struct Registers {
    /// By slot. The lowest layer is whole.
    layers: Vec<Vec<(Operand, Width)>>,
    /// By slot: where it is while control passes from one block to another.
    homes: Vec<Reg>,
}

impl Registers {
    pub fn new(out: &mut Emitter) -> Registers {
        let mut registers = Registers { layers: Vec::new(), homes: Vec::new() };
        (0..=RESERVED[1].0).for_each(|_| _ = registers.add(out));
        registers
    }

    /// A new register, with no value.
    pub fn add(&mut self, out: &mut Emitter) -> Slot {
        self.layers.push(vec![(out.copy(Operand::Undefined(WHOLE)), WHOLE)]);
        self.homes.push(out.register());
        Slot(self.layers.len() - 1)
    }

    pub fn read(&self, out: &mut Emitter, slot: Slot, width: Width) -> Operand {
        let (mut parts, mut filled) = (Vec::new(), Width(0));
        for &(value, top) in self.layers[slot.0].iter().rev() {
            if filled < width {
                let kept = Width(top.0 - filled.0);
                let part = match (value, filled) {
                    (ZERO, _) | (_, Width(0)) => value,
                    _ => out.repack(&[(value, top)], &[filled, kept])[1],
                };
                parts.push((part, kept));
                filled = top;
            }
        }
        parts.pop_if(|it| it.0 == ZERO);
        out.repack(&parts, &[width])[0]
    }

    /// Keeps the bits above the width.
    pub fn write_low(&mut self, slot: Slot, width: Width, value: Operand) {
        let layers = &mut self.layers[slot.0];
        layers.retain(|layer| layer.1 > width);
        layers.push((value, width));
    }

    /// A write of 32 bits clears the upper half, as on both processors.
    pub fn write(&mut self, slot: Slot, width: Width, value: Operand) {
        if width == Width(32) {
            self.write_low(slot, WHOLE, ZERO);
        }
        self.write_low(slot, width, value);
    }

    /// Whether two hold the same bits, be they defined or not.
    pub fn are_same(&self, one: Slot, other: Slot) -> bool {
        self.layers[one.0] == self.layers[other.0]
    }

    /// Before a jump.
    pub fn save(&self, out: &mut Emitter) {
        for (slot, &dst) in self.homes.iter().enumerate() {
            let src = self.read(out, Slot(slot), Self::width(slot));
            out.emit(Op::Move { dst, src });
        }
    }

    /// At the target of a jump.
    pub fn restore(&mut self, out: &mut Emitter) {
        for slot in 0..self.homes.len() {
            let value = out.copy(self.homes[slot].into());
            self.write_low(Slot(slot), Self::width(slot), value);
        }
    }

    fn width(slot: usize) -> Width {
        if (ZERO_FLAG.0..=OVERFLOW.0).contains(&slot) { BIT } else { WHOLE }
    }
}
