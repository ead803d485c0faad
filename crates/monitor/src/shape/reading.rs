//! The terms of a model, as bounds in one universe.

use super::names::Names;
use super::pair::Turn;
use super::universe::{Bounds, Set, Universe};
use model::formula::{Claim, Formula, Operation, Property, Selection, Term, TermId};

pub(super) struct Reading<'f> {
    pub universe: Universe,
    formula: &'f Formula,
    /// By term.
    values: Vec<Bounds>,
}

impl<'f> Reading<'f> {
    pub fn new(formula: &'f Formula, names: &Names, universe: Universe) -> Self {
        let unknown = Bounds { must: universe.set(|_| false), may: universe.set(|_| true) };
        let mut values = Vec::<Bounds>::new();
        for (place, term) in formula.terms.iter().enumerate() {
            values.push(match term {
                &Term::Constant { loops, others } => Bounds::exact(
                    universe.set(|it| if it.turn == Turn::Same { loops } else { others }),
                ),
                Term::Input(name) => names.bounds(name, &universe),
                Term::Computed(Operation::Product, ends)
                    if leads_to_final_writes(formula, [ends[0], ends[1]]) =>
                {
                    let product = universe.apply(
                        Operation::Product,
                        &[&values[ends[0].index()], &values[ends[1].index()]],
                    );
                    let possible = universe
                        .set(|it| it.from.reads() || !it.shares_location() || it.age.is_older());
                    product.and(&Bounds::exact(possible))
                }
                Term::Computed(operation, operands) => universe.apply(
                    *operation,
                    &Vec::from_iter(operands.iter().map(|it| &values[it.index()])),
                ),
                Term::Chosen(Selection::Order { members, .. })
                    if formula.coherence.is_some_and(|it| it.index() == place) =>
                {
                    let members = &values[members.index()];
                    let older = Bounds::exact(universe.set(|it| it.age.is_older()));
                    universe.apply(Operation::Product, &[members, members]).and(&older)
                }
                Term::Chosen(_) | Term::Unknown | Term::Least(..) => unknown.clone(),
            });
        }
        Reading { universe, formula, values }
    }

    pub fn of(&self, term: TermId) -> &Bounds {
        &self.values[term.index()]
    }

    fn computed(&self, term: TermId) -> Option<(Operation, &[TermId])> {
        match &self.formula.terms[term.index()] {
            Term::Computed(operation, operands) => Some((*operation, operands)),
            _ => None,
        }
    }

    /// The sorts of pair that are sure to be paths of a relation that a claim keeps acyclic.
    pub fn ordered_by(&self, claim: Claim) -> Option<Set> {
        let is_closed = matches!(self.computed(claim.subject), Some((Operation::Closure, _)));
        let orders = claim.property == Property::Acyclic
            || claim.property == Property::Irreflexive && is_closed;
        orders.then(|| self.universe.closure(self.of(claim.subject)).must)
    }

    /// The sorts of pair of which one makes a claim fail.
    pub fn excluded_by(&self, claim: Claim) -> Set {
        match self.ordered_by(claim) {
            Some(order) => &order & &Universe::reversed(&order),
            None if claim.property == Property::Empty => {
                let must = &self.of(claim.subject).must;
                must | &Universe::reversed(must)
            }
            None => self.universe.set(|_| false),
        }
    }

    /// Whether a claim holds wherever the pairs of the sorts `order` are acyclic.
    pub fn follows_from(&self, claim: Claim, order: &Set) -> bool {
        let may = &self.of(claim.subject).may;
        match claim.property {
            Property::Empty => may.is_clear(),
            Property::Irreflexive if Universe::pairs(may).all(|it| it.turn != Turn::Same) => true,
            Property::Irreflexive | Property::Acyclic => {
                self.paths(order)[claim.subject.index()] == Length::Positive
            }
        }
    }

    /// By term: whether its pairs are paths in an order.
    fn paths(&self, order: &Set) -> Vec<Length> {
        let with_loops = order | &self.universe.set(|it| it.turn == Turn::Same);
        let mut lengths = Vec::<Length>::new();
        for (term, Bounds { may, .. }) in self.formula.terms.iter().zip(&self.values) {
            let own = match may {
                _ if may.is_subset(order) => Length::Positive,
                _ if may.is_subset(&with_loops) => Length::Any,
                _ => Length::NoPath,
            };
            let by_parts = match term {
                Term::Computed(operation, operands) => {
                    let parts = operands.iter().map(|it| lengths[it.index()]);
                    let (best, worst) = (parts.clone().max(), parts.clone().min());
                    match operation {
                        Operation::Union | Operation::Closure => worst,
                        Operation::Intersection => best,
                        Operation::Sequence if worst != Some(Length::NoPath) => best,
                        Operation::Difference => parts.take(1).next(),
                        _ => None,
                    }
                }
                _ => None,
            };
            lengths.push(by_parts.map_or(own, |it| it.max(own)));
        }
        lengths
    }
}

/// Whether `from * to` has the form `(_ \ FW) * FW`.
fn leads_to_final_writes(formula: &Formula, [from, to]: [TermId; 2]) -> bool {
    let term = |it: TermId| &formula.terms[it.index()];
    let is_final = |it| matches!(term(it), Term::Input(name) if name == "FW");
    is_final(to)
        && matches!(term(from), Term::Computed(Operation::Difference, both) if is_final(both[1]))
}

/// What is known of the paths that a relation's pairs are, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Length {
    NoPath,
    Any,
    Positive,
}
