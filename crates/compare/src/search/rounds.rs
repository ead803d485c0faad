//! One size, on all cores.
//!
//! Each way to share the events among threads is an instance. All get the same number of conflicts
//! in a round, so the answer does not depend on the number of cores. When only a few hard ones are
//! left, each is cut in two.

use super::Amount;
use super::examine::{Task, Yield};
use super::instance::{Instance, Layout};
use source::Diagnostic;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The conflicts of the first round and of the longest. Each has twice those of the last.
const FIRST_ROUND: u32 = 250;
const LONGEST_ROUND: u32 = 64_000;

/// Parts are cut after one of the longest rounds, while there are fewer than this.
const ENOUGH_PARTS: usize = 64;

/// From this size on, the few executions with two equal halves are searched first. Many known tests
/// are such, and they cost about what half the size does.
const FEWEST_MIRRORED: usize = 6;

/// Room for the recursion over a model.
const STACK: usize = 256 << 20;

/// A part of the executions of one size.
struct Part<'t> {
    layout: Layout,
    /// Which of the first features of its instance they have.
    features: Vec<bool>,
    /// Made in its first round.
    instance: Option<Instance<'t>>,
}

/// The ways to make `events` of lengths up to `longest`, each with the longest first.
pub(super) fn partitions(events: usize, longest: usize) -> Vec<Vec<usize>> {
    if events == 0 {
        return vec![Vec::new()];
    }
    let with = |first| {
        partitions(events - first, first).into_iter().map(move |rest| [vec![first], rest].concat())
    };
    (1..=longest.min(events)).flat_map(with).collect()
}

impl<'t> Part<'t> {
    fn advance(
        &mut self,
        task: Task<'t>,
        conflicts: u32,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Yield, Diagnostic> {
        if self.instance.is_none() {
            self.instance = Instance::new(task, &self.layout);
            if let Some(instance) = &mut self.instance {
                self.features
                    .iter()
                    .enumerate()
                    .for_each(|(feature, &has_it)| _ = instance.narrow(feature, has_it));
            }
        }
        let nothing = Ok(Yield { is_exhausted: true, ..Yield::default() });
        let found =
            self.instance.as_mut().map_or(nothing, |it| it.advance(conflicts, is_wanted))?;
        if found.is_exhausted {
            self.instance = None;
        }
        Ok(found)
    }

    /// Keeps one half, with all that has been learnt, and gives the other.
    fn cut(&mut self) -> Option<Part<'t>> {
        self.instance.as_mut()?.narrow(self.features.len(), true).then(|| {
            let other = Part {
                layout: self.layout.clone(),
                features: [&self.features[..], &[false]].concat(),
                instance: None,
            };
            self.features.push(true);
            other
        })
    }
}

/// What each part gives, in their order. If one answer is enough, the parts after it give nothing.
fn round<'t>(
    task: Task<'t>,
    parts: &mut [Part<'t>],
    conflicts: u32,
) -> Result<Vec<Yield>, Diagnostic> {
    let mut yields = Vec::from_iter(parts.iter().map(|_| Ok(Yield::default())));
    let (workers, first_answer) =
        (task.settings.jobs.get().min(parts.len()), AtomicUsize::new(usize::MAX));
    let queue = Mutex::new(parts.iter_mut().zip(&mut yields).enumerate());
    let work = || {
        while let Some((place, (part, found))) = queue.lock().ok().and_then(|mut it| it.next()) {
            let is_wanted = || place < first_answer.load(Relaxed) && !(task.stop)();
            if is_wanted() {
                *found = part.advance(task, conflicts, is_wanted);
            }
            if found.as_ref().map_or(true, |it| {
                task.settings.amount == Amount::First && !it.solutions.is_empty()
            }) {
                first_answer.fetch_min(place, Relaxed);
            }
        }
    };
    std::thread::scope(|scope| {
        // A thread that cannot be started only makes the search slower.
        (1..workers).for_each(|_| {
            drop(std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, work))
        });
        work();
    });
    yields.into_iter().take(first_answer.into_inner().saturating_add(1)).collect()
}

/// Searches the executions with so many events. `note` is told of the proposals of each round.
pub(super) fn search(task: Task, events: usize, note: impl Fn(u64)) -> Result<Yield, Diagnostic> {
    if task.settings.amount == Amount::First
        && events >= FEWEST_MIRRORED
        && events.is_multiple_of(2)
    {
        let doubled = |half: Vec<usize>| half.into_iter().flat_map(|it| [it, it]).collect();
        let found = search_among(
            task,
            partitions(events / 2, events).into_iter().map(doubled).collect(),
            true,
            &note,
        )?;
        if !found.solutions.is_empty() {
            return Ok(found);
        }
    }
    search_among(task, partitions(events, events), false, note)
}

fn search_among(
    task: Task,
    mut all: Vec<Vec<usize>>,
    is_mirrored: bool,
    note: impl Fn(u64),
) -> Result<Yield, Diagnostic> {
    // Tests of a few short threads are the most likely, and the easiest to read.
    all.sort_by_key(|it| it[0].pow(2) + it.len().pow(2));
    let part = |lengths| Part {
        layout: Layout { lengths, is_mirrored },
        features: Vec::new(),
        instance: None,
    };
    let mut parts = Vec::from_iter(all.into_iter().map(part));
    let (mut total, mut conflicts) = (Yield::default(), FIRST_ROUND);
    while !parts.is_empty() && (task.settings.amount != Amount::First || total.solutions.is_empty())
    {
        let yields = round(task, &mut parts, conflicts)?;
        if (task.stop)() {
            return Ok(total);
        }
        let mut are_exhausted = yields.iter().map(|it| it.is_exhausted);
        parts.retain(|_| are_exhausted.next() != Some(true));
        for found in yields {
            note(found.proposals);
            total.solutions.extend(found.solutions);
            total.unconfirmed += found.unconfirmed;
        }
        if conflicts == LONGEST_ROUND && parts.len() < ENOUGH_PARTS {
            let halves = Vec::from_iter(parts.iter_mut().filter_map(Part::cut));
            parts.extend(halves);
        }
        conflicts = LONGEST_ROUND.min(2 * conflicts);
    }
    Ok(Yield { is_exhausted: true, ..total })
}
