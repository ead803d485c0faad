//! Putting a program together, thread by thread.

use super::choices::Choices;
use super::layout::Layout;
use super::mistakes::Stranger;
use super::observe::{Registers, observe};
use super::vocabulary::Vocabulary;
use super::{Machine, NamedRegister, Register, Thread};
use crate::format::{Frame, Location};
use crate::term::MIXED_SIZES;
use crate::{
    Address, Binary, Condition, Label, Path, Program, Settings, Size, Term, TermId, Value,
};
use source::Diagnostic;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// The most ways through one thread.
const MOST_PATHS: usize = 100_000;
/// The most pairs, terms and steps in all paths of a test together. A pair takes 12 bytes.
const MOST_ITEMS: usize = 50_000_000;
/// A thread whose paths have this many items is surveyed before more of them are kept.
const SURVEYED_ITEMS: usize = MOST_ITEMS / 50;

/// What a dialect knows about a test before it runs the threads.
pub(crate) struct Setup<'a, 'b> {
    pub frame: &'a Frame,
    pub settings: &'a Settings<'a>,
    pub machine: Machine,
    pub threads: usize,
    /// The variables that the code names, in any order.
    pub variables: &'b [&'b str],
    /// The labels of the code.
    pub labels: &'b [CodeLabel<'b>],
    /// The sizes of the code's accesses.
    pub sizes: &'b [Size],
    /// The register that a location other than a variable stands for.
    pub register: &'b dyn Fn(&Location) -> Option<NamedRegister>,
    /// How a condition spells a register that it does not know by this name.
    pub respell: fn(&str) -> Option<String>,
}

pub(crate) struct CodeLabel<'a> {
    pub thread: usize,
    pub name: &'a str,
    /// The text of its instruction, if a load can read that.
    pub instruction: Option<&'a str>,
}

/// What all runs share.
pub(super) struct Context<'a> {
    pub frame: &'a Frame,
    pub settings: &'a Settings<'a>,
    pub machine: Machine,
    pub layout: Layout,
    pub vocabulary: Vocabulary,
    pub registers: Registers,
}

impl Context<'_> {
    pub fn initial_value(&self, thread: usize, register: Register) -> Value {
        self.registers.initial.get(&(thread, register)).copied().unwrap_or(Value::Integer(0))
    }
}

/// An access whose address depends on a read.
struct Indirect {
    thread: usize,
    path: usize,
    address: TermId,
    size: Size,
}

