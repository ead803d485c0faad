//! Values, and terms that compute them from what reads see.

use crate::{EventIndex, flags};

/// A shared variable of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub u32);

/// A place in shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address {
    /// The variable.
    pub variable: VariableId,
    /// Bytes from its start.
    pub offset: i32,
}

/// What a register or a place in memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// A value out of thin air, which only copies itself. It is printed as `S` and its number.
    Unknown(u32),
    /// A number.
    Integer(i64),
    /// A pointer.
    Address(Address),
    /// An instruction that was read from the code, by the rank of its text among those of the test.
    Instruction(u32),
}

/// A place in [`Path::terms`](crate::Path::terms).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermId(pub u32);

/// One step of a computation. Operands come earlier in the path's list of terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// A known value.
    Constant(Value),
    /// What an event of the same path reads.
    Read(EventIndex),
    /// An operation on one value.
    Unary(Unary, TermId),
    /// An operation on two.
    Binary(Binary, TermId, TermId),
    /// The second if the first is not 0, else the third. The other one need not be known.
    Select(TermId, TermId, TermId),
}

/// What the values must satisfy for a thread to take a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constraint {
    /// The term is not `Integer(0)`.
    Holds(TermId),
    /// The term is `Integer(0)`.
    Fails(TermId),
    /// The terms are equal. Unlike a comparison that holds, this can give a value to a read that
    /// is in a cycle of values: if one side is that read, and the other is known.
    Equal(TermId, TermId),
}

/// Why an operation has no result, such as a product of pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Undefined(pub &'static str);

/// The size of an access or of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Size {
    /// 8 bits.
    Byte,
    /// 16 bits.
    Half,
    /// 32 bits.
    Word,
    /// 64 bits.
    Quad,
}

impl Size {
    /// How many bytes.
    pub fn bytes(self) -> i32 {
        1 << self as u32
    }

    /// How many bits.
    pub fn bits(self) -> u32 {
        8 << self as u32
    }

    /// The low bits of a number, with zeros above them.
    pub fn mask(self, number: i64) -> i64 {
        (number as u64 & u64::MAX >> (64 - self.bits())) as i64
    }

    /// The low bits of a number, with copies of their sign above them.
    pub fn sign_extend(self, number: i64) -> i64 {
        let above = 64 - self.bits();
        number << above >> above
    }
}

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// 1 for 0, else 0.
    Not,
    /// Every bit flipped.
    Invert,
    /// The magnitude.
    Absolute,
    /// The low bits. All 64 bits of a pointer are that pointer.
    Mask(Size),
    /// The low bits, with their sign above them.
    SignExtend(Size),
    /// What a machine of 32 bits keeps of a result: a pointer, or a sign-extended number.
    Wrap,
    /// The bit at this place, as 0 or 1.
    Bit(u8),
    /// The low bits in reverse order.
    ReverseBits(Size),
    /// The bytes in reverse order within each container of this size.
    ReverseBytes(Size),
    /// The flags N and Z of a result, as bits 3 and 2.
    Flags(Size),
    /// How far a pointer is from the start of its variable.
    Offset,
    /// A pointer that is a multiple of this size from the start of its variable. Else undefined.
    Aligned(Size),
    /// A pointer to a variable below this one. Else undefined, since the others stand for code.
    Writable(VariableId),
    /// A pointer, or a number of at most 32 bits, with which 64 bits compute exactly. Else undefined.
    Small,
}

