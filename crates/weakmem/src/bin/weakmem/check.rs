//! `weakmem check`: one program, and its report.

use crate::Answer;
use crate::arguments::Check;
use crate::console::{Format, Status};
use crate::watch::Watch;
use weakmem::command::options::Common;
use weakmem::command::supervise::{self, Searched};
use weakmem::{Report, Request, Verdict};

pub fn run(check: Check, common: &Common, format: Format) -> Answer {
    let mut watch = Watch::start(common)?;
    let (model, method) = check.engine.method(&check.search, common)?;
    let request = Request { files: check.files, flags: check.flags, compiler: check.clang };
    common.reports.compiles(&request);
    let Searched { outcome, program, .. } =
        supervise::search(&mut watch, &model, method, move || weakmem::load(&request))?;

    let report = Report::new(&outcome, model.nearest(), program.as_deref())?;
    let report = report.under(&model).with(check.search.telling());
    common.reports.answer(&report, status(&outcome.verdict), format)
}

pub fn status(verdict: &Verdict) -> Status {
    match verdict {
        Verdict::Ok => Status::Ok,
        Verdict::Violation(_) => Status::Violation,
        Verdict::Unsupported { .. } => Status::Refused,
        Verdict::Inconclusive(_) => Status::Inconclusive,
    }
}
