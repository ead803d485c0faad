//! From tokens to the tree, by recursive descent. It takes what herd7 7.58 takes, with the same
//! precedences. It also takes `/* … */`, `r^+`, `r^*`, `~r+`, `A * ~B` and `show a as x, b as y`,
//! which herd7 refuses and Dartagnan's models use.

mod expression;
mod operator;
mod statement;

use crate::load::Loader;
use crate::token::{Kind, Token};
use crate::{Name, Pattern, Span, Statement, variant};
use source::{Diagnostic, Nesting, Recursive, TooDeep};

/// The greatest height of the tree, so that whoever walks it may recurse.
pub(crate) const OUTSIDE: Nesting = Nesting::new(400);

type Parsed<T> = Result<T, Diagnostic>;

/// What stands before the first statement of a file.
pub(crate) struct Header {
    pub architecture: Option<String>,
    pub head: Option<Span>,
    pub title: Option<String>,
    pub catdep: bool,
}

/// The state of parsing one file.
pub(crate) struct Parser<'p, 'l> {
    loader: &'p mut Loader<'l>,
    /// Ends with [`Kind::EndOfFile`], which `next` never passes.
    tokens: Vec<Token>,
    next: usize,
    /// The nodes of the including files count too.
    nesting: Nesting,
    /// False in a branch that the variants rule out, where no file is included.
    live: bool,
}

impl Recursive for Parser<'_, '_> {
    type Error = Diagnostic;

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }

    fn too_deep(&self, limit: TooDeep) -> Diagnostic {
        self.error(self.here(), limit.to_string())
    }
}

impl<'p, 'l> Parser<'p, 'l> {
    pub fn new(loader: &'p mut Loader<'l>, tokens: Vec<Token>, nesting: Nesting) -> Self {
        Self { loader, tokens, next: 0, nesting, live: true }
    }

    /// Adds the statements of the file to `statements`.
    pub fn file(mut self, statements: &mut Vec<Statement>) -> Parsed<Header> {
        let header = self.header();
        self.statements(statements)?;
        match self.peek() {
            Kind::EndOfFile => Ok(header),
            _ => Err(self.expected("a statement")),
        }
    }

    fn header(&mut self) -> Header {
        let is_name = matches!(self.peek(), Kind::Name(_));
        let (start, first) = (self.here(), self.name_or_string());
        self.eat(Kind::WithSc);
        let second = if is_name { self.name_or_string() } else { None };
        let title = second.or_else(|| first.clone());
        Header {
            head: first.is_some().then_some(start),
            architecture: first,
            title,
            catdep: self.eat(Kind::Catdep),
        }
    }

    fn name_or_string(&mut self) -> Option<String> {
        matches!(self.peek(), Kind::Name(_) | Kind::String).then(|| {
            let span = self.advance().span;
            self.unquoted(span).to_owned()
        })
    }

    fn unquoted(&self, span: Span) -> &str {
        self.loader.syntax.text(span).trim_matches('"')
    }

    fn peek(&self) -> Kind {
        self.tokens[self.next].kind
    }

    fn peek_at(&self, distance: usize) -> Kind {
        self.tokens.get(self.next + distance).map_or(Kind::EndOfFile, |token| token.kind)
    }

    /// The span of the next token.
    fn here(&self) -> Span {
        self.tokens[self.next].span
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        Span { end: self.tokens[self.next - 1].span.end, ..start }
    }

    fn advance(&mut self) -> Token {
        let token = self.tokens[self.next];
        self.next += usize::from(token.kind != Kind::EndOfFile);
        token
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: Kind) -> Parsed<Span> {
        let span = self.here();
        if self.eat(kind) { Ok(span) } else { Err(self.expected(kind.description())) }
    }

    #[cold]
    fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.peek() {
            Kind::EndOfFile => Kind::EndOfFile.description().to_owned(),
            Kind::String => "a string".to_owned(),
            _ => format!("`{}`", self.loader.syntax.text(self.here())),
        };
        self.error(self.here(), format!("expected {what}, found {found}"))
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.loader.syntax.diagnostic(span, message)
    }

    /// One item or more, with `separator` between them.
    fn separated<T>(
        &mut self,
        separator: Kind,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items with commas between them, and then `close`.
    fn list<T>(&mut self, close: Kind, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = if self.peek() == close { vec![] } else { self.separated(Kind::Comma, item)? };
        self.expect(close)?;
        Ok(items)
    }

    fn name(&mut self) -> Parsed<Name> {
        let Kind::Name(name) = self.peek() else { return Err(self.expected("a name")) };
        self.advance();
        Ok(name)
    }

    fn tag(&mut self) -> Parsed<Name> {
        let Kind::Tag(tag) = self.peek() else { return Err(self.expected("a tag")) };
        self.advance();
        Ok(tag)
    }

    /// A name, or `_`.
    fn binder(&mut self) -> Parsed<Option<Name>> {
        if self.eat(Kind::Underscore) { Ok(None) } else { self.name().map(Some) }
    }

    /// `x`, `_` or `(x, y)`.
    fn parameter(&mut self) -> Parsed<Pattern> {
        if self.eat(Kind::Open) {
            self.list(Kind::Close, Self::binder).map(pattern)
        } else {
            self.binder().map(Pattern::One)
        }
    }

    /// `'a -> … || 'b -> … || _ -> … end`, in an expression or a statement.
    #[expect(clippy::type_complexity, reason = "the parts of a `match`, as the tree has them")]
    fn tag_clauses<T>(
        &mut self,
        body: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<(Vec<(Name, T)>, Option<T>)> {
        let (mut clauses, mut default) = (Vec::new(), None);
        loop {
            if self.eat(Kind::Underscore) {
                self.expect(Kind::Arrow)?;
                default = Some(body(self)?);
                break;
            }
            let tag = self.tag()?;
            self.expect(Kind::Arrow)?;
            clauses.push((tag, body(self)?));
            if !self.eat(Kind::BarBar) {
                break;
            }
        }
        self.expect(Kind::End)?;
        Ok((clauses, default))
    }

    /// Whether a condition on variants comes next, and not a comparison.
    fn at_variants(&self) -> bool {
        let first = self.tokens[self.next..].iter().find(|token| token.kind != Kind::Open);
        first.is_some_and(|token| matches!(token.kind, Kind::String | Kind::Variant | Kind::Not))
    }

    /// Decides a condition such as `"a" || "b" && not "c"`.
    fn variants(&mut self) -> Parsed<bool> {
        let alternatives = self.separated(Kind::BarBar, |parser| {
            Ok(!parser.separated(Kind::AmpersandAmpersand, Self::variant)?.contains(&false))
        })?;
        Ok(alternatives.contains(&true))
    }

    fn variant(&mut self) -> Parsed<bool> {
        if self.eat(Kind::Not) {
            return Ok(!self.nested(Self::variant)?);
        }
        if self.eat(Kind::Open) {
            let holds = self.nested(Self::variants)?;
            self.expect(Kind::Close)?;
            return Ok(holds);
        }
        self.eat(Kind::Variant);
        let name = self.expect(Kind::String)?;
        Ok(variant::is_on(self.loader.variants, self.unquoted(name)))
    }
}

fn pattern(names: Vec<Option<Name>>) -> Pattern {
    match names[..] {
        [name] => Pattern::One(name),
        _ => Pattern::Tuple(names),
    }
}
