//! A program in RMM, which can only forbid labels.
//!
//! So each process ends at a label that names its part of the outcome, or at `OTHER`. The first process
//! is one more: it waits until all have ended, and reads the memory.

use super::registers;
use crate::cross::ast::{Access, Operation, Program, Register, Statement, Test, Value};
use crate::cross::outcome::{Outcome, Outcomes, field};
use graph::Order;
use std::collections::BTreeSet;

/// What is forbidden.
#[derive(Clone, Copy, Debug)]
pub enum Forbidden<'a> {
    AllBut(&'a Outcomes),
    Only(Outcome),
}

pub fn text(program: &Program, forbidden: Forbidden) -> String {
    let width = program.threads.len() + 1;
    let outcomes = match forbidden {
        Forbidden::AllBut(all) => Vec::from_iter(all.iter().map(|it| it.parts())),
        Forbidden::Only(one) => vec![one.parts()],
    };
    let known = Vec::from_iter(
        (0..width).map(|part| BTreeSet::from_iter(outcomes.iter().map(|it| it[part]))),
    );
    let label = |part: &u64| format!("V{part:x} ");
    let mut rows = Vec::new();
    if let Forbidden::Only(_) = forbidden {
        rows.push(String::from_iter(outcomes[0][..width].iter().map(label)));
    } else {
        // Each way to leave the trie of the outcomes.
        let starts = outcomes.iter().flat_map(|it| (0..=width).map(|length| &it[..length]));
        let starts = BTreeSet::from_iter(starts.chain([&[][..]]));
        for start in starts.iter().filter(|it| it.len() < width) {
            let is_new = |part: &&u64| !starts.contains(&[start, &[**part][..]].concat()[..]);
            let nexts =
                known[start.len()].iter().filter(is_new).map(label).chain(["OTHER ".into()]);
            let (before, after) =
                (String::from_iter(start.iter().map(label)), "* ".repeat(width - start.len() - 1));
            rows.extend(nexts.map(|next| format!("{before}{next}{after}")));
        }
    }

    let (domain, threads) = (format!("0 : [0:{}]", program.highest_value()), program.threads.len());
    let data = String::from_iter(
        program.locations().iter().map(|it| format!("  {} = {domain}\n", it.name())),
    );
    let mut text =
        format!("forbidden\n  {}\ndata\n{data}  done = 0 : [0:{threads}]\n", rows.join(";\n  "));
    let mut process = |registers: &[Register], mut lines: Vec<String>, known: &BTreeSet<u64>| {
        let declared = String::from_iter(registers.iter().map(|it| format!(" ${it} = {domain}")));
        lines.extend(known.iter().map(|&part| {
            let tests =
                registers.iter().map(|it| format!(" && ${it} = {}", field(part, it.0.into())));
            format!("if true{} then V{part:x}: assume: false", String::from_iter(tests))
        }));
        lines.push("OTHER: assume: false".into());
        let highest = program.highest_value().max(threads as u32);
        text += &format!(
            "process\nregisters $old = 0 : [0:{highest}]{declared}\ntext\n  {}\n",
            lines.join(";\n  ")
        );
    };
    let reads = program
        .observed
        .iter()
        .enumerate()
        .map(|(place, it)| format!("read: $r{place} := {}", it.name()));
    let own = Vec::from_iter((0..program.observed.len() as u8).map(Register));
    process(
        &own,
        [format!("read: done = {threads}")].into_iter().chain(reads).collect(),
        &known[0],
    );
    for (thread, known) in program.threads.iter().zip(&known[1..]) {
        let mut lines = block(thread);
        lines.push("locked { read: $old := done; write: done := $old + 1 }".into());
        process(&registers(thread), lines, known);
    }
    text
}

fn value(value: Value) -> String {
    format!("{}{value}", if value.register.is_some() { "$" } else { "" })
}

fn condition(register: Register, test: Test) -> String {
    format!("${register} {} {}", if test.is_equal { "=" } else { "!=" }, test.number)
}

fn access(access: &Access) -> String {
    let at = access.at.name();
    let read = format!("read: $old := {at}");
    let text = match access.operation {
        Operation::Load => read,
        Operation::Store(new) if access.order == Order::SeqCst => {
            format!("locked write: {at} := {}", value(new))
        }
        Operation::Store(new) => format!("write: {at} := {}", value(new)),
        Operation::Exchange(new) => format!("locked {{ {read}; write: {at} := {} }}", value(new)),
        Operation::Add(more) => {
            format!("locked {{ {read}; write: {at} := $old + {} }}", value(more))
        }
        Operation::Swap { expected, new, .. } => {
            let (expected, new) = (value(expected), value(new));
            let success = format!("{read}; assume: $old = {expected}; write: {at} := {new}");
            format!("locked {{ {success} or {read}; assume: $old != {expected} }}")
        }
    };
    text + &access.result.map(|it| format!("; ${it} := $old")).unwrap_or_default()
}

fn block(statements: &[Statement]) -> Vec<String> {
    let text = |(place, statement): (usize, &Statement)| match statement {
        Statement::Access(it) => access(it),
        Statement::Fence(order) => if *order == Order::SeqCst { "fence" } else { "nop" }.to_owned(),
        Statement::Wait(it, test) => {
            format!(
                "W{place}: {}; if {} then goto W{place}",
                access(it),
                condition(it.awaited(), *test)
            )
        }
        Statement::If(register, test, then, otherwise) => {
            let [then, otherwise] =
                [then, otherwise].map(|it| [block(it), vec!["nop".into()]].concat().join("; "));
            format!("if {} then {{ {then} }} else {{ {otherwise} }}", condition(*register, *test))
        }
    };
    statements.iter().enumerate().map(text).collect()
}
