//! Relations as bounds on their pairs, for all executions that have only some sorts of pair.

use super::pair::{self, Pair, Turn, Witness};
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use model::formula::Operation;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Sorts of pair, by their places in [`Sorts::pairs`].
pub(super) type Set = FixedBitSet;

/// The pairs xy, yz and xz, and a bit for each witness that y may be.
type Triangle = ([u16; 3], u8);

struct Sorts {
    pairs: Vec<Pair>,
    reversed: Vec<usize>,
    triangles: Vec<Triangle>,
}

static SORTS: LazyLock<Sorts> = LazyLock::new(|| {
    let pairs = Vec::from_iter(Pair::all());
    let places = FxHashMap::from_iter(pairs.iter().copied().zip(0..));
    let numbered = || (0u16..).zip(pairs.iter().copied());
    let by_start = numbered().into_group_map_by(|it| it.1.from);
    let by_ends = numbered().into_group_map_by(|it| (it.1.from, it.1.to));
    let mut triangles = Vec::new();
    for (first, xy) in numbered() {
        for &(second, yz) in &by_start[&xy.to] {
            let wholes = by_ends[&(xy.from, yz.to)].iter();
            for &(whole, xz) in wholes.filter(|it| pair::can_meet(xy, yz, it.1)) {
                triangles.push(([first, second, whole], witnesses(|it| it.may_be(xy, yz, xz))));
            }
        }
    }
    Sorts { reversed: pairs.iter().map(|it| places[&it.reversed()]).collect(), pairs, triangles }
});

fn witnesses(has: impl Fn(Witness) -> bool) -> u8 {
    Witness::ALL.into_iter().map(|it| u8::from(has(it)) << it as u8).sum()
}

/// In every execution, the relation has all pairs of the sorts `must`, and only of the sorts `may`.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Bounds {
    pub must: Set,
    pub may: Set,
}

impl Bounds {
    pub fn exact(set: Set) -> Bounds {
        Bounds { must: set.clone(), may: set }
    }

    fn pointwise(&self, other: &Bounds, how: impl Fn(&Set, &Set) -> Set) -> Bounds {
        Bounds { must: how(&self.must, &other.must), may: how(&self.may, &other.may) }
    }

    pub fn or(&self, other: &Bounds) -> Bounds {
        self.pointwise(other, |one, other| one | other)
    }

    pub fn and(&self, other: &Bounds) -> Bounds {
        self.pointwise(other, |one, other| one & other)
    }
}

pub(super) struct Universe {
    members: Set,
    triangles: Vec<Triangle>,
}

impl Universe {
    pub fn new(has: impl Fn(Pair) -> bool) -> Universe {
        let mut members = Set::with_capacity(SORTS.pairs.len());
        members.extend(SORTS.pairs.iter().positions(|&it| has(it)));
        let is_inside = |it: &&Triangle| it.0.iter().all(|&it| members.contains(it.into()));
        Universe { triangles: SORTS.triangles.iter().filter(is_inside).copied().collect(), members }
    }

    pub fn set(&self, has: impl Fn(Pair) -> bool) -> Set {
        let mut set = Set::with_capacity(SORTS.pairs.len());
        set.extend(self.members.ones().filter(|&it| has(SORTS.pairs[it])));
        set
    }

    pub fn pairs(set: &Set) -> impl Iterator<Item = Pair> {
        set.ones().map(|it| SORTS.pairs[it])
    }

    pub fn reversed(set: &Set) -> Set {
        let mut reversed = Set::with_capacity(SORTS.pairs.len());
        reversed.extend(set.ones().map(|it| SORTS.reversed[it]));
        reversed
    }

    pub fn sequence(&self, left: &Bounds, right: &Bounds) -> Bounds {
        let (mut may, mut failed) = (self.set(|_| false), vec![0u8; SORTS.pairs.len()]);
        for &(sorts, witnesses) in &self.triangles {
            let [first, second, whole] = sorts.map(usize::from);
            if left.may[first] && right.may[second] {
                may.insert(whole);
            }
            if witnesses != 0 && !(left.must[first] && right.must[second]) {
                failed[whole] |= witnesses;
            }
        }
        let mut must = self.set(|_| false);
        let is_sure = |&it: &usize| witnesses(|own| own.exists(SORTS.pairs[it])) & !failed[it] != 0;
        must.extend(may.ones().filter(is_sure));
        Bounds { must, may }
    }

    pub fn closure(&self, relation: &Bounds) -> Bounds {
        let mut closure = relation.clone();
        loop {
            let next = closure.or(&self.sequence(&closure, &closure));
            if next == closure {
                return closure;
            }
            closure = next;
        }
    }

    pub fn apply(&self, operation: Operation, operands: &[&Bounds]) -> Bounds {
        let first = operands[0];
        let inverse =
            || Bounds { must: Self::reversed(&first.must), may: Self::reversed(&first.may) };
        let loops = |it: Bounds| it.and(&Bounds::exact(self.set(|it| it.turn == Turn::Same)));
        let without = |one: &Set, other: &Set| one ^ &(one & other);
        match operation {
            Operation::Union => operands.iter().fold(first.clone(), |all, it| all.or(it)),
            Operation::Intersection => first.and(operands[1]),
            Operation::Difference => Bounds {
                must: without(&first.must, &operands[1].may),
                may: without(&first.may, &operands[1].must),
            },
            Operation::Sequence => self.sequence(first, operands[1]),
            Operation::Closure => self.closure(first),
            Operation::Inverse => inverse(),
            Operation::Domain => loops(self.sequence(first, &inverse())),
            Operation::Range => loops(self.sequence(&inverse(), first)),
            Operation::Product => first.pointwise(operands[1], |from, to| {
                let [from, to] =
                    [from, to].map(|it| Vec::from_iter(Self::pairs(it).map(|it| it.from)));
                self.set(|it| from.contains(&it.from) && to.contains(&it.to))
            }),
        }
    }
}
