//! A search with reductions, against the same search without.
//!
//! The search without them is held against the enumerator elsewhere, and is much faster than it, so
//! it is the reference here. The enumerator says only which other kinds of error a program has.

mod search;
mod soak;

pub use soak::{ReductionSoak, Subject, Yield};

use crate::compare::{describe, judge_verdict};
use crate::random::Compiled;
use crate::{Failure, Fault, enumerate};
use explore::Stealing;
use graph::{Bound, Reductions, Verdict};
use model::Model;
use search::Searched;
pub(crate) use search::{Question, Recorder};
use std::collections::BTreeSet;

/// How many graphs the enumerator may try, to confirm a kind of error.
const GRAPHS: usize = 2000;

/// The searches of one program, without some reductions and with them.
struct Pair {
    full: Searched,
    reduced: Searched,
}

/// Checks that `reductions` change neither the verdict of `base`, nor its final states.
fn compare(question: &Question, base: Reductions, reductions: Reductions) -> Result<Pair, Failure> {
    let full = question.search(base, Stealing::OnDemand)?;
    if !full.is_decided() {
        return Err(Failure::TooLarge);
    }
    let reduced = match question.search(reductions, Stealing::OnDemand) {
        // An error may come first in one order of search, and late in another.
        Err(Failure::TooLarge) if !full.has_error() => {
            let detail = format!("there are only {} without", full.outcome.counts.complete);
            return Err(Failure::wrong(Fault::MoreExecutions, detail));
        }
        reduced => reduced?,
    };
    same_verdict(question.program, question.model, &full, &reduced)?;
    if !full.has_error() {
        full.covers(&reduced, Fault::ExtraState, "only the reduced search")?;
        reduced.covers(&full, Fault::LostState, "only the full search")?;
        let [without, with] = [&full, &reduced].map(|it| it.outcome.counts.complete);
        let detail = format!("{with} executions, and {without} without");
        if with > without {
            return Err(Failure::wrong(Fault::MoreExecutions, detail));
        }
        if with < without && reductions == Reductions::EXACT {
            return Err(Failure::wrong(Fault::LostExecution, detail));
        }
    }
    Ok(Pair { full, reduced })
}

/// Checks a search that takes changes which cancel out for waits against one with bounded loops.
/// It counts only if it is `ok`, and may then have more final states.
fn compare_endless(question: &Question, reductions: Reductions) -> Result<Pair, Failure> {
    let mut full = question.search(Reductions::EXACT, Stealing::OnDemand)?;
    // A loop that is no wait after all must end soon.
    let (reversals, unroll) = (Some(BTreeSet::new()), question.options.unroll.map(|it| it + 1));
    let options = vm::Options { reversals, unroll, ..question.options.clone() };
    let reduced = Question { options, ..*question }.search(reductions, Stealing::OnDemand)?;
    let is_bounded = reduced.outcome.bounds.iter().any(|it| matches!(it, Bound::Unroll(_)));
    if reduced.outcome.verdict != Verdict::Ok || is_bounded {
        return Ok(Pair { reduced: full.clone(), full });
    }
    if full.has_error() {
        return Err(Failure::wrong(Fault::MissedError, describe(&full.outcome.verdict)));
    }
    full.forget_unfinished(&reduced);
    reduced.covers(&full, Fault::LostState, "only the bounded search")?;
    Ok(Pair { full, reduced })
}

fn same_verdict(
    program: &Compiled,
    model: Model,
    full: &Searched,
    reduced: &Searched,
) -> Result<(), Failure> {
    let (expected, found) = (&full.outcome.verdict, &reduced.outcome.verdict);
    let fault = match (expected, found) {
        (Verdict::Violation(theirs), Verdict::Violation(witness)) => {
            let refused =
                |why| Failure::wrong(Fault::BadWitness, format!("{why}\n{}", describe(found)));
            model.confirms(witness).map_err(refused)?;
            if witness.kind == theirs.kind {
                return Ok(());
            }
            let query = program.query(model, GRAPHS);
            return judge_verdict(&query, &enumerate(&query)?, found);
        }
        _ if expected == found => return Ok(()),
        (Verdict::Violation(_), _) => Fault::MissedError,
        (_, Verdict::Violation(_)) => Fault::FalseError,
        _ => Fault::WrongVerdict,
    };
    let detail = format!("without: {}\nwith: {}", describe(expected), describe(found));
    Err(Failure::wrong(fault, detail))
}

/// Checks that workers which give away every branch find what one finds.
fn compare_shared(
    question: &Question,
    reductions: Reductions,
    alone: &Searched,
) -> Result<(), Failure> {
    let shared = question.search(reductions, Stealing::EveryBranch)?;
    let summary = |it: &Searched| {
        let graph::Outcome { verdict, counts, reduced, .. } = &it.outcome;
        let reduced = Vec::from_iter(reduced.iter());
        format!("{} executions, {reduced:?}, {}", counts.complete, describe(verdict))
    };
    if summary(alone) != summary(&shared) {
        let detail = format!("one worker: {}\nseveral: {}", summary(alone), summary(&shared));
        return Err(Failure::wrong(Fault::UnstableWitness, detail));
    }
    if !alone.has_error() {
        alone.covers(&shared, Fault::ExtraState, "only several workers")?;
        shared.covers(alone, Fault::LostState, "only one worker")?;
    }
    Ok(())
}
