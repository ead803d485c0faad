//! A thread in C11 as a C function.
//!
//! Atomics are the compiler's, so its mapping is part of what is tested. Its optimiser is not:
//! see `runtime/routine.h`. Arithmetic wraps, as in the model.

use super::frame::{Frame, Word};
use itertools::Itertools;
use litmus::Binary;
use litmus::executable::{Change, Executable, Operand, Operation, Order, Pointer, Probe};
use litmus::executable::{RegisterId, Routine};
use source::Diagnostic;
use std::collections::BTreeSet;

type Written = Result<String, String>;

pub fn functions(test: &Executable, all: &[Routine]) -> Result<(String, Vec<Frame>), Diagnostic> {
    let (mut text, mut frames) = (include_str!("../../runtime/routine.h").to_owned(), Vec::new());
    for (thread, routine) in all.iter().enumerate() {
        let frame = Frame::new(test, thread, std::iter::empty());
        text += &function(test, thread, routine, &frame)?;
        frames.push(frame);
    }
    Ok((text + "\n", frames))
}

fn function(
    test: &Executable,
    thread: usize,
    routine: &Routine,
    frame: &Frame,
) -> Result<String, Diagnostic> {
    let place = |register| frame.place(Word::Register(register));
    let mut lines = vec![
        format!("\nstatic void wm_p{thread}(uint64_t *frame) {{"),
        "    __attribute__((unused)) uint64_t origin = frame[WM_FRAME_ORIGIN], laps = 0;".into(),
        format!("    __attribute__((unused)) int32_t r[{}] = {{0}};", routine.registers + 1),
    ];
    lines.extend(frame.registers().map(|it| format!("    r[{}] = frame[{}];", it.0, place(it))));
    let targets =
        BTreeSet::from_iter(routine.statements.iter().filter_map(|it| match it.operation {
            Operation::Jump(_, target) => Some(target),
            _ => None,
        }));
    let label = |at| targets.contains(&at).then(|| format!("s{at}:"));
    for (at, it) in routine.statements.iter().enumerate() {
        let code = statement(at, &it.operation)
            .map_err(|what| Diagnostic::at(&test.file, it.line, format!("{what} cannot be run")))?;
        lines.extend(label(at).into_iter().chain([format!("    {code} /* line {} */", it.line)]));
    }
    lines.extend(label(routine.statements.len()));
    lines.push("    frame[WM_FRAME_LAPS] = laps;".into());
    lines.extend(test.probes.iter().filter_map(|(_, probe)| match *probe {
        Probe::Register(owner, it) if owner == thread => {
            Some(format!("    frame[{}] = (uint32_t)r[{}];", place(it), it.0))
        }
        _ => None,
    }));
    Ok(lines.iter().join("\n") + "\n}\n")
}

const GIVE_UP: &str = "{ frame[WM_FRAME_LAPS] = WM_LAPS; return; }";

fn statement(at: usize, operation: &Operation) -> Written {
    let code = match *operation {
        Operation::Move(to, from) => format!("{} = {};", register(to), operand(from)?),
        Operation::Compute(to, Binary::Divide, sides @ [_, divisor]) => format!(
            "if ({} == 0) {GIVE_UP} {} = {};",
            operand(divisor)?,
            register(to),
            compute(Binary::Divide, sides)?
        ),
        Operation::Compute(to, binary, sides) => {
            format!("{} = {};", register(to), compute(binary, sides)?)
        }
        Operation::Jump(condition, target) => {
            let holds = condition.map_or(Ok("1".into()), |(it, sides)| compute(it, sides))?;
            let lap =
                if target <= at { format!("if (++laps == WM_LAPS) {GIVE_UP} ") } else { "".into() };
            format!("if ({holds}) {{ {lap}goto s{target}; }}")
        }
        Operation::Fence(mode) => {
            format!("WM_KEEP; __atomic_thread_fence({}); WM_KEEP;", constant(mode.order))
        }
        Operation::Barrier(_) => return Err("a barrier".into()),
        Operation::Load(to, from, mode) => access(from, |at| {
            let order = constant(for_load(mode.order));
            Ok(match mode.order {
                Order::Plain => format!("{} = *{at}", register(to)),
                _ => format!("{} = __atomic_load_n({at}, {order})", register(to)),
            })
        })?,
        Operation::Store(to, value, mode) => access(to, |at| {
            let (value, order) = (operand(value)?, constant(for_store(mode.order)));
            Ok(match mode.order {
                Order::Plain => format!("*{at} = {value}"),
                _ => format!("__atomic_store_n({at}, {value}, {order})"),
            })
        })?,
        Operation::Update(old, to, change, value, mode) => {
            access(to, |at| update(&register(old), at, change, &operand(value)?, mode.order))?
        }
    };
    Ok(code)
}

