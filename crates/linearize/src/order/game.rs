//! A quick proof that every client has a linearization.
//!
//! We build one from the front, and the client tries to stop us. A position is the calls that are
//! left, with the specification's state. A call is *good* if it can come next and leads to a position
//! that we win. The client stops us only if it has an edge to each good call from one that is left.
//! Edges have no cycle and are transitive, so it then has one from a call that is not good. If no
//! such edges are consistent, we win.
//!
//! The client may choose anew at each position, which is more than it can. So a loss shows nothing.

use super::extension::Extension;
use super::{Demands, Trial};
use crate::specification::State;
use graph::{CallId, CallRows, Calls, MOST_CALLS, each_call};

/// What holds throughout one game.
struct Rules<'r> {
    extension: &'r Extension,
    demands: &'r Demands,
    /// The calls that are, or may be made, before each.
    threats: CallRows,
}

impl Trial<'_, '_> {
    /// True only if no edges among `allowed`, added to the extension, leave no linearization.
    pub(super) fn always_wins(
        &mut self,
        extension: &Extension,
        demands: &Demands,
        allowed: &CallRows,
    ) -> bool {
        self.scratch.won.clear();
        let threats = std::array::from_fn(|call| allowed[call] | demands.before[call]);
        self.wins(&Rules { extension, demands, threats }, self.returned(), State::default())
    }

    fn wins(&mut self, rules: &Rules, left: Calls, state: State) -> bool {
        if left == 0 {
            return self.may_end(state);
        }
        if let Some(known) = self.scratch.won.get(&(left, state)) {
            return *known;
        }
        let wins = self.choose(rules, left, state);
        self.scratch.won.insert((left, state), wins);
        wins
    }

    fn choose(&mut self, rules: &Rules, left: Calls, state: State) -> bool {
        let (mut states, mut untried, mut idle) = ([state; MOST_CALLS], 0, 0);
        for call in each_call(left) {
            if let Some(next) = self.after(rules.demands, left, state, call) {
                states[call] = next;
                untried |= 1 << call;
                idle |= Calls::from(next == state) << call;
            }
        }
        // Calls that change nothing go together, in whatever order the client has given them.
        while let Some(call) = each_call(idle).find(|it| rules.threats[*it] & left & !idle != 0) {
            idle &= !(1 << call);
        }
        if idle != 0 {
            return self.wins(rules, left & !idle, state);
        }
        let mut good = 0;
        loop {
            let rivals = |call: &CallId| (rules.threats[*call] & left & !good).count_ones();
            let best = each_call(untried).min_by_key(|it| (rivals(it), self.limits.lateness(*it)));
            let Some(call) = best else { return false };
            // Without this, a wrong move would cost a try of every order of the other calls.
            let hope = good | untried;
            if rivals(&call) > 0 && self.can_stop(rules, rules.extension, hope, left & !hope) {
                return false;
            }
            untried &= !(1 << call);
            if self.wins(rules, left & !(1 << call), states[call]) {
                good |= 1 << call;
                if !self.can_stop(rules, rules.extension, good, left & !good) {
                    return true;
                }
            }
        }
    }

    /// Whether the client can put one of `others` before each of `good`.
    fn can_stop(&self, rules: &Rules, extension: &Extension, good: Calls, others: Calls) -> bool {
        let open = each_call(good).filter(|call| extension.before()[*call] & others == 0);
        let choices = |call: &usize| (rules.threats[*call] & others).count_ones();
        let Some(to) = open.min_by_key(choices) else { return true };
        let is_last = good == 1 << to;
        each_call(rules.threats[to] & others).any(|from| {
            let grown = || extension.with(&self.limits, (from, to));
            is_last || grown().is_some_and(|it| self.can_stop(rules, &it, good, others))
        })
    }
}
