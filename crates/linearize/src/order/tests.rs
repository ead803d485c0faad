//! The search for a refuting client, held against every client and every order of the calls.

use super::{Edge, Limits, Scratch, Trial};
use crate::client::{Call, Reply};
use crate::interface::{BuiltIn, Takes};
use crate::specification::Sequential;
use fastrand::Rng;
use graph::{CallId, CallRows, Calls, each_call};
use std::collections::VecDeque;

#[derive(Debug)]
struct Sample {
    kind: BuiltIn,
    calls: Vec<Call>,
    replies: Vec<Option<Reply>>,
    program_order: CallRows,
    synchronised: CallRows,
    coherent: CallRows,
    caused: CallRows,
}

/// What each call gives in that order, and the call that it then needs.
fn replay(kind: BuiltIn, calls: &[Call], order: &[CallId]) -> Vec<(Reply, Option<CallId>)> {
    let mut answers = vec![(Reply::Done, None); calls.len()];
    let mut items = VecDeque::new();
    let value = |item: Option<CallId>, none| {
        (item.map_or(none, |it| Reply::Value(calls[it].argument)), item)
    };
    for &call in order {
        let place =
            items.iter().position(|it: &CallId| calls[*it].argument == calls[call].argument);
        match (kind, calls[call].operation, place) {
            (BuiltIn::Set, 0, None) => {
                items.push_back(call);
                answers[call].0 = Reply::Flag(true);
            }
            (BuiltIn::Set, 0, Some(_)) | (BuiltIn::Set, _, None) => {
                answers[call].0 = Reply::Flag(false);
            }
            (BuiltIn::Set, 1, Some(at)) => answers[call] = (Reply::Flag(true), items.remove(at)),
            (BuiltIn::Set, _, Some(at)) => answers[call] = (Reply::Flag(true), Some(items[at])),
            (_, 0, _) => items.push_back(call),
            (BuiltIn::Queue, ..) => answers[call] = value(items.pop_front(), Reply::Empty),
            (BuiltIn::Stack, ..) => answers[call] = value(items.pop_back(), Reply::Empty),
            (BuiltIn::Register, ..) => {
                answers[call] = value(items.back().copied(), Reply::Value(0))
            }
        }
    }
    answers
}

fn orders(count: usize) -> Vec<Vec<CallId>> {
    (0..count).fold(vec![Vec::new()], |shorter, call| {
        let longer = |it: &Vec<CallId>| {
            Vec::from_iter((0..=call).map(|at| [&it[..at], &[call], &it[at..]].concat()))
        };
        shorter.iter().flat_map(longer).collect()
    })
}

/// For each call, the returns from which edges, linked by the rows, lead to its beginning.
fn chains(edges: &[Edge], links: &CallRows) -> CallRows {
    let mut rows = CallRows::default();
    for _ in edges {
        for &(from, to) in edges {
            rows[to] |= each_call(links[from]).fold(1 << from, |all, it| all | rows[it]);
        }
    }
    rows
}

