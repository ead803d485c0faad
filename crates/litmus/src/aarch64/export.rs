//! AArch64 for the GNU assembler, from the text that is hashed.

use super::instruction::{Computation, Control, Instruction};
use super::register::{self, LINK, X0};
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
