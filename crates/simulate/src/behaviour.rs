//! All that a program could tell of one execution, whatever its condition names.

use crate::candidate::Candidate;
use litmus::Value;
use rustc_hash::FxHashSet;

/// The values that each thread reads and writes, in order, and the final ones that the test observes.
///
/// It does not say which of two writes of one value a read sees, nor whether an update is one event.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Behaviour {
    /// By thread: its reads, and its writes.
    threads: Vec<[Vec<Option<Value>>; 2]>,
    observed: Vec<Option<Value>>,
}

/// Those that a model allows.
pub type Behaviours = FxHashSet<Behaviour>;

impl Behaviour {
    pub(crate) fn of(candidate: &mut Candidate) -> Behaviour {
        // The number of a value out of thin air depends on the events that a model asks for.
        let named = |value: Option<Value>| value.filter(|it| !matches!(it, Value::Unknown(_)));
        let observed = candidate.values.observed().iter().copied().map(named).collect();
        let (skeleton, values) = (&candidate.skeleton, &candidate.values);
        let mut threads = vec![[Vec::new(), Vec::new()]; skeleton.strands.len()];
        for event in skeleton.events.iter().filter(|it| it.strand > 0 && it.address.is_some()) {
            for (list, term) in threads[event.strand].iter_mut().zip([event.reads, event.writes]) {
                list.extend(term.map(|it| named(values.get(it))));
            }
        }
        Behaviour { threads, observed }
    }
}
