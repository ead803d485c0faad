//! Is there a client that makes an execution wrong?
//!
//! A client adds a consistent set of edges (`extension`). The execution is right for it if there is
//! a *linearization*: an order of the calls that agrees with the edges, in which the specification
//! gives the same results and needs no synchronisation that is not there. It must end in a state in
//! which the calls that wait for good may do so.
//!
//! Relinche lists, for each outcome, the least sets of edges that leave no linearization, and tests
//! each. Departure: those lists grow fast, so we search in the one execution. Take a linearization;
//! any client that is not served by it has an edge against it; so try one such edge, with and without.
//! That is exact. `game` cuts nearly all of it off, most often at the root.

mod extension;
mod game;
#[cfg(test)]
mod tests;

pub use extension::{Edge, Limits};

use crate::client::{Call, Reply};
use crate::specification::{Sequential, State, Step};
use extension::Extension;
use graph::{CallId, CallRows, Calls, each_call};
use rustc_hash::{FxHashMap, FxHashSet};

/// The calls of one execution.
pub struct Trial<'t, 's> {
    pub specification: &'t mut Sequential<'s>,
    pub calls: &'t [Call],
    /// `None` for a call that has not returned. It has no part in a linearization.
    pub replies: &'t [Option<Reply>],
    /// The earlier calls of each one's thread.
    pub program_order: &'t CallRows,
    /// The calls that must be free to wait after a linearization.
    pub waiting: Calls,
    pub limits: Limits<'t>,
    pub scratch: &'t mut Scratch,
}

/// Tables that keep their room from one execution to the next.
#[derive(Default)]
pub struct Scratch {
    won: FxHashMap<(Calls, State), bool>,
    dead_ends: FxHashSet<(Calls, State)>,
}

/// What a linearization must agree with.
struct Demands {
    before: CallRows,
    synchronised: CallRows,
}

/// The calls that have a reply.
pub fn returned(replies: &[Option<Reply>]) -> Calls {
    replies.iter().rev().fold(0, |calls, reply| calls << 1 | Calls::from(reply.is_some()))
}

/// The calls that have begun, and have not returned.
pub fn waiters(replies: &[Option<Reply>], program_order: &CallRows) -> Calls {
    let returned = returned(replies);
    let waits = |call: &CallId| replies[*call].is_none() && program_order[*call] & !returned == 0;
    (0..replies.len()).filter(waits).map(|call| 1 << call).sum()
}

impl Trial<'_, '_> {
    fn returned(&self) -> Calls {
        returned(self.replies)
    }

    fn may_end(&mut self, state: State) -> bool {
        each_call(self.waiting).all(|call| self.specification.may_wait(state, self.calls, call))
    }

    /// Whether there is a linearization if the client adds nothing, and synchronisation is not asked for.
    pub fn may_wait(&mut self) -> bool {
        let demands = Demands { before: *self.program_order, synchronised: [Calls::MAX; _] };
        self.linearization(&demands).is_some()
    }

    /// A set of edges that leaves no linearization, none of which can be spared. The limits may
    /// allow more than the model does, so each such set is put to `is_consistent`.
    pub fn refute(&mut self, is_consistent: &mut dyn FnMut(&[Edge]) -> bool) -> Option<Vec<Edge>> {
        let (mut edges, allowed) = (Vec::new(), self.limits.single_edges(self.returned()));
        self.search(&Extension::default(), allowed, &mut edges, is_consistent).then_some(edges)
    }

