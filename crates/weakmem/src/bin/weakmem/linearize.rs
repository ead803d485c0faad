//! `weakmem linearize`: one library, and its report.

use crate::Answer;
use crate::arguments::Compiling;
use crate::console::Format;
use crate::watch::Watch;
use clap::Args;
use linearize::{Account, BuiltIn, Task};
use llvm::Compiled;
use model::{Sequences, Tuned};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use weakmem::command::long_run::LongRun;
use weakmem::command::options::{Common, Search};
use weakmem::command::plan::{LibraryQuestion, Question, Standard};
use weakmem::command::supervise::{self, Searched};
use weakmem::{AnyModel, Diagnostic, Loaded, Model, Report, Request, Settings, Verdict};

#[derive(Debug, Args)]
pub struct Linearize {
    /// The library: C and C++ sources, linked together; or one Rust file. It needs no main
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What it should be: queue, stack, set, register, or a file with a reference implementation
    #[arg(long, value_name = "SPEC")]
    spec: PathBuf,
    /// Check every client that makes up to N calls in all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=graph::MOST_CALLS as i64))]
    ops: u8,
    /// On a violation, write the client that shows it to this file
    #[arg(long, value_name = "FILE")]
    client: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
    #[command(flatten)]
    compiling: Compiling,
    #[command(flatten)]
    long_run: LongRun,
}

pub fn run(arguments: Linearize, common: &Common, format: Format) -> Answer {
    let Linearize { files, spec, ops, client, search, compiling, long_run } = arguments;
    let mut watch = Watch::start(common)?;
    let model = search.model()?;
    let settings = Settings { model: tuned(&model)?, ..search.settings(common) };
    if settings.leaks {
        return Err(Diagnostic::new(
            "`linearize` does not support --leaks: its clients leave items behind",
        ));
    }
    if let Some(bound) = settings.bound {
        return Err(Diagnostic::new(format!(
            "`linearize` does not support --{}: pass a smaller --ops instead",
            bound.name()
        )));
    }
    if settings.samples.is_some() {
        return Err(Diagnostic::new(
            "`linearize` does not support --sample: pass a smaller --ops instead",
        ));
    }
    long_run.allow(&model, &settings)?;
    if let Some(client) = client.as_ref().and_then(|it| it.canonicalize().ok())
        && let Some(input) =
            files.iter().chain([&spec]).find(|it| it.canonicalize().is_ok_and(|it| it == client))
    {
        let message = "--client would overwrite this file: name another";
        return Err(Diagnostic::at(input.display().to_string(), 0, message));
    }
    let request = compiling.request(files);
    common.reports.compiles(&Request {
        files: [&request.files[..], std::slice::from_ref(&spec)].concat(),
        ..request.clone()
    });
    let latest = Arc::new(Mutex::new(None));
    let shared = Arc::clone(&latest);
    let tell = move |account: &Account| {
        *shared.lock().expect("a panic ends the process") = Some(account.clone())
    };
    let (choice, kept_model) = (search.choice.clone(), model.clone());
    let Searched { mut outcome, program, left_behind } = supervise::job(
        &mut watch,
        move || load(&request, spec, ops.into()),
        move |(mut task, question), monitor| {
            let keeping = long_run.open(question, (&choice, &kept_model), &settings)?;
            keeping.run(&settings, |settings| {
                let outcome = weakmem::linearizability::check_and_tell(
                    &mut task, settings, monitor, &mut &tell,
                );
                tell(task.account());
                outcome
            })
        },
    )?;

    let account = latest.lock().expect("a panic ends the process").take();
    if let Some(account) = account.as_ref().filter(|_| left_behind) {
        outcome = weakmem::Outcome::new(outcome.verdict, account.counts);
    }
    let account = account.map(|it| match outcome.verdict {
        Verdict::Violation(_) => it,
        _ => Account { refutation: None, ..it },
    });
    let report = Report::new(&outcome, model.nearest(), program.as_deref())?;
    let report = report.under(&model).with(search.telling()).of_library(account.as_ref());
    if let Some((file, source)) = client.zip(report.client()) {
        let unwritable = |error| {
            Diagnostic::at(file.display().to_string(), 0, format!("cannot write it: {error}"))
        };
        std::fs::write(&file, source).map_err(unwritable)?;
    }
    common.reports.answer(&report, crate::check::status(&outcome.verdict), format)
}

/// The orders that a client can add are worked out for the axioms of the tuned models.
fn tuned(model: &AnyModel) -> Result<Model, Diagnostic> {
    match model.tuned() {
        Some(Tuned { model, sequences: Sequences::Cpp20 }) => Ok(model),
        _ => Err(Diagnostic::new(format!(
            "`linearize` does not support the model `{}`: use rc11, ra, sc, tso, or a cat file that \
             is the same as one of them",
            model.name
        ))),
    }
}

fn load(
    request: &Request,
    spec: PathBuf,
    calls: usize,
) -> Result<(Loaded, (Task, Question)), Diagnostic> {
    let built_in = BuiltIn::ALL.into_iter().find(|it| spec.as_os_str() == it.name());
    if built_in.is_none() && !spec.exists() {
        return Err(Diagnostic::new(format!(
            "there is no specification `{}`: expected {}, or a file in C, C++ or Rust",
            spec.display(),
            BuiltIn::ALL.map(BuiltIn::name).join(", ")
        )));
    }
    let library = Compiled::library(request)?;
    let standard = match built_in {
        Some(kind) => Standard::BuiltIn(kind),
        None => {
            let (flags, files) = (flags_for(&spec, request), vec![spec]);
            Standard::Reference(Compiled::library(&Request { files, flags, ..request.clone() })?)
        }
    };
    let question = LibraryQuestion { library, standard, calls };
    let (loaded, task) = question.link()?;
    Ok((loaded, (task, Question::Linearize(question))))
}

/// The library's flags, as far as the compiler of a reference implementation can take them.
fn flags_for(spec: &Path, library: &Request) -> Vec<OsString> {
    let (own, theirs) = (spec.extension(), library.files[0].extension());
    let has_rust = [own, theirs].contains(&Some("rs".as_ref()));
    let is_standard = |flag: &OsString| flag.as_encoded_bytes().starts_with(b"-std=");
    let fits = |flag: &&OsString| own == theirs || !(has_rust || is_standard(flag));
    library.flags.iter().filter(fits).cloned().collect()
}
