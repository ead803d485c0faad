//! Plain accesses, and the beginning and end of blocks.

use super::{Flow, Machine};
use crate::dependency::Direction;
use crate::state::{Pool, Role};
use crate::value::{Value, byte_mask};
use crate::{Action, Bits, Ending, Operation, Serial, Touch, limits, names};
use bytecode::{Global, Loading, Operand, Reg};
use graph::{Address, Area, Cut, ErrorKind, Order};
use std::rc::Rc;

/// The unused addresses before each block, which make overruns visible. A hazard pointer guards as
/// many bytes, and so no byte of another block.
const GAP: u64 = 4096;

/// The most bytes in one access.
const CHUNK: u64 = 16;

impl<'a> Machine<'a> {
    #[inline]
    pub(super) fn load(&mut self, dst: Reg, address: &Operand, size: u8, how: Loading) -> Flow {
        let address = self.address(address)?;
        let value = match how {
            Loading::Value => Value::new(self.read_value(address, size)?),
            Loading::Bytes => Value::loaded(self.read(address, size, None)?, address, None),
            Loading::Volatile => {
                let serial = Some(Serial(self.counters.volatile_loads));
                self.counters.volatile_loads = self.counters.volatile_loads.wrapping_add(1);
                Value::loaded(self.read(address, size, serial)?, address, serial)
            }
            Loading::Atomic(order) => return self.atomic(address, size, order, Operation::Load),
        };
        self.set(dst, value);
        Ok(())
    }

    #[inline]
    pub(super) fn store(
        &mut self,
        address: &Operand,
        value: &Operand,
        size: u8,
        order: Option<Order>,
    ) -> Flow {
        let address = self.address(address)?;
        let Some(order) = order else { return self.write(address, size, self.get(value)) };
        let value = self.padded(value, size)?;
        if self.role.is_none() && self.counters.hides_store(self.id, address, order) {
            self.role = Some(Role::Unpublished);
            self.watch.overwrite(address, size, Bits { value, undefined: 0 });
        }
        self.atomic(address, size, order, Operation::Store(value))
    }

    /// The value as one that was used.
    #[inline]
    pub fn consume(&mut self, value: Value) -> Value {
        if let Some(serial) = value.serial {
            self.watch.used(serial);
            self.memory.used(serial);
        }
        Value { serial: None, ..value }
    }

    #[inline]
    pub(super) fn is_guarded(&self, address: Address) -> bool {
        let mut guarded = self.private.hazards.iter().flatten();
        guarded.any(|&block| block != 0 && address.0.wrapping_sub(block) < GAP)
    }

    #[inline]
    fn touch(&self, address: Address) -> Touch {
        Touch { origin: self.origin(), guarded: self.is_guarded(address) }
    }

    #[inline]
    pub fn read(&mut self, address: Address, size: u8, serial: Option<Serial>) -> Flow<Bits> {
        self.guard_access(address, size)?;
        let touch = self.touch(address);
        self.announce(Direction::Read, address);
        let bits = self.memory.read(address, size, serial, touch).map_err(|it| self.denied(it))?;
        self.track_read(address, size);
        self.watch.read(address, size, serial, touch.guarded, bits);
        Ok(bits)
    }

    /// Reads bytes that must be initialised.
    #[inline]
    pub fn read_value(&mut self, address: Address, size: u8) -> Flow<u128> {
        let bits = self.read(address, size, None)?;
        if bits.undefined != 0 {
            let message = "a read of uninitialised memory";
            return Err(self.fault(ErrorKind::UninitializedRead, message, Some(address)));
        }
        Ok(bits.value)
    }

    #[inline]
    pub fn write(&mut self, address: Address, size: u8, value: Value) -> Flow {
        self.guard_access(address, size)?;
        let (value, mask) = (self.consume(value), byte_mask(size));
        let bits = Bits { value: value.bits & mask, undefined: value.undefined & mask };
        self.names_in_store(address, size, value.bits);
        self.notice_store(address, bits.value);
        let touch = self.touch(address);
        if self.watch.doubts(address, size) {
            // This read races only where the write does.
            self.announce(Direction::Read, address);
            let replaced = self.memory.read(address, size, None, touch);
            let replaced = replaced.map_err(|it| self.denied(it))?;
            self.track_glance();
            self.watch.verify(address, size, replaced);
        }
        self.announce(Direction::Write, address);
        self.memory.write(address, size, bits, touch).map_err(|it| self.denied(it))?;
        self.track_write(address, size);
        self.watch.wrote(address, size, touch.guarded, bits);
        if self.allows_races && self.memory.is_raced(address, size) {
            self.watch.effect();
        }
        Ok(())
    }

    pub fn write_value(&mut self, address: Address, size: u8, bits: impl Into<u128>) -> Flow {
        self.write(address, size, Value::new(bits.into()))
    }

