//! `weakmem prove`: one finite-state program, and its report.

use crate::Answer;
use crate::console::{self, Format, Status};
use crate::watch::Watch;
use clap::{Args, ValueEnum};
use report::proof::Proving;
use std::ffi::OsString;
use std::path::PathBuf;
use weakmem::command::options::Common;
use weakmem::command::{files, supervise};
use weakmem::proof::{self, Direction, Model, Outcome, Program, Reductions, Settings, Verdict};
use weakmem::{Diagnostic, Monitor, Request};

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
pub enum Machine {
    /// x86, with store buffers of any size
    #[default]
    Tso,
    /// Sequential consistency
    Sc,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Search {
    /// From the initial states. It need not end
    Forward,
    /// From the forbidden states
    Backward,
}

#[derive(Debug, Args)]
pub struct Prove {
    /// The program: RMM (.rmm), or finite-state C
    file: PathBuf,
    /// The memory model
    #[arg(long, value_enum, default_value_t)]
    model: Machine,
    /// If the program is safe, save a proof of that
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// Search nothing, but check a saved proof against the program
    #[arg(long, value_name = "FILE", conflicts_with_all = ["certificate", "only", "no_reductions"])]
    check_certificate: Option<PathBuf>,
    /// Run only one of the two searches
    #[arg(long, value_enum, value_name = "SEARCH")]
    only: Option<Search>,
    /// Use no symmetry, partial order or invariant. The answer is the same
    #[arg(long)]
    no_reductions: bool,
    /// The C compiler [default: a clang on PATH]
    #[arg(long, value_name = "PATH")]
    clang: Option<OsString>,
    /// Passed to the compiler, as in: -- -DN=3 -Iinclude
    #[arg(last = true, value_name = "COMPILER FLAGS")]
    flags: Vec<OsString>,
}

pub fn settings(machine: Machine, common: &Common) -> Settings {
    let mut settings = Settings::new(match machine {
        Machine::Tso => Model::Tso,
        Machine::Sc => Model::Sc,
    });
    settings.jobs = common.jobs();
    settings.room = common.memory.map_or(settings.room, |it| it as usize / 4);
    settings
}

impl Prove {
    fn request(&self) -> Request {
        Request {
            files: vec![self.file.clone()],
            flags: self.flags.clone(),
            compiler: self.clang.clone(),
            ..Request::default()
        }
    }

    fn load(&self) -> Result<Box<dyn Program>, Diagnostic> {
        let refuse =
            |message: &str| Err(Diagnostic::at(self.file.display().to_string(), 0, message));
        match self.file.extension().and_then(|it| it.to_str()) {
            Some("rmm") if self.flags.is_empty() => Ok(Box::new(proof::Rmm::load(&self.file)?)),
            Some("rmm") => refuse("flags for the compiler are only for a program in C"),
            Some("c" | "i" | "ll") => {
                let loaded = weakmem::load(&self.request())?;
                console::note(&loaded.warnings);
                Ok(Box::new(proof::C::new(loaded.program)))
            }
            _ => refuse("`prove` takes RMM (.rmm) or C (.c)"),
        }
    }

    /// Gives also what it has done with a certificate.
    fn work(
        &self,
        settings: &Settings,
        monitor: &Monitor,
    ) -> Result<(Outcome, Option<String>), Diagnostic> {
        let program = &mut *self.load()?;
        if let Some(path) = &self.check_certificate {
            let outcome = proof::check_certificate(program, settings.model, path)?;
            return Ok((outcome, Some(format!("{} holds", path.display()))));
        }
        let outcome = proof::prove(program, settings, monitor)?;
        let (Verdict::Safe(Some(certificate)), Some(path)) = (&outcome.verdict, &self.certificate)
        else {
            return Ok((outcome, None));
        };
        files::save(path, |file| Ok(serde_json::to_writer(file, certificate)?))?;
        Ok((outcome, Some(format!("checked, and saved as {}", path.display()))))
    }
}

pub fn run(prove: Prove, common: &Common, format: Format) -> Answer {
    let mut settings = settings(prove.model, common);
    settings.certifies = prove.certificate.is_some();
    settings.reductions = if prove.no_reductions { Reductions::NONE } else { Reductions::ALL };
    settings.only = prove.only.map(|it| match it {
        Search::Forward => Direction::Forward,
        Search::Backward => Direction::Backward,
    });
    if prove.certificate.as_ref().is_some_and(|it| files::are_same(it, &prove.file)) {
        return Err(Diagnostic::new("the certificate would overwrite the program"));
    }
    common.reports.compiles(&prove.request());
    let model = settings.model;
    let (outcome, note) = supervise::task(
        &mut Watch::start(common)?,
        move |monitor| prove.work(&settings, monitor),
        |cut, monitor| (Outcome::cut(cut, monitor), None),
    )?;
    let report = Proving { outcome: &outcome, model, note };
    let status = match outcome.verdict {
        Verdict::Safe(_) => Status::Ok,
        Verdict::Unsafe(_) => Status::Violation,
        Verdict::Inconclusive(_) => Status::Inconclusive,
    };
    common.reports.answer(&report, status, format)
}
