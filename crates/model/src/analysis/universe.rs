//! The classes of events that a program can have, and the relations that depend on nothing else.
//!
//! A pair of events has two classes and a [`Place`]. That decides `po`, `loc`, `int`, `ext`, `id`
//! and every product of sets, so any Boolean combination of those is one [`Guard`], and two such
//! combinations are compared exactly.

use crate::Dialect;

/// A row of a [`Universe`]'s table.
pub(crate) type Class = usize;

/// A set of classes, one bit each.
pub(crate) type Classes = u64;

/// Each class, as the sets that it is in.
#[rustfmt::skip]
const C11: &[&str] = &[
    "M W NA IW", "M R NA", "M W NA",
    "M R A RLX", "M R A ACQ", "M R A SC",
    "M W A RLX", "M W A REL", "M W A SC",
    "M R W RMW A RLX", "M R W RMW A ACQ", "M R W RMW A REL", "M R W RMW A ACQ_REL", "M R W RMW A SC",
    "F NA RLX", "F NA ACQ", "F NA REL", "F NA ACQ_REL", "F NA SC",
];

/// The same with updates of two events. A name with a dot is none that a model can ask for.
#[rustfmt::skip]
const C11_HALVES: &[&str] = &[
    "M W NA IW", "M R NA", "M W NA",
    "M R A RLX", "M R A ACQ", "M R A SC",
    "M W A RLX", "M W A REL", "M W A SC",
    "M R RMW .half A RLX", "M R RMW .half A ACQ", "M R RMW .half A SC",
    "M W RMW .half A RLX", "M W RMW .half A REL", "M W RMW .half A SC",
    "F NA RLX", "F NA ACQ", "F NA REL", "F NA ACQ_REL", "F NA SC",
];

/// C11's compare-and-swaps that fail. To a model that does not name their set they are loads.
const ATTEMPTS: &[&str] = &["M R A RLX ATTEMPT", "M R A ACQ ATTEMPT", "M R A SC ATTEMPT"];

/// Locks and RCU are left out.
#[rustfmt::skip]
const KERNEL: &[&str] = &[
    "M W NA IW", "M R NA", "M W NA",
    "M R NA annot ONCE", "M R NA annot ACQUIRE", "M W NA annot ONCE", "M W NA annot RELEASE",
    "M R NA annot RMW ONCE", "M R NA annot RMW ACQUIRE", "M R NA annot RMW RELEASE",
    "M R NA annot RMW MB",
    "M R NA annot RMW .half ONCE", "M R NA annot RMW .half ACQUIRE", "M R NA annot RMW .half RELEASE",
    "M R NA annot RMW .half MB", "M R NA annot RMW .half NORETURN",
    "M W NA annot RMW .half ONCE", "M W NA annot RMW .half ACQUIRE", "M W NA annot RMW .half RELEASE",
    "M W NA annot RMW .half MB", "M W NA annot RMW .half NORETURN",
    "F NA annot MB", "F NA annot Rmb", "F NA annot Wmb", "F NA annot Barrier",
    "F NA annot Before-atomic", "F NA annot After-atomic", "F NA annot After-spinlock",
    "F NA annot After-unlock-lock", "F NA annot After-srcu-read-unlock",
];

/// The members of a set of classes.
pub(crate) fn members(mut classes: Classes) -> impl Iterator<Item = Class> {
    std::iter::from_fn(move || {
        let first = (classes != 0).then(|| classes.trailing_zeros() as Class);
        classes &= classes.wrapping_sub(1);
        first
    })
}

/// Where the second event of a pair is, seen from the first. `Loc` is at the same location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Same,
    LaterLoc,
    Later,
    EarlierLoc,
    Earlier,
    ApartLoc,
    Apart,
}

use Place::*;

impl Place {
    pub const ALL: [Place; 7] = [Same, LaterLoc, Later, EarlierLoc, Earlier, ApartLoc, Apart];
    pub const LOC: [Place; 4] = [Same, LaterLoc, EarlierLoc, ApartLoc];
    pub const PO: [Place; 2] = [LaterLoc, Later];

