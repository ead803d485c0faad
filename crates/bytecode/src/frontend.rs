//! What the `vm` and the reports need from a front end.

use crate::{Authorship, DebugInfo, Function, FunctionId};
use graph::Address;
use source::{Location, Site};

/// The processor whose calling convention and C library layout the program was compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Target {
    X86_64,
    AArch64,
}

/// A function of the linked program.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Its name in the object code.
    pub name: String,
    /// It has a body. Else the `vm` supplies one, or refuses a call when execution reaches it.
    pub defined: bool,
}

/// How a global is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Once, for all threads.
    Variable,
    /// Once, and never written.
    Constant,
    /// Once for each thread. The global itself is only the image that each copy starts from.
    ThreadLocal,
    /// Declared but not defined, such as `stderr`.
    External,
}

/// A global variable or constant.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its name in the object code.
    pub name: String,
    /// In `Area::Global`, with unused addresses on both sides so that overruns are seen.
    pub address: Address,
    /// In bytes.
    pub size: u64,
    /// How it is stored.
    pub storage: Storage,
    /// Its first bytes. The rest are zero.
    pub initial: Vec<u8>,
}

/// What the main thread runs, in this order.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Startup {
    pub constructors: Vec<FunctionId>,
    pub main: FunctionId,
    pub destructors: Vec<FunctionId>,
}

/// A piece of memory that has a name in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    /// The global, or a thread's copy of the thread-local, at this address.
    Global(Address),
    /// The local that the [`Op::Alloca`](crate::Op::Alloca) at this site made.
    Local(Site),
    /// The block that the call at this site allocated.
    Heap(Site),
}

/// What the optimiser should spend on a function. None changes what the function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// It is optimised, and may be inlined.
    Full,
    /// It runs too seldom to be worth inlining.
    Apart,
    /// It was optimised before it came here, and is too long to be worth inlining.
    Finished,
}

/// What a `volatile` access to shared memory is taken for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Volatile {
    /// A plain access, as in C11.
    #[default]
    Plain,
    /// A relaxed atomic one, if it is to an aligned scalar of at most 8 bytes.
    Atomic,
}

/// A linked program whose functions are lowered on demand.
pub trait Frontend: Send + Sync {
    /// What it was compiled for.
    fn target(&self) -> Target;

    /// All functions, indexed by [`FunctionId`].
    fn symbols(&self) -> &[Symbol];

    /// All globals, in rising order of address.
    fn globals(&self) -> &[Global];

    /// Where it starts.
    fn startup(&self) -> &Startup;

    /// The body of a defined function. What cannot be lowered becomes
    /// [`Terminator::Unsupported`](crate::Terminator::Unsupported).
    fn lower(&self, function: FunctionId) -> Function;

    /// A body that stands for a function's own where reductions are on, if there is one.
    fn summarise(&self, _function: FunctionId) -> Option<Function> {
        None
    }

    /// How much a function gains from the optimiser. This is told without lowering it.
    fn treatment(&self, _function: FunctionId) -> Treatment {
        Treatment::Full
    }

    /// The external function that stands for a routine, in a program that has them.
    fn routine(&self, _routine: crate::Summary) -> Option<FunctionId> {
        None
    }

    /// How it has lowered `volatile` accesses.
    fn volatile(&self) -> Volatile {
        Volatile::Plain
    }

    /// Whether the instruction at a site is an access that [`Volatile::Atomic`] is for.
    fn is_volatile(&self, _site: Site) -> bool {
        false
    }

    /// The source line of a site.
    fn locate(&self, site: Site) -> Option<Location>;

    /// The source's name for `size` bytes at `offset` in an object, such as `queue.slot[2].next`.
    /// A heap block has no name of its own, so for one this is only the path within it
    /// (`.next`, `[3].key`), which may be empty.
    fn name(&self, object: Object, offset: u64, size: u64) -> Option<String>;

    /// For a language whose library is compiled with the program: what folds it out of a trace.
    fn debug_info(&self) -> Option<&dyn DebugInfo> {
        None
    }

    /// Whether the global at an address is one that the program has no way to clear before it ends,
    /// as Rust's statics and a runtime's are. What such a global points to is no leak.
    fn is_never_cleared(&self, _global: Address) -> bool {
        false
    }

    /// Whether a global is the standard library's own, so that a trace can leave it out.
    fn is_library_state(&self, _global: &Global) -> bool {
        false
    }

    /// For a program that was compiled from sources: who wrote its code.
    fn authorship(&self) -> Option<&dyn Authorship> {
        None
    }

    /// Is told that a thread has come to an atomic access or a fence, at least once for each site.
    fn note_atomic(&self, _site: Site) {}
}
