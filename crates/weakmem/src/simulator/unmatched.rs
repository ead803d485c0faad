//! The names in the user's options that a model does not have, and its files that have nothing.

use super::{Setup, Shown};
use cat::{Consequence, Name, Statement, StatementKind, Syntax};
use litmus::Test;

/// A warning for each of those. `model` is how results name the model.
pub fn warnings(setup: &Setup, model: &str, syntax: &Syntax) -> Vec<String> {
    let mut labels = Labels::default();
    labels.collect(&syntax.statements);
    let among =
        |all: &[Name], name: &str| syntax.names.find(name).is_some_and(|it| all.contains(&it));
    let lacks_flag = |name: &&String| !among(&labels.flags, name) && *name != Test::NON_TERMINATION;
    let shown_flag = if let Shown::Flag(flag) = &setup.shown { Some(flag) } else { None };
    let is_drawn = |name: &str| matches!(name, "po" | "rf") || syntax.names.find(name).is_some();

    let checks = setup.skipped.iter().filter(|name| !among(&labels.checks, name));
    let relations = setup.also_shown.iter().filter(|name| !is_drawn(name));
    // An empty model is valid, and allows everything.
    let empty = syntax
        .files
        .iter()
        .filter(|it| it.text.trim().is_empty() && std::path::Path::new(&it.path).is_file());
    (checks.map(|name| ("-skipchecks", "check", name)))
        .chain(setup.bad_flag.iter().filter(lacks_flag).map(|name| ("-badflag", "flag", name)))
        .chain(shown_flag.filter(lacks_flag).map(|name| ("-showflag", "flag", name)))
        .chain(relations.map(|name| ("-doshow", "relation", name)))
        .map(|(option, kind, name)| format!("{option}: {model} has no {kind} `{name}`"))
        .chain(empty.map(|it| format!("{} is empty", it.path)))
        .collect()
}

#[derive(Default)]
struct Labels {
    /// All that can be skipped: tests of any consequence, and calls of procedures.
    checks: Vec<Name>,
    flags: Vec<Name>,
}

impl Labels {
    fn collect(&mut self, statements: &[Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Test(consequence, test) => {
                    self.checks.extend(test.name);
                    self.flags.extend(test.name.filter(|_| *consequence == Consequence::Flag));
                }
                StatementKind::LetRec(_, Some(test)) => self.checks.extend(test.name),
                StatementKind::Call(name, _, alias) => {
                    self.checks.extend(alias.iter().chain([name]))
                }
                StatementKind::Forall(_, _, body) => self.collect(body),
                StatementKind::Procedure(procedure) => self.collect(&procedure.body),
                StatementKind::Match(_, arms, otherwise) => {
                    let bodies = arms.iter().map(|(_, body)| body).chain(otherwise);
                    bodies.for_each(|body| self.collect(body));
                }
                _ => {}
            }
        }
    }
}
