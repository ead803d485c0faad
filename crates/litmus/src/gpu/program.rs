//! From the listings of either dialect to a program.

use super::barriers::Barriers;
use super::code::{Listing, Sets};
use super::meeting::Stake;
use super::run::{Goal, Plan, Run};
use super::{export, live};
use crate::executable::{Executable, RegisterId, Threads};
use crate::format::{Frame, Location, Proposition, Question};
use crate::machine::{Builder, DEFAULT_UNROLL, Machine, NamedRegister, Register, Setup};
use crate::test::Code;
use crate::{Ending, Label, Path, Program, Quantifier, Settings, Size, Term, Test, Value};
use source::Diagnostic;

/// The sets of both dialects. `X` and `UB` are empty, and are there for herd7's models and
/// Dartagnan's library.
const SETS: [&str; 7] = ["RMW", "X", "UB", "BAR", "ARRIVE", "LATE", "REPEATED"];

/// What the dialects differ in, once they are read.
#[derive(Debug)]
pub(super) struct Dialect {
    pub sets: &'static [&'static str],
    /// The names of the relations "same group" and "same device".
    pub group: &'static str,
    pub device: &'static str,
    /// Whether its models look for data races.
    pub has_races: bool,
}

/// A shared variable, and what its initial writes are marked with.
#[derive(Debug)]
pub(super) struct Variable {
    pub name: String,
    pub sets: Sets,
    pub alias: Option<u32>,
}

/// A test in PTX or OpenCL.
#[derive(Debug)]
pub(super) struct Gpu {
    pub frame: Frame,
    pub hash: String,
    pub dialect: &'static Dialect,
    pub listings: Vec<Listing>,
    /// Sorted by name.
    pub variables: Vec<Variable>,
}

impl Code for Gpu {
    fn program(&self, settings: &Settings) -> Result<Program, Diagnostic> {
        let mut program = self.build(&self.frame, settings, Goal::Outcomes)?;
        settle_bystanders(&mut program);
        program.condition.tries_unknowns = true;
        program.judges_cuts = true;
        Ok(program)
    }

    fn executable(&self, test: &Test, settings: &Settings) -> Result<Executable, Diagnostic> {
        let program = self.program(settings)?;
        let routines = self.listings.iter().map(|it| export::routine(self, &program, it));
        let threads = Threads::Routines(routines.collect::<Result<_, _>>()?);
        let unroll = settings.unroll.unwrap_or(DEFAULT_UNROLL);
        program.executable(test, unroll, threads, |thread, register| {
            let name = self.listings[thread].registers[usize::from(register.0)].clone();
            (name, Some(RegisterId(register.0.into())))
        })
    }

    fn liveness(&self, settings: &Settings) -> Result<Option<Program>, Diagnostic> {
        if !self.listings.iter().any(Listing::can_wait) {
            return Ok(None);
        }
        let question = Question {
            locations: Vec::new(),
            filter: None,
            quantifier: Quantifier::Exists,
            proposition: Proposition::And(Vec::new()),
        };
        let frame = Frame { question, ..self.frame.clone() };
        let mut program = self.build(&frame, settings, Goal::Hangs)?;
        // The test's own program reports the paths that are cut or refused.
        for paths in &mut program.threads {
            paths.retain(|path| matches!(path.ending, Ending::Complete));
        }
        for path in paths(&mut program).filter(|path| path.waits.stake == Stake::Outcome) {
            path.waits.stake = Stake::Bystander;
        }
        Ok(Some(program))
    }
}

/// A path that waits for ever has no outcome. It stays only if another can be cut or refused, and
/// then leaves the report to that one.
fn settle_bystanders(program: &mut Program) {
    let mut ending = None;
    for path in paths(program).filter(|path| path.waits.stake == Stake::Outcome) {
        match &path.ending {
            Ending::Complete => continue,
            Ending::Cut(_) => ending = Some(path.ending.clone()),
            Ending::Refused(_) => ending = ending.or(Some(Ending::Complete)),
        }
        path.waits.stake = Stake::Cause;
    }
    for paths in &mut program.threads {
        paths.retain_mut(|path| {
            path.waits.stake != Stake::Bystander
                || ending.as_ref().inspect(|ending| path.ending.clone_from(ending)).is_some()
        });
    }
}

fn paths(program: &mut Program) -> impl Iterator<Item = &mut Path> {
    program.threads.iter_mut().flatten()
}

