//! Doing one operation of a thread, once the flushes before it are chosen.

use super::{Attempt, Lesson, Stepper};
use crate::cell::Span;
use crate::layout::{Name, map_atomic};
use crate::local::{Answer, Deeds, Life, LocalId, Next, Op, Remark, Stop, Transition};
use crate::sharing::{Conflicts, Use};
use crate::world::{Block, Note, World};
use graph::{ErrorKind, ThreadId};
use storebuffer::{Buffering, Pick, Placing, Tick};
use vm::{Atomic, Bits, Ending, Operation};

fn span_of(atomic: &Atomic) -> Span {
    Span { address: atomic.address.0, size: atomic.size }
}

/// A touch of no bytes, for what asks only whether a block is alive.
fn of_block(world: &World, thread: ThreadId, address: u64) -> Span {
    Span { address: world.word_of(thread, address), size: 0 }
}

impl World {
    /// A thread's atomic access, with the state's names for blocks.
    #[inline]
    fn atomic_of(&self, thread: ThreadId, atomic: Atomic) -> Atomic {
        match self.slot(thread).window.is_empty() {
            true => atomic,
            false => map_atomic(atomic, |value| self.value_of(thread, value)),
        }
    }
}

impl<'a> Stepper<'a> {
    #[inline]
    pub(super) fn is_enabled(&self, world: &World, op: &Op) -> bool {
        match op {
            Op::Stop(_) => false,
            Op::Join(other) => self.result_of(world, *other).is_some(),
            _ => true,
        }
    }

    #[inline]
    pub(super) fn count_options(&mut self, world: &World, thread: ThreadId, op: &Op) -> u32 {
        match *op {
            Op::Choose { options, .. } => options,
            Op::Drain { may_fail: true } => 2,
            Op::Locked(
                atomic @ Atomic {
                    operation: Operation::CompareExchange { may_fail: true, .. }, ..
                },
            ) => {
                let atomic = world.atomic_of(thread, atomic);
                1 + u32::from(
                    atomic.expected() == Some(self.view(world, thread, span_of(&atomic)).value),
                )
            }
            Op::Exit(..) if !self.purpose.is_unfolded => world.twins(thread).count().max(1) as u32,
            _ => 1,
        }
    }

    /// Whether a store goes straight to memory.
    #[inline]
    pub(super) fn bypasses(&mut self, world: &World, thread: ThreadId, span: Span) -> bool {
        let conflicts = self.conflicts(world, thread, span, Use::Write);
        self.settings.buffering == Buffering::None
            || !conflicts.accesses && !world.buffers(thread, span)
    }

    /// Whether an operation can be done in just one way, and commutes with all that other threads do.
    #[inline]
    pub(super) fn is_quiet(&mut self, world: &World, thread: ThreadId, op: &Op) -> bool {
        let is_drained = world.slot(thread).buffer.is_empty();
        let mut is_free = |span, how| self.conflicts(world, thread, span, how) == Conflicts::NONE;
        match *op {
            Op::Begin => true,
            Op::Load { span, .. } => is_free(world.span_of(thread, span), Use::Read),
            Op::Store { span, bits, .. } => {
                let (span, value) =
                    (world.span_of(thread, span), world.value_of(thread, bits.value));
                let conflicts = self.conflicts(world, thread, span, Use::Write);
                let is_buffered = self.settings.buffering == Buffering::Queued
                    && self.has_room(world, thread, span, Bits { value, ..bits });
                !conflicts.ends
                    && (is_buffered || !conflicts.accesses && !world.buffers(thread, span))
            }
            Op::Locked(atomic) => {
                let may_fail =
                    matches!(atomic.operation, Operation::CompareExchange { may_fail: true, .. });
                is_drained
                    && !may_fail
                    && !atomic.informed
                    && is_free(world.span_of(thread, span_of(&atomic)), Use::Write)
            }
            Op::Drain { may_fail } => is_drained && !may_fail,
            Op::Spawn(..) => is_drained,
            Op::Join(other) => is_drained && self.result_of(world, other).is_some(),
            Op::Exit(..) => is_drained && world.twins(thread).count() < 2,
            Op::SizeOf(address) | Op::Guards(address) => {
                is_free(of_block(world, thread, address), Use::Read)
            }
            Op::End(address, ending) => {
                (is_drained || ending != Ending::Retire)
                    && is_free(of_block(world, thread, address), Use::End)
            }
            Op::Allocate { kind, .. } => {
                let layout = self.locals.layout;
                !layout.is_reused(layout.kind(kind)) && world.is_alone(thread)
            }
            Op::Breathe | Op::Choose { .. } | Op::Stop(_) => false,
        }
    }

