//! From a trail that shows an error to a [`Witness`]: every access, and the events to blame.

mod blame;
mod stacks;
mod tracer;

use crate::cache::Next;
use crate::clock::{Clock, Pos};
use crate::export::export;
use crate::halt::Failure;
use crate::memory::{Hazard, Recorder};
use crate::trail;
use crate::world::World;
use blame::{Moment, blame};
use graph::{
    Access, ErrorKind, Event, EventId, Execution, Kind, Mode, Origin, Problem, Read, Rejection,
    Stuck, ThreadId, Verdict, Witness,
};
use rustc_hash::FxHashMap;
use stacks::Stops;
use tracer::{Traced, Tracer};
use vm::{Action, Blocked, Operation, Reason, Stacks};

pub fn witness<C: Clock>(world: &mut World<C>, failure: &Failure) -> Witness {
    let unreached = match failure {
        Failure::Unreachable(thread) => Some(next_access(world, *thread)),
        _ => None,
    };
    let focus = match failure {
        Failure::Hazard(hazard) => Some(*hazard),
        Failure::Fault(thread) => {
            fault(world, *thread).0.address.map(|address| Hazard { address, size: 1 })
        }
        _ => unreached.as_ref().and_then(|event| tracer::extent(&event.kind)),
    };
    let stacks = Stacks::new(world.program);
    let Replay { mut stretches, stops, thinned } = trace(world, focus, stacks.as_ref());
    let mut moments = Vec::new();
    let (mut execution, ids) = export(world, |pos, events| {
        moments.resize(events.len(), Moment::At(pos));
        events.extend(stretches[pos.0 as usize].drain(..).map(|traced| traced.event));
        moments.resize(events.len(), Moment::After(pos));
    });
    place_starts(world, &mut execution, &ids);
    let top = ids[ids.len() - 1];
    let (kind, problem) = match failure {
        Failure::Fault(thread) => {
            let (vm::Fault { kind, message, address }, origin) = fault(world, *thread);
            (kind, Problem::Fault { thread: *thread, origin, message, address })
        }
        Failure::Uninitialized => (ErrorKind::UninitializedRead, Problem::Uninitialized(top)),
        Failure::Leak => (ErrorKind::Leak, Problem::Leak(leaked(world, &execution))),
        Failure::Stuck(threads) | Failure::Rejected(_, threads) => stuck(world, threads, &ids),
        Failure::Hazard(hazard) => {
            show_write_backs(world, &mut execution, &ids);
            blame(&world.trail, &mut execution, &moments, *hazard, top)
        }
        Failure::Unreachable(thread) => {
            let last = EventId(execution.events.len() as u32);
            execution.events.extend(unreached);
            moments.resize(execution.events.len(), Moment::After(world.trail.last(*thread)));
            blame(&world.trail, &mut execution, &moments, focus.expect("an access has bytes"), last)
        }
    };
    let racy = Vec::new();
    let mut witness = Witness {
        kind,
        problem,
        execution,
        stacks: Vec::new(),
        stops: Vec::new(),
        thinned,
        racy,
        run: None,
    };
    stacks.inspect(|stacks| stops.attach(&mut witness, &ids, stacks));
    if let (Failure::Rejected(why, _), Problem::Stuck(stuck)) = (failure, &mut witness.problem) {
        let why = Rejection { stuck: std::mem::take(stuck), ..why.clone() };
        (witness.kind, witness.problem) = (ErrorKind::NotLinearizable, Problem::Rejected(why));
    }
    witness
}

/// The verdict for something unsupported, at the user's line even if it is in a dependency.
pub fn refusal<C: Clock>(world: &mut World<C>, origin: Origin, message: String) -> Verdict {
    let users = Stacks::new(world.program).and_then(|stacks| {
        stacks.users_site(trace(world, None, Some(&stacks)).stops.stack_at(origin)?)
    });
    Verdict::Unsupported {
        origin: Origin { site: users.unwrap_or(origin.site), ..origin },
        message,
    }
}

struct Replay {
    /// By position.
    stretches: Vec<Vec<Traced>>,
    stops: Stops,
    thinned: u64,
}

/// Runs the stretch after each event again.
fn trace<C: Clock>(world: &mut World<C>, focus: Option<Hazard>, stacks: Option<&Stacks>) -> Replay {
    let (mut stops, mut thinned) = (Stops::default(), 0);
    let end = world.trail.end();
    world.undo_to(Pos(1));
    let (mut stretches, mut sizes) = (vec![Vec::new()], FxHashMap::default());
    while world.trail.end() < end {
        let pos = world.redo_event();
        let step = world.trail.steps[pos];
        let by = world.observer(step.thread);
        let mut recorder = Recorder::new(&mut world.shadow, &world.trail, by, world.monitor);
        let mut tracer = Tracer {
            memory: &mut recorder,
            thread: step.thread,
            focus,
            sizes: &mut sizes,
            events: Vec::new(),
            used: Vec::new(),
            room: 1024,
            stacks,
            thinned: &mut thinned,
        };
        stops.reach(step.thread, pos.0 as usize);
        if step.edge.is_some() {
            let mut thread = world.cache.state(step.node).thread.clone();
            let input = world.cache.edges[step.edge].input();
            stops.stop(step.thread, thread.resume(world.program, input, &mut tracer).origin);
            tracer.thin();
        }
        let Tracer { events, used, .. } = tracer;
        stretches.push(events);
        for serial in used {
            let own =
                stretches.iter_mut().flatten().filter(|load| load.event.thread == step.thread);
            own.for_each(|load| load.mark_used(serial));
        }
        // The last step fails again, which is known.
        let _ = world.settle::<false>(pos);
    }
    Replay { stretches, stops, thinned }
}

