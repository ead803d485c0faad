//! The models of `check`, over bit matrices. Tests hold them to the cat files.
//!
//! RC11 follows Lahav, Vafeiadis, Kang, Hur and Dreyer (PLDI 2017). Departures:
//! - Release sequences are C++20's: a write, then read-modify-writes. There is no same-thread clause.
//! - A read-modify-write is one event, so `fr` leaves out the identity.
//! - Accesses may overlap in part. `rf`, `co`, `fr` and `eco` are taken chain by chain, and then
//!   united. Axioms against tearing make each access single-copy atomic.
//! - Plain accesses have no `rf` or `co`, and initial values are no events.

use crate::Model;
use crate::events::{Classify, numbered, thread_count, thread_edges};
use graph::{Event, EventId, EventSet, Execution, Relation};
use smallvec::{SmallVec, smallvec};

/// The basic relations of an execution.
pub(crate) struct Relations<'a> {
    execution: &'a Execution,
    /// Program order within one thread.
    po: Relation,
    /// From a `Spawn` to its `Start`, and from an `End` to its `Join`.
    threads: Relation,
    rf: Relation,
    /// `rf` between different threads.
    rfe: Relation,
    /// `rf` without the sources that a plain write replaced.
    live_rf: Relation,
    co: Relation,
    fr: Relation,
}

impl<'a> Relations<'a> {
    pub fn of(execution: &'a Execution) -> Self {
        let events = execution.events.len();
        let empty = || Relation::new(events);
        let mut this = Self {
            execution,
            po: empty(),
            threads: empty(),
            rf: empty(),
            rfe: empty(),
            live_rf: empty(),
            co: empty(),
            fr: empty(),
        };
        let mut later: SmallVec<[EventSet; 8]> =
            smallvec![EventSet::new(events); thread_count(execution)];
        for (id, event) in numbered(execution).rev() {
            this.po.insert_all(id, &later[event.thread.index()]);
            later[event.thread.index()].insert(id);
            this.add_sources(id, event);
        }
        thread_edges(execution, |from, to| this.threads.insert(from, to));
        for chain in &execution.coherence {
            let mut later = EventSet::new(events);
            for &write in chain.writes.iter().rev() {
                this.co.insert_all(write, &later);
                later.insert(write);
            }
        }
        this
    }

    fn add_sources(&mut self, read: EventId, event: &Event) {
        for source in event.sources() {
            for &newer in self.writes_after(source.chain, source.write) {
                if newer != read {
                    self.fr.insert(read, newer);
                }
            }
            let Some(write) = source.write else { continue };
            self.rf.insert(write, read);
            if self.execution.events[write.index()].thread != event.thread {
                self.rfe.insert(write, read);
            }
            if !source.overwritten {
                self.live_rf.insert(write, read);
            }
        }
    }

