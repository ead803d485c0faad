//! What a search found.

use crate::{Address, Census, EventId, Execution, Origin, Reductions, Run, ThreadId};
use serde::{Deserialize, Serialize};

/// The kinds of error, as the command line names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum ErrorKind {
    Assertion,
    DataRace,
    UseAfterFree,
    DoubleFree,
    InvalidAccess,
    UninitializedRead,
    Leak,
    Trap,
    LockMisuse,
    Deadlock,
    Livelock,
    NotLinearizable,
}

impl ErrorKind {
    /// The spelling in reports.
    pub fn name(self) -> &'static str {
        match self {
            ErrorKind::Assertion => "assertion",
            ErrorKind::DataRace => "data-race",
            ErrorKind::UseAfterFree => "use-after-free",
            ErrorKind::DoubleFree => "double-free",
            ErrorKind::InvalidAccess => "invalid-access",
            ErrorKind::UninitializedRead => "uninitialized-read",
            ErrorKind::Leak => "leak",
            ErrorKind::Trap => "trap",
            ErrorKind::LockMisuse => "lock-misuse",
            ErrorKind::Deadlock => "deadlock",
            ErrorKind::Livelock => "livelock",
            ErrorKind::NotLinearizable => "not-linearizable",
        }
    }
}

/// A thread that will never move again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stuck {
    /// Which one.
    pub thread: ThreadId,
    /// The loop or the call that it is in.
    pub origin: Origin,
    /// It spins in a loop; else it sleeps on a lock, a condition variable, a join or the like.
    pub spinning: bool,
    /// The thread that it is joining, if it is.
    pub joining: Option<ThreadId>,
    /// The atomic reads whose values keep it there.
    pub reads: Vec<EventId>,
}

/// What is wrong with an execution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// A thread failed by itself, right after its last event: an assertion, a trap, a misused
    /// lock, the use of an uninitialised value.
    Fault {
        /// The thread.
        thread: ThreadId,
        /// The failing line.
        origin: Origin,
        /// What it did, in the user's terms, without the place.
        message: String,
        /// The memory that it concerns, if any.
        address: Option<Address>,
    },
    /// An access or a `Free` names memory that it may not: none at all, past the end of a block,
    /// a constant, misaligned for an atomic, or (for `free`) not the start of a heap block.
    Invalid(EventId),
    /// An atomic read saw bytes that nothing had written.
    Uninitialized(EventId),
    /// Two events on the same memory may not both happen, or not without an order between them.
    /// Two accesses: a race. An access and a `Free` or `Retire`: a use after free. Two of those:
    /// a double free. An `Allocate` and what does not happen after it: an invalid access.
    Conflict(EventId, EventId),
    /// These `Allocate` events have no `Free`.
    Leak(Vec<EventId>),
    /// A deadlock or a livelock.
    Stuck(Vec<Stuck>),
    /// The calls of a library do not meet its specification.
    Rejected(crate::Rejection),
}

impl Problem {
    /// The threads that it blames, and where each is.
    pub fn ends_mut(&mut self) -> Vec<(ThreadId, &mut Origin)> {
        match self {
            Problem::Fault { thread, origin, .. } => vec![(*thread, origin)],
            Problem::Stuck(all) => all.iter_mut().map(|it| (it.thread, &mut it.origin)).collect(),
            _ => Vec::new(),
        }
    }
}

/// The calls that a thread is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stack {
    /// The site of each, innermost first.
    pub sites: Vec<source::Site>,
    /// The loops that it is in. They are known at events, and not at plain accesses.
    pub loops: Option<Vec<Turn>>,
}

/// How far a loop has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// How many of the stack's outermost sites are calls that hold the whole loop.
    pub within: usize,
    /// How often it has gone round.
    pub taken: u32,
}

/// An execution that shows an error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Witness {
    pub kind: ErrorKind,
    pub problem: Problem,
    /// Long runs of plain accesses are thinned; every event that `problem` names is there.
    pub execution: Execution,
    /// Only Rust and C++ have these.
    pub stacks: Vec<Stack>,
    /// With stacks: where each thread is at the end.
    pub stops: Vec<(ThreadId, Origin)>,
    /// How many plain accesses were thinned out, other than those to short-lived locals.
    pub thinned: u64,
    /// Plain accesses that the model lets race. They stand as relaxed ones, to have `rf` and `co`.
    pub racy: Vec<EventId>,
    /// If it is a run of a machine.
    pub run: Option<Run>,
}

