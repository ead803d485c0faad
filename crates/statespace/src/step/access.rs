//! Reading and writing shared memory, and whether another thread could tell when.

use super::{Lesson, Stepper};
use crate::cell::{Cell, Span};
use crate::layout::{Name, Pin, halves, map_halves};
use crate::local::{Answer, Life, Link};
use crate::sharing::{Conflicts, Touch, Use, Who};
use crate::world::{Memory, Phase, World};
use graph::{ErrorKind, ThreadId};
use vm::Bits;

impl World {
    /// The bytes of a thread's operation.
    #[inline]
    pub(super) fn span_of(&self, thread: ThreadId, span: Span) -> Span {
        Span { address: self.word_of(thread, span.address), ..span }
    }

    /// Whether all other threads have been joined.
    #[inline]
    pub(super) fn is_alone(&self, thread: ThreadId) -> bool {
        self.others(thread).all(|it| matches!(it.head.phase, Phase::JoinedBy(_)))
    }

    /// Whether nothing but a thread's own local points to a block.
    fn is_exclusive(&self, thread: ThreadId, name: Name) -> bool {
        let points = |word| Name::seen_in(word) == Some(name);
        let mut entries = self.slots.iter().flat_map(|it| &it.buffer);
        !self.others(thread).any(|it| it.window.contains(&name))
            && !self.memory.pages.iter().any(|it| it.links.contains(&Some(name)))
            && !entries
                .any(|it| points(it.span.address) || halves(it.bits.value).into_iter().any(points))
    }
}

impl Stepper<'_> {
    /// Notes a touch, and tells what other threads ever do that conflicts with it.
    #[inline]
    pub(super) fn touch(
        &mut self,
        world: &World,
        thread: ThreadId,
        span: Span,
        how: Use,
    ) -> Conflicts {
        if !self.settings.reductions.partial_order {
            return Conflicts::ALL;
        }
        if world.is_alone(thread) {
            return Conflicts::NONE;
        }
        let (kind, address) = match world.memory.block_at(self.locals.layout, span.address) {
            Some((start, block)) => (Some(block.kind), span.address.wrapping_sub(start)),
            None => (None, span.address),
        };
        let who = world.slot(thread).head.class.map_or(Who::Only(thread), |_| Who::Several);
        let touch = Touch { kind, address, size: span.size, how, who };
        if let Some(&known) = self.conflicts.get(&touch) {
            return known;
        }
        self.findings.touches.push(touch);
        *self.conflicts.entry(touch).or_insert(self.assumptions.sharing.conflicts(touch))
    }

    /// The same, for what they can do from this world on until the thread tells them more.
    #[inline]
    pub(super) fn conflicts(
        &mut self,
        world: &World,
        thread: ThreadId,
        span: Span,
        how: Use,
    ) -> Conflicts {
        let conflicts = self.touch(world, thread, span, how);
        let is_exclusive = |name| {
            let block = world.memory.block(name);
            // An allocation can get to a freed block without a pointer.
            let is_free = block.life == Life::Dead || how == Use::End;
            !(is_free && self.locals.layout.reused.contains(&block.size))
                && world.is_exclusive(thread, name)
        };
        let may_be_less = conflicts != Conflicts::NONE && self.settings.reductions.partial_order;
        match may_be_less && world.memory.name(span.address).is_some_and(is_exclusive) {
            true => Conflicts::NONE,
            false => conflicts,
        }
    }

    /// What is wrong with an access, as far as its thread could not tell.
    #[inline]
    pub(super) fn fault(&self, memory: &Memory, span: Span, guarded: bool) -> Option<ErrorKind> {
        let layout = self.locals.layout;
        let Some((start, block)) = memory.block_at(layout, span.address) else {
            return layout.pinned_at(span.address).map(|_| ErrorKind::InvalidAccess);
        };
        match block.life {
            _ if span.address < start || span.end() > start + block.size => {
                Some(ErrorKind::InvalidAccess)
            }
            Life::Alive => None,
            Life::Retired if guarded => None,
            Life::Retired | Life::Dead => Some(ErrorKind::UseAfterFree),
        }
    }

    /// An access has torn what may be a pointer.
    #[inline]
    fn tear(&mut self, memory: &Memory, cell: Cell, pin: Pin) {
        let layout = self.locals.layout;
        if let Some((_, block)) = memory.block_at(layout, cell.bits)
            && layout.pin_of(block.kind) < Some(pin)
        {
            self.findings.learn(Lesson::Pin(block.kind, pin));
        }
    }

    /// What a thread sees: the memory, under its own buffer.
    #[inline]
    pub fn view(&mut self, world: &World, thread: ThreadId, span: Span) -> Bits {
        let mut bits = Bits::default();
        self.footprint.read(span);
        for part in span.parts() {
            let mut cell = self.pages.cell(&world.memory, part.word);
            for entry in &world.slot(thread).buffer {
                if let Some(written) = entry.span.part(part.word) {
                    if let Some(pin) = written.tears_by_writing() {
                        self.tear(&world.memory, cell, pin);
                    }
                    cell = written.written(cell, entry.bits);
                }
            }
            if let Some(pin) = part.tears_by_reading() {
                self.tear(&world.memory, cell, pin);
            }
            part.read(cell, &mut bits);
        }
        bits
    }

    /// A store reaches memory.
    #[inline]
    pub(super) fn land(&mut self, memory: &mut Memory, span: Span, bits: Bits) {
        self.footprint.write(span);
        for part in span.parts() {
            let old = self.pages.update(memory, part.word, |cell| part.written(cell, bits));
            if let Some(pin) = part.tears_by_writing() {
                self.tear(memory, old, pin);
            }
        }
    }

    /// Some bits as a thread's local takes them. The blocks that are new to it go into `self.window`.
    #[inline]
    pub(super) fn answer(&mut self, world: &World, thread: ThreadId, bits: Bits) -> Answer {
        let mut answer = Answer { bits, ..Answer::default() };
        if world.memory.blocks.is_empty() {
            return answer;
        }
        let (known, mut links) = (&world.slot(thread).window, answer.links.iter_mut());
        answer.bits.value = map_halves(bits.value, |word| {
            let (Some(link), Some(name)) = (links.next(), world.memory.name(word)) else {
                return word;
            };
            let place = known.iter().chain(&self.window).position(|it| *it == name);
            *link = place.map_or(Link::New(world.memory.block(name).kind), |_| Link::Known);
            self.window.extend(place.is_none().then_some(name));
            Name(place.unwrap_or_else(|| known.len() + self.window.len() - 1) as u32).put_in(word)
        });
        answer
    }
}
