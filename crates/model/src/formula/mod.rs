//! A model for any events at all: relation operations on the names that a test defines.
//!
//! A set is held as its identity relation, as in a circuit.

mod ends;

pub use crate::circuit::Operation;
pub use cat::Property;

/// A place in [`Formula::terms`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TermId(pub(crate) u32);

impl TermId {
    /// Its place.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A relation.
#[derive(Clone, Debug)]
pub enum Term {
    /// The same for all events.
    Constant {
        /// Whether each event is related to itself.
        loops: bool,
        /// Whether it is related to every other.
        others: bool,
    },
    /// What a test defines under this name; or `rf`, `FW` or `pco`.
    Input(String),
    /// The result of an operation.
    Computed(Operation, Vec<TermId>),
    /// What a `with` chooses.
    Chosen(Selection),
    /// A variable of a recursion.
    Unknown,
    /// The least solution for one variable of a recursion: its variables with their definitions,
    /// and the place of that one.
    Least(Vec<(TermId, TermId)>, usize),
}

/// What a `with` chooses from.
#[derive(Clone, Debug)]
pub enum Selection<T = TermId> {
    /// The strict total orders on a set, or on each of its parts that have one location.
    Order {
        /// The set.
        members: T,
        /// Whether only events with the same location are ordered.
        per_location: bool,
    },
    /// The parts of a relation.
    Subset(T),
    /// Some relations.
    OneOf(Vec<T>),
}

/// That a relation has a property, or lacks it.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// The property.
    pub property: Property,
    /// Whether it lacks it.
    pub negated: bool,
    /// The relation.
    pub subject: TermId,
}

/// A model, for any events of one language.
#[derive(Clone, Debug, Default)]
pub struct Formula {
    /// Only those that some claim needs. Operands come first.
    pub terms: Vec<Term>,
    /// What holds of an execution that the model allows, for some choices.
    pub axioms: Vec<Claim>,
    /// What `deadness_requires` asks.
    pub deadness: Vec<Claim>,
    /// Each holds of an execution with a data race, or with other undefined behaviour.
    pub races: Vec<Claim>,
    /// The first choice that orders writes location by location, and that an axiom makes start with
    /// the initial write and end with the final one. So it stands for the `co` of an execution.
    pub coherence: Option<TermId>,
}

impl Formula {
    /// By term: whether it needs the solution of a recursion.
    pub fn recursive_terms(&self) -> Vec<bool> {
        let mut are_recursive = Vec::new();
        for term in &self.terms {
            let operands = match term {
                Term::Computed(_, operands) | Term::Chosen(Selection::OneOf(operands)) => operands,
                Term::Chosen(
                    Selection::Order { members: operand, .. } | Selection::Subset(operand),
                ) => std::slice::from_ref(operand),
                _ => &[],
            };
            let is_recursive = matches!(term, Term::Least(..))
                || operands.iter().any(|it| are_recursive[it.index()]);
            are_recursive.push(is_recursive);
        }
        are_recursive
    }

    /// Whether the model needs what a test defines under a name.
    pub fn uses(&self, name: &str) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Input(own) if own == name))
    }
}

/// What a test defines under a name, over all tests that are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A set of events.
    Set {
        /// Whether it is always empty. What the model does with it then need not be encoded.
        is_empty: bool,
    },
    /// A relation.
    Relation {
        /// Likewise.
        is_empty: bool,
    },
    /// Something that cannot be encoded.
    Opaque,
}
