//! Litmus tests that tell memory models apart, or break a compiler mapping. Depends on `sat`,
//! `simulate`, `litmus`, `model` and below.
//!
//! After Wickerson, Batty, Sorensen and Constantinides, "Automatically comparing memory consistency
//! models" (POPL 2017). An `execution` of a `language` is a set of bits. A `judge` says, as a
//! formula over those, what a model makes of it, and a `mapping` compiles it. `search` asks the
//! solver for one that answers the `question`, and turns it into a `test`, which the simulator must
//! confirm. Departure: that no other execution of the test has the outcome, or a race, is decided
//! exactly, and needs no axioms of deadness. docs/compare.md has the design.

mod execution;
mod judge;
mod language;
mod mapping;
mod picker;
mod question;
mod search;
mod sequels;
mod test;

pub use judge::Model;
pub use language::{Instruction, Kind, Language};
pub use mapping::Mapping;
pub use question::{Difference, Question, Restrictions};
pub use search::{Amount, Found, Outcome, Settings, search};
