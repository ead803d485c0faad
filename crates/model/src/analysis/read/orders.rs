//! Telling that a `with` chooses the coherence order.
//!
//! A model builds the set of coherence orders with its own functions. They are run here on three
//! locations that have two, one and three orders, all of which they can only pass around and
//! unite. If that gives each way to take one order for each location, the `with` chooses `co`.

use super::value::Value;
use super::{Check, Claim, Failure, Read, Reader};
use crate::analysis::term::{Base, Term, Terms};
use cat::{Consequence, Property, Span};
use std::collections::BTreeSet;

/// How many orders each location has.
const ORDERS: [usize; 3] = [2, 1, 3];

/// One total order of the events of a set at one location.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Token {
    location: usize,
    order: usize,
    events: Term,
    /// What it must agree with.
    known: Term,
}

const OTHER_CHOICE: &str = "a choice of something other than the coherence order";

const OTHER_START: &str =
    "a coherence order that need not start with the initial write, as `co0` does";

impl<'s> Reader<'s, '_> {
    pub(super) fn locations(&mut self, events: Value<'s>, span: Span) -> Read<Value<'s>> {
        Ok(match self.set(events, span)? {
            Terms::EMPTY => Value::Empty,
            set => Value::List((0..ORDERS.len()).map(|it| Value::Location(set, it)).collect()),
        })
    }

    pub(super) fn linearisations(&mut self, argument: Value<'s>, span: Span) -> Read<Value<'s>> {
        let arguments = argument.members(2, span)?;
        let known = self.relation(arguments[1].clone(), span)?;
        match arguments[0] {
            ref none if none.is_empty() => Ok(Value::List(vec![Value::Relation(Terms::EMPTY)])),
            Value::Location(events, location) => {
                let one = |order| Value::Orders([Token { location, order, events, known }].into());
                Ok(Value::List((0..ORDERS[location]).map(one).collect()))
            }
            _ => Err(Failure::Unreadable(span, OTHER_CHOICE)),
        }
    }

    /// What a `with` binds.
    pub(super) fn choose(&mut self, members: Value<'s>, span: Span) -> Read<Value<'s>> {
        let members = members.listed(span)?;
        if let [only @ (Value::Relation(_) | Value::Set(_) | Value::Tag(_))] = &members[..] {
            return Ok(only.clone());
        }
        let universe = &self.terms.universe;
        let ordered = every_combination(&members).and_then(|Token { events, known, .. }| {
            let events = self.terms.guard(events)?.loops();
            (events & !universe.writes == 0 && !self.has_coherence).then_some((events, known))
        });
        let Some((events, known)) = ordered else {
            return Err(Failure::Unreadable(span, OTHER_CHOICE));
        };
        self.has_coherence = true;
        let pairs = universe.relation("loc").expect("it is predefined").between(events, events);
        // Programs have no other executions, so the model must not allow any.
        let starts = pairs.between(universe.initial, !universe.initial);
        let given = self.terms.within(known, &starts);
        let has_starts = |&it: &Term| self.terms.guard(it).is_some_and(|it| starts.is_within(it));
        if !starts.is_empty() && !self.terms.alternatives(given).iter().any(has_starts) {
            return Err(Failure::Unreadable(span, OTHER_START));
        }
        let (co, known) = (self.terms.link(Base::Co), self.terms.plus(known));
        let (co, known) = (self.terms.within(co, &pairs), self.terms.within(known, &pairs));
        // A total order has a pair unless it has the inverse.
        let against = self.terms.optional(co);
        let term = self.terms.sequence([known, against]);
        let claim = Claim { property: Property::Irreflexive, term };
        let consequence = Consequence::Axiom;
        self.checks.push(Check { consequence, claim, negated: false, name: None, span });
        Ok(Value::Relation(co))
    }
}

/// One of the tokens, if the members are all unions of one order for each location.
fn every_combination(members: &[Value]) -> Option<Token> {
    let unions = members.iter().map(|member| match member {
        Value::Orders(tokens) => Some(tokens),
        _ => None,
    });
    let unions = unions.collect::<Option<BTreeSet<_>>>()?;
    let first = *unions.first()?.first()?;
    let is_whole = |union: &&BTreeSet<Token>| {
        union.iter().map(|token| token.location).eq(0..ORDERS.len())
            && union.iter().all(|token| (token.events, token.known) == (first.events, first.known))
    };
    (unions.len() == ORDERS.iter().product::<usize>() && unions.iter().all(is_whole))
        .then_some(first)
}
