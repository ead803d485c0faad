//! `--report` and `--replay`, for every command.
//!
//! The binary runs a command [`around`](Reports::around) these options, and the command ends with
//! [`answer`](Reports::answer). Each report is first written as that of a run that has not finished,
//! so whatever ends the process, no earlier run's witness is left in its place.

mod inputs;
mod invocation;
mod paths;
mod replay;

pub use invocation::Invocation;

use super::console::{self, Format, Status};
use super::{Answer, files};
use crate::{Diagnostic, Request, simulator};
use clap::{Arg, ArgAction, Args, value_parser};
use inputs::Inputs;
use paths::format_of;
use report::picture::Picture;
use report::saved::{self, Run, Showable, Verdict};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

/// The options, and what the run has read so far.
#[derive(Clone, Debug, Default, Args)]
pub struct Reports {
    /// Also write the witness to this file: .html, .svg, .dot, .sarif, .litmus, or .json to replay it.
    /// It may be given several times
    #[arg(long, global = true, value_name = "FILE")]
    pub report: Vec<PathBuf>,
    /// Search nothing, but show the witness in this .json or .html report again
    #[arg(long, global = true, value_name = "FILE")]
    pub replay: Option<PathBuf>,
    #[arg(skip)]
    begun: Arc<Mutex<Begun>>,
}

#[derive(Debug, Default)]
struct Begun {
    invocation: Invocation,
    inputs: Inputs,
    unchecked: Vec<String>,
}

fn about(path: &Path, message: impl Into<String>) -> Diagnostic {
    Diagnostic::at(path.to_string_lossy(), 0, message)
}

impl Reports {
    /// The two options for a command that refuses them: they parse, and its help leaves them out.
    pub fn hidden() -> [Arg; 2] {
        [("report", ArgAction::Append), ("replay", ArgAction::Set)].map(|(name, action)| {
            let option = Arg::new(name).long(name).value_name("FILE").action(action);
            option.value_parser(value_parser!(PathBuf)).global(true).hide(true)
        })
    }

    /// Whether any file is to be written, so that pictures are worth their cost.
    pub fn are_wanted(&self) -> bool {
        !self.report.is_empty()
    }

