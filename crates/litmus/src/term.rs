//! Values, and terms that compute them from what reads see.

use crate::EventIndex;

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

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// 1 for 0, else 0.
    Not,
}

impl Unary {
    /// The result. The operand is never [`Value::Unknown`].
    pub fn apply(self, operand: Value) -> Result<Value, Undefined> {
        match self {
            Unary::Not => Ok(Value::Integer((operand == Value::Integer(0)).into())),
        }
    }
}

/// An operation on two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// 1 if they are equal, else 0.
    Equal,
}

impl Binary {
    /// The result. No operand is [`Value::Unknown`].
    pub fn apply(self, left: Value, right: Value) -> Result<Value, Undefined> {
        match self {
            Binary::Equal => Ok(Value::Integer((left == right).into())),
        }
    }
}
