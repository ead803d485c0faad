//! What the interpreter does besides, where it tracks dependencies.

use super::{Flow, Machine};
use crate::dependency::{Direction, Flows, Taint, Tracker};
use crate::state::Event;
use crate::{Action, Operation, ReadId, Reads, Step, Vocabulary};
use bytecode::{Call, Callee, Op, Terminator};
use graph::Address;
use optimize::Reach;
use std::rc::Rc;

/// Stands for the read that a trial starts from, of which no engine knows.
const TRIED: ReadId = ReadId(u32::MAX);

impl Machine<'_> {
    fn tracker(&mut self) -> &mut Tracker {
        self.tracker.as_mut().expect("only a thread with a tracker runs this way")
    }

    fn begin(&mut self, op: &Op) {
        if let Some(mut tracker) = self.tracker.take() {
            tracker.begin(op, |operand| self.get(operand).bits);
            self.tracker = Some(tracker);
        }
    }

    pub(super) fn execute_tracked(&mut self, op: &Op) -> Flow {
        self.begin(op);
        // herd7 lets the result of the kernel's arithmetic flow from the operand too.
        if let Op::Rmw { dst, op, .. } = op
            && *op != bytecode::Rmw::Exchange
            && self.primitive.is_some()
            && self.program.options().vocabulary == Vocabulary::Kernel
        {
            let tracker = self.tracker();
            tracker.flows.set(*dst, tracker.operand().clone());
        }
        self.execute(op)?;
        if let Op::Load { dst, .. } = op {
            let tracker = self.tracker();
            tracker.flows.set(*dst, tracker.result());
        }
        Ok(())
    }

    pub(super) fn call_tracked(&mut self, op: &Op, call: &Call) -> Flow {
        let caller = self.call;
        let pointer = match &call.callee {
            Callee::Pointer(pointer) => self.tracker().flows.get(pointer),
            Callee::Direct(_) => Taint::default(),
        };
        self.begin(op);
        self.start_call(call)?;
        let now = self.call.point();
        let tracker = self.tracker();
        if now.depth > caller.depth {
            let live = caller.code.analysis.live_before(caller.block, caller.index as usize);
            let arguments = tracker.arguments();
            tracker.flows.enter(live, pointer, arguments.into_iter());
        } else if now == caller.point() {
            call.results.iter().for_each(|&reg| tracker.flows.set(reg, tracker.result()));
            if !caller.code.is_library() {
                tracker.flows.steer(&tracker.result());
            }
        } else {
            // A `longjmp`.
            tracker.flows.return_to(now.depth);
        }
        Ok(())
    }

    pub(super) fn terminate_tracked(&mut self, end: &Terminator) -> Flow {
        let (code, block) = (self.call.code, self.call.block);
        let program = self.program;
        let tracker = self.tracker();
        tracker.begin_terminator();
        let flows = &mut tracker.flows;
        match end {
            Terminator::Branch { condition: it, .. } | Terminator::Switch { value: it, .. } => {
                let taint = flows.get(it);
                if !taint.is_empty() {
                    flows.branch(taint, code.reach(block, program.frontend.symbols()));
                }
            }
            Terminator::Return(results) => {
                let results =
                    Vec::from_iter(results.iter().map(|it| flows.assigned(flows.get(it))));
                self.terminate(end)?;
                self.hand_back(results);
                return Ok(());
            }
            _ => {}
        }
        self.terminate(end)?;
        let block = self.call.block;
        self.tracker().flows.arrive(block);
        Ok(())
    }

    fn hand_back(&mut self, results: Vec<Taint>) {
        let caller = self.call;
        let flows = &mut self.tracker().flows;
        flows.return_to(caller.depth);
        if let Op::Call(call) = caller.instruction() {
            call.results.iter().zip(results).for_each(|(&reg, taint)| flows.set(reg, taint));
        }
    }

    /// Notes that the thread goes on only because of the running native function's arguments.
    pub fn rest_on_arguments(&mut self) {
        if let Some(tracker) = &mut self.tracker {
            tracker.flows.branch(tracker.result(), Reach::Thread);
        }
    }

    /// Comes before each access to the memory.
    #[inline]
    pub fn announce(&mut self, direction: Direction, address: Address) {
        if let Some(tracker) = &self.tracker {
            self.memory.depends(&tracker.of_access(direction, address));
        }
    }

    /// Comes before the end of a heap block. The kernel's model lets no condition order a plain
    /// write, which a compiler may move or invent. No compiler does that to a `free`, so its
    /// conditions count as its address does.
    pub fn announce_free(&mut self, block: Address) {
        if let Some(tracker) = &self.tracker {
            let mut on = tracker.of_access(Direction::Write, block);
            if self.program.options().vocabulary == Vocabulary::Kernel {
                on.address.add(&on.control);
            }
            self.memory.depends(&on);
        }
    }

    #[inline]
    pub(super) fn track_read(&mut self, address: Address, size: u8) {
        if let Some(tracker) = &mut self.tracker {
            tracker.read(address, size, self.memory.last_read());
        }
    }

    #[inline]
    pub(super) fn track_write(&mut self, address: Address, size: u8) {
        if let Some(tracker) = &mut self.tracker {
            tracker.wrote(address, size);
        }
    }

    /// Notes a read whose value the thread does not get.
    pub(super) fn track_glance(&mut self) {
        if self.tracker.is_some() {
            self.memory.last_read();
        }
    }

    /// Forgets the taints of a local that ends.
    #[inline]
    pub(super) fn track_end(&mut self, address: Address, size: u64) {
        if let Some(tracker) = &mut self.tracker {
            tracker.flows.memory.write(address, size, Taint::default());
        }
    }

    /// Tells what the action that ends the stretch depends on.
    #[inline]
    pub(super) fn announce_step(&mut self, step: &Step) {
        let Some(tracker) = &self.tracker else { return };
        self.memory.depends(&match step.action {
            Action::Atomic(atomic) => tracker.of_access(Direction::Write, atomic.address),
            _ => tracker.of_action(),
        });
    }

    /// Makes the results of an atomic access depend on it.
    #[inline]
    pub(super) fn track_answer(&mut self, event: &Event) {
        let (Some(tracker), Action::Atomic(atomic)) = (&mut self.tracker, &event.action) else {
            return;
        };
        if matches!(atomic.operation, Operation::Store(_)) {
            return;
        }
        let read = Reads::atomic(self.memory.last_read().unwrap_or(TRIED), atomic.address);
        let (read, flows) = (Taint::of(read), &mut tracker.flows);
        let mut depend = |reg: bytecode::Reg| flows.set(reg, flows.get(&reg.into()).with(&read));
        match self.call.instruction() {
            Op::Load { dst, .. } | Op::Rmw { dst, .. } => depend(*dst),
            Op::CompareExchange(it) => [it.old, it.stored].into_iter().for_each(depend),
            _ => {}
        }
    }

    /// The taints that go with a snapshot.
    #[inline]
    pub fn flows(&self) -> Option<Rc<Flows>> {
        let (flows, call) = (&self.tracker.as_ref()?.flows, &self.call);
        Some(flows.frozen(call.code.analysis.live_before(call.block, call.index as usize)))
    }

    /// Goes on from those.
    #[inline]
    pub fn track(&mut self, flows: Option<&Flows>) {
        self.tracker = flows.map(|flows| Box::new(Tracker::new(flows)));
    }
}
