//! Which matrices the questions of a circuit need, and the steps that compute them.
//!
//! While choices are open, a node has a lower and an upper bound. Most are needed on one side
//! only: the other side comes in below the second operand of a difference.

use super::{Circuit, Equations, NodeId, Operation, Role};
use smallvec::{SmallVec, smallvec};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Lower,
    Upper,
}

/// The place of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot(pub u32);

impl Slot {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A place in [`Plan::steps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StepId(pub u32);

pub(super) struct Step {
    pub work: Work,
    /// All that it reads from earlier steps.
    pub operands: SmallVec<[Slot; 4]>,
}

pub(super) enum Work {
    Compute(Operation, Slot),
    /// Empties the variables, then repeats the steps and copies each body to its variable.
    Iterate {
        steps: Vec<StepId>,
        equations: Vec<(Slot, Slot)>,
    },
}

#[derive(Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    /// The first contents of each slot, where they matter.
    pub contents: Vec<Option<Rc<graph::Relation>>>,
    /// By node and side.
    slots: Vec<[Option<Slot>; 2]>,
    /// By slot: the step that a reader from outside must run.
    producers: Vec<Option<StepId>>,
    /// The steps of the fixpoint that is being planned.
    inside: Vec<StepId>,
}

impl Plan {
    pub fn new(circuit: &Circuit) -> Self {
        Self { slots: vec![[None; 2]; circuit.nodes.len()], ..Self::default() }
    }

    /// The slot of a bound, if it is in the plan.
    pub fn planned(&self, node: NodeId, side: Side) -> Option<Slot> {
        self.slots[node.index()][side as usize]
    }

    /// The slot of a bound, which is added to the plan with all that it needs.
    pub fn slot(&mut self, circuit: &Circuit, id: NodeId, side: Side) -> Slot {
        if let Some(slot) = self.planned(id, side) {
            return slot;
        }
        let slot = crate::with_room(|| self.plan(circuit, id, side));
        match circuit.node(id).role {
            Role::Constant => self.slots[id.index()] = [Some(slot); 2],
            _ => self.slots[id.index()][side as usize] = Some(slot),
        }
        slot
    }

    fn plan(&mut self, circuit: &Circuit, id: NodeId, side: Side) -> Slot {
        let node = circuit.node(id);
        match (&node.role, side) {
            (Role::Open(must), Side::Lower) => self.allot(Some(must)),
            (Role::Constant | Role::Open(_), _) => self.allot(Some(&node.may)),
            (Role::Variable, _) => self.allot(None),
            (Role::Order, Side::Lower) => self.slot(circuit, node.operands[0], side),
            (Role::Order, Side::Upper) => {
                let known = self.slot(circuit, id, Side::Lower);
                let excluded = self.compute(Operation::Inverse, smallvec![known]);
                let may = self.allot(Some(&node.may));
                self.compute(Operation::Difference, smallvec![may, excluded])
            }
            (Role::Solved(equations, index), _) => {
                let variable = equations[*index].0;
                if self.planned(variable, side).is_none() {
                    self.iterate(circuit, equations, side);
                }
                let variable = self.slot(circuit, variable, side);
                // A copy, so that readers see no change where the solution is the same again.
                self.compute(Operation::Union, smallvec![variable])
            }
            (&Role::Computed(operation), _) => {
                let side_of = |place| match (operation, place, side) {
                    (Operation::Difference, 1, Side::Lower) => Side::Upper,
                    (Operation::Difference, 1, Side::Upper) => Side::Lower,
                    _ => side,
                };
                let operands = node.operands.iter().enumerate();
                let operands =
                    operands.map(|(at, &n)| self.slot(circuit, n, side_of(at))).collect();
                let slot = self.compute(operation, operands);
                if node.varying {
                    self.inside.extend(self.producers[slot.index()].take());
                }
                slot
            }
        }
    }

    fn iterate(&mut self, circuit: &Circuit, equations: &Equations, side: Side) {
        let outer = std::mem::take(&mut self.inside);
        let both = |&(variable, body): &(NodeId, NodeId)| {
            (self.slot(circuit, variable, side), self.slot(circuit, body, side))
        };
        let equations: Vec<(Slot, Slot)> = equations.iter().map(both).collect();
        let steps = std::mem::replace(&mut self.inside, outer);
        let read = steps.iter().flat_map(|step| &self.steps[step.0 as usize].operands);
        let operands = read.chain(equations.iter().map(|(_, body)| body)).copied().collect();
        for (variable, _) in &equations {
            self.producers[variable.index()] = Some(StepId(self.steps.len() as u32));
        }
        self.steps.push(Step { work: Work::Iterate { steps, equations }, operands });
    }

    fn allot(&mut self, contents: Option<&Rc<graph::Relation>>) -> Slot {
        self.contents.push(contents.cloned());
        self.producers.push(None);
        Slot(self.contents.len() as u32 - 1)
    }

    fn compute(&mut self, operation: Operation, operands: SmallVec<[Slot; 4]>) -> Slot {
        let slot = self.allot(None);
        self.producers[slot.index()] = Some(StepId(self.steps.len() as u32));
        self.steps.push(Step { work: Work::Compute(operation, slot), operands });
        slot
    }

    /// The steps that bring a slot up to date, in order.
    pub fn route(&self, slot: Slot) -> Vec<StepId> {
        let Some(last) = self.producers[slot.index()] else { return Vec::new() };
        let mut needed = vec![false; last.0 as usize + 1];
        needed[last.0 as usize] = true;
        let mut route = Vec::new();
        for index in (0..needed.len()).rev() {
            if needed[index] {
                let operands = self.steps[index].operands.iter();
                let producers = operands.filter_map(|operand| self.producers[operand.index()]);
                producers.for_each(|producer| needed[producer.0 as usize] = true);
                route.push(StepId(index as u32));
            }
        }
        route.reverse();
        route
    }

    /// Roughly what a route costs.
    pub fn cost(&self, route: &[StepId]) -> u32 {
        let cost = |step: &StepId| match &self.steps[step.0 as usize].work {
            Work::Compute(operation, _) => operation.cost(),
            Work::Iterate { steps, .. } => 3 * self.cost(steps),
        };
        route.iter().map(cost).sum()
    }
}
