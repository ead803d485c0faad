//! The interpreter: a thread while it runs one stretch.
//!
//! Only the calls that the stretch has touched are unpacked into the register file; the others stay
//! [`Frame`]s, shared with earlier states. A register that is not live holds rubbish.

mod access;
pub(crate) mod addresses;
mod arithmetic;
mod calls;
mod events;
pub(crate) mod float;
mod headway;
mod landing;
mod loops;
mod names;
mod steps;
mod tracking;

use crate::code::Code;
use crate::dependency::Tracker;
use crate::frame::{Frame, Local, Turns};
use crate::kernel::Primitive;
use crate::state::{Counters, Event, Private, Role};
use crate::thread::State;
use crate::value::Value;
use crate::values::Chunks;
use crate::wait::Watch;
use crate::{
    Action, Atomic, Denied, Fault, Input, Memory, Operation, Program, Step, Vocabulary, limits,
};
use bytecode::{BlockId, Op, Operand, Reg, Terminator};
use graph::{Address, ErrorKind, Origin, StackId, ThreadId};
use source::Site;
use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;

/// What ends a stretch, be it an event or worse.
pub(crate) type Stop = Box<Step>;

/// The result of anything that may end the stretch.
pub(crate) type Flow<T = ()> = Result<T, Stop>;

/// How many instructions run between two calls of [`Memory::poll`].
const POLL_EVERY: u64 = 4096;

thread_local! {
    /// The register file, kept so that a stretch need not allocate and fill one.
    static REGISTERS: Cell<Vec<Value>> = const { Cell::new(Vec::new()) };
}

/// A call that is unpacked.
#[derive(Clone, Copy)]
pub(crate) struct Active<'a> {
    pub code: &'a Code,
    pub block: BlockId,
    /// Of the next instruction.
    pub index: u32,
    pub depth: u32,
    /// The innermost line of the user's code.
    pub site: Site,
    /// The address of its variadic arguments; 0 if it was given none.
    rest: u64,
    /// Where its parts of the machine's `registers`, `locals` and `turns` start.
    registers: usize,
    locals: usize,
    turns: usize,
}

/// A running thread.
pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    pub memory: &'a mut dyn Memory,
    pub id: ThreadId,
    pub private: Rc<Private>,
    pub counters: Counters,
    pub watch: Watch,
    /// The running call, the unpacked ones below it (outermost first), and the rest.
    pub call: Active<'a>,
    callers: Vec<Active<'a>>,
    frozen: Option<Rc<Frame>>,
    /// Of the latest large frame, for the next to share.
    chunks: Option<Chunks>,
    registers: Vec<Value>,
    locals: Vec<Local>,
    turns: Vec<Turns>,
    /// Of the native function that is running.
    pub arguments: Vec<Value>,
    native: Option<&'static str>,
    /// Of the next event.
    pub role: Option<Role>,
    pub primitive: Option<Primitive>,
    tracker: Option<Box<Tracker>>,
    /// How many instructions the stretch has run, and may run.
    pub instructions: u64,
    pub instruction_limit: u64,
    next_poll: u64,
    /// The bytes of the frames that the stretch has made.
    weight: usize,
    takes_stacks: bool,
    /// See [`Memory::allows_races`].
    allows_races: bool,
    pub is_stepwise: bool,
    /// No value below this names a thread.
    lowest_name: u64,
    /// The stretch may have noticed [`Options::packs_arguments`](crate::Options).
    has_compared_copy: bool,
}

