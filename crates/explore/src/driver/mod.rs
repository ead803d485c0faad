//! From searches to a verdict. A check is one search, unless that shows the need for another.

mod endless;
mod searches;

use crate::sampling::Campaign;
use crate::settings::{Monitor, Progress, Settings};
use bytecode::Frontend;
use endless::{shows_reversal, with_reversals};
use graph::{
    Bound, Choice, Counts, Cut, ErrorKind, Kind, Origin, Outcome, Reduction, Reductions, Verdict,
};
use model::Model;
use searches::{Check, Found};
use std::sync::Arc;
use vm::Program;

/// Explores every execution of a program, or up to the first error.
pub fn check(frontend: &Arc<dyn Frontend>, settings: &Settings<'_>, monitor: &Monitor) -> Outcome {
    let mut settings = settings.clone();
    settings.program.shared_code.get_or_insert_default();
    if matches!(settings.model, Model::Sc | Model::Tso) {
        settings.program.vocabulary = vm::Vocabulary::Strong;
    }
    if let Some(bound) = settings.bound {
        if settings.model != Model::Sc || settings.samples.is_some() {
            let message = format!("a bound on {} needs a full search under `sc`", bound.name());
            let verdict = Verdict::Unsupported { origin: Origin::NONE, message };
            return Outcome::new(verdict, Counts::default());
        }
        // An execution that a reduction keeps may need a dearer schedule than one that it stands for.
        settings.reductions = Reductions::EXACT;
    }
    settings.program.overlooks_hazards = settings.reductions.has(Reduction::Reversals);
    settings.program.is_impatient =
        settings.reductions.has(Reduction::Reversals) && settings.samples.is_none();
    settings.program.packs_arguments =
        settings.reductions.has(Reduction::Symmetry) && settings.samples.is_none();
    decide(frontend, &settings, monitor)
}

/// Runs the searches, and starts again with more exact settings if their verdict is in doubt.
fn decide(frontend: &Arc<dyn Frontend>, settings: &Settings<'_>, monitor: &Monitor) -> Outcome {
    let mut counting = settings.clone();
    counting.program.counts_tries = true;
    if settings.samples.is_some() {
        return sample(frontend, &counting, monitor);
    }
    let mut check = Check::new(frontend, settings.clone(), monitor);
    let (Found { mut verdict, counts, facts }, with_reuse) = check.searches();
    if may_rest_on_guess(&verdict, counts, check.has_guessed) {
        return decide(frontend, &counting, monitor);
    }
    if check.has_packed && may_rest_on_packing(&verdict) {
        let mut settings = settings.clone();
        settings.program.packs_arguments = false;
        return decide(frontend, &settings, monitor);
    }
    check.settings.program.packs_arguments = false;
    check.settings.program.counts_tries = true;
    if settings.program.is_impatient && matches!(verdict, Verdict::Inconclusive(Cut::Loop(_))) {
        let mut settings = settings.clone();
        settings.program.is_impatient = false;
        if shows_reversal(frontend, &settings, monitor) {
            let error = check.last_resort().map(|verdict| Outcome::new(verdict, counts));
            let outcome = error.or_else(|| with_reversals(frontend, &settings, monitor));
            if let Some(outcome) = outcome.or_else(|| postponed(&settings, monitor)) {
                return outcome;
            }
        }
        settings.observer.inspect(|it| it.restart());
        return decide(frontend, &settings, monitor);
    }
    let is_straight = check.is_straight;
    let estimate = match &verdict {
        Verdict::Inconclusive(cut) if cut.is_stop() => monitor.progress().estimate,
        _ => None,
    };
    match verdict {
        Verdict::Ok if counts.complete == 0 => verdict = Verdict::Inconclusive(Cut::AllBlocked),
        Verdict::Inconclusive(Cut::Loop(_)) => verdict = check.last_resort().unwrap_or(verdict),
        _ => {}
    }
    if matches!(verdict, Verdict::Inconclusive(Cut::Loop(_)))
        && let Some(outcome) =
            with_reversals(frontend, settings, monitor).or_else(|| postponed(settings, monitor))
    {
        return outcome;
    }
    counting.program.packs_arguments = false;
    let samples = check.samples_for(&mut verdict, &counting, is_straight);
    // What workers saw beyond a stop depends on timing.
    let ran_out = matches!(verdict, Verdict::Ok | Verdict::Inconclusive(Cut::AllBlocked));
    // Only under `tso` does a relaxed update order anything.
    let counts_here = |it: &Bound| *it != Bound::Bookkeeping || settings.model == Model::Tso;
    let bounds = facts.bounds.into_iter().filter(|it| ran_out && counts_here(it)).collect();
    let reduced = if ran_out { facts.reduced } else { Reductions::NONE };
    Outcome { verdict, counts, bounds, estimate, with_reuse, samples, reduced, census: None }
}

/// A search with reversals that was stopped may yet show the loop to be a wait, in a later run.
fn postponed(settings: &Settings<'_>, monitor: &Monitor) -> Option<Outcome> {
    let stopped =
        || Outcome::new(Verdict::Inconclusive(monitor.cause()), monitor.progress().counts);
    (monitor.is_stopped() && settings.keeper.is_some()).then(stopped)
}

/// Whether a back-off object may have given up, or gone on, when its count would not have let it.
fn may_rest_on_guess(verdict: &Verdict, counts: Counts, has_guessed: bool) -> bool {
    match verdict {
        Verdict::Ok => has_guessed && counts.complete == 0,
        Verdict::Violation(witness) => (witness.execution.events.iter())
            .any(|it| matches!(it.kind, Kind::Choose { choice: Choice::GiveUp, .. })),
        Verdict::Unsupported { .. } => has_guessed,
        Verdict::Inconclusive(cut) => has_guessed && cut.is_default_bound(),
    }
}

/// Whether a verdict may come from moving a thread's arguments to another block.
fn may_rest_on_packing(verdict: &Verdict) -> bool {
    use ErrorKind::{Assertion, Deadlock, Livelock};
    match verdict {
        Verdict::Violation(witness) => !matches!(witness.kind, Assertion | Deadlock | Livelock),
        Verdict::Unsupported { .. } => true,
        Verdict::Ok | Verdict::Inconclusive(_) => false,
    }
}

/// Runs random executions, and no search.
fn sample(frontend: &Arc<dyn Frontend>, settings: &Settings<'_>, monitor: &Monitor) -> Outcome {
    let program = Program::new(frontend.clone(), settings.program.clone());
    let finding = Campaign::new(frontend, &program, settings, monitor).run();
    let Progress { counts, estimate, samples } = monitor.progress();
    let is_done = samples.map(|it| it.count) == settings.samples.map(u64::from);
    let (verdict, estimate, samples) = match finding {
        Some(finding) => (finding.verdict, None, Some(finding.samples)),
        None if is_done => (Verdict::Inconclusive(Cut::Sampled), estimate, samples),
        None => (Verdict::Inconclusive(monitor.cause()), estimate, samples),
    };
    Outcome { estimate, samples, ..Outcome::new(verdict, counts) }
}
