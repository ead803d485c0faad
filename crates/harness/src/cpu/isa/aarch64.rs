//! AArch64. The test keeps its registers, since `CASP` needs neighbours, and the harness takes two
//! that are left.

use super::{Isa, LAPS};
use litmus::Size;
use litmus::executable::{RegisterId, Width};

const FIRST_SAVED: u32 = 18;

pub struct AArch64 {
    frame: u32,
    /// It counts up to 0.
    laps: u32,
    saved: Vec<u32>,
}

impl Isa for AArch64 {
    const MACHINE: (&str, &str) = ("defined __aarch64__", "AArch64");

    fn new(used: &[RegisterId]) -> Option<AArch64> {
        let mut free = (0..=30).filter(|&it| !used.contains(&RegisterId(it)));
        let (frame, laps) = (free.next()?, free.next()?);
        let all = used.iter().map(|it| it.0).chain([frame, laps]);
        Some(AArch64 { frame, laps, saved: all.filter(|&it| it >= FIRST_SAVED).collect() })
    }

    fn name(&self, register: RegisterId, width: Width) -> String {
        format!("{}{}", if width == Width::Low(Size::Quad) { 'X' } else { 'W' }, register.0)
    }

    fn enter(&self) -> Vec<String> {
        let mut lines = vec![".arch armv8.3-a+lse+rcpc".into()];
        lines.extend(self.saved.iter().map(|it| format!("STR X{it},[SP,#-16]!")));
        lines.push(format!("MOV X{},X0; MOV X{},#-{LAPS}", self.frame, self.laps));
        lines.push("MSR NZCV,XZR; CLREX".into());
        lines
    }

    fn load(&self, register: RegisterId, byte: usize) -> String {
        format!("LDR X{},[X{},#{byte}]", register.0, self.frame)
    }

    fn store(&self, register: RegisterId, byte: usize) -> String {
        format!("STR X{},[X{},#{byte}]", register.0, self.frame)
    }

    fn lap(&self, target: &str, end: &str) -> Vec<String> {
        vec![format!("ADD X{0},X{0},#1; CBZ X{0},{end}; B {target}", self.laps)]
    }

    fn leave(&self) -> Vec<String> {
        let mut lines =
            vec![format!("ADD X{0},X{0},#{LAPS}; STR X{0},[X{1}]", self.laps, self.frame)];
        lines.extend(self.saved.iter().rev().map(|it| format!("LDR X{it},[SP],#16")));
        lines.push("RET".into());
        lines
    }
}
