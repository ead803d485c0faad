//! What an operation reads, and where it leads.

use super::{Callee, Label, Operation, Typed};

impl Operation {
    pub fn operands<'a>(&'a self, visit: impl FnMut(&'a Typed)) {
        use Operation::*;
        let operands: Vec<&Typed> = match self {
            Negate(a)
            | Cast(_, a)
            | Freeze(a)
            | VaArg(a)
            | Resume(a)
            | ExtractValue { aggregate: a, .. }
            | Load { address: a, .. }
            | Branch { condition: a, .. }
            | Switch { value: a, .. }
            | IndirectBranch { address: a, .. } => vec![a],
            Binary(_, a, b)
            | Float(_, a, b)
            | InsertValue { aggregate: a, member: b, .. }
            | ExtractElement { vector: a, index: b }
            | Store { address: a, value: b, .. }
            | Rmw { address: a, operand: b, .. } => vec![a, b],
            Select { condition: a, then: b, otherwise: c }
            | InsertElement { vector: a, element: b, index: c }
            | Shuffle { left: a, right: b, mask: c } => vec![a, b, c],
            CompareExchange(it) => vec![&it.address, &it.expected, &it.new],
            Alloca { count: a, .. } | Return(a) => a.iter().collect(),
            Phi(incoming) => incoming.iter().map(|it| &it.0).collect(),
            Address { base, scaled, .. } => scaled.iter().map(|it| &it.0).chain([base]).collect(),
            Call(call) => {
                let pointer = match &call.callee {
                    Callee::Pointer(pointer) => Some(pointer),
                    Callee::Assembly(_) => None,
                };
                call.arguments.iter().map(|it| &it.0).chain(pointer).collect()
            }
            LandingPad(catches) => catches.iter().collect(),
            Fence(_) | Jump(_) | Unreachable | Unsupported(_) => Vec::new(),
        };
        operands.into_iter().for_each(visit);
    }

    pub fn targets(&self, visit: impl FnMut(Label)) {
        match self {
            Operation::Jump(to) => [*to].into_iter().for_each(visit),
            Operation::Branch { then, otherwise, .. } => {
                [*then, *otherwise].into_iter().for_each(visit)
            }
            Operation::Switch { cases, default, .. } => {
                cases.iter().map(|it| it.1).chain([*default]).for_each(visit)
            }
            Operation::IndirectBranch { targets, .. } => targets.iter().copied().for_each(visit),
            Operation::Call(call) => {
                call.then.iter().chain(&call.pad).chain(&call.exits).copied().for_each(visit)
            }
            _ => {}
        }
    }
}
