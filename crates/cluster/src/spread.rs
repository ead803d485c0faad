//! The submitting command's side of a search on a cluster.
//!
//! A search runs here at first, which is all that most need. If it goes on, what is left is dealt into
//! units. Each result brings the pieces that its job could not finish, and those are dealt in turn. A
//! result is removed only once a checkpoint has it, so the command may be killed at any time.

use crate::folder::Tray;
use crate::ledger::Ledger;
use crate::{Assignment, Checkpoint, Folder, Identity, Listener, Notice, Terms, UnitName, lock};
use explore::Monitor;
use explore::journal::{Keeper, Premises, Shift, Standing, Value};
use graph::Cut;
use source::Diagnostic;
use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime};

/// A search is first cut into so many pieces for each unit.
const FIRST_PIECES: usize = 4;

/// The run ends if each place has lost its unit so often, with no result in between.
const PATIENCE: usize = 5;

/// What runs units.
pub trait Scheduler: Send {
    /// Has each of these run by `weakmem work`. They are of one batch.
    ///
    /// # Errors
    /// Some may not have been taken.
    fn submit(&mut self, units: &[UnitName], slice: Duration) -> Result<(), Diagnostic>;

    /// The units that wait or run, if it is time to ask. It is at first, and after `cancel`.
    fn alive(&mut self, slice: Duration) -> Option<Result<BTreeSet<UnitName>, Diagnostic>>;

    /// Lets some time pass. Says whether any results can come meanwhile.
    fn wait(&mut self, slice: Duration) -> bool;

    /// Ends all jobs. Those that run may yet hand in what they have.
    fn cancel(&mut self);

    /// What to add to the news that its jobs give no results.
    fn advice(&self) -> String {
        String::new()
    }
}

/// The user runs the units, between two runs of the command.
pub struct ByHand;

impl Scheduler for ByHand {
    fn submit(&mut self, _: &[UnitName], _: Duration) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn alive(&mut self, _: Duration) -> Option<Result<BTreeSet<UnitName>, Diagnostic>> {
        None
    }

    fn wait(&mut self, _: Duration) -> bool {
        false
    }

    fn cancel(&mut self) {}
}

/// A keeper that has long searches done elsewhere.
pub struct Cluster {
    checkpoint: Checkpoint,
    identity: Identity,
    folder: Folder,
    terms: Terms,
    scheduler: Mutex<Box<dyn Scheduler>>,
    listener: Listener,
    /// When the present search began.
    began: Mutex<Instant>,
    failure: Mutex<Option<Diagnostic>>,
}

impl Cluster {
    /// `checkpoint` and `folder` are both those of `identity`.
    pub fn new(
        (checkpoint, identity, folder): (Checkpoint, Identity, Folder),
        terms: Terms,
        scheduler: Box<dyn Scheduler>,
        listener: Listener,
    ) -> Self {
        let (scheduler, began) = (Mutex::new(scheduler), Mutex::new(Instant::now()));
        let failure = Mutex::default();
        Self { checkpoint, identity, folder, terms, scheduler, listener, began, failure }
    }

    /// What it saves to.
    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// After a verdict: removes what earlier commands have left.
    pub fn close(&self) {
        lock(&self.scheduler).cancel();
        [Tray::Units, Tray::Results].into_iter().for_each(|tray| self.folder.clear(tray));
    }

    /// Why it has stopped the search, if the fault is the cluster's.
    pub fn failure(&self) -> Option<Diagnostic> {
        lock(&self.failure).clone()
    }
}

impl Shift for Cluster {
    fn gone(&self) -> f64 {
        lock(&self.began).elapsed().div_duration_f64(self.terms.head_start)
    }

    fn pieces(&self) -> usize {
        FIRST_PIECES * self.terms.units.get()
    }
}

impl Keeper for Cluster {
    fn recall(&self, premises: &Premises) -> Option<Standing> {
        *lock(&self.began) = Instant::now();
        self.checkpoint.recall(premises)
    }

    fn keep(&self, premises: &Premises, standing: Standing, monitor: &Monitor) -> Standing {
        if standing.is_over() {
            return self.checkpoint.keep(premises, standing, monitor);
        }
        let scheduler = &mut **lock(&self.scheduler);
        let (ledger, read) = (Ledger::new(standing), BTreeSet::new());
        let mut spread =
            Spread { cluster: self, scheduler, premises, monitor, ledger, read, batch: 0, lost: 0 };
        if let Err(failure) = spread.run() {
            *lock(&self.failure) = Some(failure);
        }
        spread.wind_up()
    }

    fn milestone(&self) -> Option<Value> {
        self.checkpoint.milestone()
    }

    fn pass(&self, milestone: Value, monitor: &Monitor) {
        self.checkpoint.pass(milestone, monitor);
    }
}

/// One search, while it is elsewhere.
struct Spread<'a> {
    cluster: &'a Cluster,
    scheduler: &'a mut dyn Scheduler,
    premises: &'a Premises,
    monitor: &'a Monitor,
    ledger: Ledger,
    /// The results that have been looked at since the last save.
    read: BTreeSet<UnitName>,
    /// The number of the last batch.
    batch: u64,
    /// How many units have been lost since the last result.
    lost: usize,
}

