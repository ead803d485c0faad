//! 32-bit x86 in Intel's syntax, and the normal form in which herd7 hashes it.

use super::step::{self, Mode};
use super::{ARITHMETIC, CARRY_FLAG, FENCES, REFUSED, SIGN_FLAG, STEPS, ZERO_FLAG};
use super::{Action, Condition, Instruction, Memory, Operand, Parsed, Part, Place};
use super::{is_lock, open_bracket, variable, with_prefix};
use crate::Size;
use crate::executable::{Piece, RegisterId};
use crate::format::Cursor;
use crate::machine::assembly::{Dialect, Export, Flow, Names};
use crate::machine::mnemonic::{row, unknown};
use crate::machine::{Machine, Register, Thread};
use source::Diagnostic;
use std::fmt::{self, Display};
use std::ops::Range;

const EAX: Register = Register(0);

/// In lower case these are variables.
const REGISTERS: &[(&str, Register)] = &[
    ("EAX", EAX),
    ("EBX", Register(1)),
    ("ECX", Register(2)),
    ("EDX", Register(3)),
    ("ESI", Register(4)),
    ("EDI", Register(5)),
    ("EBP", Register(6)),
    ("ESP", Register(7)),
    ("EIP", Register(8)),
    ("ZF", ZERO_FLAG),
    ("SF", SIGN_FLAG),
    ("CF", CARRY_FLAG),
];

/// All are hashed as `MOV`.
const MOVES: &[(&str, Size)] = &[
    ("mov", Size::Word),
    ("movb", Size::Byte),
    ("movw", Size::Half),
    ("movl", Size::Word),
    ("movq", Size::Quad),
];

#[derive(Debug, Default)]
pub(crate) struct X86;

impl Dialect for X86 {
    type Instruction = Instruction;
    type State = ();

    const MACHINE: Machine = Machine {
        word: Size::Word,
        sets: &["X", "MFENCE", "SFENCE", "LFENCE"],
        rmw_across_instructions: false,
        ..Machine::USUAL
    };
    const SYMBOLIC: Range<u16> = 0..6;

    fn register(name: &str) -> Option<Register> {
        row(REGISTERS, name)
    }

    fn register_name(register: Register) -> String {
        spelled(register).into()
    }

    fn is_prefix(word: &str) -> bool {
        is_lock(word)
    }

    fn parse(cell: &mut Cursor, names: &mut Names) -> Parsed {
        with_prefix(cell, names, "LOCK; ", unlocked)
    }

    fn general(register: Register) -> Option<RegisterId> {
        (register < ZERO_FLAG).then_some(RegisterId(register.0.into()))
    }

    fn export(&self, instruction: &Instruction, export: &Export) -> Result<Vec<Piece>, String> {
        super::export::instruction(instruction, Size::Word, export)
    }

    fn step(&self, thread: &mut Thread, _: &mut (), instruction: &Instruction) -> Flow {
        step::run(thread, Mode::Protected, instruction)
    }
}

fn spelled(register: Register) -> &'static str {
    REGISTERS.iter().find(|row| row.1 == register).map_or("", |row| row.0)
}

/// An operand as it is hashed.
struct Intel<'a, T>(&'a T);

impl Display for Intel<'_, Place> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Place::Register(register, _) => f.write_str(spelled(*register)),
            Place::Memory(Memory::Variable(name)) => write!(f, "[{name}]"),
            Place::Memory(Memory::Computed { base, .. }) => write!(f, "[{}]", spelled(*base)),
        }
    }
}

impl Display for Intel<'_, Operand> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Operand::Place(place) => Intel(place).fmt(f),
            Operand::Number(number) => write!(f, "${number}"),
        }
    }
}

fn unlocked(cell: &mut Cursor, names: &mut Names) -> Parsed {
    let written = cell.word("an instruction")?;
    let name = &*written.to_ascii_lowercase();
    let size = row(MOVES, name);
    let hashed = if size.is_some() { "MOV".into() } else { written.to_ascii_uppercase() };
    let (action, text) = match (name, row(FENCES, name)) {
        (_, Some(set)) => (Action::Fence(set), hashed),
        ("nop", _) => (Action::Nothing, hashed),
        ("jmp" | "je" | "jne", _) => {
            let (target, label) = names.label(cell)?;
            let action = match name {
                "jmp" => Action::Jump(target),
                _ => Action::Branch(Condition::Flag(ZERO_FLAG, name == "je"), target),
            };
            (action, format!("{hashed} {label}"))
        }
        _ => {
            let parsed = on_places(cell, names, name, &hashed)?;
            names.access(size.unwrap_or(Size::Word));
            parsed.ok_or_else(|| unknown(cell, written, "x86", REFUSED))?
        }
    };
    Ok((Instruction { action, size, locked: false }, text))
}

/// An instruction whose first operand is a place, if `name` is one.
fn on_places(
    cell: &mut Cursor,
    names: &mut Names,
    name: &str,
    hashed: &str,
) -> Result<Option<(Action, String)>, Diagnostic> {
    let (step, operation) = (row(STEPS, name), row(ARITHMETIC, name));
    // herd7 hashes two spaces after these.
    let gap = if step.is_some() || name == "cmp" { "  " } else { " " };
    if step.is_some() || name == "setnb" {
        let place = place(cell, names)?;
        let text = format!("{hashed}{gap}{}", Intel(&place));
        let action = match step {
            Some(operation) => Action::Step(operation, place),
            None => Action::SetIfNoCarry(place),
        };
        return Ok(Some((action, text)));
    }
    if hashed != "MOV"
        && operation.is_none()
        && !matches!(name, "cmp" | "cmovc" | "xchg" | "cmpxchg")
    {
        return Ok(None);
    }
    let (to, from) = (place(cell, names)?, cell.next_operand(|cell| operand(cell, names))?);
    let text = format!("{hashed}{gap}{},{}", Intel(&to), Intel(&from));
    let action = match (name, operation, from) {
        (_, Some(operation), from) => Action::Compute(operation, to, from),
        ("cmp", _, from) => Action::Compare(to, from),
        ("cmovc", _, from) => Action::MoveIfCarry { to, from },
        ("xchg", _, Operand::Place(second)) => Action::Exchange { first: to, second, in_amo: true },
        ("cmpxchg", _, Operand::Place(new)) => {
            let accumulator = Place::Register(EAX, Part::Whole);
            Action::CompareExchange { place: to, accumulator, new }
        }
        ("xchg" | "cmpxchg", ..) => return Err(cell.error(format!("`{hashed}` takes no number"))),
        (.., from) => Action::Move { to, from },
    };
    Ok(Some((action, text)))
}

fn operand(cell: &mut Cursor, names: &mut Names) -> Result<Operand, Diagnostic> {
    match cell.eat("$") || cell.at_integer() {
        true => cell.integer().map(Operand::Number),
        false => place(cell, names).map(Operand::Place),
    }
}

fn place(cell: &mut Cursor, names: &mut Names) -> Result<Place, Diagnostic> {
    let Some(close) = open_bracket(cell) else {
        let register =
            cell.known("a register in capitals, or an address in `[]`", X86::register)?;
        return Ok(Place::Register(register, Part::Whole));
    };
    let memory = match X86::register(cell.peek()) {
        Some(base) => {
            cell.take();
            Memory::Computed { base, offset: 0, index: None }
        }
        None => variable(cell, names)?,
    };
    cell.expect(close).map(|()| Place::Memory(memory))
}
