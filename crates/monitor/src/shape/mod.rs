//! From a cat model to a table, with a proof that they allow the same traces.
//!
//! Two events stand to each other in one of a few hundred ways, a `pair`. Each relation of the model
//! is bounded from below and from above by sorts of pair. The table has the rows that the lower
//! bound of one axiom is sure of, so the model is at least as strong. The upper bounds then have to
//! show that every axiom follows from the table, so it is no stronger. No name of an axiom or of a
//! relation that the model defines is looked at.

mod names;
mod pair;
mod reading;
mod universe;

use crate::table::{Kind, Kinds, Model, Scope};
use crate::{Dialect, Trace};
use ::litmus::{Program, Test};
use itertools::iproduct;
use model::Cat;
use model::formula::{Formula, Selection, Term};
use names::Names;
use pair::{Age, Event, Pair, Turn};
use reading::Reading;
use source::Diagnostic;
use universe::{Bounds, Set, Universe};

/// Why a model has no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    /// It has a `with` other than that of `co`, a negated axiom, or undefined behaviour.
    Statements,
    /// Its `co` was not seen to start with the initial write and end with the final one.
    LooseEnds,
    /// No axiom was seen to keep `po-loc | rf | co | fr` acyclic.
    Incoherent,
    /// No one acyclic relation was seen to imply all its other axioms.
    NoOrder,
}

/// A cat model, for the tests of one dialect.
pub struct Shape {
    names: Names,
    formula: Formula,
    sees_times: bool,
}

impl Shape {
    /// The test that [`Shape::new`] needs the events of.
    pub fn probe(dialect: Dialect) -> Test {
        let trace = Trace::parse("<a trace>", names::PROBE).expect("it is well formed");
        let text = crate::litmus(&trace, dialect, "probe").expect("it is small");
        Test::parse("<a trace>", &text).expect("it is well formed")
    }

    /// `cat` has the variant `symbolic` on.
    ///
    /// # Errors
    /// The model needs what the dialect lacks, or more than sets and relations.
    pub fn new(cat: &Cat, probe: &Program) -> Result<Shape, Diagnostic> {
        let names = Names::of(probe)
            .ok_or_else(|| Diagnostic::new("under this model, an access is several events"))?;
        Ok(Shape {
            formula: cat.formula(&|it| names.meaning(it))?,
            names,
            sees_times: !cat.needs_registers(),
        })
    }

    /// Whether the model knows the barrier of this dialect by its name.
    pub fn names_the_fence(&self) -> bool {
        self.names.fences().any(|it| self.formula.uses(it))
    }

    /// Whether the model looks at barriers, by any name.
    pub fn sees_barriers(&self) -> bool {
        self.formula.uses("F") || self.names_the_fence()
    }

    /// Whether it looks at dependencies.
    pub fn uses_dependencies(&self) -> bool {
        self.formula.uses("addr")
    }

    /// Whether its table holds for traces with times. A model that computes dependencies from the
    /// events of registers finds none here.
    pub fn sees_times(&self) -> bool {
        self.sees_times
    }

