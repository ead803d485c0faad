//! The rows of a model as few edges: a constant number for each access, where all pairs would be
//! quadratic.

use super::Step;
use crate::table::{Kind, Kinds, Model, Scope};
use smallvec::SmallVec;

/// Accesses of the kinds `earlier` stay before those of the kinds `later`.
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub earlier: Kinds,
    pub later: Kinds,
}

/// The rules of a scope, without what other edges give anyway.
pub(super) fn of(model: &Model, scope: Scope) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    for earlier in Kind::ALL.map(Kinds::of) {
        let (later, always) = (model.after(scope, earlier), model.after(Scope::Always, earlier));
        let given = match scope {
            Scope::Always => Kinds::NONE,
            Scope::Overlapping => always | Kinds::WRITES,
            _ => always,
        };
        match rules.iter_mut().find(|it| it.later == later) {
            _ if later.without(given) == Kinds::NONE => {}
            Some(rule) => rule.earlier = rule.earlier | earlier,
            None => rules.push(Rule { earlier, later }),
        }
    }
    rules
}

#[derive(Default)]
pub(super) struct Graph {
    pub steps: usize,
    pub edges: Vec<(Step, Step)>,
}

impl Graph {
    pub fn step(&mut self) -> Step {
        self.steps += 1;
        Step::new(self.steps - 1)
    }
}

/// Steps that something later may have to follow.
#[derive(Clone, Default)]
pub(super) struct Pool(SmallVec<[Step; 2]>);

impl Pool {
    /// Adds a step, for the last ones that it follows.
    pub fn add(&mut self, step: Step, follows: &[Step]) {
        while self.0.last().is_some_and(|it| follows.contains(it)) {
            self.0.pop();
        }
        self.0.push(step);
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Step> {
        self.0.drain(..)
    }

    /// One step that follows them all, and stands for them from now on.
    pub fn join(&mut self, graph: &mut Graph) -> Option<Step> {
        if self.0.len() > 1 {
            let join = graph.step();
            graph.edges.extend(self.0.drain(..).map(|it| (it, join)));
            self.0.push(join);
        }
        self.0.first().copied()
    }
}
