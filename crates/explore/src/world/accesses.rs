//! Where an atomic access goes, what it reads there, and whether plain memory lets it.

use super::World;
use crate::cache::{EdgeId, Next};
use crate::clock::{Clock, Pos};
use crate::halt::{Failure, Halt};
use crate::memory::Refusal;
use crate::trail::{Flags, Kind, LocationId, Step};
use graph::{Address, Order, ThreadId};
use model::Model;
use vm::{Atomic, Bits, Exit, Input, Operation};

impl<C: Clock> World<'_, C> {
    /// Gives an access its kind and order, and the synchronisation that the model makes of them.
    #[inline(always)]
    pub fn shape(&self, mut step: Step, kind: Kind, order: Order) -> Step {
        let always = matches!(self.model, Model::Sc | Model::Tso);
        (step.kind, step.order) = (kind, order);
        step.flags |= Flags::ACQUIRES.when(kind.reads() && (always || order.acquires()))
            | Flags::RELEASES.when(kind.writes() && (always || order.releases()));
        step
    }

    /// The location of a thread's next access, which is not split.
    #[inline(always)]
    pub fn location(&mut self, thread: ThreadId, atomic: &Atomic) -> Result<LocationId, Box<Halt>> {
        let node = self.node(thread);
        let known = self.cache.nodes[node].location;
        if known.is_some()
            && self.shadow.is_alive(known, atomic.guarded)
            && !self.shadow.locations[known].overlaps
        {
            return Ok(known);
        }
        let location = self.locate(thread, atomic, (atomic.address, atomic.size))?;
        self.cache.nodes[node].location = location;
        Ok(location)
    }

    /// The location of a part of a thread's next access.
    #[inline(never)]
    pub fn locate(
        &mut self,
        thread: ThreadId,
        atomic: &Atomic,
        part: (Address, u8),
    ) -> Result<LocationId, Box<Halt>> {
        let writes = atomic.operation != Operation::Load;
        let found = if atomic.address.0.is_multiple_of(u64::from(atomic.size).min(8)) {
            self.shadow.locate(&mut self.trail, part, writes, atomic.guarded)
        } else {
            return Err(Box::new(Halt::Failure(Failure::Unreachable(thread))));
        };
        let location = found.map_err(|refusal| match refusal {
            Refusal::Hazard(_) => Box::new(Halt::Failure(Failure::Unreachable(thread))),
            other => self.refused(thread, &other),
        })?;
        if self.is_reducing {
            self.trail.histories[location].manner = self.layout.manner(part.0);
        }
        if self.shadow.locations[location].overlaps {
            let mut others = self.shadow.overlapping(location);
            others.retain(|other| self.trail.histories[*other].newest.is_some());
            if !others.is_empty() {
                for clashing in others.into_iter().chain([location]) {
                    let clashing = &self.shadow.locations[clashing];
                    self.layout.separate(clashing.address, clashing.size);
                }
                return Err(Box::new(Halt::Outgrown));
            }
        }
        Ok(location)
    }

    /// What reading `source` gives, where `written` is the newest plain write to the location.
    #[inline(always)]
    pub fn value_of(&self, location: LocationId, source: Pos, written: Pos) -> (Bits, Flags) {
        if source > written {
            return (Bits { value: self.trail.steps[source].value, undefined: 0 }, Flags::NONE);
        }
        let (bits, replaced) = self.shadow.plain_value(&self.trail, location, source);
        (bits, Flags::OVERWRITTEN.when(replaced) | Flags::SUSPECT.when(bits.undefined != 0))
    }

    /// What the part of a read at `pos` gets. No stretch may have been applied since.
    #[inline(always)]
    pub fn part_read(&self, pos: Pos) -> Bits {
        let step = &self.trail.steps[pos];
        let written = if step.flags.has(Flags::OVERWRITTEN) { step.source } else { Pos::NONE };
        self.value_of(step.location, step.source, written).0
    }

    /// What the read that has a part at `pos` got there, once its stretch is known.
    pub fn value_read(&self, pos: Pos) -> u128 {
        let (steps, locations) = (&self.trail.steps, &self.shadow.locations);
        let mut last = pos;
        while steps[last].flags.has(Flags::CONTINUES) {
            last = last.next();
        }
        let (first, part) = (steps[self.trail.first_part(pos)].location, steps[pos].location);
        let offset = locations[part].address.0 - locations[first].address.0;
        let mask = bytecode::Width(locations[part].size * 8).mask();
        self.cache.edges[steps[last].edge].value >> (offset * 8) & mask
    }

    /// The answer to the action that the event at the top of the trail stands for.
    #[inline(always)]
    pub fn input_at(&self, pos: Pos) -> Input {
        let step = &self.trail.steps[pos];
        let value = match step.kind {
            Kind::Load | Kind::Rmw if !self.layout.is_mixed() => self.part_read(pos).value,
            Kind::Load | Kind::Rmw => (self.trail.first_part(pos).0..=pos.0).rev().map(Pos).fold(
                0,
                |value: u128, part| {
                    let size = self.shadow.locations[self.trail.steps[part].location].size;
                    value.unbounded_shl(u32::from(size) * 8) | self.part_read(part).value
                },
            ),
            Kind::Choose | Kind::Spawn => step.value,
            Kind::Join => match self.next(step.other_thread()) {
                Next::Exit(Exit::Thread(result)) => (*result).into(),
                _ => unreachable!("only a thread that has ended is joined"),
            },
            Kind::Store if step.flags.has(Flags::LOOSE) => self.loose_input(step),
            Kind::Start | Kind::Fence | Kind::Sleep | Kind::Store => 0,
        };
        Input { value, spurious: step.flags.has(Flags::SPURIOUS) }
    }

    /// Checks the access that ends at `last`, the top of the trail, against plain memory.
    #[inline(never)]
    pub fn inspect(&mut self, last: Pos) -> Result<(), Box<Halt>> {
        let by = self.observer(self.trail.steps[last].thread);
        for part in (self.trail.first_part(last).0..=last.0).map(Pos) {
            let step = &self.trail.steps[part];
            let failure =
                match self.shadow.standing(step.location, step.races_as_write(), &by).hazard {
                    Some(hazard) => Failure::Hazard(hazard),
                    None if step.kind.reads()
                        && self.part_read(part).undefined != 0
                        && !self.reads_padding(last) =>
                    {
                        Failure::Uninitialized
                    }
                    None => continue,
                };
            self.trail.steps[last].edge = EdgeId::NONE;
            return Err(Box::new(Halt::Failure(failure)));
        }
        Ok(())
    }

    /// Whether the undefined bits that the access at the top of the trail reads count as zeros.
    fn reads_padding(&self, last: Pos) -> bool {
        let (Next::Atomic(atomic) | Next::Split(atomic)) =
            &self.cache.nodes[self.trail.steps[last].node].next
        else {
            return false;
        };
        let parts = (self.trail.first_part(last).0..=last.0).map(Pos);
        atomic.takes_as_padding(parts.map(|it| self.part_read(it).undefined.count_ones()).sum())
    }
}
