//! From mnemonics to instructions: loads, stores and atomic updates.

use super::instruction::{Addressing, Atomic, Instruction, Registers, Transfer};
use super::operands::{Operands, Parsed};
use super::parse::Attempt;
use super::register::{Reg, ZERO};
use super::sets::{ACQUIRE, ACQUIRE_PC, ATOMIC_ACQUIRE, ATOMIC_READ, ATOMIC_RELEASE, ATOMIC_WRITE};
use super::sets::{READ_NON_TEMPORAL, RELEASE, WRITE_NON_TEMPORAL};
use crate::machine::Tag;
use crate::{Binary, Size};

/// The addressing modes of an instruction.
#[derive(Clone, Copy, PartialEq)]
enum Modes {
    All,
    /// All but a second register.
    Immediate,
    Offset,
    /// The base alone, or a push or a pop of the whole pair. The accesses are ordered.
    Ordered,
    Base,
}

#[derive(Clone, Copy, PartialEq)]
enum Moves {
    /// One register. A `B` or an `H` after the mnemonic gives the size.
    One,
    /// One, sign-extended from this size.
    Signed(Size),
    Pair,
    SignedPair,
}

const TRANSFERS: &[(&str, Moves, Modes, Tag)] = &[
    ("LDR", Moves::One, Modes::All, Tag::READ),
    ("STR", Moves::One, Modes::All, Tag::WRITE),
    ("LDRSB", Moves::Signed(Size::Byte), Modes::All, Tag::READ),
    ("LDRSH", Moves::Signed(Size::Half), Modes::All, Tag::READ),
    ("LDRSW", Moves::Signed(Size::Word), Modes::All, Tag::READ),
    ("LDUR", Moves::One, Modes::Offset, Tag::READ),
    ("LDAR", Moves::One, Modes::Base, ACQUIRE),
    ("LDAPR", Moves::One, Modes::Base, ACQUIRE_PC),
    ("STLR", Moves::One, Modes::Base, RELEASE),
    ("LDXR", Moves::One, Modes::Base, ATOMIC_READ),
    ("LDAXR", Moves::One, Modes::Base, ATOMIC_ACQUIRE),
    ("STXR", Moves::One, Modes::Base, ATOMIC_WRITE),
    ("STLXR", Moves::One, Modes::Base, ATOMIC_RELEASE),
    ("LDP", Moves::Pair, Modes::Immediate, Tag::READ),
    ("STP", Moves::Pair, Modes::Immediate, Tag::WRITE),
    ("LDPSW", Moves::SignedPair, Modes::Immediate, Tag::READ),
    ("LDNP", Moves::Pair, Modes::Immediate, READ_NON_TEMPORAL),
    ("STNP", Moves::Pair, Modes::Immediate, WRITE_NON_TEMPORAL),
    ("LDIAPP", Moves::Pair, Modes::Ordered, ACQUIRE_PC),
    ("STILP", Moves::Pair, Modes::Ordered, RELEASE),
    ("LDXP", Moves::Pair, Modes::Base, ATOMIC_READ),
    ("LDAXP", Moves::Pair, Modes::Base, ATOMIC_ACQUIRE),
    ("STXP", Moves::Pair, Modes::Base, ATOMIC_WRITE),
    ("STLXP", Moves::Pair, Modes::Base, ATOMIC_RELEASE),
];

/// What follows `LD` or `ST`.
const UPDATES: [(&str, Binary); 8] = [
    ("ADD", Binary::Add),
    ("EOR", Binary::Xor),
    ("SET", Binary::Or),
    ("CLR", Binary::AndNot),
    ("SMAX", Binary::Maximum),
    ("SMIN", Binary::Minimum),
    ("UMAX", Binary::UnsignedMaximum),
    ("UMIN", Binary::UnsignedMinimum),
];

/// A mnemonic without its `B` or `H`, and the size that this gives.
fn split_size(mnemonic: &str) -> (&str, Option<Size>) {
    match mnemonic.split_at(mnemonic.len() - 1) {
        (stem, "B") => (stem, Some(Size::Byte)),
        (stem, "H") => (stem, Some(Size::Half)),
        _ => (mnemonic, None),
    }
}

/// The register that is moved, which is a W register if the mnemonic has a size.
fn data_register(it: &mut Operands, size: Option<Size>) -> Parsed<Reg> {
    if size.is_some() { it.sized(Size::Word) } else { it.any() }
}