impl<'a> Machine<'a> {
    /// Runs a stretch. If it ends in an event, this also gives the state there and its weight.
    pub fn stretch(
        program: &'a Program,
        memory: &'a mut dyn Memory,
        state: State,
        input: Input,
    ) -> (Step, Option<(State, usize)>) {
        let State { id, frame, pending, private, counters, history, flows } = state;
        let watch = Watch::new(history, program.options());
        let mut machine = Machine::new(program, memory, id, &frame, private, counters, watch);
        machine.track(flows.as_deref());
        if let Some(event) = pending {
            if let Action::Atomic(atomic) = &event.action {
                machine.names_in_answer(atomic, input.value);
            }
            if let Err(stop) = machine.block_if_covered(&event, input) {
                return (*stop, None);
            }
            if program.options().reversals.is_some()
                && let Err(stop) = machine.review_amid_reversals(&event, input)
            {
                return (*stop, None);
            }
            machine.answer(&event, input);
            machine.record(event, input);
            machine.memory.unpublished(machine.counters.unpublished(id));
        }
        let stop = machine.run();
        let mut step = *machine.guard_stop(stop);
        if machine.has_compared_copy {
            step.action = Action::Unsupported("comparing the address of a thread's copy".into());
        }
        machine.announce_step(&step);
        if program.options().vocabulary == Vocabulary::Kernel {
            machine.tag(&mut step);
        }
        let Some(event) = machine.event(&step) else {
            let state = (step.action == Action::Paused).then(|| (machine.pause(), 0));
            return (step, state);
        };
        machine.mark_blind(&mut step.action);
        match machine.suspend(event) {
            Ok(state) => {
                if machine.takes_stacks
                    && let Some(stacks) = machine.memory.stacks()
                {
                    step.origin.stack = stacks.intern_with_loops(&state.frame);
                }
                // As a write-back that can be dropped, the success leaves no store in the execution.
                if let Action::Atomic(Atomic { operation, .. }) = &mut step.action
                    && let Operation::CompareExchange { expected, new, .. } = operation
                    && state.history.success_is_covered()
                {
                    *new = *expected;
                }
                (step, Some((state, machine.weight)))
            }
            Err(stop) => (*machine.guard_stop(stop), None),
        }
    }

