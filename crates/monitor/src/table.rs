//! A model as a table: which accesses of one thread stay in order.
//!
//! All accesses take effect in one order. A load gets the last store to its address before it in
//! that order, or else one of its own thread that has yet to take effect, which is forwarding.
//! Each address is coherent.

use std::ops::BitOr;

/// A kind of access. An update is two of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Load,
    Store,
    UpdateRead,
    UpdateWrite,
}

impl Kind {
    pub const ALL: [Kind; 4] = [Kind::Load, Kind::Store, Kind::UpdateRead, Kind::UpdateWrite];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds(u8);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const ALL: Kinds = Kinds::READS.with(Kinds::WRITES);
    pub const READS: Kinds = Kinds::of(Kind::Load).with(Kinds::of(Kind::UpdateRead));
    pub const WRITES: Kinds = Kinds::of(Kind::Store).with(Kinds::of(Kind::UpdateWrite));
    pub const UPDATE: Kinds = Kinds::of(Kind::UpdateRead).with(Kinds::of(Kind::UpdateWrite));

    pub const fn of(kind: Kind) -> Kinds {
        Kinds(1 << kind as u8)
    }

    const fn with(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub fn without(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }

    pub fn meets(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    pub fn has(self, kind: Kind) -> bool {
        self.meets(Kinds::of(kind))
    }

    pub fn iter(self) -> impl Iterator<Item = Kind> {
        Kind::ALL.into_iter().filter(move |&it| self.has(it))
    }
}

impl BitOr for Kinds {
    type Output = Kinds;

    fn bitor(self, other: Kinds) -> Kinds {
        self.with(other)
    }
}

/// Which pairs of accesses a row of the table speaks of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    Always,
    /// They have a byte in common.
    Overlapping,
    /// A barrier is between them.
    Fenced,
    /// The second begins after the first has ended.
    Dependent,
    /// The second reads from the first. If they stay in order, there is no forwarding.
    ReadsFrom,
}

impl Scope {
    pub const ALL: [Scope; 5] =
        [Scope::Always, Scope::Overlapping, Scope::Fenced, Scope::Dependent, Scope::ReadsFrom];
}

/// A memory model in which a store reaches all other threads at once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Model {
    /// By scope, and by the kind of the earlier access: the later ones that stay after it.
    kept: [[Kinds; 4]; 5],
    /// Whether no store comes between the two halves of an update.
    pub(crate) is_atomic: bool,
}

impl Model {
    /// The names that [`Model::named`] knows.
    pub const NAMES: [&str; 6] = ["sc", "tso", "pso", "wmo", "riscv", "armv8"];

    /// What coherence alone keeps in order.
    pub(crate) fn coherent(is_atomic: bool) -> Model {
        let model = Model { kept: Default::default(), is_atomic };
        model.keeping(Scope::Overlapping, Kinds::ALL, Kinds::WRITES)
    }

    pub(crate) fn keeping(mut self, scope: Scope, earlier: Kinds, later: Kinds) -> Model {
        for kind in earlier.iter() {
            let row = &mut self.kept[scope as usize][kind as usize];
            *row = *row | later;
        }
        self
    }

    /// Sequential consistency.
    pub fn sc() -> Model {
        Model::coherent(true).keeping(Scope::Always, Kinds::ALL, Kinds::ALL)
    }

    /// Total store order.
    pub fn tso() -> Model {
        Model::pso().keeping(Scope::Always, Kinds::WRITES, Kinds::WRITES | Kinds::UPDATE)
    }

    fn pso() -> Model {
        Model::wmo().keeping(Scope::Always, Kinds::READS | Kinds::UPDATE, Kinds::ALL)
    }

    fn wmo() -> Model {
        let loads = Kinds::READS | Kinds::UPDATE;
        Model::armv8()
            .keeping(Scope::Overlapping, loads, Kinds::ALL)
            .keeping(Scope::Overlapping, Kinds::ALL, Kinds::UPDATE)
            .keeping(Scope::Dependent, loads, Kinds::ALL)
    }

    fn riscv() -> Model {
        Model::armv8().keeping(Scope::ReadsFrom, Kinds::UPDATE, Kinds::READS)
    }

    fn armv8() -> Model {
        let fenced = Model::coherent(true).keeping(Scope::Fenced, Kinds::ALL, Kinds::ALL);
        fenced.keeping(Scope::Dependent, Kinds::READS, Kinds::ALL)
    }

    /// The faster form of a built-in model.
    pub fn named(name: &str) -> Option<Model> {
        let all = [Self::sc, Self::tso, Self::pso, Self::wmo, Self::riscv, Self::armv8];
        Self::NAMES.iter().position(|&it| it == name).map(|place| all[place]())
    }

    /// Whether all of program order is kept, so that a barrier has nothing to do.
    pub fn is_sequential(&self) -> bool {
        Kind::ALL.into_iter().all(|it| self.after(Scope::Always, Kinds::of(it)) == Kinds::ALL)
    }

    /// What the rows of one scope keep after an access of any of these kinds.
    pub(crate) fn after(&self, scope: Scope, earlier: Kinds) -> Kinds {
        earlier.iter().fold(Kinds::NONE, |all, it| all | self.kept[scope as usize][it as usize])
    }

    /// The same, with the rows of the scopes that include it.
    pub(crate) fn all_after(&self, scope: Scope, earlier: Kinds) -> Kinds {
        let wider = if scope == Scope::ReadsFrom { Scope::Overlapping } else { scope };
        self.after(Scope::Always, earlier) | self.after(wider, earlier) | self.after(scope, earlier)
    }

    /// Whether the read of an update can as well wait for its write, so that they are one step.
    pub(crate) fn fuses_updates(&self) -> bool {
        let [read, write] = [Kind::UpdateRead, Kind::UpdateWrite].map(Kinds::of);
        let is_covered = |scope| {
            self.all_after(scope, read).without(self.all_after(scope, write)) == Kinds::NONE
        };
        self.is_atomic
            && [Scope::Always, Scope::Overlapping, Scope::Fenced, Scope::Dependent]
                .into_iter()
                .all(is_covered)
    }
}
