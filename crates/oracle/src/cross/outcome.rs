//! The final registers and memory of a run, as one number.

use super::ast::{Program, REGISTERS, THREADS};
use std::collections::BTreeSet;

/// Of one value; of the observed memory; of the registers of one thread.
pub const BITS: usize = 4;
pub const MEMORY_BITS: usize = 4 * BITS;
pub const THREAD_BITS: usize = REGISTERS as usize * BITS;

/// Its *parts* are the observed memory, in the lowest bits, and then each thread's registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outcome(pub u64);

pub type Outcomes = BTreeSet<Outcome>;

/// The value at a place in a part.
pub fn field(part: u64, place: usize) -> u64 {
    part >> (place * BITS) & ((1 << BITS) - 1)
}

impl Outcome {
    pub fn of(parts: impl IntoIterator<Item = u64>) -> Outcome {
        let shifts = [0].into_iter().chain((0..THREADS).map(|it| MEMORY_BITS + it * THREAD_BITS));
        Outcome(parts.into_iter().zip(shifts).map(|(part, shift)| part << shift).sum())
    }

    pub fn parts(self) -> [u64; THREADS + 1] {
        std::array::from_fn(|part| match part {
            0 => self.0 & ((1 << MEMORY_BITS) - 1),
            _ => self.0 >> (MEMORY_BITS + (part - 1) * THREAD_BITS) & ((1 << THREAD_BITS) - 1),
        })
    }

    /// The one that stands for all which differ from it in the order of twins.
    pub fn with_sorted_twins(self, program: &Program) -> Outcome {
        let mut parts = self.parts();
        for thread in 0..program.threads.len() {
            parts[program.eldest_twin(thread) + 1..=thread + 1].sort_unstable();
        }
        Outcome::of(parts)
    }

    pub fn show(self, program: &Program) -> String {
        let parts = self.parts();
        let memory = program.observed.iter().enumerate();
        let memory = memory.map(|(place, it)| format!("{}={}", it.name(), field(parts[0], place)));
        let registers = (0..program.threads.len()).flat_map(|thread| {
            let value = move |place| field(parts[thread + 1], place);
            (0..REGISTERS.into()).map(move |it| format!("{thread}:r{it}={}", value(it)))
        });
        Vec::from_iter(registers.chain(memory)).join(" ")
    }
}
