//! Memory models. Depends on `cat`, `graph` and `source`.
//!
//! A model is a cat file. `compile` turns it into a `circuit` of relation operations for one set of
//! events, and [`Bounds`] runs that on candidates that are only partly chosen. For a search over
//! all tests, it gives a [`formula`] instead.
//!
//! For `check`, the files in `models/` are the definition: `definition` runs them on an execution,
//! for the oracle and for each witness. `axioms` states four of them over matrices, for the
//! engine, and `sparse` over vector clocks, for executions that are too long for matrices.

mod analysis;
mod any;
mod axioms;
mod built_in;
mod circuit;
mod compile;
mod definition;
mod digraph;
mod events;
mod form;
pub mod formula;
mod loaded;
mod sparse;
mod weak;
mod witness;

pub use analysis::Filter;
pub use any::{
    Analysed, AnyModel, Assumptions, Causality, Checker, Dialect, ModelFiles, Refinement,
    Sequences, Tuned,
};
pub use built_in::{BuiltIn, Embedded, Language};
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

/// Whether a word in the name of a flag says that it reports data races.
pub fn names_a_race(flag: &str) -> bool {
    let words = heck::ToSnakeCase::to_snake_case(flag);
    let mut words = words.split(|it: char| !it.is_alphabetic());
    words.any(|it| ["race", "races", "racy", "datarace", "dr"].contains(&it))
}

/// Checks what can be of a witness under any model: that its execution is well formed, though a read
/// may stand before its write, and shows the error that is claimed, if only threads order events.
pub fn shows_its_error(witness: &Witness) -> Result<(), String> {
    let events = &witness.execution.events;
    form::check_with_cycles(&witness.execution)?;
    witness::check(witness, &|a, b| a < b && events[a.index()].thread == events[b.index()].thread)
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

    /// Whether the model's cat file allows the execution, whose `rf` may point anywhere in its list
    /// of events. The cost is cubic: meant for up to a few thousand events.
    pub fn allows(self, execution: &Execution) -> bool {
        definition::allows(self, execution)
    }

    /// The same as [`Self::allows`], and many times as fast.
    pub fn consistent(self, execution: &Execution) -> bool {
        Relations::of(execution).consistent(self)
    }

    /// Happens-before, which is transitive and includes program order. Costs as [`Self::allows`].
    pub fn happens_before(self, execution: &Execution) -> Relation {
        definition::happens_before(self, execution)
    }

    /// Checks that an execution of any length is well formed and consistent, or says what is wrong.
    pub fn admits(self, execution: &Execution) -> Result<(), String> {
        self.clocks_if_admitted(execution).map(drop)
    }

    /// The same as [`Self::consistent`], and faster on all but the smallest executions. One that is an
    /// interleaving is consistent under each model.
    pub fn keeps_axioms(self, execution: &Execution) -> bool {
        let placed = Placed::new(execution);
        placed.atomicity() && placed.is_sequentially_consistent()
            || self != Model::Sc
                && placed.broken_axiom(self, &Clocks::new(execution, self)).is_none()
    }

    /// Checks that the model [admits](Self::admits) a witness's execution, that this shows the
    /// error that is claimed, and, unless it is too long, that the cat file [allows](Self::allows)
    /// it. Else says what is wrong, naming events by their places.
    pub fn confirms(self, witness: &Witness) -> Result<(), String> {
        let execution = &witness.execution;
        let clocks = self.clocks_if_admitted(execution)?;
        witness::check(witness, &|a, b| clocks.happens_before(a, b))?;
        if definition::fits(execution) && !self.allows(execution) {
            return Err(format!("{}.cat forbids the execution", self.name()));
        }
        Ok(())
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
