//! The models, as unions of edges that must be acyclic, and the automaton that follows from them.
//!
//! A cycle alternates between legs, which are pairs in `po` that an axiom orders, and chains of `rf`,
//! `co` and `fr` at one address. Two chains at the same address have a shortcut, since `co` is total.
//! So the patterns of a model are its cycles of legs that visit no address twice: finitely many.
//! [`Model::automaton`] recognises one leg, and a pattern is one copy of it for each address.

/// A memory model that a protocol may provide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// Sequential consistency.
    Sc,
    /// Total store order.
    Tso,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Load,
    Store,
}

/// Two accesses of one core, the first before the second.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub first: Kind,
    pub second: Kind,
    pub is_same_address: bool,
    pub is_fenced: bool,
}

/// A part of `po`.
#[derive(Clone, Copy, Debug)]
enum Order {
    Between(&'static [Kind], &'static [Kind]),
    SameAddress,
    Fenced,
}

/// `acyclic orders | rf | co | fr`, or the same with `rfe`.
#[derive(Debug)]
pub struct Axiom {
    /// As in the model's `.cat` file.
    pub name: &'static str,
    orders: &'static [Order],
    pub has_internal_rf: bool,
}

const ANY: &[Kind] = &[Kind::Load, Kind::Store];
const LOADS: &[Kind] = &[Kind::Load];
const STORES: &[Kind] = &[Kind::Store];

const SC: [Axiom; 1] =
    [Axiom { name: "sc", orders: &[Order::Between(ANY, ANY)], has_internal_rf: true }];

const TSO: [Axiom; 2] = [
    Axiom { name: "coherence", orders: &[Order::SameAddress], has_internal_rf: true },
    Axiom {
        name: "tso",
        orders: &[Order::Between(LOADS, ANY), Order::Between(STORES, STORES), Order::Fenced],
        has_internal_rf: false,
    },
];

impl Axiom {
    pub fn orders(&self, pair: Pair) -> bool {
        self.orders.iter().any(|order| match order {
            Order::Between(from, to) => from.contains(&pair.first) && to.contains(&pair.second),
            Order::SameAddress => pair.is_same_address,
            Order::Fenced => pair.is_fenced,
        })
    }
}

/// An access with which a leg may end: its kind, and whether it is to the leg's first address.
pub type Exit = (Kind, bool);

const EXITS: [Exit; 4] =
    [(Kind::Load, false), (Kind::Load, true), (Kind::Store, false), (Kind::Store, true)];

/// What is ordered after the accesses that a leg has begun with: now, and once a fence has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Ordered {
    now: [bool; EXITS.len()],
    fenced: [bool; EXITS.len()],
}

/// A state of the automaton for a leg. In state 0 the leg has not begun.
#[derive(Debug, PartialEq, Eq)]
pub struct Phase {
    /// The accesses that complete the leg.
    pub exits: Vec<Exit>,
    /// The next state on a load that the chain at the leg's first address reaches.
    pub after_load: usize,
    /// The same on a store.
    pub after_store: usize,
    pub after_fence: usize,
}

impl Model {
    /// `sc` or `tso`.
    pub fn name(self) -> &'static str {
        match self {
            Model::Sc => "sc",
            Model::Tso => "tso",
        }
    }

    /// Each is transitive on `po`, and only one orders different addresses. So legs need not be
    /// joined, and a cycle of legs belongs to one axiom.
    pub(crate) fn axioms(self) -> &'static [Axiom] {
        match self {
            Model::Sc => &SC,
            Model::Tso => &TSO,
        }
    }

    pub(crate) fn orders(self, pair: Pair) -> bool {
        self.axioms().iter().any(|axiom| axiom.orders(pair))
    }

    /// By the subset construction.
    pub(crate) fn automaton(self) -> Vec<Phase> {
        let (mut states, mut phases) = (vec![Ordered::default()], Vec::new());
        while let Some(&state) = states.get(phases.len()) {
            let fenced = Ordered { now: state.fenced, ..state };
            let next = [self.begin(state, Kind::Load), self.begin(state, Kind::Store), fenced];
            let [after_load, after_store, after_fence] = next.map(|next| {
                states.iter().position(|&known| known == next).unwrap_or_else(|| {
                    states.push(next);
                    states.len() - 1
                })
            });
            let exits = EXITS.into_iter().zip(state.now).filter(|it| it.1).map(|it| it.0).collect();
            phases.push(Phase { exits, after_load, after_store, after_fence });
        }
        phases
    }

    fn begin(self, mut state: Ordered, first: Kind) -> Ordered {
        // Once the leg has begun, a load may be of the core's own store.
        let may_be_internal = first == Kind::Load && state != Ordered::default();
        for axiom in self.axioms().iter().filter(|it| it.has_internal_rf || !may_be_internal) {
            for (at, (second, is_same_address)) in EXITS.into_iter().enumerate() {
                let pair = |is_fenced| Pair { first, second, is_same_address, is_fenced };
                state.now[at] |= axiom.orders(pair(false));
                state.fenced[at] |= axiom.orders(pair(true));
            }
        }
        state
    }
}
