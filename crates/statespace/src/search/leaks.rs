//! The leaks that do not show when a state is put in canonical form.

use crate::layout::{Home, Pin, addresses_in, global_at, halves};
use crate::local::Life;
use crate::step::Stepper;
use crate::world::{Block, World};
use graph::{Address, Area};
use rustc_hash::FxHashSet;
use std::ops::Range;

impl Stepper<'_> {
    /// Whether a live heap block that passes a test cannot be reached from some words, or from the
    /// memory at the addresses that are roots.
    fn has_unreached(
        &self,
        world: &World,
        (mut words, is_root): (Vec<u64>, impl Fn(u64) -> bool),
        is_wanted: impl Fn(&Block) -> bool,
    ) -> bool {
        let (layout, memory) = (self.locals.layout, &world.memory);
        let cells = |pages: Range<usize>| {
            memory.pages[pages].iter().flat_map(|it| it.cells(&self.locals.lists))
        };
        words.extend(cells(0..memory.pages.len()).filter(|it| is_root(it.0)).map(|it| it.1.bits));
        let mut reached = FxHashSet::default();
        while let Some(word) = words.pop() {
            for (start, block) in
                addresses_in(word).into_iter().filter_map(|it| memory.block_at(layout, it))
            {
                if reached.insert(start) {
                    words.extend(
                        cells(memory.pages_in(start..start + block.size)).map(|it| it.1.bits),
                    );
                }
            }
        }
        memory.all_blocks().any(|(start, block)| {
            (block.life, layout.kind(block.kind).home) == (Life::Alive, Home::Heap)
                && is_wanted(block)
                && !reached.contains(&start)
        })
    }

    /// At the end: whether a heap block is alive that no static leads to which the program could not
    /// have cleared.
    pub(super) fn has_leftovers(&self, world: &World) -> bool {
        let (program, layout) = (self.locals.program, self.locals.layout);
        let is_root = |address: u64| match (
            Address(address).area(),
            world.memory.block_at(layout, address),
        ) {
            (_, Some((_, block))) => {
                matches!(layout.kind(block.kind).home, Home::ThreadLocal(image) if program.is_never_cleared(image))
            }
            (Some(Area::Global), _) => global_at(program.globals(), address)
                .is_some_and(|it| program.is_never_cleared(it.address)),
            _ => vm::number_of_lasting(Address(address & !63)).is_some(),
        };
        self.has_unreached(world, (Vec::new(), is_root), |_| true)
    }

    /// Whether nothing leads to a pinned block any more. A pointer may be hidden in an exposed one.
    #[inline]
    pub(super) fn has_lost_pinned_block(&self, world: &World) -> bool {
        let layout = self.locals.layout;
        if !self.settings.leaks
            || world.memory.pinned.is_empty()
            || world.has_stopped_thread(self.locals)
        {
            return false;
        }
        let mut words = Vec::new();
        for slot in &world.slots {
            words.extend(&self.locals.get(slot.head.local).mentions);
            words.extend(slot.window.iter().map(|it| it.start()));
            words.extend(
                slot.buffer
                    .iter()
                    .flat_map(|it| halves(it.bits.value).into_iter().chain([it.span.address])),
            );
        }
        let is_root = |address| {
            world
                .memory
                .block_at(layout, address)
                .is_none_or(|it| layout.pin_of(it.1.kind) == Some(Pin::Exposed))
        };
        self.has_unreached(world, (words, is_root), |it| {
            layout.pin_of(it.kind).is_some_and(|pin| pin < Pin::Exposed)
        })
    }
}
