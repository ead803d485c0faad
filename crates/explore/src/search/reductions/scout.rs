//! Making a plan from the first executions, in which every write has its place in `co`.
//!
//! One worker scouts for a fixed amount of work, so the plan does not depend on timing. If it finds
//! nothing to reduce, the search just goes on.

use crate::cache::{EdgeId, Next};
use crate::clock::{Clock, Pos};
use crate::halt::Halt;
use crate::plan::Manner;
use crate::search::{Progress, Search};
use crate::trail::{Flags, Kind, LocationId};
use graph::Reduction;
use std::collections::{BTreeMap, BTreeSet};

/// What speaks for and against one manner at a location.
#[derive(Clone, Copy, Default)]
struct Case {
    would_save: bool,
    is_refuted: bool,
}

impl Case {
    /// Notes an access. Once the case is refuted, no more need be looked at.
    fn note(&mut self, fits: impl FnOnce() -> bool, saves: impl FnOnce() -> bool) {
        self.is_refuted = self.is_refuted || !fits();
        self.would_save = self.would_save || (!self.is_refuted && saves());
    }

    fn holds(self) -> bool {
        self.would_save && !self.is_refuted
    }
}

#[derive(Clone, Copy, Default)]
struct Cases {
    helped: Case,
    stores: Case,
    tally: Case,
    /// A compare-and-swap there has released, and its result is not used.
    has_blind_swap: bool,
}

#[derive(Default)]
pub struct Scout {
    cases: BTreeMap<LocationId, Cases>,
    leaves: u64,
    /// The last execution, by the stamp and the stretch of each event.
    last: Vec<(u32, EdgeId)>,
}

impl<C: Clock> Search<'_, C> {
    /// Learns from an execution in which no thread moves.
    #[inline(never)]
    pub(in crate::search) fn scout_execution(&mut self) {
        let Some(mut scout) = self.scout.take() else { return };
        let trail = &self.world.trail;
        scout.leaves += 1;
        let events = (1..trail.end().0).map(Pos);
        let mark = |pos: Pos| (trail.steps[pos].stamp, trail.steps[pos].edge);
        let known =
            events.clone().zip(&scout.last).take_while(|(pos, it)| mark(*pos) == **it).count();
        scout.last.truncate(known);
        let mut updated = BTreeSet::new();
        for pos in events.skip(known) {
            let step = &trail.steps[pos];
            scout.last.push(mark(pos));
            let Next::Atomic(atomic) = &self.world.cache.nodes[step.node].next else { continue };
            if atomic.meeting {
                continue;
            }
            let Cases { helped, stores, tally, has_blind_swap } =
                scout.cases.entry(step.location).or_default();
            *has_blind_swap |=
                atomic.blind && atomic.expected().is_some() && step.flags.has(Flags::RELEASES);
            let (previous, before) = (trail.events[pos].previous, trail.events[pos].co_before);
            let is_rival =
                || before.is_some() && !trail.includes(&trail.events[previous].hb, before);
            helped.note(|| self.fits_helped(pos), || self.helped_write(previous, atomic).is_some());
            stores.note(|| self.fits_stores(step, atomic.operation), is_rival);
            tally.note(|| self.fits_tally(pos), || step.kind == Kind::Rmw && is_rival());
            updated.extend(tally.holds().then_some(step.location));
        }
        for location in updated {
            let tally = &mut scout.cases.entry(location).or_default().tally;
            tally.is_refuted |= !self.world.margins_hold(location, None);
        }
        for location in self.waiting_reads() {
            scout.cases.entry(location).or_default().stores.is_refuted = true;
        }
        self.world.work += scout.last.len() as u64 / 16;
        self.scout = Some(scout);
    }

    /// Ends the scouting, and starts the search again if that has shown a better plan.
    pub fn make_plan(&mut self, is_over: bool) -> Progress {
        let Some(scout) = self.scout.take() else { return Ok(()) };
        let unlike = self.world.unlike_twins();
        if !unlike.is_empty() {
            self.world.layout.plan.unlike.extend(unlike);
            return Err(Box::new(Halt::Outgrown));
        }
        self.world.layout.plan.is_scouted = true;
        self.world.layout.plan.has_twins = !self.world.twins.families.is_empty();
        if is_over && scout.leaves <= 1 {
            return Ok(());
        }
        let read_plainly = self.world.read_plainly();
        let may_drop_order = self.world.program.may_synchronise_less();
        for (location, Cases { helped, stores, tally, has_blind_swap }) in scout.cases {
            let layout = &self.world.layout;
            let may_loosen = layout.allows(Reduction::Writes) && !self.is_twins(location);
            // Plain reads never branch, and the search for leaks reads plainly. Split locks are held
            // against `co`.
            let is_read_plainly = self.leaks || read_plainly.contains(&location);
            // The first executions of a large search may differ only in threads that nobody helps.
            let expects_help = helped.holds() || (!is_over && has_blind_swap && !helped.is_refuted);
            let manner = if may_loosen && may_drop_order && tally.holds() {
                Manner::Tally
            } else if may_loosen && stores.holds() && !is_read_plainly && !layout.locks.are_split()
            {
                Manner::Stores
            } else if layout.allows(Reduction::Helping) && may_drop_order && expects_help {
                Manner::Helped
            } else {
                continue;
            };
            self.world.layout.plan.adopt(self.world.shadow.locations[location].address, manner);
        }
        if self.world.layout.plan.has_manners() { Err(Box::new(Halt::Outgrown)) } else { Ok(()) }
    }
}
