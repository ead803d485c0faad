//! Statements.

use super::{Parsed, Parser};
use crate::token::Kind;
use crate::{
    Consequence, Expression, ExpressionKind, Name, Procedure, Property, Statement, StatementKind,
    Test,
};
use source::Recursive;

impl Parser<'_, '_> {
    /// Adds statements to `into`, up to the first token that starts none.
    pub(super) fn statements(&mut self, into: &mut Vec<Statement>) -> Parsed<()> {
        loop {
            let start = self.here();
            if self.eat(Kind::Include) {
                self.include(into)?;
            } else if self.eat(Kind::If) {
                self.nested(|parser| parser.if_variants(into))?;
            } else if self.eat(Kind::Show) {
                self.show(into)?;
            } else if let Some(kind) = self.statement()? {
                into.push(Statement { kind, span: self.since(start) });
            } else {
                return Ok(());
            }
        }
    }

    /// A statement that becomes exactly one node, if one comes next.
    fn statement(&mut self) -> Parsed<Option<StatementKind>> {
        let rest: fn(&mut Self) -> Parsed<StatementKind> = match self.peek() {
            Kind::Acyclic | Kind::Irreflexive | Kind::Empty | Kind::Tilde => {
                return self.check(Consequence::Axiom).map(Some);
            }
            Kind::Flag => |parser| parser.check(Consequence::Flag),
            Kind::UndefinedUnless => |parser| parser.check(Consequence::UndefinedUnless),
            Kind::DeadnessRequires => |parser| parser.check(Consequence::Deadness),
            Kind::Assert => |parser| parser.check(Consequence::Assert),
            Kind::Let => Self::definition,
            Kind::With => Self::with_from,
            Kind::Forall => Self::forall,
            Kind::Procedure => Self::procedure,
            Kind::Call => Self::call,
            Kind::Match => Self::match_tag,
            Kind::Enum => Self::enumeration,
            Kind::Instructions => |parser| parser.tagging(StatementKind::Instructions),
            Kind::Default => |parser| parser.tagging(StatementKind::Default),
            Kind::Unshow => {
                |parser| parser.separated(Kind::Comma, Self::name).map(StatementKind::Unshow)
            }
            Kind::Debug => |parser| parser.expression().map(StatementKind::Debug),
            _ => return Ok(None),
        };
        self.advance();
        rest(self).map(Some)
    }

    fn block(&mut self) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        self.nested(|parser| parser.statements(&mut statements))?;
        Ok(statements)
    }

    fn include(&mut self, into: &mut Vec<Statement>) -> Parsed<()> {
        let span = self.expect(Kind::String)?;
        if self.live {
            let name = self.unquoted(span).to_owned();
            self.loader.include(&name, span, self.nesting, into)?;
        }
        Ok(())
    }

    fn if_variants(&mut self, into: &mut Vec<Statement>) -> Parsed<()> {
        let holds = self.variants()?;
        self.branch(holds, into)?;
        if self.eat(Kind::Else) {
            self.branch(!holds, into)?;
        }
        self.expect(Kind::End).map(drop)
    }

    fn branch(&mut self, taken: bool, into: &mut Vec<Statement>) -> Parsed<()> {
        if taken {
            return self.statements(into);
        }
        let live = std::mem::replace(&mut self.live, false);
        self.statements(&mut Vec::new())?;
        self.live = live;
        Ok(())
    }

    /// Each item with `as` is a statement of its own; the plain names together are one.
    fn show(&mut self, into: &mut Vec<Statement>) -> Parsed<()> {
        let start = self.tokens[self.next - 1].span;
        let mut names = Vec::new();
        self.separated(Kind::Comma, |parser| {
            let shown = parser.operation()?;
            match (parser.alias()?, &shown.kind) {
                (Some(name), _) => {
                    let kind = StatementKind::ShowAs(shown, name);
                    into.push(Statement { kind, span: parser.since(start) });
                }
                (None, &ExpressionKind::Name(name)) => names.push(name),
                (None, _) => return Err(parser.expected("`as`")),
            }
            Ok(())
        })?;
        if !names.is_empty() {
            into.push(Statement { kind: StatementKind::Show(names), span: self.since(start) });
        }
        Ok(())
    }

    /// `as NAME`, if it is there.
    fn alias(&mut self) -> Parsed<Option<Name>> {
        self.eat(Kind::As).then(|| self.name()).transpose()
    }

    fn check(&mut self, consequence: Consequence) -> Parsed<StatementKind> {
        Ok(StatementKind::Test(consequence, self.test()?))
    }

    fn test(&mut self) -> Parsed<Test> {
        let start = self.here();
        let negated = self.eat(Kind::Tilde);
        let property = match self.peek() {
            Kind::Acyclic => Property::Acyclic,
            Kind::Irreflexive => Property::Irreflexive,
            Kind::Empty => Property::Empty,
            _ => return Err(self.expected("`acyclic`, `irreflexive` or `empty`")),
        };
        self.advance();
        let subject = self.expression()?;
        let span = self.since(start);
        Ok(Test { property, negated, subject, name: self.alias()?, span })
    }

    fn definition(&mut self) -> Parsed<StatementKind> {
        let kind = if self.eat(Kind::Rec) {
            let bindings = self.bindings()?;
            StatementKind::LetRec(bindings, self.eat(Kind::When).then(|| self.test()).transpose()?)
        } else {
            StatementKind::Let(self.bindings()?)
        };
        self.eat(Kind::In);
        Ok(kind)
    }

    fn with_from(&mut self) -> Parsed<StatementKind> {
        let name = self.name()?;
        self.expect(Kind::From)?;
        Ok(StatementKind::With(name, self.expression()?))
    }

    fn forall(&mut self) -> Parsed<StatementKind> {
        let name = self.name()?;
        self.expect(Kind::In)?;
        let (set, body) = (self.up_to(Kind::Do)?, self.block()?);
        self.expect(Kind::End)?;
        Ok(StatementKind::Forall(name, set, body))
    }

    fn procedure(&mut self) -> Parsed<StatementKind> {
        let recursive = self.eat(Kind::Rec);
        let (name, parameter) = (self.name()?, self.parameter()?);
        self.expect(Kind::Equal)?;
        let body = self.block()?;
        self.expect(Kind::End)?;
        Ok(StatementKind::Procedure(Procedure { name, recursive, parameter, body }))
    }

    fn call(&mut self) -> Parsed<StatementKind> {
        Ok(StatementKind::Call(self.name()?, self.atom()?, self.alias()?))
    }

    fn match_tag(&mut self) -> Parsed<StatementKind> {
        let subject = self.up_to(Kind::With)?;
        self.eat(Kind::BarBar);
        let (clauses, default) = self.tag_clauses(Self::block)?;
        Ok(StatementKind::Match(subject, clauses, default))
    }

    fn enumeration(&mut self) -> Parsed<StatementKind> {
        let name = self.name()?;
        self.expect(Kind::Equal)?;
        self.eat(Kind::BarBar);
        Ok(StatementKind::Enum(name, self.separated(Kind::BarBar, Self::tag)?))
    }

    /// The `R[…]` after `instructions` or `default`.
    fn tagging(
        &mut self,
        statement: fn(Name, Vec<Expression>) -> StatementKind,
    ) -> Parsed<StatementKind> {
        let kind = self.name()?;
        self.expect(Kind::OpenBracket)?;
        Ok(statement(kind, self.list(Kind::CloseBracket, Self::operation)?))
    }
}
