//! Whether the model treats the values of each scalarset alike.
//!
//! Rumur takes that on trust, and loses states if it is false. So its reduction is used only if
//! scalarsets mix with no other type, none is cleared, and the iterations of each loop over one
//! commute (Ip and Dill's conditions). The test for loops is sufficient, not necessary.

use super::Signature;
use crate::murphi::*;
use std::collections::HashMap;

/// How many nodes are looked at for one loop, with those of the routines that it calls.
const MOST_NODES: usize = 100_000;

/// The most places whose pairs are compared for one loop.
const MOST_TOUCHES: usize = 5_000;

pub fn first_break(program: &Program, signature: &Signature) -> Option<u32> {
    let is_permuted = |ty| program.is_scalarset(ty) && ty != signature.value;
    let is_over = |over: &Quantifier| is_permuted(program[over.variable].ty);
    // Rumur permutes only what is declared with the type's first name.
    let types = (0..program.types.len()).map(TypeId);
    let renamed = types.filter(|&ty| is_permuted(ty)).filter_map(|ty| program[ty].renamed);
    // A cover or a liveness property of each value is not one of the representative.
    let of_each = program.claims.iter().filter(|it| it.context.parameters.iter().any(is_over));
    let of_each = (of_each.map(|it| &program[it.property]))
        .filter(|it| matches!(it.category, Category::Cover | Category::Liveness));

    let breaks = |node: Node, result| {
        let flows = signature.flows(program, node, result);
        flows.iter().any(|(expr, expected)| !program.agree(expr.ty, *expected, &is_permuted))
            || matches!(node, Node::Stmt(Stmt { kind: StmtKind::Clear(it), .. }) if program.holds(it.ty, &is_permuted))
            || node.quantifier().is_some_and(|over| is_over(over) && !commutes(program, node, over))
    };
    let results = program.routines.iter().flat_map(|it| it.body.iter().map(|_| it.result));
    let roots = program.roots().zip(results.chain(std::iter::repeat(None)));
    let broken = roots
        .filter_map(|(root, result)| root.descendants(program).find(|&node| breaks(node, result)));
    renamed.chain(of_each.map(|it| it.line)).chain(broken.map(Node::line)).min()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Selector {
    Field(usize),
    /// The element at the loop's variable.
    Own,
    Any,
}

#[derive(Clone)]
struct Place {
    root: VariableId,
    path: Vec<Selector>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Touch {
    Read,
    Write,
    Set(i64),
    Undefine,
    /// `n := n + 1`
    Count,
}

/// What one iteration does.
struct Iteration<'a> {
    program: &'a Program,
    variable: VariableId,
    /// What the variables of called routines stand for. `None` lasts only for the call.
    bindings: HashMap<VariableId, Option<Place>>,
    touches: Vec<(Place, Touch)>,
    /// The loop's own `return`s, each with its value if that is constant.
    returns: Vec<Option<i64>>,
    calls_open: usize,
    nodes: usize,
}

fn commutes(program: &Program, node: Node, over: &Quantifier) -> bool {
    let mut iteration = Iteration {
        program,
        variable: over.variable,
        bindings: HashMap::new(),
        touches: Vec::new(),
        returns: Vec::new(),
        calls_open: 0,
        nodes: 0,
    };
    if iteration.children(node).is_none() || iteration.touches.len() > MOST_TOUCHES {
        return false;
    }
    let Iteration { touches, returns, .. } = &iteration;
    let mut writes = touches.iter().filter(|it| it.1 != Touch::Read);
    if matches!(node, Node::Expr(_)) || !returns.is_empty() {
        return writes.next().is_none()
            && returns.iter().all(|it| it.is_some() && *it == returns[0]);
    }
    writes.all(|(place, touch)| {
        let is_alike = |other: &Touch| other == touch && *touch != Touch::Write;
        touches.iter().all(|it| is_alike(&it.1) || are_apart(program, place, &it.0))
    })
}

/// Whether two places differ when they are of different iterations.
fn are_apart(program: &Program, one: &Place, other: &Place) -> bool {
    if one.root != other.root {
        let roles = [one, other].map(|it| &program[it.root].role);
        return !matches!(
            roles,
            [Role::ByReference, Role::ByReference | Role::State] | [Role::State, Role::ByReference]
        );
    }
    one.path.iter().zip(&other.path).any(|pair| match pair {
        (Selector::Field(a), Selector::Field(b)) => a != b,
        pair => pair == (&Selector::Own, &Selector::Own),
    })
}

impl Iteration<'_> {
    fn place(&self, expr: &Expr) -> Option<Place> {
        let (whole, selector) = match &expr.kind {
            ExprKind::Variable(root) => {
                return match (self.bindings.get(root), &self.program[*root].role) {
                    (Some(bound), _) => bound.clone(),
                    (None, Role::Alias(target)) => self.place(target),
                    (None, _) => Some(Place { root: *root, path: Vec::new() }),
                };
            }
            ExprKind::Field(whole, before) => (whole, Selector::Field(*before)),
            ExprKind::Element(whole, index) if self.is_own(index) => (whole, Selector::Own),
            ExprKind::Element(whole, _) => (whole, Selector::Any),
            _ => return None,
        };
        let mut place = self.place(whole)?;
        place.path.push(selector);
        Some(place)
    }

    fn is_own(&self, expr: &Expr) -> bool {
        self.place(expr).is_some_and(|it| it.root == self.variable)
    }

    /// Notes a touch of a place, and the reads of the indices on the way to it.
    fn touch(&mut self, expr: &Expr, touch: Option<Touch>) -> Option<()> {
        self.touches.extend(self.place(expr).zip(touch));
        match &expr.kind {
            ExprKind::Variable(_) => Some(()),
            ExprKind::Field(whole, _) => self.touch(whole, None),
            ExprKind::Element(whole, index) => {
                self.touch(whole, None)?;
                self.visit(Node::Expr(index))
            }
            _ => self.visit(Node::Expr(expr)),
        }
    }

    fn children(&mut self, node: Node) -> Option<()> {
        node.children(self.program).into_iter().try_for_each(|child| self.visit(child))
    }

    /// `None` if the order of iterations may matter, whatever they touch.
    fn visit(&mut self, node: Node) -> Option<()> {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return None;
        }
        if let Some(call) = node.call() {
            return self.call(call);
        }
        let stmt = match node {
            Node::Expr(expr) => {
                return match expr.kind {
                    ExprKind::Variable(_) | ExprKind::Field(..) | ExprKind::Element(..) => {
                        self.touch(expr, Some(Touch::Read))
                    }
                    _ => self.children(node),
                };
            }
            Node::Stmt(stmt) => stmt,
        };
        match &stmt.kind {
            StmtKind::Mark(..) => None,
            StmtKind::Assign(target, value) if is_count(target, value) => {
                self.touch(target, Some(Touch::Count))
            }
            StmtKind::Assign(target, value) => {
                self.touch(target, Some(value.constant().map_or(Touch::Write, Touch::Set)))?;
                self.visit(Node::Expr(value))
            }
            StmtKind::Clear(target) => self.touch(target, Some(Touch::Write)),
            StmtKind::Undefine(target) => self.touch(target, Some(Touch::Undefine)),
            StmtKind::Return(value) if self.calls_open == 0 => {
                self.returns.push(value.as_ref().map_or(Some(0), Expr::constant));
                Some(())
            }
            _ => self.children(node),
        }
    }

    fn call(&mut self, call: &Call) -> Option<()> {
        let routine = &self.program[call.routine];
        let mut bindings = Vec::from_iter(routine.locals.iter().map(|&it| (it, None)));
        for (&parameter, argument) in routine.parameters.iter().zip(&call.arguments) {
            let is_reference = matches!(self.program[parameter].role, Role::ByReference);
            self.touch(argument, (!is_reference).then_some(Touch::Read))?;
            let place = self.place(argument).filter(|_| is_reference || self.is_own(argument));
            bindings.push((parameter, place));
        }
        self.bindings.extend(bindings);
        self.calls_open += 1;
        routine.body.iter().try_for_each(|stmt| self.visit(Node::Stmt(stmt)))?;
        self.calls_open -= 1;
        Some(())
    }
}

fn is_count(target: &Expr, value: &Expr) -> bool {
    let ExprKind::Binary(Operator::Add, operands) = &value.kind else { return false };
    let [left, right] = &**operands;
    is_same(target, left) && right.constant().is_some_and(|it| it > 0)
}

fn is_same(one: &Expr, other: &Expr) -> bool {
    use ExprKind::{Element, Field, Variable};
    match (&one.kind, &other.kind) {
        (Variable(a), Variable(b)) => a == b,
        (Field(a, i), Field(b, j)) => i == j && is_same(a, b),
        (Element(a, i), Element(b, j)) => is_same(a, b) && is_same(i, j),
        _ => false,
    }
}
