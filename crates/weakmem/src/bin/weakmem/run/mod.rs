//! `weakmem run`: tests on this machine, and their report.

mod folder;

use crate::console::{self, Format};
use crate::hardware::arguments::Models;
use crate::watch::Watch;
use crate::{Answer, hardware, inputs};
use clap::Args;
use report::hardware::run::Trials;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use weakmem::command::batch::Batch;
use weakmem::command::options::{Common, seconds};
use weakmem::command::supervise;
use weakmem::runner::{Amount, Device, Runner, Source, Trial};
use weakmem::simulator::{Setup, Simulator, Spare, read_test};
use weakmem::{Diagnostic, Monitor};

pub const EXIT_STATUS: &str = "\
Exit status:
  0  with --emit: the harnesses are written
  1  violation: an outcome was seen that the model forbids
  2  bad input, a test for another machine, or no GPU
  3  inconclusive: no forbidden outcome was seen, which proves nothing";

#[derive(Debug, Args)]
pub struct Run {
    /// Litmus tests, folders of them, or @LISTs
    #[arg(value_name = "TEST", required = true)]
    tests: Vec<PathBuf>,
    /// What runs the tests [default: that of each test's language]
    #[arg(long, value_name = "DEVICE")]
    on: Option<Device>,
    /// What a test may do: a built-in model, or a .cat file [default: that of its language]
    #[arg(long)]
    model: Option<String>,
    /// How often each test runs
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// Run each test for so long instead
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "runs")]
    seconds: Option<Duration>,
    /// Run nothing, and write each test's harness here: standalone C, or PTX
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["runs", "seconds", "cc"])]
    emit: Option<PathBuf>,
    /// Run nothing, and judge what those harnesses printed elsewhere: NAME.log for each NAME.c
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["runs", "seconds", "cc", "emit"])]
    logs: Option<PathBuf>,
    /// The C compiler [default: cc, clang or gcc on PATH]
    #[arg(long, value_name = "PATH")]
    cc: Option<OsString>,
    #[command(flatten)]
    models: Models,
}

/// A harness, and the file that it is for.
type Emitted = (PathBuf, Source);

/// What the working thread fills in, and the main one may have to show at any time.
struct Progress {
    arguments: Run,
    batch: Batch<(Trial, Option<Emitted>)>,
}

impl Progress {
    /// Says whether it has ended.
    fn work(&self, jobs: NonZeroUsize, monitor: &Monitor) -> Result<bool, Diagnostic> {
        let Run { tests, on, model, cc, models, .. } = &self.arguments;
        let runner = Runner::new(models.setup(model.as_deref())?, *on, cc.clone())?;
        let tests = folder::with_stems(inputs::with_endings(tests, &["litmus"])?);
        let is_whole = self.batch.run(&tests, jobs, monitor, |(path, stem)| {
            self.each(&runner, &path.clone()?, stem, monitor)
        })?;
        hardware::tell(runner.warnings().into_iter().map(Diagnostic::new).collect());
        Ok(is_whole && !monitor.is_stopped())
    }

    /// By file: why the model forbids the outcomes that were seen all the same.
    fn reasons(&self, trials: &[Trial]) -> Result<BTreeMap<String, simulate::Why>, Diagnostic> {
        let Run { model, models, .. } = &self.arguments;
        let simulator = Simulator::new(Setup { why: true, ..models.setup(model.as_deref())? })?;
        let files = Vec::from_iter(
            trials.iter().filter(|it| it.is_violation()).map(|it| it.expectation.file.clone()),
        );
        let explain = move |file: String| {
            let simulation =
                simulator.run(&read_test(file.as_ref()).ok()?, None, &Spare::new(0), &false.into());
            Some((file, simulation.ok()??.outcome.why?))
        };
        let explaining = supervise::spawn(move || files.into_iter().filter_map(explain).collect())?;
        Ok(explaining.join().expect("a panic ends the process"))
    }

    fn each(
        &self,
        runner: &Runner,
        path: &Path,
        stem: &str,
        monitor: &Monitor,
    ) -> Result<Option<(Trial, Option<Emitted>)>, Diagnostic> {
        let (Run { runs, seconds, emit, logs, .. }, test) = (&self.arguments, read_test(path)?);
        if let Some(folder) = emit {
            let (trial, source) = runner.emit(&test)?;
            let file = folder.join(format!("{stem}.{}", source.extension));
            return Ok(Some((trial, Some((file, source)))));
        } else if let Some(folder) = logs {
            return Ok(Some((runner.read_log(&test, &folder.join(format!("{stem}.log")))?, None)));
        }
        let amount = seconds.map_or(Amount::Runs(*runs), Amount::Time);
        match runner.run(&test, amount, &|| monitor.is_stopped()) {
            Ok(trial) => Ok((trial.runs > 0).then_some((trial, None))),
            // A limit also ends the compiler, and that failure is not the news to tell.
            Err(_) if monitor.is_stopped() => Ok(None),
            Err(refusal) => Err(refusal),
        }
    }
}

pub fn run(arguments: Run, common: &Common, format: Format) -> Answer {
    let progress = Arc::new(Progress { arguments, batch: Batch::default() });
    let (shared, jobs) = (Arc::clone(&progress), common.jobs());
    let work = move |monitor: &Monitor| Ok((!shared.work(jobs, monitor)?).then(|| monitor.cause()));
    let cut = supervise::task(&mut Watch::start(common)?, work, |cut, _| Some(cut))?;
    let (results, refusals) = progress.batch.take()?;
    let (trials, emitted): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    refusals.iter().for_each(|it| console::note(&report::refusal_text(it)));
    let mut files = None;
    if let Some(folder) = progress.arguments.emit.as_ref().filter(|_| cut.is_none()) {
        files = Some(folder::save(folder, &Vec::from_iter(emitted.into_iter().flatten()))?);
    }
    let reasons =
        if common.reports.are_wanted() { progress.reasons(&trials)? } else { BTreeMap::new() };
    let report = Trials {
        reasons: &reasons,
        trials: &trials,
        refusals: &refusals,
        cut: cut.as_ref(),
        emitted: files.as_deref(),
    };
    common.reports.answer(&report, hardware::status(report.verdict()), format)
}
