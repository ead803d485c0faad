//! Some samples in a row, by one worker.

use super::{Campaign, Knowledge};
use crate::clock::{Clock, Task};
use crate::halt::Halt;
use crate::judge::Court;
use crate::layout::Layout;
use crate::search::{Prober, Search};
use crate::witness::{refusal, witness};
use crate::world::World;
use graph::Verdict;
use std::ops::{ControlFlow, Range};
use vm::Program;

/// A cache is thrown away between two samples, if it weighs more than this.
const CACHE_BYTES: usize = 32 << 20;

/// The most tours that go into a guess where there is no search.
const TOURS: u64 = 64;

pub(super) struct Batch<'b> {
    campaign: &'b Campaign<'b>,
    program: &'b Program,
    /// The effort after which it starts no sample.
    budget: u64,
    pub knowledge: Knowledge,
    /// The samples that have not passed.
    pub left: Range<u64>,
    pub effort: u64,
}

impl<'b> Batch<'b> {
    pub fn new(
        campaign: &'b Campaign<'b>,
        program: &'b Program,
        knowledge: Knowledge,
        left: Range<u64>,
        budget: u64,
    ) -> Self {
        Self { campaign, program, budget, knowledge, left, effort: 0 }
    }

    /// Runs up to the end, or up to a sample that has a verdict. That one is then the first left.
    pub fn run(&mut self) -> Option<Verdict> {
        loop {
            if let ControlFlow::Break(verdict) = self.knowledge.layout.clone().run(&mut *self) {
                return verdict;
            }
        }
    }

    /// Runs samples for as long as they fit the layout's clocks, and the cache stays small.
    fn run_in<C: Clock>(&mut self, search: &mut Search<C>) -> ControlFlow<Option<Verdict>> {
        let Campaign { settings, monitor, .. } = *self.campaign;
        while search.world.weight() <= CACHE_BYTES {
            if self.left.is_empty() || !self.campaign.wants(self.left.start) {
                return ControlFlow::Break(None);
            }
            // Seeds that are near each other get sequences that have nothing in common.
            let seed = fastrand::Rng::with_seed(settings.seed).u64(..) ^ self.left.start;
            let seed = fastrand::Rng::with_seed(seed).u64(..);
            let ended = match search.sample(seed, &mut self.knowledge.profile).map_err(|it| *it) {
                Ok(ended) => ended,
                Err(Halt::Cut(_)) => false,
                Err(Halt::Outgrown) => break,
                Err(Halt::Stopped | Halt::Astray) => return ControlFlow::Break(None),
                Err(Halt::Unsupported(origin, message)) => {
                    return ControlFlow::Break(Some(refusal(&mut search.world, origin, message)));
                }
                Err(Halt::Failure(failure)) => {
                    let witness = Box::new(witness(&mut search.world, &failure));
                    return ControlFlow::Break(Some(Verdict::Violation(witness)));
                }
            };
            monitor.count_sample(ended, settings.seed);
            self.left.start += 1;
            if self.effort + search.world.effort() >= self.budget {
                return ControlFlow::Break(None);
            }
        }
        ControlFlow::Continue(())
    }
}

impl Task for &mut Batch<'_> {
    type Output = ControlFlow<Option<Verdict>>;

    fn run<C: Clock>(self, layout: Layout) -> Self::Output {
        let Campaign { settings, monitor, program: given, .. } = *self.campaign;
        let is_watched = settings.samples.is_some() && std::ptr::eq(self.program, given);
        let world = World::<C>::new(self.program, monitor, settings, layout);
        let mut search =
            Search::new(world, settings.leaks, settings.observer.filter(|_| is_watched));
        search.court = settings.judge.map(Court::new);
        let flow = self.run_in(&mut search);
        self.effort += search.world.effort();
        self.knowledge.weight = self.knowledge.weight.max(search.world.weight());
        self.knowledge.layout = search.world.layout;
        self.knowledge.reuse.extend(search.world.shadow.into_facts().reuse_matters());
        flow
    }
}

/// Tells the monitor roughly how many executions there are, where no search does.
pub(super) struct Guessing<'g> {
    pub campaign: &'g Campaign<'g>,
    pub effort: u64,
}

impl Task for Guessing<'_> {
    type Output = ();

    fn run<C: Clock>(self, layout: Layout) {
        let Campaign { program, settings, monitor, .. } = *self.campaign;
        let world = || World::<C>::new(program, monitor, settings, layout.clone());
        let (mut prober, mut spent) = (Prober::new(world()), 0);
        while spent + prober.world().effort() < self.effort && prober.begun() <= TOURS {
            match prober.descend().map_err(|halt| *halt) {
                Err(Halt::Stopped) => return,
                Ok(()) if prober.world().weight() <= 4 * CACHE_BYTES => {}
                _ => {
                    spent += prober.world().effort();
                    prober.renew(world());
                }
            }
        }
        monitor.set_guess(prober.guess());
    }
}
