//! The code of a thread in C, PTX or OpenCL, as a list of statements on values of 32 bits.

use super::RegisterId;
use crate::{Binary, VariableId};

/// One thread.
#[derive(Clone, Debug)]
pub struct Routine {
    /// Where it runs. All threads in C have the same.
    pub home: Home,
    /// How many registers it has. They are numbered from 0.
    pub registers: u32,
    /// Its code.
    pub statements: Vec<Statement>,
}

/// The place of a thread on a GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Home {
    /// The GPU or device.
    pub device: i64,
    /// The CTA or work-group, within the device.
    pub group: i64,
}

/// A step of a thread.
#[derive(Clone, Debug)]
pub struct Statement {
    /// The line of the test.
    pub line: u32,
    /// What it does.
    pub operation: Operation,
}

/// A value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// A number.
    Number(i32),
    /// What a register holds.
    Register(RegisterId),
    /// A pointer to a variable.
    Variable(VariableId),
}

/// Where an access goes.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    /// A pointer, if the test is right.
    pub base: Operand,
    /// The bytes that are added to it.
    pub offset: Option<Operand>,
}

/// A memory order. `consume` counts as `acquire`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Not atomic; PTX's `weak`.
    Plain,
    /// `relaxed`
    Relaxed,
    /// `acquire`
    Acquire,
    /// `release`
    Release,
    /// `acq_rel`
    AcquireRelease,
    /// `seq_cst`; PTX's `sc`.
    Sequential,
}

impl Order {
    /// The weakest order that is as strong as both.
    pub fn join(self, other: Order) -> Order {
        match (self, other) {
            (Order::Acquire, Order::Release) | (Order::Release, Order::Acquire) => {
                Order::AcquireRelease
            }
            _ if self as u8 >= other as u8 => self,
            _ => other,
        }
    }
}

/// The threads for which an access is atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those of its CTA or work-group.
    Group,
    /// Those of its GPU.
    Device,
    /// All.
    System,
}

/// How an access or a fence orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    /// Its order.
    pub order: Order,
    /// Its scope.
    pub scope: Scope,
}

/// What a statement does. A register that comes first gets the result.
#[derive(Clone, Debug)]
pub enum Operation {
    /// A copy.
    Move(RegisterId, Operand),
    /// Arithmetic or a comparison, with signs.
    Compute(RegisterId, Binary, [Operand; 2]),
    /// A load.
    Load(RegisterId, Pointer, Mode),
    /// A store.
    Store(Pointer, Operand, Mode),
    /// A read-modify-write with an operand. Its result is the old value.
    Update(RegisterId, Pointer, Change, Operand, Mode),
    /// A fence.
    Fence(Mode),
    /// A barrier of a CTA or work-group.
    Barrier(Barrier),
    /// Goes to a place in the statements, or to their end, if the comparison holds or there is none.
    Jump(Option<(Binary, [Operand; 2])>, usize),
}

/// How a read-modify-write gets the new value from its operand.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// It is the operand.
    Replace,
    /// From the old value and the operand.
    Apply(Binary),
    /// It is the operand, if the old value is the expected one.
    Compare {
        /// The expected value.
        expected: Operand,
        /// The order if that is not found.
        failure: Order,
        /// Whether it may also fail for no reason.
        is_weak: bool,
        /// What gets 1 or 0.
        success: RegisterId,
    },
}

/// An arrival at a barrier.
#[derive(Clone, Copy, Debug)]
pub struct Barrier {
    /// The threads of a group that give the same name meet.
    pub name: (i64, Option<i64>),
    /// How many open it, if not all that name it.
    pub quorum: Option<i64>,
    /// Whether the thread waits for it to open.
    pub waits: bool,
}

impl Operation {
    /// Where it accesses memory.
    pub fn pointer(&self) -> Option<Pointer> {
        match *self {
            Operation::Load(_, at, _) | Operation::Store(at, ..) | Operation::Update(_, at, ..) => {
                Some(at)
            }
            _ => None,
        }
    }
}
