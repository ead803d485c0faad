//! Spelling calls of the library so that the optimiser sees what they leave alone.
//!
//! A wait that computes a timeout or a random delay in each iteration would never come back to an
//! earlier state. With these changes the `timespec` is promoted and the computation is dead code.

use super::{Body, LIBRARY, kernel};
use bytecode::{
    Assist, Binary, Block, BlockId, Call, Callee, Function, FunctionId, Instruction, Op, Operand,
    Reg, Symbol, Terminator, Unary, Width,
};
use optimize::{Analysis, Conduct, LoopId};

/// The functions that fill a `timespec` or a `timeval`, and the argument that points to it. Given a
/// null pointer, they give the seconds as their second result.
const CLOCKS: &[(&str, usize)] = &[("clock_gettime", 1), ("gettimeofday", 0), ("timespec_get", 0)];

/// The functions that only let time pass.
const SLEEPS: &[&str] = &["sleep", "usleep", "nanosleep", "clock_nanosleep", "thrd_sleep"];

/// The functions whose results are worth knowing to be defined, and the widths of these.
const SOURCES: &[(&str, u8)] = &[
    ("rand", 32),
    ("rand_r", 32),
    ("random", 64),
    ("time", 64),
    ("clock", 64),
    (Assist::CycleCounter.name(), 64),
];

/// The functions that a counted spin may try.
const TRIES: &[&str] = &[
    "pthread_mutex_trylock",
    "pthread_mutex_timedlock",
    "pthread_mutex_clocklock",
    "pthread_spin_trylock",
    "__lkmm_spin_trylock",
    "pthread_rwlock_tryrdlock",
    "pthread_rwlock_timedrdlock",
    "pthread_rwlock_clockrdlock",
    "pthread_rwlock_trywrlock",
    "pthread_rwlock_timedwrlock",
    "pthread_rwlock_clockwrlock",
    "mtx_trylock",
    "mtx_timedlock",
    "sem_trywait",
    "sem_timedwait",
    "sem_clockwait",
];

/// The functions that it may call between two tries.
const PASSIVE: &[&str] = &["__errno_location", "rand", "random"];

/// The functions in bytecode that read their variadic arguments from memory.
const VARIADIC: &[&str] = &["asprintf"];

/// The functions that do not return, and yet are no failure.
const EXITS: &[&str] = &[
    "exit",
    "_exit",
    "_Exit",
    "quick_exit",
    "pthread_exit",
    "thrd_exit",
    "longjmp",
    "_longjmp",
    "siglongjmp",
    "__longjmp_chk",
];

/// Whether a function is one of those.
pub(crate) fn exits(id: FunctionId, symbols: &[Symbol]) -> bool {
    symbols.get(id.0 as usize).is_some_and(|it| !it.defined && EXITS.contains(&it.name.as_str()))
}

/// What a function does, as far as a counted spin cares.
pub(crate) fn conduct(id: FunctionId, symbols: &[Symbol]) -> Conduct {
    match symbols.get(id.0 as usize).filter(|it| !it.defined).map(|it| it.name.as_str()) {
        Some(name) if TRIES.contains(&name) => Conduct::Tries,
        Some(name) if PASSIVE.contains(&name) || kernel::is_primitive(name) => Conduct::Passive,
        _ => Conduct::Unknown,
    }
}

/// The external function that a call names.
pub(super) fn external<'a>(call: &Call, symbols: &'a [Symbol]) -> Option<&'a str> {
    let Callee::Direct(id) = call.callee else { return None };
    symbols.get(id.0 as usize).filter(|it| !it.defined).map(|it| it.name.as_str())
}

/// Rewrites the calls of the library in a function, as the front end lowered it.
pub(crate) fn adapt(function: &mut Function, symbols: &[Symbol]) {
    drop_sleeps(function, symbols);
    skip_polls(function, symbols);
    let Function { registers, blocks, .. } = function;
    let mut register = || Reg(std::mem::replace(registers, *registers + 1));
    for block in blocks {
        let mut after = Vec::new();
        for (index, Instruction { op, site }) in block.body.iter_mut().enumerate() {
            if let Op::Call(call) = op
                && let Some(name) = external(call, symbols)
            {
                let ops = adapt_call(call, name, &mut register);
                after.extend(ops.into_iter().map(|op| (index, Instruction { op, site: *site })));
            }
        }
        if !after.is_empty() {
            after.splice(0..0, block.body.drain(..).enumerate());
            after.sort_by_key(|it| it.0);
            block.body.extend(after.into_iter().map(|it| it.1));
        }
    }
}

