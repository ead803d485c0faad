//! `weakmem uarch` and `stack`: tests on a design, and their report.

pub mod arguments;
pub mod rtl;

use crate::console::{self, Format, Status};
use crate::watch::Watch;
use crate::{Answer, inputs};
use arguments::Uarch;
use report::hardware::{Trials, Verdict};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use weakmem::command::batch::Batch;
use weakmem::command::options::Common;
use weakmem::command::{files, supervise};
use weakmem::comparison::{self, Amount, Named, Question, Restrictions, Settings};
use weakmem::hardware::{self, Design, Loader, Stack, Template, Trial};
use weakmem::simulator::{self, Test};
use weakmem::{Diagnostic, Monitor};

/// What the working thread fills in, and the main one may have to show at any time.
struct Progress {
    jobs: NonZeroUsize,
    design: OnceLock<Design>,
    bounds: OnceLock<Vec<String>>,
    batch: Batch<Trial>,
}

impl Progress {
    fn read_design(&self, path: &Path) -> Result<&Design, Diagnostic> {
        check_order(path, "DESIGN.uarch", &["test", "litmus"])?;
        hardware::design(path).map(|design| self.design.get_or_init(|| design))
    }
}

pub fn uarch(arguments: Uarch, common: &Common, format: Format) -> Answer {
    let shown = (arguments.models.unroll, arguments.details.graph.clone());
    run(common, format, shown, move |progress, monitor| {
        let (design, stop) = (progress.read_design(&arguments.design)?, &|| monitor.is_stopped());
        let setup = arguments.models.setup(arguments.model.as_deref())?;
        let (loader, why) = (Loader::new(setup.clone())?, arguments.details.why);
        let Some((model, events)) = arguments.model.as_deref().zip(arguments.events) else {
            let tests = inputs::with_endings(&arguments.tests, &["test", "litmus"])?;
            let is_whole = progress.batch.run(&tests, progress.jobs, monitor, |path| {
                loader.read(&path.clone()?, design, stop)?.try_on(design, why, stop)
            });
            tell(loader.doubts());
            return is_whole;
        };
        let model = Named::new(model, setup)?;
        let restrictions = Restrictions {
            only: arguments.only,
            has_free_fences: arguments.fence_relations,
            ignores_deadness: false,
        };
        let question = Question::between(&[], &model, arguments.language, &restrictions)?;
        let settings = Settings { sizes: 1..=events, amount: Amount::Suite, jobs: progress.jobs };
        let suite = comparison::search(&question, &settings, stop, |_| {}, |_| {})?;
        let size = format!("the model's minimal tests, with --events {events}");
        let language = suite.language.iter().map(|it| format!("tests in {it}"));
        progress
            .bounds
            .get_or_init(|| [size].into_iter().chain(language).chain(suite.bounds).collect());
        let tests = [suite.tests, suite.allowed].concat();
        if tests.is_empty() && suite.is_whole {
            return Err(Diagnostic::new(format!(
                "the model forbids no test with --events {events} and these instructions, so there is nothing to run"
            )));
        }
        let is_whole = progress.batch.run(&tests, progress.jobs, monitor, |test| {
            let trial = loader
                .lower(&Test::parse(&test.name, &test.litmus)?, design, stop)?
                .try_on(design, why, stop)?;
            Ok(trial.map(|it| Trial { litmus: Some(test.litmus.clone()), ..it }))
        })?;
        Ok(is_whole && suite.is_whole)
    })
}

