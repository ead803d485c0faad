//! What keeps the states of a search from coming back.
//!
//! On the way to the deepest state, whatever has set the most records for its size, and still does, is
//! taken for the cause. A wide search does not get deep, so a short way is continued at random; if the
//! run then ends, nothing in it grows for ever. It is a guess, and only a search that is cut tells it.

use crate::layout::{Home, KindId};
use crate::local::{Life, LocalId};
use crate::search::Search;
use crate::step::{Purpose, Stepper};
use crate::world::World;
use graph::{Address, Area, Growth};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// How many states on the way are looked at.
const SAMPLES: usize = 1024;

/// A way is continued up to this length, or until the threads have taken so many new steps.
const SHORTEST_WAY: usize = 1024;
const MOST_NEW_LOCALS: usize = 1 << 14;

/// So many records make a trend.
const FEWEST_RECORDS: u32 = 6;

/// Something that has a value. Memory goes by halves of words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Gauge {
    Global(u64),
    Block(KindId, u64),
    Blocks(KindId),
    /// A word of the threads that have one outline.
    Word(u32, usize),
}

#[derive(Clone, Copy)]
struct Trend {
    least: i64,
    most: i64,
    records: u32,
    /// The sample with the last record, and the number of gauges that were met before this one.
    latest: usize,
    rank: usize,
    local: Option<LocalId>,
}

fn ints(address: u64, bits: u64) -> [(u64, i64); 2] {
    [(address, (bits as i32).into()), (address + 4, ((bits >> 32) as i32).into())]
}

fn read_gauges(search: &Search, world: &World, mut read: impl FnMut(Gauge, i64, Option<LocalId>)) {
    let (locals, memory) = (search.locals, &world.memory);
    let mut counts = FxHashMap::<KindId, i64>::default();
    let mut count = |kind: KindId, life: Life| {
        *counts.entry(kind).or_default() +=
            i64::from(life == Life::Alive || locals.layout.pin_of(kind).is_some());
    };
    memory.all_blocks().for_each(|it| count(it.1.kind, it.1.life));
    let cells = memory.pages.iter().flat_map(|it| it.cells(&locals.lists));
    let is_number = |bits: u64| Address(bits).area().is_none();
    for (address, value) in
        cells.filter(|it| is_number(it.1.bits)).flat_map(|it| ints(it.0, it.1.bits))
    {
        match memory.block_at(locals.layout, address) {
            Some((start, block)) => {
                read(Gauge::Block(block.kind, address.wrapping_sub(start)), value, None)
            }
            None if Address(address).area() == Some(Area::Global) => {
                read(Gauge::Global(address), value, None)
            }
            None => {}
        }
    }
    for local in world.slots.iter().map(|it| it.head.local) {
        let Some((shape, _, frozen)) = locals.parts(local) else { continue };
        for (place, &word) in frozen.words.iter().enumerate().filter(|it| is_number(*it.1)) {
            read(Gauge::Word(shape, place), (word as i32).into(), Some(local));
        }
        for block in frozen.heap.blocks.iter().filter(|it| it.place.is_none()) {
            count(block.kind, block.life);
            for (offset, value) in block
                .written()
                .filter(|it| is_number(it.1.bits))
                .flat_map(|it| ints(it.0, it.1.bits))
            {
                read(Gauge::Block(block.kind, offset), value, None);
            }
        }
    }
    counts.into_iter().for_each(|(kind, count)| read(Gauge::Blocks(kind), count, None));
}

/// Some states of one run, in their order. There are none if it ends.
fn samples(search: &Search, stepper: &mut Stepper) -> Vec<World> {
    let (table, locals) = (&search.table, search.locals);
    let way = Vec::from_iter(table.order.last().into_iter().flat_map(|&it| table.ancestry(it)));
    let unpacked = way.iter().step_by(way.len().div_ceil(SAMPLES)).rev().map(|&state| {
        let mut world = World::default();
        stepper.unpack(table.record(state), &mut world);
        world
    });
    let mut samples = Vec::from_iter(unpacked);
    let most_locals = locals.len() + MOST_NEW_LOCALS;
    while samples.len() < SHORTEST_WAY && locals.len() < most_locals && !locals.monitor.is_stopped()
    {
        stepper.expand(&samples[samples.len() - 1], None);
        let dice = FxBuildHasher.hash_one(samples.len()) as usize >> 8;
        let Some(place) = dice.checked_rem(stepper.successors.len()) else { return Vec::new() };
        samples.push(*stepper.successors.swap_remove(place));
    }
    samples
}

pub fn find(search: &Search) -> Option<Growth> {
    let locals = search.locals;
    let samples =
        search.crew.alone(Purpose::default(), &mut Default::default(), |it| samples(search, it));
    let mut trends = FxHashMap::default();
    for (latest, world) in samples.iter().enumerate() {
        read_gauges(search, world, |gauge, value, local| {
            let first =
                Trend { least: value, most: value, records: 0, latest, rank: trends.len(), local };
            let trend = trends.entry(gauge).or_insert(first);
            if !(trend.least..=trend.most).contains(&value) {
                (trend.least, trend.most) = (trend.least.min(value), trend.most.max(value));
                // A count down to zero does not grow.
                if value.abs() == trend.least.abs().max(trend.most.abs()) {
                    trend.records +=
                        u32::from(std::mem::replace(&mut trend.latest, latest) != latest);
                }
            }
        });
    }
    // A register often holds a copy of what grows in memory, which has a better name.
    let weight =
        |gauge: &Gauge, it: &Trend| it.records * if let Gauge::Word(..) = gauge { 1 } else { 3 };
    // The numbers of the threads rise too, as the search gets to each.
    let threads = samples.iter().map(|it| it.slots.len()).max()?;
    trends.retain(|_, it| it.most - it.least > threads as i64);
    let live = trends
        .into_iter()
        .filter(|(_, it)| it.records >= FEWEST_RECORDS && it.latest >= samples.len() * 2 / 3);
    let (gauge, trend) =
        live.max_by_key(|(gauge, it)| (weight(gauge, it), std::cmp::Reverse(it.rank)))?;
    let kind = |id| locals.layout.kind(id);
    Some(match gauge {
        Gauge::Global(address) => Growth::Global { address: Address(address) },
        Gauge::Block(id, offset) => match kind(id).home {
            Home::ThreadLocal(image) => Growth::Global { address: image.offset(offset) },
            home => Growth::Block { site: kind(id).site, is_heap: home == Home::Heap, offset },
        },
        Gauge::Blocks(id) => Growth::Allocations(kind(id).site),
        Gauge::Word(_, place) => {
            let outline = locals.parts(trend.local?)?.1;
            match outline.origin_of_word(locals.program, place) {
                Some((function, site)) => Growth::Variable {
                    name: locals.program.variable_assigned_at(function, site),
                    site,
                },
                None => Growth::Library(outline.site()),
            }
        }
    })
}
