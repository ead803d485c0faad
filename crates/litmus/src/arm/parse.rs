//! Arm's syntax, and the normal form in which herd7 hashes it.

use super::{Action, Arm, Condition, Instruction, Memory, Operand, R12, REGISTERS, ZERO_FLAG};
use crate::format::Cursor;
use crate::machine::assembly::{Dialect, Names};
use crate::machine::mnemonic::{Refused, row, unknown};
use crate::machine::{Register, Tag};
use crate::{Binary, Size};
use smallvec::{SmallVec, smallvec};
use source::Diagnostic;
use std::fmt::{self, Display};

type Parsed = Result<(Action, String), Diagnostic>;

/// With the name that is hashed, and whether it sets the flag.
const ARITHMETIC: &[(&str, (&str, Binary, bool))] = &[
    ("EOR", ("EOR", Binary::Xor, false)),
    ("XOR", ("EOR", Binary::Xor, false)),
    ("EORS", ("EOR", Binary::Xor, false)),
    ("ADD", ("ADD", Binary::Add, false)),
    ("ADDS", ("ADDS", Binary::Add, true)),
    ("SUB", ("SUB", Binary::Subtract, false)),
    ("SUBS", ("SUBS", Binary::Subtract, true)),
    ("AND", ("AND", Binary::And, false)),
    ("ANDS", ("ANDS", Binary::And, true)),
    ("ORR", ("ORR", Binary::Or, false)),
];

/// The mnemonics that can end in a condition, apart from `B`.
const CONDITIONAL: [&str; 6] = ["LDR", "STR", "MOV", "MOVW", "MOVT", "AND"];
const CONDITIONS: [(&str, Condition); 2] = [("EQ", Condition::Equal), ("NE", Condition::NotEqual)];

/// herd7 counts acquires and releases as atomic, so `LDA` and `STL` can be a pair in `rmw`.
const ACQUIRE: Tag = Tag::atomic("R[acq]", &["X", "A", "AL"]);
const RELEASE: Tag = Tag::atomic("W[rel]", &["X", "L"]);

/// Those with no set are only in `F`.
const BARRIERS: &[Tag] = &[
    Tag::new("DMB", &["DMB"]),
    Tag::new("DSB", &["DSB"]),
    Tag::new("ISB", &["ISB"]),
    Tag::new("DMB ST", &["DMB.ST"]),
    Tag::new("DSB ST", &["DSB.ST"]),
    Tag::new("DMB ISH", &["DMB.ISH"]),
    Tag::new("DSB ISH", &[]),
    Tag::new("DMB ISHST", &[]),
    Tag::new("DSB ISHST", &[]),
    Tag::new("DMB NSH", &[]),
    Tag::new("DSB NSH", &[]),
    Tag::new("DMB NSHST", &[]),
    Tag::new("DSB NSHST", &[]),
    Tag::new("DMB OSH", &[]),
    Tag::new("DSB OSH", &[]),
    Tag::new("DMB OSHST", &[]),
    Tag::new("DSB OSHST", &[]),
];

const REFUSED: &Refused = &[
    ("vector instructions", &["v*", "sadd16", "sel"]),
    ("cache maintenance", &["pld", "pldw", "pli"]),
    ("coprocessor registers, which control caches and virtual memory", &["mcr*", "mrc*", "mrrc"]),
];

/// The longest left shift of an index.
const MOST_SHIFT: i64 = 31;

fn spelled(register: Register) -> &'static str {
    REGISTERS[usize::from(register.0)]
}

impl Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Operand::Number(number) => write!(f, "#{number}"),
            Operand::Register(register) => f.write_str(spelled(register)),
            Operand::ShiftedLeft(register, bits) => write!(f, "{},lsl #{bits}", spelled(register)),
        }
    }
}

impl Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.offset {
            Some(offset) => write!(f, "[{},{offset}]", spelled(self.base)),
            None => write!(f, "[{}]", spelled(self.base)),
        }
    }
}

