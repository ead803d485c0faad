//! Small programs as data, and the cheapest repair of one by trying all. Each candidate is built as
//! bytecode from the data, so nothing here goes through a compiler or the code under test.

use bytecode::{Binary, Builder, Module, Operand, Rmw, Terminator, Width};
use graph::Order::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::Arc;
use weakmem::{Frontend, Model, Monitor, Settings, Verdict};

pub const ORDERS: [Order; 5] = [Relaxed, Acquire, Release, AcqRel, SeqCst];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Load,
    Store,
    Add,
    /// From 0 to 2.
    Swap,
    Fence,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub deed: Deed,
    pub variable: usize,
    /// What it is to read, if it reads.
    pub wanted: u32,
    pub order: Order,
    pub failure: Order,
}

/// A thread *hits* if it reads what it is to read.
#[derive(Clone, Debug)]
pub struct Sketch {
    pub threads: Vec<Vec<Step>>,
    /// The first thread begins with a plain write, which the last ends by reading if it hits.
    /// Else the error is that all hit.
    pub races: bool,
}

impl Deed {
    pub fn legal(self) -> &'static [Order] {
        match self {
            Deed::Load => &[Relaxed, Acquire, SeqCst],
            Deed::Store => &[Relaxed, Release, SeqCst],
            _ => &ORDERS,
        }
    }

    /// As the manual has it.
    pub fn cost(self, order: Order) -> u32 {
        let costs = if self == Deed::Fence { [0, 2, 2, 3, 4] } else { [0, 1, 1, 2, 3] };
        costs[order as usize]
    }
}

fn thread(b: &mut Builder, steps: &[Step], variables: &[graph::Address]) -> bytecode::Reg {
    let hits = b.variable(1);
    for &Step { deed, variable, wanted, order, failure } in steps {
        let address = variables[variable];
        let read = match deed {
            Deed::Load => b.atomic_load(address, 4, order),
            Deed::Add => b.rmw(Rmw::Add, address, 2, 4, order),
            Deed::Swap => b.compare_exchange(address, 0, 2, 4, (order, failure), false).0,
            Deed::Store => {
                b.atomic_store(address, 1, 4, order);
                continue;
            }
            Deed::Fence => {
                Some(order).filter(|&it| it != Relaxed).into_iter().for_each(|it| b.fence(it));
                continue;
            }
        };
        let is_wanted = b.binary(Binary::Eq, Width(32), read, wanted);
        b.update(hits, Binary::And, Width(32), is_wanted);
    }
    hits
}

impl Sketch {
    pub fn passes(&self, model: Model) -> bool {
        let mut module = Module::new();
        let [x, y, datum, copy] = ["x", "y", "datum", "copy"].map(|it| module.variable(it, 4));
        let mut started = Vec::new();
        for (index, steps) in self.threads.iter().enumerate() {
            let hit = module.variable(&format!("hit{index}"), 4);
            let function = module.function(&format!("thread{index}"), 1, |b, _| {
                if self.races && index == 0 {
                    b.store(datum, 1, 4);
                }
                let hits = thread(b, steps, &[x, y]);
                b.store(hit, hits, 4);
                if self.races && index + 1 == self.threads.len() {
                    b.when(hits, |b| {
                        let value = b.load(datum, 4);
                        b.store(copy, value, 4);
                    });
                }
                b.ret(0);
            });
            started.push((function, hit, module.variable(&format!("handle{index}"), 8)));
        }
        module.function("main", 0, |b, module| {
            let [create, join] = ["pthread_create", "pthread_join"].map(|it| module.declare(it));
            let (all, none) = (b.variable(u32::from(!self.races)), Operand::Const(0));
            for &(function, _, handle) in &started {
                b.call(create, &[handle.into(), none, function.into(), none]);
            }
            for &(_, hit, handle) in &started {
                let handle = b.load(handle, 8);
                b.call(join, &[handle.into(), none]);
                let hit = b.load(hit, 4);
                b.update(all, Binary::And, Width(32), hit);
            }
            b.when(all, |b| b.end(Terminator::Trap("all threads hit".into())));
            b.ret(0);
        });
        let program: Arc<dyn Frontend> = Arc::new(module);
        let settings = Settings { reductions: weakmem::Reductions::EXACT, ..Settings::new(model) };
        // This leaves out the confirmation of each witness, which costs more than the search.
        match explore::check(&program, &settings, &Monitor::default()).verdict {
            Verdict::Ok => true,
            Verdict::Violation(_) => false,
            other => panic!("{other:?}"),
        }
    }

    /// The same program, with a relaxed fence between any two things that a thread does.
    pub fn with_gaps(&self) -> Sketch {
        let gap =
            Step { deed: Deed::Fence, variable: 0, wanted: 0, order: Relaxed, failure: Relaxed };
        let threads = self.threads.iter().enumerate().map(|(index, steps)| {
            let mut steps =
                Vec::from_iter(itertools::intersperse(steps.iter().cloned(), gap.clone()));
            if self.races && index == 0 {
                steps.insert(0, gap.clone());
            }
            steps.extend((self.races && index + 1 == self.threads.len()).then(|| gap.clone()));
            steps
        });
        Sketch { threads: threads.collect(), races: self.races }
    }

    pub fn strongest(&self) -> Sketch {
        let mut all = self.with_gaps();
        all.threads.iter_mut().flatten().for_each(|it| (it.order, it.failure) = (SeqCst, SeqCst));
        all
    }

    /// Whether it passes with stronger orders, from some step on, that cost at most so much more.
    pub fn can_pass(&mut self, model: Model, from: usize, budget: u32) -> bool {
        let Some(old) = self.threads.iter().flatten().nth(from).cloned() else {
            return self.passes(model);
        };
        let stronger = |deed: Deed, old: Order| {
            let keeps = move |new: &&Order| {
                new.acquires() >= old.acquires()
                    && new.releases() >= old.releases()
                    && deed.cost(**new) >= deed.cost(old)
            };
            deed.legal()
                .iter()
                .filter(keeps)
                .map(move |&new| (new, deed.cost(new) - deed.cost(old)))
        };
        let mut failures = stronger(Deed::Load, old.failure).collect::<Vec<_>>();
        failures.truncate(if old.deed == Deed::Swap { failures.len() } else { 1 });
        for ((order, one), (failure, other)) in
            itertools::iproduct!(stronger(old.deed, old.order), failures)
        {
            if one + other <= budget && failure as u8 <= order as u8 {
                *self.threads.iter_mut().flatten().nth(from).unwrap() =
                    Step { order, failure, ..old };
                if self.can_pass(model, from + 1, budget - one - other) {
                    return true;
                }
            }
        }
        *self.threads.iter_mut().flatten().nth(from).unwrap() = old;
        false
    }
}
