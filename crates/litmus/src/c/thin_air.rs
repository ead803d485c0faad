//! The numbers by which herd7 prints values out of thin air, such as `S8`.
//!
//! They are variables of its solver. It takes a new one for each read of a register or of memory
//! and for each operation, as it goes through every branch of every thread, possible or not. Of
//! the variables that must be equal, union by rank keeps one, starting from the last event.
//!
//! Departure: of the reads in a cycle we take the last. herd7 may keep another one where chains of
//! copies meet, or where a read sees a write of its own value.

use super::code::{Formula, Gives, Operation, Primitive, Step, StepKind};
use super::parse::DEEPEST;
use super::syntax::Operator;
use crate::{EventIndex, Program, Value};
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// The most statements that are gone through. Beyond that, values get numbers of our own.
const MOST_STEPS: u32 = 20_000;

#[derive(Debug)]
pub(crate) struct ThinAir {
    pub(super) threads: Vec<Vec<Step>>,
    /// For each path of each thread, as in [`Run::decisions`](super::run::Run::decisions).
    pub(super) decisions: Vec<Vec<Vec<bool>>>,
    pub(super) unroll: u32,
    /// For each path of each thread, the variable of each read of memory. Few tests need them.
    pub(super) reads: OnceLock<Option<Vec<Vec<Vec<u32>>>>>,
}

impl ThinAir {
    /// See [`Program::name_unknown`].
    pub fn name(
        &self,
        program: &Program,
        paths: &[usize],
        reads: &[(usize, EventIndex)],
    ) -> Option<u32> {
        let &(thread, event) = reads.iter().max()?;
        let before = &program.threads[thread][paths[thread]].events[..event.0 as usize];
        let place = before.iter().filter(|event| event.access.reads.is_some()).count();
        let variables = &self.reads.get_or_init(|| self.number()).as_ref()?[thread];
        // Regions can split paths after they were made.
        let same_paths = variables.len() == program.threads[thread].len();
        variables.get(paths[thread]).filter(|_| same_paths)?.get(place).copied()
    }

