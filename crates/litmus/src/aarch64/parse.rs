//! From mnemonics to instructions: jumps, arithmetic and barriers, and what is refused.

use super::instruction::{
    Change, Computation, Condition, Control, Instruction, Operand, Operation,
};
use super::operands::{Operands, Parsed};
use super::register::Reg;
use super::{parse_memory, sets};
use crate::format::Cursor;
use crate::machine::assembly::Names;
use crate::{Binary, Size, Unary};

/// Each mnemonic, the one that is hashed for it, and its operation.
const ARITHMETIC: &[(&str, &str, Operation)] = &[
    ("ADD", "ADD", Operation::Binary(Binary::Add, false)),
    ("ADDS", "ADDS", Operation::Binary(Binary::Add, true)),
    ("SUB", "SUB", Operation::Binary(Binary::Subtract, false)),
    ("SUBS", "SUBS", Operation::Binary(Binary::Subtract, true)),
    ("AND", "AND", Operation::Binary(Binary::And, false)),
    ("ANDS", "ANDS", Operation::Binary(Binary::And, true)),
    ("BIC", "BIC", Operation::Binary(Binary::AndNot, false)),
    ("BICS", "BICS", Operation::Binary(Binary::AndNot, true)),
    ("ORR", "ORR", Operation::Binary(Binary::Or, false)),
    ("ORN", "ORN", Operation::OrNot),
    ("EOR", "EOR", Operation::Binary(Binary::Xor, false)),
    // herd7 reads it as `EOR`.
    ("EON", "EOR", Operation::Binary(Binary::Xor, false)),
    ("LSL", "LSL", Operation::Binary(Binary::ShiftLeft, false)),
    ("LSLV", "LSL", Operation::Binary(Binary::ShiftLeft, false)),
    ("LSR", "LSR", Operation::Binary(Binary::ShiftRight, false)),
    ("LSRV", "LSR", Operation::Binary(Binary::ShiftRight, false)),
    ("ASR", "ASR", Operation::Binary(Binary::ShiftRightSigned, false)),
    ("ASRV", "ASR", Operation::Binary(Binary::ShiftRightSigned, false)),
    ("ROR", "ROR", Operation::Rotate),
    ("RORV", "ROR", Operation::Rotate),
];

/// The operand that an alias leaves out, because it is the zero register.
#[derive(Clone, Copy, PartialEq)]
enum Omitted {
    Result,
    First,
}

const ARITHMETIC_ALIASES: &[(&str, &str, Omitted)] = &[
    ("CMP", "SUBS", Omitted::Result),
    ("TST", "ANDS", Omitted::Result),
    ("MVN", "ORN", Omitted::First),
    ("NEG", "SUB", Omitted::First),
    ("NEGS", "SUBS", Omitted::First),
];

/// With an addend and without one; how it is combined; and if the factors are words, their sign.
const MULTIPLICATIONS: &[(&str, &str, Binary, Option<bool>)] = &[
    ("MADD", "MUL", Binary::Add, None),
    ("MSUB", "MNEG", Binary::Subtract, None),
    ("SMADDL", "SMULL", Binary::Add, Some(true)),
    ("SMSUBL", "SMNEGL", Binary::Subtract, Some(true)),
    ("UMADDL", "UMULL", Binary::Add, Some(false)),
    ("UMSUBL", "UMNEGL", Binary::Subtract, Some(false)),
];

/// With how many sources each names.
const SELECTIONS: &[(&str, Change, usize)] = &[
    ("CSEL", Change::None, 2),
    ("CSINC", Change::Increment, 2),
    ("CSINV", Change::Invert, 2),
    ("CSNEG", Change::Negate, 2),
    ("CINC", Change::Increment, 1),
    ("CSET", Change::Increment, 0),
    ("CSETM", Change::Invert, 0),
];

/// Features, and how their mnemonics start.
#[rustfmt::skip]
const REFUSED: &[(&str, &[&str])] = &[
    ("virtual memory", &["TLBI"]),
    ("cache maintenance", &["DC", "IC"]),
    ("exceptions", &["SVC", "UDF", "ERET"]),
    ("memory tagging", &["STG", "STZG", "STZ2G", "LDG"]),
    ("Morello's capabilities", &[
        "ALIGN", "BUILD", "CHK", "CLRTAG", "CPY", "CSEAL", "CTHI", "GC", "LDCT", "SC", "SEAL", "STCT",
        "UNSEAL",
    ]),
    ("vector instructions", &[
        "LD1", "LD2", "LD3", "LD4", "ST1", "ST2", "ST3", "ST4", "LDAP1", "STL1", "LDAPUR", "STUR",
        "STLUR", "ADDV", "ADDHA", "DUP", "MOVI", "MOVA", "MOVPRFX", "FMOV", "WHILE", "UADDV", "INDEX",
        "RDVL", "CNT", "INC", "PTRUE", "SMST",
    ]),
];

