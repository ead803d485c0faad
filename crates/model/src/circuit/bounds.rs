//! Running a circuit on a candidate that is only partly chosen.
//!
//! Each input has a lower bound (the pairs chosen) and an upper one (the pairs not yet ruled out).
//! An axiom that fails on the lower bound of its relation fails for every way to go on. Once all
//! is chosen, the bounds meet, so the answers are exact.
//!
//! Nothing is undone on backtracking: each matrix has the time of its last change, and a step runs
//! only when it is needed and an operand is newer than its last run.

use super::plan::{Plan, Side, Slot, StepId, Work};
use super::{Bound, Choice, Circuit, Input, Mark, NodeId, OneOfChoice, OrderChoice, Question, has};
use crate::Chosen;
use graph::{EventId, Relation, Shape};

/// A slot, and the steps that bring it up to date.
struct Output {
    slot: Slot,
    route: Vec<StepId>,
}

struct Probe {
    question: Question,
    output: Output,
    /// The answer, and the time at which the matrix had last changed when it was given.
    last: Option<(u64, bool)>,
}

/// The state of a circuit during a search.
pub struct Bounds {
    plan: Plan,
    store: Store,
    /// The cheapest first.
    axioms: Vec<Probe>,
    marks: Vec<(Mark, Option<Probe>)>,
    /// By choice: the known part of an order.
    orders: Vec<Option<Output>>,
    bound: Vec<(Bound, Option<Output>)>,
    /// By input and side.
    inputs: [[Option<Slot>; 2]; 3],
}

struct Store {
    shape: Shape,
    words: Vec<u64>,
    scratch: Vec<u64>,
    /// By slot.
    changed: Vec<u64>,
    /// By step.
    ran: Vec<u64>,
    clock: u64,
}

impl Bounds {
    /// The state in which nothing is chosen.
    pub fn new(circuit: &Circuit) -> Self {
        let mut plan = Plan::new(circuit);
        let mut output = |node, side| {
            let slot = plan.slot(circuit, node, side);
            Output { slot, route: plan.route(slot) }
        };
        let orders = circuit.choices.iter().map(|choice| match choice {
            Choice::Order(choice) => Some(output(choice.order, Side::Lower)),
            _ => None,
        });
        let orders = orders.collect();
        let bound = circuit.bound.iter().map(|&bound| match bound {
            Bound::Relation(node) | Bound::Set(node) => (bound, Some(output(node, Side::Lower))),
            Bound::Index => (bound, None),
        });
        let bound = bound.collect();
        let mut probe = |question: Question, side| Probe {
            question,
            output: output(question.subject, side),
            last: None,
        };
        let marks = circuit.marks.iter();
        let marks =
            marks.map(|&(mark, when)| (mark, when.map(|q| probe(q, Side::Lower)))).collect();
        let side = |question: Question| if question.negated { Side::Upper } else { Side::Lower };
        let mut axioms: Vec<Probe> = circuit.axioms.iter().map(|&q| probe(q, side(q))).collect();
        axioms.sort_by_cached_key(|axiom| plan.cost(&axiom.output.route));

        let mut inputs = [[None; 2]; 3];
        for &(input, node) in &circuit.inputs {
            inputs[input as usize] =
                [Side::Lower, Side::Upper].map(|side| plan.planned(node, side));
        }
        let store = Store::new(circuit.shape, &plan);
        Self { plan, store, axioms, marks, orders, bound, inputs }
    }

    /// Whether any question depends on an input.
    pub fn needs(&self, input: Input) -> bool {
        self.inputs[input as usize] != [None; 2]
    }

    /// Chooses a pair of an input, or takes that back.
    #[inline]
    pub fn include(&mut self, input: Input, from: EventId, to: EventId, included: bool) {
        if let Some(slot) = self.inputs[input as usize][Side::Lower as usize] {
            self.store.set_pair(slot, from, to, included);
        }
    }

    /// Whether any question needs to know which pairs of an input are ruled out.
    #[inline]
    pub fn needs_exclusions(&self, input: Input) -> bool {
        self.inputs[input as usize][Side::Upper as usize].is_some()
    }

    /// Rules out a pair of an input, or takes that back.
    #[inline]
    pub fn exclude(&mut self, input: Input, from: EventId, to: EventId, excluded: bool) {
        if let Some(slot) = self.inputs[input as usize][Side::Upper as usize] {
            self.store.set_pair(slot, from, to, !excluded);
        }
    }

    /// Puts an event before all of `later`, or takes that back.
    pub fn place(&mut self, choice: &OrderChoice, event: EventId, later: &[EventId], placed: bool) {
        if let Some(slot) = self.plan.planned(choice.decided, Side::Lower) {
            later.iter().for_each(|&later| self.store.set_pair(slot, event, later, placed));
        }
    }

