//! How two events of an execution can stand to each other, and three.

use crate::table::Kind;
use itertools::iproduct;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Event {
    Access(Kind),
    Fence,
    Initial,
}

impl Event {
    pub fn all() -> impl Iterator<Item = Event> + Clone {
        Kind::ALL.into_iter().map(Event::Access).chain([Event::Fence, Event::Initial])
    }

    pub fn reads(self) -> bool {
        matches!(self, Event::Access(Kind::Load | Kind::UpdateRead))
    }

    fn has_an_end(self) -> bool {
        self.reads() || self == Event::Access(Kind::UpdateWrite)
    }

    pub fn writes(self) -> bool {
        self != Event::Fence && !self.reads()
    }
}

/// Where the first event is in program order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Turn {
    Same,
    Before,
    After,
    /// They share no thread.
    Apart,
}

/// Where it is in `eco`, which puts a read right after its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Age {
    /// They share no location.
    Unrelated,
    Older,
    /// The second reads from it.
    Source,
    /// They are one access, or read from the same write.
    Equal,
    Reader,
    Newer,
}

impl Age {
    pub fn is_older(self) -> bool {
        matches!(self, Age::Older | Age::Source)
    }
}

/// What else holds of two events of a thread, whichever is named first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Bonds {
    pub is_fenced: bool,
    /// The later begins after the earlier has ended. Both halves of an update have its end.
    pub is_dependent: bool,
    /// The thread writes their location between them.
    pub is_overwritten: bool,
    /// They are the halves of an update.
    pub is_update: bool,
    /// And a write of another thread is between them in `eco`.
    pub is_broken: bool,
}

/// All that a model can tell of two events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub from: Event,
    pub to: Event,
    pub turn: Turn,
    pub age: Age,
    pub bonds: Bonds,
}

impl Pair {
    /// Coherent or not.
    pub fn all() -> impl Iterator<Item = Pair> {
        let bonds = (0..32).map(|bits| {
            let [is_fenced, is_dependent, is_overwritten, is_update, is_broken] =
                std::array::from_fn(|bit| bits >> bit & 1 == 1);
            Bonds { is_fenced, is_dependent, is_overwritten, is_update, is_broken }
        });
        let turns = [Turn::Same, Turn::Before, Turn::After, Turn::Apart];
        let ages = [Age::Unrelated, Age::Older, Age::Source, Age::Equal, Age::Reader, Age::Newer];
        iproduct!(Event::all(), Event::all(), turns, ages, bonds)
            .map(|(from, to, turn, age, bonds)| Pair { from, to, turn, age, bonds })
            .filter(|it| it.makes_sense() && it.reversed().makes_sense())
    }

    pub fn reversed(self) -> Pair {
        let turn = match self.turn {
            Turn::Before => Turn::After,
            Turn::After => Turn::Before,
            other => other,
        };
        let age = match self.age {
            Age::Older => Age::Newer,
            Age::Source => Age::Reader,
            Age::Reader => Age::Source,
            Age::Newer => Age::Older,
            other => other,
        };
        Pair { from: self.to, to: self.from, turn, age, bonds: self.bonds }
    }

    pub fn shares_location(self) -> bool {
        self.age != Age::Unrelated
    }

    /// Says nothing of what only its reverse shows.
    fn makes_sense(self) -> bool {
        let Pair { from, to, turn, age, bonds } = self;
        let fits_age = match age {
            Age::Unrelated => turn != Turn::Same || from == Event::Fence,
            _ if from == Event::Fence => false,
            Age::Equal => turn == Turn::Same || from.reads(),
            Age::Older => turn != Turn::Same && to != Event::Initial,
            Age::Source => from.writes() && to.reads(),
            Age::Reader | Age::Newer => true,
        };
        let can_update = (from, to)
            == (Event::Access(Kind::UpdateRead), Event::Access(Kind::UpdateWrite))
            && self.shares_location()
            && !(bonds.is_fenced || bonds.is_dependent || bonds.is_overwritten);
        let fits_turn = match turn {
            Turn::Same => from == to && bonds == Bonds::default(),
            Turn::Apart => bonds == Bonds::default(),
            Turn::After => from != Event::Initial,
            Turn::Before => {
                from != Event::Initial
                    && (!bonds.is_dependent || from.has_an_end() && to != Event::Fence)
                    && (!bonds.is_overwritten || self.shares_location())
                    && (!bonds.is_update || can_update)
                    && (!bonds.is_broken || bonds.is_update && age == Age::Older)
            }
        };
        fits_age && fits_turn
    }

