//! Every outcome of a litmus test under a cat model. Depends on `litmus`, `model` and below.
//!
//! One route for each thread (`routes`) gives a set of events (`skeleton`), for which the model is
//! compiled. `search` then chooses a write for each read (`sources`) and all that the model's
//! `with`s leave open, and keeps the values up to date (`values`). docs/simulation.md has the design.

mod behaviour;
mod candidate;
mod candidates;
mod cores;
mod findings;
mod outcome;
mod picture;
mod routes;
mod search;
mod skeleton;
mod sources;
mod stage;
mod tree;
mod values;

pub use behaviour::{Behaviour, Behaviours};
pub use candidates::{Candidates, Choice, Operation, Outline};
pub use cores::Spare;
pub use outcome::*;

use findings::Findings;
use litmus::{Condition, Program, Quantifier};
use model::{Cat, Position, Stop};
use search::{Goal, Problem, Search};
use source::Diagnostic;
use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tree::{Pool, Tree};

/// The search recurses once for each decision, of which there can be several for each event.
const STACK: usize = 64 << 20;

/// What a model allows of a test, or nothing if `stop` was set before the search was done.
pub fn run(
    program: &Program,
    cat: &Cat,
    options: &Options,
    stop: &AtomicBool,
) -> Result<Option<Outcome>, Diagnostic> {
    let problem = Problem::new(program, cat, options)?;
    let mut outcome = find(&problem, Goal::Executions, stop)?.into_outcome(&problem);
    let deciding = if decisive(&program.condition) { outcome.satisfying } else { outcome.others };
    if options.why && deciding == 0 {
        outcome.why = Some(why(&problem, stop)?);
    }
    Ok(Some(outcome).filter(|_| !stop.load(Relaxed)))
}

/// The behaviours that a model allows and that have the test's outcome, or all if it names none.
pub fn behaviours(program: &Program, cat: &Cat) -> Result<Behaviours, Diagnostic> {
    let effort = if program.condition.is_void() { Effort::All } else { Effort::Witnesses };
    let options = &Options { effort, keeps_stray_reads: true, ..Options::default() };
    let problem = Problem { lists_behaviours: true, ..Problem::new(program, cat, options)? };
    Ok(find(&problem, Goal::Executions, &AtomicBool::new(false))?.behaviours)
}

/// The value of the proposition for which one execution decides the condition.
fn decisive(condition: &Condition) -> bool {
    condition.quantifier != Quantifier::Forall
}

fn find(problem: &Problem, goal: Goal, stop: &AtomicBool) -> Result<Findings, Diagnostic> {
    let pool = Pool::new(stop, problem.options.eager);
    let work = |hire: Option<&dyn Fn()>| {
        let mut search =
            Search { problem, goal, tree: Tree::new(&pool, hire), findings: Findings::default() };
        pool.work(|task| {
            search.tree.start(task);
            // A halt has left its reason in the findings, or in `stop`.
            let _ = search.choose_routes(&mut vec![&problem.routes.initial]);
        });
        search.findings
    };
    // Which witness is first must not depend on who gets there.
    let is_shared = problem.options.effort != Effort::FirstWitness;
    let spare = &problem.options.spare;
    let mut findings = std::thread::scope(|scope| {
        let others = RefCell::new(Vec::new());
        let hire = || {
            while is_shared && spare.take() {
                // A thread that cannot be started only makes the search slower.
                let thread = std::thread::Builder::new().stack_size(STACK);
                others.borrow_mut().extend(thread.spawn_scoped(scope, || work(None)));
            }
        };
        let mut findings = work(Some(&hire));
        for other in others.into_inner() {
            spare.release();
            findings.merge(
                other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                problem,
            );
        }
        findings
    });
    findings.failure.take().map_or(Ok(findings), |(_, error)| Err(error))
}

/// Finds the candidate with the outcome that gets furthest: each search demands one axiom more.
fn why(problem: &Problem, stop: &AtomicBool) -> Result<Why, Diagnostic> {
    let syntax = problem.cat.syntax();
    let (mut why, mut until) = (Why::NoCandidate, Position::START);
    while let Some((_, picture, Some(end))) = find(problem, Goal::Survivor(until), stop)?.survivor {
        let (Stop::Choice { position, span } | Stop::Axiom { position, span, .. }) = end;
        until = position.next();
        why = match end {
            Stop::Choice { .. } => Why::NoChoice(syntax.location(span)),
            Stop::Axiom { name, cycle, .. } => Why::Axiom(Box::new(Broken {
                picture,
                name: name.map(|name| syntax.names.spelling(name).to_owned()),
                text: syntax.text(span).to_owned(),
                location: syntax.location(span),
                steps: picture::steps(cycle),
            })),
        };
    }
    Ok(why)
}
