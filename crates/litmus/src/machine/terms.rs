//! Building terms, with constants folded.
//!
//! Operations on unknown operands are simplified only where herd7 does it (`x+0`, `x|0`, `x^x`,
//! `x==x`, `x!=x`), since that decides which candidates with a cycle of values have a solution.
//! For the same reason `x` must be one term there, not two that were computed alike.

use crate::{Binary, Term, TermId, Unary, Undefined, Value};
use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub(super) struct Terms {
    pub list: Vec<Term>,
    /// For each term, the first one that is computed alike.
    first_alike: Vec<TermId>,
    /// Those first terms, by their operation on first terms.
    shapes: FxHashMap<Term, TermId>,
}

impl Terms {
    pub fn get(&self, id: TermId) -> Term {
        self.list[id.0 as usize]
    }

    /// Two terms with the same result here have the same value.
    pub fn first_alike(&self, id: TermId) -> TermId {
        self.first_alike[id.0 as usize]
    }

    pub fn value(&self, id: TermId) -> Option<Value> {
        if let Term::Constant(value) = self.get(id) { Some(value) } else { None }
    }

    /// Adds a term as it is. Equal constants are one term.
    pub fn push(&mut self, term: Term) -> TermId {
        let first = |id| self.first_alike(id);
        let shape = match term {
            Term::Constant(_) | Term::Read(_) => term,
            Term::Unary(operation, a) => Term::Unary(operation, first(a)),
            Term::Binary(operation, a, b) => Term::Binary(operation, first(a), first(b)),
            Term::Select(a, b, c) => Term::Select(first(a), first(b), first(c)),
        };
        let id = TermId(self.list.len() as u32);
        let first = *self.shapes.entry(shape).or_insert(id);
        if first != id && matches!(term, Term::Constant(_)) {
            return first;
        }
        self.list.push(term);
        self.first_alike.push(first);
        id
    }

    pub fn integer(&mut self, number: i64) -> TermId {
        self.push(Term::Constant(Value::Integer(number)))
    }

    pub fn unary(&mut self, operation: Unary, operand: TermId) -> Result<TermId, Undefined> {
        Ok(match self.value(operand) {
            Some(value) => self.push(Term::Constant(operation.apply(value)?)),
            None => self.push(Term::Unary(operation, operand)),
        })
    }

    pub fn binary(&mut self, operation: Binary, a: TermId, b: TermId) -> Result<TermId, Undefined> {
        const ZERO: Option<Value> = Some(Value::Integer(0));
        Ok(match (operation, self.value(a), self.value(b)) {
            (_, Some(a), Some(b)) => self.push(Term::Constant(operation.apply(a, b)?)),
            (Binary::Add | Binary::Or, ZERO, _) => b,
            (Binary::Add | Binary::Or, _, ZERO) => a,
            (Binary::Xor | Binary::NotEqual, ..) if a == b => self.integer(0),
            (Binary::Equal, ..) if a == b => self.integer(1),
            _ => self.push(Term::Binary(operation, a, b)),
        })
    }

    pub fn select(&mut self, condition: TermId, then: TermId, otherwise: TermId) -> TermId {
        match self.value(condition) {
            Some(Value::Integer(0)) => otherwise,
            Some(_) => then,
            None => self.push(Term::Select(condition, then, otherwise)),
        }
    }

    /// An address that is not constant, as a term and a number of bytes after it.
    pub fn base_and_offset(&self, mut id: TermId) -> (TermId, i64) {
        let mut offset = 0i64;
        loop {
            match self.get(id) {
                Term::Unary(Unary::Wrap, inner) => id = inner,
                Term::Binary(Binary::Add, base, bytes) => match self.value(bytes) {
                    Some(Value::Integer(bytes)) => {
                        (id, offset) = (base, offset.wrapping_add(bytes))
                    }
                    _ => return (id, offset),
                },
                _ => return (id, offset),
            }
        }
    }
}
