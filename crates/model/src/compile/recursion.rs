//! `let rec`.
//!
//! herd7 starts from empty values, evaluates the bindings in turn, each seeing the newest values,
//! and stops when a round adds nothing. Known values are iterated in just that way, which matters
//! where a definition is not monotone. Symbolic ones become a fixpoint of the circuit.

use super::scope::{Definition, Form, Scope, functions};
use super::value::{Kind, Value};
use super::{Compiler, Evaluated, Failure, Purpose};
use crate::circuit::Wire;
use cat::{Binding, Expression, ExpressionKind, Name, Pattern, Span, Test, Unary};
use graph::{EventSet, Relation};

/// A monotone recursion over `n` events seldom needs more than `n` rounds.
const MOST_ROUNDS: usize = 10_000;

/// One name of a `let rec` that is not a function.
struct Unknown<'s> {
    name: Option<Name>,
    value: Value<'s>,
    definition: Option<Definition<'s>>,
}

/// A `let rec` while it is solved.
struct System<'s> {
    outer: Scope<'s>,
    bindings: &'s [Binding],
    unknowns: Vec<Unknown<'s>>,
}

impl<'s> Compiler<'s> {
    /// Adds the bindings to the scope. Says whether the test after `when` held in every round.
    pub(super) fn bind_recursively(
        &mut self,
        scope: &mut Scope<'s>,
        bindings: &'s [Binding],
        when: Option<&'s Test>,
        span: Span,
    ) -> Result<bool, Failure> {
        if let ([Binding { pattern: Pattern::One(Some(name)), value }], None) = (bindings, when)
            && is_closure(value, *name)
        {
            let definition =
                Definition { expression: value, scope: scope.clone(), form: Form::Closure(*name) };
            self.define(scope, Some(*name), Some(definition), None);
            return Ok(true);
        }
        let names = values(bindings).flat_map(|binding| names(&binding.pattern));
        let unknowns = names.map(|&name| Unknown { name, value: Value::Empty, definition: None });
        let mut system = System { outer: scope.clone(), bindings, unknowns: unknowns.collect() };
        let held = system.unknowns.is_empty()
            || self.purpose == Purpose::Declare
            || self.iterate(&mut system, when, span)?;
        *scope = self.scope_of(&system);
        Ok(held)
    }

    fn scope_of(&mut self, system: &System<'s>) -> Scope<'s> {
        let mut scope = system.outer.clone();
        for Unknown { name, value, definition } in &system.unknowns {
            self.define(&mut scope, *name, definition.clone(), Some(value.clone()));
        }
        if functions(system.bindings).next().is_some() {
            self.bind_functions(&mut scope, system.bindings);
        }
        scope
    }

    fn iterate(
        &mut self,
        system: &mut System<'s>,
        when: Option<&'s Test>,
        span: Span,
    ) -> Result<bool, Failure> {
        let mut symbolic_rounds = 0;
        for _ in 0..MOST_ROUNDS {
            let before: Vec<Value> =
                system.unknowns.iter().map(|unknown| unknown.value.clone()).collect();
            self.round(system)?;
            if let Some(test) = when {
                let scope = self.scope_of(system);
                if !self.ask(test, &scope)?.map_err(|_| Failure::Stuck)? {
                    return Ok(false);
                }
            }
            if symbolic_rounds > 0
                || system.unknowns.iter().any(|unknown| unknown.value.is_symbolic())
            {
                // These rounds only find out which unknowns are sets, and which are relations.
                symbolic_rounds += 1;
                let is_sorted = |unknown: &Unknown| unknown.value.kind() != Kind::Any;
                match when {
                    None if system.unknowns.iter().all(is_sorted) => {
                        return self.solve(system, span).map(|()| true);
                    }
                    None if symbolic_rounds <= system.unknowns.len() => continue,
                    _ => return Err(Failure::Stuck),
                }
            }
            let mut stable = true;
            for (old, new) in before.into_iter().zip(&system.unknowns) {
                if !new.value.kind().is_set() {
                    return Err(Failure::mismatch(
                        span,
                        "a recursion over sets, relations or functions",
                        &new.value,
                    ));
                }
                stable = stable && self.is_subset(new.value.clone(), old, span, span)?;
            }
            if stable {
                return Ok(true);
            }
        }
        Err(Failure::endless(span, &format!("it still grows after {MOST_ROUNDS} rounds")))
    }

    fn round(&mut self, system: &mut System<'s>) -> Result<(), Failure> {
        let mut place = 0;
        for binding in values(system.bindings) {
            let scope = self.scope_of(system);
            for value in self.values_of(binding, &scope)? {
                let explained =
                    self.purpose == Purpose::Inspect && matches!(binding.pattern, Pattern::One(_));
                let definition = || Definition {
                    expression: &binding.value,
                    scope: scope.clone(),
                    form: Form::Whole,
                };
                // The round in which a pair first came explains it best, and each holds the one before.
                system.unknowns[place].definition = explained.then(definition);
                system.unknowns[place].value = value;
                place += 1;
            }
        }
        Ok(())
    }

    /// One value for each name of the binding.
    fn values_of(
        &mut self,
        binding: &'s Binding,
        scope: &Scope<'s>,
    ) -> Result<Vec<Value<'s>>, Failure> {
        let value = self.evaluate(&binding.value, scope)?;
        match &binding.pattern {
            Pattern::One(_) => Ok(vec![value]),
            Pattern::Tuple(names) => {
                Ok(self.members(value, names.len(), binding.value.span)?.to_vec())
            }
        }
    }