    pub fn new(
        program: &'a Program,
        memory: &'a mut dyn Memory,
        id: ThreadId,
        frame: &Frame,
        private: Rc<Private>,
        counters: Counters,
        watch: Watch,
    ) -> Machine<'a> {
        let mut machine = Machine {
            allows_races: memory.allows_races(),
            takes_stacks: memory.stacks().is_some(),
            is_stepwise: program.options().stepwise,
            lowest_name: crate::names::lowest(program.options().tokens),
            program,
            memory,
            id,
            private,
            counters,
            watch,
            call: Active::of(program, frame),
            callers: Vec::new(),
            frozen: None,
            chunks: None,
            registers: REGISTERS.take(),
            locals: Vec::new(),
            turns: Vec::new(),
            arguments: Vec::new(),
            native: None,
            role: None,
            primitive: None,
            tracker: None,
            instructions: 0,
            instruction_limit: limits::INSTRUCTIONS,
            next_poll: POLL_EVERY,
            weight: 0,
            has_compared_copy: false,
        };
        machine.thaw(frame);
        machine
    }

    /// Runs until something stops it.
    pub fn run(&mut self) -> Stop {
        if self.is_stepwise
            && let Err(stop) = self.run_stepwise()
        {
            return stop;
        }
        if self.tracker.is_some() { self.run_on::<true>() } else { self.run_on::<false>() }
    }

    #[inline(never)]
    fn run_on<const TRACKS: bool>(&mut self) -> Stop {
        loop {
            if let Err(stop) = self.run_block::<TRACKS>() {
                return stop;
            }
        }
    }

    /// Runs to the end of the block, or through a call.
    #[inline(always)]
    fn run_block<const TRACKS: bool>(&mut self) -> Flow {
        let code = self.call.code;
        let block = &code.function.blocks[self.call.block.0 as usize];
        let rest = &block.body[self.call.index as usize..];
        for instruction in rest {
            self.call.index += 1;
            self.instructions += 1;
            // Code with no source of its own shows the line that it was reached from.
            if instruction.site != Site::NONE {
                self.call.site = instruction.site;
            }
            if let Op::Call(call) = &instruction.op {
                self.spend(1)?;
                return match TRACKS {
                    true => self.call_tracked(&instruction.op, call),
                    false => self.start_call(call),
                };
            }
            match TRACKS {
                true => self.execute_tracked(&instruction.op)?,
                false => self.execute(&instruction.op)?,
            }
        }
        if block.site != Site::NONE {
            self.call.site = block.site;
        }
        self.spend(1)?;
        if TRACKS { self.terminate_tracked(&block.end) } else { self.terminate(&block.end) }
    }

    #[inline(always)]
    fn execute(&mut self, op: &Op) -> Flow {
        match op {
            Op::Move { dst, src } => self.set(*dst, self.get(src)),
            Op::Unary { dst, op, width, src } => {
                let value = self.unary(*op, *width, self.get(src));
                self.set(*dst, value);
            }
            Op::Binary { dst, op, width, left, right } => {
                self.binary(*dst, *op, *width, left, right)?;
            }
            Op::Float { dst, op, format, left, right } => {
                let value = self.float(*op, *format, self.get(left), self.get(right));
                self.set(*dst, value);
            }
            Op::Select { dst, condition, then, otherwise } => {
                let value = self.select(self.get(condition), self.get(then), self.get(otherwise));
                self.set(*dst, value);
            }
            Op::Load { dst, address, size, how } => self.load(*dst, address, *size, *how)?,
            Op::Store { address, value, size, order } => {
                self.store(address, value, *size, *order)?
            }
            _ => self.execute_rare(op)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn execute_rare(&mut self, op: &Op) -> Flow {
        match op {
            Op::Alloca { dst, size, align } => {
                let size = self.known(size, "the size of a local array")? as u64;
                let address = self.begin_local(size, (*align).into())?;
                self.set(*dst, Value::new(address.0.into()));
            }
            Op::SaveStack { dst } => {
                self.set(*dst, Value::new((self.locals.len() - self.call.locals) as u128));
            }
            Op::RestoreStack { mark } => {
                let mark = self.known(mark, "the stack pointer")? as usize;
                self.end_locals(self.call.locals.saturating_add(mark))?;
            }
            Op::ThreadLocal { dst, image } => {
                let address = self.thread_local(*image)?;
                self.set(*dst, Value::new(address.0.into()));
            }
            Op::VariadicArguments { dst } => self.set(*dst, Value::new(self.call.rest.into())),
            Op::Rmw { op, address, operand, size, order, .. } => {
                self.modify(*op, address, operand, *size, *order)?;
            }
            Op::CompareExchange(exchange) => self.compare_exchange(exchange)?,
            Op::Fence(order) => return self.fence(*order),
            Op::Copy { to, from, size } => {
                let size = self.known(size, "the size of a copy")? as u64;
                let (to, from) = (self.address(to)?, self.address(from)?);
                self.copy(to, from, size)?;
            }
            Op::Fill { to, byte, size } => {
                let size = self.known(size, "the size of a fill")? as u64;
                let to = self.address(to)?;
                self.fill(to, self.get(byte), size)?;
            }
            _ => unreachable!("the caller runs the common instructions"),
        }
        Ok(())
    }

    #[inline(always)]
    fn terminate(&mut self, end: &Terminator) -> Flow {
        match end {
            Terminator::Jump(to) => self.go(*to),
            Terminator::Branch { condition, then, otherwise } => {
                let taken = self.known(condition, "a branch")? != 0;
                self.go(if taken { *then } else { *otherwise })
            }
            Terminator::Switch { value, cases, default } => {
                let value = self.known(value, "a switch")?;
                self.names_in_switch(value, cases);
                self.go(cases.iter().find(|case| case.0 == value).map_or(*default, |case| case.1))
            }
            Terminator::Return(results) => self.finish_call(results),
            Terminator::Trap(message) => Err(self.fault(ErrorKind::Trap, message, None)),
            Terminator::Unsupported(what) => Err(self.stop(Action::Unsupported(what.clone()))),
        }
    }

    /// Accounts for work, so that limits and interrupts can end the stretch.
    #[inline]
    pub fn spend(&mut self, instructions: u64) -> Flow {
        self.instructions += instructions;
        if self.instructions < self.next_poll { Ok(()) } else { self.poll() }
    }

    #[cold]
    fn poll(&mut self) -> Flow {
        self.next_poll = self.instructions + POLL_EVERY;
        if self.instructions > self.instruction_limit {
            return Err(self.endless());
        }
        self.memory.poll().map_err(|denied| self.denied(denied))
    }
}

/// Registers.
impl Machine<'_> {
    #[inline(always)]
    fn get(&self, operand: &Operand) -> Value {
        match *operand {
            Operand::Reg(reg) => self.registers[self.call.registers + reg.0 as usize],
            Operand::Const(bits) => Value::new(bits),
            Operand::Undefined(width) => Value::undefined(width.mask()),
        }
    }

    /// The bits of an operand that can be used with no more ado.
    #[inline(always)]
    fn clean(&self, operand: &Operand) -> Option<u128> {
        match *operand {
            Operand::Reg(reg) => {
                let value = &self.registers[self.call.registers + reg.0 as usize];
                value.is_clean().then_some(value.bits)
            }
            Operand::Const(bits) => Some(bits),
            Operand::Undefined(_) => None,
        }
    }

    #[inline(always)]
    pub fn set(&mut self, reg: Reg, value: Value) {
        self.registers[self.call.registers + reg.0 as usize] = value;
    }

    /// Uses an operand for `purpose`.
    #[inline(always)]
    fn known(&mut self, operand: &Operand, purpose: &str) -> Flow<u128> {
        match self.clean(operand) {
            Some(bits) => Ok(bits),
            None => self.demand(self.get(operand), u128::MAX, purpose),
        }
    }

    #[inline(always)]
    fn address(&mut self, operand: &Operand) -> Flow<Address> {
        Ok(Address(self.known(operand, "an address")? as u64))
    }

    /// Uses the bits of a value that are in `mask` for `purpose`.
    pub fn demand(&mut self, value: Value, mask: u128, purpose: &str) -> Flow<u128> {
        let value = self.consume(value);
        if value.undefined & mask == 0 {
            return Ok(value.bits & mask);
        }
        let message = format!("{purpose} depends on an uninitialised value");
        let source = (value.source != 0).then_some(Address(value.source));
        Err(self.fault(ErrorKind::UninitializedRead, message, source))
    }
}

