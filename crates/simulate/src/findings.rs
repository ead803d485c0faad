//! What one worker has found, and putting the findings of several together.

use crate::candidate::Candidate;
use crate::search::Problem;
use crate::tree::{Place, Tree};
use crate::{Behaviours, Outcome, Picture, Show};
use litmus::Value;
use model::{Mark, Stop};
use rustc_hash::FxHashMap;
use source::Diagnostic;

/// What has a place is the first of its kind in the order of the search.
#[derive(Default)]
pub(crate) struct Findings {
    /// The final values, and whether they satisfy the proposition.
    states: FxHashMap<Box<[Option<Value>]>, bool>,
    /// By the value of the proposition.
    counts: [u64; 2],
    marks: Vec<Mark>,
    /// Sorted.
    pictures: Vec<(Place, Picture)>,
    pub behaviours: Behaviours,
    pub cut: Option<(Place, String)>,
    pub failure: Option<(Place, Diagnostic)>,
    pub survivor: Option<(Place, Picture, Option<Stop>)>,
}

fn earlier<T>(a: Option<T>, b: Option<T>, place: impl Fn(&T) -> &Place) -> Option<T> {
    a.into_iter().chain(b).min_by(|a, b| place(a).cmp(place(b)))
}

fn is_shown(mark: Mark, problem: &Problem) -> bool {
    matches!((mark, &problem.options.show), (Mark::Flag(flag), Show::Flag(name)) if problem.cat.syntax().names.spelling(flag) == name)
}

impl Findings {
    pub fn fail(&mut self, place: Place, error: Diagnostic) {
        self.failure = earlier(self.failure.take(), Some((place, error)), |found| &found.0);
    }

    pub fn note_cut(&mut self, place: Place, label: &str) {
        self.cut = earlier(self.cut.take(), Some((place, label.to_owned())), |found| &found.0);
    }

    pub fn note_survivor(&mut self, survivor: Option<(Place, Picture, Option<Stop>)>) {
        self.survivor = earlier(self.survivor.take(), survivor, |found| &found.0);
    }

    /// Whether it matters if one more execution has a mark. Most need to be found only once.
    pub fn wants(&self, mark: Mark, problem: &Problem) -> bool {
        !self.marks.contains(&mark) || is_shown(mark, problem)
    }

    /// Counts an execution, and says whether it satisfies the proposition.
    pub fn count(&mut self, candidate: &mut Candidate, marks: &[Mark]) -> bool {
        marks.iter().for_each(|&mark| self.mark(mark));
        let (condition, observed) = (candidate.condition(), candidate.values.observed());
        let holds = self.states.get(observed).copied().unwrap_or_else(|| {
            let holds = condition.holds(observed) == Some(true);
            self.states.insert(observed.into(), holds);
            holds
        });
        self.counts[usize::from(holds)] += 1;
        holds
    }

    fn mark(&mut self, mark: Mark) {
        if !self.marks.contains(&mark) {
            self.marks.push(mark);
        }
    }

    pub fn wants_picture(
        &self,
        holds: bool,
        marks: &[Mark],
        problem: &Problem,
        tree: &Tree,
    ) -> bool {
        let is_selected = match problem.options.show {
            Show::None => return false,
            Show::All => true,
            Show::Proposition(wanted) => holds == wanted,
            Show::Flag(_) => marks.iter().any(|&mark| is_shown(mark, problem)),
        };
        let has_room = self.pictures.len() < problem.options.pictures;
        is_selected
            && (has_room || self.pictures.last().is_some_and(|last| !tree.is_after(&last.0)))
    }

    pub fn add_picture(&mut self, place: Place, picture: Picture, most: usize) {
        let at = self.pictures.partition_point(|other| other.0 < place);
        self.pictures.insert(at, (place, picture));
        self.pictures.truncate(most);
    }

    pub fn merge(&mut self, other: Findings, problem: &Problem) {
        self.states.extend(other.states);
        self.behaviours.extend(other.behaviours);
        self.counts = [0, 1].map(|holds| self.counts[holds] + other.counts[holds]);
        other.marks.into_iter().for_each(|mark| self.mark(mark));
        self.pictures.extend(other.pictures);
        self.pictures.sort_by(|a, b| a.0.cmp(&b.0));
        self.pictures.truncate(problem.options.pictures);
        self.cut = earlier(self.cut.take(), other.cut, |found| &found.0);
        self.failure = earlier(self.failure.take(), other.failure, |found| &found.0);
        self.note_survivor(other.survivor);
    }

    pub fn into_outcome(self, problem: &Problem) -> Outcome {
        let mut known: Vec<Value> = Vec::new();
        let state = |values: Box<[Option<Value>]>| {
            known.clear();
            known.extend(values.iter().flatten());
            problem.program.condition.state(&known)
        };
        let flags = self.marks.iter().filter_map(|mark| match *mark {
            Mark::Flag(name) => Some(problem.cat.syntax().names.spelling(name).to_owned()),
            _ => None,
        });
        Outcome {
            states: self.states.into_keys().map(state).collect(),
            satisfying: self.counts[1],
            others: self.counts[0],
            undefined: self.marks.contains(&Mark::Undefined),
            flags: flags.collect(),
            cut: self.cut.map(|(_, label)| label),
            pictures: self.pictures.into_iter().map(|(_, picture)| picture).collect(),
            why: None,
        }
    }
}
