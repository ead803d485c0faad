//! Memory orders as a lattice, sets of them, and what each costs.

use graph::Order::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::ops::{BitAnd, BitOr, Not};

/// Weakest first, as C numbers them.
pub const ALL: [Order; 5] = [Relaxed, Acquire, Release, AcqRel, SeqCst];

/// What an order costs on an access. A fence costs one more, unless it is relaxed, and so none.
pub fn weight(order: Order, is_fence: bool) -> u32 {
    let own = match order {
        Relaxed => return 0,
        Acquire | Release => 1,
        AcqRel => 2,
        SeqCst => 3,
    };
    own + u32::from(is_fence)
}

/// The weakest order that is as strong as both.
pub fn join(one: Order, other: Order) -> Order {
    match (one, other) {
        (SeqCst, _) | (_, SeqCst) => SeqCst,
        (Relaxed, order) | (order, Relaxed) => order,
        _ if one == other => one,
        _ => AcqRel,
    }
}

/// What is left of an order on an access that only reads.
pub fn for_reading(order: Order) -> Order {
    match order {
        Release => Relaxed,
        AcqRel => Acquire,
        order => order,
    }
}

/// A set of orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orders(u8);

impl Orders {
    pub const NONE: Orders = Orders(0);
    pub const ANY: Orders = Orders((1 << ALL.len()) - 1);
    pub const READING: Orders = Orders::of(&[Relaxed, Acquire, SeqCst]);
    pub const WRITING: Orders = Orders::of(&[Relaxed, Release, SeqCst]);

    pub const fn of(mut orders: &[Order]) -> Orders {
        let mut bits = 0;
        while let [first, rest @ ..] = orders {
            bits |= 1 << *first as u8;
            orders = rest;
        }
        Orders(bits)
    }

    pub fn only(order: Order) -> Orders {
        Orders::of(&[order])
    }

    pub fn such_that(test: impl Fn(Order) -> bool) -> Orders {
        ALL.into_iter().filter(|&it| test(it)).map(Orders::only).fold(Orders::NONE, BitOr::bitor)
    }

    pub fn at_most(most: Order) -> Orders {
        Orders::such_that(|order| join(order, most) == most)
    }

    pub fn at_least(least: Order) -> Orders {
        Orders::such_that(|order| join(order, least) == order)
    }

    pub fn contains(self, order: Order) -> bool {
        self & Orders::only(order) != Orders::NONE
    }

    /// Weakest first.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Order> {
        ALL.into_iter().filter(move |&order| self.contains(order))
    }
}

impl BitAnd for Orders {
    type Output = Orders;

    fn bitand(self, other: Orders) -> Orders {
        Orders(self.0 & other.0)
    }
}

impl BitOr for Orders {
    type Output = Orders;

    fn bitor(self, other: Orders) -> Orders {
        Orders(self.0 | other.0)
    }
}

impl Not for Orders {
    type Output = Orders;

    fn not(self) -> Orders {
        Orders(!self.0 & Orders::ANY.0)
    }
}
