//! The terms of a model's formula, as matrices over one execution.

use super::Judge;
use super::view::View;
use crate::execution::Execution;
use crate::picker::{Picker, Subject};
use model::formula::{Claim, Operation, Property, Selection, Term, TermId};
use rustc_hash::FxHashMap;
use sat::{Bit, Logic, Matrix};
use std::rc::Rc;

pub(crate) struct Reading<'j> {
    judge: &'j Judge<'j>,
    view: View<'j>,
    /// By term: those that have been needed.
    values: Vec<Option<Rc<Matrix>>>,
    /// By its first variable: the solution of a recursion.
    solutions: FxHashMap<TermId, Vec<Matrix>>,
}

impl<'j> Reading<'j> {
    pub(super) fn new(logic: &mut Logic, judge: &'j Judge<'j>, execution: Execution) -> Self {
        let view = View::new(logic, &judge.vocabulary, execution);
        Reading {
            judge,
            view,
            values: vec![None; judge.formula.terms.len()],
            solutions: FxHashMap::default(),
        }
    }

    pub fn is_consistent(&mut self, picker: &mut Picker) -> Bit {
        self.all(picker, self.judge.formula.axioms.iter().copied())
    }

    /// Whether the axioms hold that need no recursion.
    pub fn may_be_consistent(&mut self, picker: &mut Picker) -> Bit {
        let are_recursive = self.judge.formula.recursive_terms();
        self.all(
            picker,
            self.judge
                .formula
                .axioms
                .iter()
                .copied()
                .filter(|it| !are_recursive[it.subject.index()]),
        )
    }

    pub fn is_dead(&mut self, picker: &mut Picker) -> Bit {
        self.all(picker, self.judge.formula.deadness.iter().copied())
    }

    pub fn is_racy(&mut self, picker: &mut Picker) -> Bit {
        !self.all(
            picker,
            self.judge.formula.races.iter().map(|&it| Claim { negated: !it.negated, ..it }),
        )
    }

    /// Whether the model allows the execution, and sees a race in it.
    pub fn is_allowed_race(&mut self, picker: &mut Picker) -> Bit {
        let is_racy = self.is_racy(picker);
        let is_consistent =
            if is_racy == Bit::FALSE { Bit::FALSE } else { self.is_consistent(picker) };
        picker.logic.and(is_racy, is_consistent)
    }

    fn all(&mut self, picker: &mut Picker, claims: impl Iterator<Item = Claim>) -> Bit {
        let mut bits = Vec::new();
        for Claim { property, negated, subject } in claims {
            let subject = self.value(picker, subject);
            let fails = match property {
                Property::Acyclic => subject.has_cycle(picker.logic),
                Property::Irreflexive => picker.logic.any(subject.loops()),
                Property::Empty => subject.has_pair(picker.logic),
            };
            bits.push(if negated { fails } else { !fails });
            if bits.last() == Some(&Bit::FALSE) {
                break;
            }
        }
        picker.logic.all(bits)
    }

    fn value(&mut self, picker: &mut Picker, term: TermId) -> Rc<Matrix> {
        if let Some(value) = &self.values[term.index()] {
            return Rc::clone(value);
        }
        let value = Rc::new(match &self.judge.formula.terms[term.index()] {
            &Term::Constant { loops, others } => {
                let present = &self.view.present;
                let all = Matrix::of(present.len(), |from, to| {
                    if from == to { loops } else { others }.into()
                });
                all.between(picker.logic, present, present)
            }
            Term::Input(name) => self.view.input(picker.logic, name),
            Term::Computed(operation, operands) => {
                let operands = Vec::from_iter(operands.iter().map(|&it| self.value(picker, it)));
                compute(picker.logic, *operation, &Vec::from_iter(operands.iter().map(|it| &**it)))
            }
            Term::Chosen(selection) => self.choose(picker, term, selection),
            Term::Least(equations, place) => self.solve(picker, equations)[*place].clone(),
            Term::Unknown => unreachable!("a variable has a value inside its recursion"),
        });
        Rc::clone(self.values[term.index()].insert(value))
    }

