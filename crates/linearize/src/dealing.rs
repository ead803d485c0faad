//! The clients that make a given choice of calls: which thread makes each, and with which value.

use crate::client::{Call, Client};
use crate::interface::{Operation, Takes};
use std::collections::BTreeSet;

/// How calls are dealt to threads. Each way has the clients of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dealing {
    /// Each has a thread of its own.
    Parallel,
    /// One thread may make two. If any client has a retire happen before a hazard pointer is set,
    /// then so does one that orders just two calls.
    OnePair,
    /// In every way.
    Every,
    /// In every way, and also to the thread that has called `init`.
    WithMain,
}

impl Dealing {
    /// The clients, with the most threads first. Their values are left 0.
    pub(crate) fn clients(self, calls: &[Call]) -> Vec<Client> {
        match self {
            Self::Parallel => vec![Client::parallel(calls)],
            Self::OnePair => [Client::parallel(calls)].into_iter().chain(pairs(calls)).collect(),
            Self::Every => arrangements(calls),
            Self::WithMain => {
                let all = arrangements(calls);
                let led = Vec::from_iter(all.iter().flat_map(with_main));
                [all, led].concat()
            }
        }
    }
}

fn pairs(calls: &[Call]) -> BTreeSet<Client> {
    let mut all = BTreeSet::new();
    for (first, second) in (0..calls.len()).flat_map(|a| (0..calls.len() - 1).map(move |b| (a, b)))
    {
        let mut client = Client::parallel(calls);
        let moved = client.threads.remove(first);
        client.threads[second].extend(moved);
        client.threads.sort();
        all.insert(client);
    }
    all
}

/// Each way to deal calls to threads, with the most threads first.
fn arrangements(calls: &[Call]) -> Vec<Client> {
    let mut all = BTreeSet::from([Client::default()]);
    for &call in calls {
        let mut grown = BTreeSet::new();
        for client in &all {
            let threads = client.threads.iter().enumerate();
            let places =
                threads.flat_map(|(thread, it)| (0..=it.len()).map(move |at| (thread, at)));
            for (thread, at) in places.chain([(client.threads.len(), 0)]) {
                let mut threads = client.threads.clone();
                threads.resize(threads.len().max(thread + 1), Vec::new());
                threads[thread].insert(at, call);
                threads.sort();
                grown.insert(Client { threads, has_main: false });
            }
        }
        all = grown;
    }
    let mut all = Vec::from_iter(all);
    all.sort_by_key(|client| std::cmp::Reverse(client.threads.len()));
    all
}

/// The client, with each of its threads as the main one.
fn with_main(client: &Client) -> BTreeSet<Client> {
    let led = |thread| {
        let mut threads = client.threads.clone();
        threads[thread..].rotate_left(1);
        Client { threads, has_main: true }
    };
    (0..client.threads.len()).map(led).collect()
}

/// Each way to give 1, 2 and so on to the calls that take a value, but for swaps of equal threads. The
/// first counts up from call to call.
pub(crate) fn rankings(client: &Client, operations: &[Operation]) -> impl Iterator<Item = Client> {
    let mut begun = vec![(client.clone(), 1)];
    std::iter::from_fn(move || {
        loop {
            let (client, value) = begun.pop()?;
            let before = begun.len();
            for (thread, calls) in client.threads.iter().enumerate().rev() {
                let is_main = client.has_main && thread + 1 == client.threads.len();
                if !is_main && client.threads[..thread].contains(calls) {
                    continue;
                }
                for (at, call) in calls.iter().enumerate().rev() {
                    if operations[call.operation].takes == Takes::Value && call.argument == 0 {
                        let mut next = client.clone();
                        next.threads[thread][at].argument = value;
                        begun.push((next, value + 1));
                    }
                }
            }
            if begun.len() == before {
                return Some(client);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BuiltIn;

    #[test]
    fn equal_calls_are_dealt_to_threads_once() {
        let [a, b, c] = [0, 1, 2].map(|operation| Call { operation, argument: 0 });
        assert_eq!(arrangements(&[a, b, c]).len(), 13);
        assert_eq!(arrangements(&[a; 5]).len(), 7);
        assert_eq!(arrangements(&[a, b])[0], Client::parallel(&[a, b]));
    }

    #[test]
    fn each_way_of_dealing_has_more_clients() {
        let [a, b] = [0, 1].map(|operation| Call { operation, argument: 0 });
        let ways = [Dealing::Parallel, Dealing::OnePair, Dealing::Every, Dealing::WithMain];
        assert_eq!(ways.map(|it| it.clients(&[a, a, b]).len()), [1, 4, 7, 18]);
    }

    #[test]
    fn values_are_ranked_once_but_for_swaps_of_equal_threads() {
        let [add, take] = [0, 1].map(|operation| Call { operation, argument: 0 });
        let count = |threads: &[&[Call]], has_main| {
            let client =
                Client { threads: threads.iter().map(|it| it.to_vec()).collect(), has_main };
            rankings(&client, &BuiltIn::Queue.operations()).count()
        };
        assert_eq!(count(&[&[add], &[add], &[add], &[take]], false), 1);
        assert_eq!(count(&[&[add], &[add], &[add]], true), 3);
        assert_eq!(count(&[&[add, add], &[add, add]], false), 12);
        assert_eq!(count(&[&[add], &[take, add]], false), 2);
    }
}
