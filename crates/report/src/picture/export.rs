//! An execution as a litmus test in C, whose `exists` holds of that execution alone.
//!
//! Each read is known by its value, so the writes to a variable are numbered unless their own values
//! tell them apart. `co` follows from program order, from updates and from the final value, or else
//! an added thread reads the writes in turn. A variable that only one thread uses, or none writes, is
//! left out: that removes order, and so keeps the execution allowed.

use super::Litmus;
use crate::words::{self, harmless};
use graph::Order;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

/// Well within what `litmus` takes.
pub const MOST_EVENTS: usize = 1000;

/// A test with more events has a `filter` that leaves only the witness, or else it would run for
/// too long. So has one with plain accesses, which may race wherever a read sees another value.
const MOST_UNFILTERED: usize = 12;

#[derive(Default)]
pub struct Excerpt {
    /// Their names.
    pub threads: Vec<String>,
    pub variables: Vec<Variable>,
    /// Each thread's are in program order.
    pub events: Vec<Event>,
}

pub struct Variable {
    pub name: String,
    /// If it is known.
    pub initial: Option<u128>,
    /// Places in the events, in `co`.
    pub writes: Vec<usize>,
    /// Its last writes race, and so have no order.
    pub ends_open: bool,
}

#[derive(Clone, Copy)]
pub struct Event {
    pub thread: usize,
    /// A fence has none.
    pub variable: Option<usize>,
    /// A plain access has none.
    pub order: Option<Order>,
    pub read: Option<Seen>,
    /// `Some(None)` writes a value that is no number.
    pub written: Option<Option<u128>>,
    pub line: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    Initial,
    Write(usize),
    /// The read is the error.
    Anything,
}

impl Variable {
    pub fn named(name: String) -> Variable {
        Variable { name, initial: None, writes: Vec::new(), ends_open: false }
    }
}

/// A variable as the test has it.
struct Spelled {
    name: String,
    /// The initial one, and then those of its writes.
    values: Vec<u128>,
    is_numbered: bool,
}

struct Writer<'e> {
    excerpt: &'e Excerpt,
    variables: BTreeMap<usize, Spelled>,

    threads: Vec<String>,
    conditions: Vec<String>,
    /// How many events the threads have.
    size: usize,
}

impl Excerpt {
    pub fn litmus(&self, name: &str) -> Litmus {
        let mut users = BTreeMap::<usize, BTreeSet<usize>>::new();
        self.events.iter().for_each(|event| {
            event
                .variable
                .iter()
                .for_each(|&it| _ = users.entry(it).or_default().insert(event.thread))
        });
        users.retain(|&it, threads| threads.len() > 1 && !self.variables[it].writes.is_empty());
        let sharing = BTreeSet::from_iter(users.values().flatten());
        let is_kept = |it: &&Event| {
            it.variable.map_or(sharing.contains(&it.thread), |it| users.contains_key(&it))
        };
        let events = Vec::from_iter(self.events.iter().filter(is_kept));
        if events.is_empty() {
            return Litmus::Refused(
                "no thread accesses memory that another writes meanwhile".to_owned(),
            );
        } else if events.len() > MOST_EVENTS {
            return Litmus::Refused(too_large());
        }
        let mut names = BTreeSet::new();
        let variables =
            users.keys().map(|&it| (it, self.spelled(&self.variables[it], &mut names))).collect();
        let mut writer = Writer {
            excerpt: self,
            variables,
            threads: Vec::new(),
            conditions: Vec::new(),
            size: 0,
        };
        for &thread in sharing {
            writer.add_thread(
                &self.threads[thread],
                &Vec::from_iter(events.iter().copied().filter(|it| it.thread == thread)),
            );
        }
        users.keys().for_each(|&it| writer.fix_coherence(it));
        let is_filtered =
            writer.size > MOST_UNFILTERED || events.iter().any(|it| it.order.is_none());
        Litmus::Test(writer.finish(name, is_filtered))
    }

    fn spelled(&self, variable: &Variable, taken: &mut BTreeSet<String>) -> Spelled {
        let written = variable.writes.iter().map(|&it| self.events[it].written.flatten());
        let own =
            [variable.initial.or(Some(0))].into_iter().chain(written).collect::<Option<Vec<_>>>();
        let own = own.filter(|all| {
            all.iter().all(|&it| it < 1 << 20) && BTreeSet::from_iter(all).len() == all.len()
        });
        let wanted = identifier(&variable.name);
        let mut names =
            [wanted.clone()].into_iter().chain((2..).map(|it| format!("{wanted}_{it}")));
        Spelled {
            name: names.find(|it| taken.insert(it.clone())).expect("the numbers do not end"),
            is_numbered: own.is_none(),
            values: own.unwrap_or_else(|| (0..=variable.writes.len() as u128).collect()),
        }
    }
}

/// Why a witness with more than [`MOST_EVENTS`] has no test.
pub fn too_large() -> String {
    format!("it has more than {} shared accesses and fences", words::grouped(MOST_EVENTS as u64))
}

/// One that the language of tests has no other use for.
fn identifier(name: &str) -> String {
    const RESERVED: &str = "break case char const continue default do else exists false filter final for forall \
        goto if int locations lock long not NULL observed regions return scopes struct switch true unlock void volatile while with";
    let parts = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let name = Vec::from_iter(parts.take(6)).join("_");
    let is_taken = RESERVED.split(' ').any(|it| it == name)
        || !name.starts_with(|it: char| it.is_ascii_alphabetic())
        || name.strip_prefix(['r', 'P']).is_some_and(|it| it.parse::<u32>().is_ok())
        || ["atomic_", "memory_order", "mtx_"].iter().any(|it| name.starts_with(it))
        || name.ends_with("_t");
    if is_taken { format!("the_{name}_") } else { name }
}

