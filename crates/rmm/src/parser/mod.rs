//! From tokens to syntax, by recursive descent.

mod expressions;
mod statements;

use crate::lexer::{Class, Token};
use crate::syntax::{Declaration, Process, Program};
use crate::{Error, MOST_LIVENESS, MOST_PROCESSES, MOST_TOKENS, MOST_VALUES, OUTSIDE, Result};
use finite::Value;
use source::{Nesting, Recursive, TooDeep};

/// The words that end a list of names.
const SECTIONS: [&str; 6] = ["forbidden", "predicates", "data", "process", "registers", "text"];

struct Parser<'t, 'a> {
    tokens: &'t [Token<'a>],
    next: usize,
    nesting: Nesting,
}

impl Recursive for Parser<'_, '_> {
    type Error = Error;

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }

    fn too_deep(&self, limit: TooDeep) -> Error {
        Error(self.peek().line, limit.to_string())
    }
}

impl<'a> Parser<'_, 'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    fn take(&mut self) -> Token<'a> {
        let token = self.peek();
        self.next += usize::from(token.class != Class::End);
        token
    }

    fn accept(&mut self, text: &str) -> bool {
        let is_there = self.peek().text == text;
        self.next += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.accept(text) { Ok(()) } else { self.peek().unexpected(&format!("`{text}`")) }
    }

    fn is_at(&self, class: Class) -> bool {
        self.peek().class == class && !SECTIONS.contains(&self.peek().text)
    }

    fn take_a(&mut self, class: Class, what: &str) -> Result<Token<'a>> {
        if self.is_at(class) { Ok(self.take()) } else { self.peek().unexpected(what) }
    }

    fn separated<T>(&mut self, by: &str, parse: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![parse(self)?];
        while self.accept(by) {
            items.push(parse(self)?);
        }
        Ok(items)
    }

    fn natural(&mut self) -> Result<Value> {
        let token = self.take_a(Class::Number, "a number")?;
        token.text.parse().or_else(|_| token.error("this number does not fit in 63 bits"))
    }

    fn integer(&mut self) -> Result<Value> {
        Ok(if self.accept("-") { -self.natural()? } else { self.natural()? })
    }

    fn declaration(&mut self, class: Class, what: &str) -> Result<Declaration<'a>> {
        let name = self.take_a(class, what)?;
        let shown = name.text;
        self.expect("=")?;
        let value = if self.accept("*") { None } else { Some(self.integer()?) };
        if !self.accept(":") || self.accept("Z") {
            return name.error(format!(
                "`{shown}` has an unbounded domain, for which safety cannot be decided: give it a \
                 range, as in `{shown} = 0 : [0:3]`"
            ));
        }
        self.expect("[")?;
        let low = self.integer()?;
        self.expect(":")?;
        let high = self.integer()?;
        self.expect("]")?;
        match value {
            _ if low > high => {
                name.error(format!("the domain [{low}:{high}] of `{shown}` is empty"))
            }
            Some(value) if value < low || value > high => name
                .error(format!("`{shown}` starts with {value}, outside its domain [{low}:{high}]")),
            None if class == Class::Name && high.abs_diff(low) >= MOST_VALUES as u64 => {
                name.error(format!("`{shown}` may start with more than {MOST_VALUES} values"))
            }
            _ => {
                let initial = value.map_or(low..=high, |it| it..=it);
                Ok(Declaration { name, initial, domain: low..=high })
            }
        }
    }

    /// Those after a keyword, if it is there.
    fn declarations(&mut self, keyword: &str) -> Result<Vec<Declaration<'a>>> {
        let (class, what) = match keyword {
            "data" => (Class::Name, "a variable"),
            _ => (Class::Register, "a register"),
        };
        let mut declarations = Vec::new();
        if self.accept(keyword) {
            while declarations.is_empty() || self.is_at(class) {
                declarations.push(self.declaration(class, what)?);
            }
        }
        Ok(declarations)
    }

    fn row(&mut self) -> Result<Vec<Token<'a>>> {
        let mut row = Vec::new();
        while self.is_at(Class::Name) || self.peek().text == "*" {
            row.push(self.take());
        }
        if row.is_empty() { self.peek().unexpected("a label or `*`") } else { Ok(row) }
    }

    fn process(&mut self) -> Result<Process<'a>> {
        let (start, keyword, mut count) = (self.next, self.peek(), Some(1));
        self.expect("process")?;
        if self.accept("(") {
            count = if self.accept("*") { None } else { Some(self.natural()? as usize) };
            self.expect(")")?;
        }
        if count == Some(0) {
            return keyword.error("a process needs at least one copy");
        }
        let body = self.next;
        let mut data = self.declarations("data")?;
        let registers = self.declarations("registers")?;
        if data.is_empty() {
            data = self.declarations("data")?;
        }
        self.expect("text")?;
        let text = self.statements()?;
        if self.peek().class != Class::End && self.peek().text != "process" {
            return self.peek().unexpected("`;`, or the next `process`");
        }
        Ok(Process { count, data, registers, text, span: start..self.next, body })
    }

    fn program(&mut self) -> Result<Program<'a>> {
        self.expect("forbidden")?;
        let forbidden = self.separated(";", Self::row)?;
        if self.accept("predicates") {
            // They are hints for another kind of analysis.
            while self.peek().class != Class::End && !SECTIONS.contains(&self.peek().text) {
                self.take();
            }
        }
        let data = self.declarations("data")?;
        let (mut processes, mut copies, mut tokens, mut liveness) = (Vec::new(), 0, 0, 0);
        while processes.is_empty() || self.peek().class != Class::End {
            let (keyword, process) = (self.peek(), self.process()?);
            let count = process.count.unwrap_or(1).min(MOST_PROCESSES + 1);
            (copies, tokens) = (copies + count, tokens + count * process.span.len());
            if copies > MOST_PROCESSES || tokens > MOST_TOKENS {
                return keyword.error(format!(
                    "a program has at most {MOST_PROCESSES} processes, and {MOST_TOKENS} tokens in \
                     them: write `process(*)` for any number of copies"
                ));
            }
            liveness += count * process.span.len() * process.registers.len();
            if liveness > MOST_LIVENESS {
                return keyword.error(format!("the registers of the processes, times their tokens, are more than {MOST_LIVENESS}"));
            }
            processes.push(process);
        }
        Ok(Program { forbidden, data, processes })
    }
}

pub fn parse<'a>(tokens: &[Token<'a>]) -> Result<Program<'a>> {
    Parser { tokens, next: 0, nesting: OUTSIDE }.program()
}