impl Sample {
    /// The replies are right in some order, and the rows keep a client from upsetting most of that.
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let (kind, count) = (BuiltIn::ALL[random.usize(..4)], random.usize(3..=6));
        let operations = kind.operations();
        let mut call = |id| {
            let operation = random.usize(..operations.len());
            let argument = match operations[operation].takes {
                Takes::Nothing => 0,
                Takes::Value => id as u32 + 1,
                Takes::Key => random.u32(1..=2),
            };
            Call { operation, argument }
        };
        let calls = Vec::from_iter((0..count).map(&mut call));
        let mut order = Vec::from_iter(0..count);
        random.shuffle(&mut order);
        let answers = replay(kind, &calls, &order);
        let [mut synchronised, mut coherent, mut caused, mut program_order] = [[0; _]; 4];
        let (tightness, shares_threads) = (random.u8(60..100), random.u8(..4) == 0);
        for (place, &to) in order.iter().enumerate() {
            let mut chance = |percent| random.u8(..100) < percent;
            for (other, &from) in order.iter().enumerate() {
                let is_own = from == to || (answers[to].1 == Some(from) && chance(97));
                let is_linked = is_own || chance(if other < place { 15 } else { 3 });
                let is_seen = is_linked || chance(if other < place { tightness } else { 15 });
                synchronised[to] |= Calls::from(is_linked) << from;
                coherent[to] |= Calls::from(is_seen) << from;
                caused[to] |= Calls::from(is_linked || (other < place && chance(20))) << from;
            }
            if shares_threads && place % 2 == 1 {
                let from = order[place - 1];
                program_order[to] = 1 << from;
                for rows in [&mut synchronised, &mut coherent, &mut caused] {
                    rows[to] |= rows[from];
                }
            }
        }
        let replies = answers.iter().map(|it| Some(it.0)).collect();
        Self { kind, calls, replies, program_order, synchronised, coherent, caused }
    }

    fn is_consistent(&self, edges: &[Edge]) -> bool {
        [(&self.synchronised, &self.coherent), (&self.caused, &self.caused)].iter().all(
            |(links, barred)| {
                let rows = chains(edges, links);
                let is_barred =
                    |to: CallId| each_call(rows[to]).any(|it| barred[it] >> to & 1 != 0);
                !(0..self.calls.len()).any(is_barred)
            },
        )
    }

    /// The orders that give the replies.
    fn candidates(&self) -> Vec<Vec<CallId>> {
        let mut all = orders(self.calls.len());
        all.retain(|order| {
            let answers = replay(self.kind, &self.calls, order);
            answers.iter().map(|it| Some(it.0)).eq(self.replies.iter().copied())
        });
        all
    }

    fn serves(&self, order: &[CallId], edges: &[Edge]) -> bool {
        let place = |call| order.iter().position(|it| *it == call);
        if edges.iter().any(|(from, to)| place(*from) > place(*to)) {
            return false;
        }
        let rows = chains(edges, &self.synchronised);
        let happens_before = |from: CallId, to: CallId| {
            let returns = each_call(self.synchronised[to]).flat_map(|it| each_call(rows[it]));
            returns.chain([to]).any(|it| self.synchronised[it] >> from & 1 != 0)
        };
        let answers = replay(self.kind, &self.calls, order);
        order.iter().all(|&call| {
            each_call(self.program_order[call]).all(|it| place(it) < place(call))
                && answers[call].1.is_none_or(|it| happens_before(it, call))
        })
    }

    /// Tries the edges with each subset of the `others`.
    fn is_refuted(&self, orders: &[Vec<CallId>], edges: &[Edge], others: &[Edge]) -> bool {
        let grown = |(at, edge): (usize, &Edge)| ([edges, &[*edge]].concat(), &others[at + 1..]);
        !orders.iter().any(|order| self.serves(order, edges))
            || others.iter().enumerate().map(grown).any(|(edges, others)| {
                self.is_consistent(&edges) && self.is_refuted(orders, &edges, others)
            })
    }

    fn refutation(&self) -> Option<Vec<Edge>> {
        let Self { calls, replies, program_order, synchronised, coherent, caused, .. } = self;
        let mut trial = Trial {
            specification: &mut Sequential::BuiltIn(self.kind),
            calls,
            replies,
            program_order,
            waiting: 0,
            limits: Limits { count: calls.len(), synchronised, coherent, caused, global: None },
            scratch: &mut Scratch::default(),
        };
        let edges = trial.refute(&mut |_| true)?;
        Some(trial.trim(&edges))
    }
}

/// A consistent set of some of the edges.
fn some_of(edges: &[Edge], sample: &Sample, random: &mut Rng) -> Vec<Edge> {
    let (mut edges, mut chosen) = (edges.to_vec(), Vec::new());
    random.shuffle(&mut edges);
    for edge in &edges[..random.usize(edges.len() / 2..=edges.len())] {
        chosen.push(*edge);
        chosen.truncate(chosen.len() - usize::from(!sample.is_consistent(&chosen)));
    }
    chosen
}

/// Where a client has more edges to choose from, only some sets of them are tried.
const MOST_EDGES: usize = 8;

#[test]
fn a_refuting_client_is_found_exactly_if_there_is_one() {
    let (mut right, mut refuted_by_several_edges) = (0, 0);
    for seed in 0..8000 {
        let (sample, mut random) = (Sample::new(seed), Rng::with_seed(seed));
        let calls = || 0..sample.calls.len();
        let pairs = calls().flat_map(|from| calls().map(move |to| (from, to)));
        let possible = Vec::from_iter(pairs.filter(|edge| sample.is_consistent(&[*edge])));
        let orders = sample.candidates();
        if let Some(edges) = sample.refutation() {
            assert!(sample.is_consistent(&edges), "seed {seed}: {edges:?} in {sample:?}");
            assert!(sample.is_refuted(&orders, &edges, &[]), "seed {seed}: {edges:?}");
            refuted_by_several_edges += usize::from(edges.len() > 1);
            continue;
        }
        let is_refuted = if possible.len() <= MOST_EDGES {
            sample.is_refuted(&orders, &[], &possible)
        } else {
            (0..20)
                .any(|_| sample.is_refuted(&orders, &some_of(&possible, &sample, &mut random), &[]))
        };
        assert!(!is_refuted, "seed {seed}: {sample:?}");
        right += 1;
    }
    assert!(right > 2500 && refuted_by_several_edges > 80, "{right} {refuted_by_several_edges}");
}
