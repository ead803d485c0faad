//! A compiled program in which each marker is replaced by the order that a candidate gives it. The
//! optimiser then folds the switch on that order, as it does for one that is written.

use super::callee;
use crate::text::{GAP, ORDER};
use bytecode::{Call, Frontend, Function, FunctionId, Instruction, Layer, Op, Operand, Symbol};
use graph::Order::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};
use rustc_hash::{FxHashMap, FxHashSet};
use source::Site;
use std::sync::{Arc, Mutex, PoisonError};

/// The order that each number stands for in a language.
#[derive(Clone, Copy)]
pub struct Numbering(&'static [Order]);

const C: Numbering = Numbering(&[Relaxed, Acquire, Acquire, Release, AcqRel, SeqCst]);
const RUST: Numbering = Numbering(&[Relaxed, Release, Acquire, AcqRel, SeqCst]);

impl Numbering {
    pub fn order(self, number: u128) -> Option<Order> {
        self.0.get(usize::try_from(number).ok()?).copied()
    }

    fn number(self, order: Order) -> u128 {
        self.0.iter().rposition(|&it| it == order).expect("each order has a number") as u128
    }
}

#[derive(Clone, Copy)]
pub enum Marker {
    Order(Numbering),
    Gap,
}

pub type Markers = FxHashMap<FunctionId, Marker>;

impl Marker {
    pub fn all(program: &dyn Frontend) -> Markers {
        let marker = |(id, Symbol { name, .. }): (u32, &Symbol)| match name {
            _ if name == ORDER => Some((FunctionId(id), Marker::Order(C))),
            _ if name.contains(ORDER) => Some((FunctionId(id), Marker::Order(RUST))),
            _ => name.contains(GAP).then_some((FunctionId(id), Marker::Gap)),
        };
        (0..).zip(program.symbols()).filter_map(marker).collect()
    }

    /// With its number.
    pub fn called_by<'a>(op: &'a Op, markers: &Markers) -> Option<(Marker, usize, &'a Call)> {
        let (marker, Op::Call(call)) = (*markers.get(&callee(op)?)?, op) else { return None };
        let &Operand::Const(number) = call.arguments.first()? else { return None };
        Some((marker, number as usize, call))
    }
}

/// How a program differs from what is written.
#[derive(Default)]
pub struct Variation {
    /// By the number of the marker. A gap that is relaxed is a fence that orders nothing, but shows
    /// in an execution.
    pub orders: FxHashMap<usize, Order>,
    /// Calls of fences that are left out.
    pub dropped: FxHashSet<Site>,
    /// Calls that show in an execution, as a relaxed fence at their site and one at its [`end_of`].
    pub shown: FxHashSet<Site>,
}

/// The site at which a call that shows returns. It is on the same line, and no instruction's.
pub fn end_of(call: Site) -> Site {
    Site(call.0 + 1)
}

pub struct Varied {
    program: Arc<dyn Frontend>,
    markers: Markers,
    variation: Variation,
    lowered: Mutex<FxHashSet<FunctionId>>,
}

impl Varied {
    pub fn new(program: Arc<dyn Frontend>, markers: Markers, variation: Variation) -> Varied {
        Varied { program, markers, variation, lowered: Mutex::default() }
    }

    /// The functions that an engine has asked for: those that ran, and those that they could call.
    pub fn lowered(&self) -> FxHashSet<FunctionId> {
        self.lowered.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn vary(&self, mut function: Function) -> Function {
        for block in &mut function.blocks {
            for instruction in std::mem::take(&mut block.body) {
                self.write(instruction, &mut block.body);
            }
        }
        function
    }

    fn write(&self, instruction: Instruction, out: &mut Vec<Instruction>) {
        let (Variation { orders, dropped, shown }, site) = (&self.variation, instruction.site);
        let Op::Call(call) = &instruction.op else { return out.push(instruction) };
        let mut value = None;
        match Marker::called_by(&instruction.op, &self.markers) {
            Some((Marker::Order(numbering), number, _)) => {
                let varied = orders.get(&number).map(|&it| Operand::Const(numbering.number(it)));
                value = varied.or(call.arguments.get(1).copied());
            }
            Some((Marker::Gap, number, _)) => {
                out.extend(orders.get(&number).map(|&it| Instruction { op: Op::Fence(it), site }));
            }
            None if dropped.contains(&site) => {}
            None if shown.contains(&site) => {
                let sign = |site| Instruction { op: Op::Fence(Relaxed), site };
                return out.extend([sign(site), instruction, sign(end_of(site))]);
            }
            None => return out.push(instruction),
        }
        // A further result tells whether the call has unwound.
        for &dst in &call.results {
            let src = value.take().unwrap_or(Operand::Const(0));
            out.push(Instruction { op: Op::Move { dst, src }, site });
        }
    }
}

impl Layer for Varied {
    fn below(&self) -> &dyn Frontend {
        &*self.program
    }

    fn body(&self, function: FunctionId, lower: &dyn Fn(FunctionId) -> Function) -> Function {
        self.lowered.lock().unwrap_or_else(PoisonError::into_inner).insert(function);
        self.vary(lower(function))
    }

    fn summary(&self, summary: Function) -> Function {
        self.vary(summary)
    }
}