impl Gpu {
    /// Adds the registers that only the initial state or the condition names.
    pub fn with_named_registers(
        mut self,
        is_register: fn(&str) -> bool,
    ) -> Result<Box<dyn Code>, Diagnostic> {
        let initial = self.frame.init.iter().map(|item| (&item.location, item.line));
        let observed = self.frame.question.observed();
        for (location, line) in initial.chain(observed.iter().map(|it| (&it.location, it.line))) {
            if let Location::Register(thread, name) = location
                && let Some(listing) = self.listings.get_mut(*thread).filter(|_| is_register(name))
            {
                listing.register(name).map_err(|message| self.frame.error(line, message))?;
            }
        }
        Ok(Box::new(self))
    }

    fn named_register(&self, location: &Location) -> Option<NamedRegister> {
        let Location::Register(thread, name) = location else { return None };
        let register = self.listings.get(*thread)?.find(name)?;
        Some(NamedRegister { thread: *thread, register, rank: 0, name: name.clone() })
    }

    fn observed(&self, frame: &Frame, thread: usize) -> Vec<Register> {
        let places = frame.question.observed().into_iter();
        let registers = places.filter_map(|place| self.named_register(&place.location));
        registers.filter(|named| named.thread == thread).map(|named| named.register).collect()
    }

    /// For each thread, the first thread with the same key.
    fn numbered<K: PartialEq>(&self, key: impl Fn(&Listing) -> K) -> Vec<u32> {
        let first = |own| self.listings.iter().take_while(|other| key(other) != key(own)).count();
        self.listings.iter().map(|own| first(own) as u32).collect()
    }

    fn build(&self, frame: &Frame, settings: &Settings, goal: Goal) -> Result<Program, Diagnostic> {
        if settings.variants.contains("mixed") {
            return Err(frame.error(0, "`-variant mixed` is not supported for GPU tests"));
        }
        let dialect = self.dialect;
        let variables: Vec<_> = self.variables.iter().map(|it| it.name.as_str()).collect();
        let mut builder = Builder::new(&Setup {
            frame,
            settings,
            machine: Machine {
                word: Size::Word,
                sets: dialect.sets,
                po_within_instructions: true,
                checks_sizes: true,
                ..Machine::USUAL
            },
            threads: self.listings.len(),
            variables: &variables,
            labels: &[],
            sizes: &[],
            respell: |_| None,
            register: &|location| self.named_register(location),
        })?;
        for name in SETS {
            builder.declare_set(name);
        }
        let classes = [dialect.group, dialect.device, "vloc", "same-barrier"];
        let [group, device, vloc, meeting] = classes.map(|name| builder.declare_class(name));
        let groups = self.numbered(|listing| (listing.device, listing.group));
        let devices = self.numbered(|listing| listing.device);
        let mut barriers = Barriers::new(&self.listings, &groups, meeting);
        let mut first_site = 0;
        for (number, listing) in self.listings.iter().enumerate() {
            let observed = if listing.can_wait() { self.observed(frame, number) } else { vec![] };
            let plan = Plan {
                listing,
                goal,
                keeps_idle_iterations: dialect.has_races,
                live: live::at_loop_heads(listing, &observed),
                home: [(group, groups[number]), (device, devices[number])],
                vloc,
            };
            builder.thread(|thread| Run::new(thread, &plan, &mut barriers).all(first_site))?;
            first_site += listing.instructions.len() as u32;
        }
        let mut program = builder.finish(self.hash.clone());
        self.mark_initial_writes(&mut program, vloc);
        Ok(program)
    }

    fn mark_initial_writes(&self, program: &mut Program, vloc: Label) {
        let Program { initial: Path { events, terms, .. }, variables, sets, .. } = program;
        let label = |name: &&str| Some(Label(sets.iter().position(|set| set == name)? as u16));
        for event in events {
            if let Some(Term::Constant(Value::Address(address))) =
                event.access.address.map(|term| terms[term.0 as usize])
                && let name = &variables[address.variable.0 as usize]
                && let Ok(place) = self.variables.binary_search_by(|it| it.name.cmp(name))
            {
                let variable = &self.variables[place];
                event.sets.extend(variable.sets.iter().filter_map(label));
                event.classes.extend(variable.alias.map(|key| (vloc, key)));
            }
        }
    }
}
