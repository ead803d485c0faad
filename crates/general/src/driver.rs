//! From searches to a verdict. A check is one search, unless that shows the need for another.

use crate::facts::Facts;
use crate::job::{Failure, Halt, Job};
use crate::layout::Layout;
use crate::search::{Bookmark, Path, Search, Stop, Tally, search};
use crate::{confirm, journal, witness};
use bytecode::Frontend;
use explore::{Monitor, Settings};
use graph::{Counts, Cut, Origin, Outcome, Verdict};
use model::{Analysed, Dialect};
use source::{Diagnostic, Site};
use std::num::NonZeroUsize;
use std::sync::Arc;
use vm::{Program, Stacks, Vocabulary};

/// After an endless loop: the bounds on loops under which to look for an error all the same, and
/// the steps to spend on each.
const LAST_RESORT: [u32; 3] = [2, 8, 32];
const LAST_RESORT_WORK: u64 = 200_000;

/// Why a check has no outcome.
#[derive(Debug)]
pub enum Error {
    /// The model, or the request, is not one that can be run.
    Refused(Diagnostic),
    /// A witness was not confirmed, for this reason. That is a fault in this crate.
    Unconfirmed(String),
}

struct Check<'a> {
    model: &'a Analysed,
    frontend: &'a Arc<dyn Frontend>,
    settings: Settings<'a>,
    monitor: &'a Monitor,
    budget: u64,
    graces_stall: bool,
    has_deadline: bool,
    /// See [`Program::residues`].
    residues: std::collections::BTreeSet<vm::Residue>,
    /// See [`Program::loops_seen_by_attempts`].
    seen_loops: Vec<Site>,
}

struct Found {
    verdict: Verdict,
    counts: Counts,
    facts: Facts,
}

/// Explores every execution that a model allows a program, or up to the first error. The model
/// takes the place of `settings.model`, and no reduction applies.
///
/// # Errors
/// See [`Error`].
pub fn check(
    model: &Analysed,
    frontend: &Arc<dyn Frontend>,
    settings: &Settings<'_>,
    monitor: &Monitor,
) -> Result<Outcome, Error> {
    if settings.samples.is_some() {
        let message = "random executions can be run only under rc11, ra, sc and tso";
        return Err(Error::Refused(Diagnostic::new(message)));
    }
    if settings.judge.is_some() {
        let message = "a library can be judged only under rc11, ra, sc and tso";
        return Err(Error::Refused(Diagnostic::new(message)));
    }
    let mut settings = settings.clone();
    let options = &mut settings.program;
    options.shared_code.get_or_insert_default();
    options.counts_tries = true;
    // The summaries of Rust's locks rest on happens-before.
    options.no_summaries |= !model.assumptions.synchronises;
    options.tracks_dependencies = model.assumptions.uses_dependencies;
    if model.assumptions.dialect == Dialect::Kernel {
        options.vocabulary = Vocabulary::Kernel;
    }
    let (budget, seen_loops) = (u64::MAX, Vec::new());
    let mut check = Check {
        model,
        frontend,
        settings,
        monitor,
        budget,
        graces_stall: false,
        has_deadline: false,
        residues: Default::default(),
        seen_loops,
    };
    let (Found { mut verdict, counts, facts }, with_reuse) = check.searches()?;
    match verdict {
        Verdict::Ok if counts.complete == 0 => verdict = Verdict::Inconclusive(Cut::AllBlocked),
        Verdict::Inconclusive(Cut::Loop(_)) => verdict = check.last_resort()?.unwrap_or(verdict),
        _ => {}
    }
    let ran_out = matches!(verdict, Verdict::Ok | Verdict::Inconclusive(Cut::AllBlocked));
    let bounds = facts.bounds.into_iter().filter(|_| ran_out).collect();
    Ok(Outcome { bounds, with_reuse, ..Outcome::new(verdict, counts) })
}

