//! A hook that sees each execution of a library's client as calls, and may fail it.
//!
//! The client's threads are the last that `main` spawns. A thread tells the result of a call by an
//! atomic store to a thread-local word, or that of its last call by its own result. If `main` makes
//! calls too, one more such store comes before them. `paths` reads from the trail how the calls are related.

mod paths;

use crate::cache::Next;
use crate::clock::{Clock, Pos};
use crate::export::skeleton;
use crate::halt::{Failure, Halt};
use crate::journal::Value;
use crate::trail::Kind;
use crate::world::World;
use graph::{Address, Area, CallRows, Execution, MOST_CALLS, Rejection, ThreadId};
use paths::{Paths, Span};
use serde::{Deserialize, Serialize};
use source::{Diagnostic, Site};
use std::collections::BTreeSet;
use vm::Exit;

/// Judges the executions of one client.
pub trait Judge: Sync {
    /// How the client's threads are cut into calls.
    fn seating(&self) -> &Seating;
    /// One worker's share of the judging. All give the same rulings.
    fn juror(&self) -> Box<dyn Juror + '_>;
    /// The program has told these threads from the others, or has looked at their tokens. One is not `main`.
    fn notice_distinction(&self, _threads: &BTreeSet<ThreadId>) {}
    /// What another process needs to make the same judge.
    fn subject(&self) -> Value {
        Value::Null
    }
    /// What it has noticed so far.
    fn remarks(&self) -> Remarks {
        Remarks::default()
    }
    /// Takes in what the same judge has noticed in another process.
    fn recall(&self, _remarks: &Remarks) {}
}

/// What a judge notices in the executions that it accepts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Remarks {
    /// The library or its specification may have looked at a token.
    pub is_distinct: bool,
    /// A call has waited for good.
    pub has_waited: bool,
    /// The specification is at fault, so the rulings mean nothing.
    pub fault: Option<Diagnostic>,
    /// The first assumption that has stopped a call, in an execution that would else be wrong.
    #[serde(default)]
    pub assumption: Option<Site>,
    /// An execution in which an assumption failed was not looked at.
    #[serde(default)]
    pub has_passed_over: bool,
}

impl Remarks {
    pub(crate) fn absorb(&mut self, other: Remarks) {
        self.is_distinct |= other.is_distinct;
        self.has_waited |= other.has_waited;
        self.has_passed_over |= other.has_passed_over;
        self.fault = self.fault.take().or(other.fault);
        self.assumption = self.assumption.into_iter().chain(other.assumption).min();
    }
}

/// How the threads of a client are cut into calls.
#[derive(Clone, Debug)]
pub struct Seating {
    /// How many calls each thread makes. They are at most [`MOST_CALLS`] in all.
    pub calls: Vec<usize>,
    /// The last of the threads is `main`.
    pub has_main: bool,
    /// The image of the thread-local that takes results.
    pub result: Address,
}

/// Rules on executions in which each thread has ended, or waits for good.
pub trait Juror {
    /// The ruling on one of them.
    fn rule(&mut self, case: &mut dyn Case) -> Ruling;
    /// Looks at one in which some threads have stopped at assumptions, such as this, that may be waits.
    fn review(&mut self, _case: &mut dyn Case, _assumption: Site) {}
    /// In another, an assumption has failed that may be a retry.
    fn pass_over(&mut self) {}
}

/// What a [`Juror`] says.
#[derive(Debug)]
pub enum Ruling {
    /// All is well. A call that has not returned may wait.
    Accepted,
    /// A call waits that must not.
    Stuck,
    /// The calls break the specification.
    Rejected(Rejection),
}

/// One execution.
pub trait Case {
    /// Its calls.
    fn history(&self) -> &History;
    /// As the rows of [`History`], for a part of the order that the model requires to be acyclic.
    /// If a client orders two calls, each event of the first is before each of the second there.
    fn global_order(&mut self) -> CallRows;
    /// The whole graph, with its plain accesses in summary. This is slow.
    fn execution(&self) -> Execution;
}

/// The calls of an execution. The row of a call that has returned has the calls from whose
/// beginning some path leads to that return, itself included. The other rows are empty.
#[derive(Clone, Debug)]
pub struct History {
    /// The thread that makes each call.
    pub threads: [ThreadId; MOST_CALLS],
    /// What each gave, if it has returned.
    pub results: [Option<u64>; MOST_CALLS],
    /// By `hb`.
    pub synchronised: CallRows,
    /// By `hb ; eco? ; hb`.
    pub coherent: CallRows,
    /// By `porf`.
    pub caused: CallRows,
}

/// One worker's juror, and the room that it needs.
pub(crate) struct Court<'a, C> {
    seating: &'a Seating,
    juror: Box<dyn Juror + 'a>,
    file: File<C>,
}

struct File<C> {
    history: History,
    spans: Vec<Span>,
    paths: Paths<C>,
}

struct Hearing<'h, 'a, C> {
    world: &'h World<'a, C>,
    file: &'h mut File<C>,
}

impl<C: Clock> Case for Hearing<'_, '_, C> {
    fn history(&self) -> &History {
        &self.file.history
    }

    fn global_order(&mut self) -> CallRows {
        self.file.paths.global_order(&self.world.trail, self.world.model, &self.file.spans)
    }

    fn execution(&self) -> Execution {
        skeleton(self.world)
    }
}

