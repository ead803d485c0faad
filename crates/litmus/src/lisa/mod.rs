//! LISA, the assembly of no machine: its accesses and fences mean what a bell file and a model
//! make of their tags. The events are those of herd7 7.58.

mod parse;
mod step;
mod tags;

use crate::bell::{self, Extras};
use crate::format::{Cursor, Frame};
use crate::machine::assembly::{Dialect, Flow, Names, Target};
use crate::machine::{Builder, Machine, Register, Thread};
use crate::{Binary, Program, Settings};
use source::Diagnostic;
use std::ops::Range;

#[derive(Debug, Default)]
pub(crate) struct Lisa {
    extras: Extras,
}

#[derive(Debug)]
pub(crate) struct Instruction {
    kind: Kind,
    tags: Vec<String>,
}

#[derive(Debug)]
enum Kind {
    /// With the address.
    Read(Register, Formula),
    /// The address, and the value.
    Write(Formula, Operand),
    Fence,
    /// The register for the old value, the new value, and the address.
    Update(Register, Formula, Formula),
    Branch(Option<Register>, Target),
    Move(Register, Formula),
}

#[derive(Debug, PartialEq, Eq)]
enum Operand {
    Register(Register),
    Number(i64),
    Variable(String),
}

/// An operand, or an operation on it and a second one.
#[derive(Debug)]
struct Formula(Operand, Option<(Binary, Operand)>);

impl Dialect for Lisa {
    type Instruction = Instruction;
    type State = ();

    const MACHINE: Machine = Machine { sets: &["X", "RMW", "Ftotal"], ..Machine::USUAL };
    const SYMBOLIC: Range<u16> = 0..100;

    fn register(name: &str) -> Option<Register> {
        name.strip_prefix('r')?.parse().ok().map(Register)
    }

    fn register_name(register: Register) -> String {
        format!("r{}", register.0)
    }

    fn parse(cell: &mut Cursor, names: &mut Names) -> Result<(Instruction, String), Diagnostic> {
        parse::instruction(cell, names)
    }

    fn read_extras(&mut self, _: &Frame, trailer: &mut Cursor) -> Result<(), Diagnostic> {
        self.extras = Extras::parse(trailer)?;
        Ok(())
    }

    fn check(&self, instruction: &Instruction, settings: &Settings) -> Result<(), String> {
        tags::check(instruction, settings)
    }

    fn declare(&self, builder: &mut Builder, settings: &Settings) -> Result<(), Diagnostic> {
        bell::declare_tags(builder, settings.bell, &[]);
        Ok(())
    }

    fn step(&self, thread: &mut Thread, (): &mut (), instruction: &Instruction) -> Flow {
        step::step(thread, instruction)
    }

    fn amend(&self, program: &mut Program, settings: &Settings) -> Result<(), Diagnostic> {
        self.extras.apply(program, settings)
    }
}
