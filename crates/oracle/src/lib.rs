//! The oracle for `explore`: a naive enumerator of executions, small random programs, and the
//! comparison of the two engines on them.
//!
//! The enumerator shares the `vm` with `explore`, and nothing else: it has its own memory and its
//! own rules for races and for stuck threads, and takes consistency from `model`'s bit matrices.
//! Only the comparisons may call `explore`. Only tests and `weakmem-soak` use this crate.
//!
//! `states` is the like for `statespace`, on the plain machine of `storebuffer`.
//! `proofs` is the like for `unbounded` and `repair`.
//! [`litmus`] is the like for `simulate` and for the compiler of cat models.
//! `cross` has no oracle: it holds the engines against each other, through their front ends.

mod bounds;
mod canonical;
mod compare;
mod cross;
mod enumerate;
mod failure;
pub mod litmus;
mod loops;
mod proofs;
mod random;
mod reductions;
mod sampling;
mod soak;
mod states;

pub use bounds::{BoundSoak, Filtered};
pub use canonical::{Canonical, Path};
pub use compare::compare;
pub use cross::{CrossSoak, CrossStatistics, Disagreement, Engine};
pub use enumerate::{Audit, Enumeration, FinalState, GaveUp, Grain, Query, enumerate};
pub use failure::{Failure, Fault};
pub use loops::{compare_loops, compare_reversals};
pub use proofs::ProofSoak;
pub use random::{Compiled, Feature, Sample};
pub use reductions::{ReductionSoak, Subject, Yield};
pub use sampling::compare_samples;
pub use soak::{Counterexample, Property, Soak, Statistics};
pub use states::{StateSoak, StateStatistics};