pub(super) fn transfer(mnemonic: &str, it: &mut Operands) -> Attempt {
    let (stem, suffix) = split_size(mnemonic);
    let found =
        TRANSFERS.iter().find(|it| it.0 == if it.1 == Moves::One { stem } else { mnemonic });
    let Some(&(name, moves, modes, tag)) = found else { return Ok(None) };
    let (loads, suffix) = (name.starts_with("LD"), suffix.filter(|_| moves == Moves::One));
    let status = (tag.atomic && !loads).then(|| it.sized(Size::Word)).transpose()?;
    let first = data_register(it, suffix)?;
    let (size, signed) = match moves {
        Moves::One | Moves::Pair => (suffix.unwrap_or(first.size), None),
        Moves::Signed(size) => (size, Some(first.size)),
        Moves::SignedPair => (Size::Word, Some(first.size)),
    };
    let is_pair = matches!(moves, Moves::Pair | Moves::SignedPair);
    if is_pair && loads && tag.atomic {
        it.rewrite(format_args!("{mnemonic} {}", first.with_size(Size::Word)));
    } else if modes == Modes::Offset {
        it.rewrite(format_args!("{mnemonic} {}", first.with_size(Size::Quad)));
    }
    let second = is_pair.then(|| it.sized(first.size)).transpose()?;
    let bracket = it.text.len() + 1;
    let (base, addressing) = it.address()?;
    if modes == Modes::Offset || is_pair && matches!(addressing, Addressing::PostIndex(_)) {
        it.text.insert(bracket, ' ');
    }
    if !allows(modes, addressing, loads, size) {
        return Err(it.cursor.error(format!("`{mnemonic}` does not have this addressing mode")));
    }
    // herd7 leaves these loads out when it looks for the size into which to split accesses.
    let uncounted = loads && modes == Modes::Base && !is_pair && suffix.is_none();
    if !uncounted {
        it.names.access(size);
    }
    let registers = Registers(first.register, second.map(|second| second.register));
    let ordered = modes == Modes::Ordered;
    let transfer = Transfer { registers, size, signed, base, addressing, tag, ordered };
    Ok(Some(match status {
        Some(status) => Instruction::StoreExclusive(status.register, transfer),
        None if loads => Instruction::Load(transfer),
        None => Instruction::Store(transfer),
    }))
}

fn allows(modes: Modes, addressing: Addressing, loads: bool, size: Size) -> bool {
    let pair = 2 * i64::from(size.bytes());
    match (modes, addressing) {
        (Modes::All, _) | (_, Addressing::Offset(0)) | (Modes::Offset, Addressing::Offset(_)) => {
            true
        }
        (Modes::Immediate, _) => !matches!(addressing, Addressing::Indexed(..)),
        (Modes::Ordered, Addressing::PostIndex(offset)) => loads && offset == pair,
        (Modes::Ordered, Addressing::PreIndex(offset)) => !loads && offset == -pair,
        _ => false,
    }
}

pub(super) fn atomic(mnemonic: &str, it: &mut Operands) -> Attempt {
    let (stem, suffix) = split_size(mnemonic);
    let (stem, release) = stem.strip_suffix('L').map_or((stem, false), |stem| (stem, true));
    let (stem, acquire) = stem.strip_suffix('A').map_or((stem, false), |stem| (stem, true));
    let update = stem.get(2..).and_then(|name| UPDATES.iter().find(|entry| entry.0 == name));
    let operation = update.map(|entry| entry.1);
    let count = match stem {
        "CAS" | "SWP" => 2,
        "CASP" if suffix.is_none() => 4,
        _ if update.is_some() && stem.starts_with("LD") => 2,
        _ if update.is_some() && stem.starts_with("ST") && !acquire => 1,
        _ => return Ok(None),
    };
    let first = data_register(it, suffix)?;
    let mut others = [ZERO; 3];
    for other in &mut others[..count - 1] {
        *other = it.sized(first.size)?.register;
    }
    let access = Atomic { base: it.base()?, size: suffix.unwrap_or(first.size), acquire, release };
    it.names.access(access.size);
    let (first, [second, third, fourth]) = (first.register, others);
    let (expected, new) = match stem {
        "CAS" => (Registers(first, None), Registers(second, None)),
        "CASP" => (Registers(first, Some(second)), Registers(third, Some(fourth))),
        _ => {
            return Ok(Some(Instruction::Update {
                operation,
                operand: first,
                result: second,
                access,
            }));
        }
    };
    Ok(Some(Instruction::CompareAndSwap { expected, new, access }))
}
