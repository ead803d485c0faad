//! Power, with registers of 64 bits and the most significant byte first.
//!
//! As in herd7, the instructions on words (`cmpw`, `mullw`, `divw`) use all 64 bits, and a store
//! that is not split keeps all of its register.

mod parse;
mod step;

use crate::format::Cursor;
use crate::machine::assembly::{Dialect, Flow, Names, Target};
use crate::machine::{Data, Machine, Register, Thread};
use crate::{Binary, Size};
use source::Diagnostic;
use std::ops::Range;

/// States show the link register before the general ones.
const LINK: Register = Register(0);
const R0: Register = Register(1);
const GENERAL_REGISTERS: u16 = 32;
/// The first of the eight fields of the condition register.
const CR0: Register = Register(R0.0 + GENERAL_REGISTERS);
const FIELDS: u16 = 8;
/// 1 from a `lwarx` until the next `stwcx.`, and else 0.
const RESERVED: Register = Register(CR0.0 + FIELDS);
const RESERVED_ADDRESS: Register = Register(RESERVED.0 + 1);

/// A bit of a condition field, with its place from the least significant one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Flag {
    Equal = 1,
    Greater = 2,
    Less = 3,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand {
    Register(Register),
    Number(i64),
}

/// An access to the sum of two operands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    base: Operand,
    offset: Operand,
    size: Size,
    /// The register that gets the address.
    update: Option<Register>,
}

#[derive(Debug)]
pub(crate) enum Instruction {
    Nothing,
    Return,
    Move {
        to: Register,
        from: Operand,
    },
    ExtendWord {
        to: Register,
        from: Register,
    },
    /// If it `records`, it compares the result with 0 in `cr0`.
    Compute {
        operation: Binary,
        records: bool,
        to: Register,
        left: Operand,
        right: Operand,
    },
    /// Rotates the low word, and keeps the bits of the mask. The others stay if it `inserts`.
    Rotate {
        to: Register,
        from: Register,
        bits: i64,
        mask: i64,
        inserts: bool,
    },
    /// A `logical` comparison is of the low word, without sign.
    Compare {
        field: Register,
        left: Register,
        right: Operand,
        logical: bool,
    },
    Jump(Target),
    Branch {
        flag: Flag,
        if_set: bool,
        target: Target,
    },
    Load {
        to: Register,
        memory: Memory,
        signed: bool,
    },
    Store {
        from: Register,
        memory: Memory,
    },
    LoadReserved {
        to: Register,
        memory: Memory,
    },
    StoreConditional {
        from: Register,
        memory: Memory,
    },
    /// With the name of its set.
    Fence(&'static str),
}

/// The values whose comparison is in `cr0`, if it holds one.
type Compared = Option<(Data, Data)>;

#[derive(Debug, Default)]
pub(crate) struct Power;

impl Dialect for Power {
    type Instruction = Instruction;
    type State = Compared;

    const MACHINE: Machine = Machine {
        big_endian: true,
        sets: &["X", "SYNC", "LWSYNC", "ISYNC", "EIEIO"],
        ..Machine::USUAL
    };
    /// Not `r0`, which is 0 in some addresses.
    const SYMBOLIC: Range<u16> = R0.0 + 1..CR0.0;

    fn register(name: &str) -> Option<Register> {
        match name.strip_prefix(['r', 'R']).map(str::parse::<u16>) {
            Some(Ok(number)) if number < GENERAL_REGISTERS => Some(Register(R0.0 + number)),
            _ => name.eq_ignore_ascii_case("lr").then_some(LINK),
        }
    }

    fn register_name(register: Register) -> String {
        Operand::Register(register).to_string()
    }

    fn parse(cell: &mut Cursor, names: &mut Names) -> Result<(Instruction, String), Diagnostic> {
        parse::instruction(cell, names)
    }

    fn step(&self, thread: &mut Thread, state: &mut Compared, instruction: &Instruction) -> Flow {
        step::run(thread, state, instruction)
    }
}
