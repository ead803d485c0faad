//! C as it is written. A call is only a name and arguments here: `lower` finds what it means.

pub(crate) type Name = Box<str>;

/// `P0(int *x) { ... }`
#[derive(Clone, Debug)]
pub(crate) struct Thread {
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
    /// What stands between the braces. The hash covers it letter by letter.
    pub text: String,
}

/// A register that starts with the address of the shared variable of the same name.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub name: Name,
    /// Its type, spelled as the hash takes it.
    pub spelling: String,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub line: u32,
    pub kind: StatementKind,
}

#[derive(Clone, Debug)]
pub(crate) enum StatementKind {
    /// A declaration without a value, or a lone `;`.
    Empty,
    Evaluate(Expression),
    /// The place, and its new value.
    Assign(Expression, Expression),
    Block(Vec<Statement>),
    If(Expression, Box<Statement>, Option<Box<Statement>>),
    While(Expression, Box<Statement>),
}

/// Casts and parentheses leave no trace.
#[derive(Clone, Debug)]
pub(crate) enum Expression {
    Number(i64),
    /// A register, a macro's parameter, or a constant such as a memory order.
    Name(Name),
    /// An operator as an argument, as in `__atomic_op(x, +, 1)`.
    Operator(Operator),
    Dereference(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
    Call(Box<Call>),
}

/// `name{tags}(arguments)`
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub name: Name,
    pub tags: Vec<Name>,
    pub arguments: Vec<Expression>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    Xor,
    And,
    AndNot,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Operator {
    /// The operator with this sign, and how tightly it binds.
    pub fn from_sign(sign: &str) -> Option<(Operator, u8)> {
        Some(match sign {
            "|" => (Operator::Or, 1),
            "^" => (Operator::Xor, 2),
            "&" => (Operator::And, 3),
            "==" => (Operator::Equal, 4),
            "!=" => (Operator::NotEqual, 4),
            "<" => (Operator::Less, 5),
            "<=" => (Operator::LessOrEqual, 5),
            ">" => (Operator::Greater, 5),
            ">=" => (Operator::GreaterOrEqual, 5),
            "+" => (Operator::Add, 6),
            "-" => (Operator::Subtract, 6),
            "*" => (Operator::Multiply, 7),
            "/" => (Operator::Divide, 7),
            _ => return None,
        })
    }

    /// Whether the result is 0 or 1.
    pub fn compares(self) -> bool {
        use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }
}
