//! x86-64. `rdi` holds the frame, and `rsi` the address of a variable.

use super::{Isa, LAPS};
use litmus::executable::{RegisterId, Width};
use std::collections::BTreeMap;

/// By size. The first four keep their place, since some instructions can name only them.
const NAMES: [[&str; 4]; 13] = [
    ["al", "ax", "eax", "rax"],
    ["bl", "bx", "ebx", "rbx"],
    ["cl", "cx", "ecx", "rcx"],
    ["dl", "dx", "edx", "rdx"],
    ["r8b", "r8w", "r8d", "r8"],
    ["r9b", "r9w", "r9d", "r9"],
    ["r10b", "r10w", "r10d", "r10"],
    ["r11b", "r11w", "r11d", "r11"],
    ["bpl", "bp", "ebp", "rbp"],
    ["r12b", "r12w", "r12d", "r12"],
    ["r13b", "r13w", "r13d", "r13"],
    ["r14b", "r14w", "r14d", "r14"],
    ["r15b", "r15w", "r15d", "r15"],
];
const FIXED: usize = 4;
const CALLEE_SAVED: [&str; 6] = ["rbx", "rbp", "r12", "r13", "r14", "r15"];

/// The place in [`NAMES`] of each register.
pub struct X86(BTreeMap<RegisterId, usize>);

impl X86 {
    /// The byte of the frame that has `WM_FRAME_ORIGIN`.
    pub const ORIGIN: usize = 8;

    /// Gets an address from the frame.
    pub fn fetch(byte: usize) -> String {
        format!("movq {byte}(%rdi),%rsi")
    }

    /// The memory at that address, perhaps with a register added.
    pub fn fetched(index: Option<&str>) -> String {
        index.map_or("(%rsi)".into(), |it| format!("(%rsi,{it})"))
    }

    fn saved(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.values().map(|&it| NAMES[it][3]).filter(|it| CALLEE_SAVED.contains(it))
    }
}

impl Isa for X86 {
    const MACHINE: (&str, &str) = ("defined __x86_64__", "x86-64");

    fn new(used: &[RegisterId]) -> Option<X86> {
        let mut free = FIXED..NAMES.len();
        let choose = |&it: &RegisterId| {
            Some((it, if (it.0 as usize) < FIXED { it.0 as usize } else { free.next()? }))
        };
        used.iter().map(choose).collect::<Option<_>>().map(X86)
    }

    fn name(&self, register: RegisterId, width: Width) -> String {
        let names = NAMES[self.0[&register]];
        match width {
            Width::Low(size) => format!("%{}", names[size as usize]),
            Width::HighByte => format!("%{}", names[0].replace('l', "h")),
        }
    }

    /// `cmpxchg` reads `rax` without naming it. The flags start as "less".
    fn enter(&self) -> Vec<String> {
        let pushes = self.saved().map(|it| format!("pushq %{it}"));
        pushes.chain(["xorl %eax,%eax".into(), "cmpl $1,%eax".into()]).collect()
    }

    fn load(&self, register: RegisterId, byte: usize) -> String {
        format!("movq {byte}(%rdi),{}", self.whole(register))
    }

    fn store(&self, register: RegisterId, byte: usize) -> String {
        format!("movq {},{byte}(%rdi)", self.whole(register))
    }

    fn lap(&self, target: &str, end: &str) -> Vec<String> {
        vec![
            format!("pushfq; incq (%rdi); cmpq ${LAPS},(%rdi); jae 1f; popfq; jmp {target}"),
            format!("1: popfq; jmp {end}"),
        ]
    }

    fn leave(&self) -> Vec<String> {
        self.saved().rev().map(|it| format!("popq %{it}")).chain(["ret".into()]).collect()
    }
}