impl Writer<'_> {
    fn add_thread(&mut self, title: &str, events: &[&Event]) {
        let (number, mut body, mut registers) = (self.threads.len(), String::new(), 0..);
        for event in events {
            let register = event.read.and_then(|_| registers.next()).unwrap_or(0);
            let line = event.line.map(|it| format!(" // line {it}")).unwrap_or_default();
            _ = writeln!(body, "  {};{line}", self.statement(event, register));
            let value = event.variable.zip(event.read).and_then(|(it, seen)| self.value(it, seen));
            self.conditions.extend(value.map(|it| format!("{number}:r{register}={it}")));
        }
        self.size += events.len();
        let used = BTreeSet::from_iter(events.iter().flat_map(|it| it.variable));
        let parameters = Vec::from_iter(used.into_iter().map(|it| self.parameter(it))).join(", ");
        self.threads
            .push(format!("P{number}({parameters}) {{\n  // {}\n{body}}}\n", comment(title)));
    }

    fn parameter(&self, variable: usize) -> String {
        let is_atomic = self
            .excerpt
            .events
            .iter()
            .any(|it| it.variable == Some(variable) && it.order.is_some());
        format!(
            "{} *{}",
            if is_atomic { "atomic_int" } else { "int" },
            self.variables[&variable].name
        )
    }

    fn value(&self, variable: usize, seen: Seen) -> Option<u128> {
        let place = match seen {
            Seen::Initial => 0,
            Seen::Write(write) => {
                1 + self.excerpt.variables[variable].writes.iter().position(|&it| it == write)?
            }
            Seen::Anything => return None,
        };
        Some(self.variables[&variable].values[place])
    }

    fn statement(&self, event: &Event, register: u32) -> String {
        let order = event.order.map(|it| format!("memory_order_{}", words::order(it)));
        let Some(variable) = event.variable else {
            return format!("atomic_thread_fence({})", order.unwrap_or_default());
        };
        let Spelled { name, values, .. } = &self.variables[&variable];
        let mut writes = self.excerpt.variables[variable].writes.iter().zip(&values[1..]);
        let value =
            writes.find(|it| std::ptr::eq(&self.excerpt.events[*it.0], event)).map(|it| it.1);
        match (order, event.read, value) {
            (None, _, None) => format!("int r{register} = *{name}"),
            (None, None, Some(value)) => format!("*{name} = {value}"),
            (None, Some(_), Some(value)) => format!("int r{register} = *{name}; *{name} = {value}"),
            (Some(order), _, None) => {
                format!("int r{register} = atomic_load_explicit({name}, {order})")
            }
            (Some(order), None, Some(value)) => {
                format!("atomic_store_explicit({name}, {value}, {order})")
            }
            (Some(order), Some(_), Some(value)) => {
                format!("int r{register} = atomic_exchange_explicit({name}, {value}, {order})")
            }
        }
    }

    fn fix_coherence(&mut self, variable: usize) {
        let (Variable { writes, ends_open, .. }, events) =
            (&self.excerpt.variables[variable], &self.excerpt.events);
        let is_fixed = |pair: &[usize]| {
            events[pair[0]].thread == events[pair[1]].thread
                || events[pair[1]].read == Some(Seen::Write(pair[0]))
        };
        let Some((_, earlier)) =
            writes.split_last().filter(|_| !ends_open && !writes.windows(2).all(is_fixed))
        else {
            return;
        };
        let Spelled { name, values, .. } = &self.variables[&variable];
        self.conditions.push(format!("{name}={}", values[writes.len()]));
        // Plain writes are ordered by `hb`, which the reads have fixed.
        let watched =
            Vec::from_iter(earlier.iter().copied().filter(|&it| events[it].order.is_some()));
        if watched.len() > 1 && !earlier.windows(2).all(is_fixed) {
            let (title, order) =
                (format!("added, to see the order of the writes to {name}"), Some(Order::Relaxed));
            let read = |write| Event {
                thread: 0,
                variable: Some(variable),
                order,
                read: Some(Seen::Write(write)),
                written: None,
                line: None,
            };
            let reads = Vec::from_iter(watched.into_iter().map(read));
            self.add_thread(&title, &Vec::from_iter(&reads));
        }
    }

    fn finish(self, name: &str, is_filtered: bool) -> String {
        let all = || self.variables.values();
        let initial =
            String::from_iter(all().map(|it| format!(" {} = {};", it.name, it.values[0])));
        let numbered = Vec::from_iter(all().filter(|it| it.is_numbered).map(|it| it.name.clone()));
        let remark = match numbered.is_empty() {
            true => String::new(),
            false => format!("\"The values of {} number the writes.\"\n", words::listed(&numbered)),
        };
        let condition = if self.conditions.is_empty() {
            "true".to_owned()
        } else {
            self.conditions.join(" /\\ ")
        };
        let filter = if is_filtered { format!("filter ({condition})\n") } else { String::new() };
        format!(
            "C {name}\n{remark}{{{initial} }}\n{}{filter}exists ({condition})\n",
            self.threads.concat()
        )
    }
}

/// Nothing in it can open or close a comment of either kind, or join two lines.
fn comment(text: &str) -> String {
    harmless(text).replace(['*', '\\', '{', '}', '"'], "_")
}
