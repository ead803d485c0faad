//! How well a search would use many workers.
//!
//! The dealing is that of `--cluster`, and each unit is really run, here, one after another. Only the
//! clock is simulated: a result is handed in when the unit's CPU time and a delay have passed on it.

use crate::sheet::{Sheet, row};
use anyhow::{Result, ensure};
use cluster::{
    Assignment, Checkpoint, Cluster, Digest, Folder, Identity, Scheduler, Terms, UnitName,
};
use explore::journal::{self, Shift, Standing};
use explore::{Monitor, Settings};
use rustix::time::{ClockId, clock_gettime};
use source::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// As the submitting command does, the simulation looks for results so often in a slice.
const LOOKS: u32 = 20;

#[derive(clap::Args)]
pub struct Arguments {
    program: PathBuf,
    #[arg(long, default_value = "1000")]
    workers: NonZeroUsize,
    /// The first slices and the head start, in milliseconds
    #[arg(long, default_value_t = 20)]
    slice: u64,
    /// From the submission of a unit to its start, in milliseconds
    #[arg(long, default_value_t = 4)]
    delay: u64,
    /// Also time an uninterrupted search, to count what the cutting adds
    #[arg(long)]
    baseline: bool,
    #[arg(last = true)]
    flags: Vec<OsString>,
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("it is positive")
}

struct Slice {
    began: Duration,
    length: Duration,
}

impl Shift for Slice {
    fn gone(&self) -> f64 {
        (cpu_time() - self.began).div_duration_f64(self.length)
    }

    fn pieces(&self) -> usize {
        Assignment::PIECES
    }
}

#[derive(Default)]
struct Record {
    now: Duration,
    unit_times: Vec<Duration>,
}

struct Simulation {
    program: Arc<dyn bytecode::Frontend>,
    folder: Folder,
    delay: Duration,
    /// By when they end.
    running: BTreeMap<(Duration, UnitName), (Assignment, Standing)>,
    record: Arc<Mutex<Record>>,
}

fn settings() -> Settings<'static> {
    let mut settings = Settings::new(model::Model::Rc11);
    settings.program.strong_cas = true;
    settings
}

impl Scheduler for Simulation {
    fn submit(&mut self, units: &[UnitName], length: Duration) -> Result<(), Diagnostic> {
        let mut record = self.record.lock().expect("there is one thread");
        for &name in units {
            let slice = Slice { began: cpu_time(), length };
            let unit = self.folder.assignment(name)?.expect("it has just been written");
            let part = (&unit.premises, unit.part.clone());
            let result =
                journal::work(&self.program, &settings(), part, &slice, &Monitor::default());
            let mut result = result.expect("nothing stops it");
            result.spent = cpu_time() - slice.began;
            record.unit_times.push(result.spent);
            self.running.insert((record.now + self.delay + result.spent, name), (unit, result));
        }
        Ok(())
    }

    fn alive(&mut self, _: Duration) -> Option<Result<BTreeSet<UnitName>, Diagnostic>> {
        None
    }

    fn wait(&mut self, slice: Duration) -> bool {
        let mut record = self.record.lock().expect("there is one thread");
        record.now += slice / LOOKS;
        while let Some(ended) = self.running.first_entry().filter(|it| it.key().0 <= record.now) {
            let ((_, name), (unit, result)) = ended.remove_entry();
            self.folder.hand_in(name, &unit, &result).expect("the temporary folder has room");
        }
        true
    }

    fn cancel(&mut self) {
        self.running.clear();
    }
}

pub fn run(arguments: &Arguments, sheet: &mut Sheet) -> Result<()> {
    let (files, flags) = (vec![arguments.program.clone()], arguments.flags.clone());
    let program = llvm::load(&llvm::Request { files, flags, ..llvm::Request::default() })?.program;
    let (model, options) = Default::default();
    let identity = Identity { program: Digest::of(&()), model, options };
    let (place, listener) = (tempfile::tempdir()?, Arc::new(|notice| eprintln!("{notice:?}")));
    let (folder, _lock) = Folder::claim(place.path(), &identity, &())?;
    let (file, every) = (place.path().join("checkpoint"), Duration::from_secs(60));
    let checkpoint = Checkpoint::open(&file, &identity, every, listener.clone())?;

    let [shortest, delay] = [arguments.slice, arguments.delay].map(Duration::from_millis);
    let workers = arguments.workers;
    let terms = Terms { units: workers, head_start: shortest, shortest, longest: Duration::MAX };
    let record = Arc::new(Mutex::new(Record { now: shortest, ..Record::default() }));
    let simulation = Simulation {
        program: program.clone(),
        folder: folder.clone(),
        delay,
        running: BTreeMap::new(),
        record: record.clone(),
    };
    let cluster =
        Cluster::new((checkpoint, identity, folder), terms, Box::new(simulation), listener);
    let timed = |settings: &Settings| {
        let began = cpu_time();
        (explore::check(&program, settings, &Monitor::default()), cpu_time() - began)
    };
    let (outcome, all) = timed(&Settings { keeper: Some(&cluster), ..settings() });
    ensure!(outcome.verdict == graph::Verdict::Ok, "the verdict is {:?}", outcome.verdict);

    let Record { now, unit_times } = &*record.lock().expect("there is one thread");
    let in_units = unit_times.iter().sum::<Duration>();
    let share = |work: Duration| 100.0 * work.div_duration_f64(*now) / workers.get() as f64;
    sheet
        .table("Executions | Units | CPU s in units | CPU s in dealing | Simulated s | Efficiency");
    row!(
        sheet,
        "{} | {} | {:.1} | {:.1} | {:.3} | {:.0}%",
        outcome.counts.complete,
        unit_times.len(),
        in_units.as_secs_f64(),
        (all - in_units).as_secs_f64(),
        now.as_secs_f64(),
        share(in_units)
    );
    if arguments.baseline {
        let (whole, alone) = timed(&settings());
        ensure!(whole.counts == outcome.counts, "an uninterrupted search has {:?}", whole.counts);
        let (seconds, share) = (alone.as_secs_f64(), share(alone));
        sheet.paragraph(format!(
            "Uninterrupted it takes {seconds:.1} s, against which the efficiency is {share:.0}%."
        ));
    }
    Ok(())
}
