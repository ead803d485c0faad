//! What a program can ask about the world, answered without looking at it.
//!
//! Each thread has a clock of its own, which gains a second at each reading. A clock that stood
//! still would turn a loop with a deadline into a livelock that the program does not have. A
//! reading that nothing depends on gains nothing, so that a wait which makes one is still a wait.

use crate::library::Body::{Emitted, Inert, Rust};
use crate::library::arguments::{EINVAL, ERANGE, pointer};
use crate::library::emit::{Emit, choose, operands, parameters};
use crate::library::{Table, heap};
use crate::machine::{Flow, Machine};
use crate::value::Value;
use crate::{Action, Residue};
use bytecode::{Binary, Builder, FunctionId};
use graph::{Address, Bound, Choice};

pub(super) const TABLE: Table = &[
    ("time", Rust(|m| read_clock(m, 0, 0, 8))),
    ("clock", Rust(processor_time)),
    ("clock_gettime", Rust(|m| store_time(m, 1))),
    ("gettimeofday", Rust(|m| store_time(m, 0))),
    ("timespec_get", Rust(|m| store_time(m, 0).and_then(|_| m.unsigned(1)).map(u128::from))),
    ("sleep", Rust(|m| m.unsigned(0).map(|seconds| sleep(m, seconds.into())))),
    ("usleep", Rust(|m| m.unsigned(0).map(|it| sleep(m, it.div_ceil(1_000_000).into())))),
    ("nanosleep", Rust(|m| span(m, 0).map(|seconds| sleep(m, seconds)))),
    ("thrd_sleep", Rust(|m| span(m, 0).map(|seconds| sleep(m, seconds)))),
    ("clock_nanosleep", Rust(sleep_on_clock)),
    ("clock_getres", Rust(resolution)),
    ("difftime", Rust(difftime)),
    ("sysconf", Rust(sysconf)),
    ("getpagesize", Rust(|_| Ok(PAGE.into()))),
    ("get_nprocs", Rust(|_| Ok(PROCESSORS))),
    ("getpid", Rust(|_| Ok(PROCESS))),
    ("getcwd", Emitted(2, working_folder)),
    ("gettid", Rust(thread_number)),
    ("sched_getaffinity", Rust(affinity)),
    ("getauxval", Rust(|m| Ok(if m.word(0)? == AT_PAGESZ { PAGE.into() } else { 0 }))),
    ("sched_getcpu", Emitted(0, processor)),
    ("dlsym", Rust(look_up)),
    // `fork` is refused, so no handler would run.
    ("pthread_atfork", Inert),
    ("__register_atfork", Inert),
    ("__cpu_indicator_init", Inert),
    ("_Unwind_Backtrace", Inert),
    ("poll", Rust(poll)),
];

pub(in crate::library) const PAGE: u64 = 4096;
const PROCESSORS: u128 = 4;
const PROCESS: u128 = 1000;
const AT_PAGESZ: u64 = 6;

/// When every clock starts, in seconds since 1970.
const EPOCH: u64 = 1_700_000_000;

/// No wait lasts beyond this, which leaves a `time_t` room for later readings.
const END_OF_TIME: u64 = i64::MAX as u64 - (1 << 40);

pub(in crate::library) fn thread_number(m: &mut Machine) -> Flow<u128> {
    m.distinguish_self();
    m.note_thread_state();
    // The main thread has the number of the process.
    m.note_habit(crate::Habit::MainState);
    Ok(PROCESS + u128::from(m.id.0))
}

/// Finds only `getrandom`, without which its callers would read a device.
fn look_up(m: &mut Machine) -> Flow<u128> {
    let (name, mut symbols) = (m.string(1)?, m.program.frontend.symbols().iter());
    let found = symbols.position(|it| it.name == "getrandom").filter(|_| name == b"getrandom");
    found.map_or(Ok(0), |index| pointer(FunctionId(index as u32).address()))
}

fn resolution(m: &mut Machine) -> Flow<u128> {
    match m.pointer(1)? {
        Address(0) => Ok(0),
        time => m.write_value(time, 16, 1u128 << 64).map(|()| 0),
    }
}

fn working_folder(b: &mut Builder) {
    let [buffer, size] = parameters();
    b.unless(buffer, |b| {
        let is_short = b.op(size, Binary::ULt, 2);
        b.when(is_short, |b| b.set(size, 2));
        let block = heap::allocate(b, size, 16, false);
        b.set(buffer, block);
    });
    let fill = |m: &mut Machine| match (m.pointer(0)?, m.word(1)?) {
        (_, 0 | 1) => m.set_errno(ERANGE).map(|()| 0),
        (buffer, _) => m.write_string(buffer, b"/").and_then(|()| pointer(buffer)),
    };
    let result = b.native(fill, operands![buffer, size]);
    b.ret(result);
}

/// Any one, but always the same, so that a wait which asks is still a wait.
fn processor(b: &mut Builder) {
    let ask = |m: &mut Machine| {
        m.memory.bounded(Bound::Migration);
        match m.private.processor {
            Some(known) => Ok(known.into()),
            None => choose(m, Choice::Value, PROCESSORS as u32),
        }
    };
    let keep = |m: &mut Machine| {
        m.private_mut().processor = Some(m.unsigned(0)?);
        Ok(0)
    };
    let processor = b.native(ask, &[]);
    b.native(keep, operands![processor]);
    b.ret(processor);
}

fn affinity(m: &mut Machine) -> Flow<u128> {
    let (size, set) = (m.word(1)?, m.pointer(2)?);
    if size == 0 || !size.is_multiple_of(8) {
        return m.fail(EINVAL);
    }
    m.fill(set, Value::ZERO, size)?;
    m.write_value(set, 8, (1u64 << PROCESSORS) - 1).map(|()| 0)
}

