//! What the subtrees of a read tell of the writes that it could see by sleeping.
//!
//! Take a graph in which the read sees a later write. The model keeps dependencies and `rf`
//! acyclic, so that write, its address and its value do not need the read's value. They therefore
//! come about also where the read saw an older write. There the write either does not follow the
//! read by `po` and `rf`, and is a *rival*; or it does, and the two are a *load-buffering race*
//! unless the model forbids the cycle.

use super::{Search, Topic};
use crate::events::{Cause, Graph, Id, Role, Source};
use crate::job::Flow;
use crate::judge::Closing;
use model::Causality;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use vm::Bits;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Findings {
    /// Some move did not end in a wait at once.
    pub has_gone_on: bool,
    /// The move that reads the last write did.
    pub waits: bool,
    /// There is a later write that the read might see.
    pub has_rival: bool,
    /// Since the read was first tried, it has been in a load-buffering race.
    pub is_cyclic: bool,
    /// The values of all such writes since then, and their undefined bits, in rising order.
    #[serde(with = "as_list")]
    values: SmallVec<[(u128, u128); 2]>,
}

mod as_list {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(values: &[(u128, u128)], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(values)
    }

    pub fn deserialize<'d, D: Deserializer<'d>, T: From<Vec<(u128, u128)>>>(
        from: D,
    ) -> Result<T, D::Error> {
        Vec::deserialize(from).map(T::from)
    }
}

impl Findings {
    pub fn values(&self) -> impl Iterator<Item = Bits> {
        self.values.iter().map(|&(value, undefined)| Bits { value, undefined })
    }

    fn has(&self, bits: Bits) -> bool {
        self.values.contains(&(bits.value, bits.undefined))
    }

    fn add(&mut self, bits: Bits) {
        if let Err(place) = self.values.binary_search(&(bits.value, bits.undefined)) {
            self.values.insert(place, (bits.value, bits.undefined));
        }
    }

    pub fn absorb(&mut self, other: &Findings) {
        self.has_gone_on |= other.has_gone_on;
        self.waits |= other.waits;
        self.has_rival |= other.has_rival;
        self.is_cyclic |= other.is_cyclic;
        other.values().for_each(|value| self.add(value));
    }
}

/// Whether a chain of updates leads from one to the other.
fn continues(graph: &Graph, first: Id, mut last: Id) -> bool {
    while let Some(Source::Write(source)) = graph[last].source.filter(|_| last > first) {
        last = source.min(Id(last.0 - 1));
        if source == first {
            return true;
        } else if source != last {
            break;
        }
    }
    false
}

impl Search<'_, '_> {
    /// What a read that has slept knows from its earlier choices.
    #[inline]
    pub(super) fn inherited(&self, topic: Topic) -> Findings {
        let (Topic::Access(thread, location) | Topic::Standstill(thread, location)) = topic else {
            return Findings::default();
        };
        let Some(sleep) = self.world.runner(thread).sleep else { return Findings::default() };
        let Findings { is_cyclic, ref values, .. } = self.frames[sleep.last as usize].findings;
        let mut findings = Findings { is_cyclic, values: values.clone(), ..Findings::default() };
        // An update keeps its source from other updates, so what they write is seen only once it
        // runs ahead.
        if matches!(topic, Topic::Standstill(..)) && self.world.request(thread).may_update() {
            findings.add(self.world.graph.last_value(location));
        }
        findings
    }

    /// Tells the earlier reads of its location about a new access.
    #[inline]
    pub(super) fn note_rivals(&mut self, id: Id) -> Flow {
        let graph = &self.world.graph;
        let (event, Some(location)) = (&graph[id], graph[id].location) else { return Ok(()) };
        let may_update = matches!(event.cause, Cause::Atomic(Some(_)))
            || matches!(event.role, Role::Update | Role::Attempt);
        if !event.role.writes() && !may_update {
            return Ok(());
        }
        let has_cycles = self.world.job.assumes().causality != Causality::ProgramOrder;
        for &other in &graph[location].accesses {
            let read = &graph[other];
            if !read.role.reads() || read.thread() == event.thread() {
                continue;
            }
            let findings = &mut self.frames[read.depth as usize].findings;
            if event.role.writes() && !self.world.is_surely_before(other, id) {
                // Whatever a read takes on trust, the end of its block may be its source.
                let value = if event.cause == Cause::Free { read.read } else { event.written };
                let is_known = findings.has_rival && findings.is_cyclic && findings.has(value);
                let follows = event.porf.has(read.epoch);
                let counts = !follows
                    || has_cycles
                        && !is_known
                        && !continues(graph, other, id)
                        && !self.judge.forbids_cycle(&self.world, other, id, Closing::Write)?;
                findings.has_rival |= counts;
                findings.is_cyclic |= counts && follows;
                if counts && has_cycles {
                    findings.add(value);
                }
            }
            // Of two updates, either can have the source that the earlier has taken.
            if let Some(before) = graph.previous(id)
                && may_update
                && read.role == Role::Update
                && !self.world.is_surely_before(other, before)
            {
                let follows = graph[before].porf.has(read.epoch);
                let counts = !follows
                    || has_cycles
                        && !(findings.has_rival && findings.is_cyclic)
                        && !self.judge.forbids_cycle(&self.world, other, id, Closing::Rival)?;
                findings.has_rival |= counts;
                findings.is_cyclic |= counts && follows;
            }
        }
        Ok(())
    }
}
