//! The orders that a function leads to, by its own instructions and through wrappers.

use super::dependence::{Dependence, Parameters};
use super::thin::{self, Effect};
use crate::code::body::Body;
use crate::code::{Role, callee, instructions};
use bytecode::{Authorship, FunctionId, Global, Level, Loading, Op, Operand, Owner, Terminator};
use graph::Order;
use rustc_hash::{FxHashMap, FxHashSet};
use source::{Location, Site};
use std::rc::Rc;

/// How the symbol of a C++ static's guard starts. The compiler reads that with an order of its own.
const GUARD: &str = "_ZGV";

/// An instruction: its block, and its index there.
pub type At = (usize, usize);

/// One order of one atomic instruction, as a function that leads to it sees it.
#[derive(Clone)]
pub struct Leaf {
    /// That instruction, or the call that leads to it.
    pub at: At,
    /// Of a call: the callee, and which of its leaves this is.
    pub inner: Option<(FunctionId, usize)>,
    /// The same for all instructions among which one switch on an order chooses.
    pub deed: At,
    pub role: Role,
    pub order: Order,
    /// The callee's parameters by which the order is given.
    pub given_by: Parameters,
    /// The function's own parameters that the order comes from.
    deciders: Parameters,
    /// The order counts as the caller's.
    pub is_open: bool,
    /// Where the function gives the order, if it is the program's.
    pub level: Option<Level>,
    /// The line that it passes in the program's wrapper that is called there, if one is.
    pub through: Option<Location>,
}

pub struct Reach {
    pub leaves: Vec<Leaf>,
    effect: Effect,
    /// What its result is computed from.
    result: Parameters,
}

pub struct Finder<'a> {
    authorship: &'a dyn Authorship,
    globals: &'a [Global],
    /// No other function runs.
    live: &'a FxHashSet<FunctionId>,
    /// `None` for a function that is the language's, and for one that is being looked at.
    known: FxHashMap<FunctionId, Option<Rc<Reach>>>,
}

impl<'a> Finder<'a> {
    pub fn new(
        authorship: &'a dyn Authorship,
        globals: &'a [Global],
        live: &'a FxHashSet<FunctionId>,
    ) -> Self {
        Finder { authorship, globals, live, known: FxHashMap::default() }
    }

    pub fn reach(&mut self, function: FunctionId) -> Option<Rc<Reach>> {
        if let Some(known) = self.known.get(&function) {
            return known.clone();
        }
        self.known.insert(function, None);
        self.live.get(&function)?;
        let owner = self.authorship.owner(function).filter(|&it| it != Owner::Language)?;
        let body = Body::new(self.authorship.lower_with_all_sites(function));
        let callees = instructions(&body.function).filter_map(|it| callee(&it.op));
        let callees = callees.filter_map(|id| Some((id, self.reach(id)?))).collect();
        let reach = Rc::new(Look::new(self, &body, &callees).reach(owner));
        self.known.insert(function, Some(Rc::clone(&reach)));
        Some(reach)
    }
}

/// At one function.
struct Look<'a> {
    finder: &'a Finder<'a>,
    body: &'a Body,
    callees: &'a FxHashMap<FunctionId, Rc<Reach>>,
    dependence: Dependence,
}

/// What the switches on orders tell of the instructions among which they choose.
#[derive(Default)]
struct Choices {
    deciders: Vec<(Site, Role, Parameters)>,
    deeds: FxHashMap<Site, At>,
}

impl<'a> Look<'a> {
    fn new(
        finder: &'a Finder<'a>,
        body: &'a Body,
        callees: &'a FxHashMap<FunctionId, Rc<Reach>>,
    ) -> Self {
        let result = |id| callees.get(&id).map_or(Parameters::NONE, |it| it.result);
        Look { finder, body, callees, dependence: Dependence::new(body, &result) }
    }

    fn reach(&self, owner: Owner) -> Reach {
        let (mut leaves, choices) = (Vec::new(), self.choices(owner));
        for (number, block) in self.body.function.blocks.iter().enumerate() {
            for (index, instruction) in block.body.iter().enumerate() {
                let mut own = self.leaves((number, index), &instruction.op);
                for leaf in own.iter_mut().filter(|it| it.inner.is_none()) {
                    let chosen = choices.deciders.iter();
                    let chosen = chosen.filter(|it| (it.0, it.1) == (instruction.site, leaf.role));
                    leaf.deciders = chosen.map(|it| it.2).collect();
                    leaf.deed = choices.deeds.get(&instruction.site).copied().unwrap_or(leaf.at);
                }
                if owner == Owner::Program && !own.is_empty() {
                    self.locate(&mut own, instruction.site);
                }
                leaves.extend(own);
            }
        }
        let mut effect = thin::effect(self.body, &|op| self.effect(op));
        let conditions = self.dependence.of_conditions(self.body);
        if owner == Owner::Atomics && !leaves.is_empty() {
            let fences = leaves.iter().all(|it| it.role == Role::Fence);
            effect = if fences { Effect::Fences } else { Effect::Access };
        } else if effect != Effect::More {
            // It may have orders of its own kind, and branch on them.
            leaves.iter_mut().for_each(|it| it.deciders = it.deciders | conditions);
        }
        for leaf in &mut leaves {
            leaf.is_open = effect != Effect::More || leaf.deciders != Parameters::NONE;
        }
        let computed = self.dependence.of_result(self.body);
        let result = if effect == Effect::None { computed | conditions } else { computed };
        Reach { leaves, effect, result }
    }

