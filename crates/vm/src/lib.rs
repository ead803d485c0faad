//! One thread of a checked program, and the C library beneath it.
//!
//! A [`Thread`] is a pure function of what it reads. [`Thread::resume`] runs one *stretch*: the
//! code from one event to the next, whose plain accesses go to a [`Memory`] that the engine
//! supplies. It ends in an [`Action`], which the engine answers with an [`Input`].
//!
//! `machine` runs a stretch, `wait` recognises waits and retries, `library` models libc and pthreads.
//! An engine that stores states runs threads [`Stepwise`], and keeps each as an [`Outline`] and words.
//! Depends on `bytecode`, `optimize`, `graph` and `source`.

mod action;
mod code;
mod dependency;
mod endless;
mod frame;
mod kernel;
mod library;
pub mod limits;
mod machine;
mod memory;
pub mod names;
mod notes;
mod options;
mod outline;
mod program;
mod residues;
mod shared;
mod stacks;
mod state;
mod stepwise;
mod thread;
mod value;
mod values;
mod wait;

pub use action::{Action, Atomic, Blocked, Entry, Exit, Fault, Input, Operation, Reason, Step};
pub use dependency::{Dependencies, ReadId, Reads};
pub use kernel::{Tag, Vocabulary};
pub use library::{Habit, PanicRule, Script, number_of_lasting, owner_of_record, split};
pub use machine::addresses::torn_address;
pub use memory::{Bits, Denied, Ending, Memory, Omitted, Serial, Touch};
pub use notes::Notes;
pub use optimize::Borders;
pub use options::Options;
pub use outline::Outline;
pub use program::Program;
pub use residues::Residue;
pub use shared::SharedCode;
pub use stacks::Stacks;
pub use stepwise::{Border, Computation, Request, Stepwise, Turn};
pub use thread::Thread;
pub use wait::reversal::Reversal;
