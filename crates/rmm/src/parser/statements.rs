//! Statements.

use super::Parser;
use crate::Result;
use crate::lexer::{Class, Token};
use crate::syntax::{Effect, Form, Statement, Written};
use source::Recursive;

/// The words that a colon follows, and that are no labels.
const ACCESSES: [&str; 5] = ["assume", "read", "syncrd", "write", "syncwr"];

impl<'a> Parser<'_, 'a> {
    pub(super) fn statements(&mut self) -> Result<Vec<Statement<'a>>> {
        self.separated(";", Self::statement)
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        let is_labelled = self.is_at(Class::Name)
            && self.tokens[self.next + 1].text == ":"
            && !ACCESSES.contains(&self.peek().text);
        let label = is_labelled.then(|| (self.take(), self.take()).0);
        let start = self.next;
        let form = self.nested(Self::form)?;
        Ok(Statement { label, form, span: start..self.next })
    }

    fn alternatives(&mut self) -> Result<Vec<Vec<Statement<'a>>>> {
        self.expect("{")?;
        let alternatives = self.separated("or", Self::statements)?;
        match self.accept("}") {
            true => Ok(alternatives),
            false => self.peek().unexpected("`;`, `or` or `}`"),
        }
    }

    /// What the statements of a locked block do.
    fn flatten(&self, statements: Vec<Statement<'a>>) -> Result<Vec<Written<'a>>> {
        let mut effects = Vec::new();
        for Statement { label, form, span } in statements {
            let first = self.tokens[span.start];
            match (label, form) {
                (Some(label), _) => return label.error("a locked block cannot hold a label"),
                (_, Form::Step(step)) => effects.extend(step),
                (_, Form::Block(block)) => effects.extend(self.flatten(block)?),
                _ => return first.error(format!("a locked block cannot hold `{}`", first.text)),
            }
        }
        Ok(effects)
    }

    fn write(&mut self) -> Result<Written<'a>> {
        self.expect(":")?;
        let address = self.address()?;
        self.expect(":=")?;
        Ok(Effect::Write(address, self.sum()?))
    }

    fn read(&mut self) -> Result<Written<'a>> {
        self.expect(":")?;
        if self.is_at(Class::Register) {
            let register = self.take();
            self.expect(":=")?;
            return Ok(Effect::Read(register, self.address()?));
        }
        let address = self.address()?;
        self.expect("=")?;
        Ok(Effect::Await(address, self.sum()?))
    }

    fn swap(&mut self) -> Result<Vec<Written<'a>>> {
        self.expect("(")?;
        let address = self.address()?;
        let old = self.expect(",").and_then(|()| self.sum())?;
        let new = self.expect(",").and_then(|()| self.sum())?;
        self.expect(")")?;
        Ok(vec![Effect::Await(address.clone(), old), Effect::Write(address, new)])
    }

    fn form(&mut self) -> Result<Form<'a>> {
        let first = self.take();
        let step = |effect| Form::Step(vec![effect]);
        Ok(match first.text {
            // The last two order nothing that TSO does not.
            "nop" | "ssfence" | "llfence" => Form::Step(Vec::new()),
            "fence" => step(Effect::Fence),
            "goto" => Form::Goto(self.take_a(Class::Name, "a label")?),
            "assume" => step(Effect::Assume(self.expect(":").and_then(|()| self.condition())?)),
            "read" | "syncrd" => step(self.read()?),
            "write" | "syncwr" => step(self.write()?),
            "slocked" => step(self.expect("write").and_then(|()| self.write())?),
            "cas" => Form::Step(self.swap()?),
            "locked" if self.accept("write") => Form::Step(vec![Effect::Fence, self.write()?]),
            "locked" => {
                let alternatives = self.alternatives()?.into_iter().map(|it| self.flatten(it));
                step(Effect::Choose(alternatives.collect::<Result<_>>()?))
            }
            "if" => {
                let condition = self.condition()?;
                let then = self.expect("then").and_then(|()| self.statement())?;
                let otherwise = self.accept("else").then(|| self.statement()).transpose()?;
                Form::If(condition, Box::new(then), otherwise.map(Box::new))
            }
            "while" => {
                let condition = self.condition()?;
                Form::While(condition, Box::new(self.expect("do").and_then(|()| self.statement())?))
            }
            "either" => Form::Either(self.alternatives()?),
            "{" => {
                let block = self.statements()?;
                if !self.accept("}") {
                    return self.peek().unexpected("`;` or `}`");
                }
                Form::Block(block)
            }
            _ if first.class == Class::Register => {
                step(Effect::Assign(first, self.expect(":=").and_then(|()| self.sum())?))
            }
            name if first.class == Class::Name && name != "process" && self.peek().text == "(" => {
                return first.error(format!("unknown macro `{name}`"));
            }
            name if first.class == Class::Name && [":=", "["].contains(&self.peek().text) => {
                return first.error(format!("a store to `{name}` begins with `write:`"));
            }
            _ => match self.tokens[..self.next].iter().rev().take(2).find(|it| it.text == ";") {
                Some(semicolon) => {
                    return Token { line: semicolon.line, ..first }
                        .unexpected("a statement after `;`");
                }
                None => return first.unexpected("a statement"),
            },
        })
    }
}
