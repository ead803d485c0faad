//! A thread's own part of a state, and its steps, each of which is computed once.
//!
//! A [`Local`] is a thread before its next [`Op`] on shared memory, together with the blocks that no
//! other thread has been told of. Those are accessed in between, with no buffer. A block becomes
//! shared, with all that it points to, just before a pointer to it is stored to shared memory. That
//! is exact: the earlier stores to it would have left the buffer first.
//!
//! A local names blocks in the order in which it comes upon them, so it is the same under every
//! renaming of the heap. The shared ones are its *window*. Whatever passes between a local and a
//! state names a block by its place in the window.

mod actions;
mod frozen;
mod heap;
mod hooks;
mod renaming;
mod run;
mod sandbox;

pub use frozen::Frozen;
pub use heap::{Life, Published};

use crate::cell::Span;
use crate::layout::{KindId, Layout, Name, Pin};
use crate::lists::{ListId, Lists, Writer};
use crate::memo::Memo;
use explore::Monitor;
use graph::{Bound, Choice, Cut, ErrorKind, Origin, ThreadId};
use vm::{Atomic, Bits, Ending, Entry, Outline, Program, Reason, Thread};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(pub u32);

/// How a thread has stopped for good.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    /// By an assumption or by the user's bound on loops.
    Blocked(Reason),
    Error(ErrorKind),
    Cut(Cut),
    Unsupported(Origin, String),
}

/// How a thread ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Thread,
    Process,
    Panic,
}

/// What a thread does next. Addresses outside blocks have been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    /// It has not run yet, or gets to no operation.
    Begin,
    /// It has run by itself for long, so the others get a turn.
    Breathe,
    Load {
        span: Span,
        guarded: bool,
    },
    Store {
        span: Span,
        bits: Bits,
        guarded: bool,
        origin: Origin,
    },
    /// A locked instruction.
    Locked(Atomic),
    /// A fence, or a locked instruction on a private block, which may be one that fails spuriously.
    Drain {
        may_fail: bool,
    },
    Choose {
        choice: Choice,
        options: u32,
    },
    Spawn(Entry, Origin),
    Join(ThreadId),
    /// A block that is pinned, or may reuse an address. It is shared from the start.
    Allocate {
        kind: KindId,
        is_zeroed: bool,
    },
    SizeOf(u64),
    End(u64, Ending),
    /// Whether the block is not retired.
    Guards(u64),
    /// With its result.
    Exit(End, u64),
    Stop(Stop),
}

/// What half of an answer is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Link {
    #[default]
    Number,
    /// A pointer to a block in the window.
    Known,
    /// A pointer to a block that comes next in the window.
    New(KindId),
}

/// What an [`Op`] gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub bits: Bits,
    pub links: [Link; 2],
    pub is_spurious: bool,
}

/// The value tells nearly all answers apart.
impl std::hash::Hash for Answer {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u128(self.bits.value);
    }
}

impl Answer {
    pub fn of(value: impl Into<u128>) -> Answer {
        Answer { bits: Bits { value: value.into(), undefined: 0 }, ..Answer::default() }
    }
}

#[derive(Debug)]
pub struct Local {
    pub op: Op,
    /// The shared locks that it holds.
    pub held: Box<[u64]>,
    /// The blocks that become shared for `op`. They come last in the window.
    pub published: Box<[Published]>,
    /// Its words that point to pinned blocks or to threads' records.
    pub mentions: Box<[u64]>,
    /// A hash that is the same in every run.
    pub fingerprint: u64,
    /// How many operations of the plain machine come between the paused thread and `op`.
    pub lead: u64,
}

/// What an answer leads to.
#[derive(Debug)]
pub enum Next {
    /// For each place in the new window, the one that its block had in the old.
    Local(LocalId, Box<[Name]>),
    /// The operation cannot be done with this answer: the thread waits, asleep or spinning.
    Waits { spins: bool },
    /// The library drops this way, which another covers.
    Redundant,
    /// The search has to start again.
    Pin(KindId, Pin),
}