/// Why a search shows nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Cut {
    /// A loop that is not a wait ran past the default bound.
    Loop(Origin),
    /// Calls nested deeper than the limit.
    Recursion(Origin),
    /// An allocation larger than the limit, or more of them than addresses last for.
    Allocation {
        origin: Origin,
        size: u64,
    },
    /// More than [`ThreadId::LIMIT`] threads.
    Threads(Origin),
    /// A thread other than the `first` so many waits where the library keeps a set of threads.
    LateThread {
        origin: Origin,
        first: u8,
    },
    /// More threads at once than a state has room for.
    Crowd {
        origin: Origin,
        most: u8,
    },
    /// A store found its buffer full, at the default bound of so many.
    Buffer {
        origin: Origin,
        stores: u32,
    },
    Timeout,
    Memory,
    Interrupt,
    /// So many units of work were handed out, and have not come back.
    Units(u32),
    /// The search ended, but no execution ran to its end.
    AllBlocked,
    /// An assumption stops a call of a library that its specification does not let wait.
    Assumption(Origin),
    /// Only random executions were asked for.
    Sampled,
}

impl Cut {
    /// Whether the search was stopped from outside, at a point that says nothing of the program.
    pub fn is_stop(&self) -> bool {
        matches!(self, Cut::Timeout | Cut::Memory | Cut::Interrupt | Cut::Units(_))
    }

    /// Whether the program met a default bound, as it will in every run.
    pub fn is_default_bound(&self) -> bool {
        matches!(
            self,
            Cut::Loop(_)
                | Cut::Recursion(_)
                | Cut::Allocation { .. }
                | Cut::Threads(_)
                | Cut::LateThread { .. }
                | Cut::Crowd { .. }
                | Cut::Buffer { .. }
        )
    }
}

/// A bound that the user chose, or that is part of the semantics, and that cut something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Bound {
    /// `--unroll`: loops run at most so many iterations.
    Unroll(u32),
    /// A weak compare-and-swap fails spuriously at most once in a row.
    SpuriousFailure,
    /// A wait on a condition variable or a futex wakes spuriously at most once in a row.
    SpuriousWake,
    /// `__VERIFIER_nondet_int` gave one fixed sequence of values, as it does in GenMC.
    FixedValues,
    /// `--buffer`: a store buffer holds at most so many stores.
    Buffer(u32),
    /// Only the executions that have such a schedule.
    Schedule(ScheduleBound),
    /// A barrier between stores, such as `dmb ishst`, has ordered earlier loads too.
    StoreBarrier,
    /// An update with no result, such as `stadd`, is a load to a later barrier for loads.
    NoReturn,
    /// A thread has compared times, of which only a few were tried.
    Clock,
    /// Random numbers came from one fixed sequence.
    Random,
    /// A read-modify-write of the library's own has ordered what the real function need not.
    Bookkeeping,
    /// An assumption in a library has failed, and was not taken for a wait.
    Assumption,
    /// A thread has asked which processor it is on, and has stayed there.
    Migration,
}

/// A bound on the schedules of a program under sequential consistency.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ScheduleBound {
    /// At most so many switches away from a thread that could go on.
    Preemptions(u32),
    /// The threads take turns in a fixed order, which starts over at most so many times.
    Rounds(u32),
}

impl ScheduleBound {
    /// The spelling in reports, and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            ScheduleBound::Preemptions(_) => "preemptions",
            ScheduleBound::Rounds(_) => "rounds",
        }
    }
}

/// How much was explored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// Executions that ran to their end.
    pub complete: u64,
    /// Executions that stopped at an `assume`, a wait or a bound.
    pub blocked: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, more: Counts) {
        self.complete += more.complete;
        self.blocked += more.blocked;
    }
}

/// The random executions that were run. They may repeat each other, and those of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Samples {
    /// How many.
    pub count: u64,
    /// How many of them stopped at an `assume`, a wait or a bound. Not counted on a violation.
    pub blocked: u64,
    /// What selected them.
    pub seed: u64,
}

/// The answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No execution has an error.
    Ok,
    /// This one has.
    Violation(Box<Witness>),
    /// None found, but not all were seen.
    Inconclusive(Cut),
    /// Execution reached something that is not supported.
    Unsupported {
        /// Where.
        origin: Origin,
        /// What, without the place.
        message: String,
    },
}

/// The answer, and what it rests on.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The answer.
    pub verdict: Verdict,
    /// On a violation, what came before it in search order.
    pub counts: Counts,
    /// The bounds that cut something.
    pub bounds: Vec<Bound>,
    /// If a limit or an interrupt cut the search, a rough estimate of all complete executions.
    pub estimate: Option<f64>,
    /// What a further search explored in which allocations reuse freed addresses, if one was needed.
    pub with_reuse: Option<Counts>,
    /// The samples behind an inconclusive verdict; or those up to the witness, if that is one.
    pub samples: Option<Samples>,
    /// The reductions that took effect, if the search ran to its end.
    pub reduced: Reductions,
    /// If states were searched. `counts` are then of the states in which no thread can move.
    pub census: Option<Census>,
}

impl Outcome {
    /// An answer that rests on nothing else.
    pub fn new(verdict: Verdict, counts: Counts) -> Self {
        let (bounds, reduced) = (Vec::new(), Reductions::NONE);
        let (estimate, with_reuse, samples, census) = Default::default();
        Self { verdict, counts, bounds, estimate, with_reuse, samples, reduced, census }
    }
}
