//! The parser for textual LLVM IR, as LLVM 14 to 21 write it.
//!
//! [`index`] finds where everything in a module starts. Variables, bodies and metadata nodes are
//! parsed from there when they are needed. Attributes that do not matter here are skipped,
//! whatever their name, since each release of LLVM adds some.

mod call;
mod constant;
mod function;
mod global;
mod index;
mod instruction;
mod lexer;
mod member;
mod memory;
mod metadata;
mod operation;
mod scope;
mod types;
mod verify;

pub use index::index;
pub use metadata::{Field, Record};

use crate::ir::{
    Body, Malformed, Module, NESTING_LIMIT, Node, Offset, SymbolId, SymbolKind, Variable,
};
use lexer::{Lexer, Token};
use scope::Scope;
use source::{Nesting, Recursive, TooDeep};

type Parsed<T> = Result<T, Malformed>;

fn malformed<T>(offset: Offset, message: impl Into<String>) -> Parsed<T> {
    Err(Malformed { offset, message: message.into() })
}

impl Module {
    /// The body of a function that the module defines.
    pub fn body(&self, function: SymbolId) -> Result<&Body, &Malformed> {
        let symbol = self.symbol(function);
        symbol.body.get_or_init(|| Parser::new(self, symbol.offset).body().map(Box::new)).as_deref()
    }

    /// The `DISubprogram` of a function, from its header alone.
    pub fn subprogram(&self, function: SymbolId) -> Option<Node> {
        Parser::new(self, self.symbol(function).offset).header().ok()?.subprogram
    }

    /// A variable or an alias.
    pub fn variable(&self, variable: SymbolId) -> Parsed<Variable> {
        Parser::new(self, self.symbol(variable).offset).variable()
    }

    /// The contents of a metadata node.
    pub fn record(&self, node: Node) -> Option<Record<'_>> {
        let mut parser = match node.0.checked_sub(self.text.content.len() as Offset) {
            Some(number) => Parser::of_tail(self, self.text.tail.as_ref()?.node(number)?),
            None => Parser::new(self, node.0),
        };
        parser.record().ok()
    }

    /// Parses all functions and metadata, to find the first error. The linker parses the rest.
    pub fn validate(&self) -> Parsed<()> {
        for symbol in self.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Function) {
            let mut parser = Parser::new(self, symbol.offset);
            match parser.lexer.token {
                Token::Word("define") => _ = parser.body()?,
                Token::Word("declare") => parser.declaration()?,
                _ => _ = parser.variable()?,
            }
            for (function, label, offset) in parser.block_addresses {
                self.check_block_address(function, label, offset)?;
            }
        }
        let mut nodes: Vec<Offset> = self.nodes.all().map(|node| node.0).collect();
        nodes.sort_unstable();
        nodes.into_iter().try_for_each(|offset| {
            let mut parser = Parser::new(self, offset);
            parser.record()?;
            parser.end_of_line()
        })
    }

    fn check_block_address(&self, function: SymbolId, label: &str, offset: Offset) -> Parsed<()> {
        match self.body(function) {
            Ok(body) if body.labels.contains_key(label) => Ok(()),
            Ok(_) => malformed(offset, format!("the label `%{label}` is not defined")),
            Err(error) => malformed(error.offset, &error.message),
        }
    }
}

struct Parser<'a> {
    module: &'a Module,
    lexer: Lexer<'a>,
    /// The lexer is on a line of the tail, whose offsets name nothing.
    is_in_tail: bool,
    nesting: Nesting,
    /// The named types that the type being parsed holds by value, and that have no layout yet.
    pending: Vec<&'a str>,
    /// The function being parsed.
    scope: Option<Scope<'a>>,
    /// Each `blockaddress` seen. Its label may be in a function that is not parsed yet.
    block_addresses: Vec<(SymbolId, &'a str, Offset)>,
}