    /// The writes of a chain that follow one of them, or its initial value.
    fn writes_after(&self, chain: usize, write: Option<EventId>) -> &'a [EventId] {
        let writes = &self.execution.coherence[chain].writes;
        &writes[writes.iter().position(|&other| Some(other) == write).map_or(0, |at| at + 1)..]
    }

    fn set(&self, member: impl Fn(&Event) -> bool) -> EventSet {
        let mut set = EventSet::new(self.execution.events.len());
        numbered(self.execution)
            .filter(|(_, event)| member(event))
            .for_each(|(id, _)| set.insert(id));
        set
    }

    /// The atomic reads, once for each chain: the read, the chain and the write that it saw there.
    fn reads(&self) -> impl Iterator<Item = (EventId, usize, Option<EventId>)> + '_ {
        numbered(self.execution).flat_map(|(id, event)| {
            event.sources().iter().map(move |source| (id, source.chain, source.write))
        })
    }

    /// `rf ∪ co ∪ fr ∪ co;rf ∪ fr;rf`, where both steps of a composition are in one chain.
    fn eco(&self) -> Relation {
        let mut eco = self.rf.clone() | &self.co | &self.fr;
        for (read, chain, source) in self.reads().filter(|(_, _, source)| source.is_some()) {
            let writes = &self.execution.coherence[chain].writes;
            let older = || writes.iter().copied().take_while(|&write| Some(write) != source);
            older().for_each(|write| eco.insert(write, read));
            for (other, _, seen) in self.reads().filter(|&(_, other, _)| other == chain) {
                if seen.is_none_or(|seen| older().any(|write| write == seen)) {
                    eco.insert(other, read);
                }
            }
        }
        eco
    }

    /// Synchronises-with.
    fn sw(&self) -> Relation {
        let (releases, acquires) = (self.set(Event::releases), self.set(Event::acquires));
        let fences = self.set(Event::is_fence);
        let release = self.po.starting_in(&fences).starting_in(&releases).or_identity(&releases);
        let acquire =
            self.po.clone().ending_in(&fences).ending_in(&acquires).or_identity(&acquires);
        // Only a read-modify-write can be inside a path of `rf`, so this is `rs ; rf`.
        let sequence = self.live_rf.clone().closure();
        release.then(&sequence).then(&acquire)
    }

    fn hb(&self, model: Model) -> Relation {
        let synchronisation = match model {
            Model::Rc11 | Model::Ra => self.sw(),
            Model::Sc | Model::Tso => self.live_rf.clone(),
        };
        (synchronisation | &self.po | &self.threads).closure()
    }

    /// In each chain, a read-modify-write directly follows its source.
    fn atomicity(&self) -> bool {
        self.reads().all(|(read, chain, source)| {
            self.execution.events[read.index()].is_load()
                || self.writes_after(chain, source).first() == Some(&read)
        })
    }

    /// Writes take effect in one order, and no read sees a part of one.
    fn no_tearing(&self) -> bool {
        self.co.is_acyclic()
            && self.fr.never_returns_by(&self.rf)
            && self.fr.then(&self.co).never_returns_by(&self.rfe)
    }

    fn no_thin_air(&self) -> bool {
        (self.po.clone() | &self.threads | &self.rf).is_acyclic()
    }

    /// RC11's SC axiom.
    fn psc_is_acyclic(&self, hb: &Relation, eco: &Relation) -> bool {
        let sc = self.set(Event::is_sc);
        if sc.is_empty() {
            return true;
        }
        let sc_fences = self.set(|event| event.is_sc() && event.is_fence());
        let counted = self.set(Event::counts_for_psc);
        let loc = self.same_location();
        let po = self.po.starting_in(&counted).ending_in(&counted);
        let po_elsewhere = po.clone() - &loc;
        let from_fence = hb.starting_in(&sc_fences);
        let to_fence = hb.clone().ending_in(&sc_fences);

        // `scb` is composed from the left, where the rows of all but the SC events are empty.
        let before = from_fence.clone().or_identity(&sc);
        let before_scb = before.then(&((loc & hb) | &po | &self.co | &self.fr))
            | &before.then(&po_elsewhere).then(hb).then(&po_elsewhere);
        let psc_base = before_scb.then(&to_fence.clone().or_identity(&sc));
        let psc_fence = from_fence.then(eco).then(&to_fence) | &from_fence.ending_in(&sc_fences);
        (psc_base | &psc_fence).is_acyclic()
    }

    fn same_location(&self) -> Relation {
        let events = &self.execution.events;
        let atomics = self.set(|event| event.atomic().is_some());
        let mut loc = Relation::new(events.len());
        for a in atomics.iter() {
            for b in atomics.iter().filter(|b| events[a.index()].same_location(&events[b.index()]))
            {
                loc.insert(a, b);
            }
        }
        loc
    }

    /// TSO's preserved program order, up to transitivity: a store reaches a later load by way of
    /// a drain between them. Events that order nothing are left out, so that they are no such way.
    fn ppo(&self) -> Relation {
        let ordered = self.set(|event| event.atomic().is_some() || event.drains());
        let po = self.po.starting_in(&ordered).ending_in(&ordered);
        let overtaking = self.set(|event| event.is_load() && !event.drains());
        let overtaken = po.starting_in(&self.set(Event::is_buffered)).ending_in(&overtaking);
        (po - &overtaken) | &self.threads
    }

    pub fn consistent(&self, model: Model) -> bool {
        let by_model = || match model {
            Model::Sc => {
                (self.po.clone() | &self.threads | &self.rf | &self.co | &self.fr).is_acyclic()
            }
            Model::Tso => {
                self.eco().never_returns_by(&self.po)
                    && (self.ppo() | &self.rfe | &self.co | &self.fr).is_acyclic()
            }
            Model::Ra => self.eco().never_returns_by(&self.hb(model)),
            Model::Rc11 => {
                let (hb, eco) = (self.hb(model), self.eco());
                eco.never_returns_by(&hb) && self.psc_is_acyclic(&hb, &eco)
            }
        };
        self.atomicity() && by_model() && self.no_tearing() && self.no_thin_air()
    }
}