    /// Whether some edges more, all among `allowed`, do it. They are then left in `edges`.
    fn search(
        &mut self,
        extension: &Extension,
        mut allowed: CallRows,
        edges: &mut Vec<Edge>,
        is_consistent: &mut dyn FnMut(&[Edge]) -> bool,
    ) -> bool {
        let demands = self.demands(extension);
        if self.always_wins(extension, &demands, &allowed) {
            return false;
        }
        let Some(order) = self.linearization(&demands) else { return is_consistent(edges) };
        for distance in 1..order.len() {
            for (&to, &from) in order.iter().zip(&order[distance..]) {
                if allowed[to] >> from & 1 == 0 {
                    continue;
                }
                let grown = extension.with(&self.limits, (from, to));
                if let Some(grown) = grown {
                    edges.push((from, to));
                    if self.search(&grown, allowed, edges, is_consistent) {
                        return true;
                    }
                    edges.pop();
                }
                allowed[to] &= !(1 << from);
                if grown.is_some() && self.always_wins(extension, &demands, &allowed) {
                    return false;
                }
            }
        }
        false
    }

    /// Takes out the edges without which there is still no linearization. What the library's own
    /// synchronisation adds to them is not counted, since the specification may lack it.
    pub fn trim(&mut self, edges: &[Edge]) -> Vec<Edge> {
        let whole = self.extension(edges);
        let calls = 0..self.calls.len();
        let implied =
            calls.flat_map(|to| each_call(whole.before()[to]).map(move |from| (from, to)));
        let mut kept = Vec::from_iter(implied.filter(|edge| !edges.contains(edge)));
        kept.extend(edges);
        for edge in kept.clone() {
            let fewer = Vec::from_iter(kept.iter().copied().filter(|it| *it != edge));
            let mut before = *self.program_order;
            fewer.iter().for_each(|(from, to)| before[*to] |= 1 << from);
            let synchronised = self.extension(&fewer).synchronised(&self.limits);
            if self.linearization(&Demands { before, synchronised }).is_none() {
                kept = fewer;
            }
        }
        kept.sort_unstable();
        kept
    }

    /// Only the chains by `hb` are worked out.
    fn extension(&self, edges: &[Edge]) -> Extension {
        let limits = Limits { caused: self.limits.synchronised, global: None, ..self.limits };
        let add = |it: Extension, edge: &Edge| {
            it.with(&limits, *edge).expect("the edges were consistent")
        };
        edges.iter().fold(Extension::default(), add)
    }

    fn demands(&self, extension: &Extension) -> Demands {
        let before =
            std::array::from_fn(|call| extension.before()[call] | self.program_order[call]);
        Demands { before, synchronised: extension.synchronised(&self.limits) }
    }

    /// The state after a call, if it can come next of those that are `left`.
    #[inline]
    fn after(
        &mut self,
        demands: &Demands,
        left: Calls,
        state: State,
        call: CallId,
    ) -> Option<State> {
        let reply = self.replies[call].filter(|_| demands.before[call] & left == 0)?;
        let Step { state, needs } = self.specification.step(state, self.calls, call, reply)?;
        (needs & !demands.synchronised[call] == 0).then_some(state)
    }

    fn linearization(&mut self, demands: &Demands) -> Option<Vec<CallId>> {
        self.scratch.dead_ends.clear();
        let mut order = Vec::new();
        self.complete(demands, (self.returned(), State::default()), &mut order).then_some(order)
    }

    fn complete(
        &mut self,
        demands: &Demands,
        (left, state): (Calls, State),
        order: &mut Vec<CallId>,
    ) -> bool {
        if left == 0 {
            return self.may_end(state);
        }
        if !self.scratch.dead_ends.insert((left, state)) {
            return false;
        }
        // Those that few others can precede go first, so that few edges go against the order.
        let mut next = Vec::from_iter(each_call(left));
        let followed = |call: CallId| (self.limits.coherent[call] & left).count_ones();
        next.sort_by_key(|call| (followed(*call), self.limits.lateness(*call)));
        next.into_iter().any(|call| {
            let Some(state) = self.after(demands, left, state, call) else { return false };
            order.push(call);
            let found = self.complete(demands, (left & !(1 << call), state), order);
            order.truncate(order.len() - usize::from(!found));
            found
        })
    }
}
