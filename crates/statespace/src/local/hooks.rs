//! A sandbox, as the `vm` sees it.

use super::heap::{Block, Life};
use super::sandbox::{Sandbox, Target};
use super::{Op, Remark, Stop};
use crate::cell::Span;
use crate::layout::{Home, MOST_BLOCKS, Pin};
use graph::{Address, Area, Bound, Cut, Origin, ThreadId};
use vm::{Bits, Border, Computation, Denied, Ending, Request, Serial, Stepwise, Touch};

/// After so many turns of loops, borders or new blocks, a thread lets the others move.
const TURNS: u32 = 4096;
const BORDERS: u64 = 1 << 17;
const NEW_BLOCKS: usize = 1 << 16;

impl Stepwise for Sandbox<'_> {
    fn pauses(&mut self, border: Border) -> Result<bool, Denied> {
        if self.lesson.is_some() {
            return Err(Denied);
        }
        self.borders += 1;
        if let Border::Turn(turn) = border {
            (self.ticks, self.turns) = (self.ticks + 1, self.turns + 1);
            self.deeds.is_progress |= turn.is_endless && std::mem::take(&mut self.has_worked);
        }
        let is_due = self.last_border == Some(self.borders)
            || matches!(border, Border::Access(address) if self.is_shared(address.0));
        self.needs_breath = !is_due
            && (self.turns >= TURNS
                || self.borders >= BORDERS
                || self.heap.blocks.len() > self.old_blocks + NEW_BLOCKS);
        // The first is the one at which the thread was paused.
        Ok(self.borders > 1 && (is_due || self.needs_breath))
    }

    fn place(&mut self, request: Request) -> Result<Address, Denied> {
        let layout = self.locals.layout;
        let (kind, area) = (layout.kind_of(request), request.home.area());
        let is_zeroed = matches!(area, Some(Area::ZeroedHeap(_) | Area::ThreadLocal(_)));
        let address = if layout.pin_of(kind).is_some()
            || layout.is_reused(layout.kind(kind)) && layout.kind(kind).is_movable()
        {
            self.ask(|_| Op::Allocate { kind, is_zeroed })?.bits.value as u64
        } else if !layout.kind(kind).is_movable() {
            self.lesson = Some((kind, Pin::Fixed));
            return Err(Denied);
        } else if self.heap.blocks.len() >= MOST_BLOCKS / 2 {
            return self
                .stop(Stop::Cut(Cut::Allocation { origin: request.origin, size: request.size }));
        } else {
            if layout.kind(kind).home == Home::Heap {
                self.remark(Remark::Allocated(request.size));
            }
            self.heap.add(Block::new(layout, kind, is_zeroed)).start()
        };
        self.ticks += 1;
        Ok(Address(address))
    }

    fn guards(&mut self, address: Address, _: Origin) -> Result<bool, Denied> {
        let guards = match self.heap.name(address.0).map(|it| &self.heap.blocks[it.index()]) {
            Some(Block { place: None, life, .. }) => *life != Life::Retired,
            None if self.locals.layout.pinned_at(address.0).is_none() => true,
            _ => self.ask(|it| Op::Guards(it.publish_address(address)))?.bits.value != 0,
        };
        self.ticks += 1;
        Ok(guards)
    }

    fn computed(&mut self, computation: Computation) {
        self.notice(computation);
    }

    fn enlisted(&mut self) {
        (self.deeds.is_enlisted, self.named_at) = (true, Some(self.borders));
    }
}

impl vm::Memory for Sandbox<'_> {
    fn read(
        &mut self,
        address: Address,
        size: u8,
        _: Option<Serial>,
        touch: Touch,
    ) -> Result<Bits, Denied> {
        let span = Span { address: address.0, size };
        let target = self.target(span, false, touch)?;
        self.load(&target, span, touch.guarded).inspect(|_| self.ticks += 1)
    }

    fn write(
        &mut self,
        address: Address,
        size: u8,
        bits: Bits,
        touch: Touch,
    ) -> Result<(), Denied> {
        let span = Span { address: address.0, size };
        let target = self.target(span, true, touch)?;
        self.store(&target, span, bits, touch)?;
        let is_own_local = match target {
            Target::Private(name) => {
                self.locals.layout.kind(self.heap.blocks[name.index()].kind).home == Home::Stack
            }
            _ => self.own.iter().any(|it| it.contains(&address.0)),
        };
        self.note_effect(!is_own_local);
        self.ticks += 1;
        Ok(())
    }

    fn used(&mut self, _: Serial) {}

    fn allocate(&mut self, _: Address, _: u64, _: Origin) -> Result<(), Denied> {
        unreachable!("a stepwise thread lets the memory place its blocks")
    }

    fn size_of(&mut self, address: Address, _: Origin) -> Result<u64, Denied> {
        let size = match self.block(address, true)? {
            Some(name) => self.heap.blocks[name.index()].size,
            None => self.ask(|it| Op::SizeOf(it.publish_address(address)))?.bits.value as u64,
        };
        self.ticks += 1;
        Ok(size)
    }

    fn end(&mut self, address: Address, ending: Ending, _: Origin) -> Result<(), Denied> {
        match (self.block(address, ending != Ending::Scope)?, ending) {
            (Some(name), Ending::Scope | Ending::Free) => {
                let block = &mut self.heap.blocks[name.index()];
                (block.life, block.cells) = (Life::Dead, Vec::new());
            }
            _ => _ = self.ask(|it| Op::End(it.publish_address(address), ending))?,
        }
        self.ticks += 1;
        Ok(())
    }

    fn is_retired(&mut self, _: Address) -> bool {
        false
    }

    fn compared(&mut self, _: Address, _: Address) {}

    fn distinguished(&mut self, _: ThreadId) {
        self.deeds.is_named = true;
        self.enlisted();
    }

    fn output(&mut self, _: &[u8], _: Origin) {}

    fn bounded(&mut self, bound: Bound) {
        self.remark(Remark::Bounded(bound));
    }

    fn stepwise(&mut self) -> Option<&mut dyn Stepwise> {
        Some(self)
    }

    fn poll(&mut self) -> Result<(), Denied> {
        match self.locals.monitor.is_stopped() {
            true => self.stop(Stop::Cut(self.locals.monitor.cause())),
            false => Ok(()),
        }
    }
}
