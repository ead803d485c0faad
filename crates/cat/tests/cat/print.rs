//! Trees as S-expressions.

use weakmem_cat::*;

/// The statements that do not come from `stdlib.cat`.
pub fn model(syntax: &Syntax) -> String {
    let own = syntax.statements.iter().filter(|statement| statement.span.file != FileId(0));
    words(own, |statement| Printer(syntax).statement(statement))
}

fn words<T>(items: impl IntoIterator<Item = T>, print: impl FnMut(T) -> String) -> String {
    Vec::from_iter(items.into_iter().map(print)).join(" ")
}

macro_rules! node {
    ($($part:expr),*) => {
        format!("({})", words([$($part.to_string()),*].iter().filter(|part| !part.is_empty()), String::clone))
    };
}

struct Printer<'a>(&'a Syntax);

impl Printer<'_> {
    fn name(&self, name: &Name) -> String {
        self.0.names.spelling(*name).to_owned()
    }

    fn binder(&self, name: &Option<Name>) -> String {
        name.map_or("_".to_owned(), |name| self.name(&name))
    }

    fn pattern(&self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::One(name) => self.binder(name),
            Pattern::Tuple(names) => node!(words(names, |name| self.binder(name))),
        }
    }

    fn bindings(&self, bindings: &[Binding]) -> String {
        words(bindings, |binding| node!(self.pattern(&binding.pattern), self.one(&binding.value)))
    }

    fn test(&self, test: &Test) -> String {
        let property = format!("{}{:?}", if test.negated { "~" } else { "" }, test.property);
        node!(property, self.one(&test.subject), self.binder(&test.name))
    }

    fn block(&self, statements: &[Statement]) -> String {
        words(statements, |statement| self.statement(statement))
    }

    fn statement(&self, statement: &Statement) -> String {
        use StatementKind::*;
        let names = |names: &[Name]| words(names, |name| self.name(name));
        match &statement.kind {
            Let(bindings) => node!("let", self.bindings(bindings)),
            LetRec(bindings, test) => {
                node!("rec", self.bindings(bindings), words(test, |test| self.test(test)))
            }
            Test(consequence, test) => node!(format!("{consequence:?}"), self.test(test)),
            With(name, set) => node!("with", self.name(name), self.one(set)),
            Forall(name, set, body) => {
                node!("forall", self.name(name), self.one(set), self.block(body))
            }
            Procedure(procedure) => node!(
                if procedure.recursive { "procedure-rec" } else { "procedure" },
                self.name(&procedure.name),
                self.pattern(&procedure.parameter),
                self.block(&procedure.body)
            ),
            Call(name, argument, alias) => {
                node!("call", self.name(name), self.one(argument), self.binder(alias))
            }
            Match(subject, clauses, default) => node!(
                "match",
                self.one(subject),
                words(clauses, |(tag, body)| node!(self.name(tag), self.block(body))),
                words(default, |body| node!("_", self.block(body)))
            ),
            Enum(name, tags) => node!("enum", self.name(name), names(tags)),
            Instructions(kind, tags) => node!("instructions", self.name(kind), self.all(tags)),
            Default(kind, tags) => node!("default", self.name(kind), self.all(tags)),
            Show(shown) => node!("show", names(shown)),
            ShowAs(shown, name) => node!("show-as", self.one(shown), self.name(name)),
            Unshow(hidden) => node!("unshow", names(hidden)),
            Debug(shown) => node!("debug", self.one(shown)),
        }
    }

    fn all<'e>(&self, expressions: impl IntoIterator<Item = &'e Expression>) -> String {
        words(expressions, |expression| self.one(expression))
    }

    fn one(&self, expression: &Expression) -> String {
        use ExpressionKind::*;
        match &expression.kind {
            EmptyRelation => "0".to_owned(),
            Universe => "_".to_owned(),
            Name(name) => self.name(name),
            Tag(tag) => format!("'{}", self.name(tag)),
            Set(members) => node!("set", self.all(members)),
            Tuple(members) => node!("tuple", self.all(members)),
            Union(operands) => node!("|", self.all(operands)),
            Sequence(operands) => node!(";", self.all(operands)),
            Unary(operator, operand) => node!(format!("{operator:?}"), self.one(operand)),
            Binary(operator, a, b) => node!(format!("{operator:?}"), self.one(a), self.one(b)),
            Apply(function, argument) => node!(self.one(function), self.one(argument)),
            Function(function) => {
                node!("fun", self.pattern(&function.parameter), self.one(&function.body))
            }
            Let(bindings, body) => node!("let", self.bindings(bindings), self.one(body)),
            LetRec(bindings, body) => node!("rec", self.bindings(bindings), self.one(body)),
            MatchTag(subject, clauses, default) => node!(
                "match",
                self.one(subject),
                words(clauses, |(tag, value)| node!(self.name(tag), self.one(value))),
                words(default, |value| node!("_", self.one(value)))
            ),
            MatchSet(parts) => node!(
                "split",
                self.all([&parts.set, &parts.empty]),
                words(parts.before.iter().chain([&parts.member, &parts.rest]), |n| self.binder(n)),
                self.one(&parts.otherwise)
            ),
            Try(attempt, fallback) => node!("try", self.one(attempt), self.one(fallback)),
            If(choice) => node!(
                format!("{:?}", choice.comparison),
                self.all([&choice.left, &choice.right, &choice.then, &choice.otherwise])
            ),
        }
    }
}
