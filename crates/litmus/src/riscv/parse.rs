//! RISC-V's syntax, and the normal form in which herd7 hashes it.

use super::{FENCES, Instruction, Memory, Operand, Order, RiscV, ZERO};
use crate::format::Cursor;
use crate::machine::Register;
use crate::machine::assembly::{Dialect, Names};
use crate::machine::mnemonic::{Refused, row, unknown};
use crate::{Binary, Size};
use source::Diagnostic;

type Parsed = Result<(Instruction, String), Diagnostic>;

const ON_REGISTERS: &[(&str, Binary)] = &[
    ("add", Binary::Add),
    ("sub", Binary::Subtract),
    ("and", Binary::And),
    ("or", Binary::Or),
    ("xor", Binary::Xor),
    ("slt", Binary::Less),
    ("sltu", Binary::UnsignedLess),
    ("sll", Binary::ShiftLeft),
    ("srl", Binary::ShiftRight),
    ("sra", Binary::ShiftRightSigned),
    ("addw", Binary::Add),
    ("subw", Binary::Subtract),
    ("sllw", Binary::ShiftLeft),
];

const ON_NUMBERS: &[(&str, Binary)] = &[
    ("addi", Binary::Add),
    ("andi", Binary::And),
    ("ori", Binary::Or),
    ("xori", Binary::Xor),
    ("slti", Binary::Less),
    ("sltiu", Binary::UnsignedLess),
    ("slli", Binary::ShiftLeft),
    ("srli", Binary::ShiftRight),
    ("srai", Binary::ShiftRightSigned),
    ("addiw", Binary::Add),
    ("slliw", Binary::ShiftLeft),
];

const BRANCHES: &[(&str, (Binary, bool))] = &[
    ("beq", (Binary::Equal, true)),
    ("bne", (Binary::NotEqual, true)),
    ("blt", (Binary::Less, true)),
    ("bge", (Binary::GreaterOrEqual, true)),
    ("bltu", (Binary::UnsignedLess, true)),
    ("bgeu", (Binary::UnsignedLess, false)),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Load,
    Store,
    LoadReserved,
    StoreConditional,
    Atomic(Option<Binary>),
}

const PLAIN_ACCESSES: &[(&str, (Form, Size))] = &[
    ("lw", (Form::Load, Size::Word)),
    ("sw", (Form::Store, Size::Word)),
    ("ld", (Form::Load, Size::Quad)),
    ("sd", (Form::Store, Size::Quad)),
    ("lh", (Form::Load, Size::Half)),
    ("sh", (Form::Store, Size::Half)),
    ("lb", (Form::Load, Size::Byte)),
    ("sb", (Form::Store, Size::Byte)),
    ("lwu", (Form::Load, Size::Word)),
    ("lhu", (Form::Load, Size::Half)),
    ("lbu", (Form::Load, Size::Byte)),
];

/// These take `.w` or `.d`.
const ATOMIC_ACCESSES: &[(&str, Form)] = &[
    ("lr", Form::LoadReserved),
    ("sc", Form::StoreConditional),
    ("amoswap", Form::Atomic(None)),
    ("amoadd", Form::Atomic(Some(Binary::Add))),
    ("amoand", Form::Atomic(Some(Binary::And))),
    ("amoor", Form::Atomic(Some(Binary::Or))),
    ("amoxor", Form::Atomic(Some(Binary::Xor))),
    ("amomax", Form::Atomic(Some(Binary::Maximum))),
    ("amomin", Form::Atomic(Some(Binary::Minimum))),
    ("amomaxu", Form::Atomic(Some(Binary::UnsignedMaximum))),
    ("amominu", Form::Atomic(Some(Binary::UnsignedMinimum))),
];

/// The first suffix of each order is the one that is hashed.
const ORDERS: &[(&str, Order)] = &[
    (".aqrl", Order::AcquireRelease),
    (".aq.rl", Order::AcquireRelease),
    (".aq", Order::Acquire),
    (".rl", Order::Release),
    ("", Order::Relaxed),
];

