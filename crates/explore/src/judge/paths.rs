//! Paths from the beginning of one call to the return of another, as clocks.
//!
//! Only the trail's `hb` clocks are taken as they are. Its `porf` clocks and its global order may
//! have edges of the search's own, so those are worked out again.

use super::History;
use crate::clock::{Clock, Pos};
use crate::trail::{Flags, Kind, Step, Trail};
use graph::{CallRows, Calls, Order, ThreadId};
use model::Model;

/// The events of a call.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub thread: ThreadId,
    /// They are above this position.
    pub after: Pos,
    /// `NONE` unless it has returned.
    pub last: Pos,
}

impl Span {
    pub const UNBEGUN: Span =
        Span { thread: ThreadId::MAIN, after: Pos(u32::MAX), last: Pos::NONE };
}

/// A clock for each position of the trail. Position 0, the initial write, has the empty one.
pub(super) struct Paths<C> {
    caused: Vec<C>,
    /// For a write: what happens before the reads of it. Then, for any event: what happens before
    /// the accesses that are `eco`-before it or before an earlier event of its thread.
    coherent: Vec<C>,
    /// For a write: what happens before it, or before an access that is `eco`-before it.
    through: Vec<C>,
}

impl<C> Default for Paths<C> {
    fn default() -> Self {
        Self { caused: Vec::new(), coherent: Vec::new(), through: Vec::new() }
    }
}

fn at(pos: Pos) -> usize {
    pos.0 as usize
}

fn positions<C: Clock>(trail: &Trail<C>) -> impl Iterator<Item = Pos> + use<C> {
    (1..trail.end().0).map(Pos)
}

/// The calls whose beginnings a clock includes.
#[inline(always)]
fn begun<C: Clock>(clock: &C, spans: &[Span]) -> Calls {
    let has = |span: &Span| Calls::from(clock.get(span.thread) > span.after);
    spans.iter().rev().fold(0, |calls, span| calls << 1 | has(span))
}

/// Where the loads of a write are gathered. Those of an initial value go by its successor in `co`,
/// among a second set of slots, and nowhere if there is none.
#[inline(always)]
fn slot<C: Clock>(trail: &Trail<C>, step: &Step) -> usize {
    match step.source {
        Pos::NONE => at(trail.end()) + at(trail.co_after(step.location, Pos::NONE)),
        source => at(source),
    }
}

impl<C: Clock> Paths<C> {
    pub fn relate(&mut self, trail: &Trail<C>, spans: &[Span], history: &mut History) {
        self.follow_causes(trail);
        self.follow_coherence(trail);
        for (call, span) in spans.iter().enumerate() {
            let mut rows = [0; 3];
            if span.last.is_some() {
                let hb = trail.events[span.last].hb;
                // The lane of a joined thread is past its last event.
                let front = |thread| &self.coherent[at(hb.get(thread).min(trail.last(thread)))];
                let coherent = hb.above(&C::ZERO).fold(hb, |all, it| all.join(front(it)));
                rows = [hb, coherent, self.caused[at(span.last)]].map(|it| begun(&it, spans));
            }
            [history.synchronised[call], history.coherent[call], history.caused[call]] = rows;
        }
    }

    fn follow_causes(&mut self, trail: &Trail<C>) {
        self.caused.clear();
        self.caused.push(C::ZERO);
        for pos in positions(trail) {
            let (step, event) = (&trail.steps[pos], &trail.events[pos]);
            let source = match step.kind {
                Kind::Load | Kind::Rmw => step.source,
                Kind::Join => trail.last(step.other_thread()),
                _ => Pos::NONE,
            };
            let caused = self.caused[at(event.previous)].join(&self.caused[at(source)]);
            self.caused.push(caused.join(&event.hb));
        }
    }

    fn follow_coherence(&mut self, trail: &Trail<C>) {
        let end = at(trail.end());
        self.coherent.clear();
        self.coherent.resize(2 * end, C::ZERO);
        self.through.resize(end, C::ZERO);
        for pos in positions(trail).filter(|pos| trail.steps[*pos].kind == Kind::Load) {
            let loads = &mut self.coherent[slot(trail, &trail.steps[pos])];
            *loads = loads.join(&trail.events[pos].hb);
        }
        for first in positions(trail).filter(|pos| is_first_write(trail, *pos)) {
            let mut before = self.coherent[end + at(first)];
            for write in trail.writes_after(trail.steps[first].location, Pos::NONE) {
                self.through[at(write)] = before.join(&trail.events[write].hb);
                before = self.through[at(write)].join(&self.coherent[at(write)]);
            }
        }
        self.coherent[0] = C::ZERO;
        for pos in positions(trail) {
            let write = match trail.steps[pos].kind {
                Kind::Load => trail.steps[pos].source,
                Kind::Rmw | Kind::Store => pos,
                _ => Pos::NONE,
            };
            let earlier = self.coherent[at(trail.events[pos].previous)];
            self.coherent[at(pos)] = earlier.join(&self.through[at(write)]);
        }
    }

