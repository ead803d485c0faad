//! A program as a litmus test in C.
//!
//! A test cannot wait. Its thread tries once, and if that fails it is *stuck*: it stops, with the place
//! of the wait, from 1, in a register. The condition is that no thread is stuck.

use super::c::{call, order};
use super::registers;
use crate::cross::ast::{Access, Location, Operation, Program, REGISTERS, Statement};

/// How a dialect calls the registers, and after them that for being stuck.
pub type Names = [&'static str; REGISTERS as usize + 1];

pub const NAMES: Names = ["r0", "r1", "r2", "stuck"];

/// What follows the code of a test.
pub(super) fn question(program: &Program, names: &Names) -> String {
    let (mut shown, mut moving) = (Vec::new(), Vec::new());
    for (number, thread) in program.threads.iter().enumerate() {
        shown.extend(
            registers(thread).iter().map(|it| format!("{number}:{}", names[usize::from(it.0)])),
        );
        moving.extend(
            program.waits(number).next().map(|_| format!("{number}:{}=0", names[names.len() - 1])),
        );
    }
    shown.extend(program.locations().iter().map(|it| it.name().to_string()));
    let condition = if moving.is_empty() { "true".to_owned() } else { moving.join(" /\\ ") };
    format!("locations [{}]\nexists ({condition})\n", shown.join("; "))
}

/// A compare-and-swap takes what it expects from memory, so each has a variable for that.
#[derive(Default)]
struct Writer {
    expected: Vec<u8>,
}

pub fn test(program: &Program) -> String {
    let (mut writer, mut code) = (Writer::default(), String::new());
    let locations = program.locations();
    for (number, thread) in program.threads.iter().enumerate() {
        let first = writer.expected.len();
        let body = writer.block(thread, 0, "  ");
        let kind = |it: Location| if it == Location::PLAIN { "int" } else { "atomic_int" };
        let shared = locations.iter().map(|&it| format!("{} *{}", kind(it), it.name()));
        let own = (first..writer.expected.len()).map(|it| format!("int *e{it}"));
        code +=
            &format!("P{number}({}) {{\n{body}}}\n", Vec::from_iter(shared.chain(own)).join(", "));
    }
    let shared = locations.iter().map(|it| format!(" {} = 0;", it.name()));
    let own = writer.expected.iter().enumerate().map(|(it, value)| format!(" e{it} = {value};"));
    format!(
        "C cross\n{{{} }}\n{code}{}",
        String::from_iter(shared.chain(own)),
        question(program, &NAMES)
    )
}

impl Writer {
    fn access(&mut self, access: &Access) -> String {
        let own = format!("e{}", self.expected.len());
        let (call, assignment) =
            (call(access, &access.at.name().to_string(), &own), access.assignment());
        match (access.operation, access.at) {
            (Operation::Store(value), Location::PLAIN) => format!("*d = {value};"),
            (_, Location::PLAIN) => format!("{assignment}*d;"),
            (Operation::Swap { expected, .. }, _) => {
                self.expected.push(expected.number);
                let before = expected.register.map(|_| format!("*{own} = {expected}; "));
                let after = access.result.map(|it| format!(" {it} = *{own};"));
                format!("{}{call};{}", before.unwrap_or_default(), after.unwrap_or_default())
            }
            _ => format!("{assignment}{call};"),
        }
    }

    /// The statements from a place on.
    fn block(&mut self, statements: &[Statement], from: usize, indent: &str) -> String {
        let (mut text, deeper) = (String::new(), format!("{indent}  "));
        for (place, statement) in statements.iter().enumerate().skip(from) {
            let line = match statement {
                Statement::Access(access) => self.access(access),
                Statement::Fence(it) => format!("atomic_thread_fence({});", order(*it)),
                Statement::If(register, test, then, otherwise) => {
                    let [then, otherwise] = [then, otherwise].map(|it| self.block(it, 0, &deeper));
                    format!(
                        "if ({register} {test}) {{\n{then}{indent}}} else {{\n{otherwise}{indent}}}"
                    )
                }
                Statement::Wait(access, test) => {
                    let (once, result, next) = (self.access(access), access.awaited(), place + 1);
                    let rest = self.block(statements, next, &deeper);
                    let branch = format!("if ({result} {test}) {{ stuck = {next}; }} else {{");
                    return format!("{text}{indent}{once}\n{indent}{branch}\n{rest}{indent}}}\n");
                }
            };
            text += &format!("{indent}{line}\n");
        }
        text
    }
}