    pub(super) fn stop(&mut self, world: &mut World, thread: ThreadId, stop: Stop) -> Attempt {
        let slot = world.slot_mut(thread);
        slot.head.local = self.locals.stopped(&mut self.pages.writer, stop);
        slot.window.clear();
        Attempt::Done
    }

    pub(super) fn fail(&mut self, world: &mut World, thread: ThreadId, kind: ErrorKind) -> Attempt {
        self.stop(world, thread, Stop::Error(kind))
    }

    #[inline]
    pub(super) fn attempt(
        &mut self,
        world: &mut World,
        thread: ThreadId,
        op: &'a Op,
        option: u32,
    ) -> Attempt {
        self.window.clear();
        let pick = if option == 0 { Pick::Usual } else { Pick::Spurious };
        let nothing = |_: &mut Self, _: &mut World| ();
        match *op {
            Op::Begin | Op::Breathe => {
                self.advance(world, thread, Answer::default(), None, nothing)
            }
            Op::Load { span, guarded } => {
                let span = world.span_of(thread, span);
                self.touch(world, thread, span, Use::Read);
                if let Some(kind) = self.fault(&world.memory, span, guarded) {
                    return self.fail(world, thread, kind);
                }
                let bits = self.view(world, thread, span);
                let answer = self.answer(world, thread, bits);
                self.advance(world, thread, answer, Some(pick), nothing)
            }
            Op::Store { span, bits, guarded, .. } => {
                let span = world.span_of(thread, span);
                let bits = Bits { value: world.value_of(thread, bits.value), ..bits };
                let bypasses = self.bypasses(world, thread, span);
                if let Some(kind) = self.fault(&world.memory, span, guarded) {
                    return self.fail(world, thread, kind);
                }
                self.advance(world, thread, Answer::default(), Some(pick), |it, world| {
                    match bypasses {
                        true => it.land(&mut world.memory, span, bits),
                        false => it.enqueue(world, thread, span, bits),
                    }
                })
            }
            Op::Locked(atomic) => self.locked(world, thread, world.atomic_of(thread, atomic), pick),
            Op::Drain { .. } => {
                let answer = Answer { is_spurious: option > 0, ..Answer::default() };
                self.advance(world, thread, answer, Some(pick), nothing)
            }
            Op::Choose { .. } => {
                self.advance(world, thread, Answer::of(option), Some(Pick::Option(option)), nothing)
            }
            Op::Spawn(entry, origin) => self.spawn(world, thread, entry, origin),
            Op::Join(other) => self.join(world, thread, other),
            Op::Exit(..) => self.exit(world, thread, option),
            Op::Allocate { kind, is_zeroed } => self.allocate(world, thread, kind, is_zeroed),
            Op::SizeOf(address) => self.end(world, thread, of_block(world, thread, address), None),
            Op::End(address, ending) => {
                self.end(world, thread, of_block(world, thread, address), Some(ending))
            }
            Op::Guards(address) => {
                let span = of_block(world, thread, address);
                self.touch(world, thread, span, Use::Read);
                let block = world.memory.block_at(self.locals.layout, span.address);
                let answer = Answer::of(block.is_none_or(|it| it.1.life != Life::Retired));
                self.advance(world, thread, answer, Some(pick), nothing)
            }
            Op::Stop(_) => unreachable!("a thread that has stopped makes no attempt"),
        }
    }

    #[inline]
    fn locked(
        &mut self,
        world: &mut World,
        thread: ThreadId,
        atomic: Atomic,
        pick: Pick,
    ) -> Attempt {
        let (span, is_spurious) = (span_of(&atomic), pick == Pick::Spurious);
        self.touch(world, thread, span, Use::Write);
        if let Some(kind) = self.fault(&world.memory, span, atomic.guarded) {
            return self.fail(world, thread, kind);
        }
        let is_store = matches!(atomic.operation, Operation::Store(_));
        let old = if is_store { Bits::default() } else { self.view(world, thread, span) };
        if old.undefined != 0 && !atomic.takes_as_padding(old.undefined.count_ones()) {
            return self.fail(world, thread, ErrorKind::UninitializedRead);
        }
        let answer = Answer { is_spurious, ..self.answer(world, thread, old) };
        self.advance(world, thread, answer, Some(pick), |it, world| {
            if let Some(value) = atomic.stores(old.value).filter(|_| !is_spurious) {
                it.land(&mut world.memory, span, Bits { value, undefined: 0 });
            }
        })
    }

