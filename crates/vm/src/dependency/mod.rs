//! Syntactic dependencies: which earlier reads of its thread an access or an action rests on.
//!
//! Follows IMM (Podkopaev, Lahav and Vafeiadis, POPL 2019) for `address`, `data`, `expected` and
//! `branches`, and herd7's C for `control`. Departure from herd7: the exit of a loop that may wait
//! for another thread controls all that follows, since no compiler can move a store above such a loop.
//!
//! Each register and each byte that the thread wrote has a `Taint`. `flows` holds those of a thread,
//! `tracker` passes them through an instruction, and `machine::tracking` drives it.

mod flows;
mod reads;
mod taint;
mod tracker;

pub(crate) use flows::Flows;
pub use reads::{ReadId, Reads};
pub(crate) use taint::Taint;
pub(crate) use tracker::{Direction, Tracker};

/// What an access or an action depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dependencies {
    /// The reads that its address is computed from.
    pub address: Reads,
    /// The same for the value that it stores, its operand, or what it hands to another thread.
    pub data: Reads,
    /// The same for the value that a compare-and-swap expects.
    pub expected: Reads,
    /// The reads behind the conditions that it stands under. A condition ends where its ways meet.
    pub control: Reads,
    /// The reads behind all conditions that the thread has branched on so far.
    pub branches: Reads,
    /// The reads behind the conditions that have ended. With other values they may have left other
    /// values behind, and so other dependencies.
    pub ended: Reads,
}
