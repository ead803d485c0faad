//! The sets and relations that a model is given for the nodes of a view.

use super::view::{Links, Node, Part};
use crate::events::Mode;
use graph::{EventId, EventSet, Order, Relation};
use model::{Events, Given, Input};
use vm::{Dependencies, Reads, Tag};

/// The names that `litmus` gives a test in C, and that have no member in a program.
#[rustfmt::skip]
const EMPTY_SETS: &[&str] = &[
    "CON", "LS", "LF", "RL", "RU", "STRONG", "NExp", "SPEC", "SPURIOUS", "B", "BCC", "PRED", "Rreg",
    "Wreg", "DATA",
];
#[rustfmt::skip]
const EMPTY_RELATIONS: &[&str] = &[
    "depend", "success", "tst", "control", "iico_data", "iico_ctrl", "iico_order", "rf-reg", "aligned",
];

pub struct Skeleton<'v> {
    pub nodes: &'v [Node],
    pub dependencies: &'v [Dependencies],
    /// The sets that the model's bell file makes of its tags.
    pub tags: &'v [String],
    /// With these it stands for one candidate, and else for all.
    pub links: Option<&'v [Links]>,
}

/// Whether a set is that of a tag, whose first letter it has as a capital.
fn is_set_of(set: &str, tag: &str) -> bool {
    set.get(1..) == tag.get(1..) && set.eq_ignore_ascii_case(tag)
}

impl Node {
    fn is_lock(&self) -> bool {
        matches!(self.part, Part::LockRead | Part::LockWrite | Part::Unlock)
    }

    fn is_access(&self) -> bool {
        self.part != Part::Fence && !self.is_lock()
    }

    fn is_atomic(&self) -> bool {
        self.is_access() && matches!(self.mode, Mode::Order(_))
    }

    fn is_fence(&self) -> bool {
        self.part == Part::Fence && !matches!(self.mode, Mode::Tag(Tag::SyncSrcu(_)))
    }

    pub fn may_read(&self, write: &Node) -> bool {
        self.part.reads()
            && write.part.writes()
            && self.location.is_some()
            && self.location == write.location
    }
}

