//! Both dialects of x86, as x86-64 in the syntax of the GNU assembler.
//!
//! A jump gets the condition that the model gives it, which for `jlt`, `js` and `jns` is not the
//! processor's.

use super::{ARITHMETIC, Action, Condition, Instruction, Memory, Operand, Part, Place};
use super::{STEPS, ZERO_FLAG};
use crate::executable::{Piece, RegisterId, Width};
use crate::machine::Register;
use crate::machine::assembly::Export;
use crate::{Binary, Size};

type Pieces = Result<Vec<Piece>, String>;

fn text(text: impl Into<String>) -> Piece {
    Piece::Text(text.into())
}

struct Writer<'a> {
    export: &'a Export<'a>,
    /// The size of the dialect's registers.
    word: Size,
    size: Size,
}

pub(super) fn instruction(instruction: &Instruction, word: Size, export: &Export) -> Pieces {
    let jump = |name: &str, target| Ok(vec![text(format!("{name} ")), Piece::Target(target)]);
    let stem = |table: &[(&'static str, Binary)], wanted| {
        table.iter().find(|row| row.1 == wanted).map_or("", |row| row.0)
    };
    let placed = |place: &Place| Some(Operand::Place(place.clone()));
    let (name, from, to) = match &instruction.action {
        Action::Nothing => return Ok(vec![text("nop")]),
        Action::Fence(name) => return Ok(vec![text(name.to_lowercase())]),
        Action::Return { to_label: false } => return jump("jmp", export.end),
        Action::Return { .. } => return Err("it jumps to an address in a register".into()),
        Action::Jump(target) => return jump("jmp", export.target(*target)?),
        Action::Branch(condition, target) => {
            return jump(branch(*condition), export.target(*target)?);
        }
        Action::MoveIfCarry { .. } | Action::SetIfNoCarry(_) => {
            return Err("models do not follow the carry flag".into());
        }
        Action::CompareExchange { .. } if !instruction.locked => {
            return Err(
                "without `lock`, a processor writes when it fails, and models do not".into()
            );
        }
        Action::Compute(Binary::ShiftLeft, _, Operand::Place(_)) => {
            return Err("its count is not a number".into());
        }
        Action::Move { to, from } => ("mov", Some(from.clone()), to),
        Action::MoveNonTemporal { to, from } => ("movnti", placed(from), to),
        Action::Compute(operation, to, from) => {
            (stem(ARITHMETIC, *operation), Some(from.clone()), to)
        }
        Action::Step(operation, to) => (stem(STEPS, *operation), None, to),
        Action::Compare(left, right) => ("cmp", Some(right.clone()), left),
        Action::Exchange { first, second, .. } => ("xchg", placed(first), second),
        Action::CompareExchange { place, new, .. } => ("cmpxchg", placed(new), place),
    };
    let writer = Writer { export, word, size: size(instruction, word, from.as_ref(), to)? };
    let lock = if instruction.locked && matches!(to, Place::Memory(_)) { "lock " } else { "" };
    let suffix = ["b", "w", "l", "q"][writer.size as usize];
    let mut pieces = vec![text(format!("{lock}{name}{suffix} "))];
    if let Some(from) = &from {
        let takes_any = name == "mov" && matches!(to, Place::Register(..));
        pieces.extend(writer.operand(from, takes_any)?.into_iter().chain([text(",")]));
    }
    pieces.extend(writer.place(to)?);
    Ok(pieces)
}

fn branch(condition: Condition) -> &'static str {
    match condition {
        Condition::Flag(ZERO_FLAG, true) => "je",
        Condition::Flag(ZERO_FLAG, false) => "jne",
        Condition::Flag(_, true) => "jg",
        Condition::ZeroOrSign(true) => "jge",
        Condition::Flag(_, false) | Condition::ZeroOrSign(false) => "jle",
    }
}

fn size(it: &Instruction, word: Size, from: Option<&Operand>, to: &Place) -> Result<Size, String> {
    let reads_memory = matches!(from, Some(Operand::Place(Place::Memory(_))));
    match (it.size, to) {
        (_, Place::Memory(_)) if reads_memory => Err("it has two operands in memory".into()),
        (Some(size), _) if word == Size::Word && size != word => {
            Err("only `X86_64` tests have sizes other than 32 bits".into())
        }
        (None, Place::Register(_, part)) if !reads_memory => Ok(match part {
            Part::Whole => word,
            Part::Low(size) => *size,
            Part::HighByte => Size::Byte,
        }),
        _ => Ok(it.access_size()),
    }
}

impl Writer<'_> {
    /// Only a move to a register `takes_any` number of 64 bits.
    fn operand(&self, operand: &Operand, takes_any: bool) -> Pieces {
        match operand {
            Operand::Place(place) => self.place(place),
            Operand::Number(number) => match self.size.sign_extend(*number) {
                number if takes_any || i32::try_from(number).is_ok() => {
                    Ok(vec![text(format!("${number}"))])
                }
                _ => Err(format!("{number} does not fit in 32 bits")),
            },
        }
    }

    fn place(&self, place: &Place) -> Pieces {
        let whole =
            |it: Register| Ok::<_, String>(Piece::Register(self.id(it)?, Width::Low(Size::Quad)));
        Ok(match *place {
            Place::Register(register, part) => {
                let width = match part {
                    Part::HighByte if self.size == Size::Byte => Width::HighByte,
                    Part::Whole if self.size >= Size::Word => Width::Low(self.size),
                    Part::Low(size) if size == self.size => Width::Low(size),
                    _ => return Err("a register of it has another size than the access".into()),
                };
                vec![Piece::Register(self.id(register)?, width)]
            }
            Place::Memory(Memory::Variable(ref name)) => {
                vec![Piece::Variable(self.export.program.variable(name))]
            }
            Place::Memory(Memory::Computed { base, .. }) if self.word == Size::Word => {
                vec![Piece::Indirect(self.id(base)?)]
            }
            Place::Memory(Memory::Computed { base, offset, index }) => {
                let mut pieces = vec![text(format!("{offset}(")), whole(base)?];
                if let Some((index, scale)) = index {
                    pieces.extend([text(","), whole(index)?, text(format!(",{scale}"))]);
                }
                pieces.push(text(")"));
                pieces
            }
        })
    }

    fn id(&self, register: Register) -> Result<RegisterId, String> {
        (self.export.general)(register).ok_or_else(|| "it names no general register".into())
    }
}
