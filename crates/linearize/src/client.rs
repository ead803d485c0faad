//! The clients that are explored. They do not synchronise, and stand for all that do.

use crate::interface::{Gives, Operation, Takes};
use graph::{CallId, CallRows};
use serde::{Deserialize, Serialize};

/// One call of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Call {
    /// Its place among the specification's.
    pub operation: usize,
    /// From 1 up, or 0 if there is none.
    pub argument: u32,
}

impl Call {
    /// As in `enqueue(1)`.
    pub fn told(self, operations: &[Operation]) -> String {
        match (&operations[self.operation].name, self.argument) {
            (name, 0) => format!("{name}()"),
            (name, argument) => format!("{name}({argument})"),
        }
    }
}

/// What a call returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reply {
    /// It has no result.
    Done,
    /// A `bool`.
    Flag(bool),
    /// An `int`, or an item.
    Value(u32),
    /// No item.
    Empty,
}

impl Reply {
    /// The word by which the harness tells [`Reply::Empty`].
    pub(crate) const EMPTY: u64 = 1 << 32;

    pub(crate) fn of(word: u64, gives: Gives) -> Self {
        match gives {
            Gives::Nothing => Self::Done,
            Gives::Flag => Self::Flag(word != 0),
            Gives::Item if word == Self::EMPTY => Self::Empty,
            Gives::Item | Gives::Value => Self::Value(word as u32),
        }
    }
}

/// Threads, each with its calls.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Client {
    /// None is empty.
    pub threads: Vec<Vec<Call>>,
    /// The last is the thread that has called `init`, and has started the others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_main: bool,
}

impl Client {
    /// A thread for each call.
    pub(crate) fn parallel(calls: &[Call]) -> Self {
        Self { threads: calls.iter().map(|call| vec![*call]).collect(), has_main: false }
    }

    /// The calls, by [`CallId`].
    pub fn calls(&self) -> impl Iterator<Item = Call> {
        self.threads.iter().flatten().copied()
    }

    /// The place of each call's thread.
    pub fn owners(&self) -> Vec<usize> {
        let threads = self.threads.iter().enumerate();
        threads.flat_map(|(thread, calls)| calls.iter().map(move |_| thread)).collect()
    }

    /// For each call, the earlier ones of its thread.
    pub(crate) fn program_order(&self) -> CallRows {
        let (owners, mut rows) = (self.owners(), CallRows::default());
        for call in (1..owners.len()).filter(|call: &CallId| owners[*call] == owners[call - 1]) {
            rows[call] = rows[call - 1] | 1 << (call - 1);
        }
        rows
    }
}

/// Each way to choose so many calls. Keys are 1 to some number, so they coincide and compare in every
/// way. Values are left 0. The most even choices come first, since they show most bugs.
pub(crate) fn choices(operations: &[Operation], size: usize) -> Vec<Vec<Call>> {
    let calls = |is_keyed: bool, argument| {
        let places =
            (0..operations.len()).filter(|it| (operations[*it].takes == Takes::Key) == is_keyed);
        Vec::from_iter(places.map(|operation| Call { operation, argument }))
    };
    let mut all = Vec::new();
    let mut begun = Vec::from_iter((0..=size).flat_map(|some| multisets(&calls(false, 0), some)));
    for key in 1..=size as u32 + 1 {
        all.extend(begun.extract_if(.., |it| it.len() == size));
        let kinds = calls(true, key);
        let extended = |start: &Vec<Call>| {
            let ends = (1..=size - start.len()).flat_map(|some| multisets(&kinds, some));
            Vec::from_iter(ends.map(|end| [&start[..], &end].concat()))
        };
        begun = begun.iter().flat_map(extended).collect();
    }
    let count = |calls: &[Call], it| calls.iter().filter(|call| call.operation == it).count();
    all.sort_by_cached_key(|calls| {
        let most = (0..operations.len()).map(|it| count(calls, it)).max();
        (calls.iter().map(|call| call.argument).max(), most, calls.clone())
    });
    all
}

fn multisets(kinds: &[Call], size: usize) -> Vec<Vec<Call>> {
    match kinds {
        _ if size == 0 => vec![Vec::new()],
        [] => Vec::new(),
        [first, others @ ..] => {
            let more = multisets(kinds, size - 1).into_iter();
            more.map(|rest| [&[*first][..], &rest].concat())
                .chain(multisets(others, size))
                .collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BuiltIn;

    #[test]
    fn a_queue_has_one_client_for_each_split() {
        let splits = choices(&BuiltIn::Queue.operations(), 4);
        let enqueues = |calls: &Vec<Call>| calls.iter().filter(|it| it.operation == 0).count();
        assert_eq!(Vec::from_iter(splits.iter().map(enqueues)), [2, 3, 1, 4, 0]);
    }

    #[test]
    fn the_keys_of_a_set_coincide_and_compare_in_every_way() {
        let counts = [1, 2, 3, 4].map(|size| choices(&BuiltIn::Set.operations(), size).len());
        assert_eq!(counts, [3, 15, 73, 354]);
    }
}
