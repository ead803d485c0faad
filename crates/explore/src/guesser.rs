//! The first worker's guesses at the size of the search, in a small share of its time.

use crate::clock::Clock;
use crate::halt::Halt;
use crate::layout::Layout;
use crate::search::Prober;
use crate::worker::{Job, MOST_CACHE_BYTES};
use crate::world::World;
use std::time::{Duration, Instant};

/// A guesser's cache is dropped when it outweighs the first execution's by this much.
const PROBING_BYTES: usize = 2 << 20;
/// The size past which executions are too large to have a second one, to guess with.
const MOST_PROBING_BYTES: usize = 128 << 20;
/// A guess may cost as much as the first execution, and waits for so many times that long.
const FIRST_GUESS: u32 = 10;
/// The first worker spends one part in this many on guessing the size of the search.
const PROBING: u32 = 100;
/// It spends more if it still has no guess at this age.
const LATE: Duration = Duration::from_secs(1);
const LATE_PROBING: u32 = 8;
/// It does so in bursts of this length, which share the cost of a cold processor cache.
const BURST: Duration = Duration::from_micros(500);

pub struct Guesser<'a, C> {
    born: Instant,
    prober: Option<Prober<'a, C>>,
    spent: Duration,
    has_guess: bool,
    /// How long the search's first slice took.
    first: Option<Duration>,
}

impl<'a, C: Clock> Guesser<'a, C> {
    pub fn new(born: Instant) -> Self {
        Self { born, prober: None, spent: Duration::ZERO, has_guess: false, first: None }
    }

    /// Adds guesses, if it is time to. `needed` is what the cache of one execution weighs.
    pub fn probe(&mut self, job: &Job<'a>, layout: &Layout, needed: Option<usize>) {
        let started = Instant::now();
        let age = started - self.born;
        let first = *self.first.get_or_insert(age);
        // Where most steps have to be run, the tours need longer to say anything.
        let is_late = age > LATE && !self.has_guess;
        let parts = if is_late { LATE_PROBING } else { PROBING };
        let is_due = age > ((self.spent + BURST) * parts).max(first * FIRST_GUESS);
        let Some(needed) = needed.filter(|needed| is_due && *needed <= MOST_PROBING_BYTES) else {
            return;
        };
        let Job { program, monitor, settings, .. } = *job;
        let world = || World::new(program, monitor, settings, layout.clone());
        let prober = self.prober.get_or_insert_with(|| Prober::new(world()));
        let room =
            if age > LATE && needed > PROBING_BYTES / 8 { MOST_CACHE_BYTES } else { PROBING_BYTES };
        while started.elapsed() < BURST {
            match prober.descend() {
                Err(halt) if matches!(*halt, Halt::Stopped) => return self.prober = None,
                Ok(()) if prober.world().weight() <= needed + room => {}
                _ => prober.renew(world()),
            }
        }
        let guess = prober.guess();
        self.has_guess = guess.complete > 0.0;
        monitor.set_guess(guess);
        self.spent += started.elapsed();
    }
}
