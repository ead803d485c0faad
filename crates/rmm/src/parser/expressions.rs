//! Sums, conditions and addresses.

use super::Parser;
use crate::Result;
use crate::lexer::{Class, Token};
use crate::syntax::{Address, Condition, Sum};
use source::Recursive;
use std::cmp::Ordering::{self, Equal, Greater, Less};

const COMPARISONS: [(&str, &[Ordering]); 6] = [
    ("=", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<", &[Less]),
    (">", &[Greater]),
    ("<=", &[Less, Equal]),
    (">=", &[Equal, Greater]),
];

impl<'a> Parser<'_, 'a> {
    fn add_unit(&mut self, mut sign: i8, sum: &mut Sum<Token<'a>>) -> Result<()> {
        while self.accept("-") {
            sign = -sign;
        }
        match self.peek().class {
            Class::Register => sum.terms.push((sign, self.take())),
            Class::Number => sum.constant += i128::from(sign) * i128::from(self.natural()?),
            _ if self.accept("(") => {
                self.nested(|it| it.add_sum(sign, sum))?;
                if COMPARISONS.iter().any(|it| it.0 == self.peek().text) {
                    return self.peek().unexpected("`)` (a condition is grouped by `[` and `]`)");
                }
                self.expect(")")?;
            }
            Class::Name if self.tokens[self.next + 1].text == "(" => {
                let name = self.peek();
                return name.error(format!("unknown macro `{}`", name.text));
            }
            Class::Name
                if self.is_at(Class::Name) && !["then", "do"].contains(&self.peek().text) =>
            {
                return self.peek().unexpected(
                    "a register or a number (`read: $r := x` gets a variable's value)",
                );
            }
            _ if self.peek().text == "=" => {
                return self.peek().unexpected("a register or a number (equality is a single `=`)");
            }
            _ => return self.peek().unexpected("a register or a number"),
        }
        Ok(())
    }

    fn add_sum(&mut self, sign: i8, sum: &mut Sum<Token<'a>>) -> Result<()> {
        self.add_unit(sign, sum)?;
        // A minus is left for the unit.
        while self.accept("+") || self.peek().text == "-" {
            self.add_unit(sign, sum)?;
        }
        Ok(())
    }

    pub(super) fn sum(&mut self) -> Result<Sum<Token<'a>>> {
        let mut sum = Sum { constant: 0, terms: Vec::new() };
        self.add_sum(1, &mut sum).map(|()| sum)
    }

    fn literal(&mut self) -> Result<Condition<Token<'a>>> {
        let is_negated = self.accept("not");
        let atom = if self.accept("true") {
            Condition::All(Vec::new())
        } else if self.accept("false") {
            Condition::Any(Vec::new())
        } else if self.accept("[") {
            let inner = self.nested(Self::condition)?;
            self.expect("]").map(|()| inner)?
        } else {
            let mut difference = self.sum()?;
            let Some(comparison) = COMPARISONS.iter().find(|it| self.accept(it.0)) else {
                return self.peek().unexpected("a comparison");
            };
            self.add_sum(-1, &mut difference)?;
            Condition::Sign(difference, comparison.1)
        };
        Ok(if is_negated { Condition::Not(Box::new(atom)) } else { atom })
    }

    pub(super) fn condition(&mut self) -> Result<Condition<Token<'a>>> {
        let conjunction = |it: &mut Self| it.separated("&&", Self::literal).map(Condition::All);
        self.separated("||", conjunction).map(Condition::Any)
    }

    pub(super) fn address(&mut self) -> Result<Address<'a>> {
        let address = if self.accept("[") {
            Address::Pointer(self.sum()?)
        } else {
            let name = self.take_a(Class::Name, "a variable")?;
            if !self.accept("[") {
                return Ok(Address::Global(name));
            }
            match self.peek().class {
                Class::Number => Address::Local(name, Some(self.natural()? as usize)),
                _ if self.accept("my") => Address::Local(name, None),
                _ => return self.peek().unexpected("`my` or a number"),
            }
        };
        self.expect("]").map(|()| address)
    }
}
