//! Litmus tests in C: C11's atomics, and the primitives of the Linux kernel.

mod macros;

pub use macros::Macros;
