//! Running an instruction: registers, jumps, and the choice among the other kinds.
//!
//! herd7 follows the values of some registers while it makes events, and a conditional jump that
//! they decide does not count towards the bound on loops. We fold more constants than that, so we
//! keep apart which values it has in sight.

use super::instruction::{Condition, Control, Instruction, Transfer};
use super::register::{self, FLAGS, LINK, Reg, ZERO};
use crate::machine::assembly::{Flow, Target};
use crate::machine::{Data, Events, Register, Role, Tag, Thread};
use crate::{Access, Binary, Size, Unary};

#[derive(Debug, Default)]
pub(crate) struct State {
    /// The size of the last load-exclusive, until a store-exclusive ends its reservation.
    pub(super) reserved: Option<Size>,
    /// A bit for each register: whether it was written, and if so whether its value is in sight.
    written: u64,
    in_sight: u64,
}

/// A thread within one instruction.
pub(super) struct Core<'a, 'b> {
    pub thread: &'a mut Thread<'b>,
    pub state: &'a mut State,
    /// Whether the values of all that the instruction has read are in sight.
    pub in_sight: bool,
}

impl<'a, 'b> Core<'a, 'b> {
    pub fn new(thread: &'a mut Thread<'b>, state: &'a mut State) -> Self {
        Core { thread, state, in_sight: true }
    }

    pub fn step(mut self, instruction: &Instruction) -> Flow {
        match *instruction {
            Instruction::Control(control) => return self.control(control),
            Instruction::Nothing => self.trace("NOP"),
            Instruction::Barrier(tag) => drop(self.thread.fence(&tag)),
            Instruction::Compute(result, computation) => self.compute(result, computation),
            Instruction::MoveSystem { system, general, to_system } => {
                self.move_system(system, general, to_system);
            }
            Instruction::Load(transfer) => self.load(&transfer),
            Instruction::Store(transfer) => self.store(&transfer),
            Instruction::StoreExclusive(status, transfer) => {
                self.store_exclusive(status, &transfer)
            }
            Instruction::Update { operation, operand, result, access } => {
                self.update(operation, operand, result, access);
            }
            Instruction::CompareAndSwap { expected, new, access } => {
                self.compare_and_swap(expected, new, access);
            }
        }
        Flow::Next
    }

    /// The zero register has no events.
    pub fn read_whole(&mut self, register: Register) -> Data {
        if register == ZERO {
            return self.thread.integer(0);
        }
        let [written, in_sight] =
            [self.state.written, self.state.in_sight].map(|bits| bits >> register.0 & 1 == 1);
        self.in_sight &= if written { in_sight } else { self.thread.is_initialized(register) };
        self.thread.read(register)
    }

    pub fn read(&mut self, source: Reg) -> Data {
        let value = self.read_whole(source.register);
        self.cut(value, source.size)
    }

    /// Reads a register as a data port.
    pub fn read_data(&mut self, register: Register, size: Size) -> Data {
        let value = self.read(Reg { register, size });
        self.thread.data_port(value.from);
        value
    }

    pub fn cut(&mut self, value: Data, size: Size) -> Data {
        if size == Size::Quad { value } else { self.thread.unary(Unary::Mask(size), value) }
    }

    pub fn write(&mut self, register: Register, value: Data) -> Events {
        if register == ZERO {
            return Events::NONE;
        }
        self.set_in_sight(register, self.in_sight);
        self.thread.write(register, value)
    }

    pub fn set_in_sight(&mut self, register: Register, in_sight: bool) {
        self.state.written |= 1 << register.0;
        self.state.in_sight &= !(1 << register.0);
        self.state.in_sight |= u64::from(in_sight) << register.0;
    }

    pub fn shift_left(&mut self, value: Data, amount: i64) -> Data {
        if amount == 0 { value } else { self.thread.with(Binary::ShiftLeft, value, amount) }
    }

    /// A value that is not 0 if the flags meet the condition.
    pub fn test(&mut self, condition: Condition) -> Data {
        let flags = self.read_whole(FLAGS);
        if condition == Condition::ALWAYS {
            self.in_sight = true;
            return self.thread.integer(1).flowing_from(flags.from);
        }
        let table = self.thread.integer(condition.truth_table());
        let row = self.thread.binary(Binary::ShiftRight, table, flags);
        let holds = self.thread.unary(Unary::Bit(0), row);
        if condition.is_negated() { self.thread.unary(Unary::Not, holds) } else { holds }
    }

    fn trace(&mut self, text: &'static str) {
        self.thread.event(Role::Nothing, &Tag::new(text, &[]), Access::default());
    }

    fn control(&mut self, control: Control) -> Flow {
        let (condition, target) = match control {
            Control::Jump(target) => {
                self.trace("B");
                return Flow::Jump(target);
            }
            Control::Call(target, back) => {
                self.link(back);
                return Flow::Jump(target);
            }
            Control::Return if self.thread.has_variant("telechat") => return Flow::Exit,
            Control::Return => return self.control(Control::Indirect(LINK, None)),
            Control::Indirect(register, back) => {
                let address = self.read_whole(register);
                self.thread.jump_event(address.from);
                back.inspect(|&back| self.link(back));
                return Flow::Indirect(address);
            }
            Control::IfFlags(condition, target) => (self.test(condition), target),
            Control::IfZero { register, bit, zero, target } => {
                let value = self.read_whole(register);
                let value = bit.map_or(value, |bit| self.thread.unary(Unary::Bit(bit), value));
                let comparison = if zero { Binary::Equal } else { Binary::NotEqual };
                (self.thread.with(comparison, value, 0), target)
            }
        };
        self.thread.jump_event(condition.from);
        match (self.thread.branch(condition), self.in_sight) {
            (false, _) => Flow::Next,
            (true, false) => Flow::Jump(target),
            (true, true) => Flow::FreeJump(target),
        }
    }

    fn link(&mut self, back: Target) {
        let address = self.thread.code_address(back);
        self.in_sight = true;
        self.write(LINK, address);
    }

    fn move_system(&mut self, system: Register, general: Reg, to_system: bool) {
        const FLAGS_SHIFT: i64 = 28;
        let nested = register::nested_offset(system).filter(|_| self.thread.has_variant("nv2"));
        if let Some(offset) = nested {
            let at = |tag| {
                Transfer::plain(general.register, Size::Quad, register::NESTED_BASE, offset, tag)
            };
            return if to_system { self.store(&at(Tag::WRITE)) } else { self.load(&at(Tag::READ)) };
        }
        let is_flags = system == register::SYSTEM_FLAGS;
        let system = if is_flags { FLAGS } else { system };
        let (from, to) =
            if to_system { (general.register, system) } else { (system, general.register) };
        let mut value = self.read_whole(from);
        if is_flags && to_system {
            value = self.thread.with(Binary::ShiftRight, value, FLAGS_SHIFT);
            value = self.thread.with(Binary::And, value, 0b1111);
        } else if is_flags {
            value = self.shift_left(value, FLAGS_SHIFT);
        }
        self.write(to, value);
    }
}
