//! Holding the plan against each execution, and withdrawing what does not hold.
//!
//! Up to the first access that goes against the plan, the search is complete. So if any execution has
//! such an access, one that is explored has.

use crate::clock::{Clock, Pos};
use crate::halt::{Failure, Halt};
use crate::memory::Hazard;
use crate::plan::Manner;
use crate::search::{Progress, Search};
use crate::trail::{Flags, LocationId};
use graph::Address;

impl<C: Clock> Search<'_, C> {
    /// Orders the writes to those locations, for which the search has to start again.
    #[cold]
    pub(super) fn withdraw(
        &mut self,
        locations: impl IntoIterator<Item = LocationId>,
    ) -> Box<Halt> {
        let address = |it: LocationId| self.world.shadow.locations[it].address;
        let addresses: Vec<Address> = locations.into_iter().map(address).collect();
        self.world.layout.plan.withdraw(addresses);
        Box::new(Halt::Outgrown)
    }

    pub(super) fn audit_access(&mut self, pos: Pos) -> Progress {
        let location = self.world.trail.steps[pos].location;
        let manner = self.world.trail.histories[location].manner;
        let fits = match manner {
            Manner::Ordered => return Ok(()),
            // Its moves have been checked.
            Manner::Stores => true,
            Manner::Tally => self.fits_tally(pos) && self.margins_hold_after(pos),
            Manner::Helped => self.fits_helped(pos),
        };
        if fits && !(manner.is_loose() && self.is_twins(location)) {
            Ok(())
        } else {
            Err(self.withdraw([location]))
        }
    }

    fn margins_hold_after(&self, pos: Pos) -> bool {
        let step = &self.world.trail.steps[pos];
        !self.world.trail.histories[step.location].is_tested
            || self.world.margins_hold(step.location, Some(pos))
    }

    /// Whether a location moves when twins are swapped, which the plan would not follow.
    pub(super) fn is_twins(&self, location: LocationId) -> bool {
        let owner = self.world.shadow.locations[location].address.owner();
        owner.is_some_and(|it| self.world.twins.families.has(it))
    }

    fn loose_locations(&self) -> Vec<LocationId> {
        let steps = self.world.trail.steps.iter().take(self.world.trail.end().0 as usize);
        steps.filter(|it| it.flags.has(Flags::LOOSE)).map(|it| it.location).collect()
    }

    /// The location of a race, if that may be with the write which a helper did not make.
    fn helped_at(&self, hazard: &Hazard) -> Option<LocationId> {
        let steps = self.world.trail.steps.iter().take(self.world.trail.end().0 as usize);
        steps.filter(|it| it.flags.has(Flags::HELPS)).map(|it| it.location).find(|it| {
            let location = &self.world.shadow.locations[*it];
            hazard.meets(&Hazard { address: location.address, size: location.size.into() })
        })
    }

    /// The reads of the iterations that blocked threads would repeat.
    pub(super) fn waiting_reads(&self) -> impl Iterator<Item = LocationId> {
        let events = self.world.threads().flat_map(|thread| self.iteration(thread));
        let steps = events.map(|pos| &self.world.trail.steps[pos]);
        steps.filter(|it| it.kind.reads()).map(|it| it.location)
    }

    /// Whether a thread waits for good is a question about `co`.
    #[inline(never)]
    pub(in crate::search) fn audit_waits(&mut self) -> Progress {
        let histories = &self.world.trail.histories;
        let is_unordered = |it: &LocationId| histories[*it].manner == Manner::Stores;
        let waited_for = self.waiting_reads().find(is_unordered).or_else(|| self.tally_in_wait());
        waited_for.map_or(Ok(()), |location| Err(self.withdraw([location])))
    }

    /// Checks an execution that has run to its end.
    #[inline(never)]
    pub(in crate::search) fn audit_execution(&mut self) -> Progress {
        let is_loose = self.world.trail.steps.iter().any(|it| it.flags.has(Flags::LOOSE));
        if is_loose && !self.world.is_realisable() {
            return Err(self.withdraw(self.loose_locations()));
        }
        Ok(())
    }

    /// What stops a search is reported only from a trail that is sure to be an execution.
    pub fn doubt(&mut self, halt: Halt) -> Halt {
        let mut loose = self.loose_locations();
        if let Halt::Failure(Failure::Hazard(hazard)) = &halt {
            loose.extend(self.helped_at(hazard));
        }
        let is_verdict = matches!(halt, Halt::Failure(_) | Halt::Cut(_) | Halt::Unsupported(..));
        if is_verdict && !loose.is_empty() { *self.withdraw(loose) } else { halt }
    }
}
