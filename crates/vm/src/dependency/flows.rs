//! The taints of a whole thread.
//!
//! They stand beside its frames and not in them, so the frames of a wait come back unchanged though
//! each iteration has reads of its own.

use super::Reads;
use super::taint::{Shadow, Taint};
use bytecode::{BlockId, Operand, Reg};
use optimize::{Live, Reach};
use std::rc::Rc;

/// What a call adds to its frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Call {
    /// The registers whose taints are not empty, in rising order.
    registers: Vec<(Reg, Taint)>,
    /// The reads that control the whole call.
    control: Reads,
    /// The conditions that are open, outermost first: the block at which each ends, if it ends
    /// before the call does, and the reads of it and of all around it.
    open: Vec<(Option<BlockId>, Reads)>,
}

impl Call {
    fn place(&self, reg: Reg) -> Result<usize, usize> {
        self.registers.binary_search_by_key(&reg, |it| it.0)
    }

    fn get(&self, reg: Reg) -> Taint {
        self.place(reg).map_or_else(|_| Taint::default(), |at| self.registers[at].1.clone())
    }

    /// Ends the open conditions from this one on.
    fn close(&mut self, first: usize, ended: &mut Reads) {
        self.open.drain(first..).next_back().inspect(|(_, reads)| ended.add(reads));
    }

    fn keep_only(&mut self, live: Live) {
        self.registers.retain(|it| live.contains(it.0));
    }
}

/// What a thread's future dependencies follow from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flows {
    running: Call,
    /// Outermost first, each with its live registers only.
    callers: Vec<Rc<Call>>,
    pub memory: Shadow,
    /// The reads that control the rest of the thread.
    lasting: Reads,
    pub branches: Reads,
    pub ended: Reads,
}

impl Flows {
    pub fn get(&self, operand: &Operand) -> Taint {
        if let Operand::Reg(reg) = operand { self.running.get(*reg) } else { Taint::default() }
    }

    pub fn set(&mut self, reg: Reg, taint: Taint) {
        let (taint, call) = (self.assigned(taint), &mut self.running);
        match (call.place(reg), taint.is_empty()) {
            (Ok(at), true) => drop(call.registers.remove(at)),
            (Ok(at), false) => call.registers[at].1 = taint,
            (Err(at), false) => call.registers.insert(at, (reg, taint)),
            (Err(_), true) => {}
        }
    }

    /// The taint of a value once it is assigned here.
    pub fn assigned(&self, mut taint: Taint) -> Taint {
        taint.conditions.add(self.enclosing());
        taint
    }

    fn enclosing(&self) -> &Reads {
        self.running.open.last().map_or(&self.running.control, |it| &it.1)
    }

    pub fn control(&self) -> Reads {
        self.enclosing().clone().with(&self.lasting)
    }

    /// Notes that a value decides where the thread goes.
    pub fn branch(&mut self, on: Taint, reach: Reach) {
        self.branches.add(&on.data);
        let reads = on.data.with(&on.conditions);
        let end = match reach {
            Reach::Nowhere => return,
            Reach::Thread => return self.lasting.add(&reads),
            Reach::Until(block) => Some(block),
            Reach::Call => None,
        };
        if !self.enclosing().includes(&reads) {
            let reads = reads.with(self.enclosing());
            self.running.open.pop_if(|it| it.0 == end);
            self.running.open.push((end, reads));
        }
    }

    /// Notes that a value has decided how much an instruction did.
    pub fn steer(&mut self, by: &Taint) {
        self.ended.add(&by.data);
        self.ended.add(&by.conditions);
    }

    /// Closes the conditions that end at a block.
    pub fn arrive(&mut self, block: BlockId) {
        if let Some(first) = self.running.open.iter().position(|it| it.0 == Some(block)) {
            self.running.close(first, &mut self.ended);
        }
    }

    /// Begins a call, of a function that `pointer` chose.
    pub fn enter(&mut self, live: Live, pointer: Taint, arguments: impl Iterator<Item = Taint>) {
        let callee = Call { control: self.enclosing().clone(), ..Call::default() };
        let mut caller = std::mem::replace(&mut self.running, callee);
        caller.keep_only(live);
        self.callers.push(Rc::new(caller));
        self.branch(pointer, Reach::Call);
        arguments.zip(0..).for_each(|(taint, number)| self.set(Reg(number), taint));
    }

    /// Goes on in the call that has `depth` calls below it.
    pub fn return_to(&mut self, depth: u32) {
        for caller in self.callers.drain(depth as usize..).rev() {
            self.running.close(0, &mut self.ended);
            self.running = Rc::unwrap_or_clone(caller);
        }
    }

    /// A copy with only what may still matter, so that equal states are equal.
    pub fn frozen(&self, live: Live) -> Rc<Flows> {
        let mut flows = self.clone();
        flows.running.keep_only(live);
        Rc::new(flows)
    }

    /// Whether a thread with these taints is tied to no more than one with the other's, given that
    /// the frames are the same. If not, it cannot stand for the other: a compare-and-swap that has
    /// failed, say, has replaced a value that came from another word.
    pub fn is_within(&self, other: &Flows) -> bool {
        let within = |own: &Call, other: &Call| {
            own.registers.iter().all(|(reg, taint)| taint.is_within(&other.get(*reg)))
        };
        let mut callers = self.callers.iter().zip(&other.callers);
        within(&self.running, &other.running)
            && callers.all(|(own, other)| Rc::ptr_eq(own, other) || within(own, other))
            && self.memory.is_within(&other.memory)
    }
}
