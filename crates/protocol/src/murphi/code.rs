//! Expressions and statements, and the ways to walk them.

use super::{Context, Program, PropertyId, Role, RoutineId, Rule, SiteId, TypeId, VariableId};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub line: u32,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(i64),
    Variable(VariableId),
    /// With the number of cells before the field.
    Field(Box<Expr>, usize),
    Element(Box<Expr>, Box<Expr>),
    /// A unary operator is a binary one with a constant.
    Binary(Operator, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    Quantified {
        is_universal: bool,
        over: Box<Quantifier>,
        body: Box<Expr>,
    },
    Call(Call),
    IsUndefined(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Implies,
    Or,
    And,
    Xor,
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    /// `None` on an overflow or a division by zero.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Operator::Implies => (left == 0 || right != 0).into(),
            Operator::Or => left | right,
            Operator::And => left & right,
            Operator::Xor => left ^ right,
            Operator::Less => (left < right).into(),
            Operator::AtMost => (left <= right).into(),
            Operator::Equal => (left == right).into(),
            Operator::Unequal => (left != right).into(),
            Operator::AtLeast => (left >= right).into(),
            Operator::Greater => (left > right).into(),
            Operator::ShiftLeft => left.checked_shl(right.try_into().ok()?)?,
            Operator::ShiftRight => left.checked_shr(right.try_into().ok()?)?,
            Operator::Add => left.checked_add(right)?,
            Operator::Subtract => left.checked_sub(right)?,
            Operator::Multiply => left.checked_mul(right)?,
            Operator::Divide => left.checked_div(right)?,
            Operator::Remainder => left.checked_rem(right)?,
        })
    }

    /// On booleans: the result, if the left operand decides it.
    pub fn decided_by(self, left: i64) -> Option<i64> {
        match (self, left) {
            (Operator::And, 0) => Some(0),
            (Operator::Or, 1) | (Operator::Implies, 0) => Some(1),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    pub routine: RoutineId,
    pub arguments: Vec<Expr>,
    /// Just after the parenthesis that opens the arguments.
    pub open: usize,
}

#[derive(Clone, Debug)]
pub struct Quantifier {
    pub variable: VariableId,
    pub domain: Domain,
}

#[derive(Clone, Debug)]
pub enum Domain {
    /// All values of the variable's type.
    Type,
    /// From, to and perhaps by.
    Steps(Vec<Expr>),
}

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub line: u32,
}

#[derive(Debug)]
pub enum StmtKind {
    Assign(Expr, Expr),
    Alias(Vec<VariableId>, Vec<Stmt>),
    /// An `else` has the condition `true`.
    If(Vec<(Expr, Vec<Stmt>)>),
    /// An `else` has no values.
    Switch(Expr, Vec<(Vec<Expr>, Vec<Stmt>)>),
    For(Quantifier, Vec<Stmt>),
    While(Expr, Vec<Stmt>),
    Clear(Expr),
    Undefine(Expr),
    Return(Option<Expr>),
    Call(Call),
    Mark(SiteId, Vec<Expr>),
    /// An `error` has the condition `false`.
    Property(PropertyId, Expr),
    Put,
}

impl Expr {
    pub fn constant(&self) -> Option<i64> {
        if let ExprKind::Constant(value) = self.kind { Some(value) } else { None }
    }
}

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Stmt(&'a Stmt),
}

impl Quantifier {
    fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let steps = if let Domain::Steps(steps) = &self.domain { &steps[..] } else { &[] };
        steps.iter().map(Node::Expr)
    }
}

impl Program {
    fn targets<'a>(&'a self, aliases: &'a [VariableId]) -> impl Iterator<Item = Node<'a>> {
        aliases.iter().filter_map(|&it| match &self[it].role {
            Role::Alias(target) => Some(Node::Expr(target)),
            _ => None,
        })
    }

    /// What is evaluated around a rule.
    pub fn surroundings<'a>(&'a self, context: &'a Context) -> impl Iterator<Item = Node<'a>> {
        context.parameters.iter().flat_map(Quantifier::nodes).chain(self.targets(&context.aliases))
    }

    /// What is evaluated before a rule fires.
    pub fn preamble<'a>(&'a self, rule: &'a Rule) -> impl Iterator<Item = Node<'a>> {
        self.surroundings(&rule.context).chain(rule.guard.iter().map(Node::Expr))
    }

    /// Every node of the model that is no other's child.
    pub fn roots(&self) -> impl Iterator<Item = Node<'_>> {
        let routines = self.routines.iter().flat_map(|it| &it.body).map(Node::Stmt);
        let rules = self
            .rules
            .iter()
            .flat_map(|it| self.preamble(it).chain(it.body.iter().map(Node::Stmt)));
        let claims = (self.claims.iter())
            .flat_map(|it| self.surroundings(&it.context).chain([Node::Expr(&it.condition)]));
        routines.chain(rules).chain(claims)
    }
}

impl<'a> Node<'a> {
    pub fn line(self) -> u32 {
        match self {
            Node::Expr(expr) => expr.line,
            Node::Stmt(stmt) => stmt.line,
        }
    }

