//! The mistakes in constraints by which the compiler may give two values one register.
//!
//! It expects an output that lacks `&` to be written after all inputs are read, and a register that is
//! no output and no clobber not to be written. Here each value has its own, which would hide them.

use super::registers::{RESERVED, Slot};

#[derive(Clone, Copy)]
pub enum Mistake {
    /// An input is used after a write to an output that lacks `&`.
    LateUse,
    /// A register is written that is no output and no clobber.
    StrayWrite,
}

/// Who picks the register of an operand, or that of its address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Picker {
    Compiler,
    Author,
}

#[derive(Default)]
pub struct Sharing {
    /// The outputs that lack `&` and are no input too.
    late: Vec<(Slot, Picker)>,
    /// For those of them that are written so far.
    written: Vec<Picker>,
    /// The uses so far of inputs that are no output too, by the number of the statement.
    uses: Vec<(usize, Picker)>,
    /// The outputs and the clobbers.
    pub writable: Vec<Slot>,
    pub mistake: Option<Mistake>,
}

impl Sharing {
    pub fn add_late_output(&mut self, slot: Slot, picker: Picker) {
        self.late.push((slot, picker));
    }

    pub fn add_input(&mut self, slot: Slot) {
        self.late.retain(|it| it.0 != slot);
    }

    pub fn write(&mut self, slot: Slot) {
        if !self.writable.contains(&slot) && !RESERVED.contains(&slot) {
            self.mistake = Some(Mistake::StrayWrite);
        }
        self.written.extend(self.late.iter().filter(|it| it.0 == slot).map(|it| it.1));
    }

    pub fn use_input(&mut self, statement: usize, picker: Picker) {
        self.uses.push((statement, picker));
        self.repeat_from(statement);
    }

    /// Makes the uses from a statement on again, as a jump back to it does.
    pub fn repeat_from(&mut self, statement: usize) {
        let may_share = |input| self.written.iter().any(|it| [input, *it] != [Picker::Author; 2]);
        if self.uses.iter().any(|it| it.0 >= statement && may_share(it.1)) {
            self.mistake = Some(Mistake::LateUse);
        }
    }
}