/// Ways to stop.
impl Machine<'_> {
    #[inline]
    pub fn origin(&self) -> Origin {
        let stack = if self.takes_stacks { self.stack() } else { StackId::NONE };
        Origin { site: self.call.site, call: self.native.or(self.call.code.name), stack }
    }

    #[cold]
    fn stack(&self) -> StackId {
        let unpacked = [&self.call].into_iter().chain(self.callers.iter().rev()).map(Active::point);
        let packed = self.frozen.iter().flat_map(|frame| frame.chain()).map(|frame| frame.point);
        self.memory.stacks().map_or(StackId::NONE, |stacks| stacks.intern(unpacked.chain(packed)))
    }

    #[cold]
    pub fn stop(&self, action: Action) -> Stop {
        Box::new(Step { action, origin: self.origin() })
    }

    #[cold]
    pub fn fault(&self, kind: ErrorKind, message: impl Into<String>, at: Option<Address>) -> Stop {
        self.stop(Action::Fault(Fault { kind, message: message.into(), address: at }))
    }

    #[cold]
    pub fn unsupported(&self, what: impl Display) -> Stop {
        self.stop(Action::Unsupported(format!("{what} is not supported")))
    }

    #[cold]
    pub fn denied(&self, _: Denied) -> Stop {
        self.stop(Action::Denied)
    }

    /// The event that a step is, if the thread can go on after it.
    pub fn event(&self, step: &Step) -> Option<Event> {
        use Action::{Atomic, Choose, Fence, Join, Spawn};
        matches!(step.action, Atomic(_) | Fence(_) | Choose { .. } | Spawn { .. } | Join(_))
            .then(|| Event { action: step.action.clone(), role: self.role })
    }
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        REGISTERS.set(std::mem::take(&mut self.registers));
    }
}
