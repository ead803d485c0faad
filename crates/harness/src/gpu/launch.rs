//! One launch: the random choices for it, the arena that holds them, and what is read back.
//!
//! `runtime/kernel.ptx` describes the arena. Its parts are, in order: the tasks, the teams' counters,
//! the places, the results, the dump, and the variables of all instances.

use super::Kernel;
use crate::{Course, Tally};
use fastrand::Rng;
use litmus::executable::Probe;
use litmus::{Address, Value, VariableId};
use rustc_hash::FxHashMap;

pub const WARP: usize = 32;
/// A thread that has jumped back so often gives its instance up.
pub const LAPS: u32 = 512;

pub const ARENA_BYTES: usize = 32 << 20;
pub const SCRATCH_BYTES: usize = 1 << 20;
/// One team, with as many blocks for stress as the grid can have, must fit in the arena.
pub const MOST_INSTANCE_BYTES: usize = INSTANCES_BYTES / WARP;

/// The part of the arena for what grows with the instances. The rest is for blocks that only stress.
const INSTANCES_BYTES: usize = ARENA_BYTES / 2;
const MOST_BLOCKS: usize = 1024;
/// The pointer to the arena's first byte.
const FIRST: u32 = 0x6b40_0000;
const STRESS: u32 = u32::MAX - 1;
const IDLE: u32 = u32::MAX;

/// Sizes in words.
const TASK: usize = 4;
const LINE: usize = 32;

/// The places in it are in words.
pub struct Launch<'a> {
    kernel: &'a Kernel,
    pub words: Vec<u32>,
    pub blocks: usize,
    instances: usize,
    counters: usize,
    places: usize,
    results: usize,
    memory: usize,
}

impl Kernel {
    /// The words that any variable fits in, and one more: a pointer just past it is not another's.
    fn pitch(&self) -> usize {
        self.test.variables.iter().map(|it| it.bytes() as usize / 4 + 1).fold(1, usize::max)
    }

    fn result_rows(&self) -> usize {
        2 * self.test.registers.len() + self.test.probes.len()
    }

    /// The most that one instance adds to the arena.
    pub(super) fn instance_bytes(&self) -> usize {
        let variables = self.test.variables.len() * (1 + self.pitch().max(LINE));
        4 * (variables + self.result_rows() + 1 + self.groups.len() * self.block_warps() * TASK)
    }
}

fn pointer(word: usize) -> u32 {
    FIRST + 4 * word as u32
}

/// What the warps that only stress do in one launch.
struct Stress {
    /// Of 4 spare warps, so many stress.
    share: u32,
    /// The lines of the scratch that they go to.
    lines: Vec<usize>,
    pattern: u32,
    rounds: u32,
}

impl Stress {
    fn draw(random: &mut Rng) -> Stress {
        let lines = (0..1 << random.u32(0..10)).map(|_| random.usize(..SCRATCH_BYTES / 4 / LINE));
        let lines = lines.collect();
        Stress {
            lines,
            share: random.u32(0..=4),
            pattern: random.u32(0..4),
            rounds: 16 << random.u32(0..5),
        }
    }

    fn task(&self, random: &mut Rng) -> [u32; TASK] {
        let word = self.lines[random.usize(..self.lines.len())] * LINE + random.usize(..LINE);
        [STRESS, 4 * word as u32, self.pattern, self.rounds]
    }
}