    fn number(&self) -> Option<Vec<Vec<Vec<u32>>>> {
        let mut walk = Walk { last: 0, steps: 0, depth: 0, unroll: self.unroll };
        let number = |(steps, paths): (&Vec<Step>, &Vec<Vec<bool>>)| {
            let mut ways = Vec::new();
            walk.body(steps, Way::default(), &mut ways);
            let ways: FxHashMap<_, _> = ways.iter().map(|way| (&way.decisions, way)).collect();
            let complete = walk.steps <= MOST_STEPS;
            paths.iter().map(|it| Some(ways.get(it).filter(|_| complete)?.kept())).collect()
        };
        self.threads.iter().zip(&self.decisions).map(number).collect()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Symbol {
    #[default]
    None,
    Constant(i64),
    Variable(u32),
}

/// A way through the code so far.
#[derive(Clone, Default)]
struct Way {
    decisions: Vec<bool>,
    /// Of the last expression.
    value: Symbol,
    registers: FxHashMap<u16, u32>,
    /// Each read of a register, with the variable that was written to it.
    copies: Vec<(u32, u32)>,
    reads: Vec<u32>,
    /// Whether the last statement is a loop that was cut.
    cut: bool,
}

impl Way {
    /// For each read of memory, the variable that is kept of it and its copies in registers.
    fn kept(&self) -> Vec<u32> {
        let (mut parents, mut ranks) = (FxHashMap::default(), FxHashMap::<u32, u32>::default());
        let root = |parents: &FxHashMap<u32, u32>, variable| {
            let chain = std::iter::successors(Some(variable), |it| parents.get(it).copied());
            chain.last().unwrap_or(variable)
        };
        for &(copy, original) in self.copies.iter().rev() {
            let mut roots = [copy, original].map(|it| root(&parents, it));
            let [first, second] = roots.map(|it| ranks.get(&it).copied().unwrap_or(0));
            if first < second {
                roots.reverse();
            }
            parents.insert(roots[1], roots[0]);
            ranks.insert(roots[0], first.max(second) + u32::from(first == second));
        }
        self.reads.iter().map(|&read| root(&parents, read)).collect()
    }

    fn deciding(&self, decision: bool) -> Way {
        let mut way = self.clone();
        way.decisions.push(decision);
        way
    }
}

/// What takes variables in a primitive.
#[derive(Clone, Copy)]
enum Take {
    Operand(usize),
    Read,
    /// A read that has the variable of the one before it.
    KnownRead,
    /// An operation on the last read and this operand.
    Compute(Operator, usize),
    /// A variable that is not part of the value.
    Other,
}

/// What a primitive takes on one of its paths, in order.
fn takes(operation: &Operation, succeeds: bool) -> Vec<Take> {
    use Take::{Compute, KnownRead, Operand, Other, Read};
    let [first, second, third] = [0, 1, 2].map(Operand);
    match (operation.primitive, succeeds) {
        (Primitive::Load, _) => vec![first, Read],
        (Primitive::Exchange { split: true }, _) => vec![first, second, Read],
        (Primitive::Exchange { split: false }, _) => vec![second, first, Read],
        (Primitive::Fetch { split: false, .. }, _) => vec![second, first, Read, Other],
        (Primitive::Fetch { operator, .. } | Primitive::Update { operator, .. }, _) => {
            vec![second, first, Read, Compute(operator, 1)]
        }
        (Primitive::CompareExchange { split: false, .. }, true) => vec![third, KnownRead],
        (Primitive::CompareExchange { .. }, true) => vec![third, first, third, Read],
        (Primitive::CompareExchange { strong: true, .. }, false) => vec![Read, Other],
        (Primitive::CompareExchange { .. }, false) => vec![Read],
        (Primitive::Cmpxchg, true) => vec![first, second, third, Read],
        (Primitive::Cmpxchg, false) => vec![first, second, Read, Other],
        (Primitive::AddUnless, true) => {
            vec![first, second, third, Read, Compute(Operator::Add, 1), Other]
        }
        (Primitive::AddUnless, false) => vec![first, third, Read],
        (Primitive::TryLock | Primitive::IsLocked, _) => Vec::new(),
        _ => (0..operation.operands.len()).map(Operand).collect(),
    }
}

/// Ways are listed in the order in which herd7 goes on from them.
struct Walk {
    /// The last variable that was taken.
    last: u32,
    steps: u32,
    depth: u32,
    unroll: u32,
}

impl Walk {
    fn fresh(&mut self) -> u32 {
        self.last += 1;
        self.last
    }

    /// Goes on from each way. In herd7 that turns the list round.
    fn then(&mut self, ways: Vec<Way>, next: impl Fn(&mut Self, Way) -> Vec<Way>) -> Vec<Way> {
        self.depth += 1;
        let mut all: Vec<_> = ways.into_iter().flat_map(|way| next(self, way)).collect();
        self.depth -= 1;
        all.reverse();
        all
    }

    fn body(&mut self, steps: &[Step], start: Way, ended: &mut Vec<Way>) {
        let mut open = vec![(steps, start)];
        while let Some((steps, way)) = open.pop() {
            match steps.split_first().filter(|_| !way.cut) {
                Some((step, rest)) => {
                    open.extend(self.step(step, way).into_iter().rev().map(|way| (rest, way)));
                }
                None => ended.push(way),
            }
        }
    }

    /// Whether the walk may go on.
    fn within_limits(&mut self) -> bool {
        let cost = if self.depth > DEEPEST { MOST_STEPS } else { 1 };
        self.steps = self.steps.saturating_add(cost);
        self.steps <= MOST_STEPS
    }

    fn block(&mut self, steps: &[Step], way: Way) -> Vec<Way> {
        match steps.split_first() {
            Some((step, rest)) => {
                let ways = self.step(step, way);
                self.then(ways, |walk, way| walk.block(rest, Way { cut: false, ..way }))
            }
            None => vec![way],
        }
    }

    fn step(&mut self, step: &Step, way: Way) -> Vec<Way> {
        if !self.within_limits() {
            return Vec::new();
        }
        match &step.kind {
            StepKind::Compute(register, formula) => {
                let ways = self.formula(formula, way);
                self.then(ways, |_, mut way| {
                    match (register, way.value) {
                        (Some(it), Symbol::Variable(value)) => way.registers.insert(it.0, value),
                        (Some(it), _) => way.registers.remove(&it.0),
                        (None, _) => None,
                    };
                    vec![way]
                })
            }
            StepKind::Block(steps) => self.block(steps, way),
            StepKind::If(condition, then, otherwise) => {
                self.branch(condition, way, |walk, holds, way| {
                    match if holds { Some(then) } else { otherwise.as_ref() } {
                        Some(branch) => walk.step(branch, way),
                        None => vec![way],
                    }
                })
            }
            StepKind::While(condition, body) => self.repeat(condition, body, 0, way),
        }
    }

    fn repeat(&mut self, condition: &Formula, body: &Step, round: u32, way: Way) -> Vec<Way> {
        self.branch(condition, way, |walk, holds, way| {
            if !holds || round == walk.unroll {
                return vec![Way { cut: holds, ..way }];
            }
            let ways = walk.step(body, way);
            walk.then(ways, |walk, way| walk.repeat(condition, body, round + 1, way))
        })
    }

    fn branch(
        &mut self,
        condition: &Formula,
        way: Way,
        side: impl Fn(&mut Self, bool, Way) -> Vec<Way>,
    ) -> Vec<Way> {
        let ways = self.formula(condition, way);
        self.then(ways, |walk, way| {
            let possible = |holds: &bool| way.value != Symbol::Constant((!holds).into());
            let sides = [true, false].into_iter().filter(possible);
            sides.flat_map(|holds| side(walk, holds, way.deciding(holds))).collect()
        })
    }

    fn compute(&mut self, operator: Operator, left: Symbol, right: Symbol) -> Symbol {
        if let (Symbol::Constant(left), Symbol::Constant(right)) = (left, right)
            && let Ok(Value::Integer(result)) =
                operator.operation().apply(Value::Integer(left), Value::Integer(right))
        {
            return Symbol::Constant(result);
        }
        match (operator, left, right) {
            (Operator::Add | Operator::Or, Symbol::Constant(0), other)
            | (Operator::Add | Operator::Or, other, Symbol::Constant(0)) => other,
            _ => Symbol::Variable(self.fresh()),
        }
    }

    fn formula(&mut self, formula: &Formula, mut way: Way) -> Vec<Way> {
        match formula {
            Formula::Constant(number) => vec![Way { value: Symbol::Constant(*number), ..way }],
            Formula::Register(register) => {
                let copy = self.fresh();
                way.copies.extend(way.registers.get(&register.0).map(|&original| (copy, original)));
                vec![Way { value: Symbol::Variable(copy), ..way }]
            }
            Formula::Binary(..) if !self.within_limits() => Vec::new(),
            Formula::Binary(operator, operands) => {
                let (lefts, start) = (self.formula(&operands[0], way), self.last);
                let mut pairs = Vec::new();
                for way in lefts {
                    // The right side is gone through once, for all ways of the left.
                    self.last = start;
                    let left = way.value;
                    pairs.extend(self.formula(&operands[1], way).into_iter().map(|it| (left, it)));
                }
                for (left, way) in pairs.iter_mut().rev() {
                    way.value = self.compute(*operator, *left, way.value);
                }
                pairs.into_iter().map(|pair| pair.1).collect()
            }
            Formula::Operation(operation) => self.operation(operation, way).unwrap_or_default(),
        }
    }

    /// `None` if an operand forks.
    fn operation(&mut self, operation: &Operation, mut way: Way) -> Option<Vec<Way>> {
        let primitive = operation.primitive;
        if !primitive.can_fail() {
            return Some(vec![self.take(operation, &takes(operation, true), way)?]);
        }
        let (shared, order): (&[Take], _) = match primitive {
            Primitive::CompareExchange { .. } => {
                (&[Take::Operand(1), Take::Operand(0), Take::Read], [false, true])
            }
            Primitive::TryLock | Primitive::IsLocked => (&[Take::Operand(0)], [true, false]),
            _ => (&[], [true, false]),
        };
        way = self.take(operation, shared, way)?;
        let mut ways = Vec::new();
        for succeeds in order {
            let mut way =
                self.take(operation, &takes(operation, succeeds), way.deciding(succeeds))?;
            if primitive != Primitive::Cmpxchg {
                way.value = Symbol::Constant(succeeds.into());
            }
            ways.insert(if shared.is_empty() { ways.len() } else { 0 }, way);
        }
        Some(ways)
    }

    fn take(&mut self, operation: &Operation, takes: &[Take], mut way: Way) -> Option<Way> {
        let mut operands = [Symbol::None; 3];
        for &take in takes {
            match take {
                Take::Operand(place) => {
                    [way] = self.formula(&operation.operands[place], way).try_into().ok()?;
                    operands[place] = way.value;
                }
                Take::Read => {
                    way.reads.push(self.fresh());
                    way.value = Symbol::Variable(self.last);
                }
                Take::KnownRead => way.reads.extend(way.reads.last().copied()),
                Take::Compute(operator, place) => {
                    let new = self.compute(operator, way.value, operands[place]);
                    if matches!(operation.primitive, Primitive::Update { gives: Gives::New, .. }) {
                        way.value = new;
                    }
                }
                Take::Other => self.last += 1,
            }
        }
        Some(way)
    }
}
