//! The start, the end and the join of a thread. Each drains the buffer, as in the stateful engine.

use super::{Stepped, Stepper};
use crate::shared::{Place, RUNNING};
use crate::{State, Task};
use bytecode::FunctionId;
use finite::{Action, Fact, Facts, Kind, ProcessId, Role, Value, Var};
use graph::ThreadId;
use storebuffer::{Answer, Core};
use vm::{Entry, Thread};

/// The most threads that `main` starts. All of one `__VERIFIER_spawn_many` count as one.
const MOST_THREADS: u8 = 64;

fn locked(read: Option<Fact>, write: Option<Fact>) -> Action {
    Action { kind: Kind::Locked, reads: Facts::from_iter(read), writes: Facts::from_iter(write) }
}

impl Stepper<'_, '_> {
    fn start_of(&mut self, process: ProcessId) -> Fact {
        let name = &self.program.processes[process.index()].name;
        let var = self
            .program
            .shared
            .var(Place::Start(process), || (name.clone(), format!("start of {name}"), 0));
        Fact { var, value: 1 }
    }

    fn end_of(&mut self, thread: ThreadId) -> Var {
        let describe =
            || (format!("thread {}", thread.0), format!("end of thread {}", thread.0), RUNNING);
        self.program.shared.var(Place::End(thread), describe)
    }

    fn values_of(&mut self, var: Var) -> Vec<Value> {
        (self.values)(var, self.program.shared.get(var))
    }

    /// The program's own body would start some fixed number of threads, or none.
    fn refuse_stub(&mut self) -> Stepped {
        let mut symbols = self.program.frontend.symbols().iter();
        let Some(stub) = symbols.position(|it| it.defined && it.name == "__VERIFIER_spawn_many")
        else {
            return Ok(());
        };
        self.origin.site = self.program.frontend.lower(FunctionId(stub as u32)).blocks[0].site;
        let message = "`__VERIFIER_spawn_many` is built in: for `prove`, only declare it";
        self.refuse(message.to_owned())
    }

    pub(super) fn begin(&mut self) -> Stepped {
        let Task { thread, entry } = self.program.task(self.process);
        let (action, thread) = match entry {
            None => {
                self.refuse_stub()?;
                (Action::default(), Thread::main(&self.program.vm))
            }
            Some(entry) => {
                let start = self.start_of(self.process);
                if !self.values_of(start.var).contains(&start.value) {
                    return Ok(());
                }
                (locked(Some(start), None), Thread::spawned(&self.program.vm, thread, entry))
            }
        };
        self.arrive(
            (action, Role::Hidden),
            Core::new(&self.program.vm, thread),
            self.private.clone(),
        )
    }

    pub(super) fn spawn(&mut self, core: &Core, entry: Entry) -> Stepped {
        if self.program.task(self.process).entry.is_some() {
            return self.outside("starting a thread anywhere but in the main thread");
        }
        if self.private.children == MOST_THREADS {
            return self.outside(&format!("starting more than {MOST_THREADS} threads one by one"));
        }
        if self.is_own(entry.argument.into()) {
            let message = "giving a thread the address of a local is not supported by `prove`: make \
                it a global, or pass a number, as in `(void *)i`";
            return self.refuse(message.to_owned());
        }
        self.private.children += 1;
        let thread = ThreadId(self.private.children);
        let process = self.program.process_of(Task { thread, entry: Some(entry) });
        let action = locked(None, Some(self.start_of(process)));
        self.answer(core, (action, Role::Start(process)), Answer::of(thread.0))
    }

    pub(super) fn join(&mut self, core: &Core, thread: ThreadId) -> Stepped {
        let var = self.end_of(thread);
        for value in self.values_of(var).into_iter().filter(|it| *it != RUNNING) {
            let action = locked(Some(Fact { var, value }), None);
            self.answer(core, (action, Role::Join), Answer::of(value as u64))?;
        }
        Ok(())
    }

    pub(super) fn exit(&mut self, result: u64) -> Stepped {
        if result as Value == RUNNING {
            return self.outside("a thread's result with only its top bit set");
        }
        let task = self.program.task(self.process);
        self.program.may_end |= task.entry.is_none();
        let var = self.end_of(task.thread);
        self.push(
            locked(None, Some(Fact { var, value: result as Value })),
            Role::Hidden,
            State::Over,
            None,
        );
        Ok(())
    }
}
