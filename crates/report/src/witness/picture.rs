//! A program's witness as a picture: the steps of its story, with arrows and with what they fold.

use super::buffers::Arrivals;
use super::trace::{Delay, Fold};
use super::{Number, Scene, Story, access, numbered, problem};
use crate::Report;
use crate::picture::{Arrow, Column, HISTORY, Link, Litmus, Mark, Node, Picture, Place, Remark};
use crate::words::counted;
use graph::{ErrorKind, EventId, Kind, Mode, Problem, Stuck, Verdict};
use model::WeakStep;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// How many events one step shows when it is unfolded.
const MOST_FOLDED: usize = 40;

impl Report<'_> {
    /// The picture of the witness, if there is one.
    pub fn pictures(&self) -> Vec<Picture> {
        let (Verdict::Violation(witness), Some(program)) = (&self.outcome.verdict, self.program)
        else {
            return Vec::new();
        };
        let (mut story, mut picture) =
            Story::told(witness, self.model, program, self.telling, |scene, story| {
                scene.picture(story)
            });
        let history = self.history(witness, &mut story);
        picture.list(HISTORY, &self.history_lines(&history).join("\n"));
        let is_refuted = matches!(witness.problem, Problem::Rejected(_));
        if let Some(thread) = story.quotes.last().map(|it| it.thread).filter(|_| is_refuted) {
            story.notes.extend(mark_caller(&mut picture, thread));
        }
        picture.list("Output", &crate::text::output(&story.output, self.telling).join("\n"));
        picture.list("Client", &self.client().unwrap_or_default());
        if self.model_name() == "lkmm" && matches!(picture.litmus, Litmus::Test(_)) {
            picture.litmus = Litmus::Refused("`lkmm` runs no test with C11's atomics".to_owned());
        }
        let blamed = story
            .quotes
            .iter()
            .map(|it| Remark::at(&it.location, format!("{}: {}", it.thread, witness.kind.name())));
        let thinned = (story.thinned > 0).then(|| {
            format!("Plain accesses left out of the middle of long runs: {}.", story.thinned)
        });
        story.notes.extend(thinned);
        let kind = Some(witness.kind.name().to_owned());
        vec![Picture {
            kind,
            blamed: blamed.collect(),
            message: story.message,
            notes: story.notes,
            ..picture
        }]
    }
}

/// No one step of a wrong history is the error, so this marks the thread of the call at fault.
fn mark_caller(picture: &mut Picture, thread: Number) -> Option<String> {
    let is_own = |node: &Node| node.column == Some(thread.0);
    for node in picture.nodes.iter_mut().filter(|it| is_own(it) && it.mark == Mark::None) {
        node.mark = Mark::Cause;
    }
    let first = &picture.nodes.iter().find(|it| is_own(it))?.label;
    Some(format!("The call in question is made by {thread}, which begins at step {first}."))
}

