//! The one global order that a model requires to be acyclic: all of `po ∪ rf ∪ co ∪ fr` under `sc`,
//! the same with preserved program order under `tso`, and `psc` under `rc11`.
//!
//! What precedes an event in such an order is closed under `po`, so it is a vector clock. An edge
//! that points up the trail is folded into the clock of its target when that is added. An edge
//! that points down, from an access that is not `co`-maximal, would change old clocks; it goes on
//! a short list instead, and a query closes its clock over that list. So nothing needs undoing,
//! and an access that is `co`-maximal needs no query at all.

use super::{Flags, Kind, LocationId, Step, Trail};
use crate::clock::{Clock, Pos};
use crate::table::Table;
use graph::Order;
use model::Model;

/// What precedes an event, by edges that point up the trail.
#[derive(Clone, Copy)]
pub(super) struct Past<C> {
    /// What precedes it or any earlier event of its thread.
    pub all: C,
    /// What precedes a later load of its thread. Under `tso` that leaves out buffered stores, and
    /// a load never enters its own lane: only writes are ever looked for.
    pub for_loads: C,
    /// The latest earlier event of its thread that is at another location, or whose stretch is.
    pub elsewhere: Pos,
    /// The latest SC fence of its thread, up to itself.
    pub fence: Pos,
    /// It is an SC access, and every access below it at its location is `scb`-before it.
    pub covers: bool,
}

/// Edges that point down the trail: what exceeds `targets` is preceded by `sources`.
#[derive(Clone, Copy)]
pub(super) struct BackEdge<C> {
    pub targets: C,
    pub sources: C,
    pub added_by: Pos,
}

pub(super) struct GlobalOrder<C> {
    model: Model,
    /// Every event gets a `Past`. Under `rc11`, only from the first SC event on.
    active: bool,
    pub pasts: Table<Pos, Past<C>>,
    pub back_edges: Vec<BackEdge<C>>,
    pub fences: Vec<Pos>,
    /// Under `rc11`: the first SC event.
    first_sc: Pos,
    /// Under `rc11`: the first access that is not SC, or SC fence. Below it, `psc` is as `sc`.
    first_irregular: Pos,
    /// Scratch for a fence: the locations that it has news of.
    pub touched: Vec<LocationId>,
}

impl<C: Clock> GlobalOrder<C> {
    const EMPTY: Past<C> = Past {
        all: C::ZERO,
        for_loads: C::ZERO,
        elsewhere: Pos::NONE,
        fence: Pos::NONE,
        covers: false,
    };

    pub fn new(model: Model) -> Self {
        Self {
            model,
            active: matches!(model, Model::Sc | Model::Tso),
            pasts: Table::new(Self::EMPTY),
            back_edges: Vec::new(),
            fences: Vec::new(),
            first_sc: Pos::NONE,
            first_irregular: Pos::NONE,
            touched: Vec::new(),
        }
    }

    /// Whether the order has to be extended for this step.
    #[inline(always)]
    pub fn concerns(&self, step: &Step) -> bool {
        self.active || (step.order == Order::SeqCst && self.model == Model::Rc11)
    }

    #[inline(always)]
    pub fn retract(&mut self, pos: Pos, step: &Step) {
        self.pasts.truncate(pos.0 as usize);
        if !self.active {
            return;
        }
        while self.back_edges.last().is_some_and(|edge| edge.added_by == pos) {
            self.back_edges.pop();
        }
        if step.kind == Kind::Fence && self.fences.last() == Some(&pos) {
            self.fences.pop();
        }
        if self.first_irregular == pos {
            self.first_irregular = Pos::NONE;
        }
        if self.first_sc == pos {
            (self.first_sc, self.first_irregular, self.active) = (Pos::NONE, Pos::NONE, false);
        }
    }

    /// Adds what precedes the events of `clock` through edges that point down.
    #[inline(always)]
    pub fn close(&self, mut clock: C) -> C {
        loop {
            let before = clock;
            for edge in self.back_edges.iter().rev() {
                if clock.exceeds(&edge.targets) {
                    clock = clock.join(&edge.sources);
                }
            }
            if !clock.exceeds(&before) {
                return clock;
            }
        }
    }

    /// Whether the order is total on what `step` adds to, so that one clock decides.
    #[inline(always)]
    fn is_total(&self, step: &Step) -> bool {
        self.model != Model::Rc11 || !(self.first_irregular.is_some() || is_irregular(step))
    }
}

#[inline(always)]
fn is_irregular(step: &Step) -> bool {
    match step.kind {
        Kind::Fence => step.order == Order::SeqCst,
        kind => kind.is_access() && (step.order != Order::SeqCst || step.flags.has(Flags::LOOSE)),
    }
}

/// What precedes the next access of a thread, once a query has needed it.
pub struct Precedents<C> {
    of_load: Option<C>,
    of_write: Option<C>,
}

impl<C> Default for Precedents<C> {
    #[inline(always)]
    fn default() -> Self {
        Self { of_load: None, of_write: None }
    }
}