impl<'a> Launch<'a> {
    /// The GPU has so many `multiprocessors`, each with room for so many `resident` blocks. The grid
    /// fits in that, unless one team does not. It has no more teams than `runs` need.
    pub fn draw(
        kernel: &'a Kernel,
        (multiprocessors, resident): (usize, usize),
        runs: u64,
        random: &mut Rng,
    ) -> Launch<'a> {
        let groups = kernel.groups.len();
        let room = (multiprocessors * random.usize(1..=resident.clamp(1, 4))).min(MOST_BLOCKS);
        let most = (MOST_INSTANCE_BYTES / kernel.instance_bytes()) as u64;
        let teams = (room * random.usize(2..=4) / 4 / groups).max(1) as u64;
        let teams = teams.min(most).min(runs.div_ceil(WARP as u64)) as usize;
        let (blocks, instances) = (room.max(teams * groups), teams * WARP);
        let counters = blocks * kernel.block_threads() * TASK;
        let places = counters + teams * LINE;
        let results = places + kernel.test.variables.len() * instances;
        let memory = results + kernel.result_rows() * instances + LINE;
        let words = vec![0; memory];
        let mut launch =
            Launch { kernel, words, blocks, instances, counters, places, results, memory };
        launch.place_threads(teams, random);
        launch.place_variables(random);
        launch
    }

    /// Shuffles the teams' groups over the blocks, and their threads over the warps of a block.
    fn place_threads(&mut self, teams: usize, random: &mut Rng) {
        let (kernel, stress) = (self.kernel, Stress::draw(random));
        let (longest_delay, touches) = (1 << random.u32(0..7), random.bool());
        let mut blocks = Vec::from_iter(0..self.blocks);
        random.shuffle(&mut blocks);
        let mut warps = Vec::from_iter(0..kernel.block_warps());
        for (rank, block) in blocks.into_iter().enumerate() {
            let (team, group) = (rank / kernel.groups.len(), rank % kernel.groups.len());
            let threads = if team < teams { &kernel.groups[group][..] } else { &[] };
            random.shuffle(&mut warps);
            for (seat, warp) in warps.iter().enumerate() {
                let (is_stressing, turn) = (random.u32(0..4) < stress.share, random.usize(..WARP));
                let (counter, delay) = (self.counters + team * LINE, random.u32(..longest_delay));
                let first = (block * kernel.block_warps() + warp) * WARP * TASK;
                for (lane, task) in self.words[first..].chunks_mut(TASK).take(WARP).enumerate() {
                    task.copy_from_slice(&match threads.get(seat) {
                        Some(&thread) => [
                            thread as u32,
                            (team * WARP + (lane ^ turn)) as u32,
                            4 * counter as u32,
                            delay | if touches { random.u32(..) << 16 } else { 0 },
                        ],
                        None if is_stressing => stress.task(random),
                        None => [IDLE, 0, 0, 0],
                    });
                }
            }
        }
    }

    /// Gives each variable of each instance a slot of its own, and its first value. Slots are from two
    /// words to a cache line apart: in order, so that a warp's accesses coalesce, or shuffled.
    fn place_variables(&mut self, random: &mut Rng) {
        let variables = &self.kernel.test.variables;
        let stride = self.kernel.pitch().max([1, 8, LINE, LINE][random.usize(..4)]);
        let mut slots = Vec::from_iter(0..variables.len() * self.instances);
        if random.u32(..4) > 0 {
            random.shuffle(&mut slots);
        }
        self.words.resize(self.memory + slots.len() * stride, 0);
        for (cell, slot) in slots.into_iter().enumerate() {
            self.words[self.places + cell] = pointer(self.memory + slot * stride);
        }
        for (number, variable) in (0..).zip(variables) {
            for instance in 0..self.instances {
                for (element, value) in (0..).zip(&variable.values) {
                    let offset = element * variable.element.bytes();
                    let word =
                        self.word(Address { variable: VariableId(number), offset }, instance);
                    self.words[word] = match *value {
                        Value::Address(target) => self.pointer_to(target, instance),
                        Value::Integer(number) => number as u32,
                        _ => unreachable!("an executable has only data"),
                    };
                }
            }
        }
    }

    fn pointer_to(&self, address: Address, instance: usize) -> u32 {
        let start =
            self.words[self.places + address.variable.0 as usize * self.instances + instance];
        start.wrapping_add_signed(address.offset)
    }

    fn word(&self, address: Address, instance: usize) -> usize {
        (self.pointer_to(address, instance) - FIRST) as usize / 4
    }

    /// Those of the kernel, after its two addresses.
    pub fn parameters(&self) -> [u32; 8] {
        let [instances, places, results, bytes] = [
            self.instances,
            4 * self.places,
            4 * self.results,
            4 * (self.words.len() - self.memory),
        ]
        .map(|it| it as u32);
        [0, 1, instances, places, results, pointer(self.memory), bytes, pointer(self.memory - 1)]
    }

    /// The words that are read back, and the place of the first.
    pub fn outputs(&mut self) -> (usize, &mut [u32]) {
        (self.results, &mut self.words[self.results..])
    }

    fn result(&self, row: usize, instance: usize) -> u32 {
        self.words[self.results + row * self.instances + instance]
    }

    fn value(&self, word: u32, instance: usize) -> Value {
        let mut pointers = (0..).zip(&self.kernel.test.variables).filter_map(|(number, it)| {
            let start = Address { variable: VariableId(number), offset: 0 };
            let offset = word.wrapping_sub(self.pointer_to(start, instance));
            (offset <= it.bytes()).then_some(Address { offset: offset as i32, ..start })
        });
        pointers.next().map_or(Value::Integer((word as i32).into()), Value::Address)
    }

    fn course(&self, instance: usize) -> Result<Course, String> {
        let (test, mut most) = (&self.kernel.test, 0);
        for thread in 0..test.registers.len() {
            let laps = self.result(2 * thread, instance).checked_sub(1);
            most = most.max(
                laps.ok_or_else(|| format!("the kernel ended without a result of P{thread}"))?,
            );
        }
        Ok(match most {
            LAPS.. => Course::Stuck,
            laps if laps > test.unroll => Course::Far,
            _ => Course::Near,
        })
    }

    /// Counts the final states of at most so many `runs`, once the outputs are read back.
    pub fn count(&self, runs: u64, tally: &mut Tally) -> Result<(), String> {
        let test = &self.kernel.test;
        let (mut counts, mut key) = (FxHashMap::default(), (Course::Near, Vec::new()));
        for instance in 0..runs.min(self.instances as u64) as usize {
            key.0 = self.course(instance)?;
            key.1.clear();
            key.1.extend(test.probes.iter().enumerate().map(|(slot, (_, probe))| {
                let word = match *probe {
                    _ if key.0 == Course::Stuck => 0,
                    Probe::Register(..) => self.result(2 * test.registers.len() + slot, instance),
                    Probe::Memory(address, _) => self.words[self.word(address, instance)],
                };
                self.value(word, instance)
            }));
            match counts.get_mut(&key) {
                Some(count) => *count += 1,
                None => _ = counts.insert(key.clone(), 1),
            }
        }
        counts.into_iter().for_each(|((course, values), count)| tally.add(course, values, count));
        Ok(())
    }
}
