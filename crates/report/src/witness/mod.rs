//! A witness in the programmer's terms: threads by number, memory by name, events as steps.
//!
//! `schedule` puts the events in order, and `threads`, `memory` and `values` name things; `trace`
//! folds events into steps, and `describe` and `calls` word them; `problem`, `conflict` and `stuck`
//! say what went wrong, and `ordering`, `weak` and `buffers` say why. `output` has what was printed, and
//! `library` all that Rust and C++ need besides. `picture` draws the steps, and `excerpt` exports them.

mod buffers;
mod calls;
mod conflict;
mod describe;
mod excerpt;
mod library;
mod memory;
mod ordering;
mod output;
mod picture;
mod problem;
mod schedule;
mod stuck;
mod threads;
mod trace;
mod values;
mod weak;

pub use output::Printed;
pub use threads::{Introduction, Number};

use crate::words;
use bytecode::Frontend;
use graph::{Access, Event, EventId, Execution, Kind, Origin, ThreadId, Witness};
use library::Library;
use memory::Memory;
use model::Model;
use output::Panic;
use rustc_hash::FxHashMap;
use source::Location;
use std::path::Path;
use threads::Threads;
use trace::Trace;

/// How much of an execution a trace has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Telling {
    /// One step for each call of a library, and in text only so many steps as can be read.
    #[default]
    Folded,
    /// Every event inside the libraries of Rust and C++, and every step.
    Full,
}

/// All that the text and the JSON say of a witness.
pub struct Story {
    /// What went wrong, in which thread and where.
    pub message: String,
    /// The lines to quote.
    pub quotes: Vec<Quote>,
    /// Why it can happen, a paragraph each.
    pub notes: Vec<String>,
    /// All but `main`.
    pub threads: Vec<Introduction>,
    pub steps: Vec<Step>,
    /// The places of the steps that repeat for ever, if the witness is a loop.
    pub cycle: Option<std::ops::Range<usize>>,
    /// How many plain accesses from the middle of long runs are in no step.
    pub thinned: u64,
    pub output: Vec<Printed>,
}

pub struct Quote {
    pub thread: Number,
    pub location: Location,
    /// The line of a dependency that it has called.
    pub below: Option<Location>,
}

pub struct Step {
    pub thread: Number,
    pub location: Option<Location>,
    /// The location, no longer than it takes to tell the trace's files apart.
    pub place: String,
    pub text: String,
    /// The message or a note speaks of it.
    pub marked: bool,
    /// One plain access: the first thing to go from a trace that is too long.
    pub plain: bool,
}

impl Story {
    pub fn of(witness: &Witness, model: Model, program: &dyn Frontend, telling: Telling) -> Self {
        Self::told(witness, model, program, telling, |_, _| ()).0
    }

    /// Gives also what `more` makes of the scene.
    fn told<T>(
        witness: &Witness,
        model: Model,
        program: &dyn Frontend,
        telling: Telling,
        more: impl FnOnce(&Scene, &Story) -> T,
    ) -> (Self, T) {
        let retold = witness.run.is_none().then(|| schedule::retold(witness));
        let witness = retold.as_ref().unwrap_or(witness);
        let scene = Scene::new(witness, model, program, telling);
        let mut steps = scene.steps();
        let mut finding = scene.finding();
        match &witness.run {
            Some(run) => scene.add_missed_stores(run, &mut finding),
            None => scene.add_weak_steps(&mut finding),
        }
        scene.add_delays(&mut steps);
        let cycle = scene.trace.cycle.map(|first| first..steps.len());
        scene.add_choices(&mut finding);
        scene.add_panics(&mut finding);

        for step in finding.marked.iter().filter_map(|&event| scene.trace.step_of(event)) {
            steps[step].marked = true;
        }
        for (thread, origin, text) in finding.last_steps {
            steps.push(Step { marked: true, ..scene.step(thread, origin, text) });
        }
        let quote = |(thread, origin)| {
            let location = scene.locate(origin)?;
            let below = scene.line_in_dependency(origin).filter(|below| *below != location);
            Some(Quote { thread: scene.threads.number(thread), location, below })
        };
        let story = Self {
            message: finding.message,
            quotes: finding.quotes.into_iter().filter_map(quote).collect(),
            notes: finding.notes,
            threads: scene.introductions(),
            steps,
            cycle,
            thinned: witness.thinned,
            output: scene.output(),
        };
        let more = more(&scene, &story);
        (story, more)
    }
}

/// What there is to say about a problem.
#[derive(Default)]
struct Finding {
    message: String,
    quotes: Vec<(ThreadId, Origin)>,
    notes: Vec<String>,
    marked: Vec<EventId>,
    /// The panics that the message accounts for.
    told_panics: Vec<EventId>,
    /// What threads did, or could not do, after their last events.
    last_steps: Vec<(ThreadId, Origin, String)>,
}

/// A witness, with the indexes that it takes to talk about it.
struct Scene<'a> {
    witness: &'a Witness,
    execution: &'a Execution,
    model: Model,
    program: &'a dyn Frontend,
    telling: Telling,
    library: Option<Library<'a>>,
    panics: Vec<Panic>,
    locations: FxHashMap<Origin, Option<Location>>,
    spelling: Spelling,
    threads: Threads,
    memory: Memory<'a>,
    trace: Trace,
}