    fn choose(&mut self, picker: &mut Picker, term: TermId, selection: &Selection) -> Matrix {
        let subject = Subject::With(self.judge.id, term);
        match *selection {
            Selection::Order { members, per_location } => {
                let members = Vec::from_iter(self.value(picker, members).loops());
                if self.judge.formula.coherence == Some(term) {
                    return self.view.coherence(picker.logic).between(
                        picker.logic,
                        &members,
                        &members,
                    );
                }
                let order = picker.order(subject, &members, self.view.names.clone());
                if !per_location {
                    return order;
                }
                let loc = self.view.input(picker.logic, "loc");
                order.intersection(picker.logic, &loc)
            }
            Selection::Subset(whole) => {
                let (whole, names) = (self.value(picker, whole), &self.view.names);
                let mut part = Matrix::empty(whole.size());
                whole.pairs().for_each(|(from, to, _)| {
                    part[(from, to)] = picker.bit(subject, names[from], names[to])
                });
                whole.intersection(picker.logic, &part)
            }
            Selection::OneOf(ref options) => {
                let bits = picker.one_of(subject, 0, options.len()).into_iter().zip(options);
                let options =
                    bits.map(|(bit, &it)| self.value(picker, it).keep(picker.logic, |_, _, _| bit));
                let options = Vec::from_iter(options);
                Matrix::union(picker.logic, &Vec::from_iter(&options))
            }
        }
    }

    fn solve(&mut self, picker: &mut Picker, equations: &[(TermId, TermId)]) -> &[Matrix] {
        if !self.solutions.contains_key(&equations[0].0) {
            let varying = self.prepare(picker, equations);
            let (stop, shape) = (picker.stop, (equations.len(), self.view.present.len()));
            let solution =
                Matrix::least_solution(picker.logic, stop, shape, |logic, values, place| {
                    varying.iter().for_each(|it| self.values[*it] = None);
                    for (&(variable, _), value) in equations.iter().zip(values) {
                        self.values[variable.index()] = Some(Rc::new(value.clone()));
                    }
                    (*self.value(&mut Picker::free(logic, stop), equations[place].1)).clone()
                });
            self.solutions.insert(equations[0].0, solution);
        }
        &self.solutions[&equations[0].0]
    }

    /// Computes all in a recursion that does not depend on its variables, and so all that it
    /// chooses. Gives the other terms.
    fn prepare(&mut self, picker: &mut Picker, equations: &[(TermId, TermId)]) -> Vec<usize> {
        let mut varying = Vec::from_iter(equations.iter().map(|it| it.0.index()));
        let mut needed = Vec::from_iter(equations.iter().map(|it| it.1));
        for (place, term) in self.judge.formula.terms.iter().enumerate() {
            if let Term::Computed(_, operands) = term
                && operands.iter().any(|it| varying.contains(&it.index()))
            {
                varying.push(place);
                needed.extend(operands);
            }
        }
        needed
            .into_iter()
            .filter(|it| !varying.contains(&it.index()))
            .for_each(|it| drop(self.value(picker, it)));
        varying
    }
}

fn compute(logic: &mut Logic, operation: Operation, operands: &[&Matrix]) -> Matrix {
    let first = operands[0];
    match operation {
        Operation::Union => Matrix::union(logic, operands),
        Operation::Intersection => first.intersection(logic, operands[1]),
        Operation::Difference => first.difference(logic, operands[1]),
        Operation::Sequence => first.then(logic, operands[1]),
        Operation::Closure => first.closure(logic),
        Operation::Inverse => first.inverse(),
        Operation::Domain => Matrix::diagonal(&first.domain(logic)),
        Operation::Range => Matrix::diagonal(&first.range(logic)),
        Operation::Product => Matrix::of(first.size(), |from, to| {
            logic.and(first[(from, from)], operands[1][(to, to)])
        }),
    }
}
