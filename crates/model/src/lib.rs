//! The axioms of the built-in memory models, written plainly over bit matrices. They are the
//! definition: the oracle filters by them, and every witness is held against them before it is
//! shown. A witness can be too long for matrices, so `sparse` states the same axioms over vector
//! clocks. Depends only on `graph`.

mod axioms;
mod built_in;
mod circuit;
mod compile;
mod digraph;
mod events;
mod form;
mod loaded;
mod sparse;
mod weak;
mod witness;

pub use built_in::{BuiltIn, Embedded};
pub use circuit::{Bounds, Choice, Circuit, Input, Mark, OneOfChoice, OrderChoice};
pub use compile::{Inspection, Reason, Stop};
pub use loaded::{Cat, Chosen, Events, Given, Part, Position};
pub use weak::{WeakStep, weak_steps};

use axioms::Relations;
use graph::{Execution, Relation, Witness};
use sparse::{Clocks, Placed};

/// Runs a step of a recursion that is as deep as a model makes it, on a new stack if need be.
fn with_room<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 8 << 20, step)
}

/// A built-in memory model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Model {
    /// Repaired C11, with C++20's release sequences.
    Rc11,
    /// `Rc11` without its SC axiom.
    Ra,
    /// Sequential consistency.
    Sc,
    /// x86 total store order.
    Tso,
}

impl Model {
    /// Every built-in model, the default first.
    pub const ALL: [Model; 4] = [Model::Rc11, Model::Ra, Model::Sc, Model::Tso];

    /// The spelling on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Model::Rc11 => "rc11",
            Model::Ra => "ra",
            Model::Sc => "sc",
            Model::Tso => "tso",
        }
    }

    /// Whether the model allows the execution, whose `rf` may point anywhere in its list of events.
    /// The cost is cubic: meant for up to a few thousand events.
    pub fn consistent(self, execution: &Execution) -> bool {
        Relations::of(execution).consistent(self)
    }

    /// Happens-before, which is transitive and includes program order. Costs as [`Self::consistent`].
    pub fn happens_before(self, execution: &Execution) -> Relation {
        Relations::of(execution).hb(self)
    }

    /// Checks that an execution of any length is well formed and consistent, or says what is wrong.
    pub fn admits(self, execution: &Execution) -> Result<(), String> {
        self.clocks_if_admitted(execution).map(drop)
    }

    /// Checks that the model [admits](Self::admits) a witness's execution, and that this shows the
    /// error that is claimed. Else says what is wrong, naming events by their places.
    pub fn confirms(self, witness: &Witness) -> Result<(), String> {
        witness::check(witness, &self.clocks_if_admitted(&witness.execution)?)
    }

    fn clocks_if_admitted(self, execution: &Execution) -> Result<Clocks<'_>, String> {
        form::check(execution)?;
        let clocks = Clocks::new(execution, self);
        match Placed::new(execution).broken_axiom(self, &clocks) {
            None => Ok(clocks),
            Some(axiom) => Err(format!("the execution breaks {axiom} under {}", self.name())),
        }
    }
}
