//! Running a search from one standing to the next.

use super::{Keeper, Premises, Shift, Standing};
use crate::clock::{Clock, Task};
use crate::layout::Layout;
use crate::pool::{Pool, Stop, Tally};
use crate::settings::{Monitor, Settings};
use crate::unit::Unit;
use crate::worker::{Job, Worker, astray};
use bytecode::Frontend;
use graph::Verdict;
use model::Refinement;
use std::sync::Arc;
use std::time::{Duration, Instant};
use vm::Program;

/// A whole search, from where its keeper says that it stood.
pub fn kept(job: &Job<'_>, keeper: &dyn Keeper, layout: Layout) -> Tally {
    job.monitor.note_keeper();
    // The keeper is left with the search that was stopped.
    if job.monitor.is_stopped() {
        return Tally { abandoned: true, ..Tally::default() };
    }
    let premises = Premises::new(job.settings, &layout);
    let standing = keeper.recall(&premises);
    if let Some(standing) = &standing {
        let jobs = job.settings.jobs.get() as u32;
        job.monitor.set_counts(standing.counts());
        job.monitor.backdate(standing.spent / jobs);
    }
    let layout = standing.as_ref().map_or(layout, |it| it.layout.clone());
    let job = &Job { shift: Some(keeper), ..*job };
    layout.run(Legs { job, keeper, premises, standing })
}

/// One leg of a [part](Standing::part) of a search that another process leads. `settings` are those of
/// the whole check. `None` if the monitor has stopped it, or if the units are not of this program.
pub fn work(
    frontend: &Arc<dyn Frontend>,
    settings: &Settings<'_>,
    (premises, part): (&Premises, Standing),
    shift: &dyn Shift,
    monitor: &Monitor,
) -> Option<Standing> {
    monitor.note_keeper();
    let mut settings = settings.clone();
    let shared_code = settings.program.shared_code.take();
    settings.program = vm::Options { shared_code, ..premises.options.clone() };
    if !premises.is_refined {
        settings.refinement = Refinement::default();
    }
    settings.reductions = part.layout.reductions;
    let program = &Program::new(frontend.clone(), settings.program.clone());
    let (settings, shift) = (&settings, Some(shift));
    let job = &Job { program, settings, monitor, budget: u64::MAX, pace: None, shift };
    part.layout.clone().run(Leg { job, part })
}

struct Legs<'a> {
    job: &'a Job<'a>,
    keeper: &'a dyn Keeper,
    premises: Premises,
    standing: Option<Standing>,
}

impl Task for Legs<'_> {
    type Output = Tally;

    fn run<C: Clock>(self, layout: Layout) -> Tally {
        let Legs { job, keeper, premises, standing } = self;
        let pool = Pool::default();
        let mut first = Worker::<C>::new(job, &pool, layout);
        let mut standing = standing.or_else(|| {
            pool.offer(Unit::default());
            leg(&mut first, Duration::ZERO)
        });
        while let Some(reached) = standing {
            let reached = keeper.keep(&premises, reached, job.monitor);
            let (is_over, spent) = (reached.is_over(), reached.spent);
            take_up(&mut first, reached);
            if job.monitor.is_winding_up() && !is_over {
                job.monitor.stop(job.monitor.cause());
                pool.abandon();
                break;
            }
            standing = if is_over { None } else { leg(&mut first, spent) };
        }
        // An error is worth telling though work before it is left. Another verdict is not.
        let is_whole = !pool.is_abandoned();
        let hearsay = pool.inspect(|work| match &work.stop {
            Some((at, Stop::Hearsay { is_error })) if *is_error || is_whole => Some(at.clone()),
            _ => None,
        });
        let verdict = hearsay.map(|execution| verdict_at::<C>(job, first.layout(), execution));
        drop(first);
        let tally = pool.tally();
        let stop = tally.stop.filter(|stop| !matches!(stop, Stop::Hearsay { .. }));
        Tally { stop: verdict.map(Stop::Verdict).or(stop), ..tally }
    }
}

struct Leg<'a> {
    job: &'a Job<'a>,
    part: Standing,
}

impl Task for Leg<'_> {
    type Output = Option<Standing>;

    fn run<C: Clock>(self, layout: Layout) -> Option<Standing> {
        let pool = Pool::default();
        let mut first = Worker::<C>::new(self.job, &pool, layout);
        take_up(&mut first, self.part);
        leg(&mut first, Duration::ZERO)
    }
}

fn take_up<C: Clock>(first: &mut Worker<C>, mut standing: Standing) {
    let Job { program, settings, monitor, .. } = *first.job;
    standing.facts.distinguished.extend(standing.notes.told_by_results());
    program.recall(std::mem::take(&mut standing.notes));
    settings.judge.inspect(|judge| judge.recall(&standing.remarks));
    monitor.set_counts(standing.counts());
    first.share();
    first.pool.resume(standing.into_work());
}

/// Works until the shift is over. `None` if work was dropped, so that there is no standing.
fn leg<C: Clock>(first: &mut Worker<C>, spent: Duration) -> Option<Standing> {
    let (Job { program, settings, .. }, started) = (*first.job, Instant::now());
    first.lead();
    first.renew();
    (!first.pool.is_abandoned()).then(|| {
        let mut standing = first.pool.inspect(|work| Standing::of(first.layout().clone(), work));
        standing.notes = program.noted();
        standing.remarks = settings.judge.map(|judge| judge.remarks()).unwrap_or_default();
        standing.spent = spent + started.elapsed() * settings.jobs.get() as u32;
        standing
    })
}

/// Runs the one execution again at which a search has stopped.
fn verdict_at<C: Clock>(job: &Job<'_>, layout: &Layout, execution: Unit) -> Verdict {
    let (pool, monitor) = (Pool::default(), &Monitor::default());
    let job = Job { monitor, pace: None, shift: None, ..*job };
    let mut worker = Worker::<C>::new(&job, &pool, layout.clone());
    worker.share();
    pool.offer(execution);
    worker.lead();
    drop(worker);
    match pool.tally().stop {
        Some(Stop::Verdict(verdict)) => verdict,
        _ => astray(),
    }
}
