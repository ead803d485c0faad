//! A plain memory for one thread, and a way to drive that thread.

use bytecode::{Binary, Builder, Module, Operand, Reg, Width};
use graph::{Address, Area, Bound, ErrorKind, Origin};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use weakmem_vm::{
    Action, Atomic, Bits, Blocked, Denied, Ending, Exit, Input, Memory, Options, Program, Reason,
    Serial, Step, Thread, Touch,
};

pub const INT: Width = Width(32);
pub const DONE: Action = Action::Exit(Exit::Process);

/// Globals that every test program has, of 4096 bytes each.
pub const X: Address = Area::Global.base().offset(4096);
pub const Y: Address = X.offset(8192);
pub const DATA: Address = Y.offset(8192);

#[derive(Clone, Default)]
pub struct Plain {
    /// Each byte's value and undefined bits.
    bytes: HashMap<u64, (u8, u8)>,
    pub blocks: BTreeMap<Address, u64>,
    pub ended: Vec<(Address, Ending)>,
    pub used: Vec<Serial>,
    pub compared: Vec<(Address, Address)>,
    pub guarded: Vec<Address>,
    pub output: Vec<u8>,
    pub bounds: Vec<Bound>,
}

impl Plain {
    fn check(&mut self, address: Address, size: u8, touch: Touch) -> Result<(), Denied> {
        self.guarded.extend(touch.guarded.then_some(address));
        let block = self.blocks.range(..=address).next_back();
        let inside =
            block.is_some_and(|(start, length)| address.0 + u64::from(size) <= start.0 + length);
        if inside || address.area() == Some(Area::Runtime) { Ok(()) } else { Err(Denied) }
    }

    pub fn peek(&self, address: Address, size: u8) -> Bits {
        let is_dirty = matches!(address.area(), Some(Area::Stack(_) | Area::Heap(_)));
        let fresh = (0, if is_dirty { u8::MAX } else { 0 });
        (0..u64::from(size)).rev().fold(Bits::default(), |bits, offset| {
            let byte = self.bytes.get(&(address.0 + offset)).unwrap_or(&fresh);
            let value = bits.value << 8 | u128::from(byte.0);
            Bits { value, undefined: bits.undefined << 8 | u128::from(byte.1) }
        })
    }

    pub fn poke(&mut self, address: Address, size: u8, bits: Bits) {
        for offset in 0..u64::from(size) {
            let byte = |bits: u128| (bits >> (8 * offset)) as u8;
            self.bytes.insert(address.0 + offset, (byte(bits.value), byte(bits.undefined)));
        }
    }
}

impl Memory for Plain {
    fn read(
        &mut self,
        at: Address,
        size: u8,
        _: Option<Serial>,
        touch: Touch,
    ) -> Result<Bits, Denied> {
        self.check(at, size, touch).map(|()| self.peek(at, size))
    }

    fn write(&mut self, at: Address, size: u8, bits: Bits, touch: Touch) -> Result<(), Denied> {
        self.check(at, size, touch).map(|()| self.poke(at, size, bits))
    }

    fn used(&mut self, serial: Serial) {
        self.used.push(serial);
    }

    fn allocate(&mut self, address: Address, size: u64, _: Origin) -> Result<(), Denied> {
        assert_eq!(self.blocks.insert(address, size), None);
        Ok(())
    }

    fn size_of(&mut self, address: Address, _: Origin) -> Result<u64, Denied> {
        self.blocks.get(&address).copied().ok_or(Denied)
    }

    fn end(&mut self, address: Address, ending: Ending, _: Origin) -> Result<(), Denied> {
        self.ended.push((address, ending));
        self.blocks.remove(&address).map(drop).ok_or(Denied)
    }

    fn is_retired(&mut self, address: Address) -> bool {
        self.ended.contains(&(address, Ending::Retire))
    }

    fn compared(&mut self, left: Address, right: Address) {
        self.compared.push((left, right));
    }

    fn output(&mut self, bytes: &[u8], _: Origin) {
        self.output.extend(bytes);
    }

    fn bounded(&mut self, bound: Bound) {
        self.bounds.push(bound);
    }

    fn poll(&mut self) -> Result<(), Denied> {
        Ok(())
    }
}

/// A thread at its latest action. A clone goes its own way.
#[derive(Clone)]
pub struct Run {
    pub program: Arc<Program>,
    pub thread: Thread,
    pub memory: Plain,
    pub step: Step,
}

/// Runs the first stretch of a `main`.
pub fn start(main: impl FnOnce(&mut Builder, &mut Module)) -> Run {
    start_with(Options::default(), main)
}

pub fn start_with(options: Options, main: impl FnOnce(&mut Builder, &mut Module)) -> Run {
    let mut module = Module::new();
    assert_eq!(["x", "y", "data"].map(|name| module.variable(name, 4096)), [X, Y, DATA]);
    module.function("main", 0, main);
    let program = Arc::new(Program::new(Arc::new(module), options));
    let mut memory = Plain::default();
    for global in program.globals() {
        memory.blocks.insert(global.address, global.size);
        memory.bytes.extend((global.address.0..).zip(global.initial.iter().map(|&it| (it, 0))));
    }
    let mut thread = Thread::main(&program);
    let step = thread.resume(&program, Input::default(), &mut memory);
    Run { program, thread, memory, step }
}

impl Run {
    pub fn input(mut self, input: Input) -> Run {
        self.step = self.thread.resume(&self.program, input, &mut self.memory);
        self
    }

    pub fn answer(self, values: &[u128]) -> Run {
        values.iter().fold(self, |run, &value| run.input(Input { value, spurious: false }))
    }

    /// Answers atomic accesses and fences as if no other thread ran, up to some other action.
    pub fn alone(mut self) -> Run {
        while let Action::Atomic(_) | Action::Fence(_) = self.step.action {
            let mut old = 0;
            if let Action::Atomic(atomic) = self.step.action {
                old = self.memory.peek(atomic.address, atomic.size).value;
                if let Some(value) = atomic.stores(old) {
                    self.memory.poke(atomic.address, atomic.size, Bits { value, undefined: 0 });
                }
            }
            self = self.answer(&[old]);
        }
        self
    }

    pub fn action(self) -> Action {
        self.step.action
    }

    #[track_caller]
    pub fn atomic(&self) -> Atomic {
        match &self.step.action {
            Action::Atomic(atomic) => *atomic,
            other => panic!("{other:?} is no atomic access"),
        }
    }

    #[track_caller]
    pub fn fault(&self) -> ErrorKind {
        match &self.step.action {
            Action::Fault(fault) => fault.kind,
            other => panic!("{other:?} is no fault"),
        }
    }

    /// The word at [`DATA`], once the program has ended.
    #[track_caller]
    pub fn result(self) -> u128 {
        assert_eq!(self.step.action, DONE);
        self.memory.peek(DATA, 8).value
    }
}

pub fn blocked(reason: Reason, iteration: u32, droppable: u32) -> Action {
    Action::Blocked(Blocked::new(reason, iteration, droppable))
}

/// Calls an external function.
pub fn call(b: &mut Builder, module: &mut Module, name: &str, arguments: &[Operand]) -> Reg {
    b.call(module.declare(name), arguments)
}

/// `for (;;) if (body()) break;`
pub fn until(b: &mut Builder, body: impl FnOnce(&mut Builder) -> Reg) {
    b.repeat(|b, this| {
        let done = body(b);
        b.jump_if(done, this.exit);
    });
}

pub fn equal(b: &mut Builder, left: impl Into<Operand>, right: impl Into<Operand>) -> Reg {
    b.binary(Binary::Eq, Width::POINTER, left, right)
}
