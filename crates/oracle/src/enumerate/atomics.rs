//! Adding an atomic access to a graph in every way.

use super::state::State;
use super::{GaveUp, Search, conflicts};
use graph::{Access, ErrorKind, Execution, Kind, Mode, Origin, Read, Source, ThreadId};
use smallvec::SmallVec;
use vm::{Atomic, Input, Operation};

impl Search<'_> {
    /// Tries every `rf` and `co`. The state is as before when this returns.
    pub(super) fn try_atomic(
        &mut self,
        state: &mut State,
        thread: ThreadId,
        atomic: &Atomic,
        origin: Origin,
    ) -> Result<(), GaveUp> {
        let (address, size) = (atomic.address, u64::from(atomic.size));
        let aligned = address.0 % size.next_power_of_two() == 0;
        let writes = atomic.operation != Operation::Load;
        if !aligned || !state.is_addressable(self.program, address, size, writes)? {
            self.report([ErrorKind::InvalidAccess]);
            return Ok(());
        }
        let mut split = state.split_for(address, size);
        let state = split.as_mut().unwrap_or(state);
        let chains = state.chains_of(address, size);
        // For each chain, how many of its writes precede the access.
        let writes = |chain: usize| state.execution.coherence[chain].writes.len();
        let first = |chain| (chain, if self.successors.is_some() { writes(chain) } else { 0 });
        let mut places: Places = chains.into_iter().map(first).collect();
        loop {
            self.try_places(state, &Attempt { thread, atomic, origin, places: &places })?;
            let has_more =
                |&(chain, at): &(usize, usize)| at < state.execution.coherence[chain].writes.len();
            let Some(carry) = places.iter().position(has_more) else { return Ok(()) };
            places[carry].1 += 1;
            places[..carry].iter_mut().for_each(|(_, at)| *at = 0);
        }
    }

    fn try_places(&mut self, state: &mut State, attempt: &Attempt) -> Result<(), GaveUp> {
        let atomic = attempt.atomic;
        if let Operation::Store(value) = atomic.operation {
            return self.try_access(state, attempt, attempt.access(None, Some(value)), Flaw::None);
        }
        let (bits, sources) = state.atomic_view(self.program, attempt.places);
        let access = |spurious, written| {
            let sources: SmallVec<[Source; 1]> = sources.clone();
            attempt.access(
                Some(Read {
                    value: bits.value,
                    sources,
                    expected: atomic.expected().filter(|_| atomic.insists()),
                    spurious,
                }),
                written,
            )
        };
        if bits.undefined != 0 && !atomic.takes_as_padding(bits.undefined.count_ones()) {
            return self.try_access(state, attempt, access(false, None), Flaw::Uninitialized);
        }
        let written = atomic.stores(bits.value);
        if written.is_some()
            && matches!(atomic.operation, Operation::CompareExchange { may_fail: true, .. })
        {
            self.try_access(state, attempt, access(true, None), Flaw::None)?;
        }
        if written == Some(bits.value)
            && state.would_drop_store(self.program, self.query.model, attempt.thread, bits.value)
        {
            return self.try_access(state, attempt, access(false, None), Flaw::DroppedStore);
        }
        self.try_access(state, attempt, access(false, written), Flaw::None)
    }

    fn try_access(
        &mut self,
        state: &mut State,
        attempt: &Attempt,
        access: Access,
        flaw: Flaw,
    ) -> Result<(), GaveUp> {
        let input = access.read.as_ref().map_or_else(Input::default, |read| Input {
            value: read.value,
            spurious: read.spurious,
        });
        // A read-modify-write goes right after its source: atomicity would refuse any other place.
        let places = if access.written.is_some() { attempt.places } else { &[] };
        let id = state.push(attempt.thread, Kind::Access(access), attempt.origin);
        places
            .iter()
            .for_each(|&(chain, at)| state.execution.coherence[chain].writes.insert(at, id));
        let is_wanted = self.successors.is_some()
            || (self.is_new(state)? && self.is_consistent(&state.execution));
        let next = is_wanted.then(|| state.clone());
        places
            .iter()
            .for_each(|&(chain, at)| _ = state.execution.coherence[chain].writes.remove(at));
        state.execution.events.pop();

        let Some(mut next) = next else { return Ok(()) };
        next.answer(attempt.thread, input);
        next.dropped_stores.extend((flaw == Flaw::DroppedStore).then_some(id));
        let mut errors = conflicts::errors(&next, self.query.model, &[id]);
        errors.extend((flaw == Flaw::Uninitialized).then_some(ErrorKind::UninitializedRead));
        match (self.report(errors), &mut self.successors) {
            (true, Some(successors)) => successors.push(next),
            (true, None) => self.go_on(next)?,
            (false, _) => {}
        }
        Ok(())
    }

    fn is_consistent(&self, execution: &Execution) -> bool {
        let consistent = self.query.model.allows(execution);
        self.query.audit.inspect(|audit| audit(execution, consistent));
        consistent
    }
}

type Places = SmallVec<[(usize, usize); 4]>;

/// What the graph does not say about an access.
#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    None,
    Uninitialized,
    /// It would have written back what it read, and races as a write.
    DroppedStore,
}

/// An atomic action at one place in each of its chains.
struct Attempt<'a> {
    thread: ThreadId,
    atomic: &'a Atomic,
    origin: Origin,
    places: &'a [(usize, usize)],
}

impl Attempt<'_> {
    fn access(&self, read: Option<Read>, written: Option<u128>) -> Access {
        let Atomic { address, size, order, guarded, .. } = *self.atomic;
        let order = if written.is_some() { order } else { self.atomic.order_without_store() };
        Access { address, size: size.into(), mode: Mode::Atomic(order), read, written, guarded }
    }
}