/// Takes out the sleeps, so that the counters which steer them are dead. A function that reads the
/// clock twice may be timing its own, and keeps those outside its loops.
fn drop_sleeps(function: &mut Function, symbols: &[Symbol]) {
    let callee = |op: &Op| if let Op::Call(call) = op { external(call, symbols) } else { None };
    let is_clock = |name: &&str| *name == "time" || CLOCKS.iter().any(|row| row.0 == *name);
    let all = function.blocks.iter().flat_map(|block| &block.body);
    let has_two = all.filter_map(|it| callee(&it.op)).filter(is_clock).nth(1).is_some();
    let timed = has_two.then(|| Analysis::of(function));
    for (id, block) in (0..).map(BlockId).zip(&mut function.blocks) {
        let is_once =
            |it: &Analysis| !(0..it.loops().len() as u32).any(|own| it.contains(LoopId(own), id));
        if timed.as_ref().is_some_and(is_once) {
            continue;
        }
        block.body.retain_mut(|Instruction { op, .. }| match op {
            Op::Call(call) if external(call, symbols).is_some_and(|it| SLEEPS.contains(&it)) => {
                let result = call.results.first().copied();
                result.map(|dst| *op = Op::Move { dst, src: Operand::Const(0) }).is_some()
            }
            _ => true,
        });
    }
}

/// A `poll` of no descriptors only sleeps. It is called only if that is for ever, so the counter
/// that steers it is dead.
fn skip_polls(Function { registers, blocks, .. }: &mut Function, symbols: &[Symbol]) {
    let sleep = |(index, instruction): (usize, &Instruction)| {
        let Op::Call(call) = &instruction.op else { return None };
        match (&call.arguments[..], &call.results[..]) {
            (&[_, Operand::Const(0), timeout], &[result]) if timeout != Operand::Const(0) => {
                (external(call, symbols) == Some("poll")).then_some((index, timeout, result))
            }
            _ => None,
        }
    };
    for at in 0..blocks.len() {
        while let Some((index, left, dst)) =
            blocks[at].body.iter().enumerate().rev().find_map(sleep)
        {
            let (then, otherwise) =
                (BlockId(blocks.len() as u32), BlockId(blocks.len() as u32 + 1));
            let Block { body, end, site: last } = &mut blocks[at];
            let (rest, call) = (body.split_off(index + 1), body.remove(index));
            let (site, is_endless) = (call.site, Reg(std::mem::replace(registers, *registers + 1)));
            let (op, width, zero) = (Binary::SLt, Width(32), Operand::Const(0));
            let test = Op::Binary { dst: is_endless, op, width, left, right: zero };
            body.extend([test, Op::Move { dst, src: zero }].map(|op| Instruction { op, site }));
            let branch = Terminator::Branch { condition: is_endless.into(), then, otherwise };
            let rest = Block { body: rest, end: std::mem::replace(end, branch), site: *last };
            blocks
                .extend([Block { body: vec![call], end: Terminator::Jump(otherwise), site }, rest]);
        }
    }
}

/// Changes a call, and gives the instructions that have to follow it.
fn adapt_call(call: &mut Call, name: &str, register: &mut impl FnMut() -> Reg) -> Vec<Op> {
    let freeze = |reg, width| Op::Unary { dst: reg, op: Unary::Freeze, width, src: reg.into() };
    let body = LIBRARY.names.get(name).map(|id| id.routine().body);
    if let Some(Body::Emitted(parameters, _) | Body::Standard(parameters, _)) = body {
        call.arguments.truncate(parameters as usize);
        call.rest = call.rest.filter(|_| VARIADIC.contains(&name));
    } else if let Some(&(_, bits)) = SOURCES.iter().find(|row| row.0 == name) {
        return Vec::from_iter(call.results.first().map(|&reg| freeze(reg, Width(bits))));
    } else if let Some(&(_, position)) = CLOCKS.iter().find(|row| row.0 == name)
        && let Some(argument @ Operand::Reg(_)) = call.arguments.get_mut(position)
        && call.results.len() == 1
    {
        let (left, width) = (std::mem::replace(argument, Operand::Const(0)), Width::POINTER);
        let (seconds, fraction) = (register(), register());
        call.results.push(seconds);
        return vec![
            freeze(seconds, width),
            Op::Store { address: left, value: seconds.into(), size: 8, order: None },
            Op::Binary { dst: fraction, op: Binary::Add, width, left, right: Operand::Const(8) },
            Op::Store { address: fraction.into(), value: Operand::Const(0), size: 8, order: None },
        ];
    }
    Vec::new()
}
