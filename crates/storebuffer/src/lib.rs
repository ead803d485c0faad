//! The x86-TSO machine of Owens, Sarkar and Sewell (TPHOLs 2009), with nothing clever in it.
//!
//! Each thread has a queue of stores. Every store goes through it, and every access is a step of its
//! own. A [`Core`] is a thread before its next [`Op`], and a [`Machine`] is the threads with their
//! memory. [`replay`] runs a [`Script`], and gives a witness only if it ends as it should.
//!
//! Depends on `vm`, `bytecode` and `graph`, and shares no code with a search.

mod core;
mod machine;
mod memory;
mod record;
mod replay;

pub use crate::core::{Answer, Core, Identity, Next, Op, Traces};
pub use machine::{Done, Machine, Pick, Status};
pub use memory::{Buffering, FIRST_PINNED, Failure, Memory, REUSED_ALIGNMENT, Rules, UNTAGGED};
pub use replay::{Goal, Move, Placing, Script, Tick, replay};
