use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub struct Slot(AtomicBool);

impl Slot {
    pub const fn new() -> Slot {
        Slot(AtomicBool::new(false))
    }

    pub fn is_full(&self) -> bool {
        /* déjà */ self.0.load(Relaxed)
    }

    pub fn fill(&self, order: std::sync::atomic::Ordering) {
        self.0.store(true, order);
    }
}
