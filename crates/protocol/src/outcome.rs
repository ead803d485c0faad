//! What a check has found, as plain data.

use crate::{Mark, Pass};

/// The sizes and conditions of a protocol.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Their names in the model.
    pub cores: Vec<String>,
    /// Their names in the model.
    pub addresses: Vec<String>,
    /// Whether any fence is marked.
    pub has_fences: bool,
    /// The lines of the model's `assume`s.
    pub assumptions: Vec<u32>,
    /// If some check compares values: how many it is tried with.
    pub checked_values: Option<usize>,
    /// A line that may tell the values of a scalarset apart, so that symmetry cannot be used.
    pub asymmetry: Option<u32>,
}

/// The result of [`crate::check`].
#[derive(Debug)]
pub struct Outcome {
    /// What was found.
    pub verdict: Verdict,
    /// The searches that came to an answer, each with its number of states.
    pub searches: Vec<(Pass, u64)>,
}

/// Whether the protocol provides the model.
#[derive(Debug)]
pub enum Verdict {
    /// It does, and keeps its own properties.
    Ok,
    /// This run shows that it does not.
    Violation(Witness),
    /// No run is bad, but the runs leave something out.
    Unreached(Vec<Unreached>),
    /// A search did not end.
    Cut(Cut),
}

/// Why a search did not end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// The watcher asked for it.
    Stopped,
    /// The verifier reached the limit on memory.
    Memory,
}

/// Something that happens in no run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreached {
    /// A mark, at its line.
    Mark(Mark, u32),
    /// A load or a store, by a core and of an address. `None` is any.
    Access(Mark, Option<String>, Option<String>),
    /// Where cores and addresses are one scalarset: a load or a store of the core's own address, or
    /// else of another.
    Kin(Mark, bool),
    /// One of the model's `cover`s, at its line.
    Cover(Option<String>, u32),
}

/// A run from a start state, in which each store has a value of its own.
#[derive(Debug)]
pub struct Witness {
    /// What is wrong with it.
    pub fault: Fault,
    /// The first is the start state.
    pub steps: Vec<Step>,
    /// The marks that it calls, in order.
    pub events: Vec<Event>,
}

/// A rule that fires.
#[derive(Clone, Debug)]
pub struct Step {
    /// The rule's name, if it has one.
    pub rule: Option<String>,
    /// The rule's line.
    pub line: u32,
    /// The parameters of its rulesets, and their values.
    pub parameters: Vec<(String, String)>,
    /// The parts of the state that it changes, and their new values. `None` is undefined.
    pub changes: Vec<(String, Option<String>)>,
}

/// A call of a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// Which one.
    pub mark: Mark,
    /// An index into [`Scope::cores`].
    pub core: usize,
    /// An index into [`Scope::addresses`]; 0 for a fence.
    pub address: usize,
    /// Counted from the initial value, which is 0.
    pub value: u64,
    /// An index into [`Witness::steps`].
    pub step: usize,
    /// The mark's line.
    pub line: u32,
}

/// What is wrong with a run.
#[derive(Debug)]
pub enum Fault {
    /// The model forbids what its loads return.
    Forbidden(Refutation),
    /// This event loads a value that no store has written to its address, or an undefined one.
    Stray(usize),
    /// An invariant, an assertion, an `error` or a liveness property of the model's own fails.
    Property {
        /// Which of those it is.
        what: &'static str,
        /// Its message.
        name: Option<String>,
        /// Its line.
        line: u32,
    },
    /// The last step breaks a rule of Murphi, at this line.
    Trap(u32, String),
    /// At its end no rule can fire. Or, if a core is named, no run lets that core go on loading.
    Deadlock(Option<usize>),
}

/// Why the model forbids a run.
#[derive(Debug)]
pub struct Refutation {
    /// The name of the axiom.
    pub axiom: &'static str,
    /// A shortest cycle: indices into [`Witness::events`], each with its edge to the next.
    pub cycle: Vec<(usize, Edge)>,
    /// The run's program and its outcome.
    pub litmus: String,
    /// The loads alone would be allowed, so the test also states `co` as the marks give it.
    pub needs_co: bool,
}

/// A relation between two accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// Program order.
    Po,
    /// Program order that holds only because of a fence.
    Fence,
    /// From a store to a load that returns its value.
    Rf,
    /// From a store to one that commits later.
    Co,
    /// From a load to a store that commits after the one that it read.
    Fr,
}
