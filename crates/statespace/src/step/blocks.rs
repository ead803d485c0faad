//! How shared blocks begin and end.
//!
//! A `free` takes effect at once, and the stores to its block that are still in buffers are dropped:
//! whoever could see them would be using the block after its end. Where an address may be reused, the
//! `free` also stores a mark just below the block, which an allocation has to see. So that comes after
//! all that the freeing thread had stored, as C11 asks.

use super::{Attempt, Stalls, Stepper};
use crate::cell::Span;
use crate::layout::{KindId, MOST_BLOCKS, Name, Pin};
use crate::local::{Answer, Life, Link, Op, Stop};
use crate::sharing::Use;
use crate::world::{Block, Note, Threads, World};
use graph::{Cut, ErrorKind, Origin, ThreadId};
use storebuffer::{Buffering, Pick, REUSED_ALIGNMENT};
use vm::{Bits, Ending};

const RELEASED: Bits = Bits { value: 1, undefined: 0 };

fn mark_of(start: u64) -> Span {
    Span { address: start - 1, size: 1 }
}

impl World {
    /// Forgets what a block holds, its mark, and the stores to both.
    fn wipe(&mut self, start: u64, size: u64) {
        self.memory.wipe(start - 1..start + size);
        self.discard(start - 1..start + size);
    }
}

impl<'a> Stepper<'a> {
    /// Ends the block at the start of a span, or without an ending gives its size.
    pub(super) fn end(
        &mut self,
        world: &mut World,
        thread: ThreadId,
        span: Span,
        ending: Option<Ending>,
    ) -> Attempt {
        self.touch(world, thread, span, if ending.is_some() { Use::End } else { Use::Read });
        let layout = self.locals.layout;
        let (start, block) = match world.memory.block_at(layout, span.address) {
            Some((start, block @ Block { life: Life::Alive, .. })) => (start, *block),
            Some(_) => return self.fail(world, thread, ErrorKind::DoubleFree),
            None => return self.fail(world, thread, ErrorKind::InvalidAccess),
        };
        let answer = Answer::of(if ending.is_some() { 0 } else { block.size });
        self.advance(world, thread, answer, Some(Pick::Usual), |it, world| match ending {
            None => {}
            Some(Ending::Retire) => {
                world.memory.set_block(start, Block { life: Life::Retired, ..block })
            }
            Some(ending) => {
                world.wipe(start, block.size);
                world.memory.set_block(start, Block { life: Life::Dead, ..block });
                if ending == Ending::Free && layout.pin_of(block.kind) > Some(Pin::Fixed) {
                    it.findings.reusable.insert(block.size);
                }
                match (layout.is_reused(layout.kind(block.kind)), it.settings.buffering) {
                    (false, _) => {}
                    (true, Buffering::None) => it.land(&mut world.memory, mark_of(start), RELEASED),
                    (true, Buffering::Queued) => it.release(world, thread, mark_of(start)),
                }
            }
        })
    }

    fn release(&mut self, world: &mut World, thread: ThreadId, mark: Span) {
        // With nothing to come after, the mark may as well be there: nobody has to reuse the block.
        match world.slot(thread).buffer.is_empty() {
            true => {
                self.land(&mut world.memory, mark, RELEASED);
                let head = &world.slot(thread).head;
                let note = Note::Release(head.ghost, head.tick);
                world.notes.extend(self.purpose.traces.then_some(note));
            }
            false => self.enqueue(world, thread, mark, RELEASED),
        }
    }

    /// The lowest address for a pinned block that nothing points to.
    fn place(&self, world: &mut World, kind: KindId) -> Option<u64> {
        let layout = self.locals.layout;
        if layout.pin_of(kind) < Some(Pin::Exposed) {
            let is_forgotten = |(start, block): &&(u64, Block)| {
                (block.kind, block.life == Life::Alive) == (kind, false)
                    && !self.mentions(world, |word| layout.pinned_at(word) == Some((kind, *start)))
            };
            for (start, block) in
                Vec::from_iter(world.memory.pinned.iter().filter(is_forgotten).copied())
            {
                world.wipe(start, block.size);
                world.memory.pinned.retain(|it| it.0 != start);
            }
        }
        layout.places(kind).find(|start| world.memory.block_at(layout, *start).is_none())
    }

    fn block(&self, world: &World, thread: ThreadId, kind: KindId, is_zeroed: bool) -> Block {
        let (head, size) = (&world.slot(thread).head, self.locals.layout.kind(kind).size);
        Block { kind, size, life: Life::Alive, is_zeroed, birth: (head.ghost, head.tick) }
    }

    pub(super) fn allocate(
        &mut self,
        world: &mut World,
        thread: ThreadId,
        kind: KindId,
        is_zeroed: bool,
    ) -> Attempt {
        let block = self.block(world, thread, kind, is_zeroed);
        let name = Name(world.memory.blocks.len() as u32);
        let start = match self.locals.layout.pin_of(kind) {
            Some(_) => self.place(world, kind),
            None => (name.index() < MOST_BLOCKS / 2).then_some(name.start()),
        };
        let Some(start) = start else {
            let origin = Origin { site: self.locals.layout.kind(kind).site, ..Origin::NONE };
            return self.stop(
                world,
                thread,
                Stop::Cut(Cut::Allocation { origin, size: block.size }),
            );
        };
        let (answer, pick) = match Name::seen_in(start) {
            Some(_) => {
                self.window.push(name);
                let place = Name(world.slot(thread).window.len() as u32);
                (
                    Answer { links: [Link::New(kind), Link::Number], ..Answer::of(place.start()) },
                    Pick::Usual,
                )
            }
            None => (Answer::of(start), Pick::Place(graph::Address(start))),
        };
        self.advance(world, thread, answer, Some(pick), |_, world| {
            world.memory.set_block(start, block)
        })
    }

    /// The moves in which an allocation gets the address of a freed block.
    pub(super) fn reuses(
        &mut self,
        world: &World,
        thread: ThreadId,
        kind: KindId,
        stalls: &mut Stalls,
    ) {
        let (layout, head) = (self.locals.layout, world.slot(thread).head);
        let Op::Allocate { is_zeroed, .. } = self.locals.get(head.local).op else { return };
        let new = layout.kind(kind);
        let fits = |&(start, block): &(u64, &Block)| {
            let old = layout.kind(block.kind);
            (block.life, old.size) == (Life::Dead, new.size)
                && layout.is_reused(old)
                && layout.is_reused(new)
                && start.is_multiple_of(new.align)
                && new.align <= old.align.max(REUSED_ALIGNMENT)
        };
        for (start, freed) in world.memory.all_blocks().filter(fits) {
            self.touch(world, thread, Span { address: start, size: 0 }, Use::End);
            let mut worlds = vec![self.fork(world)];
            if !self.flushes_eagerly() {
                worlds = self.precede(worlds, mark_of(start), Threads::default().with(thread));
            }
            for mut world in worlds {
                if self.view(&world, thread, mark_of(start)) != RELEASED {
                    continue;
                }
                self.window.clear();
                let block = self.block(&world, thread, freed.kind, is_zeroed);
                let answer = self.answer(&world, thread, Answer::of(start).bits);
                let attempt = self.advance(&mut world, thread, answer, None, |it, world| {
                    world.wipe(start, block.size);
                    world.memory.set_block(start, block);
                    world.notes.extend(it.purpose.traces.then_some(Note::Reuse(
                        head.ghost,
                        head.tick,
                        freed.birth,
                    )));
                });
                self.conclude(world, thread, (head.local, attempt), stalls);
            }
        }
    }
}
