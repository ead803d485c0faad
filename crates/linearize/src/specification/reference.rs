//! A reference implementation, as a table from sequences of calls to what the last one does.
//!
//! An entry is computed when it is first asked for, by running the sequence, and is kept for all
//! executions, clients and workers. With tokens a sequence has no values in it, so a queue has only
//! two to the power of the length.

use super::synchronisation;
use crate::client::{Call, Client, Reply};
use crate::harness::{Manner, Role, Stage};
use crate::interface::{self, Operation, Takes};
use crate::judge::Token;
use explore::judge::{Case, Judge, Juror, Ruling, Seating};
use explore::{Monitor, Settings};
use graph::{Calls, Cut, Origin, Problem, Reductions, ThreadId, Verdict, Witness};
use llvm::Library;
use model::Model;
use rustc_hash::FxHashMap;
use source::{Diagnostic, Location};
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

/// Every sequence of up to so many calls is tried before the library is.
const TRIED: usize = 2;
/// An operation that has not returned after any of up to so many calls never does.
const PATIENCE: usize = 4;

const MUST_RETURN: &str = "Expected each operation to return; one that has to wait says so by \
    `__VERIFIER_assume`";

/// What the last call of a sequence does. Calls are named by their places in it.
#[derive(Clone)]
pub(super) enum Answer {
    Returns {
        /// A token is that of the call at its place.
        reply: Reply,
        needs: Calls,
        /// A later call may give its token, or need it.
        is_remembered: bool,
    },
    /// An assumption fails.
    Waits,
    /// It spins or sleeps for ever, there.
    Hangs(Option<Location>),
    Fails(Diagnostic),
}

pub(crate) struct Reference {
    stage: Stage,
    file: Location,
    table: Mutex<FxHashMap<Vec<Call>, Answer>>,
    /// The first fault of its own that it has shown.
    fault: OnceLock<Diagnostic>,
    /// It has looked at a token, or failed with one.
    needs_values: AtomicBool,
}

impl Reference {
    pub fn new(library: &Library, specified: &Library) -> Result<Self, Diagnostic> {
        let operations = interface::operations_of(library, specified)?;
        let binding = interface::bind(library, &operations, "the check of a specification")?;
        let reference = Self {
            stage: Stage::new(library, &operations, &binding, Role::Specification),
            file: interface::about(library, "").location.expect("it names the file"),
            table: Mutex::default(),
            fault: OnceLock::new(),
            needs_values: AtomicBool::new(false),
        };
        reference.try_out()?;
        Ok(reference)
    }

    pub fn operations(&self) -> &[Operation] {
        &self.stage.operations
    }

    pub fn fault(&self) -> Option<&Diagnostic> {
        self.fault.get()
    }

    /// Takes in a fault that has shown in another process.
    pub(crate) fn recall(&self, fault: &Diagnostic) {
        self.fault.get_or_init(|| fault.clone());
    }

    pub fn needs_values(&self) -> bool {
        self.needs_values.load(Relaxed)
    }

    /// Runs short sequences, until each operation has returned.
    fn try_out(&self) -> Result<(), Diagnostic> {
        match self.answer(&[]) {
            Answer::Returns { .. } => {}
            Answer::Fails(fault) => return Err(fault),
            stop => return Err(self.never_returns(&[], &stop)),
        }
        let mut stops = vec![None; self.operations().len()];
        let (mut returned, mut sequences) = (vec![false; stops.len()], vec![Vec::new()]);
        for length in 1..=PATIENCE {
            for start in std::mem::take(&mut sequences) {
                for (operation, Operation { takes, .. }) in self.operations().iter().enumerate() {
                    let argument = match takes {
                        Takes::Nothing => 0,
                        Takes::Key => 1,
                        Takes::Value => length as u32,
                    };
                    let sequence = [&start[..], &[Call { operation, argument }]].concat();
                    match self.answer(&sequence) {
                        Answer::Returns { .. } => {
                            returned[operation] = true;
                            sequences.push(sequence);
                        }
                        Answer::Fails(fault) => return Err(fault),
                        stop => _ = stops[operation].get_or_insert((sequence, stop)),
                    }
                }
            }
            if length >= TRIED && !returned.contains(&false) {
                break;
            }
        }
        let mut silent = stops.iter().zip(returned).filter(|(_, returned)| !returned);
        match silent.find_map(|(stop, _)| stop.as_ref()) {
            Some((sequence, stop)) => Err(self.never_returns(sequence, stop)),
            None => Ok(()),
        }
    }

    pub(super) fn answer(&self, sequence: &[Call]) -> Answer {
        let mut table = self.table.lock().expect("a panic ends the process");
        table.entry(sequence.to_vec()).or_insert_with(|| self.run(sequence)).clone()
    }