/// What a thread does from one operation to the next.
#[derive(Clone, Debug, Default)]
pub struct Deeds {
    /// See [`storebuffer::Done`].
    pub has_effect: bool,
    pub is_progress: bool,
    /// It has lost a private heap block.
    pub has_leaked: bool,
    /// It has used its number, and the result may outlast it.
    pub is_named: bool,
    /// It has used its number in any way.
    pub is_enlisted: bool,
    /// Rare things.
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    Bounded(Bound),
    /// It has compared a pointer to a heap block of this size with one to another. The block is dead,
    /// or it is at this address.
    Compared(u64, Option<u64>),
    /// It has allocated a private heap block of this size.
    Allocated(u64),
}

#[derive(Debug)]
pub struct Transition {
    pub next: Next,
    pub deeds: Deeds,
    /// How many operations of the plain machine it takes.
    pub ticks: u64,
}

/// What the words of a local fill.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Shape {
    Thread(Box<Outline>),
    Exit(End),
    Stop(Stop),
}

/// Why a thread is paused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Rest {
    AtOp,
    AtStart,
    ForBreath,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Key {
    shape: u32,
    frozen: ListId,
    rest: Rest,
    /// The `vm` pauses only between instructions. These are the answers that the next has had.
    answers: Option<ListId>,
    /// If that instruction has used the thread's number.
    thread: Option<ThreadId>,
}

/// A thread, a local of it, and the answer to its operation.
pub type Question = (ThreadId, LocalId, Answer);

/// All locals and transitions that any worker has met, under one layout.
pub struct Locals<'a> {
    pub program: &'a Program,
    pub layout: &'a Layout,
    pub monitor: &'a Monitor,
    pub lists: Lists,
    /// With a fingerprint, and whether the thread is in an endless loop.
    shapes: Memo<Shape, (u64, bool)>,
    locals: Memo<Key, Local>,
    transitions: Memo<Question, Transition>,
}

impl<'a> Locals<'a> {
    pub fn new(program: &'a Program, layout: &'a Layout, monitor: &'a Monitor) -> Self {
        let (lists, shapes, locals, transitions) = Default::default();
        Locals { program, layout, monitor, lists, shapes, locals, transitions }
    }

    #[inline]
    pub fn get(&self, id: LocalId) -> &Local {
        &self.locals.get(id.0).1
    }

    pub fn len(&self) -> usize {
        self.locals.len()
    }

    /// Whether an assumption or the user's bound has stopped a thread.
    pub fn has_blocked(&self) -> bool {
        self.shapes.iter().any(|it| matches!(it.0, Shape::Stop(Stop::Blocked(_))))
    }

    pub fn transitions(&self) -> impl Iterator<Item = &(Question, Transition)> {
        self.transitions.iter()
    }

    pub fn transition(&self, writer: &mut Writer, question: Question) -> &Transition {
        &self.transitions.get(self.transitions.number(question, |it| self.compute(writer, it))).1
    }

    pub fn main(&self, writer: &mut Writer) -> LocalId {
        self.starting(writer, ThreadId::MAIN, &Thread::main(self.program), None)
    }

    /// If there is a kind, the argument points to the first block of the window, which has that.
    pub fn spawned(
        &self,
        writer: &mut Writer,
        id: ThreadId,
        entry: Entry,
        kind: Option<KindId>,
    ) -> LocalId {
        self.starting(writer, id, &Thread::spawned(self.program, id, entry), kind)
    }

    pub fn stopped(&self, writer: &mut Writer, stop: Stop) -> LocalId {
        self.intern(writer, ThreadId::MAIN, Shape::Stop(stop), Frozen::default(), Rest::AtOp, false)
    }

    /// The local of all threads that have been joined.
    pub fn joined(&self, writer: &mut Writer) -> LocalId {
        let frozen = Frozen { words: vec![0], ..Frozen::default() };
        self.intern(writer, ThreadId::MAIN, Shape::Exit(End::Thread), frozen, Rest::AtOp, false)
    }

    /// The parts of a local that has not ended: a number for its outline, that, and the rest.
    pub fn parts(&self, id: LocalId) -> Option<(u32, &Outline, Frozen)> {
        let key = self.locals.get(id.0).0;
        let Shape::Thread(outline) = &self.shapes.get(key.shape).0 else { return None };
        Some((key.shape, outline, Frozen::read(&self.lists, key.frozen, self.layout)))
    }
}