    pub fn write_bytes(&mut self, to: Address, bytes: &[u8]) -> Flow {
        for (chunk, offset) in bytes.chunks(CHUNK as usize).zip((0..).step_by(CHUNK as usize)) {
            let bits = chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
            self.write_value(to.offset(offset), chunk.len() as u8, bits)?;
            self.spend(1)?;
        }
        Ok(())
    }

    /// `memmove`.
    pub fn copy(&mut self, to: Address, from: Address, size: u64) -> Flow {
        let chunks = size.div_ceil(CHUNK);
        let backwards = to.0.wrapping_sub(from.0) < size;
        for chunk in 0..chunks {
            let offset = if backwards { chunks - 1 - chunk } else { chunk } * CHUNK;
            let length = (size - offset).min(CHUNK) as u8;
            let bits = self.read(from.offset(offset), length, None)?;
            self.write(to.offset(offset), length, Value::loaded(bits, from, None))?;
            self.spend(1)?;
        }
        Ok(())
    }

    /// `memset`.
    pub fn fill(&mut self, to: Address, byte: Value, size: u64) -> Flow {
        let byte = self.consume(byte);
        self.distinguish_all_in(byte.bits);
        let spread = |bits: u128| u128::from_le_bytes([bits as u8; 16]);
        let value = Value { bits: spread(byte.bits), undefined: spread(byte.undefined), ..byte };
        for offset in (0..size).step_by(CHUNK as usize) {
            self.write(to.offset(offset), (size - offset).min(CHUNK) as u8, value)?;
            self.spend(1)?;
        }
        Ok(())
    }

    /// Begins a block at an address that the thread has not used.
    pub fn allocate(&mut self, pool: Pool, size: u64, align: u64) -> Flow<Address> {
        if self.is_stepwise && size <= limits::ALLOCATION {
            return self.place_in(pool, size, align);
        }
        let origin = self.origin();
        let start = (self.counters.used[pool as usize] + GAP)
            .checked_next_multiple_of(align.max(16))
            .filter(|start| size <= limits::ALLOCATION && *start < Area::SIZE - GAP - size);
        let Some(start) = start else {
            return Err(self.stop(Action::Cut(Cut::Allocation { origin, size })));
        };
        self.counters.used[pool as usize] = start + size;
        if start + size >= names::REACH {
            self.distinguish_self();
        }
        let address = pool.base(self.id).offset(start);
        if pool != Pool::Stack {
            self.watch.effect();
        }
        self.announce(Direction::Write, address);
        self.memory.allocate(address, size, origin).map_err(|it| self.denied(it))?;
        Ok(address)
    }

    /// The address of this thread's copy of a thread-local. A copy has the offset in its area that
    /// its image has among the globals; all begin at the first use of any, so in rising order.
    pub fn thread_local(&mut self, image: Address) -> Flow<Address> {
        if !self.private.has_thread_locals {
            Rc::make_mut(&mut self.private).has_thread_locals = true;
            let origin = self.origin();
            for global in self.thread_local_images() {
                let copy = self.usual_copy_of(global.address);
                if self.is_stepwise {
                    let copy =
                        self.place(copy, global.size, 1 << copy.0.trailing_zeros().min(12))?;
                    Rc::make_mut(&mut self.private).thread_locals.push(copy);
                    self.write_bytes(copy, &global.initial)?;
                    continue;
                }
                if copy.0 % Area::SIZE + global.size >= names::REACH {
                    self.distinguish_self();
                }
                self.announce(Direction::Write, copy);
                self.memory.allocate(copy, global.size, origin).map_err(|it| self.denied(it))?;
                self.write_bytes(copy, &global.initial)?;
            }
            self.watch.effect();
        }
        Ok(self.copy_of(image))
    }

    pub fn end_thread_locals(&mut self) -> Flow {
        if self.private.has_thread_locals {
            let origin = self.origin();
            for global in self.thread_local_images() {
                let copy = self.copy_of(global.address);
                self.announce(Direction::Write, copy);
                self.memory.end(copy, Ending::Scope, origin).map_err(|it| self.denied(it))?;
            }
        }
        Ok(())
    }

    fn thread_local_images(&self) -> impl Iterator<Item = &'a Global> + use<'a> {
        let program = self.program;
        program.image().thread_locals.iter().map(move |&index| &program.globals()[index])
    }

    fn copy_of(&self, image: Address) -> Address {
        let placed = self.thread_local_images().zip(&self.private.thread_locals);
        match placed.take_while(|(global, _)| global.address <= image).last() {
            Some((global, copy)) => copy.offset(image.0 - global.address.0),
            None => self.usual_copy_of(image),
        }
    }

    fn usual_copy_of(&self, image: Address) -> Address {
        Area::ThreadLocal(self.id).base().offset(image.0.wrapping_sub(Area::Global.base().0))
    }
}
