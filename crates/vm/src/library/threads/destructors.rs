//! The destructors of thread-local objects. They run, last first, when their thread ends or exits.

use crate::library::Body::Rust;
use crate::library::Table;
use crate::library::emit::{Emit, operands};
use crate::machine::{Flow, Machine};
use bytecode::Builder;

pub(super) const TABLE: Table =
    &[("__cxa_thread_atexit", Rust(add)), ("__cxa_thread_atexit_impl", Rust(add))];

fn add(m: &mut Machine) -> Flow<u128> {
    let (function, object) = (m.pointer(0)?, m.pointer(1)?.0);
    m.resolve(function)?;
    m.note_thread_state();
    m.private_mut().destructors.push((function, object));
    Ok(0)
}

/// Calls them all, and those that they add.
pub(in crate::library) fn run(b: &mut Builder) {
    b.repeat(|b, this| {
        let last = |m: &mut Machine| Ok(m.private.destructors.last().map_or(0, |it| it.0.0.into()));
        let function = b.native(last, &[]);
        b.jump_unless(function, this.exit);
        let pop =
            |m: &mut Machine| Ok(m.private_mut().destructors.pop().map_or(0, |it| it.1.into()));
        let object = b.native(pop, &[]);
        b.call_back(function, operands![object]);
    });
}
