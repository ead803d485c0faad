//! Litmus tests: from a file to the paths that each thread can take, as events over symbolic
//! values. Which write each read sees is left to `simulate`. Depends on `graph` and `source`.
//!
//! `format` reads the parts of a file that all dialects share, and `machine` turns what a dialect
//! says about its instructions into paths. `bell` checks tags against a bell file. `executable` is a
//! test as a real machine needs it. Each other folder is a dialect.

mod aarch64;
mod arm;
mod bell;
mod c;
pub mod executable;
mod flags;
mod format;
mod gpu;
mod lisa;
mod machine;
mod outcome;
mod path;
mod power;
mod riscv;
mod term;
mod test;
mod x86;

pub use c::{Calls, Macros};
pub use format::variant_refusal;
pub use gpu::{Script, Surroundings, Waits};
pub use outcome::{Condition, Quantifier, Slot, SlotId, State};
pub use path::{Access, Ending, Event, EventIndex, Label, Path};
pub use term::{
    Address, Binary, Constraint, Size, Term, TermId, Unary, Undefined, Value, VariableId,
};
pub use test::{Architecture, Program, Settings, Test};