/// Places in [`FENCES`]. Input and output count as memory.
const FENCED: &[(&str, usize)] =
    &[("r", 0), ("ir", 0), ("w", 1), ("ow", 1), ("rw", 2), ("iorw", 2)];

const REFUSED: &Refused = &[
    ("vector instructions", &["v*"]),
    ("virtual memory", &["sfence.*", "sinval.*", "hfence.*", "hinval.*"]),
    ("cache maintenance", &["cbo.*", "prefetch.*"]),
    ("control and status registers", &["csr*"]),
    ("calls and computed jumps", &["auipc", "jal", "jalr", "jr"]),
    ("right shifts of 32 bits", &["srlw", "sraw", "srliw", "sraiw"]),
];

pub(super) fn instruction(cell: &mut Cursor, names: &mut Names) -> Parsed {
    let written = cell.word("an instruction")?;
    let name = &*written.to_ascii_lowercase();
    if let Some(mnemonic) = AccessMnemonic::split(name) {
        return access(cell, names, mnemonic);
    } else if let Some(operation) = row(ON_NUMBERS, name) {
        let (to, left) = (register(cell)?, cell.next_operand(register)?);
        return Ok(with_number(name, operation, to, left, cell.next_operand(Cursor::integer)?));
    } else if let Some(operation) = row(ON_REGISTERS, name) {
        let (to, left) = (register(cell)?, cell.next_operand(register)?);
        let right = cell.next_operand(register)?;
        let text = format!("{name} x{},x{},x{}", to.0, left.0, right.0);
        let right = Operand::Register(right);
        return Ok((Instruction::Compute { operation, to, left, right }, text));
    } else if let Some((comparison, taken_if)) = row(BRANCHES, name) {
        let (left, right) = (register(cell)?, cell.next_operand(register)?);
        let (target, label) = cell.next_operand(|cell| names.label(cell))?;
        let text = format!("{name} x{},x{},{label}", left.0, right.0);
        return Ok((Instruction::Branch { comparison, taken_if, left, right, target }, text));
    }
    Ok(match name {
        "nop" => (Instruction::Nothing, name.into()),
        "ret" => (Instruction::Return, name.into()),
        "fence" => fence(cell)?,
        "fence.i" => (Instruction::Fence("Fence.i"), name.into()),
        "fence.tso" => (Instruction::Fence("Fence.tso"), name.into()),
        "j" => {
            let (target, label) = names.label(cell)?;
            (Instruction::Jump(target), format!("j {label}"))
        }
        "li" => {
            let (to, number) = (register(cell)?, cell.next_operand(Cursor::integer)?);
            with_number("ori", Binary::Or, to, ZERO, number)
        }
        "mv" => with_number("addi", Binary::Add, register(cell)?, cell.next_operand(register)?, 0),
        "lui" => {
            let (to, upper) = (register(cell)?, cell.next_operand(Cursor::integer)?);
            (Instruction::Constant { to, value: upper << 12 }, format!("lui x{},{upper}", to.0))
        }
        "sext.w" => {
            let (to, from) = (register(cell)?, cell.next_operand(register)?);
            (Instruction::ExtendWord { to, from }, format!("sext.w x{},x{}", to.0, from.0))
        }
        "la" => {
            let to = register(cell)?;
            let (target, label) = cell.next_operand(|cell| names.label(cell))?;
            names.export(target);
            (Instruction::AddressOfCode { to, target }, format!("la x{},{label}", to.0))
        }
        _ => return Err(unknown(cell, written, "RISC-V", REFUSED)),
    })
}

fn register(cell: &mut Cursor) -> Result<Register, Diagnostic> {
    cell.known("a register", RiscV::register)
}

