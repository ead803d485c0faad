//! What an expression means in one candidate.

use super::candidates::Candidate;
use super::value::{Answer, NoAnswer, Pairs, Value, meaningless};
use cat::{
    Binary, Binding, Comparison, Expression, ExpressionKind as Kind, Function, MatchSet, Name,
    Pattern, Property, Syntax, Test, Unary,
};
use std::cell::{Cell, OnceCell};
use std::rc::Rc;

const PRIMITIVES: [&str; 7] =
    ["domain", "range", "linearisations", "classes-loc", "classes", "different-values", "fail"];

/// Sets are lists, so larger ones cost too much.
const MOST_MEMBERS: usize = 150;

/// How deep calls may nest, so that a recursion that does not end stays within the stack.
const DEEPEST: usize = 400;

/// The names in force, the newest first.
#[derive(Clone, Default)]
pub struct Scope<'s>(Option<Rc<(Meaning<'s>, Scope<'s>)>>);

enum Meaning<'s> {
    Known(Name, Value<'s>),
    /// A `let`, or the member at this place of a tuple that it gives, once that has been asked for.
    Lazy(Name, &'s Expression, Scope<'s>, Option<usize>, OnceCell<Value<'s>>),
    /// The functions among these bindings, which see each other.
    Functions(&'s [Binding]),
}

impl<'s> Scope<'s> {
    fn and(&self, meaning: Meaning<'s>) -> Self {
        Scope(Some(Rc::new((meaning, self.clone()))))
    }

    pub fn with(&self, name: Option<Name>, value: Value<'s>) -> Self {
        name.map_or_else(|| self.clone(), |name| self.and(Meaning::Known(name, value)))
    }

    pub fn with_pattern(&self, pattern: &Pattern, value: Value<'s>) -> Answer<Self> {
        match (pattern, value) {
            (Pattern::One(name), value) => Ok(self.with(*name, value)),
            (Pattern::Tuple(names), value) => match parts(value) {
                parts if parts.len() != names.len() => meaningless("a tuple of another length"),
                parts => Ok(names.iter().zip(parts).fold(self.clone(), |s, (n, v)| s.with(*n, v))),
            },
        }
    }

    pub fn with_lazy(&self, bindings: &'s [Binding]) -> Self {
        let mut scope = self.clone();
        for Binding { pattern, value } in bindings.iter().rev() {
            for (place, name) in names(pattern).iter().enumerate() {
                let place = matches!(pattern, Pattern::Tuple(_)).then_some(place);
                if let Some(name) = *name {
                    scope =
                        scope.and(Meaning::Lazy(name, value, self.clone(), place, OnceCell::new()));
                }
            }
        }
        scope
    }
}

fn names(pattern: &Pattern) -> &[Option<Name>] {
    match pattern {
        Pattern::One(name) => std::slice::from_ref(name),
        Pattern::Tuple(names) => names,
    }
}

fn parts(value: Value<'_>) -> Vec<Value<'_>> {
    match value {
        Value::Tuple(parts) => parts,
        Value::Pair(a, b) => vec![Value::Event(a), Value::Event(b)],
        other => vec![other],
    }
}

/// How much more work may be done.
pub struct Fuel(pub Cell<usize>);

impl Fuel {
    pub fn burn(&self, work: usize) -> Answer<()> {
        self.0.set(self.0.get().checked_sub(work).ok_or(NoAnswer::TooLarge)?);
        Ok(())
    }
}

pub struct Interpreter<'a, 's> {
    pub syntax: &'s Syntax,
    pub candidate: &'a Candidate<'a>,
    pub fuel: &'a Fuel,
    /// How many calls are under way.
    pub depth: Cell<usize>,
}

impl<'s> Interpreter<'_, 's> {
    pub fn look_up(&self, name: Name, scope: &Scope<'s>) -> Answer<Value<'s>> {
        let mut scope = scope;
        while let Some((meaning, outer)) = scope.0.as_deref() {
            match meaning {
                Meaning::Known(own, value) if *own == name => return Ok(value.clone()),
                Meaning::Lazy(own, expression, scope, place, cell) if *own == name => {
                    let Some(value) = cell.get() else {
                        let whole = self.evaluate(expression, scope)?;
                        let value = match place {
                            Some(place) => parts(whole).into_iter().nth(*place),
                            None => Some(whole),
                        };
                        let Some(value) = value else { return meaningless("a short tuple") };
                        return Ok(cell.get_or_init(|| value).clone());
                    };
                    return Ok(value.clone());
                }
                Meaning::Functions(bindings) => {
                    for binding in bindings.iter().filter(|b| names(&b.pattern) == [Some(name)]) {
                        if let Kind::Function(function) = &binding.value.kind {
                            return Ok(Value::Function(function, scope.clone()));
                        }
                    }
                }
                _ => {}
            }
            scope = outer;
        }
        match self.syntax.names.spelling(name) {
            name if PRIMITIVES.contains(&name) => Ok(Value::Primitive(name)),
            name => self.candidate.given(name).map_or_else(|| meaningless(name), Ok),
        }
    }

    pub fn pairs(&self, expression: &'s Expression, scope: &Scope<'s>) -> Answer<Pairs> {
        self.evaluate(expression, scope)?.as_pairs(self.candidate.count())
    }

    pub fn evaluate(&self, expression: &'s Expression, scope: &Scope<'s>) -> Answer<Value<'s>> {
        let (count, of) = (self.candidate.count(), |e| self.evaluate(e, scope));
        self.fuel.burn(1 + count * count / 200)?;
        let value = match &expression.kind {
            Kind::EmptyRelation => Value::Pairs(Pairs::of(count, |_, _| false)),
            Kind::Universe => Value::Universe,
            Kind::Name(name) => self.look_up(*name, scope)?,
            Kind::Tag(name) => Value::Tag(*name),
            Kind::Set(members) => {
                members.iter().try_fold(Value::Empty, |set, e| of(e)?.added_to(&set, count))?
            }
            Kind::Tuple(parts) => Value::Tuple(parts.iter().map(of).collect::<Answer<_>>()?),
            Kind::Union(operands) => {
                operands.iter().try_fold(Value::Empty, |all, e| match (all, of(e)?) {
                    (Value::Universe, _) | (_, Value::Universe) => Ok(Value::Universe),
                    (all, more) => all.combine(&more, count, |a, b| a || b),
                })?
            }
            Kind::Sequence(operands) => {
                let then = |path: Pairs, e| Ok(path.then(&self.pairs(e, scope)?));
                Value::Pairs(operands.iter().try_fold(Pairs::of(count, |a, b| a == b), then)?)
            }
            Kind::Unary(operator, operand) => self.unary(*operator, of(operand)?)?,
            Kind::Binary(operator, left, right) => self.binary(*operator, of(left)?, of(right)?)?,
            Kind::Apply(function, argument) => match (of(function)?, of(argument)?) {
                (Value::Function(function, scope), argument) => {
                    self.call(function, &scope, argument)?
                }
                (Value::Primitive(name), argument) => self.primitive(name, argument)?,
                _ => return meaningless("not a function"),
            },
            Kind::Function(function) => Value::Function(function, scope.clone()),
            Kind::Let(bindings, body) => self.evaluate(body, &scope.with_lazy(bindings))?,
            Kind::LetRec(bindings, body) => {
                self.evaluate(body, &self.recursion(bindings, None, scope)?.0)?
            }
            Kind::MatchTag(subject, arms, default) => {
                of(self.arm(subject, arms, default.as_deref(), scope)?)?
            }
            Kind::MatchSet(matching) => self.take_apart(matching, scope)?,
            Kind::Try(first, otherwise) => match of(first) {
                Err(NoAnswer::Meaningless(_)) => of(otherwise)?,
                result => result?,
            },
            Kind::If(choice) => {
                let holds =
                    self.compare(choice.comparison, of(&choice.left)?, of(&choice.right)?)?;
                of(if holds { &choice.then } else { &choice.otherwise })?
            }
        };
        match &value {
            Value::Set(members) if members.len() > MOST_MEMBERS => Err(NoAnswer::TooLarge),
            Value::Set(members) => self.fuel.burn(members.len() / 8).map(|()| value),
            _ => Ok(value),
        }
    }

    fn call(
        &self,
        function: &'s Function,
        scope: &Scope<'s>,
        argument: Value<'s>,
    ) -> Answer<Value<'s>> {
        let (scope, depth) = (scope.with_pattern(&function.parameter, argument)?, self.depth.get());
        if depth == DEEPEST {
            return Err(NoAnswer::TooLarge);
        }
        self.depth.set(depth + 1);
        let value = self.evaluate(&function.body, &scope);
        self.depth.set(depth);
        value
    }

    fn unary(&self, operator: Unary, operand: Value<'s>) -> Answer<Value<'s>> {
        let count = self.candidate.count();
        let optional = |pairs: Pairs| Pairs::of(count, |a, b| a == b || pairs.has(a, b));
        Ok(Value::Pairs(match operator {
            Unary::Complement => return Value::Universe.combine(&operand, count, |_, b| !b),
            Unary::Identity => {
                let events = operand.as_events(count)?;
                Pairs::of(count, |a, b| a == b && events.contains(&a))
            }
            Unary::Inverse => {
                let pairs = operand.as_pairs(count)?;
                Pairs::of(count, |a, b| pairs.has(b, a))
            }
            Unary::Plus => operand.as_pairs(count)?.closure(),
            Unary::Star => optional(operand.as_pairs(count)?.closure()),
            Unary::Optional => optional(operand.as_pairs(count)?),
        }))
    }

    fn binary(&self, operator: Binary, left: Value<'s>, right: Value<'s>) -> Answer<Value<'s>> {
        let count = self.candidate.count();
        match operator {
            Binary::Intersection => left.combine(&right, count, |a, b| a && b),
            Binary::Difference => left.combine(&right, count, |a, b| a && !b),
            Binary::Insert => left.added_to(&right, count),
            Binary::Product => {
                let (from, to) = (left.as_events(count)?, right.as_events(count)?);
                Ok(Value::Pairs(Pairs::of(count, |a, b| from.contains(&a) && to.contains(&b))))
            }
        }
    }

    fn compare(&self, comparison: Comparison, left: Value<'s>, right: Value<'s>) -> Answer<bool> {
        match (comparison, &left, &right) {
            (_, Value::Universe, _) | (_, _, Value::Universe) => meaningless("`_` in a comparison"),
            (Comparison::Equal, ..) => Ok(left == right),
            (Comparison::Subset, ..) => left.is_subset(&right, self.candidate.count()),
            (Comparison::Member, ..) => Ok(right.members()?.contains(&left)),
        }
    }

    pub fn arm<T>(
        &self,
        subject: &'s Expression,
        arms: &'s [(Name, T)],
        default: Option<&'s T>,
        scope: &Scope<'s>,
    ) -> Answer<&'s T> {
        let tag = self.evaluate(subject, scope)?;
        let arm = arms.iter().find(|arm| tag == Value::Tag(arm.0)).map(|arm| &arm.1);
        arm.or(default).map_or_else(|| meaningless("no case for a tag"), Ok)
    }

    fn take_apart(&self, matching: &'s MatchSet, scope: &Scope<'s>) -> Answer<Value<'s>> {
        let (set, count) = (self.evaluate(&matching.set, scope)?, self.candidate.count());
        let Some(member) = set.members()?.pop() else {
            return self.evaluate(&matching.empty, scope);
        };
        let rest = match &set {
            Value::Set(members) => Value::Set(members[..members.len() - 1].to_vec()),
            _ => {
                set.combine(&member.clone().added_to(&Value::Empty, count)?, count, |a, b| a && !b)?
            }
        };
        let scope = scope.with(matching.before.flatten(), Value::Empty);
        let scope = scope.with(matching.member, member).with(matching.rest, rest);
        self.evaluate(&matching.otherwise, &scope)
    }

    fn primitive(&self, name: &str, argument: Value<'s>) -> Answer<Value<'s>> {
        let (candidate, count) = (self.candidate, self.candidate.count());
        let classes = |same: Pairs| {
            let class = |a| Value::of_events((0..count).filter(|&b| same.has(a, b)));
            Value::of_members((0..count).map(class).filter(|class| !class.is_empty()))
        };
        Ok(match (name, &parts(argument.clone())[..]) {
            ("domain", _) => Value::of_events(argument.as_pairs(count)?.iter().map(|pair| pair.0)),
            ("range", _) => Value::of_events(argument.as_pairs(count)?.iter().map(|pair| pair.1)),
            ("different-values", _) => {
                let pairs = argument.as_pairs(count)?;
                Value::Pairs(Pairs::of(count, |a, b| {
                    pairs.has(a, b) && !candidate.same_value(a, b)
                }))
            }
            ("classes-loc", _) => {
                let events = argument.as_events(count)?;
                let both = |a, b| events.contains(&a) && events.contains(&b);
                classes(Pairs::of(count, |a, b| both(a, b) && candidate.same_location(a, b)))
            }
            ("classes", _) => {
                let pairs = argument.as_pairs(count)?;
                classes(Pairs::of(count, |a, b| pairs.has(a, b) || pairs.has(b, a)).closure())
            }
            ("linearisations", [events, base]) => {
                let events = Vec::from_iter(events.as_events(count)?.iter().copied());
                let mut orders = Vec::new();
                self.orders(&events, &base.as_pairs(count)?.closure(), &[], &mut orders)?;
                Value::Set(orders)
            }
            _ => return meaningless(name),
        })
    }

    /// Adds the orders that start with `start` and go on with `left`, but never against `base`.
    fn orders(
        &self,
        left: &[usize],
        base: &Pairs,
        start: &[usize],
        orders: &mut Vec<Value<'s>>,
    ) -> Answer<()> {
        self.fuel.burn(4)?;
        if left.is_empty() {
            let place = |event| start.iter().position(|&other| other == event);
            let before = |a, b| place(a).is_some() && place(a) < place(b);
            orders.push(Value::Pairs(Pairs::of(base.events(), before)));
        }
        for &next in left.iter().filter(|&&next| left.iter().all(|&other| !base.has(other, next))) {
            let left = Vec::from_iter(left.iter().copied().filter(|&other| other != next));
            self.orders(&left, base, &[start, &[next]].concat(), orders)?;
        }
        Ok(())
    }

    /// Whether a test holds, and its subject; a set of events is given as its identity.
    pub fn test(&self, test: &'s Test, scope: &Scope<'s>) -> Answer<(bool, Pairs)> {
        let subject = match self.evaluate(&test.subject, scope)? {
            set @ Value::Events(_) => self.unary(Unary::Identity, set)?,
            other => other,
        };
        let subject = subject.as_pairs(self.candidate.count())?;
        let holds = match test.property {
            Property::Acyclic => subject.closure().is_irreflexive(),
            Property::Irreflexive => subject.is_irreflexive(),
            Property::Empty => subject.is_empty(),
        };
        Ok((holds != test.negated, subject))
    }

    /// The scope after a `let rec`, and whether `when` held after every round. Each binding sees
    /// the newest values, and the last round is the first that adds nothing.
    pub fn recursion(
        &self,
        bindings: &'s [Binding],
        when: Option<&'s Test>,
        outer: &Scope<'s>,
    ) -> Answer<(Scope<'s>, bool)> {
        let unknowns = bindings.iter().filter(|b| !matches!(b.value.kind, Kind::Function(_)));
        let unknowns = Vec::from_iter(unknowns);
        let mut values = vec![Value::Empty; unknowns.len()];
        let scope = |values: &[Value<'s>]| {
            let bind = |scope: Scope<'s>, (binding, value): (&&Binding, &Value<'s>)| {
                scope.with_pattern(&binding.pattern, value.clone())
            };
            let scope = unknowns.iter().zip(values).try_fold(outer.clone(), bind)?;
            Ok(scope.and(Meaning::Functions(bindings)))
        };
        let mut grown = !unknowns.is_empty();
        while std::mem::take(&mut grown) {
            for (place, binding) in unknowns.iter().enumerate() {
                let value = self.evaluate(&binding.value, &scope(&values)?)?;
                grown |= !value.is_subset(&values[place], self.candidate.count())?;
                values[place] = value;
            }
            if let Some(test) = when
                && !self.test(test, &scope(&values)?)?.0
            {
                return Ok((scope(&values)?, false));
            }
        }
        Ok((scope(&values)?, true))
    }
}
