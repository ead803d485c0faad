//! The class of protocols for which the search is complete, as checks on a model's tree.
//!
//! `marks` finds the types of cores, addresses and values, and sees that each store has a value of
//! its own. `data` sees that values are only copied. `symmetry` decides whether Rumur may reduce.

mod data;
mod marks;
mod symmetry;

use crate::murphi::{Expr, Node, Program, Refusal, Stmt, StmtKind, TypeId};

/// Each further value multiplies the states by a factor for each place that holds one.
const MOST_CHECKED_VALUES: usize = 3;

/// What is known of a protocol of the class.
#[derive(Debug)]
pub struct Signature {
    pub core: TypeId,
    pub address: TypeId,
    pub value: TypeId,
    /// The value with which all addresses start.
    pub initial: i64,
    /// By routine: whether it can mark a store.
    pub storing: Vec<bool>,
    /// If some check compares values: how many it is tried with.
    pub checked_values: Option<usize>,
    /// The first line that may tell the values of a scalarset apart.
    pub asymmetry: Option<u32>,
}

pub fn admit(program: &Program) -> Result<Signature, Refusal> {
    let mut signature = marks::signature(program)?;
    data::check(program, &signature)?;
    signature.checked_values = data::is_compared(program, &signature)
        .then(|| program.count(signature.value).clamp(2, MOST_CHECKED_VALUES));
    signature.asymmetry = symmetry::first_break(program, &signature);
    Ok(signature)
}

impl Signature {
    /// [`Node::flows`], with the arguments of marks.
    fn flows<'a>(
        &self,
        program: &Program,
        node: Node<'a>,
        result: Option<TypeId>,
    ) -> Vec<(&'a Expr, TypeId)> {
        match node {
            Node::Stmt(Stmt { kind: StmtKind::Mark(_, arguments), .. }) => {
                arguments.iter().zip([self.core, self.address, self.value]).collect()
            }
            _ => node.flows(program, result),
        }
    }
}

/// All nodes of a block.
pub fn nodes<'a>(program: &'a Program, block: &'a [Stmt]) -> impl Iterator<Item = Node<'a>> {
    block.iter().flat_map(|stmt| Node::Stmt(stmt).descendants(program))
}

/// By routine: whether it, or one that it calls, has a node that is `wanted`.
fn routines_with(program: &Program, wanted: impl Fn(Node) -> bool) -> Vec<bool> {
    let mut found: Vec<bool> = Vec::new();
    for routine in &program.routines {
        let calls_one = |node: Node| node.call().is_some_and(|call| found[call.routine.0]);
        let has_one = nodes(program, &routine.body).any(|node| wanted(node) || calls_one(node));
        found.push(has_one);
    }
    found
}