pub(crate) struct Builder<'a> {
    context: Context<'a>,
    condition: Condition,
    threads: Vec<Vec<Path>>,
    items: usize,
    /// Where sizes are checked: the size of the accesses to each known address, and the others.
    sizes: BTreeMap<Address, Size>,
    indirect: Vec<Indirect>,
    strangers: Vec<Stranger<'a>>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    pub fn new(setup: &Setup<'a, '_>) -> Result<Self, Diagnostic> {
        let Setup { frame, settings, machine, .. } = *setup;

        let layout = Layout::new(setup)?;
        let (condition, registers) = observe(setup, &layout)?;
        let vocabulary = Vocabulary::new(machine.sets, settings);
        Ok(Builder {
            context: Context { frame, settings, machine, layout, vocabulary, registers },
            condition,
            threads: Vec::new(),
            items: 0,
            sizes: BTreeMap::new(),
            indirect: Vec::new(),
            strangers: Stranger::all(setup),
            warnings: Vec::new(),
        })
    }

    /// Gives the model one more set, if it does not have it yet.
    pub fn declare_set(&mut self, name: impl Into<Cow<'static, str>>) -> Label {
        self.context.vocabulary.sets.declare(name.into())
    }

    /// Gives the model one more equivalence, for [`Event::classes`](crate::Event::classes).
    pub fn declare_class(&mut self, name: impl Into<Cow<'static, str>>) -> Label {
        self.context.vocabulary.classes.declare(name.into())
    }

    /// Adds the next thread. `run` goes through its code once, and is called once for each path.
    pub fn thread(
        &mut self,
        mut run: impl FnMut(&mut Thread) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let Builder { context, sizes, indirect, items, strangers, .. } = self;
        let number = self.threads.len();
        let checks_sizes = context.machine.checks_sizes
            && context.layout.piece.is_none()
            && !context.settings.variants.contains("dontcheckmixed");
        let mut paths = Vec::new();
        let mut choices = Choices::default();
        let (earlier, mut weight, mut surveyed) = (*items, 0, false);
        for runs in 0..MOST_PATHS {
            if !surveyed && *items - earlier > SURVEYED_ITEMS {
                surveyed = true;
                let rate = (*items - earlier) as f64 / weight as f64;
                let room = (MOST_PATHS - runs, ((MOST_ITEMS - *items) as f64 / rate) as usize);
                if !fits(context, choices.clone(), number, room, &mut run)? {
                    break;
                }
            }
            let mut thread = Thread::new(context, &mut choices, number);
            run(&mut thread)?;
            let is_used = |it: &NamedRegister| it.thread == number && thread.has_value(it.register);
            strangers.retain(|stranger| !stranger.register.as_ref().is_some_and(is_used));
            weight += thread.weight();
            *items += thread.steps as usize;
            for access in thread.accesses.iter().filter(|_| checks_sizes && !thread.impossible) {
                let (address, size) = (access.address, access.size);
                match thread.terms.value(address) {
                    Some(Value::Address(known)) if *sizes.entry(known).or_insert(size) != size => {
                        return Err(context.frame.error(access.line, MIXED_SIZES));
                    }
                    Some(_) => {}
                    None => {
                        indirect.push(Indirect { thread: number, path: paths.len(), address, size })
                    }
                }
            }
            if !thread.impossible {
                let path = thread.finish();
                *items += path.pairs.len() + path.terms.len();
                paths.push(path);
            }
            if *items > MOST_ITEMS {
                break;
            } else if !choices.advance() {
                self.threads.push(paths);
                return Ok(());
            }
        }
        let message = format!(
            "thread P{number} has more than {MOST_PATHS} paths, or the paths have more than \
             {MOST_ITEMS} pairs of events; a smaller `-unroll` gives fewer"
        );
        Err(context.frame.error(0, message))
    }

    /// After the last thread: warns of the places in the condition that nothing else names.
    /// `in_code` is asked about the registers to which no path gives a value.
    pub fn warn_of_strangers(&mut self, in_code: impl Fn(&NamedRegister) -> bool) {
        let strangers =
            self.strangers.iter().filter(|it| !it.register.as_ref().is_some_and(&in_code));
        self.warnings.extend(strangers.map(|it| it.warning(&self.context.frame.file)));
    }

    pub fn finish(mut self, hash: String) -> Program {
        for Indirect { thread, path, address, size } in self.indirect {
            let terms = &mut self.threads[thread][path].terms;
            for (&other, _) in self.sizes.iter().filter(|(_, other)| **other != size) {
                let check = Term::Binary(Binary::Avoid, address, TermId(terms.len() as u32));
                terms.extend([Term::Constant(Value::Address(other)), check]);
            }
        }
        let Context { frame, layout, vocabulary, registers, .. } = self.context;
        Program {
            file: frame.file.clone(),
            hash,
            variables: self.condition.notation.variables.clone(),
            initial: layout.initial_writes(&vocabulary),
            threads: self.threads,
            sets: vocabulary.sets.into_list(),
            relations: vocabulary.relations.into_list(),
            classes: vocabulary.classes.into_list(),
            condition: self.condition,
            judges_cuts: false,
            warnings: self.warnings,
            thin_air: None,
            storage: layout.into_storage(registers),
        }
    }
}

/// Whether the runs from `choices` on stay within a number and a weight. It keeps no path and
/// computes no relation, so a thread with far too many is refused in little time and memory.
fn fits(
    context: &Context,
    mut choices: Choices,
    number: usize,
    (most_runs, most_weight): (usize, usize),
    run: &mut impl FnMut(&mut Thread) -> Result<(), Diagnostic>,
) -> Result<bool, Diagnostic> {
    let mut weight = 0;
    for _ in 0..most_runs {
        let mut thread = Thread::new(context, &mut choices, number);
        thread.is_survey = true;
        run(&mut thread)?;
        weight += thread.weight();
        if weight > most_weight || !choices.advance() {
            return Ok(weight <= most_weight);
        }
    }
    Ok(false)
}
