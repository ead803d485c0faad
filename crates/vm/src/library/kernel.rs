//! The primitives of the Linux kernel, as `lkmm.h` spells them.
//!
//! Each calls an external function named `__lkmm.__KIND.primitive`. For a fence that call is all there
//! is. An access follows it as an ordinary atomic one, or as a call of the library's spin lock.

use super::{Body, Native, Table};
use crate::kernel::Primitive;
use crate::machine::{Flow, Machine};
use crate::state::Section;
use crate::{Action, Tag, Vocabulary};
use bytecode::{Block, Call, Function, Instruction, Loading, Op, Symbol};
use graph::{ErrorKind, KERNEL_PREFIX, Order};
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

const PREFIX: &str = "__lkmm.__";

const KINDS: &[(&str, Native)] = &[
    ("ONCE", |m| access(m, Tag::Once)),
    ("ACQUIRE", |m| access(m, Tag::Acquire)),
    ("RELEASE", |m| access(m, Tag::Release)),
    ("FULL", |m| access(m, Tag::Full)),
    ("NORETURN", |m| access(m, Tag::NoReturn)),
    ("DEREFERENCE", |m| needs(m, Vocabulary::Strong).and_then(|()| access(m, Tag::Once))),
    ("LOCK", |m| access(m, Tag::Lock)),
    ("UNLOCK", |m| access(m, Tag::Unlock)),
    ("IS_LOCKED", look_at_lock),
    ("SRCU_LOCK", |m| needs(m, Vocabulary::Kernel).and_then(|()| access(m, Tag::SrcuLock))),
    ("SRCU_UNLOCK", |m| needs(m, Vocabulary::Kernel).and_then(|()| access(m, Tag::SrcuUnlock))),
    ("MB", |m| fence(m, Tag::Full)),
    ("EDGE", edge),
    ("BARRIER", compiler_barrier),
    ("RMB", |m| partial_fence(m, Tag::ReadBarrier)),
    ("WMB", |m| partial_fence(m, Tag::WriteBarrier)),
    ("BEFORE_ATOMIC", |m| partial_fence(m, Tag::BeforeAtomic)),
    ("AFTER_ATOMIC", |m| partial_fence(m, Tag::AfterAtomic)),
    ("AFTER_SPINLOCK", |m| partial_fence(m, Tag::AfterSpinlock)),
    ("AFTER_UNLOCK_LOCK", |m| partial_fence(m, Tag::AfterUnlockLock)),
    ("AFTER_SRCU_UNLOCK", |m| partial_fence(m, Tag::AfterSrcuReadUnlock)),
    ("RCU_LOCK", enter_section),
    ("RCU_UNLOCK", leave_section),
    ("SYNC_RCU", |m| grace_period(m, Tag::SyncRcu)),
    ("SYNC_SRCU", |m| m.pointer(0).and_then(|domain| grace_period(m, Tag::SyncSrcu(domain)))),
];

/// The order of a compare-and-swap of each kind that can be one.
const ORDERS: &[(&str, Order)] = &[
    ("ONCE", Order::Relaxed),
    ("ACQUIRE", Order::Acquire),
    ("RELEASE", Order::Release),
    ("FULL", Order::SeqCst),
];

/// A machine with store buffers drains for each compare-and-swap. So there a primitive that
/// [peeks](crate::Atomic::peeks) has to make its load by itself.
pub(super) const TABLE: Table = &[("__lkmm_loads_first", Body::Rust(|m| Ok(m.is_stepwise.into())))];

/// The kernel's spin locks are those of the library, under their own names.
pub(super) const ALIASES: &[(&str, &str)] = &[
    ("__lkmm_spin_lock", "pthread_spin_lock"),
    ("__lkmm_spin_trylock", "pthread_spin_trylock"),
    ("__lkmm_spin_unlock", "pthread_spin_unlock"),
];

pub(crate) fn is_primitive(symbol: &str) -> bool {
    symbol.starts_with(PREFIX)
}

/// The kind and the name of the primitive that a function stands for.
fn parse(symbol: &str) -> Option<(&str, &str)> {
    symbol.strip_prefix(PREFIX)?.split_once('.')
}

/// What an origin calls such a function, and its body.
pub(super) fn link(symbol: &str) -> Option<(&'static str, Native)> {
    /// Origins outlive programs, so each name is kept once and for good.
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let (kind, primitive) = parse(symbol)?;
    let &(_, native) = KINDS.iter().find(|row| row.0 == kind)?;
    let name = format!("{KERNEL_PREFIX}{primitive}");
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(name.as_str()).copied().unwrap_or_else(|| name.leak());
    names.insert(name);
    Some((name, native))
}

fn vocabulary(m: &Machine) -> Vocabulary {
    m.program.options().vocabulary
}

