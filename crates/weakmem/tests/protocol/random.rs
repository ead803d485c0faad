//! On random machines, the verdict against `monitor` on each short trace.
//!
//! The traces come from a copy of `machine.m` in Rust, which shares nothing with the command.

use crate::{File, is_slow};
use itertools::Itertools;
use std::collections::HashSet;

const CORES: usize = 2;
const ADDRESSES: usize = 2;

/// The constants of `machine.m`.
#[derive(Debug)]
struct Machine {
    depth: usize,
    drain: u8,
    forward: u8,
    loads_wait: bool,
    peeks: bool,
    invalidates: bool,
    updates_own: bool,
    fill_flushes: bool,
    commit_flushes: bool,
    fence_flushes: bool,
    fence_waits: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operation {
    Load(u8, u8),
    Store(u8, u8),
    Fence,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    memory: [u8; ADDRESSES],
    cache: [[Option<u8>; ADDRESSES]; CORES],
    buffer: [Vec<(u8, u8)>; CORES],
    trace: [Vec<Operation>; CORES],
}

impl Machine {
    /// Most are right, or have one flaw.
    fn random(random: &mut fastrand::Rng) -> Machine {
        let mut chance = |percent| random.u8(0..100) < percent;
        Machine {
            depth: usize::from(chance(80)) + usize::from(chance(45)),
            drain: u8::from(chance(20)) + u8::from(chance(10)),
            forward: u8::from(chance(35)) + 2 * u8::from(chance(12)),
            loads_wait: chance(35),
            peeks: chance(10),
            invalidates: chance(45),
            updates_own: chance(92),
            fill_flushes: chance(80),
            commit_flushes: chance(60),
            fence_flushes: chance(80),
            fence_waits: chance(85),
        }
    }

    fn defines(&self) -> String {
        let fields = format!("{self:?}");
        let fields = fields.trim_start_matches("Machine { ").trim_end_matches(" }").split(", ");
        let pairs = fields.filter_map(|it| it.split_once(": "));
        pairs.map(|(name, value)| format!("-D {}={value}", name.to_uppercase())).join(" ")
    }

    fn commit(&self, state: &mut State, core: usize, (address, value): (u8, u8)) {
        let address = usize::from(address);
        state.memory[address] = value;
        if self.commit_flushes {
            state.cache[core] = [None; ADDRESSES];
        }
        for other in (0..CORES).filter(|&other| self.invalidates && other != core) {
            state.cache[other][address] = None;
        }
        if self.updates_own {
            state.cache[core][address] = Some(value);
        }
    }

    fn loadable(&self, state: &State, core: usize, address: u8) -> Vec<u8> {
        let buffer = &state.buffer[core];
        let mut own = buffer.iter().filter(|it| it.0 == address).map(|it| it.1).peekable();
        let usual = match self.forward {
            _ if self.loads_wait && !buffer.is_empty() => None,
            0 if own.peek().is_some() => own.last(),
            1 if own.peek().is_some() => None,
            2 if own.peek().is_some() => own.next(),
            _ => state.cache[core][usize::from(address)],
        };
        let heads = state.buffer.iter().filter_map(|it| it.first());
        let peeked = heads.filter(|it| self.peeks && buffer.is_empty() && it.0 == address);
        peeked.map(|it| it.1).chain(usual).collect()
    }

    fn successors(&self, state: &State, core: usize, may_issue: bool) -> Vec<State> {
        let (mut all, buffer, trace) = (Vec::new(), &state.buffer[core], &state.trace[core]);
        let mut step = |change: &dyn Fn(&mut State)| {
            all.push(state.clone());
            all.last_mut().into_iter().for_each(change);
        };
        for (slot, &store) in buffer.iter().enumerate() {
            if slot == 0 || self.drain == 2 || self.drain == 1 && buffer[0].0 != store.0 {
                step(&|next| {
                    next.buffer[core].remove(slot);
                    self.commit(next, core, store);
                });
            }
        }
        for address in (0..ADDRESSES as u8).filter(|_| may_issue) {
            step(&|next| {
                if self.fill_flushes {
                    next.cache[core] = [None; ADDRESSES];
                }
                next.cache[core][usize::from(address)] = Some(next.memory[usize::from(address)]);
            });
            for value in self.loadable(state, core, address) {
                step(&|next| next.trace[core].push(Operation::Load(address, value)));
            }
            let value = (1 + trace.len() * CORES + core) as u8;
            if self.depth == 0 || buffer.len() < self.depth {
                step(&|next| {
                    next.trace[core].push(Operation::Store(address, value));
                    match self.depth {
                        0 => self.commit(next, core, (address, value)),
                        _ => next.buffer[core].push((address, value)),
                    }
                });
            }
        }
        let follows_access = trace.last().is_some_and(|it| *it != Operation::Fence);
        if may_issue && follows_access && (!self.fence_waits || buffer.is_empty()) {
            step(&|next| {
                next.trace[core].push(Operation::Fence);
                if self.fence_flushes {
                    next.cache[core] = [None; ADDRESSES];
                }
            });
        }
        all
    }

