//! Searches that outlive a process, or are spread over many (docs/long-runs.md).
//!
//! A check is a sequence of searches, each a function of its [`Premises`]. A [`Keeper`] remembers the
//! [`Standing`] of each. To go on, the check simply starts over: the searches that have ended are
//! answered from memory, and the last is taken up where it stood. So nothing of the driver is stored,
//! and a standing that does not fit is only time lost.
//!
//! A search with a keeper runs in *legs*. Between two, no worker has any state of its own.

mod legs;
mod standing;

pub use crate::unit::Unit;
pub use ciborium::Value;
pub(crate) use legs::kept;
pub use legs::work;
pub use standing::Standing;

use crate::layout::Layout;
use crate::settings::{Monitor, Settings};
use model::Sequences;
use serde::{Deserialize, Serialize};

/// Remembers the searches of one check, of one program under one model and with one set of options.
pub trait Keeper: Shift {
    /// A search begins. Gives where it stood, if it has been begun before.
    fn recall(&self, premises: &Premises) -> Option<Standing>;

    /// Comes before and after each leg. Gives what to go on from, which may be further on. If the
    /// monitor is winding up, no leg follows.
    fn keep(&self, premises: &Premises, standing: Standing, monitor: &Monitor) -> Standing;

    /// For work that is made of many checks, or that has no standings: the milestone that was last passed.
    fn milestone(&self) -> Option<Value>;

    /// No search from before this milestone will be asked for again.
    fn pass(&self, milestone: Value, monitor: &Monitor);
}

/// The length of a leg.
pub trait Shift: Sync {
    /// How much of it has gone by. The workers pause at 1.
    fn gone(&self) -> f64;

    /// Into how many units the work should be cut on the way, for others to share.
    fn pieces(&self) -> usize {
        0
    }
}

/// All that tells one search of a check from another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Premises {
    options: vm::Options,
    layout: Layout,
    /// The search is under the model's own refinement, and not under the tuned model alone.
    is_refined: bool,
    subject: Option<Value>,
}

impl Premises {
    pub(crate) fn new(settings: &Settings<'_>, layout: &Layout) -> Self {
        let refinement = &settings.refinement;
        Self {
            options: vm::Options { shared_code: None, ..settings.program.clone() },
            layout: layout.clone(),
            is_refined: refinement.filter.is_some() || refinement.sequences != Sequences::Cpp20,
            subject: settings.judge.map(|judge| judge.subject()),
        }
    }

    /// What the judge has said of itself, if there is one.
    pub fn subject(&self) -> Option<&Value> {
        self.subject.as_ref()
    }
}
