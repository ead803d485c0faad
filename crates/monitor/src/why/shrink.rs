//! A forbidden part of a trace, from which no operation can be dropped.
//!
//! A part that lacks a store also lacks every read of that value at that address; an update then
//! stays as a store. So a model that forbids the part forbids the whole for the same reason.

use crate::problem::Memory;
use crate::{Action, Mask, Operation, Trace};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use source::Diagnostic;

/// What is left of a trace.
pub struct Shrunk {
    /// Its operations keep their lines.
    pub trace: Trace,
    /// Whether that is known; else the work was stopped.
    pub is_minimal: bool,
}

/// Whether a model allows a trace, or nothing if the work was stopped.
pub type Judge<'j> = &'j dyn Fn(&Trace) -> Result<Option<bool>, Diagnostic>;

enum Halt {
    Stopped,
    Refused(Diagnostic),
}

struct Shrinker<'j> {
    trace: Trace,
    judge: Judge<'j>,
}

/// The judge must forbid the trace.
pub fn shrink(trace: &Trace, judge: Judge) -> Result<Shrunk, Diagnostic> {
    let mut shrinker = Shrinker { trace: in_order_of_progress(trace), judge };
    let is_minimal = match shrinker.run() {
        Ok(()) => true,
        Err(Halt::Stopped) => false,
        Err(Halt::Refused(refusal)) => return Err(refusal),
    };
    shrinker.trace.operations.sort_by_key(|it| (it.action == Action::Final, it.thread, it.line));
    Ok(Shrunk { trace: shrinker.trace, is_minimal })
}

/// A file that lists thread after thread is interleaved, so that a stretch of it is one of time.
fn in_order_of_progress(trace: &Trace) -> Trace {
    let lengths = trace.operations.iter().counts_by(|it| it.thread);
    let (mut trace, mut seen) = (trace.clone(), FxHashMap::<u32, u64>::default());
    if trace.operations.iter().map(|it| it.thread).dedup().count() <= 2 * lengths.len() {
        trace.operations.sort_by_cached_key(|it| {
            let done = seen.entry(it.thread).or_default();
            *done += 1;
            (*done << 32) / lengths[&it.thread] as u64
        });
    }
    trace
}

impl Shrinker<'_> {
    fn run(&mut self) -> Result<(), Halt> {
        let mut size = self.trace.operations.len().div_ceil(2);
        loop {
            let (mut end, mut has_shrunk) = (self.trace.operations.len(), false);
            while end > 0 {
                let start = end.saturating_sub(size);
                // Dropping a store also drops reads before it, which moves what is left to try.
                let line = start.checked_sub(1).map(|it| self.trace.operations[it].line);
                end = start;
                if self.adopt(self.without(start..start + size)?)? {
                    has_shrunk = true;
                    let left = &self.trace.operations;
                    end = left
                        .iter()
                        .position(|it| Some(it.line) == line)
                        .map_or(start.min(left.len()), |it| it + 1);
                }
            }
            if size == 1 && !has_shrunk && !self.simplify()? {
                return Ok(());
            }
            size = size.min(self.trace.operations.len()).div_ceil(2);
        }
    }

    /// Drops the reads of updates and the times that are not needed. Says whether there were any.
    fn simplify(&mut self) -> Result<bool, Halt> {
        let mut has_changed = false;
        for place in 0..self.trace.operations.len() {
            let changes: [fn(Operation) -> Operation; 3] = [
                as_store,
                |it| Operation { end: Operation::NEVER, ..it },
                |it| Operation { begin: 0, ..it },
            ];
            for change in changes {
                let mut simpler = self.trace.clone();
                simpler.operations[place] = change(simpler.operations[place]);
                has_changed |= simpler != self.trace && self.adopt(simpler)?;
            }
        }
        Ok(has_changed)
    }

    fn adopt(&mut self, smaller: Trace) -> Result<bool, Halt> {
        // Without the masks that split an address, a torn value is one that nobody stores.
        if self.trace.operations.iter().any(|it| it.mask != Mask::ALL)
            && Memory::of(&smaller).is_err()
        {
            return Ok(false);
        }
        let is_allowed = (self.judge)(&smaller).map_err(Halt::Refused)?.ok_or(Halt::Stopped)?;
        if !is_allowed {
            self.trace = smaller;
        }
        Ok(!is_allowed)
    }

    fn without(&self, dropped: std::ops::Range<usize>) -> Result<Trace, Halt> {
        let memory = Memory::of(&self.trace).map_err(Halt::Refused)?;
        let mut is_lost = index_vec::index_vec![false; memory.values.len()];
        for place in dropped.start..dropped.end.min(self.trace.operations.len()) {
            memory
                .touches(place)
                .iter()
                .filter_map(|it| it.written)
                .for_each(|it| is_lost[it] = true);
        }
        let kept = self.trace.operations.iter().enumerate().filter(|it| !dropped.contains(&it.0));
        let operations = kept.filter_map(|(place, &operation)| {
            let reads_lost =
                memory.touches(place).iter().any(|it| it.read.is_some_and(|it| is_lost[it]));
            if reads_lost {
                operation.writes().then(|| as_store(operation))
            } else {
                Some(operation)
            }
        });
        Ok(Trace { file: self.trace.file.clone(), operations: operations.collect() })
    }
}

fn as_store(operation: Operation) -> Operation {
    match operation.action {
        Action::Update => {
            Operation { action: Action::Store, read: 0, end: Operation::NEVER, ..operation }
        }
        _ => operation,
    }
}
