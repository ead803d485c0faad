//! The marks of a model: their types, where they may stand, and where a store's value comes from.

use super::{Signature, nodes, routines_with};
use crate::murphi::*;

pub fn signature(program: &Program) -> Result<Signature, Refusal> {
    let store = require_marks(program)?;
    let (core, address) = (named_type(program, 0, "core")?, named_type(program, 1, "address")?);
    let value = store.types[2];
    let is_numeric = matches!(program[value].shape, Shape::Range(..) | Shape::Scalarset(_));
    if !is_numeric || program[value].name.is_none() || value == core || value == address {
        let message = "the value of a store must be a parameter of a ruleset, of a named range or \
                       scalarset that serves only for values, as in `type Value: 0..1`";
        return refuse(store.line, message);
    }
    for ty in [core, address, value] {
        if program.first_use.is_some_and(|first| first < program[ty].span.end) {
            let message = "declare this type before the first mark and the first start state";
            return refuse(program[ty].line, message);
        }
    }
    check_places(program)?;
    check_stores(program)?;
    let storing = routines_with(program, |node| mark_of(program, node) == Some(Mark::Store));
    let initial = *program.values(value).start();
    Ok(Signature { core, address, value, initial, storing, checked_values: None, asymmetry: None })
}

/// The most cores, and the most addresses.
const MOST_AGENTS: usize = 16;

pub fn mark_of(program: &Program, node: Node) -> Option<Mark> {
    match node {
        Node::Stmt(Stmt { kind: StmtKind::Mark(site, _), .. }) => Some(program[*site].mark),
        _ => None,
    }
}

/// Gives the first store.
fn require_marks(program: &Program) -> Result<&Site, Refusal> {
    let first = |mark| program.sites.iter().find(|site| site.mark == mark);
    let rule = program.rules.iter().find(|it| !it.is_start).map_or(1, |it| it.line);
    match [Mark::Load, Mark::Store, Mark::Commit].map(first) {
        [None, None, _] => refuse(
            rule,
            "no rule marks an access: call mark_load(core, address, value) where a load returns, \
             mark_store where a store is issued, and mark_commit where it enters `co`",
        ),
        [None, Some(store), _] => refuse(store.line, "stores are marked, but no mark_load is"),
        [Some(load), None, _] => refuse(load.line, "loads are marked, but no mark_store is"),
        [_, Some(store), None] => refuse(
            store.line,
            "this store never enters `co`: call mark_commit(core, address, value) where it does",
        ),
        _ if !program.rules.iter().any(|it| it.is_start) => {
            refuse(rule, "the model has no start state")
        }
        [_, Some(store), _] => Ok(store),
    }
}

/// The smallest named type that marks have as this argument.
fn named_type(program: &Program, argument: usize, what: &str) -> Result<TypeId, Refusal> {
    let sites = program.sites.iter().filter(|site| site.types.len() > argument);
    if let Some(site) = sites.clone().find(|site| program.limits(site.types[argument]).is_none()) {
        return refuse(site.line, format!("the {what} of a mark cannot be a record or an array"));
    }
    let named =
        sites.clone().map(|site| site.types[argument]).filter(|&ty| program[ty].name.is_some());
    match named.min_by_key(|&ty| program.count(ty)) {
        Some(ty) if program.count(ty) <= MOST_AGENTS => Ok(ty),
        Some(ty) => refuse(
            program[ty].line,
            format!("the type of the {what} has over {MOST_AGENTS} values"),
        ),
        None => refuse(
            sites.map(|site| site.line).next().unwrap_or(0),
            format!("the {what} of a mark must have a type that `type` names at the top level"),
        ),
    }
}

/// Marks stand only where a rule fires.
fn check_places(program: &Program) -> Result<(), Refusal> {
    let marking = routines_with(program, |node| mark_of(program, node).is_some());
    let starts = program.rules.iter().filter(|it| it.is_start).flat_map(|it| &it.body);
    let preambles = program.rules.iter().flat_map(|it| program.preamble(it));
    let claims = (program.claims.iter())
        .flat_map(|it| program.surroundings(&it.context).chain([Node::Expr(&it.condition)]));
    let all = starts.map(Node::Stmt).chain(preambles).chain(claims);
    let marks = |node: &Node| {
        mark_of(program, *node).is_some() || node.call().is_some_and(|it| marking[it.routine.0])
    };
    match all.flat_map(|root| root.descendants(program)).find(marks) {
        Some(node) => refuse(
            node.line(),
            "a mark belongs in the body of a rule, and not in a start state, a guard or an invariant",
        ),
        None => Ok(()),
    }
}

