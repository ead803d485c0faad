//! Relations between sets of events, with which models of mixed sizes order whole accesses.

use super::family::list_orders;
use super::scope::Scope;
use super::value::Value;
use super::{Compiler, Evaluated, Failure};
use cat::Expression;
use graph::{EventId, EventSet, Relation};
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ClassRelation(BTreeSet<(EventSet, EventSet)>);

/// Classes, each standing for the event with its number, so that matrices can do the work.
struct Numbering(Vec<EventSet>);

impl Numbering {
    fn of<'a>(
        relations: &[&'a ClassRelation],
        more: impl IntoIterator<Item = &'a EventSet>,
    ) -> Self {
        let ends = relations.iter().flat_map(|relation| &relation.0).flat_map(|(a, b)| [a, b]);
        Self(ends.chain(more).collect::<BTreeSet<_>>().into_iter().cloned().collect())
    }

    fn number(&self, class: &EventSet) -> EventId {
        EventId(self.0.partition_point(|other| other < class) as u32)
    }

    fn matrix(&self, relation: &ClassRelation) -> Relation {
        Relation::of(self.0.len(), relation.0.iter().map(|(a, b)| (self.number(a), self.number(b))))
    }

    fn classes(&self, matrix: &Relation) -> ClassRelation {
        let class = |number: EventId| self.0[number.index()].clone();
        ClassRelation(matrix.pairs().map(|(a, b)| (class(a), class(b))).collect())
    }
}

impl ClassRelation {
    /// Relates the classes that hold the two ends of some pair.
    pub fn lift(classes: &[EventSet], relation: &Relation) -> Self {
        let class = |event| classes.iter().rfind(|class| class.contains(event)).cloned();
        Self(relation.pairs().filter_map(|(from, to)| Some((class(from)?, class(to)?))).collect())
    }

    /// Relates all events of related classes.
    pub fn delift(&self, events: usize) -> Relation {
        let add = |all: Relation, (from, to): &(_, _)| all | &Relation::product(events, from, to);
        self.0.iter().fold(Relation::new(events), add)
    }

    /// The same pairs, between numbers.
    pub fn matrix(&self) -> Relation {
        Numbering::of(&[self], []).matrix(self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn inverse(&self) -> Self {
        Self(self.0.iter().map(|(from, to)| (to.clone(), from.clone())).collect())
    }

    pub fn union(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    pub fn filter(&self, other: &Self, inside: bool) -> Self {
        Self(if inside { &self.0 & &other.0 } else { &self.0 - &other.0 })
    }

    pub fn combine(&self, other: &Self, how: impl Fn(&Relation, &Relation) -> Relation) -> Self {
        let numbering = Numbering::of(&[self, other], []);
        numbering.classes(&how(&numbering.matrix(self), &numbering.matrix(other)))
    }

    pub fn closure(&self) -> Self {
        self.combine(self, |matrix, _| matrix.clone().closure())
    }

    /// The total orders on `classes` that extend this relation.
    pub fn linearisations(&self, classes: &[EventSet]) -> Vec<Self> {
        let numbering = Numbering::of(&[self], classes);
        let count = numbering.0.len();
        let members = EventSet::of(count, classes.iter().map(|class| numbering.number(class)));
        let mut orders = Vec::new();
        list_orders(
            &members,
            &numbering.matrix(self).closure(),
            &Relation::new(count),
            &mut orders,
        );
        orders.iter().map(|order| numbering.classes(order)).collect()
    }
}

impl<'s> Compiler<'s> {
    pub(super) fn sequence_of_classes(
        &mut self,
        mut composed: Rc<ClassRelation>,
        operands: &'s [Expression],
        scope: &Scope<'s>,
    ) -> Evaluated<'s> {
        for operand in operands {
            match self.evaluate(operand, scope)? {
                Value::Classes(next) => composed = Rc::new(composed.combine(&next, Relation::then)),
                Value::Empty => return Ok(Value::Empty),
                other => {
                    return Err(Failure::mismatch(operand.span, "a relation on classes", &other));
                }
            }
        }
        Ok(Value::Classes(composed))
    }
}
