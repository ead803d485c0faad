//! Whether a model holds an order of writes to its ends: the initial write first, the final one last.
//!
//! Each term is evaluated on two writes of one location that the order has the wrong way round, with
//! all else unknown. If some `empty` then fails for sure, no execution has such a pair.

use super::{Formula, Operation, Property, Term, TermId};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Write {
    Initial,
    Middle,
    Final,
}

/// By the places of two writes: whether a relation has that pair, if this is known.
type Pairs = [[Option<bool>; 2]; 2];

fn pairs(has: impl Fn(usize, usize) -> Option<bool>) -> Pairs {
    [0, 1].map(|from| [0, 1].map(|to| has(from, to)))
}

fn and(one: Option<bool>, other: Option<bool>) -> Option<bool> {
    if [one, other].contains(&Some(false)) { Some(false) } else { one.and(other) }
}

fn or(one: Option<bool>, other: Option<bool>) -> Option<bool> {
    not(and(not(one), not(other)))
}

fn not(value: Option<bool>) -> Option<bool> {
    value.map(|it| !it)
}

impl Formula {
    /// Whether each execution that the model allows has the ends of an order on `members` in place.
    pub(crate) fn fixes_ends(&self, order: TermId, members: TermId, has_initial: bool) -> bool {
        use Write::*;
        let cases = [[Middle, Final], [Initial, Middle], [Initial, Final]];
        cases.into_iter().filter(|it| has_initial || it[0] != Initial).all(|writes| {
            let values = self.values(order, members, writes);
            let mut axioms = self.axioms.iter().filter(|it| it.property == Property::Empty);
            axioms.any(|it| !it.negated && values[it.subject.index()][0][1] == Some(true))
        })
    }

    /// By term, if both writes are members and the order has the second before the first.
    fn values(&self, order: TermId, members: TermId, writes: [Write; 2]) -> Vec<Pairs> {
        let set =
            |has: &dyn Fn(Write) -> bool| pairs(|from, to| Some(from == to && has(writes[to])));
        let mut values = Vec::<Pairs>::new();
        for (place, term) in self.terms.iter().enumerate() {
            values.push(match term {
                _ if place == order.index() => pairs(|from, to| Some(from > to)),
                _ if place == members.index() => set(&|_| true),
                &Term::Constant { loops, others } => {
                    pairs(|from, to| Some(if from == to { loops } else { others }))
                }
                Term::Input(name) => match name.as_str() {
                    "W" | "M" => set(&|_| true),
                    "IW" => set(&|it| it == Write::Initial),
                    "FW" => set(&|it| it == Write::Final),
                    "loc" => pairs(|_, _| Some(true)),
                    "pco" => pairs(|from, to| Some(from < to)),
                    _ => Pairs::default(),
                },
                Term::Computed(operation, operands) => {
                    let operands = Vec::from_iter(operands.iter().map(|it| values[it.index()]));
                    pairs(|from, to| apply(*operation, &operands, from, to))
                }
                Term::Chosen(_) | Term::Unknown | Term::Least(..) => Pairs::default(),
            });
        }
        values
    }
}

fn apply(operation: Operation, operands: &[Pairs], from: usize, to: usize) -> Option<bool> {
    let (first, each) = (operands[0], operands.iter().map(|it| it[from][to]));
    // Other events may add pairs, so only those that are there are known.
    let at_least = |value: Option<bool>| value.filter(|&it| it);
    match operation {
        Operation::Union => each.fold(Some(false), or),
        Operation::Intersection => each.fold(Some(true), and),
        Operation::Difference => and(first[from][to], not(operands[1][from][to])),
        Operation::Sequence => {
            let [one, other] = [0, 1].map(|via| and(first[from][via], operands[1][via][to]));
            at_least(or(one, other))
        }
        Operation::Closure => at_least(first[from][to]),
        Operation::Inverse => first[to][from],
        Operation::Product => and(first[from][from], operands[1][to][to]),
        Operation::Domain | Operation::Range => None,
    }
}