/// Each store takes a value that nothing else has: a ruleset's parameter, once for each firing.
/// Only then can the search give any store any value.
fn check_stores(program: &Program) -> Result<(), Refusal> {
    // The parameters of routines that become the value of a store.
    let mut stored: Vec<VariableId> = Vec::new();
    let mut counts = Vec::new();
    let routines = program.routines.iter().map(|it| &it.body);
    for body in routines.chain(program.rules.iter().map(|it| &it.body)) {
        for node in nodes(program, body) {
            let values = match node {
                Node::Stmt(Stmt { kind: StmtKind::Mark(site, arguments), .. })
                    if program[*site].mark == Mark::Store =>
                {
                    vec![&arguments[2]]
                }
                _ => Vec::from_iter(node.call().into_iter().flat_map(|call| {
                    let passed = program[call.routine].parameters.iter().zip(&call.arguments);
                    passed.filter(|it| stored.contains(it.0)).map(|it| it.1)
                })),
            };
            for value in values {
                stored.push(chosen(program, value)?);
            }
        }
        counts.push(most_stores(program, body, &counts));
    }
    let rules = program.rules.iter().zip(&counts[program.routines.len()..]);
    match rules.into_iter().find(|(_, count)| **count > 1) {
        Some((rule, _)) => refuse(
            rule.line,
            "this rule may call mark_store twice, or in a loop; a rule issues at most one store",
        ),
        None => Ok(()),
    }
}

fn chosen(program: &Program, value: &Expr) -> Result<VariableId, Refusal> {
    match value.kind {
        ExprKind::Variable(it) if matches!(program[it].role, Role::Bound | Role::ByValue) => Ok(it),
        _ => refuse(
            value.line,
            "the value of a store must be a ruleset's parameter itself: call mark_store in the \
             rule that chooses the value, and mark_commit where the store takes effect",
        ),
    }
}

/// How many stores one run of a block can mark: 0, 1, or 2 for more.
fn most_stores(program: &Program, block: &[Stmt], routines: &[u8]) -> u8 {
    let count = |stmt| stores_of(program, Node::Stmt(stmt), routines);
    block.iter().rev().fold(0, |after, stmt| match &stmt.kind {
        // What follows an arm that returns does not add to it.
        StmtKind::If(arms) => {
            let tests = arms.iter().map(|arm| stores_of(program, Node::Expr(&arm.0), routines));
            let ways = arms.iter().map(|(_, body)| {
                let returns = matches!(body.last(), Some(Stmt { kind: StmtKind::Return(_), .. }));
                most_stores(program, body, routines) + if returns { 0 } else { after }
            });
            tests.fold(ways.fold(after, u8::max), u8::saturating_add).min(2)
        }
        _ => (count(stmt) + after).min(2),
    })
}

fn stores_of(program: &Program, node: Node, routines: &[u8]) -> u8 {
    let inside = || {
        let children = node.children(program).into_iter();
        children.map(|it| stores_of(program, it, routines)).fold(0, u8::saturating_add).min(2)
    };
    let count = match node {
        Node::Stmt(stmt @ Stmt { kind: StmtKind::If(_), .. }) => {
            most_stores(program, std::slice::from_ref(stmt), routines)
        }
        Node::Stmt(Stmt { kind: StmtKind::Switch(subject, arms), .. }) => {
            let tests = arms.iter().flat_map(|arm| &arm.0).chain([subject]);
            let most = arms.iter().map(|arm| most_stores(program, &arm.1, routines)).max();
            let tests = tests.map(|it| stores_of(program, Node::Expr(it), routines));
            tests.fold(most.unwrap_or(0), u8::saturating_add)
        }
        Node::Stmt(Stmt { kind: StmtKind::While(..), .. }) => 2 * inside(),
        _ if node.quantifier().is_some() => 2 * inside(),
        _ => {
            let called = node.call().map_or(0, |call| routines[call.routine.0]);
            inside() + called + u8::from(mark_of(program, node) == Some(Mark::Store))
        }
    };
    count.min(2)
}