    /// The one of the two options that was given, if any.
    pub fn given(&self) -> Option<&'static str> {
        self.replay.as_ref().map(|_| "--replay").or(self.are_wanted().then_some("--report"))
    }

    fn begun(&self) -> MutexGuard<'_, Begun> {
        self.begun.lock().expect("a panic ends the process")
    }

    /// Runs a command, or shows a saved witness in its place.
    pub fn around(
        &self,
        invocation: impl FnOnce() -> Invocation,
        format: Format,
        command: impl FnOnce() -> Answer,
    ) -> Answer {
        if self.given().is_none() {
            return command();
        }
        let invocation = invocation();
        let inputs = Inputs::named_by(&invocation);
        let used = invocation.paths().chain(self.replay.as_deref()).chain(inputs.paths());
        let used = Vec::from_iter(used);
        let refuse = |refusal: &Diagnostic| self.refuse_early(refusal, &invocation, &used);
        let check = |path: &PathBuf| paths::check(path, &invocation.command, &used);
        self.report.iter().try_for_each(check).inspect_err(refuse)?;
        if let Some(file) = &self.replay {
            return self.show_again(file, &invocation, format).inspect_err(refuse);
        }
        *self.begun() = Begun { invocation, inputs, unchecked: Vec::new() };
        if self.can_be_replayed() {
            let reports = self.clone();
            simulator::observe(Box::new(move |path| reports.begun().inputs.add_read(path)));
        }
        let message = "the run has not finished";
        let json = serde_json::json!({"verdict": "inconclusive", "bounds": [], "message": message});
        let text = format!("inconclusive: {message}\n");
        let run = Run::new(Verdict::Inconclusive, text, &json.to_string(), Vec::new());
        // A pipe can be written only once.
        let mut regular = self.report.iter().filter(|it| it.is_file() || !it.exists());
        let answer = regular.try_for_each(|it| write(it, &run).map(drop)).and_then(|()| command());
        answer.inspect_err(|refusal| {
            self.save(
                Status::Refused,
                report::refusal_text(refusal),
                &report::refusal_json(refusal),
                Vec::new(),
            );
        })
    }

    fn can_be_replayed(&self) -> bool {
        let mut formats = self.report.iter().flat_map(|it| format_of(it));
        formats.any(|it| matches!(it, saved::Format::Html | saved::Format::Json))
    }

    /// Notes the headers and modules of a program, before the search gives time to edit them.
    pub fn compiles(&self, request: &Request) {
        if self.can_be_replayed() {
            let includes = llvm::includes(request);
            includes.iter().for_each(|it| self.begun().inputs.add(it));
        }
    }

    /// The same for the workspace of a Cargo package, and for its dependencies by path.
    pub fn builds(&self, built: &cargo::Built) {
        if self.are_wanted() {
            let inputs = &mut self.begun().inputs;
            built.targets.iter().for_each(|it| inputs.add_workspace(&it.root));
            built.folders.iter().for_each(|it| inputs.add_package(it));
        }
    }

    /// Notes, in a clause, something that the run was asked and will not come to.
    pub fn leaves_out(&self, what: String) {
        self.begun().unchecked.push(what);
    }

    /// Writes the reports, and gives what to print.
    pub fn answer(&self, report: &impl Showable, mut status: Status, format: Format) -> Answer {
        if self.are_wanted() {
            status = self.save(status, report.text(false), &report.json(), report.pictures());
        }
        let text = match format {
            Format::Text => report.text(console::wants_colour()),
            Format::Json => report.json(),
        };
        Ok((text, status))
    }

    /// Writes the reports of a command that prints as it goes, and gives the status to end with.
    pub fn save(&self, status: Status, text: String, json: &str, pictures: Vec<Picture>) -> Status {
        if !self.are_wanted() {
            return status;
        }
        let verdict = match status {
            Status::Ok => Verdict::Ok,
            Status::Violation => Verdict::Violation,
            Status::Refused => Verdict::Refused,
            Status::Inconclusive => Verdict::Inconclusive,
        };
        let mut run =
            Run::new(verdict, anstream::adapter::strip_str(&text).to_string(), json, pictures);
        let Begun { invocation, inputs, unchecked } = &mut *self.begun();
        run.shown_files().for_each(|it| inputs.add_shown(it.as_ref()));
        (run.command, run.arguments) = (invocation.command.clone(), invocation.arguments.clone());
        (run.inputs, run.unchecked) = (inputs.list(), unchecked.clone());
        self.write_all(&run)
    }

    /// A violation stands even if its report cannot be written.
    fn write_all(&self, run: &Run) -> Status {
        let mut status = match run.standing() {
            Verdict::Ok => Status::Ok,
            Verdict::Violation => Status::Violation,
            Verdict::Refused => Status::Refused,
            Verdict::Inconclusive => Status::Inconclusive,
        };
        for path in &self.report {
            match write(path, run) {
                Ok(warning) => {
                    warning.iter().for_each(|it| console::note(&report::warning_text(it)))
                }
                Err(error) => {
                    console::note(&report::refusal_text(&error));
                    status = if status == Status::Violation { status } else { Status::Refused };
                }
            }
        }
        status
    }
}

/// May give a warning.
fn write(path: &Path, run: &Run) -> Result<Option<String>, Diagnostic> {
    let (format, count) = (format_of(path)?, run.witnesses());
    paths::guard(path, format)?;
    match run.written(format) {
        Ok(text) => files::save(path, |out| out.write_all(text.as_bytes()))?,
        Err(cause) => {
            if path.is_file() {
                std::fs::remove_file(path)
                    .map_err(|it| about(path, format!("cannot remove it: {}", it.kind())))?;
            }
            if count > 0 && run.verdict != Verdict::Violation {
                let path = path.display();
                return Ok(Some(format!(
                    "{path} is not written, since there is no violation to export"
                )));
            } else if count > 0 {
                return Err(about(
                    path,
                    format!("the witness cannot be exported as a litmus test: {cause}"),
                ));
            }
        }
    }
    let is_part = format == saved::Format::Litmus && count > 1;
    Ok(is_part.then(|| format!("{} has only the first of {count} witnesses", path.display())))
}
