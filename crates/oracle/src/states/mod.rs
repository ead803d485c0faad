//! `statespace` against the plain machine with eager buffers, and against `explore`.

mod eager;
mod loops;
mod soak;

pub use soak::{StateSoak, StateStatistics};

use crate::random::Compiled;
use crate::reductions::Question;
use crate::{Failure, Fault, Feature, Sample};
use eager::Reach;
use explore::{Monitor, Stealing};
use graph::{Cut, ErrorKind, Verdict};
use model::Model;
use statespace::{Buffering, Flushing, Limit, Reductions, Settings, Survey};
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::num::NonZeroUsize;

/// Above that of the oracle, and low enough for a program that fills it.
const BUFFER: Limit = Limit::Default(8);

/// How many executions `explore` may have.
const EXECUTIONS: u64 = 20_000;

/// What the comparisons of one program have shown.
#[derive(Clone, Debug)]
pub struct Compared {
    reach: Reach,
    is_widened: bool,
    /// It ends, has no race, and was held against `explore`.
    has_ended: bool,
}

fn within<T: Ord + Debug>(
    part: &BTreeSet<T>,
    whole: &BTreeSet<T>,
    fault: Fault,
) -> Result<(), Failure> {
    match part.difference(whole).next() {
        Some(odd) => Err(Failure::wrong(fault, format!("{odd:?} is not among {whole:?}"))),
        None => Ok(()),
    }
}