    /// The table that allows the same traces.
    pub fn model(&self) -> Result<Model, Misfit> {
        let Formula { terms, axioms, races, .. } = &self.formula;
        let choices = terms.iter().filter(|it| matches!(it, Term::Chosen(_)));
        let has_only_co =
            matches!(Vec::from_iter(choices)[..], [Term::Chosen(Selection::Order { .. })]);
        if !has_only_co || !races.is_empty() || axioms.iter().any(|it| it.negated) {
            return Err(Misfit::Statements);
        } else if self.formula.coherence.is_none() {
            return Err(Misfit::LooseEnds);
        }
        let read = |has: &dyn Fn(Pair) -> bool| {
            Reading::new(&self.formula, &self.names, Universe::new(has))
        };
        let excludes = |reading: &Reading, bad: &dyn Fn(Pair) -> bool| {
            let excluded = axioms.iter().map(|&it| reading.excluded_by(it));
            let excluded = excluded.fold(reading.universe.set(|_| false), |all, it| &all | &it);
            reading.universe.set(bad).is_subset(&excluded)
        };
        if !excludes(&read(&|_| true), &|it| !it.is_coherent()) {
            return Err(Misfit::Incoherent);
        }
        let is_atomic = excludes(&read(&Pair::is_coherent), &|it| it.bonds.is_broken);
        let reading = read(&|it| it.is_coherent() && !(is_atomic && it.bonds.is_broken));
        let universe = &reading.universe;
        let coherence =
            universe.set(|it| it.age.is_older() || it.turn == Turn::Before && it.shares_location());
        let program_order = universe.set(|it| it.turn == Turn::Before);
        let orders = axioms.iter().filter_map(|&it| reading.ordered_by(it));
        let mut models =
            orders.filter_map(|order| table(universe, &order, is_atomic).map(|it| (it, order)));
        let fits = |(model, order): &(Model, Set)| {
            let implied = with_fences(universe, &universe.set(|it| implies(model, it)), order);
            let orders = [&implied, &coherence, &program_order];
            axioms
                .iter()
                .all(|&claim| orders.iter().any(|order| reading.follows_from(claim, order)))
        };
        models.find(fits).map(|it| it.0).ok_or(Misfit::NoOrder)
    }
}

fn is_in(scope: Scope, pair: Pair) -> bool {
    pair.turn == Turn::Before
        && match scope {
            Scope::Always => true,
            Scope::Overlapping => pair.shares_location(),
            Scope::Fenced => pair.bonds.is_fenced,
            Scope::Dependent => pair.bonds.is_dependent,
            Scope::ReadsFrom => pair.age == Age::Source,
        }
}

/// `rfe`, `co` and `fr`.
fn communicates(pair: Pair) -> bool {
    pair.age == Age::Source && pair.turn == Turn::Apart
        || pair.age == Age::Older && pair.to.writes()
}

/// The rows that an acyclic relation is sure to have, if it has all communication.
fn table(universe: &Universe, order: &Set, is_atomic: bool) -> Option<Model> {
    let mut model = Model::coherent(is_atomic);
    for (scope, earlier, later) in iproduct!(Scope::ALL, Kind::ALL, Kind::ALL) {
        let ends = (Event::Access(earlier), Event::Access(later));
        let row = universe.set(|it| (it.from, it.to) == ends && is_in(scope, it));
        if !row.is_clear() && row.is_subset(order) {
            model = model.keeping(scope, Kinds::of(earlier), Kinds::of(later));
        }
    }
    let needed = universe.set(|it| communicates(it) && it.from != Event::Initial);
    needed.is_subset(order).then_some(model)
}

/// Whether a pair is a path of the order that a table asks for.
fn implies(model: &Model, pair: Pair) -> bool {
    let (Event::Access(earlier), Event::Access(later)) = (pair.from, pair.to) else {
        return pair.from == Event::Initial && pair.to != Event::Initial;
    };
    let keeps = |scope| is_in(scope, pair) && model.after(scope, Kinds::of(earlier)).has(later);
    let forwards = |it| !model.all_after(Scope::ReadsFrom, Kinds::of(it)).has(later);
    // Its source is of another thread, or else takes effect before it.
    let is_from_memory = pair.turn == Turn::Before && !pair.bonds.is_overwritten
        || !Kinds::WRITES.iter().any(forwards);
    communicates(pair)
        || Scope::ALL.into_iter().any(keeps)
        || pair.age == Age::Older && is_from_memory
}

/// Adds the pairs of an order that have a fence, if each path through fences is implied anyway.
fn with_fences(universe: &Universe, implied: &Set, order: &Set) -> Set {
    let is_fence = |event| event == Event::Fence;
    let part = |from, to| {
        let sorts = universe.set(|it| {
            it.turn == Turn::Before && (is_fence(it.from), is_fence(it.to)) == (from, to)
        });
        Bounds::exact(&sorts & order)
    };
    let (into, among, out) = (part(false, true), part(true, true), part(true, false));
    let far = into.or(&universe.sequence(&into, &universe.closure(&among)));
    match universe.sequence(&far, &out).may.is_subset(implied) {
        true => implied | &into.or(&among).or(&out).may,
        false => implied.clone(),
    }
}
