//! A thread's code once its macros are expanded and its names are looked up.

use super::syntax::Operator;
use crate::machine::Register;
use smallvec::SmallVec;

/// A place in the list of the tags that a test uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tag(pub u32);

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// The line of the test, also for what a macro stands for.
    pub line: u32,
    /// Tells it from all other steps of the test.
    pub site: u32,
    pub kind: StepKind,
}

#[derive(Clone, Debug)]
pub(crate) enum StepKind {
    /// Computes a value, and keeps it if there is a register.
    Compute(Option<Register>, Formula),
    Block(Vec<Step>),
    /// The condition is a comparison.
    If(Formula, Box<Step>, Option<Box<Step>>),
    While(Formula, Box<Step>),
}

#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Constant(i64),
    Register(Register),
    Binary(Operator, Box<[Formula; 2]>),
    Operation(Box<Operation>),
}

/// A use of a primitive.
#[derive(Clone, Debug)]
pub(crate) struct Operation {
    pub primitive: Primitive,
    /// The address comes first.
    pub operands: Vec<Formula>,
    /// The mode of its only event, or of the read of a pair.
    pub mode: Mode,
    /// The mode of the write of a pair.
    pub write: Mode,
    /// The mode of the read if a comparison fails.
    pub failure: Mode,
    /// The mode of a fence that stands before it, if it succeeds.
    pub before: Option<Mode>,
    /// The mode of one after it.
    pub after: Option<Mode>,
}

impl Operation {
    /// An operation whose events all have the same mode.
    pub fn new(primitive: Primitive, operands: Vec<Formula>, mode: Mode) -> Self {
        let (write, failure) = (mode.clone(), mode.clone());
        Operation { primitive, operands, mode, write, failure, before: None, after: None }
    }
}

/// All that makes events. Those of C11 that read and write are one event, unless they are `split`;
/// the kernel's are two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Load,
    Store,
    Fence,
    Exchange {
        split: bool,
    },
    /// C11's `atomic_fetch_add` and its kin.
    Fetch {
        operator: Operator,
        split: bool,
    },
    /// C11's, which takes the address of the expected value, and tells whether it wrote.
    CompareExchange {
        strong: bool,
        split: bool,
    },
    /// The kernel's, which takes the expected value, and gives the old one.
    Cmpxchg,
    /// The kernel's arithmetic.
    Update {
        operator: Operator,
        gives: Gives,
    },
    AddUnless,
    MutexLock,
    Lock,
    /// Of a mutex or of a spin lock.
    Unlock,
    TryLock,
    IsLocked,
    /// `numbered`: it gives a value that no other use gives.
    Srcu {
        numbered: bool,
    },
}

/// Which value an update has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gives {
    Nothing,
    Old,
    New,
}

impl Primitive {
    /// Whether it has a path for success and one for failure.
    pub fn can_fail(self) -> bool {
        use Primitive::{AddUnless, Cmpxchg, CompareExchange, IsLocked, TryLock};
        matches!(self, CompareExchange { .. } | Cmpxchg | AddUnless | TryLock | IsLocked)
    }

    pub fn has_value(self) -> bool {
        use Primitive::{Fence, Lock, MutexLock, Store, Unlock, Update};
        !matches!(
            self,
            Store | Fence | MutexLock | Lock | Unlock | Update { gives: Gives::Nothing, .. }
        )
    }
}

/// What decides the sets of an event, besides its kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Plain,
    Order(Order),
    Tags(SmallVec<[Tag; 4]>),
}

/// C11's memory orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Relaxed,
    Consume,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

impl Order {
    pub fn from_name(name: &str) -> Option<Order> {
        Some(match name.strip_prefix("memory_order_")? {
            "relaxed" => Order::Relaxed,
            "consume" => Order::Consume,
            "acquire" => Order::Acquire,
            "release" => Order::Release,
            "acq_rel" => Order::AcquireRelease,
            "seq_cst" => Order::SequentiallyConsistent,
            _ => return None,
        })
    }

    /// The orders of the read and of the write of a read-modify-write that is two events.
    pub fn halves(self) -> (Order, Order) {
        match self {
            Order::Relaxed | Order::SequentiallyConsistent => (self, self),
            Order::Consume | Order::Acquire => (self, Order::Relaxed),
            Order::Release => (Order::Relaxed, self),
            Order::AcquireRelease => (Order::Acquire, Order::Release),
        }
    }
}
