//! `syscall`, for the few system calls that stay inside the process.

use super::Body::Emitted;
use super::Table;
use super::emit::{Emit, operands, parameters};
use super::libc::{random, system};
use super::threads::futex;
use crate::machine::{Flow, Machine};
use bytecode::{Binary, Builder, Target};

pub(super) const TABLE: Table = &[("syscall", Emitted(7, |b| syscall(b, Failure::Errno)))];

/// How a system call tells of an error.
#[derive(Clone, Copy)]
pub(super) enum Failure {
    /// It sets `errno` and gives -1, as the C library does.
    Errno,
    /// It gives the negated error, as the kernel does.
    Negated,
}

impl Failure {
    pub fn report(self, b: &mut Builder, error: i32) {
        match self {
            Failure::Errno => {
                b.native(|m| m.int(0).and_then(|error| m.fail(error)), operands![error]);
                b.ret(u64::MAX);
            }
            Failure::Negated => b.ret(-i64::from(error) as u64),
        }
    }
}

#[derive(Clone, Copy)]
enum Service {
    Futex,
    ThreadNumber,
    Random,
}

/// `(number)`: the [`Service`] that it names on the program's target.
fn service(m: &mut Machine) -> Flow<u128> {
    let service = match (m.program.frontend.target(), m.int(0)?) {
        (Target::X86_64, 202) | (Target::AArch64, 98) => Service::Futex,
        (Target::X86_64, 186) | (Target::AArch64, 178) => Service::ThreadNumber,
        (Target::X86_64, 318) | (Target::AArch64, 278) => Service::Random,
        (_, number) => return Err(m.unsupported(format!("system call {number}"))),
    };
    Ok(service as u128)
}

/// `syscall` or `svc` in inline assembly.
pub(super) fn instruction(b: &mut Builder) {
    syscall(b, Failure::Negated);
}

fn syscall(b: &mut Builder, failure: Failure) {
    let [number, arguments @ ..] = parameters::<7>();
    let asked = b.native(service, operands![number]);
    let simple: [(_, super::Native); 2] =
        [(Service::ThreadNumber, system::thread_number), (Service::Random, random::get_random)];
    for (service, native) in simple {
        let is_asked = b.op(asked, Binary::Eq, service as u32);
        b.when(is_asked, |b| {
            let result = b.native(native, operands![arguments[0], arguments[1]]);
            b.ret(result);
        });
    }
    futex::call(b, arguments, failure);
}
