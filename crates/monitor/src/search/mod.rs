//! Looks for an order of all steps, from first to last, and learns from each dead end.
//!
//! The `machine` takes steps. One that can do no harm is taken at once; any other only when the
//! earliest step of the timing waits for it, as the `chase` finds. Where the waits form a trap,
//! the facts that make it one become a nogood, and steps are taken back until one of them fails.
//! So what TSOtool and Axe infer for all pairs of stores in advance is learnt only where a guess
//! was wrong, and nothing is kept for each thread or each address of a step.
//!
//! With repeated values, a wrong guess can hide behind a store of the same value far ahead. So the
//! first attempts keep each step within a window of its guessed place. Only one with no window
//! can answer that there is no order.

mod attempt;
mod chase;
mod machine;
mod nogoods;

use crate::problem::{Problem, Timing};
use attempt::{Attempt, Ending, Limits};

/// In steps. Each next window is twice as wide.
const FIRST_WINDOW: u32 = 16;

/// In traps. It doubles after each round of windows.
const FIRST_PATIENCE: u64 = 500;

/// Nothing, if `stop` says so first.
pub(crate) fn has_order(
    problem: &Problem,
    timing: &Timing,
    stop: &dyn Fn() -> bool,
) -> Option<bool> {
    let windows = std::iter::successors(Some(FIRST_WINDOW), |it| it.checked_mul(2));
    let mut windows = Vec::from_iter(
        windows.take_while(|&it| problem.has_choices && it < problem.steps as u32 / 2),
    );
    let mut patience = FIRST_PATIENCE;
    loop {
        let attempt =
            |window, patience| Attempt::new(problem, timing, Limits { window, patience }).run(stop);
        for window in std::mem::take(&mut windows) {
            match attempt(window, patience) {
                Ending::Ordered => return Some(true),
                Ending::Refuted => windows.clear(),
                Ending::Stalled => windows.push(window),
                Ending::Stopped => return None,
            }
        }
        match attempt(u32::MAX, if windows.is_empty() { u64::MAX } else { patience }) {
            Ending::Ordered => return Some(true),
            Ending::Refuted => return Some(false),
            Ending::Stalled => patience = patience.saturating_mul(2),
            Ending::Stopped => return None,
        }
    }
}