    pub fn call(self) -> Option<&'a Call> {
        match self {
            Node::Expr(Expr { kind: ExprKind::Call(call), .. })
            | Node::Stmt(Stmt { kind: StmtKind::Call(call), .. }) => Some(call),
            _ => None,
        }
    }

    pub fn quantifier(self) -> Option<&'a Quantifier> {
        match self {
            Node::Expr(Expr { kind: ExprKind::Quantified { over, .. }, .. }) => Some(over),
            Node::Stmt(Stmt { kind: StmtKind::For(over, _), .. }) => Some(over),
            _ => None,
        }
    }

    /// The nodes directly inside it. A call has its arguments, and not the routine's body.
    pub fn children(self, program: &'a Program) -> Vec<Node<'a>> {
        let exprs = |all: &'a [Expr]| all.iter().map(Node::Expr);
        let stmts = |all: &'a [Stmt]| all.iter().map(Node::Stmt);
        match self {
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Constant(_) | ExprKind::Variable(_) => Vec::new(),
                ExprKind::Field(inner, _) | ExprKind::IsUndefined(inner) => vec![Node::Expr(inner)],
                ExprKind::Element(array, index) => vec![Node::Expr(array), Node::Expr(index)],
                ExprKind::Binary(_, operands) => exprs(&operands[..]).collect(),
                ExprKind::Conditional(operands) => exprs(&operands[..]).collect(),
                ExprKind::Quantified { over, body, .. } => {
                    over.nodes().chain([Node::Expr(body)]).collect()
                }
                ExprKind::Call(call) => exprs(&call.arguments).collect(),
            },
            Node::Stmt(stmt) => match &stmt.kind {
                StmtKind::Assign(target, value) => vec![Node::Expr(target), Node::Expr(value)],
                StmtKind::Alias(names, body) => program.targets(names).chain(stmts(body)).collect(),
                StmtKind::If(arms) => (arms.iter())
                    .flat_map(|arm| [Node::Expr(&arm.0)].into_iter().chain(stmts(&arm.1)))
                    .collect(),
                StmtKind::Switch(subject, arms) => {
                    let arms = arms.iter().flat_map(|arm| exprs(&arm.0).chain(stmts(&arm.1)));
                    [Node::Expr(subject)].into_iter().chain(arms).collect()
                }
                StmtKind::For(over, body) => over.nodes().chain(stmts(body)).collect(),
                StmtKind::While(condition, body) => {
                    [Node::Expr(condition)].into_iter().chain(stmts(body)).collect()
                }
                StmtKind::Clear(expr) | StmtKind::Undefine(expr) | StmtKind::Property(_, expr) => {
                    vec![Node::Expr(expr)]
                }
                StmtKind::Return(value) => value.iter().map(Node::Expr).collect(),
                StmtKind::Call(Call { arguments, .. }) | StmtKind::Mark(_, arguments) => {
                    exprs(arguments).collect()
                }
                StmtKind::Put => Vec::new(),
            },
        }
    }

    /// It and all nodes inside it, in the order of the text.
    pub fn descendants(self, program: &'a Program) -> impl Iterator<Item = Node<'a>> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.children(program).into_iter().rev());
            Some(node)
        })
    }

    /// The values that it passes on or compares, each with the type that is expected of it.
    /// `result` is that of the function which it is in.
    pub fn flows(self, program: &Program, result: Option<TypeId>) -> Vec<(&'a Expr, TypeId)> {
        if let Some(call) = self.call() {
            let types = program[call.routine].parameters.iter().map(|&it| program[it].ty);
            return call.arguments.iter().zip(types).collect();
        }
        match self {
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Element(array, index) => match program[array.ty].shape {
                    super::Shape::Array { index: expected, .. } => vec![(index, expected)],
                    _ => Vec::new(),
                },
                ExprKind::Binary(Operator::Equal | Operator::Unequal, operands) => {
                    let [left, right] = &**operands;
                    vec![if left.constant().is_some() {
                        (left, right.ty)
                    } else {
                        (right, left.ty)
                    }]
                }
                ExprKind::Binary(_, operands) => {
                    operands.iter().map(|it| (it, TypeId::INTEGER)).collect()
                }
                ExprKind::Conditional(operands) => {
                    let [condition, yes, no] = &**operands;
                    vec![(condition, TypeId::BOOLEAN), (yes, expr.ty), (no, expr.ty)]
                }
                ExprKind::Quantified { over, .. } => over.flows(),
                _ => Vec::new(),
            },
            Node::Stmt(stmt) => match &stmt.kind {
                StmtKind::Assign(target, value) => vec![(value, target.ty)],
                StmtKind::Switch(subject, arms) => {
                    arms.iter().flat_map(|arm| &arm.0).map(|it| (it, subject.ty)).collect()
                }
                StmtKind::For(over, _) => over.flows(),
                StmtKind::Return(value) => value.iter().zip(result).collect(),
                _ => Vec::new(),
            },
        }
    }
}

impl Quantifier {
    fn flows(&self) -> Vec<(&Expr, TypeId)> {
        match &self.domain {
            Domain::Type => Vec::new(),
            Domain::Steps(steps) => steps.iter().map(|it| (it, TypeId::INTEGER)).collect(),
        }
    }
}
