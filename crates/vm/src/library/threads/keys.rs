//! Thread-specific data. The values live in the thread, and a key's destructor in the library's
//! own memory.

use super::new_object;
use crate::library::Body::{Emitted, Rust, Standard};
use crate::library::arguments::{EINVAL, int, pointer};
use crate::library::emit::{Emit, operands, parameters};
use crate::library::{Table, runtime};
use crate::machine::{Flow, Machine};
use bytecode::Builder;
use graph::Order;

pub(super) const TABLE: Table = &[
    ("pthread_key_create", Rust(create)),
    ("pthread_key_delete", Emitted(1, delete)),
    ("pthread_getspecific", Rust(get)),
    ("pthread_setspecific", Rust(set)),
    ("tss_create", Rust(create)),
    ("tss_delete", Emitted(1, delete)),
    ("tss_get", Rust(get)),
    ("tss_set", Standard(2, set_as_bytecode)),
];

/// Where, after the destructor, the words are that `create` and `delete` set. The second is atomic,
/// since a thread may end while another deletes its key.
const CREATED: u64 = 8;
const DELETED: u64 = 12;

/// `PTHREAD_DESTRUCTOR_ITERATIONS`.
const ROUNDS: u32 = 4;

fn create(m: &mut Machine) -> Flow<u128> {
    let (result, destructor, key) = (m.pointer(0)?, m.word(1)?, new_object(m)?);
    m.write_value(runtime::object(key), 8, destructor)?;
    m.write_value(runtime::object(key).offset(CREATED), 4, 1u8)?;
    m.write_value(result, 4, key).map(|()| 0)
}

/// `(key)`: its words, or null if it was never created.
fn record(m: &mut Machine) -> Flow<u128> {
    let record = runtime::object(m.unsigned(0)?);
    if m.read_value(record.offset(CREATED), 4)? == 0 { Ok(0) } else { pointer(record) }
}

fn delete(b: &mut Builder) {
    let record = b.native(record, operands![b.parameter(0)]);
    b.unless(record, |b| b.ret(EINVAL));
    let deleted = b.offset(record, DELETED);
    b.atomic_store(deleted, 1, 4, Order::Relaxed);
    b.ret(0);
}

fn get(m: &mut Machine) -> Flow<u128> {
    m.note_thread_state();
    let key = m.unsigned(0)?;
    Ok(m.private.specific.iter().find(|entry| entry.0 == key).map_or(0, |entry| entry.1.into()))
}

fn set(m: &mut Machine) -> Flow<u128> {
    m.note_thread_state();
    let (key, value) = (m.unsigned(0)?, m.pointer(1)?.0);
    if record(m)? == 0 {
        return int(EINVAL);
    }
    let specific = &mut m.private_mut().specific;
    specific.retain(|entry| entry.0 != key);
    if value != 0 {
        specific.insert(specific.partition_point(|entry| entry.0 < key), (key, value));
    }
    Ok(0)
}

fn set_as_bytecode(b: &mut Builder) {
    let [key, value] = parameters();
    let error = b.native(set, operands![key, value]);
    b.ret(error);
}

/// `(key)`: the next key that has a value, or 0.
fn next_key(m: &mut Machine) -> Flow<u128> {
    let key = m.unsigned(0)?;
    Ok(m.private.specific.iter().find(|entry| entry.0 > key).map_or(0, |entry| entry.0.into()))
}

/// Calls the destructors of a thread that is ending.
pub(super) fn destroy_values(b: &mut Builder) {
    let has_values = b.native(next_key, operands![0]);
    b.when(has_values, |b| b.count(ROUNDS, |b, _| destroy_round(b)));
}

fn destroy_round(b: &mut Builder) {
    let key = b.variable(0);
    b.repeat(|b, this| {
        let next = b.native(next_key, operands![key]);
        b.jump_unless(next, this.exit);
        b.set(key, next);
        let record = b.native(record, operands![key]);
        let destructor = b.load(record, 8);
        b.jump_unless(destructor, this.head);
        let value = b.native(get, operands![key]);
        b.native(set, operands![key, 0]);
        let deleted = b.offset(record, DELETED);
        let is_deleted = b.atomic_load(deleted, 4, Order::Relaxed);
        b.unless(is_deleted, |b| _ = b.call_back(destructor, operands![value]));
    });
}
