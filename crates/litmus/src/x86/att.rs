//! x86-64 in AT&T's syntax, and the normal form in which herd7 hashes it.

use super::memory_types::MemoryTypes;
use super::step::{self, Mode};
use super::{ARITHMETIC, FENCES, REFUSED, SIGN_FLAG, STEPS, ZERO_FLAG};
use super::{Action, Condition, Instruction, Memory, Operand, Parsed, Part, Place};
use super::{is_lock, open_bracket, variable, with_prefix};
use crate::executable::{Piece, RegisterId};
use crate::format::{Cursor, Frame};
use crate::machine::assembly::{Dialect, Export, Flow, Names};
use crate::machine::mnemonic::{row, unknown};
use crate::machine::{Machine, Register, Thread};
use crate::{Program, Settings, Size};
use source::Diagnostic;
use std::ops::Range;

pub(super) const RIP: Register = Register(0);
const RAX: Register = Register(2);

const PARTS: [Part; 5] = [
    Part::Whole,
    Part::Low(Size::Word),
    Part::Low(Size::Half),
    Part::Low(Size::Byte),
    Part::HighByte,
];

/// For each register, the names of as many of [`PARTS`] as it has.
const REGISTERS: [&[&str]; 18] = [
    &["rip"],
    &["cs"],
    &["rax", "eax", "ax", "al", "ah"],
    &["rbx", "ebx", "bx", "bl", "bh"],
    &["rcx", "ecx", "cx", "cl", "ch"],
    &["rdx", "edx", "dx", "dl", "dh"],
    &["rsi", "esi", "si", "sil"],
    &["rdi", "edi", "di", "dil"],
    &["rbp", "ebp", "bp", "bpl"],
    &["rsp", "esp", "sp", "spl"],
    &["r8", "r8d", "r8w", "r8b"],
    &["r9", "r9d", "r9w", "r9b"],
    &["r10", "r10d", "r10w", "r10b"],
    &["r11", "r11d", "r11w", "r11b"],
    &["r12", "r12d", "r12w", "r12b"],
    &["r13", "r13d", "r13w", "r13b"],
    &["r14", "r14d", "r14w", "r14b"],
    &["r15", "r15d", "r15w", "r15b"],
];

const SUFFIXES: [(char, Size); 4] =
    [('q', Size::Quad), ('l', Size::Word), ('w', Size::Half), ('b', Size::Byte)];

/// What takes a suffix, apart from [`ARITHMETIC`] and [`STEPS`].
const SIZED: [&str; 8] = ["mov", "cmp", "xchg", "uxch", "cmpxchg", "cmovc", "movnti", "setnb"];

/// With the name that is hashed. As in herd7, `jlt` is also taken on equal operands.
const BRANCHES: &[(&str, (&str, Condition))] = &[
    ("je", ("je", Condition::Flag(ZERO_FLAG, true))),
    ("jne", ("jne", Condition::Flag(ZERO_FLAG, false))),
    ("jgt", ("jg", Condition::Flag(SIGN_FLAG, true))),
    ("jle", ("jle", Condition::Flag(SIGN_FLAG, false))),
    ("js", ("js", Condition::Flag(SIGN_FLAG, true))),
    ("jns", ("jns", Condition::Flag(SIGN_FLAG, false))),
    ("jge", ("jge", Condition::ZeroOrSign(true))),
    ("jlt", ("jl", Condition::ZeroOrSign(false))),
];

#[rustfmt::skip]
const SETS: &[&str] = &[
    "X", "NT", "MFENCE", "SFENCE", "LFENCE", "ClFlush", "ClFlushOpt", "UC", "WC", "WT", "WB",
];

#[derive(Debug, Default)]
pub(crate) struct X86_64 {
    types: MemoryTypes,
}

impl Dialect for X86_64 {
    type Instruction = Instruction;
    type State = ();

    const MACHINE: Machine =
        Machine { sets: SETS, rmw_across_instructions: false, ..Machine::USUAL };
    const SYMBOLIC: Range<u16> = RAX.0..REGISTERS.len() as u16;

    fn register(name: &str) -> Option<Register> {
        named(name).filter(|found| found.part == Part::Whole).map(|found| found.register)
    }

    fn register_name(register: Register) -> String {
        REGISTERS[usize::from(register.0)][0].into()
    }

