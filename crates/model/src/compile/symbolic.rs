//! Compiling a model when nothing is known of the events.
//!
//! The compiler runs as always, on stand-in events. Every name that a test defines is open, and may
//! hold any of them. So all that is folded holds for any events.
//!
//! `partition` gives two known sets of stand-ins, which are in no other partition. The model's own
//! functions order each, and join the orders. If the result is their union, with the same base
//! for both, it stands for an order on each location. Any other use of those sets is refused.

use super::value::Value;
use super::{Compiler, Evaluated, Failure};
use crate::circuit::{NodeId, Operation, Wire};
use crate::formula::{Meaning, Selection};
use cat::{Name, Property, Span};
use graph::{EventId, EventSet, Relation};

/// Each partition takes four.
pub(crate) const STAND_INS: usize = 32;

/// What a test defines, by name.
pub(crate) type Meanings<'s> = &'s dyn Fn(&str) -> Option<Meaning>;

/// What an open node stands for.
#[derive(Clone)]
pub(super) enum Origin {
    Input(String),
    Chosen(Selection<Wire>),
    /// An order on one of the two sets of a partition, by the number of that set and its base.
    Piece(usize, Wire),
}

pub(crate) struct Symbols<'s> {
    pub(super) meanings: Meanings<'s>,
    pub(super) origins: Vec<(NodeId, Origin)>,
    /// The sets that have been partitioned.
    partitions: Vec<Wire>,
    /// The innermost place in the user's files that cannot be encoded.
    pub(super) obstacle: Option<Span>,
    /// The last place at which the user's files have led to a partition.
    pub(super) last_partition: Option<Span>,
}

impl<'s> Symbols<'s> {
    pub fn new(meanings: Meanings<'s>) -> Self {
        Symbols {
            meanings,
            origins: Vec::new(),
            partitions: Vec::new(),
            obstacle: None,
            last_partition: None,
        }
    }

    pub(super) fn origin(&self, node: NodeId) -> Option<&Origin> {
        self.origins.iter().find(|it| it.0 == node).map(|it| &it.1)
    }
}

fn class(number: usize) -> EventSet {
    EventSet::of(STAND_INS, [0, 1].map(|it| EventId(2 * number as u32 + it)))
}

fn strict_pairs(events: &EventSet) -> Relation {
    Relation::product(STAND_INS, events, events) - &Relation::identity(STAND_INS, events)
}