impl<C: Clock> Trail<C> {
    /// Whether the order stays acyclic with `step`, a coherent access, as the next event.
    /// `known` may be shared among the alternatives for one event.
    #[inline(always)]
    pub fn admits(&self, step: &Step, known: &mut Precedents<C>) -> bool {
        if !self.order.active || step.source == self.histories[step.location].last {
            return true;
        }
        if !self.order.is_total(step) {
            return self.psc_admits(step);
        }
        let is_load = step.kind == Kind::Load && !step.flags.has(Flags::DRAINS);
        let view = if is_load { &mut known.of_load } else { &mut known.of_write };
        let view = view.get_or_insert_with(|| {
            let past = &self.order.pasts[self.last(step.thread)];
            self.order.close(if is_load { past.for_loads } else { past.all })
        });
        !self.includes(view, self.co_after(step.location, step.source))
    }

    /// Gives the event at `pos`, the top of the trail, its past.
    pub(super) fn extend_order(&mut self, pos: Pos) {
        if !self.order.active {
            self.activate_order(pos);
        }
        let step = &self.steps[pos];
        let previous = self.events[pos].previous;
        let mut past = Past { covers: false, ..self.order.pasts[previous] };
        if self.order.model == Model::Rc11 {
            past.elsewhere = self.elsewhere(previous, step);
            if is_irregular(step) && !self.order.first_irregular.is_some() {
                self.order.first_irregular = pos;
            }
        }
        match step.kind {
            Kind::Start => (past.for_loads, past.fence) = (past.all, Pos::NONE),
            Kind::Spawn => past.for_loads = past.all,
            Kind::Join => {
                past.all = past.all.join(&self.order.pasts[self.last(step.other_thread())].all);
                past.for_loads = past.all;
            }
            Kind::Fence if step.order == Order::SeqCst => {
                if self.order.model == Model::Rc11 {
                    (past.all, past.fence) = (self.psc_before_fence(pos, past.fence), pos);
                    self.order.fences.push(pos);
                }
                past.for_loads = past.all;
            }
            Kind::Fence | Kind::Choose | Kind::Sleep => {}
            _ if step.flags.has(Flags::LOOSE) => self.extend_loosely(step, &mut past),
            _ if self.order.is_total(step) => self.extend_total(pos, &mut past),
            _ => (past.all, past.covers) = self.extend_psc(pos),
        }
        self.order.pasts.push(past);
    }

    /// An access to a location with no `co` passes on the edges that do not need one.
    #[inline(never)]
    fn extend_loosely(&self, step: &Step, past: &mut Past<C>) {
        let buffers = self.order.model == Model::Tso;
        if self.order.model == Model::Rc11 {
            return;
        }
        if step.kind.reads() && self.steps[step.source].thread != step.thread {
            past.for_loads = past.for_loads.join(&self.order.pasts[step.source].all);
            past.all = past.all.join(&past.for_loads);
        }
        if !buffers || (step.kind.writes() && step.order == Order::SeqCst) {
            past.for_loads = past.all;
        }
    }

    /// The latest event of the thread, from `previous` back, that is not at the location of `step`.
    #[inline(always)]
    pub(super) fn elsewhere(&self, previous: Pos, step: &Step) -> Pos {
        let before = &self.steps[previous];
        let adjoins = step.location.is_some()
            && before.location == step.location
            && !before.flags.has(Flags::TOUCHES);
        if adjoins { self.order.pasts[previous].elsewhere } else { previous }
    }

    /// Catches up with the events below the first SC event, which nothing precedes.
    #[cold]
    fn activate_order(&mut self, first_sc: Pos) {
        while self.order.pasts.end() < first_sc {
            let pos = self.order.pasts.end();
            let elsewhere = self.elsewhere(self.events[pos].previous, &self.steps[pos]);
            self.order.pasts.push(Past { elsewhere, ..GlobalOrder::EMPTY });
        }
        let irregular = (1..first_sc.0).map(Pos).find(|pos| is_irregular(&self.steps[*pos]));
        self.order.first_irregular = irregular.unwrap_or(Pos::NONE);
        (self.order.first_sc, self.order.active) = (first_sc, true);
    }

    #[inline(always)]
    fn extend_total(&mut self, pos: Pos, past: &mut Past<C>) {
        let Step { thread, kind, order, source, location, flags, .. } = self.steps[pos];
        let buffers = self.order.model == Model::Tso;
        let pasts = &self.order.pasts;
        let (own, next) = if kind == Kind::Load {
            if flags.has(Flags::DRAINS) {
                past.for_loads = past.all;
            }
            if !(buffers && self.steps[source].thread == thread) {
                past.for_loads = past.for_loads.join(&pasts[source].all);
            }
            if !buffers {
                past.for_loads = past.for_loads.with(thread, pos);
            }
            past.all = past.all.join(&past.for_loads);
            (past.for_loads, self.co_after(location, source))
        } else {
            let mut all = past.all.join(&pasts[source].all);
            let mut access = self.events[pos].older;
            while access > source {
                let other = &self.steps[access];
                if other.kind == Kind::Load && other.source == source {
                    all = all.join(&pasts[access].for_loads);
                }
                access = self.events[access].older;
            }
            past.all = all.with(thread, pos);
            if !buffers || kind == Kind::Rmw || order == Order::SeqCst {
                past.for_loads = past.all;
            }
            (past.all, self.events[pos].co_after)
        };
        if next.is_some() {
            let targets = C::NEVER.with(self.steps[next].thread, next.before());
            self.order.back_edges.push(BackEdge { targets, sources: own, added_by: pos });
        }
    }
}
