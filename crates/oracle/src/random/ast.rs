//! The language of the random programs.

use bytecode::{Binary, Loading, Rmw};
use graph::Order;

/// One of a thread's variables, which start as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Var(pub u8);

impl Var {
    pub const COUNT: u8 = 6;
}

/// The size of every heap block: two words and a pointer.
pub const NODE_SIZE: u64 = 16;

/// Memory. Any of it may be accessed plainly or atomically.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// One of the words `x`, `y`, `z` and `w`.
    Word(u8),
    /// One of the words `a`, `b`, `c` and `d`, which are meant for plain accesses.
    Data(u8),
    /// The word of the array `q` that the two lowest bits of a variable select.
    Cell(Var),
    /// The same of the array `s`, which is meant for plain accesses.
    Slot(Var),
    /// A part of the 16 bytes `m`.
    Part { offset: u8, size: u8 },
    /// The pointer `p`.
    Pointer,
    /// A word of the block to which a variable points.
    Field(Var, u8),
    /// The pointer in that block.
    Link(Var),
}

impl Place {
    pub fn size(self) -> u8 {
        match self {
            Place::Word(_) | Place::Data(_) | Place::Field(..) => 4,
            Place::Cell(_) | Place::Slot(_) => 4,
            Place::Part { size, .. } => size,
            Place::Pointer | Place::Link(_) => 8,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expr {
    Const(u128),
    /// A variable plus a constant.
    Sum(Var, u8),
    /// What the thread was started with.
    Argument,
}

impl Default for Expr {
    fn default() -> Self {
        Expr::Const(0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cond {
    Equal(Var, Expr),
    Differ(Var, Expr),
    /// On 32 bits, for variables that hold a word. A tally takes only updates that are tested so.
    Narrow(Box<Cond>),
    Both(Box<[Cond; 2]>),
    Either(Box<[Cond; 2]>),
}

/// A call of the library. There are two mutexes, and one of each other object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    Lock(u8),
    TryLock(u8),
    TimedLock(u8),
    Unlock(u8),
    /// With mutex 0.
    Wait,
    TimedWait,
    Signal,
    Broadcast,
    SemInit(u8),
    SemWait,
    SemTryWait,
    SemTimedWait,
    SemPost,
    BarrierInit(u8),
    BarrierWait,
    BarrierDestroy,
    ReadLock,
    TryReadLock,
    WriteLock,
    TryWriteLock,
    ReadWriteUnlock,
    Malloc,
    Calloc,
    Free(Var),
    /// A block that ends with the thread.
    Alloca,
    /// With the thread's one hazard pointer.
    Protect(Var),
    Unprotect,
    Retire(Var),
    Nondet,
    /// Of the thread with this index.
    Spawn(u8),
    Join(u8),
    /// A join that gives the thread's result.
    Collect(u8),
    /// The `pthread_t` of a thread that this one has spawned.
    Handle(u8),
    OwnHandle,
}

impl Call {
    /// The index of the thread that it concerns.
    pub fn thread(&mut self) -> Option<&mut u8> {
        match self {
            Call::Spawn(it) | Call::Join(it) | Call::Collect(it) | Call::Handle(it) => Some(it),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cas {
    pub old: Var,
    pub stored: Var,
    pub place: Place,
    pub expected: Expr,
    pub new: Expr,
    pub orders: (Order, Order),
    pub weak: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stmt {
    Set(Var, Expr),
    /// `variable op= value`
    Update(Var, Binary, Expr),
    /// Makes the lowest byte of a value the next decimal place of the thread's result.
    Note(Expr),
    Load(Var, Place, Loading),
    Store(Place, Expr, Option<Order>),
    Rmw(Var, Rmw, Place, Expr, Order),
    Cas(Cas),
    Fence(Order),
    Call(Option<Var>, Call),
    Assume(Cond),
    Assert(Cond),
    If(Cond, Block, Block),
    /// `for (;;) { first; if (!condition) break; second }`
    Loop(Block, Cond, Block),
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Thread {
    pub body: Block,
    /// Its parent evaluates this.
    pub argument: Expr,
    /// The variables that make up its result, and so stay live to its end.
    pub results: Vec<Var>,
}

impl Thread {
    /// Threads with the same text run one function.
    pub fn has_code_of(&self, other: &Thread) -> bool {
        self.body == other.body && self.results == other.results
    }
}

/// A small concurrent program, with the options under which it is checked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    /// The first is `main`.
    pub(crate) threads: Vec<Thread>,
    pub(crate) leaks: bool,
    pub(crate) strong_cas: bool,
    /// Freed addresses are reused from the first search on, whose executions are compared.
    pub(crate) reuse: bool,
    pub(crate) unroll: Option<u32>,
    /// A thread keeps the handles of its children in a local array, and not in globals.
    pub(crate) local_handles: bool,
}

/// Visits the statements of a block, and those within them.
pub fn walk<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        if let Stmt::If(_, first, second) | Stmt::Loop(first, _, second) = stmt {
            walk(first, visit);
            walk(second, visit);
        }
    }
}

impl Stmt {
    pub fn place(&self) -> Option<Place> {
        match *self {
            Stmt::Load(_, place, _)
            | Stmt::Store(place, ..)
            | Stmt::Rmw(_, _, place, ..)
            | Stmt::Cas(Cas { place, .. }) => Some(place),
            _ => None,
        }
    }

    /// The order of an atomic access or a fence.
    pub fn order(&self) -> Option<Order> {
        match *self {
            Stmt::Load(_, _, Loading::Atomic(order))
            | Stmt::Store(_, _, Some(order))
            | Stmt::Rmw(.., order)
            | Stmt::Cas(Cas { orders: (order, _), .. })
            | Stmt::Fence(order) => Some(order),
            _ => None,
        }
    }
}

impl Sample {
    /// The index of the first thread that runs the same function.
    pub(crate) fn function_of(&self, thread: usize) -> usize {
        let same = |other: &usize| self.threads[*other].has_code_of(&self.threads[thread]);
        (1..thread).find(same).unwrap_or(thread)
    }

    /// Whether any statement passes the test.
    pub(crate) fn has(&self, test: impl Fn(&Stmt) -> bool) -> bool {
        self.threads.iter().any(|thread| contains(&thread.body, &test))
    }
}

pub fn contains(block: &[Stmt], test: impl Fn(&Stmt) -> bool) -> bool {
    let mut found = false;
    walk(block, &mut |stmt| found |= test(stmt));
    found
}
