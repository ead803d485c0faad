//! What a bell file says about the tags that a test may put on its events.

/// The declarations of a bell file. A model computes them, and a test is checked against them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declarations {
    /// Each `enum` with its tags. `scopes`, `regions` and `levels` have a meaning of their own.
    pub enums: Vec<(String, Vec<String>)>,
    /// Each `instructions` and `default` statement.
    pub instructions: Vec<Instructions>,
    /// Pairs of a scope and the next wider one, from the functions `wider` and `narrower`.
    pub wider: Vec<(String, String)>,
}

/// One way to tag one kind of event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instructions {
    /// The kind of event, as it is spelled: `R`, `W`, `F`, `RMW`, `SRCU` and so on.
    pub kind: String,
    /// For each position in a list of tags, the tags that may stand there.
    pub positions: Vec<Vec<String>>,
    /// Whether these are the tags of an event that was written with none.
    pub default: bool,
}