/// The ways in which the engine is run.
fn modes(program: &Compiled, buffering: Buffering, seed: u64) -> [(&'static str, Settings); 2] {
    let usual = Settings {
        buffer: BUFFER,
        program: program.options.clone(),
        leaks: program.leaks,
        ..Settings::new(buffering)
    };
    let with = |flushing, partial_order, symmetry| Settings {
        flushing,
        reductions: Reductions { partial_order, symmetry, sleep_sets: true },
        ..usual.clone()
    };
    let other = match seed / 8 % 4 {
        0 => ("lazy, no reduction", with(Flushing::Lazy, false, false)),
        1 => ("lazy, only symmetry", with(Flushing::Lazy, false, true)),
        2 => ("eager, both reductions", with(Flushing::Eager, true, true)),
        _ => ("eager, no reduction", with(Flushing::Eager, false, false)),
    };
    [("lazy, both reductions", usual), other]
}

fn compare_survey(
    program: &Compiled,
    settings: &Settings,
    reach: &Reach,
) -> Result<Survey, Failure> {
    let (outcome, mut found) =
        statespace::survey(&program.frontend, settings, &Monitor::default(), &program.watched);
    let is_partial = match outcome.verdict {
        Verdict::Ok | Verdict::Inconclusive(Cut::AllBlocked) => reach.is_partial,
        Verdict::Inconclusive(Cut::Buffer { .. }) if reach.is_partial => true,
        verdict => return Err(Failure::wrong(Fault::WrongVerdict, format!("{verdict:?}"))),
    };
    // A block that a thread loses in the step in which it halts is no leak to the engine.
    if reach.has_halt {
        found.errors.extend(reach.survey.errors.get(&ErrorKind::Leak));
    }
    within(&reach.survey.errors, &found.errors, Fault::MissedError)?;
    within(&reach.survey.final_states, &found.final_states, Fault::LostState)?;
    if !is_partial && !found.is_widened {
        within(&found.errors, &reach.survey.errors, Fault::FalseError)?;
        within(&found.final_states, &reach.survey.final_states, Fault::ExtraState)?;
    }
    Ok(found)
}

/// A search that stops at its first error has a witness for it, and the same outcome with several workers
/// and no sleep sets.
fn compare_check(
    program: &Compiled,
    settings: &Settings,
    reach: &Reach,
    jobs: usize,
) -> Result<(), Failure> {
    let check = |jobs: usize| {
        let reductions = Reductions { sleep_sets: jobs == 1, ..settings.reductions };
        let settings = Settings {
            jobs: NonZeroUsize::new(jobs).expect("there is a worker"),
            reductions,
            ..settings.clone()
        };
        let outcome = statespace::check(&program.frontend, &settings, &Monitor::default());
        outcome.map_err(|why| Failure::wrong(Fault::BadWitness, why.0))
    };
    let (outcome, errors) = (check(1)?, &reach.survey.errors);
    let may_differ = reach.is_partial || outcome.with_reuse.is_some();
    match &outcome.verdict {
        Verdict::Violation(witness) if !errors.contains(&witness.kind) && !may_differ => {
            Err(Failure::wrong(Fault::FalseError, format!("{:?}", witness.problem)))
        }
        Verdict::Ok if errors.iter().any(|it| *it != ErrorKind::Leak || !reach.has_halt) => {
            Err(Failure::wrong(Fault::MissedError, format!("{errors:?}")))
        }
        _ if jobs > 1 && check(jobs)? != outcome => {
            Err(Failure::wrong(Fault::UnstableWitness, jobs))
        }
        _ => Ok(()),
    }
}

/// Whether `explore` has decided the program and found no race, and then that the two agree.
fn compare_stateless(
    sample: &Sample,
    program: &Compiled,
    model: Model,
    found: &Survey,
) -> Result<bool, Failure> {
    // It cuts loops elsewhere, and takes a block for retired only once that happens before.
    if program.options.unroll.is_some() || sample.has_feature(Feature::Hazard) || found.is_widened {
        return Ok(false);
    }
    let searched = match Question::new(program, model, EXECUTIONS, 0)
        .search(graph::Reductions::EXACT, Stealing::OnDemand)
    {
        Err(Failure::TooLarge) => return Ok(false),
        searched => searched?,
    };
    let errors =
        BTreeSet::from_iter(found.errors.iter().copied().filter(|it| *it != ErrorKind::Leak));
    match &searched.outcome.verdict {
        // These are its words for what only happens-before forbids.
        Verdict::Violation(witness)
            if matches!(witness.problem, graph::Problem::Conflict(..))
                && !errors.contains(&witness.kind) =>
        {
            Ok(false)
        }
        Verdict::Violation(witness) if searched.outcome.with_reuse.is_none() => {
            within(&BTreeSet::from([witness.kind]), &found.errors, Fault::MissedError)
                .map(|()| true)
        }
        Verdict::Ok if searched.outcome.with_reuse.is_none() => {
            within(&errors, &BTreeSet::new(), Fault::FalseError)?;
            let results =
                BTreeSet::from_iter(found.final_states.iter().map(|it| it.results.clone()));
            within(&searched.results(), &results, Fault::LostState)?;
            within(&results, &searched.results(), Fault::ExtraState).map(|()| true)
        }
        _ => Ok(false),
    }
}

/// Holds the engine against both oracles. The seed picks a second mode, and the number of workers.
fn compare(sample: &Sample, model: Model, seed: u64, limit: usize) -> Result<Compared, Failure> {
    let mut program = sample.compile();
    program.options.shared_code = Some(Default::default());
    program.options.vocabulary = vm::Vocabulary::Strong;
    program.options.counts_tries = true;
    let buffering = if model == Model::Sc { Buffering::None } else { Buffering::Queued };
    let reach = eager::explore(&program, buffering, limit)?;
    let [(name, usual), (other_name, other)] = modes(&program, buffering, seed);
    let found = compare_survey(&program, &usual, &reach).map_err(|it| it.within(name))?;
    compare_survey(&program, &other, &reach).map_err(|it| it.within(other_name))?;
    let jobs = if seed.is_multiple_of(3) { 3 } else { 1 };
    compare_check(&program, &usual, &reach, jobs)
        .map_err(|it| it.within("up to the first error"))?;
    let may_end =
        !reach.has_loop && !reach.is_partial && !reach.survey.errors.contains(&ErrorKind::Livelock);
    let has_ended = may_end
        && compare_stateless(sample, &program, model, &found)
            .map_err(|it| it.within("beside the stateless engine"))?;
    Ok(Compared { reach, is_widened: found.is_widened, has_ended })
}
