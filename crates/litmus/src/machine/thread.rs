//! One run of one thread: its registers, events and links.

use super::builder::Context;
use super::choices::{Choices, Fact};
use super::event::Node;
use super::terms::Terms;
use super::{Data, Events, Link, Register, Role, Tag};
use crate::{Access, Ending, Event, EventIndex, Label, Path, Settings, Term, TermId};
use graph::EventId;
use rustc_hash::FxHashMap;
use source::Diagnostic;

/// The most events of a path, register events included.
const MOST_EVENTS: usize = 4096;
/// The most instructions of a path.
const MOST_STEPS: u32 = 100_000;

pub(crate) struct Thread<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) choices: &'a mut Choices,
    pub(super) number: usize,
    /// Gets its terms, pairs and finals at the end.
    pub(super) path: Path,
    pub(super) terms: Terms,
    pub(super) facts: Vec<Fact>,
    /// Whether the constraints contradict each other, so that the run gives no path.
    pub(super) impossible: bool,
    /// Whether the run is only counted, and will be repeated.
    pub(super) is_survey: bool,
    pub(super) nodes: Vec<Node>,
    pub(super) links: Vec<(Link, EventId, EventId)>,
    /// The accesses, before they are split, that are single-copy atomic.
    pub(super) accesses: Vec<super::access::Whole>,
    /// The events of each pair of them that is single-copy atomic as a whole.
    pub(super) joined: Vec<Events>,
    pool: Vec<EventId>,
    /// The value of each register that was written, and the event that wrote it.
    registers: FxHashMap<Register, (TermId, EventId)>,
    /// The register for whose value the path is refused, and whether it was given that value.
    pub(super) non_pointer: Option<(Register, bool)>,
    pub(super) line: u32,
    site: u32,
    instance: u32,
    pub(super) steps: u32,
}

impl<'a> Thread<'a> {
    pub(super) fn new(context: &'a Context, choices: &'a mut Choices, number: usize) -> Self {
        Thread {
            context,
            choices,
            number,
            path: Path::default(),
            terms: Terms::default(),
            facts: Vec::new(),
            impossible: false,
            is_survey: false,
            nodes: Vec::with_capacity(32),
            links: Vec::with_capacity(32),
            accesses: Vec::new(),
            joined: Vec::new(),
            pool: Vec::with_capacity(64),
            registers: FxHashMap::default(),
            non_pointer: None,
            line: 0,
            site: 0,
            instance: 0,
            steps: 0,
        }
    }

    pub fn number(&self) -> usize {
        self.number
    }

    pub fn settings(&self) -> &'a Settings<'a> {
        self.context.settings
    }

    /// What the path assumes about the other threads.
    pub fn waits(&mut self) -> &mut crate::Waits {
        &mut self.path.waits
    }

    pub fn has_variant(&self, name: &str) -> bool {
        self.context.settings.variants.contains(name)
    }

    /// Starts an instruction. `site` tells it from all other instructions of the test.
    pub fn begin(&mut self, site: u32, line: u32) -> Result<(), Diagnostic> {
        (self.site, self.line, self.steps) = (site, line, self.steps + 1);
        self.instance = self.nodes.last().map_or(0, |node| node.instance + 1);
        if self.steps > MOST_STEPS || self.nodes.len() > MOST_EVENTS {
            return Err(self.error(format!(
                "thread P{} goes past the limit of {MOST_EVENTS} events or {MOST_STEPS} \
                 instructions in one execution",
                self.number
            )));
        }
        Ok(())
    }

    /// Whether the run gives no path, so that going on is of no use.
    pub fn is_impossible(&self) -> bool {
        self.impossible
    }

    /// Whether the run becomes the next path of its thread.
    pub fn is_kept(&self) -> bool {
        !self.impossible && !self.is_survey
    }

    /// Grows as the size of the run's path does.
    pub(super) fn weight(&self) -> usize {
        let events = if self.impossible { 0 } else { self.path.events.len() };
        1 + self.steps as usize + events * events
    }

