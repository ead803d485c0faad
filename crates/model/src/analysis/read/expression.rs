//! Names, functions and control.

use super::value::{Entry, Scope, Value, function, names};
use super::{Failure, Read, Reader};
use crate::analysis::growth::Growth;
use crate::analysis::term::{Base, Terms};
use crate::compile::Primitive;
use cat::{Comparison, Expression, ExpressionKind, If, MatchSet, Name, Pattern, Span};

/// The sets that tests in C have. One that no class is in is empty.
const SETS: &str = "R W M F IW FW A NA RMW annot RLX CON ACQ REL ACQ_REL SC STRONG \
    LK LKR LKW LS LF UL RL RU B BCC PRED NExp SPEC SPURIOUS Rreg Wreg";

/// The other names that they have, of which nothing is assumed.
const OTHER_SETS: &str = "Exp EXEC AMO DATA NDATA no-loc";
const OTHER_RELATIONS: &str = "partial_po depend success tst control iico_data iico_ctrl \
    iico_order rf-reg aligned same-instance same-instr same-static same-low-order-bits instr";

impl<'s> Reader<'s, '_> {
    pub(super) fn evaluate(&mut self, it: &'s Expression, scope: &Scope<'s>) -> Read<Value<'s>> {
        let span = it.span;
        let mut each = |all: &'s [Expression]| -> Read<Vec<Value<'s>>> {
            all.iter().map(|member| self.evaluate(member, scope)).collect()
        };
        Ok(match &it.kind {
            ExpressionKind::EmptyRelation => Value::Relation(Terms::EMPTY),
            ExpressionKind::Universe => Value::Universe,
            ExpressionKind::Name(name) => self.look_up(*name, scope, span)?,
            ExpressionKind::Tag(name) => Value::Tag(*name),
            ExpressionKind::Set(members) if members.is_empty() => Value::Empty,
            ExpressionKind::Set(members) => Value::List(each(members)?),
            ExpressionKind::Tuple(members) => Value::Tuple(each(members)?),
            ExpressionKind::Union(operands) => {
                let operands = each(operands)?;
                operands.into_iter().try_fold(Value::Empty, |all, it| self.union(all, it, span))?
            }
            ExpressionKind::Sequence(operands) => {
                let operands = each(operands)?.into_iter().map(|it| self.relation(it, span));
                let operands = operands.collect::<Read<Vec<_>>>()?;
                Value::Relation(self.terms.sequence(operands))
            }
            ExpressionKind::Unary(operator, operand) => {
                let operand = self.evaluate(operand, scope)?;
                self.unary(*operator, operand, span)?
            }
            ExpressionKind::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(left, scope)?, self.evaluate(right, scope)?);
                self.binary(*operator, left, right, span)?
            }
            ExpressionKind::Apply(callee, argument) => {
                let callee = self.evaluate(callee, scope)?;
                let argument = self.evaluate(argument, scope)?;
                self.apply(callee, argument, span)?
            }
            ExpressionKind::Function(function) => Value::Closure(function, scope.clone()),
            ExpressionKind::Let(bindings, body) => {
                let mut scope = scope.clone();
                scope.bind_lazily(bindings);
                self.evaluate(body, &scope)?
            }
            ExpressionKind::LetRec(bindings, body) => {
                let mut scope = scope.clone();
                self.bind_recursively(bindings, &mut scope, span)?;
                self.evaluate(body, &scope)?
            }
            ExpressionKind::MatchTag(subject, arms, default) => {
                let arm = self.arm(subject, arms, default.as_deref(), scope)?;
                self.evaluate(arm, scope)?
            }
            ExpressionKind::MatchSet(matching) => self.match_set(matching, scope)?,
            ExpressionKind::Try(first, otherwise) => match self.evaluate(first, scope) {
                Err(Failure::Undefined(..)) => self.evaluate(otherwise, scope)?,
                result => result?,
            },
            ExpressionKind::If(choice) => self.choice(choice, scope, span)?,
        })
    }

    pub(super) fn look_up(&mut self, name: Name, scope: &Scope<'s>, span: Span) -> Read<Value<'s>> {
        let Some((entry, own)) = scope.find(name) else {
            let spelling = self.syntax.names.spelling(name);
            return self.predefined(spelling).ok_or(Failure::Undefined(span, name));
        };
        match entry {
            Entry::Known(_, value) => Ok(value.clone()),
            Entry::Functions(bindings) => {
                let function = function(bindings, name).expect("the entry defines it");
                Ok(Value::Closure(function, own.clone()))
            }
            Entry::Lazy(binding, outer, cell) => {
                let value = match cell.get() {
                    Some(value) => value.clone(),
                    None => {
                        let value = self.nested(span, |it| it.evaluate(&binding.value, outer))?;
                        cell.get_or_init(|| value).clone()
                    }
                };
                if let Pattern::One(_) = binding.pattern {
                    return Ok(value);
                }
                let names = names(&binding.pattern);
                let place = names.iter().rposition(|it| *it == Some(name)).expect("it is there");
                Ok(value.members(names.len(), span)?.swap_remove(place))
            }
        }
    }

    fn predefined(&mut self, name: &'s str) -> Option<Value<'s>> {
        let is_in = |list: &str| list.split(' ').any(|it| it == name);
        let is_tag = |tag: &Name| set_of(self.syntax.names.spelling(*tag)) == name;
        let is_attempt = name == "ATTEMPT" && self.terms.universe.has_attempts();
        if is_in(SETS) || is_attempt || self.tags.iter().any(is_tag) {
            return Some(Value::Set(self.terms.test(self.terms.universe.set(name))));
        }
        if let Some(guard) = self.terms.universe.relation(name) {
            return Some(Value::Relation(self.terms.fixed(guard)));
        }
        Some(Value::Relation(match name {
            "rf" => self.terms.link(Base::Rf),
            "rmw" | "amo" => self.terms.link(Base::Rmw),
            "addr" => self.terms.link(Base::Addr),
            "data" => self.terms.link(Base::Data),
            "ctrl" => self.terms.link(Base::Ctrl),
            "branches" => self.terms.link(Base::Branches),
            "casdep" => self.terms.link(Base::Casdep),
            "pco" => {
                let (co, initial) = (self.terms.span(Base::Co.into()), self.terms.universe.initial);
                self.terms.fixed(co.between(initial, !0))
            }
            _ if is_in(OTHER_RELATIONS) => self.terms.opaque(Growth::UNKNOWN),
            _ if is_in(OTHER_SETS) => {
                let unknown = self.terms.opaque(Growth::UNKNOWN);
                return Some(Value::Set(self.terms.range(unknown)));
            }
            _ => return Primitive::named(name).map(|_| Value::Primitive(name)),
        }))
    }

    fn apply(&mut self, callee: Value<'s>, argument: Value<'s>, span: Span) -> Read<Value<'s>> {
        Ok(match (callee, argument) {
            (Value::Closure(function, mut scope), argument) => {
                scope.bind_pattern(&function.parameter, argument, span)?;
                self.nested(span, |this| this.evaluate(&function.body, &scope))?
            }
            (Value::Primitive("domain" | "range"), all @ (Value::Empty | Value::Universe)) => all,
            (Value::Primitive(end @ ("domain" | "range")), argument) => {
                let term = self.relation(argument, span)?;
                let term = if end == "domain" { self.terms.inverse(term) } else { term };
                Value::Set(self.terms.range(term))
            }
            (Value::Primitive("as_transitive"), argument) => {
                self.unary(cat::Unary::Plus, argument, span)?
            }
            (Value::Primitive("different-values"), argument) => {
                let (pairs, unknown) = (self.relation(argument, span)?, Growth::UNKNOWN);
                let differing = self.terms.opaque(unknown);
                Value::Relation(self.terms.meet(pairs, differing))
            }
            (Value::Primitive("tag2events"), Value::Tag(tag)) => {
                let classes = self.terms.universe.set(&set_of(self.syntax.names.spelling(tag)));
                Value::Set(self.terms.test(classes))
            }
            (Value::Primitive("classes-loc"), events) => self.locations(events, span)?,
            (Value::Primitive("linearisations"), argument) => {
                self.linearisations(argument, span)?
            }
            _ => return Err(Failure::Unreadable(span, "a call that needs single events")),
        })
    }

    pub(super) fn arm<T>(
        &mut self,
        subject: &'s Expression,
        arms: &'s [(Name, T)],
        default: Option<&'s T>,
        scope: &Scope<'s>,
    ) -> Read<&'s T> {
        let arm = match self.evaluate(subject, scope)? {
            Value::Tag(tag) => arms.iter().find(|arm| arm.0 == tag).map(|arm| &arm.1).or(default),
            _ => None,
        };
        arm.ok_or(Failure::Unreadable(subject.span, "a match with no case for its subject"))
    }

    fn match_set(&mut self, matching: &'s MatchSet, scope: &Scope<'s>) -> Read<Value<'s>> {
        let mut members = self.evaluate(&matching.set, scope)?.listed(matching.set.span)?;
        let Some(member) = members.pop() else { return self.evaluate(&matching.empty, scope) };
        if matching.before.is_some() {
            return Err(Failure::Unreadable(matching.set.span, "a match on each member of a set"));
        }
        let mut scope = scope.clone();
        scope.bind(matching.member, member);
        scope.bind(matching.rest, Value::List(members));
        self.evaluate(&matching.otherwise, &scope)
    }

    fn choice(&mut self, choice: &'s If, scope: &Scope<'s>, span: Span) -> Read<Value<'s>> {
        let sides = (self.evaluate(&choice.left, scope)?, self.evaluate(&choice.right, scope)?);
        let holds = match (choice.comparison, sides) {
            (Comparison::Equal, (Value::Tag(left), Value::Tag(right))) => left == right,
            (Comparison::Equal, (left, right)) if left.is_empty() && right.is_empty() => true,
            (Comparison::Subset, (left, _)) if left.is_empty() => true,
            _ => return Err(Failure::Unreadable(span, "an `if` that depends on the execution")),
        };
        self.evaluate(if holds { &choice.then } else { &choice.otherwise }, scope)
    }
}

/// The name of the set of the events that have a tag.
fn set_of(tag: &str) -> String {
    let mut letters = tag.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