pub(super) fn instruction(
    cell: &mut Cursor,
    names: &mut Names,
) -> Result<(Instruction, String), Diagnostic> {
    let written = cell.word("an instruction")?;
    let name = &*written.to_ascii_uppercase();
    let split = CONDITIONS.iter().find_map(|it| Some((name.strip_suffix(it.0)?, it.1)));
    let (stem, mut condition) =
        split.filter(|it| CONDITIONAL.contains(&it.0)).unwrap_or((name, Condition::Always));
    let (action, text) = match stem {
        "LDR" | "LDA" | "LDREX" | "LDAEX" | "STR" | "STL" | "STREX" | "STLEX" => {
            names.access(Size::Word);
            access(cell, name, stem)?
        }
        "LDRD" | "LDM" | "LDMIB" => {
            names.access(Size::Word);
            if stem == "LDRD" { load_double(cell)? } else { load_multiple(cell, name)? }
        }
        "MOV" => {
            let (to, from) = (register(cell)?, cell.next_operand(operand)?);
            (Action::Move { to, from }, format!("{name} {},{from}", spelled(to)))
        }
        "MOVW" | "MOVT" => move_half(cell, stem, &name[stem.len()..])?,
        "AND" if condition != Condition::Always => conditional_and(cell, name)?,
        "CMP" => {
            let (left, right) = (register(cell)?, cell.next_operand(operand)?);
            (Action::Compare(left, right), format!("CMP {},{right}", spelled(left)))
        }
        "B" | "BEQ" | "BNE" | "CBZ" | "CBNZ" | "BX" => branch(cell, names, name)?,
        "DMB" | "DSB" | "ISB" => barrier(cell, name)?,
        "NOP" => (Action::Nothing, "NOP".into()),
        "PUSH" | "POP" => register_list(cell).map(|_| (Action::Nothing, "NOP".into()))?,
        _ => {
            let found = row(ARITHMETIC, name);
            arithmetic(cell, found.ok_or_else(|| unknown(cell, written, "Arm", REFUSED))?)?
        }
    };
    if matches!(action, Action::Fence(Tag { sets: [], .. })) {
        names.quirks.push(cell.error(format!(
            "as in herd7, `{text}` is in no set but `F`, so Arm's models let it order nothing; \
             they know `DMB`, `DMB ISH` and `DMB ST`"
        )));
    }
    if matches!(action, Action::Nothing) {
        condition = Condition::Always;
    }
    Ok((Instruction { condition, action }, text))
}

fn register(cell: &mut Cursor) -> Result<Register, Diagnostic> {
    cell.known("a register", Arm::register)
}

fn number(cell: &mut Cursor) -> Result<i64, Diagnostic> {
    cell.eat("#");
    cell.integer()
}

fn operand(cell: &mut Cursor) -> Result<Operand, Diagnostic> {
    match cell.peek() == "#" || cell.at_integer() {
        true => number(cell).map(Operand::Number),
        false => register(cell).map(Operand::Register),
    }
}

/// The brackets around a lone register may be left out.
fn memory(cell: &mut Cursor) -> Result<Memory, Diagnostic> {
    if !cell.eat("[") {
        return Ok(Memory { base: register(cell)?, offset: None });
    }
    let base = register(cell)?;
    let mut offset = cell.eat(",").then(|| operand(cell)).transpose()?;
    if let (Some(Operand::Register(index)), ",") = (offset, cell.peek()) {
        cell.take();
        cell.known("`LSL`", |word| word.eq_ignore_ascii_case("LSL").then_some(()))?;
        let bits = number(cell)?;
        if !(0..=MOST_SHIFT).contains(&bits) {
            return Err(cell.error(format!("a shift is by 0 to {MOST_SHIFT} bits, not {bits}")));
        }
        offset = Some(Operand::ShiftedLeft(index, bits));
    }
    cell.expect("]")?;
    Ok(Memory { base, offset })
}

fn register_list(cell: &mut Cursor) -> Result<SmallVec<[Register; 3]>, Diagnostic> {
    cell.expect("{")?;
    let mut list = smallvec![register(cell)?];
    while !cell.eat("}") {
        SmallVec::push(&mut list, cell.next_operand(register)?);
    }
    Ok(list)
}

fn arithmetic(cell: &mut Cursor, (name, operation, sets_flag): (&str, Binary, bool)) -> Parsed {
    let (to, left) = (register(cell)?, cell.next_operand(register)?);
    let right = cell.next_operand(operand)?;
    let text = format!("{name} {},{},{right}", spelled(to), spelled(left));
    Ok((Action::Compute { operation, sets_flag, to, left, right }, text))
}

/// `ANDEQ R0,R0,R0` is how a word of zeros is disassembled, and stands for no operation.
fn conditional_and(cell: &mut Cursor, name: &str) -> Parsed {
    let (to, left) = (register(cell)?, cell.next_operand(register)?);
    let right = cell.next_operand(register)?;
    if to == left && left == right {
        return Ok((Action::Nothing, "NOP".into()));
    }
    let text = format!("{name} {}, {}, {}", spelled(to), spelled(left), spelled(right));
    let right = Operand::Register(right);
    Ok((Action::Compute { operation: Binary::And, sets_flag: false, to, left, right }, text))
}

