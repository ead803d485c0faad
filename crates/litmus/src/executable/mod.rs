//! A test in the form from which a real machine can run it: its memory, its threads' code, and
//! where each value of its final state is found.
//!
//! Assembly stays assembly. C and the GPU dialects become [`Statement`]s. Each dialect has a file
//! `export.rs`, which also refuses what a machine cannot do as the model reads it.

mod instruction;
mod statement;
mod storage;

pub(crate) use instruction::spelled;
pub use instruction::{Instruction, Piece, Width};
pub use statement::{Barrier, Change, Home, Mode, Operand, Operation, Order, Pointer, Scope};
pub use statement::{Routine, Statement};
pub(crate) use storage::Storage;

use crate::{Address, Architecture, Size, Value};
use std::collections::BTreeMap;

/// A register of one thread. In assembly it is the machine's number; for x86, `a` to `d` are 0 to 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegisterId(pub u32);

/// A test, ready to be translated for a machine.
#[derive(Clone, Debug)]
pub struct Executable {
    /// The file, as messages name it.
    pub file: String,
    /// The line that names the language and the test.
    pub line: u32,
    /// The test's name.
    pub name: String,
    /// Its language.
    pub architecture: Architecture,
    /// The size of registers and pointers.
    pub word: Size,
    /// An execution in which no thread jumps back more often than this is within the model's bound.
    pub unroll: u32,
    /// By [`VariableId`](crate::VariableId).
    pub variables: Vec<Variable>,
    /// For each thread, the registers that do not start at 0.
    pub registers: Vec<BTreeMap<RegisterId, Value>>,
    /// One for each of [`Condition::slots`](crate::Condition::slots), with a name for people.
    pub probes: Vec<(String, Probe)>,
    /// The code.
    pub threads: Threads,
}

/// A shared variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name in the test.
    pub name: String,
    /// The size of an element. Without mixed sizes, a scalar holds a whole register.
    pub element: Size,
    /// What each element starts with.
    pub values: Vec<Value>,
}

impl Variable {
    /// Its size.
    pub fn bytes(&self) -> u32 {
        self.element.bytes() as u32 * self.values.len().max(1) as u32
    }
}

/// Where a value of the final state is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// In a register of the thread with this number.
    Register(usize, RegisterId),
    /// In memory.
    Memory(Address, Size),
}

/// The code of all threads.
#[derive(Clone, Debug)]
pub enum Threads {
    /// In the syntax of the GNU assembler. Both dialects of x86 are x86-64 here.
    Assembly(Vec<Vec<Instruction>>),
    /// Of C, PTX or OpenCL.
    Routines(Vec<Routine>),
}
