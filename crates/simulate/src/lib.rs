//! Every outcome of a litmus test under a cat model. Depends on `litmus`, `model` and below.

mod outcome;

pub use outcome::*;
