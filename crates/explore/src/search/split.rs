//! Atomic accesses of different sizes that overlap.
//!
//! The layout cuts memory so that each access covers whole locations. One that covers several is
//! split into a step for each, next to each other in the trail and with one stamp.
//!
//! A split write needs nothing new. A split read could need several later writes at once, which no
//! revisit by one write gives it. So it is never revisited. Its maximal option is to *sleep*; it wakes
//! when there is a new write to its bytes, and then reads at least one such write or sleeps again.
//! Each choice of sources is thus tried once: when the thread first moves after all are there.
//!
//! The incremental orders know nothing of splits. Here the model's axioms judge each step that is
//! not `co`-maximal, which is exact, and much slower.

use super::moves::Access;
use super::{Move, Progress, Search};
use crate::agenda::{Agenda, Rank};
use crate::clock::{Clock, Pos};
use crate::export::skeleton;
use crate::trail::{Flags, Kind, LocationId, Step, Trail};
use graph::ThreadId;
use model::Model;
use vm::{Atomic, Operation};

/// An access has no more parts than bytes.
pub(super) const MOST_PARTS: u32 = 16;

/// The work that a check of the axioms counts as, for each event.
const AXIOM_WORK: u64 = 16;

/// The first part of the access that has a part at `pos`; it names the access.
fn whole<C: Clock>(trail: &Trail<C>, pos: Pos) -> Pos {
    if pos.is_some() { trail.first_part(pos) } else { pos }
}

/// One option for a part: a write to read or follow, its access, and the accesses after it in `co`.
struct Point {
    source: Pos,
    access: Pos,
    after: Vec<Pos>,
}

/// The points in `co` that are in reach of `view`, the last first.
fn points<C: Clock>(search: &Search<C>, location: LocationId, view: &C, reads: bool) -> Vec<Point> {
    let trail = &search.world.trail;
    let (mut found, mut after) = (Vec::new(), Vec::new());
    let mut source = trail.histories[location].last;
    loop {
        if reads || trail.claimant(location, source).is_none() {
            found.push(Point { source, access: whole(trail, source), after: after.clone() });
        }
        if trail.has_seen(view, source) || after.len() + 1 == search.reach {
            return found;
        }
        after.push(whole(trail, source));
        source = trail.events[source].co_before;
    }
}

/// Each choice of one point for each part in which no access is both before and after.
fn untorn(options: &[Vec<Point>]) -> Vec<Vec<&Point>> {
    let crosses = |one: &Point, other: &Point| other.after.contains(&one.access);
    options.iter().fold(vec![Vec::new()], |choices, points| {
        let mut longer = Vec::new();
        for chosen in &choices {
            let fits = |point: &&Point| {
                chosen.iter().all(|other| !crosses(point, other) && !crosses(other, point))
            };
            longer.extend(
                points.iter().filter(fits).map(|point| [chosen.as_slice(), &[point]].concat()),
            );
        }
        longer
    })
}

