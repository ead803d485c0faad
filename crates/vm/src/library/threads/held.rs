//! The locks that a thread holds, and what the rules for waits need to know about locks.

use super::{Patience, time_out};
use crate::library::arguments::{EBUSY, ETIMEDOUT};
use crate::library::emit::{Emit, operands};
use crate::machine::{Flow, Machine};
use crate::state::{Held, Role};
use bytecode::{Builder, Reg};
use graph::Address;

pub(super) fn find(m: &Machine, lock: Address) -> Result<usize, usize> {
    m.private.held.binary_search_by_key(&lock, |held| held.lock)
}

pub(super) fn holds(m: &Machine, lock: Address) -> bool {
    find(m, lock).is_ok()
}

/// `(lock)`: the note that the thread holds it with, or 0 if it does not.
pub(super) fn note(m: &mut Machine) -> Flow<u128> {
    let lock = m.pointer(0)?;
    Ok(find(m, lock).map_or(0, |place| m.private.held[place].note.into()))
}

/// `(lock, note)`: holds it once more.
pub(super) fn add(m: &mut Machine) -> Flow<u128> {
    let (lock, note) = (m.pointer(0)?, m.word(1)?);
    match find(m, lock) {
        Ok(place) => m.private_mut().held[place].count += 1,
        Err(place) => {
            m.private_mut().held.insert(place, Held { lock, count: 1, note, split: None });
        }
    }
    Ok(0)
}

/// `(lock)`: holds it once less, and tells whether that lets it go.
pub(super) fn remove(m: &mut Machine) -> Flow<u128> {
    let lock = m.pointer(0)?;
    let Ok(place) = find(m, lock) else { return Ok(0) };
    let held = &mut m.private_mut().held;
    held[place].count -= 1;
    Ok((held[place].count == 0 && held.remove(place).count == 0).into())
}

fn set_role(m: &mut Machine, role: fn(Address) -> Role) -> Flow<u128> {
    m.role = Some(role(m.pointer(0)?));
    Ok(0)
}

/// The next access takes the lock.
pub(super) fn acquiring(b: &mut Builder, lock: Reg) {
    b.native(|m| set_role(m, Role::Acquire), operands![lock]);
}

/// The next access releases the lock.
pub(super) fn releasing(b: &mut Builder, lock: Reg) {
    b.native(|m| set_role(m, Role::Release), operands![lock]);
}

/// The next access does neither, but belongs to the lock.
pub(super) fn assisting(b: &mut Builder, lock: Reg) {
    b.native(|m| set_role(m, Role::Assist), operands![lock]);
}

/// Blocks or returns, on having just read that the lock is taken.
pub(super) fn busy(b: &mut Builder, lock: Reg, patience: Patience) {
    if patience == Patience::Wait {
        return b.park();
    }
    note_tried(b, lock);
    if patience == Patience::Try {
        return b.ret(EBUSY);
    }
    time_out(b);
    b.ret(ETIMEDOUT);
}

/// Notes an attempt on the lock, unless that waits.
pub(super) fn note_attempt(b: &mut Builder, lock: Reg, patience: Patience) {
    let attempted = |m: &mut Machine| {
        let lock = m.pointer(0)?;
        m.program.notes().attempted.insert(lock);
        Ok(0)
    };
    if patience != Patience::Wait {
        b.native(attempted, operands![lock]);
    }
}

/// Notes that an attempt which does not wait has found the lock taken.
pub(super) fn note_tried(b: &mut Builder, lock: Reg) {
    let tried = |m: &mut Machine| {
        let lock = m.pointer(0)?;
        m.program.notes().tried.insert(lock);
        if holds(m, lock) {
            m.private_mut().has_tried_own = true;
        }
        Ok(0)
    };
    b.native(tried, operands![lock]);
}
