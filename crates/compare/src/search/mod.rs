//! The search, size by size, and what it finds.

mod criteria;
mod examine;
mod instance;
mod rounds;

use crate::judge::Judge;
use crate::question::{Difference, Question};
use crate::test::{Listing, Style};
use examine::{Solution, Task};
use itertools::Itertools;
use source::Diagnostic;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

/// How many tests are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// One of the smallest.
    First,
    /// Every minimal one.
    All,
    /// Those, and the allowed tests that are one step weaker.
    Suite,
}

/// How to search.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The numbers of events.
    pub sizes: RangeInclusive<usize>,
    /// How many tests are wanted.
    pub amount: Amount,
    /// How many threads search.
    pub jobs: NonZeroUsize,
}

impl Settings {
    /// The most events in a test. Each further one makes a search several times as long.
    pub const MOST_EVENTS: usize = 20;
}

/// A test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// The name in its first line.
    pub name: String,
    /// How many events it has.
    pub events: usize,
    /// Its text.
    pub litmus: String,
    /// For a mapping: the text of its compiled form.
    pub compiled: Option<String>,
    /// For the cache machine: a run with the outcome.
    pub run: Vec<String>,
}

/// What a search has found so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The name of the language of the tests.
    pub language: Option<&'static str>,
    /// What else than their size limits the tests that were searched.
    pub bounds: Vec<String>,
    /// The tests that answer the question, the smallest first.
    pub tests: Vec<Found>,
    /// What the two sides differ in, on those.
    pub difference: Difference,
    /// Whether they only show that a step of an optimisation is unsound within the source's model.
    /// One step and then the rows are sound, but a series may not be.
    pub is_about_steps: bool,
    /// Whether there is no test because the allowing side allows no access at all.
    pub is_vacuous: bool,
    /// With [`Amount::Suite`], the allowed tests next to them.
    pub allowed: Vec<Found>,
    /// The largest size that was searched to its end.
    pub completed: Option<usize>,
    /// Whether the search ran to its end.
    pub is_whole: bool,
    /// How many tests the solver proposed that the simulator did not confirm.
    pub unconfirmed: u64,
}

/// Looks for tests, until `stop` says otherwise. `note` is told of each size that is completed, and
/// `count` of the executions that the solver has proposed.
///
/// # Errors
/// The simulator refuses a test under some model.
pub fn search(
    question: &Question,
    settings: &Settings,
    stop: sat::Stop,
    note: impl Fn(&Outcome),
    count: impl Fn(u64),
) -> Result<Outcome, Diagnostic> {
    let language = Some(question.space.language.name);
    let start = Outcome { language, bounds: bounds(question, settings), ..Outcome::default() };
    let task = Task { question, settings, stop };
    let mut outcome = search_sizes(task, start, &note, &count)?;
    let is_open = |it: &Outcome| it.is_whole && it.tests.is_empty();
    if !is_open(&outcome) {
        return Ok(outcome);
    }
    let mut layouts = settings.sizes.clone().flat_map(|it| rounds::partitions(it, it));
    outcome.is_vacuous = !layouts.any(|it| task.allows_some(&it));
    let settings = &Settings { amount: Amount::First, ..settings.clone() };
    for question in question.sequels() {
        let start = Outcome { completed: None, is_whole: false, ..outcome };
        outcome = search_sizes(Task { question: &question, settings, stop }, start, &note, &count)?;
        if !outcome.tests.is_empty() {
            let Question { difference, is_about_steps, .. } = question;
            return Ok(Outcome { difference, is_about_steps, ..outcome });
        } else if !outcome.is_whole {
            break;
        }
    }
    Ok(outcome)
}

/// Adds the answers to one question.
fn search_sizes(
    task: Task,
    mut outcome: Outcome,
    note: &impl Fn(&Outcome),
    count: &impl Fn(u64),
) -> Result<Outcome, Diagnostic> {
    let (Task { question, settings, .. }, mut neighbours) = (task, BTreeSet::new());
    let kind = match question.difference {
        Difference::Outcome => "forbidden",
        Difference::Race => "racy",
    };
    note(&outcome);
    for events in settings.sizes.clone() {
        let found = rounds::search(task, events, count)?;
        let solutions = Vec::from_iter(found.solutions.into_iter().sorted());
        neighbours.extend(solutions.iter().flat_map(|it| it.neighbours.iter().cloned()));
        for (number, solution) in
            (1..).zip(solutions.into_iter().dedup_by(|one, other| one.test == other.test))
        {
            outcome.tests.push(written(question, name(kind, events, number), events, solution)?);
        }
        outcome.allowed = allowed(question.forbidding.style, &neighbours)?;
        outcome.unconfirmed += found.unconfirmed;
        if !found.is_exhausted {
            return Ok(outcome);
        } else if settings.amount == Amount::First && !outcome.tests.is_empty() {
            break;
        }
        outcome.completed = Some(events);
        note(&outcome);
    }
    Ok(Outcome { is_whole: true, ..outcome })
}

fn bounds(question: &Question, settings: &Settings) -> Vec<String> {
    let (space, target) = (&question.space, question.target.as_ref());
    let names = |offered| {
        space
            .language
            .ids()
            .filter(move |&it| space.offers(it) == offered)
            .map(|it| &space.language[it].name)
    };
    let instructions = match (names(true).count(), names(false).count()) {
        (_, 0) => None,
        (with, without) if with <= without => Some(format!("only {}", names(true).join(", "))),
        _ => Some(format!("no {}", names(false).join(", "))),
    };
    let is_dead = !question.ignores_deadness && !question.forbidding.formula.deadness.is_empty();
    let is_minimal = settings.amount != Amount::First || question.has_machine();
    let others = [
        (question.guesses_language, "only that language; the models name none, and --language can"),
        (space.has_free_fences, "fences are not counted"),
        (question.judges().any(Judge::knows_races), "no test has a data race"),
        (is_dead, "only executions that meet the model's `deadness_requires`"),
        (target.is_some_and(|it| it.mapping.is_for_one_device), "one device"),
        (is_minimal && *settings.sizes.start() > 1, "no test that contains a smaller answer"),
    ];
    instructions
        .into_iter()
        .chain(others.into_iter().filter(|it| it.0).map(|it| it.1.into()))
        .collect()
}

fn name(kind: &str, events: usize, number: usize) -> String {
    format!("{kind}-{events}-{number:03}")
}

fn written(
    question: &Question,
    name: String,
    events: usize,
    solution: Solution,
) -> Result<Found, Diagnostic> {
    let compiled = question.target.as_ref().zip(solution.compiled).map(|(target, listing)| {
        let plain = Style { language: target.mapping.to, pairs_updates: false };
        listing
            .text(target.judge.as_ref().map_or(plain, |it| it.style), &format!("{name}-compiled"))
    });
    let (litmus, compiled) =
        (solution.test.text(question.forbidding.style, &name)?, compiled.transpose()?);
    Ok(Found { name, events, litmus, compiled, run: solution.run })
}

fn allowed(style: Style, tests: &BTreeSet<(usize, Listing)>) -> Result<Vec<Found>, Diagnostic> {
    let sizes = tests.iter().chunk_by(|it| it.0);
    let numbered = sizes.into_iter().flat_map(|(_, tests)| (1..).zip(tests));
    let found = numbered.map(|(number, &(events, ref test))| {
        let name = name("allowed", events, number);
        Ok(Found {
            litmus: test.text(style, &name)?,
            name,
            events,
            compiled: None,
            run: Vec::new(),
        })
    });
    found.collect()
}