    /// Gives a thread the answer to its operation. If it takes that, `commit` changes the world. There is
    /// a pick unless the plain machine has no such operation, or `commit` makes the note.
    #[inline]
    pub(super) fn advance(
        &mut self,
        world: &mut World,
        thread: ThreadId,
        answer: Answer,
        pick: Option<Pick>,
        commit: impl FnOnce(&mut Self, &mut World),
    ) -> Attempt {
        let from = world.slot(thread).head.local;
        let Transition { next, deeds, ticks } = self.transition((thread, from, answer));
        let (local, places) = match next {
            Next::Local(local, places) => (*local, places),
            &Next::Waits { spins } => return Attempt::Waits { spins },
            Next::Redundant => return Attempt::Covered,
            &Next::Pin(kind, pin) => {
                self.findings.learn(Lesson::Pin(kind, pin));
                return Attempt::Covered;
            }
        };
        commit(self, world);
        if let Some(pick) = pick.filter(|_| self.purpose.traces) {
            let head = &world.slot(thread).head;
            world.notes.push(Note::Step(head.ghost, head.tick, Placing::As(pick)));
        }
        world.label.has_effect |= deeds.has_effect;
        world.label.is_progress |= deeds.is_progress;
        let head = &mut world.slots[thread.index()].head;
        (head.local, head.tick.0) = (local, head.tick.0 + ticks);
        // A loop of nothing but breaths has to show in a script too.
        if let (true, Op::Breathe, Some(last)) =
            (self.purpose.traces, &self.locals.get(from).op, head.tick.0.checked_sub(1))
        {
            world.notes.push(Note::Step(head.ghost, Tick(last), Placing::As(Pick::Usual)));
        }
        if !self.window.is_empty() {
            world.slot_mut(thread).window.append(&mut self.window);
        }
        if deeds.is_enlisted || deeds.has_leaked || !deeds.remarks.is_empty() {
            self.note_deeds(world, thread, deeds);
        }
        let window = &world.slot(thread).window;
        if !places.iter().copied().eq((0..window.len() as u32).map(Name)) {
            self.window.extend(places.iter().map(|it| window[it.index()]));
            std::mem::swap(&mut world.slot_mut(thread).window, &mut self.window);
            self.window.clear();
        }
        self.publish(world, thread, local);
        Attempt::Done
    }

    #[cold]
    fn note_deeds(&mut self, world: &mut World, thread: ThreadId, deeds: &Deeds) {
        if deeds.is_enlisted {
            self.set_apart(world, thread);
        }
        world.slot_mut(thread).head.is_named |= deeds.is_named;
        if deeds.has_leaked && self.settings.leaks {
            (world.memory.has_leaked, world.memory.id) = (true, None);
        }
        for remark in &deeds.remarks {
            match *remark {
                Remark::Bounded(bound) => _ = self.findings.bounds.insert(bound),
                Remark::Allocated(size) if self.allocated.contains(&size) => {}
                Remark::Allocated(size) => self.allocated.push(size),
                Remark::Compared(size, word) => {
                    let block = |word| {
                        world.memory.block_at(self.locals.layout, world.word_of(thread, word))
                    };
                    let is_dead = |word| block(word).is_some_and(|it| it.1.life == Life::Dead);
                    // No other thread gets to free a block between the start of a move and an allocation in it.
                    let is_new = self.allocated.contains(&size)
                        || deeds.remarks.contains(&Remark::Allocated(size));
                    let may_show = word.is_none_or(is_dead) || is_new && !world.is_alone(thread);
                    self.findings.reusable.extend(may_show.then_some(size));
                }
            }
        }
    }

    /// Adds the blocks that a thread's next operation makes known.
    #[inline]
    fn publish(&mut self, world: &mut World, thread: ThreadId, local: LocalId) {
        let published = &self.locals.get(local).published;
        let first = world.memory.blocks.len() as u32;
        for (name, it) in (first..).map(Name).zip(published) {
            let size = self.locals.layout.kind(it.kind).size;
            let block = Block {
                kind: it.kind,
                size,
                life: it.life,
                is_zeroed: it.is_zeroed,
                birth: Default::default(),
            };
            world.memory.set_block(name.start(), block);
            world.slot_mut(thread).window.push(name);
        }
        for (name, it) in (first..).map(Name).zip(published) {
            for &(offset, mut cell) in &it.cells {
                cell.bits = world.word_of(thread, cell.bits);
                self.pages.update(&mut world.memory, name.start() + offset, |_| cell);
            }
        }
    }
}
