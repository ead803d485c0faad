//! The engines against each other: one random program in C, Rust, litmus and RMM.
//!
//! `random` makes an `ast`, and `text` writes it in each language. `reference` has what `litmus` says
//! of it under each model, to which `routes` holds all other engines. `soak` does that for batches of
//! seeds, since a run of a compiler costs as much as hundreds of searches.

mod ast;
mod batch;
mod outcome;
mod random;
mod reference;
mod routes;
mod shrink;
mod soak;
mod statistics;
mod text;

pub use routes::Engine;
pub use soak::{CrossSoak, Disagreement};
pub use statistics::CrossStatistics;
