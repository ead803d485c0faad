//! The syntax tree of a whole model. Includes are spliced in, and conditions on variants are
//! already decided, so neither has a node.

use rustc_hash::FxHashMap;
use source::{Diagnostic, Location};

/// A model with all that it includes.
#[derive(Debug, Default)]
pub struct Syntax {
    /// The title at the head of the main file.
    pub title: Option<String>,
    /// The first word of the main file's head, which may be the title itself. If it is the name
    /// of an architecture, the model is for that one only.
    pub architecture: Option<String>,
    /// Where that word is.
    pub head: Option<Span>,
    /// Whose rules it follows.
    pub dialect: Dialect,
    /// Whether it is Memalloy's and speaks of `atom`: a read-modify-write of C is then two events.
    pub pairs_updates: bool,
    /// Whether the main file says `catdep`: it sees register events, and computes dependencies.
    pub catdep: bool,
    /// Every file that was read.
    pub files: Vec<File>,
    /// Every name and tag.
    pub names: Names,
    /// The statements of all files, in the order in which they run.
    pub statements: Vec<Statement>,
}

/// The two forms of the language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// herd7's.
    #[default]
    Herd,
    /// Memalloy's. Statements that define its names in terms of herd7's come before the model's own.
    Memalloy,
}

impl Syntax {
    /// The file and line at which a span starts.
    pub fn location(&self, span: Span) -> Location {
        let file = &self.files[span.file.0 as usize];
        let line = file.text[..span.start as usize].matches('\n').count() as u32 + 1;
        Location { file: file.path.clone(), line, function: None }
    }

    /// The text of a span.
    pub fn text(&self, span: Span) -> &str {
        &self.files[span.file.0 as usize].text[span.start as usize..span.end as usize]
    }

    /// A message that quotes the span's first line, and underlines the span in it.
    pub fn diagnostic(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        let text = &self.files[span.file.0 as usize].text;
        let quote = crate::excerpt::underlined(text, span.start as usize..span.end as usize);
        let message = format!("{}\n{quote}", message.into());
        Diagnostic { location: Some(self.location(span)), ..Diagnostic::new(message) }
    }
}

/// One file of a model.
#[derive(Debug)]
pub struct File {
    /// How messages name it.
    pub path: String,
    /// Its contents.
    pub text: String,
}

/// A place in [`Syntax::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

/// An identifier or a tag. Names are numbered from 0, without gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(pub u32);

/// The spellings of names.
#[derive(Debug, Default)]
pub struct Names {
    spellings: Vec<String>,
    numbers: FxHashMap<String, Name>,
}

impl Names {
    /// The name with this spelling, which is added if it is new.
    pub fn intern(&mut self, spelling: &str) -> Name {
        self.find(spelling).unwrap_or_else(|| {
            let name = Name(self.spellings.len() as u32);
            self.spellings.push(spelling.to_owned());
            self.numbers.insert(spelling.to_owned(), name);
            name
        })
    }

    /// The name with this spelling, if the model has it.
    pub fn find(&self, spelling: &str) -> Option<Name> {
        self.numbers.get(spelling).copied()
    }

    /// How a name is spelled. A tag's spelling has no quote.
    pub fn spelling(&self, name: Name) -> &str {
        &self.spellings[name.0 as usize]
    }

    /// All spellings, by number.
    pub fn spellings(&self) -> &[String] {
        &self.spellings
    }
}

/// A statement and its place.
#[derive(Debug)]
pub struct Statement {
    /// What it does.
    pub kind: StatementKind,
    /// Where it is.
    pub span: Span,
}

/// What a statement does.
#[derive(Debug)]
pub enum StatementKind {
    /// `let a = … and b = …`
    Let(Vec<Binding>),
    /// `let rec a = … and b = … when TEST`
    LetRec(Vec<Binding>, Option<Test>),
    /// `acyclic r as name`, with or without a keyword before it.
    Test(Consequence, Test),
    /// `with x from SET`
    With(Name, Expression),
    /// `forall x in SET do … end`
    Forall(Name, Expression, Vec<Statement>),
    /// `procedure p(…) = … end`
    Procedure(Procedure),
    /// `call p ARGUMENT as name`
    Call(Name, Expression, Option<Name>),
    /// `match TAG with 'a -> … || _ -> … end`
    Match(Expression, Vec<(Name, Vec<Statement>)>, Option<Vec<Statement>>),
    /// `enum e = 'a || 'b`
    Enum(Name, Vec<Name>),
    /// `instructions R[…]`
    Instructions(Name, Vec<Expression>),
    /// `default R[…]`
    Default(Name, Vec<Expression>),
    /// `show a, b`
    Show(Vec<Name>),
    /// `show EXPRESSION as name`
    ShowAs(Expression, Name),
    /// `unshow a, b`
    Unshow(Vec<Name>),
    /// `debug EXPRESSION`
    Debug(Expression),
}

