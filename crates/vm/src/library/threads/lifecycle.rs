//! How threads begin and end. A `pthread_t` points to a word that tells whether the thread was
//! joined or detached; it is accessed plainly, so two unordered joins are a race.

use super::{destructors, keys};
use crate::library::Body::{Emitted, Inert, Rust, Standard};
use crate::library::arguments::{EDEADLK, pointer};
use crate::library::emit::{Emit, operands, parameters};
use crate::library::{Table, jumps, panics, runtime};
use crate::machine::{Flow, Machine};
use crate::program::Resolved;
use crate::value::Value;
use crate::{Action, Entry, Exit};
use bytecode::{Binary, BlockId, Builder, Operand, Reg};
use graph::{ErrorKind, ThreadId};

pub(super) const TABLE: Table = &[
    ("pthread_create", Emitted(4, create)),
    ("__VERIFIER_spawn_many", Emitted(1, create_crowd)),
    ("pthread_join", Emitted(2, |b| join(b, 8))),
    ("pthread_detach", Rust(detach)),
    ("pthread_exit", Emitted(1, exit)),
    ("__pthread_unwind_next", Emitted(0, go_on_exiting)),
    ("pthread_self", Rust(current)),
    ("pthread_equal", Rust(equal)),
    ("thrd_create", Emitted(3, create_standard)),
    ("thrd_join", Standard(2, |b| join(b, 4))),
    ("thrd_detach", Rust(detach)),
    ("thrd_exit", Emitted(1, exit)),
    ("thrd_current", Rust(current)),
    ("thrd_equal", Rust(equal)),
    // The search tries every schedule, so nothing that only steers the scheduler matters.
    ("sched_yield", Inert),
    ("pthread_yield", Inert),
    ("thrd_yield", Inert),
    ("pthread_setconcurrency", Inert),
    ("pthread_setaffinity_np", Inert),
    ("sched_setaffinity", Inert),
    ("pthread_setname_np", Inert),
];

/// The word of a thread that can no longer be joined.
const JOINED: u32 = 1;
const DETACHED: u32 = 2;

/// The first call of a spawned thread.
pub(in crate::library) fn start(b: &mut Builder) {
    let [function, argument] = parameters();
    let result = b.call_back(function, operands![argument]);
    finish(b, result);
}

fn exit(b: &mut Builder) {
    let keep_result = |m: &mut Machine| {
        m.check_may_exit()?;
        // With exceptions, cleanup handlers are landing pads, which nothing here would run.
        if m.program.has_c_exceptions() {
            return Err(m.unsupported("exiting a thread through code built with `-fexceptions`"));
        }
        m.private_mut().exit_result = result(m);
        Ok(0)
    };
    b.native(keep_result, operands![b.parameter(0)]);
    go_on_exiting(b);
}

fn go_on_exiting(b: &mut Builder) {
    b.native(jumps::run_cleanup, &[]);
    b.native(|m| m.abandon_locals().map(|()| 0), &[]);
    let result = b.native(|m| Ok(m.private.exit_result.into()), &[]);
    finish(b, result);
}

fn finish(b: &mut Builder, result: Reg) {
    destructors::run(b);
    keys::destroy_values(b);
    b.native(end, operands![result]);
}

/// The first argument, as a thread's result. There may be none, as long as nobody looks at it.
fn result(m: &mut Machine) -> u64 {
    let result = m.consume(m.argument(0));
    if result.undefined as u64 == 0 { result.bits as u64 } else { runtime::NO_RESULT.0 }
}

fn end(m: &mut Machine) -> Flow<u128> {
    crate::library::kernel::end_thread(m)?;
    m.note_kept_locks();
    // A read lock that it leaves behind has its number. A proof has seen that when it was taken.
    if m.is_stepwise && !m.program.options().proves && !m.private.held.is_empty() {
        m.distinguish_self();
    }
    let result = result(m);
    if result != 0 {
        m.give_result();
    }
    if m.id != ThreadId::MAIN {
        m.end_thread_locals()?;
    }
    Err(panics::end(m).unwrap_or_else(|| m.stop(Action::Exit(Exit::Thread(result)))))
}

fn create(b: &mut Builder) {
    let [result, attributes, function, argument] = parameters();
    let is_detached = b.variable(0);
    b.when(attributes, |b| {
        let state = b.load(attributes, 4);
        b.set(is_detached, state);
    });
    launch(b, result, is_detached.into(), function, argument);
}

