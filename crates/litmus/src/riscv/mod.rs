//! RISC-V: the integer instructions of RV64 with the A extension, and acquire and release on plain
//! loads and stores.
//!
//! As in herd7, all arithmetic has 64 bits: `addw` and its kin are their wide forms, and no load
//! extends a sign.

mod export;
mod parse;
mod step;

use crate::executable::{Piece, RegisterId};
use crate::format::Cursor;
use crate::machine::assembly::{Dialect, Export, Flow, Names, Target};
use crate::machine::{Machine, Register, Thread};
use crate::{Binary, Size};
use source::Diagnostic;
use std::ops::Range;

const ZERO: Register = Register(0);
/// Holds the address of the last `lr`, until an `sc` clears it.
const RESERVATION: Register = Register(32);

/// The names of the calling convention, by number.
const ALIASES: [&str; 32] = [
    "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4",
    "a5", "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4",
    "t5", "t6",
];

/// The sets of `fence`, by the accesses before it and after it: `r`, `w`, `rw`.
const FENCES: [[&str; 3]; 3] = [
    ["Fence.r.r", "Fence.r.w", "Fence.r.rw"],
    ["Fence.w.r", "Fence.w.w", "Fence.w.rw"],
    ["Fence.rw.r", "Fence.rw.w", "Fence.rw.rw"],
];

#[rustfmt::skip]
const SETS: &[&str] = &[
    "X", "Acq", "Rel", "AcqRel", "Sc", "Fence.i", "Fence.tso",
    FENCES[0][0], FENCES[0][1], FENCES[0][2],
    FENCES[1][0], FENCES[1][1], FENCES[1][2],
    FENCES[2][0], FENCES[2][1], FENCES[2][2],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Order {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    /// Both halves of an `aqrl` operation that is split into a read and a write.
    Sequential,
}

/// A load, a store or an atomic operation, apart from its data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    base: Register,
    offset: i64,
    size: Size,
    order: Order,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand {
    Register(Register),
    Number(i64),
}

#[derive(Debug)]
pub(crate) enum Instruction {
    Nothing,
    Return,
    Constant {
        to: Register,
        value: i64,
    },
    AddressOfCode {
        to: Register,
        target: Target,
    },
    Move {
        to: Register,
        from: Register,
    },
    ExtendWord {
        to: Register,
        from: Register,
    },
    Compute {
        operation: Binary,
        to: Register,
        left: Register,
        right: Operand,
    },
    Jump(Target),
    /// Jumps if the comparison comes out as `taken_if`.
    Branch {
        comparison: Binary,
        taken_if: bool,
        left: Register,
        right: Register,
        target: Target,
    },
    Load {
        to: Register,
        memory: Memory,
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
        status: Register,
        from: Register,
        memory: Memory,
    },
    /// With no operation, a swap.
    Atomic {
        operation: Option<Binary>,
        to: Register,
        from: Register,
        memory: Memory,
    },
    /// With the name of its set.
    Fence(&'static str),
}

#[derive(Debug, Default)]
pub(crate) struct RiscV;

impl Dialect for RiscV {
    type Instruction = Instruction;
    type State = ();

    const MACHINE: Machine = Machine { sets: SETS, ..Machine::USUAL };
    const SYMBOLIC: Range<u16> = 5..32;

    fn register(name: &str) -> Option<Register> {
        let number = match name.strip_prefix('x') {
            Some(digits) => digits.parse().ok().filter(|&number| number < 32)?,
            None if name == "fp" => 8,
            None => ALIASES.iter().position(|alias| *alias == name)? as u16,
        };
        Some(Register(number))
    }

    fn register_name(register: Register) -> String {
        format!("x{}", register.0)
    }

    fn parse(cell: &mut Cursor, names: &mut Names) -> Result<(Instruction, String), Diagnostic> {
        parse::instruction(cell, names)
    }

    fn general(register: Register) -> Option<RegisterId> {
        export::general(register)
    }

    fn export(&self, instruction: &Instruction, export: &Export) -> Result<Vec<Piece>, String> {
        export::instruction(instruction, export)
    }

    fn step(&self, thread: &mut Thread, _: &mut (), instruction: &Instruction) -> Flow {
        step::run(thread, instruction)
    }
}
