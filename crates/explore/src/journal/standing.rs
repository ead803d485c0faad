//! Where a search stands, as a value.

use crate::facts::Facts;
use crate::judge::Remarks;
use crate::layout::Layout;
use crate::pool::{Stop, Work};
use crate::unit::{Path, Unit};
use graph::{Counts, Verdict};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::Duration;

/// A search, or a part of one, between two legs. Each execution before the stop is in exactly one
/// pending unit, or is counted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    /// The one in which the units have their meaning.
    pub(super) layout: Layout,
    /// None starts after the stop.
    pending: BTreeSet<Unit>,
    /// By where the work started.
    done: Vec<(Path, Counts)>,
    stop: Option<Halted>,
    pub(super) facts: Facts,
    pub(super) notes: vm::Notes,
    pub(super) remarks: Remarks,
    /// The time of all workers together.
    pub spent: Duration,
}

/// The execution at which a search stops. A verdict is not stored, but found again there.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Halted {
    at: Unit,
    cause: Cause,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Cause {
    Error,
    OtherVerdict,
    Outgrown(Box<Layout>),
}

impl Standing {
    /// Some units of a search, with nothing done.
    fn new(layout: Layout, pending: BTreeSet<Unit>) -> Self {
        let (done, stop, facts, notes, remarks, spent) = Default::default();
        Self { layout, pending, done, stop, facts, notes, remarks, spent }
    }

    pub(super) fn of(layout: Layout, work: &Work) -> Self {
        let cause = |stop: &Stop| match stop {
            Stop::Verdict(Verdict::Violation(_)) | Stop::Hearsay { is_error: true } => Cause::Error,
            Stop::Verdict(_) | Stop::Hearsay { is_error: false } => Cause::OtherVerdict,
            Stop::Outgrown(larger) => Cause::Outgrown(Box::new(larger.clone())),
        };
        let stop = work.stop.as_ref().map(|(at, it)| Halted { at: at.clone(), cause: cause(it) });
        let (done, facts) = (work.finished.clone(), work.facts.clone());
        let mut standing = Self { done, stop, facts, ..Self::new(layout, work.queue.clone()) };
        standing.tidy();
        standing
    }

    pub(super) fn into_work(self) -> Work {
        let stop = self.stop.map(|Halted { at, cause }| match cause {
            Cause::Error => (at, Stop::Hearsay { is_error: true }),
            Cause::OtherVerdict => (at, Stop::Hearsay { is_error: false }),
            Cause::Outgrown(larger) => (at, Stop::Outgrown(*larger)),
        });
        Work { queue: self.pending, stop, finished: self.done, facts: self.facts }
    }

    /// The work that is left.
    pub fn pending(&self) -> &BTreeSet<Unit> {
        &self.pending
    }

    /// Whether none is.
    pub fn is_over(&self) -> bool {
        self.pending.is_empty()
    }

    /// What has been explored.
    pub fn counts(&self) -> Counts {
        let mut all = Counts::default();
        self.done.iter().for_each(|(_, more)| all += *more);
        all
    }

    /// Some of the pending units as work of their own. They stay pending here.
    pub fn part(&self, units: BTreeSet<Unit>) -> Standing {
        Self::new(self.layout.clone(), units)
    }

    /// Whether all the units of a [part](Self::part) are still to be done.
    pub fn awaits(&self, part: &Standing) -> bool {
        self.layout == part.layout && !part.is_over() && part.pending.is_subset(&self.pending)
    }

    /// Takes in what a part has come to, unless any of it has been taken in before. So a result counts
    /// once, however often it comes. An error ends the search, also if another comes before it.
    pub fn absorb(&mut self, part: &Standing, result: Standing) -> bool {
        if !self.awaits(part) || self.layout != result.layout {
            return false;
        }
        let Standing { layout: _, pending, done, stop, facts, notes, remarks, spent } = result;
        part.pending.iter().for_each(|unit| _ = self.pending.remove(unit));
        self.pending.extend(pending);
        self.done.extend(done);
        self.facts.absorb(facts);
        self.notes.absorb(notes);
        self.remarks.absorb(remarks);
        self.spent += spent;
        match stop {
            Some(stop @ Halted { cause: Cause::Error, .. }) => {
                self.pending.clear();
                self.stop = Some(stop);
            }
            // No pending unit was after the stop so far, but one may have reached beyond it.
            Some(stop) if self.stop.as_ref().is_none_or(|first| stop.at < first.at) => {
                self.stop = Some(stop);
            }
            _ => {}
        }
        if let Some(end) = self.stop.as_ref().map(|stop| stop.at.start()) {
            self.pending.retain(|unit| !unit.starts_after(&end));
        }
        true
    }

    /// Adds up the counts between which no stop can come any more, and drops those after the stop.
    pub fn tidy(&mut self) {
        let end = self.stop.as_ref().map(|stop| stop.at.start());
        let mut done = std::mem::take(&mut self.done);
        done.retain(|(start, _)| end.as_ref().is_none_or(|end| start <= end));
        done.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        let mut pending = self.pending.iter().peekable();
        for (start, counts) in done {
            let passed = std::iter::from_fn(|| pending.next_if(|it| !it.starts_after(&start)));
            match (passed.count(), self.done.last_mut()) {
                (0, Some((_, sum))) => *sum += counts,
                _ => self.done.push((start, counts)),
            }
        }
    }
}
