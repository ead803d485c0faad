//! A run of a machine with store buffers: when each store reached memory, and who missed it.

use super::memory::Label;
use super::trace::{Delay, Fold};
use super::{Finding, Scene, Step};
use graph::{EventId, Run};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many reads that missed a store get a note.
const MOST_NOTES: usize = 4;

/// When the buffered stores of a run reach memory.
pub struct Arrivals(FxHashMap<EventId, (EventId, usize)>);

impl Arrivals {
    /// Later than any event.
    pub const NEVER: EventId = EventId(u32::MAX);

    /// Sorts writes into `co`: the event that it is, or comes just before, and its turn there.
    pub fn of(&self, write: EventId) -> (EventId, usize) {
        self.0.get(&write).copied().unwrap_or((write, usize::MAX))
    }
}

impl Scene<'_> {
    /// If the witness is a run.
    pub(super) fn arrivals(&self) -> Option<Arrivals> {
        let buffered = self.witness.run.as_ref()?.buffered.iter().enumerate();
        Some(Arrivals(
            buffered
                .map(|(turn, it)| (it.store, (it.flushed.unwrap_or(Arrivals::NEVER), turn)))
                .collect(),
        ))
    }

    /// `its store of 1 to x`.
    fn its_store(&self, id: EventId) -> Option<String> {
        let access = self.access(id)?;
        let is_own = !self.is_in_library(self.event(id).origin)
            && super::calls::call(self.event(id).origin).is_none();
        let value = self.value(id, access, access.written?).filter(|_| is_own);
        let name = if is_own {
            self.target(id, access, Label::Short)
        } else {
            self.subject(access.address, id, Label::Short)
        };
        Some(format!(
            "its store {}to {name}",
            value.map(|it| format!("of {it} ")).unwrap_or_default()
        ))
    }

    pub(super) fn flush(&self, store: EventId) -> String {
        let step = self.trace.step_of(store).map(|step| format!(" (step {})", step + 1));
        format!(
            "flushes {}{} to memory",
            self.its_store(store).unwrap_or_default(),
            step.unwrap_or_default()
        )
    }

    /// Says at each store what became of it.
    pub(super) fn add_delays(&self, steps: &mut [Step]) {
        for (&place, delay) in &self.trace.delays {
            let is_single = matches!(self.trace.folds[place], Fold::Single(_));
            steps[place].text += &match delay {
                Delay::None if is_single => ", straight to memory".to_owned(),
                Delay::None => String::new(),
                Delay::Until(flush) => format!(", buffered until step {}", flush + 1),
                Delay::ForGood => ", still buffered at the end".to_owned(),
            };
        }
    }

    pub(super) fn add_missed_stores(&self, run: &Run, finding: &mut Finding) {
        let mut told = FxHashSet::default();
        let is_news = |&&(read, store): &&(EventId, EventId)| {
            self.trace.step_of(read).is_some() && told.insert((self.event(read).thread, store))
        };
        // The last are nearest to the error.
        let mut missed = Vec::from_iter(run.missed.iter().rev().filter(is_news).take(MOST_NOTES));
        missed.reverse();
        for &(read, store) in missed {
            let (Some(load), Some(stored)) = (self.access(read), self.its_store(store)) else {
                continue;
            };
            let value = load.read.as_ref().and_then(|it| self.value(read, load, it.value));
            let seen = match value.filter(|_| !self.is_in_library(self.event(read).origin)) {
                Some(value) => {
                    format!("read {value} from {}", self.target(read, load, Label::Short))
                }
                None => format!("read {}", self.subject(load.address, read, Label::Short)),
            };
            let (reader, writer) = (self.cite(read), self.cite(store));
            finding.notes.push(format!(
                "Weak step: {reader} {seen}, while {writer} still had {stored} in its buffer."
            ));
            finding.marked.extend([read, store]);
        }
    }
}
