//! Reading litmus tests, and the paths of their threads.

mod aarch64;
mod arm;
mod c;
mod dialect;
mod format;
mod lisa;
mod paths;
mod power;
mod riscv;
mod support;
mod tagged;
mod x86;