/// Refuses the primitive under a model that says less than `least`.
fn needs(m: &Machine, least: Vocabulary) -> Flow {
    if vocabulary(m) >= least {
        return Ok(());
    }
    let name = m.origin().primitive().unwrap_or_default();
    let others = if least == Vocabulary::Strong { ", `sc` or `tso`" } else { "" };
    let message = format!("`{name}` has no meaning under this model: use `--model lkmm`{others}");
    Err(m.stop(Action::Unsupported(message)))
}

/// Says what the next atomic access or fence is.
fn access(m: &mut Machine, tag: Tag) -> Flow<u128> {
    m.primitive = Some(Primitive { tag, call: m.origin().call });
    Ok(0)
}

/// Like an attempt that does not wait, a look can tell that a wait has taken the lock.
fn look_at_lock(m: &mut Machine) -> Flow<u128> {
    let lock = m.pointer(0)?;
    let mut notes = m.program.notes();
    notes.attempted.insert(lock);
    notes.tried.insert(lock);
    drop(notes);
    access(m, Tag::IsLocked)
}

pub(super) fn fence(m: &mut Machine, tag: Tag) -> Flow<u128> {
    let is_strong = matches!(tag, Tag::Full | Tag::SyncRcu | Tag::SyncSrcu(_));
    let order = if is_strong { Order::SeqCst } else { Order::Relaxed };
    access(m, tag)?;
    Err(m.stop(Action::Fence(order)))
}

/// Stands on each side of a fully ordered read-modify-write. C11's are not that by themselves.
fn edge(m: &mut Machine) -> Flow<u128> {
    if vocabulary(m) == Vocabulary::C11 { fence(m, Tag::Full) } else { Ok(0) }
}

fn compiler_barrier(m: &mut Machine) -> Flow<u128> {
    if vocabulary(m) == Vocabulary::Kernel { fence(m, Tag::CompilerBarrier) } else { Ok(0) }
}

/// A barrier that x86 needs no instruction for.
fn partial_fence(m: &mut Machine, tag: Tag) -> Flow<u128> {
    needs(m, Vocabulary::Strong)?;
    if vocabulary(m) == Vocabulary::Kernel { fence(m, tag) } else { Ok(0) }
}

fn enter_section(m: &mut Machine) -> Flow<u128> {
    needs(m, Vocabulary::Kernel)?;
    let start = m.counters.events;
    m.private_mut().rcu.get_or_insert(Section { start, depth: 0 }).depth += 1;
    fence(m, Tag::RcuLock)
}

fn leave_section(m: &mut Machine) -> Flow<u128> {
    needs(m, Vocabulary::Kernel)?;
    let Some(section) = &mut m.private_mut().rcu else {
        let message = "`rcu_read_unlock` is called outside a read-side critical section";
        return Err(m.fault(ErrorKind::LockMisuse, message, None));
    };
    section.depth -= 1;
    m.private_mut().rcu.take_if(|section| section.depth == 0);
    fence(m, Tag::RcuUnlock)
}

/// A thread that ends inside a section would hold up every later grace period.
pub(super) fn end_thread(m: &mut Machine) -> Flow {
    if m.private.rcu.is_some() {
        let message = "the thread ends inside an RCU read-side critical section";
        return Err(m.fault(ErrorKind::LockMisuse, message, None));
    }
    Ok(())
}

fn grace_period(m: &mut Machine, tag: Tag) -> Flow<u128> {
    needs(m, Vocabulary::Kernel)?;
    if m.private.rcu.is_some() {
        let message = "a grace period is awaited inside an RCU read-side critical section";
        return Err(m.fault(ErrorKind::LockMisuse, message, None));
    }
    fence(m, tag)
}

/// Gives the kernel's compare-and-swaps their orders: the one builtin whose result always comes
/// from its read takes none. Under the kernel's model, also puts a full barrier before each access
/// of C11 that is `seq_cst` where it does not both read and write.
pub(crate) fn settle_orders(function: &mut Function, symbols: &[Symbol], vocabulary: Vocabulary) {
    let order_of = |call: &Call| {
        let (kind, _) = parse(super::adapt::external(call, symbols)?)?;
        ORDERS.iter().find(|row| row.0 == kind).map(|row| row.1)
    };
    for Block { body, .. } in &mut function.blocks {
        let mut announced = None;
        for mut instruction in std::mem::take(body) {
            let order = match &mut instruction.op {
                Op::Call(call) => {
                    announced = order_of(call);
                    None
                }
                Op::Load { how: Loading::Atomic(order), .. }
                | Op::Store { order: Some(order), .. } => Some(announced.take().unwrap_or(*order)),
                Op::Rmw { .. } => announced.take().and(None),
                Op::CompareExchange(it) => {
                    if let Some(order) = announced.take() {
                        (it.success, it.failure) = (order, Order::Relaxed);
                    }
                    Some(it.failure)
                }
                _ => None,
            };
            if order == Some(Order::SeqCst) && vocabulary == Vocabulary::Kernel {
                body.push(Instruction { op: Op::Fence(Order::SeqCst), site: instruction.site });
            }
            body.push(instruction);
        }
    }
}
