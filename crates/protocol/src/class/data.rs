//! Data independence: a protocol copies values, and neither looks at them nor makes them up.
//!
//! Then renaming the values of a run's stores, in any way that keeps the initial value, gives
//! another run. An assertion may compare values, since all that it can do is end the search.

use super::{Signature, nodes, routines_with};
use crate::murphi::*;

pub fn check(program: &Program, signature: &Signature) -> Result<(), Refusal> {
    let is_indexed =
        |ty: &&Type| matches!(ty.shape, Shape::Array { index, .. } if index == signature.value);
    let mut checker = Checker {
        program,
        signature,
        effectful: routines_with(program, |node| has_effect(program, node)),
        looks: Vec::new(),
    };
    if let Some(array) = program.types.iter().find(is_indexed) {
        return checker.looks_at(array.line);
    }
    for routine in &program.routines {
        let look = checker.first_look(routine.body.iter().map(Node::Stmt), routine.result)?;
        checker.looks.push(look);
    }
    for rule in &program.rules {
        let all = program.preamble(rule).chain(rule.body.iter().map(Node::Stmt));
        if let Some(line) = checker.first_look(all, None)? {
            return checker.looks_at(line);
        }
    }
    for claim in &program.claims {
        let all = program.surroundings(&claim.context).chain([Node::Expr(&claim.condition)]);
        let look = checker.first_look(all, None)?;
        if let Some(line) = look.filter(|_| program[claim.property].category != Category::Invariant)
        {
            return checker.looks_at(line);
        }
    }
    Ok(())
}

/// Whether anything looks at a value. In a model of the class, only a check can.
pub fn is_compared(program: &Program, signature: &Signature) -> bool {
    let mut all = program.roots().flat_map(|it| it.descendants(program));
    all.any(|node| compares(program, signature, node))
}

fn compares(program: &Program, signature: &Signature, node: Node) -> bool {
    let holds_data = |ty| program.holds(ty, &|it| it == signature.value);
    match node {
        Node::Expr(Expr { kind: ExprKind::Binary(_, operands), .. }) => {
            operands.iter().any(|it| holds_data(it.ty))
        }
        Node::Stmt(Stmt { kind: StmtKind::Switch(subject, _), .. }) => holds_data(subject.ty),
        _ => node.quantifier().is_some_and(|it| holds_data(program[it.variable].ty)),
    }
}

/// Whether a node of a routine can change what happens after that routine.
fn has_effect(program: &Program, node: Node) -> bool {
    let Node::Stmt(stmt) = node else { return false };
    match &stmt.kind {
        StmtKind::Assign(target, _) | StmtKind::Clear(target) | StmtKind::Undefine(target) => {
            !is_local(program, target)
        }
        StmtKind::Mark(..) => true,
        StmtKind::Property(property, _) => program[*property].category == Category::Assumption,
        _ => false,
    }
}

fn is_local(program: &Program, target: &Expr) -> bool {
    match &target.kind {
        ExprKind::Variable(it) => matches!(program[*it].role, Role::Local),
        ExprKind::Field(whole, _) | ExprKind::Element(whole, _) => is_local(program, whole),
        _ => false,
    }
}

struct Checker<'a> {
    program: &'a Program,
    signature: &'a Signature,
    /// By routine.
    effectful: Vec<bool>,
    /// By routine: the first line at which it looks at a value, outside an assertion.
    looks: Vec<Option<u32>>,
}

impl<'a> Checker<'a> {
    fn name(&self) -> &str {
        self.program[self.signature.value].name.as_deref().unwrap_or_default()
    }

    fn looks_at<T>(&self, line: u32) -> Result<T, Refusal> {
        let message = format!(
            "this depends on data, of the type `{}`; a protocol may only copy values, and only \
             an invariant or an assertion may compare them",
            self.name()
        );
        refuse(line, message)
    }

    fn holds_data(&self, ty: TypeId) -> bool {
        self.program.holds(ty, &|it| it == self.signature.value)
    }

    /// Refuses what is allowed nowhere. Gives the first line that is allowed only in an assertion.
    fn first_look(
        &self,
        nodes: impl Iterator<Item = Node<'a>>,
        result: Option<TypeId>,
    ) -> Result<Option<u32>, Refusal> {
        let mut first = None;
        for node in nodes {
            let own = self.look(node);
            for (expr, expected) in self.signature.flows(self.program, node, result) {
                let checked = self.check_flow(expr, expected);
                checked.or_else(|refusal| own.map_or(Err(refusal), |line| self.looks_at(line)))?;
            }
            let inner = self.first_look(node.children(self.program).into_iter(), result)?;
            first = first.or(own).or(inner.filter(|_| !self.is_assertion(node)));
        }
        Ok(first)
    }

    fn look(&self, node: Node) -> Option<u32> {
        let looks = compares(self.program, self.signature, node);
        looks.then(|| node.line()).or_else(|| self.looks[node.call()?.routine.0])
    }

    /// An `assert`, or an `if` around an `error`, that has no other effect.
    fn is_assertion(&self, node: Node) -> bool {
        let Node::Stmt(stmt) = node else { return false };
        let is_check = |stmt: &Stmt| match stmt.kind {
            StmtKind::Property(it, _) => {
                matches!(self.program[it].category, Category::Assertion | Category::Error)
            }
            _ => matches!(stmt.kind, StmtKind::Put),
        };
        let only_checks = match &stmt.kind {
            StmtKind::If(arms) => arms.iter().flat_map(|arm| &arm.1).all(is_check),
            _ => is_check(stmt),
        };
        let mut calls = nodes(self.program, std::slice::from_ref(stmt)).filter_map(Node::call);
        only_checks && !calls.any(|call| self.effectful[call.routine.0])
    }

    fn check_flow(&self, expr: &Expr, expected: TypeId) -> Result<(), Refusal> {
        let Signature { value, initial, .. } = *self.signature;
        let is_initial = expr.ty == TypeId::INTEGER && expr.constant() == Some(initial);
        if self.program.agree(expr.ty, expected, &|it| it == value)
            || expected == value && is_initial
        {
            return Ok(());
        }
        let name = self.name();
        let message = if self.holds_data(expected) {
            format!(
                "this makes up data: a `{name}` can only be a copy of another, or the initial \
                 value {initial}"
            )
        } else {
            format!("this uses data as something else: a `{name}` can only be copied to a `{name}`")
        };
        refuse(expr.line, message)
    }
}
