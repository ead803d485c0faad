//! `weakmem protocol`: a cache-coherence protocol in Murphi, against a memory model.

use crate::Answer;
use crate::console::{self, Format, Status};
use crate::watch::Watch;
use clap::{Args, ValueEnum};
use protocol::{Fault, Model, Outcome, Protocol, Settings, Verdict, Watcher, Witness};
use report::protocol::Checked;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use weakmem::command::options::Common;
use weakmem::command::{files, supervise};
use weakmem::{Census, FileKind, Monitor, simulator};

pub const EXIT_STATUS: &str = "\
Exit status:
  0  ok: the protocol provides the model to every program of its cores and addresses
  1  violation: a run breaks the model or one of the protocol's own properties, or deadlocks
  2  bad input, or something unsupported
  3  inconclusive: a limit cut the search, or no run reaches some mark";

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Provided {
    Sc,
    Tso,
}

#[derive(Debug, Args)]
pub struct Coherence {
    /// The protocol in Murphi, with calls of mark_load, mark_store, mark_commit and mark_fence
    #[arg(value_name = "FILE.m")]
    file: PathBuf,
    /// What the protocol should provide
    #[arg(long)]
    model: Provided,
    /// Give one of the protocol's constants another value; NAME alone makes it true
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Save the litmus test of a violation
    #[arg(long, value_name = "FILE")]
    litmus: Option<PathBuf>,
    /// Use no symmetry, and search for the patterns even where a cheaper proof exists
    #[arg(long)]
    no_reductions: bool,
    /// The model checker [default: rumur on PATH]
    #[arg(long, value_name = "PATH")]
    rumur: Option<OsString>,
    /// The C compiler for Rumur's verifier [default: cc on PATH]
    #[arg(long, value_name = "PATH")]
    cc: Option<OsString>,
}

struct Progress<'a>(&'a Monitor);

impl Watcher for Progress<'_> {
    fn is_stopped(&self) -> bool {
        self.0.is_stopped()
    }

    fn has_found(&self, states: u64) {
        self.0.set_census(Census { states, growth: None, reductions: Vec::new() });
    }
}

pub fn run(arguments: Coherence, common: &Common, format: Format) -> Answer {
    if let Some(path) = &arguments.litmus {
        files::guard(path, "--litmus", "X86")
            .or_else(|_| files::guard(path, "--litmus", "RISCV"))?;
    }
    let file = arguments.file.to_string_lossy();
    let defines = arguments.defines.iter().map(|it| it.split_once('=').unwrap_or((it, "true")));
    let defines = Vec::from_iter(defines.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let text = simulator::read(FileKind::Murphi, &arguments.file)?;
    let mut watch = Watch::start(common)?;
    // The checks of its class follow calls and aliases by recursion.
    let protocol = weakmem::with_large_stack(|| Protocol::parse(&file, &text, &defines))?;
    let scope = protocol.scope();
    if let Some(line) = scope.asymmetry.filter(|_| !arguments.no_reductions) {
        console::note(&report::warning_text(&format!(
            "{file}:{line}: this may tell the values of a scalarset apart, so the search uses no \
             symmetry, and takes longer"
        )));
    }
    let model = match arguments.model {
        Provided::Sc => Model::Sc,
        Provided::Tso => Model::Tso,
    };
    let settings = Settings {
        model,
        jobs: common.jobs(),
        memory: watch.memory_limit(),
        uses_reductions: !arguments.no_reductions,
        rumur: arguments.rumur,
        compiler: arguments.cc,
    };
    let work = move |monitor: &Monitor| {
        Ok((protocol::check(&protocol, &settings, &Progress(monitor))?, monitor.cause()))
    };
    let (outcome, stop) = supervise::task(&mut watch, work, |cut, _| {
        (Outcome { verdict: Verdict::Cut(protocol::Cut::Stopped), searches: Vec::new() }, cut)
    })?;
    let status = match &outcome.verdict {
        Verdict::Ok => Status::Ok,
        Verdict::Violation(witness) => {
            arguments.litmus.iter().for_each(|path| save_test(path, witness));
            Status::Violation
        }
        Verdict::Unreached(_) | Verdict::Cut(_) => Status::Inconclusive,
    };
    let report = Checked { file: &file, model, scope: &scope, outcome: &outcome, stop: &stop };
    common.reports.answer(&report, status, format)
}

/// The verdict stands even if this fails.
fn save_test(path: &Path, witness: &Witness) {
    let trouble = match &witness.fault {
        Fault::Forbidden(it) => files::save(path, |out| out.write_all(it.litmus.as_bytes()))
            .err()
            .map(|it| it.to_string()),
        _ => Some("this violation has no litmus test, so none is saved".to_owned()),
    };
    trouble.iter().for_each(|it| console::note(&report::warning_text(it)));
}
