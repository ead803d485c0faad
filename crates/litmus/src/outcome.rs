//! What a test observes when its threads have ended, and what it asks about that.

use crate::{Address, Value};

/// A place in [`Condition::slots`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SlotId(pub u32);

/// One value that the condition, the filter or `locations` needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A register. Each path of its thread gives it a term, in [`Path::finals`](crate::Path::finals).
    Register,
    /// What the final write to this address wrote. With mixed sizes, each piece has a slot.
    Memory(Address),
}

/// How a condition is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// `exists`
    Exists,
    /// `~exists`
    NotExists,
    /// `forall`
    Forall,
}

/// A final state as it is printed, without the line's end. States sort as herd7 sorts them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    text: String,
}

impl std::fmt::Display for State {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// The final condition, the filter and the locations to show. It prints as in a `Condition` line.
#[derive(Clone, Debug)]
pub struct Condition {
    /// How it is asked.
    pub quantifier: Quantifier,
    /// The values that it needs. The methods take one value for each, or `None` if not yet known.
    pub slots: Vec<Slot>,
}

impl Condition {
    /// Whether the test has a `filter`.
    pub fn has_filter(&self) -> bool {
        unimplemented!()
    }

    /// Whether the filter keeps a state, if the known values decide that. It is called very often.
    pub fn keeps(&self, values: &[Option<Value>]) -> Option<bool> {
        unimplemented!("{values:?}")
    }

    /// Whether the proposition under the quantifier holds, if the known values decide that.
    pub fn holds(&self, values: &[Option<Value>]) -> Option<bool> {
        unimplemented!("{values:?}")
    }

    /// What is shown of a state.
    pub fn state(&self, values: &[Value]) -> State {
        unimplemented!("{values:?}")
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        unimplemented!()
    }
}
