//! The successors of a state.
//!
//! A *move* is one operation of a thread, with the flushes that it needs, and then all of its next
//! operations that are *quiet*: no other thread can tell when they happen. Each thread gets a move in
//! each state, so none is ever put off for good. A store that goes into a buffer is quiet.

#![allow(clippy::vec_box, reason = "worlds are moved often")]

mod access;
mod blocks;
mod buffers;
mod flushes;
mod footprint;
mod operation;
mod threads;

pub use footprint::Footprint;

use crate::layout::Name;
use crate::lessons::{Assumptions, Findings, Lesson};
use crate::local::{Local, LocalId, Locals, Op, Question, Transition};
use crate::sharing::{Conflicts, Touch};
use crate::world::{Actor, Label, Packer, Pages, Phase, Slot, Threads, World};
use crate::{Flushing, Settings};
use bytecode::FunctionId;
use graph::{Choice, ThreadId};
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// A move has at most so many operations.
const LONGEST_MOVE: u32 = 1 << 12;

/// How many transitions a worker keeps at hand.
const AT_HAND: usize = 1 << 15;

/// What successors are wanted for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Purpose {
    /// For fairness: each thread keeps its place, and no flush that a load could see is left out.
    pub is_unfolded: bool,
    /// Worlds get their notes.
    pub traces: bool,
}

/// The threads that have no move in a state, as far as that is not plain from their operations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stalls {
    pub spinning: Threads,
    /// These would move, but another state covers that.
    pub covered: Threads,
}

/// How an attempt at an operation has ended. The world has changed only if it was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Attempt {
    Done,
    Waits { spins: bool },
    Covered,
}

/// One worker's way of finding successors.
pub struct Stepper<'a> {
    pub locals: &'a Locals<'a>,
    pub settings: &'a Settings,
    assumptions: &'a Assumptions,
    pub purpose: Purpose,
    pub pages: Pages<'a>,
    pub packer: Packer,
    pub findings: Findings,
    /// The result of [`Stepper::expand`]. They are canonical.
    pub successors: Vec<Box<World>>,
    spare: Vec<Box<World>>,
    transitions: FxHashMap<Question, &'a Transition>,
    conflicts: FxHashMap<Touch, Conflicts>,
    /// The threads that the move has spawned.
    children: Vec<ThreadId>,
    /// The sizes of the private heap blocks that it has allocated.
    allocated: Vec<u64>,
    window: Vec<Name>,
    footprint: Footprint,
    /// A move has looked at the local of another thread, or has changed one.
    pub is_entangled: Cell<bool>,
}

impl<'a> Stepper<'a> {
    pub fn new(
        locals: &'a Locals<'a>,
        settings: &'a Settings,
        assumptions: &'a Assumptions,
    ) -> Self {
        Stepper {
            locals,
            settings,
            assumptions,
            purpose: Purpose::default(),
            pages: Pages::new(&locals.lists, locals.layout, locals.program.globals()),
            packer: Packer::default(),
            findings: Findings::default(),
            successors: Vec::new(),
            spare: Vec::new(),
            transitions: FxHashMap::default(),
            conflicts: FxHashMap::default(),
            children: Vec::new(),
            allocated: Vec::new(),
            window: Vec::new(),
            footprint: Footprint::ALL,
            is_entangled: Cell::new(false),
        }
    }

    /// A flush may lose a block, which no operation need ever tell.
    pub fn flushes_eagerly(&self) -> bool {
        self.settings.flushing == Flushing::Eager || self.settings.leaks
    }

    pub fn initial(&mut self) -> World {
        let main = self.locals.main(&mut self.pages.writer);
        World { slots: vec![Slot::new(main, FunctionId(0))], ..World::default() }
    }

    #[inline]
    pub fn pack(&mut self, world: &mut World, record: &mut Vec<u32>) {
        self.packer.pack(&mut self.pages.writer, world, record);
    }

