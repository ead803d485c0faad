//! The stretch after an event: finding it in the cache or running it, and applying it.

use super::World;
use crate::agenda::Rank;
use crate::cache::{Arrival, EdgeId, Hook, NodeId, State};
use crate::clock::{Clock, Pos};
use crate::halt::{Failure, Halt};
use crate::memory::{Observer, Recorder, Refusal};
use crate::trail::{Event, Flags, Kind, Step, Trail};
use graph::ThreadId;
use vm::{Action, Atomic, Input};

impl<C: Clock> World<'_, C> {
    /// The stretch that follows if a thread in that state gets that input, with memory as it is.
    #[inline(always)]
    pub fn resolve(
        &mut self,
        node: NodeId,
        input: Input,
        by: impl Fn(&Trail<C>) -> Observer<C>,
    ) -> EdgeId {
        let edge = self.cache.first_edge(node, input);
        if edge.is_some() && !self.cache.edges[edge].has_footprint() {
            return edge;
        }
        self.match_or_run(node, input, edge, &by)
    }

    #[inline(never)]
    fn match_or_run(
        &mut self,
        node: NodeId,
        input: Input,
        mut edge: EdgeId,
        by: &dyn Fn(&Trail<C>) -> Observer<C>,
    ) -> EdgeId {
        let mut hook = Hook::First(node);
        while edge.is_some() {
            let footprint = self.cache.footprint(&self.cache.edges[edge]);
            let Err(mismatch) = self.shadow.validate(&self.trail, footprint, || by(&self.trail))
            else {
                return edge;
            };
            hook = Hook::Variant(edge, mismatch);
            edge = self.cache.variant(edge, mismatch);
        }
        self.run(node, input, hook, by(&self.trail))
    }

    #[inline(never)]
    fn run(&mut self, node: NodeId, input: Input, hook: Hook, by: Observer<C>) -> EdgeId {
        self.work += 32;
        let mut thread = self.cache.state(node).thread.clone();
        let mut recorder = Recorder::new(&mut self.shadow, &self.trail, by, self.monitor);
        let step = thread.resume(self.program, input, &mut recorder);
        let start = self.cache.items.len();
        let recorded = recorder.finish(&mut self.cache.items);
        let borders = thread.borders(self.program);
        let state = State { thread, step: Some(step), refusal: recorded.refusal, borders };
        let is_split = |atomic: &Atomic| self.layout.parts(atomic.address, atomic.size).count() > 1;
        let target = self.cache.node(state, is_split);
        let hook = recorded.repeatable.then_some(hook);
        self.cache.add_edge(hook, input, (start, recorded.touches), (by.thread, target))
    }

    /// Finds the stretch after the event at the top of the trail.
    #[inline(always)]
    pub fn follow(&mut self, pos: Pos) {
        let Step { node, thread, .. } = self.trail.steps[pos];
        let by = move |trail: &Trail<C>| Observer { thread, hb: trail.events[pos].hb };
        self.trail.steps[pos].edge = self.resolve(node, self.input_at(pos), by);
    }

    /// Applies the stretch after the event at the top of the trail.
    #[inline(always)]
    pub fn settle<const CHECK: bool>(&mut self, pos: Pos) -> Result<(), Box<Halt>> {
        self.work += 1;
        let mut agenda = self.agenda();
        let step = &mut self.trail.steps[pos];
        if !step.edge.is_some() {
            self.agendas.push(agenda);
            return Ok(());
        }
        let (thread, edge) = (step.thread, self.cache.edges[step.edge]);
        step.flags |= Flags::TOUCHES.when(edge.touches);
        if step.kind == Kind::Spawn {
            let child = step.other_thread();
            self.nodes[child.index()] = self.cache.nodes[step.node].child;
            agenda = agenda.with(child, Rank::Eager);
        }
        if edge.rank == Rank::Exited {
            agenda = agenda.wake_joiners();
        }
        self.nodes[thread.index()] = edge.target;
        self.agendas.push(agenda.with(thread, edge.rank));
        if edge.has_footprint() {
            self.apply_footprint::<CHECK>(pos)?;
        }
        match edge.arrival {
            Arrival::Ordinary => {}
            Arrival::Retry | Arrival::Wait => self.waiting.push(pos),
            Arrival::Halt => self.halt(thread)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn apply_footprint<const CHECK: bool>(&mut self, pos: Pos) -> Result<(), Box<Halt>> {
        let (edge, Event { hb, porf, .. }) = (self.trail.steps[pos].edge, self.trail.events[pos]);
        if CHECK && porf.exceeds(&hb) {
            let causes = if self.is_reducing { self.trail.causes(pos) } else { porf };
            self.cache.lags[edge].0 |= causes.above_as_bits(&hb);
        }
        let footprint = self.cache.footprint(&self.cache.edges[edge]);
        self.work += footprint.len() as u64;
        let applied = self.shadow.apply::<C, CHECK>(&self.trail, footprint, pos);
        applied.map_err(|hazard| Box::new(Halt::Failure(Failure::Hazard(hazard))))
    }

    #[cold]
    fn halt(&mut self, thread: ThreadId) -> Result<(), Box<Halt>> {
        let state = self.cache.state(self.node(thread));
        if let Some(refusal) = &state.refusal {
            return Err(self.refused(thread, refusal));
        }
        match state.step.as_ref().map(|step| &step.action) {
            Some(Action::Cut(cut)) => {
                self.cut.get_or_insert_with(|| cut.clone());
                Ok(())
            }
            Some(Action::Fault(_)) => Err(Box::new(Halt::Failure(Failure::Fault(thread)))),
            Some(Action::Unsupported(what)) => {
                Err(Box::new(Halt::Unsupported(state.origin(), what.clone())))
            }
            other => unreachable!("{other:?} halts no thread by itself"),
        }
    }

    pub(super) fn refused(&self, thread: ThreadId, refusal: &Refusal) -> Box<Halt> {
        Box::new(match refusal {
            Refusal::Hazard(hazard) => Halt::Failure(Failure::Hazard(*hazard)),
            Refusal::Stopped => Halt::Stopped,
            Refusal::Misfit(_) => Halt::Outgrown,
            Refusal::External(name) => Halt::Unsupported(
                self.cache.state(self.node(thread)).origin(),
                format!("the variable `{name}` is declared, but none of the files defines it"),
            ),
        })
    }
}