    fn inverse(self) -> Place {
        [Same, EarlierLoc, Earlier, LaterLoc, Later, ApartLoc, Apart][self as usize]
    }

    /// Where an event may be that is at `next` from one that is at `self`.
    pub fn then(self, next: Place) -> impl Iterator<Item = Place> {
        // Bits of `ALL`.
        const LATER: u8 = 0b110;
        const EARLIER: u8 = 0b1_1000;
        const APART: u8 = 0b110_0000;
        const LOC: u8 = 0b10_1011;
        let (first, second) = (1 << self as u8, 1 << next as u8);
        let both = |side: u8| (first | second) & !side == 0;
        let by_thread = match () {
            () if both(LATER) => LATER,
            () if both(EARLIER) => EARLIER,
            () if both(APART) => u8::MAX,
            () if (first | second) & APART != 0 => APART,
            () => !APART,
        };
        let places = match (self, next) {
            (Same, _) => second,
            (_, Same) => first,
            _ if both(LOC) => by_thread & LOC,
            _ if both(!LOC) => by_thread,
            _ => by_thread & !LOC,
        };
        Place::ALL.into_iter().filter(move |place| places & 1 << *place as u8 != 0)
    }
}

/// For each [`Place`], some classes of the second event.
pub(crate) type Row = [Classes; 7];

/// A relation that classes and places decide: a [`Row`] for each class of the first event.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Guard(pub Box<[Row]>);

impl Guard {
    fn with(&self, how: impl Fn(Class, Place, Classes) -> Classes) -> Guard {
        let row = |(from, row): (Class, &Row)| Place::ALL.map(|at| how(from, at, row[at as usize]));
        Guard(self.0.iter().enumerate().map(row).collect())
    }

    pub fn get(&self, from: Class, place: Place) -> Classes {
        self.0[from][place as usize]
    }

    pub fn and(&self, other: &Guard) -> Guard {
        self.with(|from, place, to| to & other.get(from, place))
    }

    pub fn or(&self, other: &Guard) -> Guard {
        self.with(|from, place, to| to | other.get(from, place))
    }

    pub fn without(&self, other: &Guard) -> Guard {
        self.with(|from, place, to| to & !other.get(from, place))
    }

    /// Takes out the pairs of another guard that start in some classes.
    pub fn remove(&mut self, other: &Guard, sources: Classes) {
        for from in members(sources) {
            self.0[from].iter_mut().zip(other.0[from]).for_each(|(own, other)| *own &= !other);
        }
    }

    pub fn at(&self, places: &[Place]) -> Guard {
        self.with(|_, place, to| if places.contains(&place) { to } else { 0 })
    }

    pub fn between(&self, sources: Classes, targets: Classes) -> Guard {
        self.with(|from, _, to| if sources >> from & 1 == 1 { to & targets } else { 0 })
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().flatten().all(|to| *to == 0)
    }

    pub fn is_within(&self, other: &Guard) -> bool {
        self.0.iter().flatten().zip(other.0.iter().flatten()).all(|(own, other)| own & !other == 0)
    }

    pub fn sources(&self) -> Classes {
        let rows = self.0.iter().enumerate().filter(|(_, row)| **row != [0; 7]);
        rows.fold(0, |all, (from, _)| all | 1 << from)
    }

    pub fn targets(&self) -> Classes {
        self.0.iter().flatten().fold(0, |all, to| all | to)
    }

    /// The classes whose events it relates to themselves.
    pub fn loops(&self) -> Classes {
        self.0.iter().fold(0, |all, row| all | row[Same as usize])
    }

    /// Whether it relates no two different events.
    pub fn is_test(&self) -> bool {
        self.0.iter().all(|row| row[1..] == [0; 6])
    }

    pub fn inverse(&self) -> Guard {
        self.with(|from, place, _| {
            let holds = |to: &Class| self.get(*to, place.inverse()) >> from & 1 == 1;
            (0..self.0.len()).filter(holds).fold(0, |all, to| all | 1 << to)
        })
    }
}

