//! Rules on each execution of one client.
//!
//! Many executions have the same results and relate their calls alike, so what was accepted is
//! remembered. Coherence and causality nearly always decide. Only where they let a client refute
//! an execution is the model's global order worked out, and then the model itself is asked.

use crate::client::{Call, Client, Reply};
use crate::flags::{self, Places};
use crate::harness::{Manner, Stage, marker};
use crate::interface::{Gives, Takes};
use crate::order::{self, Edge, Limits, Scratch, Trial};
use crate::run::Standard;
use crate::specification::{Reference, Sequential};
use explore::journal::Value;
use explore::judge::{Case, History, Judge, Juror, Remarks, Ruling, Seating};
use graph::{CallId, CallRows, Calls, MOST_CALLS, Rejection, ThreadId};
use model::Model;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use source::Site;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// A worker forgets what it has accepted when that is this much. The search seldom comes back far.
const MOST_REMEMBERED: usize = 1 << 14;

/// Tokens as the specification sees them: named after calls, and not after threads.
pub(crate) struct Token;

impl Token {
    /// Above all small values, and below the `vm`'s tokens.
    const FIRST: u32 = 0x6b00_0000;

    pub fn of(call: CallId) -> u32 {
        Self::FIRST + call as u32
    }

    pub fn owner(value: u32) -> Option<CallId> {
        Some(value.wrapping_sub(Self::FIRST) as usize).filter(|call| *call < MOST_CALLS)
    }

    /// A reply that may have the token of one of the calls' threads.
    #[inline]
    pub fn renamed(reply: Reply, threads: &[ThreadId]) -> Reply {
        let Reply::Value(value) = reply else { return reply };
        let owner = threads.iter().position(|thread| vm::names::token(*thread) == value);
        owner.map_or(reply, |call| Reply::Value(Self::of(call)))
    }
}

/// A client, and how its calls are made.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Subject {
    pub client: Client,
    pub manner: Manner,
}

pub(crate) struct Bench<'a> {
    subject: Subject,
    standard: &'a Standard,
    model: Model,
    seating: Seating,
    places: Places,
    has_tokens: bool,
    calls: Vec<Call>,
    gives: Vec<Gives>,
    program_order: CallRows,
    is_distinct: AtomicBool,
    has_waited: AtomicBool,
    has_passed_over: AtomicBool,
    /// The least site of [`Remarks::assumption`], or a number that is too large for one.
    assumption: AtomicU64,
}

impl<'a> Bench<'a> {
    pub fn new(standard: &'a Standard, stage: &Stage, subject: &Subject, model: Model) -> Self {
        let (client, has_tokens) = (&subject.client, subject.manner.has_tokens);
        let operation = |call: &Call| &stage.operations[call.operation];
        let mut calls = Vec::from_iter(client.calls());
        for (id, call) in calls.iter_mut().enumerate() {
            if has_tokens && operation(call).takes == Takes::Value {
                call.argument = Token::of(id);
            }
        }
        Self {
            subject: subject.clone(),
            standard,
            model,
            seating: stage.seating(client),
            places: Places::new(stage, client),
            has_tokens,
            gives: calls.iter().map(|call| operation(call).gives).collect(),
            calls,
            program_order: client.program_order(),
            is_distinct: AtomicBool::new(false),
            has_waited: AtomicBool::new(false),
            has_passed_over: AtomicBool::new(false),
            assumption: AtomicU64::new(u64::MAX),
        }
    }
}

impl Judge for Bench<'_> {
    fn seating(&self) -> &Seating {
        &self.seating
    }

    fn juror(&self) -> Box<dyn Juror + '_> {
        Box::new(Seat {
            bench: self,
            specification: self.standard.sequential(),
            replies: Vec::new(),
            key: Vec::new(),
            rulings: FxHashMap::default(),
            scratch: Scratch::default(),
        })
    }

    fn notice_distinction(&self, threads: &BTreeSet<ThreadId>) {
        if !self.subject.manner.has_marks || threads.last() >= Some(&marker(0)) {
            self.is_distinct.store(true, Relaxed);
        }
    }

    fn subject(&self) -> Value {
        Value::serialized(&self.subject).expect("it is plain data")
    }

    fn remarks(&self) -> Remarks {
        let reference = self.standard.reference();
        Remarks {
            is_distinct: self.is_distinct.load(Relaxed)
                || reference.is_some_and(Reference::needs_values),
            has_waited: self.has_waited.load(Relaxed),
            fault: reference.and_then(Reference::fault).cloned(),
            assumption: u32::try_from(self.assumption.load(Relaxed)).ok().map(Site),
            has_passed_over: self.has_passed_over.load(Relaxed),
        }
    }

    fn recall(&self, remarks: &Remarks) {
        self.is_distinct.fetch_or(remarks.is_distinct, Relaxed);
        self.has_waited.fetch_or(remarks.has_waited, Relaxed);
        self.has_passed_over.fetch_or(remarks.has_passed_over, Relaxed);
        if let Some(site) = remarks.assumption {
            self.assumption.fetch_min(site.0.into(), Relaxed);
        }
        if let Some((reference, fault)) = self.standard.reference().zip(remarks.fault.as_ref()) {
            reference.recall(fault);
        }
    }
}