pub(super) fn instruction(cell: &mut Cursor, names: &mut Names) -> Parsed<(Instruction, String)> {
    let written = cell.word("an instruction")?;
    let mnemonic = &written.to_ascii_uppercase();
    if mnemonic == "EON" {
        names.quirks.push(cell.error("as in herd7, `EON` is read as `EOR`, and inverts nothing"));
    }
    let mut operands = Operands::new(cell, names, mnemonic);
    let readers = [parse_memory::transfer, moves, arithmetic, others, jump, parse_memory::atomic];
    for read in readers.into_iter().chain([multiply, select, bits]) {
        if let Some(instruction) = read(mnemonic, &mut operands)? {
            return Ok((instruction, operands.text));
        }
    }
    let refused =
        REFUSED.iter().find(|entry| entry.1.iter().any(|start| mnemonic.starts_with(start)));
    Err(cell.error(match refused {
        Some((feature, _)) => format!("`{written}` is not supported ({feature})"),
        None => format!("`{written}` is not a known AArch64 instruction"),
    }))
}

/// `None` if the mnemonic is not one of the reader's.
pub(super) type Attempt = Parsed<Option<Instruction>>;

fn others(mnemonic: &str, it: &mut Operands) -> Attempt {
    Ok(Some(match mnemonic {
        "NOP" => Instruction::Nothing,
        "HINT" | "HLT" => {
            it.immediate(0..=0xffff)?;
            it.rewrite("NOP");
            Instruction::Nothing
        }
        "ISB" | "DMB" | "DSB" => {
            let option = if mnemonic == "ISB" { "" } else { it.cursor.peek() };
            let tag = sets::barrier([mnemonic, option].join(".").trim_end_matches('.'));
            let tag = tag.ok_or_else(|| it.cursor.expected("an option such as `SY` or `ISHLD`"))?;
            if !option.is_empty() {
                it.cursor.take();
            }
            it.rewrite(tag.text.replace('.', " "));
            Instruction::Barrier(tag)
        }
        "MRS" => {
            let (general, system) = (it.sized(Size::Quad)?, it.system()?);
            Instruction::MoveSystem { system, general, to_system: false }
        }
        "MSR" => {
            let (system, general) = (it.system()?, it.sized(Size::Quad)?);
            Instruction::MoveSystem { system, general, to_system: true }
        }
        _ => return Ok(None),
    }))
}

fn jump(mnemonic: &str, it: &mut Operands) -> Attempt {
    Ok(Some(Instruction::Control(match mnemonic {
        "B" => Control::Jump(it.target()?),
        "BL" => Control::Call(it.target()?, it.names.next()),
        "RET" if it.cursor.is_empty() => Control::Return,
        "BR" | "RET" => Control::Indirect(it.sized(Size::Quad)?.register, None),
        "BLR" => Control::Indirect(it.sized(Size::Quad)?.register, Some(it.names.next())),
        "CBZ" | "CBNZ" | "TBZ" | "TBNZ" => {
            let register = it.any()?.register;
            let bit = mnemonic.starts_with('T').then(|| it.immediate(0..=63)).transpose()?;
            let (bit, zero) = (bit.map(|bit| bit as u8), !mnemonic.contains('N'));
            Control::IfZero { register, bit, zero, target: it.target()? }
        }
        _ => {
            let Some(condition) = mnemonic.strip_prefix("B.").and_then(Condition::named) else {
                return Ok(None);
            };
            it.rewrite(format_args!("B.{}", condition.name()));
            Control::IfFlags(condition, it.target()?)
        }
    })))
}

fn moves(mnemonic: &str, it: &mut Operands) -> Attempt {
    if !matches!(mnemonic, "MOV" | "MOVZ" | "MOVN" | "MOVK" | "ADR") {
        return Ok(None);
    }
    let result = it.any()?;
    let computation = match mnemonic {
        "MOV" if it.immediate_follows() => {
            Computation::Constant(result.size.mask(it.immediate(i64::MIN..=i64::MAX)?))
        }
        "MOV" => Computation::Move(it.sized(result.size)?),
        "ADR" => {
            it.rewrite(format_args!("ADDR {result}"));
            let target = it.target()?;
            Computation::Label(it.names.export(target))
        }
        _ => {
            let (bits, shift) = (it.immediate(0..=0xffff)?, it.left_shift()?);
            shift.inspect(|shift| it.write(format_args!(",,LSL #{shift}")));
            let shift = shift.unwrap_or(0);
            if shift % 16 != 0 || shift >= result.size.bits().into() {
                return Err(it
                    .cursor
                    .error(format!("`{mnemonic} {result}` cannot shift by {shift}")));
            }
            match mnemonic {
                "MOVZ" => Computation::Constant(bits << shift),
                "MOVN" => Computation::Constant(!(bits << shift)),
                _ => Computation::Insert { bits, shift },
            }
        }
    };
    Ok(Some(Instruction::Compute(result, computation)))
}

