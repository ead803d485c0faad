//! Which `volatile` accesses are relaxed atomics, where the user has asked for that.
//!
//! They are those that a processor makes in one piece, and that another thread could see.

use super::Lowering;
use super::cleanup::{Marker, base};
use crate::ir::{Body, Instruction, Module, Operation, Typed};
use bytecode::Volatile;
use graph::Order;

/// The address of a `volatile` access to an aligned scalar of at most 8 bytes.
fn address_of(instruction: &Instruction) -> Option<&Typed> {
    let (address, ty, align) = match &instruction.operation {
        Operation::Load { address, volatile: true, align, .. } => (address, &instruction.ty, align),
        Operation::Store { address, value, volatile: true, align, .. } => {
            (address, &value.ty, align)
        }
        _ => return None,
    };
    (matches!(ty.bits(), Some(8 | 16 | 32 | 64)) && *align >= ty.size()).then_some(address)
}

pub fn is_whole_and_volatile(instruction: &Instruction) -> bool {
    address_of(instruction).is_some()
}

impl Lowering<'_> {
    /// The order of an access that is atomic for being `volatile`.
    pub(super) fn volatile_order(&self, instruction: &Instruction) -> Option<Order> {
        let is_asked = self.unit.module.text.volatile == Volatile::Atomic && !self.precompiled;
        let address = address_of(instruction).filter(|_| is_asked)?;
        base(self.body, address).is_none_or(|it| self.escapes[it.0]).then_some(Order::Relaxed)
    }
}

/// By local: whether its address serves for more than loads and stores. Empty unless it matters.
pub fn escapes(module: &Module, body: &Body) -> Vec<bool> {
    if module.text.volatile == Volatile::Plain {
        return Vec::new();
    }
    let mut escapes = vec![false; body.locals.len()];
    let mut escape = |value: &Typed| base(body, value).iter().for_each(|it| escapes[it.0] = true);
    for operation in body.instructions.iter().map(|it| &it.operation) {
        match operation {
            Operation::Load { .. } | Operation::Cast(..) => {}
            Operation::Store { value, .. } => escape(value),
            Operation::Address { scaled, .. } => scaled.iter().for_each(|it| escape(&it.0)),
            _ if Marker::of(module, body, operation).is_some() => {}
            _ => operation.operands(&mut escape),
        }
    }
    escapes
}