    fn register_in_code(token: &str) -> Option<Register> {
        named(token).map(|found| found.register)
    }

    fn spell_symbolic(register: Register, prefix: &str, name: &str) -> (String, String) {
        // A vector register keeps its name, and is refused by it.
        let chosen = if is_vector(name) { name.into() } else { Self::register_name(register) };
        (format!("{prefix}%{chosen}"), format!("{prefix}%{name}"))
    }

    fn is_prefix(word: &str) -> bool {
        is_lock(word)
    }

    fn parse(cell: &mut Cursor, names: &mut Names) -> Parsed {
        with_prefix(cell, names, "lock; ", unlocked)
    }

    fn read_extras(&mut self, frame: &Frame, _: &mut Cursor) -> Result<(), Diagnostic> {
        MemoryTypes::read(frame).map(|types| self.types = types)
    }

    /// To a model, `rip` and `cs` are registers like any other. They come last.
    fn general(register: Register) -> Option<RegisterId> {
        let count = REGISTERS.len() as u16;
        Some(RegisterId(((register.0 + count - RAX.0) % count).into()))
    }

    fn export(&self, instruction: &Instruction, export: &Export) -> Result<Vec<Piece>, String> {
        if !self.types.is_empty() {
            return Err("a program cannot choose the memory types of the `MT=` line".into());
        }
        super::export::instruction(instruction, Size::Quad, export)
    }

    fn step(&self, thread: &mut Thread, _: &mut (), instruction: &Instruction) -> Flow {
        step::run(thread, Mode::Long, instruction)
    }

    fn amend(&self, program: &mut Program, _: &Settings) -> Result<(), Diagnostic> {
        self.types.mark(program)
    }
}

/// A register as the code names it.
struct Named {
    register: Register,
    part: Part,
    /// In lower case, with no `%`.
    name: &'static str,
}

/// The `%` may be left out.
fn named(token: &str) -> Option<Named> {
    let wanted = token.strip_prefix('%').unwrap_or(token);
    (0..).zip(REGISTERS).find_map(|(number, names)| {
        let (&name, part) = names.iter().zip(PARTS).find(|it| it.0.eq_ignore_ascii_case(wanted))?;
        Some(Named { register: Register(number), part, name })
    })
}

fn is_vector(name: &str) -> bool {
    let name = name.trim_start_matches('%').trim_end_matches(|c: char| c.is_ascii_digit());
    ["xmm", "ymm", "zmm"].iter().any(|bank| bank.eq_ignore_ascii_case(name))
}

/// A mnemonic that can have a size, split from that.
fn split_size(name: &str) -> Option<(&str, Option<Size>)> {
    let cut = SUFFIXES.iter().find_map(|it| Some((name.strip_suffix(it.0)?, Some(it.1))));
    let known =
        |stem| SIZED.contains(&stem) || row(ARITHMETIC, stem).or(row(STEPS, stem)).is_some();
    cut.into_iter().chain([(name, None)]).find(|(stem, _)| known(*stem))
}

fn unlocked(cell: &mut Cursor, names: &mut Names) -> Parsed {
    let written = cell.word("an instruction")?;
    let name = &*written.to_ascii_lowercase();
    if let Some((stem, size)) = split_size(name) {
        let mut operands = Operands { cell, names, text: format!("{name} ") };
        let instruction = Instruction { action: operands.action(stem)?, size, locked: false };
        operands.names.access(instruction.access_size());
        return Ok((instruction, operands.text));
    }
    let (action, text) = if let Some(set) = row(FENCES, name) {
        (Action::Fence(set), name.into())
    } else if let Some((hashed, condition)) = row(BRANCHES, name) {
        let (target, label) = names.label(cell)?;
        (Action::Branch(condition, target), format!("{hashed} {label}"))
    } else {
        match name {
            "jmp" => names.label(cell).map(|it| (Action::Jump(it.0), format!("jmp {}", it.1)))?,
            "ret" | "retq" => (Action::Return { to_label: names.exports_labels() }, "ret".into()),
            "nop" | "endbr64" => (Action::Nothing, "NOP".into()),
            "nopl" | "nopw" => {
                Operands { cell, names, text: String::new() }.place()?;
                (Action::Nothing, "NOP".into())
            }
            _ => return Err(unknown(cell, written, "x86-64", REFUSED)),
        }
    };
    Ok((Instruction { action, size: None, locked: false }, text))
}