    /// Under `sc` and `tso` this is the model's order. Under `rc11` it is the part of `psc` that
    /// `po`, `rf`, `co` and `fr` make between SC accesses.
    pub fn global_order(&mut self, trail: &Trail<C>, model: Model, spans: &[Span]) -> CallRows {
        let mut order = GlobalOrder::new(trail, model);
        while order.spread() {}
        let mut rows = CallRows::default();
        for (call, span) in spans.iter().enumerate().filter(|(_, span)| span.last.is_some()) {
            rows[call] = begun(&order.all[at(span.last)], spans) | 1 << call;
        }
        rows
    }
}

#[inline(always)]
fn is_first_write<C: Clock>(trail: &Trail<C>, pos: Pos) -> bool {
    trail.steps[pos].kind.writes() && !trail.events[pos].co_before.is_some()
}

struct GlobalOrder<'t, C> {
    trail: &'t Trail<C>,
    model: Model,
    /// What precedes an event, or an earlier one of its thread.
    all: Vec<C>,
    /// What precedes the later loads of its thread. Under `tso` they overtake buffered stores.
    for_loads: Vec<C>,
    /// For a write: what precedes it by `co` and `fr`.
    replaced: Vec<C>,
}

impl<'t, C: Clock> GlobalOrder<'t, C> {
    fn new(trail: &'t Trail<C>, model: Model) -> Self {
        let empty = || vec![C::ZERO; at(trail.end())];
        Self { trail, model, all: empty(), for_loads: empty(), replaced: empty() }
    }

    fn takes_part(&self, pos: Pos) -> bool {
        let step = &self.trail.steps[pos];
        step.kind.is_access()
            && match self.model {
                Model::Sc | Model::Tso => true,
                Model::Rc11 => step.order == Order::SeqCst,
                Model::Ra => false,
            }
    }

    /// One pass along `po` and `rf`, and one along `co` and `fr`. Says whether another is needed.
    fn spread(&mut self) -> bool {
        let trail = self.trail;
        let mut loads = vec![C::ZERO; 2 * at(trail.end())];
        for pos in positions(trail) {
            self.extend(pos);
            if trail.steps[pos].kind == Kind::Load && self.takes_part(pos) {
                let loads = &mut loads[slot(trail, &trail.steps[pos])];
                *loads = loads.join(&self.for_loads[at(pos)]);
            }
        }
        let mut has_grown = false;
        for first in positions(trail).filter(|pos| is_first_write(trail, *pos)) {
            let mut before = loads[at(trail.end()) + at(first)];
            for write in trail.writes_after(trail.steps[first].location, Pos::NONE) {
                if self.takes_part(write) {
                    has_grown |= before.exceeds(&self.all[at(write)]);
                    self.replaced[at(write)] = before;
                    before = before.join(&self.all[at(write)]);
                }
                before = before.join(&loads[at(write)]);
            }
        }
        has_grown
    }

    fn extend(&mut self, pos: Pos) {
        let (step, previous) = (&self.trail.steps[pos], at(self.trail.events[pos].previous));
        let (mut all, mut for_loads) = (self.all[previous], self.for_loads[previous]);
        let buffers = self.model == Model::Tso;
        if step.flags.has(Flags::DRAINS) {
            for_loads = all;
        }
        if self.takes_part(pos) && step.kind == Kind::Load {
            let is_forwarded = buffers && self.trail.steps[step.source].thread == step.thread;
            if self.takes_part(step.source) && !is_forwarded {
                for_loads = for_loads.join(&self.all[at(step.source)]);
            }
            for_loads = for_loads.with(step.thread, pos);
            all = all.join(&for_loads);
        } else if self.takes_part(pos) {
            all = all.join(&self.replaced[at(pos)]).with(step.thread, pos);
        }
        let drains = step.kind == Kind::Rmw
            || (step.order == Order::SeqCst && matches!(step.kind, Kind::Store | Kind::Fence));
        self.for_loads[at(pos)] = if drains || !buffers { all } else { for_loads };
        self.all[at(pos)] = all;
    }
}
