//! Instructions, with aliases resolved.

use super::register::Reg;
use crate::machine::assembly::Target;
use crate::machine::{Register, Tag};
use crate::{Binary, Size, Unary};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Instruction {
    Nothing,
    Barrier(Tag<'static>),
    Control(Control),
    /// Writes a register from others.
    Compute(Reg, Computation),
    /// `MRS` or `MSR`.
    MoveSystem {
        system: Register,
        general: Reg,
        to_system: bool,
    },
    Load(Transfer),
    Store(Transfer),
    /// With the register that gets the status.
    StoreExclusive(Register, Transfer),
    /// `SWP` if it has no operation, else `LD<op>` or `ST<op>`.
    Update {
        operation: Option<Binary>,
        operand: Register,
        result: Register,
        access: Atomic,
    },
    /// The second of each pair is for `CASP`.
    CompareAndSwap {
        expected: Registers,
        new: Registers,
        access: Atomic,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Control {
    Jump(Target),
    /// With the return address.
    Call(Target, Target),
    /// To the address in a register, perhaps leaving a return address.
    Indirect(Register, Option<Target>),
    /// `RET` with no operand.
    Return,
    IfFlags(Condition, Target),
    /// Tests a register, or one bit of it.
    IfZero {
        register: Register,
        bit: Option<u8>,
        zero: bool,
        target: Target,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Computation {
    Constant(i64),
    Label(Target),
    Move(Reg),
    /// `MOVK`: the bits to put in, and where.
    Insert {
        bits: i64,
        shift: i64,
    },
    Unary(Unary, Reg),
    Arithmetic(Operation, Reg, Operand),
    /// `addend + a * b`, or with `Subtract`. The factors may be sign-extended words.
    Multiply {
        factors: [Reg; 2],
        signed: bool,
        combine: Binary,
        addend: Reg,
    },
    Extract {
        high: Reg,
        low: Reg,
        shift: i64,
    },
    Bitfield {
        source: Reg,
        rotation: i64,
        top: i64,
        signed: bool,
    },
    Select {
        condition: Condition,
        then: Reg,
        otherwise: Reg,
        change: Change,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    /// An operator, and whether it sets the flags.
    Binary(Binary, bool),
    OrNot,
    Rotate,
}

/// The last operand of an arithmetic instruction.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operand {
    Immediate(i64),
    Shifted(Reg, Shift, i64),
    /// With the amount of a shift to the left.
    Extended(Reg, Unary, i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shift {
    Left,
    Right,
    RightSigned,
    Rotate,
}

/// What a conditional selection does to its second source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    None,
    Increment,
    Invert,
    Negate,
}

/// A test of the flags, by its number in the encoding. Each odd one negates the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition(u8);

const CONDITIONS: [&str; 15] =
    ["EQ", "NE", "CS", "CC", "MI", "PL", "VS", "VC", "HI", "LS", "GE", "LT", "GT", "LE", "AL"];

#[rustfmt::skip]
const CONDITION_ALIASES: [(&str, &str); 11] = [
    ("HS", "CS"), ("LO", "CC"), ("NONE", "EQ"), ("ANY", "NE"), ("NLAST", "CS"), ("LAST", "CC"),
    ("FIRST", "MI"), ("NFIRST", "PL"), ("PLAST", "LS"), ("TCONT", "GE"), ("TSTOP", "LT"),
];

impl Condition {
    pub const ALWAYS: Condition = Condition(14);
    pub const GREATER_OR_EQUAL: Condition = Condition(10);
    const GREATER: Condition = Condition(12);

    pub fn named(name: &str) -> Option<Condition> {
        let alias = CONDITION_ALIASES.iter().find(|alias| alias.0.eq_ignore_ascii_case(name));
        let name = alias.map_or(name, |alias| alias.1);
        let number = CONDITIONS.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some(Condition(number as u8))
    }

    pub fn name(self) -> &'static str {
        CONDITIONS[usize::from(self.0)]
    }

    /// What `CSET`, `CSETM` and `CINC` test. For `GE` herd7 takes `GT`, where the manual has `LT`.
    pub fn inverse(self) -> Condition {
        match self {
            Condition::ALWAYS => self,
            Condition::GREATER_OR_EQUAL => Condition::GREATER,
            _ => Condition(self.0 ^ 1),
        }
    }

    pub fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    /// Bit `f` says whether it holds of the flags `f`, before any negation.
    pub fn truth_table(self) -> i64 {
        let holds = |flags: i64| {
            let [n, z, c, v] = [8, 4, 2, 1].map(|bit| flags & bit != 0);
            [z, c, n, v, c && !z, n == v, n == v && !z, true][usize::from(self.0 / 2)]
        };
        (0..16).map(|flags| i64::from(holds(flags)) << flags).sum()
    }
}

/// One register, or a pair for two adjacent accesses.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Registers(pub Register, pub Option<Register>);

impl Registers {
    pub fn iter(self) -> impl Iterator<Item = Register> {
        std::iter::once(self.0).chain(self.1)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Addressing {
    Offset(i64),
    PreIndex(i64),
    PostIndex(i64),
    /// A register, how it is extended, and the amount of a shift to the left.
    Indexed(Register, Option<Unary>, i64),
}

/// A load or a store.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub registers: Registers,
    /// Of each access.
    pub size: Size,
    /// If a load is signed, the size that it is extended to.
    pub signed: Option<Size>,
    pub base: Register,
    pub addressing: Addressing,
    /// It is exclusive if this is atomic.
    pub tag: Tag<'static>,
    /// Whether the accesses of a pair happen one after the other.
    pub ordered: bool,
}

impl Transfer {
    pub fn plain(
        register: Register,
        size: Size,
        base: Register,
        offset: i64,
        tag: Tag<'static>,
    ) -> Self {
        let (registers, addressing) = (Registers(register, None), Addressing::Offset(offset));
        Transfer { registers, size, signed: None, base, addressing, tag, ordered: false }
    }
}

/// The access of an instruction that reads and writes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Atomic {
    pub base: Register,
    pub size: Size,
    pub acquire: bool,
    pub release: bool,
}
