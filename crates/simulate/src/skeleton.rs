//! The events of one route for each thread, and the sets and relations that follow from them.

use crate::routes::Route;
use graph::{EventId, EventSet, Relation};
use litmus::{Address, Ending, Event, EventIndex, Label, Program, TermId};
use model::Given;
use rustc_hash::FxHashMap;
use source::Diagnostic;
use std::ops::Range;

/// The most events in one execution, those on registers included.
const MOST_EVENTS: usize = 2048;

/// What a predefined name stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Accesses(fn(&Placed) -> bool),
    Set(Label),
    Relation(Relating),
}

#[derive(Clone, Copy)]
enum Relating {
    Internal,
    External,
    /// With the label that registers have for it.
    Location(Option<Label>),
    Pairs(Label),
    Classes(Label),
}

/// The names that a test defines.
pub(crate) struct Vocabulary<'p>(FxHashMap<&'p str, Meaning>);

impl<'p> Vocabulary<'p> {
    pub fn of(program: &'p Program) -> Self {
        let labelled = |names: &'p [String], meaning: fn(Label) -> Meaning| {
            names
                .iter()
                .enumerate()
                .map(move |(label, name)| (&name[..], meaning(Label(label as u16))))
        };
        let registers = program.classes.iter().position(|name| name == "loc");
        let own = [
            ("R", Meaning::Accesses(|event| event.reads.is_some())),
            ("W", Meaning::Accesses(|event| event.writes.is_some())),
            ("M", Meaning::Accesses(|event| event.reads.or(event.writes).is_some())),
            ("IW", Meaning::Accesses(|event| event.strand == 0 && event.writes.is_some())),
            ("int", Meaning::Relation(Relating::Internal)),
            ("ext", Meaning::Relation(Relating::External)),
            (
                "loc",
                Meaning::Relation(Relating::Location(registers.map(|label| Label(label as u16)))),
            ),
        ];
        let mut names = FxHashMap::default();
        names.reserve(
            program.sets.len() + program.relations.len() + program.classes.len() + own.len(),
        );
        names.extend(labelled(&program.sets, Meaning::Set));
        names.extend(labelled(&program.relations, |label| {
            Meaning::Relation(Relating::Pairs(label))
        }));
        names.extend(labelled(&program.classes, |label| {
            Meaning::Relation(Relating::Classes(label))
        }));
        names.extend(own);
        Self(names)
    }
}

/// A term of any thread: a place among the terms of all routes, one route after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Global(pub u32);

/// A route's share of a skeleton.
pub(crate) struct Strand<'p> {
    pub route: &'p Route<'p>,
    /// The initial writes have none.
    pub thread: Option<usize>,
    first_event: u32,
    first_term: u32,
}

impl Strand<'_> {
    pub fn event(&self, event: EventIndex) -> EventId {
        EventId(self.first_event + event.0)
    }

    pub fn index(&self, event: EventId) -> EventIndex {
        EventIndex(event.0 - self.first_event)
    }

    pub fn term(&self, term: TermId) -> Global {
        Global(self.first_term + term.0)
    }

    fn events(&self) -> Range<u32> {
        self.first_event..self.first_event + self.route.addresses.len() as u32
    }
}

/// An event, with its terms numbered across threads.
pub(crate) struct Placed<'p> {
    pub event: &'p Event,
    pub strand: usize,
    pub address: Option<Address>,
    pub reads: Option<Global>,
    pub writes: Option<Global>,
    pub value: Option<Global>,
}

pub(crate) struct Skeleton<'p> {
    pub program: &'p Program,
    vocabulary: &'p Vocabulary<'p>,
    /// The initial writes, then the threads.
    pub strands: Vec<Strand<'p>>,
    pub events: Vec<Placed<'p>>,
    /// By label.
    sets: Vec<EventSet>,
}

impl<'p> Skeleton<'p> {
    pub fn new(
        program: &'p Program,
        vocabulary: &'p Vocabulary<'p>,
        routes: &[&'p Route<'p>],
    ) -> Result<Self, Diagnostic> {
        let count = routes.iter().map(|route| route.addresses.len()).sum();
        if count > MOST_EVENTS {
            let message =
                format!("an execution has {count} events, and the limit is {MOST_EVENTS}");
            return Err(Diagnostic::at(&program.file, 0, message));
        }
        let sets = vec![EventSet::new(count); program.sets.len()];
        let mut this = Self {
            program,
            vocabulary,
            strands: Vec::new(),
            events: Vec::with_capacity(count),
            sets,
        };
        let mut first_term = 0;
        for (number, &route) in routes.iter().enumerate() {
            let first_event = this.events.len() as u32;
            let strand = Strand { route, thread: number.checked_sub(1), first_event, first_term };
            for (event, &address) in route.path.events.iter().zip(&route.addresses) {
                let id = EventId(this.events.len() as u32);
                event.sets.iter().for_each(|label| this.sets[label.0 as usize].insert(id));
                let global = |term: Option<TermId>| term.map(|term| strand.term(term));
                let (reads, writes) = (global(event.access.reads), global(event.access.writes));
                this.events.push(Placed {
                    event,
                    strand: number,
                    address,
                    reads,
                    writes,
                    value: global(event.access.value),
                });
            }
            first_term += route.path.terms.len() as u32;
            this.strands.push(strand);
        }
        Ok(this)
    }

