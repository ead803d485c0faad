//! What a random test or model can have, for telling whether the generators reach it.

/// Declares the features, each with its words in the statistics.
macro_rules! features {
    ($($feature:ident = $name:literal,)*) => {
        /// Something that the search or the compiler treats in a way of its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Feature {
            $(#[doc = $name] $feature,)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Feature] = &[$(Feature::$feature,)*];

            /// What follows "have" in the statistics.
            pub fn name(self) -> &'static str {
                match self {
                    $(Feature::$feature => $name,)*
                }
            }
        }
    };
}

features! {
    Plain = "a plain access or operator",
    Update = "a read-modify-write",
    Branch = "a branch",
    Loop = "a loop",
    ComputedAddress = "a computed address",
    ComputedValue = "a computed value",
    MixedSizes = "mixed sizes",
    ManyEvents = "dozens of events",
    Filter = "a filter",
    Forall = "a `forall` condition",
    Negation = "a difference or a complement",
    NegatedAxiom = "a negated axiom",
    Undefined = "`undefined_unless`",
    DynamicSet = "a domain, a range or FW",
    Values = "`different-values`",
    Ends = "pco or co0",
    Monotone = "a `let rec` written as monotone",
    NonMonotone = "any other `let rec`",
    Mutual = "a mutual `let rec`",
    When = "`when`",
    Closure = "a closure as `r | r;r`",
    Condition = "an `if` or a `match` on a relation",
    Try = "`try`",
    Coherence = "the library's co",
    Orders = "linearisations",
    Cross = "a cross",
    Map = "a map over relations",
    Walk = "a walk of its own over relations",
    Listed = "a listed set of relations",
    Algebra = "an operator on sets of relations",
    OtherChoice = "a choice of a set, a tag, a tuple or a function",
    Procedure = "a procedure",
    ForallStatement = "a `forall` statement",
    Ordered = "a result that depends on the order of a set",
}
