//! Which events are shown, and which of them fold into one step.
//!
//! A library call is one step for as long as no other step comes between its events, so the steps
//! stay in an order that agrees with what each read saw.

use super::calls;
use super::memory::Memory;
use super::{access, numbered};
use graph::{Access, Area, Choice, Event, EventId, Execution, Kind, Mode};
use rustc_hash::FxHashSet;

/// No synchronising call shows more accesses than this.
const LONGEST_CALL: usize = 4;

pub enum Fold {
    /// An event that speaks for itself.
    Single(EventId),
    /// Accesses of one library call.
    Call(Vec<EventId>),
}

pub struct Trace {
    pub folds: Vec<Fold>,
    /// For each event, its place in `folds`.
    steps: Vec<Option<usize>>,
}

enum Showing {
    Hidden,
    Alone,
    InCall,
}

impl Trace {
    /// The `named` events each get a step of their own, whatever they are.
    pub fn new(execution: &Execution, memory: &Memory<'_>, named: &[EventId]) -> Self {
        let named = FxHashSet::from_iter(named);
        let mut trace = Self { folds: Vec::new(), steps: Vec::new() };
        for (id, event) in numbered(execution) {
            let showing =
                if named.contains(&id) { Showing::Alone } else { showing(id, event, memory) };
            match (showing, trace.folds.last_mut()) {
                (Showing::Hidden, _) => {
                    trace.steps.push(None);
                    continue;
                }
                (Showing::InCall, Some(Fold::Call(events)))
                    if goes_on(execution, events, event) =>
                {
                    events.push(id);
                }
                (Showing::InCall, _) => trace.folds.push(Fold::Call(vec![id])),
                (Showing::Alone, _) => trace.folds.push(Fold::Single(id)),
            }
            trace.steps.push(Some(trace.folds.len() - 1));
        }
        trace
    }

    /// Counted from 0.
    pub fn step_of(&self, event: EventId) -> Option<usize> {
        self.steps[event.index()]
    }
}

fn showing(id: EventId, event: &Event, memory: &Memory<'_>) -> Showing {
    let shown = match &event.kind {
        Kind::Access(access) => return showing_access(id, event, access, memory),
        Kind::Start | Kind::End => false,
        Kind::Spawn(_) | Kind::Join(_) | Kind::Output(_) | Kind::Retire { .. } => true,
        Kind::Fence(_) => calls::call(event.origin).is_none(),
        Kind::Choose { choice: Choice::Value, .. } => true,
        Kind::Choose { choice, taken } => *taken != 0 && *choice != Choice::Waiter,
        Kind::Allocate { address, .. } | Kind::Free { address, .. } => {
            address.area().is_some_and(Area::is_heap)
        }
    };
    if shown { Showing::Alone } else { Showing::Hidden }
}

fn showing_access(id: EventId, event: &Event, access: &Access, memory: &Memory<'_>) -> Showing {
    let atomic = matches!(access.mode, Mode::Atomic(_));
    match (calls::role(event.origin), calls::call(event.origin)) {
        _ if memory.is_library_state(access.address, id) => Showing::Hidden,
        (Some(role), _) if role.deed(access).is_some() => Showing::InCall,
        (Some(_), _) => Showing::Hidden,
        (None, _) if atomic && !calls::is_internal(access) => Showing::Alone,
        (None, _) if memory.is_dull(access.address, id) => Showing::Hidden,
        (None, Some(_)) => Showing::InCall,
        (None, None) => Showing::Alone,
    }
}

/// Whether an event belongs to the same call as the events before it, and not to the next call
/// from the same line. A synchronising call that writes a word again has moved on.
fn goes_on(execution: &Execution, events: &[EventId], next: &Event) -> bool {
    let first = &execution.events[events[0].index()];
    if (first.thread, first.origin) != (next.thread, next.origin) {
        return false;
    }
    let written = |event: &Event| access(event).filter(|a| a.written.is_some()).map(|a| a.address);
    let repeats = |id: &EventId| written(&execution.events[id.index()]) == written(next);
    calls::role(next.origin).is_none()
        || written(next).is_none()
        || !events.iter().rev().take(LONGEST_CALL).any(repeats)
}
