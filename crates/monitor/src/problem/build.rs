//! Makes the steps and the edges of a trace, in one pass over it.

use super::rules::{self, Graph, Pool, Rule};
use super::{Cell, Datum, Effect, Guard, Lists, Memory, Problem, Step, Touch};
use crate::table::{Kind, Kinds, Model, Scope};
use crate::trace::{Action, Operation, Trace};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// By rule.
type Pools = SmallVec<[Pool; 2]>;

/// What the next access of a thread may have to follow.
struct Thread {
    always: Pools,
    /// Those before its last barrier, and those since.
    fenced: Pools,
    unfenced: Pools,
    /// Those whose responses have come, and by their ends those that may still wait for one.
    answered: Pools,
    in_flight: BinaryHeap<Reverse<(u64, Step, usize)>>,
}

#[derive(Clone, Copy)]
struct Stored {
    step: Step,
    kinds: Kinds,
    datum: Datum,
}

/// What one thread has done to one cell.
#[derive(Default)]
struct Lane {
    overlapping: Pools,
    store: Option<Stored>,
    /// The reads since then. The last of them, `run`, all got `datum`, and follow `earlier`.
    earlier: Option<Step>,
    run: Pool,
    datum: Option<Datum>,
}

struct Builder<'a> {
    model: &'a Model,
    memory: &'a Memory,
    /// By scope.
    rules: [Vec<Rule>; 5],
    /// Whether the model keeps the reads of a cell in order, so that coherence needs nothing more.
    orders_reads: bool,
    graph: Graph,
    lanes: FxHashMap<(u32, Cell), Lane>,
    effects: Vec<(Step, Effect)>,
    guards: Vec<Guard>,
    /// What the step in hand follows.
    follows: Vec<Step>,
}

pub(super) fn problem<'m>(trace: &Trace, memory: &'m Memory, model: &Model) -> Problem<'m> {
    let count = trace.operations.len();
    let orders_all = |kind| Kinds::READS.without(model.all_after(Scope::Overlapping, kind));
    let mut builder = Builder {
        model,
        memory,
        rules: Scope::ALL.map(|scope| rules::of(model, scope)),
        orders_reads: Kinds::READS.iter().all(|it| orders_all(Kinds::of(it)) == Kinds::NONE),
        graph: Graph { steps: count, edges: Vec::with_capacity(4 * count) },
        lanes: FxHashMap::default(),
        effects: Vec::with_capacity(count),
        guards: Vec::new(),
        follows: Vec::new(),
    };
    let mut threads = FxHashMap::<u32, Thread>::default();
    let (fuses, mut finals) = (model.fuses_updates(), Vec::new());
    for (place, operation) in trace.operations.iter().enumerate() {
        let (step, touches) = (Step::new(place), memory.touches(place));
        let thread = threads.entry(operation.thread).or_insert_with(|| builder.thread());
        let mut access = |builder: &mut Builder, step, kinds| {
            builder.access(thread, operation, touches, step, kinds);
        };
        match operation.action {
            Action::Load => access(&mut builder, step, Kinds::of(Kind::Load)),
            Action::Store => access(&mut builder, step, Kinds::of(Kind::Store)),
            Action::Update if fuses => access(&mut builder, step, Kinds::UPDATE),
            Action::Update => {
                let read = builder.graph.step();
                access(&mut builder, read, Kinds::of(Kind::UpdateRead));
                builder.keep_atomic(operation, touches, [read, step]);
                access(&mut builder, step, Kinds::of(Kind::UpdateWrite));
            }
            Action::Sync => {
                for (fenced, unfenced) in thread.fenced.iter_mut().zip(&mut thread.unfenced) {
                    unfenced.drain().for_each(|it| fenced.add(it, &[]));
                }
            }
            Action::Final => finals.push(step),
        }
    }
    builder.finals(&finals);
    builder.finish(trace, memory)
}

