//! A program as text that reads like C.

use super::ast::{Call, Cas, Cond, Expr, Place, Sample, Stmt, Var};
use bytecode::Loading;
use graph::Order;
use std::fmt::{Display, Formatter, Result};

pub const WORDS: [&str; 4] = ["x", "y", "z", "w"];
pub const DATA: [&str; 4] = ["a", "b", "c", "d"];

pub fn thread_name(index: usize) -> String {
    if index == 0 { "main".into() } else { format!("t{index}") }
}

fn order(order: Order) -> &'static str {
    match order {
        Order::Relaxed => "rlx",
        Order::Acquire => "acq",
        Order::Release => "rel",
        Order::AcqRel => "acq_rel",
        Order::SeqCst => "sc",
    }
}

impl Display for Var {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "r{}", self.0)
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match *self {
            Place::Word(index) => f.write_str(WORDS[usize::from(index)]),
            Place::Data(index) => f.write_str(DATA[usize::from(index)]),
            Place::Part { offset, size } => write!(f, "m[{offset}..{}]", offset + size),
            Place::Cell(index) => write!(f, "q[{index}]"),
            Place::Slot(index) => write!(f, "s[{index}]"),
            Place::Pointer => f.write_str("p"),
            Place::Field(pointer, index) => write!(f, "{pointer}->f{index}"),
            Place::Link(pointer) => write!(f, "{pointer}->next"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Expr::Const(value @ 0..10) => write!(f, "{value}"),
            Expr::Const(value) => write!(f, "{value:#x}"),
            Expr::Argument => f.write_str("argument"),
            Expr::Sum(var, 0) => write!(f, "{var}"),
            Expr::Sum(var, more) => write!(f, "{var} + {more}"),
        }
    }
}

impl Display for Cond {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Cond::Equal(var, value) => write!(f, "{var} == {value}"),
            Cond::Differ(var, value) => write!(f, "{var} != {value}"),
            Cond::Narrow(test) => write!(f, "(int){test}"),
            Cond::Both(parts) => write!(f, "({} && {})", parts[0], parts[1]),
            Cond::Either(parts) => write!(f, "({} || {})", parts[0], parts[1]),
        }
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}(", self.function())?;
        match *self {
            Call::Lock(mutex)
            | Call::TryLock(mutex)
            | Call::TimedLock(mutex)
            | Call::Unlock(mutex) => write!(f, "mutex{mutex}")?,
            Call::SemInit(count) | Call::BarrierInit(count) => write!(f, "{count}")?,
            Call::Free(pointer) | Call::Protect(pointer) | Call::Retire(pointer) => {
                write!(f, "{pointer}")?
            }
            Call::Spawn(thread) | Call::Join(thread) | Call::Handle(thread) => {
                f.write_str(&thread_name(thread.into()))?
            }
            Call::Collect(thread) => write!(f, "{}, &result", thread_name(thread.into()))?,
            _ => {}
        }
        f.write_str(")")
    }
}

fn block(f: &mut Formatter<'_>, stmts: &[Stmt], depth: usize) -> Result {
    let indent = "  ".repeat(depth);
    for stmt in stmts {
        f.write_str(&indent)?;
        match stmt {
            Stmt::Set(var, value) => writeln!(f, "{var} = {value};")?,
            Stmt::Update(var, op, value) => writeln!(f, "{var} = {op:?}({var}, {value});")?,
            Stmt::Note(value) => writeln!(f, "note({value});")?,
            Stmt::Load(var, place, Loading::Atomic(how)) => {
                writeln!(f, "{var} = load({place}, {});", order(*how))?
            }
            Stmt::Load(var, place, Loading::Volatile) => {
                writeln!(f, "{var} = (volatile) {place};")?
            }
            Stmt::Load(var, place, _) => writeln!(f, "{var} = {place};")?,
            Stmt::Store(place, value, None) => writeln!(f, "{place} = {value};")?,
            Stmt::Store(place, value, Some(how)) => {
                writeln!(f, "store({place}, {value}, {});", order(*how))?
            }
            Stmt::Rmw(var, op, place, operand, how) => {
                let op = format!("{op:?}").to_lowercase();
                writeln!(f, "{var} = fetch_{op}({place}, {operand}, {});", order(*how))?;
            }
            Stmt::Cas(Cas { old, stored, place, expected, new, orders, weak }) => {
                let (success, failure) = (order(orders.0), order(orders.1));
                let name = if *weak { "cas_weak" } else { "cas" };
                writeln!(
                    f,
                    "({old}, {stored}) = {name}({place}, {expected}, {new}, {success}, {failure});"
                )?;
            }
            Stmt::Fence(how) => writeln!(f, "fence({});", order(*how))?,
            Stmt::Call(None, call) => writeln!(f, "{call};")?,
            Stmt::Call(Some(var), call) => writeln!(f, "{var} = {call};")?,
            Stmt::Assume(condition) => writeln!(f, "assume({condition});")?,
            Stmt::Assert(condition) => writeln!(f, "assert({condition});")?,
            Stmt::If(condition, then, otherwise) => {
                writeln!(f, "if ({condition}) {{")?;
                block(f, then, depth + 1)?;
                if !otherwise.is_empty() {
                    writeln!(f, "{indent}}} else {{")?;
                    block(f, otherwise, depth + 1)?;
                }
                writeln!(f, "{indent}}}")?;
            }
            Stmt::Loop(first, condition, second) => {
                writeln!(f, "for (;;) {{")?;
                block(f, first, depth + 1)?;
                writeln!(f, "{indent}  if (!({condition})) break;")?;
                block(f, second, depth + 1)?;
                writeln!(f, "{indent}}}")?;
            }
        }
    }
    Ok(())
}

impl Display for Sample {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let flags = [
            self.leaks.then(|| "--leaks".into()),
            self.strong_cas.then(|| "--strong-cas".into()),
            self.reuse.then(|| "addresses are reused".into()),
            self.local_handles.then(|| "handles are locals".into()),
            self.unroll.map(|bound| format!("--unroll {bound}")),
        ];
        flags.iter().flatten().try_for_each(|flag| writeln!(f, "// {flag}"))?;
        for (index, thread) in self.threads.iter().enumerate() {
            let argument = Some(thread.argument).filter(|it| *it != Expr::default());
            let argument = argument.map(|it| it.to_string()).unwrap_or_default();
            write!(f, "{}({argument})", thread_name(index))?;
            if self.function_of(index) != index {
                writeln!(f, " runs the function of {}", thread_name(self.function_of(index)))?;
                continue;
            }
            writeln!(f, " {{")?;
            block(f, &thread.body, 1)?;
            if !thread.results.is_empty() {
                let results: Vec<_> = thread.results.iter().map(Var::to_string).collect();
                writeln!(f, "  return digest({});", results.join(", "))?;
            }
            writeln!(f, "}}")?;
        }
        Ok(())
    }
}