/// What the masks of an execution show.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Showing {
    /// It is right for every client.
    Right,
    /// It is not, unless the model forbids more than the masks do.
    Doubtful,
    Stuck,
}

struct Seat<'a> {
    bench: &'a Bench<'a>,
    specification: Sequential<'a>,
    replies: Vec<Option<Reply>>,
    /// The present execution: its replies and its rows.
    key: Vec<u32>,
    rulings: FxHashMap<Box<[u32]>, Showing>,
    scratch: Scratch,
}

impl Juror for Seat<'_> {
    fn rule(&mut self, case: &mut dyn Case) -> Ruling {
        let ruling = self.ruling(case);
        if self.replies.contains(&None) {
            raise(&self.bench.has_waited);
        }
        ruling
    }

    fn review(&mut self, case: &mut dyn Case, assumption: Site) {
        if !matches!(self.ruling(case), Ruling::Accepted) {
            self.bench.assumption.fetch_min(assumption.0.into(), Relaxed);
        }
    }

    fn pass_over(&mut self) {
        raise(&self.bench.has_passed_over);
    }
}

/// Sets a flag that all workers share, with no store once it is set.
fn raise(flag: &AtomicBool) {
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}

impl<'a> Seat<'a> {
    fn ruling(&mut self, case: &mut dyn Case) -> Ruling {
        self.read(case.history());
        match self.showing(case.history(), None) {
            Showing::Right => Ruling::Accepted,
            Showing::Stuck => Ruling::Stuck,
            Showing::Doubtful => self.look_closer(case),
        }
    }

    fn read(&mut self, history: &History) {
        let Bench { gives, has_tokens, calls, subject, .. } = self.bench;
        // A thread's token is the value of only one of its calls.
        let mut threads = history.threads;
        let threads = &mut threads[..if *has_tokens { gives.len() } else { 0 }];
        for (id, thread) in threads.iter_mut().enumerate() {
            if subject.manner.has_marks || calls[id].argument != Token::of(id) {
                *thread = marker(id);
            }
        }
        let threads = &*threads;
        self.replies.clear();
        self.key.clear();
        for (call, gives) in gives.iter().enumerate() {
            let reply =
                history.results[call].map(|it| Token::renamed(Reply::of(it, *gives), threads));
            self.replies.push(reply);
            // A row leaves its top bits free, and is empty if the call has not returned.
            let (value, is_empty) = match reply {
                Some(Reply::Value(value)) => (value, false),
                Some(Reply::Flag(flag)) => (flag.into(), false),
                _ => (0, true),
            };
            let synchronised = history.synchronised[call] | u32::from(is_empty) << MOST_CALLS;
            self.key.extend([value, synchronised, history.coherent[call], history.caused[call]]);
        }
    }

    fn trial<'t>(
        &'t mut self,
        history: &'t History,
        global: Option<&'t CallRows>,
        waiting: Calls,
    ) -> Trial<'t, 'a> {
        let History { synchronised, coherent, caused, .. } = history;
        Trial {
            specification: &mut self.specification,
            calls: &self.bench.calls,
            replies: &self.replies,
            program_order: &self.bench.program_order,
            waiting,
            limits: Limits {
                count: self.bench.calls.len(),
                synchronised,
                coherent,
                caused,
                global,
            },
            scratch: &mut self.scratch,
        }
    }

    fn showing(&mut self, history: &History, global: Option<&CallRows>) -> Showing {
        if let Some(known) = self.rulings.get(&self.key[..]) {
            return *known;
        }
        let waiting = order::waiters(&self.replies, &self.bench.program_order);
        let mut trial = self.trial(history, global, waiting);
        let showing = if waiting != 0 && !trial.may_wait() {
            Showing::Stuck
        } else if trial.refute(&mut |_| true).is_some() {
            Showing::Doubtful
        } else {
            Showing::Right
        };
        if self.rulings.len() == MOST_REMEMBERED {
            self.rulings.clear();
        }
        self.rulings.insert(self.key[..].into(), showing);
        showing
    }

    #[inline(never)]
    fn look_closer(&mut self, case: &mut dyn Case) -> Ruling {
        let (bench, global) = (self.bench, case.global_order());
        self.key.extend(&global[..bench.calls.len()]);
        if self.showing(case.history(), Some(&global)) == Showing::Right {
            return Ruling::Accepted;
        }
        let execution = case.execution();
        let mut is_consistent = |edges: &[Edge]| {
            flags::added(&execution, &bench.places, edges)
                .is_some_and(|it| bench.model.consistent(&it.0))
        };
        // Wrong results come before a wrong wait.
        let waiters = order::waiters(&self.replies, &bench.program_order);
        for waiting in [0].into_iter().chain(Some(waiters).filter(|it| *it != 0)) {
            let mut trial = self.trial(case.history(), Some(&global), waiting);
            if let Some(edges) = trial.refute(&mut is_consistent) {
                let results = case.history().results[..bench.calls.len()].to_vec();
                let (order, stuck) = (trial.trim(&edges), Vec::new());
                return Ruling::Rejected(Rejection { results, order, stuck });
            }
        }
        Ruling::Accepted
    }
}
