//! 32-bit Arm: Armv7, with Armv8's load-acquire and store-release.
//!
//! As in herd7, Z is the only flag, `EORS` does not set it, `MOVT` clears the low half, and `PUSH`
//! and `POP` do nothing. A conditional instruction other than a branch makes no `ctrl` dependency.

mod parse;
mod step;

use crate::format::Cursor;
use crate::machine::assembly::{Dialect, Flow, Names, Target};
use crate::machine::{Machine, Register, Tag, Thread};
use crate::{Binary, Size};
use smallvec::SmallVec;
use source::Diagnostic;
use std::ops::Range;

/// By number, which is the order in which states show them.
const REGISTERS: [&str; 17] = [
    "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12", "SP", "LR",
    "PC", "FP",
];
/// The last of the numbered registers, also called `IP`.
const R12: Register = Register(12);
const ZERO_FLAG: Register = Register(17);
/// Holds the address of the last exclusive load, until an exclusive store clears it.
const RESERVATION: Register = Register(18);

const SETS: &[&str] =
    &["X", "A", "L", "AL", "NoRet", "DMB", "DMB.ISH", "DMB.ST", "DSB", "DSB.ST", "ISB"];

/// When an instruction takes effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Condition {
    Always,
    Equal,
    NotEqual,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand {
    Number(i64),
    Register(Register),
    ShiftedLeft(Register, i64),
}

/// An address: a register and what is added to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    base: Register,
    offset: Option<Operand>,
}

#[derive(Debug)]
pub(crate) enum Action {
    Nothing,
    Move {
        to: Register,
        from: Operand,
    },
    Compute {
        operation: Binary,
        sets_flag: bool,
        to: Register,
        left: Register,
        right: Operand,
    },
    Compare(Register, Operand),
    Jump(Target),
    /// Jumps if the register, which may be the flag, is 0, or else if it is not.
    Branch {
        register: Register,
        if_zero: bool,
        target: Target,
    },
    JumpTo(Register),
    /// `BX` in a test in which no register can hold a label.
    Return(Register),
    /// Loads words that lie one after the other.
    Load {
        to: SmallVec<[Register; 3]>,
        memory: Memory,
        tag: Tag<'static>,
    },
    LoadExclusive {
        to: Register,
        base: Register,
        tag: Tag<'static>,
    },
    Store {
        from: Register,
        memory: Memory,
        tag: Tag<'static>,
    },
    StoreExclusive {
        status: Register,
        from: Register,
        base: Register,
        tag: Tag<'static>,
    },
    Fence(Tag<'static>),
}

#[derive(Debug)]
pub(crate) struct Instruction {
    condition: Condition,
    action: Action,
}

#[derive(Debug, Default)]
pub(crate) struct Arm;

impl Dialect for Arm {
    type Instruction = Instruction;
    type State = ();

    const MACHINE: Machine = Machine { word: Size::Word, sets: SETS, ..Machine::USUAL };
    const SYMBOLIC: Range<u16> = 0..R12.0 + 1;

    fn register(name: &str) -> Option<Register> {
        let number = REGISTERS.iter().position(|known| known.eq_ignore_ascii_case(name));
        let register = number.map(|number| Register(number as u16));
        register.or(name.eq_ignore_ascii_case("IP").then_some(R12))
    }

    fn register_name(register: Register) -> String {
        REGISTERS[usize::from(register.0)].into()
    }

    fn parse(cell: &mut Cursor, names: &mut Names) -> Result<(Instruction, String), Diagnostic> {
        parse::instruction(cell, names)
    }

    fn step(&self, thread: &mut Thread, _: &mut (), instruction: &Instruction) -> Flow {
        step::run(thread, instruction)
    }
}