fn move_half(cell: &mut Cursor, stem: &str, condition: &str) -> Parsed {
    let (to, half) = (register(cell)?, cell.next_operand(number)?);
    if u16::try_from(half).is_err() {
        return Err(cell.error(format!("`{stem}` takes a number of 16 bits, not {half}")));
    }
    let (gap, value) = if stem == "MOVT" { (" ", half << 16) } else { ("", half) };
    let text = format!("{stem}{gap}{condition}{}, #{half}", spelled(to));
    Ok((Action::Move { to, from: Operand::Number(value) }, text))
}

fn branch(cell: &mut Cursor, names: &mut Names, name: &str) -> Parsed {
    if name == "BX" {
        let from = register(cell)?;
        let action = if names.exports_labels() { Action::JumpTo } else { Action::Return };
        return Ok((action(from), format!("BX {}", spelled(from))));
    } else if name.starts_with("CB") {
        let register = register(cell)?;
        let (target, label) = cell.next_operand(|cell| names.label(cell))?;
        let text = format!("{name} {},{label}", spelled(register));
        return Ok((Action::Branch { register, if_zero: name == "CBZ", target }, text));
    }
    let (target, label) = names.label(cell)?;
    let action = match name {
        "B" => Action::Jump(target),
        _ => Action::Branch { register: ZERO_FLAG, if_zero: name == "BNE", target },
    };
    Ok((action, format!("{name} {label}")))
}

fn barrier(cell: &mut Cursor, name: &str) -> Parsed {
    let text = match cell.take().to_ascii_uppercase().as_str() {
        "" | "SY" => name.to_string(),
        option => format!("{name} {option}"),
    };
    match BARRIERS.iter().find(|tag| tag.text == text) {
        Some(&tag) => Ok((Action::Fence(tag), text)),
        None => Err(cell.error(format!("unknown Arm barrier `{text}`"))),
    }
}

fn access(cell: &mut Cursor, name: &str, stem: &str) -> Parsed {
    let first = register(cell)?;
    let second = matches!(stem, "STREX" | "STLEX").then(|| cell.next_operand(register));
    let (second, memory) = (second.transpose()?, cell.next_operand(memory)?);
    if memory.offset.is_some() && !matches!(stem, "LDR" | "STR") {
        return Err(cell.error(format!("the address of `{name}` has no offset")));
    }
    let text = match second {
        Some(second) => format!("{name} {},{},{memory}", spelled(first), spelled(second)),
        None => format!("{name} {},{memory}", spelled(first)),
    };
    let (from, base) = (second.unwrap_or(first), memory.base);
    let load_exclusive = |tag| Action::LoadExclusive { to: first, base, tag };
    let store_exclusive = |tag| Action::StoreExclusive { status: first, from, base, tag };
    let action = match stem {
        "LDR" => Action::Load { to: smallvec![first], memory, tag: Tag::READ },
        "LDA" => Action::Load { to: smallvec![first], memory, tag: ACQUIRE },
        "STR" => Action::Store { from, memory, tag: Tag::WRITE },
        "STL" => Action::Store { from, memory, tag: RELEASE },
        "LDREX" => load_exclusive(Tag::atomic("R*", &["X"])),
        "LDAEX" => load_exclusive(Tag { text: "R*[acq]", ..ACQUIRE }),
        "STREX" => store_exclusive(Tag::atomic("W*", &["X"])),
        _ => store_exclusive(Tag { text: "W*[rel]", ..RELEASE }),
    };
    Ok((action, text))
}

/// The second register may be left out, and is then the next one.
fn load_double(cell: &mut Cursor) -> Parsed {
    let first = register(cell)?;
    let second = match cell.peek_at(1) {
        "[" if first < R12 => Register(first.0 + 1),
        _ => cell.next_operand(register)?,
    };
    let memory = cell.next_operand(memory)?;
    let offset = memory.offset.map(|offset| format!(", {offset}")).unwrap_or_default();
    let [a, b, base] = [first, second, memory.base].map(spelled);
    let text = format!("LDRD {a}, {b}, [{base}{offset}]");
    Ok((Action::Load { to: smallvec![first, second], memory, tag: Tag::READ }, text))
}

fn load_multiple(cell: &mut Cursor, name: &str) -> Parsed {
    let (base, to) = (register(cell)?, cell.next_operand(register_list)?);
    let list: Vec<_> = to.iter().copied().map(spelled).collect();
    let text = format!("{name} {}, {{{}}}", spelled(base), list.join(","));
    let offset = (name == "LDMIB").then_some(Operand::Number(Size::Word.bytes().into()));
    Ok((Action::Load { to, memory: Memory { base, offset }, tag: Tag::READ }, text))
}