/// How much of a location tells it from the others.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    Line,
    FileName,
    Path,
}

impl<'a> Scene<'a> {
    fn new(
        witness: &'a Witness,
        model: Model,
        program: &'a dyn Frontend,
        telling: Telling,
    ) -> Self {
        let execution = &witness.execution;
        let memory = Memory::new(execution, program);
        let library = Library::new(witness, &memory, program);
        let locate = |origin| {
            let context = library.as_ref().and_then(|library| library.callers.of(origin));
            let user = context.and_then(|context| context.user.clone());
            user.or_else(|| words::locate(Some(program), origin))
        };
        let mut locations = FxHashMap::default();
        let origins = execution.events.iter().map(|event| event.origin);
        for origin in origins.chain(problem::origins(&witness.problem)) {
            locations.entry(origin).or_insert_with(|| locate(origin));
        }
        let is_report =
            |id: EventId| reports_panic(library.as_ref(), &execution.events[id.index()]);
        let panics = output::panics(execution, is_report);
        let folding = library.as_ref().filter(|_| telling == Telling::Folded);
        let mut showings = match folding {
            Some(library) => library.showings(witness, &memory),
            None => trace::showings(witness, &memory),
        };
        trace::show_panics(execution, &panics, is_report, &mut showings);
        // What unwinds after the panic that is the error explains nothing.
        if let Some(fatal) = output::fatal(&panics, &witness.problem).filter(|_| folding.is_some())
        {
            showings[fatal.event.index() + 1..].fill(trace::Showing::Hidden);
        }
        let mut trace = Trace::new(witness, &showings);
        folding.inspect(|library| trace.adopt(|id| library.fellows(id)));
        let told =
            numbered(execution).filter(|&(id, _)| library.is_none() || trace.step_of(id).is_some());
        let told = told.map(|(_, event)| event.origin).chain(problem::origins(&witness.problem));
        let spelling = spelling(told.filter_map(|origin| locations[&origin].as_ref()));
        Self {
            spelling,
            threads: Threads::new(execution),
            witness,
            execution,
            model,
            program,
            telling,
            library,
            panics,
            locations,
            memory,
            trace,
        }
    }

    fn event(&self, id: EventId) -> &'a Event {
        &self.execution.events[id.index()]
    }

    fn access(&self, id: EventId) -> Option<&'a Access> {
        access(self.event(id))
    }

    /// The place of whatever a thread does after all events.
    fn end(&self) -> EventId {
        EventId(self.execution.events.len() as u32)
    }

    fn locate(&self, origin: Origin) -> Option<Location> {
        self.locations.get(&origin)?.clone()
    }

    /// ` at src/queue.c:12`.
    fn at(&self, origin: Origin) -> String {
        words::at(self.locate(origin).as_ref())
    }

    /// `queue.c:12`.
    fn place(&self, origin: Origin) -> Option<String> {
        let mut location = self.locate(origin)?;
        if self.spelling != Spelling::Path {
            location.file = file_name(&location.file).to_owned();
        }
        Some(location.to_string())
    }

    /// `line 12`, where there is only one file.
    fn line(&self, origin: Origin) -> Option<String> {
        match self.spelling {
            Spelling::Line => Some(format!("line {}", self.locate(origin)?.line)),
            Spelling::FileName | Spelling::Path => self.place(origin),
        }
    }

    /// The thread of an event.
    fn who(&self, id: EventId) -> Number {
        self.threads.number(self.event(id).thread)
    }

    /// `step 4, line 12`.
    fn when(&self, id: EventId) -> String {
        let step = self.trace.step_of(id).map(|step| format!("step {}", step + 1));
        let parts = Vec::from_iter(step.into_iter().chain(self.line(self.event(id).origin)));
        if parts.is_empty() { "in the library".to_owned() } else { parts.join(", ") }
    }

    /// `thread 1 (step 4, line 12)`.
    fn cite(&self, id: EventId) -> String {
        format!("{} ({})", self.who(id), self.when(id))
    }

    fn quote(&self, id: EventId) -> (ThreadId, Origin) {
        (self.event(id).thread, self.event(id).origin)
    }

    fn step(&self, thread: ThreadId, origin: Origin, text: String) -> Step {
        Step {
            thread: self.threads.number(thread),
            location: self.locate(origin),
            place: self.place(origin).unwrap_or_default(),
            text: text + &self.whereabouts(origin),
            marked: false,
            plain: false,
        }
    }
}

fn reports_panic(library: Option<&Library<'_>>, event: &Event) -> bool {
    let callee = library.and_then(|library| library.callers.callee(event.origin));
    matches!(event.kind, Kind::Output(_)) && callee.is_some_and(|callee| callee.is_panicking)
}

fn numbered(execution: &Execution) -> impl Iterator<Item = (EventId, &Event)> {
    (0..).map(EventId).zip(&execution.events)
}

fn access(event: &Event) -> Option<&Access> {
    match &event.kind {
        Kind::Access(access) => Some(access),
        _ => None,
    }
}

fn file_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

fn spelling<'l>(locations: impl Iterator<Item = &'l Location>) -> Spelling {
    let mut paths = FxHashMap::default();
    for Location { file, .. } in locations {
        if *paths.entry(file_name(file)).or_insert(file) != file {
            return Spelling::Path;
        }
    }
    if paths.len() > 1 { Spelling::FileName } else { Spelling::Line }
}