fn with_number(
    name: &str,
    operation: Binary,
    to: Register,
    left: Register,
    number: i64,
) -> (Instruction, String) {
    if (name, number) == ("addi", 0) {
        return (Instruction::Move { to, from: left }, format!("mv x{},x{}", to.0, left.0));
    }
    let indent = if name == "xori" { " " } else { "" };
    let text = format!("{indent}{name} x{},x{},{number}", to.0, left.0);
    (Instruction::Compute { operation, to, left, right: Operand::Number(number) }, text)
}

fn fence(cell: &mut Cursor) -> Parsed {
    if cell.is_empty() {
        return Ok((Instruction::Fence("Fence.rw.rw"), "fence rw,rw".into()));
    }
    let side = |cell: &mut Cursor| {
        let named = |word: &str| FENCED.iter().find(|side| side.0 == word);
        cell.known("`r`, `w`, `rw`, `ir`, `ow` or `iorw`", named)
    };
    let (before, after) = (side(cell)?, cell.next_operand(side)?);
    Ok((Instruction::Fence(FENCES[before.1][after.1]), format!("fence {},{}", before.0, after.0)))
}

struct AccessMnemonic<'a> {
    /// All but the order.
    stem: &'a str,
    form: Form,
    size: Size,
    order: Order,
}

impl<'a> AccessMnemonic<'a> {
    fn split(name: &'a str) -> Option<Self> {
        let (stem, order) = ORDERS.iter().find_map(|it| Some((name.strip_suffix(it.0)?, it.1)))?;
        let (form, size) = match stem.split_once('.') {
            None => row(PLAIN_ACCESSES, stem)?,
            Some((operation, "w")) => (row(ATOMIC_ACCESSES, operation)?, Size::Word),
            Some((operation, "d")) => (row(ATOMIC_ACCESSES, operation)?, Size::Quad),
            Some(_) => return None,
        };
        // A lone `rl` on a read or `aq` on a write promises nothing, and only `lr` and `sc` have one.
        let order = match (form, order) {
            (Form::Load, Order::Release) | (Form::Store, Order::Acquire) => return None,
            (Form::LoadReserved, Order::Release) => Order::Relaxed,
            (Form::StoreConditional, Order::Acquire) => Order::Relaxed,
            _ => order,
        };
        Some(AccessMnemonic { stem, form, size, order })
    }
}

fn access(cell: &mut Cursor, names: &mut Names, mnemonic: AccessMnemonic) -> Parsed {
    let AccessMnemonic { stem, form, size, order } = mnemonic;
    names.access(size);
    let first = register(cell)?;
    let has_two = matches!(form, Form::StoreConditional | Form::Atomic(_));
    let from = if has_two { cell.next_operand(register)? } else { first };
    cell.expect(",")?;
    let offset = if cell.at_integer() { cell.integer()? } else { 0 };
    if offset != 0 && !matches!(form, Form::Load | Form::Store) {
        return Err(cell.error(format!("the offset of `{stem}` must be 0")));
    }
    cell.expect("(")?;
    let base = register(cell)?;
    cell.expect(")")?;

    let suffix = ORDERS.iter().find(|it| it.1 == order).map_or("", |it| it.0);
    let (a, b, c) = (first.0, from.0, base.0);
    let text = match form {
        Form::Atomic(_) => format!("{stem}{suffix} x{a},x{b},(x{c})"),
        Form::StoreConditional => format!("{stem}{suffix} x{a},x{b},0(x{c})"),
        _ => format!("{stem}{suffix} x{a},{offset}(x{c})"),
    };
    let memory = Memory { base, offset, size, order };
    let instruction = match form {
        Form::Load => Instruction::Load { to: first, memory },
        Form::Store => Instruction::Store { from, memory },
        Form::LoadReserved => Instruction::LoadReserved { to: first, memory },
        Form::StoreConditional => Instruction::StoreConditional { status: first, from, memory },
        Form::Atomic(operation) => Instruction::Atomic { operation, to: first, from, memory },
    };
    Ok((instruction, text))
}
