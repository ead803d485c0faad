//! The operators, on each kind of value that they take.

use super::scope::Scope;
use super::value::{Kind, Value};
use super::{Compiler, Evaluated, Failure};
use crate::circuit::{Operation, Wire};
use cat::{Binary, Expression, ExpressionKind, Span, Unary};
use graph::{EventSet, Relation};
use smallvec::SmallVec;
use std::rc::Rc;

const SET: &str = "a set or a relation";

/// An operand of a sequence.
enum Link {
    /// `[S]` for a known `S`.
    Filter(EventSet),
    Relation(Wire),
}

impl<'s> Compiler<'s> {
    pub(super) fn relation(&self, value: Value<'s>, span: Span) -> Result<Wire, Failure> {
        match value {
            Value::Relation(wire) => Ok(wire),
            Value::Empty => Ok(Wire::Empty),
            Value::Universe => Ok(self.builder.universe()),
            Value::Pair(from, to) => Ok(Relation::of(self.builder.events(), [(from, to)]).into()),
            Value::OpenEvents(_) => {
                Err(Failure::error(span, "expected a relation, found a set of events"))
            }
            other => Err(Failure::mismatch(span, "a relation", &other)),
        }
    }

    pub(super) fn known_relation(
        &self,
        value: Value<'s>,
        span: Span,
    ) -> Result<Rc<Relation>, Failure> {
        match self.relation(value, span)? {
            Wire::Empty => Ok(Rc::new(Relation::new(self.builder.events()))),
            Wire::Known(relation) => Ok(relation),
            Wire::Open(_) => Err(Failure::Stuck),
        }
    }

    pub(super) fn known_events(&self, value: Value<'s>, span: Span) -> Result<EventSet, Failure> {
        match value {
            Value::Events(events) => Ok(events),
            Value::Empty => Ok(EventSet::new(self.builder.events())),
            Value::Universe => Ok(self.builder.all.clone()),
            Value::Event(event) => Ok(EventSet::of(self.builder.events(), [event])),
            Value::Relation(_) => {
                Err(Failure::error(span, "expected a set of events, found a relation"))
            }
            other => Err(Failure::mismatch(span, "a set of events", &other)),
        }
    }

    /// `[value]`
    pub(super) fn identity_on(&self, value: Value<'s>, span: Span) -> Result<Wire, Failure> {
        match value {
            Value::OpenEvents(node) => Ok(Wire::Open(node)),
            other => match self.known_events(other, span)? {
                events if events.is_empty() => Ok(Wire::Empty),
                events => Ok(Relation::identity(self.builder.events(), &events).into()),
            },
        }
    }