    fn choices(&self, owner: Owner) -> Choices {
        let mut choices = Choices::default();
        for (number, block) in self.body.function.blocks.iter().enumerate() {
            let Terminator::Switch { value, cases, default } = &block.end else { continue };
            let chosen = self.body.chosen(cases, *default);
            // What a compiler makes of one operation is all at one place.
            let place = |site| self.finder.authorship.levels(site).into_iter().next();
            let is_one = |first| chosen.iter().all(|it| place(it.0) == first);
            if chosen.len() < 2 || owner == Owner::Program && !is_one(place(chosen[0].0)) {
                continue;
            }
            for &(site, role) in &chosen {
                choices.deciders.push((site, role, self.dependence.of(*value)));
                let deed = choices.deeds.entry(site).or_insert((number, block.body.len()));
                if role != Role::Failure {
                    *deed = (number, block.body.len());
                }
            }
        }
        choices
    }

    /// Of one instruction.
    fn leaves(&self, at: At, op: &Op) -> Vec<Leaf> {
        let own = |role, order| Leaf {
            at,
            inner: None,
            deed: at,
            role,
            order,
            given_by: Parameters::NONE,
            deciders: Parameters::NONE,
            is_open: false,
            level: None,
            through: None,
        };
        match *op {
            Op::Load { address, .. } if self.is_guard(address) => Vec::new(),
            Op::Load { how: Loading::Atomic(order), .. } => vec![own(Role::Load, order)],
            Op::Store { order: Some(order), .. } => vec![own(Role::Store, order)],
            Op::Rmw { order, .. } => vec![own(Role::Update, order)],
            Op::Fence(order) => vec![own(Role::Fence, order)],
            Op::CompareExchange(ref it) => {
                vec![own(Role::Update, it.success), own(Role::Failure, it.failure)]
            }
            Op::Call(ref call) => {
                let Some((id, reach)) = self.callee(op) else { return Vec::new() };
                let inherit = |(index, leaf): (usize, &Leaf)| Leaf {
                    inner: Some((id, index)),
                    given_by: leaf.deciders,
                    deciders: self.dependence.of_arguments(&call.arguments, leaf.deciders),
                    through: leaf.level.as_ref().map(|it| it.location.clone()),
                    ..own(leaf.role, leaf.order)
                };
                reach.leaves.iter().enumerate().filter(|it| it.1.is_open).map(inherit).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Finds where the leaves of one instruction are given. If the compiler has inlined it from the
    /// language's library, they go; if from a wrapper, they are given at the call of that.
    fn locate(&self, leaves: &mut Vec<Leaf>, site: Site) {
        let levels = self.finder.authorship.levels(site);
        let first = levels.iter().position(|it| it.owner != Owner::Atomics);
        let Some(first) = first.filter(|&it| levels[it].owner == Owner::Program) else {
            return leaves.clear();
        };
        let is_fence = leaves.iter().all(|it| it.role == Role::Fence);
        let is_wrapper = |level: &Level| {
            level.call.is_some() && (level.takes_order || is_fence && self.is_alone(site, level))
        };
        let mut giver = first;
        while is_wrapper(&levels[giver])
            && levels.get(giver + 1).is_some_and(|it| it.owner == Owner::Program)
        {
            giver += 1;
        }
        for leaf in leaves {
            leaf.level = Some(levels[giver].clone());
            if giver > first {
                leaf.through = Some(levels[giver - 1].location.clone());
            }
        }
    }

    /// Whether the instruction at a site is the only one with an effect in an inlined call.
    fn is_alone(&self, site: Site, level: &Level) -> bool {
        let others = instructions(&self.body.function).filter(|it| it.site != site);
        let others = others.filter(|it| self.effect(&it.op) != Effect::None);
        !others
            .flat_map(|it| self.finder.authorship.levels(it.site))
            .any(|it| it.call == level.call)
    }

    fn effect(&self, op: &Op) -> Effect {
        let call = match *op {
            Op::Call(ref call) => call,
            // A wrapper computes nothing from what it reads.
            Op::Binary { dst, .. } if !thin::tests_unwinding(op) => {
                let is_local = self.body.cell(dst.into()).is_some();
                let is_given = self.dependence.of(dst.into()) != Parameters::NONE;
                return if is_local || is_given { Effect::None } else { Effect::More };
            }
            _ => return Effect::of(self.body, op),
        };
        match self.callee(op) {
            Some((_, reach)) if reach.effect == Effect::Access => {
                let orders = Parameters::from_iter(reach.leaves.iter().map(|it| it.deciders));
                let operands =
                    call.arguments.iter().enumerate().filter(|it| !orders.contains(it.0));
                Effect::of_access(self.body, operands.map(|it| *it.1))
            }
            Some((_, reach)) => reach.effect,
            None => Effect::More,
        }
    }

    fn callee(&self, op: &Op) -> Option<(FunctionId, &Reach)> {
        callee(op).and_then(|id| Some((id, &**self.callees.get(&id)?)))
    }

    fn is_guard(&self, address: Operand) -> bool {
        let (Operand::Const(address), globals) = (address, self.finder.globals) else {
            return false;
        };
        let found = globals.binary_search_by_key(&address, |it| it.address.0.into());
        found.is_ok_and(|index| globals[index].name.starts_with(GUARD))
    }
}
