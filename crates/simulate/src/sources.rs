//! What each read can read from, and which writes can be the last.
//!
//! These are herd7's candidates, which matter for a model that forbids little. A read can see any
//! write to its address, apart from one that it causes within its own instruction. Only the
//! addresses that the test observes have a final write, and an initial write is final only if it is
//! alone. With mixed sizes an access is chosen as a whole: it picks some of the writes that overlap
//! it, and takes each piece from the smallest of those.

use crate::skeleton::{Global, Skeleton};
use crate::values::Values;
use graph::EventId;
use litmus::{Address, Slot};
use model::Input;
use smallvec::{SmallVec, smallvec};

/// One read, or one final value, and its write.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    /// The pair of the input: write and read, or the final write twice.
    pub pair: (EventId, EventId),
    pub reader: Global,
    pub written: Global,
}

pub(crate) type Links = SmallVec<[Link; 1]>;

/// One choice of writes.
pub(crate) struct Source {
    pub input: Input,
    pub address: Address,
    pub options: Vec<Links>,
}

/// A piece that needs a write.
#[derive(Clone, Copy)]
struct Need {
    address: Address,
    reader: Global,
    read: Option<EventId>,
}

type Access = SmallVec<[EventId; 2]>;

pub(crate) fn sources(skeleton: &Skeleton, values: &Values) -> Vec<Source> {
    let accesses = accesses(skeleton);
    let mut writes: Vec<&Access> =
        accesses.iter().filter(|access| skeleton.event(access[0]).writes.is_some()).collect();
    writes.sort_by_key(|access| access.len());
    let source = |input, needs: &[Need]| {
        let mut options = Vec::new();
        cover(skeleton, needs, &writes, &Links::new(), &mut options);
        options.retain(|links| links.iter().all(|link| is_candidate(skeleton, input, link)));
        Source { input, address: needs[0].address, options }
    };

    let slots = skeleton.program.condition.slots.iter().enumerate();
    let finals = slots.filter_map(|(slot, kind)| match *kind {
        Slot::Memory(address) => Some(Need { address, reader: values.slot(slot), read: None }),
        Slot::Register => None,
    });
    let mut finals: Vec<Need> = finals.collect();
    finals.sort_by_key(|need| need.address);
    let covers = |access: &Access, need: &Need| {
        access.iter().any(|&piece| skeleton.event(piece).address == Some(need.address))
    };
    let together = |a: &Need, b: &Need| {
        a.address.variable == b.address.variable
            && writes.iter().any(|access| covers(access, a) && covers(access, b))
    };
    let mut sources: Vec<Source> =
        finals.chunk_by(together).map(|needs| source(Input::FinalWrites, needs)).collect();

    for access in &accesses {
        let need = |&read: &EventId| {
            let event = skeleton.event(read);
            Some(Need { address: event.address?, reader: event.reads?, read: Some(read) })
        };
        let needs: Option<SmallVec<[Need; 2]>> = access.iter().map(need).collect();
        sources.extend(needs.map(|needs| source(Input::ReadsFrom, &needs)));
    }
    sources
}

/// The events that have an address, by access.
fn accesses(skeleton: &Skeleton) -> Vec<Access> {
    let mut accesses: Vec<Access> = Vec::new();
    for strand in &skeleton.strands {
        let groups = strand.route.path.groups.iter().filter(|group| !group.is_empty());
        accesses
            .extend(groups.map(|group| group.iter().map(|&piece| strand.event(piece)).collect()));
    }
    let grouped = graph::EventSet::of(skeleton.events.len(), accesses.iter().flatten().copied());
    let single =
        skeleton.numbered().filter(|(id, event)| event.address.is_some() && !grouped.contains(*id));
    accesses.extend(single.map(|(id, _)| smallvec![id]));
    accesses.sort_unstable_by_key(|access| access[0]);
    accesses
}

/// Adds each way to meet the needs from `writes`, where a write that is picked meets all it can.
fn cover(
    skeleton: &Skeleton,
    needs: &[Need],
    writes: &[&Access],
    links: &Links,
    options: &mut Vec<Links>,
) {
    if needs.is_empty() {
        return options.push(links.clone());
    }
    for (place, access) in writes.iter().enumerate() {
        let link = |need: &Need| {
            let &write = access
                .iter()
                .find(|&&piece| skeleton.event(piece).address == Some(need.address))?;
            Some(Link {
                pair: (write, need.read.unwrap_or(write)),
                reader: need.reader,
                written: skeleton.event(write).writes?,
            })
        };
        let left: SmallVec<[Need; 2]> =
            needs.iter().filter(|need| link(need).is_none()).copied().collect();
        if left.len() < needs.len() {
            let links = links.iter().copied().chain(needs.iter().filter_map(link)).collect();
            cover(skeleton, &left, &writes[place + 1..], &links, options);
        }
    }
}

fn is_candidate(skeleton: &Skeleton, input: Input, link: &Link) -> bool {
    let (write, read) = link.pair;
    let event = skeleton.event(write);
    if input == Input::FinalWrites {
        let is_rival = |other: &crate::skeleton::Placed| {
            other.strand != 0 && other.writes.is_some() && other.address == event.address
        };
        return !skeleton.is_initial(write) || !skeleton.events.iter().any(is_rival);
    }
    let strand = &skeleton.strands[event.strand];
    let is_caused =
        || strand.route.path.causes.contains(&(strand.index(read), strand.index(write)));
    write != read && (skeleton.event(read).strand != event.strand || !is_caused())
}
