//! A program in each language.

pub mod c;
pub mod litmus;
pub mod rmm;
pub mod rust;
pub mod x86;

use super::ast::{Access, Program, REGISTERS, Register, Statement, Test, Value};
use super::outcome::BITS;
use std::fmt;

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}", self.0)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.register, self.number) {
            (None, number) => write!(f, "{number}"),
            (Some(register), 0) => write!(f, "{register}"),
            (Some(register), number) => write!(f, "{register} + {number}"),
        }
    }
}

/// What follows the value that is tested.
impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", if self.is_equal { "==" } else { "!=" }, self.number)
    }
}

impl Access {
    /// What goes before an expression that has its result.
    fn assignment(&self) -> String {
        self.result.map(|it| format!("{it} = ")).unwrap_or_default()
    }

    /// The result of a wait.
    fn awaited(&self) -> Register {
        self.result.expect("a wait has a result")
    }
}

/// The registers that a thread sets or reads.
fn registers(thread: &[Statement]) -> Vec<Register> {
    let is_used = |register: &Register| {
        thread.iter().any(|statement| match statement {
            Statement::Access(access) | Statement::Wait(access, _) => {
                let mut operation = access.operation;
                access.result == Some(*register)
                    || operation.operands().iter().any(|it| it.register == Some(*register))
            }
            Statement::Fence(_) => false,
            Statement::If(tested, _, then, otherwise) => {
                tested == register
                    || [then, otherwise].iter().any(|it| registers(it).contains(register))
            }
        })
    };
    (0..REGISTERS).map(Register).filter(is_used).collect()
}

/// A thread's part of the outcome, in C or Rust.
fn packed(registers: &[Register]) -> String {
    let terms = registers.iter().map(|it| match usize::from(it.0) * BITS {
        0 => it.to_string(),
        shift => format!("{it} << {shift}"),
    });
    terms.reduce(|all, term| format!("{all} | {term}")).unwrap_or("0".into())
}

/// A bit for each location that is observed.
fn observed_bits(program: &Program) -> u32 {
    program.observed.iter().map(|it| 1 << it.0).sum()
}
