//! Macro files (`.def`), which define the functions that a test in C may call.

use super::lex::Token;
use super::parse::Parser;
use super::syntax::{Expression, Name, Statement};
use rustc_hash::FxHashMap;
use source::{Diagnostic, FileKind};

/// The definitions of a macro file. A later one replaces an earlier one of the same name.
#[derive(Debug, Default)]
pub struct Macros {
    pub(super) file: String,
    /// Those that have a value: `READ_ONCE(X) __load{ONCE}(X)`.
    pub(super) expressions: FxHashMap<Name, Macro<Expression>>,
    /// Those that have none: `smp_mb() { __fence{MB}; }`.
    pub(super) statements: FxHashMap<Name, Macro<Statement>>,
}

#[derive(Debug)]
pub(super) struct Macro<Body> {
    pub parameters: Vec<Name>,
    pub body: Body,
    pub line: u32,
}

impl Macros {
    /// Whether it has a macro with this name.
    pub fn defines(&self, name: &str) -> bool {
        self.expressions.contains_key(name) || self.statements.contains_key(name)
    }

    /// Reads a macro file. `file` is for messages.
    pub fn parse(file: &str, text: &str) -> Result<Macros, Diagnostic> {
        let mut macros = Macros { file: file.to_owned(), ..Macros::default() };
        let mut parser = Parser::new(file, FileKind::Macros.admit(file, text)?, 1);
        while parser.lexer.token != Token::End {
            let line = parser.lexer.line;
            let name = parser.lexer.name("the name of a macro")?.into();
            let parameters =
                parser.list("(", ")", |parser| parser.lexer.name("a parameter").map(Name::from))?;
            if parser.lexer.at("{") {
                let body = parser.statement()?;
                macros.statements.insert(name, Macro { parameters, body, line });
            } else {
                let body = parser.expression()?;
                macros.expressions.insert(name, Macro { parameters, body, line });
            }
        }
        Ok(macros)
    }
}
