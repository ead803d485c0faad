//! The program with one order weakened, or with all of them told apart.

use super::places::{PlaceId, Plan};
use crate::code::Role;
use bytecode::{Callee, Frontend, Function, FunctionId, Layer, Loading, Op, Symbol};
use graph::Order;
use source::Site;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// In a survey, the site of the first mark. It is above a front end's sites, and below the optimiser's.
const FIRST_MARK: u32 = 0xf000_0000;

#[derive(Clone, Copy)]
pub enum Aim {
    /// The orders stay, and each instruction that runs is noted.
    Survey,
    /// The order of a place becomes another, or its fence goes.
    Weaken(PlaceId, Option<Order>),
}

pub struct Variant {
    plan: Arc<Plan>,
    aim: Aim,
    /// By mark.
    reached: Vec<AtomicBool>,
}

impl Variant {
    pub fn new(plan: &Arc<Plan>, aim: Aim) -> Variant {
        let reached = plan.marks.iter().map(|_| AtomicBool::new(false)).collect();
        Variant { plan: Arc::clone(plan), aim, reached }
    }

    /// The places of the instructions that have run. A compare-and-swap reaches both of its orders.
    pub fn reached(&self) -> Vec<PlaceId> {
        let marks = self.plan.marks.iter().zip(&self.reached).filter(|it| it.1.load(Relaxed));
        let places = marks.flat_map(|it| &it.0.orders).map(|it| it.1);
        Vec::from_iter(BTreeSet::from_iter(places))
    }

    /// Whether a call has to go to a copy: to reach the change, or to miss one in the original.
    fn needs(&self, copy: FunctionId) -> bool {
        let Aim::Weaken(place, _) = self.aim else { return true };
        self.plan.edits[&copy].callers.contains(&place) || self.plan.place(place).is_in_wrapper
    }
}

impl Layer for Variant {
    fn below(&self) -> &dyn Frontend {
        &*self.plan.program
    }

    fn all_symbols(&self) -> &[Symbol] {
        &self.plan.symbols
    }

    fn original(&self, function: FunctionId) -> Option<FunctionId> {
        Some(self.plan.edits.get(&function).map_or(function, |it| it.original))
    }

    fn body(&self, function: FunctionId, lower: &dyn Fn(FunctionId) -> Function) -> Function {
        let Some(edits) = self.plan.edits.get(&function) else { return lower(function) };
        let mut function = lower(edits.original);
        for &((block, index), copy) in edits.calls.iter().filter(|it| self.needs(it.1)) {
            if let Op::Call(call) = &mut function.blocks[block].body[index].op {
                call.callee = Callee::Direct(copy);
            }
        }
        // From the last on, so that a fence which goes moves none that is still to come.
        for &number in edits.marks.iter().rev() {
            let mark = &self.plan.marks[number];
            let (body, index) = (&mut function.blocks[mark.at.0].body, mark.at.1);
            let Aim::Weaken(place, to) = self.aim else {
                body[index].site = Site(FIRST_MARK + number as u32);
                continue;
            };
            for &(role, _) in mark.orders.iter().filter(|it| it.1 == place) {
                match to {
                    Some(to) => set_order(&mut body[index].op, role, to),
                    None => drop(body.remove(index)),
                }
            }
        }
        function
    }

    fn note(&self, Site(site): Site) {
        let mark = site.checked_sub(FIRST_MARK).and_then(|it| self.reached.get(it as usize));
        mark.filter(|it| !it.load(Relaxed)).inspect(|it| it.store(true, Relaxed));
    }
}

fn set_order(op: &mut Op, role: Role, to: Order) {
    match op {
        Op::CompareExchange(it) if role == Role::Failure => it.failure = to,
        Op::CompareExchange(it) => it.success = to,
        Op::Load { how: Loading::Atomic(order), .. }
        | Op::Store { order: Some(order), .. }
        | Op::Rmw { order, .. }
        | Op::Fence(order) => *order = to,
        _ => unreachable!("only atomic instructions are marked"),
    }
}
