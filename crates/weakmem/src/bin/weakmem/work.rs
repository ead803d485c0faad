//! `weakmem work`: one unit of a search that `--cluster` has dealt.

use crate::Answer;
use crate::console::{self, Format, Status};
use crate::watch::Watch;
use clap::Args;
use cluster::{Assignment, Folder};
use explore::journal::{self, Shift, Standing};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use weakmem::command::options::Common;
use weakmem::command::plan::{self, Plan, Question};
use weakmem::command::supervise;
use weakmem::{Diagnostic, Monitor, Settings};

pub const EXIT_STATUS: &str = "\
Exit status:
  0  a result is handed in, whatever it says; or the unit needs none any more
  2  bad input
  3  a limit or a signal came before there was a result";

#[derive(Debug, Args)]
pub struct Work {
    /// A file in `units`, in the folder of a run with --cluster
    #[arg(value_name = "UNIT")]
    unit: PathBuf,
}

/// What has become of a unit.
enum Fate {
    HandedIn(Box<Standing>),
    NotNeeded,
    Cut,
}

struct Slice {
    began: Instant,
    length: Duration,
}

impl Shift for Slice {
    fn gone(&self) -> f64 {
        self.began.elapsed().div_duration_f64(self.length)
    }

    fn pieces(&self) -> usize {
        Assignment::PIECES
    }
}

pub fn run(work: Work, common: &Common, format: Format) -> Answer {
    let (mut watch, jobs) = (Watch::start(common)?.quiet(), common.jobs());
    let fate = supervise::task(&mut watch, move |it| work.run(jobs, it), |_, _| Fate::Cut)?;
    let (name, status, counts) = match fate {
        Fate::HandedIn(result) => ("handed-in", Status::Ok, result.counts()),
        Fate::NotNeeded => ("not-needed", Status::Ok, Default::default()),
        Fate::Cut => {
            console::note(&report::warning_text("the unit was stopped before it had a result"));
            ("cut", Status::Inconclusive, Default::default())
        }
    };
    // A cluster's log has the output of every job, so there is none in text.
    let json = serde_json::json!({ "unit": name, "executions": counts.complete, "blocked": counts.blocked });
    Ok((if format == Format::Json { format!("{json:#}\n") } else { String::new() }, status))
}

impl Work {
    fn run(&self, jobs: NonZeroUsize, monitor: &Monitor) -> Result<Fate, Diagnostic> {
        let refusal = |message: &str| Diagnostic::at(self.unit.display().to_string(), 0, message);
        let (folder, name) = Folder::around(&self.unit)?;
        let Some(assignment) = folder.assignment(name)? else { return Ok(Fate::NotNeeded) };
        let (identity, plan) = folder.plan::<Plan>()?;
        if identity != assignment.identity {
            return Err(refusal("this unit is of another check than its folder's plan"));
        }
        // Only a cat file needs that folder, and says so if it is not found.
        let _ = std::env::set_current_dir(&plan.folder);
        let model = plan.model.load("rc11")?;
        if plan::axioms((&plan.model, &model)) != identity.model {
            return Err(refusal("the model's files have changed since this unit was made"));
        }
        let mut settings = Settings::new(model.nearest());
        (settings.refinement, settings.leaks, settings.jobs) =
            (model.refinement(), plan.leaks, jobs);
        let part = (&assignment.premises, assignment.part.clone());
        let slice = || Slice { began: Instant::now(), length: assignment.slice };
        let result = match plan.question {
            Question::Check(compiled) => {
                journal::work(&compiled.link()?.program, &settings, part, &slice(), monitor)
            }
            Question::Linearize(question) => {
                question.link()?.1.work(&settings, part, &slice(), monitor)
            }
        };
        match result {
            Some(result) => {
                folder.hand_in(name, &assignment, &result)?;
                Ok(Fate::HandedIn(Box::new(result)))
            }
            None if monitor.is_stopped() => Ok(Fate::Cut),
            None => Err(refusal("this unit does not fit the search of its program")),
        }
    }
}
