//! Power's syntax, and the normal form in which herd7 hashes it.

use super::{CR0, FIELDS, Flag, Instruction, LINK, Memory, Operand, Power, R0};
use crate::format::{Cursor, TokenKind};
use crate::machine::Register;
use crate::machine::assembly::{Dialect, Names};
use crate::machine::mnemonic::{Refused, row, unknown};
use crate::{Binary, Size};
use source::Diagnostic;
use std::fmt::{self, Display};

type Parsed = Result<(Instruction, String), Diagnostic>;

/// With a final `.`, each of these also sets `cr0`.
const ON_REGISTERS: &[(&str, Binary)] = &[
    ("xor", Binary::Xor),
    ("add", Binary::Add),
    ("sub", Binary::Subtract),
    ("subf", Binary::Subtract),
    ("or", Binary::Or),
    ("nor", Binary::Nor),
    ("and", Binary::And),
    ("mullw", Binary::Multiply),
    ("divw", Binary::Divide),
];

const ON_NUMBERS: &[(&str, Binary)] = &[
    ("addi", Binary::Add),
    ("addis", Binary::Add),
    ("subi", Binary::Add),
    ("ori", Binary::Or),
    ("xori", Binary::Xor),
    ("andi.", Binary::And),
    ("mulli", Binary::Multiply),
];

/// With the name that is hashed, and the flag and its value that make it jump.
const BRANCHES: &[(&str, (&str, Flag, bool))] = &[
    ("beq", ("beq", Flag::Equal, true)),
    ("bne", ("bne", Flag::Equal, false)),
    ("blt", ("blt", Flag::Less, true)),
    ("bge", ("bge", Flag::Less, false)),
    ("bnl", ("bge", Flag::Less, false)),
    ("bgt", ("bgt", Flag::Greater, true)),
    ("ble", ("ble", Flag::Greater, false)),
    ("bng", ("ble", Flag::Greater, false)),
];

/// With the name that is hashed, and the set.
const FENCES: &[(&str, (&str, &str))] = &[
    ("sync", ("sync", "SYNC")),
    ("hwsync", ("sync", "SYNC")),
    ("lwsync", ("lwsync", "LWSYNC")),
    ("isync", ("isync", "ISYNC")),
    ("eieio", ("eieio", "EIEIO")),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Load,
    SignedLoad,
    Store,
    LoadReserved,
    StoreConditional,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// `4(r2)`, or `4,r2`
    Displaced,
    /// The same, and the register gets the address.
    Updating,
    /// `r2,r3`, where `r0` in the first place is 0.
    Indexed,
}

/// It starts with the name that is hashed, in which doublewords count as words.
type AccessKind = (&'static str, Form, Mode, Size);

const ACCESSES: &[(&str, AccessKind)] = &[
    ("lwz", ("lwz", Form::Load, Mode::Displaced, Size::Word)),
    ("stw", ("stw", Form::Store, Mode::Displaced, Size::Word)),
    ("lwzx", ("lwzx", Form::Load, Mode::Indexed, Size::Word)),
    ("stwx", ("stwx", Form::Store, Mode::Indexed, Size::Word)),
    ("ld", ("lwz", Form::Load, Mode::Displaced, Size::Quad)),
    ("std", ("stw", Form::Store, Mode::Displaced, Size::Quad)),
    ("ldx", ("lwzx", Form::Load, Mode::Indexed, Size::Quad)),
    ("stdx", ("stwx", Form::Store, Mode::Indexed, Size::Quad)),
    ("lhz", ("lhz", Form::Load, Mode::Displaced, Size::Half)),
    ("sth", ("sth", Form::Store, Mode::Displaced, Size::Half)),
    ("lhzx", ("lhzx", Form::Load, Mode::Indexed, Size::Half)),
    ("sthx", ("sthx", Form::Store, Mode::Indexed, Size::Half)),
    ("lbz", ("lbz", Form::Load, Mode::Displaced, Size::Byte)),
    ("stb", ("stb", Form::Store, Mode::Displaced, Size::Byte)),
    ("lbzx", ("lbzx", Form::Load, Mode::Indexed, Size::Byte)),
    ("stbx", ("stbx", Form::Store, Mode::Indexed, Size::Byte)),
    ("lwzu", ("lwzu", Form::Load, Mode::Updating, Size::Word)),
    ("stwu", ("stwu", Form::Store, Mode::Updating, Size::Word)),
    ("lwa", ("lwa", Form::SignedLoad, Mode::Displaced, Size::Word)),
    ("lwax", ("lwax", Form::SignedLoad, Mode::Indexed, Size::Word)),
    ("lwarx", ("lwarx", Form::LoadReserved, Mode::Indexed, Size::Word)),
    ("stwcx.", ("stwcx.", Form::StoreConditional, Mode::Indexed, Size::Word)),
];

const REFUSED: &Refused = &[
    ("vector instructions", &["v*", "xx*", "xv*", "lv*", "stv*", "lxv*", "stxv*"]),
    ("virtual memory", &["tlb*", "slb*", "ptesync"]),
    ("cache maintenance", &["dcb*", "icb*"]),
    ("calls", &["bl", "mtlr", "mflr"]),
    ("accesses to many registers", &["lmw", "stmw"]),
    ("shifts of 32 bits", &["slw", "sraw", "srawi"]),
];

impl Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Operand::Register(LINK) => f.write_str("LR"),
            Operand::Register(register) => write!(f, "r{}", register.0 - R0.0),
            Operand::Number(number) => number.fmt(f),
        }
    }
}

