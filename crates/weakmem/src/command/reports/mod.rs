//! `--report` and `--replay`, for every command.
//!
//! The binary runs a command [`around`](Reports::around) these options, and the command ends with
//! [`answer`](Reports::answer). Each report is first written as that of a run that has not finished,
//! so whatever ends the process, no earlier run's witness is left in its place.

mod inputs;
mod invocation;
mod replay;

pub use invocation::Invocation;

use super::console::{self, Format, Status};
use super::{Answer, files};
use crate::{Diagnostic, Request};
use clap::Args;
use inputs::Inputs;
use report::picture::Picture;
use report::saved::{self, LITMUS_MARK, Run, Showable, Verdict};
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
}

fn about(path: &Path, message: impl Into<String>) -> Diagnostic {
    Diagnostic::at(path.to_string_lossy(), 0, message)
}

fn format_of(path: &Path) -> Result<saved::Format, Diagnostic> {
    let ending = path.extension().unwrap_or_default();
    let known = saved::Format::ENDINGS.iter().find(|it| ending.eq_ignore_ascii_case(it.0));
    known.map(|it| it.1).ok_or_else(|| {
        let endings = saved::Format::ENDINGS.map(|it| it.0).join(", .");
        about(
            path,
            format!("--report chooses the format by the ending, which must be one of .{endings}"),
        )
    })
}

impl Reports {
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
        self.report.iter().try_for_each(|it| self.check(it, &invocation, &inputs))?;
        *self.begun() = Begun { invocation, inputs };
        let answer = match &self.replay {
            Some(file) => self.show_again(file, format),
            None => {
                let message = "the run has not finished";
                let json = serde_json::json!({"verdict": "inconclusive", "bounds": [], "message": message});
                let run = Run::new(
                    Verdict::Inconclusive,
                    format!("inconclusive: {message}\n"),
                    &json.to_string(),
                    Vec::new(),
                );
                // A pipe can be written only once.
                let mut regular = self.report.iter().filter(|it| it.is_file() || !it.exists());
                regular.try_for_each(|it| write(it, &run).map(drop))?;
                command()
            }
        };
        answer.inspect_err(|refusal| {
            self.save(
                Status::Refused,
                report::refusal_text(refusal),
                &report::refusal_json(refusal),
                Vec::new(),
            );
        })
    }

    fn check(
        &self,
        path: &Path,
        invocation: &Invocation,
        inputs: &Inputs,
    ) -> Result<(), Diagnostic> {
        let format = format_of(path)?;
        let named = invocation.paths().chain(self.replay.as_deref());
        let is_ours = || {
            std::fs::read_to_string(path).is_ok_and(|it| it.is_empty() || it.contains(LITMUS_MARK))
        };
        let cause = if path.is_dir() {
            "--report takes a file, and this is a folder"
        } else if !std::path::absolute(path).is_ok_and(|it| it.parent().is_some_and(Path::is_dir)) {
            "cannot write it: its folder does not exist"
        } else if named.chain(inputs.paths()).any(|it| it == path || files::are_same(it, path)) {
            "--report would overwrite this file, which the command uses too: name another"
        } else if format == saved::Format::Litmus
            && ["litmus", "rtl", "run"].contains(&&*invocation.command)
        {
            "this command runs litmus tests, and exports none"
        } else if format == saved::Format::Litmus && path.is_file() && !is_ours() {
            "--report would replace this test, which it has not written: name another file"
        } else {
            return Ok(());
        };
        Err(about(path, cause))
    }

    /// Notes the headers and modules of a program, before the search gives time to edit them.
    pub fn compiles(&self, request: &Request) {
        if self
            .report
            .iter()
            .any(|it| matches!(format_of(it), Ok(saved::Format::Html | saved::Format::Json)))
        {
            let includes = llvm::includes(request);
            includes.iter().for_each(|it| self.begun().inputs.add(it));
        }
    }

    /// The same for the workspace of a Cargo package that has this source file.
    pub fn builds(&self, source: &Path) {
        if self.are_wanted() {
            self.begun().inputs.add_workspace(source);
        }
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
        let Begun { invocation, inputs } = &mut *self.begun();
        run.shown_files().for_each(|it| inputs.add_shown(it.as_ref()));
        (run.command, run.arguments) = (invocation.command.clone(), invocation.arguments.clone());
        run.inputs = inputs.list();
        self.write_all(&run)
    }

    /// A violation stands even if its report cannot be written.
    fn write_all(&self, run: &Run) -> Status {
        let mut status = match run.verdict {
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
    match run.written(format) {
        Ok(text) => files::save(path, |out| out.write_all(text.as_bytes()))?,
        Err(cause) => {
            if path.is_file() {
                std::fs::remove_file(path)
                    .map_err(|it| about(path, format!("cannot remove it: {}", it.kind())))?;
            }
            if count > 0 {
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
