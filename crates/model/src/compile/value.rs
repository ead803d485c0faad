//! The values of the cat language.

use super::classes::ClassRelation;
use super::family::Family;
use super::primitive::Primitive;
use super::scope::Scope;
use crate::circuit::{NodeId, Wire};
use cat::{Function, Name, Procedure};
use graph::{EventId, EventSet};
use rpds::RedBlackTreeSet;
use std::cmp::Ordering;
use std::rc::Rc;

#[derive(Clone)]
pub(crate) enum Value<'s> {
    /// `{}`, which is a set of anything, and a relation.
    Empty,
    /// `_`, which is all events, or all pairs.
    Universe,
    Events(EventSet),
    /// A set of events that differs between candidates, as its identity relation.
    OpenEvents(NodeId),
    Relation(Wire),
    Classes(Rc<ClassRelation>),
    Event(EventId),
    Pair(EventId, EventId),
    Tag {
        enumeration: Name,
        name: Name,
    },
    Tuple(Rc<[Value<'s>]>),
    /// A set of anything but events and pairs.
    Values(Rc<ValueSet<'s>>),
    /// A set of relations that is not listed.
    Family(Rc<Family<'s>>),
    /// In the induction with this number: the members that are not the one at hand.
    Rest(u32),
    Closure(&'s Function, Scope<'s>),
    Primitive(Primitive),
    Procedure(&'s Procedure, Scope<'s>),
}

pub(crate) type ValueSet<'s> = RedBlackTreeSet<Value<'s>>;

/// What the members of one set, or the operands of one operator, must have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    /// `{}` and `_`, which go with every sort of set.
    Any,
    Events,
    Relation,
    Classes,
    Values,
    Event,
    Pair,
    Tag,
    Tuple,
    Function,
    Procedure,
}

impl Kind {
    pub fn describe(self) -> &'static str {
        match self {
            Kind::Any => "`{}` or `_`",
            Kind::Events => "a set of events",
            Kind::Relation => "a relation",
            Kind::Classes => "a relation on classes",
            Kind::Values => "a set of values",
            Kind::Event => "an event",
            Kind::Pair => "a pair",
            Kind::Tag => "a tag",
            Kind::Tuple => "a tuple",
            Kind::Function => "a function",
            Kind::Procedure => "a procedure",
        }
    }

    /// Whether `{}` is of this kind.
    pub fn is_set(self) -> bool {
        self <= Kind::Values
    }
}

impl<'s> Value<'s> {
    pub fn kind(&self) -> Kind {
        match self {
            Value::Empty | Value::Universe => Kind::Any,
            Value::Events(_) | Value::OpenEvents(_) => Kind::Events,
            Value::Relation(_) => Kind::Relation,
            Value::Classes(_) => Kind::Classes,
            Value::Values(_) | Value::Family(_) | Value::Rest(_) => Kind::Values,
            Value::Event(_) => Kind::Event,
            Value::Pair(..) => Kind::Pair,
            Value::Tag { .. } => Kind::Tag,
            Value::Tuple(_) => Kind::Tuple,
            Value::Closure(..) | Value::Primitive(_) => Kind::Function,
            Value::Procedure(..) => Kind::Procedure,
        }
    }

    pub fn values(members: impl IntoIterator<Item = Value<'s>>) -> Self {
        Value::Values(Rc::new(members.into_iter().collect()))
    }

    /// Whether it differs between candidates, or is not listed, so that it cannot be compared.
    pub fn is_symbolic(&self) -> bool {
        match self {
            Value::OpenEvents(_)
            | Value::Relation(Wire::Open(_))
            | Value::Family(_)
            | Value::Rest(_) => true,
            Value::Tuple(parts) => parts.iter().any(Value::is_symbolic),
            // Families are the only symbolic members that a set can have, and they sort last.
            Value::Values(members) => matches!(members.last(), Some(Value::Family(_))),
            _ => false,
        }
    }

    /// Whether it is known to be a set with no member.
    pub fn is_empty(&self) -> bool {
        match self {
            Value::Empty | Value::Relation(Wire::Empty) => true,
            Value::Events(events) => events.is_empty(),
            Value::Classes(pairs) => pairs.is_empty(),
            Value::Values(members) => members.is_empty(),
            _ => false,
        }
    }

    fn rank(&self) -> (Kind, u8) {
        let variant = match self {
            _ if self.is_empty() => return (Kind::Any, 0),
            Value::Universe | Value::OpenEvents(_) | Value::Primitive(_) | Value::Rest(_) => 1,
            Value::Family(_) => 2,
            _ => 0,
        };
        (self.kind(), variant)
    }
}

/// Known values are ordered by their contents, so the order is the same in every run over the same
/// events. All empty sets are equal. Symbolic values and functions are equal only to themselves.
impl Ord for Value<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank()).then_with(|| match (self, other) {
            (Value::Events(a), Value::Events(b)) => a.iter().cmp(b.iter()),
            (Value::OpenEvents(a), Value::OpenEvents(b)) => a.cmp(b),
            (Value::Relation(a), Value::Relation(b)) => a.cmp(b),
            (Value::Classes(a), Value::Classes(b)) => a.cmp(b),
            (Value::Event(a), Value::Event(b)) => a.cmp(b),
            (Value::Pair(a, b), Value::Pair(c, d)) => (a, b).cmp(&(c, d)),
            (Value::Tag { name: a, .. }, Value::Tag { name: b, .. }) => a.cmp(b),
            (Value::Tuple(a), Value::Tuple(b)) => crate::with_room(|| a.cmp(b)),
            (Value::Values(a), Value::Values(b)) if Rc::ptr_eq(a, b) => Ordering::Equal,
            (Value::Values(a), Value::Values(b)) => crate::with_room(|| a.iter().cmp(b.iter())),
            (Value::Family(a), Value::Family(b)) => a.number.cmp(&b.number),
            (Value::Rest(a), Value::Rest(b)) => a.cmp(b),
            (Value::Primitive(a), Value::Primitive(b)) => a.cmp(b),
            (Value::Closure(f, a), Value::Closure(g, b)) => {
                (std::ptr::from_ref(*f), a.identity()).cmp(&(std::ptr::from_ref(*g), b.identity()))
            }
            (Value::Procedure(f, a), Value::Procedure(g, b)) => {
                (std::ptr::from_ref(*f), a.identity()).cmp(&(std::ptr::from_ref(*g), b.identity()))
            }
            _ => Ordering::Equal,
        })
    }
}

impl PartialOrd for Value<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value<'_> {}