fn arithmetic(mnemonic: &str, it: &mut Operands) -> Attempt {
    let alias = ARITHMETIC_ALIASES.iter().find(|alias| alias.0 == mnemonic);
    let mnemonic = alias.map_or(mnemonic, |alias| alias.1);
    let Some(&(_, name, operation)) = ARITHMETIC.iter().find(|entry| entry.0 == mnemonic) else {
        return Ok(None);
    };
    let named = it.any()?;
    let (result, first) = match alias.map(|alias| alias.2) {
        Some(Omitted::Result) => (named.zero(), named),
        Some(Omitted::First) => (named, named.zero()),
        None => (named, it.sized(named.size)?),
    };
    it.text.clear();
    let last = it.last(result.size)?;
    let extended = matches!(last, Operand::Extended(..));
    if extended && !matches!(operation, Operation::Binary(Binary::Add | Binary::Subtract, _)) {
        return Err(it.cursor.error(format!("`{mnemonic}` cannot extend its operand")));
    }
    let start = match name {
        "SUBS" if result.is_zero() && !extended => format!("CMP {first}"),
        "ANDS" if result.is_zero() => format!("TST {first}"),
        "ORN" if first.is_zero() => format!("MVN {result}"),
        _ => format!("{name} {result},{first}"),
    };
    it.text.insert_str(0, &start);
    Ok(Some(Instruction::Compute(result, Computation::Arithmetic(operation, first, last))))
}

fn multiply(mnemonic: &str, it: &mut Operands) -> Attempt {
    let found = MULTIPLICATIONS.iter().find(|entry| entry.0 == mnemonic || entry.1 == mnemonic);
    let Some(&(_, short_name, combine, signed)) = found else { return Ok(None) };
    let result = if signed.is_some() { it.sized(Size::Quad)? } else { it.any()? };
    let size = if signed.is_some() { Size::Word } else { result.size };
    let factors = [it.sized(size)?, it.sized(size)?];
    let addend = if mnemonic == short_name { result.zero() } else { it.sized(result.size)? };
    if addend.is_zero() {
        it.rewrite(format_args!("{short_name} {result},{},{}", factors[0], factors[1]));
    }
    let signed = signed == Some(true);
    Ok(Some(Instruction::Compute(
        result,
        Computation::Multiply { factors, signed, combine, addend },
    )))
}

fn select(mnemonic: &str, it: &mut Operands) -> Attempt {
    let Some(&(_, change, sources)) = SELECTIONS.iter().find(|entry| entry.0 == mnemonic) else {
        return Ok(None);
    };
    let result = it.any()?;
    let then = if sources > 0 { it.sized(result.size)? } else { result.zero() };
    let otherwise = if sources > 1 { it.sized(result.size)? } else { then };
    let written = it.condition()?;
    let condition = if sources > 1 { written } else { written.inverse() };
    if sources <= 1 && written == Condition::GREATER_OR_EQUAL {
        let message = format!("as in herd7, `{mnemonic}` with `GE` tests `LE`");
        it.names.quirks.push(it.cursor.error(message));
    }
    let inverse = condition.inverse().name();
    match (change, then == otherwise, then.is_zero()) {
        (Change::Increment, true, true) => it.rewrite(format_args!("CSET {result},{inverse}")),
        (Change::Invert, true, true) => it.rewrite(format_args!("CSETM {result},{inverse}")),
        (Change::Increment, true, false) => {
            it.rewrite(format_args!("CINC {result},{then},{inverse}"))
        }
        _ => {}
    }
    Ok(Some(Instruction::Compute(
        result,
        Computation::Select { condition, then, otherwise, change },
    )))
}

fn bits(mnemonic: &str, it: &mut Operands) -> Attempt {
    let result = match mnemonic {
        "SXTW" | "REV32" | "REV64" => it.sized(Size::Quad)?,
        "RBIT" | "ABS" | "REV" | "REV16" | "EXTR" | "UBFM" | "SBFM" => it.any()?,
        _ => return Ok(None),
    };
    let (size, places) = (result.size, 0..=i64::from(result.size.bits()) - 1);
    let source = it.sized(if mnemonic == "SXTW" { Size::Word } else { size })?;
    let computation = match mnemonic {
        "SXTW" => Computation::Unary(Unary::SignExtend(Size::Word), source),
        "RBIT" => Computation::Unary(Unary::ReverseBits(size), source),
        "ABS" => Computation::Unary(Unary::Absolute, source),
        "REV16" => Computation::Unary(Unary::ReverseBytes(Size::Half), source),
        "REV32" => Computation::Unary(Unary::ReverseBytes(Size::Word), source),
        "REV" | "REV64" => {
            it.rewrite(format_args!("REV {result},{source}"));
            Computation::Unary(Unary::ReverseBytes(size), source)
        }
        "EXTR" => Computation::Extract {
            high: source,
            low: it.sized(size)?,
            shift: it.immediate(places)?,
        },
        _ => {
            let [to, from] = [result, source].map(|operand| Reg::wide(operand.register));
            it.rewrite(format_args!("{mnemonic} {to},{from}"));
            let (rotation, top) = (it.immediate(places.clone())?, it.immediate(places)?);
            Computation::Bitfield { source, rotation, top, signed: mnemonic == "SBFM" }
        }
    };
    Ok(Some(Instruction::Compute(result, computation)))
}