impl Recursive for Parser<'_> {
    type Error = Malformed;

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }

    fn too_deep(&self, limit: TooDeep) -> Malformed {
        Malformed { offset: self.lexer.offset, message: limit.to_string() }
    }
}

impl<'a> Parser<'a> {
    fn new(module: &'a Module, offset: Offset) -> Self {
        Self::with(module, Lexer::new(&module.text.content, offset), false)
    }

    fn of_tail(module: &'a Module, line: &'a str) -> Self {
        Self::with(module, Lexer::new(line, 0), true)
    }

    fn with(module: &'a Module, lexer: Lexer<'a>, is_in_tail: bool) -> Self {
        let (pending, block_addresses) = (Vec::new(), Vec::new());
        let nesting = Nesting::new(NESTING_LIMIT);
        Parser { module, lexer, is_in_tail, nesting, pending, scope: None, block_addresses }
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        malformed(self.lexer.offset, format!("expected {what}, found {}", self.lexer.token))
    }

    fn at(&self, mark: char) -> bool {
        self.lexer.token == Token::Punctuation(mark)
    }

    fn eat(&mut self, mark: char) -> bool {
        self.eat_token(Token::Punctuation(mark))
    }

    fn eat_word(&mut self, word: &'static str) -> bool {
        self.eat_token(Token::Word(word))
    }

    fn eat_token(&mut self, token: Token<'a>) -> bool {
        let found = self.lexer.token == token;
        if found {
            self.lexer.advance();
        }
        found
    }

    fn expect(&mut self, mark: char) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{mark}`")) }
    }

    fn expect_word(&mut self, word: &'static str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    /// Takes the token if `read` makes something of it.
    fn take<T>(&mut self, what: &str, read: impl FnOnce(Token<'a>) -> Option<T>) -> Parsed<T> {
        let Some(value) = read(self.lexer.token) else { return self.expected(what) };
        self.lexer.advance();
        Ok(value)
    }

    /// Takes a word that is in a table.
    fn keyword<T: Copy>(&mut self, what: &str, table: &[(&str, T)]) -> Parsed<T> {
        self.take(what, |token| match token {
            Token::Word(word) => lookup(table, word),
            _ => None,
        })
    }

    fn number(&mut self) -> Parsed<u64> {
        self.take("a number below 2^64", |token| match token {
            Token::Number(digits) => digits.parse().ok(),
            _ => None,
        })
    }

    fn alignment(&mut self) -> Parsed<u64> {
        let offset = self.lexer.offset;
        match self.number()? {
            align if align.is_power_of_two() && align <= 1 << 31 => Ok(align),
            _ => malformed(offset, "an alignment must be a power of two, up to 2^31"),
        }
    }

    fn string(&mut self) -> Parsed<&'a str> {
        self.take("a string", |token| match token {
            Token::Text(text) => Some(text),
            _ => None,
        })
    }

    fn local_name(&mut self) -> Parsed<&'a str> {
        self.take("a name that starts with `%`", |token| match token {
            Token::Local(name) => Some(name),
            _ => None,
        })
    }

    /// Items separated by commas, up to and including `close`.
    fn list<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        if self.eat(close) {
            return Ok(items);
        }
        loop {
            items.push(item(self)?);
            if self.eat(close) {
                return Ok(items);
            } else if !self.eat(',') {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
    }

    /// Skips a list in parentheses, if there is one.
    fn skip_parentheses(&mut self) -> Parsed<()> {
        let offset = self.lexer.offset;
        if self.at('(') && !self.lexer.skip_brackets() {
            return malformed(offset, "this `(` is not closed");
        }
        Ok(())
    }

    fn on_same_line(&self) -> bool {
        !self.lexer.starts_line && self.lexer.token != Token::End
    }

    fn end_of_line(&self) -> Parsed<()> {
        if self.on_same_line() { self.expected("the end of the line") } else { Ok(()) }
    }
}

fn lookup<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(name, _)| *name == word).map(|(_, value)| *value)
}
