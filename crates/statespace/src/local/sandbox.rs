//! The memory of a thread that runs by itself. What is private is done here and now; for the rest
//! there is a list of answers, and the run ends at the first operation that has none.

use super::heap::{Block, Heap, Life, Published};
use super::{Answer, Deeds, Link, Locals, Op, Remark, Stop};
use crate::cell::Span;
use crate::layout::{self, Home, KindId, Name, Pin, map_halves};
use bytecode::{Global, Storage};
use graph::{Address, Area, ErrorKind};
use std::ops::Range;
use vm::{Bits, Denied, Touch};

/// Why the memory has denied something.
pub enum Halt {
    /// An operation has no answer. Only a probe works out which it is.
    Asks(Option<Op>),
    Stop(Stop),
}

/// Where an access goes.
pub enum Target<'a> {
    Private(Name),
    Constant(&'a Global),
    Shared,
}

pub struct Sandbox<'a> {
    pub locals: &'a Locals<'a>,
    pub heap: Heap,
    pub answers: &'a [Answer],
    pub is_probe: bool,
    /// The locals of the thread's calls, as they were at the start.
    pub own: Vec<Range<u64>>,
    /// And the locks that it held.
    pub held: Vec<u64>,
    /// How many places to pause at there have been, actions included.
    pub borders: u64,
    /// The run pauses at this one.
    pub last_border: Option<u64>,
    /// The last one after which the thread used its number.
    pub named_at: Option<u64>,
    /// That of the latest atomic access, if it was no operation.
    pub private_access_at: Option<u64>,
    pub has_worked: bool,
    pub needs_breath: bool,
    pub ticks: u64,
    pub deeds: Deeds,
    pub halt: Option<Halt>,
    pub lesson: Option<(KindId, Pin)>,
    /// By the latest operation.
    pub published: Vec<Published>,
    pub turns: u32,
    pub old_blocks: usize,
}

impl<'a> Sandbox<'a> {
    pub fn new(
        locals: &'a Locals<'a>,
        heap: Heap,
        has_worked: bool,
        answers: &'a [Answer],
    ) -> Self {
        Sandbox {
            old_blocks: heap.blocks.len(),
            locals,
            heap,
            answers,
            is_probe: false,
            own: Vec::new(),
            held: Vec::new(),
            borders: 0,
            last_border: None,
            named_at: None,
            private_access_at: None,
            has_worked,
            needs_breath: false,
            ticks: 0,
            deeds: Deeds::default(),
            halt: None,
            lesson: None,
            published: Vec::new(),
            turns: 0,
        }
    }

    pub fn remark(&mut self, remark: Remark) {
        if !self.deeds.remarks.contains(&remark) {
            self.deeds.remarks.push(remark);
        }
    }

    pub fn stop<T>(&mut self, stop: Stop) -> Result<T, Denied> {
        self.halt = Some(Halt::Stop(stop));
        Err(Denied)
    }

    pub fn fail<T>(&mut self, kind: ErrorKind) -> Result<T, Denied> {
        self.stop(Stop::Error(kind))
    }

    pub fn note_effect(&mut self, has_effect: bool) {
        self.deeds.has_effect |= has_effect;
        self.has_worked |= has_effect;
    }

    pub fn publish(&mut self, value: u128) -> u128 {
        self.heap.publish(value, &mut self.published)
    }

    pub fn publish_address(&mut self, address: Address) -> u64 {
        self.publish(address.0.into()) as u64
    }

    /// The answer to an operation on shared memory.
    pub fn ask(&mut self, op: impl FnOnce(&mut Self) -> Op) -> Result<Answer, Denied> {
        self.published.clear();
        let op = (self.is_probe || !self.answers.is_empty()).then(|| op(self));
        let Some(&(mut answer)) = self.answers.split_off_first() else {
            self.halt = Some(Halt::Asks(op));
            return Err(Denied);
        };
        let mut links = answer.links.into_iter();
        answer.bits.value = map_halves(answer.bits.value, |word| {
            let link = links.next().unwrap_or_default();
            if let Link::New(kind) = link {
                let name = self.heap.add(Block::new(self.locals.layout, kind, false));
                self.heap.share(name);
            }
            let place = Name::seen_in(word).filter(|_| link != Link::Number);
            place.map_or(word, |place| self.heap.window[place.index()].put_in(word))
        });
        Ok(answer)
    }

