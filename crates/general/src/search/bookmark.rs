//! Where a worker and its helpers are, as a value.

use super::rivals::Findings;
use super::share::{Helper, Path};
use super::{Move, Refusals, Search};
use crate::facts::Facts;
use crate::job::Flow;
use graph::Counts;
use serde::{Deserialize, Serialize};
use vm::Bits;

/// What a worker has found, and what it has left to do. The default is a whole search.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bookmark {
    /// The choices on the path. The first `depth` are another worker's.
    pub(super) choices: Vec<Choice>,
    pub(super) depth: usize,
    /// The moves that it was given of the last of those, and has not begun. The next one is last.
    pub(super) gifts: Vec<Move>,
    pub(super) is_finished: bool,
    /// Without those of the helpers that it has not taken in.
    pub counts: Counts,
    pub facts: Facts,
    pub(super) refusals: Refusals,
}

/// The parts of a [`Frame`](super::Frame) that a replay does not make.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Choice {
    pub moves: Vec<Move>,
    pub current: Option<Move>,
    pub findings: Findings,
    pub tried: Vec<Bits>,
    pub rounds: u8,
    pub refusals: Refusals,
    pub helpers: Vec<Bookmark>,
}

impl Bookmark {
    /// Some moves of the choice at the end of a path.
    pub(super) fn gift(path: Path, gifts: Vec<Move>) -> Self {
        let choice = |(current, findings)| Choice { current, findings, ..Choice::default() };
        let choices = Vec::from_iter(path.0.into_iter().map(choice));
        Self { depth: choices.len(), choices, gifts, ..Self::default() }
    }

    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    pub fn all_counts(&self) -> Counts {
        let mut all = self.counts;
        self.choices.iter().flat_map(|it| &it.helpers).for_each(|it| all += it.all_counts());
        all
    }
}

impl Search<'_, '_> {
    /// Comes to where a bookmark was made. Its helpers rest until they are started.
    pub(super) fn restore(&mut self, bookmark: &Bookmark) -> Flow {
        let steps = bookmark.choices.iter().map(|it| (it.current, it.findings.clone()));
        let mut path = Path(steps.collect());
        // What is below the last choice's move has been explored.
        path.0.last_mut().into_iter().for_each(|last| last.0 = None);
        self.replay(&path)?;
        for (frame, choice) in self.frames.iter_mut().zip(&bookmark.choices) {
            let Choice { moves, current, findings, tried, rounds, refusals, helpers } =
                choice.clone();
            (frame.moves, frame.current, frame.findings) = (moves.into(), current, findings);
            (frame.tried, frame.rounds, frame.refusals) = (tried, rounds, refusals);
            frame.helpers = helpers.into_iter().map(|it| Helper::Resting(Box::new(it))).collect();
        }
        if !bookmark.choices.is_empty() {
            (self.counts, self.refusals) = (bookmark.counts, bookmark.refusals);
            self.world.facts.absorb(bookmark.facts.clone());
        }
        Ok(())
    }

    /// Ends the search, whose helpers all rest.
    pub(super) fn bookmark(self, depth: usize, gifts: Vec<Move>, is_finished: bool) -> Bookmark {
        let resting = |helper| match helper {
            Helper::Resting(bookmark) => *bookmark,
            Helper::Running { .. } => unreachable!("it has been joined"),
        };
        let choices = self.frames.into_iter().map(|frame| Choice {
            moves: frame.moves.into_vec(),
            current: frame.current,
            findings: frame.findings,
            tried: frame.tried,
            rounds: frame.rounds,
            refusals: frame.refusals,
            helpers: frame.helpers.into_iter().map(resting).collect(),
        });
        let (choices, counts, facts) = (choices.collect(), self.counts, self.world.facts);
        Bookmark { choices, depth, gifts, is_finished, counts, facts, refusals: self.refusals }
    }
}
