//! A trace under a model, as steps that must be put in order.
//!
//! A step is an access, or only joins others. Edges say which steps come before which in every
//! order: what the model keeps of program order, and reads-from where a value has one source.

mod build;
mod lists;
mod memory;
mod rules;
mod timing;

pub(crate) use lists::Lists;
pub(crate) use memory::{Memory, Touch};
pub(crate) use timing::Timing;

use crate::{Model, Trace};
use index_vec::define_index_type;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

define_index_type! {
    /// The first steps are the operations of the trace, in their order.
    pub(crate) struct Step = u32;
}

define_index_type! {
    pub(crate) struct Cell = u32;
}

define_index_type! {
    pub(crate) struct Datum = u32;
}

/// What a step does to one cell.
#[derive(Clone, Copy)]
pub(crate) enum Effect {
    /// It gets the datum from its one source, which the edges see to.
    Read(Datum),
    /// It needs a repeated datum in the cell, unless `forward` has yet to take effect.
    Await { cell: Cell, datum: Datum, forward: Option<Step> },
    /// Comes after the other effects of its step.
    Write { cell: Cell, datum: Datum },
}

/// Two steps that must see the same store of a repeated datum. Once `start` and `forward` are
/// taken, and until `end` is, no other step writes the cell.
#[derive(Clone, Copy)]
pub(crate) struct Guard {
    pub cell: Cell,
    pub start: Step,
    pub forward: Option<Step>,
    pub end: Step,
}

pub(crate) struct Problem<'m> {
    pub memory: &'m Memory,
    pub steps: usize,
    pub before: Lists<Step, Step>,
    pub after: Lists<Step, Step>,
    pub effects: Lists<Step, Effect>,
    pub readers: Lists<Datum, Step>,
    /// For a repeated datum: its stores by thread, in program order.
    pub writers: FxHashMap<Datum, Vec<Vec<Step>>>,
    /// Whether a repeated datum is read.
    pub has_choices: bool,
    /// Each is listed under its start and under its end.
    pub guards: FxHashMap<Step, SmallVec<[Guard; 2]>>,
}

impl<'m> Problem<'m> {
    pub fn new(trace: &Trace, memory: &'m Memory, model: &Model) -> Self {
        build::problem(trace, memory, model)
    }
}
