//! Forks: which way a run goes, and what that says about the values.

use super::{Data, Thread};
use crate::{Binary, Constraint, Term, TermId, Unary, Value};

/// The answers of the current run. Runs go through all lists of answers in depth-first order.
#[derive(Clone, Debug, Default)]
pub(super) struct Choices {
    /// Each answer, and how many there are to choose from.
    answers: Vec<(usize, usize)>,
    used: usize,
}

impl Choices {
    fn answer(&mut self, count: usize) -> usize {
        if self.used == self.answers.len() {
            self.answers.push((0, count));
        }
        self.used += 1;
        self.answers[self.used - 1].0
    }

    /// Prepares the next run, if there is one.
    pub fn advance(&mut self) -> bool {
        self.used = 0;
        while let Some((answer, count)) = self.answers.pop() {
            if answer + 1 < count {
                self.answers.push((answer + 1, count));
                return true;
            }
        }
        false
    }
}

/// That two terms, each the first of those computed alike, are equal or are not.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fact {
    /// A constant is on the right.
    sides: (TermId, TermId),
    equal: bool,
}

impl Thread<'_> {
    /// One of `0..count`, which is not empty. Each gives a path.
    pub fn choose(&mut self, count: usize) -> usize {
        if self.impossible || count == 1 { 0 } else { self.choices.answer(count) }
    }

    /// Whether a value is not 0. Forks unless the path so far decides that.
    pub fn branch(&mut self, condition: Data) -> bool {
        let fact = self.fact(condition.term);
        self.decide(fact).unwrap_or_else(|| {
            let holds = self.choose(2) == 0;
            self.assume(condition, holds);
            holds
        })
    }

    /// Keeps this path only where a value is not 0, or with `false`, where it is.
    pub fn assume(&mut self, condition: Data, holds: bool) {
        let mut fact = self.fact(condition.term);
        fact.equal ^= !holds;
        match self.decide(fact) {
            Some(truth) => self.impossible |= !truth,
            None => {
                self.facts.push(fact);
                let constraint = if holds { Constraint::Holds } else { Constraint::Fails };
                self.path.constraints.push(constraint(condition.term));
            }
        }
    }

    /// Keeps this path only where two values are equal. See [`Constraint::Equal`].
    pub fn assume_equal(&mut self, left: Data, right: Data) {
        let fact = self.comparison(left.term, right.term, true);
        self.impossible |= self.decide(fact) == Some(false);
        if left.term != right.term {
            self.facts.push(fact);
            self.path.constraints.push(Constraint::Equal(left.term, right.term));
        }
    }

    fn comparison(&self, left: TermId, right: TermId, equal: bool) -> Fact {
        let mut sides = [left, right].map(|side| self.terms.first_alike(side));
        sides.sort_by_key(|&side| (self.terms.value(side).is_some(), side));
        Fact { sides: sides.into(), equal }
    }

    /// What it means that a term is not 0.
    fn fact(&mut self, term: TermId) -> Fact {
        let zero = self.terms.integer(0);
        let mut fact = self.comparison(term, zero, false);
        while self.terms.value(fact.sides.1) == Some(Value::Integer(0)) {
            let is_zero = fact.equal;
            fact = match self.terms.get(fact.sides.0) {
                Term::Unary(Unary::Not, inner) => self.comparison(inner, zero, !is_zero),
                Term::Binary(Binary::Equal, a, b) => self.comparison(a, b, !is_zero),
                Term::Binary(Binary::NotEqual, a, b) => self.comparison(a, b, is_zero),
                _ => break,
            };
        }
        fact
    }

    /// Whether a fact is true, where that is plain from the facts so far.
    fn decide(&self, Fact { sides: (left, right), equal }: Fact) -> Option<bool> {
        let constant = |term| self.terms.value(term).is_some();
        if left == right || constant(left) {
            return Some((left == right) == equal);
        }
        self.facts.iter().filter(|known| known.sides.0 == left).find_map(|known| {
            if known.sides.1 == right {
                Some(known.equal == equal)
            } else {
                (known.equal && constant(known.sides.1) && constant(right)).then_some(!equal)
            }
        })
    }
}
