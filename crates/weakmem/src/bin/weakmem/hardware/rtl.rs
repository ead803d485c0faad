//! `weakmem rtl`: tests on a processor's Verilog, and their report.

use super::arguments::Models;
use crate::console::{self, Format};
use crate::watch::Watch;
use crate::{Answer, inputs};
use clap::Args;
use report::hardware::rtl::Trials;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use weakmem::command::batch::Batch;
use weakmem::command::options::Common;
use weakmem::command::{files, supervise};
use weakmem::hardware::Loader;
use weakmem::hardware::rtl::{self, Design, Settings, Tools, Trial};
use weakmem::{Diagnostic, Monitor};

pub const EXIT_STATUS: &str = "\
Exit status:
  0  ok: no run has a forbidden outcome or breaks an axiom
  1  violation: one does, and is shown
  2  bad input, or something unsupported
  3  inconclusive: a limit or the default depth cut the search, no run finishes, or a stage never happens";

const DEFAULT_DEPTH: u32 = 20;

#[derive(Debug, Args)]
pub struct Rtl {
    /// The design's files, its reset, how a test is loaded, and the signals of its µspec stages
    #[arg(value_name = "DESIGN.toml")]
    design: PathBuf,
    /// .test files, litmus tests, folders of them, or @LISTs
    #[arg(value_name = "TEST", required = true)]
    tests: Vec<PathBuf>,
    /// What a litmus test may do: a built-in model, or a .cat file [default: that of its architecture]
    #[arg(long)]
    model: Option<String>,
    /// Where there is no proof, accept a check of the runs that finish within N cycles after reset
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=Design::MOST_CYCLES.into()))]
    depth: Option<u32>,
    /// Look for no proof, and only check up to the depth
    #[arg(long)]
    no_induction: bool,
    /// Where to save the waveform of the run that is shown
    #[arg(long, value_name = "FILE", default_value = "weakmem.vcd")]
    vcd: PathBuf,
    /// Define a macro for the Verilog
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// The program that reads the Verilog [default: yosys on PATH]
    #[arg(long, value_name = "PATH")]
    yosys: Option<OsString>,
    #[command(flatten)]
    models: Models,
}

/// What the working thread fills in, and the main one may have to show at any time.
struct Progress {
    arguments: Rtl,
    design: OnceLock<Design>,
    batch: Batch<Trial>,
}

impl Progress {
    fn chosen_depth(&self) -> Option<u32> {
        self.arguments.depth.or_else(|| self.design.get()?.depth())
    }

    /// Says whether it has ended.
    fn work(&self, jobs: NonZeroUsize, monitor: &Monitor) -> Result<bool, Diagnostic> {
        let (arguments, stop) = (&self.arguments, &|| monitor.is_stopped());
        files::guard(&arguments.vcd, "--vcd", "$")?;
        super::check_order(
            &arguments.design,
            "DESIGN.toml",
            &["test", "litmus", "uarch", "v", "sv"],
        )?;
        let tests = inputs::with_endings(&arguments.tests, &["test", "litmus"])?;
        let loader = Loader::new(arguments.models.setup(arguments.model.as_deref())?)?;
        let tools = Tools { yosys: arguments.yosys.clone(), defines: arguments.defines.clone() };
        let design =
            rtl::design(&arguments.design, &tools).map(|it| self.design.get_or_init(|| it))?;
        design.doubts().for_each(|it| console::note(&report::warning_text(&it)));
        let depth = self.chosen_depth().unwrap_or(DEFAULT_DEPTH);
        let settings = Settings { depth, tries_induction: !arguments.no_induction };
        let is_whole = self.batch.run(&tests, jobs, monitor, |path| {
            rtl::try_on(loader.read(&path.clone()?, &design.uarch, stop)?, design, settings, stop)
        });
        super::tell(loader.doubts());
        is_whole
    }
}

pub fn run(arguments: Rtl, common: &Common, format: Format) -> Answer {
    let progress =
        Arc::new(Progress { arguments, design: OnceLock::new(), batch: Batch::default() });
    let (shared, jobs) = (Arc::clone(&progress), common.jobs());
    let work = move |monitor: &Monitor| Ok((!shared.work(jobs, monitor)?).then(|| monitor.cause()));
    let cut = supervise::task(&mut Watch::start(common)?, work, |cut, _| Some(cut))?;
    let (trials, refusals) = progress.batch.take()?;
    let mut report = Trials {
        design: progress.design.get(),
        trials: &trials,
        refusals: &refusals,
        cut: cut.as_ref(),
        is_depth_chosen: progress.chosen_depth().is_some(),
        waveform: None,
    };
    refusals.iter().for_each(|it| console::note(&report::refusal_text(it)));
    report.waveform = save_waveform(&progress.arguments.vcd, &report);
    common.reports.answer(&report, super::status(report.verdict()), format)
}

/// The verdict stands even if this fails.
fn save_waveform(path: &Path, report: &Trials) -> Option<String> {
    let (_, witness) = report.shown()?;
    let saved = files::save(path, |out| witness.write_waveform(out));
    saved.inspect_err(|error| console::note(&report::warning_text(&error.to_string()))).ok()?;
    Some(path.to_string_lossy().into_owned())
}
