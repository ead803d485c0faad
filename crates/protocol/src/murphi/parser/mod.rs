//! From text to a [`Program`], in one pass, since Murphi declares each name before its use.
//!
//! It refuses what it cannot give a type. All other mistakes are left to Rumur.

mod declarations;
mod expressions;
mod rules;
mod statements;

use super::lexer::{self, Token, Word};
use super::*;
use source::{Nesting, Recursive, TooDeep};
use std::collections::HashMap;

/// How deep expressions, statements, types and rulesets may be nested.
const MOST_DEPTH: u32 = 200;

/// How many simple values all variables may hold together.
const MOST_CELLS: usize = 1 << 20;

type Parsed<T> = Result<T, Refusal>;

#[derive(Clone, Copy)]
enum Meaning {
    Constant(i64, TypeId),
    Type(TypeId),
    Variable(VariableId),
    Routine(RoutineId),
    /// The routine that is being read.
    Unfinished,
}

struct Parser {
    tokens: Vec<Token>,
    next: usize,
    program: Program,
    scopes: Vec<HashMap<String, Meaning>>,
    /// The new values of constants, until they are used.
    defines: Vec<(String, String)>,
    nesting: Nesting,
    /// By type: how deep its simple parts lie, through the names of other types too.
    heights: Vec<u32>,
    /// By record and name: the cells before a field, and its type.
    fields: HashMap<(TypeId, String), (usize, TypeId)>,
    /// What is being read is behind a condition that is constantly false.
    is_disabled: bool,
}

/// `defines` gives other values to constants of the top level.
pub fn parse(text: &str, defines: &[(String, String)]) -> Parsed<Program> {
    let mut parser = Parser {
        tokens: lexer::tokens(text)?,
        next: 0,
        program: Program::default(),
        scopes: vec![HashMap::new()],
        defines: defines.to_vec(),
        nesting: Nesting::new(MOST_DEPTH),
        heights: Vec::new(),
        fields: HashMap::new(),
        is_disabled: false,
    };
    parser.add_type(Shape::Enum(vec!["false".into(), "true".into()]), 0)?;
    parser.add_type(Shape::Range(i64::MIN, i64::MAX), 0)?;
    while parser.token().word != Word::End {
        parser.item()?;
    }
    match parser.defines.first() {
        Some((name, _)) => refuse(0, format!("-D {name}: the model has no constant of that name")),
        None => Ok(parser.program),
    }
}

impl Recursive for Parser {
    type Error = Refusal;

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }

    fn too_deep(&self, limit: TooDeep) -> Refusal {
        Refusal { line: self.line(), message: limit.to_string() }
    }
}

impl Parser {
    fn item(&mut self) -> Parsed<()> {
        let (start, rules) = (self.here(), self.program.rules.len());
        if self.eat("procedure") || self.eat("function") {
            self.routine(start)?;
        } else if self.is_declaration() {
            self.declarations(|| Role::State)?;
        } else {
            self.rule(&Context::default())?;
        }
        if !self.program.sites.is_empty()
            || self.program.rules[rules..].iter().any(|it| it.is_start)
        {
            self.program.first_use.get_or_insert(start);
        }
        Ok(())
    }

    fn token(&self) -> &Token {
        &self.tokens[self.next]
    }

    fn line(&self) -> u32 {
        self.token().line
    }

    /// Where the next token begins.
    fn here(&self) -> usize {
        self.token().span.start
    }

    /// Where the last token ended.
    fn behind(&self) -> usize {
        self.next.checked_sub(1).map_or(0, |last| self.tokens[last].span.end)
    }

    fn fixed(&self) -> &'static str {
        if let Word::Fixed(word) = self.token().word { word } else { "" }
    }

    fn is_name(&self) -> bool {
        matches!(self.token().word, Word::Name(_))
    }

    fn eat(&mut self, word: &str) -> bool {
        let is_there = self.fixed() == word;
        self.next += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, word: &str) -> Parsed<()> {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    /// `end`, or the longer word for the end of a `construct`.
    fn end(&mut self, construct: &str) -> Parsed<()> {
        if self.eat(&format!("end{construct}")) { Ok(()) } else { self.expect("end") }
    }

    fn semicolons(&mut self) -> bool {
        let before = self.next;
        while self.eat(";") {}
        self.next > before
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = match &self.token().word {
            Word::Fixed(word) => format!("`{word}`"),
            Word::Name(name) => format!("`{name}`"),
            Word::Number(number) => format!("`{number}`"),
            Word::Text(_) => "a string".to_owned(),
            Word::End => "the end of the file".to_owned(),
        };
        refuse(self.line(), format!("expected {what}, found {found}"))
    }

    fn name(&mut self) -> Parsed<String> {
        let Word::Name(name) = self.token().word.clone() else { return self.expected("a name") };
        self.next += 1;
        Ok(name)
    }

    /// An optional string, and where it is or would be.
    fn label(&mut self) -> (Option<String>, Span) {
        let Token { word: Word::Text(text), span, .. } = self.token().clone() else {
            return (None, self.behind()..self.behind());
        };
        self.next += 1;
        (Some(text), span)
    }

    fn meaning(&self, name: &str) -> Option<Meaning> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name)).copied()
    }

    fn declare(&mut self, name: &str, meaning: Meaning, line: u32) -> Parsed<()> {
        if mark_named(name).is_some() {
            return refuse(line, format!("`{name}` is a mark, and cannot be declared"));
        }
        match self.scopes.last_mut().and_then(|scope| scope.insert(name.to_owned(), meaning)) {
            None | Some(Meaning::Unfinished) => Ok(()),
            Some(_) => refuse(line, format!("`{name}` is declared twice")),
        }
    }

    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.scopes.push(HashMap::new());
        let result = self.nested(read);
        self.scopes.pop();
        result
    }

    fn disabled_if<T>(&mut self, is_disabled: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.is_disabled;
        self.is_disabled |= is_disabled;
        let result = read(self);
        self.is_disabled = before;
        result
    }
}

fn mark_named(name: &str) -> Option<Mark> {
    Mark::ALL.into_iter().find(|it| it.procedure() == name)
}
