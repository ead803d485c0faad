//! The instructions of inline assembly that are more than bytecode.

use super::Body::{Emitted, Rust};
use super::arguments::pointer;
use super::libc::system;
use super::{Table, adapt, runtime, syscall};
use crate::Vocabulary;
use crate::machine::{Flow, Machine};
use bytecode::{Assist, Function, Op, Symbol};
use graph::Order;

pub(super) const TABLE: Table = &[
    (Assist::SystemCall.name(), Emitted(7, syscall::instruction)),
    (Assist::CycleCounter.name(), Rust(system::cycles)),
    (Assist::ThreadPointer.name(), Rust(thread_pointer)),
];

fn thread_pointer(m: &mut Machine) -> Flow<u128> {
    m.distinguish_self();
    pointer(runtime::control_block(m.id))
}

/// Makes each [`Assist::Edge`] a fence, or drops it where the model has no need of one.
pub(crate) fn settle_edges(function: &mut Function, symbols: &[Symbol], vocabulary: Vocabulary) {
    for block in &mut function.blocks {
        block.body.retain_mut(|instruction| {
            let is_edge = matches!(&instruction.op,
                Op::Call(call) if adapt::external(call, symbols) == Some(Assist::Edge.name()));
            if is_edge {
                instruction.op = Op::Fence(Order::SeqCst);
            }
            !is_edge || vocabulary != Vocabulary::Strong
        });
    }
}