/// A named group of statements.
#[derive(Debug)]
pub struct Procedure {
    /// What it is called.
    pub name: Name,
    /// Whether it may call itself.
    pub recursive: bool,
    /// What it takes.
    pub parameter: Pattern,
    /// What it does.
    pub body: Vec<Statement>,
}

/// A question about a set or a relation.
#[derive(Debug)]
pub struct Test {
    /// The question.
    pub property: Property,
    /// Whether it has a `~` in front.
    pub negated: bool,
    /// What it is about.
    pub subject: Expression,
    /// What follows `as`.
    pub name: Option<Name>,
    /// From the property to the end of the subject.
    pub span: Span,
}

/// What can be asked of a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    /// No event reaches itself.
    Acyclic,
    /// No event is related to itself.
    Irreflexive,
    /// There is no member.
    Empty,
}

/// What follows from the answer to a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consequence {
    /// No keyword: the execution is forbidden unless it holds.
    Axiom,
    /// `flag`: the execution is marked if it holds.
    Flag,
    /// `undefined_unless`
    UndefinedUnless,
    /// `assert`: the test is refused unless it holds.
    Assert,
    /// `deadness_requires`: a search for tests passes over the execution unless it holds.
    Deadness,
}

/// `PATTERN = EXPRESSION`. `f x = e` is stored as `f = fun x -> e`.
#[derive(Debug)]
pub struct Binding {
    /// What is bound.
    pub pattern: Pattern,
    /// To what.
    pub value: Expression,
}

/// Names to bind. `None` stands for `_`.
#[derive(Debug)]
pub enum Pattern {
    /// One name, which takes the whole value.
    One(Option<Name>),
    /// No name, or two or more.
    Tuple(Vec<Option<Name>>),
}

/// An expression and its place.
#[derive(Debug)]
pub struct Expression {
    /// What it computes.
    pub kind: ExpressionKind,
    /// Where it is.
    pub span: Span,
}

/// What an expression computes.
#[derive(Debug)]
pub enum ExpressionKind {
    /// `0`
    EmptyRelation,
    /// `_`
    Universe,
    /// An identifier.
    Name(Name),
    /// `'tag`
    Tag(Name),
    /// `{a, b}`, and `{}`.
    Set(Vec<Expression>),
    /// `(a, b)`, and `()`.
    Tuple(Vec<Expression>),
    /// `a | b | c`
    Union(Vec<Expression>),
    /// `a ; b ; c`
    Sequence(Vec<Expression>),
    /// An operator with one operand.
    Unary(Unary, Box<Expression>),
    /// An operator with two.
    Binary(Binary, Box<Expression>, Box<Expression>),
    /// `f x`
    Apply(Box<Expression>, Box<Expression>),
    /// `fun x -> e`
    Function(Box<Function>),
    /// `let … in e`
    Let(Vec<Binding>, Box<Expression>),
    /// `let rec … in e`
    LetRec(Vec<Binding>, Box<Expression>),
    /// `match e with 'a -> … || _ -> … end`
    MatchTag(Box<Expression>, Vec<(Name, Expression)>, Option<Box<Expression>>),
    /// `match e with {} -> … || x ++ rest -> … end`
    MatchSet(Box<MatchSet>),
    /// `try a with b`
    Try(Box<Expression>, Box<Expression>),
    /// `if a = b then … else …`
    If(Box<If>),
}

/// An operator with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `r+`
    Plus,
    /// `r*`
    Star,
    /// `r?`
    Optional,
    /// `r^-1`
    Inverse,
    /// `~x`
    Complement,
    /// `[S]`
    Identity,
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// `a & b`
    Intersection,
    /// `a \ b`
    Difference,
    /// `A * B`
    Product,
    /// `x ++ S`
    Insert,
}

/// `fun PARAMETER -> BODY`
#[derive(Debug)]
pub struct Function {
    /// What it takes.
    pub parameter: Pattern,
    /// What it gives.
    pub body: Expression,
}

/// Taking a set apart.
#[derive(Debug)]
pub struct MatchSet {
    /// The set.
    pub set: Expression,
    /// The value if it is empty.
    pub empty: Expression,
    /// In the form `before | member ++ rest`: the name of the members before `member`.
    pub before: Option<Option<Name>>,
    /// The name of one member.
    pub member: Option<Name>,
    /// The name of the others.
    pub rest: Option<Name>,
    /// The value if it has a member.
    pub otherwise: Expression,
}

/// A choice by a comparison of values.
#[derive(Debug)]
pub struct If {
    /// How they are compared.
    pub comparison: Comparison,
    /// The left side.
    pub left: Expression,
    /// The right side.
    pub right: Expression,
    /// The value if it holds.
    pub then: Expression,
    /// The value if not.
    pub otherwise: Expression,
}

/// How two values are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `a = b`
    Equal,
    /// `a subset b`
    Subset,
    /// `a in b`
    Member,
}