    pub fn numbered(&self) -> impl Iterator<Item = (EventId, &Placed<'p>)> + Clone {
        self.events.iter().enumerate().map(|(place, event)| (EventId(place as u32), event))
    }

    pub fn event(&self, event: EventId) -> &Placed<'p> {
        &self.events[event.index()]
    }

    pub fn is_initial(&self, event: EventId) -> bool {
        self.event(event).strand == 0
    }

    /// The label at which some thread meets the bound on loops.
    pub fn cut(&self) -> Option<&'p str> {
        self.strands.iter().find_map(|strand| match &strand.route.path.ending {
            Ending::Cut(label) => Some(&label[..]),
            _ => None,
        })
    }

    /// What is wrong with every execution of these routes.
    pub fn refusal(&self) -> Option<Diagnostic> {
        self.strands.iter().find_map(|Strand { route, .. }| {
            match (route.strays.first(), &route.path.ending) {
                (Some(event), _) => Some(Diagnostic::at(
                    &self.program.file,
                    route.path.events[event.0 as usize].line,
                    "this access can be to an address that is not in any variable, or to a part \
                     of one, which needs `-variant mixed`",
                )),
                (_, Ending::Refused(diagnostic)) => Some(diagnostic.clone()),
                _ => None,
            }
        })
    }

    pub fn select(&self, member: impl Fn(&Placed) -> bool) -> EventSet {
        let members = self.numbered().filter(|(_, event)| member(event));
        EventSet::of(self.events.len(), members.map(|(id, _)| id))
    }

    pub fn given(&self, name: &str) -> Option<Given> {
        Some(match *self.vocabulary.0.get(name)? {
            Meaning::Accesses(member) => Given::Set(self.select(member)),
            Meaning::Set(label) => Given::Set(self.sets[label.0 as usize].clone()),
            Meaning::Relation(kind) => Given::Relation(self.relation(kind)),
        })
    }

    fn relation(&self, kind: Relating) -> Relation {
        let count = self.events.len();
        let threads =
            self.strands.iter().map(|strand| EventSet::of(count, strand.events().map(EventId)));
        let mut relation = Relation::new(count);
        match kind {
            Relating::Internal => threads.skip(1).for_each(|own| relate(&mut relation, &own, &own)),
            Relating::External => {
                let all = EventSet::all(count);
                threads.for_each(|own| relate(&mut relation, &own, &(all.clone() - &own)));
            }
            Relating::Location(registers) => {
                relate_alike(
                    &mut relation,
                    self.numbered().filter_map(|(id, event)| Some((event.address?, id))),
                );
                registers.into_iter().for_each(|label| self.add_classes(&mut relation, label));
            }
            Relating::Classes(label) => self.add_classes(&mut relation, label),
            Relating::Pairs(label) => {
                for strand in &self.strands {
                    let pairs = strand.route.path.pairs.iter().filter(|pair| pair.0 == label);
                    pairs.for_each(|&(_, from, to)| {
                        relation.insert(strand.event(from), strand.event(to))
                    });
                }
            }
        }
        relation
    }

    fn add_classes(&self, relation: &mut Relation, label: Label) {
        let keys = self.numbered().flat_map(|(id, placed)| {
            placed
                .event
                .classes
                .iter()
                .filter(|class| class.0 == label)
                .map(move |class| (class.1, id))
        });
        relate_alike(relation, keys);
    }
}

fn relate(relation: &mut Relation, from: &EventSet, to: &EventSet) {
    from.iter().for_each(|from| relation.insert_all(from, to));
}

/// Relates the events that have the same key.
fn relate_alike<K: Ord>(relation: &mut Relation, keys: impl Iterator<Item = (K, EventId)>) {
    let mut keys: Vec<_> = keys.collect();
    keys.sort_unstable();
    for class in keys.chunk_by(|a, b| a.0 == b.0) {
        let class = EventSet::of(relation.events(), class.iter().map(|&(_, event)| event));
        relate(relation, &class, &class);
    }
}
