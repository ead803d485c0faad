//! Follows each marker's order to the accesses that it governs: through registers, locals and the
//! parameters and results of direct calls, to the switch that the compiler or the library makes on it.

use super::body::{Body, Cell};
use super::varied::{Marker, Markers};
use super::{Role, callee, instructions, users_functions};
use bytecode::{Author, Binary, Call, FunctionId, Instruction, Op, Operand, Reg, Terminator};
use graph::Order;
use llvm::Mapped;
use rustc_hash::{FxHashMap, FxHashSet};
use source::Site;
use std::collections::BTreeMap;
use std::rc::Rc;

/// An access or a fence that an order governs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sink {
    /// The innermost site in the user's code, which its events have.
    pub site: Site,
    pub role: Role,
    /// The call by which the order leaves the marker's function for another of the user's.
    pub via: Option<Site>,
    /// The library computes its order from this one, as C++ does for a failure.
    pub is_derived: bool,
}

/// Where an order goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flow {
    pub sinks: Vec<Sink>,
    /// It also goes into memory or through a pointer to a function, and so to sinks that are not known.
    pub escapes: bool,
    /// The user's code computes with it, or branches on it.
    pub is_examined: bool,
    /// It is also that of a signal fence, which no model heeds.
    pub is_for_signals: bool,
    pub is_returned: bool,
}

impl Flow {
    /// Takes on what else becomes of an order, but for its sinks.
    fn heed(&mut self, other: &Flow) {
        self.escapes |= other.escapes;
        self.is_examined |= other.is_examined;
        self.is_for_signals |= other.is_for_signals;
    }
}

/// All instances of one marker.
#[derive(Clone, Debug, Default)]
pub struct Marked {
    /// The order that each is given, if that is a constant.
    pub orders: Vec<Option<Order>>,
    pub sites: Vec<Site>,
    pub functions: Vec<FunctionId>,
    pub flow: Flow,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Register(Reg),
    Cell(Cell),
}

/// What a holder has of an order. The later prevails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Share {
    Derived,
    Whole,
}

pub struct Follower<'a> {
    mapped: &'a Mapped,
    markers: &'a Markers,
    bodies: FxHashMap<FunctionId, Rc<Body>>,
    /// Of parameters.
    flows: FxHashMap<(FunctionId, Reg), Flow>,
    /// Of each function, the user's direct calls: the caller, and the register of the result.
    calls: FxHashMap<FunctionId, Vec<(FunctionId, Option<Reg>)>>,
}

/// One order within one function.
struct Trace<'a> {
    body: &'a Body,
    is_users: bool,
    shares: FxHashMap<Holder, Share>,
    flow: Flow,
}

impl Trace<'_> {
    fn share(&self, operand: Operand) -> Option<Share> {
        let Operand::Reg(register) = operand else { return None };
        self.shares.get(&Holder::Register(register)).copied()
    }

    fn give(&mut self, holder: Holder, share: Option<Share>) {
        self.shares.extend(share.max(self.shares.get(&holder).copied()).map(|it| (holder, it)));
    }

    /// Whether an operand is the address of a local that holds the order.
    fn points_to_it(&self, operand: Operand) -> bool {
        let Some((local, _)) = self.body.cell(operand) else { return false };
        self.shares.keys().any(|it| matches!(it, Holder::Cell(cell) if cell.0 == local))
    }

    fn add(&mut self, sink: Sink) {
        if !self.flow.sinks.contains(&sink) {
            self.flow.sinks.push(sink);
        }
    }

    fn step(&mut self, op: &Op) {
        let (dst, share) = match *op {
            Op::Move { dst, src } | Op::Unary { dst, src, .. } => (dst, self.share(src)),
            Op::Binary { dst, op, left, right, .. } => {
                let share = self.share(left).max(self.share(right));
                self.flow.is_examined |= self.is_users && share.is_some();
                (dst, share.filter(|_| matches!(op, Binary::And | Binary::Or)))
            }
            Op::Select { dst, then, otherwise, .. } => {
                (dst, self.share(then).max(self.share(otherwise)))
            }
            Op::Load { dst, address, .. } => (
                dst,
                self.body.cell(address).and_then(|it| self.shares.get(&Holder::Cell(it)).copied()),
            ),
            Op::Store { address, value, .. } => {
                self.flow.escapes |= self.points_to_it(value);
                return match self.body.cell(address) {
                    Some(cell) => self.give(Holder::Cell(cell), self.share(value)),
                    None => self.flow.escapes |= self.share(value).is_some(),
                };
            }
            Op::Copy { from, .. } => return self.flow.escapes |= self.points_to_it(from),
            _ => return,
        };
        self.give(Holder::Register(dst), share);
    }

    fn end(&mut self, end: &Terminator) {
        match end {
            Terminator::Switch { value, cases, default } => {
                let Some(share) = self.share(*value) else { return };
                if self.body.is_idle(cases, *default) {
                    return self.flow.is_for_signals = true;
                }
                let chosen = self.body.chosen(cases, *default);
                self.flow.is_examined |= self.is_users && chosen.is_empty();
                for (site, role) in chosen {
                    self.add(Sink { site, role, via: None, is_derived: share == Share::Derived });
                }
            }
            Terminator::Return(values) => {
                self.flow.is_returned |= values.iter().any(|&it| self.share(it).is_some());
            }
            _ => {}
        }
    }
}

