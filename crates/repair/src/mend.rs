//! From a program in C, C++ or Rust to a patch that has been checked.

use crate::code;
use crate::probe::{Kind, Probe, Slot};
use crate::search::{self, Checked, Doubt, Effort, Halt, Judge};
use crate::sources::Sources;
use crate::text::patch::{Choice, Manner, Patch};
use crate::text::{self, Names, Place, Scanned, Wanted};
use bytecode::Frontend;
use explore::Monitor;
use graph::{Access, Counts, Cut, Event, Mode, Order, Outcome, Verdict};
use llvm::Request;
use model::{AnyModel, BuiltIn, Checker, Dialect};
use source::{Diagnostic, Location, Site};
use std::sync::{Arc, OnceLock};

/// Which way orders go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Up, and fences are added, as little as makes the program pass.
    Repair,
    /// Down, and fences are removed, as far as the program passes.
    Relax,
}

/// Explores a program in full.
pub type Check<'a> = &'a dyn Fn(&Arc<dyn Frontend>) -> Result<Outcome, Diagnostic>;

/// What to do.
pub struct Job<'a> {
    /// The program.
    pub request: &'a Request,
    /// Which way.
    pub goal: Goal,
    /// The model that `check` uses.
    pub model: &'a AnyModel,
    /// What says whether a program passes.
    pub check: Check<'a>,
    /// The one that `check` heeds.
    pub monitor: &'a Monitor,
    /// Where it notes how far it has come.
    pub progress: &'a Progress,
}

/// What is known of a program so far, for a caller that cannot wait for the end of a [`Job`].
#[derive(Default)]
pub struct Progress {
    program: OnceLock<Arc<dyn Frontend>>,
    fails: OnceLock<bool>,
}

impl Progress {
    /// The result of a job that is given up now.
    pub fn cut(&self, cut: Cut) -> Mending {
        let outcome = Outcome::new(Verdict::Inconclusive(cut), Counts::default());
        let fails = self.fails.get() == Some(&true);
        Mending { fails, ..Mending::new(outcome, self.program.get().cloned()) }
    }
}

/// What came of a [`Job`].
pub struct Mending {
    /// The check that decides. If it is `Ok`, it is of the patched sources, compiled anew. A
    /// violation is one that no candidate mends or, for [`Goal::Relax`], one of the program as it is.
    pub outcome: Outcome,
    /// The program that was checked, unless a limit came before there was one.
    pub program: Option<Arc<dyn Frontend>>,
    /// The program as it is has been found to fail.
    pub fails: bool,
    /// Its first error, with the program that this speaks of, if the search has come to an end.
    pub error: Option<(Outcome, Arc<dyn Frontend>)>,
    /// Empty unless the outcome is `Ok`.
    pub patch: Patch,
    /// What the orders and fences that can be varied cost, before the patch and after it.
    pub cost: [u32; 2],
    /// The lines of atomic operations whose order cannot be edited: all when relaxing, and the weak
    /// ones of an error that no candidate mends.
    pub fixed: Vec<Location>,
    /// What the search took.
    pub effort: Effort,
    /// Why there may be a better result.
    pub doubt: Option<Doubt>,
    /// What the compiler had to say of the program as it is.
    pub warnings: String,
}

impl Mending {
    /// A result with no patch.
    pub fn new(outcome: Outcome, program: Option<Arc<dyn Frontend>>) -> Mending {
        let (patch, cost, fixed, effort, doubt, warnings) = Default::default();
        Mending {
            outcome,
            program,
            fails: false,
            error: None,
            patch,
            cost,
            fixed,
            effort,
            doubt,
            warnings,
        }
    }

    fn decide(&mut self, Checked { program, outcome }: Checked) {
        (self.outcome, self.program) = (outcome, Some(program));
    }
}

/// Refuses a model under which orders cannot be varied, in the name of a command or an option.
///
/// # Errors
/// The model is one of the kernel's primitives.
pub fn allow_model(asker: &str, model: &AnyModel) -> Result<(), Diagnostic> {
    match &model.checker {
        Checker::General(it) if it.assumptions.dialect == Dialect::Kernel => {
            Err(Diagnostic::new(format!(
                "{asker} varies the orders of C11, and `{}` is a model of the kernel's primitives",
                model.name
            )))
        }
        _ => Ok(()),
    }
}

