//! What a thread asks of the engine, and what the engine answers.

use crate::ReadId;
use bytecode::{FunctionId, Rmw, Width};
use graph::{Address, Choice, Cut, ErrorKind, Order, Origin, ThreadId};

/// How a stretch ended, and where.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Step {
    pub action: Action,
    pub origin: Origin,
}

/// What a thread does next. It can be resumed after the first six only.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    /// Answered with the value read, or 0 for a store.
    Atomic(Atomic),
    /// Answered with 0.
    Fence(Order),
    /// Answered with a number below `options`, which is at least 2.
    #[allow(missing_docs)]
    Choose { choice: Choice, options: u32 },
    /// Answered with the number of the new thread. `ordinal` counts this thread's earlier spawns.
    #[allow(missing_docs)]
    Spawn { entry: Entry, ordinal: u32 },
    /// Answered, once that thread has ended, with its result.
    Join(ThreadId),
    /// A [stepwise](crate::Stepwise) memory asked for this. Answered with 0.
    Paused,
    /// The thread is over.
    Exit(Exit),
    /// The thread is over, by a panic that is this error unless a thread joins it.
    Panicked(Fault),
    /// The thread goes no further in this execution.
    Blocked(Blocked),
    /// The thread found an error.
    Fault(Fault),
    /// The [`Memory`](crate::Memory) denied something, and knows why.
    Denied,
    /// A default bound stopped the thread.
    Cut(Cut),
    /// The thread reached something that is not supported; the text names it.
    Unsupported(String),
}

/// An atomic access. The engine checks its address, and that what it reads is initialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    /// The first byte.
    pub address: Address,
    /// In bytes: 1 to 16.
    pub size: u8,
    /// For a compare-and-swap, the order on success.
    pub order: Order,
    /// What it does.
    pub operation: Operation,
    /// A hazard pointer of this thread guards the block.
    pub guarded: bool,
    /// A load that is as coherent as if the write that the thread's last read saw, and all that are
    /// `co`-before that write, happened before it. Those are read-modify-writes. Nothing else is
    /// ordered by this. For a stepwise thread it is locked, and one step with the next access.
    pub informed: bool,
    /// A read-modify-write or a compare-and-swap whose results the thread does not use.
    pub blind: bool,
    /// An arrival at a barrier, or the load after one. Only a thread that was told to
    /// [meet](crate::Thread::under) makes these. It is enough that each reads the last write.
    pub meeting: bool,
    /// A compare-and-swap of the library, where the real code loads the word before it tries.
    pub peeks: bool,
}

/// The kinds of atomic access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Operation {
    Load,
    Store(u128),
    Rmw(Rmw, u128),
    /// If `may_fail` and it reads `expected`, the engine also tries [`Input::spurious`].
    CompareExchange {
        expected: u128,
        new: u128,
        failure: Order,
        may_fail: bool,
    },
}

impl Atomic {
    /// Whether it may read so many undefined bits, as zeros. Some among others are a struct's
    /// padding, unless it does arithmetic on them.
    pub fn takes_as_padding(&self, undefined: u32) -> bool {
        let computes = matches!(self.operation, Operation::Rmw(op, _) if op != Rmw::Exchange);
        !computes && undefined < 8 * u32::from(self.size)
    }

    /// What the access stores, if it reads `old` and does not fail spuriously.
    #[inline]
    pub fn stores(&self, old: u128) -> Option<u128> {
        match self.operation {
            Operation::Load => None,
            Operation::Store(value) => Some(value),
            Operation::Rmw(op, operand) => Some(modify(op, Width(self.size * 8), old, operand)),
            Operation::CompareExchange { expected, new, .. } => (old == expected).then_some(new),
        }
    }

    /// What it expects, if it is a compare-and-swap.
    pub fn expected(&self) -> Option<u128> {
        match self.operation {
            Operation::CompareExchange { expected, .. } => Some(expected),
            _ => None,
        }
    }

    /// Whether it is a locked instruction on x86 even if it fails.
    #[inline]
    pub fn insists(&self) -> bool {
        self.expected().is_some() && !self.peeks
    }

