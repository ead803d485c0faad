//! Checkpoints, and a search spread over the jobs of a cluster (docs/long-runs.md).
//!
//! Both are a [`Keeper`](explore::journal::Keeper). A [`Checkpoint`] stores where each search stands.
//! A [`Cluster`] also deals what is left of a long search into units in a [`Folder`], has a
//! [`Scheduler`] such as [`Slurm`] run them, and takes in their results. `stored` is the format of all
//! these files. Depends on `explore`, `graph` and `source`.

mod checkpoint;
mod folder;
mod ledger;
mod slurm;
mod spread;
mod stored;

pub use checkpoint::{Checkpoint, Identity};
pub use folder::{Assignment, Folder, UnitName};
pub use ledger::Terms;
pub use slurm::Slurm;
pub use spread::{ByHand, Cluster, Scheduler};
pub use stored::Digest;

use source::Diagnostic;

/// What a user should hear of a long run.
#[derive(Clone, Debug)]
pub enum Notice {
    /// The checkpoint could not be written, and is as it was. The run goes on.
    Unsaved(Diagnostic),
    /// So many units have ended with no result, and are dealt again.
    Lost(usize),
    /// Jobs wait for this reason, which is unlikely to pass by itself.
    Stalled(String),
    /// The checkpoint has work that this other release of weakmem has done.
    OtherRelease(String),
    /// Something has failed that will be tried again.
    Setback(Diagnostic),
}

/// Hears notices, on any thread.
pub type Listener = std::sync::Arc<dyn Fn(Notice) + Send + Sync>;

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn about(path: &std::path::Path, message: impl Into<String>) -> Diagnostic {
    Diagnostic::at(path.display().to_string(), 0, message)
}
