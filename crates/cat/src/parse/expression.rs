//! Expressions that start with a keyword, tuples, and bindings.

use super::{Parsed, Parser, pattern};
use crate::token::Kind;
use crate::{
    Binding, Comparison, Expression, ExpressionKind, Function, If, MatchSet, Name, Pattern, Span,
};
use source::Recursive;

/// `before | member ++ rest -> value`
struct MemberClause {
    before: Option<Option<Name>>,
    member: Option<Name>,
    rest: Option<Name>,
    value: Expression,
}

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        let start = self.here();
        let form = match self.peek() {
            Kind::Let => Self::let_in,
            Kind::Fun => Self::fun,
            Kind::Try => Self::try_with,
            Kind::If => Self::if_then_else,
            Kind::Match => Self::match_with,
            _ => return self.nested(Self::tuple),
        };
        self.advance();
        self.nested(|parser| form(parser, start))
    }

    /// An expression, and then `end`.
    pub(super) fn up_to(&mut self, end: Kind) -> Parsed<Expression> {
        let expression = self.expression()?;
        self.expect(end)?;
        Ok(expression)
    }

    /// `a, b`, or just `a`.
    fn tuple(&mut self) -> Parsed<Expression> {
        let start = self.here();
        let first = self.operation()?;
        if !self.eat(Kind::Comma) {
            return Ok(first);
        }
        let mut members = self.separated(Kind::Comma, Self::operation)?;
        members.insert(0, first);
        Ok(self.finish(start, ExpressionKind::Tuple(members)))
    }

    /// `a = … and f x = …`
    pub(super) fn bindings(&mut self) -> Parsed<Vec<Binding>> {
        self.separated(Kind::And, Self::binding)
    }

    fn binding(&mut self) -> Parsed<Binding> {
        let start = self.here();
        let pattern = match (self.peek(), self.peek_at(1)) {
            (Kind::Name(name), Kind::Name(_) | Kind::Underscore | Kind::Open) => {
                self.advance();
                let value = self.function(start, Kind::Equal)?;
                return Ok(Binding { pattern: Pattern::One(Some(name)), value });
            }
            (Kind::Open, _) | (_, Kind::Equal) => self.parameter()?,
            _ => pattern(self.separated(Kind::Comma, Self::binder)?),
        };
        self.expect(Kind::Equal)?;
        Ok(Binding { pattern, value: self.expression()? })
    }

    /// A parameter, `separator` and a body.
    fn function(&mut self, start: Span, separator: Kind) -> Parsed<Expression> {
        let parameter = self.parameter()?;
        self.expect(separator)?;
        let function = Function { parameter, body: self.expression()? };
        Ok(self.finish(start, ExpressionKind::Function(Box::new(function))))
    }

    fn fun(&mut self, start: Span) -> Parsed<Expression> {
        self.function(start, Kind::Arrow)
    }

    fn let_in(&mut self, start: Span) -> Parsed<Expression> {
        let kind = if self.eat(Kind::Rec) { ExpressionKind::LetRec } else { ExpressionKind::Let };
        let bindings = self.bindings()?;
        self.expect(Kind::In)?;
        let body = Box::new(self.expression()?);
        Ok(self.finish(start, kind(bindings, body)))
    }

    fn try_with(&mut self, start: Span) -> Parsed<Expression> {
        let attempt = Box::new(self.up_to(Kind::With)?);
        let fallback = Box::new(self.expression()?);
        Ok(self.finish(start, ExpressionKind::Try(attempt, fallback)))
    }

    fn if_then_else(&mut self, start: Span) -> Parsed<Expression> {
        if self.at_variants() {
            let holds = self.variants()?;
            self.expect(Kind::Then)?;
            let (then, otherwise) = (self.up_to(Kind::Else)?, self.expression()?);
            return Ok(if holds { then } else { otherwise });
        }
        let left = self.expression()?;
        let comparison = match self.peek() {
            Kind::Equal => Comparison::Equal,
            Kind::Subset => Comparison::Subset,
            Kind::In => Comparison::Member,
            _ => return Err(self.expected("`=`, `subset` or `in`")),
        };
        self.advance();
        let right = self.up_to(Kind::Then)?;
        let (then, otherwise) = (self.up_to(Kind::Else)?, self.expression()?);
        let choice = If { comparison, left, right, then, otherwise };
        Ok(self.finish(start, ExpressionKind::If(Box::new(choice))))
    }

    fn match_with(&mut self, start: Span) -> Parsed<Expression> {
        let subject = self.up_to(Kind::With)?;
        self.eat(Kind::BarBar);
        let kind = match (self.peek(), self.peek_at(1)) {
            (Kind::Tag(_), _) | (Kind::Underscore, Kind::Arrow) => {
                let (clauses, default) = self.tag_clauses(Self::expression)?;
                ExpressionKind::MatchTag(Box::new(subject), clauses, default.map(Box::new))
            }
            _ => self.set_clauses(subject)?,
        };
        Ok(self.finish(start, kind))
    }

    /// The two clauses of a match on a set, in either order, and `end`.
    fn set_clauses(&mut self, set: Expression) -> Parsed<ExpressionKind> {
        let (empty, clause);
        if self.peek() == Kind::OpenBrace {
            empty = self.empty_clause()?;
            self.expect(Kind::BarBar)?;
            clause = self.member_clause()?;
        } else {
            clause = self.member_clause()?;
            self.expect(Kind::BarBar)?;
            empty = self.empty_clause()?;
        }
        self.expect(Kind::End)?;
        let MemberClause { before, member, rest, value: otherwise } = clause;
        let parts = MatchSet { set, empty, before, member, rest, otherwise };
        Ok(ExpressionKind::MatchSet(Box::new(parts)))
    }

    fn empty_clause(&mut self) -> Parsed<Expression> {
        for kind in [Kind::OpenBrace, Kind::CloseBrace, Kind::Arrow] {
            self.expect(kind)?;
        }
        self.expression()
    }

    fn member_clause(&mut self) -> Parsed<MemberClause> {
        let first = self.binder()?;
        let (before, member) =
            if self.eat(Kind::Bar) { (Some(first), self.binder()?) } else { (None, first) };
        self.expect(Kind::PlusPlus)?;
        let rest = self.binder()?;
        self.expect(Kind::Arrow)?;
        Ok(MemberClause { before, member, rest, value: self.expression()? })
    }
}
