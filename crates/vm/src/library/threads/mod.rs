//! POSIX threads, semaphores and `<threads.h>`.
//!
//! Each operation makes as few events, with as few values, as will do: the search pays for every
//! one. So owners and counts of recursion live in the thread. What never changes while an object
//! is in use is read plainly, and `init` and `destroy` write plainly, so that a race with them, or
//! an object that is uninitialised or freed, is found like any other.

mod attributes;
mod barrier;
mod condition;
pub(super) mod destructors;
pub(super) mod futex;
mod held;
mod keys;
pub(super) mod lifecycle;
mod meeting;
mod mutex;
pub(crate) mod parcels;
mod rwlock;
mod semaphore;
mod sequel;
pub mod split;
mod summaries;

use super::Table;
use super::arguments::{EBUSY, ENOMEM, ETIMEDOUT};
use super::emit::Emit;
use super::runtime::MOST_OBJECTS;
use crate::Action;
use crate::machine::{Flow, Machine};
use bytecode::Builder;
use graph::Cut;

pub(super) const TABLES: &[Table] = &[
    attributes::TABLE,
    barrier::TABLE,
    condition::TABLE,
    destructors::TABLE,
    keys::TABLE,
    lifecycle::TABLE,
    mutex::TABLE,
    parcels::TABLE,
    rwlock::TABLE,
    semaphore::TABLE,
    summaries::TABLE,
];

/// What an operation does when it cannot go ahead.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Patience {
    Wait,
    Try,
    /// Any time may pass, so it may give up at once. To succeed later is to have tried later.
    Timed,
}

/// A timed wait runs out. Its deadline is not read, so that a loop which renews it can be a wait.
fn time_out(b: &mut Builder) {
    b.native(|m| Ok(m.wait_long().into()), &[]);
}

/// The status of `<threads.h>` for a POSIX error.
pub(super) fn standard_status(m: &mut Machine) -> Flow<u128> {
    Ok(match m.int(0)? {
        0 => 0,
        EBUSY => 1,
        ENOMEM => 3,
        ETIMEDOUT => 4,
        _ => 2,
    })
}

/// A number for a key or a barrier that no thread has used, and that is not 0.
fn new_object(m: &mut Machine) -> Flow<u32> {
    if m.private.objects == MOST_OBJECTS {
        return Err(m.unsupported(format!(
            "making more than {MOST_OBJECTS} keys and barriers in a thread"
        )));
    }
    m.private_mut().objects += 1;
    m.distinguish_self();
    Ok(u32::from(m.id.0) << 16 | m.private.objects)
}

/// The bit of this thread in a set that has room for `room` threads.
fn own_bit(m: &mut Machine, room: u8) -> Flow<u128> {
    if m.id.0 >= room {
        return Err(m.stop(Action::Cut(Cut::LateThread { origin: m.origin(), first: room })));
    }
    m.enlist();
    Ok(1 << m.id.0)
}