impl<C: Clock> Search<'_, C> {
    /// Lists the moves of a split access, or gives the lower rank that it turns out to have.
    #[inline(never)]
    pub(super) fn split_moves(
        &mut self,
        thread: ThreadId,
        atomic: &Atomic,
        agenda: &Agenda<C>,
    ) -> Progress<Option<Rank>> {
        let ranges: Vec<_> = self.world.layout.parts(atomic.address, atomic.size).collect();
        let mut parts = Vec::new();
        for range in ranges {
            let location = self.world.locate(thread, atomic, range)?;
            parts.push(self.access_at(Step { location, ..self.draft(thread, Kind::Load) }, atomic));
        }
        if let Operation::Store(value) = atomic.operation {
            let stores =
                parts.iter().map(|part| self.world.shape(part.draft, Kind::Store, atomic.order));
            let store = self.split_move(stores.collect(), atomic, value);
            self.split_placements(&store, None);
            self.revisit_moves(&store);
            return Ok(None);
        }
        self.breathe()?;
        let trail = &self.world.trail;
        let asleep = trail.steps[trail.last(thread)].kind == Kind::Sleep;
        let since = if asleep { trail.last(thread) } else { Pos::NONE };
        let is_new = |write: Pos| !asleep || write > since;
        let told = if atomic.informed { trail.information(thread) } else { C::ZERO };
        let in_reach =
            |part: &Access<C>| points(self, part.draft.location, &part.hb.join(&told), true);
        let options: Vec<_> = parts.iter().map(in_reach).collect();
        if !options.iter().flatten().any(|point| is_new(point.source)) {
            return Ok(Some(Rank::Stuck));
        }
        for chosen in untorn(&options) {
            if chosen.iter().any(|point| is_new(point.source)) {
                self.split_read_moves(&parts, &chosen);
            }
        }
        if agenda.with(thread, Rank::Stuck).first().1 < Rank::Stuck {
            self.moves.push(Move::forward(self.draft(thread, Kind::Sleep)));
        }
        Ok(None)
    }

    /// Makes a move of the parts of an access, and shares out the value that it stores.
    fn split_move(&mut self, mut parts: Vec<Step>, atomic: &Atomic, value: u128) -> Move {
        for part in &mut parts {
            let location = &self.world.shadow.locations[part.location];
            let mask = bytecode::Width(location.size * 8).mask();
            part.value = value >> ((location.address.0 - atomic.address.0) * 8) & mask;
        }
        self.move_of(parts)
    }

    fn move_of(&mut self, parts: Vec<Step>) -> Move {
        let start = self.parts.len() as u32;
        self.parts.extend(
            parts.iter().map(|part| Step { flags: part.flags | Flags::CONTINUES, ..*part }),
        );
        let mut step = self.parts.pop().expect("an access has a part");
        step.flags = step.flags.without(Flags::CONTINUES);
        Move { parts: (start, self.parts.len() as u32), ..Move::forward(step) }
    }

    fn steps_in(&self, chosen: &Move) -> Vec<Step> {
        [&self.parts[chosen.parts()], &[chosen.step]].concat()
    }

    /// Lists the places in `co` for a split store. If it revisits a read, that has a view of its own.
    pub(super) fn split_placements(&mut self, store: &Move, reader: Option<(LocationId, C)>) {
        let (trail, parts) = (&self.world.trail, self.steps_in(store));
        let options = parts.iter().map(|part| {
            let own = trail.tip(part.thread).hb;
            let reader = reader.filter(|(location, _)| *location == part.location);
            points(self, part.location, &reader.map_or(own, |(_, view)| own.join(&view)), false)
        });
        for chosen in untorn(&options.collect::<Vec<_>>()) {
            let placed = parts
                .iter()
                .zip(chosen)
                .map(|(part, point)| Step { source: point.source, ..*part });
            let placed = self.move_of(placed.collect());
            self.moves.push(placed);
        }
    }

    /// Lists the moves in which a split read has those sources.
    fn split_read_moves(&mut self, parts: &[Access<C>], sources: &[&Point]) {
        let atomic = parts[0].atomic;
        let (mut old, mut drafts) = (0, Vec::new());
        for (part, &&Point { source, .. }) in parts.iter().zip(sources) {
            let (bits, flags) = self.world.value_of(part.draft.location, source, part.written);
            let offset =
                self.world.shadow.locations[part.draft.location].address.0 - atomic.address.0;
            old |= bits.value << (offset * 8);
            drafts.push(Step {
                source,
                flags: part.draft.flags | flags | Flags::PINNED,
                ..part.draft
            });
        }
        let shaped = |search: &Self, kind, order, flags| -> Vec<Step> {
            let shape = |draft: &Step| {
                search.world.shape(Step { flags: draft.flags | flags, ..*draft }, kind, order)
            };
            drafts.iter().map(shape).collect()
        };
        let load = |search: &mut Self, flags| {
            let load =
                search.move_of(shaped(search, Kind::Load, atomic.order_without_store(), flags));
            search.moves.push(load);
        };
        let Some(new) = atomic.stores(old) else {
            return load(self, Flags::NONE);
        };
        if new == old
            && self.drops_write_back(&shaped(self, Kind::Load, atomic.order, Flags::NONE), old)
        {
            load(self, Flags::WRITE_BACK);
        } else {
            let rmw =
                self.split_move(shaped(self, Kind::Rmw, atomic.order, Flags::NONE), atomic, new);
            if drafts
                .iter()
                .all(|part| self.world.trail.claimant(part.location, part.source).is_none())
            {
                self.moves.push(rmw);
            }
            self.revisit_moves(&rmw);
        }
        if let Operation::CompareExchange { may_fail: true, .. } = atomic.operation {
            load(self, Flags::SPURIOUS);
        }
    }

    /// Whether reading `value` with these parts blocks the thread, so that it need not write.
    fn drops_write_back(&mut self, parts: &[Step], value: u128) -> bool {
        let Step { thread, node, .. } = parts[0];
        let by = |trail: &Trail<C>| crate::memory::Observer {
            thread,
            hb: parts.iter().fold(C::ZERO, |hb, part| hb.join(&trail.hb_of(part))),
        };
        let edge = self.world.resolve(node, vm::Input { value, spurious: false }, by);
        self.world.cache.edges[edge].arrival.is_droppable()
    }

    /// Adds an access or a sleep, where some accesses are split. Says whether that leads anywhere.
    #[inline(never)]
    pub(super) fn add_mixed(&mut self, chosen: &Move) -> Progress<bool> {
        let parts = self.steps_in(chosen);
        let world = &mut self.world;
        let is_maximal =
            parts.iter().all(|part| part.source == world.trail.histories[part.location].last);
        for part in &parts[..parts.len() - 1] {
            let pos = world.push(*part);
            world.settle::<true>(pos)?;
        }
        let pos = world.push(chosen.step);
        world.trail.fuse(pos);
        let has_global_axiom = || match world.model {
            Model::Sc | Model::Tso => true,
            Model::Rc11 => world.trail.has_sc_events(),
            Model::Ra => false,
        };
        let needs_axioms = !is_maximal && (parts.len() > 1 || has_global_axiom());
        world.work += u64::from(needs_axioms) * AXIOM_WORK * u64::from(pos.0);
        // A split update carries on the release sequences of all its parts. So by reading it, an
        // access can learn of a later write to its own bytes, and be incoherent with itself.
        let Step { kind, location, source, .. } = chosen.step;
        let own = if kind.writes() { pos } else { source };
        let is_coherent = world.trail.in_reach(&world.trail.events[pos].hb, location, own);
        if !is_coherent || (needs_axioms && !world.model.keeps_axioms(&skeleton(world))) {
            world.undo_to(pos);
            return Ok(false);
        }
        if chosen.step.kind != Kind::Sleep {
            world.inspect(pos)?;
            world.follow(pos);
        }
        world.settle::<true>(pos)?;
        Ok(true)
    }
}
