//! AArch64 for the GNU assembler, from the text that is hashed.

use super::instruction::{Addressing, Change, Computation, Control, Instruction, Transfer};
use super::register::{self, LINK, Reg, X0};
use crate::Size;
use crate::executable::{Piece, RegisterId, Width, spelled};
use crate::machine::Register;
use crate::machine::assembly::Export;

pub(super) fn general(register: Register) -> Option<RegisterId> {
    (X0..=LINK).contains(&register).then(|| RegisterId((register.0 - X0.0).into()))
}

pub(super) fn instruction(
    instruction: &Instruction,
    export: &Export,
) -> Result<Vec<Piece>, String> {
    // The hash keeps a few spellings that no assembler takes.
    let mut text = export.text.replace("]#", "],#").replace(",,", ",");
    let target = match instruction {
        Instruction::Control(Control::Return) => {
            return Ok(vec![Piece::Text("B ".into()), Piece::Target(export.end)]);
        }
        Instruction::Control(
            Control::Jump(target) | Control::IfFlags(_, target) | Control::IfZero { target, .. },
        ) => Some(export.target(*target)?),
        Instruction::Control(_) | Instruction::Compute(_, Computation::Label(_)) => {
            return Err("it puts the address of code in a register, or takes it from one".into());
        }
        Instruction::MoveSystem { .. } => return Err("it names a system register".into()),
        Instruction::Compute(result, Computation::Bitfield { source, rotation, top, signed }) => {
            let name = if *signed { "SBFM" } else { "UBFM" };
            text = format!("{name} {result},{source},#{rotation},#{top}");
            None
        }
        Instruction::Compute(
            result,
            Computation::Select { condition, then, otherwise, change },
        ) => {
            let name = match change {
                Change::None => "CSEL",
                Change::Increment => "CSINC",
                Change::Invert => "CSINV",
                Change::Negate => "CSNEG",
            };
            text = format!("{name} {result},{then},{otherwise},{}", condition.name());
            None
        }
        Instruction::Load(transfer) | Instruction::Store(transfer) => {
            text = with_true_sizes(&text, transfer);
            None
        }
        _ => None,
    };
    if text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == "SP") {
        return Err("it names the stack pointer".into());
    }
    Ok(spelled(&text, target, |word| {
        let found = register::general(word)?;
        Some(Piece::Register(general(found.register)?, Width::Low(found.size)))
    }))
}

/// The hash has the wrong size for the first register of some loads, and a test may name an index
/// that is extended by its whole register.
fn with_true_sizes(text: &str, transfer: &Transfer) -> String {
    let size = transfer.signed.unwrap_or(transfer.size.max(Size::Word));
    let first = Reg { register: transfer.registers.0, size };
    let (mnemonic, rest) = (text.split(' ').next(), text.split_once(',').map(|it| it.1));
    let text = format!("{} {first},{}", mnemonic.unwrap_or(""), rest.unwrap_or(""));
    let Addressing::Indexed(index, Some(_), _) = transfer.addressing else { return text };
    let [wide, narrow] = [Size::Quad, Size::Word].map(|size| Reg { register: index, size });
    let narrowed =
        |text: String, it| text.replace(&format!(",{wide},{it}"), &format!(",{narrow},{it}"));
    ["UXTW", "SXTW"].into_iter().fold(text, narrowed)
}
