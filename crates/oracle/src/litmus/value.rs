//! The values of the cat language, and its operators, each written as its definition.

use super::expression::Scope;
use cat::{Function, Name, Procedure};
use std::collections::BTreeSet;
use std::rc::Rc;

/// The most events that a [`Pairs`] can be over.
pub const MOST_EVENTS: usize = 128;

/// Why the oracle has no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NoAnswer {
    /// It would take too long.
    TooLarge,
    /// The model or the test has no meaning. A `try` catches this.
    Meaningless(String),
}

pub type Answer<T> = Result<T, NoAnswer>;

pub fn meaningless<T>(why: &str) -> Answer<T> {
    Err(NoAnswer::Meaningless(why.to_owned()))
}

pub type Events = BTreeSet<usize>;

/// A set of pairs of events: for each event, one bit for each successor.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pairs(Rc<[u128]>);

impl Pairs {
    pub fn of(events: usize, has: impl Fn(usize, usize) -> bool) -> Self {
        let row = |a| (0..events).rev().fold(0, |row, b| row << 1 | u128::from(has(a, b)));
        Self((0..events).map(row).collect())
    }

    pub fn events(&self) -> usize {
        self.0.len()
    }

    pub fn has(&self, a: usize, b: usize) -> bool {
        self.0[a] >> b & 1 == 1
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        let all = 0..self.events();
        all.clone()
            .flat_map(move |a| all.clone().map(move |b| (a, b)))
            .filter(|p| self.has(p.0, p.1))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&row| row == 0)
    }

    pub fn is_irreflexive(&self) -> bool {
        (0..self.events()).all(|a| !self.has(a, a))
    }

    pub fn then(&self, next: &Pairs) -> Pairs {
        let row = |a| (0..self.events()).filter(|&b| self.has(a, b)).fold(0, |r, b| r | next.0[b]);
        Self((0..self.events()).map(row).collect())
    }

    pub fn closure(&self) -> Pairs {
        let longer = self.then(self);
        let more = Pairs::of(self.events(), |a, b| self.has(a, b) || longer.has(a, b));
        if more == *self { more } else { more.closure() }
    }
}

#[derive(Clone)]
pub enum Value<'s> {
    /// `{}`
    Empty,
    /// `_`
    Universe,
    Events(Rc<Events>),
    Pairs(Pairs),
    /// No two members are equal.
    Set(Vec<Value<'s>>),
    Event(usize),
    Pair(usize, usize),
    Tag(Name),
    Tuple(Vec<Value<'s>>),
    Function(&'s Function, Scope<'s>),
    Primitive(&'s str),
    Procedure(&'s Procedure, Scope<'s>),
}

impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Value::Empty, set) | (set, Value::Empty) => set.is_empty(),
            (Value::Events(a), Value::Events(b)) => a == b,
            (Value::Pairs(a), Value::Pairs(b)) => a == b,
            (Value::Set(a), Value::Set(b)) => a.len() == b.len() && a.iter().all(|a| b.contains(a)),
            (Value::Event(a), Value::Event(b)) => a == b,
            (Value::Pair(a, b), Value::Pair(c, d)) => (a, b) == (c, d),
            (Value::Tag(a), Value::Tag(b)) => a == b,
            (Value::Tuple(a), Value::Tuple(b)) => a == b,
            _ => false,
        }
    }
}

impl<'s> Value<'s> {
    pub fn of_events(events: impl IntoIterator<Item = usize>) -> Self {
        Value::Events(Rc::new(events.into_iter().collect()))
    }

    pub fn of_members(members: impl IntoIterator<Item = Value<'s>>) -> Self {
        let mut set = Vec::new();
        for member in members {
            if !set.contains(&member) {
                set.push(member);
            }
        }
        Value::Set(set)
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Value::Empty => true,
            Value::Events(events) => events.is_empty(),
            Value::Pairs(pairs) => pairs.is_empty(),
            Value::Set(members) => members.is_empty(),
            _ => false,
        }
    }

    pub fn as_pairs(&self, events: usize) -> Answer<Pairs> {
        match *self {
            Value::Pairs(ref pairs) => Ok(pairs.clone()),
            Value::Empty => Ok(Pairs::of(events, |_, _| false)),
            Value::Universe => Ok(Pairs::of(events, |_, _| true)),
            Value::Pair(from, to) => Ok(Pairs::of(events, |a, b| (a, b) == (from, to))),
            _ => meaningless("not a relation"),
        }
    }

    pub fn as_events(&self, events: usize) -> Answer<Rc<Events>> {
        match *self {
            Value::Events(ref set) => Ok(Rc::clone(set)),
            Value::Empty => Ok(Rc::default()),
            Value::Universe => Ok(Rc::new((0..events).collect())),
            Value::Event(event) => Ok(Rc::new([event].into())),
            _ => meaningless("not a set of events"),
        }
    }

    /// A tag stands for the set of itself.
    pub fn members(&self) -> Answer<Vec<Value<'s>>> {
        match self {
            Value::Empty => Ok(Vec::new()),
            Value::Events(events) => Ok(events.iter().map(|&e| Value::Event(e)).collect()),
            Value::Pairs(pairs) => Ok(pairs.iter().map(|(a, b)| Value::Pair(a, b)).collect()),
            Value::Set(members) => Ok(members.clone()),
            Value::Tag(_) => Ok(vec![self.clone()]),
            _ => meaningless("not a set"),
        }
    }

    /// The set of what `keep` accepts, given whether it is in each operand.
    pub fn combine(
        &self,
        other: &Self,
        events: usize,
        keep: fn(bool, bool) -> bool,
    ) -> Answer<Self> {
        Ok(match (self, other) {
            (Value::Pairs(_), _) | (_, Value::Pairs(_)) => {
                let (left, right) = (self.as_pairs(events)?, other.as_pairs(events)?);
                Value::Pairs(Pairs::of(events, |a, b| keep(left.has(a, b), right.has(a, b))))
            }
            (Value::Events(_), _) | (_, Value::Events(_)) => {
                let (left, right) = (self.as_events(events)?, other.as_events(events)?);
                Value::of_events((0..events).filter(|e| keep(left.contains(e), right.contains(e))))
            }
            (Value::Empty | Value::Universe, Value::Empty | Value::Universe) => {
                if keep(!self.is_empty(), !other.is_empty()) {
                    Value::Universe
                } else {
                    Value::Empty
                }
            }
            _ => {
                let (left, right) = (self.members()?, other.members()?);
                let either = left.iter().chain(&right);
                Value::of_members(
                    either.filter(|m| keep(left.contains(m), right.contains(m))).cloned(),
                )
            }
        })
    }

    pub fn is_subset(&self, other: &Self, events: usize) -> Answer<bool> {
        Ok(self.combine(other, events, |a, b| a && !b)?.is_empty())
    }

    /// `self ++ set`
    pub fn added_to(self, set: &Self, events: usize) -> Answer<Self> {
        let alone = match self {
            Value::Universe => return meaningless("`_` in a set"),
            Value::Event(event) => Value::of_events([event]),
            Value::Pair(..) => Value::Pairs(self.as_pairs(events)?),
            member => {
                let mut members = set.members()?;
                if !members.contains(&member) {
                    members.push(member);
                }
                return Ok(Value::Set(members));
            }
        };
        alone.combine(set, events, |a, b| a || b)
    }
}
