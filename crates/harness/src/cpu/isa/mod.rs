//! What the function around a thread needs to know of each instruction set.

mod aarch64;
mod riscv;
mod x86;

pub use aarch64::AArch64;
pub use riscv::RiscV;
pub use x86::X86;

use litmus::Size;
use litmus::executable::{RegisterId, Width};

/// `WM_LAPS`. It fits in an immediate of each instruction set.
const LAPS: u32 = 2000;

/// A choice of the machine's registers for those of one thread, and for the harness.
pub trait Isa: Sized {
    /// A condition for the preprocessor, and the name of the machine that meets it.
    const MACHINE: (&'static str, &'static str);

    /// `None` if the machine has too few registers.
    fn new(used: &[RegisterId]) -> Option<Self>;

    fn name(&self, register: RegisterId, width: Width) -> String;

    fn whole(&self, register: RegisterId) -> String {
        self.name(register, Width::Low(Size::Quad))
    }

    /// Saves what the caller needs, and gives flags and reservations the state that a model
    /// starts with. Loads from the frame keep that.
    fn enter(&self) -> Vec<String>;

    /// From this byte of the frame.
    fn load(&self, register: RegisterId, byte: usize) -> String;

    fn store(&self, register: RegisterId, byte: usize) -> String;

    /// Counts a lap and goes to `target`, or at the last one to `end`. It keeps the flags.
    fn lap(&self, target: &str, end: &str) -> Vec<String>;

    /// Leaves the number of laps in the frame's first word, and returns.
    fn leave(&self) -> Vec<String>;
}
