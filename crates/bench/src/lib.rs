//! What the benchmarks share with the tests.

pub mod machine;
pub mod questions;
