//! Where each search of one check stands, in a file that is rewritten now and then.

use crate::stored::{self, Digest, Kind};
use crate::{Listener, Notice, about, lock};
use explore::Monitor;
use explore::journal::{Keeper, Premises, Shift, Standing, Value};
use serde::{Deserialize, Serialize};
use source::Diagnostic;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// However short the interval, saving takes no more than one part in so many of the time.
const SAVING: u32 = 4;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// All that decides what a check explores.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// Of the compiled program, so that it covers headers, flags and the compiler.
    pub program: Digest,
    /// The model's axioms, in words.
    pub model: String,
    /// The command, and those of its options that matter.
    pub options: String,
}

impl Identity {
    /// Refuses a file that `self` has written, unless it is of the present check.
    pub(crate) fn admit(&self, present: &Identity, path: &Path) -> Result<(), Diagnostic> {
        let difference = if self.options != present.options {
            format!("`{}`, and this is `{}`", self.options, present.options)
        } else if self.model != present.model {
            format!("the model {}, and this is {}", self.model, present.model)
        } else if self.program != present.program {
            "another program: a source, a header, a flag, the compiler or the folder differs".into()
        } else {
            return Ok(());
        };
        Err(about(path, format!("it was saved for {difference}")))
    }
}

#[derive(Serialize, Deserialize)]
struct Contents {
    identity: Identity,
    /// The version of weakmem that made it.
    release: String,
    milestone: Option<Value>,
    /// Those since the milestone.
    searches: Vec<(Premises, Standing)>,
}

/// A keeper that saves to a file.
pub struct Checkpoint {
    path: PathBuf,
    every: Duration,
    listener: Listener,
    is_resumed: bool,
    contents: Mutex<Contents>,
    opened: Instant,
    /// When the next save is due, in microseconds since then.
    due: AtomicU64,
    /// Why the last save has failed, if it has.
    failure: Mutex<Option<Diagnostic>>,
}

impl Checkpoint {
    /// Reads the file, or makes it.
    ///
    /// # Errors
    /// It is damaged, of another kind or of another check, and is left as it is; or it cannot be made.
    pub fn open(
        path: &Path,
        identity: &Identity,
        every: Duration,
        listener: Listener,
    ) -> Result<Self, Diagnostic> {
        let found = stored::read::<Contents>(path, Kind::Checkpoint)
            .and_then(|found| {
                found.iter().try_for_each(|it| it.identity.admit(identity, path))?;
                Ok(found)
            })
            .map_err(|error| Diagnostic {
                message: format!("{}. To start afresh, remove it or name another", error.message),
                ..error
            })?;
        stored::remove_drafts(path);
        if let Some(other) = found.as_ref().map(|it| &it.release).filter(|it| *it != RELEASE) {
            listener(Notice::OtherRelease(other.clone()));
        }
        let is_resumed = found.is_some();
        let new = || Contents {
            identity: identity.clone(),
            release: RELEASE.to_owned(),
            milestone: None,
            searches: Vec::new(),
        };
        let checkpoint = Self {
            path: path.to_owned(),
            every,
            listener,
            is_resumed,
            contents: Mutex::new(found.unwrap_or_else(new)),
            opened: Instant::now(),
            due: AtomicU64::new(microseconds(every)),
            failure: Mutex::default(),
        };
        if !is_resumed {
            checkpoint.save()?;
        }
        Ok(checkpoint)
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the file was there.
    pub fn is_resumed(&self) -> bool {
        self.is_resumed
    }

    /// If this fails, the file is as it was.
    pub(crate) fn save(&self) -> Result<(), Diagnostic> {
        let (contents, started) = (lock(&self.contents), Instant::now());
        let result = stored::write(&self.path, Kind::Checkpoint, &*contents);
        let rest = self.every.max(started.elapsed() * (SAVING - 1));
        self.due.store(microseconds(self.opened.elapsed().saturating_add(rest)), Relaxed);
        result
    }

    pub(crate) fn is_due(&self) -> bool {
        microseconds(self.opened.elapsed()) >= self.due.load(Relaxed)
    }

    /// Writes the file now, and says whether that worked. A failure is told once, until a save has worked again.
    pub fn try_to_save(&self) -> bool {
        let failure = self.save().err();
        let earlier = std::mem::replace(&mut *lock(&self.failure), failure.clone());
        if let Some(failure) = failure.as_ref().filter(|it| earlier.as_ref() != Some(it)) {
            (self.listener)(Notice::Unsaved(failure.clone()));
        }
        failure.is_none()
    }

    fn save_if_due(&self, monitor: &Monitor) {
        if self.is_due() || monitor.is_winding_up() {
            self.try_to_save();
        }
    }

    pub(crate) fn note(&self, premises: &Premises, standing: Standing) {
        let searches = &mut lock(&self.contents).searches;
        searches.retain(|(known, _)| known != premises);
        searches.push((premises.clone(), standing));
    }
}

fn microseconds(span: Duration) -> u64 {
    span.as_micros().try_into().unwrap_or(u64::MAX)
}

impl Shift for Checkpoint {
    fn gone(&self) -> f64 {
        f64::from(u8::from(self.is_due()))
    }
}

impl Keeper for Checkpoint {
    fn recall(&self, premises: &Premises) -> Option<Standing> {
        let searches = &lock(&self.contents).searches;
        searches.iter().find(|(known, _)| known == premises).map(|(_, standing)| standing.clone())
    }

    fn keep(&self, premises: &Premises, standing: Standing, monitor: &Monitor) -> Standing {
        self.note(premises, standing.clone());
        self.save_if_due(monitor);
        standing
    }

    fn milestone(&self) -> Option<Value> {
        lock(&self.contents).milestone.clone()
    }

    fn pass(&self, milestone: Value, monitor: &Monitor) {
        let mut contents = lock(&self.contents);
        contents.milestone = Some(milestone);
        contents.searches.clear();
        drop(contents);
        self.save_if_due(monitor);
    }
}
