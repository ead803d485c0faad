//! The instructions of inline assembly that are more than bytecode.

use super::Body::{Emitted, Rust};
use super::arguments::pointer;
use super::libc::system;
use super::{Table, adapt, kernel, runtime, syscall};
use crate::machine::{Flow, Machine};
use crate::{Tag, Vocabulary};
use bytecode::{Assist, Function, Instruction, Loading, Op, Symbol};
use graph::Bound;
use graph::Order::{AcqRel, Acquire, Release, SeqCst};

pub(super) const TABLE: Table = &[
    (Assist::SystemCall.name(), Emitted(7, syscall::instruction)),
    (Assist::CycleCounter.name(), Rust(system::cycles)),
    (Assist::ThreadPointer.name(), Rust(thread_pointer)),
    (Assist::StoreBarrier.name(), Rust(store_barrier)),
    (Assist::LoadBarrier.name(), Rust(|m| barrier(m, Tag::ReadBarrier, "__lkmm_smp_rmb"))),
    (Assist::NoReturn.name(), Rust(|m| assume(m, Bound::NoReturn))),
];

fn thread_pointer(m: &mut Machine) -> Flow<u128> {
    m.distinguish_self();
    m.note_thread_state();
    pointer(runtime::control_block(m.id))
}

/// The kernel's model has such a barrier. C11 has only a stronger one, which follows.
fn store_barrier(m: &mut Machine) -> Flow<u128> {
    match m.program.options().vocabulary {
        Vocabulary::Kernel => barrier(m, Tag::WriteBarrier, "__lkmm_smp_wmb"),
        _ => assume(m, Bound::StoreBarrier),
    }
}

/// A barrier of the kernel, with what an origin calls it.
fn barrier(m: &mut Machine, tag: Tag, name: &'static str) -> Flow<u128> {
    kernel::fence(m, tag).map_err(|mut stop| {
        stop.origin.call = Some(name);
        stop
    })
}

fn assume(m: &mut Machine, bound: Bound) -> Flow<u128> {
    m.memory.bounded(bound);
    Ok(0)
}

/// Gives the assists that are about order their meaning under a model, and drops those with none.
pub(crate) fn settle_assists(function: &mut Function, symbols: &[Symbol], vocabulary: Vocabulary) {
    use Assist::{Edge, LoadBarrier, NoReturn, OneWay, StoreBarrier};
    use Vocabulary::{C11, Kernel, Strong};
    let assist = |op: &Op| {
        let Op::Call(call) = op else { return None };
        let name = adapt::external(call, symbols)?;
        Assist::ALL.into_iter().find(|it| it.name() == name)
    };
    for block in &mut function.blocks {
        let mut rest = std::mem::take(&mut block.body).into_iter();
        while let Some(instruction) = rest.next() {
            block.body.extend(match (assist(&instruction.op), vocabulary) {
                (Some(Edge), C11 | Kernel) => {
                    Some(Instruction { op: Op::Fence(SeqCst), ..instruction })
                }
                (Some(StoreBarrier | LoadBarrier), Kernel) => rest.next().and(Some(instruction)),
                (Some(OneWay), Kernel) => rest.next().map(one_way),
                (Some(Edge | StoreBarrier | NoReturn), Strong)
                | (Some(LoadBarrier | OneWay), _) => None,
                _ => Some(instruction),
            });
        }
    }
}

/// Takes the full fence off an access. An update in one instruction is one, if it stores.
fn one_way(mut access: Instruction) -> Instruction {
    match &mut access.op {
        Op::Load { how, .. } => *how = Loading::Atomic(Acquire),
        Op::Store { order, .. } => *order = Some(Release),
        Op::CompareExchange(it) if it.weak => it.success = AcqRel,
        Op::CompareExchange(it) => it.failure = Acquire,
        _ => {}
    }
    access
}
