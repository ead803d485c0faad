//! A skeleton with the writes that have been chosen for it so far.

use crate::skeleton::Skeleton;
use crate::sources::{Source, sources};
use crate::values::Values;
use graph::{EventId, EventSet, Relation};
use litmus::{Address, Condition};
use model::{Events, Given, Input};
use source::Diagnostic;

pub(crate) struct Candidate<'p> {
    pub skeleton: Skeleton<'p>,
    pub values: Values<'p>,
    pub sources: Vec<Source>,
    /// By source.
    pub picked: Vec<Option<usize>>,
    /// Whether every source is picked and every value known.
    pub is_complete: bool,
    /// The value that the proposition must have, if only such final states are wanted.
    wanted: Option<bool>,
    /// Whether some final states are not wanted.
    is_choosy: bool,
}

impl<'p> Candidate<'p> {
    /// Nothing, if the values plainly rule out these routes.
    pub fn new(skeleton: Skeleton<'p>, cells: &'p [Address], wanted: Option<bool>) -> Option<Self> {
        let values = Values::new(&skeleton, cells)?;
        let sources = sources(&skeleton, &values);
        let picked = vec![None; sources.len()];
        let is_choosy = wanted.is_some() || skeleton.program.condition.has_filter();
        let mut this =
            Self { skeleton, values, sources, picked, is_complete: false, wanted, is_choosy };
        (this.is_wanted() && this.narrow()).then_some(this)
    }

    pub fn condition(&self) -> &'p Condition {
        &self.skeleton.program.condition
    }

    /// Drops the options that fail by themselves, and picks those that are then alone. The fewer
    /// pairs `rf` may have, the smaller the model's circuit.
    fn narrow(&mut self) -> bool {
        let can_fail = self.is_choosy || self.values.has_rules();
        let mut again = true;
        while std::mem::take(&mut again) {
            for source in 0..self.sources.len() {
                if self.picked[source].is_some() {
                    continue;
                }
                for option in (0..self.sources[source].options.len()).rev().filter(|_| can_fail) {
                    let checkpoint = self.values.checkpoint();
                    if !self.link(source, option) {
                        self.sources[source].options.remove(option);
                    }
                    self.values.undo(checkpoint);
                }
                match self.sources[source].options.len() {
                    1 if self.link(source, 0) => (self.picked[source], again) = (Some(0), can_fail),
                    0 | 1 => return false,
                    _ => {}
                }
            }
        }
        true
    }

    /// Passes on the values of an option, and says whether the candidate can still be wanted.
    #[inline]
    pub fn link(&mut self, source: usize, option: usize) -> bool {
        let links = &self.sources[source].options[option];
        links.iter().all(|link| self.values.link(link.reader, link.written)) && self.is_wanted()
    }

    /// Whether the filter and the wanted value of the proposition leave a chance.
    #[inline]
    pub fn is_wanted(&mut self) -> bool {
        if !self.is_choosy {
            return true;
        }
        let (condition, observed) = (self.condition(), self.values.observed());
        condition.keeps(observed) != Some(false)
            && self.wanted.is_none_or(|wanted| condition.holds(observed) != Some(!wanted))
    }

    /// The pairs of events that both have a value, and whether those differ.
    pub fn differences(&self) -> impl Iterator<Item = (EventId, EventId, bool)> {
        let valued = self
            .skeleton
            .numbered()
            .filter_map(|(id, event)| Some((id, self.values.get(event.value?))));
        valued.clone().flat_map(move |(a, first)| {
            valued.clone().map(move |(b, second)| (a, b, first != second))
        })
    }

    /// Why a complete candidate has no meaning.
    pub fn refusal(&self) -> Option<Diagnostic> {
        self.skeleton.refusal().or_else(|| {
            let (term, undefined) = self.values.undefined()?;
            // Terms are made in program order, so the last read before this one is nearest.
            let reads = self
                .skeleton
                .events
                .iter()
                .filter(|event| event.reads.is_some_and(|read| read.0 < term.0));
            let line = reads
                .max_by_key(|event| event.reads.map(|read| read.0))
                .map_or(0, |read| read.event.line);
            let message = format!("a value that is read here, or before, leads to {}", undefined.0);
            Some(Diagnostic::at(&self.skeleton.program.file, line, message))
        })
    }
}

impl Events for Candidate<'_> {
    fn count(&self) -> usize {
        self.skeleton.events.len()
    }

    fn given(&self, name: &str) -> Option<Given> {
        self.skeleton.given(name)
    }

    fn bounds(&self, input: Input) -> (Relation, Relation) {
        let count = self.count();
        if input == Input::DifferentValues {
            let mut may = Relation::product(count, &EventSet::all(count), &EventSet::all(count));
            let mut must = may.clone();
            for (a, b, _) in self.differences().filter(|pair| !self.is_complete || !pair.2) {
                must.remove(a, b);
                if self.is_complete {
                    may.remove(a, b);
                }
            }
            return (must, may);
        }
        let (mut must, mut may) = (Relation::new(count), Relation::new(count));
        for (source, picked) in
            self.sources.iter().zip(&self.picked).filter(|(s, _)| s.input == input)
        {
            match *picked {
                Some(option) => source.options[option]
                    .iter()
                    .for_each(|link| must.insert(link.pair.0, link.pair.1)),
                None => source
                    .options
                    .iter()
                    .flatten()
                    .for_each(|link| may.insert(link.pair.0, link.pair.1)),
            }
        }
        may |= &must;
        (must, may)
    }

    fn at_variable(&self, name: &str) -> EventSet {
        let variables = &self.skeleton.program.variables;
        self.skeleton.select(|event| {
            event
                .address
                .is_some_and(|at| at.offset == 0 && variables[at.variable.0 as usize] == name)
        })
    }
}
