//! What each operation does.

use crate::core::{Answer, Op};
use crate::memory::{
    Buffering, Failure, Memory, REUSED_ALIGNMENT, Rules, Store, range, release_mark,
};
use graph::{Address, Choice, ErrorKind, Order, ThreadId};
use vm::{Action, Atomic, Bits, Ending, Exit, Operation, Request};

/// What is left open in an operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pick {
    /// Nothing is, or the first way is taken.
    #[default]
    Usual,
    /// A weak compare-and-swap fails spuriously.
    Spurious,
    /// The option of a choice.
    Option(u32),
    /// The address of a new block.
    Place(Address),
    /// The number of a new thread.
    Thread(ThreadId),
}

/// How far a thread is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// It has not ended. The flag tells whether it has had an effect since a loop that is meant to
    /// run for ever last went round.
    Running(bool),
    /// It has ended so.
    Ended(Exit),
    /// A panic has ended it.
    Panicked,
    /// It has been joined.
    Joined,
}

/// All of a state but the threads' cores.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Machine {
    /// With the buffers.
    pub memory: Memory,
    /// By [`ThreadId`].
    pub threads: Vec<Status>,
}

/// What an operation did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Done {
    /// For the core.
    pub answer: Answer,
    /// It stored to memory other than the thread's own locals, changed a word atomically, took an
    /// open value, or began, joined or ended a thread.
    pub has_effect: bool,
    /// A loop that is meant to run for ever went round, after an effect.
    pub is_progress: bool,
    /// What it put into the buffer.
    pub(crate) buffered: Option<Store>,
}

impl Default for Machine {
    fn default() -> Self {
        Machine { memory: Memory::default(), threads: vec![Status::Running(false)] }
    }
}

impl Op {
    /// Whether the thread's buffer has to be empty for it.
    pub fn drains(&self) -> bool {
        match self {
            Op::Act(Action::Atomic(Atomic { operation, order, informed, .. })) => match operation {
                Operation::Load => *informed,
                Operation::Store(_) => *order == Order::SeqCst,
                Operation::Rmw(..) | Operation::CompareExchange { .. } => true,
            },
            Op::Act(Action::Fence(order)) => *order == Order::SeqCst,
            Op::Act(Action::Choose { .. }) => false,
            Op::Act(_) | Op::End(_, Ending::Retire) => true,
            _ => false,
        }
    }

    /// Whether no other thread moves between this and the thread's next atomic access.
    pub fn binds(&self) -> bool {
        matches!(self, Op::Act(Action::Atomic(Atomic { informed: true, .. })))
    }
}

impl Machine {
    /// The ways in which a thread can do an operation now. There is none if it has to wait.
    pub fn picks(&self, rules: Rules, thread: ThreadId, op: &Op) -> Vec<Pick> {
        if op.drains() && self.memory.buffered(thread) > 0 {
            return Vec::new();
        }
        match op {
            Op::Act(Action::Choose { options, .. }) => (0..*options).map(Pick::Option).collect(),
            Op::Act(Action::Join(other)) => match self.threads.get(other.index()) {
                Some(Status::Ended(Exit::Thread(_)) | Status::Panicked) => vec![Pick::Usual],
                _ => Vec::new(),
            },
            Op::Act(Action::Atomic(Atomic {
                address,
                size,
                operation: Operation::CompareExchange { expected, may_fail: true, .. },
                ..
            })) if self.memory.read(rules.program, thread, *address, *size).value == *expected => {
                vec![Pick::Usual, Pick::Spurious]
            }
            Op::Allocate(request) => {
                let freed = self.memory.reusable(rules, thread, *request);
                [Pick::Usual].into_iter().chain(freed.into_iter().map(Pick::Place)).collect()
            }
            _ => vec![Pick::Usual],
        }
    }

