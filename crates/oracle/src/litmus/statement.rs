//! Running a model's statements on one candidate, once for each choice that its `with`s offer.

use super::expression::{Interpreter, Scope};
use super::value::{Answer, Pairs, Value, meaningless};
use cat::{Consequence, Name, Span, Statement, StatementKind as Kind};
use std::collections::{BTreeMap, BTreeSet};

/// How a run of the model ends.
#[derive(Clone, Debug)]
pub enum Verdict {
    Allowed,
    /// The axiom at this place fails, on this relation.
    Broken(Span, Pairs),
    /// The `with` over the set at this place has nothing to choose from.
    NoChoice(Span),
}

/// What one run of the model has said.
#[derive(Clone, Default)]
pub struct Remarks {
    pub flags: BTreeSet<String>,
    pub undefined: bool,
    pub shown: BTreeMap<String, Pairs>,
    /// How many statements have been begun.
    pub statements: usize,
}

/// What is left to do.
#[derive(Clone)]
enum Task<'s> {
    Run(&'s [Statement]),
    Enter(Scope<'s>),
}

#[derive(Clone)]
struct Run<'s> {
    /// The next one is last.
    tasks: Vec<Task<'s>>,
    scope: Scope<'s>,
    remarks: Remarks,
}

impl<'s> Run<'s> {
    /// Has `body` run in a scope of its own before all that is left.
    fn nest(&mut self, body: &'s [Statement], scope: Scope<'s>) {
        self.tasks.extend([Task::Enter(self.scope.clone()), Task::Run(body), Task::Enter(scope)]);
    }
}

impl<'s> Interpreter<'_, 's> {
    /// Every run of the model.
    pub fn runs(&self) -> Answer<Vec<(Verdict, Remarks)>> {
        let tasks = vec![Task::Run(&self.syntax.statements)];
        let mut pending = vec![Run { tasks, scope: Scope::default(), remarks: Remarks::default() }];
        let mut ended = Vec::new();
        while let Some(mut run) = pending.pop() {
            let verdict = match run.tasks.pop() {
                None => Some(Verdict::Allowed),
                Some(Task::Run([])) => None,
                Some(Task::Enter(scope)) => {
                    run.scope = scope;
                    None
                }
                Some(Task::Run([first, rest @ ..])) => {
                    run.tasks.push(Task::Run(rest));
                    run.remarks.statements += 1;
                    self.execute(first, &mut run, &mut pending)?
                }
            };
            match verdict {
                Some(verdict) => ended.push((verdict, run.remarks)),
                None => pending.push(run),
            }
        }
        Ok(ended)
    }

    /// A `with` goes on with one member, and leaves a run for each other one in `forks`.
    fn execute(
        &self,
        statement: &'s Statement,
        run: &mut Run<'s>,
        forks: &mut Vec<Run<'s>>,
    ) -> Answer<Option<Verdict>> {
        let scope = run.scope.clone();
        let spelling = |name: Name| self.syntax.names.spelling(name).to_owned();
        match &statement.kind {
            Kind::Let(bindings) => run.scope = scope.with_lazy(bindings),
            Kind::LetRec(bindings, when) => {
                match (self.recursion(bindings, when.as_ref(), &scope)?, when) {
                    ((scope, false), Some(test)) => {
                        return Ok(Some(Verdict::Broken(test.span, self.test(test, &scope)?.1)));
                    }
                    ((scope, _), _) => run.scope = scope,
                }
            }
            Kind::Test(consequence, test) => match (consequence, self.test(test, &scope)?) {
                (Consequence::Axiom, (false, subject)) => {
                    return Ok(Some(Verdict::Broken(test.span, subject)));
                }
                (Consequence::Flag, (true, _)) => run.remarks.flags.extend(test.name.map(spelling)),
                (Consequence::UndefinedUnless, (false, _)) => run.remarks.undefined = true,
                (Consequence::Assert, (false, _)) => return meaningless("an assertion fails"),
                _ => {}
            },
            Kind::With(name, set) => {
                let mut members = self.evaluate(set, &scope)?.members()?.into_iter();
                let Some(first) = members.next() else {
                    return Ok(Some(Verdict::NoChoice(set.span)));
                };
                self.fuel.burn(8 * members.len())?;
                forks.extend(
                    members.map(|m| Run { scope: scope.with(Some(*name), m), ..run.clone() }),
                );
                run.scope = scope.with(Some(*name), first);
            }
            Kind::Forall(name, set, body) => {
                for member in self.evaluate(set, &scope)?.members()? {
                    run.nest(body, scope.with(Some(*name), member));
                }
            }
            Kind::Procedure(procedure) => {
                run.scope =
                    scope.with(Some(procedure.name), Value::Procedure(procedure, scope.clone()));
            }
            Kind::Call(name, argument, _) => {
                let callee = self.look_up(*name, &scope)?;
                let Value::Procedure(procedure, inner) = callee.clone() else {
                    return meaningless("not a procedure");
                };
                let inner = inner.with(procedure.recursive.then_some(procedure.name), callee);
                let argument = self.evaluate(argument, &scope)?;
                run.nest(&procedure.body, inner.with_pattern(&procedure.parameter, argument)?);
            }
            Kind::Match(subject, arms, default) => {
                run.tasks.push(Task::Run(self.arm(subject, arms, default.as_ref(), &scope)?));
            }
            Kind::Enum(name, tags) => {
                let tags = Value::of_members(tags.iter().map(|&tag| Value::Tag(tag)));
                run.scope = scope.with(Some(*name), tags);
            }
            Kind::Show(names) => {
                for &name in names {
                    let pairs = self.look_up(name, &scope)?.as_pairs(self.candidate.count())?;
                    run.remarks.shown.insert(spelling(name), pairs);
                }
            }
            _ => return meaningless("a statement that the oracle does not know"),
        }
        Ok(None)
    }
}
