//! The cheapest changes that make a program pass.
//!
//! For C, C++ and Rust, [`mend`] finds memory orders and fences. `text` finds the places in the
//! source where an order is or could be written, `sources` compiles a copy with a marker at each,
//! and `code` follows the markers to the accesses that they govern. `search` then varies the orders
//! in the bytecode, and `text` turns its choice into a patch. For RMM, [`repair`] finds the writes
//! to lock. [`weaken`] finds the orders that a test exercises.
//!
//! Depends on `llvm`, `optimize`, `bytecode`, `model`, `rmm`, `unbounded`, `finite`, `graph` and
//! `source`, and on `explore` for its monitor.

mod blame;
mod code;
mod locks;
mod mend;
mod orders;
mod probe;
mod search;
mod sources;
mod text;
pub mod weaken;

pub use code::Role;
pub use locks::{End, Repairs, repair};
pub use mend::{Check, Goal, Job, Mending, Progress, allow_model, mend};
pub use search::{Doubt, Effort};
#[doc(hidden)]
pub use text::count_places;
pub use text::patch::{Change, Patch, Revision};