    /// A trace of at most so many accesses that the model forbids, and how many were judged.
    fn forbidden_trace(&self, model: &monitor::Model, most: usize) -> (Option<String>, usize) {
        let (mut seen, mut judged) = (HashSet::new(), HashSet::new());
        let mut stack = vec![State::default()];
        while let Some(state) = stack.pop() {
            if state.buffer.iter().all(Vec::is_empty)
                && judged.insert((state.trace.clone(), state.memory))
            {
                let text = state.text();
                if !monitor::allows(&monitor::Trace::parse("trace", &text).unwrap(), model).unwrap()
                {
                    return (Some(text), judged.len());
                }
            }
            let accesses = state.trace.iter().flatten().filter(|it| **it != Operation::Fence);
            let may_issue = accesses.count() < most;
            let next = (0..CORES).flat_map(|core| self.successors(&state, core, may_issue));
            stack.extend(next.filter(|it| it.is_canonical() && seen.insert(it.clone())));
        }
        (None, judged.len())
    }
}

impl State {
    /// The machines are symmetric, so core 0 may begin with address 0 before core 1 begins.
    fn is_canonical(&self) -> bool {
        match self.trace[0].first() {
            Some(Operation::Load(address, _) | Operation::Store(address, _)) => *address == 0,
            _ => self.trace.iter().all(Vec::is_empty),
        }
    }

    fn text(&self) -> String {
        let operations = self.trace.iter().enumerate().flat_map(|(core, trace)| {
            trace.iter().map(move |operation| match operation {
                Operation::Load(address, value) => format!("{core}: M[{address}] == {value}\n"),
                Operation::Store(address, value) => format!("{core}: M[{address}] := {value}\n"),
                Operation::Fence => format!("{core}: sync\n"),
            })
        });
        let finals = self.memory.iter().enumerate().filter(|it| *it.1 != 0);
        operations.chain(finals.map(|(at, value)| format!("final M[{at}] == {value}\n"))).collect()
    }
}

#[test]
fn the_verdict_is_that_of_the_monitor_on_all_short_traces() {
    let (file, mut verdicts) = (File::new(include_str!("machine.m")), Vec::new());
    for seed in 0..if is_slow() { 60 } else { 3 } {
        let machine = Machine::random(&mut fastrand::Rng::with_seed(seed));
        let (name, model) = match seed % 3 {
            0 => ("sc", monitor::Model::sc()),
            _ => ("tso", monitor::Model::tso()),
        };
        let arguments = format!("--model {name} {}", machine.defines());
        let report = file.run(&format!("{arguments} --litmus t.litmus --json")).json();
        // Some constants make a mark dead, and then no violation is `inconclusive`.
        let is_violation = report["verdict"] == "violation";
        assert!(
            is_violation || report["verdict"] == "ok" || report["reason"] == "unreached",
            "{report:#}"
        );
        let steps = report["error"]["trace"].as_array().into_iter().flatten();
        let marks = steps.flat_map(|step| step["marks"].as_array().unwrap());
        let accesses = marks.filter(|it| it["mark"] == "load" || it["mark"] == "store").count();
        let (trace, judged) = machine.forbidden_trace(&model, accesses.max(4));
        assert_eq!(
            is_violation,
            trace.is_some(),
            "seed {seed}: {arguments}\n{trace:?}\n{report:#}"
        );
        if is_violation {
            file.assert_test_is_forbidden(name);
        }
        println!("seed {seed}: {} {}, {judged} traces", report["verdict"], report["states"]);
        verdicts.push(is_violation);
    }
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
}