impl<'a, C: Clock> Court<'a, C> {
    pub fn new(judge: &'a dyn Judge) -> Self {
        let history = History {
            threads: [ThreadId::MAIN; MOST_CALLS],
            results: [None; MOST_CALLS],
            synchronised: CallRows::default(),
            coherent: CallRows::default(),
            caused: CallRows::default(),
        };
        let file = File { history, spans: Vec::new(), paths: Paths::default() };
        Self { seating: judge.seating(), juror: judge.juror(), file }
    }

    /// Judges an execution in which nothing moves. `stuck` is the error that it would be in a whole
    /// program, if a thread has not ended. Says whether all calls have returned.
    pub fn hear(&mut self, world: &World<C>, stuck: Option<Box<Halt>>) -> Result<bool, Box<Halt>> {
        if !self.open(world) {
            return stuck.map_or(Ok(false), Err);
        }
        let is_complete = self.file.spans.iter().all(|span| span.last.is_some());
        match self.juror.rule(&mut Hearing { world, file: &mut self.file }) {
            Ruling::Accepted if stuck.is_none() || !self.waits_outside_calls(world) => {
                Ok(is_complete)
            }
            Ruling::Accepted | Ruling::Stuck => stuck.map_or(Ok(false), Err),
            Ruling::Rejected(why) => {
                let threads = match stuck.map(|halt| *halt) {
                    Some(Halt::Failure(Failure::Stuck(threads))) => threads,
                    _ => Vec::new(),
                };
                Err(Box::new(Halt::Failure(Failure::Rejected(why, threads))))
            }
        }
    }

    /// See [`Juror::review`].
    pub fn review(&mut self, world: &World<C>, assumption: Site) {
        if self.open(world) {
            self.juror.review(&mut Hearing { world, file: &mut self.file }, assumption);
        }
    }

    /// See [`Juror::pass_over`].
    pub fn pass_over(&mut self) {
        self.juror.pass_over();
    }

    /// The events of a thread since it last stored a result.
    pub fn present_call(&self, world: &World<C>, thread: ThreadId) -> Vec<Pos> {
        let border = returns(world, thread, self.seating.result).next();
        world.trail.events_of(thread).take_while(|pos| Some(*pos) != border).collect()
    }

    /// Whether a thread of the client is stuck after its last call, in a destructor.
    fn waits_outside_calls(&self, world: &World<C>) -> bool {
        self.file.spans.chunk_by(|one, next| one.thread == next.thread).any(|calls| {
            calls.iter().all(|span| span.last.is_some())
                && !matches!(world.next(calls[0].thread), Next::Exit(_))
        })
    }

    /// Works out the history. Says whether `main` has got as far as to start all threads.
    fn open(&mut self, world: &World<C>) -> bool {
        let Seating { calls, has_main, result } = self.seating;
        let lead = match has_main {
            true => returns(world, ThreadId::MAIN, *result).last(),
            false => None,
        };
        if lead.is_none() && (*has_main || !matches!(world.next(ThreadId::MAIN), Next::Exit(_))) {
            return false;
        }
        let (trail, File { history, spans, paths }) = (&world.trail, &mut self.file);
        let mut end = calls.iter().sum();
        spans.resize(end, Span::UNBEGUN);
        let spawns = trail.events_of(ThreadId::MAIN).filter(|pos| {
            trail.steps[*pos].kind == Kind::Spawn && lead.is_none_or(|lead| *pos < lead)
        });
        let mut starts = (lead.map(|pos| (ThreadId::MAIN, pos)).into_iter())
            .chain(spawns.map(|pos| (trail.steps[pos].other_thread(), pos)));
        for &count in calls.iter().rev() {
            let Some((thread, start)) = starts.next() else { return false };
            let calls = end - count..end;
            end = calls.start;
            history.threads[calls.clone()].fill(thread);
            let (spans, results) = (&mut spans[calls.clone()], &mut history.results[calls]);
            cut(world, thread, (start, *result), spans, results);
        }
        paths.relate(trail, spans, history);
        true
    }
}

/// The stores of a thread to its copy of the thread-local that takes results, last first.
fn returns<C: Clock>(
    world: &World<C>,
    thread: ThreadId,
    image: Address,
) -> impl Iterator<Item = Pos> {
    let word = Area::ThreadLocal(thread).base().offset(image.0 - Area::Global.base().0);
    world.trail.events_of(thread).filter(move |pos| {
        let step = &world.trail.steps[*pos];
        step.kind == Kind::Store && world.shadow.locations[step.location].address == word
    })
}

/// Cuts the events of a thread after `start` into its calls.
fn cut<C: Clock>(
    world: &World<C>,
    thread: ThreadId,
    (start, image): (Pos, Address),
    spans: &mut [Span],
    results: &mut [Option<u64>],
) {
    let trail = &world.trail;
    spans.fill(Span { thread, ..Span::UNBEGUN });
    results.fill(None);
    spans[0].after = start;
    if let Next::Exit(Exit::Thread(result)) = *world.next(thread)
        && result != Seating::NO_RESULT
        && thread != ThreadId::MAIN
    {
        (spans[0].last, results[0]) = (trail.last(thread), Some(result));
        return;
    }
    let stores = returns(world, thread, image).take_while(|pos| *pos != start);
    for (call, &last) in smallvec::SmallVec::<[Pos; 8]>::from_iter(stores).iter().rev().enumerate()
    {
        (spans[call].last, results[call]) = (last, Some(trail.steps[last].value as u64));
        if let Some(next) = spans.get_mut(call + 1) {
            next.after = last;
        }
    }
}

impl Seating {
    /// The result of a thread that stores those of its calls. Any other is that of its only call.
    pub const NO_RESULT: u64 = 2 << 32;
}
