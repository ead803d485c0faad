//! The grammar of threads, statements and expressions, shared by tests and macro files.

use super::lex::{Lexer, Token};
use super::syntax::{
    Call, Expression, Name, Operator, Parameter, Statement, StatementKind, Thread,
};
use super::types;
use source::{Diagnostic, Nesting, Recursive, TooDeep};

/// How deeply statements, expressions and macros may nest.
pub(super) const DEEPEST: u32 = 200;

/// C's statements that a litmus test does not have.
const UNSUPPORTED: [&str; 7] = ["for", "do", "goto", "return", "break", "continue", "switch"];

type Parsed<T> = Result<T, Diagnostic>;

pub(crate) struct Parser<'a> {
    pub lexer: Lexer<'a>,
    nesting: Nesting,
    pub calls: super::Calls,
    /// Whether `!`, `&&` and `||` are read, as calls, and the label of a call, as its tag.
    pub opencl: bool,
}

impl Recursive for Parser<'_> {
    type Error = Diagnostic;

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }

    fn too_deep(&self, limit: TooDeep) -> Diagnostic {
        self.lexer.error(limit.to_string())
    }
}

impl<'a> Parser<'a> {
    /// `text` starts in line `line` of `file`.
    pub fn new(file: &'a str, text: &'a str, line: u32) -> Self {
        Parser {
            lexer: Lexer::new(file, text, line),
            nesting: Nesting::new(DEEPEST),
            calls: Default::default(),
            opencl: false,
        }
    }

    /// The name of the thread with this number, and the type before it if there is one.
    pub fn thread_name(&mut self, number: usize) -> Parsed<()> {
        crate::format::admit_thread(number).map_err(|it| self.lexer.error(it))?;
        if self.lexer.eat("void") {
            self.lexer.eat("*");
        }
        match self.lexer.token {
            Token::Name(name) if name.strip_prefix('P').map(str::parse) == Some(Ok(number)) => {
                self.lexer.advance();
                Ok(())
            }
            _ => Err(self.lexer.unexpected(&format!("the thread `P{number}`"))),
        }
    }

    /// What follows the name of a thread.
    pub fn thread(&mut self) -> Parsed<Thread> {
        let parameters = self.list("(", ")", Self::parameter)?;
        let start = self.lexer.start + 1;
        self.lexer.expect("{")?;
        let body = self.statements()?;
        let text = self.lexer.text()[start..self.lexer.start].replace("\r\n", "\n");
        self.lexer.advance();
        Ok(Thread { parameters, body, text })
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let spelling = types::parse(&mut self.lexer)?;
        let line = self.lexer.line;
        let name = self.lexer.name("the name of a parameter")?;
        if !spelling.ends_with('*') {
            let message = format!("the parameter `{name}` must point to a shared variable");
            return Err(self.lexer.error_at(line, message));
        }
        self.calls.kernel_types |= types::KERNEL.iter().any(|name| spelling.contains(name));
        Ok(Parameter { name: name.into(), spelling, line })
    }