pub fn stack(arguments: arguments::Stack, common: &Common, format: Format) -> Answer {
    let arguments::Stack { tests, from, mapping, to, uarch, models, details } = arguments;
    run(common, format, (models.unroll, details.graph), move |progress, monitor| {
        let loader = |model| Loader::new(models.setup(model)?);
        let loaders = [loader(Some(&from))?, loader(to.as_deref())?];
        let stack = Stack::new(
            loaders,
            comparison::mapping(&mapping)?,
            progress.read_design(&uarch)?,
            details.why,
        )?;
        let read = |path: PathBuf| {
            Template::parse(
                &path.to_string_lossy(),
                &simulator::read(weakmem::FileKind::Litmus, &path)?,
            )
        };
        let templates = Vec::from_iter(
            inputs::with_endings(&tests, &["litmus"])?.into_iter().map(|it| read(it?)),
        );
        let variants = templates.iter().flat_map(|it| {
            (0..it.as_ref().map_or(1, |it| it.variants)).map(move |number| (it, number))
        });
        let is_whole = progress.batch.run(
            &Vec::from_iter(variants),
            progress.jobs,
            monitor,
            |&(template, number)| {
                stack
                    .run(template.as_ref().map_err(Clone::clone)?, number, &|| monitor.is_stopped())
            },
        );
        tell(stack.doubts());
        is_whole
    })
}

/// `work` says whether it has ended.
fn run(
    common: &Common,
    format: Format,
    (unroll, picture): (Option<u32>, Option<PathBuf>),
    work: impl FnOnce(&Progress, &Monitor) -> Result<bool, Diagnostic> + Send + 'static,
) -> Answer {
    picture.iter().try_for_each(|it| files::guard(it, "--graph", "digraph"))?;
    let (design, bounds, batch) = Default::default();
    let progress = Arc::new(Progress { jobs: common.jobs(), design, bounds, batch });
    let shared = Arc::clone(&progress);
    let work = move |monitor: &Monitor| Ok((!work(&shared, monitor)?).then(|| monitor.cause()));
    let cut = supervise::task(&mut Watch::start(common)?, work, |cut, _| Some(cut))?;
    let ((trials, refusals), design) = (progress.batch.take()?, progress.design.get());
    let bounds = progress.bounds.get().map_or(&[][..], |it| it);
    let report =
        Trials { design, trials: &trials, refusals: &refusals, cut: cut.as_ref(), unroll, bounds };
    refusals.iter().for_each(|it| console::note(&report::refusal_text(it)));
    report.warnings().iter().for_each(|it| console::note(&report::warning_text(it)));
    picture.iter().try_for_each(|it| save_graph(it, &report))?;
    common.reports.answer(&report, status(report.verdict()), format)
}

pub fn status(verdict: Verdict) -> Status {
    match verdict {
        Verdict::Ok => Status::Ok,
        Verdict::Violation => Status::Violation,
        Verdict::Refused => Status::Refused,
        Verdict::Inconclusive => Status::Inconclusive,
    }
}

fn save_graph(path: &Path, report: &Trials) -> Result<(), Diagnostic> {
    let first = report.trials.iter().min_by_key(|it| (!it.is_observable(), it.is_allowed));
    match first.and_then(|it| report.picture(it)) {
        Some(graph) => {
            files::save(path, |it| it.write_all(report::picture::dot(&[graph]).as_bytes()))
        }
        None => {
            console::note(&report::warning_text("no outcome is observable, so no graph is saved"));
            Ok(())
        }
    }
}

/// Refuses a design that has the ending of another input.
fn check_order(path: &Path, wanted: &str, others: &[&str]) -> Result<(), Diagnostic> {
    if path.is_dir() || path.extension().is_some_and(|own| others.iter().any(|&it| own == it)) {
        return Err(Diagnostic::at(
            path.to_string_lossy(),
            0,
            format!("expected a {wanted} here, before the tests"),
        ));
    }
    Ok(())
}

pub fn tell(doubts: Vec<Diagnostic>) {
    const MOST: usize = 5;
    let more = (doubts.len() > MOST)
        .then(|| format!("and {} more doubts about the tests", doubts.len() - MOST));
    let lines = doubts.iter().take(MOST).map(Diagnostic::to_string).chain(more);
    lines.for_each(|it| console::note(&report::warning_text(&it)));
}
