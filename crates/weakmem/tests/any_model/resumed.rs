//! A check under the general checker that pauses at every chance, and often starts again from its keeper.

use explore::journal::{Keeper, Premises, Shift, Standing, Value};
use std::sync::{Arc, Mutex};
use weakmem::{AnyModel, Cut, Frontend, Monitor, Outcome, Settings, Stealing};

struct Restless(Mutex<(Option<Value>, fastrand::Rng)>);

impl Shift for Restless {
    fn gone(&self) -> f64 {
        self.0.lock().unwrap().1.f64() * 1.3
    }
}

impl Keeper for Restless {
    fn recall(&self, _: &Premises) -> Option<Standing> {
        None
    }

    fn keep(&self, _: &Premises, standing: Standing, _: &Monitor) -> Standing {
        standing
    }

    fn milestone(&self) -> Option<Value> {
        self.0.lock().unwrap().0.clone()
    }

    fn pass(&self, milestone: Value, monitor: &Monitor) {
        let (kept, random) = &mut *self.0.lock().unwrap();
        *kept = Some(milestone);
        if random.bool() {
            monitor.wind_up(Cut::Interrupt);
        }
    }
}

/// Panics unless that has the outcome of an uninterrupted check.
pub fn compare(model: &AnyModel, program: &Arc<dyn Frontend>, seed: u64) {
    let mut settings = Settings::new(model.nearest());
    settings.program.shared_code = Some(Default::default());
    let run = |settings: &Settings| -> Option<Outcome> {
        let monitor = Monitor::default();
        let outcome = weakmem::check_under(model, program, settings, &monitor).unwrap();
        (!monitor.is_winding_up()).then_some(outcome)
    };
    let (whole, keeper) =
        (run(&settings), Restless(Mutex::new((None, fastrand::Rng::with_seed(seed)))));
    settings.jobs = (1 + seed as usize % 3).try_into().unwrap();
    settings.stealing = Stealing::EveryBranch;
    settings.keeper = Some(&keeper);
    let pieced = (0..100_000).find_map(|_| run(&settings));
    assert_eq!(whole, pieced, "seed {seed}, {}", model.name);
}
