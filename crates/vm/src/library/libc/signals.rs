//! Signals, of which none is ever delivered. A program may ignore one, but not handle it.
//!
//! `SIGSEGV` and `SIGBUS` start out ignored, as a parent process can leave them. That changes nothing
//! about a fault, and tells a language's runtime not to install handlers of its own.

use crate::library::Body::{Emitted, Rust};
use crate::library::Table;
use crate::library::arguments::EINVAL;
use crate::library::emit::Emit;
use crate::machine::{Flow, Machine};
use crate::value::Value;
use graph::{Address, ThreadId};

pub(super) const TABLE: Table = &[
    ("signal", Rust(signal)),
    ("__sysv_signal", Rust(signal)),
    ("sigaction", Rust(sigaction)),
    ("sigemptyset", Rust(empty_set)),
    ("pause", Emitted(0, pause)),
];

const SIGBUS: u32 = 7;
const SIGKILL: u32 = 9;
const SIGSEGV: u32 = 11;
const SIGSTOP: u32 = 19;
const LAST_SIGNAL: u32 = 64;

/// `SIG_IGN`. `SIG_DFL` is 0.
const IGNORE: u64 = 1;

const SET_SIZE: u64 = 128;

/// Of a `struct sigaction`, whose first word is the handler.
const ACTION_SIZE: u64 = 152;

fn pause(b: &mut bytecode::Builder) {
    b.atomic_load(crate::library::runtime::SIGNALLED, 4, graph::Order::Relaxed);
    b.park();
    b.ret(0);
}

/// The handler of the signal in the first argument, before `new` replaces it. `None` if it cannot.
fn exchange(m: &mut Machine, new: Option<u64>) -> Flow<Option<u64>> {
    let signal = m.unsigned(0)?;
    if !(1..=LAST_SIGNAL).contains(&signal) || new.is_some() && matches!(signal, SIGKILL | SIGSTOP)
    {
        return Ok(None);
    }
    if new.is_some_and(|handler| handler > IGNORE) {
        return Err(m.unsupported("a signal handler"));
    }
    if m.id != ThreadId::MAIN {
        return Err(m.unsupported("the use of signals outside the main thread"));
    }
    let bit = 1 << (signal - 1);
    let is_ignored = matches!(signal, SIGBUS | SIGSEGV) != (m.private.changed_signals & bit != 0);
    if new.is_some_and(|handler| (handler == IGNORE) != is_ignored) {
        m.private_mut().changed_signals ^= bit;
    }
    Ok(Some(is_ignored.into()))
}

fn signal(m: &mut Machine) -> Flow<u128> {
    let handler = m.word(1)?;
    match exchange(m, Some(handler))? {
        Some(old) => Ok(old.into()),
        None => m.set_errno(EINVAL).map(|()| u64::MAX.into()),
    }
}

fn sigaction(m: &mut Machine) -> Flow<u128> {
    let (action, before) = (m.pointer(1)?, m.pointer(2)?);
    let new = if action == Address(0) { None } else { Some(m.read_value(action, 8)? as u64) };
    let Some(old) = exchange(m, new)? else { return m.fail(EINVAL) };
    if before != Address(0) {
        m.fill(before, Value::ZERO, ACTION_SIZE)?;
        m.write_value(before, 8, old)?;
    }
    Ok(0)
}

fn empty_set(m: &mut Machine) -> Flow<u128> {
    let set = m.pointer(0)?;
    m.fill(set, Value::ZERO, SET_SIZE).map(|()| 0)
}