    /// Items between brackets, with commas between them.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl Fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        self.lexer.expect(open)?;
        let mut items = Vec::new();
        while !self.lexer.at(close) {
            self.lexer.check_length()?;
            items.push(item(self)?);
            if !self.lexer.eat(",") {
                break;
            }
        }
        self.lexer.expect(close)?;
        Ok(items)
    }

    /// The statements up to a closing brace, which stays.
    fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.lexer.at("}") {
            if self.lexer.token == Token::End {
                return Err(self.lexer.unexpected("`}`"));
            }
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    pub fn statement(&mut self) -> Parsed<Statement> {
        self.lexer.check_length()?;
        Ok(Statement { line: self.lexer.line, kind: self.nested(Self::statement_kind)? })
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind> {
        Ok(if self.lexer.eat("{") {
            let statements = self.statements()?;
            self.lexer.advance();
            StatementKind::Block(statements)
        } else if self.lexer.eat("if") {
            self.lexer.expect("(")?;
            let condition = self.expression()?;
            self.lexer.expect(")")?;
            let then = Box::new(self.statement()?);
            let otherwise = self.lexer.eat("else").then(|| self.statement()).transpose()?;
            StatementKind::If(condition, then, otherwise.map(Box::new))
        } else if self.lexer.eat("while") {
            StatementKind::While(self.operand()?, Box::new(self.statement()?))
        } else {
            let kind = self.simple_statement()?;
            self.lexer.expect(";")?;
            kind
        })
    }

    /// A statement that ends with a semicolon, without that.
    fn simple_statement(&mut self) -> Parsed<StatementKind> {
        let declares = types::starts(self.lexer.token);
        let left = match self.lexer.token {
            Token::Sign(";") => return Ok(StatementKind::Empty),
            Token::Name(word) if UNSUPPORTED.contains(&word) && self.lexer.next() != EQUALS => {
                let message = format!("`{word}` is not supported: use `if` and `while`");
                return Err(self.lexer.error(message));
            }
            Token::Name("else") => return Err(self.lexer.unexpected("a statement")),
            Token::Name(label) if self.opencl && self.lexer.next() == Token::Sign(":") => {
                self.lexer.advance();
                self.lexer.advance();
                let Expression::Call(call) = self.operand()? else {
                    return Err(self.lexer.error("only a barrier has a label"));
                };
                Expression::Call(Box::new(Call { tags: vec![label.into()], ..*call }))
            }
            _ if declares => {
                types::parse(&mut self.lexer)?;
                Expression::Name(self.lexer.name("the name of a variable")?.into())
            }
            _ => self.expression()?,
        };
        Ok(match (&left, self.lexer.token) {
            (_, EQUALS) => {
                self.lexer.advance();
                StatementKind::Assign(left, self.expression()?)
            }
            _ if declares => StatementKind::Empty,
            (Expression::Name(name), Token::Name(_)) => {
                return Err(self.lexer.error(format!("unknown type `{name}`")));
            }
            _ => StatementKind::Evaluate(left),
        })
    }

    pub fn expression(&mut self) -> Parsed<Expression> {
        if !self.opencl {
            return self.binary(0);
        }
        self.joined("||", |parser| parser.joined("&&", |parser| parser.binary(0)))
    }

    fn joined(
        &mut self,
        sign: &str,
        part: fn(&mut Self) -> Parsed<Expression>,
    ) -> Parsed<Expression> {
        let first = part(self)?;
        if !self.lexer.at(sign) {
            return Ok(first);
        }
        let mut parts = vec![first];
        while self.lexer.eat(sign) {
            parts.push(part(self)?);
        }
        Ok(self.logic(sign, parts))
    }

    fn logic(&self, sign: &str, arguments: Vec<Expression>) -> Expression {
        let line = self.lexer.line;
        Expression::Call(Box::new(Call { name: sign.into(), tags: Vec::new(), arguments, line }))
    }

    /// An expression whose operators all bind more tightly than `looser`.
    fn binary(&mut self, looser: u8) -> Parsed<Expression> {
        self.chain(|this| {
            let mut left = this.operand()?;
            while let Token::Sign(sign) = this.lexer.token
                && let Some((operator, strength)) = Operator::from_sign(sign)
                && strength > looser
            {
                this.lengthen()?;
                this.lexer.advance();
                let right = this.nested(|it| it.binary(strength))?;
                left = Expression::Binary(operator, Box::new([left, right]));
            }
            Ok(left)
        })
    }

    fn operand(&mut self) -> Parsed<Expression> {
        self.lexer.check_length()?;
        self.nested(Self::operand_kind)
    }

    fn operand_kind(&mut self) -> Parsed<Expression> {
        let token = self.lexer.token;
        Ok(match token {
            Token::Number(_) => self.number(1)?,
            Token::Name(name) if !types::starts(token) => self.name_or_call(name)?,
            _ if self.lexer.eat("-") => self.number(-1)?,
            _ if self.opencl && self.lexer.eat("!") => {
                let operand = self.operand()?;
                self.logic("!", vec![operand])
            }
            _ if self.lexer.eat("*") => Expression::Dereference(Box::new(self.operand()?)),
            _ if self.lexer.eat("(") => match types::starts(self.lexer.token) {
                true => {
                    types::parse(&mut self.lexer)?;
                    self.lexer.expect(")")?;
                    self.operand()?
                }
                false => {
                    let inner = self.expression()?;
                    self.lexer.expect(")")?;
                    inner
                }
            },
            Token::Sign("&") => {
                let message = "taking an address with `&` is not supported: use a parameter";
                return Err(self.lexer.error(message));
            }
            _ => return Err(self.lexer.unexpected("an expression")),
        })
    }

    fn number(&mut self, sign: i64) -> Parsed<Expression> {
        let Token::Number(digits) = self.lexer.token else {
            return Err(self.lexer.unexpected("a number"));
        };
        let value = match digits.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16),
            None => digits.parse(),
        };
        let value =
            value.map_err(|_| self.lexer.error(format!("`{digits}` is not a number that fits")))?;
        self.lexer.advance();
        Ok(Expression::Number(sign * value))
    }

    fn name_or_call(&mut self, name: &str) -> Parsed<Expression> {
        let line = self.lexer.line;
        self.lexer.advance();
        let tagged = name.starts_with("__") && self.lexer.at("{");
        if !tagged && !self.lexer.at("(") {
            return Ok(Expression::Name(name.into()));
        }
        let tags = if tagged { self.list("{", "}", Self::tag)? } else { Vec::new() };
        let arguments = match self.lexer.at("(") {
            true => self.list("(", ")", Self::argument)?,
            false => Vec::new(),
        };
        self.calls.add(name);
        Ok(Expression::Call(Box::new(Call { name: name.into(), tags, arguments, line })))
    }

    fn tag(&mut self) -> Parsed<Name> {
        let mut tag = self.lexer.name("a tag")?.to_owned();
        while self.lexer.eat("-") {
            tag.extend(["-", self.lexer.name("the rest of a tag")?]);
        }
        Ok(tag.into())
    }

    fn argument(&mut self) -> Parsed<Expression> {
        let operator = match self.lexer.token {
            Token::Sign("+") => Operator::Add,
            Token::Sign("-") => Operator::Subtract,
            Token::Sign("|") => Operator::Or,
            Token::Sign("^") => Operator::Xor,
            Token::Sign("&") if self.lexer.next() == Token::Sign("~") => {
                self.lexer.advance();
                Operator::AndNot
            }
            Token::Sign("&") => Operator::And,
            _ => return self.expression(),
        };
        if self.lexer.next() != Token::Sign(",") {
            return self.expression();
        }
        self.lexer.advance();
        Ok(Expression::Operator(operator))
    }
}

const EQUALS: Token = Token::Sign("=");
