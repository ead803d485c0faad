//! AArch64: the integer instructions of user programs, with the events that herd7 gives them.
//!
//! Where herd7 departs from the Arm manual, so do we, since users compare our logs with its logs.
//! `docs/assembly.md` lists those places.

mod atomic;
mod compute;
mod export;
mod instruction;
mod memory;
mod operands;
mod parse;
mod parse_memory;
mod register;
mod run;
mod sets;

use crate::executable::{Piece, RegisterId};
use crate::format::Cursor;
use crate::machine::assembly::{Dialect, Export, Flow, Names};
use crate::machine::{Machine, Register, Thread};
use instruction::Instruction;
use source::Diagnostic;
use std::ops::Range;

#[derive(Debug, Default)]
pub(crate) struct AArch64;

impl Dialect for AArch64 {
    type Instruction = Instruction;
    type State = run::State;

    const MACHINE: Machine = Machine {
        sets: sets::ALL,
        dependencies_follow_control: true,
        checks_sizes: true,
        ..Machine::USUAL
    };
    const SYMBOLIC: Range<u16> = register::X0.0..register::LINK.0;

    fn register(name: &str) -> Option<Register> {
        let wide = register::general(name).filter(|it| it.size == crate::Size::Quad);
        wide.map(|it| it.register).or_else(|| register::system(name))
    }

    fn register_name(register: Register) -> String {
        register::Reg::wide(register).to_string()
    }

    fn register_in_code(token: &str) -> Option<Register> {
        register::general(token).map(|it| it.register)
    }

    fn spell_symbolic(register: Register, prefix: &str, name: &str) -> (String, String) {
        let prefix = if prefix.is_empty() { "X".into() } else { prefix.to_uppercase() };
        (format!("{prefix}{}", register.0 - register::X0.0), format!("{prefix}%{name}"))
    }

    fn parse(cell: &mut Cursor, names: &mut Names) -> Result<(Instruction, String), Diagnostic> {
        parse::instruction(cell, names)
    }

    /// The hash keeps a few old spellings.
    fn quote(hashed: &str) -> Option<String> {
        let text = hashed.replace("ADDR ", "ADR ");
        Some(if text.contains("]#") {
            text.replace(", [", ",[").replace("]#", "],#")
        } else {
            text
        })
    }

    fn general(register: Register) -> Option<RegisterId> {
        export::general(register)
    }

    fn export(&self, instruction: &Instruction, export: &Export) -> Result<Vec<Piece>, String> {
        export::instruction(instruction, export)
    }

    fn step(&self, thread: &mut Thread, state: &mut run::State, instruction: &Instruction) -> Flow {
        run::Core::new(thread, state).step(instruction)
    }
}