impl Builder<'_> {
    fn pools(&self, scope: Scope) -> Pools {
        Pools::from_elem(Pool::default(), self.rules[scope as usize].len())
    }

    fn thread(&self) -> Thread {
        Thread {
            always: self.pools(Scope::Always),
            fenced: self.pools(Scope::Fenced),
            unfenced: self.pools(Scope::Fenced),
            answered: self.pools(Scope::Dependent),
            in_flight: BinaryHeap::new(),
        }
    }

    fn access(
        &mut self,
        thread: &mut Thread,
        operation: &Operation,
        touches: &[Touch],
        step: Step,
        kinds: Kinds,
    ) {
        while let Some(&Reverse((end, answered, rule))) = thread.in_flight.peek()
            && end < operation.begin
        {
            thread.in_flight.pop();
            thread.answered[rule].add(answered, &[]);
        }
        self.follows.clear();
        self.follow(Scope::Always, &mut thread.always, kinds);
        self.follow(Scope::Fenced, &mut thread.fenced, kinds);
        self.follow(Scope::Dependent, &mut thread.answered, kinds);
        let mut lanes = std::mem::take(&mut self.lanes);
        for touch in touches {
            let fresh = || Lane { overlapping: self.pools(Scope::Overlapping), ..Lane::default() };
            let lane = lanes.entry((operation.thread, touch.cell)).or_insert_with(fresh);
            self.follow(Scope::Overlapping, &mut lane.overlapping, kinds);
            if let Some(datum) = touch.read.filter(|_| kinds.meets(Kinds::READS)) {
                self.read(lane, step, kinds, touch.cell, datum);
            }
            if let Some(datum) = touch.written.filter(|_| kinds.meets(Kinds::WRITES)) {
                self.write(lane, Stored { step, kinds, datum });
            }
            self.lead(Scope::Overlapping, &mut lane.overlapping, step, kinds);
        }
        self.lanes = lanes;
        for &Touch { cell, written, .. } in touches.iter().filter(|_| kinds.meets(Kinds::WRITES)) {
            self.effects.extend(written.map(|datum| (step, Effect::Write { cell, datum })));
        }
        self.lead(Scope::Always, &mut thread.always, step, kinds);
        self.lead(Scope::Fenced, &mut thread.unfenced, step, kinds);
        for (place, rule) in self.rules[Scope::Dependent as usize].iter().enumerate() {
            if operation.end != Operation::NEVER && rule.earlier.meets(kinds) {
                thread.in_flight.push(Reverse((operation.end, step, place)));
            }
        }
        self.graph.edges.extend(self.follows.iter().map(|&it| (it, step)));
    }

    fn after(&mut self, step: Option<Step>) {
        self.follows.extend(step.filter(|it| !self.follows.iter().take(8).any(|own| own == it)));
    }

    /// Puts the step in hand after what the rules of a scope keep before it.
    fn follow(&mut self, scope: Scope, pools: &mut Pools, kinds: Kinds) {
        for (place, pool) in pools.iter_mut().enumerate() {
            if self.rules[scope as usize][place].later.meets(kinds) {
                let last = pool.join(&mut self.graph);
                self.after(last);
            }
        }
    }

    /// Keeps it for what they keep after it.
    fn lead(&self, scope: Scope, pools: &mut Pools, step: Step, kinds: Kinds) {
        for (rule, pool) in self.rules[scope as usize].iter().zip(pools) {
            if rule.earlier.meets(kinds) {
                pool.add(step, &self.follows);
            }
        }
    }

    fn read(&mut self, lane: &mut Lane, step: Step, kinds: Kinds, cell: Cell, datum: Datum) {
        let forwards = |it: &Stored| {
            it.datum == datum && !self.model.all_after(Scope::ReadsFrom, it.kinds).meets(kinds)
        };
        let forward = lane.store.filter(forwards).map(|it| it.step);
        if forward.is_none() {
            self.after(lane.store.map(|it| it.step));
        }
        let is_repeated = self.memory.is_repeated(datum);
        if is_repeated {
            self.effects.push((step, Effect::Await { cell, datum, forward }));
        } else {
            self.effects.push((step, Effect::Read(datum)));
            self.after(self.source(datum).filter(|_| forward.is_none()));
        }
        if kinds.meets(Kinds::WRITES) {
            return;
        }
        if self.orders_reads {
            lane.run.drain().for_each(drop);
        } else if lane.datum.replace(datum) != Some(datum) {
            lane.earlier = lane.run.join(&mut self.graph);
            lane.run.drain().for_each(drop);
        } else if is_repeated && let Some(end) = lane.run.join(&mut self.graph) {
            self.guards.push(Guard { cell, start: step, forward, end });
        }
        self.after(lane.earlier);
        lane.run.add(step, &[]);
    }

    fn source(&self, datum: Datum) -> Option<Step> {
        self.memory.values[datum].store.map(Step::from_raw)
    }

    fn write(&mut self, lane: &mut Lane, stored: Stored) {
        let is_kept = |kinds| self.model.after(Scope::Always, kinds).meets(stored.kinds);
        let keeps_reads = Kinds::READS.iter().all(|it| is_kept(Kinds::of(it)));
        let last = lane.store.replace(stored).filter(|it| !is_kept(it.kinds));
        self.after(last.map(|it| it.step));
        lane.run.drain().filter(|_| !keeps_reads).for_each(|it| self.after(Some(it)));
        (lane.earlier, lane.datum) = (None, None);
    }

    /// The write of an update must still find the store that its read has seen.
    fn keep_atomic(&mut self, operation: &Operation, touches: &[Touch], [start, end]: [Step; 2]) {
        for &Touch { cell, read, .. } in touches.iter().filter(|_| self.model.is_atomic) {
            let datum = read.expect("an update reads");
            if self.memory.is_repeated(datum) {
                let forward = self.lanes[&(operation.thread, cell)].store.map(|it| it.step);
                self.guards.push(Guard { cell, start, forward, end });
            } else {
                self.effects.push((end, Effect::Read(datum)));
            }
        }
    }

    /// A final value is a read after all stores.
    fn finals(&mut self, finals: &[Step]) {
        if finals.is_empty() {
            return;
        }
        let all_stored = self.graph.step();
        let stores = self.lanes.values().filter_map(|it| it.store);
        self.graph.edges.extend(stores.map(|it| (it.step, all_stored)));
        for &step in finals {
            self.graph.edges.push((all_stored, step));
            for &Touch { cell, read, .. } in self.memory.touches(step.index()) {
                let datum = read.expect("a final value is read");
                let effect = match self.memory.is_repeated(datum) {
                    true => Effect::Await { cell, datum, forward: None },
                    false => Effect::Read(datum),
                };
                self.effects.push((step, effect));
            }
        }
    }

    fn finish<'m>(self, trace: &Trace, memory: &'m Memory) -> Problem<'m> {
        let Graph { steps, edges } = self.graph;
        let (mut repeated, mut writers) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for &(step, effect) in &self.effects {
            if let Effect::Write { datum, .. } = effect
                && memory.is_repeated(datum)
            {
                repeated.push((datum, trace.operations[step.index()].thread, step));
            }
        }
        repeated.sort_unstable();
        for run in repeated.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
            writers.entry(run[0].0).or_default().push(run.iter().map(|it| it.2).collect());
        }
        let mut guards = FxHashMap::<_, SmallVec<_>>::default();
        for guard in self.guards {
            [guard.start, guard.end]
                .into_iter()
                .for_each(|it| guards.entry(it).or_default().push(guard));
        }
        let readers = self.effects.iter().filter_map(|&(step, effect)| match effect {
            Effect::Read(datum) | Effect::Await { datum, .. } => Some((datum, step)),
            Effect::Write { .. } => None,
        });
        Problem {
            memory,
            steps,
            before: Lists::new(steps, edges.iter().map(|&(from, to)| (to, from))),
            after: Lists::new(steps, edges.iter().copied()),
            effects: Lists::new(steps, self.effects.iter().copied()),
            readers: Lists::new(memory.values.len(), readers),
            writers,
            has_choices: self.effects.iter().any(|it| matches!(it.1, Effect::Await { .. })),
            guards,
        }
    }
}