impl<'a> Follower<'a> {
    pub fn new(mapped: &'a Mapped, markers: &'a Markers) -> Self {
        let (bodies, flows, calls) = Default::default();
        let mut follower = Follower { mapped, markers, bodies, flows, calls };
        for function in users_functions(mapped) {
            for Instruction { op, .. } in instructions(&follower.body(function).function) {
                let (Some(callee), Op::Call(call)) = (callee(op), op) else { continue };
                let calls = follower.calls.entry(callee).or_default();
                calls.push((function, call.results.first().copied()));
            }
        }
        follower
    }

    /// The markers in the user's functions, by their numbers.
    pub fn marked(&mut self) -> BTreeMap<usize, Marked> {
        let mut all: BTreeMap<usize, Marked> = BTreeMap::new();
        let program = self.mapped.program();
        for function in users_functions(self.mapped) {
            let body = self.body(function);
            for Instruction { op, site } in instructions(&body.function) {
                let Some((marker, number, call)) = Marker::called_by(op, self.markers) else {
                    continue;
                };
                let marked = all.entry(number).or_default();
                marked.sites.push(*site);
                marked.functions.push(function);
                if let (Marker::Order(numbering), &[_, order], Some(&result)) =
                    (marker, &call.arguments[..], call.results.first())
                {
                    let value = body.constant(order, program.globals());
                    marked.orders.push(value.and_then(|it| numbering.order(it)));
                    let flow = self.follow_out(function, &[result]);
                    marked.flow.heed(&flow);
                    marked.flow.is_returned |= flow.is_returned;
                    marked.flow.sinks.extend(flow.sinks);
                }
            }
        }
        all
    }

    /// Where an order that escapes may arrive: at the sinks of all that is read from shared memory,
    /// or passed to a function that the user never calls by name.
    pub fn strays(&mut self) -> Vec<Sink> {
        let mut sinks = Vec::new();
        for function in users_functions(self.mapped) {
            let body = self.body(function);
            let mut starts = body.shared_loads();
            if !self.calls.contains_key(&function) {
                starts.extend((0..body.function.parameters).map(Reg));
            }
            sinks.extend(self.follow_out(function, &starts).sinks);
        }
        sinks
    }

    fn body(&mut self, function: FunctionId) -> Rc<Body> {
        let lower = || Rc::new(Body::new(self.mapped.program().lower(function)));
        self.bodies.entry(function).or_insert_with(lower).clone()
    }

    fn parameter(&mut self, function: FunctionId, register: Reg) -> Flow {
        if let Some(flow) = self.flows.get(&(function, register)) {
            return flow.clone();
        }
        self.flows.insert((function, register), Flow::default());
        let flow = self.follow(function, &[register]);
        self.flows.insert((function, register), flow.clone());
        flow
    }

    fn follow(&mut self, function: FunctionId, starts: &[Reg]) -> Flow {
        let body = self.body(function);
        let is_users = self.mapped.author(function) == Some(Author::User);
        let shares = starts.iter().map(|&it| (Holder::Register(it), Share::Whole)).collect();
        let mut trace = Trace { body: &body, is_users, shares, flow: Flow::default() };
        loop {
            let before = trace.shares.clone();
            trace.flow.sinks.clear();
            for block in &body.function.blocks {
                for Instruction { op, site } in &block.body {
                    match op {
                        Op::Call(call) => self.call(&mut trace, call, callee(op), *site),
                        op => trace.step(op),
                    }
                }
                trace.end(&block.end);
            }
            if trace.shares == before {
                return trace.flow;
            }
        }
    }

    /// As [`Follower::follow`], and on into the callers of each function that returns the order.
    fn follow_out(&mut self, function: FunctionId, starts: &[Reg]) -> Flow {
        let (mut whole, mut left) = (Flow::default(), vec![(function, starts.to_vec())]);
        let mut returning = FxHashSet::default();
        while let Some((function, starts)) = left.pop() {
            let flow = self.follow(function, &starts);
            whole.heed(&flow);
            whole.sinks.extend(flow.sinks);
            if flow.is_returned && returning.insert(function) {
                let calls = self.calls.get(&function);
                (whole.is_returned, whole.escapes) = (true, whole.escapes || calls.is_none());
                left.extend(calls.into_iter().flatten().map(|it| (it.0, Vec::from_iter(it.1))));
            }
        }
        whole
    }

    fn call(&mut self, trace: &mut Trace, call: &Call, callee: Option<FunctionId>, site: Site) {
        let result = call.results.first().map(|&it| Holder::Register(it));
        for (index, &argument) in (0..).zip(&call.arguments) {
            trace.flow.escapes |= trace.points_to_it(argument);
            let Some(share) = trace.share(argument) else { continue };
            let Some(callee) = callee else {
                trace.flow.escapes = true;
                continue;
            };
            if self.markers.contains_key(&callee) {
                result.into_iter().for_each(|it| trace.give(it, Some(share)));
                continue;
            }
            if !self.mapped.program().symbols()[callee.0 as usize].defined {
                continue;
            }
            let inner = self.parameter(callee, Reg(index));
            trace.flow.heed(&inner);
            let is_users = self.mapped.author(callee) == Some(Author::User);
            if let Some(result) = result.filter(|_| inner.is_returned) {
                trace.give(result, Some(if is_users { share } else { Share::Derived }));
            }
            for sink in inner.sinks {
                let is_derived = sink.is_derived || share == Share::Derived;
                trace.add(match sink.site {
                    Site::NONE => Sink { site, is_derived, ..sink },
                    _ => Sink { via: Some(site), is_derived, ..sink },
                });
            }
        }
    }
}