impl Unary {
    /// The result. The operand is never [`Value::Unknown`].
    pub fn apply(self, operand: Value) -> Result<Value, Undefined> {
        let number = match operand {
            Value::Integer(number) => number,
            Value::Address(address) => return self.on_pointer(address),
            Value::Instruction(_) if matches!(self, Unary::Mask(Size::Word | Size::Quad)) => {
                return Ok(operand);
            }
            Value::Instruction(_) => {
                return Err(Undefined("an operation on the bits of an instruction"));
            }
            Value::Unknown(_) => return Err(Undefined("an operation on an unknown value")),
        };
        Ok(Value::Integer(match self {
            Unary::Not => (number == 0).into(),
            Unary::Invert => !number,
            Unary::Absolute => number.wrapping_abs(),
            Unary::Mask(size) => size.mask(number),
            Unary::SignExtend(size) => size.sign_extend(number),
            Unary::Wrap => Size::Word.sign_extend(number),
            Unary::Bit(place) => number.wrapping_shr(place.into()) & 1,
            Unary::ReverseBits(size) => size.mask(number.reverse_bits() >> (64 - size.bits())),
            Unary::ReverseBytes(container) => {
                let mut bytes = number.to_le_bytes();
                bytes.chunks_mut(container.bytes() as usize).for_each(<[u8]>::reverse);
                i64::from_le_bytes(bytes)
            }
            Unary::Small if i32::try_from(number).is_ok() => number,
            Unary::Small => return Err(Undefined("128-bit arithmetic on more than 32 bits")),
            Unary::Flags(size) => flags::of_result(size, number),
            Unary::Offset | Unary::Aligned(_) | Unary::Writable(_) => {
                return Err(Undefined(NOT_A_POINTER));
            }
        }))
    }

    fn on_pointer(self, address: Address) -> Result<Value, Undefined> {
        match self {
            Unary::Not => Ok(Value::Integer(0)),
            Unary::Offset => Ok(Value::Integer(address.offset.into())),
            Unary::Writable(code) if address.variable >= code => Err(Undefined(STORE_TO_CODE)),
            Unary::Writable(_) => Ok(Value::Address(address)),
            Unary::Aligned(size) if address.offset % size.bytes() != 0 => {
                Err(Undefined("an unaligned access, which needs `-variant unaligned`"))
            }
            Unary::Wrap
            | Unary::Small
            | Unary::Aligned(_)
            | Unary::Mask(Size::Quad)
            | Unary::SignExtend(Size::Quad) => Ok(Value::Address(address)),
            _ => Err(Undefined("an operation on the bits of a pointer")),
        }
    }
}

pub(crate) const NOT_A_POINTER: &str = "an access through a number that is not a pointer";
const STORE_TO_CODE: &str = "a store to code is not supported (instruction fetch)";
pub(crate) const MIXED_SIZES: &str =
    "accesses of different sizes to one variable, which need `-variant mixed`";

/// An operation on two values. Comparisons give 1 or 0. Numbers are signed unless the name says
/// otherwise, and a shift takes its amount modulo 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `+`, also of a pointer and a number of bytes.
    Add,
    /// `-`, also of a pointer and a number of bytes. Of two pointers it is their order: -1, 0 or 1.
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%`
    Remainder,
    /// `&`
    And,
    /// `|`, also of a pointer and 0.
    Or,
    /// `^`, also of a pointer and itself.
    Xor,
    /// `~(left | right)`
    Nor,
    /// `left & ~right`
    AndNot,
    /// `<<`
    ShiftLeft,
    /// `>>`, filling with zeros.
    ShiftRight,
    /// `>>`, filling with the sign.
    ShiftRightSigned,
    /// `==`. A pointer equals no number.
    Equal,
    /// `!=`
    NotEqual,
    /// `<`. A pointer is above 0.
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`. A pointer is above 0.
    Greater,
    /// `>=`
    GreaterOrEqual,
    /// `<`, without sign.
    UnsignedLess,
    /// The greater one.
    Maximum,
    /// The smaller one.
    Minimum,
    /// The greater one, without sign.
    UnsignedMaximum,
    /// The smaller one, without sign.
    UnsignedMinimum,
    /// The flags N, Z, C and V of the sum, as bits 3 to 0.
    SumFlags(Size),
    /// Those of the difference, also of pointers.
    DifferenceFlags(Size),
    /// The left address. Undefined if it is the right one, which has accesses of another size.
    Avoid,
}