    /// A message about the current instruction.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.context.frame.error(self.line, message)
    }

    /// Makes the test an error if this path can be taken. The run may go on.
    pub fn refuse(&mut self, message: impl Into<String>) {
        if !matches!(self.path.ending, Ending::Refused(_)) {
            self.path.ending = Ending::Refused(self.error(message));
        }
    }

    /// Says that the run ends at the bound on loops.
    pub fn cut(&mut self, label: String) {
        if matches!(self.path.ending, Ending::Complete) {
            self.path.ending = Ending::Cut(label);
        }
    }
}

/// Events and links.
impl Thread<'_> {
    pub(super) fn members(&self, events: Events) -> &[EventId] {
        &self.pool[events.start as usize..events.end as usize]
    }

    pub fn union(&mut self, a: Events, b: Events) -> Events {
        if a.start == a.end || a == b {
            return b;
        } else if b.start == b.end {
            return a;
        }
        let start = self.pool.len();
        self.pool.extend_from_within(a.start as usize..a.end as usize);
        for place in b.start..b.end {
            let event = self.pool[place as usize];
            if !self.members(a).contains(&event) {
                self.pool.push(event);
            }
        }
        Events { start: start as u32, end: self.pool.len() as u32 }
    }

    /// How many events there are so far, for [`Thread::since`].
    pub fn mark(&self) -> usize {
        self.nodes.len()
    }

    /// The events that were made after a mark.
    pub fn since(&mut self, mark: usize) -> Events {
        let start = self.pool.len() as u32;
        self.pool.extend((mark..self.nodes.len()).map(|node| EventId(node as u32)));
        Events { start, end: self.pool.len() as u32 }
    }

    /// Those of some events of the current instruction that follow none of the others by `kinds`.
    pub fn first_of(&mut self, events: Events, kinds: &[Link]) -> Events {
        self.outermost(events, kinds, |_, to| to)
    }

    /// Those that none of the others follows.
    pub fn last_of(&mut self, events: Events, kinds: &[Link]) -> Events {
        self.outermost(events, kinds, |from, _| from)
    }

    /// Leaves out one end of each link between two of the events.
    fn outermost(
        &mut self,
        events: Events,
        kinds: &[Link],
        end: fn(EventId, EventId) -> EventId,
    ) -> Events {
        let mut kept = smallvec::SmallVec::<[EventId; 8]>::from_slice(self.members(events));
        let current = |to: EventId| self.nodes[to.0 as usize].instance == self.instance;
        for &(kind, from, to) in self.links.iter().rev().take_while(|link| current(link.2)) {
            if kinds.contains(&kind)
                && [from, to].iter().all(|it| self.members(events).contains(it))
            {
                kept.retain(|event| *event != end(from, to));
            }
        }
        let start = self.pool.len() as u32;
        self.pool.extend(kept);
        Events { start, end: self.pool.len() as u32 }
    }

    /// Relates each event of one set to each of another.
    pub fn link(&mut self, link: Link, from: Events, to: Events) {
        for &first in &self.pool[from.start as usize..from.end as usize] {
            let seconds = &self.pool[to.start as usize..to.end as usize];
            self.links.extend(seconds.iter().map(|&second| (link, first, second)));
        }
    }

    /// Runs `body`, and links `earlier` to those of its events into which none of the others flows.
    pub fn after<T>(
        &mut self,
        link: Link,
        earlier: Events,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (mark, links) = (self.mark() as u32, self.links.len());
        let result = body(self);
        let inner = &self.links[links..];
        let is_first = |event: &EventId| {
            !inner
                .iter()
                .any(|&(kind, from, to)| kind == Link::Data && from.0 >= mark && to == *event)
        };
        let start = self.pool.len() as u32;
        self.pool.extend((mark..self.nodes.len() as u32).map(EventId).filter(is_first));
        self.link(link, earlier, Events { start, end: self.pool.len() as u32 });
        result
    }

    pub(super) fn each_node(&mut self, events: Events, change: impl Fn(&mut Node)) {
        for event in &self.pool[events.start as usize..events.end as usize] {
            change(&mut self.nodes[event.0 as usize]);
        }
    }

    /// Changes those of the events that the model sees: their text, sets or classes.
    pub fn edit(&mut self, events: Events, mut change: impl FnMut(&mut Event)) {
        for event in &self.pool[events.start as usize..events.end as usize] {
            if let Some(index) = self.nodes[event.0 as usize].index {
                change(&mut self.path.events[index.0 as usize]);
            }
        }
    }

    /// The label of a declared set.
    pub fn set(&self, name: &str) -> Option<Label> {
        self.context.vocabulary.set(name)
    }

    /// Makes an event that is linked to nothing yet.
    pub fn event(&mut self, role: Role, tag: &Tag, access: Access) -> Events {
        let seen = self.context.settings.registers || !role.is_register();
        let index = seen.then_some(EventIndex(self.path.events.len() as u32));
        if seen {
            let sets = self.context.vocabulary.labels(role, tag);
            let (line, text) = (self.line, tag.text.into());
            self.path.events.push(Event { access, sets, line, text, ..Event::default() });
        }
        let (instance, site, atomic) = (self.instance, self.site, tag.atomic);
        let (data_port, success_port) = (false, false);
        self.nodes.push(Node { role, index, instance, site, atomic, data_port, success_port });
        self.since(self.nodes.len() - 1)
    }

    /// What the next event that the model sees will read, for its [`Access::reads`].
    pub fn next_read(&mut self) -> TermId {
        self.terms.push(Term::Read(EventIndex(self.path.events.len() as u32)))
    }

    pub fn fence(&mut self, tag: &Tag) -> Events {
        self.event(Role::Fence, tag, Access::default())
    }

    /// The event of a jump, after those from which its condition flows.
    pub fn jump_event(&mut self, condition: Events) -> Events {
        self.decision(Role::Jump, condition)
    }

    /// The event of a choice within an instruction, after those from which its condition flows.
    pub fn predicate_event(&mut self, condition: Events) -> Events {
        self.decision(Role::Predicate, condition)
    }

    fn decision(&mut self, role: Role, condition: Events) -> Events {
        let event = self.event(role, &Tag::new("Branch", &[]), Access::default());
        self.link(Link::Data, condition, event);
        event
    }
}

