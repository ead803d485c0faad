//! A summary of how a channel with a buffer waits.
//!
//! A thread that finds it empty or full enrols, looks again, parks, and tries anew. With no deadline
//! that is a wait for the try to go another way, so it blocks there instead and nobody has to wake it.
//! That leaves the token of `park` alone, so the routine declines in a search that follows tokens.

use super::rewrite::{call, call_of, ops, rewrite_one, routine};
use crate::program::Program;
use bytecode::{Binary, Call, Callee, Function, FunctionId, Op, Operand, Reg, Summary, Width};

const WAITERS: [&str; 3] = [
    "sync::mpmc::list::Channel::recv",
    "sync::mpmc::array::Channel::recv",
    "sync::mpmc::array::Channel::send",
];

/// The nanoseconds of an `Option<Instant>` that is `None`.
const NO_DEADLINE: u128 = 1_000_000_000;

pub fn summary(program: &Program, path: &str, id: FunctionId) -> Option<Function> {
    let sleep = routine(program, Summary::SleepOnTry).filter(|_| WAITERS.contains(&path))?;
    let pass = routine(program, Summary::Pass)?;
    let mut function = crate::lower::lower(program, id);
    let enrolment = |op| call_of(program, op, "mpmc::context::Context::with");
    let Callee::Direct(enrol) = ops(&function).find_map(enrolment)?.callee else { return None };
    let nanoseconds = Reg(function.parameters.checked_sub(1)?).into();
    let [is_endless, enrols, callee] = [0, 1, 2].map(|it| Reg(function.registers + it));
    function.registers += 3;
    let pointer = |id: FunctionId| Operand::Const(id.address().0.into());
    rewrite_one(function, |op| {
        let written = call_of(program, op, "mpmc::context::Context::with")?;
        let (width, right) = (Width(32), Operand::Const(NO_DEADLINE));
        let (then, otherwise) = (pointer(enrol), pointer(pass));
        Some(vec![
            Op::Binary { dst: is_endless, op: Binary::Eq, width, left: nanoseconds, right },
            call(sleep, vec![enrols], vec![is_endless.into()]),
            Op::Select { dst: callee, condition: enrols.into(), then, otherwise },
            Op::Call(Box::new(Call { callee: Callee::Pointer(callee.into()), ..written.clone() })),
        ])
    })
}
