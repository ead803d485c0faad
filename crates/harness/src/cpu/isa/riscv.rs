//! RV64. `a0` holds the frame, and `a1` counts the laps up to 0.

use super::{Isa, LAPS};
use litmus::executable::{RegisterId, Width};
use std::collections::BTreeMap;

/// Those that start with `s` are the caller's.
const NAMES: [&str; 25] = [
    "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a2", "a3", "a4", "a5", "a6", "a7", "s0", "s1", "s2",
    "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11",
];

pub struct RiscV(BTreeMap<RegisterId, &'static str>);

impl RiscV {
    fn saved(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.values().copied().filter(|it| it.starts_with('s'))
    }
}

impl Isa for RiscV {
    const MACHINE: (&str, &str) = ("defined __riscv && __riscv_xlen == 64", "RV64");

    fn new(used: &[RegisterId]) -> Option<RiscV> {
        (used.len() <= NAMES.len()).then(|| RiscV(used.iter().copied().zip(NAMES).collect()))
    }

    fn name(&self, register: RegisterId, _: Width) -> String {
        self.0[&register].into()
    }

    /// The `sc` ends any reservation. If it succeeds, it writes the 0 that is there.
    fn enter(&self) -> Vec<String> {
        let pushes = self.saved().map(|it| format!("addi sp,sp,-16; sd {it},0(sp)"));
        pushes.chain([format!("li a1,-{LAPS}; sc.d zero,zero,(a0)")]).collect()
    }

    fn load(&self, register: RegisterId, byte: usize) -> String {
        format!("ld {},{byte}(a0)", self.0[&register])
    }

    fn store(&self, register: RegisterId, byte: usize) -> String {
        format!("sd {},{byte}(a0)", self.0[&register])
    }

    fn lap(&self, target: &str, end: &str) -> Vec<String> {
        vec![format!("addi a1,a1,1; beqz a1,1f; j {target}"), format!("1: j {end}")]
    }

    fn leave(&self) -> Vec<String> {
        let pops = self.saved().rev().map(|it| format!("ld {it},0(sp); addi sp,sp,16"));
        let laps = format!("addi a1,a1,{LAPS}; sd a1,0(a0)");
        [laps].into_iter().chain(pops).chain(["ret".into()]).collect()
    }
}