    /// What is known of the order that is the circuit's choice with this number.
    pub fn known_order(&mut self, choice: usize) -> impl Fn(EventId, EventId) -> bool + '_ {
        let output = self.orders[choice].as_ref().expect("the choice is an order");
        self.store.run(&self.plan, &output.route);
        let (shape, matrix) = (self.store.shape, self.store.matrix(output.slot));
        move |from, to| shape.holds(matrix, from.index(), to.index())
    }

    /// Chooses one of the relations, or takes that back.
    pub fn pick(&mut self, choice: &OneOfChoice, option: Option<usize>) {
        for side in [Side::Lower, Side::Upper] {
            self.reset(choice.chosen, side, option.map(|option| &*choice.options[option]));
        }
    }

    fn reset(&mut self, node: NodeId, side: Side, value: Option<&Relation>) {
        let Some(slot) = self.plan.planned(node, side) else { return };
        if let Some(value) = value.or(self.plan.contents[slot.index()].as_deref()) {
            self.store.scratch.copy_from_slice(value.words());
            self.store.commit(slot);
        }
    }

    /// How many axioms there are. Cheap ones have low numbers.
    pub fn axioms(&self) -> usize {
        self.axioms.len()
    }

    /// Whether an axiom fails, however the choices go on.
    #[inline]
    pub fn refutes(&mut self, axiom: usize) -> bool {
        !self.store.answer(&self.plan, &mut self.axioms[axiom])
    }

    /// Once all is chosen: adds to `made` the marks that the candidate has, of those wanted.
    pub fn marks(&mut self, wanted: impl Fn(Mark) -> bool, made: &mut Vec<Mark>) {
        for (mark, when) in self.marks.iter_mut().filter(|(mark, _)| wanted(*mark)) {
            if when.as_mut().is_none_or(|when| self.store.answer(&self.plan, when)) {
                made.push(*mark);
            }
        }
    }

    /// Once all is chosen: adds what each `with` chose. `index` answers a [`Choice::Index`].
    pub fn chosen(&mut self, index: usize, chosen: &mut Vec<Chosen>) {
        for (bound, output) in &self.bound {
            let value = output.as_ref().map(|output| {
                self.store.run(&self.plan, &output.route);
                Relation::from_words(self.store.shape, self.store.matrix(output.slot))
            });
            chosen.push(match (bound, value) {
                (Bound::Set(_), Some(identity)) => Chosen::Set(identity.range()),
                (_, Some(relation)) => Chosen::Relation(relation),
                (_, None) => Chosen::Index(index),
            });
        }
    }
}

impl Store {
    fn new(shape: Shape, plan: &Plan) -> Self {
        let mut words = Vec::with_capacity(plan.contents.len() * shape.words());
        for contents in &plan.contents {
            match contents {
                Some(relation) => words.extend_from_slice(relation.words()),
                None => words.resize(words.len() + shape.words(), 0),
            }
        }
        Self {
            shape,
            words,
            scratch: vec![0; shape.words()],
            changed: vec![1; plan.contents.len()],
            ran: vec![0; plan.steps.len()],
            clock: 1,
        }
    }

    #[inline]
    fn matrix(&self, slot: Slot) -> &[u64] {
        &self.words[slot.index() * self.scratch.len()..][..self.scratch.len()]
    }

    #[inline]
    fn touch(&mut self, slot: Slot) {
        self.clock += 1;
        self.changed[slot.index()] = self.clock;
    }

    #[inline]
    fn set_pair(&mut self, slot: Slot, from: EventId, to: EventId, present: bool) {
        let (word, bit) = self.shape.place(from.index(), to.index());
        let word = &mut self.words[slot.index() * self.scratch.len() + word];
        if (*word & bit != 0) != present {
            *word ^= bit;
            self.touch(slot);
        }
    }

    /// Copies the scratch matrix to a slot, and says whether that changed it.
    #[inline]
    fn commit(&mut self, slot: Slot) -> bool {
        let matrix = &mut self.words[slot.index() * self.scratch.len()..][..self.scratch.len()];
        let pairs = matrix.iter_mut().zip(&self.scratch);
        let differs =
            pairs.fold(0, |all, (old, &new)| all | std::mem::replace(old, new) ^ new) != 0;
        if differs {
            self.touch(slot);
        }
        differs
    }

    fn run(&mut self, plan: &Plan, route: &[StepId]) {
        for id in route {
            let (step, ran) = (&plan.steps[id.0 as usize], self.ran[id.0 as usize]);
            if step.operands.iter().all(|operand| self.changed[operand.index()] <= ran) {
                continue;
            }
            match &step.work {
                &Work::Compute(operation, out) => {
                    let size = self.scratch.len();
                    let operands = step.operands.iter();
                    let operands = operands.map(|slot| &self.words[slot.index() * size..][..size]);
                    operation.apply(self.shape, &mut self.scratch, operands);
                    self.commit(out);
                }
                Work::Iterate { steps, equations } => self.iterate(plan, steps, equations),
            }
            self.ran[id.0 as usize] = self.clock;
        }
    }

    fn iterate(&mut self, plan: &Plan, steps: &[StepId], equations: &[(Slot, Slot)]) {
        self.scratch.fill(0);
        for &(variable, _) in equations {
            self.commit(variable);
        }
        let mut grown = true;
        while std::mem::take(&mut grown) {
            self.run(plan, steps);
            for &(variable, body) in equations {
                let size = self.scratch.len();
                self.scratch.copy_from_slice(&self.words[body.index() * size..][..size]);
                grown |= self.commit(variable);
            }
        }
    }

    fn answer(&mut self, plan: &Plan, probe: &mut Probe) -> bool {
        self.run(plan, &probe.output.route);
        let changed = self.changed[probe.output.slot.index()];
        if let Some((_, answer)) = probe.last.filter(|&(time, _)| time == changed) {
            return answer;
        }
        let Question { property, negated, .. } = probe.question;
        let answer = has(property, self.shape, self.matrix(probe.output.slot)) != negated;
        probe.last = Some((changed, answer));
        answer
    }
}