    fn global_at(&self, address: u64) -> Option<&'a Global> {
        layout::global_at(self.locals.program.globals(), address)
    }

    /// Whether an address is in no block that the thread could check by itself.
    pub fn is_shared(&self, address: u64) -> bool {
        match (self.heap.name(address), Address(address).area()) {
            (Some(name), _) => self.heap.blocks[name.index()].place.is_some(),
            (_, Some(Area::Global)) => {
                self.global_at(address).is_some_and(|it| it.storage != Storage::Constant)
            }
            (_, area) => {
                area == Some(Area::Runtime) || self.locals.layout.pinned_at(address).is_some()
            }
        }
    }

    /// Checks all of an access that does not depend on other threads.
    pub fn target(&mut self, span: Span, writes: bool, touch: Touch) -> Result<Target<'a>, Denied> {
        let area = Address(span.address).area();
        if let Some(name) = self.heap.name(span.address).filter(|_| area.is_some()) {
            let block = &self.heap.blocks[name.index()];
            let offset = layout::offset(span.address);
            return match (block.place, block.life) {
                _ if offset > block.size || offset + u64::from(span.size) > block.size => {
                    self.fail(ErrorKind::InvalidAccess)
                }
                (Some(_), _) => Ok(Target::Shared),
                (None, Life::Alive) => Ok(Target::Private(name)),
                (None, Life::Retired) if touch.guarded => Ok(Target::Private(name)),
                (None, _) => self.fail(ErrorKind::UseAfterFree),
            };
        }
        match self.global_at(span.address).filter(|_| area == Some(Area::Global)) {
            Some(Global { storage: Storage::External, name, .. }) => {
                let message =
                    format!("the variable `{name}` is declared, but none of the files defines it");
                self.stop(Stop::Unsupported(touch.origin, message))
            }
            Some(global) if span.end() <= global.address.0 + global.size => match global.storage {
                Storage::Constant if writes => self.fail(ErrorKind::InvalidAccess),
                Storage::Constant => Ok(Target::Constant(global)),
                _ => Ok(Target::Shared),
            },
            None if area.is_some() && self.is_shared(span.address) => Ok(Target::Shared),
            _ => self.fail(ErrorKind::InvalidAccess),
        }
    }

    pub fn load(&mut self, target: &Target, span: Span, guarded: bool) -> Result<Bits, Denied> {
        let mut bits = Bits::default();
        match *target {
            Target::Private(name) => {
                for part in span.parts() {
                    let cell = self.heap.blocks[name.index()].cell(part.word);
                    part.read(cell, &mut bits);
                    if let Some(pin) = part.tears_by_reading() {
                        self.pin(cell.bits.into(), pin);
                    }
                }
            }
            Target::Constant(global) => {
                let byte = |at: u64| global.initial.get((at - global.address.0) as usize).copied();
                let bytes = (span.address..span.end()).map(|at| byte(at).unwrap_or(0));
                bits.value = bytes.rfold(0, |high, byte| high << 8 | u128::from(byte));
            }
            Target::Shared => {
                let in_window = |it: &mut Self| Span {
                    address: it.publish_address(Address(span.address)),
                    ..span
                };
                bits = self.ask(|it| Op::Load { span: in_window(it), guarded })?.bits;
            }
        }
        Ok(bits)
    }

    /// A pointer is known only in an aligned word.
    fn check_alignment(&mut self, span: Span, value: u128) {
        if !span.address.is_multiple_of(8) {
            self.pin(value, Pin::Exposed);
        }
    }

    pub fn store(
        &mut self,
        target: &Target,
        span: Span,
        bits: Bits,
        touch: Touch,
    ) -> Result<(), Denied> {
        self.check_alignment(span, bits.value);
        let Target::Private(name) = *target else {
            let op = |it: &mut Self| Op::Store {
                span: Span { address: it.publish_address(Address(span.address)), ..span },
                bits: Bits { value: it.publish(bits.value), ..bits },
                guarded: touch.guarded,
                origin: touch.origin,
            };
            return self.ask(op).map(drop);
        };
        for part in span.parts() {
            let block = &mut self.heap.blocks[name.index()];
            let old = block.cell(part.word);
            block.set_cell(part.word, part.written(old, bits));
            if let Some(pin) = part.tears_by_writing() {
                self.pin(old.bits.into(), pin);
            }
        }
        Ok(())
    }

    /// The block that starts at an address, if it is private and alive.
    pub fn block(&mut self, address: Address, on_heap: bool) -> Result<Option<Name>, Denied> {
        let layout = self.locals.layout;
        let name = self.heap.name(address.0);
        let found = name.map(|it| (self.heap.blocks[it.index()].kind, it.start()));
        match found.or(layout.pinned_at(address.0)) {
            Some((kind, start))
                if start == address.0 && (!on_heap || layout.kind(kind).home == Home::Heap) => {}
            _ => return self.fail(ErrorKind::InvalidAccess),
        }
        match name.filter(|it| self.heap.blocks[it.index()].place.is_none()) {
            Some(name) if self.heap.blocks[name.index()].life != Life::Alive => {
                self.fail(ErrorKind::DoubleFree)
            }
            name => Ok(name),
        }
    }
}
