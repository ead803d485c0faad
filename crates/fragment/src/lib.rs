//! Finite-state C, as a [`finite::Program`].
//!
//! A local state is a thread of the `vm` with its own locals, and each of its operations is a step. A
//! shared variable is a place in a global that is always accessed whole, or one of the library's words.
//! Each thread that `main` may start is a process, which first waits for a variable that the start
//! writes. `private` is the memory of one thread, `shared` has the variables, and `steps` the meaning.
//!
//! Depends on `finite`, `vm`, `storebuffer`, `bytecode`, `graph` and `source`.

mod private;
mod shared;
mod steps;

use bytecode::Frontend;
use finite::{Copies, Failure, Local, Process, ProcessId, Step, Value, Values, Var, Variable};
use graph::{Bound, ThreadId};
use indexmap::IndexMap;
use private::Private;
use rustc_hash::FxBuildHasher;
use shared::Shared;
use source::{Diagnostic, Location, Site};
use std::collections::BTreeSet;
use std::sync::Arc;
use storebuffer::{Core, Identity};
use vm::{Entry, Options, Vocabulary};

/// What a process runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Task {
    thread: ThreadId,
    /// `None` for `main`.
    entry: Option<Entry>,
}

/// All that the future of a thread depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum State {
    Unborn(ProcessId),
    Running(ProcessId, Box<Identity>, Private),
    /// It has ended, or waits for ever.
    Over,
    Failed(Failure, Site),
}

/// A program in C.
pub struct Program {
    frontend: Arc<dyn Frontend>,
    vm: vm::Program,
    shared: Shared,
    processes: IndexMap<Task, Process, FxBuildHasher>,
    /// One that runs has its core.
    locals: IndexMap<State, Option<Core>, FxBuildHasher>,
    bounds: BTreeSet<Bound>,
    /// The first assumption at which a thread may stop.
    assumption: Option<Site>,
    /// Whether a step ends `main` or the process.
    may_end: bool,
}

impl Program {
    /// What is outside the fragment is refused when a step gets to it.
    pub fn new(frontend: Arc<dyn Frontend>) -> Program {
        Self::with_options(frontend, Options::default())
    }

    /// The same, with those options that a proof leaves open.
    pub fn with_options(frontend: Arc<dyn Frontend>, options: Options) -> Program {
        let options = Options {
            stepwise: true,
            counts_tries: true,
            proves: true,
            vocabulary: Vocabulary::Strong,
            ..options
        };
        let vm = vm::Program::new(frontend.clone(), options);
        let (shared, processes, locals, bounds, assumption, may_end) = Default::default();
        let mut program =
            Program { frontend, vm, shared, processes, locals, bounds, assumption, may_end };
        program.process_of(Task { thread: ThreadId::MAIN, entry: None });
        program
    }

    fn local(&mut self, state: State, core: Option<Core>) -> Local {
        let entry = self.locals.entry(state);
        let local = Local::at(entry.index());
        entry.or_insert(core);
        local
    }

    fn process_of(&mut self, task: Task) -> ProcessId {
        let id = ProcessId::at(self.processes.get_index_of(&task).unwrap_or(self.processes.len()));
        let name = task.entry.map_or(
            "main".to_owned(),
            |Entry { function, argument, is_crowd, .. }| {
                let function = &self.frontend.symbols()[function.0 as usize].name;
                let argument =
                    (argument != 0).then(|| format!(", {}", self.shown(argument as Value)));
                let noun = if is_crowd { "crowd" } else { "thread" };
                format!("{noun} {} ({function}{})", task.thread.0, argument.unwrap_or_default())
            },
        );
        let copies =
            if task.entry.is_some_and(|it| it.is_crowd) { Copies::Many } else { Copies::One };
        let start = self.local(State::Unborn(id), None);
        self.processes.insert(task, Process { name, copies, start });
        id
    }

    fn task(&self, process: ProcessId) -> Task {
        *self.processes.get_index(process.index()).expect("the process has been started").0
    }

    fn state(&self, local: Local) -> (&State, Option<&Core>) {
        let (state, core) = self.locals.get_index(local.index()).expect("a step has led to it");
        (state, core.as_ref())
    }

    fn shown(&self, value: Value) -> String {
        let pointee = shared::name(&*self.frontend, self.vm.globals(), value as u64, 0);
        pointee.map_or_else(|| value.to_string(), |it| format!("&{it}"))
    }
}

impl finite::Program for Program {
    fn roots(&self) -> Vec<ProcessId> {
        vec![ProcessId(0)]
    }

    fn process(&self, process: ProcessId) -> &Process {
        &self.processes[process.index()]
    }

    fn variable(&self, var: Var) -> &Variable {
        self.shared.get(var)
    }

    fn steps(&mut self, local: Local, values: &mut Values) -> Result<Vec<Step>, Diagnostic> {
        steps::of(self, local, values)
    }

    fn failure(&self, local: Local) -> Option<Failure> {
        if let State::Failed(failure, _) = self.state(local).0 {
            Some(failure.clone())
        } else {
            None
        }
    }

    fn site(&self, local: Local) -> Site {
        match self.state(local) {
            (State::Failed(_, site), _) => *site,
            (_, core) => core.map_or(Site::NONE, |it| it.origin().site),
        }
    }

    fn locate(&self, site: Site) -> Option<Location> {
        (site != Site::NONE).then(|| self.frontend.locate(site))?
    }

    fn show(&self, value: Value) -> String {
        self.shown(value)
    }

    fn doubts(&self) -> Option<String> {
        let mut names = self.frontend.symbols().iter().map(|it| it.name.as_str());
        let asserts = names.any(|it| it.contains("assert") || it == "abort");
        if !asserts {
            return Some("the program has no assertion".to_owned());
        }
        let site = self.assumption.filter(|_| !self.may_end)?;
        let place = self.locate(site).map(|it| format!(" at {}:{}", it.file, it.line));
        let place = place.unwrap_or_default();
        Some(format!("no run gets to the end of `main`; check that the assumption{place} can hold"))
    }

    fn bounds(&self) -> Vec<Bound> {
        self.bounds.iter().copied().collect()
    }
}