    /// The order of the access, if it stores nothing.
    #[inline]
    pub fn order_without_store(&self) -> Order {
        match self.operation {
            Operation::CompareExchange { failure, .. } => failure,
            _ => self.order,
        }
    }
}

#[inline]
fn modify(op: Rmw, width: Width, old: u128, operand: u128) -> u128 {
    let float_sum = |sign: f32| match width.0 {
        32 => (f32::from_bits(old as u32) + sign * f32::from_bits(operand as u32)).to_bits().into(),
        _ => (f64::from_bits(old as u64) + f64::from(sign) * f64::from_bits(operand as u64))
            .to_bits()
            .into(),
    };
    let new: u128 = match op {
        Rmw::Exchange => operand,
        Rmw::Add => old.wrapping_add(operand),
        Rmw::Sub => old.wrapping_sub(operand),
        Rmw::And => old & operand,
        Rmw::Nand => !(old & operand),
        Rmw::Or => old | operand,
        Rmw::Xor => old ^ operand,
        Rmw::SMax => width.signed(old).max(width.signed(operand)) as u128,
        Rmw::SMin => width.signed(old).min(width.signed(operand)) as u128,
        Rmw::UMax => old.max(operand),
        Rmw::UMin => old.min(operand),
        Rmw::FloatAdd => float_sum(1.0),
        Rmw::FloatSub => float_sum(-1.0),
    };
    new & width.mask()
}

/// The engine's answer to an [`Action`]. A thread's first stretch gets the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// See each action.
    pub value: u128,
    /// The compare-and-swap fails although `value` is the expected one.
    pub spurious: bool,
}

/// What a new thread runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Entry {
    pub function: FunctionId,
    /// 0 if the function never uses it.
    pub argument: u64,
    /// The seconds that have passed on its parent's clock.
    pub time: u64,
    /// Any number of threads run it. See [`Options::proves`](crate::Options).
    pub is_crowd: bool,
    /// It belongs to a Rust scope, which receives its panic.
    pub is_scoped: bool,
    /// The block at which that scope waits for it, if the scope is summarised.
    pub seat: Option<Address>,
}

/// How a thread ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    /// It alone, with this result.
    Thread(u64),
    /// By `exit` or by returning from `main`. It cannot be joined. The other threads run on, and
    /// one that then sleeps for good is no deadlock.
    Process,
}

/// Why a thread goes no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    /// It came back to an earlier state with no effect: a wait. It would spin for as long as it
    /// read the same values.
    Spinning,
    /// It sleeps on a lock, a condition variable, a barrier or a semaphore, for as long as it
    /// reads the same values.
    Parked,
    /// Another execution reaches the same state by fewer events: it is a retry, or the last
    /// iteration rested on a spurious event.
    Redundant,
    /// An `assume` failed.
    Assumption,
    /// The user's bound on loops.
    Unrolled,
}

/// A thread that goes no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blocked {
    /// Why.
    pub reason: Reason,
    /// For `Spinning` and `Parked`: how many of the thread's last events (answered actions) make
    /// up the iteration that it would repeat.
    pub iteration: u32,
    /// If that iteration may begin before the first of those: [`Memory::next_read`](crate::Memory::next_read)
    /// at its start.
    pub first_read: Option<ReadId>,
    /// How many of the thread's last events can be taken away, each with the stretch after it,
    /// without losing an error. All are atomic reads of one address and size; all but the last
    /// store nothing, and the last at most writes back what it read. The stretches after them
    /// make only such plain accesses as are made anyway, whatever those reads return.
    ///
    /// If this is not 0, the last event has no store in the execution, even if it is a
    /// read-modify-write; it still races as a write does.
    pub droppable: u32,
}

impl Blocked {
    /// With an iteration that begins at its first event.
    pub fn new(reason: Reason, iteration: u32, droppable: u32) -> Self {
        Self { reason, iteration, first_read: None, droppable }
    }
}

/// An error that a thread found by itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    /// Its kind.
    pub kind: ErrorKind,
    /// What happened, in the user's terms, without the place.
    pub message: String,
    /// The memory that it concerns, if any: the uninitialised bytes, the misused lock.
    pub address: Option<Address>,
}
