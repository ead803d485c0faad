//! The modelled C library: tables from names to bodies.
//!
//! A function with no event and no callback is [`Native`], in Rust. The others are bytecode over
//! natives, so that a thread can be suspended inside them. Their code is built at its first use,
//! once for all programs; it uses only what glibc's layouts have in common on both targets.

mod adapt;
mod arguments;
mod assists;
mod backoff;
mod client;
mod cpp;
mod emit;
mod heap;
mod image;
mod jumps;
pub(crate) mod kernel;
mod libc;
mod loom;
mod panics;
mod process;
pub(crate) mod runtime;
mod syscall;
mod threads;
mod unwind;
mod verifier;

use crate::code::Code;
use crate::frame::{Frame, Point};
use crate::machine::{Flow, Machine};
use crate::value::Value;
use crate::values::Values;
pub(crate) use adapt::{adapt, conduct, exits};
pub(crate) use assists::settle_assists;
use bytecode::{BlockId, Builder, Summary};
pub use client::{Habit, Script};
pub(crate) use image::Image;
pub(crate) use jumps::{calls_setjmp, is_setjmp};
pub(crate) use libc::random::Generator;
pub use loom::PanicRule;
pub use runtime::{number_of_lasting, owner as owner_of_record};
use rustc_hash::FxHashMap;
use source::Site;
use std::rc::Rc;
use std::sync::{LazyLock, OnceLock};
pub(crate) use threads::parcels::{Parcels, is_in_copy};
pub use threads::split;

/// A function in Rust. It finds its arguments in the machine, and gives its first result.
pub(crate) type Native = fn(&mut Machine) -> Flow<u128>;

/// What a library function does.
#[derive(Clone, Copy)]
enum Body {
    /// Nothing; it returns 0.
    Inert,
    Rust(Native),
    /// Bytecode with so many parameters.
    Emitted(u32, fn(&mut Builder)),
    /// Like `Emitted`, with the POSIX error that it returns turned into a status of `<threads.h>`.
    Standard(u32, fn(&mut Builder)),
}

type Table = &'static [(&'static str, Body)];

const TABLES: &[&[Table]] = &[
    &[process::TABLE, heap::TABLE, jumps::TABLE, syscall::TABLE, verifier::TABLE, unwind::TABLE],
    &[backoff::TABLE, panics::TABLE, cpp::TABLE, loom::TABLE, client::TABLE],
    threads::TABLES,
    libc::TABLES,
    &[assists::TABLE, kernel::TABLE],
];

/// The first call of a thread.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    Main,
    Spawned,
}

/// By [`Start`].
const STARTS: [Body; 2] =
    [Body::Emitted(0, process::start), Body::Emitted(2, threads::lifecycle::start)];

/// A function of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RoutineId(u16);

struct Routine {
    name: Option<&'static str>,
    body: Body,
    code: OnceLock<Code>,
}

struct Library {
    routines: Vec<Routine>,
    names: FxHashMap<&'static str, RoutineId>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let named = TABLES.iter().copied().flatten().copied().flatten();
    let alias = |&(name, of)| Some((name, named.clone().find(|row| row.0 == of)?.1));
    let named = named.clone().copied().chain(kernel::ALIASES.iter().filter_map(alias));
    let rows = STARTS.iter().map(|&body| (None, body)).chain(named.map(|row| (Some(row.0), row.1)));
    let routines: Vec<_> =
        rows.map(|(name, body)| Routine { name, body, code: OnceLock::new() }).collect();
    let ids = routines.iter().zip((0..).map(RoutineId));
    let names = ids.filter_map(|(routine, id)| Some((routine.name?, id))).collect();
    Library { routines, names }
});

impl RoutineId {
    fn routine(self) -> &'static Routine {
        &LIBRARY.routines[usize::from(self.0)]
    }

    /// The code of a function that is not native.
    pub fn code(self) -> &'static Code {
        let routine = self.routine();
        routine.code.get_or_init(|| {
            let (function, natives) = match routine.body {
                Body::Emitted(parameters, emit) => emit::build(parameters, emit, None),
                Body::Standard(parameters, emit) => {
                    emit::build(parameters, emit, Some(threads::standard_status))
                }
                Body::Inert | Body::Rust(_) => unreachable!("a native function has no frames"),
            };
            Code::library(self, routine.name, function, natives)
        })
    }
}

/// What the library supplies for an external function.
pub(crate) enum Linked {
    Native(&'static str, Native),
    Code(&'static Code),
}

pub(crate) fn link(name: &str) -> Option<Linked> {
    if let Some((name, native)) = kernel::link(name) {
        return Some(Linked::Native(name, native));
    }
    let (&name, id) = LIBRARY.names.get_key_value(name)?;
    Some(match id.routine().body {
        Body::Inert => Linked::Native(name, |_| Ok(0)),
        Body::Rust(native) => Linked::Native(name, native),
        Body::Emitted(..) | Body::Standard(..) => Linked::Code(id.code()),
    })
}

/// Whether an external function does nothing and returns 0.
pub(crate) fn is_inert(name: &str) -> bool {
    LIBRARY.names.get(name).is_some_and(|id| matches!(id.routine().body, Body::Inert))
}

/// The frame of a thread that has not run yet.
pub(crate) fn start(start: Start, arguments: &[u64]) -> Rc<Frame> {
    let (code, block) = (RoutineId(start as u16).code(), BlockId(0));
    let argument =
        |index: usize| arguments.get(index).map_or(Value::UNDEFINED, |&it| Value::new(it.into()));
    let frame = Frame {
        point: Point { code: code.id, block, index: 0, depth: 0 },
        site: Site::NONE,
        rest: 0,
        values: Values::pack(code.analysis.live_in(block), |reg| argument(reg.0 as usize), None).0,
        locals: Box::default(),
        turns: Box::default(),
        caller: None,
        in_loop: false,
        may_loop: false,
        hash: 0,
    };
    frame.seal()
}

/// Whether the compare-and-swaps of a library function or a primitive [peek](crate::Atomic::peeks).
pub(crate) fn peeks(call: &str) -> bool {
    const PRIMITIVES: &[&str] = &[
        "_add_unless",
        "_inc_not_zero",
        "_inc_unless_negative",
        "_dec_unless_positive",
        "_dec_if_positive",
        "spin_trylock",
    ];
    match call.strip_prefix(graph::KERNEL_PREFIX) {
        Some(primitive) => PRIMITIVES.iter().any(|it| primitive.ends_with(it)),
        None => {
            matches!(call, "pthread_once" | "call_once")
                || [Summary::TryRead, Summary::TryWrite].iter().any(|it| it.name() == call)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_function_has_one_row_and_builds() {
        assert_eq!(LIBRARY.names.len() + STARTS.len(), LIBRARY.routines.len());
        assert!(LIBRARY.names.keys().all(|name| link(name).is_some()));
    }
}
