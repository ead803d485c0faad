//! One execution in the making: its graph, its plain memory and the states of its threads, moved
//! forward and back together.

mod accesses;
mod stretches;

use crate::agenda::{Agenda, Rank};
use crate::cache::{Cache, Next, NodeId, State};
use crate::clock::{Clock, Pos};
use crate::halt::Halt;
use crate::layout::Layout;
use crate::locks::Audit;
use crate::memory::{Observer, Shadow};
use crate::settings::{Monitor, Settings};
use crate::table::Table;
use crate::trail::{Flags, Step, Trail};
use crate::twins::Twins;
use graph::{Cut, Reductions, ThreadId};
use model::{Filter, Model, Refinement, Sequences};
use std::sync::Arc;
use vm::{Program, Thread};

pub struct World<'a, C> {
    pub program: &'a Program,
    pub monitor: &'a Monitor,
    pub model: Model,
    /// The axioms that the model has beyond that one.
    pub filter: Option<Arc<Filter>>,
    pub layout: Layout,
    pub trail: Trail<C>,
    pub shadow: Shadow<'a>,
    pub cache: Cache,
    /// The state of each thread that the agenda does not call absent.
    nodes: [NodeId; 256],
    /// The agenda after each event.
    agendas: Table<Pos, Agenda<C>>,
    /// The reads that block their threads, and that could be taken away.
    pub waiting: Vec<Pos>,
    /// The first default bound that stopped a thread.
    pub cut: Option<Cut>,
    /// Events, footprint items and the like, counted to pace the worker.
    pub work: u64,
    /// The reductions that have taken effect.
    pub reduced: Reductions,
    pub twins: Twins,
    pub audit: Audit<C>,
    /// There are twins, or locations with a manner of their own.
    pub is_reducing: bool,
}

impl<'a, C: Clock> World<'a, C> {
    pub fn new(
        program: &'a Program,
        monitor: &'a Monitor,
        settings: &Settings<'_>,
        layout: Layout,
    ) -> Self {
        let model = settings.model;
        let Refinement { sequences, filter } = settings.refinement.clone();
        // The global orders know nothing of split accesses; the axioms themselves stand in.
        let mut trail = Trail::new(if layout.is_mixed() { Model::Ra } else { model });
        if sequences == Sequences::Cpp11 {
            trail.use_old_sequences();
        }
        let mut world = Self {
            program,
            monitor,
            model,
            filter,
            is_reducing: layout.plan.has_manners(),
            twins: Twins::default(),
            audit: Audit::default(),
            layout,
            trail,
            shadow: Shadow::new(program),
            cache: Cache::new(),
            nodes: [NodeId::NONE; 256],
            agendas: Table::new(Agenda::EMPTY.with(ThreadId::MAIN, Rank::Eager)),
            waiting: Vec::new(),
            cut: None,
            work: 0,
            reduced: Reductions::NONE,
        };
        world.nodes[0] = world.first_node(Thread::main(program));
        world
    }

    /// The node of a thread that has not started.
    pub fn first_node(&mut self, thread: Thread) -> NodeId {
        let thread = self.instruct(thread);
        self.cache.node(State { thread, step: None, refusal: None, borders: None }, |_| false)
    }

    /// The work, with a share for wide clocks and for the instructions of long stretches.
    pub fn effort(&self) -> u64 {
        self.work * (1 + C::LANES as u64 / 32) + 1024 * self.shadow.polls
    }

    /// What has been learnt and could be forgotten, in bytes.
    pub fn weight(&self) -> usize {
        self.cache.weight() + self.shadow.weight()
    }

    #[inline(always)]
    pub fn agenda(&self) -> Agenda<C> {
        self.agendas[self.agendas.end().before()]
    }

    /// Notes that a thread cannot move until some other ends.
    #[inline(always)]
    pub fn suspend_joiner(&mut self, thread: ThreadId) {
        let top = self.agendas.end().before();
        self.agendas[top] = self.agendas[top].with(thread, Rank::Joining);
    }

    #[inline(always)]
    pub fn node(&self, thread: ThreadId) -> NodeId {
        self.nodes[thread.index()]
    }

    #[inline(always)]
    pub fn next(&self, thread: ThreadId) -> &Next {
        &self.cache.nodes[self.node(thread)].next
    }

    /// The threads that have been spawned.
    pub fn threads(&self) -> impl Iterator<Item = ThreadId> + use<C> {
        let agenda = self.agenda();
        let known = (0..self.layout.threads()).map(|number| ThreadId(number as u8));
        known.filter(move |thread| agenda.rank(*thread) != Rank::Absent)
    }

    /// A thread as it is before its next event.
    #[inline(always)]
    pub fn observer(&self, thread: ThreadId) -> Observer<C> {
        Observer { thread, hb: self.trail.tip(thread).hb }
    }

    /// Adds a step to the trail, without the stretch after it.
    #[inline(always)]
    pub fn push(&mut self, step: Step) -> Pos {
        self.trail.steps.push(step);
        self.trail.apply()
    }

    /// Applies the event of the first step that has none, as it was applied before.
    #[inline(always)]
    pub fn redo_event(&mut self) -> Pos {
        if self.trail.steps[self.trail.end()].is_loose_store() {
            self.append_again();
        }
        let pos = self.trail.apply();
        let ends_parts = self.trail.steps[pos.before()].flags.has(Flags::CONTINUES)
            && !self.trail.steps[pos].flags.has(Flags::CONTINUES);
        if ends_parts {
            self.trail.fuse(pos);
        }
        pos
    }

    /// The write that a loose store followed may be gone.
    #[inline(never)]
    fn append_again(&mut self) {
        let end = self.trail.end();
        let mut step = self.trail.steps[end];
        self.append(&mut step);
        self.trail.steps[end] = step;
    }

    /// Moves back or forward until exactly the steps below `end` are applied.
    #[inline(always)]
    pub fn move_to(&mut self, end: Pos) -> Result<(), Box<Halt>> {
        self.undo_to(end);
        while self.trail.end() < end {
            let pos = self.redo_event();
            self.settle::<false>(pos)?;
        }
        Ok(())
    }

    /// Takes back the events from `end` on, and leaves their steps.
    #[inline(always)]
    pub fn undo_to(&mut self, end: Pos) {
        while self.trail.end() > end {
            let step = &self.trail.steps[self.trail.end().before()];
            self.nodes[step.thread.index()] = step.node;
            self.trail.undo();
        }
        self.agendas.truncate(end.0 as usize);
        self.trail.causes.truncate(end.0 as usize);
        self.shadow.undo_from(end);
        while self.waiting.last().is_some_and(|read| *read >= end) {
            self.waiting.pop();
        }
    }
}
