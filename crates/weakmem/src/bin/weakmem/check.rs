//! `weakmem check`: one program, and its report.

use crate::Answer;
use crate::arguments::Check;
use crate::console::{Format, Status};
use crate::watch::Watch;
use llvm::Compiled;
use std::sync::Arc;
use weakmem::command::engine::Method;
use weakmem::command::long_run::LongRun;
use weakmem::command::options::{Common, ModelChoice};
use weakmem::command::plan::Question;
use weakmem::command::supervise::{self, Searched};
use weakmem::{AnyModel, Diagnostic, Report, Request, Settings, Verdict};

pub fn run(check: Check, common: &Common, format: Format) -> Answer {
    let mut watch = Watch::start(common)?;
    let (model, method) = check.engine.method(&check.search, common)?;
    let request = check.compiling.request(check.files);
    common.reports.compiles(&request);
    let (Searched { outcome, program, .. }, weakenings) = match (check.long_run.option(), method) {
        (None, method) => {
            check.weaken.search(&mut watch, &model, method, move || weakmem::load(&request))?
        }
        (Some(option), _) if check.weaken.weaken => {
            return Err(Diagnostic::new(format!("{option} is not supported with --weaken")));
        }
        (Some(_), Method::Stateless(settings)) => {
            let model = (check.search.choice.clone(), model.clone());
            (kept(&mut watch, request, model, settings, check.long_run)?, None)
        }
        (Some(option), Method::Stateful(_)) => {
            return Err(Diagnostic::new(format!("{option} is not supported by --engine stateful")));
        }
    };

    let report = Report::new(&outcome, model.nearest(), program.as_deref())?;
    let report = report.under(&model).with(check.search.telling()).weakened(weakenings.as_ref());
    let is_cut = weakenings.as_ref().is_some_and(|it| it.stop.is_some());
    let status = if is_cut { Status::Inconclusive } else { status(&outcome.verdict) };
    common.reports.answer(&report, status, format)
}

/// A search with a checkpoint, or on a cluster.
fn kept(
    watch: &mut Watch,
    request: Request,
    (choice, model): (ModelChoice, AnyModel),
    settings: Settings<'static>,
    long_run: LongRun,
) -> Result<Searched, Diagnostic> {
    long_run.allow(&model, &settings)?;
    let load = move || {
        let compiled = Compiled::program(&request)?;
        let loaded = compiled.link()?;
        let program = Arc::clone(&loaded.program);
        Ok((loaded, (program, Question::Check(compiled))))
    };
    supervise::job(watch, load, move |(program, question), monitor| {
        let keeping = long_run.open(question, (&choice, &model), &settings)?;
        keeping.run(&settings, |it| weakmem::check_under(&model, &program, it, monitor))
    })
}

pub fn status(verdict: &Verdict) -> Status {
    match verdict {
        Verdict::Ok => Status::Ok,
        Verdict::Violation(_) => Status::Violation,
        Verdict::Unsupported { .. } => Status::Refused,
        Verdict::Inconclusive(_) => Status::Inconclusive,
    }
}