    /// The set of which a wire is the identity.
    pub(super) fn events_of(&self, identity: Wire) -> Value<'s> {
        match identity {
            Wire::Empty => Value::Events(EventSet::new(self.builder.events())),
            Wire::Known(identity) => Value::Events(identity.range()),
            Wire::Open(node) => Value::OpenEvents(node),
        }
    }

    pub(super) fn unary(&mut self, operator: Unary, value: Value<'s>, span: Span) -> Evaluated<'s> {
        let wire = match (operator, value) {
            (Unary::Complement, Value::Empty) => return Ok(Value::Universe),
            (Unary::Complement, value) => {
                return self.difference(Value::Universe, value, span, span);
            }
            (Unary::Plus | Unary::Inverse | Unary::Identity, Value::Empty) => {
                return Ok(Value::Empty);
            }
            (Unary::Identity, value) => self.identity_on(value, span)?,
            (_, Value::Universe) => return Ok(Value::Universe),
            (Unary::Inverse, Value::Pair(from, to)) => return Ok(Value::Pair(to, from)),
            (Unary::Inverse, Value::Classes(pairs)) => {
                return Ok(Value::Classes(Rc::new(pairs.inverse())));
            }
            (Unary::Inverse, value) => {
                self.builder.unary(Operation::Inverse, &self.relation(value, span)?)
            }
            (Unary::Plus, value) => {
                self.builder.unary(Operation::Closure, &self.relation(value, span)?)
            }
            (Unary::Optional, value) => {
                self.builder.union([self.relation(value, span)?, self.builder.identity()])
            }
            (Unary::Star, value) => {
                let closure = self.builder.unary(Operation::Closure, &self.relation(value, span)?);
                self.builder.union([closure, self.builder.identity()])
            }
        };
        Ok(Value::Relation(wire))
    }

    pub(super) fn binary(
        &mut self,
        operator: Binary,
        left: &'s Expression,
        right: &'s Expression,
        scope: &Scope<'s>,
    ) -> Evaluated<'s> {
        let (a, b) = (self.evaluate(left, scope)?, self.evaluate(right, scope)?);
        match operator {
            Binary::Intersection => self.intersection(a, b, left.span, right.span),
            Binary::Difference => self.difference(a, b, left.span, right.span),
            Binary::Product => self.product(a, b, left.span, right.span).map(Value::Relation),
            Binary::Insert => self.insert(a, b, left.span, right.span),
        }
    }

    pub(super) fn product(
        &mut self,
        a: Value<'s>,
        b: Value<'s>,
        left: Span,
        right: Span,
    ) -> Result<Wire, Failure> {
        if matches!(a, Value::OpenEvents(_)) || matches!(b, Value::OpenEvents(_)) {
            let (a, b) = (self.identity_on(a, left)?, self.identity_on(b, right)?);
            return Ok(self.builder.binary(Operation::Product, &a, &b));
        }
        let (a, b) = (self.known_events(a, left)?, self.known_events(b, right)?);
        match a.is_empty() || b.is_empty() {
            true => Ok(Wire::Empty),
            false => Ok(Relation::product(self.builder.events(), &a, &b).into()),
        }
    }

    /// A set, where a tag stands for the set of itself.
    fn operand(value: Value<'s>, span: Span) -> Evaluated<'s> {
        match value.kind() {
            Kind::Tag => Ok(Value::values([value])),
            kind if kind.is_set() => Ok(value),
            _ => Err(Failure::mismatch(span, SET, &value)),
        }
    }

    /// Kinds are known even of symbolic values, so this error never waits.
    fn disagreement(span: Span, expected: Kind, found: Kind) -> Failure {
        let (expected, found) = (expected.describe(), found.describe());
        Failure::error(
            span,
            format!("expected {expected}, like the operand before it, but found {found}"),
        )
    }

    pub(super) fn intersection(
        &mut self,
        a: Value<'s>,
        b: Value<'s>,
        left: Span,
        right: Span,
    ) -> Evaluated<'s> {
        Ok(match (Self::operand(a, left)?, Self::operand(b, right)?) {
            (Value::Events(a), Value::Events(b)) => Value::Events(a & &b),
            (Value::Relation(a), Value::Relation(b)) => {
                Value::Relation(self.builder.intersection(&a, &b))
            }
            (Value::Universe, other) | (other, Value::Universe) => other,
            (Value::Empty, _) | (_, Value::Empty) => Value::Empty,
            (a, b) => self.filter(a, b, true, right)?,
        })
    }

    pub(super) fn difference(
        &mut self,
        a: Value<'s>,
        b: Value<'s>,
        left: Span,
        right: Span,
    ) -> Evaluated<'s> {
        Ok(match (Self::operand(a, left)?, Self::operand(b, right)?) {
            (Value::Events(a), Value::Events(b)) => Value::Events(a - &b),
            (Value::Relation(a), Value::Relation(b)) => {
                Value::Relation(self.builder.difference(&a, &b))
            }
            (_, Value::Universe) | (Value::Empty, _) => Value::Empty,
            (a, Value::Empty) => a,
            (Value::Universe, Value::Values(none)) if none.is_empty() => Value::Universe,
            (Value::Universe, b) => {
                let all = self.universe_like(&b, right)?;
                return self.difference(all, b, left, right);
            }
            (a, b) => self.filter(a, b, false, right)?,
        })
    }

    /// The members of `a` that are in `b`, or those that are not.
    fn filter(&mut self, a: Value<'s>, b: Value<'s>, inside: bool, span: Span) -> Evaluated<'s> {
        match (&a, &b) {
            _ if a.kind() != b.kind() => Err(Self::disagreement(span, a.kind(), b.kind())),
            _ if a.kind() == Kind::Events => {
                let (a, b) = (self.identity_on(a, span)?, self.identity_on(b, span)?);
                let kept = match inside {
                    true => self.builder.intersection(&a, &b),
                    false => self.builder.difference(&a, &b),
                };
                Ok(self.events_of(kept))
            }
            _ if a.is_symbolic() || b.is_symbolic() => Err(Failure::Stuck),
            (Value::Values(a), Value::Values(b)) => {
                Ok(Value::values(a.iter().filter(|member| b.contains(member) == inside).cloned()))
            }
            (Value::Classes(a), Value::Classes(b)) => {
                Ok(Value::Classes(Rc::new(a.filter(b, inside))))
            }
            _ => Err(Failure::Stuck),
        }
    }

    /// All that can be in a set like this one.
    pub(super) fn universe_like(&self, value: &Value<'s>, span: Span) -> Evaluated<'s> {
        match value {
            Value::Events(_) | Value::OpenEvents(_) => Ok(Value::Events(self.builder.all.clone())),
            Value::Relation(_) => Ok(Value::Relation(self.builder.universe())),
            Value::Values(members) => match members.first() {
                Some(&Value::Tag { enumeration, .. }) => Ok(self.all_tags(enumeration)),
                _ => Err(Failure::mismatch(span, "a set of events, pairs or tags", value)),
            },
            _ => Err(Failure::mismatch(span, "a set of events, pairs or tags", value)),
        }
    }

    pub(super) fn all_tags(&self, enumeration: cat::Name) -> Value<'s> {
        Value::values(self.enums[&enumeration].iter().map(|&name| Value::Tag { enumeration, name }))
    }

    pub(super) fn union(
        &mut self,
        operands: impl Iterator<Item = &'s Expression>,
        scope: &Scope<'s>,
    ) -> Evaluated<'s> {
        let mut wires: SmallVec<[Wire; 8]> = SmallVec::new();
        let (mut others, mut kind, mut universal) = (Value::Empty, Kind::Any, false);
        for operand in operands {
            let value = Self::operand(self.evaluate(operand, scope)?, operand.span)?;
            match (kind, value.kind()) {
                (_, Kind::Any) => universal |= matches!(value, Value::Universe),
                (expected, found) if expected != found && expected != Kind::Any => {
                    return Err(Self::disagreement(operand.span, expected, found));
                }
                (_, found) => kind = found,
            }
            match value {
                Value::Relation(wire) => wires.push(wire),
                Value::Empty | Value::Universe => {}
                value => others = self.unite(others, value, operand.span)?,
            }
        }
        Ok(match kind {
            _ if universal => Value::Universe,
            Kind::Relation => Value::Relation(self.builder.union(wires)),
            _ => others,
        })
    }

    /// The union of two sets of one kind, other than relations.
    pub(super) fn unite(&mut self, a: Value<'s>, b: Value<'s>, span: Span) -> Evaluated<'s> {
        Ok(match (a, b) {
            (Value::Empty, other) | (other, Value::Empty) => other,
            (Value::Events(a), Value::Events(b)) => Value::Events(a | &b),
            (Value::Classes(a), Value::Classes(b)) => Value::Classes(Rc::new(a.union(&b))),
            (a, b) if a.kind() == Kind::Events => {
                let either = [self.identity_on(a, span)?, self.identity_on(b, span)?];
                let either = self.builder.union(either);
                self.events_of(either)
            }
            (Value::Values(a), Value::Values(b)) => {
                let (small, large) = if a.size() < b.size() { (a, b) } else { (b, a) };
                let add = |set, member: &Value<'s>| self.insert(member.clone(), set, span, span);
                small.iter().try_fold(Value::Values(large), add)?
            }
            (a, b) => self.unite_families(a, b)?,
        })
    }

    pub(super) fn sequence(
        &mut self,
        operands: &'s [Expression],
        scope: &Scope<'s>,
    ) -> Evaluated<'s> {
        let mut links: SmallVec<[Link; 8]> = SmallVec::new();
        for (place, operand) in operands.iter().enumerate() {
            links.push(match &operand.kind {
                ExpressionKind::Unary(Unary::Identity, set) => match self.evaluate(set, scope)? {
                    Value::OpenEvents(node) => Link::Relation(Wire::Open(node)),
                    known => Link::Filter(self.known_events(known, set.span)?),
                },
                _ => match self.evaluate(operand, scope)? {
                    // herd7 does not look at the other operands.
                    Value::Empty => return Ok(Value::Empty),
                    Value::Classes(first) if place == 0 => {
                        return self.sequence_of_classes(first, &operands[1..], scope);
                    }
                    value => Link::Relation(self.relation(value, operand.span)?),
                },
            });
        }
        Ok(Value::Relation(self.join(links)))
    }

    /// Each filter goes to the relation after it, unless only the one before it is known.
    fn join(&mut self, links: SmallVec<[Link; 8]>) -> Wire {
        let is_empty = |link: &Link| match link {
            Link::Filter(events) => events.is_empty(),
            Link::Relation(wire) => *wire == Wire::Empty,
        };
        if links.iter().any(is_empty) {
            return Wire::Empty;
        }
        let mut wires: SmallVec<[Wire; 6]> = SmallVec::new();
        let mut filter: Option<EventSet> = None;
        for link in links {
            match (link, wires.last_mut()) {
                (Link::Filter(events), _) => {
                    filter = Some(filter.map_or(events.clone(), |earlier| earlier & &events));
                }
                (Link::Relation(wire @ Wire::Open(_)), Some(last @ Wire::Known(_))) => {
                    *last = self.builder.restrict(None, last.clone(), filter.take().as_ref());
                    wires.push(wire);
                }
                (Link::Relation(wire), _) => {
                    wires.push(self.builder.restrict(filter.take().as_ref(), wire, None));
                }
            }
        }
        let Some(last) = wires.pop() else {
            let identity = |events| Relation::identity(self.builder.events(), &events).into();
            return filter.map_or(Wire::Empty, identity);
        };
        wires.push(self.builder.restrict(None, last, filter.as_ref()));
        self.builder.sequence(wires)
    }
}
