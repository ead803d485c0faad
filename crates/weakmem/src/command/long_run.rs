//! The options for checkpoints and clusters, and the keeper that they ask for.

use super::console;
use super::options::{self, ModelChoice};
use super::plan::{Plan, Question};
use crate::{AnyModel, Checker, Diagnostic, Outcome, Settings, Verdict};
use clap::{ArgGroup, Args, ValueEnum};
use cluster::{
    ByHand, Checkpoint, Cluster, Digest, Folder, Listener, Notice, Scheduler, Slurm, Terms,
};
use explore::journal::Keeper;
use std::ffi::OsString;
use std::fs::File;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// A shorter job is not worth Slurm's time.
const SHORTEST_SLICE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Runner {
    /// Submit them as job arrays, and wait
    Slurm,
    /// Write them and exit: run each with `weakmem work`, and then this command again
    Manual,
}

/// How a search outlives its process.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Long runs", group(ArgGroup::new("kept").multiple(true)))]
pub struct LongRun {
    /// Save the remaining work in this file, at intervals and when the run is stopped. If the file
    /// is there, go on from it
    #[arg(long, value_name = "FILE", group = "kept")]
    checkpoint: Option<PathBuf>,
    /// How often to save
    #[arg(long, value_name = "SECONDS", value_parser = options::seconds, default_value = "60", requires = "kept")]
    checkpoint_every: Duration,
    /// Cut a long search into units of work, for many machines
    #[arg(long, value_enum, value_name = "HOW", group = "kept")]
    cluster: Option<Runner>,
    /// The folder that those machines share [default: a new one for each check, in weakmem-cluster]
    #[arg(long, value_name = "FOLDER", requires = "cluster")]
    cluster_folder: Option<PathBuf>,
    /// The most units that wait or run at once
    #[arg(long, value_name = "N", value_parser = units, default_value = "100", requires = "cluster")]
    units: NonZeroUsize,
    /// A unit runs for at most this long, and then splits what is left
    #[arg(long, value_name = "SECONDS", value_parser = slice, default_value = "600", requires = "cluster")]
    slice: Duration,
    /// One more option for sbatch, as in: --sbatch=--partition=long
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, requires = "cluster")]
    sbatch: Vec<OsString>,
}

/// The keeper of one check, if it has one.
pub enum Keeping {
    Nothing,
    Checkpoint(Box<Checkpoint>),
    /// With the lock on its folder.
    Cluster(Box<Cluster>, File),
}

impl LongRun {
    /// The option that asks for a keeper, if one does.
    pub fn option(&self) -> Option<&'static str> {
        self.cluster.map(|_| "--cluster").or(self.checkpoint.as_ref().map(|_| "--checkpoint"))
    }

    /// Refuses a search that cannot be cut into units.
    pub fn allow(&self, model: &AnyModel, settings: &Settings<'_>) -> Result<(), Diagnostic> {
        let Some(option) = self.option() else { return Ok(()) };
        let message = if let Some(bound) = settings.bound {
            format!("{option} is not supported with --{}", bound.name())
        } else if settings.samples.is_some() {
            format!("{option} is not supported with --sample: run it with several values of --seed")
        } else if self.cluster.is_some() && matches!(model.checker, Checker::General(_)) {
            format!(
                "{option} is not supported under `{}`, which needs the general checker: use rc11, \
                 ra, sc, tso, or a cat file that adds axioms to one of them",
                model.name
            )
        } else if self.cluster == Some(Runner::Manual) && !self.sbatch.is_empty() {
            "--sbatch needs --cluster slurm".to_owned()
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(message))
    }

    /// Opens or makes the files. `settings` are those that the options give.
    pub fn open(
        &self,
        question: Question,
        (choice, model): (&ModelChoice, &AnyModel),
        settings: &Settings<'_>,
    ) -> Result<Keeping, Diagnostic> {
        if self.option().is_none() {
            return Ok(Keeping::Nothing);
        }
        let (identity, listener) =
            (question.identity((choice, model), settings), Arc::new(tell) as Listener);
        let open = |path: &Path| {
            let found = Checkpoint::open(path, &identity, self.checkpoint_every, listener.clone())?;
            if found.is_resumed() {
                console::note(&report::note_text(&format!("going on from {}", path.display())));
            }
            Ok::<_, Diagnostic>(found)
        };
        let named = self.checkpoint.as_deref().map(open).transpose()?;
        let Some(runner) = self.cluster else {
            return Ok(named.map_or(Keeping::Nothing, |it| Keeping::Checkpoint(Box::new(it))));
        };
        let lost = |what, error| Diagnostic::new(format!("cannot find {what}: {error}"));
        let folder = std::env::current_dir().map_err(|it| lost("the current folder", it))?.into();
        let plan = Plan { folder, model: choice.clone(), leaks: settings.leaks, question };
        let usual = || Path::new("weakmem-cluster").join(Digest::of(&identity).short());
        let path = self.cluster_folder.clone().unwrap_or_else(usual);
        let (folder, lock) = Folder::claim(&path, &identity, &plan)?;
        let checkpoint = named.map_or_else(|| open(&path.join("weakmem.checkpoint")), Ok)?;
        let (units, longest, head_start) = (self.units, self.slice, self.slice.min(SHORTEST_SLICE));
        let (scheduler, shortest): (Box<dyn Scheduler>, _) = match runner {
            Runner::Slurm => {
                let program = std::env::current_exe().map_err(|it| lost("this program", it))?;
                let slurm =
                    Slurm::new(folder.clone(), program, self.sbatch.clone(), listener.clone())?;
                (Box::new(slurm), head_start)
            }
            // Each round takes the user a step.
            Runner::Manual => (Box::new(ByHand), longest),
        };
        let terms = Terms { units, head_start, shortest, longest };
        let cluster = Cluster::new((checkpoint, identity, folder), terms, scheduler, listener);
        Ok(Keeping::Cluster(Box::new(cluster), lock))
    }
}

