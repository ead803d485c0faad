//! x86 in Intel's syntax, and x86-64 in AT&T's. They share their instructions.
//!
//! As in herd7, the flags are simpler than a processor's: ZF says that the operands are equal, SF
//! that the first is greater, and no instruction sets CF. A jump makes no `ctrl` dependency.

mod att;
mod export;
mod intel;
mod memory_types;
mod step;

pub(crate) use att::X86_64;
pub(crate) use intel::X86;

use crate::format::Cursor;
use crate::machine::Register;
use crate::machine::assembly::{Names, Target};
use crate::machine::mnemonic::Refused;
use crate::{Binary, Size};
use source::Diagnostic;

/// The flags come after the registers of both dialects.
const ZERO_FLAG: Register = Register(18);
const SIGN_FLAG: Register = Register(19);
const CARRY_FLAG: Register = Register(20);

const ARITHMETIC: &[(&str, Binary)] = &[
    ("add", Binary::Add),
    ("xor", Binary::Xor),
    ("or", Binary::Or),
    ("and", Binary::And),
    ("shl", Binary::ShiftLeft),
];

const STEPS: &[(&str, Binary)] = &[("inc", Binary::Add), ("dec", Binary::Subtract)];

/// With the name of the set.
const FENCES: &[(&str, &str)] = &[("mfence", "MFENCE"), ("sfence", "SFENCE"), ("lfence", "LFENCE")];

const REFUSED: &Refused = &[
    ("vector instructions", &["v*", "movd", "movdq*", "movntdq*", "movap*", "movup*", "movss"]),
    ("virtual memory", &["invlpg*", "invpcid"]),
    ("cache maintenance", &["clflush*", "clwb", "cldemote", "prefetch*", "wbinvd", "invd"]),
    ("string instructions", &["movsb", "movsw", "movsd", "movsq", "stos*", "rep*"]),
    ("accesses of 80 bits", &["movt"]),
];

/// The bits of a register that a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Whole,
    Low(Size),
    /// Bits 8 to 15.
    HighByte,
}

#[derive(Clone, Debug)]
pub(crate) enum Memory {
    Variable(String),
    /// A register and a number of bytes, with a second register and its scale or without.
    Computed {
        base: Register,
        offset: i64,
        index: Option<(Register, i64)>,
    },
}

/// What can be read and written.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    Register(Register, Part),
    Memory(Memory),
}

#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Place(Place),
    Number(i64),
}

/// When a conditional jump is taken.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Condition {
    /// The flag is set, or else it is clear.
    Flag(Register, bool),
    /// ZF is set, or SF is as given.
    ZeroOrSign(bool),
}

#[derive(Debug)]
pub(crate) enum Action {
    Nothing,
    /// To the address in the instruction pointer if a register can hold a label, or out of the test.
    Return {
        to_label: bool,
    },
    Move {
        to: Place,
        from: Operand,
    },
    MoveNonTemporal {
        to: Place,
        from: Place,
    },
    MoveIfCarry {
        to: Place,
        from: Operand,
    },
    SetIfNoCarry(Place),
    Compute(Binary, Place, Operand),
    /// Adds or subtracts 1, and leaves CF alone.
    Step(Binary, Place),
    Compare(Place, Operand),
    /// Atomic, also without `lock`. Its write is in `AMO` unless it is spelled `uxch`.
    Exchange {
        first: Place,
        second: Place,
        in_amo: bool,
    },
    CompareExchange {
        place: Place,
        accumulator: Place,
        new: Place,
    },
    Jump(Target),
    Branch(Condition, Target),
    /// With the name of its set.
    Fence(&'static str),
}

#[derive(Debug)]
pub(crate) struct Instruction {
    action: Action,
    /// The size that the mnemonic gives, if it gives one.
    size: Option<Size>,
    locked: bool,
}

impl Instruction {
    /// The size of its accesses to memory.
    fn access_size(&self) -> Size {
        self.size.unwrap_or(Size::Word)
    }
}

type Parsed = Result<(Instruction, String), Diagnostic>;

fn is_lock(word: &str) -> bool {
    word.eq_ignore_ascii_case("lock")
}

/// Reads an instruction with `unlocked`, after a `lock` or none. `prefix` is how that is hashed.
fn with_prefix(
    cell: &mut Cursor,
    names: &mut Names,
    prefix: &str,
    unlocked: fn(&mut Cursor, &mut Names) -> Parsed,
) -> Parsed {
    if !is_lock(cell.peek()) {
        return unlocked(cell, names);
    }
    cell.take();
    let mnemonic = cell.peek();
    let (instruction, text) = unlocked(cell, names)?;
    match instruction.action {
        Action::Compute(operation, ..) if operation != Binary::ShiftLeft => {}
        Action::Step(..) | Action::Exchange { .. } | Action::CompareExchange { .. } => {}
        _ => return Err(cell.error(format!("`{mnemonic}` cannot have the prefix `lock`"))),
    }
    Ok((Instruction { locked: true, ..instruction }, prefix.to_string() + &text))
}

/// Takes `(` or `[`, and gives the bracket that closes it.
fn open_bracket(cell: &mut Cursor) -> Option<&'static str> {
    [("(", ")"), ("[", "]")].into_iter().find_map(|(open, close)| cell.eat(open).then_some(close))
}

fn variable(cell: &mut Cursor, names: &mut Names) -> Result<Memory, Diagnostic> {
    let name = cell.word("a register or a variable")?;
    names.variable(name);
    Ok(Memory::Variable(name.into()))
}