impl Skeleton<'_> {
    fn numbered(&self) -> impl Iterator<Item = (EventId, &Node)> {
        (0..).map(EventId).zip(self.nodes)
    }

    fn select(&self, member: impl Fn(&Node) -> bool) -> EventSet {
        EventSet::of(self.count(), self.numbered().filter(|it| member(it.1)).map(|it| it.0))
    }

    fn relate(&self, related: impl Fn((EventId, &Node), (EventId, &Node)) -> bool) -> Relation {
        let mut relation = Relation::new(self.count());
        for from in self.numbered() {
            let all = self.numbered().filter(|&to| related(from, to));
            all.for_each(|to| relation.insert(from.0, to.0));
        }
        relation
    }

    fn set(&self, name: &str) -> Option<EventSet> {
        let order = |order| self.select(|it| it.mode == Mode::Order(order));
        let part = |part| self.select(|it| it.part == part);
        Some(match name {
            "R" => self.select(|it| it.is_access() && it.part.reads()),
            "W" => self.select(|it| it.is_access() && it.part.writes()),
            "M" | "Exp" | "EXEC" => self.select(Node::is_access),
            "F" | "no-loc" => self.select(Node::is_fence),
            "IW" => part(Part::Initial),
            "A" => self.select(Node::is_atomic),
            "NA" => self.select(|it| !it.is_atomic()),
            "NDATA" => self.select(|_| true),
            "RMW" => self.select(|it| matches!(it.part, Part::Update | Part::ReadHalf | Part::WriteHalf)),
            "ATTEMPT" => part(Part::Attempt),
            "AMO" => part(Part::Update),
            "RLX" => order(Order::Relaxed),
            "ACQ" => order(Order::Acquire),
            "REL" => order(Order::Release),
            "ACQ_REL" => order(Order::AcqRel),
            "SC" => order(Order::SeqCst),
            "LK" => part(Part::LockRead) | &part(Part::LockWrite),
            "LKR" => part(Part::LockRead),
            "LKW" => part(Part::LockWrite),
            "UL" => part(Part::Unlock),
            "annot" => self.select(|it| !it.is_lock() && matches!(it.mode, Mode::Tag(_))),
            _ if EMPTY_SETS.contains(&name) => EventSet::new(self.count()),
            _ if self.tags.iter().any(|tag| is_set_of(name, tag)) => self.select(|it| {
                matches!(it.mode, Mode::Tag(tag) if tag.names().iter().any(|it| is_set_of(name, it)))
            }),
            _ => return None,
        })
    }

    /// From reads to the later events of some class that are sure to depend on them in one way.
    fn depending(
        &self,
        class: impl Fn(&Node) -> bool,
        on: fn(&Dependencies) -> &Reads,
    ) -> Relation {
        self.following(|it| !it.is_loose && class(it), on)
    }

    fn following(
        &self,
        class: impl Fn(&Node) -> bool,
        on: fn(&Dependencies) -> &Reads,
    ) -> Relation {
        let mut relation = Relation::new(self.count());
        for (id, node) in self.numbered().filter(|it| class(it.1)) {
            let names = Vec::from_iter(on(&self.dependencies[node.needs.0 as usize]).iter());
            let earlier = self.numbered().take(if names.is_empty() { 0 } else { id.index() });
            for (read, other) in
                earlier.filter(|it| it.1.thread == node.thread && it.1.part.reads())
            {
                if other.name.is_some_and(|name| names.binary_search(&name).is_ok()) {
                    relation.insert(read, id);
                }
            }
        }
        relation
    }

    fn data(&self) -> Relation {
        let mut data = self.depending(|it| it.is_access() && it.part.writes(), |on| &on.data);
        for (id, node) in
            self.numbered().filter(|it| it.1.part == Part::Write && it.1.name.is_some())
        {
            let is_source =
                |it: &(EventId, &Node)| (it.1.thread, it.1.name) == (node.thread, node.name);
            self.numbered().find(is_source).inspect(|(read, _)| data.insert(*read, id));
        }
        data
    }

    fn halves(&self) -> Relation {
        let writes = self.numbered().filter(|it| it.1.part == Part::WriteHalf);
        Relation::of(self.count(), writes.map(|(id, _)| (EventId(id.0 - 1), id)))
    }

    fn relation(&self, name: &str) -> Option<Relation> {
        let strand = |node: &Node| (node.part != Part::Initial).then_some(node.thread);
        let within = |a: &Node, b: &Node| strand(a).is_some() && strand(a) == strand(b);
        let is_located = |it: &Node| it.part != Part::Fence;
        Some(match name {
            "po" | "partial_po" => self.relate(|a, b| a.0 < b.0 && within(a.1, b.1)),
            "int" => self.relate(|a, b| within(a.1, b.1)),
            "ext" => self.relate(|a, b| strand(a.1) != strand(b.1)),
            // A placeholder has a location of its own.
            "loc" => self.relate(|a, b| match a.1.location {
                None => a.0 == b.0 && is_located(a.1),
                location => location == b.1.location,
            }),
            "si" | "sm" => Relation::identity(self.count(), &self.select(Node::is_access)),
            "rmw" | "amo" => self.halves(),
            // As in `litmus`, all that flows into an update of one event is also its address.
            "addr" => {
                let operands = self.depending(|it| it.part == Part::Update, |on| &on.data);
                self.depending(is_located, |on| &on.address) | &operands
            }
            "data" => self.data(),
            "casdep" => self.depending(is_located, |on| &on.expected),
            "ctrl" => self.depending(|_| true, |on| &on.control),
            "branches" => self.following(|_| true, |on| &on.branches),
            _ if EMPTY_RELATIONS.contains(&name) => Relation::new(self.count()),
            _ => return None,
        })
    }
}

impl Events for Skeleton<'_> {
    fn count(&self) -> usize {
        self.nodes.len()
    }

    fn given(&self, name: &str) -> Option<Given> {
        self.set(name).map(Given::Set).or_else(|| self.relation(name).map(Given::Relation))
    }

    fn bounds(&self, input: Input) -> (Relation, Relation) {
        let none = Relation::new(self.count());
        let pairs = match (input, self.links) {
            (Input::FinalWrites, _) => none.clone(),
            (Input::ReadsFrom, None) => self.relate(|w, r| w.0 != r.0 && r.1.may_read(w.1)),
            (Input::ReadsFrom, Some(links)) => {
                self.relate(|w, r| links[r.0.index()].source == Some(w.0))
            }
            (Input::DifferentValues, links) => self.relate(|a, b| {
                let differ = |all: &[Links]| all[a.0.index()].value != all[b.0.index()].value;
                a.1.part != Part::Fence && b.1.part != Part::Fence && links.is_none_or(differ)
            }),
        };
        (if self.links.is_some() { pairs.clone() } else { none }, pairs)
    }

    fn at_variable(&self, _: &str) -> EventSet {
        EventSet::new(self.count())
    }
}
