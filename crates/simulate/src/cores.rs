//! The cores that searches may borrow.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A count of idle cores. Its copies share it, so a long search takes over the cores of those
/// that have ended, and gives them back in turn.
#[derive(Clone, Debug, Default)]
pub struct Spare(Arc<AtomicUsize>);

impl Spare {
    /// So many cores, besides those of the threads that call [`run`](crate::run).
    pub fn new(cores: usize) -> Self {
        Self(Arc::new(AtomicUsize::new(cores)))
    }

    /// Adds a core that has nothing to do.
    pub fn release(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    pub(crate) fn take(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |cores| cores.checked_sub(1)).is_ok()
    }
}