/// Reads operands, and adds each to the text for the hash.
struct Operands<'a, 'b> {
    cell: &'a mut Cursor<'b>,
    names: &'a mut Names,
    text: String,
}

impl Operands<'_, '_> {
    /// herd7 has the operands of `cmpxchg` and `cmovc` in Intel's order.
    fn action(&mut self, stem: &str) -> Result<Action, Diagnostic> {
        if let Some(operation) = row(STEPS, stem) {
            return Ok(Action::Step(operation, self.place()?));
        }
        Ok(match stem {
            "setnb" => Action::SetIfNoCarry(self.place()?),
            "xchg" | "uxch" => {
                let (first, second) = (self.place()?, self.comma()?.place()?);
                Action::Exchange { first, second, in_amo: stem == "xchg" }
            }
            "cmpxchg" => {
                let (place, new) = (self.place()?, self.comma()?.register_place()?);
                let accumulator = Place::Register(RAX, Part::Whole);
                Action::CompareExchange { place, accumulator, new }
            }
            "cmovc" => {
                let (to, from) = (self.register_place()?, self.comma()?.place()?);
                Action::MoveIfCarry { to, from: Operand::Place(from) }
            }
            "movnti" => {
                Action::MoveNonTemporal { from: self.register_place()?, to: self.comma()?.place()? }
            }
            _ => {
                let (from, to) = (self.operand()?, self.comma()?.place()?);
                match row(ARITHMETIC, stem) {
                    Some(operation) => Action::Compute(operation, to, from),
                    None if stem == "cmp" => Action::Compare(to, from),
                    None => Action::Move { to, from },
                }
            }
        })
    }

    fn comma(&mut self) -> Result<&mut Self, Diagnostic> {
        self.cell.expect(",")?;
        self.text.push(',');
        Ok(self)
    }

    fn register(&mut self) -> Result<Named, Diagnostic> {
        let token = self.cell.peek();
        if is_vector(token) {
            return Err(self.cell.error(format!("`{token}` is not supported (vector registers)")));
        }
        let found = self.cell.known("a register", named)?;
        self.text.extend(["%", found.name]);
        Ok(found)
    }

    fn register_place(&mut self) -> Result<Place, Diagnostic> {
        self.register().map(|found| Place::Register(found.register, found.part))
    }

    /// A displacement or a scale. Neither is hashed if it is 0.
    fn number(&mut self) -> Result<i64, Diagnostic> {
        let number = self.cell.integer()?;
        self.text.extend((number != 0).then(|| number.to_string()));
        Ok(number)
    }

    /// A number needs no `$`, unless it is a displacement.
    fn operand(&mut self) -> Result<Operand, Diagnostic> {
        let after_number = self.cell.peek_at(1 + usize::from(self.cell.peek() == "-"));
        if !self.cell.eat("$") && (!self.cell.at_integer() || matches!(after_number, "(" | "[")) {
            return self.place().map(Operand::Place);
        }
        let number = self.cell.integer()?;
        self.text.extend(["$", &number.to_string()]);
        Ok(Operand::Number(number))
    }

    /// Memory is flat, so a segment before an address means nothing.
    fn place(&mut self) -> Result<Place, Diagnostic> {
        if self.cell.peek_at(1) == ":" {
            self.cell.known("a register", named)?;
            self.cell.take();
        } else if !self.cell.at_integer() && !matches!(self.cell.peek(), "(" | "[") {
            return self.register_place();
        }
        let offset = if self.cell.at_integer() { self.number()? } else { 0 };
        let close = open_bracket(self.cell).ok_or_else(|| self.cell.expected("`(`"))?;
        self.text.push('(');
        let first = self.cell.peek();
        let memory = if offset == 0 && !first.starts_with('%') && named(first).is_none() {
            self.text.push_str(first);
            variable(self.cell, self.names)?
        } else {
            Memory::Computed { base: self.register()?.register, offset, index: self.index()? }
        };
        self.text.push(')');
        self.cell.expect(close).map(|()| Place::Memory(memory))
    }

    fn index(&mut self) -> Result<Option<(Register, i64)>, Diagnostic> {
        if !self.cell.eat(",") {
            return Ok(None);
        }
        self.text.push_str(", ");
        Ok(Some((self.register()?.register, self.comma()?.number()?)))
    }
}
