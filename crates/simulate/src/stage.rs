//! One circuit during the search: the order of its choices, and which axioms are worth a look.

use crate::candidate::Candidate;
use graph::EventId;
use litmus::Address;
use model::{Bounds, Choice, Circuit, Input};

/// How often in a row an axiom may pass at some depth before it is looked at only now and then.
const PATIENCE: u8 = 6;

/// How often it is then skipped.
const PAUSE: u8 = 24;

/// Something to choose.
#[derive(Clone, Copy)]
pub(crate) enum Decision {
    /// By its place among the candidate's sources.
    Source(usize),
    /// By its place among the circuit's choices.
    Choice(usize),
}

pub(crate) struct Stage {
    pub circuit: Circuit,
    pub bounds: Bounds,
    pub agenda: Vec<Decision>,
    /// By choice: the members of an order that have no place yet.
    pub unplaced: Vec<Vec<EventId>>,
    /// By event: the source of the read that belongs to this write, in a read-modify-write.
    pub partners: Vec<Option<usize>>,
    /// The answer to a [`Choice::Index`].
    pub index: usize,
    /// By depth and axiom: how long since it last failed there.
    calm: Vec<u8>,
}

impl Stage {
    pub fn new(circuit: Circuit, candidate: &Candidate) -> Self {
        let unplaced = circuit.choices.iter().map(|choice| match choice {
            Choice::Order(order) => order.members.clone(),
            _ => Vec::new(),
        });
        let partners = partners(candidate);
        Self {
            bounds: Bounds::new(&circuit),
            agenda: agenda(&circuit, candidate, &partners),
            unplaced: unplaced.collect(),
            partners,
            index: 0,
            calm: Vec::new(),
            circuit,
        }
    }

    /// Whether no axiom is seen to fail. Before a complete candidate, an axiom that has long held
    /// at this depth is skipped. If it does fail below, it is looked at one level further up again.
    pub fn is_viable(&mut self, depth: usize, is_complete: bool) -> bool {
        let axioms = self.bounds.axioms();
        if self.calm.len() < (depth + 1) * axioms {
            self.calm.resize((depth + 1) * axioms, 0);
        }
        for axiom in 0..axioms {
            let calm = &mut self.calm[depth * axioms + axiom];
            *calm = if *calm < PATIENCE + PAUSE { *calm + 1 } else { PATIENCE };
            if (is_complete || *calm <= PATIENCE) && self.bounds.refutes(axiom) {
                *calm = 0;
                self.calm[depth.saturating_sub(1) * axioms + axiom] = 0;
                return false;
            }
        }
        true
    }
}

/// Takes a write to belong to a read if it is the thread's next access to that address. Being
/// wrong only changes the order of the search.
fn partners(candidate: &Candidate) -> Vec<Option<usize>> {
    let skeleton = &candidate.skeleton;
    let mut partners = vec![None; skeleton.events.len()];
    let open = candidate.sources.iter().enumerate().filter(|&(place, source)| {
        source.input == Input::ReadsFrom && candidate.picked[place].is_none()
    });
    for (place, source) in open {
        let read = source.options[0][0].pair.1;
        let own = skeleton.event(read);
        let later = skeleton
            .numbered()
            .skip(read.index())
            .take_while(|(_, event)| event.strand == own.strand);
        let mut here = later.filter(|(_, event)| event.address == own.address);
        let next = here.find(|(id, event)| event.writes.is_some() || *id != read);
        if let Some((write, _)) = next.filter(|(_, event)| event.writes.is_some()) {
            partners[write.index()] = Some(place);
        }
    }
    partners
}

/// Address by address: the final write, the order of the writes, then the reads, each of which
/// coherence can judge at once. Locks go first, since their order decides most else.
fn agenda(circuit: &Circuit, candidate: &Candidate, partners: &[Option<usize>]) -> Vec<Decision> {
    let skeleton = &candidate.skeleton;
    let mut locks: Vec<Address> = Vec::new();
    let mut decisions: Vec<(Option<Address>, u8, Decision)> = Vec::new();
    for (place, choice) in circuit.choices.iter().enumerate() {
        let events = choice.events();
        let address = events.first().and_then(|&first| skeleton.event(first).address);
        let address = address
            .filter(|_| events.iter().all(|&event| skeleton.event(event).address == address));
        if events
            .iter()
            .map(|&event| skeleton.event(event))
            .any(|event| event.reads.or(event.writes).is_none())
        {
            locks.extend(address);
        }
        // A choice among writes, such as which stay unordered, says what their order means.
        let of_writes = events.iter().all(|&event| skeleton.event(event).writes.is_some());
        let rank = match choice {
            Choice::Order(_) => 1,
            _ if of_writes => 0,
            _ => 2,
        };
        decisions.push((address, rank, Decision::Choice(place)));
    }
    let mut tested: Vec<Address> = Vec::new();
    for (place, source) in
        candidate.sources.iter().enumerate().filter(|&(place, _)| candidate.picked[place].is_none())
    {
        if candidate.values.is_tested(source.options[0][0].reader) {
            if partners.contains(&Some(place)) { &mut locks } else { &mut tested }
                .push(source.address);
        }
        let rank = if source.input == Input::FinalWrites { 0 } else { 3 };
        decisions.push((Some(source.address), rank, Decision::Source(place)));
    }
    decisions.sort_by_key(|&(address, rank, _)| {
        let is_in =
            |addresses: &[Address]| address.is_some_and(|address| addresses.contains(&address));
        (address.is_none(), !is_in(&locks), !is_in(&tested), address, rank)
    });
    decisions.into_iter().map(|(.., decision)| decision).collect()
}