impl Keeping {
    /// Runs a check with the keeper, and saves where that has ended.
    pub fn run(
        &self,
        settings: &Settings<'_>,
        check: impl FnOnce(&Settings<'_>) -> Result<Outcome, Diagnostic>,
    ) -> Result<Outcome, Diagnostic> {
        let (keeper, checkpoint): (&dyn Keeper, _) = match self {
            Keeping::Nothing => return check(settings),
            Keeping::Checkpoint(checkpoint) => (&**checkpoint, &**checkpoint),
            Keeping::Cluster(cluster, _) => (&**cluster, cluster.checkpoint()),
        };
        let outcome = check(&Settings { keeper: Some(keeper), ..settings.clone() })?;
        let is_saved = checkpoint.try_to_save();
        let is_stopped = matches!(&outcome.verdict, Verdict::Inconclusive(cut) if cut.is_stop());
        if let Keeping::Cluster(cluster, _) = self {
            match cluster.failure() {
                Some(failure) if is_stopped => return Err(failure),
                _ if is_saved && !is_stopped => cluster.close(),
                _ => {}
            }
        }
        if is_saved && is_stopped {
            let path = checkpoint.path().display();
            let note = format!("saved in {path}: the same command goes on from there");
            console::note(&report::note_text(&note));
        }
        Ok(outcome)
    }
}

fn tell(notice: Notice) {
    console::note(&report::warning_text(&match notice {
        Notice::Unsaved(error) => format!("{error}; it keeps what it had, and the run goes on"),
        Notice::Lost(1) => "a job has ended with no result; its work is dealt again".to_owned(),
        Notice::Lost(count) => {
            format!("{count} jobs have ended with no result; their work is dealt again")
        }
        Notice::Stalled(reason) => format!(
            "Slurm does not start the jobs, for the reason {reason}: see to that, or stop this \
             command and run it with another --slice or --sbatch"
        ),
        Notice::OtherRelease(release) => format!(
            "the checkpoint was begun by weakmem {release}, whose work is taken on trust; if a \
             wrong ok has been mended since, start afresh"
        ),
        Notice::Setback(error) => format!("{error}; this will be tried again"),
    }));
}

fn units(text: &str) -> Result<NonZeroUsize, String> {
    /// Ten times the jobs that Slurm holds by default.
    const MOST: usize = 100_000;
    let units = text.parse::<NonZeroUsize>().ok().filter(|units| units.get() <= MOST);
    units.ok_or_else(|| format!("expected a number from 1 to {MOST}"))
}

fn slice(text: &str) -> Result<Duration, &'static str> {
    let allowed = Duration::from_millis(1)..=Duration::from_secs(1_000_000);
    let slice = options::seconds(text).ok().filter(|slice| allowed.contains(slice));
    slice.ok_or("expected a number of seconds from 0.001 to 1000000")
}
