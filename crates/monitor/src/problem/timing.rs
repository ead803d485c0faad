//! A guess at when each step happened, which guides the search and decides nothing.

use super::{Problem, Step};
use crate::Trace;
use index_vec::IndexVec;
use itertools::Itertools;

pub(crate) struct Timing {
    /// All steps, earliest first. Every edge points forward in it.
    pub order: Vec<Step>,
    /// By step: its place there.
    pub place: IndexVec<Step, u32>,
}

impl Timing {
    /// Each step is as late as the edges let it be, which meets a third fewer traps than the
    /// middle of its range does. Nothing, if the edges have a cycle.
    pub fn of(problem: &Problem, trace: &Trace) -> Option<Timing> {
        let steps = || (0..problem.steps).map(Step::new);
        let mut place: IndexVec<Step, u32> =
            steps().map(|it| problem.after[it].len() as u32).collect();
        let mut order = Vec::with_capacity(problem.steps);
        order.extend(steps().filter(|&it| place[it] == 0));
        let mut next = 0;
        while let Some(&step) = order.get(next) {
            next += 1;
            for &earlier in &problem.before[step] {
                place[earlier] -= 1;
                order.extend((place[earlier] == 0).then_some(earlier));
            }
        }
        if order.len() < problem.steps {
            return None;
        }
        let follows_file = is_told_by_file(problem, trace);
        for &step in order.iter().filter(|_| follows_file) {
            place[step] =
                problem.after[step].iter().map(|&it| place[it]).fold(step.raw(), u32::min);
        }
        order.reverse();
        if follows_file {
            order.sort_by_key(|&it| place[it]);
        }
        (0..).zip(&order).for_each(|(number, &step)| place[step] = number);
        Some(Timing { order, place })
    }
}

/// Whether repeated values leave few edges between threads, and the lines may be in order of time.
fn is_told_by_file(problem: &Problem, trace: &Trace) -> bool {
    let choices: usize = problem.writers.keys().map(|&it| problem.readers[it].len()).sum();
    let turns = || trace.operations.iter().map(|it| it.thread).dedup();
    16 * choices > trace.operations.len() && turns().count() > 2 * turns().unique().count()
}
