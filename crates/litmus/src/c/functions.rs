//! The functions that need no macro file, and the arguments that they take.

use super::code::{Gives, Primitive};
use super::syntax::Operator;

/// What stands at one place in a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Argument {
    Value,
    /// `*p`, which stands for the value `p`.
    Place,
    /// A value that may be left out at the end.
    Optional,
    Order,
    /// The order of a compare-exchange that fails.
    FailureOrder,
    Operator,
}

/// Where the mode of a function's events comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// From its orders. With none, it is sequentially consistent.
    Atomic,
    /// It has none.
    Mutex,
    /// From its tags.
    Tagged,
    /// It has none.
    SpinLock,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function {
    pub primitive: Primitive,
    pub arguments: &'static [Argument],
    pub family: Family,
}

pub(crate) fn find(name: &str) -> Option<Function> {
    match name.strip_prefix("__") {
        Some(name) => kernel(name),
        None => c11(name),
    }
}

pub(super) fn is_c11(name: &str) -> bool {
    c11(name).is_some()
}

fn c11(name: &str) -> Option<Function> {
    use Argument::{FailureOrder, Order, Value};
    let fetch = |operator| Primitive::Fetch { operator, split: false };
    let compare = |strong| Primitive::CompareExchange { strong, split: false };
    let mutex = |primitive| Function { primitive, arguments: &[Value], family: Family::Mutex };
    let stem = match name {
        "lock" | "mtx_lock" => return Some(mutex(Primitive::MutexLock)),
        "unlock" | "mtx_unlock" => return Some(mutex(Primitive::Unlock)),
        "atomic_thread_fence" => "thread_fence_explicit",
        "SCAS" => "compare_exchange_strong",
        "WCAS" => "compare_exchange_weak",
        _ => name.strip_prefix("atomic_").filter(|stem| !stem.starts_with("thread_fence"))?,
    };
    let explicit = stem.strip_suffix("_explicit");
    const COMPARE: &[Argument] = &[Value, Value, Value, Order, FailureOrder];
    const WRITE: &[Argument] = &[Value, Value, Order];
    let (primitive, mut arguments): (_, &[Argument]) = match explicit.unwrap_or(stem) {
        "thread_fence" => (Primitive::Fence, &[Order]),
        "load" => (Primitive::Load, &[Value, Order]),
        "store" => (Primitive::Store, WRITE),
        "exchange" => (Primitive::Exchange { split: false }, WRITE),
        "fetch_add" => (fetch(Operator::Add), WRITE),
        "fetch_sub" => (fetch(Operator::Subtract), WRITE),
        "fetch_or" => (fetch(Operator::Or), WRITE),
        "fetch_xor" => (fetch(Operator::Xor), WRITE),
        "fetch_and" => (fetch(Operator::And), WRITE),
        "compare_exchange_strong" => (compare(true), COMPARE),
        "compare_exchange_weak" => (compare(false), COMPARE),
        _ => return None,
    };
    if explicit.is_none() {
        arguments = &arguments[..arguments.partition_point(|&argument| argument == Value)];
    }
    Some(Function { primitive, arguments, family: Family::Atomic })
}

/// `name` lacks its two underscores.
fn kernel(name: &str) -> Option<Function> {
    use Argument::{Optional, Place, Value};
    use Family::{SpinLock, Tagged};
    const UPDATE: &[Argument] = &[Value, Argument::Operator, Value];
    // The call's own operator takes the place of this one.
    let update = |gives| Primitive::Update { operator: Operator::Add, gives };
    let (primitive, arguments, family): (_, &[Argument], _) = match name {
        "load" => (Primitive::Load, &[Place], Tagged),
        "store" => (Primitive::Store, &[Place, Value], Tagged),
        "fence" => (Primitive::Fence, &[], Tagged),
        "xchg" => (Primitive::Exchange { split: true }, &[Value, Value], Tagged),
        "cmpxchg" => (Primitive::Cmpxchg, &[Value, Value, Value], Tagged),
        "atomic_op" => (update(Gives::Nothing), UPDATE, Tagged),
        "atomic_op_return" => (update(Gives::New), UPDATE, Tagged),
        "atomic_fetch_op" => (update(Gives::Old), UPDATE, Tagged),
        "atomic_add_unless" => (Primitive::AddUnless, &[Value, Value, Value], Tagged),
        "srcu" => (Primitive::Srcu { numbered: false }, &[Value, Optional], Tagged),
        "lock" => (Primitive::Lock, &[Value], SpinLock),
        "unlock" => (Primitive::Unlock, &[Value], SpinLock),
        "trylock" => (Primitive::TryLock, &[Value], SpinLock),
        "islocked" => (Primitive::IsLocked, &[Value], SpinLock),
        _ => return None,
    };
    Some(Function { primitive, arguments, family })
}