impl Binary {
    /// The result. No operand is [`Value::Unknown`].
    pub fn apply(self, left: Value, right: Value) -> Result<Value, Undefined> {
        match (left, right) {
            (Value::Integer(a), Value::Integer(b)) => self.on_numbers(a, b).map(Value::Integer),
            _ => self.on_pointers(left, right),
        }
    }

    fn on_numbers(self, a: i64, b: i64) -> Result<i64, Undefined> {
        Ok(match self {
            Binary::Add => a.wrapping_add(b),
            Binary::Subtract => a.wrapping_sub(b),
            Binary::Multiply => a.wrapping_mul(b),
            Binary::Divide | Binary::Remainder if b == 0 => {
                return Err(Undefined("a division by zero"));
            }
            Binary::Divide => a.wrapping_div(b),
            Binary::Remainder => a.wrapping_rem(b),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Nor => !(a | b),
            Binary::AndNot => a & !b,
            Binary::ShiftLeft => a.wrapping_shl(b as u32),
            Binary::ShiftRight => (a as u64).wrapping_shr(b as u32) as i64,
            Binary::ShiftRightSigned => a.wrapping_shr(b as u32),
            Binary::Equal => (a == b).into(),
            Binary::NotEqual => (a != b).into(),
            Binary::Less => (a < b).into(),
            Binary::LessOrEqual => (a <= b).into(),
            Binary::Greater => (a > b).into(),
            Binary::GreaterOrEqual => (a >= b).into(),
            Binary::UnsignedLess => ((a as u64) < b as u64).into(),
            Binary::Maximum => a.max(b),
            Binary::Minimum => a.min(b),
            Binary::UnsignedMaximum => (a as u64).max(b as u64) as i64,
            Binary::UnsignedMinimum => (a as u64).min(b as u64) as i64,
            Binary::SumFlags(size) => flags::of_sum(size, a, b),
            Binary::DifferenceFlags(size) => flags::of_difference(size, a, b),
            Binary::Avoid => a,
        })
    }

    fn on_pointers(self, left: Value, right: Value) -> Result<Value, Undefined> {
        use Value::{Address as Pointer, Instruction, Integer};
        const MEANINGLESS: Undefined = Undefined("arithmetic that has no meaning for a pointer");
        match (self, left, right) {
            (Binary::Equal, ..) => Ok(Integer((left == right).into())),
            (Binary::NotEqual, ..) => Ok(Integer((left != right).into())),
            (Binary::Add, Pointer(start), Integer(bytes))
            | (Binary::Add, Integer(bytes), Pointer(start)) => start.moved(bytes),
            (Binary::Subtract, Pointer(start), Integer(bytes)) => start.moved(bytes.wrapping_neg()),
            (Binary::Subtract, Pointer(_), Pointer(_))
            | (Binary::Subtract, Instruction(_), Instruction(_)) => {
                Ok(Integer(left.cmp(&right) as i64))
            }
            (Binary::Or, pointer, Integer(0)) | (Binary::Or, Integer(0), pointer) => Ok(pointer),
            (Binary::Xor, ..) if left == right => Ok(Integer(0)),
            (Binary::Less, _, Integer(0)) | (Binary::Greater, Integer(0), _) => Ok(Integer(0)),
            (Binary::Less, Integer(0), _) | (Binary::Greater, _, Integer(0)) => Ok(Integer(1)),
            (Binary::Avoid, ..) if left == right => Err(Undefined(MIXED_SIZES)),
            (Binary::Avoid, ..) => Ok(left),
            (Binary::DifferenceFlags(_), ..) => {
                flags::of_pointers(left, right).map(Integer).ok_or(MEANINGLESS)
            }
            _ => Err(MEANINGLESS),
        }
    }
}

impl Address {
    fn moved(self, bytes: i64) -> Result<Value, Undefined> {
        let offset = bytes.checked_add(self.offset.into()).and_then(|sum| sum.try_into().ok());
        let offset = offset.ok_or(Undefined("a pointer far outside its variable"))?;
        Ok(Value::Address(Address { offset, ..self }))
    }
}