    fn run(&self, sequence: &[Call]) -> Answer {
        let (client, has_tokens) = (Client::parallel(sequence), has_tokens(sequence));
        let seating = self.stage.seating(&client);
        let (answers, is_distinct) = Default::default();
        let clerk =
            Clerk { seating, sequence, operations: self.operations(), answers, is_distinct };
        let mut settings = Settings::new(Model::Rc11);
        settings.judge = Some(&clerk);
        settings.reductions = Reductions::EXACT;
        settings.program.strong_cas = true;
        self.stage.prepare(&mut settings, &client, Manner { has_tokens, ..Manner::default() });
        let verdict = explore::check(&self.stage.program, &settings, &Monitor::default()).verdict;
        if has_tokens && clerk.is_distinct.into_inner() {
            self.needs_values.store(true, Relaxed);
        }
        let answers = clerk.answers.into_inner().expect("a panic ends the process");
        let fails = |origin, message| Answer::Fails(self.at(self.locate(origin), message));
        let calls = self.told(sequence);
        match verdict {
            Verdict::Ok if answers.iter().all(|it| is_same(it, &answers[0])) => answers[0].clone(),
            Verdict::Ok => fails(
                Origin::NONE,
                format!(
                    "the specification may do several things in {calls}: expected it to be deterministic"
                ),
            ),
            Verdict::Inconclusive(Cut::AllBlocked) => Answer::Waits,
            Verdict::Inconclusive(Cut::Loop(origin) | Cut::Recursion(origin)) => {
                Answer::Fails(self.never_returns(sequence, &Answer::Hangs(self.locate(origin))))
            }
            Verdict::Inconclusive(_) => {
                fails(Origin::NONE, format!("the specification goes over a limit in {calls}"))
            }
            Verdict::Unsupported { origin, message } => fails(origin, message),
            Verdict::Violation(witness) => self.failure(&witness, &calls),
        }
    }

    fn failure(&self, witness: &Witness, calls: &str) -> Answer {
        let kind = witness.kind.name();
        let (origin, cause) = match &witness.problem {
            Problem::Stuck(threads) => {
                let waiter = threads.iter().find(|it| it.joining.is_none());
                return Answer::Hangs(waiter.and_then(|it| self.locate(it.origin)));
            }
            Problem::Fault { origin, message, .. } => (*origin, format!("{kind}: {message}")),
            _ => {
                (witness.execution.events.last().map_or(Origin::NONE, |it| it.origin), kind.into())
            }
        };
        let message = format!("the specification itself fails in {calls} ({cause})");
        Answer::Fails(self.at(self.locate(origin), message))
    }

    pub(super) fn never_returns(&self, sequence: &[Call], stop: &Answer) -> Diagnostic {
        let location = if let Answer::Hangs(location) = stop { location.clone() } else { None };
        let last = sequence.last().map_or("init", |it| &self.operations()[it.operation].name);
        let calls =
            if sequence.len() > 1 { format!(" in {}", self.told(sequence)) } else { String::new() };
        self.at(
            location,
            format!("the specification never returns from `{last}`{calls}. {MUST_RETURN}"),
        )
    }

    fn locate(&self, origin: Origin) -> Option<Location> {
        self.stage.program.locate(origin.site)
    }

    fn at(&self, location: Option<Location>, message: String) -> Diagnostic {
        Diagnostic { location: location.or_else(|| Some(self.file.clone())), message }
    }

    fn told(&self, sequence: &[Call]) -> String {
        let told = Vec::from_iter(sequence.iter().map(|call| call.told(self.operations())));
        format!("`{}`", if told.is_empty() { "init()".into() } else { told.join("; ") })
    }

    /// With tokens, a fault shows nothing yet.
    pub(super) fn complain(&self, sequence: &[Call], fault: Diagnostic) {
        if has_tokens(sequence) {
            self.needs_values.store(true, Relaxed);
        } else {
            self.fault.get_or_init(|| fault);
        }
    }
}

fn has_tokens(sequence: &[Call]) -> bool {
    sequence.iter().any(|call| Token::owner(call.argument).is_some())
}

fn is_same(one: &Answer, other: &Answer) -> bool {
    let parts = |answer: &Answer| match *answer {
        Answer::Returns { reply, needs, .. } => Some((reply, needs)),
        _ => None,
    };
    parts(one) == parts(other)
}

/// Writes down what the last call of a sequence does.
struct Clerk<'a> {
    seating: Seating,
    sequence: &'a [Call],
    operations: &'a [Operation],
    answers: Mutex<Vec<Answer>>,
    is_distinct: AtomicBool,
}

impl Judge for Clerk<'_> {
    fn seating(&self) -> &Seating {
        &self.seating
    }

    fn juror(&self) -> Box<dyn Juror + '_> {
        Box::new(self)
    }

    fn notice_distinction(&self, _: &BTreeSet<ThreadId>) {
        self.is_distinct.store(true, Relaxed);
    }
}

impl Juror for &Clerk<'_> {
    fn rule(&mut self, case: &mut dyn Case) -> Ruling {
        let (history, mut reply) = (case.history(), Reply::Done);
        if let Some((last, earlier)) = self.sequence.split_last() {
            let Some(word) = history.results[earlier.len()] else { return Ruling::Stuck };
            reply = Reply::of(word, self.operations[last.operation].gives);
        }
        if has_tokens(self.sequence) {
            reply = Token::renamed(reply, &history.threads[..self.sequence.len()]);
        }
        let (needs, releases) = synchronisation::of_last_call(&case.execution());
        let has_token = has_tokens(&self.sequence[self.sequence.len().saturating_sub(1)..]);
        let answer = Answer::Returns { reply, needs, is_remembered: releases || has_token };
        self.answers.lock().expect("a panic ends the process").push(answer);
        Ruling::Accepted
    }
}