    fn solve(&mut self, system: &mut System<'s>, span: Span) -> Result<(), Failure> {
        let mut variables = Vec::new();
        let count = self.builder.events();
        let all = &EventSet::all(count);
        for unknown in &mut system.unknowns {
            let kind = unknown.value.kind();
            let variable = match kind {
                Kind::Events => self.builder.variable(Relation::identity(count, all)),
                Kind::Relation => self.builder.variable(Relation::product(count, all, all)),
                _ => return Err(Failure::Stuck),
            };
            unknown.value = self.of_kind(kind, Wire::Open(variable));
            variables.push((variable, kind));
        }
        let scope = self.scope_of(system);
        let mut equations = Vec::new();
        for binding in values(system.bindings) {
            for value in self.values_of(binding, &scope)? {
                let (variable, kind) = variables[equations.len()];
                let body = match kind {
                    Kind::Events => self.identity_on(value, span)?,
                    _ => self.relation(value, span)?,
                };
                equations.push((variable, self.builder.node(&body)));
            }
        }
        let solved = self.builder.solve(equations).ok_or(Failure::Stuck)?;
        for (unknown, wire) in system.unknowns.iter_mut().zip(solved) {
            unknown.value = self.of_kind(unknown.value.kind(), wire);
        }
        Ok(())
    }

    fn of_kind(&self, kind: Kind, wire: Wire) -> Value<'s> {
        if kind == Kind::Events { self.events_of(wire) } else { Value::Relation(wire) }
    }

    /// The value of `let rec name = … | name ; name`.
    pub(super) fn closure_of_generators(
        &mut self,
        union: &'s Expression,
        name: Name,
        scope: &Scope<'s>,
    ) -> Evaluated<'s> {
        match self.union(generators(union, name), scope)? {
            Value::Classes(pairs) => Ok(Value::Classes(pairs.closure().into())),
            value => self.unary(Unary::Plus, value, union.span),
        }
    }
}

fn values(bindings: &[Binding]) -> impl Iterator<Item = &Binding> {
    bindings.iter().filter(|binding| !matches!(binding.value.kind, ExpressionKind::Function(_)))
}

fn names(pattern: &Pattern) -> &[Option<Name>] {
    match pattern {
        Pattern::One(name) => std::slice::from_ref(name),
        Pattern::Tuple(names) => names,
    }
}

fn operands(expression: &Expression) -> &[Expression] {
    match &expression.kind {
        ExpressionKind::Union(operands) => operands,
        _ => &[],
    }
}

/// The operands of a union other than `name ; name`.
pub(super) fn generators(
    union: &Expression,
    name: Name,
) -> impl Iterator<Item = &Expression> + Clone {
    let is_name =
        move |e: &Expression| matches!(e.kind, ExpressionKind::Name(other) if other == name);
    operands(union).iter().filter(move |operand| {
        !matches!(&operand.kind, ExpressionKind::Sequence(links) if links.len() == 2 && links.iter().all(is_name))
    })
}

/// Whether `let rec name = expression` is the usual way to write a transitive closure.
fn is_closure(expression: &Expression, name: Name) -> bool {
    let mut generators = generators(expression, name);
    generators.clone().count() < operands(expression).len()
        && generators.all(|e| plainly_lacks(e, name))
}

fn plainly_lacks(expression: &Expression, name: Name) -> bool {
    match &expression.kind {
        ExpressionKind::EmptyRelation | ExpressionKind::Universe | ExpressionKind::Tag(_) => true,
        ExpressionKind::Name(other) => *other != name,
        ExpressionKind::Set(parts)
        | ExpressionKind::Tuple(parts)
        | ExpressionKind::Union(parts)
        | ExpressionKind::Sequence(parts) => parts.iter().all(|part| plainly_lacks(part, name)),
        ExpressionKind::Unary(_, operand) => plainly_lacks(operand, name),
        ExpressionKind::Binary(_, a, b) | ExpressionKind::Apply(a, b) => {
            plainly_lacks(a, name) && plainly_lacks(b, name)
        }
        _ => false,
    }
}
