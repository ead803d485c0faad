//! From a circuit over stand-in events to a [`Formula`].

use super::symbolic::{Meanings, Origin, STAND_INS, Symbols};
use super::{Compiler, Purpose};
use crate::circuit::{Mark, NodeId, Operation, Question, Role, Wire};
use crate::formula::{Claim, Formula, Meaning, Selection, Term, TermId};
use crate::{Cat, Part};
use cat::{Property, Span};
use graph::{EventId, Relation};
use rustc_hash::FxHashMap;
use source::Diagnostic;

struct Export<'s> {
    compiler: Compiler<'s>,
    formula: Formula,
    terms: FxHashMap<NodeId, TermId>,
}

impl<'s> Compiler<'s> {
    pub fn formula(cat: &'s Cat, meanings: Meanings<'s>) -> Result<Formula, Diagnostic> {
        let events = &crate::loaded::Nameless(STAND_INS);
        let mut compiler = Self::new(cat, events, Part::WHOLE, Purpose::Compile);
        compiler.symbols = Some(Symbols::new(meanings));
        compiler.run_model()?;
        let mut export =
            Export { compiler, formula: Formula::default(), terms: FxHashMap::default() };
        match export.claims() {
            Some(()) => Ok(export.formula),
            None => {
                let span = export.symbols().last_partition.expect("only a partition has stand-ins");
                Err(export.compiler.cannot_encode(span))
            }
        }
    }

    pub(super) fn cannot_encode(&self, span: Span) -> Diagnostic {
        let message = "this cannot be encoded: a search over all tests has only sets and \
                       relations, and no single events, values or registers";
        self.syntax.diagnostic(span, message)
    }
}

impl<'s> Export<'s> {
    fn symbols(&self) -> &Symbols<'s> {
        self.compiler.symbols.as_ref().expect("the model is compiled to a formula")
    }

    fn claims(&mut self) -> Option<()> {
        let nothing = self.compiler.builder.node(&Wire::Empty);
        let always = Question { property: Property::Empty, negated: false, subject: nothing };
        let circuit = &self.compiler.builder.circuit;
        let never = circuit.forbidden.then_some(Question { negated: true, ..always });
        let (axioms, marks) = (circuit.axioms.clone(), circuit.marks.clone());
        for axiom in axioms.into_iter().chain(never) {
            let claim = self.claim(axiom)?;
            self.formula.axioms.push(claim);
        }
        for (mark, when) in marks {
            let when = when.unwrap_or(always);
            let is_race = match mark {
                Mark::Flag(name) => crate::names_a_race(self.compiler.syntax.names.spelling(name)),
                _ => mark == Mark::Undefined,
            };
            if is_race {
                let claim = self.claim(when)?;
                self.formula.races.push(claim);
            } else if mark == Mark::Alive {
                let claim = self.claim(Question { negated: !when.negated, ..when })?;
                self.formula.deadness.push(claim);
            }
        }
        let has_initial = (self.symbols().meanings)("IW") != Some(Meaning::Set { is_empty: true });
        let is_coherence = |&term: &TermId| match self.formula.terms[term.index()] {
            Term::Chosen(Selection::Order { members, per_location }) => {
                per_location
                    && self.has_only_writes(members)
                    && self.formula.fixes_ends(term, members, has_initial)
            }
            _ => false,
        };
        self.formula.coherence =
            (0..self.formula.terms.len() as u32).map(TermId).find(is_coherence);
        Some(())
    }

    fn has_only_writes(&self, set: TermId) -> bool {
        let has_only_writes = |&it: &TermId| self.has_only_writes(it);
        match &self.formula.terms[set.index()] {
            Term::Input(name) => name == "W" || name == "IW",
            Term::Computed(Operation::Intersection, operands) => {
                operands.iter().any(has_only_writes)
            }
            Term::Computed(Operation::Union, operands) => operands.iter().all(has_only_writes),
            Term::Computed(Operation::Difference, operands) => has_only_writes(&operands[0]),
            _ => false,
        }
    }

    fn claim(&mut self, Question { property, negated, subject }: Question) -> Option<Claim> {
        Some(Claim { property, negated, subject: self.term(subject)? })
    }

    fn wire(&mut self, wire: &Wire) -> Option<TermId> {
        let node = self.compiler.builder.node(wire);
        self.term(node)
    }

    /// Nothing, if it tells stand-ins apart.
    fn term(&mut self, node: NodeId) -> Option<TermId> {
        if let Some(&term) = self.terms.get(&node) {
            return Some(term);
        }
        let term = crate::with_room(|| self.meaning(node))?;
        let id = TermId(self.formula.terms.len() as u32);
        self.formula.terms.push(term);
        self.terms.insert(node, id);
        Some(id)
    }

    fn meaning(&mut self, id: NodeId) -> Option<Term> {
        let node = self.compiler.builder.circuit.node(id);
        Some(match &node.role {
            Role::Constant => constant(&node.may)?,
            Role::Variable => Term::Unknown,
            &Role::Computed(operation) => {
                let operands = node.operands.clone().into_iter().map(|it| self.term(it));
                Term::Computed(operation, operands.collect::<Option<_>>()?)
            }
            &Role::Solved(ref equations, place) => {
                let equations = (**equations).clone().into_iter();
                let equations = equations.map(|(name, body)| self.term(name).zip(self.term(body)));
                Term::Least(equations.collect::<Option<_>>()?, place)
            }
            Role::Open(_) | Role::Order => match self.symbols().origin(id)?.clone() {
                Origin::Input(name) => Term::Input(name),
                Origin::Piece(..) => return None,
                Origin::Chosen(selection) => Term::Chosen(match selection {
                    Selection::Order { members, per_location } => {
                        Selection::Order { members: self.wire(&members)?, per_location }
                    }
                    Selection::Subset(whole) => Selection::Subset(self.wire(&whole)?),
                    Selection::OneOf(options) => Selection::OneOf(
                        options.iter().map(|it| self.wire(it)).collect::<Option<_>>()?,
                    ),
                }),
            },
        })
    }
}

fn constant(relation: &Relation) -> Option<Term> {
    let [loops, others] = [0, 1].map(|to| relation.contains(EventId(0), EventId(to)));
    let count = usize::from(loops) * STAND_INS + usize::from(others) * STAND_INS * (STAND_INS - 1);
    let fits = |(from, to)| if from == to { loops } else { others };
    (relation.pairs().count() == count && relation.pairs().all(fits))
        .then_some(Term::Constant { loops, others })
}