    /// Whether program order and `eco` agree on it.
    pub fn is_coherent(self) -> bool {
        [self, self.reversed()].iter().all(|it| it.turn != Turn::After || !it.age.is_older())
    }
}

/// Whether events x, y and z may have these pairs. It may say so wrongly, but never denies it wrongly.
pub(super) fn can_meet(xy: Pair, yz: Pair, xz: Pair) -> bool {
    obeys(xy, yz, xz) && {
        let [yx, zy, zx] = [xy, yz, xz].map(Pair::reversed);
        obeys(xz, zy, xy)
            && obeys(yx, xz, yz)
            && obeys(yz, zx, yx)
            && obeys(zx, xy, zy)
            && obeys(zy, yx, zx)
    }
}

#[inline]
fn obeys(xy: Pair, yz: Pair, xz: Pair) -> bool {
    if xy.turn == Turn::Same {
        return yz == xz;
    }
    let (y, [first, second, whole]) = (xy.to, [xy.bonds, yz.bonds, xz.bonds]);
    let is_one_location = xy.shares_location() && yz.shares_location();
    let fits_turns = match (xy.turn, yz.turn) {
        (Turn::Before, Turn::Before) => {
            let is_overwritten = first.is_overwritten || second.is_overwritten || y.writes();
            xz.turn == Turn::Before
                && !whole.is_update
                && whole.is_fenced == (first.is_fenced || second.is_fenced || y == Event::Fence)
                && (whole.is_dependent || !first.is_dependent || xz.to == Event::Fence)
                && (!first.is_update || whole.is_dependent == second.is_dependent)
                && (!is_one_location || whole.is_overwritten == is_overwritten)
        }
        (Turn::Apart, _) | (_, Turn::Apart) => true,
        _ => xz.turn != Turn::Apart,
    };
    let fits_ages = match (xy.age, yz.age) {
        _ if !is_one_location => true,
        (Age::Source, Age::Reader) => xz.turn == Turn::Same,
        (Age::Reader, Age::Source) => xz.age == Age::Equal,
        (Age::Equal, age) => xz.age == age,
        (Age::Older | Age::Source, Age::Older | Age::Source) => xz.age == Age::Older,
        _ => xz.shares_location(),
    };
    let intrudes = xy.turn == Turn::Apart && y.writes() && xy.age.is_older() && yz.age.is_older();
    fits_turns
        && fits_ages
        && (!(first.is_update && second.is_update) || xz.turn == Turn::Same)
        && (!(intrudes && whole.is_update && xz.turn == Turn::Before) || whole.is_broken)
}

/// For events x and z: what holds of some event y, which is sure to be there.
#[derive(Clone, Copy, Debug)]
pub(super) enum Witness {
    First,
    Second,
    Fence,
    Overwrite,
    Intruder,
    SourceOfFirst,
    SourceOfSecond,
    /// The other half of its update.
    PartnerOfFirst,
}

impl Witness {
    pub const ALL: [Witness; 8] = [
        Self::First,
        Self::Second,
        Self::Fence,
        Self::Overwrite,
        Self::Intruder,
        Self::SourceOfFirst,
        Self::SourceOfSecond,
        Self::PartnerOfFirst,
    ];

    pub fn exists(self, xz: Pair) -> bool {
        match self {
            Self::First | Self::Second => true,
            Self::Fence => xz.bonds.is_fenced,
            Self::Overwrite => xz.bonds.is_overwritten,
            Self::Intruder => xz.bonds.is_broken,
            Self::SourceOfFirst => xz.from.reads(),
            Self::SourceOfSecond => xz.to.reads(),
            Self::PartnerOfFirst => {
                matches!(xz.from, Event::Access(Kind::UpdateRead | Kind::UpdateWrite))
            }
        }
    }

    pub fn may_be(self, xy: Pair, yz: Pair, xz: Pair) -> bool {
        let is_between = xy.turn == xz.turn && yz.turn == xz.turn;
        match self {
            Self::First => xy.turn == Turn::Same,
            Self::Second => yz.turn == Turn::Same,
            Self::Fence => is_between && xy.to == Event::Fence,
            Self::Overwrite => is_between && xy.to.writes() && xy.shares_location(),
            Self::Intruder => {
                xy.turn == Turn::Apart && xy.to.writes() && xy.age == xz.age && yz.age == xz.age
            }
            Self::SourceOfFirst => xy.age == Age::Reader,
            Self::SourceOfSecond => yz.age == Age::Source,
            Self::PartnerOfFirst => xy.bonds.is_update,
        }
    }
}