    /// Does an operation in one of its [ways](Self::picks). After a spawn, the caller starts the core.
    pub fn perform(
        &mut self,
        rules: Rules,
        thread: ThreadId,
        op: &Op,
        pick: Pick,
    ) -> Result<Done, Failure> {
        let (program, mut done) = (rules.program, Done::default());
        match *op {
            Op::Read { address, size, guarded } => {
                self.memory.check(program, range(address, size), false, guarded)?;
                done.answer.bits = self.memory.read(program, thread, address, size);
            }
            Op::Write { address, size, bits, guarded } => {
                self.memory.check(program, range(address, size), true, guarded)?;
                done.has_effect = !self.memory.is_own_local(thread, address);
                done.buffered = self.store(rules, thread, Store { address, size, bits });
            }
            Op::Allocate(request) => {
                let address = match pick {
                    Pick::Place(address) => address,
                    _ if rules.reused.contains(&request.size) => {
                        let align = request.align.max(REUSED_ALIGNMENT);
                        self.memory.room(Request { align, ..request })
                    }
                    _ => self.memory.room(request),
                };
                if !self.memory.begin(rules, thread, address, request) {
                    return Err(Failure::Error(ErrorKind::InvalidAccess));
                }
                done.answer = Answer::of(address.0);
            }
            Op::SizeOf(address) => done.answer = Answer::of(self.memory.size_of(address, true)?),
            Op::End(address, ending) => {
                let size = self.memory.end(address, ending)?;
                if ending == Ending::Free && rules.reused.contains(&size) {
                    done.buffered = self.store(rules, thread, release_mark(address));
                }
            }
            Op::Guards(address) => done.answer = Answer::of(!self.memory.is_retired(address)),
            Op::Turn(turn) => {
                if let (true, Status::Running(has_worked)) =
                    (turn.is_endless, &mut self.threads[thread.index()])
                {
                    done.is_progress = std::mem::take(has_worked);
                }
            }
            Op::Act(Action::Atomic(atomic)) => {
                done = self.atomic(rules, thread, atomic, op, pick)?
            }
            Op::Act(ref action) => done = self.act(thread, action, pick),
        }
        if let Status::Running(has_worked) = &mut self.threads[thread.index()] {
            *has_worked |= done.has_effect;
        }
        Ok(done)
    }

    fn store(&mut self, rules: Rules, thread: ThreadId, store: Store) -> Option<Store> {
        match rules.buffering {
            Buffering::None => self.memory.write(rules.program, store),
            Buffering::Queued => self.memory.push(thread, store),
        }
        (rules.buffering == Buffering::Queued).then_some(store)
    }

    fn atomic(
        &mut self,
        rules: Rules,
        thread: ThreadId,
        atomic: Atomic,
        op: &Op,
        pick: Pick,
    ) -> Result<Done, Failure> {
        let Atomic { address, size, operation, guarded, .. } = atomic;
        if !address.0.is_multiple_of(size.min(8).into()) {
            return Err(Failure::Error(ErrorKind::InvalidAccess));
        }
        let writes = operation != Operation::Load;
        self.memory.check(rules.program, range(address, size), writes, guarded)?;
        let mut done = Done::default();
        let is_store = matches!(operation, Operation::Store(_));
        if !is_store {
            let old = self.memory.read(rules.program, thread, address, size);
            if old.undefined != 0 && !atomic.takes_as_padding(old.undefined.count_ones()) {
                return Err(Failure::Error(ErrorKind::UninitializedRead));
            }
            done.answer = Answer { spurious: pick == Pick::Spurious, ..Answer::of(old.value) };
        }
        let old = done.answer.bits.value;
        if let Some(value) = atomic.stores(old).filter(|_| pick != Pick::Spurious) {
            let store = Store { address, size, bits: Bits { value, undefined: 0 } };
            done.has_effect = is_store || value != old;
            match op.drains() {
                true => self.memory.write(rules.program, store),
                false => done.buffered = self.store(rules, thread, store),
            }
        }
        Ok(done)
    }

    fn act(&mut self, thread: ThreadId, action: &Action, pick: Pick) -> Done {
        let answer = match (action, pick) {
            (Action::Choose { .. }, Pick::Option(option)) => option.into(),
            (Action::Spawn { .. }, Pick::Thread(child)) if child.index() < self.threads.len() => {
                self.memory.clear_record(child);
                self.threads[child.index()] = Status::Running(false);
                child.0.into()
            }
            (Action::Spawn { .. }, _) => {
                self.threads.push(Status::Running(false));
                self.threads.len() as u64 - 1
            }
            (Action::Join(other), _) => {
                match std::mem::replace(&mut self.threads[other.index()], Status::Joined) {
                    Status::Ended(Exit::Thread(result)) => result,
                    _ => 0,
                }
            }
            (Action::Exit(exit), _) => {
                self.threads[thread.index()] = Status::Ended(*exit);
                0
            }
            (Action::Panicked(_), _) => {
                self.threads[thread.index()] = Status::Panicked;
                0
            }
            _ => 0,
        };
        let has_effect = match action {
            Action::Choose { choice, .. } => *choice == Choice::Value,
            action => !matches!(action, Action::Fence(_)),
        };
        Done { answer: Answer::of(answer), has_effect, ..Done::default() }
    }
}
