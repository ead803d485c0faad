//! The shared folder, through which the submitting command and its jobs speak.
//!
//! The submitting command writes the plan and the units, and removes what it is done with. A job reads
//! the plan and one unit, and writes one result. Nothing else passes between them.

use crate::stored::{self, Kind};
use crate::{Identity, about};
use explore::journal::{Premises, Standing};
use rustix::fs::{FlockOperation, flock};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use source::Diagnostic;
use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

const PLAN: &str = "weakmem.plan";
const LOCK: &str = "weakmem.lock";

/// A unit's place among those that were dealt together. Later batches have higher numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct UnitName {
    pub batch: u64,
    pub index: usize,
}

impl UnitName {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (batch, index) = text.split_once('-')?;
        Some(Self { batch: batch.parse().ok()?, index: index.parse().ok()? })
    }
}

impl fmt::Display for UnitName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.batch, self.index)
    }
}

/// A part of a search, for one job.
#[derive(Clone, Serialize, Deserialize)]
pub struct Assignment {
    /// Which check.
    pub identity: Identity,
    /// Which search of it.
    pub premises: Premises,
    /// The work.
    pub part: Standing,
    /// When to stop, and hand in what is left.
    pub slice: Duration,
}

impl Assignment {
    /// Into how many pieces a job cuts what it cannot finish.
    pub const PIECES: usize = 64;
}

/// The two kinds of file that there is one of for each unit.
#[derive(Clone, Copy)]
pub(crate) enum Tray {
    Units,
    Results,
}

impl Tray {
    /// Its folder, and the ending of its files.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Tray::Units => ("units", "unit"),
            Tray::Results => ("results", "result"),
        }
    }
}

/// The folder of one check.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// Makes the folder and writes the plan, which is all that a job needs besides its unit. No other
    /// command can do so while the returned file is open.
    ///
    /// # Errors
    /// The folder is another check's or in use, or cannot be written.
    pub fn claim(
        path: &Path,
        identity: &Identity,
        plan: &impl Serialize,
    ) -> Result<(Self, File), Diagnostic> {
        let unusable = |error| about(path, format!("cannot use this folder: {error}"));
        fs::create_dir_all(path).map_err(unusable)?;
        let folder = Self(path.canonicalize().map_err(unusable)?);
        let lock = File::options().append(true).create(true).open(path.join(LOCK));
        let lock = lock.map_err(unusable)?;
        // Where the file system has no locks, two commands only repeat each other's work.
        if flock(&lock, FlockOperation::NonBlockingLockExclusive) == Err(rustix::io::Errno::AGAIN) {
            return Err(about(path, "another command is using this folder"));
        }
        let plan_file = path.join(PLAN);
        if let Some((owner, serde::de::IgnoredAny)) = stored::read(&plan_file, Kind::Plan)? {
            Identity::admit(&owner, identity, path).map_err(|error| Diagnostic {
                message: format!("{}. To start afresh, remove it or name another", error.message),
                ..error
            })?;
        }
        for tray in [Tray::Units, Tray::Results] {
            fs::create_dir_all(folder.tray(tray)).map_err(unusable)?;
        }
        stored::remove_drafts(&plan_file);
        stored::write(&plan_file, Kind::Plan, &(identity, plan))?;
        Ok((folder, lock))
    }

    /// The folder that holds a unit's file, and the unit's name.
    ///
    /// # Errors
    /// That is not the path of a unit.
    pub fn around(unit: &Path) -> Result<(Self, UnitName), Diagnostic> {
        let found = || {
            let tray = std::path::absolute(unit).ok()?.parent()?.canonicalize().ok()?;
            let folder = Self(tray.parent()?.to_owned());
            let name = name_of(unit, Tray::Units)?;
            (tray == folder.tray(Tray::Units)).then_some((folder, name))
        };
        let message = "this is no unit: name a file in `units`, in the folder of a --cluster run";
        found().ok_or_else(|| about(unit, message))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// What [`Self::claim`] has written.
    ///
    /// # Errors
    /// It is missing or damaged.
    pub fn plan<T: DeserializeOwned>(&self) -> Result<(Identity, T), Diagnostic> {
        let file = self.0.join(PLAN);
        stored::read(&file, Kind::Plan)?.ok_or_else(|| about(&file, "no such file"))
    }

    /// `None` if the unit is done, or has been withdrawn.
    ///
    /// # Errors
    /// Its file is damaged.
    pub fn assignment(&self, name: UnitName) -> Result<Option<Assignment>, Diagnostic> {
        if self.file(Tray::Results, name).exists() {
            return Ok(None);
        }
        self.unit(name)
    }

    /// Writes what a unit has come to, unless it has been withdrawn meanwhile.
    ///
    /// # Errors
    /// The file cannot be written.
    pub fn hand_in(
        &self,
        name: UnitName,
        assignment: &Assignment,
        result: &Standing,
    ) -> Result<(), Diagnostic> {
        if !self.file(Tray::Units, name).exists() {
            return Ok(());
        }
        // Archives and git drop an empty folder. If it cannot be made, writing tells why.
        let _ = fs::create_dir(self.tray(Tray::Results));
        stored::write(&self.file(Tray::Results, name), Kind::Result, &(assignment, result))
    }

    pub(crate) fn unit(&self, name: UnitName) -> Result<Option<Assignment>, Diagnostic> {
        stored::read(&self.file(Tray::Units, name), Kind::Unit)
    }

    pub(crate) fn result(
        &self,
        name: UnitName,
    ) -> Result<Option<(Assignment, Standing)>, Diagnostic> {
        stored::read(&self.file(Tray::Results, name), Kind::Result)
    }

    pub(crate) fn hand_out(&self, name: UnitName, unit: &Assignment) -> Result<(), Diagnostic> {
        stored::write(&self.file(Tray::Units, name), Kind::Unit, unit)
    }

    pub(crate) fn tray(&self, tray: Tray) -> PathBuf {
        self.0.join(tray.names().0)
    }

    fn file(&self, tray: Tray, name: UnitName) -> PathBuf {
        self.tray(tray).join(format!("{name}.{}", tray.names().1))
    }

    /// Earlier batches first, so each result comes after the one that its unit was cut from.
    pub(crate) fn list(&self, tray: Tray) -> Result<Vec<UnitName>, Diagnostic> {
        let path = self.tray(tray);
        let entries =
            fs::read_dir(&path).map_err(|it| about(&path, format!("cannot list it: {it}")))?;
        let mut names =
            Vec::from_iter(entries.flatten().filter_map(|it| name_of(&it.path(), tray)));
        names.sort_unstable();
        Ok(names)
    }

    pub(crate) fn clear(&self, tray: Tray) {
        self.list(tray).into_iter().flatten().for_each(|name| self.remove(tray, name));
    }

    /// A file that stays is only looked at again.
    pub(crate) fn remove(&self, tray: Tray, name: UnitName) {
        let _ = fs::remove_file(self.file(tray, name));
    }
}

fn name_of(file: &Path, tray: Tray) -> Option<UnitName> {
    let stem = file.file_stem()?.to_str()?;
    let name = UnitName::parse(stem).filter(|name| name.to_string() == stem)?;
    (file.extension()? == tray.names().1).then_some(name)
}
