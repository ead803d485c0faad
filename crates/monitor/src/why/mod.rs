//! Why a trace is forbidden: a small part of it, and a cycle for each way to read that.
//!
//! The cycles are found on all pairs of operations, by code that shares nothing with the search.

mod graph;
mod shrink;

pub use shrink::{Judge, Shrunk, shrink};

use crate::problem::Memory;
use crate::{Model, Trace};
use graph::{Chosen, Decision, Graph};
use source::Diagnostic;

/// The most operations for which cycles are looked for, and the most cases.
const MOST_OPERATIONS: usize = 200;
const MOST_CASES: usize = 32;

/// Why one operation takes effect before another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The model keeps them in program order.
    Program,
    /// A barrier is between them.
    Barrier,
    /// The second begins after the first has ended.
    Time,
    /// `rf`
    ReadsFrom,
    /// `co`
    Coherence,
    /// `fr`
    Overwritten,
    /// The second is a final value.
    End,
}

/// An operation of a cycle, and why it comes before the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arc {
    /// Its place in the trace.
    pub operation: usize,
    /// Why.
    pub cause: Cause,
}

/// Something that a trace leaves open. Operations are named by their lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// Where a repeated value comes from.
    Reads {
        /// The read.
        load: u32,
        /// None for the initial 0.
        store: Option<u32>,
    },
    /// The order of two stores to an address.
    Precedes {
        /// The earlier.
        first: u32,
        /// The later.
        second: u32,
    },
}

/// One way to read a trace, and what is wrong with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// What it supposes, beyond what follows from each address alone.
    pub choices: Vec<Choice>,
    /// Each comes before the next, and the last before the first.
    pub cycle: Vec<Arc>,
}

/// What an attempt to refute a trace has found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refutation {
    /// Together they cover every execution.
    Cases(Vec<Case>),
    /// There are too many operations or cases, or the work was stopped.
    TooLarge,
    /// The model allows the trace.
    None,
}

/// # Errors
/// The trace reads a value that nobody stores.
pub fn refute(
    trace: &Trace,
    model: &Model,
    stop: &dyn Fn() -> bool,
) -> Result<Refutation, Diagnostic> {
    if trace.operations.len() > MOST_OPERATIONS {
        return Ok(Refutation::TooLarge);
    }
    let memory = Memory::of(trace)?;
    let (graph, mut cases) = (Graph::new(trace, model, &memory), Vec::new());
    let mut open = vec![(Chosen::default(), Vec::new())];
    while let Some((chosen, choices)) = open.pop() {
        let Some(chosen) = settled(&graph, chosen, stop).filter(|_| cases.len() < MOST_CASES)
        else {
            return Ok(Refutation::TooLarge);
        };
        if let Some(cycle) = graph.cycle(&chosen) {
            cases.push(Case { choices, cycle });
            continue;
        }
        let questions =
            graph.questions(&chosen).into_iter().map(|it| coherent(&graph, &chosen, it));
        let survivors = |options: &Vec<_>| {
            options.iter().filter(|&&it| stop() || graph.cycle(&chosen.with(it)).is_none()).count()
        };
        let Some(options) = questions.min_by_key(survivors) else { return Ok(Refutation::None) };
        for &decision in options.iter().rev() {
            open.push((chosen.with(decision), [&choices[..], &[graph.choice(decision)]].concat()));
        }
    }
    Ok(Refutation::Cases(cases))
}

/// The options that close no cycle at their own cell.
fn coherent(graph: &Graph, chosen: &Chosen, mut options: Vec<Decision>) -> Vec<Decision> {
    options.retain(|&decision| {
        let (Decision::Source(cell, ..) | Decision::Order(cell, ..)) = decision;
        graph.incoherence(&chosen.with(decision), cell).is_none()
    });
    options
}

/// Decides all that has no more than one coherent option, up to the first cycle at one cell.
fn settled(graph: &Graph, mut chosen: Chosen, stop: &dyn Fn() -> bool) -> Option<Chosen> {
    loop {
        let mut has_changed = false;
        for options in graph.questions(&chosen) {
            match coherent(graph, &chosen, options.clone())[..] {
                _ if stop() => return None,
                [] => return Some(chosen.with(options[0])),
                [only] => (chosen, has_changed) = (chosen.with(only), true),
                _ => {}
            }
        }
        if !has_changed {
            return Some(chosen);
        }
    }
}