/// Answers only whether the standard descriptors are open, which they are. With none, it is a sleep.
fn poll(m: &mut Machine) -> Flow<u128> {
    let refusal = "`poll` for input or output";
    let (entries, count) = (m.pointer(0)?, m.word(1)?);
    let timeout = m.int(2)?;
    if timeout < 0 || (timeout > 0 && count > 0) {
        return Err(m.unsupported(refusal));
    }
    for entry in (0..count).map(|index| entries.offset(8 * index)) {
        if m.read_value(entry, 4)? > 2 || m.read_value(entry.offset(4), 2)? != 0 {
            return Err(m.unsupported(refusal));
        }
        m.write_value(entry.offset(6), 2, 0u8)?;
    }
    Ok(0)
}

/// A reading after a wake, or in a loop that was entered since the last one, is most likely the test
/// of a deadline. If a second always passed, a short one would never be met.
fn may_stand_still(m: &mut Machine) -> bool {
    let loops = m.snapshot().chain().map(|frame| frame.turns.len()).sum();
    let wakes = m.private.wakes;
    let last = m.counters.last_reading.replace((loops, wakes));
    let is_test = last.is_some_and(|last| loops > last.0 || wakes != last.1);
    if is_test {
        m.program.notes().has_deadline = true;
    }
    is_test && m.program.options().meets_deadlines
}

fn tick(m: &mut Machine, is_idle: bool) -> u64 {
    match is_idle {
        true => {}
        false if may_stand_still(m) => m.private_mut().standstills += 1,
        false => m.private_mut().clock += 1,
    }
    m.private.clock + m.counters.slept
}

/// A proof is about every run, so it cannot rest on an answer that is made up.
pub(super) fn make_up(m: &mut Machine, what: &str) -> Flow<()> {
    match m.program.options().proves {
        true => Err(m.stop(Action::Unsupported(format!(
            "a use of {what} is not supported by `prove`: let `__VERIFIER_nondet_bool` decide"
        )))),
        false => Ok(()),
    }
}

fn reading(m: &mut Machine, is_idle: bool) -> Flow<u64> {
    if !is_idle {
        make_up(m, "the clock")?;
        if m.knows_time() {
            m.seeks(Residue::Time);
        }
        m.memory.bounded(Bound::Clock);
    }
    Ok(tick(m, is_idle))
}

fn processor_time(m: &mut Machine) -> Flow<u128> {
    reading(m, m.result_is_idle(0)).map(|it| it.wrapping_mul(1_000_000).into())
}

/// The processor runs at 1 GHz.
pub(in crate::library) fn cycles(m: &mut Machine) -> Flow<u128> {
    reading(m, m.result_is_idle(0)).map(|it| it.wrapping_mul(1_000_000_000).into())
}

/// What the thread's clock last showed, or would have.
pub(in crate::library) fn now(m: &mut Machine) -> u64 {
    EPOCH + tick(m, true)
}

/// Moves the thread's clock on to a time. Only a reading shows that, so a wait is still a wait.
pub(in crate::library) fn sleep_until(m: &mut Machine, time: u64) {
    // Before the first reading, time would only keep a state from coming back.
    if m.is_stepwise && m.private.clock == 0 {
        return;
    }
    m.counters.slept += time.min(END_OF_TIME).saturating_sub(now(m));
}

/// Lets so many seconds pass. Few sleeps get here: see `adapt`.
pub(in crate::library) fn sleep(m: &mut Machine, seconds: u64) -> u128 {
    let end = now(m).saturating_add(seconds);
    sleep_until(m, end);
    0
}

/// The `timespec` that an argument points to, rounded up to seconds.
fn span(m: &mut Machine, argument: usize) -> Flow<u64> {
    let place = m.pointer(argument)?;
    let (seconds, fraction) = (m.read_value(place, 8)?, m.read_value(place.offset(8), 8)?);
    Ok((seconds as u64).saturating_add((fraction > 0).into()))
}

fn sleep_on_clock(m: &mut Machine) -> Flow<u128> {
    let (is_absolute, seconds) = (m.int(1)? & 1 != 0, span(m, 2)?);
    let start = if is_absolute { 0 } else { now(m) };
    sleep_until(m, start.saturating_add(seconds));
    Ok(0)
}

/// The time, which goes to a result, and in `size` bytes to where an argument points.
fn read_clock(m: &mut Machine, result: usize, argument: usize, size: u8) -> Flow<u128> {
    let place = m.pointer(argument)?;
    let now = EPOCH + reading(m, place == Address(0) && m.result_is_idle(result))?;
    if place != Address(0) {
        m.write_value(place, size, now)?;
    }
    Ok(now.into())
}

/// Fills the `timespec` or `timeval` that an argument points to, or leaves that to an adapted call.
fn store_time(m: &mut Machine, argument: usize) -> Flow<u128> {
    let now = read_clock(m, 1, argument, 16)?;
    m.set_result(1, now);
    Ok(0)
}

fn difftime(m: &mut Machine) -> Flow<u128> {
    Ok((m.word(0)? as i64 as f64 - m.word(1)? as i64 as f64).to_bits().into())
}

fn sysconf(m: &mut Machine) -> Flow<u128> {
    match m.int(0)? {
        2 => Ok(100),              // _SC_CLK_TCK
        30 => Ok(PAGE.into()),     // _SC_PAGESIZE
        75 => Ok(16384),           // _SC_THREAD_STACK_MIN
        83 | 84 => Ok(PROCESSORS), // _SC_NPROCESSORS_CONF, _SC_NPROCESSORS_ONLN
        190 => Ok(64),             // _SC_LEVEL1_DCACHE_LINESIZE
        name => Err(m.unsupported(format!("`sysconf` with the name {name}"))),
    }
}
