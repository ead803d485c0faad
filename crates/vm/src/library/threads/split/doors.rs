//! The routines through which a section of a split lock can begin and end.

use super::plan::{Class, Context, Mark, Mode, Passage, Protocol};
use crate::Program;
use crate::code::{Code, CodeId};
use crate::frame::Frame;
use crate::state::{Private, Role};
use crate::thread::State;
use Door::{In, Out};
use Mode::{Exclusive, Shared};
use Protocol::{Mutex, PosixReadWrite, RustReadWrite};
use bytecode::Summary;
use graph::ThreadId;
use rustc_hash::FxHasher;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy)]
pub(super) enum Door {
    In(Protocol, Mode),
    Out,
}

const DOORS: &[(&str, Door)] = &[
    ("pthread_mutex_lock", In(Mutex, Exclusive)),
    ("pthread_mutex_unlock", Out),
    ("mtx_lock", In(Mutex, Exclusive)),
    ("mtx_unlock", Out),
    ("pthread_spin_lock", In(Mutex, Exclusive)),
    ("pthread_spin_unlock", Out),
    ("pthread_rwlock_rdlock", In(PosixReadWrite, Shared)),
    ("pthread_rwlock_wrlock", In(PosixReadWrite, Exclusive)),
    ("pthread_rwlock_unlock", Out),
    (Summary::Lock.name(), In(Mutex, Exclusive)),
    (Summary::Unlock.name(), Out),
    (Summary::Read.name(), In(RustReadWrite, Shared)),
    (Summary::Write.name(), In(RustReadWrite, Exclusive)),
    (Summary::EndRead.name(), Out),
    (Summary::EndWrite.name(), Out),
];

/// How many calls around a door make up a context.
const CALLS: usize = 16;

pub(super) fn door(code: &Code) -> Option<Door> {
    let name = code.name?;
    DOORS.iter().find(|row| row.0 == name).map(|row| row.1)
}

/// The class of a section that begins in the innermost call. The rules for waits compare all that
/// it depends on.
pub(super) fn class(thread: ThreadId, mode: Mode, frame: &Frame, private: &Private) -> Class {
    let mut hasher = FxHasher::default();
    for caller in frame.chain().skip(1).take(CALLS) {
        (caller.point.code, caller.point.block, caller.point.index).hash(&mut hasher);
    }
    let has_phases = private.plan.as_ref().is_none_or(|plan| plan.0.has_phases);
    let phase = private.rounds.iter().filter(|_| has_phases).map(|it| u32::from(it.1)).sum();
    Class { thread, mode, context: Context(hasher.finish()), phase }
}

/// What the pending event of a thread has to do with a lock.
pub(crate) fn mark(program: &Program, state: &State) -> Option<Mark> {
    let routine @ CodeId::Library(_) = state.frame.point.code else { return None };
    let passing = state.private.held.iter().find(|it| it.split.is_some_and(|it| it.is_passing));
    let role = state.pending.as_ref()?.role;
    let (lock, assists) = match (passing, role) {
        (Some(held), _) => (held.lock, false),
        (None, Some(Role::Acquire(lock) | Role::Release(lock))) => (lock, false),
        (None, Some(Role::Assist(lock))) => (lock, true),
        _ => return None,
    };
    let passage = match door(program.code(routine)) {
        None => Passage::Other,
        Some(_) if assists => Passage::Assist,
        Some(In(protocol, mode)) => {
            Passage::Enter(protocol, class(state.id, mode, &state.frame, &state.private))
        }
        Some(Out) => Passage::Leave,
    };
    Some(Mark { lock, passage, is_split: passing.is_some() })
}

impl Program {
    /// Whether it has a lock that could be split.
    pub fn may_split_locks(&self) -> bool {
        self.options().reversals.is_none()
            && self.externals().any(|name| DOORS.iter().any(|row| row.0 == name))
            && self.may_synchronise_less()
    }
}
