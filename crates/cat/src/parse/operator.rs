//! Expressions made of operators. From the loosest: `|`, `++`, `;`, `\`, `&`, then `~`, the
//! product and the postfix operators, then application.

use super::{Parsed, Parser};
use crate::token::Kind;
use crate::{Binary, Expression, ExpressionKind, Span, Unary};
use source::Recursive;

/// How tightly an infix operator binds.
fn precedence(kind: Kind) -> Option<u8> {
    match kind {
        Kind::Bar => Some(0),
        Kind::PlusPlus => Some(1),
        Kind::Semicolon => Some(2),
        Kind::Backslash => Some(3),
        Kind::Ampersand => Some(4),
        _ => None,
    }
}

fn starts_atom(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Name(_) | Tag(_) | Zero | Underscore | Open | OpenBrace | OpenBracket | Begin)
}

fn binary(operator: Binary, left: Expression, right: Expression) -> ExpressionKind {
    ExpressionKind::Binary(operator, Box::new(left), Box::new(right))
}

impl Parser<'_, '_> {
    /// An expression with no keyword or comma outside of brackets.
    pub(super) fn operation(&mut self) -> Parsed<Expression> {
        self.infix(0)
    }

    /// An expression whose operators have at least this precedence.
    fn infix(&mut self, least: u8) -> Parsed<Expression> {
        self.chain(|this| {
            let start = this.here();
            let mut left = this.product()?;
            while let Some(level) = precedence(this.peek()).filter(|&level| level >= least) {
                this.lengthen()?;
                let kind = this.nested(|parser| parser.right_of(left, level))?;
                left = this.finish(start, kind);
            }
            Ok(left)
        })
    }

    /// Takes the operator after `left`, which has precedence `level`, and its other operands.
    fn right_of(&mut self, left: Expression, level: u8) -> Parsed<ExpressionKind> {
        Ok(match self.advance().kind {
            Kind::PlusPlus => binary(Binary::Insert, left, self.infix(level)?),
            Kind::Ampersand => binary(Binary::Intersection, left, self.infix(level)?),
            Kind::Backslash => binary(Binary::Difference, left, self.infix(level + 1)?),
            operator => {
                let mut operands = vec![left, self.infix(level + 1)?];
                while self.eat(operator) {
                    operands.push(self.infix(level + 1)?);
                }
                match operator {
                    Kind::Bar => ExpressionKind::Union(operands),
                    _ => ExpressionKind::Sequence(operands),
                }
            }
        })
    }

    fn product(&mut self) -> Parsed<Expression> {
        let start = self.here();
        let complemented = self.peek() == Kind::Tilde;
        let left = self.unary()?;
        if !self.eat(Kind::Star) {
            return Ok(left);
        }
        self.lengthen()?;
        let right = self.nested(Self::unary)?;
        if complemented {
            let message = "`~A * B` is ambiguous: write `(~A) * B` or `~(A * B)`";
            return Err(self.error(self.since(start), message));
        }
        Ok(self.finish(start, binary(Binary::Product, left, right)))
    }

    fn unary(&mut self) -> Parsed<Expression> {
        let start = self.here();
        if self.eat(Kind::Tilde) {
            let operand = Box::new(self.nested(Self::unary)?);
            return Ok(self.finish(start, ExpressionKind::Unary(Unary::Complement, operand)));
        }
        if self.eat(Kind::Bang) {
            let name = ExpressionKind::Name(self.loader.syntax.names.intern("complement-of"));
            let (function, operand) = (self.finish(start, name), self.nested(Self::unary)?);
            return Ok(self.finish(start, ExpressionKind::Apply(function.into(), operand.into())));
        }
        let mut operand = self.application()?;
        while let Some(operator) = self.postfix()? {
            self.lengthen()?;
            operand = self.finish(start, ExpressionKind::Unary(operator, Box::new(operand)));
        }
        Ok(operand)
    }

    /// Takes a postfix operator if there is one.
    fn postfix(&mut self) -> Parsed<Option<Unary>> {
        let raised = self.eat(Kind::Hat);
        let operator = match self.peek() {
            Kind::MinusOne if raised => Unary::Inverse,
            Kind::Plus => Unary::Plus,
            Kind::Star if raised || !self.star_is_product() => Unary::Star,
            _ if raised => return Err(self.expected("`-1`")),
            Kind::Question => Unary::Optional,
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(operator))
    }

    /// Whether an operand follows the `*` that comes next. A `~` may also start a statement.
    fn star_is_product(&self) -> bool {
        let after = (1..)
            .map(|distance| self.peek_at(distance))
            .find(|&kind| !matches!(kind, Kind::Tilde | Kind::Bang));
        after.is_some_and(starts_atom)
    }

    fn application(&mut self) -> Parsed<Expression> {
        let start = self.here();
        let named = matches!(self.peek(), Kind::Name(_));
        let mut function = self.atom()?;
        while named && starts_atom(self.peek()) {
            self.lengthen()?;
            let argument = Box::new(self.nested(Self::atom)?);
            function = self.finish(start, ExpressionKind::Apply(Box::new(function), argument));
        }
        Ok(function)
    }

    /// A single token, or something in brackets.
    pub(super) fn atom(&mut self) -> Parsed<Expression> {
        if !starts_atom(self.peek()) {
            return Err(self.expected(match self.peek() {
                Kind::Try | Kind::If | Kind::Match | Kind::Fun => "an operand in parentheses",
                _ => "an expression",
            }));
        }
        let token = self.advance();
        let kind = match token.kind {
            Kind::Name(name) => ExpressionKind::Name(name),
            Kind::Tag(tag) => ExpressionKind::Tag(tag),
            Kind::Zero => ExpressionKind::EmptyRelation,
            Kind::Underscore => ExpressionKind::Universe,
            Kind::OpenBrace => ExpressionKind::Set(
                self.nested(|parser| parser.list(Kind::CloseBrace, Self::operation))?,
            ),
            Kind::OpenBracket => {
                ExpressionKind::Unary(Unary::Identity, Box::new(self.up_to(Kind::CloseBracket)?))
            }
            Kind::Begin => return self.up_to(Kind::End),
            _ if self.eat(Kind::Close) => ExpressionKind::Tuple(Vec::new()),
            _ => return self.up_to(Kind::Close),
        };
        Ok(self.finish(token.span, kind))
    }

    /// An expression that runs from `start` to the last token taken.
    pub(super) fn finish(&self, start: Span, kind: ExpressionKind) -> Expression {
        Expression { kind, span: self.since(start) }
    }
}