impl Check<'_> {
    /// The first search and those that it calls for, with the counts of the last that reused addresses.
    fn searches(&mut self) -> Result<(Found, Option<Counts>), Error> {
        let Found { mut verdict, counts, mut facts } = self.search()?;
        self.settings.observer = None;
        let (mut with_reuse, mut has_kept) = (None, false);
        while verdict == Verdict::Ok {
            let (before, options) = (self.settings.program.clone(), &mut self.settings.program);
            options.reuse.extend(facts.reuse_matters());
            let reuses = *options != before;
            // A race needs one failed iteration, so what is left out after a kept one does not matter.
            if !reuses && !has_kept {
                options
                    .kept_loops
                    .extend(facts.suspect_loops().chain(self.seen_loops.iter().copied()));
            }
            has_kept = !reuses;
            if *options == before {
                options.meets_deadlines |= self.has_deadline;
            }
            if *options == before {
                options.residues.extend(&self.residues);
            }
            if *options == before {
                if self.graces_stall || !(facts.has_grace && facts.stops_in_section) {
                    break;
                }
                self.graces_stall = true;
            }
            let further = self.search()?;
            facts.absorb(further.facts);
            verdict = further.verdict;
            with_reuse = reuses.then_some(further.counts).or(with_reuse);
        }
        Ok((Found { verdict, counts, facts }, with_reuse))
    }

    /// Searches, again and again until nothing that the search rests on turns out false.
    fn search(&mut self) -> Result<Found, Error> {
        let mut layout = Layout::default();
        let mut program = Program::new(self.frontend.clone(), self.settings.program.clone());
        loop {
            self.monitor.reset();
            let Self { model, ref settings, monitor, budget, graces_stall, .. } = *self;
            let job = Job {
                model,
                program: &program,
                layout: &layout,
                settings,
                monitor,
                budget,
                graces_stall,
                shift: None,
            };
            let Tally { bookmark, stop } = match settings.keeper.filter(|_| budget == u64::MAX) {
                Some(keeper) => journal::kept(job, keeper).map_err(Error::Refused)?,
                None => search(job, &Bookmark::default()),
            };
            let Bookmark { counts, facts, .. } = bookmark;
            let verdict = match stop.map(|Stop { halt, path }| (*halt, path)) {
                Some((Halt::Outgrown(growth), _)) => {
                    layout.grow(growth);
                    None
                }
                Some((Halt::Model(error), _)) => return Err(Error::Refused(error)),
                Some((Halt::Stopped | Halt::Paused, _)) => {
                    let (verdict, counts) =
                        (Verdict::Inconclusive(monitor.cause()), monitor.progress().counts);
                    return Ok(Found { verdict, counts, facts });
                }
                Some((Halt::Failure(failure), path)) => Some(explain(job, failure, &path)?),
                None if program.observed_locks().is_subset(&settings.program.observed_locks) => {
                    self.has_deadline |= program.has_deadline();
                    self.residues.extend(program.residues());
                    self.seen_loops = program.loops_seen_by_attempts();
                    Some(Verdict::Ok)
                }
                None => {
                    self.settings.program.observed_locks.extend(program.observed_locks());
                    program = Program::new(self.frontend.clone(), self.settings.program.clone());
                    None
                }
            };
            if let Some(verdict) = verdict {
                return Ok(Found { verdict, counts, facts });
            }
            self.settings.observer.inspect(|observer| observer.restart());
        }
    }

    /// A program with an endless loop cannot be shown right, but may well be shown wrong. One
    /// worker and a fixed amount of work keep the answer the same from run to run.
    fn last_resort(&mut self) -> Result<Option<Verdict>, Error> {
        (self.settings.jobs, self.budget) = (NonZeroUsize::MIN, LAST_RESORT_WORK);
        let most = self.settings.program.unroll.unwrap_or(u32::MAX);
        for bound in LAST_RESORT.into_iter().filter(|bound| *bound < most) {
            self.settings.program.unroll = Some(bound);
            if let verdict @ Verdict::Violation(_) = self.search()?.verdict {
                return Ok(Some(verdict));
            }
        }
        Ok(None)
    }
}

/// The verdict for a failure. The path to it is run again, with a trace and with call stacks.
fn explain(job: Job, failure: Failure, path: &Path) -> Result<Verdict, Error> {
    if let Failure::Cut(cut) = failure {
        return Ok(Verdict::Inconclusive(cut));
    }
    let (stacks, monitor) = (Stacks::new(job.program), Monitor::default());
    let settings = Settings { observer: None, ..job.settings.clone() };
    let job = Job { monitor: &monitor, settings: &settings, budget: u64::MAX, ..job };
    let lost = |halt: Box<Halt>| Error::Unconfirmed(format!("running it again ends in {halt:?}"));
    let mut search = Search::new(job, true, stacks.as_ref()).map_err(lost)?;
    match (search.replay(path).map_err(|halt| *halt), failure) {
        (Err(Halt::Failure(Failure::Error(kind, problem))), _) => {
            let witness = witness::witness(&search.world, kind, problem, stacks.as_ref());
            match confirm::objection(&witness, &search.world, &mut search.judge).map_err(lost)? {
                None => Ok(Verdict::Violation(Box::new(witness))),
                Some(why) => Err(Error::Unconfirmed(why)),
            }
        }
        (Err(Halt::Failure(Failure::Unsupported(origin, message))), _)
        | (_, Failure::Unsupported(origin, message)) => {
            let has_stack = origin.stack != graph::StackId::NONE;
            let users =
                stacks.as_ref().filter(|_| has_stack).and_then(|it| it.users_site(origin.stack));
            let origin = Origin {
                site: users.unwrap_or(origin.site),
                stack: graph::StackId::NONE,
                ..origin
            };
            Ok(Verdict::Unsupported { origin, message })
        }
        _ => Err(Error::Unconfirmed("running it again shows no error".into())),
    }
}
