//! A program as a litmus test for x86, compiled in the usual way. Waits are as in the test in C.

use super::litmus::{Names, question};
use crate::cross::ast::{Access, Operation, Program, Register, Statement, Test, Value};
use graph::Order;

pub const NAMES: Names = ["EBX", "ECX", "EDX", "EDI"];

fn name(register: Register) -> &'static str {
    NAMES[usize::from(register.0)]
}

/// `None` if it uses the result of an addition: the dialect has no `XADD`.
pub fn test(program: &Program) -> Option<String> {
    if program.accesses().any(|it| matches!(it.operation, Operation::Add(_)) && it.result.is_some())
    {
        return None;
    }
    let column = |(number, thread): (usize, &Vec<Statement>)| {
        let mut column = Column { lines: vec![format!("P{number}")], thread: number };
        column.block(thread);
        column.lines.push(format!("END{number}:"));
        column.lines
    };
    let columns = Vec::from_iter(program.threads.iter().enumerate().map(column));
    let rows = (0..columns.iter().map(Vec::len).max()?).map(|row| {
        let cells =
            columns.iter().map(|it| format!(" {:20}", it.get(row).map_or("", String::as_str)));
        Vec::from_iter(cells).join("|") + ";\n"
    });
    let start =
        String::from_iter(program.locations().iter().map(|it| format!(" {}=0;", it.name())));
    Some(format!(
        "X86 cross\n{{{start} }}\n{}{}",
        String::from_iter(rows),
        question(program, &NAMES)
    ))
}

struct Column {
    lines: Vec<String>,
    thread: usize,
}

impl Column {
    fn put(&mut self, to: &str, Value { register, number }: Value) {
        self.lines.extend(register.map(|it| format!("MOV {to},{}", name(it))));
        self.lines
            .push(format!("{} {to},${number}", if register.is_some() { "ADD" } else { "MOV" }));
    }

    fn access(&mut self, access: &Access) {
        let at = access.at.name();
        let (instruction, operand, old) = match access.operation {
            Operation::Load => {
                return self
                    .lines
                    .extend(access.result.map(|it| format!("MOV {},[{at}]", name(it))));
            }
            Operation::Store(value) if access.order != Order::SeqCst => ("MOV", value, "ESI"),
            Operation::Store(value) | Operation::Exchange(value) => ("XCHG", value, "ESI"),
            Operation::Add(value) => ("LOCK ADD", value, "ESI"),
            Operation::Swap { expected, new, .. } => {
                self.put("EAX", expected);
                ("LOCK CMPXCHG", new, "EAX")
            }
        };
        self.put("ESI", operand);
        self.lines.push(format!("{instruction} [{at}],ESI"));
        self.lines.extend(access.result.map(|it| format!("MOV {},{old}", name(it))));
    }

    /// Jumps unless the test holds, and gives the label to which.
    fn unless(&mut self, register: Register, test: Test) -> String {
        let label = format!("L{}x{}", self.thread, self.lines.len());
        self.lines.push(format!("CMP {},${}", name(register), test.number));
        self.lines.push(format!("{} {label}", if test.is_equal { "JNE" } else { "JE" }));
        label
    }

    fn block(&mut self, statements: &[Statement]) {
        for (place, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Access(access) => self.access(access),
                Statement::Fence(order) => {
                    self.lines.extend((*order == Order::SeqCst).then(|| "MFENCE".into()))
                }
                Statement::If(register, test, then, otherwise) => {
                    let label = self.unless(*register, *test);
                    self.block(then);
                    self.lines.extend([format!("JMP {label}end"), format!("{label}:")]);
                    self.block(otherwise);
                    self.lines.push(format!("{label}end:"));
                }
                Statement::Wait(access, test) => {
                    self.access(access);
                    let label = self.unless(access.awaited(), *test);
                    self.put(NAMES[NAMES.len() - 1], (place as u8 + 1).into());
                    self.lines.extend([format!("JMP END{}", self.thread), format!("{label}:")]);
                }
            }
        }
    }
}
