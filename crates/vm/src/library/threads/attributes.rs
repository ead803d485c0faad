//! Attribute objects. The first word holds the one attribute that changes behaviour: a thread's
//! detach state, a mutex's kind. Sizes of stacks, clocks and sharing between processes change none.

use super::mutex::LAST_KIND;
use crate::library::Body::{Inert, Rust};
use crate::library::arguments::{EINVAL, int};
use crate::library::libc::system::PAGE;
use crate::library::{Table, runtime};
use crate::machine::{Flow, Machine};
use crate::value::Value;
use graph::{Address, Area};

pub(super) const TABLE: Table = &[
    ("pthread_attr_init", Rust(init_thread)),
    ("pthread_attr_destroy", Inert),
    ("pthread_attr_setdetachstate", Rust(set::<1>)),
    ("pthread_attr_getdetachstate", Rust(get::<0, 4>)),
    ("pthread_attr_setstacksize", Rust(set_size::<STACK_SIZE>)),
    ("pthread_attr_getstacksize", Rust(get::<STACK_SIZE, 8>)),
    ("pthread_getattr_np", Rust(of_thread)),
    ("pthread_attr_getstack", Rust(get_stack)),
    ("pthread_attr_setguardsize", Rust(set_size::<GUARD_SIZE>)),
    ("pthread_attr_getguardsize", Rust(get::<GUARD_SIZE, 8>)),
    ("pthread_attr_setscope", Inert),
    ("pthread_attr_setaffinity_np", Inert),
    ("pthread_mutexattr_init", Rust(init)),
    ("pthread_mutexattr_destroy", Inert),
    ("pthread_mutexattr_settype", Rust(set::<LAST_KIND>)),
    ("pthread_mutexattr_gettype", Rust(get::<0, 4>)),
    ("pthread_mutexattr_setpshared", Inert),
    ("pthread_mutexattr_setprotocol", Inert),
    ("pthread_condattr_init", Rust(init)),
    ("pthread_condattr_destroy", Inert),
    ("pthread_condattr_setclock", Inert),
    ("pthread_condattr_setpshared", Inert),
    ("pthread_rwlockattr_init", Rust(init)),
    ("pthread_rwlockattr_destroy", Inert),
    ("pthread_rwlockattr_setpshared", Inert),
    ("pthread_barrierattr_init", Rust(init)),
    ("pthread_barrierattr_destroy", Inert),
    ("pthread_barrierattr_setpshared", Inert),
];

/// Where a thread's attributes have the size of its stack, its lowest address and its guard's size.
const STACK_SIZE: u64 = 8;
const STACK: u64 = 16;
const GUARD_SIZE: u64 = 24;

fn init(m: &mut Machine) -> Flow<u128> {
    let attributes = m.pointer(0)?;
    m.write_value(attributes, 4, 0u8).map(|()| 0)
}

fn init_thread(m: &mut Machine) -> Flow<u128> {
    let attributes = m.pointer(0)?;
    describe(m, attributes, Address(0), 8 << 20)
}

fn describe(m: &mut Machine, attributes: Address, stack: Address, size: u64) -> Flow<u128> {
    for (offset, value) in [(0, 0), (STACK_SIZE, size), (STACK, stack.0), (GUARD_SIZE, PAGE)] {
        m.write_value(attributes.offset(offset), 8, value)?;
    }
    Ok(0)
}

/// A running thread's stack is the whole area that its locals lie in.
fn of_thread(m: &mut Machine) -> Flow<u128> {
    let (handle, attributes) = (m.pointer(0)?, m.pointer(1)?);
    let Some(thread) = runtime::thread_of(handle) else { return int(EINVAL) };
    describe(m, attributes, Area::Stack(thread).base(), Area::SIZE)?;
    // Only the word of the handle tells the detach state, and to read it could race with a join.
    m.write(attributes, 4, Value::UNDEFINED).map(|()| 0)
}

fn get_stack(m: &mut Machine) -> Flow<u128> {
    let (attributes, result) = (m.pointer(0)?, m.pointer(2)?);
    let size = m.read_value(attributes.offset(STACK_SIZE), 8)?;
    m.write_value(result, 8, size)?;
    get::<STACK, 8>(m)
}

fn set<const LAST: u32>(m: &mut Machine) -> Flow<u128> {
    let (attributes, value) = (m.pointer(0)?, m.unsigned(1)?);
    if value > LAST { int(EINVAL) } else { m.write_value(attributes, 4, value).map(|()| 0) }
}

fn set_size<const OFFSET: u64>(m: &mut Machine) -> Flow<u128> {
    let (attributes, size) = (m.pointer(0)?, m.word(1)?);
    m.write_value(attributes.offset(OFFSET), 8, size).map(|()| 0)
}

fn get<const OFFSET: u64, const SIZE: u8>(m: &mut Machine) -> Flow<u128> {
    let (attributes, result) = (m.pointer(0)?, m.pointer(1)?);
    let value = m.read_value(attributes.offset(OFFSET), SIZE)?;
    m.write_value(result, SIZE, value).map(|()| 0)
}
