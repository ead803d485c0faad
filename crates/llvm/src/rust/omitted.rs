//! The few functions of `std` that are not run, since they would multiply executions for nothing.

use super::demangle;
use bytecode::{Block, Function, Operand, Terminator};
use source::Site;

/// Each with what it returns instead.
const OMITTED: &[(&str, &[Operand])] = &[
    // It takes down the handler of stack overflows, which is never set up. Each thread would take
    // one global lock for that as it ends, in every possible order.
    ("std::sys::pal::unix::stack_overflow::imp::drop_handler", &[]),
    // They pause a channel's loops for longer each time. Their count would make each pass differ
    // from the last, so that none is a wait.
    ("std::sync::mpmc::utils::Backoff::spin_light", &[]),
    ("std::sync::mpmc::utils::Backoff::spin_heavy", &[]),
    // A debug check before each copy. It subtracts the addresses of two blocks, which would have
    // every program searched again with freed addresses reused.
    ("core::ub_checks::maybe_is_nonoverlapping::runtime", &[Operand::Const(1)]),
];

/// The body that stands in for a function, if it is one of those.
pub fn replacement(symbol: &str) -> Option<Function> {
    let path = demangle(symbol)?.replace(['<', '>'], "");
    let (_, results) = OMITTED.iter().find(|(name, _)| *name == path)?;
    let end = Terminator::Return(results.to_vec());
    let blocks = vec![Block { body: Vec::new(), end, site: Site::NONE }];
    Some(Function { parameters: 0, registers: 0, blocks })
}