/// The events of the programs in one dialect.
#[derive(Debug)]
pub(crate) struct Universe {
    table: Vec<&'static str>,
    /// Every pair that can occur.
    pub pairs: Guard,
    pub reads: Classes,
    pub writes: Classes,
    pub initial: Classes,
}

impl Universe {
    pub fn of(dialect: Dialect) -> Self {
        Self::new(if dialect == Dialect::Kernel { KERNEL } else { C11 })
    }

    /// C11's events, where a read-modify-write is a read and a write.
    pub fn with_halves() -> Self {
        Self::new(C11_HALVES)
    }

    /// The same events of C11, with classes of their own for the compare-and-swaps that fail.
    pub fn with_attempts(self) -> Self {
        Self::new(&[&self.table, ATTEMPTS].concat())
    }

    pub fn has_attempts(&self) -> bool {
        self.table.ends_with(ATTEMPTS)
    }

    fn new(table: &[&'static str]) -> Self {
        let [reads, writes, initial] = ["R", "W", "IW"].map(|name| set(table, name));
        let (memory, all) = (reads | writes, (1 << table.len()) - 1);
        let pairs = Guard(vec![[0; 7]; table.len()].into()).with(|from, place, _| {
            let among = |some: Classes| if some >> from & 1 == 1 { some } else { 0 };
            match place {
                Same => 1 << from,
                LaterLoc | EarlierLoc => among(memory & !initial),
                Later | Earlier => among(all & !initial),
                ApartLoc => among(memory) & !among(initial),
                Apart => all,
            }
        });
        Self { table: table.to_vec(), pairs, reads, writes, initial }
    }

    pub fn all(&self) -> Classes {
        (1 << self.table.len()) - 1
    }

    /// The classes that are in the set with this name.
    pub fn set(&self, name: &str) -> Classes {
        set(&self.table, name)
    }

    /// The accesses that are not atomic, apart from the initial writes.
    pub fn plain(&self) -> Classes {
        self.set("M") & !(self.set("A") | self.set("annot") | self.initial)
    }

    pub fn test(&self, classes: Classes) -> Guard {
        self.pairs.at(&[Same]).between(classes, classes)
    }

    /// A predefined relation that classes and places decide.
    pub fn relation(&self, name: &str) -> Option<Guard> {
        let memory = self.reads | self.writes;
        Some(match name {
            "id" => self.test(self.all()),
            "si" | "sm" => self.test(memory),
            "po" => self.pairs.at(&Place::PO),
            "loc" => self.pairs.at(&Place::LOC).between(memory, memory),
            "int" => self.pairs.at(&Place::ALL[..5]).between(!self.initial, !self.initial),
            "ext" => {
                let apart = self.pairs.at(&[ApartLoc, Apart]);
                apart.without(&apart.between(self.initial, self.initial))
            }
            _ => return None,
        })
    }

    /// All pairs that can be joined by a pair of `first` and then one of `second`.
    pub fn compose(&self, first: &Guard, second: &Guard) -> Guard {
        let mut rows = vec![[0; 7]; self.table.len()];
        for (row, starts) in rows.iter_mut().zip(&first.0) {
            for place in Place::ALL.into_iter().filter(|place| starts[*place as usize] != 0) {
                let mut ends: Row = [0; 7];
                for middle in members(starts[place as usize]) {
                    ends.iter_mut().zip(second.0[middle]).for_each(|(all, more)| *all |= more);
                }
                for next in Place::ALL.into_iter().filter(|next| ends[*next as usize] != 0) {
                    place.then(next).for_each(|end| row[end as usize] |= ends[next as usize]);
                }
            }
        }
        Guard(rows.into()).and(&self.pairs)
    }
}

fn set(table: &[&str], name: &str) -> Classes {
    let rows = table.iter().enumerate().filter(|(_, sets)| sets.split(' ').any(|set| set == name));
    rows.fold(0, |all, (class, _)| all | 1 << class)
}