fn access(pointer: Pointer, body: impl FnOnce(&str) -> Written) -> Written {
    let pointer = match pointer.offset {
        Some(offset) => compute(Binary::Add, [pointer.base, offset])?,
        None => operand(pointer.base)?,
    };
    let body = body(&format!("WM_AT({pointer})"))?;
    Ok(format!("if (WM_IS_STRAY({pointer})) {GIVE_UP}\n    WM_KEEP; {body}; WM_KEEP;"))
}

fn update(old: &str, at: &str, change: Change, value: &str, order: Order) -> Written {
    let name = match change {
        Change::Replace => "exchange_n",
        Change::Apply(Binary::Add) => "fetch_add",
        Change::Apply(Binary::Subtract) => "fetch_sub",
        Change::Apply(Binary::And) => "fetch_and",
        Change::Apply(Binary::Or) => "fetch_or",
        Change::Apply(Binary::Xor) => "fetch_xor",
        Change::Apply(other) => return Err(format!("an atomic {other:?}")),
        Change::Compare { expected, failure, is_weak, success } => {
            // Compilers want no failure that is stronger than the success.
            let failure = for_load(failure);
            let orders = [order.join(failure), failure].map(constant).join(", ");
            return Ok(format!(
                "{old} = {}; {} = __atomic_compare_exchange_n({at}, &{old}, {value}, {}, {orders})",
                operand(expected)?,
                register(success),
                u8::from(is_weak)
            ));
        }
    };
    Ok(format!("{old} = __atomic_{name}({at}, {value}, {})", constant(order)))
}

/// An order that C does not allow on a load becomes one that is no weaker.
fn for_load(order: Order) -> Order {
    if matches!(order, Order::Release | Order::AcquireRelease) { Order::Acquire } else { order }
}

fn for_store(order: Order) -> Order {
    if matches!(order, Order::Acquire | Order::AcquireRelease) { Order::Release } else { order }
}

fn constant(order: Order) -> &'static str {
    match order {
        Order::Plain | Order::Relaxed => "__ATOMIC_RELAXED",
        Order::Acquire => "__ATOMIC_ACQUIRE",
        Order::Release => "__ATOMIC_RELEASE",
        Order::AcquireRelease => "__ATOMIC_ACQ_REL",
        Order::Sequential => "__ATOMIC_SEQ_CST",
    }
}

fn register(register: RegisterId) -> String {
    format!("r[{}]", register.0)
}

fn operand(operand: Operand) -> Written {
    match operand {
        Operand::Number(number) => Ok(format!("({number})")),
        Operand::Register(it) => Ok(register(it)),
        Operand::Variable(_) => Err("a variable that is no parameter".into()),
    }
}

/// In 64 bits nothing overflows.
fn compute(operation: Binary, [left, right]: [Operand; 2]) -> Written {
    let sign = match operation {
        Binary::Divide if right == Operand::Number(0) => return Ok("0".into()),
        Binary::Add => "+",
        Binary::Subtract => "-",
        Binary::Multiply => "*",
        Binary::Divide => "/",
        Binary::And => "&",
        Binary::AndNot => "& ~",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::Equal => "==",
        Binary::NotEqual => "!=",
        Binary::Less => "<",
        Binary::LessOrEqual => "<=",
        Binary::Greater => ">",
        Binary::GreaterOrEqual => ">=",
        other => return Err(format!("the operation {other:?}")),
    };
    Ok(format!("(int32_t)(wm_wide({}) {sign} wm_wide({}))", operand(left)?, operand(right)?))
}
