//! Summaries of the slow paths of `std`'s locks: a reduction.
//!
//! A contended lock spins, marks its word, sleeps on a futex and tries again, and each way through
//! that is another execution. The program can tell none of them from a thread that simply came later.
//! So the `vm` supplies routines that wait in one step, on the same words with the same orders. They
//! work together with the fast paths that precompiled code has inlined. A function that this table
//! does not know, or whose code is not as expected, runs as it is.

use super::rewrite::{call, path, rewrite, routine};
use super::{barrier, bookkeeping, channels, glances, guards};
use crate::program::Program;
use bytecode::{
    Builder, Call, Callee, Function, FunctionId, Op, Operand, Reg, Rmw, Summary, Terminator,
};
use graph::Order;

/// What becomes of a function.
#[derive(Clone, Copy)]
enum Change {
    /// It is the routine, which has so many parameters.
    Whole(Summary, u32),
    Nothing,
    /// The routine takes the place of the update with which the thread asks for its token.
    Park(Summary),
    /// The thread waits where it would mark the word as having waiters.
    WaitUnmarked,
    /// The thread waits for the word that it has just read to change, and is never woken.
    WaitUnqueued,
}

use Change::{Nothing, Park, WaitUnmarked, WaitUnqueued, Whole};

const CHANGES: &[(&str, Change)] = &[
    ("sys::sync::mutex::futex::Mutex::lock", Whole(Summary::Lock, 1)),
    ("sys::sync::mutex::futex::Mutex::lock_contended", Whole(Summary::Wait, 0)),
    ("sys::sync::mutex::futex::Mutex::try_lock", Whole(Summary::TryLock, 1)),
    ("sys::sync::mutex::futex::Mutex::unlock", Whole(Summary::Unlock, 1)),
    ("sys::sync::condvar::futex::Condvar::wait", Whole(Summary::Sleep, 2)),
    ("sys::sync::condvar::futex::Condvar::wait_timeout", Whole(Summary::SleepFor, 4)),
    ("sync::poison::condvar::Condvar::notify_one", Whole(Summary::NotifyOne, 1)),
    ("sync::poison::condvar::Condvar::notify_all", Whole(Summary::NotifyAll, 1)),
    ("sys::sync::rwlock::futex::RwLock::read", Whole(Summary::Read, 1)),
    ("sys::sync::rwlock::futex::RwLock::read_contended", Whole(Summary::ReadAgain, 1)),
    ("sys::sync::rwlock::futex::RwLock::try_read", Whole(Summary::TryRead, 1)),
    ("sys::sync::rwlock::futex::RwLock::read_unlock", Whole(Summary::EndRead, 1)),
    ("sys::sync::rwlock::futex::RwLock::write", Whole(Summary::Write, 1)),
    ("sys::sync::rwlock::futex::RwLock::write_contended", Whole(Summary::WriteAgain, 1)),
    ("sys::sync::rwlock::futex::RwLock::try_write", Whole(Summary::TryWrite, 1)),
    ("sys::sync::rwlock::futex::RwLock::write_unlock", Whole(Summary::EndWrite, 1)),
    ("sys::sync::rwlock::futex::RwLock::wake_writer_or_readers", Nothing),
    ("thread::functions::park", Park(Summary::ParkOpenly)),
    ("thread::thread::Thread::park", Park(Summary::Park)),
    ("thread::functions::park_timeout", Park(Summary::ParkForOpenly)),
    ("thread::thread::Thread::park_timeout", Park(Summary::ParkFor)),
    ("thread::functions::sleep", Whole(Summary::PassTime, 2)),
    ("sys::sync::once::futex::Once::call", WaitUnmarked),
    ("sys::sync::once::futex::Once::wait", WaitUnmarked),
    ("sync::barrier::Barrier::wait", WaitUnqueued),
];

/// Of `futex`'s operations, private to the process.
const WAKE: u128 = 129;
const WAIT_BITSET: u128 = 137;

/// The summary of a function, if it has one.
pub fn summary(program: &Program, id: FunctionId) -> Option<Function> {
    let name = &program.symbols[id.0 as usize].name;
    let path = path(name);
    let changed = path.strip_prefix("std::").filter(|_| guards::are_as_expected(program));
    let changed = changed.filter(|path| !guards::must_stay(program, path)).and_then(|path| {
        (bookkeeping::summary(program, path, id))
            .or_else(|| of_lock(program, path, id))
            .or_else(|| channels::summary(program, path, id))
            .or_else(|| guards::summary(program, path, id))
            .or_else(|| glances::before_once(program, path, id))
    });
    changed.or_else(|| {
        name.contains("std::io::stdio::Std").then(|| glances::before_stream(program, id))?
    })
}

fn of_lock(program: &Program, path: &str, id: FunctionId) -> Option<Function> {
    let &(_, change) = CHANGES.iter().find(|(name, _)| *name == path)?;
    let (routine, lower) =
        (|summary| routine(program, summary), || crate::lower::lower(program, id));
    match change {
        Whole(summary, parameters) => Some(forward(routine(summary)?, parameters)),
        Nothing => {
            let mut builder = Builder::new(0);
            builder.end(Terminator::Return(Vec::new()));
            Some(builder.finish())
        }
        Park(summary) => park(lower(), routine(summary)?),
        WaitUnmarked => {
            let wait = routine(Summary::Wait)?;
            rewrite(lower(), |op| match op {
                Op::CompareExchange(it) if it.success == Order::Relaxed => {
                    Some(call(wait, vec![it.old, it.stored], Vec::new()))
                }
                _ => None,
            })
        }
        WaitUnqueued => {
            let (wait, pass) = (routine(Summary::Wait)?, routine(Summary::Pass)?);
            let is_syscall = |it: &Call| matches!(it.callee, Callee::Direct(id) if program.symbols[id.0 as usize].name == "syscall");
            let replace = |function, operation, routine| {
                rewrite(function, |op| match op {
                    Op::Call(it)
                        if is_syscall(it)
                            && it.arguments.get(2) == Some(&Operand::Const(operation)) =>
                    {
                        Some(call(routine, it.results.clone(), Vec::new()))
                    }
                    _ => None,
                })
            };
            let function = replace(replace(lower(), WAIT_BITSET, wait)?, WAKE, pass)?;
            Some(barrier::with_meeting(function, routine(Summary::Meet)?))
        }
    }
}

pub fn forward(routine: FunctionId, parameters: u32) -> Function {
    let mut builder = Builder::new(parameters);
    let arguments = Vec::from_iter((0..parameters).map(|index| Operand::Reg(Reg(index))));
    let result = builder.call(routine, &arguments);
    builder.ret(result);
    builder.finish()
}

/// A timeout is the function's last two parameters.
pub fn park(function: Function, routine: FunctionId) -> Option<Function> {
    let timeout = function.parameters.saturating_sub(2)..function.parameters;
    rewrite(function, |op| match *op {
        Op::Rmw { dst, op: Rmw::Sub, address, size: 4, order: Order::Acquire, .. } => {
            let timeout = timeout.clone().map(|index| Operand::Reg(Reg(index)));
            Some(call(routine, vec![dst], [address].into_iter().chain(timeout).collect()))
        }
        _ => None,
    })
}
