//! RISC-V for the GNU assembler, from the text that is hashed.
//!
//! RV64GC has no order on plain loads and stores, so those get fences, which order no less.

use super::{Instruction, Operand, Order, RESERVATION, RiscV, ZERO};
use crate::executable::{Piece, RegisterId, Width, spelled};
use crate::machine::Register;
use crate::machine::assembly::{Dialect, Export};
use crate::{Binary, Size};

pub(super) fn general(register: Register) -> Option<RegisterId> {
    (ZERO < register && register < RESERVATION).then_some(RegisterId(register.0.into()))
}

pub(super) fn instruction(
    instruction: &Instruction,
    export: &Export,
) -> Result<Vec<Piece>, String> {
    let written = export.text.trim();
    let (text, target) = match *instruction {
        Instruction::Return => ("j end".into(), Some(export.end)),
        Instruction::AddressOfCode { .. } => {
            return Err("it puts the address of code in a register".into());
        }
        Instruction::Jump(target) | Instruction::Branch { target, .. } => {
            (written.into(), Some(export.target(target)?))
        }
        Instruction::Compute {
            operation: Binary::Or,
            to,
            left: ZERO,
            right: Operand::Number(it),
        } => (format!("li x{},{it}", to.0), None),
        Instruction::Load { memory, .. } | Instruction::Store { memory, .. } => {
            let plain = written.replace(".aqrl", "").replace(".aq", "").replace(".rl", "");
            let text = match memory.order {
                Order::Relaxed => plain,
                Order::Acquire => format!("{plain}; fence r,rw"),
                Order::Release => format!("fence rw,w; {plain}"),
                _ => format!("fence rw,rw; {plain}; fence rw,rw"),
            };
            (text, None)
        }
        _ => (written.into(), None),
    };
    Ok(spelled(&text, target, |word| {
        let register = RiscV::register(word).filter(|_| word.starts_with('x'))?;
        Some(Piece::Register(general(register)?, Width::Low(Size::Quad)))
    }))
}