/// Finds the orders and fences that a job asks for. It writes none of the user's files.
///
/// # Errors
/// The program does not compile, its orders cannot be varied, or a check gives an error.
pub fn mend(job: &Job) -> Result<Mending, Diagnostic> {
    allow_model("`repair`", job.model)?;
    let (sources, mapped) = Sources::load(job.request)?;
    job.progress.program.get_or_init(|| mapped.program());
    let mut mending = Mending::new((job.check)(&mapped.program())?, Some(mapped.program()));
    mending.fails = matches!(mending.outcome.verdict, Verdict::Violation(_));
    mending.error = mending.fails.then(|| (mending.outcome.clone(), mapped.program()));
    job.progress.fails.get_or_init(|| mending.fails);
    mending.warnings = mapped.warnings.clone();
    let wanted = match (job.goal, &mending.outcome.verdict) {
        (Goal::Repair, Verdict::Violation(_)) => Wanted::Gaps,
        (Goal::Relax, Verdict::Ok) => Wanted::Implicit,
        _ => return Ok(mending),
    };
    let files = Vec::from_iter(sources.files.iter().map(Scanned::new));
    let names = Names::of(&files, &job.request.flags);
    let places = text::places(&files, &names, &code::activities(&mapped, &sources), wanted);
    drop(mapped);
    let probe = Probe::new(&sources, &places)?;
    let mut judge = Judge::new(job, &probe);
    let found = search(job, &probe, &mut judge, &mut mending);
    let gaps = probe.slots.iter().filter(|it| matches!(it.kind, Kind::Gap { .. })).count();
    mending.effort = Effort { orders: probe.slots.len() - gaps, gaps, ..judge.effort };
    mending.doubt =
        judge.doubt.or(probe.slots.iter().any(|it| it.is_opaque).then_some(Doubt::Opaque));
    let orders = match found {
        Ok(orders) => orders,
        Err(Halt::Error(error)) => return Err(error),
        Err(Halt::Hopeless(orders, marked)) => {
            // The text of an assertion would show the markers.
            let patch = Patch::new(
                &files,
                &names,
                &choices(&places, &probe.slots, &orders),
                Manner::SameLines,
            );
            let checked = check(job, &sources, &patch).ok();
            if checked.as_ref().is_none_or(|it| it.outcome.verdict != Verdict::Ok) {
                // Each order that can be edited is `seq_cst` here.
                let weak = weak_sites(&marked.outcome);
                mending.fixed = probe.lines(|_, site| weak.contains(&site));
                let fails = |it: &Checked| matches!(it.outcome.verdict, Verdict::Violation(_));
                mending.decide(checked.filter(fails).unwrap_or(*marked));
                return Ok(mending);
            }
            mending.doubt = Some(Doubt::Markers);
            orders
        }
        Err(Halt::With(checked)) => {
            mending.decide(*checked);
            return Ok(mending);
        }
    };
    let weights = probe
        .slots
        .iter()
        .zip(&orders)
        .map(|(slot, &new)| [slot.initial, new].map(|it| slot.weight(it)));
    mending.cost = weights.fold([0, 0], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
    let choices = choices(&places, &probe.slots, &orders);
    if !choices.is_empty() || job.goal == Goal::Repair {
        let patch = |manner| Patch::new(&files, &names, &choices, manner);
        let (patch, checked) = confirm(job, &sources, patch(Manner::Idiomatic))
            .or_else(|_| confirm(job, &sources, patch(Manner::Plain)))?;
        mending.decide(checked);
        mending.patch = patch;
    }
    Ok(mending)
}

fn search(
    job: &Job,
    probe: &Probe,
    judge: &mut Judge,
    mending: &mut Mending,
) -> Result<Vec<Order>, Halt> {
    if job.goal == Goal::Relax {
        let varied = Arc::new(probe.with(&Vec::from_iter(probe.slots.iter().map(|it| it.initial))));
        judge.insist(varied.clone())?;
        let (used, governed) = (varied.lowered(), probe.governed());
        mending.fixed =
            probe.lines(|function, site| used.contains(&function) && !governed.contains(&site));
        return search::relax(judge, |slot| slot.functions.iter().any(|it| used.contains(it)));
    }
    let found = search::strengthen(judge);
    if job.model.tuned().is_some() || BuiltIn::named(&job.model.name).is_some() {
        return found;
    }
    match found {
        Ok(orders) => Ok(search::sweep(judge, Some(&orders))?.unwrap_or(orders)),
        Err(hopeless @ Halt::Hopeless(..)) => search::sweep(judge, None)?.ok_or(hopeless),
        halt => halt,
    }
}

/// Those of the atomic accesses and fences of a witness that are not `seq_cst`.
fn weak_sites(outcome: &Outcome) -> Vec<Site> {
    let Verdict::Violation(witness) = &outcome.verdict else { return Vec::new() };
    let is_weak = |event: &&Event| matches!(event.kind, graph::Kind::Access(Access { mode: Mode::Atomic(order), .. }) | graph::Kind::Fence(order) if order != Order::SeqCst);
    witness.execution.events.iter().filter(is_weak).map(|it| it.origin.site).collect()
}

/// The places at which a candidate changes something.
fn choices<'a>(places: &'a [Place], slots: &[Slot], orders: &[Order]) -> Vec<Choice<'a>> {
    let mut choices = Vec::new();
    for (index, place) in places.iter().enumerate() {
        let mut own = vec![(Order::SeqCst, Order::SeqCst); place.orders()];
        for (slot, &order) in slots.iter().zip(orders).filter(|it| it.0.place.0 == index) {
            own[slot.place.1] = (slot.initial, order);
        }
        if own.iter().any(|it| it.0 != it.1) {
            choices.push(Choice { place, orders: own });
        }
    }
    choices
}

/// Compiles the patched sources and checks them.
fn check(job: &Job, sources: &Sources, patch: &Patch) -> Result<Checked, Diagnostic> {
    let mut texts = Vec::from_iter(sources.files.iter().map(|it| it.text.clone()));
    for revision in &patch.revisions {
        sources.find(&revision.path).into_iter().for_each(|it| texts[it] = revision.new.clone());
    }
    let program = sources.compile(&texts, None)?.program();
    Ok(Checked { outcome: (job.check)(&program)?, program })
}

/// A patch with its check, unless that finds fault with it. If it is inconclusive, the patch is gone.
fn confirm(job: &Job, sources: &Sources, patch: Patch) -> Result<(Patch, Checked), Diagnostic> {
    let why = match check(job, sources, &patch) {
        Err(error) => error.message,
        Ok(checked) => match &checked.outcome.verdict {
            Verdict::Ok => return Ok((patch, checked)),
            Verdict::Inconclusive(_) => return Ok((Patch::default(), checked)),
            Verdict::Violation(witness) => {
                format!("the check finds an error ({})", witness.kind.name())
            }
            Verdict::Unsupported { message, .. } => message.clone(),
        },
    };
    let message = format!("the orders that were found cannot be written into the source: {why}");
    Err(match patch.changes.first() {
        Some(first) => Diagnostic::at(&first.file, first.line, message),
        None => Diagnostic::new(message),
    })
}
