//! The registers, numbered in the order in which states show them.

use crate::Size;
use crate::machine::Register;
use std::fmt;

pub(super) const ZERO: Register = Register(0);
/// The flags themselves. The system register `NZCV` is only their name in `MRS` and `MSR`.
pub(super) const FLAGS: Register = Register(1);
const STACK: Register = Register(2);
/// Holds the address of the last load-exclusive.
pub(super) const RESERVATION: Register = Register(3);
pub(super) const X0: Register = Register(4);
pub(super) const LINK: Register = Register(X0.0 + 30);
const FIRST_SYSTEM: u16 = LINK.0 + 1;

/// The system registers, with the offsets in memory that `-variant nv2` sends some of them to.
const SYSTEM: [(&str, Option<i64>); 11] = [
    ("CTR_EL0", None),
    ("DCIZ_EL0", None),
    ("MDCCSR_EL0", None),
    ("DBGDTR_EL0", None),
    ("DBGDTRRX_EL0", None),
    ("DBGDTRTX_EL0", None),
    ("ELR_EL1", Some(0x230)),
    ("ESR_EL1", Some(0x138)),
    ("NZCV", None),
    ("TFSR_ELx", None),
    ("VNCR_EL2", Some(0xb0)),
];

pub(super) const SYSTEM_FLAGS: Register = Register(FIRST_SYSTEM + 8);
/// Points to that memory.
pub(super) const NESTED_BASE: Register = Register(FIRST_SYSTEM + 10);

/// A register as an operand: all of it, or its low word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reg {
    pub register: Register,
    pub size: Size,
}

impl Reg {
    pub fn wide(register: Register) -> Reg {
        Reg { register, size: Size::Quad }
    }

    pub fn is_zero(self) -> bool {
        self.register == ZERO
    }

    /// The zero register of the same size.
    pub fn zero(self) -> Reg {
        Reg { register: ZERO, ..self }
    }

    pub fn with_size(self, size: Size) -> Reg {
        Reg { size, ..self }
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = if self.size == Size::Quad { 'X' } else { 'W' };
        match self.register {
            ZERO => write!(f, "{letter}ZR"),
            STACK => f.write_str("SP"),
            Register(number @ FIRST_SYSTEM..) => {
                f.write_str(SYSTEM[usize::from(number - FIRST_SYSTEM)].0)
            }
            Register(number) => write!(f, "{letter}{}", number - X0.0),
        }
    }
}

pub(super) fn general(name: &str) -> Option<Reg> {
    let (letter, rest) = name.split_at_checked(1)?;
    let size = match letter {
        "X" | "x" => Size::Quad,
        "W" | "w" => Size::Word,
        _ if name.eq_ignore_ascii_case("SP") => return Some(Reg::wide(STACK)),
        _ => return name.eq_ignore_ascii_case("LR").then_some(Reg::wide(LINK)),
    };
    let register = match rest.parse::<u16>() {
        Ok(number @ 0..=30) => Register(X0.0 + number),
        _ => rest.eq_ignore_ascii_case("ZR").then_some(ZERO)?,
    };
    Some(Reg { register, size })
}

pub(super) fn system(name: &str) -> Option<Register> {
    let place = SYSTEM.iter().position(|entry| entry.0.eq_ignore_ascii_case(name))?;
    Some(Register(FIRST_SYSTEM + place as u16))
}

pub(super) fn nested_offset(register: Register) -> Option<i64> {
    SYSTEM.get(usize::from(register.0.checked_sub(FIRST_SYSTEM)?))?.1
}