/// Registers.
impl Thread<'_> {
    /// What a register holds, with no event.
    pub fn peek(&mut self, register: Register) -> Data {
        match self.registers.get(&register) {
            Some(&(term, _)) => Data { term, from: Events::NONE },
            None => self.constant(self.context.initial_value(self.number, register)),
        }
    }

    /// Whether the initial state gives the register a value.
    pub fn is_initialized(&self, register: Register) -> bool {
        self.context.registers.initial.contains_key(&(self.number, register))
    }

    /// Whether it is initialized, or has been written.
    pub(super) fn has_value(&self, register: Register) -> bool {
        self.registers.contains_key(&register) || self.is_initialized(register)
    }

    pub fn read(&mut self, register: Register) -> Data {
        let value = self.peek(register);
        if let Some(&(_, write)) = self.registers.get(&register) {
            self.links.push((Link::Register, write, EventId(self.nodes.len() as u32)));
        }
        let access = Access { value: Some(value.term), ..Access::default() };
        value.flowing_from(self.event(Role::RegisterRead(register), &Tag::new("Rreg", &[]), access))
    }

    /// Reads a register for the data of a store.
    pub fn read_data(&mut self, register: Register) -> Data {
        let value = self.read(register);
        self.data_port(value.from);
        value
    }

    /// Puts events in `DATA`: what flows from them into a store is its data, not its address.
    pub fn data_port(&mut self, events: Events) {
        self.each_node(events, |node| node.data_port = true);
    }

    pub fn write(&mut self, register: Register, value: Data) -> Events {
        self.registers.insert(register, (value.term, EventId(self.nodes.len() as u32)));
        let access = Access { value: Some(value.term), ..Access::default() };
        let event = self.event(Role::RegisterWrite(register), &Tag::new("Wreg", &[]), access);
        self.link(Link::Data, value.from, event);
        event
    }
}
