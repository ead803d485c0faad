//! The arguments of predicates: micro-ops, numbers, nodes and edges.

use super::expand::{Expander, Meaning};
use crate::formula::{EdgeTerm, Field, Formula, NodeTerm, Number, Trait, Variable};
use crate::tokens::{Class, Parsed};
use smallvec::smallvec;
use std::cmp::Ordering;

impl Number {
    pub(super) fn constant(constant: u32) -> Number {
        Number { constant: constant.into(), ..Number::default() }
    }

    pub(super) fn variable(variable: Variable) -> Number {
        Number { constant: 0, parts: smallvec![(variable, None)] }
    }

    pub(super) fn field(variable: Variable, field: Field) -> Number {
        Number { constant: 0, parts: smallvec![(variable, Some(field))] }
    }

    pub(super) fn plus(mut self, other: Number) -> Number {
        self.constant = self.constant.saturating_add(other.constant);
        self.parts.extend(other.parts);
        self
    }

    pub(super) fn compares(self, order: Ordering, other: Number) -> Formula {
        Formula::Trait(Trait::Compare(order, Box::new([self, other])))
    }

    pub(super) fn equals(self, other: Number) -> Formula {
        self.compares(Ordering::Equal, other)
    }
}

impl Expander<'_> {
    /// `what` is how a message calls an unknown name.
    fn summand(&mut self, what: &str) -> Parsed<Meaning> {
        let meaning = if self.cursor.has(Class::Number) {
            Meaning::Number(Number::constant(self.cursor.number("a number")?))
        } else if self.cursor.eat("CoreOf") {
            Meaning::Number(Number::field(self.microop()?, Field::Core))
        } else {
            self.name(what)?
        };
        if let Meaning::Number(number) = &meaning {
            self.names_core |= number.parts.contains(&(Variable(0), None));
            self.grow(number.parts.len())?;
        }
        Ok(meaning)
    }

    fn name(&mut self, what: &str) -> Parsed<Meaning> {
        let name = self.cursor.take(Class::Word, &format!("a {what}"))?;
        let bound = self.scope.iter().rfind(|it| it.0 == name).map(|it| it.1.clone());
        let stage =
            || self.stages.get(name).map(|it| Meaning::Number(Number::constant(it.0.into())));
        let open = || {
            let is_open =
                |all: &std::collections::HashSet<_>| what == "variable" || all.contains(name);
            self.bindable.as_ref().is_some_and(is_open).then_some(Meaning::Open)
        };
        bound.or_else(stage).or_else(open).map_or_else(|| self.unknown(what, name), Ok)
    }

    pub(super) fn term(&mut self, what: &str) -> Parsed<Meaning> {
        let mut summands = self.list("+", |this| this.summand(what))?;
        if summands.len() == 1 {
            return Ok(summands.remove(0));
        }
        let add = |sum: Number, it| self.as_number(it).map(|it| sum.plus(it));
        summands.into_iter().try_fold(Number::default(), add).map(Meaning::Number)
    }

    fn as_number(&self, meaning: Meaning) -> Parsed<Number> {
        match meaning {
            Meaning::Number(number) => Ok(number),
            Meaning::Open => Ok(Number::variable(Variable(0))),
            Meaning::Microop(_) => self.cursor.error("expected a number, found a micro-op"),
        }
    }

    pub(super) fn number(&mut self, what: &str) -> Parsed<Number> {
        let meaning = self.term(what)?;
        self.as_number(meaning)
    }

    pub(super) fn microop(&mut self) -> Parsed<Variable> {
        match self.name("variable")? {
            Meaning::Microop(variable) => Ok(variable),
            Meaning::Open => Ok(Variable(0)),
            Meaning::Number(_) => self.cursor.error("expected a micro-op, found a number"),
        }
    }

    fn stage(&mut self) -> Parsed<Number> {
        let stage = self.number("stage")?;
        if stage.parts.is_empty() && !self.numbers.contains(&stage.constant) {
            return self.unknown("stage", &stage.constant.to_string());
        }
        Ok(stage)
    }

    pub(super) fn node(&mut self) -> Parsed<NodeTerm> {
        self.cursor.expect("(")?;
        let microop = self.microop()?;
        self.cursor.expect(",")?;
        let names_core = self.cursor.eat("(");
        let core = if names_core {
            let core = self.number("variable")?;
            self.cursor.expect(",").map(|()| core)?
        } else {
            Number::field(microop, Field::Core)
        };
        let (stage, line) = (self.stage()?, self.cursor.line);
        (0..=u8::from(names_core)).try_for_each(|_| self.cursor.expect(")"))?;
        Ok(NodeTerm { microop, core, stage, file: self.cursor.file.into(), line })
    }

    pub(super) fn edge(&mut self) -> Parsed<EdgeTerm> {
        self.cursor.expect("(")?;
        let from = self.node()?;
        self.cursor.expect(",")?;
        let (to, mut label) = (self.node()?, "");
        if self.cursor.eat(",") {
            label = self.cursor.take(Class::Quoted, "a label, in quotes")?;
            if self.cursor.eat(",") {
                self.cursor.take(Class::Quoted, "a colour, in quotes")?;
            }
        }
        self.cursor.expect(")").map(|()| EdgeTerm { from, to, label: label.into() })
    }
}