/// A register as it is written.
fn r(register: Register) -> Operand {
    Operand::Register(register)
}

/// A register in a place where `r0` stands for 0.
fn or_zero(register: Register) -> Operand {
    if register == R0 { Operand::Number(0) } else { Operand::Register(register) }
}

pub(super) fn instruction(cell: &mut Cursor, names: &mut Names) -> Parsed {
    let written = cell.word("an instruction")?;
    let name = &*written.to_ascii_lowercase();
    if let Some(kind) = row(ACCESSES, name) {
        return access(cell, names, kind);
    } else if let Some((hashed, set)) = row(FENCES, name) {
        return Ok((Instruction::Fence(set), hashed.into()));
    } else if let Some(operation) = row(ON_REGISTERS, name.strip_suffix('.').unwrap_or(name)) {
        return on_registers(cell, name, operation);
    } else if let Some(operation) = row(ON_NUMBERS, name) {
        return on_number(cell, name, operation);
    } else if let Some((hashed, flag, if_set)) = row(BRANCHES, name) {
        let (target, label) = names.label(cell)?;
        return Ok((Instruction::Branch { flag, if_set, target }, format!("{hashed}  {label}")));
    }
    Ok(match name {
        "li" | "lis" => {
            let (to, number) = (register(cell)?, cell.next_operand(Cursor::integer)?);
            let from = Operand::Number(if name == "lis" { number << 16 } else { number });
            (Instruction::Move { to, from }, format!("{name} {},{number}", r(to)))
        }
        "cmpw" | "cmpwi" | "cmplwi" => compare(cell, name)?,
        "mr" | "extsw" | "neg" | "neg." => on_one_register(cell, name)?,
        "rlwinm" | "rlwimi" => rotate(cell, name)?,
        "clrldi" => {
            let (to, left) = (register(cell)?, r(cell.next_operand(register)?));
            let bits = bit_number(cell, Size::Quad)?;
            let (operation, right) = (Binary::And, Operand::Number((u64::MAX >> bits) as i64));
            let text = format!("clrldi {},{left},{bits}", r(to));
            (Instruction::Compute { operation, records: false, to, left, right }, text)
        }
        "mfcr" => {
            let to = register(cell)?;
            (Instruction::Move { to, from: r(CR0) }, format!("mfcr {}", r(to)))
        }
        "b" => {
            let (target, label) = names.label(cell)?;
            (Instruction::Jump(target), format!("b   {label}"))
        }
        "blr" => (Instruction::Return, name.into()),
        "nop" => (Instruction::Nothing, name.into()),
        "com" if cell.kind() == Some(TokenKind::Quoted) => {
            (Instruction::Nothing, format!("com {}", cell.take()))
        }
        _ => return Err(unknown(cell, written, "Power", REFUSED)),
    })
}

fn register(cell: &mut Cursor) -> Result<Register, Diagnostic> {
    cell.known("a register", Power::register)
}

/// Takes a comma and the number of a bit in a value of this size.
fn bit_number(cell: &mut Cursor, size: Size) -> Result<i64, Diagnostic> {
    let (number, last) = (cell.next_operand(Cursor::integer)?, i64::from(size.bits()) - 1);
    match (0..=last).contains(&number) {
        true => Ok(number),
        false => Err(cell.error(format!("expected a number from 0 to {last}, found {number}"))),
    }
}

fn on_registers(cell: &mut Cursor, name: &str, operation: Binary) -> Parsed {
    let (to, first) = (register(cell)?, r(cell.next_operand(register)?));
    let second = r(cell.next_operand(register)?);
    let text = format!("{name} {},{first},{second}", r(to));
    let (left, right) = if name.starts_with("subf") { (second, first) } else { (first, second) };
    Ok((Instruction::Compute { operation, records: name.ends_with('.'), to, left, right }, text))
}

