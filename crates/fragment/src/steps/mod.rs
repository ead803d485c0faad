//! What each operation of a thread is, as steps.

mod access;
mod threads;

use crate::private::Private;
use crate::{Program, State};
use finite::{Action, Failure, Kind, Local, ProcessId, Program as _, Role, Step, Values};
use graph::{Area, Bound, Choice, Cut, ErrorKind, Origin};
use source::Diagnostic;
use storebuffer::{Answer, Core, Next, Op, Traces};
use vm::{Ending, Exit, Operation, Request};

/// The largest local, in bytes.
const LARGEST_LOCAL: u64 = 1 << 16;

const WIDE_VALUE: &str = "an open value wider than a `short` is not supported by `prove`: use \
    `__VERIFIER_nondet_bool` or `_uchar`";

const NAMED: &str = "the threads of `__VERIFIER_spawn_many` have to be alike, and this tells one from \
    the others: by `pthread_self`, a condition variable, a read lock or the address of a local";

/// Why an operation has no ordinary steps.
enum Halt {
    Fails(ErrorKind, String),
    Refused(Diagnostic),
}

type Stepped<T = ()> = Result<T, Halt>;

/// Finds the steps of one local state.
struct Stepper<'a, 'v> {
    program: &'a mut Program,
    values: &'a mut Values<'v>,
    process: ProcessId,
    private: Private,
    origin: Origin,
    steps: Vec<Step>,
}

impl Stepper<'_, '_> {
    fn refuse<T>(&self, message: String) -> Stepped<T> {
        Err(Halt::Refused(Diagnostic { location: self.program.locate(self.origin.site), message }))
    }

    /// Refuses something that `check` supports.
    fn outside<T>(&self, what: &str) -> Stepped<T> {
        self.refuse(format!(
            "{what} is not supported by `prove`; `weakmem check --engine stateful` may take it"
        ))
    }

    /// The same, or the library function that does it.
    fn outside_call<T>(&self, what: &str) -> Stepped<T> {
        self.outside(&self.origin.call.map_or(what.to_owned(), |call| format!("`{call}`")))
    }

    fn is_crowd(&self) -> bool {
        self.program.task(self.process).entry.is_some_and(|it| it.is_crowd)
    }

    fn push(&mut self, action: Action, role: Role, state: State, core: Option<Core>) {
        let to = self.program.local(state, core);
        self.steps.push(Step { action, to, site: self.origin.site, role });
    }

    fn state_of(&mut self, core: &Core, private: Private) -> Stepped<State> {
        let Traces { named, bounds } = core.traces();
        let fixed = bounds.get(&Bound::FixedValues).map(|it| (*it, WIDE_VALUE));
        if let Some((origin, message)) =
            fixed.or(named.filter(|_| self.is_crowd()).map(|it| (it, NAMED)))
        {
            self.origin = origin;
            return self.refuse(message.to_owned());
        }
        self.program.bounds.extend(bounds.keys());
        let before = std::mem::replace(&mut self.origin, core.origin());
        let state = match core.next() {
            Next::Op(Op::Act(vm::Action::Exit(Exit::Process)), _) => {
                self.program.may_end = true;
                State::Over
            }
            Next::Op(..) => {
                State::Running(self.process, core.identity(&self.program.vm).into(), private)
            }
            Next::Stop(step) => match &step.action {
                vm::Action::Fault(fault) => State::Failed(
                    Failure { kind: fault.kind, message: fault.message.clone() },
                    step.origin.site,
                ),
                vm::Action::Blocked(blocked) => {
                    if blocked.reason == vm::Reason::Assumption {
                        self.program.assumption.get_or_insert(step.origin.site);
                    }
                    State::Over
                }
                vm::Action::Unsupported(message) => return self.refuse(message.clone()),
                vm::Action::Cut(Cut::Recursion(_)) => return self.outside("a recursion this deep"),
                _ => return self.outside("an allocation this large"),
            },
        };
        self.origin = before;
        Ok(state)
    }

