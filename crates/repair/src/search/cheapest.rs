//! The cheapest candidate that meets some clauses, by branch and bound.
//!
//! Each slot has a set of orders that are still open, and stands at the cheapest of them. A clause
//! that this candidate breaks is a branch: one of its slots takes the clause's orders, and the
//! slots before it do not. The bound charges each broken clause to all its slots.

use crate::orders::{ALL, Orders};
use graph::Order;

/// For each of [`ALL`].
pub type Prices = [u64; ALL.len()];

/// At least one of these slots has one of its orders.
pub type Clause = Vec<(usize, Orders)>;

pub struct Problem {
    pub prices: Vec<Prices>,
    pub open: Vec<Orders>,
    pub clauses: Vec<Clause>,
    /// No candidate is cheaper, since clauses are only added.
    floor: u64,
}

struct Search<'a> {
    problem: &'a Problem,
    open: Vec<Orders>,
    /// Only a cheaper candidate is of use.
    ceiling: u64,
    best: Option<Vec<Order>>,
    is_stopped: &'a dyn Fn() -> bool,
}

impl Problem {
    pub fn new(prices: Vec<Prices>, open: Vec<Orders>, clauses: Vec<Clause>) -> Problem {
        Problem { prices, open, clauses, floor: 0 }
    }

    pub fn price(&self, orders: &[Order]) -> u64 {
        self.prices.iter().zip(orders).map(|(prices, &order)| prices[order as usize]).sum()
    }

    /// The cheapest of some orders, with its price.
    fn least(&self, slot: usize, orders: Orders) -> Option<(u64, Order)> {
        orders.iter().map(|it| (self.prices[slot][it as usize], it)).min_by_key(|it| it.0)
    }

    /// `None` if there is none below the ceiling. After a stop, the result means nothing.
    pub fn cheapest(&mut self, ceiling: u64, is_stopped: &dyn Fn() -> bool) -> Option<Vec<Order>> {
        let mut search =
            Search { problem: self, open: self.open.clone(), ceiling, best: None, is_stopped };
        search.run();
        let best = search.best?;
        self.floor = self.price(&best);
        Some(best)
    }
}

impl Search<'_> {
    fn run(&mut self) {
        let problem = self.problem;
        let least = self.open.iter().enumerate().map(|(slot, &open)| problem.least(slot, open));
        let Some(now) = least.collect::<Option<Vec<_>>>() else { return };
        if self.ceiling <= problem.floor || (self.is_stopped)() {
            return;
        }
        // For each broken clause, its ways: what more each costs, its slot and its orders.
        let is_broken =
            |clause: &&Clause| !clause.iter().any(|&(slot, it)| it.contains(now[slot].1));
        let ways = |clause: &Clause| {
            let way = |&(slot, orders): &(usize, Orders)| {
                Some((problem.least(slot, self.open[slot] & orders)?.0 - now[slot].0, slot, orders))
            };
            Vec::from_iter(clause.iter().filter_map(way))
        };
        let mut broken = Vec::from_iter(problem.clauses.iter().filter(is_broken).map(ways));
        broken.sort_by_key(Vec::len);
        let (mut bound, mut charged) = (now.iter().map(|it| it.0).sum::<u64>(), vec![0; now.len()]);
        for ways in &broken {
            let unpaid = ways.iter().map(|&(more, slot, _)| more.saturating_sub(charged[slot]));
            let Some(least) = unpaid.min() else { return };
            ways.iter().for_each(|way| charged[way.1] += least);
            bound += least;
        }
        if bound >= self.ceiling {
            return;
        }
        let Some(mut ways) = broken.into_iter().next() else {
            (self.ceiling, self.best) = (bound, Some(now.iter().map(|it| it.1).collect()));
            return;
        };
        ways.sort_by_key(|way| way.0);
        let before = self.open.clone();
        for (_, slot, orders) in ways {
            self.open[slot] = before[slot] & orders;
            self.run();
            self.open[slot] = before[slot] & !orders;
        }
        self.open = before;
    }
}