fn create_standard(b: &mut Builder) {
    let [result, function, argument] = parameters();
    launch(b, result, false.into(), function, argument);
}

fn launch(b: &mut Builder, result: Reg, is_detached: Operand, function: Reg, argument: Reg) {
    let thread = b.native(|m| spawn(m, false), operands![function, argument]);
    let handle =
        b.native(|m| pointer(runtime::handle(ThreadId(m.word(0)? as u8))), operands![thread]);
    b.when(is_detached, |b| b.store(handle, DETACHED, 4));
    b.store(result, handle, 8);
    b.ret(0);
}

fn create_crowd(b: &mut Builder) {
    b.native(|m| spawn(m, true), operands![b.parameter(0), 0]);
    b.ret(0);
}

fn spawn(m: &mut Machine, is_crowd: bool) -> Flow<u128> {
    if is_crowd && !m.program.options().proves {
        return Err(m.unsupported("`__VERIFIER_spawn_many` outside `weakmem prove`"));
    }
    let (function, argument) = (m.pointer(0)?, m.pointer(1)?.0);
    let (function, body) = m.resolve(function)?;
    let is_unused =
        matches!(body, Resolved::Code(it) if !it.analysis.live_in(BlockId(0)).contains(Reg(0)));
    let argument = if is_unused { 0 } else { argument };
    // The child is named after its parent.
    if !m.is_stepwise {
        m.distinguish_self();
    }
    let is_scoped = m.private.spawns_scoped && std::mem::take(&mut m.private_mut().spawns_scoped);
    let seat = is_scoped.then(|| m.private_mut().next_seat.take()).flatten();
    let time = m.private.clock + m.counters.slept;
    let entry = Entry { function, argument, is_crowd, is_scoped, seat, time };
    Err(m.stop(Action::Spawn { entry, ordinal: m.counters.spawns }))
}

fn own_handle(m: &mut Machine) -> Flow<u128> {
    pointer(runtime::handle(m.id))
}

fn current(m: &mut Machine) -> Flow<u128> {
    m.note_thread_state();
    // An engine that stores states can see where a handle goes.
    if m.is_stepwise {
        m.enlist()
    } else {
        m.distinguish_self()
    }
    own_handle(m)
}

fn equal(m: &mut Machine) -> Flow<u128> {
    Ok((m.pointer(0)? == m.pointer(1)?).into())
}

/// Marks the thread that the first argument names, which must still be joinable.
fn claim(m: &mut Machine, mark: u32) -> Flow<ThreadId> {
    let handle = m.pointer(0)?;
    if m.counters.spawns == 0 {
        m.distinguish_all_in(handle.0.into());
    }
    let verb = if mark == JOINED { "joined" } else { "detached" };
    let complaint = match runtime::thread_of(handle) {
        None => format!("something is {verb} that is not a thread"),
        Some(thread) => match m.read_value(handle, 4)? as u32 {
            JOINED => format!("a thread is {verb} that was already joined"),
            DETACHED => format!("a thread is {verb} that was already detached"),
            _ => return m.write_value(handle, 4, mark).map(|()| thread),
        },
    };
    Err(m.fault(ErrorKind::LockMisuse, complaint, None))
}

fn detach(m: &mut Machine) -> Flow<u128> {
    claim(m, DETACHED).map(|_| 0)
}

fn join(b: &mut Builder, size: u32) {
    let [handle, place] = parameters();
    let own = b.native(own_handle, &[]);
    let is_own = b.op(handle, Binary::Eq, own);
    b.when(is_own, |b| {
        b.native(current, &[]);
        b.ret(EDEADLK);
    });
    let wait =
        |m: &mut Machine| claim(m, JOINED).and_then(|thread| Err(m.stop(Action::Join(thread))));
    let result = b.native(wait, operands![handle]);
    b.when(place, |b| _ = b.native(store_result, operands![place, result, size]));
    b.ret(0);
}

fn store_result(m: &mut Machine) -> Flow<u128> {
    let (place, size) = (m.pointer(0)?, m.word(2)? as u8);
    m.take_result();
    let result = match m.pointer(1)? {
        runtime::NO_RESULT => Value::UNDEFINED,
        result => Value::new(result.0.into()),
    };
    m.write(place, size, result).map(|()| 0)
}