    /// The same, of a successor.
    #[inline]
    pub fn pack_successor(&mut self, place: usize, record: &mut Vec<u32>) -> Label {
        self.packer.pack(&mut self.pages.writer, &mut self.successors[place], record);
        self.successors[place].label
    }

    #[inline]
    pub fn unpack(&mut self, record: &[u32], world: &mut World) {
        self.packer.unpack(&self.locals.lists, record, world);
    }

    #[inline]
    pub fn local(&self, world: &World, thread: ThreadId) -> &'a Local {
        self.locals.get(world.slot(thread).head.local)
    }

    #[inline]
    fn transition(&mut self, question: Question) -> &'a Transition {
        if let Some(known) = self.transitions.get(&question) {
            return known;
        }
        if self.transitions.len() == AT_HAND {
            self.transitions.clear();
        }
        let transition = self.locals.transition(&mut self.pages.writer, question);
        self.transitions.insert(question, transition);
        transition
    }

    #[inline]
    fn fork(&mut self, world: &World) -> Box<World> {
        let mut copy = self.spare.pop().unwrap_or_default();
        World::clone_from(&mut copy, world);
        copy
    }

    /// Finds the successors of a world. With a thread, only those by it and by buffers.
    pub fn expand(&mut self, world: &World, only: Option<ThreadId>) -> Stalls {
        self.spare.append(&mut self.successors);
        let mut stalls = Stalls::default();
        for thread in world.threads() {
            self.add_moves(world, thread, only.is_none_or(|it| it == thread), &mut stalls);
        }
        stalls
    }

    /// Finds the successors by one thread and its buffer. Gives their footprint if they are *separable*: the same
    /// whatever the locals of the other threads, which they leave alone, and with nothing to report.
    pub fn expand_alone(&mut self, world: &World, thread: ThreadId) -> Option<Footprint> {
        self.spare.append(&mut self.successors);
        self.is_entangled.set(false);
        self.footprint = Footprint::of(thread);
        self.add_moves(world, thread, true, &mut Stalls::default());
        let has_news = self.findings.cut.is_some() || !self.findings.lessons.is_empty();
        let has_twins = world.slots.iter().any(|it| it.head.class.is_some());
        let is_stopped = matches!(self.local(world, thread).op, Op::Stop(_));
        // A block may be private to one thread after a move of another.
        let has_blocks = |it: &World| it.memory.blocks.len() + it.memory.pinned.len() > 0;
        if has_blocks(world) || self.successors.iter().any(|it| has_blocks(it)) {
            self.footprint = Footprint::ALL;
        }
        let is_tied =
            self.is_entangled.get() || has_news || has_twins || is_stopped || self.settings.leaks;
        (!is_tied).then_some(self.footprint)
    }

    #[inline]
    fn add_moves(&mut self, world: &World, thread: ThreadId, may_run: bool, stalls: &mut Stalls) {
        let slot = world.slot(thread);
        if self.flushes_eagerly() && !slot.buffer.is_empty() {
            let start = self.begin(world, Actor::Buffer(thread));
            self.flush_one(start, thread).into_iter().for_each(|it| self.emit(it));
        }
        if slot.head.phase == Phase::Running && may_run {
            self.moves(world, thread, stalls);
        }
    }

    #[inline]
    fn begin(&mut self, world: &World, actor: Actor) -> Box<World> {
        let mut start = self.fork(world);
        start.label = Label::of(actor);
        start.notes.clear();
        start
    }

    fn moves(&mut self, world: &World, thread: ThreadId, stalls: &mut Stalls) {
        let op = &self.local(world, thread).op;
        if !self.is_enabled(world, op) {
            return;
        }
        let start = self.begin(world, Actor::Thread(thread));
        self.allocated.clear();
        if let Op::Allocate { kind, .. } = *op {
            self.reuses(&start, thread, kind, stalls);
        }
        match self.needs_flushes(world, thread, op) {
            false => _ = self.options(start, thread, op, stalls),
            true => self.moves_with_flushes(start, thread, op, stalls),
        }
    }

    /// Makes the moves for each way of doing an operation. If there is just one, this tells how it went.
    #[inline]
    fn options(
        &mut self,
        world: Box<World>,
        thread: ThreadId,
        op: &'a Op,
        stalls: &mut Stalls,
    ) -> Attempt {
        let options = self.count_options(&world, thread, op);
        if options == 1 {
            return self.finish(world, thread, op, 0, stalls);
        }
        for option in 0..options {
            let mut way = self.fork(&world);
            match op {
                Op::Choose { choice: Choice::Value | Choice::Waiter, .. } => {
                    way.label.is_fair_choice = true
                }
                Op::Choose { choice: Choice::Timeout, .. } | Op::Exit(..) => {}
                _ => way.label.is_spurious = option > 0,
            }
            self.finish(way, thread, op, option, stalls);
        }
        self.spare.push(world);
        Attempt::Done
    }

    /// Makes the move that starts with an operation.
    #[inline]
    fn finish(
        &mut self,
        mut world: Box<World>,
        thread: ThreadId,
        op: &'a Op,
        option: u32,
        stalls: &mut Stalls,
    ) -> Attempt {
        let first = world.slot(thread).head.local;
        let mut attempt = self.attempt(&mut world, thread, op, option);
        if attempt == Attempt::Done && matches!(op, Op::Locked(atomic) if atomic.informed) {
            attempt = self.bound_operation(&mut world, thread);
        }
        self.conclude(world, thread, (first, attempt), stalls);
        attempt
    }

    /// Ends the move that has started with an attempt from a local.
    #[inline]
    fn conclude(
        &mut self,
        mut world: Box<World>,
        thread: ThreadId,
        (first, attempt): (LocalId, Attempt),
        stalls: &mut Stalls,
    ) {
        match attempt {
            Attempt::Done => {
                // A thread that has ended may have left its place to a twin.
                if !matches!(self.locals.get(first).op, Op::Exit(..)) {
                    self.go_on(&mut world, thread, first);
                }
                self.start_children(&mut world);
                self.emit(world);
            }
            // The thread may have come too late to see a value. That can be a deadlock.
            Attempt::Waits { .. } if !world.label.landed.is_empty() => {
                world.label.actor = Actor::Buffer(thread);
                self.emit(world);
            }
            Attempt::Waits { spins } => {
                stalls.spinning =
                    if spins { stalls.spinning.with(thread) } else { stalls.spinning };
                self.spare.push(world);
            }
            Attempt::Covered => {
                stalls.covered = stalls.covered.with(thread);
                self.spare.push(world);
            }
        }
    }

    /// Does the operation that is one step with the last.
    fn bound_operation(&mut self, world: &mut World, thread: ThreadId) -> Attempt {
        match &self.local(world, thread).op {
            op @ Op::Locked(_) if self.attempt(world, thread, op, 0) != Attempt::Done => {
                Attempt::Covered
            }
            _ => Attempt::Done,
        }
    }

    /// Does a thread's quiet operations, until its local comes back (by Brent's method).
    #[inline]
    fn go_on(&mut self, world: &mut World, thread: ThreadId, first: LocalId) {
        if !self.settings.reductions.partial_order {
            return;
        }
        let (mut mark, mut last) = (first, first);
        for count in 1..LONGEST_MOVE {
            let head = &world.slot(thread).head;
            if head.phase != Phase::Running || [first, mark, last].contains(&head.local) {
                return;
            }
            last = head.local;
            if count.is_power_of_two() {
                mark = head.local;
            }
            let op = &self.locals.get(head.local).op;
            if !self.is_quiet(world, thread, op)
                || self.attempt(world, thread, op, 0) != Attempt::Done
            {
                return;
            }
            self.findings.has_merged = true;
        }
    }

    #[inline]
    fn emit(&mut self, mut world: Box<World>) {
        let sorts = !self.purpose.is_unfolded;
        self.findings.has_sorted |=
            self.packer.canonicalise(self.locals, &mut world, sorts, self.settings.leaks);
        self.successors.push(world);
    }
}
