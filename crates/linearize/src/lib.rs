//! Whether a library meets its specification, for every client of up to so many calls.
//!
//! Follows Relinche (Golovin, Kokologiannakis and Vafeiadis, POPL 2025): only the most parallel
//! clients are explored, and each execution is judged for every order that another client could add.
//!
//! `run` goes through the `client`s that `dealing` makes. `interface` finds the operations in the library, and `harness`
//! calls them. `judge` rules on each execution: `order` searches for a client that the
//! `specification` cannot answer. `refutation` checks a find again, on the graph that `flags` makes.
//! Depends on `explore`, `llvm` and the crates below them.

mod client;
mod dealing;
mod flags;
mod harness;
mod interface;
mod judge;
mod order;
mod progress;
mod refutation;
mod run;
mod specification;

pub use client::{Call, Client, Reply};
pub use dealing::Dealing;
pub use interface::{BuiltIn, Gives, Operation, Takes};
pub use llvm::{Declaration, Language, Library, Plain};
pub use refutation::Refutation;
pub use run::{Account, Error, Task};
pub use specification::Specification;

/// The message of the error in which an operation ends its caller's thread.
pub const ENDS_THREAD: &str = vm::Script::ENDS_THREAD;