impl Spread<'_> {
    fn run(&mut self) -> Result<(), Diagnostic> {
        let Cluster { checkpoint, terms, listener, .. } = self.cluster;
        let alive = self.scheduler.alive(Duration::ZERO).and_then(Result::ok);
        self.collect()?;
        self.adopt(alive.as_ref())?;
        checkpoint.note(self.premises, self.ledger.standing.clone());
        checkpoint.save()?;
        let mut has_submitted = false;
        while !self.ledger.standing.is_over() && !self.monitor.is_winding_up() {
            let slice = self.ledger.slice(*terms);
            let units = self.hand_out(slice)?;
            if !units.is_empty() {
                match self.scheduler.submit(&units, slice) {
                    Ok(()) => has_submitted = true,
                    // They will be found to be lost.
                    Err(setback) if has_submitted => listener(Notice::Setback(setback)),
                    Err(failure) => {
                        units.into_iter().for_each(|name| self.withdraw(name));
                        return Err(failure);
                    }
                }
            }
            if !self.scheduler.wait(slice) {
                break;
            }
            // A job hands in before it ends, so this order misses no result.
            let alive = self.scheduler.alive(slice);
            self.collect()?;
            match alive {
                Some(Ok(alive)) => self.give_up_on_all_but(&alive)?,
                Some(Err(setback)) => listener(Notice::Setback(setback)),
                None => {}
            }
            if checkpoint.is_due() {
                self.save();
            }
        }
        Ok(())
    }

    /// Ends the jobs, and stops the check unless the search is over.
    fn wind_up(mut self) -> Standing {
        let (folder, is_over) = (&self.cluster.folder, self.ledger.standing.is_over());
        if is_over {
            folder.clear(Tray::Units);
        }
        self.save();
        self.scheduler.cancel();
        if !is_over {
            self.monitor.stop(Cut::Units(self.ledger.count() as u32));
        }
        self.ledger.standing
    }

    fn is_ours(&self, unit: &Assignment) -> bool {
        unit.identity == self.cluster.identity && unit.premises == *self.premises
    }

    /// Takes over the units of an earlier command, but for those that are known to have no job.
    fn adopt(&mut self, alive: Option<&BTreeSet<UnitName>>) -> Result<(), Diagnostic> {
        let folder = &self.cluster.folder;
        for name in folder.list(Tray::Units)? {
            self.batch = self.batch.max(name.batch);
            let unit = folder.unit(name).ok().flatten().filter(|unit| self.is_ours(unit));
            let unit = unit.filter(|_| alive.is_none_or(|alive| alive.contains(&name)));
            if !unit.is_some_and(|unit| self.ledger.adopt(name, unit.part)) {
                folder.remove(Tray::Units, name);
            }
        }
        Ok(())
    }

    /// Takes in the new results.
    fn collect(&mut self) -> Result<(), Diagnostic> {
        let Cluster { folder, listener, .. } = self.cluster;
        for name in folder.list(Tray::Results)? {
            if !self.read.insert(name) {
                continue;
            }
            self.batch = self.batch.max(name.batch);
            match folder.result(name) {
                Ok(Some((unit, result))) if self.is_ours(&unit) => {
                    let counts = result.counts();
                    if self.ledger.absorb(name, &unit.part, result) {
                        self.monitor.count(counts);
                        self.lost = 0;
                    }
                }
                Ok(_) => {}
                Err(setback) => listener(Notice::Setback(setback)),
            }
            self.withdraw(name);
        }
        Ok(())
    }

    fn withdraw(&mut self, name: UnitName) {
        self.ledger.release(name);
        self.cluster.folder.remove(Tray::Units, name);
    }

    fn give_up_on_all_but(&mut self, alive: &BTreeSet<UnitName>) -> Result<(), Diagnostic> {
        let (places, lost) = (self.ledger.count(), self.ledger.find_lost(alive));
        if lost.is_empty() || self.ledger.standing.is_over() {
            return Ok(());
        }
        lost.iter().for_each(|name| self.withdraw(*name));
        self.lost += lost.len();
        if self.lost >= PATIENCE * places {
            return Err(Diagnostic::new(format!(
                "{} jobs in a row have ended with no result{}",
                self.lost,
                self.scheduler.advice()
            )));
        }
        (self.cluster.listener)(Notice::Lost(lost.len()));
        Ok(())
    }

    /// Writes the units that there is room for.
    fn hand_out(&mut self, slice: Duration) -> Result<Vec<UnitName>, Diagnostic> {
        let Cluster { folder, identity, terms, .. } = self.cluster;
        // By the clock, so that no name comes again whose job may still be about.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        self.batch = now.max(self.batch.saturating_add(1));
        let write = |(name, part)| {
            let (identity, premises) = (identity.clone(), self.premises.clone());
            folder.hand_out(name, &Assignment { identity, premises, part, slice }).map(|()| name)
        };
        self.ledger.deal(self.batch, *terms).into_iter().map(write).collect()
    }

    fn save(&mut self) {
        let Cluster { checkpoint, folder, .. } = self.cluster;
        self.ledger.standing.tidy();
        checkpoint.note(self.premises, self.ledger.standing.clone());
        if checkpoint.try_to_save() {
            let read = std::mem::take(&mut self.read);
            read.into_iter().for_each(|name| folder.remove(Tray::Results, name));
        }
    }
}
