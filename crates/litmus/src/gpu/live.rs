//! Which registers matter at the head of a loop. Two visits to the head are in the same state if
//! these are equal.

use super::code::{Listing, Operation};
use crate::machine::Register;
use std::collections::BTreeMap;

/// For each target of a backward jump, the registers that can be read before they are written.
/// The `observed` ones are read when the thread ends.
pub(super) fn at_loop_heads(
    listing: &Listing,
    observed: &[Register],
) -> BTreeMap<usize, Vec<Register>> {
    let code = &listing.instructions;
    let jumps = code.iter().enumerate().filter_map(|(at, it)| match &it.operation {
        Operation::Jump(jump) => Some((at, jump)),
        _ => None,
    });
    let backward = jumps.clone().filter(|(at, jump)| jump.target <= *at);
    let mut heads: BTreeMap<_, _> = backward.map(|(_, jump)| (jump.target, Vec::new())).collect();
    if heads.is_empty() {
        return heads;
    }
    let mut predecessors = vec![Vec::new(); code.len() + 1];
    jumps.for_each(|(at, jump)| predecessors[jump.target].push(at));
    let mut readers = vec![Vec::new(); listing.registers.len()];
    observed.iter().for_each(|register| readers[usize::from(register.0)].push(code.len()));
    let mut written = Vec::with_capacity(code.len());
    for (at, instruction) in code.iter().enumerate() {
        let (reads, writes) = instruction.operation.registers();
        reads.iter().for_each(|register| readers[usize::from(register.0)].push(at));
        written.push(writes);
        if !matches!(&instruction.operation, Operation::Jump(jump) if jump.condition.is_none()) {
            predecessors[at + 1].push(at);
        }
    }
    for (register, mut pending) in (0..).map(Register).zip(readers) {
        let mut live = vec![false; code.len() + 1];
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut live[at], true) {
                let keeps = |from: &&usize| !written[**from].contains(&Some(register));
                pending.extend(predecessors[at].iter().filter(keeps));
            }
        }
        heads.iter_mut().filter(|(at, _)| live[**at]).for_each(|(_, list)| list.push(register));
    }
    heads
}