fn on_number(cell: &mut Cursor, name: &str, operation: Binary) -> Parsed {
    let (to, from) = (register(cell)?, cell.next_operand(register)?);
    let number = cell.next_operand(Cursor::integer)?;
    let (name, number) =
        if name == "subi" { ("addi", number.wrapping_neg()) } else { (name, number) };
    let text = format!("{name} {},{},{number}", r(to), r(from));
    let left = if operation == Binary::Add { or_zero(from) } else { r(from) };
    let right = Operand::Number(if name == "addis" { number << 16 } else { number });
    Ok((Instruction::Compute { operation, records: name.ends_with('.'), to, left, right }, text))
}

fn on_one_register(cell: &mut Cursor, name: &str) -> Parsed {
    let (to, from) = (register(cell)?, cell.next_operand(register)?);
    let (instruction, gap) = match name {
        "mr" => (Instruction::Move { to, from: r(from) }, ""),
        "extsw" => (Instruction::ExtendWord { to, from }, " "),
        _ => {
            let (operation, records) = (Binary::Subtract, name.ends_with('.'));
            let (left, right) = (Operand::Number(0), r(from));
            (Instruction::Compute { operation, records, to, left, right }, "")
        }
    };
    Ok((instruction, format!("{name} {},{gap}{}", r(to), r(from))))
}

fn compare(cell: &mut Cursor, name: &str) -> Parsed {
    let mut field = 0;
    if cell.peek().starts_with("cr") {
        let number = |word: &str| word[2..].parse().ok().filter(|&number| number < FIELDS);
        field = cell.known("a field from `cr0` to `cr7`", number)?;
        cell.expect(",")?;
    }
    let left = register(cell)?;
    let right = match name {
        "cmpw" => r(cell.next_operand(register)?),
        _ => Operand::Number(cell.next_operand(Cursor::integer)?),
    };
    let text = match field {
        0 => format!("{name} {},{right}", r(left)),
        _ => format!("{name} cr{field},{},{right}", r(left)),
    };
    let field = Register(CR0.0 + field);
    Ok((Instruction::Compare { field, left, right, logical: name == "cmplwi" }, text))
}

/// Bits are numbered from the most significant one of the low word. A mask whose last bit comes
/// before its first goes round the end of the register.
fn rotate(cell: &mut Cursor, name: &str) -> Parsed {
    let (to, from) = (register(cell)?, cell.next_operand(register)?);
    let bits = bit_number(cell, Size::Word)?;
    let (first, last) = (bit_number(cell, Size::Word)?, bit_number(cell, Size::Word)?);
    let (from_first, after_last) = (0xffff_ffff_i64 >> first, 0x7fff_ffff_i64 >> last);
    let mask = if first <= last { from_first & !after_last } else { from_first | !after_last };
    let text = format!("{name} {},{},{bits}, {first},{last}", r(to), r(from));
    Ok((Instruction::Rotate { to, from, bits, mask, inserts: name == "rlwimi" }, text))
}

fn access(cell: &mut Cursor, names: &mut Names, kind: AccessKind) -> Parsed {
    let (hashed, form, mode, size) = kind;
    names.access(size);
    let data = register(cell)?;
    let (memory, text) = if mode == Mode::Indexed {
        let (base, index) = (cell.next_operand(register)?, cell.next_operand(register)?);
        let memory = Memory { base: or_zero(base), offset: r(index), size, update: None };
        (memory, format!("{hashed} {},{},{}", r(data), r(base), r(index)))
    } else {
        let offset = Operand::Number(cell.next_operand(Cursor::integer)?);
        let base = displaced_base(cell)?;
        let updates = mode == Mode::Updating && base != R0 && (form == Form::Store || base != data);
        let memory = Memory { base: r(base), offset, size, update: updates.then_some(base) };
        (memory, format!("{hashed} {},{offset}({})", r(data), r(base)))
    };
    let instruction = match form {
        Form::Load | Form::SignedLoad => {
            Instruction::Load { to: data, memory, signed: form == Form::SignedLoad }
        }
        Form::Store => Instruction::Store { from: data, memory },
        Form::LoadReserved => Instruction::LoadReserved { to: data, memory },
        Form::StoreConditional => Instruction::StoreConditional { from: data, memory },
    };
    Ok((instruction, text))
}

fn displaced_base(cell: &mut Cursor) -> Result<Register, Diagnostic> {
    if cell.eat(",") {
        return register(cell);
    }
    cell.expect("(")?;
    let base = register(cell)?;
    cell.expect(")").map(|()| base)
}
