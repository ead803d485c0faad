//! The syntax of metadata. Any kind of node, with any fields, is accepted.

use super::lexer::{Token, unescape_text};
use super::{Parsed, Parser, malformed};
use crate::ir::{LocalId, Node, Offset, Text};
use source::Recursive;
use std::borrow::Cow;

/// An operand of a metadata node.
#[derive(Clone, Copy, Debug)]
pub enum Field<'a> {
    Node(Node),
    Number(&'a str),
    Text(&'a str),
    /// A keyword, or flags with bars between them.
    Words(&'a str),
    Local(LocalId),
    /// `null`, or a constant.
    Other,
}

/// A metadata node.
#[derive(Debug)]
pub struct Record<'a> {
    /// Such as `DILocation`. Empty for a tuple.
    pub kind: &'a str,
    /// A tuple's fields have empty names.
    pub fields: Vec<(&'a str, Field<'a>)>,
}

impl<'a> Record<'a> {
    fn get(&self, name: &str) -> Option<Field<'a>> {
        self.fields.iter().find(|(key, _)| *key == name).map(|(_, field)| *field)
    }

    pub fn node(&self, name: &str) -> Option<Node> {
        match self.get(name)? {
            Field::Node(node) => Some(node),
            _ => None,
        }
    }

    /// A number that is not negative.
    pub fn number(&self, name: &str) -> Option<u64> {
        match self.get(name)? {
            Field::Number(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    pub fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        match self.get(name)? {
            Field::Text(text) => Some(unescape_text(text)),
            _ => None,
        }
    }

    /// Empty if the field is missing.
    pub fn words(&self, name: &str) -> &'a str {
        match self.get(name) {
            Some(Field::Words(words)) => words,
            _ => "",
        }
    }

    /// The operands that are nodes.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.fields.iter().filter_map(|(_, field)| match field {
            Field::Node(node) => Some(*node),
            _ => None,
        })
    }
}

impl<'a> Parser<'a> {
    /// A node that is written out.
    pub(super) fn record(&mut self) -> Parsed<Record<'a>> {
        self.eat_word("distinct");
        let (kind, open, close) = match self.lexer.token {
            Token::Metadata(kind) => (kind, '(', ')'),
            Token::Punctuation('!') => ("", '{', '}'),
            _ => return self.expected("a metadata node"),
        };
        self.lexer.advance();
        self.expect(open)?;
        let fields = self.list(close, |parser| {
            let mut name = "";
            if let Token::Label(label) = parser.lexer.token {
                name = label;
                parser.lexer.advance();
            }
            Ok((name, parser.field()?))
        })?;
        Ok(Record { kind, fields })
    }

    /// A node, by number or written out.
    pub(super) fn node(&mut self) -> Parsed<Node> {
        let offset = self.lexer.offset;
        let Token::Node(number) = self.lexer.token else {
            return self.nested(Self::record).map(|_| Node(offset));
        };
        self.lexer.advance();
        let Text { content, tail, .. } = &self.module.text;
        let in_tail = tail.as_ref().filter(|tail| u64::from(number) < tail.size);
        let node = in_tail.map(|_| Node(content.len() as Offset + number));
        match node.or_else(|| self.module.nodes.get(number)) {
            Some(node) => Ok(node),
            None => malformed(offset, format!("the metadata `!{number}` is not defined")),
        }
    }

    pub(super) fn field(&mut self) -> Parsed<Field<'a>> {
        match self.lexer.token {
            Token::Punctuation('!') if matches!(self.lexer.peek(), Token::Text(_)) => {
                self.lexer.advance();
                self.string().map(Field::Text)
            }
            Token::Node(_) => self.node().map(Field::Node),
            Token::Metadata(_) | Token::Punctuation('!') | Token::Word("distinct") => {
                let node = self.node()?;
                // LLVM writes out only expressions, which nothing here reads.
                Ok(if self.is_in_tail { Field::Other } else { Field::Node(node) })
            }
            Token::Text(_) => self.string().map(Field::Text),
            // The operands of a `GenericDINode`.
            Token::Punctuation('{')
                if matches!(self.lexer.peek(), Token::Node(_) | Token::Punctuation('!')) =>
            {
                self.lexer.skip_brackets();
                Ok(Field::Other)
            }
            _ if self.at_type() => self.described_value(),
            Token::Word("null") => {
                self.lexer.advance();
                Ok(Field::Other)
            }
            Token::Number(digits) if self.lexer.peek() != Token::Punctuation('|') => {
                self.lexer.advance();
                Ok(Field::Number(digits))
            }
            Token::Word(_) | Token::Number(_) => self.words(),
            _ => self.expected("a metadata operand"),
        }
    }

    fn words(&mut self) -> Parsed<Field<'a>> {
        let start = self.lexer.offset as usize;
        loop {
            let offset = self.lexer.offset as usize;
            let length = self.take("a flag", |token| match token {
                Token::Word(word) | Token::Number(word) => Some(word.len()),
                _ => None,
            })?;
            if !self.eat('|') {
                return Ok(Field::Words(&self.lexer.text[start..offset + length]));
            }
        }
    }

    /// A value that metadata describes. That is no use of it: it need not be computed yet.
    fn described_value(&mut self) -> Parsed<Field<'a>> {
        let ty = self.ty()?;
        if let (Token::Local(name), Some(scope)) = (self.lexer.token, &mut self.scope) {
            let local = scope.mention(name, self.lexer.offset);
            self.lexer.advance();
            return Ok(Field::Local(local));
        }
        self.value(ty).map(|_| Field::Other)
    }

    /// `!name !node`, if that comes next.
    pub(super) fn attachment(&mut self) -> Parsed<Option<(&'a str, Node)>> {
        let Token::Metadata(name) = self.lexer.token else { return Ok(None) };
        self.lexer.advance();
        Ok(Some((name, self.node()?)))
    }
}