    /// Adds the step that leads to a core.
    fn arrive(
        &mut self,
        (action, role): (Action, Role),
        mut core: Core,
        private: Private,
    ) -> Stepped {
        // Before the turn of a loop, a core still has all that the iteration has read.
        if let Next::Op(Op::Turn(_), _) = core.next() {
            core = core.after(&self.program.vm, Answer::default());
        }
        let state = self.state_of(&core, private)?;
        let core = matches!(state, State::Running(..)).then_some(core);
        self.push(action, role, state, core);
        Ok(())
    }

    /// Adds the step that gives an answer.
    fn answer(&mut self, core: &Core, step: (Action, Role), answer: Answer) -> Stepped {
        self.arrive(step, core.after(&self.program.vm, answer), self.private.clone())
    }

    fn role(&self) -> Role {
        self.origin.call.map_or(Role::Plain, Role::Call)
    }

    fn allocate(&mut self, core: &Core, request: Request) -> Stepped<Answer> {
        match request.home.area() {
            Some(Area::Stack(_) | Area::ThreadLocal(_)) if request.size <= LARGEST_LOCAL => {
                let (_, registers) = core.identity(&self.program.vm);
                Ok(Answer::of(self.private.begin(request, &registers).0))
            }
            Some(Area::Stack(_) | Area::ThreadLocal(_)) => {
                self.outside(&format!("a local of more than {LARGEST_LOCAL} bytes"))
            }
            _ => self.outside_call("the heap"),
        }
    }

    fn operation(&mut self, core: &Core, op: &Op) -> Stepped {
        let mut step = (Action::default(), Role::Plain);
        let answer = match *op {
            Op::Read { address, size, .. } => {
                return self.plain(core, (address, size), Operation::Load, 0);
            }
            Op::Write { address, size, bits, .. } => {
                return self.plain(
                    core,
                    (address, size),
                    Operation::Store(bits.value),
                    bits.undefined,
                );
            }
            Op::Act(vm::Action::Atomic(_)) if op.binds() => {
                return self.outside_call("this access");
            }
            Op::Act(vm::Action::Atomic(atomic)) => return self.atomic(core, atomic, op.drains()),
            Op::Act(vm::Action::Spawn { entry, .. }) => return self.spawn(core, entry),
            Op::Act(vm::Action::Join(thread)) => return self.join(core, thread),
            Op::Act(vm::Action::Exit(Exit::Thread(result))) => return self.exit(result),
            Op::Act(vm::Action::Choose { choice, options }) => {
                return (0..options).try_for_each(|option| {
                    let role = if choice == Choice::Value {
                        Role::Choice(option.into())
                    } else {
                        Role::Plain
                    };
                    self.answer(core, (Action::default(), role), Answer::of(option))
                });
            }
            Op::Act(vm::Action::Fence(_)) => {
                step.0.kind = if op.drains() { Kind::Locked } else { Kind::Local };
                step.1 = self.role();
                Answer::default()
            }
            Op::Turn(_) => Answer::default(),
            Op::Allocate(request) => self.allocate(core, request)?,
            Op::End(address, Ending::Scope) => {
                self.private.end(address);
                Answer::default()
            }
            Op::End(..) | Op::SizeOf(_) | Op::Guards(_) => return self.outside_call("the heap"),
            Op::Act(_) => return self.outside("a panic"),
        };
        self.answer(core, step, answer)
    }
}

pub fn of(
    program: &mut Program,
    local: Local,
    values: &mut Values,
) -> Result<Vec<Step>, Diagnostic> {
    let (process, private, core) = match program.state(local) {
        (&State::Unborn(process), _) => (process, Private::default(), None),
        (State::Running(process, _, private), core) => (*process, private.clone(), core.cloned()),
        _ => return Ok(Vec::new()),
    };
    let origin = core.as_ref().map_or(Origin::NONE, Core::origin);
    let mut stepper = Stepper { program, values, process, private, origin, steps: Vec::new() };
    let stepped = match core.as_ref().map(|it| (it, it.next())) {
        Some((core, Next::Op(op, _))) => stepper.operation(core, op),
        _ => stepper.begin(),
    };
    match stepped {
        Ok(()) => {}
        Err(Halt::Refused(diagnostic)) => return Err(diagnostic),
        Err(Halt::Fails(kind, message)) => {
            let failed = State::Failed(Failure { kind, message }, origin.site);
            stepper.push(Action::default(), Role::Plain, failed, None);
        }
    }
    Ok(stepper.steps)
}