impl Scene<'_> {
    fn picture(&self, story: &Story) -> Picture {
        let mut columns = vec![Column::new(Number(0))];
        let started = story.threads.iter().map(|it| Column {
            about: it.function.clone().unwrap_or_default(),
            ..Column::new(it.thread)
        });
        columns.extend(started);
        let errors = Vec::from_iter(
            problem::events(&self.witness.problem)
                .into_iter()
                .filter_map(|id| self.trace.step_of(id)),
        );
        let mut folded = self.folded();
        let node = |(at, step): (usize, &super::Step)| Node {
            column: Some(step.thread.0),
            row: 0,
            label: (at + 1).to_string(),
            text: step.text.clone(),
            brief: step
                .text
                .split_once("): ")
                .filter(|it| it.1.contains("written by ") && self.is_load(at))
                .map(|it| format!("{})", it.0)),
            place: step.location.as_ref().map(Place::from),
            mark: match step.marked {
                true if at >= self.trace.folds.len() && self.is_victim(step.thread) => Mark::Cause,
                _ if errors.contains(&at) || at >= self.trace.folds.len() => Mark::Error,
                true if matches!(self.trace.folds[at], Fold::Panic(_)) => Mark::Error,
                true => Mark::Cause,
                false => Mark::None,
            },
            folded: folded.remove(&at).unwrap_or_default(),
        };
        let nodes = Vec::from_iter(story.steps.iter().enumerate().map(node));
        let mut arrows =
            [self.communication(), self.misses(story), self.lives(story), self.faults(story)]
                .concat();
        for (&store, delay) in &self.trace.delays {
            if let Delay::Until(flush) = *delay {
                arrows.push(Arrow::new(store, flush, "flush"));
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        arrows.retain(|it| it.from != it.to && seen.insert((it.from, it.to, it.kind)));
        let repeats_from = story.cycle.as_ref().filter(|it| !it.is_empty()).map(|it| it.start);
        Picture {
            columns,
            nodes,
            arrows,
            repeats_from,
            litmus: self.litmus(),
            ..Picture::default()
        }
    }

    /// It only waits to join a thread that is stuck by itself.
    fn is_victim(&self, thread: Number) -> bool {
        let Problem::Stuck(all) = &self.witness.problem else { return false };
        let joins = |it: &Stuck| self.threads.number(it.thread) == thread && self.only_joins(it);
        all.iter().any(joins) && !all.iter().all(|it| self.only_joins(it))
    }

    /// Its text ends with the writes that it saw.
    fn is_load(&self, step: usize) -> bool {
        matches!(self.trace.folds.get(step), Some(&Fold::Single(id)) if self.access(id).is_some_and(|it| it.read.is_some()))
    }

    fn arrow(&self, from: EventId, to: EventId, label: &str) -> Option<Arrow> {
        Some(Arrow::new(self.trace.step_of(from)?, self.trace.step_of(to)?, label))
    }

    /// By step: the events of its call of a library, but for plain accesses to the library's memory.
    fn folded(&self) -> BTreeMap<usize, Vec<Remark>> {
        let mut events = BTreeMap::<usize, Vec<EventId>>::new();
        for (id, event) in numbered(self.execution) {
            let Some(step) = self.trace.step_of(id) else { continue };
            let tells = match &self.trace.folds[step] {
                Fold::Call(_) => {
                    self.library.is_none() && super::calls::role(event.origin).is_none()
                }
                Fold::Library(_, telling) => {
                    telling.binary_search(&id).is_ok()
                        || matches!(event.kind, Kind::Fence(_))
                        || access(event).is_some_and(|it| matches!(it.mode, Mode::Atomic(_)))
                }
                _ => false,
            };
            if tells {
                events.entry(step).or_default().push(id);
            }
        }
        // One event that is no access is all that its step says.
        events.retain(|_, all| all.len() > 1 || self.access(all[0]).is_some());
        let remark = |&id: &EventId| {
            let origin = self.event(id).origin;
            let innermost =
                self.library.as_ref().and_then(|it| it.callers.of(origin)?.innermost.as_ref());
            let place =
                innermost.and_then(|it| it.location.clone()).or_else(|| self.locate(origin));
            let deed = self
                .access(id)
                .map_or_else(|| self.single(id, None), |it| self.valued_access(id, it, None));
            Remark {
                text: deed
                    + &self.innermost(origin).map(|it| format!(" [{it}]")).unwrap_or_default(),
                place: place.as_ref().map(Place::from),
            }
        };
        let remarks = |(step, all): (usize, Vec<EventId>)| {
            let more = all.len().saturating_sub(MOST_FOLDED) as u64;
            let rest = (more > 0).then(|| Remark {
                text: format!("and {}", counted(more, "more event")),
                place: None,
            });
            (step, all.iter().take(MOST_FOLDED).map(remark).chain(rest).collect())
        };
        events.into_iter().map(remarks).collect()
    }

    /// `rf` and `co`. Within one thread, they are drawn only between the user's own atomics.
    fn communication(&self) -> Vec<Arrow> {
        let is_own = |id: EventId| {
            self.trace.step_of(id).is_some_and(|it| matches!(self.trace.folds[it], Fold::Single(_)))
        };
        let is_foreign =
            |from: EventId, to: EventId| self.event(from).thread != self.event(to).thread;
        let is_drawn = |from, to| is_foreign(from, to) || is_own(from) && is_own(to);
        let is_run = self.witness.run.is_some();
        let (mut arrows, mut last_writes) = (Vec::new(), FxHashMap::default());
        for (id, access) in
            numbered(self.execution).filter_map(|(id, event)| Some((id, access(event)?)))
        {
            if let Some(read) = access.read.as_ref().filter(|_| !self.is_at_fault(id)) {
                let mut writes = Vec::from_iter(
                    read.sources
                        .iter()
                        .filter(|it| is_run || !it.overwritten)
                        .flat_map(|it| it.write),
                );
                // Any other read follows its write by `hb`, and so in the trace.
                if writes.is_empty() && !is_run {
                    let last = last_writes.get(&(access.address, access.size)).copied();
                    let is_seen = |&(write, value): &(EventId, u128)| {
                        let is_plain = self.access(write).is_some_and(|it| it.mode == Mode::Plain);
                        value == read.value
                            && is_foreign(write, id)
                            && (read.sources.is_empty() || is_plain)
                    };
                    writes.extend(last.filter(is_seen).map(|it| it.0));
                }
                arrows.extend(
                    writes
                        .into_iter()
                        .filter(|&it| is_drawn(it, id))
                        .filter_map(|it| self.arrow(it, id, "rf")),
                );
            }
            access
                .written
                .iter()
                .for_each(|&it| _ = last_writes.insert((access.address, access.size), (id, it)));
        }
        for mut writes in self.chains() {
            writes.retain(|&id| self.trace.step_of(id).is_some());
            let pairs = writes.windows(2).filter(|it| is_drawn(it[0], it[1]));
            arrows.extend(pairs.filter_map(|it| self.arrow(it[0], it[1], "co")));
        }
        arrows
    }

    /// The atomic writes to each location, in `co`. Of a run, those that have reached memory.
    fn chains(&self) -> Vec<Vec<EventId>> {
        let Some(arrivals) = self.arrivals() else {
            return self.execution.coherence.iter().map(|it| it.writes.clone()).collect();
        };
        let mut chains = BTreeMap::<_, Vec<_>>::new();
        for (id, it) in
            numbered(self.execution).filter_map(|(id, event)| Some((id, access(event)?)))
        {
            if it.written.is_some()
                && it.mode != Mode::Plain
                && arrivals.of(id).0 != Arrivals::NEVER
            {
                chains.entry(it.address).or_default().push(id);
            }
        }
        chains.values_mut().for_each(|it| it.sort_by_key(|&id| arrivals.of(id)));
        chains.into_values().collect()
    }

    /// `fr`, from the reads that a note says have missed a write.
    fn misses(&self, story: &Story) -> Vec<Arrow> {
        let stale = |step| match step {
            WeakStep::StaleRead { read, missed } => Some((read, missed)),
            _ => None,
        };
        let pairs = match &self.witness.run {
            Some(run) => run.missed.clone(),
            None => model::weak_steps(self.execution).into_iter().filter_map(stale).collect(),
        };
        let arrows = pairs.into_iter().filter_map(|(read, write)| self.arrow(read, write, "fr"));
        arrows.filter(|it| story.steps[it.from].marked && story.steps[it.to].marked).collect()
    }

    /// To the first step of each thread, and from its last.
    fn lives(&self, story: &Story) -> Vec<Arrow> {
        let arrow = |(id, event): (EventId, &graph::Event)| {
            let (step, steps) = (self.trace.step_of(id)?, &story.steps);
            match event.kind {
                Kind::Spawn(child) => Some(Arrow::new(
                    step,
                    steps.iter().position(|it| it.thread == self.threads.number(child))?,
                    "spawn",
                )),
                Kind::Join(child) => Some(Arrow::new(
                    steps[..step].iter().rposition(|it| it.thread == self.threads.number(child))?,
                    step,
                    "join",
                )),
                _ => None,
            }
        };
        numbered(self.execution).filter_map(arrow).collect()
    }

    /// Between the offending pair, or from each thread that is stuck to what keeps it so.
    fn faults(&self, story: &Story) -> Vec<Arrow> {
        let last_step =
            |thread| story.steps.iter().rposition(|it| it.thread == self.threads.number(thread));
        let wait = |stuck: &Stuck| {
            let from = last_step(stuck.thread)?;
            if let Some(other) = stuck.joining {
                return Some(Arrow::new(from, last_step(other)?, "waits for"));
            }
            let read = *stuck.reads.last()?;
            let write =
                self.access(read)?.read.as_ref()?.sources.iter().filter_map(|it| it.write).max();
            let holder = write.filter(|_| !stuck.spinning).and_then(|it| self.trace.step_of(it));
            Some(match holder {
                Some(holder) => Arrow::new(from, holder, "blocked by").marked(),
                None => Arrow::new(
                    from,
                    self.trace.step_of(read)?,
                    if stuck.spinning { "repeats" } else { "waits at" },
                )
                .marked(),
            })
        };
        match &self.witness.problem {
            Problem::Conflict(one, other) => {
                let label = if self.witness.kind == ErrorKind::DataRace {
                    "race"
                } else {
                    self.witness.kind.name()
                };
                Vec::from_iter(
                    self.arrow(*one.min(other), *one.max(other), label)
                        .map(|it| Arrow { kind: Link::Conflict, ..it.marked() }),
                )
            }
            Problem::Stuck(threads) => threads.iter().filter_map(wait).collect(),
            _ => Vec::new(),
        }
    }
}
