//! Recursive definitions whose values are not known while the model is compiled.

use super::{Builder, Equations, NodeId, Operands, Operation, Role, Wire};
use graph::Relation;
use rustc_hash::FxHashMap;
use std::rc::Rc;

impl Builder {
    /// A variable for [`Self::solve`], which stays within `extent`.
    pub fn variable(&mut self, extent: Relation) -> NodeId {
        self.add(Role::Variable, Operands::new(), Rc::new(extent))
    }

    /// The least solution of equations. There is none here if they are not monotone, or if they
    /// use the variables of a recursion around them.
    pub fn solve(&mut self, equations: Equations) -> Option<Vec<Wire>> {
        let bodies: Vec<NodeId> = equations.iter().map(|&(_, body)| body).collect();
        let inside = self.cone(&bodies, |node| node.varying);
        let is_plain = |&id: &NodeId| {
            let node = self.circuit.node(id);
            match node.role {
                Role::Variable => equations.iter().any(|&(variable, _)| variable == id),
                Role::Computed(Operation::Difference) => {
                    !self.circuit.node(node.operands[1]).varying
                }
                Role::Computed(_) => true,
                _ => false,
            }
        };
        if !inside.iter().all(is_plain) {
            return None;
        }
        let mut may = self.least_upper_bounds(&equations, &inside);
        let equations = Rc::new(equations);
        let solved = equations.iter().enumerate().map(|(index, (variable, _))| {
            match may.remove(variable).filter(|may| !may.is_empty()) {
                None => Wire::Empty,
                Some(may) => {
                    let role = Role::Solved(Rc::clone(&equations), index);
                    Wire::Open(self.add(role, Operands::new(), Rc::new(may)))
                }
            }
        });
        Some(solved.collect())
    }

    fn least_upper_bounds(
        &self,
        equations: &Equations,
        inside: &[NodeId],
    ) -> FxHashMap<NodeId, Relation> {
        let nothing = |&(variable, _): &(NodeId, NodeId)| (variable, Relation::new(self.events()));
        let mut may: FxHashMap<NodeId, Relation> = equations.iter().map(nothing).collect();
        loop {
            for &id in inside {
                let node = self.circuit.node(id);
                if let Role::Computed(operation) = node.role {
                    let of = |operand| may.get(&operand).unwrap_or_else(|| self.may(operand));
                    may.insert(id, self.upper_bound(operation, &node.operands, of));
                }
            }
            let mut grown = false;
            for &(variable, body) in equations {
                let value = may.get(&body).unwrap_or_else(|| self.may(body)).clone();
                grown |= value != may[&variable];
                may.insert(variable, value);
            }
            if !grown {
                return may;
            }
        }
    }
}