impl<'s> Compiler<'s> {
    fn symbols(&mut self) -> &mut Symbols<'s> {
        self.symbols.as_mut().expect("the model is compiled to a formula")
    }

    fn stand_for(&mut self, origin: Origin, may: Relation) -> NodeId {
        let node = self.builder.open(Relation::new(STAND_INS), may);
        self.symbols().origins.push((node, origin));
        node
    }

    /// The value of a name that a test defines.
    pub(super) fn symbol(&mut self, name: &str) -> Option<Value<'s>> {
        let (is_set, is_empty) = match (self.symbols().meanings)(name)? {
            Meaning::Set { is_empty } => (true, is_empty),
            Meaning::Relation { is_empty } => (false, is_empty),
            Meaning::Opaque => return None,
        };
        let all = &self.builder.all;
        let may = match is_set {
            true => Relation::identity(STAND_INS, all),
            false => Relation::product(STAND_INS, all, all),
        };
        let wire = match is_empty {
            true => Wire::Empty,
            false => Wire::Open(self.stand_for(Origin::Input(name.into()), may)),
        };
        Some(if is_set { self.events_of(wire) } else { Value::Relation(wire) })
    }

    /// Why a name has no value.
    pub(super) fn unknown(&self, name: Name, span: Span) -> Failure {
        match self.symbols.as_ref().and_then(|it| (it.meanings)(self.syntax.names.spelling(name))) {
            Some(Meaning::Opaque) => Failure::Stuck,
            _ => Failure::Unknown(span, name),
        }
    }

    pub(super) fn partition(&mut self, events: Value<'s>, span: Span) -> Evaluated<'s> {
        let members = self.identity_on(events, span)?;
        if members == Wire::Empty {
            return Ok(Value::values([]));
        }
        let symbols = self.symbols();
        symbols.last_partition = Some(span);
        let number = symbols.partitions.iter().position(|it| *it == members).unwrap_or_else(|| {
            symbols.partitions.push(members);
            symbols.partitions.len() - 1
        });
        if 4 * number == STAND_INS {
            return Err(Failure::Stuck);
        }
        Ok(Value::values([0, 1].map(|half| Value::Events(class(2 * number + half)))))
    }

    /// The total orders on `members` that extend `base`.
    pub(super) fn any_order(
        &mut self,
        members: Value<'s>,
        base: Wire,
        span: Span,
    ) -> Evaluated<'s> {
        let is_class = |&it: &usize| matches!(&members, Value::Events(own) if *own == class(it));
        let node = match (0..STAND_INS / 2).find(is_class) {
            Some(number) => {
                self.stand_for(Origin::Piece(number, base), strict_pairs(&class(number)))
            }
            None => match self.identity_on(members, span)? {
                Wire::Empty => return Ok(Value::values([Value::Relation(Wire::Empty)])),
                members => self.order(members, &base, false),
            },
        };
        self.family_of(node)
    }

    /// It is an axiom at once that it extends its base: the model is about to choose it.
    fn order(&mut self, members: Wire, base: &Wire, per_location: bool) -> NodeId {
        let selection = Selection::Order { members: members.clone(), per_location };
        let order = self.stand_for(Origin::Chosen(selection), strict_pairs(&self.builder.all));
        let paths = self.builder.unary(Operation::Closure, base);
        let mut paths = self.builder.sequence([members.clone(), paths, members]);
        if let Some(Value::Relation(loc)) = per_location.then(|| self.symbol("loc")).flatten() {
            paths = self.builder.intersection(&paths, &loc);
        }
        let missing = self.builder.difference(&paths, &Wire::Open(order));
        let question = self.builder.ask(Property::Empty, false, &missing);
        self.builder.circuit.forbidden |= question == Ok(false);
        self.builder.circuit.axioms.extend(question.err());
        order
    }

    /// `subsets(r)`
    pub(super) fn subsets(&mut self, relation: Value<'s>, span: Span) -> Evaluated<'s> {
        let whole = self.relation(relation, span)?;
        let Some(may) = self.builder.extent(&whole).map(|it| (**it).clone()) else {
            return Ok(Value::values([Value::Relation(Wire::Empty)]));
        };
        let node = self.stand_for(Origin::Chosen(Selection::Subset(whole)), may);
        self.family_of(node)
    }

    /// A choice among some relations.
    pub(super) fn any_of(&mut self, mut options: Vec<Wire>) -> Wire {
        let all = self.builder.union(options.iter().cloned());
        match self.builder.extent(&all).map(|it| (**it).clone()) {
            Some(may) if options.len() > 1 => {
                Wire::Open(self.stand_for(Origin::Chosen(Selection::OneOf(options)), may))
            }
            _ => options.swap_remove(0),
        }
    }

    /// The same union, with one order for all locations in the place of each two pieces.
    pub(super) fn join_pieces(&mut self, leaves: &[NodeId]) -> Result<Wire, Failure> {
        let (mut pieces, mut wires) = (Vec::new(), Vec::new());
        for &leaf in leaves {
            match self.symbols().origin(leaf) {
                Some(Origin::Piece(number, base)) => pieces.push((*number, base.clone())),
                _ => wires.push(self.builder.wire(leaf)),
            }
        }
        pieces.sort();
        for pair in pieces.chunks(2) {
            match pair {
                [(first, base), (second, same)] if first ^ 1 == *second && base == same => {
                    let members = self.symbols().partitions[first / 2].clone();
                    wires.push(Wire::Open(self.order(members, base, true)));
                }
                _ => return Err(Failure::Stuck),
            }
        }
        Ok(self.builder.union(wires))
    }

    /// Notes where a run is stuck, unless that is known or the place is in the library.
    pub(super) fn note_obstacle(&mut self, span: Span) {
        if let Some(symbols) = &mut self.symbols
            && !self.syntax.files[span.file.0 as usize].path.starts_with("<library>")
        {
            symbols.obstacle.get_or_insert(span);
        }
    }
}
