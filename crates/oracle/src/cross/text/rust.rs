//! Many programs as one file of Rust. `prelude.rs.txt` has their `main`.

use super::{observed_bits, packed, registers};
use crate::cross::ast::{Access, Location, Operation, Program, Statement};
use crate::cross::outcome::Outcome;

/// From what the threads have returned. Those of `std` return 0.
pub fn outcome(results: Vec<u64>) -> Outcome {
    Outcome(results.into_iter().max().unwrap_or_default())
}

pub fn file(programs: &[Program]) -> String {
    let (mut text, mut table) = (include_str!("prelude.rs.txt").to_owned(), String::new());
    for (number, program) in programs.iter().enumerate() {
        text += &threads(number, program);
        table +=
            &format!("    ({}, {}, p{number}),\n", program.threads.len(), observed_bits(program));
    }
    format!("{text}static PROGRAMS: &[(u32, u32, fn(u32) -> u32)] = &[\n{table}];\n")
}

/// One function for all threads, since rustc takes its time over each.
pub fn threads(number: usize, program: &Program) -> String {
    let registers = registers(&program.threads.concat());
    let locals =
        String::from_iter(registers.iter().map(|it| format!("    let mut {it} = 0u32;\n")));
    let arm = |(index, thread): (usize, &Vec<Statement>)| {
        let pattern =
            if index + 1 < program.threads.len() { index.to_string() } else { "_".into() };
        format!("        {pattern} => {{\n{}        }}\n", block(thread, &" ".repeat(12)))
    };
    let (arms, part) =
        (String::from_iter(program.threads.iter().enumerate().map(arm)), packed(&registers));
    format!(
        "fn p{number}(thread: u32) -> u32 {{\n{locals}    match thread {{\n{arms}    }}\n    {part}\n}}\n"
    )
}

/// The orders have the same names here as in `std`.
fn access(access: &Access) -> String {
    let (at, order) = (access.at.name().to_ascii_uppercase(), access.order);
    let expression = match (access.operation, access.at) {
        (Operation::Store(value), Location::PLAIN) => format!("unsafe {{ D = {value} }}"),
        (_, Location::PLAIN) => "unsafe { D }".to_owned(),
        (Operation::Load, _) => format!("{at}.load({order:?})"),
        (Operation::Store(value), _) => format!("{at}.store({value}, {order:?})"),
        (Operation::Exchange(value), _) => format!("{at}.swap({value}, {order:?})"),
        (Operation::Add(value), _) => format!("{at}.fetch_add({value}, {order:?})"),
        (Operation::Swap { expected, new, failure }, _) => {
            format!("swap(&{at}, {expected}, {new}, {order:?}, {failure:?})")
        }
    };
    format!("{}{expression};", access.assignment())
}

fn block(statements: &[Statement], indent: &str) -> String {
    let text = |statement: &Statement| match statement {
        Statement::Access(it) => access(it),
        Statement::Fence(order) => format!("fence({order:?});"),
        Statement::Wait(it, test) => {
            format!("while {{ {} {} {test} }} {{}}", access(it), it.awaited())
        }
        Statement::If(register, test, then, otherwise) => {
            let [then, otherwise] = [then, otherwise].map(|it| block(it, &format!("{indent}    ")));
            format!("if {register} {test} {{\n{then}{indent}}} else {{\n{otherwise}{indent}}}")
        }
    };
    statements.iter().map(|it| format!("{indent}{}\n", text(it))).collect()
}