/// Puts the start of each spawned thread in the function that it runs.
fn place_starts<C: Clock>(world: &World<C>, execution: &mut Execution, ids: &[EventId]) {
    for pos in (2..world.trail.end().0).map(Pos) {
        let before = &world.trail.steps[world.trail.events[pos].previous];
        if let (trail::Kind::Start, Some(vm::Step { action: Action::Spawn { entry, .. }, .. })) =
            (world.trail.steps[pos].kind, &world.cache.state(before.node).step)
        {
            let start = &mut execution.events[ids[pos.0 as usize].index()];
            start.origin.site = world.program.entry_site(entry.function);
        }
    }
}

fn fault<C: Clock>(world: &World<C>, thread: ThreadId) -> (vm::Fault, Origin) {
    match &world.cache.state(world.node(thread)).step {
        Some(vm::Step { action: Action::Fault(fault) | Action::Panicked(fault), origin }) => {
            (fault.clone(), *origin)
        }
        other => unreachable!("{other:?} is no fault"),
    }
}

/// The atomic access that a thread could not make.
fn next_access<C: Clock>(world: &World<C>, thread: ThreadId) -> Event {
    let (Next::Atomic(atomic) | Next::Split(atomic)) = world.next(thread) else {
        unreachable!("only an atomic access is unreachable");
    };
    let read = Read { expected: atomic.expected(), ..Read::default() };
    let access = Access {
        address: atomic.address,
        size: atomic.size.into(),
        mode: Mode::Atomic(atomic.order),
        read: (!matches!(atomic.operation, Operation::Store(_))).then_some(read),
        written: match atomic.operation {
            Operation::Load => None,
            Operation::Store(value) | Operation::Rmw(_, value) => Some(value),
            Operation::CompareExchange { new, .. } => Some(new),
        },
        guarded: atomic.guarded,
    };
    Event {
        thread,
        kind: Kind::Access(access),
        origin: world.cache.state(world.node(thread)).origin(),
    }
}

/// Gives back their stores to the read-modify-writes that the search took for loads, since it may
/// be one of those that races. Each is the last event of its thread, and gets no place in `co`.
fn show_write_backs<C: Clock>(world: &World<C>, execution: &mut Execution, ids: &[EventId]) {
    for pos in world.waiting.iter().copied().chain([world.trail.end().before()]) {
        let event = &mut execution.events[ids[pos.0 as usize].index()];
        if let Kind::Access(Access { read: Some(read), written, .. }) = &mut event.kind
            && world.trail.steps[pos].flags.has(trail::Flags::WRITE_BACK)
        {
            *written = Some(read.value);
        }
    }
}

fn leaked<C: Clock>(world: &World<C>, execution: &Execution) -> Vec<EventId> {
    let mut births = FxHashMap::default();
    for (id, event) in (0..).map(EventId).zip(&execution.events) {
        if let Kind::Allocate { address, .. } = event.kind {
            births.insert(address, id);
        }
    }
    let mut leaked: Vec<_> =
        world.shadow.leaked(&world.trail).iter().map(|it| births[it]).collect();
    leaked.sort_unstable();
    leaked
}

fn stuck<C: Clock>(
    world: &World<C>,
    threads: &[(ThreadId, Vec<Pos>)],
    ids: &[EventId],
) -> (ErrorKind, Problem) {
    let describe = |(thread, reads): &(ThreadId, Vec<Pos>)| {
        let mut reads: Vec<_> = reads.iter().rev().map(|read| ids[read.0 as usize]).collect();
        reads.dedup();
        let next = world.next(*thread);
        Stuck {
            thread: *thread,
            origin: world.cache.state(world.node(*thread)).origin(),
            spinning: matches!(next, Next::Blocked(Blocked { reason: Reason::Spinning, .. })),
            joining: if let Next::Join(other) = next { Some(*other) } else { None },
            reads,
        }
    };
    let threads: Vec<_> = threads.iter().map(describe).collect();
    let spins = threads.iter().any(|thread| thread.spinning);
    (if spins { ErrorKind::Livelock } else { ErrorKind::Deadlock }, Problem::Stuck(threads))
}
