//! Many programs as one file of C. `prelude.c` has their `main`.

use super::{observed_bits, packed, registers};
use crate::cross::ast::{Access, Location, Operation, Program, Statement};
use crate::cross::outcome::{MEMORY_BITS, Outcome};
use graph::Order;
use std::ops::Range;

/// What `main` asserts, of some of the file's outcomes.
#[derive(Clone, Debug)]
pub enum Claim {
    Among(Range<usize>),
    NotAmong(Range<usize>),
}

/// The number that makes `main` claim that of a program. The program's own leaves the outcome in the results.
pub fn choice(program: usize, claim: Claim) -> usize {
    let (kind, list) = match claim {
        Claim::Among(list) => (1, list),
        Claim::NotAmong(list) => (2, list),
    };
    program | kind << 16 | list.len() << 18 | list.start << 32
}

/// From what the threads have returned. It has its twins in order.
pub fn outcome(mut results: Vec<u64>) -> Outcome {
    results.sort_unstable();
    Outcome::of(results.iter().map(|it| it & ((1 << MEMORY_BITS) - 1)))
}

pub fn file(programs: &[Program], outcomes: &[Outcome]) -> String {
    let (mut text, mut table) = (include_str!("prelude.c").to_owned(), String::new());
    for (number, program) in programs.iter().enumerate() {
        text += &threads(number, program);
        let threads = 0..program.threads.len();
        let names =
            Vec::from_iter(threads.map(|it| format!("p{number}_{}", program.eldest_twin(it))));
        table += &format!(
            "  {{{}, {}, {{{}}}}},\n",
            names.len(),
            observed_bits(program),
            names.join(", ")
        );
    }
    let outcomes = String::from_iter(outcomes.iter().map(|it| format!("{}u, ", it.0)));
    format!(
        "{text}const struct program programs[] = {{\n{table}}};\nconst uint64_t outcomes[] = {{{outcomes}0}};\n"
    )
}

/// Twins share a function. The high bits of its result sort it among the others.
pub fn threads(number: usize, program: &Program) -> String {
    let own = program.threads.iter().enumerate().filter(|it| program.eldest_twin(it.0) == it.0);
    let function = |(index, thread): (usize, &Vec<Statement>)| {
        let registers = registers(thread);
        let locals =
            String::from_iter(registers.iter().map(|it| format!("  unsigned {it} = 0;\n")));
        let (body, part, rank) =
            (block(thread, "  "), packed(&registers), (index + 1) << MEMORY_BITS);
        format!(
            "void *p{number}_{index}(void *unused) {{\n{locals}{body}  return (void *)({rank:#x}ul | {part});\n}}\n"
        )
    };
    own.map(function).collect()
}

pub(super) fn order(order: Order) -> &'static str {
    match order {
        Order::Relaxed => "memory_order_relaxed",
        Order::Acquire => "memory_order_acquire",
        Order::Release => "memory_order_release",
        Order::AcqRel => "memory_order_acq_rel",
        Order::SeqCst => "memory_order_seq_cst",
    }
}

/// The call for an atomic access, given pointers to its location and to what it may expect.
pub(super) fn call(access: &Access, at: &str, expected: &str) -> String {
    let own = order(access.order);
    match access.operation {
        Operation::Load => format!("atomic_load_explicit({at}, {own})"),
        Operation::Store(value) => format!("atomic_store_explicit({at}, {value}, {own})"),
        Operation::Exchange(value) => format!("atomic_exchange_explicit({at}, {value}, {own})"),
        Operation::Add(value) => format!("atomic_fetch_add_explicit({at}, {value}, {own})"),
        Operation::Swap { new, failure, .. } => {
            let failure = order(failure);
            format!(
                "atomic_compare_exchange_strong_explicit({at}, {expected}, {new}, {own}, {failure})"
            )
        }
    }
}

fn access(access: &Access) -> String {
    let (call, assignment) =
        (call(access, &format!("&{}", access.at.name()), "&e"), access.assignment());
    match (access.operation, access.at) {
        (Operation::Store(value), Location::PLAIN) => format!("d = {value};"),
        (_, Location::PLAIN) => format!("{assignment}d;"),
        (Operation::Swap { expected, .. }, _) => {
            let result = access.result.map(|it| format!(" {it} = e;")).unwrap_or_default();
            format!("{{ unsigned e = {expected}; {call};{result} }}")
        }
        _ => format!("{assignment}{call};"),
    }
}

fn block(statements: &[Statement], indent: &str) -> String {
    let text = |statement: &Statement| match statement {
        Statement::Access(it) => access(it),
        Statement::Fence(it) => format!("atomic_thread_fence({});", order(*it)),
        Statement::Wait(it, test) => format!("do {} while ({} {test});", access(it), it.awaited()),
        Statement::If(register, test, then, otherwise) => {
            let [then, otherwise] = [then, otherwise].map(|it| block(it, &format!("{indent}  ")));
            format!("if ({register} {test}) {{\n{then}{indent}}} else {{\n{otherwise}{indent}}}")
        }
    };
    statements.iter().map(|it| format!("{indent}{}\n", text(it))).collect()
}
